// Keeps every mounted panel in step with the address. components/widgets.py declares what a panel is.
window.pcascope ??= {};

pcascope.panels = (() => {
  const visitor = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const panels = new Map();
  let page;

  // A tab that the address has left stays in the document until React removes it.
  function isCurrent(element) {
    const tab = element.closest("[data-tab]")?.dataset.tab;
    const open = pcascope.address.query().tab?.[0] ?? pcascope.config.defaults.tab;
    return element.isConnected && !element.closest("details:not([open])") && (!tab || tab === open);
  }

  function mount(element) {
    const { panel: name, announces, filledFor } = element.dataset;
    const old = panels.get(name);
    if (old?.element === element) return old;
    clearTimeout(old?.timer);
    for (const id of Object.keys(old?.slots ?? {})) pcascope.controls.forget(id);
    const panel = { name, element, announces: Boolean(announces), prefilled: Boolean(filledFor), slots: {}, blobs: {} };
    if (filledFor) pcascope.requests.assume(panel, JSON.parse(filledFor));
    panels.set(name, panel);
    return panel;
  }

  const mounted = () => [...panels.values()].filter((panel) => isCurrent(panel.element));

  function refresh() {
    const found = document.getElementById(`table-${pcascope.address.table()}`);
    if (!pcascope.config || !found) return;
    if (found !== page) for (const id of pcascope.config.thresholds) pcascope.controls.forget(id);
    page = found;
    for (const [id, value] of Object.entries(pcascope.address.thresholds())) pcascope.controls.show(id, { value });
    for (const panel of [...document.querySelectorAll("[data-panel]")].filter(isCurrent).map(mount)) {
      pcascope.requests.update(panel);
      // Figures come first: every property that Dash sets costs a pass over the whole page.
      pcascope.painting.drawFigures(panel).then(() => isCurrent(panel.element) && pcascope.painting.fill(panel));
    }
    pcascope.status.show(mounted());
  }

  function receive(reply) {
    const panel = panels.get(reply.panel);
    if (!panel || !pcascope.requests.accept(panel, reply)) return;
    pcascope.painting.keep(panel, reply);
    refresh();
  }

  function start(config) {
    pcascope.config = config;
    refresh();
  }

  return { visitor, start, refresh, receive, mounted };
})();
