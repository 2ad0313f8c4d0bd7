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

  // In a closed fold, it waits for the fold to open.
  function mount(id, given) {
    const [component, holder] = [waiting(id), holderOf(id)];
    holder.given = { ...holder.given, ...given };
    if (holder.closest("details:not([open])")) return;
    holder.mounted = true;
    const props = { ...component.props, ...holder.given };
    dash_clientside.set_props(holder.id, { children: { ...component, props } });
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

  // Resolves when grids can be mounted.
  function loadGrids() {
    gridScript ??= new Promise((onload, fail) => {
      const { src } = document.getElementById("grid-script")?.dataset ?? {};
      if (!src) return onload();
      const onerror = (error) => {
        gridScript = null;
        fail(error);
      };
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    });
    return gridScript;
  }

  return { waiting, mount, withdraw, loadGrids };
})();
