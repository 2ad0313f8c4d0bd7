// The address holds the whole state. This reads and writes it; Python alone knows what it means.
window.pcascope ??= {};

pcascope.address = (() => {
  let pending = null; // browsers refuse many history writes a second, so a drag writes when it rests
  let timer;

  const table = () => location.pathname.match(/\/t\/([\w-]+)\/?$/)?.[1];
  const page = () => document.getElementById(`table-${table()}`);
  const parameters = () => new URLSearchParams(pending ?? location.search);

  // A table keeps the defaults of the release that stored it.
  const defaults = () => (page() ? (page().defaults ??= JSON.parse(page().dataset.defaults)) : {});
  const value = (name) => parameters().getAll(name).at(-1) ?? defaults()[name];

  function flush() {
    clearTimeout(timer);
    if (pending === null) return;
    history.replaceState(null, "", location.pathname + (pending && `?${pending}`));
    pending = null;
    dispatchEvent(new Event("pcascope:address"));
  }

  function query() {
    const all = parameters();
    return Object.fromEntries([...new Set(all.keys())].map((name) => [name, all.getAll(name)]));
  }

  // Whether two queries differ in any of these options.
  const differ = (names, one, other = query()) =>
    names.some((name) => JSON.stringify(one[name]) !== JSON.stringify(other[name]));

  // Passing changes, such as a drag or a zoom, leave no step for the Back button.
  function write(changes, { passing = false } = {}) {
    const [before, after] = [parameters(), parameters()];
    if (pcascope.config.kinds.movingPoints.some((name) => name in changes)) after.delete("zoom");
    for (const [name, given] of Object.entries(changes)) {
      const texts = [given ?? []].flat().map(String).filter(Boolean);
      after.delete(name);
      if (texts.join() === String(defaults()[name] ?? "")) continue;
      // "Automatic" has to be said where the table's own default is a value.
      if (!texts.length && pcascope.config.kinds.optional.includes(name)) texts.push("");
      for (const text of texts) after.append(name, text);
    }
    if (`${after}` === `${before}`) return;
    if (!passing) {
      flush();
      history.pushState(null, "", location.href);
      pcascope.toast.withdrawOffer();
    }
    pending = `${after}`;
    clearTimeout(timer);
    if (passing) timer = setTimeout(flush, 100);
    else flush();
    pcascope.panels.refresh();
  }

  // Another reading renumbers the rows and may rename the columns, which only the server can follow.
  function change(changes, how) {
    if (!pcascope.config.kinds.reading.some((name) => name in changes)) return write(changes, how);
    const orDefault = ([name, given]) => [name, (given ?? "") === "" ? (defaults()[name] ?? null) : given];
    pcascope.edits.send({ options: Object.fromEntries(Object.entries(changes).map(orDefault)) });
  }

  // Returns to a query that was whole in itself, so that nothing is carried over to it.
  function restore(whole, { replace = false } = {}) {
    flush();
    const search = new URLSearchParams(
      Object.entries(whole).flatMap(([name, texts]) => texts.map((text) => [name, text])),
    );
    history[replace ? "replaceState" : "pushState"](null, "", location.pathname + (search.size ? `?${search}` : ""));
    jumped();
  }

  function jumped() {
    pending = null;
    pcascope.toast.withdrawOffer();
    pcascope.edits.abandon();
    pcascope.pointing.accept();
    dispatchEvent(new Event("pcascope:address"));
    pcascope.panels.refresh();
  }

  const thresholds = () =>
    Object.fromEntries(pcascope.config.kinds.thresholds.map((name) => [name, Number(value(name))]));

  function link() {
    flush();
    const { publicUrl, prefix } = pcascope.config;
    if (!publicUrl) return location.href;
    return `${publicUrl.replace(/\/$/, "")}/${location.pathname.slice(prefix.length)}${location.search}`;
  }

  // Opens another page of the app without loading its scripts again.
  function open(url) {
    const { pathname, search } = new URL(url, location.href);
    history.pushState(null, "", pathname + search);
    dispatchEvent(new PopStateEvent("popstate"));
  }

  addEventListener("popstate", jumped);

  return { table, page, query, value, differ, thresholds, write, change, restore, flush, link, open };
})();
