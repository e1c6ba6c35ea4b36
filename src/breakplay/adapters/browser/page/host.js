// What Python calls. The tab holds the game in a frame, because a new frame is a new world for
// the game at a fraction of the cost of a new page. Each method returns JSON.

const MOST_LINES = 20;
const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-pointer-lock";

// A turn of the event loop: promise jobs run, and rejections are reported.
const turn = () => scheduler.postTask(() => {});
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function clearStorage() {
  localStorage.clear();
  sessionStorage.clear();
}

function host(settings, address) {
  const root = document.body;
  for (const { selector } of settings.inputs) {
    try {
      if (selector) root.querySelector(selector);
    } catch {
      throw `"click ${selector}" holds neither a CSS selector nor a point such as 120,80.`;
    }
  }
  let run = null;

  function fail(error, source = "", message = "") {
    if (!run || run.fault) return;
    const thrown = typeof error?.message === "string";
    const name = thrown ? brief(error.name ?? "Error") : "uncaught value";
    message = brief(thrown ? error.message : error ?? message);
    if (settings.ignore.some((text) => `${name}: ${message}`.includes(text))) return;
    run.fault = { name, message, source, stack: String(error?.stack ?? "").slice(0, 20000) };
  }

  function unreachable(url) {
    if (URL.parse(url, address)?.origin === location.origin) return;
    run.say(`Could not load ${brief(url)}. Is its origin in the option origins?`);
  }

  function hearErrors(win) {
    win.addEventListener("unhandledrejection", (event) => fail(event.reason));
    win.addEventListener("error", (event) => {
      if (event.message === undefined) return unreachable(event.target.src ?? event.target.href);
      if (event.message.startsWith("ResizeObserver loop")) return; // A notice, and no exception.
      fail(event.error, `${event.filename}:${event.lineno}:${event.colno}`, event.message);
    }, true);
  }
  hearErrors(window);

  async function settle() {
    await turn();
    const deadline = performance.now() + settings.patience / 2;
    for (let turns = 0; run.loads.busy(); turns++) {
      if (performance.now() > deadline) run.loads.giveUp(); // Such as a long poll.
      await (turns < 3 ? turn() : pause(1));
    }
  }

  // Each in a task of its own, as a browser would call them.
  async function callAll(callbacks) {
    for (const callback of callbacks) {
      if (run.fault || run.left) return;
      queueMicrotask(callback); // If it throws, Chromium says where, even of what is no Error.
      await settle();
    }
  }

  const seconds = `${settings.patience / 2000} s`;

  async function untilReady() {
    const ready = evaluate(run, "ready", () => compile(run.win, settings.ready));
    const deadline = performance.now() + settings.patience / 2;
    for (let frames = 0, reason = ""; !run.fault && !run.left; frames++) {
      try {
        if (evaluate(run, "ready", ready)) return;
      } catch (problem) { // What it reads may not exist yet.
        reason = ` Last, ${problem.message}`;
      }
      if (performance.now() > deadline) {
        throw new Problem(`option ready did not become true in ${seconds}.${reason}`);
      }
      await callAll(run.clock.frame()); // For the games that load on a timer.
      if (frames > 10 * settings.fps) await pause(1);
    }
  }

  // If the script gives a promise, as import() does, the clock stands still until that settles.
  async function perform(option) {
    if (run.fault) return;
    let outcome = null;
    Promise.resolve(evaluate(run, option, () => (0, run.win.eval)(settings[option]))).then(
      () => (outcome = () => {}),
      (error) => (outcome = () => { throw error; }),
    );
    await settle();
    for (const end = performance.now() + settings.patience / 2; !outcome; await pause(1)) {
      if (performance.now() > end) throw new Problem(`option ${option} took over ${seconds}.`);
    }
    evaluate(run, option, outcome);
  }

  async function firstFrame() { // For a picture, and for the values that only the game's loop sets.
    await callAll(run.clock.frame());
    await turn();
  }

  async function loadPage() {
    await new Promise((resolve) => {
      run.element.onload = resolve;
      root.append(run.element);
    });
    if (!run.win) throw new Problem("the page refuses to load in a frame (X-Frame-Options).");
    run.win.focus();
    await settle();
    if (settings.ready) await untilReady();
    if (settings.setup) await perform("setup");
    await firstFrame();
    if (run.left) throw new Problem(`the page leaves for ${run.left} as it loads. Name that one.`);
  }

  async function restart(words) {
    clearStorage();
    run.seed(words);
    run.output.length = 0;
    run.drawn = true;
    await perform("restart");
    await firstFrame();
  }

  function sofar() {
    const { rows, fault, evaluating, output } = run;
    const rest = JSON.stringify({ fault, evaluating, output: fault || run.busy ? output : [] });
    return `{"rows":[${rows}],${rest.slice(1)}`;
  }

  async function reply(work) {
    run.busy = true;
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      run.fault ??= { problem: error.message };
    }
    run.busy = false;
    const text = sofar();
    run.rows = [];
    return text;
  }

  function newRun(words, stored) {
    const element = document.createElement("iframe");
    element.setAttribute("sandbox", SANDBOX);
    // Unseen until a picture is wanted, so that Chromium spends nothing on showing it.
    element.style = "position:fixed;inset:0;width:100vw;height:100vh;border:0;opacity:0";
    element.src = address;
    const output = [];
    const say = (line) => void (output.push(line.toWellFormed()) > MOST_LINES && output.shift());
    return { element, words, stored, output, say, rows: [], fault: null, drawn: true };
  }

  return {
    sofar,

    // Called in each new frame, before any script of the page.
    adopt(win) {
      if (run.win || win.frameElement !== run.element || win.document.URL === "about:blank") return;
      const own = run;
      run.win = win;
      const reseed = tameChance(win);
      run.clock = stopClock(win, settings.fps);
      run.seed = (words) => (reseed(words), own.clock.rewind(words[4]));
      run.seed(run.words);
      run.loads = watchLoads(win, unreachable);
      run.hands = hands(win, settings.inputs);
      tame(win, run);
      if (!settings.paint) skipPainting(win, () => !own.drawn);
      hearErrors(win);
    },

    // Lets go of the keys, for a restart. If anything has gone wrong, the page is not kept.
    async leave() {
      if (settings.restart && run?.read) {
        await callAll(run.hands.events([]));
        await turn();
      }
      const stored = Boolean(run?.stored);
      if (!settings.restart || !run?.read || run.fault || run.left) {
        run?.element.remove(); // Before storage is cleared, for the games that save as they unload.
        await turn();
        run = null;
      }
      return stored;
    },

    // With `online`, a server may set cookies that no script sees.
    async load(words, values, online, cleared) {
      if (!cleared && (await this.leave())) return '{"stored":true}';
      const fresh = !run;
      // A page that is kept for many runs must owe nothing to the seed of the first.
      if (fresh) run = newRun(settings.restart ? [1, 2, 3, 4, 5] : words, online);
      return reply(async () => {
        if (fresh) {
          clearStorage();
          await loadPage();
          run.read = reader(run, settings, values);
        }
        if (settings.restart) await restart(words);
        if (!run.fault && !settings.start.length) run.read(false);
      });
    },

    read: () => reply(() => run.read(false)),

    play: (steps, read, drawn) => reply(async () => {
      const deadline = performance.now() + settings.slice;
      run.drawn = drawn;
      for (const held of steps) {
        await callAll(run.hands.events(held));
        for (let frame = 0; frame < settings.frames; frame++) await callAll(run.clock.frame());
        await turn(); // A rejection is reported a turn after its promise jobs.
        if (run.fault) return;
        if (!read) run.rows.push("null");
        else if (run.read(true)) return;
        if (performance.now() > deadline) return;
      }
    }),

    commands: (held) => JSON.stringify([...run.hands.commands(held)]),

    show() {
      run.element.style.opacity = 1;
    },

    guess(declared) {
      const added = Object.keys(run.win).filter((name) => !(name in window));
      run.read = null; // So that the next run loads the page, and reads these.
      return JSON.stringify(guessValues(run.win, [...declared, ...added]));
    },
  };
}
