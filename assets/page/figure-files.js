// Turns a sheet of figures (figure-sheet.js) into a file.
window.pcascope ??= {};

pcascope.figureFiles = (() => {
  const DOTS_PER_MM = 600 / 25.4;
  const PNG_HEADER = 33; // bytes
  const AT_600_DPI = "AAAACXBIWXMAAFxGAABcRgEUlENB"; // a pHYs chunk: 23,622 pixels a metre

  const svg = (sheet) => new Blob([new XMLSerializer().serializeToString(sheet.svg)], { type: "image/svg+xml" });
  const csv = (sheet) => new Blob([pcascope.figureData.csv(sheet.parts)], { type: "text/csv" });

  async function png(sheet) {
    const withFonts = sheet.svg.cloneNode(true);
    const style = withFonts.appendChild(document.createElementNS(withFonts.namespaceURI, "style"));
    style.textContent = await pcascope.figureFonts.embedded(sheet.family);
    const image = Object.assign(new Image(), { src: URL.createObjectURL(svg({ svg: withFonts })) });
    await image.decode();
    const canvas = new OffscreenCanvas(Math.round(sheet.width * DOTS_PER_MM), Math.round(sheet.height * DOTS_PER_MM));
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    // A canvas states no resolution, and without one the figure would open at the wrong size.
    const plain = await canvas.convertToBlob();
    const resolution = Uint8Array.from(atob(AT_600_DPI), (byte) => byte.charCodeAt(0));
    return new Blob([plain.slice(0, PNG_HEADER), resolution, plain.slice(PNG_HEADER)], { type: "image/png" });
  }

  async function pdf(sheet) {
    const response = await fetch(`${pcascope.config.prefix}figure.pdf`, { method: "POST", body: svg(sheet) });
    if (response.ok) return response.blob();
    throw new Error(response.status === 401 ? "Your sign-in has expired." : (await response.json()).error);
  }

  async function save(sheet, format, name) {
    try {
      const href = URL.createObjectURL(await { svg, png, pdf, csv }[format](sheet));
      Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      pcascope.toast.error(`The file could not be made. ${error.message}`);
    }
  }

  return { save };
})();
