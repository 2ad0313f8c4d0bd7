// Asks the server for panels. A reply names the options that its panel read (see callbacks/panels.py),
// so the panel is asked for again only when one of those changes.
window.pcascope ??= {};

pcascope.requests = (() => {
  const FIRST_PATIENCE = 8000;
  let tickets = 0;
  let stoppedAt = null; // the options under which the visitor cancelled

  const text = (value) => JSON.stringify(value ?? []);
  const outdated = (panel, reply) => {
    const query = pcascope.address.query();
    return reply.depends.some((name) => text(query[name]) !== text(panel.asked[name]));
  };
  const keptAt = (reply, thresholds) => pcascope.resolve(reply.guard, { thresholds }).value;
  const blocker = ({ reply }) => (reply?.job?.blocking && reply.job.stage) || null;
  const blockedBy = (stage) => pcascope.panels.mounted().filter((panel) => stage && blocker(panel) === stage);

  function computedOptions() {
    const query = pcascope.address.query();
    return text([pcascope.address.table(), ...pcascope.config.computed.map((name) => query[name])]);
  }

  function send(panel) {
    clearTimeout(panel.timer);
    panel.asked = pcascope.address.query();
    panel.askedThresholds = pcascope.address.thresholds();
    panel.ticket = ++tickets;
    panel.waiting = true;
    const data = {
      panel: panel.name,
      ticket: panel.ticket,
      table: pcascope.address.table(),
      query: panel.asked,
      held: Object.keys(panel.blobs),
      awaited: blocker(panel),
      stopped: stoppedAt !== null,
      visitor: pcascope.panels.visitor,
    };
    dash_clientside.set_props({ kind: "request", panel: panel.name }, { data });
    panel.timer = setTimeout(() => lost(panel), (panel.patience ??= FIRST_PATIENCE));
  }

  // Dash does not say when a request fails, so silence is answered by asking again, ever more slowly.
  function lost(panel) {
    if (!panel.element.isConnected) return;
    panel.patience = Math.min(2 * panel.patience, 60_000);
    panel.unanswered = true;
    send(panel);
    pcascope.status.show(pcascope.panels.mounted());
  }

  // Whether the reply is the awaited one, and still fits the address.
  function accept(panel, reply) {
    if (panel.ticket !== reply.ticket) return false;
    clearTimeout(panel.timer);
    panel.waiting = panel.unanswered = false;
    if (outdated(panel, reply)) {
      send(panel);
      return false;
    }
    const awaited = blocker(panel);
    panel.reply = reply;
    panel.kept = keptAt(reply, panel.askedThresholds);
    if (awaited !== blocker(panel)) for (const other of blockedBy(awaited)) if (!other.waiting) send(other);
    panel.polls = reply.job ? (panel.polls ?? 0) + 1 : 0;
    if (reply.job && !reply.job.stopped) {
      panel.timer = setTimeout(() => panel.element.isConnected && send(panel), pause(panel));
    }
    return true;
  }

  // Polling takes the cores from the job. So a long job is asked about less often,
  // and of the panels that one stage blocks, the first asks for all.
  function pause(panel) {
    if (!blocker(panel)) return Math.min(150 + 50 * panel.polls, 1200);
    return blockedBy(blocker(panel))[0] === panel ? 0 : 4000;
  }

  // As if the server had answered this query.
  function assume(panel, query) {
    panel.asked = query;
    panel.reply = { depends: Object.keys(query) };
  }

  function update(panel) {
    if (stoppedAt !== computedOptions()) stoppedAt = null;
    const { reply } = panel;
    const stale =
      !reply ||
      outdated(panel, reply) ||
      keptAt(reply, pcascope.address.thresholds()) !== panel.kept ||
      (stoppedAt === null && Boolean(reply.job?.stopped));
    // A threshold that changes the number of components kept has to wait for the drag to end.
    if (stale && !panel.waiting && !pcascope.controls.isDragging()) send(panel);
    panel.stale = stale || (panel.waiting && panel.stale);
  }

  function setStopped(stopped) {
    stoppedAt = stopped ? computedOptions() : null;
    for (const panel of pcascope.panels.mounted()) if (panel.reply?.job) send(panel);
  }

  return { accept, assume, update, setStopped };
})();
