// Draws the figures of a report, with the thresholds at which it was made.
(async () => {
  const { figures, blobs, ...context } = JSON.parse(document.getElementById("report-data").textContent);
  context.blobs = Object.fromEntries(Object.entries(blobs).map(([name, blob]) => [name, pcascope.decodeBlob(blob)]));
  for (const [id, { figure }] of Object.entries(figures)) {
    await new Promise((next) => setTimeout(next)); // lets the browser show what is ready
    await pcascope.draw(document.getElementById(id), figure, context);
  }
  document.documentElement.dataset.drawn = "";
})();
