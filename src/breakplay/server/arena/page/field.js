// Draws the arena. One unit is a cell of the map, and y is up, as on the server.

const TURN = 2 * Math.PI;
const radians = (degrees) => (degrees * TURN) / 360;
const LIFE = { shot: 90, impact: 260, score: 650, spawn: 700 }; // Milliseconds.

export class Field {
  #effects = [];
  #ground = document.createElement("canvas");

  constructor(canvas, colourOf) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.colourOf = colourOf;
    new ResizeObserver(() => this.#fit()).observe(canvas);
  }

  setMap(rows) {
    this.rows = rows;
    this.#fit();
  }

  // From a place in the window to one on the map.
  toMap(clientX, clientY) {
    const box = this.canvas.getBoundingClientRect();
    const pixel = new DOMPoint(
      (clientX - box.left) * devicePixelRatio,
      (clientY - box.top) * devicePixelRatio,
    );
    return this.view.inverse().transformPoint(pixel);
  }

  draw({ tanks, shells, news }, me, time) {
    const { pen } = this;
    this.#effects.push(...news.filter((item) => LIFE[item.kind]).map((item) => ({ ...item, time })));
    this.#effects = this.#effects.filter((effect) => time - effect.time < LIFE[effect.kind]);
    pen.resetTransform();
    if (this.#ground.width && this.#ground.height) pen.drawImage(this.#ground, 0, 0);
    for (const tank of tanks) if (!tank.alive) this.#tank(tank, false);
    for (const shell of shells) this.#shell(shell);
    for (const tank of tanks) if (tank.alive) this.#tank(tank, tank.name === me);
    for (const effect of this.#effects) this.#effect(effect, (time - effect.time) / LIFE[effect.kind]);
    for (const tank of tanks) if (tank.alive) this.#label(tank);
  }

  #fit() {
    const { canvas, rows } = this;
    if (!rows) return;
    canvas.width = this.#ground.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = this.#ground.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const [width, height] = [rows[0].length, rows.length];
    // Whole pixels to a cell, or seams show between them.
    const scale = Math.max(1, Math.floor(Math.min(canvas.width / width, canvas.height / height)));
    const left = Math.round((canvas.width - width * scale) / 2);
    const bottom = Math.round((canvas.height + height * scale) / 2);
    this.view = new DOMMatrix([scale, 0, 0, -scale, left, bottom]);
    this.#paintGround(this.#ground.getContext("2d"));
  }

  #paintGround(pen) {
    const { rows } = this;
    const wall = (x, y) => (rows[rows.length - 1 - y]?.[x] ?? "#") === "#";
    const box = (colour, ...where) => {
      pen.fillStyle = colour;
      pen.fillRect(...where);
    };
    box("#0d1015", 0, 0, pen.canvas.width, pen.canvas.height);
    pen.setTransform(this.view);
    rows.forEach((row, line) => {
      const y = rows.length - 1 - line;
      [...row].forEach((mark, x) => {
        if (mark === "#") {
          box("#3a4553", x, y, 1, 1);
          if (!wall(x, y + 1)) box("#5d6c7f", x, y + 0.92, 1, 0.08);
          if (!wall(x - 1, y)) box("#4b586a", x, y, 0.06, 1);
          if (!wall(x + 1, y)) box("#313a47", x + 0.94, y, 0.06, 1);
          if (!wall(x, y - 1)) box("#2a323e", x, y, 1, 0.16);
          return;
        }
        box((x + y) % 2 ? "#181d25" : "#1a2029", x, y, 1, 1);
        if (wall(x, y + 1)) box("#00000040", x, y + 0.84, 1, 0.16);
        if (mark === "S") ring(pen, "#ffffff1c", x + 0.5, y + 0.5, 0.3, 0.05);
      });
    });
  }

  #moveTo({ x, y }, degrees = 0) {
    this.pen.setTransform(this.view);
    this.pen.translate(x, y);
    this.pen.rotate(radians(degrees));
  }

  #tank(tank, mine) {
    const { pen } = this;
    const colour = tank.alive ? this.colourOf(tank.name) : "#3b3f46";
    if (mine) {
      this.#moveTo(tank, 90);
      ring(pen, "#ffffff30", 0, 0, 0.6, 0.05);
      ring(pen, tank.reload ? "#ffffff90" : "#ffffff", 0, 0, 0.6, 0.05, 1 - tank.reload);
    }
    this.#moveTo(tank, tank.rotation);
    for (const side of [-0.35, 0.19]) plate(pen, "#080a0d", -0.38, side, 0.76, 0.16);
    plate(pen, colour, -0.33, -0.25, 0.68, 0.5);
    if (!tank.alive) return;
    plate(pen, "#00000045", -0.33, -0.25, 0.68, 0.5);
    for (const side of [-0.21, 0.11]) plate(pen, "#fff6d6", 0.28, side, 0.08, 0.1); // Headlights.
    this.#moveTo(tank, tank.turret);
    const recoil = Math.max(0, tank.reload - 0.8) * 0.7;
    plate(pen, "#080a0d", 0, -0.075, 0.62 - recoil, 0.15);
    plate(pen, "#e9edf2", 0, -0.045, 0.59 - recoil, 0.09);
    disc(pen, "#080a0d", 0, 0, 0.21);
    disc(pen, colour, 0, 0, 0.18);
  }

  #shell(shell) {
    const { pen } = this;
    this.#moveTo(shell, (Math.atan2(shell.dy, shell.dx) * 360) / TURN || 0);
    if (shell.dx || shell.dy) plate(pen, `${this.colourOf(shell.owner)}90`, -0.6, -0.05, 0.6, 0.1);
    disc(pen, "#fff6d6", 0, 0, 0.09);
  }

  #effect(effect, age) {
    const { pen } = this;
    this.#moveTo(effect, effect.angle);
    pen.globalAlpha = 1 - age;
    if (effect.kind === "shot") disc(pen, "#ffe9a3", 0.7, 0, 0.2);
    else if (effect.kind === "spawn") ring(pen, this.colourOf(effect.player), 0, 0, 2 - 1.5 * age, 0.08);
    else {
      const size = (effect.kind === "score" ? 1.3 : 0.4) * Math.sqrt(age);
      disc(pen, "#ff8a3c90", 0, 0, size * 0.75);
      disc(pen, "#fff0b8", 0, 0, size * 0.5 * (1 - age));
      for (let spark = 0; spark < 9; spark++) {
        pen.rotate(2.4); // The golden angle scatters them.
        disc(pen, "#ffc861", size * (0.7 + (spark % 3) * 0.2), 0, 0.05);
      }
    }
    pen.globalAlpha = 1;
  }

  #label(tank) {
    const { pen } = this;
    const at = this.view.transformPoint({ x: tank.x, y: tank.y + 0.75 });
    pen.resetTransform();
    pen.font = `600 ${12 * devicePixelRatio}px system-ui, sans-serif`;
    pen.textAlign = "center";
    pen.lineJoin = "round";
    pen.lineWidth = 3 * devicePixelRatio;
    pen.strokeStyle = "#0d1015";
    const half = pen.measureText(tank.name).width / 2;
    at.x = Math.max(half, Math.min(at.x, pen.canvas.width - half));
    pen.strokeText(tank.name, at.x, at.y);
    pen.fillStyle = this.colourOf(tank.name);
    pen.fillText(tank.name, at.x, at.y);
  }
}

function plate(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, 0.05);
  pen.fill();
}

function disc(pen, colour, x, y, radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

function ring(pen, colour, x, y, radius, width, share = 1) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN * share);
  pen.stroke();
}
