// Heat maps: a Gaussian around each place, scaled so that the hottest spot is the brightest.

const HEAT_CELLS = 240;
const HEAT_SPREAD = 4.5;
const HEAT_COLOURS = {
  kills: [
    [20, 140, 90],
    [90, 220, 110],
    [245, 255, 170],
  ],
  deaths: [
    [170, 30, 90],
    [255, 90, 50],
    [255, 240, 170],
  ],
};

function heatPlaces(replay, kind, player) {
  const events = player ? player[kind] : replay.deaths;
  const places =
    kind === "kills"
      ? events.filter((event) => event.kind === "kill").map((event) => event.actorAt)
      : events.map((event) => event.victimAt);
  return places.filter(Boolean);
}

// A picture that fills the level's bounds.
function heatPicture([left, bottom, right, top], places, kind) {
  const cell = Math.max(right - left, top - bottom) / HEAT_CELLS;
  const [width, height] = [right - left, top - bottom].map((side) => Math.ceil(side / cell));
  const heat = new Float32Array(width * height);
  const near = (centre, size) => [
    Math.max(0, Math.floor(centre - 3 * HEAT_SPREAD)),
    Math.min(size, centre + 3 * HEAT_SPREAD),
  ];
  for (const [x, y] of places) {
    const across = ((x - left) / (right - left)) * width - 0.5;
    const down = ((top - y) / (top - bottom)) * height - 0.5;
    for (let [row, rows] = near(down, height); row < rows; row++) {
      for (let [column, columns] = near(across, width); column < columns; column++) {
        const squared = (column - across) ** 2 + (row - down) ** 2;
        heat[row * width + column] += Math.exp(-squared / (2 * HEAT_SPREAD ** 2));
      }
    }
  }
  const hottest = heat.reduce((most, value) => Math.max(most, value), 1e-9);
  const [cool, warm, hot] = HEAT_COLOURS[kind];
  const pixels = new ImageData(width, height);
  heat.forEach((value, index) => {
    if (!value) return;
    const level = value / hottest;
    const [from, to, part] = level < 0.5 ? [cool, warm, 2 * level] : [warm, hot, 2 * level - 1];
    const colour = from.map((band, which) => mix(band, to[which], part));
    pixels.data.set([...colour, 190 * Math.min(1, 3 * level)], 4 * index);
  });
  const picture = Object.assign(document.createElement("canvas"), { width, height });
  picture.getContext("2d").putImageData(pixels, 0, 0);
  return picture;
}
