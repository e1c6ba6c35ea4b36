const SHADES = {
  visits: ["visits", "few to many visits"],
  deaths: ["deaths", "the redder, the more deaths"],
  steps: ["steps from the start", "near to far from the start"],
  foundAt: ["when it was found", "found early to late"],
};
const MOST_HOLDS_SHOWN = 300;

function tag(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function span(map, axis, place) {
  const [low, high] = [place, place + 1].map((edge) => Number((edge * map.cell[axis]).toPrecision(7)));
  return map.cell[axis] === 1 ? `${low}` : `${low} to ${high}`;
}

function describe(map, cell, box) {
  const where = map.position.flatMap((name, axis) => (name ? `${name} = ${span(map, axis, map.place[axis][cell])}` : []));
  const stage = map.stages[map.stage[cell]].map((value, part) => `${map.stageNames[part]} = ${value}`);
  const heading = tag("b", {}, `${[...where, ...stage].join(", ")}. `);
  if (map.flags[cell] & CLOSED) {
    box.replaceChildren(tag("p", {}, heading, "Only the earlier exploration got here."));
    return;
  }
  const [holds, steps, seed] = [holdsTo(map, cell), map.steps[cell], map.seeds[map.seed[map.route[cell]]]];
  const seconds = map.speed ? ` (${(steps / map.speed).toFixed(1)} s)` : "";
  const facts = `${counted(map.visits[cell], "visit")}, ${counted(map.deaths[cell], "death")}. ${counted(steps, "step")}${seconds} from the start, on seed ${seed}.`;
  box.replaceChildren(tag("p", {}, heading, facts));
  if (!steps) return;
  const words = holds.slice(0, MOST_HOLDS_SHOWN).map(([action, held]) => map.labels[action] + (held > 1 ? ` × ${held}` : ""));
  const more = holds.length > words.length ? `, and ${counted(holds.length - words.length, "more hold")}` : "";
  const save = () => {
    const actions = holds.flatMap(([action, held]) => Array(held).fill(map.actions[action]));
    const file = new Blob([`{"seed": ${seed}, "actions": [${actions.join(", ")}]}\n`], { type: "application/json" });
    tag("a", { href: URL.createObjectURL(file), download: "route.json" }).click();
  };
  box.append(
    tag("p", { className: "route" }, `${words.join(", ")}${more}.`),
    tag("p", {}, tag("button", { type: "button", onclick: save }, "Save this route"), " for ", tag("code", {}, "--start route.json")),
  );
}

function addControls(bar, map, view, choice) {
  const changed = (refits) => {
    view.arrange(choice);
    if (refits) view.fit();
    view.draw();
  };
  const menus = [];
  const menu = (name, options, get, set) => {
    const select = tag("select", {}, ...options.map(([, text]) => tag("option", {}, text)));
    select.onchange = () => changed(set(options[select.selectedIndex][0]));
    menus.push(() => (select.selectedIndex = options.findIndex(([value]) => value === get())));
    bar.append(tag("label", {}, `${name} `, select));
  };
  const shades = Object.entries(SHADES).map(([shade, [text]]) => [shade, text]);
  menu("Colour by", shades, () => choice.shade, (shade) => {
    choice.shade = shade;
    document.getElementById("shade").textContent = SHADES[shade][1];
  });
  const parts = map.stageNames.map((name, part) => [part, name, inOrder(map.stages.map((stage) => stage[part]))]);
  const varied = parts.filter(([, , values]) => values.length > 1);
  if (varied.length) {
    menu("Side by side", [[null, "nothing"], ...varied], () => choice.split, (part) => [(choice.split = part)]);
  }
  for (const [part, name, values] of varied) {
    const options = [[null, "any"], ...values.slice(0, 2000).map((value) => [value, value])];
    menu(name, options, () => choice.stage[part], (value) => {
      choice.stage[part] = value;
      return part === choice.split;
    });
  }
  if (map.up !== null) {
    const floors = [...new Set(map.place[map.up])].sort((a, b) => b - a).slice(0, 2000);
    const options = [[null, "all"], ...floors.map((floor) => [floor, span(map, map.up, floor)])];
    menu(`Floor (${map.position[map.up]})`, options, () => choice.floor, (floor) => void (choice.floor = floor));
  }
  const button = (text, act, title = text) => tag("button", { type: "button", title, ariaLabel: title, onclick: () => [act(), view.draw()] }, text);
  const flip = () => {
    choice.flips[1] = !choice.flips[1];
    changed();
  };
  bar.append(tag("span", {}, button("+", () => view.zoom(1.6), "Zoom in"), " ", button("−", () => view.zoom(1 / 1.6), "Zoom out"), " ", button("Fit", () => view.fit()), " ", button("Flip", flip, "Turn it upside down")));
  return () => {
    for (const show of menus) show();
    changed(true);
  };
}

function addGestures(canvas, view, select) {
  let pressed = null;
  canvas.onpointerdown = (event) => {
    pressed = { x: event.clientX, y: event.clientY, offset: view.offset };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!pressed) return;
    const [dx, dy] = [event.clientX - pressed.x, event.clientY - pressed.y];
    pressed.isDrag ||= Math.hypot(dx, dy) > 4;
    if (!pressed.isDrag) return;
    view.offset = [pressed.offset[0] + dx, pressed.offset[1] + dy];
    view.draw();
  };
  canvas.onpointercancel = () => (pressed = null);
  canvas.onpointerup = (event) => {
    if (pressed && !pressed.isDrag) select([event.offsetX, event.offsetY]);
    pressed = null;
  };
  canvas.addEventListener("wheel", (event) => {
    if (!(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    view.zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 100, 0.3)), [event.offsetX, event.offsetY]);
    view.draw();
  }, { passive: false });
  canvas.onkeydown = (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6 }[event.key];
    if (event.ctrlKey || event.metaKey || !(way || factor)) return;
    event.preventDefault();
    if (factor) view.zoom(factor);
    const from = view.selected >= 0 && view.isShown(view.selected) ? view.selected : view.map.stage.findIndex((_, cell) => view.isShown(cell));
    if (way && from >= 0) select(view.onScreen(view.pointOfCell(from).map((along, n) => along + way[n] * (from === view.selected))));
    view.draw();
  };
}

