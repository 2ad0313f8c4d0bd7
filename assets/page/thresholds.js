// A slider and a box for each threshold. They are plain inputs, since a drag through Dash costs a pass over the page.
window.pcascope ??= {};

pcascope.thresholds = (() => {
  let dragging = false;

  const make = (properties) => Object.assign(document.createElement("input"), properties);
  const tidy = (number) => Number(number.toPrecision(12));
  const written = (value, { percent }) => (percent ? `${tidy(100 * value)}%` : String(value));

  // What a person means: 0.9, 0,9, 90 or 90%. NaN if the threshold cannot be that.
  function meant(text, { min, max }) {
    const [, digits, sign] = text.replace(",", ".").match(/^\s*([\d.]+(?:e-?\d+)?)\s*(%?)\s*$/i) ?? [];
    const number = Number(digits);
    const value = sign || (number >= 1 && number > max) ? tidy(number / 100) : number;
    return value <= max && (value > 0 || value === min) ? value : Number.NaN;
  }

  function mount(holder) {
    const scale = (holder.scale = JSON.parse(holder.dataset.scale));
    const { label: ariaLabel, min, max, step } = scale;
    const slider = make({ type: "range", role: "slider", min, max, step, ariaLabel });
    const box = make({ type: "text", className: "form-control form-control-sm", inputMode: "decimal", ariaLabel });
    const change = (value) => pcascope.address.write({ [holder.id]: value }, { passing: true });
    slider.oninput = () => change(slider.valueAsNumber);
    slider.onpointerdown = () => (dragging = true);
    box.onchange = () => {
      const [typed, value] = [box.value, meant(box.value, scale)];
      holder.shown = null;
      if (Number.isNaN(value)) {
        const range = `${min ? "above 0" : "from 0"} and up to ${written(max, scale)}`;
        pcascope.toast.error(`${ariaLabel} takes a number ${range}, so “${typed}” was not used.`);
      } else change(value);
      show();
    };
    holder.replaceChildren(slider, box);
  }

  function show() {
    for (const [name, value] of Object.entries(pcascope.address.thresholds())) {
      const holder = document.getElementById(name);
      if (!holder.scale || holder.shown === value) continue;
      const [slider, box] = holder.children;
      slider.value = holder.shown = value;
      box.value = slider.ariaValueText = written(value, holder.scale);
    }
  }

  // A reply covers every stop of the sliders, and the values that it was asked for.
  function covered(asked) {
    return Object.entries(pcascope.address.thresholds()).every(
      ([name, value]) =>
        value === asked[name] ||
        Number.isInteger(tidy(value / JSON.parse(document.getElementById(name).dataset.scale).step)),
    );
  }

  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
      if (!dragging) return;
      dragging = false;
      pcascope.panels.refresh();
    });
  }

  return { mount, show, covered, isDragging: () => dragging };
})();
