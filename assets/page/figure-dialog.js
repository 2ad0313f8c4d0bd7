// The figure dialog: draws a figure again on white, at its final size, and saves it as SVG or PNG.
window.pcascope ??= {};

pcascope.figureDialog = (() => {
  const PIXELS_PER_MM = 96 / 25.4;
  const MOST_VECTOR_POINTS = 20_000;
  const PNG_HEADER = 33; // bytes
  const AT_600_DPI = "AAAACXBIWXMAAFxGAABcRgEUlENB"; // a pHYs chunk: 23,622 pixels a metre
  const element = (id) => document.getElementById(id);
  const escape = (text) => text.replace(/[&<>%]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  let source; // the plot on the page
  let drawing;

  function open(slot) {
    source = element(slot).firstElementChild;
    if (!source?.drawn) return;
    const { xaxis, yaxis } = source.layout;
    const plain = (axis) => new DOMParser().parseFromString(axis?.title?.text ?? "", "text/html").body.textContent;
    const values = { size: "screen", title: "", x: plain(xaxis), y: plain(yaxis) };
    for (const [name, value] of Object.entries(values)) dash_clientside.set_props(`figure-${name}`, { value });
    dash_clientside.set_props("figure-dialog", { is_open: true });
  }

  async function preview(size, title, x, y) {
    while (!element("figure-preview")) await new Promise(requestAnimationFrame);
    const [figure, { blobs }] = source.wanted;
    const onScreen = [source.clientWidth, source.clientHeight];
    const [width, height] = size === "screen" ? onScreen : size.split("x").map((mm) => mm * PIXELS_PER_MM);
    const points = source.data.reduce((sum, trace) => sum + (trace.type === "scattergl" ? trace.x.length : 0), 0);
    const vector = points <= MOST_VECTOR_POINTS;
    const spatial = source.data.some((trace) => trace.type === "scatter3d");
    element("figure-note").textContent = spatial
      ? "A three-dimensional view cannot be drawn as vectors: its SVG holds a bitmap."
      : vector
        ? ""
        : `${points.toLocaleString("en")} points are too dense for vectors: in the SVG they are a bitmap, ` +
          "under vector axes, arrows and text.";

    function adjust(traces, layout) {
      traces.forEach((trace, index) => (trace.visible = source.data[index].visible));
      for (const [axis, text] of [["xaxis", x], ["yaxis", y]]) {
        if (!layout[axis]) continue;
        layout[axis].title = { ...layout[axis].title, text: escape(text ?? "") };
        if (!figure.linked_zoom) layout[axis].range = [...source._fullLayout[axis].range];
      }
      if (spatial) layout.scene.camera = source._fullLayout.scene.camera;
      if (title) layout.title = { text: escape(title), x: 0.01, y: 0.99, yref: "container", automargin: true };
      layout.dragmode = false;
      layout.uirevision = undefined;
    }

    const holder = element("figure-preview");
    holder.style.minWidth = holder.style.maxWidth = `${width}px`;
    holder.style.minHeight = holder.style.maxHeight = `${height}px`;
    const context = { ...pcascope.figures.context("light"), listen: null, blobs, vector, adjust };
    drawing = pcascope.draw(holder, { ...figure }, context);
  }

  // A canvas states no resolution, and without one the figure would open at the wrong size.
  function withResolution(url) {
    const png = atob(url.split(",")[1]);
    const parts = [png.slice(0, PNG_HEADER), atob(AT_600_DPI), png.slice(PNG_HEADER)];
    return `data:image/png;base64,${btoa(parts.join(""))}`;
  }

  async function save(format) {
    const plot = await drawing;
    const { width, height } = plot._fullLayout;
    const url = await Plotly.toImage(plot, { format, width, height, scale: format === "png" ? 600 / 96 : 1 });
    const table = document.querySelector(".about h1").textContent.replace(/\.\w+$/, "");
    const download = `${table}-${source.parentElement.id}.${format}`;
    const href = format === "png" ? withResolution(url) : url;
    Object.assign(document.createElement("a"), { href, download }).click();
  }

  const change = (isOpen, ...choices) => void (isOpen && preview(...choices));
  return { open, change, save };
})();
