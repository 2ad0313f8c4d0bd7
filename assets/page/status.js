// Marks each panel with its state, for the style sheet, and shows the progress of the first job.
window.pcascope ??= {};

pcascope.status = (() => {
  const SLOW = 3000; // milliseconds, after which a request counts as a wait even if it has no job
  const clock = pcascope.clock();
  let ticking;

  function stateOf(panel, announced) {
    const { job, problem } = panel.reply ?? {};
    if (panel.stale) return "busy";
    if (job?.blocking) return job.stopped ? "stopped" : "busy";
    if (problem) return problem === announced && !panel.announces ? "idle" : "failed";
    return job && !job.stopped ? "partial" : "ready";
  }

  function slowRequest(panels) {
    const isSlow = ({ stale, waiting }) => stale && waiting && performance.now() - waiting.since > SLOW;
    return panels.some(isSlow) ? { doing: "Making the page", fraction: null } : undefined;
  }

  function showJob(status, job) {
    status.dataset.state = job ? (job.stopped ? "stopped" : "running") : "none";
    if (!job || job.stopped) clock.reset();
    if (!job) return;
    const percent = job.fraction === null ? "" : `${Math.floor(100 * job.fraction)}%`;
    const standing = job.stopped ? "Cancelled" : [percent, clock.timeLeft(job)].filter(Boolean).join(" · ");
    status.querySelector("span").textContent = job.stopped ? job.doing : `${job.doing}…`;
    status.querySelector("small").textContent = standing;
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
    showJob(status, jobs.find((job) => !job.stopped) ?? jobs[0] ?? slowRequest(panels));
    clearTimeout(ticking);
    if (panels.some((panel) => panel.waiting)) ticking = setTimeout(show, 1000);
    if (trouble) {
      status.dataset.state = "trouble";
      status.querySelector("span").textContent = `${trouble} The page keeps trying.`;
    }
  }

  return { show };
})();
