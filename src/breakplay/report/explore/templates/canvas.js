const [FRONTIER, OPENED, CLOSED, OFF_MAP] = [1, 2, 4, 8];
const MOST_PANELS = 64;
const LARGEST_RASTER = 1 << 22;

// The cells on a canvas. A point is in cells from the top left corner of the first panel.
class MapCanvas {
  constructor(canvas, map, picture) {
    Object.assign(this, { canvas, map, picture, selected: -1 });
    this.axes = map.position.map((_, axis) => axis).filter((axis) => axis !== map.up);
    this.corners = picture && map.picture.bounds.map((edge, n) => edge / map.cell[this.axes[n % 2]]);
    this.frame = this.axes.map((axis, n) => {
      const [low, high] = map.frame[axis];
      const edges = [low, high + 1, ...(picture ? [this.corners[n], this.corners[n + 2]] : [])];
      return [Math.floor(Math.min(...edges)), Math.ceil(Math.max(...edges))];
    });
    this.size = this.frame.map(([low, high]) => high - low);
    const [across, down] = this.axes.map((axis) => map.cell[axis]);
    this.stretch = map.position[1] ? Math.min(Math.max(down / across, 0.1), 10) : 1;
  }

  // `choice` has a value or null for each part of the stage, and split, floor, shade and flips.
  arrange(choice) {
    const { map } = this;
    this.choice = choice;
    const fits = (stage) => stage.every((value, part) => [null, value].includes(choice.stage[part]));
    const titles = map.stages.map((stage) => (fits(stage) ? (stage[choice.split] ?? "") : null));
    this.titles = inOrder(titles.filter((title) => title !== null)).slice(0, MOST_PANELS);
    this.panelOfStage = titles.map((title) => this.titles.indexOf(title));
    const shape = (this.size[1] * this.stretch) / this.size[0];
    const room = this.canvas.clientWidth / this.canvas.clientHeight;
    const count = this.titles.length || 1;
    const fit = (columns) => Math.min(room / columns, 1 / (shape * Math.ceil(count / columns)));
    this.columns = [...Array(count).keys()].reduce((best, n) => (fit(n + 1) > fit(best) ? n + 1 : best), 1);
    this.pitch = [this.size[0] * 1.04 + 1, this.size[1] * 1.04 + (0.6 * this.size[0] * Math.sqrt(count)) / 25 / this.stretch + 1];
    this.gather();
  }

  isShown(cell) {
    const { map, choice } = this;
    const isOnFloor = choice.floor === null || map.place[map.up][cell] === choice.floor;
    return isOnFloor && this.panelOfStage[map.stage[cell]] >= 0 && !(map.flags[cell] & OFF_MAP);
  }

  // Cells of several stages or floors at one place become one spot. The earliest stands for it.
  gather() {
    const { map } = this;
    const panels = (this.panels = this.titles.map(() => new Map()));
    const [xs, ys] = this.axes.map((axis) => map.place[axis]);
    for (let cell = 0; cell < map.stage.length; cell++) {
      if (!this.isShown(cell)) continue;
      const spots = panels[this.panelOfStage[map.stage[cell]]];
      const key = `${xs[cell]} ${ys[cell]}`;
      if (!spots.has(key)) spots.set(key, { cell, x: xs[cell], y: ys[cell], visits: 0, deaths: 0, flags: FRONTIER });
      const spot = spots.get(key);
      spot.visits += map.visits[cell];
      spot.deaths += map.deaths[cell];
      spot.flags = (spot.flags & map.flags[cell] & FRONTIER) | ((spot.flags | map.flags[cell]) & ~FRONTIER);
    }
    this.paint();
  }

