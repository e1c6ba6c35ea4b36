// The player's clock and controls, for one match or one clip of it.

const LEAD_SECONDS = 2;

class Playback {
  request = null;
  heat = null;

  // `moved` is told when the viewer comes to rest somewhere new.
  constructor(replay, floor, [start, end], moved) {
    Object.assign(this, { replay, start, end, moved, time: start, chosen: null });
    const [seek, jump] = [(time) => this.seek(time), (event) => this.jump(event)];
    this.stage = new Stage(find("stage"), replay, floor);
    this.timeline = new Timeline(replay, [start, end], { seek, jump });
    this.scoreboard = new Scoreboard(replay, (player) =>
      this.choose(player === this.chosen ? null : player),
    );
    this.logs = [
      new Log(find("events"), replay, replay.notable, jump),
      new Log(find("chat"), replay, replay.chat, jump),
    ];
    const [left, bottom, right, top] = replay.level.bounds;
    find("stage").style.aspectRatio = clamp((right - left) / (top - bottom), 0.9, 2.2);
    Object.assign(find("slider"), { min: start, max: end });
    find("who").replaceChildren(
      new Option("Everyone"),
      ...replay.players.map(({ name }) => new Option(name)),
    );
    this.resize();
  }

  get playing() {
    return this.request !== null;
  }

  resize() {
    this.size = [find("stage").clientWidth, find("stage").clientHeight];
    this.timeline.draw();
    this.draw();
  }

  draw() {
    const { time, chosen, heat, size } = this;
    const states = this.replay.at(time);
    const [follow, trail] = [find("follow").checked, Number(find("trail").value)];
    this.stage.draw(time, states, { size, chosen, follow, trail, heat });
    this.scoreboard.show(states, chosen);
    for (const part of [this.timeline, ...this.logs]) part.show(time);
    find("slider").value = time;
    find("slider").setAttribute("aria-valuetext", clock(time));
    setText(find("clock"), `${clock(time, 2)} / ${clock(this.end)}`);
  }

  seek(time) {
    this.time = clamp(time, this.start, this.end);
    this.draw();
    this.moved();
  }

  // While playing, arrive early enough to see it happen.
  jump(event) {
    this.seek(event.time - (this.playing ? LEAD_SECONDS : 0));
  }

  stepFrame(direction) {
    this.pause();
    const times = this.replay.players.map((player) => player.samplesAround(this.time));
    if (direction > 0) this.seek(Math.min(...times.map(([, after]) => after)));
    else this.seek(Math.max(...times.map(([before]) => before)));
  }

  // To the next or previous death; with a player chosen, to one of their own.
  stepDeath(direction) {
    this.pause();
    const { deaths } = this.chosen ?? this.replay;
    const ahead = deaths.filter((event) => (event.time - this.time) * direction > 0);
    if (ahead.length) this.jump(ahead.at(direction > 0 ? 0 : -1));
  }

  choose(player) {
    this.chosen = player ?? null;
    find("who").selectedIndex = this.replay.players.indexOf(player) + 1;
    find("follow").disabled = !player;
    this.logs[0].keepTo(this.chosen);
    this.showHeat();
    this.moved();
  }

  showHeat() {
    const kind = find("heat").value;
    const places = kind ? heatPlaces(this.replay, kind, this.chosen) : [];
    this.heat = kind ? heatPicture(this.replay.level.bounds, places, kind) : null;
    const caption = find("caption");
    caption.hidden = !kind;
    caption.className = kind;
    caption.replaceChildren(
      counted(places.length, kind.slice(0, -1)),
      ...(this.chosen
        ? [kind === "kills" ? " by " : " of ", nameTag(this.replay, this.chosen.name)]
        : []),
      ` in the whole match, where the ${kind === "kills" ? "killer" : "victim"} stood`,
    );
    this.draw();
  }

  play() {
    if (this.playing) return;
    if (this.time >= this.end) this.time = this.start;
    let before = null;
    const tick = (now) => {
      // Frames stop while the tab is hidden, and so should the match.
      const passed = Math.min((now - (before ?? now)) / 1000, 0.5);
      before = now;
      this.time = Math.min(this.time + passed * Number(find("speed").value), this.end);
      this.request = requestAnimationFrame(tick);
      this.draw();
      if (this.time >= this.end) this.pause();
    };
    this.request = requestAnimationFrame(tick);
    setText(find("toggle"), "Pause");
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    setText(find("toggle"), "Play");
    this.moved();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }
}

// `current` gives the open Playback, if there is one.
function attachControls(current) {
  const shift = (id, by, wrap) => {
    const menu = find(id);
    const index = menu.selectedIndex + by;
    menu.selectedIndex = wrap ? index % menu.length : clamp(index, 0, menu.length - 1);
    menu.dispatchEvent(new Event("input"));
  };
  const on = (id, type, act) => find(id).addEventListener(type, () => current() && act(current()));
  on("toggle", "click", (playback) => playback.toggle());
  on("back", "click", (playback) => playback.stepFrame(-1));
  on("forward", "click", (playback) => playback.stepFrame(1));
  on("slider", "input", (playback) => playback.seek(find("slider").valueAsNumber));
  on("who", "input", (playback) =>
    playback.choose(playback.replay.players[find("who").selectedIndex - 1]),
  );
  on("heat", "input", (playback) => playback.showHeat());
  for (const id of ["trail", "follow"]) on(id, "input", (playback) => playback.draw());

  const shortcuts = new Map(
    Object.entries({
      " ": (playback) => playback.toggle(),
      k: (playback) => playback.toggle(),
      arrowleft: (playback, far) => playback.seek(playback.time - (far ? 30 : 5)),
      arrowright: (playback, far) => playback.seek(playback.time + (far ? 30 : 5)),
      ",": (playback) => playback.stepFrame(-1),
      ".": (playback) => playback.stepFrame(1),
      p: (playback) => playback.stepDeath(-1),
      n: (playback) => playback.stepDeath(1),
      home: (playback) => playback.seek(playback.start),
      end: (playback) => playback.seek(playback.end),
      "-": () => shift("speed", -1),
      "+": () => shift("speed", 1),
      "=": () => shift("speed", 1),
      h: () => shift("heat", 1, true),
      t: () => shift("trail", 1, true),
      w: () => shift("who", 1, true),
      f: () => find("follow").click(),
    }),
  );
  addEventListener("keydown", (event) => {
    const act = shortcuts.get(event.key.toLowerCase());
    if (!act || !current() || event.ctrlKey || event.metaKey || event.altKey) return;
    // Space still works the control that someone has tabbed to.
    if (event.key === " " && event.target.matches("button, [type=checkbox]")) return;
    event.preventDefault();
    act(current(), event.shiftKey);
  });
  // A control that was clicked gives the focus back, so that Space goes on meaning pause.
  addEventListener(
    "click",
    (event) => event.detail && event.target.closest("button, [type=checkbox]")?.blur(),
  );

  const redraw = () => current()?.resize();
  new ResizeObserver(redraw).observe(find("stage"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
