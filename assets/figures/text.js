// Plotly's texts are escaped like HTML. This reads, writes, measures and wraps them.
window.pcascope ??= {};

pcascope.text = (() => {
  const ruler = document.createElement("canvas").getContext("2d");
  const MARKS = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#37;": "%" };

  const literal = (text) => text.replace(/[&<>%]/g, (mark) => Object.keys(MARKS).find((code) => MARKS[code] === mark));
  const plain = (text) =>
    String(text ?? "")
      .replaceAll("<br>", " ")
      .replace(/<\/?\w+>/g, "")
      .replace(/&(amp|lt|gt|#37);/g, (code) => MARKS[code]);

  // Of plain text, in pixels.
  function width(text, font) {
    ruler.font = `${font.size}px ${font.family}`;
    return ruler.measureText(text).width;
  }

  // Plain text as lines no wider than this. A word that is too long on its own is broken anywhere.
  function lines(text, font, room) {
    const words = text.match(/[^\s_]+[\s_]*|[\s_]+/g) ?? [];
    const found = [""];
    for (const piece of words.flatMap((word) => (width(word, font) > room ? [...word] : word))) {
      const longer = found.at(-1) + piece;
      if (found.at(-1) && width(longer.trimEnd(), font) > room) found.push(piece);
      else found[found.length - 1] = longer;
    }
    return found;
  }

  // As Plotly's text. It breaks at either tag, and plain() puts a space back only for <br>.
  const joined = (wrapped) =>
    wrapped
      .map((line) => literal(line.trimEnd()) + (line.endsWith(" ") ? "<br>" : "<BR>"))
      .join("")
      .slice(0, -"<br>".length);

  return { literal, plain, width, lines, joined };
})();
