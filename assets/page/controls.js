// Inputs show the address and change it. callbacks/controls.py reports their changes.
window.pcascope ??= {};

pcascope.controls = (() => {
  const shown = new Map(); // what each was last set to, to tell its echo from a user's change
  let dragging = false;

  const text = (value) => JSON.stringify(value ?? "");

  // `choices` stands for props.options in their packed form, which is quicker to compare.
  function show(id, props, choices) {
    const [last, next] = [shown.get(id), { value: text(props.value), choices: text(choices) }];
    if (last?.value === next.value && last.choices === next.choices) return;
    shown.set(id, next);
    dash_clientside.set_props(id, props);
  }

  function change(name, value) {
    if (value === undefined) return;
    const passing = pcascope.config.thresholds.includes(name);
    if (passing && !Number.isFinite(value)) return;
    // A number box gives NaN both when it is emptied and while its text is out of range, which CSS marks.
    if (Number.isNaN(value)) {
      if (document.getElementById(name).value) return;
      value = null;
    }
    const last = shown.get(name) ?? { choices: text() };
    if (last.value === text(value)) return;
    shown.set(name, { ...last, value: text(value) });
    pcascope.address.change({ [name]: value }, { passing });
  }

  addEventListener("pointerdown", (event) => (dragging = Boolean(event.target.closest(".threshold"))), true);
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
      if (!dragging) return;
      dragging = false;
      pcascope.panels.refresh();
    });
  }

  return { show, change, forget: (id) => shown.delete(id), isDragging: () => dragging };
})();
