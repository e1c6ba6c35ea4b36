// Reads what packing.py wrote: the header, with each column as an Int32Array beside it.
async function unpackMap(text) {
  const deflated = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const map = JSON.parse(new TextDecoder().decode(bytes.subarray(4, at)));
  for (const [name, count, isRising] of map.columns) {
    const column = (map[name] = new Int32Array(count));
    for (let i = 0; i < count; i++) {
      let zigzag = 0;
      for (let plane = 0; plane < 4; plane++) zigzag |= bytes[at + plane * count + i] << (8 * plane);
      column[i] = ((zigzag >>> 1) ^ -(zigzag & 1)) + (isRising && i ? column[i - 1] : 0);
    }
    at += 4 * count;
  }
  map.place = map.position.map((_, axis) => map[`place${axis}`]);
  return map;
}

// The way to a cell from its reset, as [index of the action, steps] for each hold.
function holdsTo(map, cell) {
  const stretches = [];
  for (let route = map.route[cell], stop = map.steps[cell]; route >= 0; route = map.parent[route]) {
    stretches.unshift([route, stop - map.skipped[route]]);
    stop = Math.min(stop, map.skipped[route]);
  }
  const holds = [];
  for (let [route, left] of stretches) {
    for (let hold = map.holdsEnd[route - 1] ?? 0; left > 0; left -= map.held[hold++]) {
      const steps = Math.min(left, map.held[hold]);
      if (holds.at(-1)?.[0] === map.action[hold]) holds.at(-1)[1] += steps;
      else holds.push([map.action[hold], steps]);
    }
  }
  return holds;
}
