// Mounts the components that stand-ins hold (components/deferred.py), once they are needed.
window.pcascope ??= {};

pcascope.deferred = (() => {
  let gridScript;

  const holderOf = (id) => document.getElementById(`${id}-holder`);

  // The component that this id stands for, until it is mounted.
  function waiting(id) {
    const holder = holderOf(id);
    return holder?.dataset.deferred && !holder.mounted ? JSON.parse(holder.dataset.deferred) : null;
  }

  function place(holder) {
    if (holder.mounted || !holder.isConnected) return;
    holder.mounted = true;
    const component = JSON.parse(holder.dataset.deferred);
    const props = { ...component.props, ...holder.given };
    dash_clientside.set_props(holder.id, { children: { ...component, props } });
  }

  function loadGrids() {
    gridScript ??= new Promise((onload, fail) => {
      const { src } = document.getElementById("grid-script").dataset;
      const onerror = (error) => {
        gridScript = null;
        fail(error);
      };
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    });
    return gridScript;
  }

  async function placeGridsInSight(entries) {
    for (const { target, isIntersecting } of entries) {
      if (!target.isConnected || target.mounted) sight.unobserve(target);
      else if (isIntersecting) await loadGrids().then(() => place(target));
    }
  }
  const sight = new IntersectionObserver(placeGridsInSight, { rootMargin: "100px" });

  // A grid waits until it is nearly in sight, and anything else until its fold is open.
  function mount(id, given) {
    const holder = holderOf(id);
    holder.given = { ...holder.given, ...given };
    if (holder.matches(".grid-holder")) sight.observe(holder);
    else if (!holder.closest("details:not([open])")) place(holder);
  }

  function withdraw(id) {
    if (waiting(id)) holderOf(id).given = null;
  }

  function mountWithin({ target }) {
    for (const holder of target.querySelectorAll("[data-deferred]")) {
      if (holder.given && !holder.mounted) mount(holder.id.replace(/-holder$/, ""));
    }
  }
  addEventListener("toggle", mountWithin, true);

  // Plotly's script is the largest by far, and the page starts without waiting for it.
  const plotly = () =>
    window.Plotly ??
    new Promise((resolve) => document.getElementById("plotly-script").addEventListener("load", resolve));

  return { waiting, mount, withdraw, plotly };
})();
