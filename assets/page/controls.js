// Inputs show the address and change it. callbacks/controls.py reports their changes.
window.pcascope ??= {};

pcascope.controls = (() => {
  const MOST_UNSEARCHED = 60;
  const MOST_LISTED = 200;
  const longLists = new Map();
  const shown = new Map(); // what each was last set to, to tell its echo from a user's change

  const text = (value) => JSON.stringify(value ?? "");

  // Dash indexes every substring of every choice, which takes seconds for a table of genes.
  function matching(all, sought, value) {
    const words = (sought ?? "").toLowerCase().split(/\s+/);
    const found = all.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
    const chosen = new Set([value].flat());
    const listed = new Set([...found.slice(0, MOST_LISTED), ...all.filter((choice) => chosen.has(choice.value))]);
    const rest = { label: "Type to find the others", value: "", disabled: true };
    return found.length > MOST_LISTED ? [...listed, rest] : [...listed];
  }

  function search(id, sought) {
    const all = longLists.get(id);
    if (!(all?.length > MOST_LISTED)) return;
    const { value } = dash_component_api.getLayout(id).props;
    dash_clientside.set_props(id, { options: matching(all, sought, value) });
  }

  // `choices` stands for props.options in their packed form, which is quicker to compare.
  function show(id, { searched, ...props }, choices) {
    const [last, next] = [shown.get(id), { value: text(props.value), choices: text(choices) }];
    if (last?.value === next.value && last.choices === next.choices) return;
    shown.set(id, next);
    if (searched) {
      longLists.set(id, props.options);
      props.options = matching(props.options, "", props.value);
    }
    const picker = pcascope.deferred.waiting(id)?.props;
    if (picker?.multi || (picker && props.options?.length > MOST_UNSEARCHED)) return pcascope.deferred.mount(id, props);
    pcascope.deferred.withdraw(id);
    if (picker?.clearable && props.value && props.options)
      props.options = [{ label: "None", value: "" }, ...props.options];
    dash_clientside.set_props(id, props);
  }

  function change(name, value) {
    if (value === undefined) return;
    // A number box gives NaN both when it is emptied and while its text is out of range, which CSS marks.
    if (Number.isNaN(value)) {
      if (document.getElementById(name).value) return;
      value = null;
    }
    if (isNew(name, value)) pcascope.address.change({ [name]: value });
  }

  function isNew(id, value) {
    const last = shown.get(id) ?? { choices: text() };
    shown.set(id, { ...last, value: text(value) });
    return last.value !== text(value);
  }

  function changeList(name, items) {
    if (items !== undefined && isNew(name, items)) pcascope.edits.send({ options: { [name]: items ?? [] } });
  }

  function add(id, item) {
    if (!String(item ?? "").trim()) return;
    dash_clientside.set_props(id, { value: "" });
    pcascope.edits.send({ add: { [id.replace(/^add-/, "")]: [item] } });
  }

  function reported() {
    for (const { prop_id: changed, value } of dash_clientside.callback_context.triggered) {
      const [id, property] = changed.split(".");
      if (property === "search_value") search(id, value);
      else if (id.startsWith("add-")) add(id, value);
      else if (pcascope.config.kinds.lists.includes(id)) changeList(id, value);
      else change(id, value);
    }
  }

  // A picker opens with the focus on its chosen item, where typing would do nothing.
  addEventListener("keydown", ({ key, target }) => {
    if (/^\S$/u.test(key)) target.closest(".dash-dropdown-content")?.querySelector("input[type=search]")?.focus();
  });

  // A box that is left empty, or with a value that cannot be used, shows the one in use again.
  addEventListener("focusout", ({ target }) => {
    const { id, type, validity, labels, validationMessage } = target;
    if (type !== "number" || !shown.has(id)) return;
    if (validity.valid && (target.value || pcascope.config.kinds.optional.includes(id))) return;
    if (!validity.valid) {
      pcascope.toast.error(`${labels[0]?.textContent ?? "This number"} was not changed. ${validationMessage}`);
    }
    // As if typed: the box ignores a property that has not changed, and may still be about to report its text.
    const last = JSON.parse(shown.get(id).value);
    const used = last === "" ? (pcascope.address.value(id) ?? "") : last;
    Reflect.set(HTMLInputElement.prototype, "value", used, target);
    target.dispatchEvent(new Event("input", { bubbles: true }));
  });

  return { show, reported, forget: (id) => shown.delete(id) };
})();
