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
  const [picture, toggle, slider] = [find("img"), find(".toggle"), find("input")];
  const readings = scene.querySelectorAll(".reading");
  const lines = [...scene.parentElement.querySelectorAll(".plan li")];
  let position = 0;
  let shown = null;
  let request = null;
  // Until someone takes the controls, it plays while it is in view.
  let automatic = !matchMedia("(prefers-reduced-motion: reduce)").matches;

  function draw() {
    const step = Math.min(Math.floor(position), run.steps);
    if (step === shown) return;
    shown = step;
    const frame = valueAt(run.frames, step);
    if (picture.src !== frame) picture.src = frame;
    slider.value = step;
    scene.style.setProperty("--at", `${(100 * step) / run.span}%`);
    find(".input").textContent = find(".input").title = valueAt(run.inputs, step);
    const seconds = run.realTime ? `${(step / run.speed).toFixed(1)} s · ` : "";
    find(".time").textContent = `${seconds}step ${step} of ${run.steps}`;
    const firing = valueAt(run.rules, step).split(" ");
    for (const line of lines) line.classList.toggle("firing", firing.includes(line.dataset.line));
    const texts = lines.filter((line) => line.matches(".firing")).map((line) => line.textContent);
    if (lines.length) find(".rule").textContent = find(".rule").title = texts.join(" ");
    run.values.forEach((track, i) => (readings[i].textContent = valueAt(track, step)));
  }

  function pause() {
    cancelAnimationFrame(request);
    request = null;
    toggle.textContent = "Play";
  }

  function play() {
    if (request !== null) return;
    if (position >= run.steps) position = 0;
    toggle.textContent = "Pause";
    let before = null;
    request = requestAnimationFrame(function tick(now) {
      position += ((now - (before ?? now)) / 1000) * run.speed;
      before = now;
      if (position > run.steps + REST_SECONDS * run.speed) position = 0;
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
  }).observe(picture);

  find(".controls").hidden = false;
  scene.classList.add("live");
  draw();
}

document.querySelectorAll(".scene.filmed").forEach(attachPlayer);
