// Keys and the mouse: as events made in the page, or as commands for Chromium to make them.

function hands(win, inputs) {
  const places = new Map(); // Where each click came down.
  let held = [], hovered = null;

  const down = (name) => held.some((index) => inputs[index].key === name);
  const keyOf = (input) => (down("Shift") && input.shifted) || input.key;
  const textOf = (key) => (key === "Enter" ? "\r" : key.length > 1 || down("Control") ? "" : key);
  const common = () => ({
    bubbles: true, cancelable: true, composed: true, view: win,
    altKey: down("Alt"), ctrlKey: down("Control"), shiftKey: down("Shift"),
  });

  // Yields each input that goes up or comes down, on the way to holding `wanted`.
  function* changes(wanted) {
    for (const index of held.filter((one) => !wanted.includes(one)).reverse()) {
      held = held.filter((one) => one !== index);
      yield [inputs[index], false];
    }
    for (const index of wanted) {
      if (held.includes(index)) continue;
      held.push(index);
      yield [inputs[index], true];
    }
  }

  // Nothing, if the element is not on the screen: a player could not click it either.
  function place(input, pressed) {
    if (!pressed) return places.get(input);
    let point = input;
    if (input.selector) {
      const box = win.document.querySelector(input.selector)?.getBoundingClientRect();
      point = box?.width ? { x: box.x + box.width / 2, y: box.y + box.height / 2 } : null;
    }
    const target = point && win.document.elementFromPoint(point.x, point.y);
    places.set(input, target && { x: point.x, y: point.y, target });
    return places.get(input);
  }

  function* keyEvents(input, pressed) {
    const key = keyOf(input);
    const send = (type, number, charCode = 0) =>
      (win.document.activeElement ?? win.document).dispatchEvent(new win.KeyboardEvent(type, {
        ...common(), key, code: input.code, location: input.location,
        keyCode: number, which: number, charCode,
      }));
    let typed = pressed && textOf(key).charCodeAt(0);
    yield () => send(pressed ? "keydown" : "keyup", input.number) || (typed = 0);
    if (typed) yield () => send("keypress", typed, typed);
  }

  // The pointer leaves one element and enters another, with those around each.
  function* crossings(target, send) {
    const left = hovered?.isConnected ? hovered : null;
    hovered = target;
    const around = (element, other) =>
      element && !element.contains(other) ? [element, ...around(element.parentElement, other)] : [];
    const quiet = { bubbles: false, cancelable: false, composed: false };
    for (const device of ["pointer", "mouse"]) {
      if (left) yield send(left, `${device}out`, { relatedTarget: target });
      for (const element of around(left, target)) {
        yield send(element, `${device}leave`, { ...quiet, relatedTarget: target });
      }
      yield send(target, `${device}over`, { relatedTarget: left });
      for (const element of around(target, left).reverse()) {
        yield send(element, `${device}enter`, { ...quiet, relatedTarget: left });
      }
    }
  }

  function* mouseEvents(input, pressed) {
    const point = place(input, pressed);
    const target = point && win.document.elementFromPoint(point.x, point.y);
    if (!target || target.closest(":disabled")) return;
    const send = (element, type, fields) => () => {
      const Kind = type.startsWith("mouse") ? win.MouseEvent : win.PointerEvent;
      element.dispatchEvent(new Kind(type, {
        ...common(), clientX: point.x, clientY: point.y, buttons: +type.endsWith("down"),
        pointerId: 1, pointerType: "mouse", isPrimary: true, ...fields,
      }));
    };
    if (target !== hovered) yield* crossings(target, send);
    const types = pressed
      ? ["pointermove", "mousemove", "pointerdown", "mousedown"]
      : ["pointerup", "mouseup", ...(point.target === target ? ["click"] : [])];
    for (const type of types) yield send(target, type, { detail: +!type.endsWith("move") });
    if (pressed) yield () => target.focus?.({ preventScroll: true });
  }

  return {
    // Yields a function for each event.
    *events(wanted) {
      for (const [input, pressed] of changes(wanted)) {
        yield* (input.code ? keyEvents : mouseEvents)(input, pressed);
      }
    },

    *commands(wanted) {
      for (const [input, pressed] of changes(wanted)) {
        const flags = down("Alt") + 2 * down("Control") + 8 * down("Shift");
        if (input.code) {
          const key = keyOf(input);
          yield ["Input.dispatchKeyEvent", {
            type: pressed ? "keyDown" : "keyUp", key, code: input.code, modifiers: flags,
            windowsVirtualKeyCode: input.number, text: pressed ? textOf(key) : "",
            location: input.location % 3, isKeypad: input.location === 3,
          }];
          continue;
        }
        const point = place(input, pressed);
        if (!point) continue;
        const at = { x: point.x, y: point.y, modifiers: flags };
        if (pressed) yield ["Input.dispatchMouseEvent", { ...at, type: "mouseMoved" }];
        const type = pressed ? "mousePressed" : "mouseReleased";
        yield ["Input.dispatchMouseEvent", { ...at, type, button: "left", clickCount: 1 }];
      }
    },
  };
}
