// Named versions: their dialog, the note of the one on screen, and two side by side (callbacks/versions.py).
window.pcascope ??= {};

pcascope.versions = (() => {
  const set = (id, props) => dash_clientside.set_props(id, props);
  const element = (id) => document.getElementById(id);
  const SIDES = ["left", "right"];
  let listing = { versions: [], decisive: [] };
  let comparisonBody;
  let turn = 0; // of the comparison that is awaited

  const version = (id) => listing.versions.find((one) => one.id === id);

  // Python writes the number 1 as "1.0", and the page as "1".
  const plain = (query) =>
    Object.fromEntries(
      Object.entries(query).map(([name, texts]) => [name, texts.map((text) => text.replace(/^(-?\d+)\.0$/, "$1"))]),
    );

  const isOnScreen = ({ query }) =>
    !pcascope.address.differ(listing.decisive, plain(query), plain(pcascope.address.query()));

  function showNote() {
    if (!pcascope.address.page()) return;
    const open = listing.versions.find(isOnScreen);
    const text = open ? `Version “${open.name}”${open.note && `: ${open.note}`}` : "";
    if (text !== element("version-note").textContent) set("version-note", { children: text, hidden: !open });
  }
  addEventListener("pcascope:address", showNote);

  function receive(given) {
    listing = given;
    requestAnimationFrame(showNote);
  }

  function show(answer) {
    if (answer.error) return pcascope.toast.error(answer.error);
    comparisonBody = answer.comparison;
    set("versions", { data: answer.listing });
    set("versions-body", { children: answer.body });
    set("versions-dialog", { is_open: true });
  }

  const ask = (path, options) => pcascope.server.ask(`t/${pcascope.address.table()}/${path}`, options);

  async function compare() {
    const mine = ++turn;
    const sides = SIDES.map((side) => element(`compare-${side}`).value);
    const drawn = new Set();
    set("comparison-facts", { children: [] });
    set("comparison-status", { children: "Comparing…" });
    for (const side of SIDES) element(`compared-${side}`).style.visibility = "hidden";
    for (;;) {
      const answer = await pcascope.server.post("comparison", { sides });
      if (mine !== turn || !element("compare-left")) return;
      if (answer.error) return set("comparison-status", { children: answer.error });
      for (const side of Object.keys(answer.figures).filter((one) => !drawn.has(one))) {
        drawn.add(side);
        draw(element(`compared-${side}`), answer.figures[side], answer.blobs);
      }
      const { job } = answer;
      const share = job?.fraction ? ` (${Math.round(100 * job.fraction)}%)` : "";
      set("comparison-status", { children: job ? `${job.doing}${share}…` : "" });
      if (!job) return set("comparison-facts", { children: answer.facts });
      await new Promise((resolve) => setTimeout(resolve, 400));
    }
  }

  // With the version's own thresholds, and with nothing that would change the address.
  async function draw(holder, { slot, thresholds }, payloads) {
    const blobs = Object.fromEntries(Object.entries(payloads).map(([name, one]) => [name, pcascope.decodeBlob(one)]));
    const context = { ...pcascope.figures.context(), thresholds, blobs, zoom: undefined, listen: undefined };
    await pcascope.draw(holder, slot.figure, context);
    holder.style.visibility = "";
  }

  addEventListener("change", ({ target }) => target.matches(".sides select") && compare());

  Object.assign((pcascope.actions ??= {}), {
    openVersions: async () => show(await ask("versions")),

    async keepVersion() {
      await pcascope.panels.addressFinal();
      const [name, note] = [element("version-name").value, element("version-text").value];
      show(await pcascope.server.post("versions", { name, note }));
    },

    async deleteVersion(id) {
      if (confirm(`Delete the version “${version(id).name}” and its note?`)) {
        show(await ask(`versions/${id}`, { method: "DELETE" }));
      }
    },

    openVersion(id) {
      set("versions-dialog", { is_open: false });
      pcascope.address.restore(version(id).query);
    },

    async compareVersion(id) {
      set("versions-dialog", { is_open: false });
      set("comparison-body", { children: structuredClone(comparisonBody) });
      set("comparison-dialog", { is_open: true });
      while (!element("compare-right")?.options.length) await new Promise(requestAnimationFrame);
      const other = version(id) && isOnScreen(version(id)) ? "defaults" : "screen";
      [element("compare-left").value, element("compare-right").value] = [id, other];
      compare();
    },
  });

  return { receive };
})();
