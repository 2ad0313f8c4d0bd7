// Draws one figure or several again, on white and at their printed size, as one SVG.
window.pcascope ??= {};

pcascope.figureSheet = (() => {
  // Figures are laid out with text of 12 pixels, which is printed at the usual 7 points.
  const PIXELS_PER_MM = (12 / 7) * (72 / 25.4);
  const MOST_VECTOR_POINTS = 20_000;
  const PIXELS_PER_NAME = 16;
  const PADDING = 4; // pixels
  const SVG = "http://www.w3.org/2000/svg";

  function node(tag, attributes, ...children) {
    const made = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  // A plot with equal units gets the shape of its data, a list of names a line for each, and any other a usual shape.
  function pleasingArea(plot) {
    const { xaxis, yaxis, scene, _size } = plot._fullLayout;
    if (plot.drawn.figure.height) return Math.min(PIXELS_PER_NAME * (yaxis.ticktext?.length ?? 0), _size.w);
    if (scene || plot._fullLayout.xaxis2?.anchor === "free") return 0.85 * _size.w;
    if (!yaxis.scaleanchor) return Math.min(0.62 * _size.w, 360);
    const [wide, high] = [xaxis, yaxis].map(({ _name }) => plot.drawn.figure.layout[_name].range);
    const shape = wide && high ? (high[1] - high[0]) / (wide[1] - wide[0]) : 0.8;
    return Math.min(Math.max(shape, 0.55), _size.w > 600 ? 0.75 : 1) * _size.w;
  }

  function unnamedArrows(plot) {
    const named = new Set(plot.layout.annotations?.map((annotation) => annotation.name));
    return new Set(plot.drawn.arrows?.map((arrow) => arrow.id).filter((id) => !named.has(id))).size;
  }

  // Without a height, the figure takes the one that suits it.
  async function printed({ source, zoom, titles = {} }, width, height) {
    const [figure, { blobs }] = source.wanted;
    const context = { ...pcascope.figures.context("light"), listen: null, blobs, zoom };
    const dense = figure.data.filter((trace) => trace.type === "scattergl");
    const points = dense.reduce((sum, trace) => sum + pcascope.resolve(trace.x, context).value.length, 0);

    function adjust(layout) {
      for (const [axis, text] of Object.entries(titles)) {
        if (layout[axis] && text) layout[axis].title = { ...layout[axis].title, text: pcascope.text.literal(text) };
      }
      const seen = source._fullLayout;
      if (seen?.scene && layout.scene) layout.scene.camera = seen.scene.camera;
      // Other figures' zoom is not in the address.
      for (const axis of figure.linked_zoom ? [] : ["xaxis", "yaxis"]) {
        if (layout[axis] && seen?.[axis]?.autorange === false && !seen.yaxis.scaleanchor) {
          layout[axis].range = [...seen[axis].range];
        }
      }
      layout.uirevision = undefined;
    }

    const holder = document.body.appendChild(document.createElement("div"));
    holder.className = "figure unseen";
    holder.style.width = `${width}px`;
    try {
      const plot = await pcascope.draw(holder, figure, {
        ...context,
        adjust,
        vector: points <= MOST_VECTOR_POINTS,
        height: height ?? figure.height ?? 240,
        leastArea: height ? null : pleasingArea,
        loadFont: pcascope.figureFonts.load,
      });
      const size = { width: plot._fullLayout.width, height: plot._fullLayout.height };
      const text = await Plotly.toImage(plot, { format: "svg", imageDataOnly: true, ...size, scale: 2 });
      return {
        ...size,
        title: figure.title,
        svg: new DOMParser().parseFromString(text, "image/svg+xml").documentElement,
        font: plot._fullLayout.font,
        annotations: plot.layout.annotations ?? [],
        records: pcascope.figureData.records(plot, pcascope.resolve(figure.choices, context).value),
        unnamedArrows: unnamedArrows(plot),
        isSpatial: Boolean(plot._fullLayout.scene),
        densePoints: points > MOST_VECTOR_POINTS ? points : 0,
      };
    } finally {
      holder.remove();
    }
  }

  // Neighbours in a row are equally high.
  async function printedRow(figures, width, height) {
    const parts = [];
    for (const figure of figures) parts.push(await printed(figure, width, height));
    const highest = Math.max(...parts.map((part) => part.height));
    for (const [at, figure] of figures.entries()) {
      if (parts[at].height < highest) parts[at] = await printed(figure, width, highest);
    }
    return parts;
  }

  function heading(text, x, y, font) {
    const look = { "font-family": font.family, "font-size": font.size, fill: font.color };
    return node("text", { x, y, ...look }, text);
  }

  // Sizes are in millimetres. Returns the SVG, its size, and what each figure in it holds.
  async function compose(figures, { width, height, columns, title, fontSize }) {
    const whole = width * PIXELS_PER_MM;
    const across = Math.min(columns, figures.length);
    const rows = Math.ceil(figures.length / across);
    const { template } = pcascope.config;
    const [first] = figures[0].source.wanted;
    const family = (first.layout.template ?? template).layout.font.family;
    await pcascope.figureFonts.load(family);
    const font = { family, size: (fontSize * 14) / 7, color: pcascope.config.themes.light.text };
    const line = 1.3 * font.size;
    const lines = title ? pcascope.text.lines(title, font, whole - 2 * PADDING) : [];
    const content = lines.map((text, at) => heading(text.trimEnd(), PADDING, (at + 1) * line, font));
    const letter = figures.length > 1 ? line : 0;
    let top = lines.length && (lines.length + 0.3) * line;
    const each = height ? Math.max((height * PIXELS_PER_MM - top) / rows - letter, 100) : undefined;

    const parts = [];
    for (let start = 0; start < figures.length; start += across) {
      const row = await printedRow(figures.slice(start, start + across), Math.floor(whole / across), each);
      for (const [at, part] of row.entries()) {
        const x = (at * whole) / across;
        part.letter = letter ? "ABCDEFGH"[start + at] : "";
        if (letter) content.push(heading(part.letter, x + PADDING, top + font.size + 2, font));
        const place = { x, y: top + letter, width: part.width, height: part.height, "data-part": start + at };
        content.push(node("svg", { ...place, viewBox: `0 0 ${part.width} ${part.height}` }, ...part.svg.childNodes));
      }
      top += letter + row[0].height;
      parts.push(...row);
    }
    const size = { width, height: Math.max(height ?? 0, Math.round(top / PIXELS_PER_MM)) };
    const viewBox = `0 0 ${whole} ${size.height * PIXELS_PER_MM}`;
    const paper = node("rect", { width: "100%", height: "100%", fill: "#fff" });
    const svg = node("svg", { width: `${size.width}mm`, height: `${size.height}mm`, viewBox }, paper, ...content);
    return { svg, ...size, family, parts };
  }

  return { compose };
})();
