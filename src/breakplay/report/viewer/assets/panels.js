// The scoreboard, and the latest events and chat, as they stood at a moment.

const KEY_CAPS = [
  ["left", "←"],
  ["up", "↑"],
  ["down", "↓"],
  ["right", "→"],
  ["shot", "●"],
];
const LOG_LINES = 20;

class Scoreboard {
  constructor(replay, choose) {
    this.replay = replay;
    this.rows = new Map(replay.players.map((player) => [player, this.#playerRow(player, choose)]));
    // A team of one would only repeat its player's line.
    const teams = replay.teams.length < replay.players.length ? replay.teams : [];
    this.teams = new Map(
      teams.map((team) => [team, this.#row("team", ["Team ", element("bdi", "", team)])]),
    );
    find("keys-title").hidden = !replay.hasKeys;
    find("scores").replaceChildren();
  }

  #row(className, label, caps = []) {
    const [kills, deaths] = [element("td", "kills"), element("td", "deaths")];
    const keys = this.replay.hasKeys ? [element("td", "keys", ...caps)] : [];
    return {
      kills,
      deaths,
      caps,
      line: element("tr", className, element("td", "", ...label), ...keys, kills, deaths),
    };
  }

  #playerRow(player, choose) {
    const button = element("button", "", nameTag(this.replay, player.name));
    if (player.bot) button.append(element("span", "quiet", "bot"));
    button.onclick = () => choose(player);
    const caps = KEY_CAPS.map(([key, sign]) =>
      Object.assign(element("kbd", "", sign), { title: key }),
    );
    return {
      ...this.#row("", [button], player.tracks.some((track) => track.keys) ? caps : []),
      button,
    };
  }

  show(states, chosen) {
    const groups = new Map();
    for (const state of states.slice().sort((a, b) => b.kills - a.kills || a.deaths - b.deaths)) {
      const { player, pose, team } = state;
      const row = this.rows.get(player);
      setText(row.kills, state.kills);
      setText(row.deaths, state.deaths);
      row.line.className = !pose ? "away" : pose.alive ? "" : "dead";
      row.button.setAttribute("aria-pressed", player === chosen);
      for (const cap of row.caps) {
        cap.classList.toggle(
          "held",
          Boolean((pose?.keys >> this.replay.keys.indexOf(cap.title)) & 1),
        );
      }
      const heading = this.teams.get(team);
      if (!groups.has(heading)) groups.set(heading, { heading, kills: 0, deaths: 0, lines: [] });
      const group = groups.get(heading);
      group.kills += state.kills;
      group.deaths += state.deaths;
      group.lines.push(row.line);
    }
    // Players without a team come first, so that they do not seem to be in the team above.
    const ranked = [...groups.values()].sort(
      (a, b) => !!a.heading - !!b.heading || b.kills - a.kills,
    );
    const lines = ranked.flatMap(({ heading, kills, deaths, lines }) => {
      if (!heading) return lines;
      setText(heading.kills, kills);
      setText(heading.deaths, deaths);
      return [heading.line, ...lines];
    });
    const body = find("scores");
    if (lines.some((line, index) => body.children[index] !== line)) body.replaceChildren(...lines);
  }
}

// The latest lines, newest first. Earlier ones are a seek away.
class Log {
  shown = null;

  constructor(list, replay, events, jump) {
    Object.assign(this, { list, replay, events, all: events, jump });
    list.parentElement.hidden = events.length === 0;
  }

  keepTo(player) {
    const theirs = ({ actor, victim }) => actor === player.name || victim === player.name;
    [this.events, this.shown] = [player ? this.all.filter(theirs) : this.all, null];
    const whose = player ? [" of ", nameTag(this.replay, player.name)] : [];
    this.list.previousElementSibling.replaceChildren("Events", ...whose);
  }

  show(time) {
    const count = countTo(this.events, time);
    if (count === this.shown) return;
    this.shown = count;
    const lines = this.events.slice(Math.max(0, count - LOG_LINES), count).map((event) => {
      const words = element("span", "", ...describe(this.replay, event));
      const button = element("button", "", element("time", "", clock(event.time)), words);
      button.onclick = () => this.jump(event);
      return element("li", "", button);
    });
    this.list.replaceChildren(...lines.reverse());
  }
}
