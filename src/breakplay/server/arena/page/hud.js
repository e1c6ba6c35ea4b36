// All the text on the page. Names and chat only ever become text nodes.

const COLOURS = ["#4cc2ff", "#ff7a59", "#7ddc6b", "#ffd24a", "#d38bff"];
const MOST_LINES = 200;
let colours = new Map();
let earlier = [];
let scoresShown = "";
let playing = false;

export const byId = (id) => document.getElementById(id);
export const colourOf = (name) => COLOURS[colours.get(name)] ?? "#93a0b0";

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function named(name) {
  const made = element("bdi", name);
  made.style.color = colourOf(name);
  return made;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function banner(title = "", detail = "") {
  byId("banner").hidden = !title;
  setText(byId("banner").firstChild, title);
  setText(byId("banner").lastChild, detail);
}

function addLine(...children) {
  const lines = byId("lines");
  const following = lines.scrollHeight - lines.scrollTop - lines.clientHeight < 40;
  const line = lines.appendChild(element("li", ...children));
  if (lines.children.length > MOST_LINES) lines.firstChild.remove();
  if (following) lines.scrollTop = lines.scrollHeight;
  return line;
}

export function notice(...children) {
  addLine(...children).className = "notice";
}

function showScores({ tanks, gone = [] }, me) {
  const players = [...tanks, ...gone.map((player) => ({ ...player, gone: true }))];
  players.sort((a, b) => b.kills - a.kills || a.deaths - b.deaths);
  const lines = players.map(({ name, bot, away, gone, kills, deaths }) => {
    const note = [bot && "bot", away && "away", gone && "left"].filter(Boolean).join(", ");
    return [name, note, kills, deaths, colourOf(name)];
  });
  const summary = JSON.stringify([me, lines]);
  if (summary === scoresShown) return;
  scoresShown = summary;
  const rows = lines.map(([name, note, kills, deaths]) => {
    const who = element("td", named(name), note ? element("small", note) : "");
    const row = element("tr", who, element("td", kills), element("td", deaths));
    row.classList.toggle("me", name === me);
    return row;
  });
  byId("scores").tBodies[0].replaceChildren(...rows);
}

// What was said before this page connected. It is shown once the colours are known.
export function catchUp(said) {
  byId("lines").replaceChildren();
  earlier = said;
}

function showNews({ kind, player, other, text }) {
  if (kind === "chat") addLine(named(player), ": ", text);
  else if (kind === "join") notice(named(player), " joined");
  else if (kind === "leave") notice(named(player), " left");
  else if (kind === "score") {
    const feed = byId("feed");
    feed.prepend(element("li", named(player), element("span", " destroyed "), named(other)));
    if (feed.children.length > 4) feed.lastChild.remove();
  }
}

function showBanner(state, me) {
  const mine = state.tanks.find((tank) => tank.name === me);
  if (!state.playing && state.tanks.length) {
    const winner = state.winner === me ? "You win" : `${state.winner} wins`;
    const next = state.next ? `Next match in ${Math.ceil(state.next)}` : "Join to start the next";
    banner(state.winner === null ? "No winner" : winner, next);
  } else if (mine && !mine.alive) banner("Destroyed", `Back in ${mine.respawn.toFixed(1)} s`);
  else if (!state.playing && byId("join").hidden) banner("No match yet", "It starts when someone joins");
  else banner();
}

export function show(state, me) {
  colours = new Map(state.colours);
  showScores(state, me);
  if (state.playing && !playing) byId("feed").replaceChildren();
  playing = state.playing;
  [...earlier.splice(0), ...state.news].forEach(showNews);
  showBanner(state, me);
  const left = Math.ceil(state.left);
  const clock = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  setText(byId("clock"), state.tanks.length ? clock : "");
}
