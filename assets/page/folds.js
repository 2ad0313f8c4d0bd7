// Folds and pop-over menus (components/widgets.py).
window.pcascope ??= {};

pcascope.folds = (() => {
  const MARGIN = 8; // pixels between a menu and the window's edge
  const opened = new Set(); // by title, so that a fold stays open when its panel or tab is made again

  function keepOnScreen(menu) {
    menu.style.translate = "";
    const { left, right } = menu.getBoundingClientRect();
    const overhang = Math.max(0, right + MARGIN - document.documentElement.clientWidth);
    menu.style.translate = `${-Math.min(overhang, left - MARGIN)}px`;
  }

  function toggled({ target }) {
    if (target.matches(".fold")) opened[target.open ? "add" : "delete"](target.dataset.fold);
    if (target.matches(".pop-over[open]")) keepOnScreen(target.querySelector(".menu"));
    if (target.querySelector("[data-panel]")) pcascope.panels.refresh();
  }

  function restore(folds) {
    for (const fold of folds) if (opened.has(fold.dataset.fold)) fold.open = true;
  }

  addEventListener("toggle", toggled, true);
  addEventListener("pointerdown", ({ target }) => {
    if (target.closest(".dash-dropdown-content")) return;
    for (const menu of document.querySelectorAll(".pop-over[open]")) menu.open = menu.contains(target);
  });
  addEventListener("keydown", ({ key, target }) => {
    const menu = key === "Escape" && target.closest(".pop-over[open]");
    if (!menu || target.closest(".dash-dropdown-content")) return;
    menu.open = false;
    menu.firstElementChild.focus();
  });

  return { restore };
})();
