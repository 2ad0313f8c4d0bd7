// Finishes elements as React mounts them, which is some time after Dash is told to.
(() => {
  const finishers = {
    ".slider": (holders) => holders.map(pcascope.thresholds.mount),
    ".fold": (folds) => pcascope.folds.restore(folds),
    "[data-panel]": () => pcascope.panels.refresh(),

    // Dash has no plain file input, and its Upload holds the whole file in memory several times.
    "#drop-zone": (zones) => {
      zones[0].append(pcascope.transfer.tableInput());
      setTimeout(pcascope.figures.warmUp, 100);
    },

    // Dash's dropdowns hide a second tab stop from screen readers.
    ".dash-dropdown-focus-target": (stops) => {
      for (const stop of stops) stop.tabIndex = -1;
    },
  };

  new MutationObserver((records) => {
    const outsideFigures = records.filter((record) => !record.target.closest(".figure"));
    const added = outsideFigures.flatMap((record) => [...record.addedNodes]).filter((node) => node.matches);
    for (const [selector, finish] of Object.entries(finishers)) {
      const found = added.flatMap((node) => (node.matches(selector) ? [node] : [...node.querySelectorAll(selector)]));
      if (found.length) finish(found);
    }
  }).observe(document.body, { childList: true, subtree: true });
})();
