// Asks the server for panels. A reply names the options that its panel read (see callbacks/panels.py),
// so the panel is asked for again only when one of those changes.
window.pcascope ??= {};

pcascope.requests = (() => {
  const outdated = (panel, reply) => pcascope.address.differ(reply.depends, panel.asked);
  const keptAt = (reply, thresholds) => pcascope.resolve(reply.guard, { thresholds }).value;
  const blocker = ({ reply }) => (reply?.job?.blocking && reply.job.stage) || null;
  const blockedBy = (stage) => pcascope.panels.mounted().filter((panel) => stage && blocker(panel) === stage);

  async function send(panel) {
    clearTimeout(panel.timer);
    const asked = {
      query: pcascope.address.query(),
      thresholds: pcascope.address.thresholds(),
      since: performance.now(),
    };
    [panel.waiting, panel.due] = [asked, false];
    const body = {
      panel: panel.name,
      held: Object.keys(panel.blobs),
      awaited: blocker(panel),
      cancelled: pcascope.cancelling.stages(),
    };
    const reply = await pcascope.server.post("panels", body);
    if (panel.waiting !== asked) return;
    panel.waiting = null;
    panel.trouble = reply.error;
    if (panel.trouble) askLater(panel, (panel.patience = Math.min(2 * (panel.patience ?? 500), 15_000)));
    else if (pcascope.address.differ(reply.depends, asked.query)) panel.due = true;
    else accept(panel, reply, asked);
    pcascope.panels.refresh();
  }

  function accept(panel, reply, { query, thresholds }) {
    const awaited = blocker(panel);
    Object.assign(panel, { reply, asked: query, thresholds, kept: keptAt(reply, thresholds), patience: null });
    pcascope.painting.keep(panel, reply);
    if (awaited !== blocker(panel)) for (const other of blockedBy(awaited)) other.due = true;
    panel.polls = reply.job ? (panel.polls ?? 0) + 1 : 0;
    if (reply.job && !reply.job.stopped) askLater(panel, pause(panel));
  }

  function askLater(panel, milliseconds) {
    panel.timer = setTimeout(() => {
      panel.due = true;
      if (pcascope.panels.mounted().includes(panel)) update(panel);
    }, milliseconds);
  }

  // Polling takes the cores from the job. So a long job is asked about less often, save by the verdict,
  // and of the panels that one stage blocks, the first asks for all.
  function pause(panel) {
    if (!blocker(panel)) return Math.min(150 + (panel.announces ? 10 : 100) * panel.polls, 1200);
    return blockedBy(blocker(panel))[0] === panel ? 0 : 4000;
  }

  // Whether the panel shows something other than what the address asks for.
  function isStale(panel) {
    const { reply } = panel;
    return (
      !reply ||
      outdated(panel, reply) ||
      !pcascope.thresholds.covered(panel.thresholds) ||
      keptAt(reply, pcascope.address.thresholds()) !== panel.kept ||
      (Boolean(reply.job?.stopped) && !pcascope.cancelling.stages().length)
    );
  }

  function update(panel) {
    panel.stale = isStale(panel);
    const wanted = panel.due || (panel.stale && !panel.trouble);
    // A threshold that changes the number of components kept has to wait for the drag to end.
    const held = panel.stale && (pcascope.thresholds.isDragging() || pcascope.pointing.holds(panel));
    if (wanted && !held && !panel.waiting) send(panel);
  }

  return { send, update, isStale };
})();
