// The address's fragment says what is open: #match=NAME or #clip=NUMBER, then &t= and &player=.

const menu = new Menu(JSON.parse(find("contents").textContent));
let playback = null;
let loaded = null;
let opening = null;
let visits = 0;
let addressTimer = null;

async function load(match) {
  if (loaded?.match === match && (loaded.complete || !menu.served)) return loaded;
  await menu.describe(match);
  if (match.error) throw new Error(match.error);
  const { complete } = match;
  const replay = new Replay(await unpack(await menu.bytesOf(match)));
  const floor = replay.level.floor && Object.assign(new Image(), { src: replay.level.floor });
  await floor?.decode();
  return { match, replay, floor, complete };
}

function showHeading(match, clip, problem) {
  const name = (clip ?? match)?.name ?? "Matches";
  document.title = `${name} · breakplay`;
  setText(find("title"), name);
  const details = [clip?.match, match?.game, facts(match ?? {})].filter(Boolean).join(" · ");
  find("facts").replaceChildren(element("span", "quiet", details), ...marks(match ?? {}));
  const lines = problem ? [problem] : match.warnings;
  find("notice").replaceChildren(...lines.map((line) => element("p", "", line)));
  find("notice").hidden = lines.length === 0;
  find("notice").classList.toggle("bad", Boolean(problem));
}

// Browsers limit how often the address may change, so it waits for a drag to end.
function rememberPlace(place) {
  clearTimeout(addressTimer);
  const before = location.hash;
  addressTimer = setTimeout(() => {
    if (!playback || location.hash !== before) return;
    const player = playback.chosen ? { player: playback.chosen.name } : {};
    history.replaceState(null, "", link({ ...place, t: playback.time, ...player }));
  }, 250);
}

async function visit(fragment) {
  const [asked, mine] = [new URLSearchParams(fragment.slice(1)), ++visits];
  playback?.pause();
  playback = null;
  clearTimeout(addressTimer);
  document.body.setAttribute("aria-busy", true);
  const clip = menu.clips[asked.get("clip") - 1];
  const name = clip?.match ?? asked.get("match");
  let match = menu.matches.find((each) => each.name === name);
  let problem = null;
  try {
    if (asked.has("clip") && !clip) throw new Error(`There is no clip ${asked.get("clip")} here.`);
    if (name === null) match = await menu.firstReadable();
    if (!match) throw new Error(`There is no match "${name}" here.`);
    const fresh = await load(match);
    if (mine === visits) loaded = fresh;
  } catch (error) {
    problem = error.message;
  }
  if (mine !== visits) return opening;
  document.body.removeAttribute("aria-busy");
  menu.mark(clip ?? match);
  showHeading(match, clip, problem);
  find("player").hidden = problem !== null;
  if (problem !== null) return problem;

  const { replay, floor } = loaded;
  const place = clip ? { clip: asked.get("clip") } : { match: match.name };
  const span = clip ? [clip.start, clip.end] : [0, replay.seconds];
  playback = new Playback(replay, floor, span, () => rememberPlace(place));
  playback.choose(replay.byName.get(asked.get("player") ?? clip?.player));
  const time = parseFloat(asked.get("t"));
  if (!Number.isNaN(time)) playback.seek(time);
  else if (!matchMedia("(prefers-reduced-motion: reduce)").matches) playback.play();
  clearTimeout(addressTimer);
  return null;
}

// A match that was still being played may have ended since. If it is open, it goes on in place.
async function lookForEndings() {
  try {
    for (const match of menu.matches) if (match.complete === false) await menu.describe(match);
    if (playback && loaded.match.complete && !loaded.complete) {
      const { time, chosen, playing } = playback;
      const player = chosen ? { player: chosen.name } : {};
      await (opening = visit(link({ match: loaded.match.name, t: time, ...player })));
      if (playing) playback?.play();
    }
  } catch {
    return; // The server has gone, which is said when a match is chosen.
  }
  setTimeout(lookForEndings, 2000);
}

function opened() {
  if (!playback) throw new Error("No match is open. Call await breakplay.open() first.");
  return playback;
}

// For scripts and tests; see docs/viewer.md.
window.breakplay = Object.freeze({
  async open(name) {
    if (name !== undefined) opening = visit(link({ match: name }));
    const problem = await opening;
    if (problem !== null) throw new Error(problem);
    opened().pause();
    const { seconds, players } = playback.replay;
    return { name: loaded.match.name, seconds, players: players.map((player) => player.name) };
  },
  seek(time) {
    if (!Number.isFinite(time)) throw new TypeError("seek takes a number of seconds.");
    opened().pause();
    playback.seek(time);
  },
  at(time = opened().time) {
    const players = opened()
      .replay.at(time)
      .map(({ player, team, pose, kills, deaths }) => {
        const {
          x = null,
          y = null,
          z = null,
          facing = null,
          heading = null,
          keys = null,
          alive = false,
        } = pose ?? {};
        return {
          name: player.name,
          team,
          present: pose !== null,
          alive,
          x,
          y,
          z,
          facing,
          heading,
          keys,
          kills,
          deaths,
        };
      });
    return { time, players };
  },
});

attachControls(() => playback);
addEventListener("hashchange", () => (opening = visit(location.hash)));
opening = visit(location.hash);
if (menu.served) lookForEndings();
