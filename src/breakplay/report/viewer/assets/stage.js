// Draws one moment of a match from above, with y up the screen.

const MARGIN = 14;
const GAUGE = 54;
const FOLLOW_ZOOM = 2.5;
const SECONDS = { flash: 0.15, burst: 0.25, kill: 1.5 };

class Stage {
  constructor(canvas, replay, floor) {
    Object.assign(this, { canvas, replay, floor });
  }

  draw(time, states, { size: [width, height], chosen, follow, trail, heat }) {
    const { level, paint } = this.replay;
    const pen = (this.pen = fitted(this.canvas, width, height));
    pen.lineCap = pen.lineJoin = "round";
    pen.fillStyle = paint.ground;
    pen.fillRect(0, 0, width, height);
    const room = width - (level.heights ? GAUGE : 0);
    this.#aim(room, height, follow && chosen?.poseAt(time));
    this.#level(heat);

    const present = states.filter(({ pose }) => pose);
    present.sort((a, b) => a.pose.alive - b.pose.alive || a.pose.z - b.pose.z);
    this.strength = (name) => (!chosen || chosen.name === name ? 1 : 0.6);
    if (trail) for (const state of present) this.#trail(state, time, trail);
    this.#shots(time);
    for (const state of present) this.#body(state, state.player === chosen);
    this.#deaths(time);
    this.labels = [];
    for (const state of present.reverse()) this.#label(state, room);
    pen.globalAlpha = 1;
    if (level.heights) this.#gauge(present, width, height);
  }

