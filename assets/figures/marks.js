// Draws a figure's arrows and names. Which names fit depends on pixels, so it is decided here.
window.pcascope ??= {};

pcascope.marks = (() => {
  const MOST_NAMES = { arrow: 14, point: 120 };
  const FEW_POINTS = 60;
  const ruler = document.createElement("canvas").getContext("2d");
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

  // Returns a function that finds a free place for a name, near the preferred direction, and takes it.
  function placer(width, height, font, taken) {
    ruler.font = `${font.size}px ${font.family}`;
    return (text, [x, y], angle, turns) => {
      const halfWidth = ruler.measureText(text.replace(/&#?\w+;/g, "x")).width / 2 + 3;
      const halfHeight = font.size / 2 + 3;
      for (const turn of turns) {
        const [cos, sin] = [Math.cos(angle + turn), Math.sin(angle + turn)];
        const reach = Math.min((halfWidth + 3) / Math.abs(cos), (halfHeight + 3) / Math.abs(sin));
        const dy = reach * sin;
        // Above or below its point, a name can slide sideways to stay inside the plot.
        const slid = Math.max(halfWidth - x, Math.min(reach * cos, width - halfWidth - x));
        const dx = Math.abs(dy) >= halfHeight ? slid : reach * cos;
        const box = {
          left: x + dx - halfWidth,
          right: x + dx + halfWidth,
          top: y + dy - halfHeight,
          bottom: y + dy + halfHeight,
        };
        const inside = box.left >= -1 && box.right <= width + 1 && box.top >= 0 && box.bottom <= height;
        if (inside && !taken.some((other) => overlap(box, other))) {
          taken.push({ ...box, name: true });
          return { xshift: dx, yshift: -dy };
        }
      }
      return null;
    };
  }

  // Threshold lines and their labels, in the pixels of the plotting area.
  function thresholdBoxes(plot) {
    const { left, top } = plot.getBoundingClientRect();
    const [x, y] = [left + plot._fullLayout.xaxis._offset, top + plot._fullLayout.yaxis._offset];
    const parts = [...plot.querySelectorAll(".shape-group:has(.shape-label) > *")];
    return parts
      .map((part) => part.getBoundingClientRect())
      .map((box) => ({ left: box.left - x, right: box.right - x, top: box.top - y, bottom: box.bottom - y }));
  }

  return (plot, { arrows, labels }, colours) => {
    const { xaxis, yaxis } = plot._fullLayout;
    const font = { family: plot._fullLayout.font.family, size: plot._fullLayout.font.size - 1 };
    const pixels = ({ x, y }) => [xaxis.d2p(x), yaxis.d2p(y)];
    const visible = ([x, y]) => x >= 0 && x <= xaxis._length && y >= 0 && y <= yaxis._length;
    const spot = ([x, y]) => ({ left: x - 2, right: x + 2, top: y - 2, bottom: y + 2 });
    // Where few points have names, no name may hide one of them.
    const few = labels.length <= FEW_POINTS;
    const taken = [...thresholdBoxes(plot), ...(few ? labels.map(pixels).map(spot) : [])];
    const place = placer(xaxis._length, yaxis._length, font, taken);
    const annotations = [];
    const paths = {};
    const named = { arrow: 0, point: 0 };

    function name(mark, kind, angle, turns) {
      const at = pixels(mark);
      const shift = named[kind] < MOST_NAMES[kind] && visible(at) && place(mark.text, at, angle, turns);
      if (!shift) return false;
      named[kind]++;
      const position = (value, axis) => (axis.type === "log" ? Math.log10(value) : value);
      annotations.push({
        x: position(mark.x, xaxis),
        y: position(mark.y, yaxis),
        text: mark.text,
        hovertext: mark.hover,
        font: { ...font, color: colours[mark.style], style: kind === "point" ? "italic" : "normal" },
        bgcolor: kind === "arrow" || few ? colours.halo : undefined,
        borderpad: 0,
        showarrow: false,
        xanchor: "center",
        yanchor: "middle",
        ...shift,
      });
      return true;
    }

    function arrowPath(arrow, angle) {
      const [x, y] = pixels(arrow);
      const barb = (turn) =>
        `${xaxis.p2d(x - 7 * Math.cos(angle + turn))},${yaxis.p2d(y - 7 * Math.sin(angle + turn))}`;
      const tip = `${arrow.x},${arrow.y}`;
      return `M0,0L${tip}M${barb(0.4)}L${tip}L${barb(-0.4)}`;
    }

    const around = [0, 4, 2, 6, 1, 3, 5, 7].map((eighth) => (eighth * Math.PI) / 4);
    // A handful of samples matter more than the variables, whose names take the room that is left.
    const first = (label) => label.style === "threshold" || labels.length <= MOST_NAMES.arrow;
    for (const label of labels.filter(first)) name(label, "point", -Math.PI / 2, around);
    for (const arrow of arrows) {
      const [[x0, y0], [x, y]] = [pixels({ x: 0, y: 0 }), pixels(arrow)];
      const angle = Math.atan2(y - y0, x - x0);
      const outerHalf = [1, 0.92, 0.84, 0.76, 0.68, 0.6].map((t) => spot([x0 + t * (x - x0), y0 + t * (y - y0)]));
      const hidden = arrow.style === "arrow" && taken.some((box) => box.name && overlap(box, outerHalf[0]));
      const hasName = !hidden && name(arrow, "arrow", angle, [0, 0.35, -0.35, 0.9, -0.9, 1.4, -1.4]);
      if (hasName) taken.push(...outerHalf);
      const style = hasName || arrow.style !== "arrow" ? arrow.style : "faint";
      paths[style] = (paths[style] ?? "") + arrowPath(arrow, angle);
      if (!hasName) {
        annotations.push({ x: arrow.x, y: arrow.y, text: " ", width: 8, hovertext: arrow.hover, showarrow: false });
      }
    }
    for (const label of labels.filter((label) => !first(label))) name(label, "point", -Math.PI / 2, around);

    // Shapes lie above WebGL points, and change without redrawing them.
    const shapes = Object.entries(paths).map(([style, path]) => ({
      type: "path",
      name: "arrows",
      path,
      line: { color: colours[style], width: style === "faint" ? 1 : 1.3 },
    }));
    return { annotations, shapes };
  };
})();
