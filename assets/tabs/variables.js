// The Variables tab: naming and flipping a component, and copying the loading table as a table.
window.pcascope ??= {};

(() => {
  addEventListener("change", ({ target }) => {
    const [, option, number] = /^(name|flip)-(\d+)$/.exec(target.id) ?? [];
    if (option === "name") pcascope.edits.send({ add: { name: [`${number}=${target.value}`] } });
    if (option === "flip") pcascope.edits.send({ [target.checked ? "add" : "remove"]: { flip: [Number(number)] } });
  });

  // A word processor gets no style sheet, so the rules of a journal's table are written into the cells.
  function forWord(shown) {
    const table = shown.querySelector("table").cloneNode(true);
    const rule = "1px solid black";
    table.style.borderCollapse = "collapse";
    for (const cell of table.querySelectorAll("th, td")) {
      const textAlign = cell.cellIndex ? "right" : "left";
      Object.assign(cell.style, { textAlign, fontWeight: "normal", padding: "2px 8px" });
    }
    const [head, summary, last] = [table.rows[0], table.querySelector(".summary tr"), [...table.rows].at(-1)];
    for (const cell of [...head.cells, ...summary.cells]) cell.style.borderTop = rule;
    for (const cell of [...head.cells, ...last.cells]) cell.style.borderBottom = rule;
    const note = shown.querySelector(".note");
    const lines = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent).join("\t"));
    return { html: table.outerHTML + note.outerHTML, text: [...lines, note.textContent].join("\n") };
  }

  // Unlike navigator.clipboard, the copy command also works on a server without HTTPS.
  function copyLoadings() {
    const shown = document.getElementById("paper-table");
    if (shown.closest("[data-panel]").dataset.state !== "ready") {
      return pcascope.toast.note("The table is not up to date yet. Copy it once it is.");
    }
    const { html, text } = forWord(shown);
    const fill = (event) => {
      event.clipboardData.setData("text/html", `<meta charset="utf-8">${html}`);
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    removeEventListener("copy", fill);
    pcascope.toast.note(copied ? "Copied. It pastes as a table." : "Select the table and copy it by hand.");
  }

  pcascope.actions ??= {};
  pcascope.actions.copyLoadings = copyLoadings;
})();
