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

  function mount(id, props) {
    const component = waiting(id);
    holderOf(id).mounted = true;
    dash_clientside.set_props(`${id}-holder`, { children: { ...component, props: { ...component.props, ...props } } });
  }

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

  return { waiting, mount, loadGrids };
})();
