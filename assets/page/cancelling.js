// Cancel returns to the last settings that finished. Where there are none, it stops the running stages, and
// whatever does not need them keeps working.
window.pcascope ??= {};

pcascope.cancelling = (() => {
  let finished = null; // the last query that came to a verdict
  let stopped = null; // the stages, the options that they depend on, and the query under which they were cancelled

  const changedSince = (query) => pcascope.address.differ(pcascope.config.kinds.computed, query);
  const isDone = ({ reply, stale }) => reply && !stale && !reply.job;
  const stages = () => stopped?.stages ?? [];

  function update(panels) {
    if (stopped && pcascope.address.differ(stopped.depends, stopped.query)) stopped = null;
    const verdict = panels.find((panel) => panel.announces);
    if (!verdict || !isDone(verdict) || verdict.reply.problem || pcascope.pointing.waiting()) return;
    // A setting that only one tab waits for has not finished with the verdict.
    const newVerdict = !finished || pcascope.address.differ(verdict.reply.depends, finished);
    if (newVerdict || panels.every(isDone)) finished = pcascope.address.query();
  }

  // What is only a view stays as it is now, unless it names the rows and columns of another reading.
  function lastFinished(now) {
    const { computed, reading } = pcascope.config.kinds;
    const stays = (name) =>
      pcascope.address.differ(reading, finished) ? name === "tab" : ![...computed, "zoom"].includes(name);
    const part = (query, wanted) => Object.entries(query).filter(([name]) => stays(name) === wanted);
    return Object.fromEntries([...part(finished, false), ...part(now, true)]);
  }

  function cancel() {
    if (pcascope.edits.waiting()) return pcascope.edits.abandon();
    const query = pcascope.address.query();
    const busy = pcascope.panels.mounted().filter((panel) => panel.reply?.job);
    const jobs = [pcascope.pointing.job(), ...busy.map((panel) => panel.reply.job)].filter(Boolean);
    stopped = {
      query,
      stages: [...stages(), ...jobs.map((job) => job.stage)],
      depends: jobs.flatMap((job) => job.depends),
    };
    for (const panel of busy) pcascope.requests.send(panel); // which tells the server
    if (!finished || !changedSince(finished)) return;
    pcascope.address.restore(lastFinished(query), { replace: true });
    pcascope.toast.offer("Cancelled. These are the last settings that finished.", "Resume", () =>
      pcascope.address.restore(query),
    );
  }

  function resume() {
    stopped = null;
    pcascope.panels.refresh();
  }

  function reset() {
    finished = stopped = null;
  }

  return { update, cancel, resume, reset, stages };
})();
