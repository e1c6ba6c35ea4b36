// The server's snapshots, played a little late, so that there are two to blend between.

const DELAY = 3.5; // Ticks. Snapshots come every second tick.
const MOST_KEPT = 64;

const mix = (from, to, share) => from + (to - from) * share;
const mixAngle = (from, to, share) => from + (((to - from + 540) % 360) - 180) * share;

export class Timeline {
  #states = [];
  #offset = null; // The server's clock less ours, in ticks.

  constructor(rate) {
    this.rate = rate;
  }

  add(state, time) {
    // The quickest message tells the time best. Follow slower ones gently, as the link changes.
    const offset = state.now - (time * this.rate) / 1000;
    const sooner = this.#offset === null || offset > this.#offset;
    this.#offset = sooner ? offset : mix(this.#offset, offset, 0.05);
    this.#states.push({ ...state });
    if (this.#states.length > MOST_KEPT) this.#states.shift(); // A hidden tab draws nothing.
  }

  // The scene at a time of ours, with the news that has come due since the last call.
  at(time) {
    const states = this.#states;
    if (!states.length) return null;
    const now = (time * this.rate) / 1000 + this.#offset - DELAY;
    const news = [];
    for (;;) {
      news.push(...states[0].news);
      states[0].news = [];
      if (states.length < 2 || states[1].now > now) break;
      states.shift();
    }
    const [from, to = from] = states;
    const share = to === from ? 0 : Math.max(0, (now - from.now) / (to.now - from.now));
    const place = (a, b) => ({ x: mix(a.x, b.x, share), y: mix(a.y, b.y, share) });
    const tanks = from.tanks.map((tank) => {
      const next = to.tanks.find((other) => other.name === tank.name);
      if (!next || !tank.alive || to.tick < from.tick) return tank;
      return {
        ...tank,
        ...place(tank, next),
        rotation: mixAngle(tank.rotation, next.rotation, share),
        turret: mixAngle(tank.turret, next.turret, share),
      };
    });
    const shells = from.shells.map((shell) => {
      const next = to.shells.find((other) => other.id === shell.id);
      if (!next) return shell;
      return { ...shell, ...place(shell, next), dx: next.x - shell.x, dy: next.y - shell.y };
    });
    return { tanks, shells, news };
  }
}
