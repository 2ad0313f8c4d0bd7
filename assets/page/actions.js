// What buttons and inputs do. Each names its action and argument in data attributes (components/widgets.py).
// Other scripts add their own to pcascope.actions.
window.pcascope ??= {};

(() => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.bsTheme = localStorage.getItem("theme") ?? preferred;

  // The text is a promise, which the clipboard waits for. Browsers offer it only to HTTPS and localhost;
  // elsewhere the user copies by hand.
  async function copy(text, done, seconds) {
    try {
      const blob = text.then((whole) => new Blob([whole], { type: "text/plain" }));
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
      pcascope.toast.note(done, seconds);
    } catch {
      await text.then(
        (whole) => prompt("Copy this:", whole),
        () => pcascope.toast.error("Nothing was copied: the text was not finished."),
      );
    }
  }

  async function currentText(id) {
    const element = document.getElementById(id);
    const slow = setTimeout(pcascope.toast.note, 300, "The text is copied as soon as it is up to date.", 3600);
    await pcascope.panels.upToDate(element.closest("[data-panel]")).finally(() => clearTimeout(slow));
    return element.textContent;
  }

  const actions = {
    set: (option, value) => pcascope.address.change({ [option]: value }),
    setEntry: ({ option, key }, text) => pcascope.edits.send({ entries: { [option]: { [key]: text.trim() } } }),
    setMember: ({ option, item }, held) => pcascope.edits.send({ [held ? "add" : "remove"]: { [option]: [item] } }),
    change: (changes) => pcascope.address.change(changes),
    edit: (changes) => pcascope.edits.send(changes),
    cancel: () => pcascope.cancelling.cancel(),
    resume: () => pcascope.cancelling.resume(),
    attach: (option) => pcascope.transfer.attach(option),
    openExport: () => dash_clientside.set_props("export-dialog", { is_open: true }),
    copy: (id) => copy(currentText(id), "Copied."),

    download: (path) => pcascope.panels.addressFinal().then(() => pcascope.transfer.download(path)),

    share() {
      const link = pcascope.panels.addressFinal().then(pcascope.address.link);
      if (!/^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(new URL(pcascope.address.link()).hostname)) {
        return copy(link, "Link copied. Anyone who has it can see this table.");
      }
      const reach =
        "Link copied, but it works only on this computer. To reach a colleague, " +
        "send the saved analysis or the report from Export, or host PCAscope on a server.";
      copy(link, reach, 15);
    },

    switchTheme() {
      root.dataset.bsTheme = root.dataset.bsTheme === "dark" ? "light" : "dark";
      localStorage.setItem("theme", root.dataset.bsTheme);
      pcascope.panels.refresh();
    },

    assignRole(role) {
      const grid = dash_ag_grid.getApi("column-list");
      const names = grid.getSelectedRows().map((row) => row.name);
      if (!names.length) return pcascope.toast.note("Tick some columns in the list first.");
      grid.deselectAll();
      pcascope.edits.send({ roles: Object.fromEntries(names.map((name) => [name, role])) });
    },
  };

  Object.assign((pcascope.actions ??= {}), actions);

  addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) pcascope.actions[button.dataset.action](JSON.parse(button.dataset.argument));
  });

  addEventListener("change", ({ target }) => {
    const holder = target.closest("[data-on-change]");
    if (!holder || !target.reportValidity()) return;
    const value = target.type === "checkbox" ? target.checked : target.value;
    pcascope.actions[holder.dataset.onChange](JSON.parse(holder.dataset.argument), value);
  });
})();
