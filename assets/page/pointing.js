// A refit can mirror a component. The server compares the two fits, and the flips that undo the mirroring go into
// the address, so that the page still equals its link. Until then, panels that show signs are not asked for.
window.pcascope ??= {};

pcascope.pointing = (() => {
  let earlier = {}; // the query of the fit that was last shown
  let asked = null; // the query that the server is asked about, or that it failed on
  let waiting = false;
  let job = null;

  function refittedSince(query) {
    const { fitting, rotating } = pcascope.config.kinds;
    return pcascope.address.differ(pcascope.address.value("rotation") === "none" ? fitting : rotating, query);
  }

  // Takes the signs in the address as they are.
  function accept() {
    [earlier, asked, waiting, job] = [pcascope.address.query(), null, false, null];
  }

  async function ask() {
    const query = (asked = pcascope.address.query());
    waiting = true;
    const body = { earlier, awaited: job?.stage, cancelled: pcascope.cancelling.stages() };
    const answer = await pcascope.server.post("pointing", body);
    if (asked !== query) return;
    job = answer.job?.stopped ? null : answer.job;
    if (job) {
      ask();
      return pcascope.status.show();
    }
    waiting = false;
    // After a failure, the earlier fit stays the one to compare with.
    if (answer.changes) {
      pcascope.address.write(answer.changes, { passing: true });
      pcascope.address.flush();
      accept();
    }
    pcascope.panels.refresh();
  }

  function update() {
    const chosenByHand = pcascope.address.differ(pcascope.config.kinds.pointing, earlier);
    if (chosenByHand || !refittedSince(earlier)) accept();
    else if ((!asked || refittedSince(asked)) && !pcascope.thresholds.isDragging()) ask();
  }

  const holds = ({ reply }) => waiting && Boolean(reply?.depends.includes("flip"));

  return { accept, update, holds, waiting: () => waiting, job: () => job };
})();
