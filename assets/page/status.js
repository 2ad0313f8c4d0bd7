// Marks each panel with its state, for the style sheet, and shows the progress of the first job.
window.pcascope ??= {};

pcascope.status = (() => {
  const SILENCE = { doing: "The server is not answering. If this lasts, reload the page", fraction: null };

  function stateOf(panel, announced) {
    const { job, problem } = panel.reply ?? {};
    if (!panel.reply || panel.stale || job?.blocking) return job?.stopped ? "stopped" : "busy";
    if (problem) return problem === announced && !panel.announces ? "idle" : "failed";
    return job ? "partial" : "ready";
  }

  function showJob(job) {
    const status = document.getElementById("status");
    if (!status) return;
    status.dataset.state = job ? (job.stopped ? "stopped" : "running") : "none";
    if (!job) return;
    const percent = job.fraction === null ? "" : ` ${Math.floor(100 * job.fraction)}%`;
    status.querySelector("span").textContent = job.stopped ? `${job.doing}: cancelled` : `${job.doing}…${percent}`;
    const bar = status.querySelector("progress");
    if (job.fraction === null) bar.removeAttribute("value");
    else bar.value = job.fraction;
  }

  function show(panels) {
    const announced = panels.find((panel) => panel.announces)?.reply?.problem;
    for (const panel of panels) {
      const state = (panel.element.dataset.state = stateOf(panel, announced));
      panel.element.setAttribute("aria-busy", state === "busy");
    }
    const unanswered = panels.some((panel) => panel.unanswered);
    showJob(unanswered ? SILENCE : panels.find((panel) => panel.reply?.job)?.reply.job);
  }

  return { show };
})();
