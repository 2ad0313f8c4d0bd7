// Puts a panel's slots into the page, as the current thresholds and theme have them.
window.pcascope ??= {};

pcascope.painting = (() => {
  const contextOf = (panel) => ({ ...pcascope.figures.context(), blobs: panel.blobs });

  // A reply that a job cut short adds to what is shown. Any other replaces it.
  function keep(panel, reply) {
    const decoded = Object.entries(reply.blobs).map(([name, payload]) => [
      name,
      payload === null ? panel.blobs[name] : pcascope.decodeBlob(payload),
    ]);
    const partial = reply.job?.blocking;
    const previous = panel.slots;
    panel.blobs = { ...(partial ? panel.blobs : {}), ...Object.fromEntries(decoded) };
    panel.slots = partial ? { ...previous } : {};
    for (const [id, slot] of Object.entries(reply.slots)) {
      const json = JSON.stringify(slot);
      const same = previous[id]?.json === json && !("value" in slot);
      panel.slots[id] = same ? previous[id] : { slot, json, signature: null };
    }
    for (const [id, { slot }] of Object.entries(previous)) {
      const gone = !(id in panel.slots) && ["children", "rowData"].find((property) => property in slot);
      if (gone) panel.slots[id] = { slot: { [gone]: [] }, signature: null };
    }
  }

  function drawFigures(panel) {
    if (panel.reply && !panel.reply.job?.blocking) {
      for (const holder of panel.element.querySelectorAll(".figure")) {
        if (holder.closest("[data-panel]") === panel.element) holder.hidden = !panel.slots[holder.id];
      }
    }
    const figures = Object.entries(panel.slots).filter(([, { slot }]) => slot.figure);
    return Promise.allSettled(
      figures.map(([id, { slot }]) => pcascope.draw(document.getElementById(id), slot.figure, contextOf(panel))),
    );
  }

  function fill(panel) {
    for (const [id, entry] of Object.entries(panel.slots)) {
      if (entry.slot.figure || entry.signature === "") continue; // nothing in it can change
      const { value: props, signature } = pcascope.resolve(entry.slot, contextOf(panel));
      if (signature === entry.signature) continue;
      entry.signature = signature;
      if ("value" in props) pcascope.controls.show(id, props, entry.slot.options);
      else if (pcascope.deferred.waiting(id)) pcascope.deferred.mount(id, props);
      else dash_clientside.set_props(id, props);
    }
  }

  // Figures come first: every property that Dash sets costs a pass over the whole page.
  async function paint(panel, isWanted) {
    // The plots of a tab that is opened again fit as they are only once the texts around them are back.
    if (panel.reopened) {
      panel.reopened = false;
      fill(panel);
      await new Promise((resolve) => setTimeout(resolve)); // React's turn
      if (!isWanted()) return;
    }
    await drawFigures(panel);
    if (isWanted()) fill(panel);
  }

  // For a new element, or inputs whose change came to nothing.
  function forget(panel) {
    for (const [id, entry] of Object.entries(panel.slots)) {
      entry.signature = null;
      pcascope.controls.forget(id);
    }
  }

  return { keep, paint, forget };
})();
