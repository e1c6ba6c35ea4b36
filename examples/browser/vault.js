// Vault: the gold lies behind a gate that never opens. Arrows walk, and Space rolls.
// The planted fault: a roll looks only at where it ends, so it can pass through the gate.
// Load the page as index.html?patched for the game without it.

const PATCHED = location.search.includes("patched");
const GATE = { left: 300, right: 312 };
const GOLD = 420, RADIUS = 8, SPEED = 0.15, ROLL = 44, REST = 600;

let player, gold, last;

const held = new Set();
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("keydown", (event) => {
  held.add(event.code);
  if (event.code === "Space" && player.rested) roll();
});

function blocked(from, to) {
  return Math.max(from, to) + RADIUS > GATE.left && Math.min(from, to) - RADIUS < GATE.right;
}

function moveTo(x) {
  player.x = Math.min(Math.max(x, RADIUS), 480 - RADIUS);
  if (Math.abs(player.x - GOLD) < 2 * RADIUS) gold = 100;
}

function roll() {
  const end = player.x + player.facing * ROLL;
  if (!blocked(PATCHED ? player.x : end, end)) moveTo(end);
  player.rested = false;
  setTimeout(() => (player.rested = true), REST);
}

function walk(milliseconds) {
  const way = held.has("ArrowRight") - held.has("ArrowLeft");
  const end = player.x + way * SPEED * milliseconds;
  if (way) player.facing = way;
  if (!blocked(player.x, end)) moveTo(end);
}

const pen = document.querySelector("canvas").getContext("2d");

function draw() {
  const box = (colour, ...place) => {
    pen.fillStyle = colour;
    pen.fillRect(...place);
  };
  box("#1c2230", 0, 0, 480, 200);
  box("#3a4358", 0, 160, 480, 40);
  box("#9aa5b8", GATE.left, 0, GATE.right - GATE.left, 160);
  if (!gold) box("#f2c14e", GOLD - 8, 148, 16, 12);
  box(player.rested ? "#5bc0eb" : "#35708a", player.x - RADIUS, 136, 2 * RADIUS, 24);
  pen.fillStyle = "#fff";
  pen.font = "16px sans-serif";
  pen.fillText(`Gold: ${gold}`, 12, 24);
}

function frame(now) {
  walk(Math.min(now - last, 50));
  last = now;
  draw();
  requestAnimationFrame(frame);
}

function newGame() {
  player = { x: 30 + Math.random() * 20, facing: 1, rested: true };
  gold = 0;
  last = performance.now();
  requestAnimationFrame(frame);
}

newGame();
