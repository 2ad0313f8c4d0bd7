// Makes a figure's texts fit its size. Plotly alone would cut titles and legends, and let ticks collide.
window.pcascope ??= {};

pcascope.fit = (() => {
  const LINE = 1.3; // of the font's size
  const LEGEND_SYMBOL = 46; // pixels before an entry's text
  const ONE_ROW_LEGEND = 3.2; // of the font's size
  const LEAST_WRAPPED = 6; // room for a name on an axis, in font sizes
  const LEAST_AREA = 110; // pixels

  const axesOf = (plot, letter) =>
    Object.keys(plot._fullLayout)
      .filter((key) => new RegExp(`^${letter}axis\\d*$`).test(key))
      .map((key) => [key, plot._fullLayout[key]]);
  const namesOn = (axis) => (axis.showticklabels && axis.tickmode === "array" ? (axis.ticktext ?? []) : []);

  // Wraps owner[key], and returns the number of lines that this added.
  function wrap(owner, key, font, room) {
    const lines = pcascope.text.lines(pcascope.text.plain(owner[key]), font, room);
    if (lines.length === 1 || /<br>/i.test(owner[key])) return 0;
    owner[key] = pcascope.text.joined(lines);
    return lines.length - 1;
  }

  function fitLegend(plot, traces, layout) {
    const { legend, _size } = plot._fullLayout;
    if (!legend?._height) return false;
    const entries = traces.filter((trace) => trace.name && trace.showlegend !== false);
    const wrapped = entries.filter((trace) => wrap(trace, "name", legend.font, _size.w - LEGEND_SYMBOL));
    // Plotly does not count a title beside the legend when it wraps the entries, and cuts the last one.
    const title = layout.legend?.title;
    const isLong = legend._height > ONE_ROW_LEGEND * legend.font.size || legend._width >= _size.w;
    if (!title?.text || title.side === "top" || !isLong) return wrapped.length > 0;
    title.side = "top";
    wrap(title, "text", legend.title.font, _size.w);
    return true;
  }

  function fitTitles(plot, layout, takenBelow) {
    let changed = false;
    for (const [key, axis] of axesOf(plot, "[xy]")) {
      const title = layout[key]?.title;
      if (!title?.text) continue;
      const side = key.startsWith("x") ? "b" : "l";
      const length = Math.max(axis._length - (side === "l" ? takenBelow : 0), Math.min(axis._length, LEAST_AREA));
      const added = wrap(title, "text", axis.title.font, length + axis.title.font.size);
      if (added && axis.automargin === false) layout.margin[side] += added * LINE * axis.title.font.size;
      changed ||= added > 0;
    }
    return changed;
  }

  function fitColourBars(plot, traces) {
    const { font, _size } = plot._fullLayout;
    const wrapped = traces.filter((trace) => {
      if (!trace.marker?.colorbar?.title?.text) return false;
      const colorbar = structuredClone(trace.marker.colorbar);
      trace.marker = { ...trace.marker, colorbar };
      return wrap(colorbar.title, "text", font, 0.9 * _size.h);
    });
    return wrapped.length > 0;
  }

  // Names are wrapped, or else turned upright and made smaller. Of numbers, some are left out.
  // Returns the height that the ticks of each changed axis now take from the plot.
  function fitTicks(plot, layout) {
    const taken = [];
    for (const [key, axis] of axesOf(plot, "x")) {
      const ticks = [...plot.querySelectorAll(`.${axis._id}tick text`)];
      const [given, font] = [layout[key], axis.tickfont];
      if (ticks.length < 2 || !given || given.tickfont?.size || given.ticklabelstep) continue;
      const pitch = axis._length / ticks.length;
      const widest = Math.max(...ticks.map((tick) => tick.getComputedTextLength())) + 3;
      if (widest <= pitch) continue;
      if (!namesOn(axis).length) {
        layout[key] = { ...given, tickangle: 0, ticklabelstep: Math.ceil(widest / pitch) };
        taken.push(0);
      } else if (pitch >= LEAST_WRAPPED * font.size) {
        const ticktext = [...given.ticktext];
        const added = ticktext.map((_, at) => wrap(ticktext, at, font, pitch - font.size));
        layout[key] = { ...given, ticktext, tickangle: 0, automargin: true };
        taken.push(Math.max(...added) * LINE * font.size);
      } else {
        const tickfont = { ...given.tickfont, size: Math.min(font.size, pitch) };
        layout[key] = { ...given, tickangle: -90, automargin: true, tickfont };
        taken.push(widest - Math.max(...ticks.map((tick) => tick.getBoundingClientRect().height)));
      }
    }
    return taken;
  }

  // Changes the traces and the layout that the plot was drawn from, and says whether it has to be drawn again.
  function texts(plot, traces, layout) {
    const taken = fitTicks(plot, layout);
    const titles = fitTitles(plot, layout, Math.max(0, ...taken));
    return [taken.length > 0, titles, fitLegend(plot, traces, layout), fitColourBars(plot, traces)].includes(true);
  }

  // The height at which the legend is whole, every name has a line, and the plotting area is at least this high.
  function height(plot, area) {
    const { legend, showlegend, _size, font } = plot._fullLayout;
    const perName = axesOf(plot, "y").map(
      ([, axis]) => (namesOn(axis).length * axis.tickfont.size * 1.1) / (axis.domain[1] - axis.domain[0]),
    );
    const above = Math.max(_size.t, showlegend && legend?._height ? legend._height + font.size : 0);
    return Math.ceil(above + Math.max(area, LEAST_AREA, ...perName) + _size.b);
  }

  return { texts, height };
})();
