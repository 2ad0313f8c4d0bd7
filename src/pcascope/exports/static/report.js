// Fits the tables of a report to the page, and draws its figures with the thresholds at which it was made.

// Paper cannot scroll. The columns that do not fit go into a further table, which repeats the first.
function continueBelow(table) {
  const edge = table.parentElement.getBoundingClientRect().right + 1;
  const heads = [...table.rows[0].cells];
  const beyond = heads.findIndex((cell) => cell.getBoundingClientRect().right > edge);
  const fitting = Math.max(beyond, 2);
  if (beyond < 0 || fitting >= heads.length) return;
  const rest = table.parentElement.cloneNode(true);
  for (const row of table.rows) for (const cell of [...row.cells].slice(fitting)) cell.remove();
  for (const row of rest.firstChild.rows) for (const cell of [...row.cells].slice(1, fitting)) cell.remove();
  table.parentElement.after(rest);
  continueBelow(rest.firstChild);
}

(async () => {
  await document.fonts.load(getComputedStyle(document.body).font);
  for (const table of document.querySelectorAll(".scroll > table")) continueBelow(table);
  const { figures, blobs, ...context } = JSON.parse(document.getElementById("report-data").textContent);
  context.blobs = Object.fromEntries(Object.entries(blobs).map(([name, blob]) => [name, pcascope.decodeBlob(blob)]));
  context.leastArea = (plot) => (plot.drawn.figure.linked_zoom ? 440 : plot.drawn.figure.height ? 0 : 180); // pixels
  for (const [id, { figure }] of Object.entries(figures)) {
    await new Promise((next) => setTimeout(next)); // lets the browser show what is ready
    await pcascope.draw(document.getElementById(id), figure, context);
  }
  document.documentElement.dataset.drawn = "";
})();
