// Requests that the server answers with JSON.
window.pcascope ??= {};

pcascope.server = (() => {
  const SIGNED_OUT = "Your sign-in has expired.";
  const SILENT = "The server is not answering.";
  const visitor = crypto.getRandomValues(new Uint32Array(4)).join("-");

  // The address answers with the password form, which leads back to it.
  function signInAgain() {
    pcascope.toast.offer(`${SIGNED_OUT} Your settings are kept.`, "Sign in", () => location.reload());
  }

  // Resolves to the server's JSON. A request that fails gives {error: a sentence, unanswered: true}.
  async function ask(path, options) {
    const response = await fetch(pcascope.config.prefix + path, options).catch(() => null);
    if (response?.status === 401) {
      setTimeout(signInAgain); // after whatever the caller shows
      return { error: SIGNED_OUT, unanswered: true };
    }
    const answer = await response?.json().catch(() => null);
    return response?.ok && answer ? answer : { error: answer?.error ?? SILENT, unanswered: true };
  }

  // About the open table, under the current address.
  function post(path, body) {
    return ask(`t/${pcascope.address.table()}/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ query: pcascope.address.query(), visitor, ...body }),
    });
  }

  return { visitor, ask, post, signInAgain };
})();
