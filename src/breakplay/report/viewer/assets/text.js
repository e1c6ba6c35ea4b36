// Elements and words. A nickname or a chat line only ever becomes a text node.

const find = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

function clock(seconds, decimals = 0) {
  const ticks = Math.floor(Math.max(0, seconds) * 10 ** decimals + 1e-6) / 10 ** decimals;
  const rest = (ticks % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(ticks / 60)}:${rest}`;
}

// <bdi>, so that a right-to-left name cannot reorder the words around it.
function nameTag(replay, name) {
  const tag = element("bdi", "name", name ?? "someone");
  tag.title = name ?? "";
  tag.style.setProperty("--tone", replay.colourOf(name));
  return tag;
}

function describe(replay, { kind, actor, victim, text }) {
  const [who, whom] = [nameTag(replay, actor), nameTag(replay, victim)];
  const aside = text ? [" ", element("bdi", "quiet", text)] : [];
  if (kind === "chat") return [who, " ", element("bdi", "said", text)];
  if (kind === "kill") return [who, " killed ", whom, ...aside];
  if (kind === "teamkill") return [who, " killed teammate ", whom, ...aside];
  if (kind === "suicide") return [whom, " died", ...aside];
  const verb = kind === "join" ? "joined" : kind === "leave" ? "left" : kind;
  return [
    ...(actor === null ? [] : [who, " "]),
    element("bdi", "", verb),
    ...(victim === null ? [] : [" ", whom]),
    ...aside,
  ];
}

function marks(summary) {
  const mark = (words, tone) => element("span", `mark ${tone}`, words);
  if (summary.error) return [mark("cannot be opened", "bad")];
  const warnings = summary.warnings?.length;
  return [
    summary.complete === false && mark("incomplete", "warn"),
    summary.complete && warnings && mark(counted(warnings, "warning"), "warn"),
    summary.bot_played && mark("bot-played", "plain"),
  ].filter(Boolean);
}

// Gives a canvas as many pixels as it covers, and a context that draws in CSS pixels.
function fitted(canvas, width, height) {
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return pen;
}
