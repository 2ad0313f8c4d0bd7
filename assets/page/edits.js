// Changes to lists, roles and the reading go through the server (callbacks/edits.py). The address changes only
// with its answer, so it never holds row numbers of one reading beside the options of another.
window.pcascope ??= {};

pcascope.edits = (() => {
  let queue = [];
  let job = null; // what the server is waiting for
  let lastRead = null; // while the file cannot be read: the last query that read it

  async function work(edits) {
    const [query, sent] = [pcascope.address.query(), edits.length];
    const answer = await pcascope.server.post("edits", { edits, last_read: lastRead, awaited: job?.stage });
    if (edits !== queue) return;
    job = answer.job;
    const overtaken =
      edits.length > sent || pcascope.address.differ([...pcascope.config.kinds.computed, "selected"], query);
    if (job || (overtaken && !answer.error)) work(edits);
    else finish(answer);
    pcascope.status.show();
  }

  function finish({ error, changes, readable, lost }) {
    const before = pcascope.address.query();
    queue = [];
    if (readable !== undefined) lastRead = readable ? null : (lastRead ?? before);
    if (error) pcascope.toast.error(`${error} Nothing was changed.`);
    if (error || !Object.keys(changes).length) return pcascope.panels.repaint();
    pcascope.address.write(changes);
    if (lost)
      pcascope.toast.offer(`With this reading, these no longer apply: ${lost}.`, "Undo", () =>
        pcascope.address.restore(before),
      );
  }

  function send(edit) {
    if (queue.push(edit) === 1) work(queue);
    pcascope.status.show();
  }

  function abandon() {
    const wasWaiting = queue.length > 0;
    [queue, job] = [[], null];
    if (wasWaiting) pcascope.panels.repaint();
    else lastRead = null;
  }

  return { send, abandon, waiting: () => queue.length > 0, job: () => job };
})();
