// All the text on the page. Names and chat only ever become text nodes.

const COLOURS = ["#4cc2ff", "#ff7a59", "#7ddc6b", "#ffd24a", "#d38bff"];
const MOST_LINES = 200;
const colours = new Map();
let scoresShown = "";
let playing = false;

export const byId = (id) => document.getElementById(id);
export const colourOf = (name) => colours.get(name) ?? "#93a0b0";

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

function shareColours(tanks) {
  for (const name of colours.keys()) {
    if (!tanks.some((tank) => tank.name === name)) colours.delete(name);
  }
  for (const { name } of tanks) {
    const used = [...colours.values()];
    if (!colours.has(name)) colours.set(name, COLOURS.find((colour) => !used.includes(colour)));
  }
}

function showScores(tanks, me) {
  const ranked = [...tanks].sort((a, b) => b.kills - a.kills || a.deaths - b.deaths);
  const summary = JSON.stringify([me, ranked.map((tank) => [tank.name, tank.kills, tank.deaths])]);
  if (summary === scoresShown) return;
  scoresShown = summary;
  const rows = ranked.map(({ name, bot, kills, deaths }) => {
    const who = element("td", named(name), bot ? element("small", "bot") : "");
    const row = element("tr", who, element("td", kills), element("td", deaths));
    row.classList.toggle("me", name === me);
    return row;
  });
  byId("scores").tBodies[0].replaceChildren(...rows);
}

function showNews({ kind, player, other, text }) {
  if (kind === "chat") addLine(named(player), ": ", text);
  else if (kind === "join") notice(named(player), " joined");
  else if (kind === "leave") notice(named(player), " left");
  else if (kind === "score") {
    const feed = byId("feed");
    feed.prepend(element("li", named(player), " destroyed ", named(other)));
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
  else banner();
}

export function show(state, me) {
  shareColours(state.tanks);
  showScores(state.tanks, me);
  if (state.playing && !playing) byId("feed").replaceChildren();
  playing = state.playing;
  state.news.forEach(showNews);
  showBanner(state, me);
  const left = Math.ceil(state.left);
  const clock = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  setText(byId("clock"), state.tanks.length ? clock : "");
}