  paint() {
    const { map, choice } = this;
    const style = getComputedStyle(this.canvas);
    this.colour = (name) => style.getPropertyValue(`--${name}`).trim();
    const names = ["rare", "often", "frontier", "hit", "opened", "closed"];
    const [rare, often, frontier, death, opened, closed] = names.map((name) => rgb(this.colour(name)));
    const measure = {
      visits: (spot) => Math.log1p(spot.visits),
      deaths: (spot) => Math.log1p(spot.deaths),
      steps: (spot) => map.steps[spot.cell] ?? 0,
      foundAt: (spot) => map.foundAt[spot.cell] ?? 0,
    }[choice.shade];
    let most = 1e-9;
    for (const spots of this.panels) for (const spot of spots.values()) most = Math.max(most, measure(spot));
    const shade = (spot) => {
      if (spot.flags & (OPENED | CLOSED)) return spot.flags & CLOSED ? closed : opened;
      if (choice.shade === "visits" && 2 * spot.deaths > spot.visits) return death;
      if (choice.shade === "visits" && spot.flags & FRONTIER) return frontier;
      const [end, heat] = [choice.shade === "deaths" ? death : often, measure(spot) / most];
      return rare.map((low, n) => low + (end[n] - low) * heat);
    };
    const [width, height] = this.size;
    const step = Math.ceil(Math.max(Math.sqrt((width * height * this.panels.length) / LARGEST_RASTER), width / 8192, height / 8192));
    this.strays = [];
    this.rasters = this.panels.map((spots, panel) => {
      const image = new ImageData(Math.ceil(width / step), Math.ceil(height / step));
      for (const spot of spots.values()) {
        const [x, y] = [spot.x, spot.y].map((along, n) => this.inPanel(along + 0.5, n));
        if (x < 0 || y < 0 || x > width || y > height) this.strays.push([this.point(panel, spot.x + 0.5, spot.y + 0.5), shade(spot)]);
        else image.data.set([...shade(spot), 255], 4 * (Math.floor(y / step) * image.width + Math.floor(x / step)));
      }
      const raster = new OffscreenCanvas(image.width, image.height);
      raster.getContext("2d").putImageData(image, 0, 0);
      return [raster, image.width * step, image.height * step];
    });
  }

  inPanel(along, n) {
    return this.choice.flips[n] ? this.frame[n][1] - along : along - this.frame[n][0];
  }

  corner(panel) {
    return [(panel % this.columns) * this.pitch[0], Math.floor(panel / this.columns) * this.pitch[1]];
  }

  point(panel, x, y) {
    return this.corner(panel).map((edge, n) => edge + this.inPanel([x, y][n], n));
  }

  pointOfCell(cell) {
    const centre = this.axes.map((axis) => this.map.place[axis][cell] + 0.5);
    return this.point(this.panelOfStage[this.map.stage[cell]], ...centre);
  }

  // Each marker that is in sight, with its point.
  pins() {
    const { map, choice } = this;
    return map.markers.flatMap((marker) => {
      const fits = marker.stage.every((value, part) => value === null || [null, value].includes(choice.stage[part]));
      const title = marker.stage[choice.split] ?? this.titles[0];
      const isOnFloor = choice.floor === null || Math.floor(marker.place[map.up]) === choice.floor;
      if (!fits || !isOnFloor || !this.titles.includes(title)) return [];
      const centre = this.axes.map((axis) => Math.floor(marker.place[axis]) + 0.5);
      return [[marker, this.point(this.titles.indexOf(title), ...centre)]];
    });
  }

  onScreen([x, y]) {
    return [this.offset[0] + x * this.scale, this.offset[1] + y * this.scale * this.stretch];
  }

  cellAt(screen) {
    const point = [this.scale, this.scale * this.stretch].map((scale, n) => (screen[n] - this.offset[n]) / scale);
    let [nearest, least] = [-1, Math.max(0.75, 8 / this.scale)];
    this.panels.forEach((spots, panel) => {
      const [x, y] = this.corner(panel).map((edge, n) => {
        const along = point[n] - edge;
        return (this.choice.flips[n] ? this.frame[n][1] - along : along + this.frame[n][0]) - 0.5;
      });
      for (const spot of spots.values()) {
        const away = Math.max(Math.abs(spot.x - x), Math.abs(spot.y - y));
        if (away < least) [nearest, least] = [spot.cell, away];
      }
    });
    return nearest;
  }

  fit() {
    const { clientWidth, clientHeight } = this.canvas;
    const last = [this.columns, Math.ceil((this.titles.length || 1) / this.columns)];
    const [width, height] = last.map((count, n) => ((count - 1) * this.pitch[n] + this.size[n]) * (n ? this.stretch : 1));
    this.scale = Math.min((clientWidth - 28) / width, (clientHeight - 48) / height, 48);
    this.offset = [(clientWidth - width * this.scale) / 2, (clientHeight - height * this.scale) / 2 + 6];
  }

