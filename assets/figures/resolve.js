// Fills in the values that components/wire.py leaves open: thresholds, theme colours and long arrays.
window.pcascope ??= {};

pcascope.decodeBlob = (payload) => {
  if (Array.isArray(payload)) return payload;
  const text = atob(payload.bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new (payload.dtype === "<f4" ? Float32Array : Int32Array)(bytes.buffer);
};

// Returns the value, and a signature that is equal whenever the value is.
pcascope.resolve = (root, { thresholds, colours, blobs }) => {
  const choices = [];

  function passing(keys, by) {
    // Long arrays are single precision, and a key that equals the threshold must pass it.
    const limit = keys instanceof Float32Array ? Math.fround(thresholds[by]) : thresholds[by];
    const passes = Array.from(keys, (key) => key !== null && (by === "alpha" ? key <= limit : key >= limit));
    choices.push(passes.filter(Boolean).length);
    return passes;
  }

  function records({ $rows, by, key }) {
    const columns = Object.entries(walk($rows));
    const passes = by && passing(walk($rows[key]), by);
    const kept = [];
    for (let i = 0; i < columns[0][1].length; i++) {
      if (by && !passes[i]) continue;
      const record = {};
      for (const [name, values] of columns) record[name] = Number.isNaN(values[i]) ? null : values[i];
      kept.push(record);
    }
    return kept;
  }

  function walk(node) {
    if (node === null || typeof node !== "object") return node;
    if (Array.isArray(node)) return node.map(walk);
    if ("$blob" in node) return blobs[node.$blob];
    if ("$rows" in node) return records(node);
    if ("$picked" in node) {
      const all = walk(node.$picked);
      return walk(node.positions).map((position) => all[position]);
    }
    if ("$significant" in node) return passing(walk(node.$significant), "alpha").map((yes) => (yes ? "yes" : ""));
    if ("$ink" in node) {
      choices.push(colours[node.$ink]);
      return colours[node.$ink];
    }
    if ("$lookup" in node) {
      const index = Math.max(
        0,
        node.breaks.findLastIndex((start) => start <= thresholds[node.$lookup]),
      );
      choices.push(index);
      return walk(node.values[index]);
    }
    return Object.fromEntries(Object.entries(node).map(([name, value]) => [name, walk(value)]));
  }

  return { value: walk(root), signature: choices.join() };
};
