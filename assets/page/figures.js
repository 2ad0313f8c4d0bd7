// Connects the page's figures to its state: theme, thresholds, zoom, clicks and the lasso.
window.pcascope ??= {};

pcascope.figures = (() => {
  function listen(plot) {
    const figure = () => plot.wanted[0];
    plot.on("plotly_click", ({ points }) => {
      const [action, value] = [figure().on_click, points[0].customdata];
      if (!action || value === undefined) return;
      pcascope.address.change(typeof action === "string" ? { [action]: value } : action[value]);
    });
    plot.on("plotly_selected", (selection) => {
      if (figure().on_click !== "selected" || !selection?.points.length) return;
      const rows = selection.points.map((point) => point.customdata).filter(Boolean);
      pcascope.edits.send({ options: { selected: [...new Set(rows)] } });
      // Rings show the selection, and follow the address. Plotly's own marking would outlive it.
      setTimeout(() => Plotly.update(plot, { selectedpoints: null }, { selections: [] }));
    });
    plot.on("plotly_legendclick", ({ data, curveNumber }) => {
      const key = data[curveNumber].legendgroup;
      const isGroup = figure().choices.groups.some((group) => group.key === key);
      if (isGroup) pcascope.edits.send({ toggle: { hidden_groups: key } });
      return false; // nothing is hidden that the address does not know of
    });
    plot.on("plotly_relayout", (change) => {
      if (!figure().linked_zoom || !Object.keys(change).some((key) => /^[xy]axis\.(auto)?range/.test(key))) return;
      const { xaxis, yaxis } = plot._fullLayout;
      const zoom = [...xaxis.range, ...yaxis.range].map((end) => Number(end.toPrecision(6)));
      const reset = change["xaxis.autorange"];
      if (reset) plot.drawn = null; // the whole view is the figure's own range, which includes the arrows
      pcascope.address.change({ zoom: reset ? null : zoom }, { passing: true });
    });
  }

  // On the page, any sans-serif font will do for Arial, and the first figure should not wait for a download.
  const loadFont = (family) => family.startsWith("Arial") || pcascope.figureFonts.load(family);

  function context(theme = document.documentElement.dataset.bsTheme) {
    const { themes, template } = pcascope.config;
    const zoom = pcascope.address.query().zoom?.map(Number);
    const [thresholds, loadPlotly] = [pcascope.address.thresholds(), pcascope.deferred.plotly];
    return { thresholds, colours: themes[theme], template, zoom, listen, loadFont, loadPlotly };
  }

  // The first plot of each kind compiles code and shaders, which can be done while a file is being chosen.
  async function warmUp() {
    await pcascope.deferred.plotly();
    const scratch = document.createElement("div");
    const data = ["scatter", "bar", "scattergl"].map((type) => ({ type, x: [1, 2], y: [1, 2], fill: "toself" }));
    const marks = { annotations: [{ text: "x" }], shapes: [{ type: "path", path: "M0,0L1,1" }] };
    await Plotly.newPlot(scratch, data, { width: 300, height: 300, ...marks });
    Plotly.purge(scratch);
  }

  return { context, warmUp };
})();
