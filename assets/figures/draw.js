// Draws a components.slots.Figure. The page, the report and downloads all use this.
window.pcascope ??= {};

pcascope.draw = (() => {
  const NARROW = 520; // pixels
  let webgl;
  const hasWebgl = () => (webgl ??= Boolean(document.createElement("canvas").getContext("webgl")));

  // Points arrive as one trace with group codes, so that a new colouring does not send them again.
  function splitByGroup({ groups, ...trace }) {
    if (!groups) return [trace];
    const members = groups.traces.map(() => []);
    groups.codes.forEach((code, row) => members[code].push(row));
    const pick = (attributes, rows) =>
      Object.fromEntries(
        Object.entries(attributes).map(([name, value]) => {
          const perPoint = typeof value === "object" && value?.length === groups.codes.length;
          return [name, perPoint ? rows.map((row) => value[row]) : value];
        }),
      );
    return groups.traces.map((own, code) => ({
      ...pick(trace, members[code]),
      ...own,
      marker: { ...pick(trace.marker, members[code]), ...own.marker },
    }));
  }

  function traces(data, vector) {
    const asVector = (trace) => trace.type === "scattergl" && (vector || !hasWebgl());
    return data.flatMap(splitByGroup).map((trace) => (asVector(trace) ? { ...trace, type: "scatter" } : trace));
  }

  function config(figure) {
    const unused = ["toImage", "select2d", "zoomIn2d", "zoomOut2d", "resetScale2d"];
    return {
      showSendToCloud: false,
      displaylogo: false,
      showTips: false,
      displayModeBar: figure.linked_zoom ? "hover" : false,
      doubleClick: figure.linked_zoom ? "autosize" : "reset",
      modeBarButtonsToRemove: unused,
    };
  }

  // Redraws only the parts that the context has changed since the last call for this element.
  async function update(plot, figure, context) {
    const last = plot.drawn?.figure === figure ? plot.drawn : {};
    const resolve = (node) => pcascope.resolve(node, context);
    const data = resolve(figure.data);
    const layout = resolve({ template: context.template, ...figure.layout });
    const marks = resolve({ arrows: figure.arrows, labels: figure.labels });
    const zoom = figure.linked_zoom && context.zoom?.length === 4 ? context.zoom : null;
    const size = { width: plot.clientWidth, height: plot.clientHeight };
    if (!size.width || !size.height) return;

    const frame = [data.signature, layout.signature, zoom, size.width, size.height].join(" ");
    const drawn = (plot.drawn = { ...last, figure, frame, data: data.signature });
    if (last.data !== data.signature) drawn.traces = traces(data.value, context.vector);
    if (last.frame !== frame) {
      const uirevision = `${layout.value.uirevision} ${zoom}`;
      const full = { ...layout.value, ...size, uirevision };
      // A finger on a plot scrolls the page, until a tool is chosen.
      if (matchMedia("(pointer: coarse)").matches && !full.scene) full.dragmode = false;
      // Plotly does not count a title beside the legend when it wraps the entries, and cuts the last one.
      if (full.legend?.title && size.width < NARROW) full.legend.title.side = "top";
      if (zoom) {
        full.xaxis = { ...full.xaxis, range: zoom.slice(0, 2) };
        full.yaxis = { ...full.yaxis, range: zoom.slice(2) };
      }
      drawn.fixed = { annotations: full.annotations ?? [], shapes: full.shapes ?? [] };
      context.adjust?.(drawn.traces, full);
      const top = plot._fullLayout?._size.t;
      await Plotly.react(plot, drawn.traces, full, config(figure));
      // When a legend takes more or fewer lines than before, Plotly leaves it at the old margin.
      if (top && top !== plot._fullLayout._size.t) await Plotly.relayout(plot, { "legend.y": 1 });
    }

    if (!figure.arrows.length && !figure.labels.length) return;
    const { xaxis, yaxis } = plot._fullLayout;
    drawn.marks = [frame, marks.signature, xaxis.range, yaxis.range].join(" ");
    if (drawn.marks === last.marks) return;
    const arrows = marks.value.arrows.flat().slice(0, figure.most_arrows ?? undefined);
    const placed = pcascope.marks(plot, { arrows, labels: marks.value.labels.flat() }, context.colours);
    await Plotly.relayout(plot, {
      annotations: [...drawn.fixed.annotations, ...placed.annotations],
      shapes: [...drawn.fixed.shapes, ...placed.shapes],
    });
  }

  function plotIn(holder) {
    if (holder.firstElementChild) return holder.firstElementChild;
    const plot = holder.appendChild(document.createElement("div"));
    const watcher = new ResizeObserver(() => {
      if (plot.isConnected) return plot.wanted && draw(holder, ...plot.wanted);
      watcher.disconnect();
      Plotly.purge(plot); // frees its WebGL context, of which a page has few
    });
    watcher.observe(plot);
    return plot;
  }

  // Calls for one element run in turn, and a drag that outruns drawing skips to its latest step.
  function draw(holder, figure, context) {
    const plot = plotIn(holder);
    holder.style.height = figure.height && !context.adjust ? `${figure.height}px` : "";
    holder.setAttribute("aria-label", figure.title);
    const wanted = (plot.wanted = [figure, context]);
    plot.turn = Promise.allSettled([plot.turn]).then(async () => {
      if (plot.wanted !== wanted) return plot;
      await update(plot, figure, context);
      if (plot.on && !plot.listening) {
        plot.listening = true;
        context.listen?.(plot);
        plot.on("plotly_relayout", (change) => change.annotations || draw(holder, ...plot.wanted));
      }
      return plot;
    });
    return plot.turn;
  }

  return draw;
})();
