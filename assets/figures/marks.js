// Draws a figure's arrows and names. Which names fit depends on pixels, so it is decided here.
window.pcascope ??= {};

pcascope.marks = (() => {
  const MOST_NAMES = { arrow: 14, point: 120 };
  const CELL = 4; // pixels
  const GAP = 4; // between a name and its point
  const FURTHER = [0, 14, 30, 50]; // where a name is tried, with a line to its point if it is not next to it
  const AROUND = [0, 4, 2, 6, 1, 3, 5, 7].map((eighth) => (eighth * Math.PI) / 4);
  const AHEAD = [0, 0.35, -0.35, 0.9, -0.9, 1.4, -1.4, 2, -2];

  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const boxAround = ([x, y], dx, dy) => ({ left: x - dx, right: x + dx, top: y - dy, bottom: y + dy });
  const firstOfEach = (marks) => [...Map.groupBy(marks, (mark) => mark.id).values()].map(([first]) => first);

  // Returns a function that says how much of a box, in cells, is over points.
  function coverage(plot) {
    const { xaxis, yaxis } = plot._fullLayout;
    const [columns, rows] = [xaxis, yaxis].map((axis) => Math.ceil(axis._length / CELL));
    const cells = new Uint8Array(columns * rows);
    for (const { x, y, mode, visible } of plot.data) {
      if (mode !== "markers" || visible === "legendonly") continue;
      for (let at = 0; at < x.length; at++) {
        const [column, row] = [Math.floor(xaxis.d2p(x[at]) / CELL), Math.floor(yaxis.d2p(y[at]) / CELL)];
        if (column >= 0 && column < columns && row >= 0 && row < rows) cells[row * columns + column] = 1;
      }
    }
    return ({ left, right, top, bottom }) => {
      let count = 0;
      for (let row = Math.floor(top / CELL); row < bottom / CELL; row++) {
        for (let column = Math.floor(left / CELL); column < right / CELL; column++) {
          count += cells[row * columns + column] ?? 0;
        }
      }
      return count;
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

  // The room in a plotting area, of which each name takes a part.
  function roomIn(plot, font) {
    const [width, height] = [plot._fullLayout.xaxis._length, plot._fullLayout.yaxis._length];
    const covered = (plot.drawn.covered ??= coverage(plot));
    const taken = thresholdBoxes(plot);
    const within = (value, half, length) => Math.max(half, Math.min(value, length - half));

    // A name this far from its point, or as near to that as stays inside the plot.
    function place(text, [x, y], [dx, dy]) {
      const half = [pcascope.text.width(pcascope.text.plain(text), font) / 2 + 2, font.size / 2 + 2];
      const centre = [within(x + dx, half[0], width), within(y + dy, half[1], height)];
      const box = boxAround(centre, ...half);
      const distance = Math.hypot(Math.max(box.left - x, x - box.right, 0), Math.max(box.top - y, y - box.bottom, 0));
      return { box, half, distance, shift: [centre[0] - x, centre[1] - y] };
    }

    // The first place that covers nothing or, if the name may cover points, the one that covers fewest.
    function find(text, at, angles, { mayCover, mustFit }) {
      const { half } = place(text, at, [0, 0]);
      let best;
      for (const further of mayCover ? FURTHER : [0]) {
        for (const angle of angles) {
          const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
          const reach = further + Math.min((half[0] + GAP) / Math.abs(cos), (half[1] + GAP) / Math.abs(sin));
          const tried = place(text, at, [reach * cos, reach * sin]);
          const blocked = !tried.distance || taken.some((other) => overlap(tried.box, other));
          if (blocked && !mustFit) continue;
          tried.covers = covered(tried.box);
          tried.cost = 1000 * blocked + tried.covers + further / 10;
          if (!blocked && !tried.covers) return tried;
          if (mayCover && !(best?.cost <= tried.cost)) best = tried;
        }
      }
      return best;
    }

    return { place, find, covered, taken, holds: ([x, y]) => x >= 0 && x <= width && y >= 0 && y <= height };
  }

  // `choices` holds the names that the user has asked for, refused or dragged.
  return (plot, { arrows, labels, choices }, colours) => {
    const { xaxis, yaxis } = plot._fullLayout;
    const font = { family: plot._fullLayout.font.family, size: (plot._fullLayout.font.size * 11) / 12 };
    const [wanted, shifts] = [new Map(choices.arrow_labels), new Map(choices.shifts)];
    const pixels = ({ x, y }) => [xaxis.d2p(x), yaxis.d2p(y)];
    const position = ([x, y]) => ({ x: xaxis.p2l(x), y: yaxis.p2l(y) });
    const room = roomIn(plot, font);
    const origin = pixels({ x: 0, y: 0 });
    const named = { arrow: 0, point: 0 };
    const written = new Map(); // by the mark
    const isChosen = (mark) =>
      shifts.has(mark.id) || wanted.get(mark.id) === "show" || ["text", "threshold"].includes(mark.style);

    function write(mark, kind, at, angles, mayCover) {
      const mustFit = isChosen(mark);
      if (!mustFit && named[kind] >= MOST_NAMES[kind]) return;
      const found = shifts.has(mark.id)
        ? room.place(mark.text, at, shifts.get(mark.id))
        : room.find(mark.text, at, angles, { mayCover: mayCover || mustFit, mustFit });
      if (!found) return;
      named[kind]++;
      room.taken.push(found.box);
      const [dx, dy] = found.shift;
      const line = { showarrow: true, ax: dx, ay: dy, arrowhead: 0, arrowwidth: 0.6, standoff: 3 };
      written.set(mark, {
        name: mark.id,
        ...position(at),
        text: mark.text,
        font: { ...font, color: colours[mark.style], style: kind === "point" ? "italic" : "normal" },
        bgcolor: found.covers ? colours.halo : undefined,
        borderpad: 0,
        xanchor: "center",
        yanchor: "middle",
        arrowcolor: colours.muted,
        ...(found.distance > 2.5 * GAP ? line : { showarrow: false, xshift: dx, yshift: -dy }),
      });
    }

    const direction = ([x, y]) => Math.atan2(y - origin[1], x - origin[0]);
    const along = ([x, y], share) => [origin[0] + share * (x - origin[0]), origin[1] + share * (y - origin[1])];

    // In a zoomed view, the name stands at the last part of the arrow that can be seen.
    function nameArrow(arrow) {
      const tip = pixels(arrow);
      const shares = Array.from({ length: 200 }, (_, step) => 1 - step / 200);
      const share = shares.find((one) => room.holds(along(tip, one)));
      if (!share || wanted.get(arrow.id) === "hide") return;
      const end = along(tip, share);
      if (!isChosen(arrow) && room.taken.some((box) => !box.isShaft && overlap(box, boxAround(end, 2, 2)))) return;
      const angles = AHEAD.map((turn) => direction(tip) + turn);
      write(arrow, "arrow", end, angles, true);
      if (!written.has(arrow)) return;
      for (const part of [1, 0.92, 0.84, 0.76, 0.68, 0.6]) {
        room.taken.push({ ...boxAround(along(end, part), 2, 2), isShaft: true });
      }
    }

    // A handful of rows matter more than the variables, whose names take the room that is left.
    const points = firstOfEach(labels).filter((label) => room.holds(pixels(label)));
    const few = points.length <= MOST_NAMES.arrow;
    const above = AROUND.map((turn) => turn - Math.PI / 2);
    const namePoint = (label) => write(label, "point", pixels(label), above, few);
    const variables = firstOfEach(arrows);
    const inTurn = [
      [points.filter(isChosen), namePoint],
      [variables.filter(isChosen), nameArrow],
      [few ? points : [], namePoint],
      [variables, nameArrow],
      [few ? [] : points, namePoint],
    ];
    for (const [marks, name] of inTurn) for (const mark of marks) if (!written.has(mark)) name(mark);

    const paths = {};
    const hovers = [];
    for (const arrow of variables) {
      const tip = pixels(arrow);
      const barb = (turn) => {
        const angle = direction(tip) + turn;
        return `${xaxis.p2d(tip[0] - 7 * Math.cos(angle))},${yaxis.p2d(tip[1] - 7 * Math.sin(angle))}`;
      };
      const style = written.has(arrow) || arrow.style !== "arrow" ? arrow.style : "faint";
      const end = `${arrow.x},${arrow.y}`;
      paths[style] = `${paths[style] ?? ""}M0,0L${end}M${barb(0.4)}L${end}L${barb(-0.4)}`;
      // What answers the mouse would keep a point beneath it from being clicked.
      if (room.holds(tip) && !room.covered(boxAround(tip, 7, 9))) {
        hovers.push({ ...position(tip), text: " ", width: 8, hovertext: arrow.hover, showarrow: false });
      }
    }

    // Shapes lie above WebGL points, and change without redrawing them.
    const shapes = Object.entries(paths).map(([style, path]) => ({
      type: "path",
      name: "arrows",
      path,
      line: { color: colours[style], width: style === "faint" ? 1 : 1.3 },
    }));
    return { annotations: [...written.values(), ...hovers], shapes };
  };
})();
