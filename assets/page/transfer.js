// Sends a dropped, chosen or pasted table to the server, and fetches exports, with progress and cancel.
window.pcascope ??= {};

pcascope.transfer = (() => {
  const unexplained = (status) => ({ error: `The server answered ${status}.` });

  // Resolves to the server's JSON. XMLHttpRequest, because fetch does not report upload progress.
  function send(path, file, name) {
    const limit = pcascope.config.uploadLimitMb;
    if (file.size > limit * 1e6) {
      const size = Math.ceil(file.size / 1e6).toLocaleString("en");
      const error = `${name} is ${size} MB, and this server takes ${limit} MB (PCASCOPE_MAX_UPLOAD_MB).`;
      return Promise.resolve({ error });
    }
    return new Promise((resolve) => {
      const request = new XMLHttpRequest();
      const bar = pcascope.toast.progress(`Uploading ${name}`, () => request.abort());
      request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
      request.onload = () => resolve({ status: request.status, ...(request.response ?? unexplained(request.status)) });
      // A server that refuses a large body closes the connection, which hides its answer. So ask again.
      request.onerror = async () => {
        const again = await fetch(pcascope.config.prefix, { method: "HEAD" }).catch(() => null);
        const advice = again ? "Please try again." : "Is the server still running?";
        resolve({ status: again?.status, error: `${name} could not be sent. ${advice}` });
      };
      request.onabort = () => resolve({ error: "Upload cancelled." });
      request.responseType = "json";
      request.open("POST", `${pcascope.config.prefix}${path}?name=${encodeURIComponent(name)}`);
      request.send(file);
    });
  }

  function complain({ status, error }) {
    if (status === 401) pcascope.server.signInAgain();
    else pcascope.toast.error(error);
  }

  function finish(answer, then) {
    if (answer.error) return complain(answer);
    pcascope.toast.hide();
    then();
  }

  async function analyse(file, name = file.name, path = "upload") {
    const answer = await send(path, file, name);
    finish(answer, () => {
      pcascope.start.adopt(answer.url.match(/\/t\/(\w+)(\?|$)/)[1]);
      pcascope.address.open(answer.url);
    });
  }

  function fileInput(chosen) {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = () => {
      if (input.files.length) chosen(input.files[0]);
      input.value = "";
    };
    return input;
  }

  async function attachFile(option, file) {
    const table = pcascope.address.table();
    const answer = await send(`t/${table}/attachments`, file, file.name);
    // The visitor may have gone to another table meanwhile.
    finish(answer, () => table === pcascope.address.table() && pcascope.address.change({ [option]: answer.reference }));
  }

  const attach = (option) => fileInput((file) => attachFile(option, file)).click();

  // A plain link would show nothing while the results are computed, and would save an error as the file.
  async function download(path) {
    const [{ search }, cancel] = [new URL(pcascope.address.link()), new AbortController()];
    const show = (doing) => pcascope.toast.progress(doing, () => cancel.abort());
    show("Preparing the file");
    try {
      const url = `${pcascope.config.prefix}t/${pcascope.address.table()}/${path}${search}`;
      const headers = { "X-Visitor": `${pcascope.server.visitor}-file` };
      const ask = () => fetch(url, { signal: cancel.signal, headers });
      let response = await ask();
      for (; response.status === 202; response = await ask()) {
        const { doing, fraction } = await response.json();
        Object.assign(show(`Preparing the file: ${doing.toLowerCase()}`), fraction === null ? {} : { value: fraction });
      }
      const { ok, status } = response;
      if (!ok) return complain({ status, ...(await response.json().catch(() => unexplained(status))) });
      const name = decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      pcascope.toast.hide();
    } catch {
      pcascope.toast.error(cancel.signal.aborted ? "Download cancelled." : "The file could not be fetched.");
    }
  }

  const zone = () => document.getElementById("drop-zone");

  // A button that attaches a file takes the drops on its whole card, unless the card has several.
  function attachingButton(target) {
    const card = target.closest?.(".sheet, [data-panel]:not(.tab-frame)");
    const buttons = card?.querySelectorAll("[data-action=attach]") ?? [];
    return target.closest?.("[data-action=attach]") ?? (buttons.length === 1 ? buttons[0] : null);
  }

  function highlight(element) {
    for (const other of document.querySelectorAll(".over")) if (other !== element) other.classList.remove("over");
    element?.classList.add("over");
  }

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(zone() ?? attachingButton(event.target));
  });
  addEventListener("dragleave", () => highlight(null));
  addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    highlight(null);
    const button = attachingButton(event.target);
    if (button) attachFile(JSON.parse(button.dataset.argument), file);
    else if (zone() || confirm(`Leave this page, and analyse ${file.name} as a new table?`)) analyse(file);
  });
  addEventListener("paste", ({ clipboardData }) => {
    if (!zone()) return;
    // Spreadsheets put a picture of the cells on the clipboard too.
    const cells = clipboardData.getData("text/plain");
    if (cells.includes("\n") || !clipboardData.files.length) analyse(new Blob([cells]), "Pasted cells");
    else analyse(clipboardData.files[0]);
  });

  return { tableInput: () => fileInput(analyse), analyse, attach, download };
})();
