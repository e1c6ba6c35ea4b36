// What holds at any moment of a match. Nothing here is played forward from the start: each answer
// is a binary search, so a seek costs the same however long the match is.

// The first five are the arena's.
const COLOURS = "#4cc2ff #ff7a59 #7ddc6b #ffd24a #d38bff #ff8fc7 #52e0d0 #e8e8e8".split(" ");
const TEAM_COLOURS = [
  ["#ff8160", "#ffc14d", "#ff8fb4", "#e8b595"],
  ["#5eb8ff", "#62e3d3", "#a9a2ff", "#c2e2ff"],
];
const TEAMLESS = "#8fe36b";
const NOBODY = "#9ba2b0";
const UNLISTED = new Set(["shot", "spawn", "jump_cut", "chat"]);

// How many of the items, which are in order of time, come at or before `time`.
function countTo(items, time, timeOf = (item) => item.time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (timeOf(items[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const between = (items, after, until) => items.slice(countTo(items, after), countTo(items, until));
const samplesTo = (track, time) => countTo(track.time, time, Number);
const mix = (from, to, part) => (part ? from + (to - from) * part : from);
const turn = (from, to, part) => mix(from, from + ((((to - from) % 360) + 540) % 360) - 180, part);

function poseOn(track, time) {
  const row = samplesTo(track, time) - 1;
  const next = row + 1 < track.time.length && !track.cut[row + 1] ? row + 1 : row;
  const part = next > row ? (time - track.time[row]) / (track.time[next] - track.time[row]) : 0;
  const [x, y, z] = [0, 1, 2].map((axis) =>
    mix(track.position[3 * row + axis], track.position[3 * next + axis], part),
  );
  return {
    x,
    y,
    z,
    track,
    row,
    facing: turn(track.facing[row], track.facing[next], part),
    heading: track.heading && turn(track.heading[row], track.heading[next], part),
    alive: track.alive[row] === 1,
    keys: track.keys && track.keys[row],
  };
}

class Player {
  tracks = [];
  kills = [];
  deaths = [];

  constructor({ player, team, bot }) {
    Object.assign(this, { name: player, team, bot });
  }

  staysTo(time) {
    return countTo(this.tracks, time, (track) => track.time[0]);
  }

  // Null while the player is not in the match.
  poseAt(time) {
    const track = this.tracks[this.staysTo(time) - 1];
    return track && time < track.until ? poseOn(track, time) : null;
  }

  teamAt(time) {
    return this.tracks[Math.max(0, this.staysTo(time) - 1)].team;
  }

  // The times of the samples just before and just after.
  samplesAround(time) {
    const stay = Math.max(0, this.staysTo(time) - 1);
    const times = this.tracks[stay].time;
    const earlier = countTo(times, time, (at) => (at < time ? at : Infinity));
    return [
      times[earlier - 1] ?? this.tracks[stay - 1]?.time.at(-1) ?? -Infinity,
      times[countTo(times, time, Number)] ?? this.tracks[stay + 1]?.time[0] ?? Infinity,
    ];
  }
}

class Replay {
  // A Map, since a nickname may be "__proto__".
  byName = new Map();

  constructor({ seconds, radius, level, paint, keys, deaths, tracks, events, shells }) {
    Object.assign(this, { seconds, radius, level, paint, keys, shells });
    for (const track of tracks) {
      if (!this.byName.has(track.player)) this.byName.set(track.player, new Player(track));
      this.byName.get(track.player).tracks.push(track);
      // A last sample holds for one period, or to the end of a match that is about to end.
      const last = track.time.at(-1);
      const period = (last - track.time[0]) / (track.time.length - 1) || 1e-6;
      track.until = seconds - last <= 3 * period ? Infinity : last + period * 0.999;
    }
    this.players = [...this.byName.values()];
    for (const player of this.players) player.tracks.sort((a, b) => a.time[0] - b.time[0]);
    this.hasKeys = tracks.some((track) => track.keys);
    this.teams = [...new Set(tracks.map((track) => track.team))].filter((team) => team !== null);
    this.#giveColours();

    this.deaths = events.filter((event) => deaths.includes(event.kind));
    this.chat = events.filter((event) => event.kind === "chat");
    this.shots = shells.length ? [] : events.filter((event) => event.kind === "shot");
    this.notable = events.filter((event) => !UNLISTED.has(event.kind));
    for (const event of this.deaths) {
      if (event.kind === "suicide") event.victim ??= event.actor;
      event.actorAt ??= this.placeOf(event.actor, event.time);
      event.victimAt ??= this.placeOf(event.victim, event.time);
      if (event.kind === "kill") this.byName.get(event.actor)?.kills.push(event);
      this.byName.get(event.victim)?.deaths.push(event);
    }
    this.longestFlight = shells.reduce((most, shell) => Math.max(most, shell.end - shell.time), 0);
  }

  #giveColours() {
    const given = TEAM_COLOURS.map(() => 0);
    this.players.forEach((player, index) => {
      const side = this.teams.length === 2 ? this.teams.indexOf(player.team) : -1;
      if (side >= 0) player.colour = TEAM_COLOURS[side][given[side]++ % TEAM_COLOURS[side].length];
      else if (this.teams.length === 2) player.colour = TEAMLESS;
      else if (this.teams.length > 2 && player.team !== null) {
        player.colour = COLOURS[this.teams.indexOf(player.team) % COLOURS.length];
      } else player.colour = COLOURS[index % COLOURS.length];
    });
  }

  colourOf(name) {
    return this.byName.get(name)?.colour ?? NOBODY;
  }

  placeOf(name, time) {
    const pose = this.byName.get(name)?.poseAt(time);
    return pose ? [pose.x, pose.y, pose.z] : null;
  }

  at(time) {
    return this.players.map((player) => ({
      player,
      team: player.teamAt(time),
      pose: player.poseAt(time),
      kills: countTo(player.kills, time),
      deaths: countTo(player.deaths, time),
    }));
  }
}
