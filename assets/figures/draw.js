// Draws a components.slots.Figure. The page, the report and downloads all use this.
window.pcascope ??= {};

pcascope.draw = (() => {
  const kept = new Map(); // the page's plots, by the id of their holder
  let webgl;
  const hasWebgl = () => (webgl ??= Boolean(document.createElement("canvas").getContext("webgl")));

  // Points arrive as one trace with group codes, so that a new colouring does not send them again.
  function splitByGroup({ groups, ...trace }) {
    if (!groups) return [trace];
    const members = groups.traces.map(() => []);
    for (const [row, code] of groups.codes.entries()) members[code].push(row);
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

  // Only the page has a legend that can bring a hidden group back.
  function traces(data, { vector, listen }) {
    const asVector = (trace) => trace.type === "scattergl" && (vector || !hasWebgl());
    return data
      .flatMap(splitByGroup)
      .filter((trace) => listen || trace.visible !== "legendonly")
      .map((trace) => (asVector(trace) ? { ...trace, type: "scatter" } : trace));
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

  async function drawFrame(plot, figure, layout, context) {
    const data = plot.drawn.traces.map((trace) => ({ ...trace }));
    // A finger on a plot scrolls the page, until a tool is chosen.
    if (matchMedia("(pointer: coarse)").matches && !layout.scene) layout.dragmode = false;
    if (!context.listen) layout.legend = { ...layout.legend, itemclick: false };
    plot.drawn.fixed = { annotations: layout.annotations ?? [], shapes: layout.shapes ?? [] };
    context.adjust?.(layout);
    await context.loadFont?.(layout.template.layout.font.family);
    const top = plot._fullLayout?._size.t;
    const react = () =>
      Plotly.react(
        plot,
        data.map((trace) => ({ ...trace })),
        structuredClone(layout),
        config(figure),
      );
    await react();
    const refitted = pcascope.fit.texts(plot, data, layout);
    if (refitted) await react();
    // When a legend takes more or fewer lines than before, Plotly leaves it at the old margin.
    if (refitted || (top && top !== plot._fullLayout._size.t)) await Plotly.relayout(plot, { "legend.y": 1 });
  }

  // A figure grows rather than lose a part of its legend or its names. Returns whether its height changed.
  function makeRoom(plot, figure, context) {
    const [holder, before] = [plot.parentElement, plot.clientHeight];
    const usual = figure.linked_zoom ? Math.min(0.6 * plot.clientWidth, 300) : 0;
    const needed = pcascope.fit.height(plot, context.leastArea?.(plot) ?? usual);
    holder.style.minHeight = "";
    if (needed > holder.clientHeight) holder.style.minHeight = `${needed}px`;
    return plot.clientHeight !== before;
  }

  // A text that arrives beside a plot may change its room by a pixel, which is not worth drawing it again.
  function sizeOf(plot) {
    const steady = (now, before) => (Math.abs(now - before) <= 1 ? before : now);
    const drawn = plot._fullLayout ?? {};
    return { width: steady(plot.clientWidth, drawn.width), height: steady(plot.clientHeight, drawn.height) };
  }

  // Redraws only the parts that the context has changed since the last call for this element.
  async function update(plot, figure, context, tries = 3) {
    const size = sizeOf(plot);
    if (!size.width || !size.height) return;
    const last = plot.drawn?.figure === figure ? plot.drawn : {};
    const resolve = (node) => pcascope.resolve(node, context);
    const data = resolve(figure.data);
    const layout = resolve({ template: context.template, ...figure.layout });
    const marks = resolve({ arrows: figure.arrows, labels: figure.labels });
    const zoom = figure.linked_zoom && context.zoom?.length === 4 ? context.zoom : null;

    const frame = [data.signature, layout.signature, zoom, size.width, size.height].join(" ");
    const drawn = { ...last, figure, frame, data: data.signature };
    plot.drawn = drawn;
    if (last.data !== data.signature) drawn.traces = traces(data.value, context);
    if (last.frame !== frame) {
      const full = { ...layout.value, ...size, uirevision: `${layout.value.uirevision} ${zoom}` };
      if (zoom) {
        full.xaxis = { ...full.xaxis, range: zoom.slice(0, 2) };
        full.yaxis = { ...full.yaxis, range: zoom.slice(2) };
      }
      await drawFrame(plot, figure, full, context);
      if (tries && plot.isConnected && makeRoom(plot, figure, context)) return update(plot, figure, context, tries - 1);
    }

    if (!figure.arrows.length && !figure.labels.length) return;
    const { xaxis, yaxis } = plot._fullLayout;
    drawn.view = [frame, xaxis.range, yaxis.range].join(" ");
    drawn.marks = `${drawn.view} ${marks.signature}`;
    if (drawn.marks === last.marks) return;
    if (drawn.view !== last.view) drawn.covered = null;
    drawn.arrows = marks.value.arrows.flat();
    const shown = { arrows: drawn.arrows, labels: marks.value.labels.flat(), choices: resolve(figure.choices).value };
    const placed = pcascope.marks(plot, shown, context.colours);
    await showMarks(plot, placed);
  }

  // Given a whole list, Plotly draws every point again. Given an item's opacity, it draws only that item.
  async function showMarks(plot, placed) {
    const [lists, touched] = [{}, {}];
    for (const [kind, fixed] of Object.entries(plot.drawn.fixed)) {
      lists[kind] = [...structuredClone(fixed), ...placed[kind]];
      const surplus = (plot.layout[kind] ?? []).slice(lists[kind].length).map(() => ({ visible: false }));
      plot.layout[kind] = [...lists[kind], ...surplus];
      for (let at = fixed.length; at < plot.layout[kind].length; at++) touched[`${kind}[${at}].opacity`] = 1;
    }
    await Plotly.relayout(plot, touched);
    Object.assign(plot.layout, lists);
  }

  const onlyMarks = (change) => Object.keys(change).every((key) => key.endsWith("].opacity"));
  const drawAgain = (plot) => plot.wanted && draw(plot.parentElement, ...plot.wanted);

  function newPlot() {
    const plot = document.createElement("div");
    const watcher = new ResizeObserver(() => {
      if (plot.isConnected) return drawAgain(plot);
      // A page has few WebGL contexts, so of such plots only the biplot is kept.
      if (!plot.isKept || (plot.querySelector("canvas") && !plot.wanted[0].linked_zoom)) plot.discard();
    });
    watcher.observe(plot);
    plot.discard = () => {
      watcher.disconnect();
      plot.drawn = null;
      window.Plotly?.purge(plot);
    };
    return plot;
  }

  // A tab that is opened again gets its plots back as they were drawn.
  function plotIn(holder, figure, context) {
    if (holder.firstElementChild) return holder.firstElementChild;
    if (!context.listen) return holder.appendChild(newPlot());
    const earlier = kept.get(holder.id);
    if (earlier?.drawn?.figure !== figure) {
      earlier?.discard();
      kept.set(holder.id, Object.assign(newPlot(), { isKept: true }));
    }
    return holder.appendChild(kept.get(holder.id));
  }

  // Calls for one element run in turn, and a drag that outruns drawing skips to its latest step.
  function draw(holder, figure, context) {
    const plot = plotIn(holder, figure, context);
    const height = context.height ?? figure.height;
    holder.style.height = height ? `${height}px` : "";
    holder.setAttribute("aria-label", figure.title);
    const wanted = [figure, context];
    plot.wanted = wanted;
    holder.dispatchEvent(new Event("figure", { bubbles: true }));
    plot.turn = Promise.allSettled([plot.turn]).then(async () => {
      await context.loadPlotly?.();
      if (plot.wanted !== wanted) return plot;
      await update(plot, figure, context);
      if (plot.on && !plot.listening) {
        plot.listening = true;
        context.listen?.(plot);
        plot.on("plotly_relayout", (change) => onlyMarks(change) || drawAgain(plot));
      }
      return plot;
    });
    return plot.turn;
  }

  return draw;
})();
