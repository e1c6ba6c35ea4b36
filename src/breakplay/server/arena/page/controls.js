// The keyboard and the mouse. Keys go by their place, so WASD works on any layout.

const [SHOT, LEFT, RIGHT, UP, DOWN] = [1, 2, 4, 8, 16];
const BITS = {
  Mouse: SHOT, Space: SHOT,
  KeyA: LEFT, ArrowLeft: LEFT, KeyD: RIGHT, ArrowRight: RIGHT,
  KeyW: UP, ArrowUp: UP, KeyS: DOWN, ArrowDown: DOWN,
};

export class Controls {
  #held = new Set();
  pointer = null;

  constructor(canvas, onChange) {
    const set = (code, down) => {
      if (!(code in BITS) || this.#held.has(code) === down) return;
      if (down) this.#held.add(code);
      else this.#held.delete(code);
      onChange();
    };
    // A key that is let go while the page has no focus sends no event.
    const release = () => [...this.#held].forEach((code) => set(code, false));
    const point = (event) => (this.pointer = [event.clientX, event.clientY]);
    addEventListener("keydown", (event) => {
      if (event.target !== document.body || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.code in BITS) event.preventDefault();
      set(event.code, true);
    });
    addEventListener("keyup", (event) => set(event.code, false));
    addEventListener("pointermove", point);
    canvas.addEventListener("pointerdown", (event) => {
      point(event);
      if (event.button === 0) set("Mouse", true);
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => set("Mouse", false));
    for (const name of ["blur", "focusin"]) addEventListener(name, release);
  }

  get keys() {
    return [...this.#held].reduce((keys, code) => keys | BITS[code], 0);
  }
}
