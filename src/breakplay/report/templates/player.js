"use strict";

const REST_SECONDS = 1.2;

// A track is a list of [step, value] in order. A value holds until the next one.
function valueAt(track, step) {
  let low = 0;
  let high = track.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (track[middle][0] <= step) low = middle;
    else high = middle;
  }
  return track.length ? track[low][1] : "";
}

function attachPlayer(scene) {
  const find = (selector) => scene.querySelector(selector);
  const run = JSON.parse(find("script").textContent);
  const [toggle, slider] = [find(".toggle"), find("input")];
  const pictures = scene.querySelectorAll("img");
  const readings = scene.querySelectorAll(".reading");
  const lines = [...scene.parentElement.querySelectorAll(".plan li")];
  const start = Math.min(run.start ?? 0, run.steps);
  const runUp = Math.max(0, start - run.speed); // Play begins a second before it.
  let position = start;
  let shown = null;
  let request = null;
  // Until someone takes the controls, a film plays while it is in view. A comparison waits.
  let automatic = pictures.length && run.start === null && !matchMedia("(prefers-reduced-motion: reduce)").matches;

  function draw() {
    const step = Math.min(Math.floor(position), run.steps);
    if (step === shown) return;
    shown = step;
    pictures.forEach((picture, i) => {
      const frame = valueAt(run.films[i], step);
      if (picture.src !== frame) picture.src = frame;
    });
    slider.value = step;
    scene.style.setProperty("--at", `${(100 * step) / run.span}%`);
    find(".input").textContent = valueAt(run.inputs, step);
    const seconds = run.realTime ? `${(step / run.speed).toFixed(run.speed > 15 ? 2 : 1)} s · ` : "";
    find(".time").textContent = `${seconds}step ${step} of ${run.steps}`;
    const firing = valueAt(run.rules, step).split(" ");
    for (const line of lines) line.classList.toggle("firing", firing.includes(line.dataset.line));
    const texts = lines.filter((line) => line.matches(".firing")).map((line) => line.textContent);
    if (lines.length) find(".rule").textContent = find(".rule").title = texts.join(" ");
    run.values.forEach((tracks, i) => {
      const texts = tracks.map((track) => valueAt(track, step) || "missing");
      readings[i].textContent = [...new Set(texts)].join(" → ");
    });
  }

  function pause() {
    cancelAnimationFrame(request);
    request = null;
    toggle.textContent = "Play";
  }

  function play() {
    if (request !== null) return;
    if (position >= run.steps || position === start) position = runUp;
    toggle.textContent = "Pause";
    let before = null;
    request = requestAnimationFrame(function tick(now) {
      position += ((now - (before ?? now)) / 1000) * run.speed;
      before = now;
      if (position > run.steps + REST_SECONDS * run.speed) position = runUp;
      draw();
      request = requestAnimationFrame(tick);
    });
  }

  function seek(step) {
    automatic = false;
    pause();
    position = Math.max(0, Math.min(Math.round(step), run.steps));
    draw();
  }

  toggle.addEventListener("click", () => {
    automatic = false;
    if (request === null) play();
    else pause();
  });
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  for (const track of scene.querySelectorAll(".track")) {
    const follow = (event) => {
      const box = track.getBoundingClientRect();
      seek(((event.clientX - box.left) / box.width) * run.span);
    };
    track.addEventListener("click", follow);
    track.addEventListener("pointermove", (event) => event.buttons === 1 && follow(event));
  }
  new IntersectionObserver((entries) => {
    if (automatic && entries.at(-1).isIntersecting) play();
    else if (automatic) pause();
  }).observe(find(".stage"));

  if (run.start !== null) {
    scene.style.setProperty("--first", `${(100 * start) / run.span}%`);
    scene.classList.add("parted");
  }

  find(".controls").hidden = false;
  scene.classList.add("live");
  draw();
}

document.querySelectorAll(".scene:has(.stage)").forEach(attachPlayer);
