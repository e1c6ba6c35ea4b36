// The spec's expressions: their values as text for Python, and a guess at some where it has none.

const MOST_ITEMS = 10000;
const MOST_DEPTH = 6;
const MOST_GUESSES = 40;

// In the game's own global scope, where its top-level `let` and `const` can be seen.
function compile(win, text) {
  return new win.Function(`return (${text.replace(/;\s*$/, "")}\n)`);
}

class Problem extends Error {} // A mistake in the spec, and not a crash of the game.

function evaluate(run, option, work) {
  run.evaluating = option;
  try {
    return work();
  } catch (error) {
    const name = error?.name && error.name !== "Error" ? `${error.name}: ` : "";
    throw new Problem(`option ${option} failed: ${name}${brief(error?.message ?? error)}.`);
  } finally {
    run.evaluating = "";
  }
}

// Returns a function that adds a row of state, reward and done to the run, and returns done.
function reader(run, settings, values) {
  const compiled = (option, text) => text && evaluate(run, option, () => compile(run.win, text));
  const reward = compiled("reward", settings.reward);
  const done = compiled("done", settings.done);
  const parts = Object.entries(values).map(([name, text]) => {
    const value = compiled(`values.${name}`, text);
    const write = () => {
      const now = value();
      return now === undefined ? "" : `"${name}":${encode(now)}`;
    };
    return () => {
      try {
        return evaluate(run, `values.${name}`, write);
      } catch (problem) {
        if (settings.guessed) return "";
        throw problem;
      }
    };
  });
  const points = () => {
    const number = reward();
    if (Number.isFinite(number) || typeof number === "boolean") return +number;
    throw new Error(`it gave ${brief(number)}, and not a finite number`);
  };
  return (stepped) => {
    const state = parts.map((part) => part()).filter(Boolean);
    const gained = stepped && reward ? evaluate(run, "reward", points) : 0;
    const over = stepped && (run.left || (done && evaluate(run, "done", done)));
    run.rows.push(`[{${state}},${gained},${Boolean(over)}]`);
    return over;
  };
}

// JSON, but with NaN and Infinity, which Python reads and which a hunt may well be looking for.
function encode(whole) {
  let items = 0;
  return (function write(value, depth) {
    if (typeof value === "number" || typeof value === "boolean") return String(value);
    if (typeof value === "bigint") return String(Number(value));
    if (typeof value === "string") return JSON.stringify(value.slice(0, 10000).toWellFormed());
    if (typeof value === "function" && !depth) throw new Error("it is a function. Call it");
    if (typeof value !== "object" || value === null) return "null";
    if (typeof value.then === "function") throw new Error("it is a promise, and not a value");
    const inner = (item) => {
      if (++items > MOST_ITEMS || depth >= MOST_DEPTH) {
        throw new Error(`it has over ${MOST_ITEMS} items or ${MOST_DEPTH} levels. Name a part`);
      }
      return write(item, depth + 1);
    };
    const pairs = value[Symbol.toStringTag] === "Map" ? [...value] : null;
    if (!pairs && value[Symbol.iterator]) return `[${Array.from(value, inner)}]`;
    const member = ([key, item]) => `${write(String(key))}:${inner(item)}`;
    return `{${(pairs ?? Object.entries(value)).map(member)}}`;
  })(whole, 0);
}

// The numbers, flags and words in these globals, and in the objects that they hold.
function guessValues(win, names) {
  const found = [];
  const seen = new Set([win]);
  const plain = (name) => /^[A-Za-z]\w*$/.test(name) && !/^[A-Z][A-Z\d_]+$/.test(name);
  const attempt = (path) => {
    try {
      return compile(win, path)();
    } catch {
      return undefined;
    }
  };
  let paths = names.filter(plain);
  for (let depth = 0; depth < 3; depth++) {
    paths = paths.slice(0, 1000).flatMap((path) => {
      const value = attempt(path);
      const word = typeof value === "string" && value.length <= 30;
      if (word || typeof value === "number" || typeof value === "boolean") found.push(path);
      if (Array.isArray(value)) found.push(`${path}.length`);
      if (Object.prototype.toString.call(value) !== "[object Object]" || seen.has(value)) return [];
      seen.add(value);
      return Object.keys(value).filter(plain).map((key) => `${path}.${key}`);
    });
  }
  const kept = found.slice(0, MOST_GUESSES);
  return Object.fromEntries(kept.map((path) => [path.replaceAll(".", "_"), path]));
}
