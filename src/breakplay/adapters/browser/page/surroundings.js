// The parts of a browser that would block a run, outlive it, or fail only for want of a person.

function tame(win, run) {
  win.parent = win;
  win.alert = win.print = () => {};
  win.confirm = () => true;
  win.prompt = (_, offered = "") => String(offered);
  win.open = () => null;
  win.Document.prototype.hasFocus = () => true; // The frame gets it only once it has loaded.

  const granted = () => win.Promise.resolve();
  win.HTMLMediaElement.prototype.play = granted;
  win.Element.prototype.requestFullscreen = win.Element.prototype.requestPointerLock = granted;
  if (win.ServiceWorkerContainer) {
    win.ServiceWorkerContainer.prototype.register = () => new win.Promise(() => {});
  }

  for (const level of ["log", "info", "warn", "error", "debug"]) {
    win.console[level] = (...parts) => run.say(parts.map(brief).join(" "));
  }

  win.navigation.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    if (event.downloadRequest === null) run.left = event.destination.url;
  });

  // Clearing these takes calls from outside, which only the games that use them should pay for.
  for (const [owner, name] of [
    [win, "indexedDB"], [win, "caches"], [win, "cookieStore"], [win, "Worker"],
    [win, "SharedWorker"], [win, "webkitRequestFileSystem"], [win.Document.prototype, "cookie"],
    [win.Navigator.prototype, "storage"], [win.Navigator.prototype, "storageBuckets"],
  ]) {
    const real = Object.getOwnPropertyDescriptor(owner, name);
    if (!real) continue;
    Object.defineProperty(owner, name, {
      get() {
        run.stored = true;
        return real.get ? real.get.call(this) : real.value;
      },
      set(value) {
        run.stored = true;
        if (real.set) real.set.call(this, value);
        else if (!real.get) real.value = value;
      },
    });
  }
}

function brief(value) {
  try {
    return String(value).slice(0, 1000);
  } catch {
    return typeof value;
  }
}

// Most of a frame's time can go on pixels that nobody sees.
function skipPainting(win, skipping) {
  const canvas = win.CanvasRenderingContext2D.prototype;
  for (const name of [
    "drawImage", "fillRect", "strokeRect", "clearRect", "fill", "stroke", "fillText", "strokeText",
  ]) {
    const real = canvas[name];
    canvas[name] = function (...given) {
      if (!skipping()) real.apply(this, given);
    };
  }
}