  zoom(factor, [x, y] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    factor = Math.min(factor, 200 / this.scale);
    this.scale *= factor;
    this.offset = [x + (this.offset[0] - x) * factor, y + (this.offset[1] - y) * factor];
  }

  centre(point) {
    const [x, y] = this.onScreen(point);
    this.offset = [this.offset[0] + this.canvas.clientWidth / 2 - x, this.offset[1] + this.canvas.clientHeight / 2 - y];
  }

  draw() {
    const { canvas, map, scale } = this;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const pen = canvas.getContext("2d");
    const tall = scale * this.stretch;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "600 12px system-ui, sans-serif";
    this.rasters.forEach(([raster, width, height], panel) => {
      const [x, y] = this.onScreen(this.corner(panel));
      pen.fillStyle = this.colour("well");
      pen.fillRect(x, y, this.size[0] * scale, this.size[1] * tall);
      if (this.picture) this.drawPicture(pen, panel);
      pen.imageSmoothingEnabled = (scale * width) / raster.width < 1;
      pen.globalAlpha = this.picture ? 0.6 : 1;
      pen.drawImage(raster, x, y, width * scale, height * tall);
      pen.globalAlpha = 1;
      pen.fillStyle = this.colour("quiet");
      const title = `${map.stageNames[this.choice.split]} = ${this.titles[panel]}`;
      if (this.choice.split !== null) pen.fillText(title, x, y - 4, Math.max(this.size[0] * scale, 30));
    });
    for (const [point, colour] of this.strays) {
      const [x, y] = this.onScreen(point);
      pen.fillStyle = `rgb(${colour})`;
      pen.fillRect(x - scale / 2, y - tall / 2, Math.max(scale, 1), Math.max(tall, 1));
    }
    if (this.selected >= 0) this.drawRoute(pen);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: 2, strokeStyle: this.colour("card") });
    for (const [marker, point] of this.pins()) {
      pen.beginPath();
      pen.arc(...this.onScreen(point), 10, 0, 2 * Math.PI);
      pen.fillStyle = this.colour(marker.kind === "reach" ? "opened" : "ink");
      pen.fill();
      pen.stroke();
      pen.fillStyle = this.colour("card");
      pen.fillText(marker.label, ...this.onScreen(point));
    }
  }

  drawPicture(pen, panel) {
    const [[left, top], [right, bottom]] = [0, 2].map((n) => this.onScreen(this.point(panel, ...this.corners.slice(n, n + 2))));
    pen.save();
    pen.transform(right - left, 0, 0, bottom - top, left, top);
    pen.imageSmoothingEnabled = Math.abs(right - left) < 2 * this.picture.width;
    pen.drawImage(this.picture, 0, 0, 1, 1);
    pen.restore();
  }

  // The line breaks where the route leaves what is shown, or goes to another panel.
  drawRoute(pen) {
    const { map } = this;
    const seen = new Set();
    let panel = -1;
    pen.beginPath();
    for (let cell = this.selected; cell >= 0 && !seen.has(cell); cell = map.previous[cell] ?? -1) {
      seen.add(cell);
      const own = this.isShown(cell) ? this.panelOfStage[map.stage[cell]] : -1;
      if (own >= 0) pen[own === panel ? "lineTo" : "moveTo"](...this.onScreen(this.pointOfCell(cell)));
      panel = own;
    }
    if (this.isShown(this.selected)) {
      const [x, y] = this.onScreen(this.pointOfCell(this.selected));
      const [width, height] = [this.scale, this.scale * this.stretch].map((side) => Math.max(side, 8));
      pen.rect(x - width / 2, y - height / 2, width, height);
    }
    for (const [name, lineWidth] of [["card", 5], ["ink", 2]]) {
      Object.assign(pen, { strokeStyle: this.colour(name), lineWidth, lineJoin: "round" }).stroke();
    }
  }
}

function inOrder(texts) {
  return [...new Set(texts)].sort(new Intl.Collator("en", { numeric: true }).compare);
}

function rgb(hex) {
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
}
