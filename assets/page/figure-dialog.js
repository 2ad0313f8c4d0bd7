// The figure dialog. Its preview is the very SVG that is saved, and a label in it can be dragged.
window.pcascope ??= {};

(() => {
  const PREVIEW_PIXELS_PER_MM = 6.5;
  const OWN_TO_A_PANEL = ["plot", "x", "y", "z", "colour", "component"]; // as in views/figure_dialog.py
  const BEYOND_THE_FONTS = /[\u0590-\u1cff\u2e80-\uffff]/;
  const element = (id) => document.getElementById(id);
  let slot; // of the figure on the page
  let shown = []; // what the preview was made from
  let sheet = Promise.resolve(); // the latest, once it is drawn

  const showsPanels = () => element("figure-dialog-body").dataset.shows === "panels";
  const panelSources = () => [...document.querySelectorAll("#figure-panel-sources .figure:not([hidden]) > div")];

  function figures() {
    if (showsPanels() && panelSources().length) return panelSources().map((source) => ({ source }));
    const titles = { xaxis: element("figure-x").value, yaxis: element("figure-y").value };
    const source = element(slot)?.firstElementChild;
    return source ? [{ source, titles, zoom: pcascope.figures.context().zoom }] : [];
  }

  function settings() {
    const number = (option) => Number(pcascope.address.value(option)) || undefined;
    return {
      width: number("figure_width"),
      height: number("figure_height"),
      columns: number("figure_columns"),
      fontSize: number("font_size"),
      title: element("figure-title").value,
    };
  }

  function note({ width, height, parts, svg }, asked) {
    const dense = Math.max(...parts.map((part) => part.densePoints));
    const unnamed = parts.reduce((sum, part) => sum + part.unnamedArrows, 0);
    return [
      `${width} × ${height} mm.`,
      height > asked && "That is higher than asked for, so that no name is lost.",
      parts.some((part) => part.annotations.some(({ name }) => name)) && "Drag a label to move it.",
      unnamed &&
        `${unnamed === 1 ? "One faint arrow has" : `${unnamed} faint arrows have`} no name: ` +
          "choose which to label under Variables.",
      parts.some((part) => part.isSpatial) && "A three-dimensional view cannot be drawn as vectors: it is a bitmap.",
      dense &&
        `${dense.toLocaleString("en")} points are too dense for vectors: they are a bitmap, ` +
          "under vector axes, arrows and text.",
      BEYOND_THE_FONTS.test(svg.textContent) &&
        "The chosen font lacks some of these letters. The PDF takes them from the server's own fonts: check it.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  function preview() {
    if (!element("figure-preview")) return;
    const [wanted, sizes] = [figures(), settings()];
    const next = [
      element("figure-preview"),
      JSON.stringify([sizes, wanted[0]?.titles]),
      ...wanted.map(({ source }) => source.wanted[0]),
    ];
    if (!wanted.length || (next.length === shown.length && next.every((part, at) => part === shown[at]))) return;
    shown = next;
    pcascope.figureChoices.show(wanted.map(({ source }) => source));
    element("figure-preview").ariaBusy = "true";
    sheet = Promise.allSettled([sheet]).then(async () => {
      if (shown !== next) return;
      const made = await pcascope.figureSheet.compose(wanted, sizes);
      if (shown !== next || !element("figure-preview")) return;
      const copy = made.svg.cloneNode(true);
      copy.style.width = `${made.width * PREVIEW_PIXELS_PER_MM}px`;
      element("figure-preview").replaceChildren(copy);
      element("figure-preview").ariaBusy = "false";
      element("figure-note").textContent = note(made, sizes.height);
      return made;
    });
  }

  async function drag(start) {
    const label = start.target.closest("#figure-preview .annotation");
    if (!label) return;
    start.preventDefault();
    const scale = label.getScreenCTM().a;
    const moved = ({ clientX, clientY }) => [(clientX - start.clientX) / scale, (clientY - start.clientY) / scale];
    const follow = (event) => label.setAttribute("transform", `translate(${moved(event)})`);
    addEventListener("pointermove", follow);
    const end = await new Promise((resolve) => addEventListener("pointerup", resolve, { once: true }));
    removeEventListener("pointermove", follow);
    const part = (await sheet)?.parts[label.closest("[data-part]").dataset.part];
    const { name, ax, ay, xshift, yshift } = part?.annotations[label.dataset.index] ?? {};
    const [right, down] = moved(end);
    if (!name || Math.hypot(right, down) < 2) return label.removeAttribute("transform");
    const shift = [(ax ?? xshift) + right, (ay ?? -yshift) + down].map(Math.round).join();
    pcascope.edits.send({
      entries: { label_shift: { [pcascope.figureChoices.keyOf(`${part.title}:${name}`)]: shift } },
    });
  }

  function show(what) {
    element("figure-dialog-body").dataset.shows = what;
    preview();
  }

  pcascope.actions ??= {};
  Object.assign(pcascope.actions, {
    async saveFigure(id) {
      if (!element(id).firstElementChild?.drawn) return;
      slot = id;
      dash_clientside.set_props("figure-dialog", { is_open: true });
      while (!element("figure-preview")) await new Promise(requestAnimationFrame);
      show("figure");
    },

    showFigure: show,

    addPanel() {
      const own = OWN_TO_A_PANEL.flatMap((name) => pcascope.address.query()[name]?.map((text) => [name, text]) ?? []);
      const panel = element(slot).closest("[data-panel]").dataset.panel;
      pcascope.edits.send({ add: { figure_panels: [`${panel}/${slot}?${new URLSearchParams(own)}`] } });
      show("panels");
    },

    // A choice made just before the click has to reach the figures first.
    async downloadFigure(format) {
      const owners = [element(slot), element("figure-panel-sources")].map((part) => part.closest("[data-panel]"));
      await Promise.allSettled(owners.map(pcascope.panels.upToDate));
      preview();
      let made;
      while (!made && element("figure-preview")) made = await sheet;
      if (!made) return;
      const table = document.querySelector(".about h1").textContent.replace(/\.\w+$/, "");
      await pcascope.figureFiles.save(made, format, `${table}-${made.parts.length > 1 ? "panels" : slot}`);
    },
  });

  // Each repainting of the page passes its figures to draw.js, which announces them.
  addEventListener("figure", ({ target }) => target.matches(".unseen") || setTimeout(preview));
  addEventListener("input", ({ target }) => target.closest("#figure-titles") && preview());
  addEventListener("pointerdown", drag);
})();
