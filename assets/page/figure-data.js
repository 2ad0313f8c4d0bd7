// The numbers behind a figure, as it is drawn.
window.pcascope ??= {};

pcascope.figureData = (() => {
  const BOX_PARTS = ["lowerfence", "q1", "median", "q3", "upperfence"];
  const COLUMNS = [
    "panel",
    "series",
    "row",
    "label",
    "x_axis",
    "x",
    "y_axis",
    "y",
    "z",
    "value",
    "error",
    "note",
    ...BOX_PARTS,
  ];
  const item = (values, at) => (typeof values === "object" ? values?.[at] : undefined);
  const isGap = (value) => value === null || Number.isNaN(value);

  function records(plot, choices) {
    const { plain } = pcascope.text;
    const whole = new Map(choices.unshortened.map(([short, name]) => [plain(short), name]));
    const axisOf = (letter, id = letter) =>
      (plot._fullLayout.scene ?? plot._fullLayout)[id.replace(letter, `${letter}axis`)];

    // On an axis of names, a position stands for one of them.
    function read(axis, position) {
      const name = axis?.type === "log" ? undefined : axis?.ticktext?.[axis.tickvals.indexOf(position)];
      return name === undefined ? position : (whole.get(plain(name)) ?? plain(name));
    }

    // Plotly fills an absent title with an invitation to enter one.
    function titleOf(axis) {
      const title = plain((plot.layout.scene ?? plot.layout)[axis?._name]?.title?.text);
      return title && axis.ticksuffix ? `${title} (${axis.ticksuffix})` : title;
    }

    function ofTrace(trace) {
      const [xaxis, yaxis] = [axisOf("x", trace.xaxis), axisOf("y", trace.yaxis)];
      const titles = { x_axis: titleOf(xaxis), y_axis: titleOf(yaxis) };
      const cells = trace.meta?.cells; // of a heat map, whose bars only mark their places
      const colours = trace.marker?.colorscale && trace.marker.color;
      return Array.from(trace.x ?? trace.y ?? trace.median ?? [], (_, at) => ({
        series: plain(trace.name),
        row: trace.hovertemplate?.match(/^<b>(Row |%\{text)/) ? item(trace.customdata, at) : undefined,
        label: plain(item(trace.text, at)),
        ...titles,
        x: read(xaxis, trace.x?.[at] ?? trace.x0),
        y: read(yaxis, cells ? Math.round(trace.base[at] + trace.y[at] / 2) : (trace.y?.[at] ?? trace.y0)),
        z: item(trace.z, at),
        value: item(cells ?? colours, at),
        error: item(trace.error_y?.array, at),
        note: trace.type === "bar" ? undefined : plain(item(trace.hovertext, at)), // a date, a group or a bound
        ...Object.fromEntries(BOX_PARTS.map((part) => [part, item(trace[part], at)])),
      })).filter((_, at) => !isGap(trace.x?.[at]) && !isGap(trace.y?.[at]));
    }

    const arrows = new Map(plot.drawn.arrows?.map(({ id, x, y }) => [id, { series: "arrow", label: id, x, y }]));
    const isGuide = (trace) => trace.hoverinfo === "skip"; // outlines and bands come last
    const [main, guides] = [plot.data.filter((trace) => !isGuide(trace)), plot.data.filter(isGuide)];
    return [...main.flatMap(ofTrace), ...arrows.values(), ...guides.flatMap(ofTrace)];
  }

  // Long arrays arrive in single precision. An apostrophe keeps a spreadsheet from running a name as a formula.
  function cell(value) {
    if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(7));
    return value ? `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : "";
  }

  function csv(parts) {
    const rows = parts.flatMap((part) => part.records.map((record) => ({ panel: part.letter, ...record })));
    const used = COLUMNS.filter((column) => rows.some((row) => cell(row[column]) !== ""));
    const lines = [used, ...rows.map((row) => used.map((column) => cell(row[column])))];
    return `\ufeff${lines.map((line) => line.join(",")).join("\n")}\n`;
  }

  return { records, csv };
})();
