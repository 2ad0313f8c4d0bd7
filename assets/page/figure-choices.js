// The figure dialog's lists of groups and names. Each input sets one entry of an option (options/figure_style.py).
window.pcascope ??= {};

pcascope.figureChoices = (() => {
  const SYMBOLS = ["circle", "square", "diamond", "cross", "x", "circle-open", "square-open", "diamond-open"];
  const LABELS = { "": "If it fits", show: "Always", hide: "Never" };
  const FITS_A_BOX = 14; // characters
  const keyOf = (name) => name.replaceAll("%", "%25").replaceAll("=", "%3D");

  function node(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function entry(option, name, label, control) {
    Object.assign(control.dataset, { onChange: "setEntry", argument: JSON.stringify({ option, key: keyOf(name) }) });
    return Object.assign(control, { ariaLabel: label });
  }

  const input = (properties) => node("input", { className: "form-control form-control-sm", ...properties });

  // A box would cut a long name where it may differ from the next.
  const caption = (name) => (name.length > FITS_A_BOX ? node("small", {}, name) : "");

  function select(choices, chosen) {
    const options = Object.entries(choices).map(([value, text]) => new Option(text, value, false, value === chosen));
    return node("select", { className: "form-select form-select-sm" }, ...options);
  }

  function moveButton(groups, from, step) {
    const keys = groups.map((group) => group.key);
    const order = keys.toSpliced(from, 1).toSpliced(from + step, 0, keys[from]);
    const places = Object.fromEntries(order.map((key, place) => [keyOf(key), String(place)]));
    const ariaLabel = `Move ${groups[from].level} ${step < 0 ? "up" : "down"}`;
    const properties = { type: "button", className: "button bare", ariaLabel, disabled: !groups[from + step] };
    const button = node("button", properties, step < 0 ? "↑" : "↓");
    Object.assign(button.dataset, { action: "edit", argument: JSON.stringify({ entries: { group_place: places } }) });
    return button;
  }

  function groupRows(groups) {
    const symbols = Object.fromEntries(SYMBOLS.map((symbol) => [symbol, symbol.replace("-", ", ")]));
    return groups.map(({ key, level, name, colour, symbol }, at) =>
      node(
        "div",
        { className: "group-row" },
        caption(level),
        entry("group_colour", key, `Colour of ${level}`, input({ type: "color", value: colour })),
        entry("group_name", key, `Name of ${level}`, input({ value: name === level ? "" : name, placeholder: level })),
        entry("group_symbol", key, `Symbol of ${level}`, select(symbols, symbol)),
        moveButton(groups, at, -1),
        moveButton(groups, at, 1),
      ),
    );
  }

  function nameRows(names, arrows, labels) {
    return names.map(({ name, renamed }) =>
      node(
        "div",
        { className: "name-row" },
        caption(name),
        entry("rename", name, `New name for ${name}`, input({ value: renamed, placeholder: name })),
        arrows.has(name) ? entry("arrow_label", name, `Label ${name}`, select(LABELS, labels.get(name) ?? "")) : "",
      ),
    );
  }

  // Replaces a list, but keeps the focus and whatever is being typed.
  function fill(id, rows) {
    const [list, focused] = [document.getElementById(id), document.activeElement];
    list.closest("details").hidden = !rows.length;
    const controls = rows.flatMap((row) => [...row.children]);
    const same = list.contains(focused) && controls.find((control) => control.ariaLabel === focused.ariaLabel);
    if (same && focused.matches("input, select")) {
      // Taking an input out of the page would count as a change of it, so the others move around it.
      const [kept, at] = [focused.parentElement, rows.indexOf(same.parentElement)];
      for (const row of [...list.children]) if (row !== kept) row.remove();
      kept.before(...rows.slice(0, at));
      kept.after(...rows.slice(at + 1));
    } else {
      list.replaceChildren(...rows);
      if (same) same.focus();
    }
  }

  function show(sources) {
    const resolved = sources.map(({ wanted: [figure, context] }) => ({
      ...pcascope.resolve(figure.choices, context).value,
      arrows: pcascope.resolve(figure.arrows, context).value.flat(),
    }));
    const all = (part, key) => [...new Map(resolved.flatMap((one) => one[part]).map((it) => [it[key], it])).values()];
    const arrows = new Set(all("arrows", "id").map((arrow) => arrow.id));
    const byColumn = Map.groupBy(all("groups", "key"), (group) => group.column);
    fill("figure-groups", [...byColumn.values()].flatMap(groupRows));
    fill("figure-names", nameRows(all("names", "name"), arrows, new Map(resolved[0].arrow_labels)));
  }

  return { show, keyOf };
})();