  #aim(width, height, followed) {
    const [left, bottom, right, top] = this.replay.level.bounds;
    const fit = Math.min(
      (width - 2 * MARGIN) / (right - left),
      (height - 2 * MARGIN) / (top - bottom),
    );
    const scale = Math.max(fit, 0) * (followed ? FOLLOW_ZOOM : 1);
    const [x, y] = followed ? [followed.x, followed.y] : [(left + right) / 2, (bottom + top) / 2];
    this.spot = (place) => [
      width / 2 + (place[0] - x) * scale,
      height / 2 - (place[1] - y) * scale,
    ];
    const radius = this.replay.radius ?? Math.max(right - left, top - bottom) / 90;
    this.radius = clamp(radius * scale, 4.5, 60);
  }

  #box([left, bottom, right, top]) {
    const [[x, y], [farX, farY]] = [this.spot([left, top]), this.spot([right, bottom])];
    return [x, y, farX - x, farY - y];
  }

  #level(heat) {
    const {
      pen,
      replay: { level, paint },
    } = this;
    pen.globalAlpha = heat ? 0.5 : 1;
    if (this.floor) pen.drawImage(this.floor, ...this.#box(level.bounds));
    pen.globalAlpha = 1;
    if (heat) pen.drawImage(heat, ...this.#box(level.bounds));
    pen.fillStyle = paint.wall;
    pen.beginPath();
    for (const wall of level.walls) pen.rect(...this.#box(wall));
    pen.fill();
  }

  // Newest first, in bands that fade with age. A cut or a death breaks the line.
  #trail({ player, pose }, time, seconds) {
    const { pen } = this;
    const { track } = pose;
    const bands = 8;
    let [row, head] = [pose.row, this.spot([pose.x, pose.y])];
    for (let band = 0; band < bands; band++) {
      ink(this.pen, player.colour, 0.7 * (1 - band / bands) * this.strength(player.name), 2);
      pen.lineCap = "butt";
      pen.moveTo(...head);
      for (; row >= 0 && track.time[row] >= time - (seconds * (band + 1)) / bands; row--) {
        head = this.spot([track.position[3 * row], track.position[3 * row + 1]]);
        if (track.cut[row + 1] || !track.alive[row]) pen.moveTo(...head);
        else pen.lineTo(...head);
      }
      pen.stroke();
    }
    pen.lineCap = "round";
  }

  #shots(time) {
    const { replay, radius } = this;
    for (const shell of between(replay.shells, time - replay.longestFlight - SECONDS.burst, time)) {
      const age = (time - shell.end) / SECONDS.burst;
      if (age >= 1) continue;
      const at = (moment) => {
        const part = clamp((moment - shell.time) / (shell.end - shell.time || 1), 0, 1);
        return this.spot(shell.origin.map((from, axis) => mix(from, shell.impact[axis], part)));
      };
      ink(this.pen, replay.colourOf(shell.owner), 1 - Math.max(0, age), age < 0 ? radius / 3 : 1.5);
      if (age < 0) line(this.pen, at(time - 0.04), at(time));
      else ring(this.pen, this.spot(shell.impact), radius * (0.2 + 0.5 * age));
    }
    // Where no shells were recorded, a flash shows the direction of a shot but not its reach.
    for (const shot of between(replay.shots, time - SECONDS.flash, time)) {
      const pose = replay.byName.get(shot.actor)?.poseAt(shot.time);
      if (!pose) continue;
      const [[x, y], angle] = [this.spot([pose.x, pose.y]), radians(pose.facing)];
      const ahead = (reach) => [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
      ink(this.pen, "#fff", 1 - (time - shot.time) / SECONDS.flash);
      line(this.pen, ahead(1.5 * radius), ahead(6 * radius));
    }
  }

  #body({ player, pose }, chosen) {
    const pen = this.pen;
    const radius = this.radius * (0.85 + 0.35 * this.#heightOf(pose));
    pen.save();
    pen.translate(...this.spot([pose.x, pose.y]));
    if (chosen) {
      ink(this.pen, "#fff", 0.9);
      ring(this.pen, [0, 0], 1.45 * radius + 3);
    }
    pen.scale(radius, radius);
    const figure = !pose.alive ? drawWreck : pose.heading === null ? drawWalker : drawTank;
    figure(pen, pose, player.colour, this.strength(player.name), this.replay.paint.ground);
    pen.restore();
  }

  #deaths(time) {
    for (const event of between(this.replay.deaths, time - SECONDS.kill, time)) {
      if (!event.victimAt) continue;
      const age = (time - event.time) / SECONDS.kill;
      ink(this.pen, this.replay.colourOf(event.victim), 1 - age, 2);
      ring(this.pen, this.spot(event.victimAt), this.radius * (1.4 + 2 * age));
      if (!event.actorAt) continue;
      ink(this.pen, this.replay.colourOf(event.actor), 1 - age);
      this.pen.setLineDash([2, 5]);
      line(this.pen, this.spot(event.actorAt), this.spot(event.victimAt));
      this.pen.setLineDash([]);
    }
  }

  #label({ player, pose }, width) {
    const pen = this.pen;
    const letters = [...player.name.slice(0, 40)];
    const text = letters.length > 16 ? `${letters.slice(0, 15).join("")}…` : player.name;
    const [x, y] = this.spot([pose.x, pose.y]);
    if (x < 0 || x > width) return;
    ink(this.pen, player.colour, pose.alive ? 1 : 0.7, 3);
    pen.font = `600 ${width < 500 ? 10 : 12}px system-ui, sans-serif`;
    pen.textAlign = "center";
    pen.strokeStyle = this.replay.paint.ground;
    const half = Math.min(pen.measureText(text).width, 140) / 2;
    const lift = 1.5 * this.radius + 6;
    const centre = clamp(x, half + 2, width - half - 2);
    const free = (at) =>
      at > 12 &&
      this.labels.every(
        (other) =>
          Math.abs(other.line - at) > 11 || Math.abs(other.centre - centre) > other.half + half,
      );
    const baseline = [y - lift, y + lift + 8, y - lift - 12].find(free) ?? y + lift + 20;
    this.labels.push({ centre, line: baseline, half });
    pen.strokeText(text, centre, baseline, 140);
    pen.fillText(text, centre, baseline, 140);
  }

  // From 0 at the lowest floor to 1 at the highest.
  #heightOf({ z }) {
    const heights = this.replay.level.heights;
    return heights ? clamp((z - heights[0]) / (heights[1] - heights[0]), 0, 1) : 0.43;
  }

  #gauge(present, width, height) {
    const {
      pen,
      replay: { level, paint },
    } = this;
    const [x, top, bottom] = [width - GAUGE / 2, 0.28 * height, 0.72 * height];
    pen.fillStyle = paint.ground;
    pen.fillRect(width - GAUGE, 0, GAUGE, height);
    const ramp = pen.createLinearGradient(0, bottom, 0, top);
    paint.heights.forEach((colour, stop, all) =>
      ramp.addColorStop(stop / (all.length - 1), colour),
    );
    pen.fillStyle = ramp;
    pen.fillRect(x - 4, top, 8, bottom - top);
    pen.fillStyle = NOBODY;
    pen.font = "10px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillText("height", x, top - 22);
    pen.fillText(Number(level.heights[1].toPrecision(3)), x, top - 8);
    pen.fillText(Number(level.heights[0].toPrecision(3)), x, bottom + 15);
    for (const { player, pose } of present.filter((state) => state.pose.alive)) {
      const y = mix(bottom, top, this.#heightOf(pose));
      ink(this.pen, player.colour, 1, 2.5);
      line(this.pen, [x - 8, y], [x + 8, y]);
    }
  }
}
