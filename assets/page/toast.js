// One message at a time, at the foot of the window.
window.pcascope ??= {};

pcascope.toast = (() => {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const box = document.body.appendChild(make("div", { id: "toast", role: "alert", hidden: true }));
  const clock = pcascope.clock();
  let timer;

  function hide() {
    box.hidden = true;
    clearTimeout(timer);
    clock.reset();
  }

  function button(textContent, act) {
    const onclick = () => {
      hide();
      act?.();
    };
    return make("button", { className: "button link", textContent, onclick });
  }

  function show(kind, text, ...extras) {
    clearTimeout(timer);
    if (!box.querySelector("progress")) clock.reset();
    box.className = kind;
    box.hidden = false;
    box.replaceChildren(make("span", { textContent: text }), ...extras);
  }

  return {
    hide,
    error: (text) => show("error", text, button("Close")),
    note(text, seconds = 4) {
      show("note", text, button("Close"));
      timer = setTimeout(hide, 1000 * seconds);
    },
    // An offer is about the settings of the moment, and is withdrawn when they change.
    offer: (text, label, act) => show("offer", text, button(label, act), button("Close")),
    withdrawOffer: () => box.className === "offer" && hide(),
    progress(text, cancel) {
      const bar = make("progress", { ariaLabel: text });
      const left = make("small");
      show("note", text, bar, left, button("Cancel", cancel));
      const tick = () => {
        left.textContent = clock.timeLeft({ doing: text, fraction: bar.position < 0 ? null : bar.position });
        timer = setTimeout(tick, 500);
      };
      timer = setTimeout(tick); // once the caller has set the bar
      return bar;
    },
  };
})();
