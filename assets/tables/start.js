// The start page's examples and "Your tables", and where this browser left each of those.
window.pcascope ??= {};

pcascope.start = (() => {
  const place = (table) => `left-off:${table}`;
  let opening = false;

  // Only for tables listed here: a colleague's link should leave no column names behind.
  function remember() {
    const table = pcascope.address.table();
    if (table && localStorage.getItem(place(table)) !== null) localStorage.setItem(place(table), location.search);
  }
  addEventListener("pcascope:address", remember);
  addEventListener("popstate", remember);

  function adopt(table) {
    localStorage.setItem(place(table), localStorage.getItem(place(table)) ?? "");
  }

  // The upload's time by this computer's clock, and the link to the last settings.
  function entry(uploaded, { table }) {
    adopt(table);
    const time = new Date(uploaded).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
    return [time, `${pcascope.config.prefix}t/${table}${localStorage.getItem(place(table))}`];
  }

  async function change(table, method, body, failure) {
    const headers = { "Content-Type": "application/json" };
    const answer = await pcascope.server.ask(`t/${table}`, { method, headers, body: JSON.stringify(body) });
    if (answer.error) return pcascope.toast.error(`${failure} ${answer.error}`);
    if (method === "DELETE") localStorage.removeItem(place(table));
    pcascope.address.flush();
    location.reload();
  }

  Object.assign((pcascope.actions ??= {}), {
    // A second click may come during the upload, or before its page has replaced this one.
    async example(name) {
      if (opening || pcascope.address.table()) return;
      opening = true;
      await pcascope.transfer.analyse(new Blob(), "the example", `examples/${name}`);
      opening = false;
    },

    renameTable({ table, name }) {
      const title = prompt("A name for this table. Everyone with a link will see it.", name);
      if (title !== null) change(table, "PATCH", { title }, `${name} was not renamed.`);
    },

    deleteTable({ table, name }) {
      if (!confirm(`Delete ${name}? Every link to it will stop working.`)) return;
      change(table, "DELETE", undefined, `${name} was not deleted.`);
    },
  });

  return { adopt, entry };
})();
