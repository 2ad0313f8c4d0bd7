// The fonts of figures. The server has the same files for PDFs (exports/fonts.py), so a preview is true.
window.pcascope ??= {};

pcascope.figureFonts = (() => {
  const STYLES = ["normal", "italic"];
  const loading = new Map();

  // Of a CSS list of families, the one that the server has: the last before the generic one.
  const served = (families) => families.split(",").at(-2).replaceAll("'", "").trim();
  const address = (family, style) => `${pcascope.config.prefix}vendor/fonts/${encodeURIComponent(family)}/${style}.ttf`;

  function load(families) {
    const family = served(families);
    if (!loading.has(family)) {
      const faces = STYLES.map((style) => new FontFace(family, `url("${address(family, style)}")`, { style }));
      for (const face of faces) document.fonts.add(face);
      loading.set(family, Promise.allSettled(faces.map((face) => face.load())));
    }
    return loading.get(family);
  }

  // An SVG that is drawn as an image cannot see the page's fonts.
  async function embedded(families) {
    const family = served(families);
    const rules = STYLES.map(async (style) => {
      const reader = new FileReader();
      reader.readAsDataURL(await (await fetch(address(family, style))).blob());
      await new Promise((resolve) => reader.addEventListener("load", resolve));
      return `@font-face { font-family: "${family}"; font-style: ${style}; src: url(${reader.result}); }`;
    });
    return (await Promise.all(rules)).join("\n");
  }

  return { load, embedded };
})();
