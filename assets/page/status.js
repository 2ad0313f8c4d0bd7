// Marks each panel with its state, for the style sheet, and shows the progress of the first job.
window.pcascope ??= {};

pcascope.status = (() => {
  const TIMED_AFTER = 2; // seconds
  let timing = {};

  function stateOf(panel, announced) {
    const { job, problem } = panel.reply ?? {};
    if (panel.stale) return "busy";
    if (job?.blocking) return job.stopped ? "stopped" : "busy";
    if (problem) return problem === announced && !panel.announces ? "idle" : "failed";
    return job && !job.stopped ? "partial" : "ready";
  }

  function duration(seconds) {
    if (seconds < 10) return `${Math.ceil(seconds)} s`;
    if (seconds < 90) return `${5 * Math.round(seconds / 5)} s`;
    return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
  }

  // From the pace of this step since the page first saw it. A step that cannot tell shows the time so far.
  function timeLeft({ doing, fraction }) {
    const now = performance.now() / 1000;
    if (timing.doing !== doing || fraction < timing.fraction) timing = { doing, fraction, since: now };
    if (timing.fraction === null && fraction !== null) timing = { doing, fraction, since: now };
    const [elapsed, done] = [now - timing.since, fraction - timing.fraction];
    if (elapsed < TIMED_AFTER) return "";
    return done > 0 ? `About ${duration((elapsed * (1 - fraction)) / done)} left` : `${duration(elapsed)} so far`;
  }

  function showJob(status, job) {
    status.dataset.state = job ? (job.stopped ? "stopped" : "running") : "none";
    if (!job || job.stopped) timing = {};
    if (!job) return;
    const percent = job.fraction === null ? "" : ` ${Math.floor(100 * job.fraction)}%`;
    status.querySelector("span").textContent = job.stopped ? `${job.doing}: cancelled` : `${job.doing}…${percent}`;
    status.querySelector("small").textContent = job.stopped ? "" : timeLeft(job);
    const bar = status.querySelector("progress");
    if (job.fraction) bar.value = job.fraction;
    else bar.removeAttribute("value");
  }

  function show() {
    const [page, panels] = [pcascope.address.page(), pcascope.panels.mounted()];
    if (!page) return;
    const announced = panels.find((panel) => panel.announces)?.reply?.problem;
    for (const panel of panels) {
      const state = stateOf(panel, announced);
      if (state !== panel.element.dataset.state)
        Object.assign(panel.element, { ariaBusy: state === "busy" }).dataset.state = state;
    }
    page.toggleAttribute("data-editing", pcascope.edits.waiting());
    page.toggleAttribute("data-pointing", pcascope.pointing.waiting());

    const status = document.getElementById("status");
    const trouble = panels.find((panel) => panel.trouble)?.trouble;
    const shown = panels.filter((panel) => !panel.stale).map((panel) => panel.reply?.job);
    const jobs = [pcascope.edits.job(), pcascope.pointing.job(), ...shown].filter(Boolean);
    showJob(status, jobs.find((job) => !job.stopped) ?? jobs[0]);
    if (trouble) {
      status.dataset.state = "trouble";
      status.querySelector("span").textContent = `${trouble} The page keeps trying.`;
    }
  }

  return { show };
})();
