// What the game is waiting for in real time. The clock stands still until it has all arrived,
// so that a slow disk or a busy machine does not change a run.

function watchLoads(win, note) {
  const pending = new Set();

  function after(owner, name, hook) {
    const real = owner?.[name];
    if (!real) return;
    owner[name] = function (...given) {
      return hook(real.apply(this, given), this, given);
    };
  }

  function untilSettled(promise, _, [what]) {
    const load = { over: () => false };
    pending.add(load);
    return promise.then(
      (value) => (pending.delete(load), value),
      (error) => {
        pending.delete(load);
        if (error?.message === "Failed to fetch") note(what?.url ?? what);
        throw error;
      },
    );
  }

  // `over` is for the cases in which none of the events comes.
  function untilEvent(target, types, over = () => false) {
    const load = { over };
    pending.add(load);
    for (const type of types) {
      listen.call(target, type, () => pending.delete(load), { once: true });
    }
  }

  const listen = win.EventTarget.prototype.addEventListener;
  const bodies = ["json", "text", "arrayBuffer", "blob", "bytes"];
  for (const [owner, names] of [
    [win, ["fetch", "createImageBitmap"]],
    [win.Response.prototype, bodies],
    [win.Blob.prototype, bodies],
    [win.HTMLImageElement.prototype, ["decode"]],
    [win.FontFace.prototype, ["load"]],
    [win.document.fonts, ["load"]],
    [win.WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"]],
  ]) {
    for (const name of names) after(owner, name, untilSettled);
  }
  after(win.BaseAudioContext.prototype, "decodeAudioData", (promise, _, given) => {
    const watched = untilSettled(promise, _, given);
    if (given[2]) watched.catch(() => {}); // The game has an error callback.
    return watched;
  });
  after(win.XMLHttpRequest.prototype, "send", (_, request) => {
    untilEvent(request, ["loadend"], () => request.readyState % 4 === 0);
  });
  after(win.IDBFactory.prototype, "open", (request) => {
    untilEvent(request, ["success", "error", "blocked"]);
    return request;
  });
  after(win.IDBDatabase.prototype, "transaction", (transaction) => {
    untilEvent(transaction, ["complete", "abort"]);
    return transaction;
  });

  function onSource(prototype, hook) {
    const { get, set } = Object.getOwnPropertyDescriptor(prototype, "src");
    Object.defineProperty(prototype, "src", {
      get,
      set(value) {
        set.call(this, value);
        hook(this);
      },
    });
    after(prototype, "setAttribute", (_, element, [name]) => {
      if (name === "src") hook(element);
    });
  }
  onSource(win.HTMLImageElement.prototype, (image) => {
    if (image.loading !== "lazy") untilEvent(image, ["load", "error"], () => !image.src);
  });
  onSource(win.HTMLScriptElement.prototype, (script) => {
    untilEvent(script, ["load", "error"], () => !script.isConnected);
  });

  // A sound is waited for only if the game waits for it.
  const media = win.HTMLMediaElement.prototype;
  function awaitSound(sound, type) {
    if (!/^(canplay|canplaythrough|loadeddata|loadedmetadata)$/.test(type)) return;
    if (sound.readyState === sound.HAVE_ENOUGH_DATA) return;
    const idle = () => sound.error || sound.preload === "none" || !(sound.src || sound.currentSrc);
    untilEvent(sound, [type, "error"], idle);
  }
  after(media, "addEventListener", (_, sound, [type]) => awaitSound(sound, type));

  return {
    busy() {
      for (const load of pending) if (load.over()) pending.delete(load);
      return pending.size > 0;
    },
    giveUp: () => pending.clear(),
  };
}
