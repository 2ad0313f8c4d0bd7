// Keeps the open tab, and every mounted panel, in step with the address. components/widgets.py declares panels.
window.pcascope ??= {};

pcascope.panels = (() => {
  const panels = new Map(); // they outlive their elements, so a tab that is opened again needs no request
  let page;
  let openTab;

  // A tab that the address has left stays in the document until React removes it.
  function isCurrent(element) {
    const tab = element.closest("[data-tab]")?.dataset.tab ?? openTab;
    return (
      Boolean(page?.contains(element) || element.closest(".modal")) &&
      element.isConnected &&
      tab === openTab &&
      !element.closest("details:not([open])")
    );
  }

  function mount(element) {
    const { panel: name, announces } = element.dataset;
    let panel = panels.get(name);
    if (panel?.element === element) return panel;
    if (panel) pcascope.painting.forget(panel);
    if (!panel || pcascope.requests.isStale(panel) || panel.reply.job || panel.reply.problem) {
      clearTimeout(panel?.timer);
      panel = { name, announces: Boolean(announces), slots: {}, blobs: {} };
    }
    panels.set(name, Object.assign(panel, { element, reopened: Boolean(panel.reply) }));
    return panel;
  }

  const mounted = () => [...panels.values()].filter((panel) => isCurrent(panel.element));

  function enter(found) {
    for (const panel of panels.values()) pcascope.painting.forget(panel);
    panels.clear();
    page = found;
    openTab = page.querySelector("[data-tab]").dataset.tab;
    pcascope.controls.forget("tab");
    pcascope.pointing.accept();
    pcascope.cancelling.reset();
  }

  function showTab(tab) {
    if (tab === openTab) return;
    openTab = tab;
    pcascope.controls.show("tab", { value: tab });
    dash_clientside.set_props("tab-body", { children: structuredClone(pcascope.config.tabs[tab]) });
  }

  function refresh() {
    const found = pcascope.address.page();
    if (!pcascope.config || !found) return;
    if (found !== page) enter(found);
    showTab(pcascope.address.value("tab"));
    pcascope.thresholds.show();
    pcascope.pointing.update();
    const current = [...document.querySelectorAll("[data-panel]")].filter(isCurrent).map(mount);
    for (const panel of current) pcascope.requests.update(panel);
    pcascope.cancelling.update(current);
    for (const panel of current.filter(({ stale }) => !stale)) {
      panel.painted = pcascope.painting.paint(panel, () => isCurrent(panel.element) && !panel.stale);
    }
    pcascope.status.show();
  }

  function repaint() {
    for (const panel of mounted()) pcascope.painting.forget(panel);
    refresh();
  }

  // For a panel that shows something besides the analysis.
  function reload(name) {
    if (panels.has(name)) panels.get(name).due = true;
    refresh();
  }

  async function until(condition) {
    while (!condition()) await new Promise((resolve) => setTimeout(resolve, 30));
  }

  const addressFinal = () => until(() => !pcascope.edits.waiting() && !pcascope.pointing.waiting());

  // Resolves when the element of a panel shows the current settings, and fails if it cannot.
  async function upToDate(element) {
    await addressFinal();
    await until(() => !element.isConnected || !["busy", "partial", undefined].includes(element.dataset.state));
    if (!element.isConnected || element.dataset.state !== "ready") throw new Error("The panel was not finished.");
    await panels.get(element.dataset.panel).painted;
    await new Promise((resolve) => setTimeout(resolve)); // React's turn
  }

  function start(config) {
    pcascope.config = config;
    refresh();
  }

  return {
    get visitor() {
      return pcascope.server.visitor;
    },
    start,
    refresh,
    repaint,
    reload,
    mounted,
    addressFinal,
    upToDate,
  };
})();
