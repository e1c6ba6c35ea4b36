// Joins the parts to the server. The server decides everything; this page only sends input.

import { Controls } from "./controls.js";
import { Field } from "./field.js";
import { banner, byId, catchUp, colourOf, notice, show } from "./hud.js";
import { Timeline } from "./timeline.js";

const [CLOSED, REFUSED] = [1000, 1008]; // Close codes after which we do not try again.
const AIM_GAP = 15; // Milliseconds between aims, at least.
const HEARTBEAT = 500;
const PATIENCE = 5000;

// These outlive a reload of this tab, so the player keeps their seat, tank and score.
const kept = (name) => sessionStorage.getItem(`${name} ${location.search}`);
const keep = (name, value) => sessionStorage.setItem(`${name} ${location.search}`, value);
if (!kept("key")) keep("key", crypto.getRandomValues(new Uint32Array(4)).join("-"));

const field = new Field(byId("field"), colourOf);
const controls = new Controls(byId("field"), sendInput);
let socket, timeline;
let me = null;
let aim = null;
let sentAt = 0;
let heardAt = 0;
let failures = 0;

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function sendInput() {
  sentAt = performance.now();
  send({ type: "input", keys: controls.keys, aim });
}

function seat(name, refusal = "") {
  me = name;
  byId("line").disabled = name === null;
  byId("refusal").textContent = refusal;
  showCard(name === null && (refusal !== "" || !kept("watching")));
}

function showCard(open) {
  byId("join").hidden = !open;
  byId("play").hidden = open || me !== null;
  if (open) byId("nickname").focus();
  else if (document.activeElement.form === byId("join")) document.activeElement.blur();
}

function watch(only) {
  keep("watching", only ? "yes" : "");
  if (only) keep("name", "");
  showCard(!only);
}

const handlers = {
  hello({ rate, kills, map, said }) {
    failures = 0;
    catchUp(said);
    timeline = new Timeline(rate);
    field.setMap(map);
    byId("goal").textContent = `First to ${kills}`;
    if (kept("name")) send({ type: "join", name: kept("name"), key: kept("key") });
    else seat(null);
  },
  joined({ text }) {
    keep("name", text);
    seat(text);
  },
  refused: ({ text }) => seat(null, text),
  notice: ({ text }) => notice(text),
  state(state) {
    timeline.add(state, heardAt);
    show(state, me);
    // Not on a timer: browsers slow those down in a hidden tab, and the server would hang up.
    if (heardAt - sentAt > HEARTBEAT) sendInput();
  },
};

function connect() {
  socket = new WebSocket(new URL(`ws${location.search}`, location.href.replace(/^http/, "ws")));
  heardAt = performance.now();
  socket.onmessage = ({ data }) => {
    heardAt = performance.now();
    const message = JSON.parse(data);
    handlers[message.type](message);
  };
  socket.onclose = disconnected;
}

async function disconnected({ code, reason }) {
  socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
  byId("join").hidden = byId("play").hidden = byId("line").disabled = true;
  if (code === CLOSED || code === REFUSED) {
    const banished = code === REFUSED || byId("banner").hidden;
    banner(banished ? "Disconnected" : byId("banner").firstChild.textContent, reason);
    return;
  }
  banner("Connection lost", `${reason} Reconnecting…`);
  // A refused WebSocket does not say why. The page's own address does.
  const signal = AbortSignal.timeout(PATIENCE);
  const answer = await fetch(location.href, { signal }).catch(() => null);
  if (answer?.status === 403) banner("Disconnected", await answer.text());
  else setTimeout(connect, Math.min(PATIENCE, 300 * 2 ** failures++));
}

function frame(time) {
  requestAnimationFrame(frame);
  const scene = timeline?.at(time);
  if (!scene) return;
  field.draw(scene, me, time);
  const mine = scene.tanks.find((tank) => tank.name === me);
  if (!mine || performance.now() - sentAt < AIM_GAP) return;
  let wanted = mine.rotation; // Without a mouse, the turret follows the hull.
  if (controls.pointer) {
    const { x, y } = field.toMap(...controls.pointer);
    wanted = (Math.atan2(y - mine.y, x - mine.x) * 180) / Math.PI;
  }
  wanted = (Math.round(wanted * 8) / 8) % 360;
  if (wanted !== aim) {
    aim = wanted;
    sendInput();
  }
}

byId("join").addEventListener("submit", (event) => {
  event.preventDefault();
  send({ type: "join", name: byId("nickname").value, key: kept("key") });
});
byId("watch").addEventListener("click", () => watch(true));
byId("play").addEventListener("click", () => watch(false));
byId("chat").addEventListener("submit", (event) => {
  event.preventDefault();
  if (byId("line").value) send({ type: "chat", text: byId("line").value });
  byId("line").value = "";
  byId("line").blur();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") byId("line").blur();
  if (event.key === "Escape" && !byId("join").hidden) watch(true);
  if (event.key === "Enter" && event.target === document.body) {
    event.preventDefault();
    byId("line").focus();
  }
});
// A pulled cable closes nothing: the socket just goes quiet.
setInterval(() => {
  if (socket && performance.now() - heardAt > PATIENCE) disconnected({ reason: "" });
}, 1000);

connect();
requestAnimationFrame(frame);