async function openMap(section) {
  const map = await unpackMap(section.dataset.map);
  const picture = map.picture && tag("img", { src: map.picture.source });
  await picture?.decode();
  const [canvas, box] = [section.querySelector("canvas"), section.querySelector("#cell")];
  const view = new MapCanvas(canvas, map, picture);
  const flips = picture ? [0, 1].map((n) => view.corners[n] > view.corners[n + 2]) : [false, map.up !== null];
  const choice = { stage: map.stageNames.map(() => null), split: picture ? null : map.split, floor: null, shade: "visits", flips };
  const refresh = addControls(section.querySelector(".controls"), map, view, choice);
  const select = (screen) => {
    const cell = view.cellAt(screen);
    if (cell >= 0) describe(map, (view.selected = cell), box);
    for (const [marker, point] of view.pins()) {
      const [x, y] = view.onScreen(point);
      if (Math.hypot(x - screen[0], y - screen[1]) > 10) continue;
      if (cell < 0) box.replaceChildren();
      box.prepend(tag("p", {}, tag("a", { href: `#${marker.anchor}` }, `${marker.label}: ${marker.title}`)));
    }
    view.draw();
  };
  addGestures(canvas, view, select);
  for (const marker of map.markers) {
    const button = document.getElementById(marker.anchor)?.querySelector(".locate");
    if (!button) continue;
    button.hidden = false;
    button.onclick = () => {
      Object.assign(choice, { stage: [...marker.stage], floor: null });
      refresh();
      const point = view.pins().find(([pinned]) => pinned === marker)?.[1];
      if (point) {
        view.centre(point);
        select(view.onScreen(point));
      }
      section.scrollIntoView();
    };
  }
  refresh();
  let width = canvas.clientWidth;
  new ResizeObserver(() => {
    if (width !== (width = canvas.clientWidth)) refresh();
  }).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => [view.paint(), view.draw()];
  section.dataset.ready = "";
}

if (document.getElementById("map")) openMap(document.getElementById("map"));
