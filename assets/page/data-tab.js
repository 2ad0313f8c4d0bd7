// The Data tab's inputs that add to a list, and its column list.
window.pcascope ??= {};

pcascope.dataTab = {
  add(input, option, text) {
    if (!text?.trim()) return;
    dash_clientside.set_props(input, { value: "" });
    pcascope.edits.send({ add: { [option]: [text] } });
  },

  // A level can be merged into another of its own column. Each value is the JSON of [column, level].
  offerMerges(chosen, levels) {
    const [column, level] = JSON.parse(chosen || "[]");
    const others = levels
      .map(({ value }) => JSON.parse(value))
      .filter((pair) => pair[0] === column && pair[1] !== level);
    const options = others.map(([, into]) => ({ label: into, value: `${column}=${level}=${into}` }));
    dash_clientside.set_props("add-merge", { options });
  },

  search(text) {
    dash_ag_grid.getApi("column-list").setGridOption("quickFilterText", text);
  },
};

Object.assign((pcascope.actions ??= {}), {
  // An empty title skips its part of the names.
  setNameParts(_, text) {
    const titles = text.trim() ? text.split(",").map((title) => title.trim() || "-") : [];
    pcascope.edits.send({ options: { name_parts: titles } });
  },
});

window.dashAgGridComponentFunctions ??= {};

window.dashAgGridComponentFunctions.MissingCode = ({ value, data }) =>
  React.createElement("input", {
    key: value,
    defaultValue: value,
    className: "missing-code",
    "aria-label": `Code for missing in ${data.name}`,
    onKeyDown: ({ key, target }) => key === "Enter" && target.blur(),
    onBlur({ target }) {
      const code = target.value.trim();
      if (code !== value) pcascope.edits.send({ entries: { missing_in: { [data.name]: code } } });
    },
  });

// A plain select opens with one click, where the grid's own editor takes two.
window.dashAgGridComponentFunctions.RoleSelect = ({ value, data, names }) =>
  React.createElement(
    "select",
    {
      value,
      "aria-label": `Role of ${data.name}`,
      onChange: ({ target }) => pcascope.edits.send({ roles: { [data.name]: target.value } }),
    },
    Object.entries(names).map(([role, name]) => React.createElement("option", { key: role, value: role }, name)),
  );
