// Time and chance. In the game's window neither moves unless we move it.

// Returns a function that takes a seed.
function tameChance(win) {
  let a, b, c, d;
  const next = () => { // sfc32
    const t = (a + b + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + t) | 0;
    return t >>> 0;
  };
  win.Math.random = () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
  const real = win.Crypto.prototype.getRandomValues;
  win.Crypto.prototype.getRandomValues = function (array) {
    real.call(this, array); // For its errors.
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    bytes.set(bytes.map(next));
    return array;
  };
  win.Crypto.prototype.randomUUID = () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
      (digit === "x" ? next() & 15 : 8 + (next() & 3)).toString(16));
  return (words) => ([a, b, c, d] = words);
}

function getter(object, name, get) {
  Object.defineProperty(object, name, { get, configurable: true });
}

// An event keeps the time at which it was made. The browser's own get theirs as they set out,
// or at the latest when it is first read.
function stampEvents(win, time) {
  const stamps = new WeakMap();
  const stamped = (event) => (stamps.has(event) || stamps.set(event, time()), event);
  getter(win.Event.prototype, "timeStamp", function () {
    return stamps.get(stamped(this));
  });
  for (const name of ["Event", "CustomEvent", "KeyboardEvent", "MouseEvent", "PointerEvent"]) {
    win[name] = win[name].prototype.constructor = new Proxy(win[name], {
      construct: (...given) => stamped(Reflect.construct(...given)),
    });
  }
  const moves = ["down", "up", "move", "over", "out"];
  for (const type of [
    "keydown", "keypress", "keyup", "click", "message",
    ...moves.flatMap((move) => [`mouse${move}`, `pointer${move}`]),
  ]) {
    win.addEventListener(type, stamped, true);
  }
}

function stopClock(win, fps) {
  const timers = new Map();
  const painters = new Map();
  let epoch, now, frames, nesting, reads, lastId = 0;

  // A loop that waits for the clock would never end, so the clock creeps if it is watched.
  const read = () => (++reads > 10000 && reads % 100 === 0 ? ++now : now);
  const date = () => Math.floor(epoch + read());

  const RealDate = win.Date;
  RealDate.now = date;
  win.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (_, given, target) =>
      Reflect.construct(RealDate, given.length ? given : [date()], target),
    apply: () => new RealDate(date()).toString(),
  });
  win.Performance.prototype.now = read;
  getter(win.Performance.prototype, "timeOrigin", () => epoch);
  stampEvents(win, () => now);
  if (win.Temporal) {
    const { Instant, Now } = win.Temporal;
    const zoned = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
    Object.assign(Now, {
      instant: () => Instant.fromEpochMilliseconds(date()),
      zonedDateTimeISO: zoned,
      plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
      plainDateISO: (zone) => zoned(zone).toPlainDate(),
      plainTimeISO: (zone) => zoned(zone).toPlainTime(),
    });
  }
  getter(win.AnimationTimeline.prototype, "currentTime", () => now);
  getter(win.BaseAudioContext.prototype, "currentTime", () => now / 1000);

  const arm = (timer) => { // As HTML has it: deeply nested timers wait 4 ms at least.
    timer.due = now + Math.max(timer.delay, nesting > 5 ? 4 : 0);
    timer.nesting = nesting + 1;
  };
  const setTimer = (repeats) => (handler, delay, ...rest) => {
    const call = typeof handler === "function"
      ? () => handler.apply(win, rest)
      : () => (0, win.eval)(String(handler));
    const timer = { id: ++lastId, call, delay: delay | 0, repeats };
    arm(timer);
    timers.set(timer.id, timer);
    return timer.id;
  };
  const once = (win.setTimeout = setTimer(false));
  win.setInterval = setTimer(true);
  win.clearTimeout = win.clearInterval = win.cancelIdleCallback = (id) => void timers.delete(+id);
  const idle = { didTimeout: false, timeRemaining: () => Math.max(0, 10 - ++reads / 100) };
  win.requestIdleCallback = (call) => once(call, 1000 / fps, idle);
  win.requestAnimationFrame = win.webkitRequestAnimationFrame = (call) => {
    painters.set(++lastId, call);
    return lastId;
  };
  win.cancelAnimationFrame = win.webkitCancelAnimationFrame = (id) => void painters.delete(+id);

  function firstDue(end) {
    let first = null;
    for (const timer of timers.values()) {
      if (timer.due <= end && !(first && first.due <= timer.due)) first = timer;
    }
    return first;
  }

  function rewind(word) {
    // Games seed their own generators from the date, so each seed gets its own.
    epoch = Date.UTC(2025, 0, 1) + word * 7;
    now = frames = nesting = reads = 0;
    timers.clear();
    painters.clear();
  }

  // Plays one frame, and yields each callback that is due in it.
  function* frame() {
    frames = Math.max(frames + 1, Math.ceil((now * fps) / 1000));
    const end = (frames * 1000) / fps;
    for (let timer; (timer = firstDue(end)); ) {
      now = Math.max(now, timer.due);
      nesting = timer.nesting;
      reads = 0;
      if (timer.repeats) arm(timer);
      else timers.delete(timer.id);
      yield timer.call;
    }
    const time = (now = Math.max(now, end));
    nesting = reads = 0;
    for (const [id, call] of [...painters]) {
      if (painters.delete(id)) yield () => call.call(win, time);
    }
  }

  return { rewind, frame };
}
