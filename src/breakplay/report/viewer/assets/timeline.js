// A lane for each player, with a mark for each event. It is drawn once: a seek only moves the line.

const LANE = 18;
const DEATHS_FROM = 11;
const SNAP_PIXELS = 5;

class Timeline {
  constructor(replay, [start, end], { seek, jump }) {
    Object.assign(this, { replay, start, span: end - start || 1 });
    const inside = (events) => events.filter((event) => event.time >= start && event.time <= end);
    const deaths = new Set(replay.deaths);
    const others = [...replay.notable.filter((event) => !deaths.has(event)), ...replay.chat];
    this.lanes = [
      ...replay.players.map((player) => ({
        player,
        events: inside([...player.deaths, ...player.kills]),
      })),
      { player: null, events: inside(others) },
    ].filter((lane) => lane.player || lane.events.length);
    find("player").style.setProperty("--lanes", Math.min(this.lanes.length, 10));
    const rows = this.lanes.map((lane) => {
      lane.canvas = element("canvas");
      const track = element("div", "track", lane.canvas);
      this.#listen(track, lane, seek, jump);
      const label = lane.player
        ? nameTag(replay, lane.player.name)
        : element("span", "quiet", "other");
      return element("div", "lane", label, track);
    });
    find("lanes").replaceChildren(...rows);
    find("tip").hidden = true;
  }

  #listen(track, lane, seek, jump) {
    const tip = find("tip");
    const under = (pointer) => {
      const box = track.getBoundingClientRect();
      const time = this.start + clamp((pointer.clientX - box.left) / box.width, 0, 1) * this.span;
      // Kills are drawn high and deaths low. A mark at the pointer's own height comes first.
      const isLow = pointer.clientY - box.top >= DEATHS_FROM;
      let [event, least] = [null, Infinity];
      for (const each of lane.events) {
        const gap = (Math.abs(each.time - time) * box.width) / this.span;
        const isAside = lane.player && (each.victim === lane.player.name) !== isLow;
        const distance = gap + (isAside ? SNAP_PIXELS : 0);
        if (gap <= SNAP_PIXELS && distance <= least) [event, least] = [each, distance];
      }
      return { time, event, box };
    };
    track.onpointerdown = (pointer) => {
      if (pointer.button !== 0) return;
      track.setPointerCapture(pointer.pointerId);
      const { time, event } = under(pointer);
      this.pressedAt = pointer.clientX;
      if (event) jump(event);
      else seek(time);
    };
    track.onpointermove = (pointer) => {
      const { time, event, box } = under(pointer);
      // A hand shakes a little in a click, which should not pull it off its event.
      if (
        track.hasPointerCapture(pointer.pointerId) &&
        !(Math.abs(pointer.clientX - this.pressedAt) < 3)
      ) {
        this.pressedAt = NaN;
        seek(time);
      }
      const words = event ? [" ", ...describe(this.replay, event)] : [];
      tip.replaceChildren(element("time", "", clock(event?.time ?? time)), ...words);
      tip.hidden = false;
      tip.style.left = `${clamp(pointer.clientX - tip.offsetWidth / 2, 4, innerWidth - tip.offsetWidth - 20)}px`;
      tip.style.top = `${box.top - tip.offsetHeight - 6}px`;
    };
    track.onpointerleave = () => (tip.hidden = true);
  }

  draw() {
    const width = (this.lanes[0]?.canvas ?? find("axis")).clientWidth;
    const across = (time) => ((time - this.start) / this.span) * width;
    const style = getComputedStyle(document.body);
    const [ink, quiet] = ["--ink", "--quiet"].map((name) => style.getPropertyValue(name));
    for (const { player, events, canvas } of this.lanes) {
      const pen = fitted(canvas, width, LANE);
      pen.clearRect(0, 0, width, LANE);
      pen.globalAlpha = 0.18;
      pen.fillStyle = player?.colour ?? quiet;
      for (const { time, until } of player?.tracks ?? []) {
        pen.fillRect(across(time[0]), 0, Math.min(width, across(until)) - across(time[0]), LANE);
      }
      pen.globalAlpha = 1;
      for (const event of events) {
        const x = clamp(across(event.time), 1, width - 1);
        const died = player && event.victim === player.name;
        pen.fillStyle = player && !died ? ink : quiet;
        if (died) pen.fillStyle = style.getPropertyValue("--hit");
        pen.beginPath();
        if (event.kind === "chat") pen.arc(x, LANE / 2, 2.5, 0, 2 * Math.PI);
        else if (!player) pen.rect(x - 1, 4, 2, LANE - 8);
        else pen.rect(x - 1, died ? DEATHS_FROM : 1, 2, died ? 6 : 10);
        pen.fill();
      }
    }
    this.#axis(width);
  }

  #axis(width) {
    const least = (70 * this.span) / Math.max(width, 70);
    const step = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600].find((each) => each >= least);
    const gap = step ?? Math.ceil(least / 900) * 900;
    const ticks = [];
    for (
      let time = Math.ceil(this.start / gap) * gap;
      time < this.start + this.span - least / 3;
      time += gap
    ) {
      ticks.push(element("span", "", clock(time)));
      ticks.at(-1).style.left = `${(100 * (time - this.start)) / this.span}%`;
    }
    find("axis").replaceChildren(...ticks);
  }

  show(time) {
    find("lanes").style.setProperty("--at", `${(100 * (time - this.start)) / this.span}%`);
  }
}
