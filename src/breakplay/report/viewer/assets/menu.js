// The lists of matches and clips, and where a match's bytes come from: this file, or the server.

const link = (values) => `#${new URLSearchParams(values)}`;

async function ask(what, name) {
  const answer = await fetch(`${what}?${new URLSearchParams({ name })}`).catch(() => {
    throw new Error("The viewer's server does not answer. Is breakplay view still running?");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer;
}

function facts({ players, seconds, kills }) {
  if (!players) return "";
  return [counted(players.length, "player"), clock(seconds), counted(kills, "kill")].join(" · ");
}

class Menu {
  rows = new Map();

  constructor({ matches, clips, served }) {
    Object.assign(this, { matches, clips, served });
    find("menu").hidden = matches.length + clips.length < 2;
    find("clips").parentElement.hidden = clips.length === 0;
    this.#list("matches", matches, ({ name }) => link({ match: name }));
    this.#list("clips", clips, (clip, index) => link({ clip: index + 1 }));
    for (const match of matches) this.#fill(match, facts(match), marks(match));
    for (const clip of clips)
      this.#fill(clip, `${clip.match} · ${clock(clip.start)} to ${clock(clip.end)}`, []);
    if (served) this.#describeWhenSeen();
  }

  #list(id, entries, address) {
    entries.forEach((entry, index) => {
      this.rows.set(entry, Object.assign(element("a"), { href: address(entry, index) }));
      find(id).append(element("li", "", this.rows.get(entry)));
    });
  }

  #fill(entry, details, badges) {
    const title = element("b", "", element("bdi", "", entry.name));
    const row = this.rows.get(entry);
    row.title = entry.error ?? entry.name;
    row.replaceChildren(title, element("span", "quiet", details), ...badges);
  }

  // A folder may hold thousands, so the server reads only those in sight, one at a time.
  #describeWhenSeen() {
    let queue = Promise.resolve();
    for (const match of this.matches) {
      const watcher = new IntersectionObserver((changes) => {
        if (!changes.at(-1).isIntersecting) return;
        watcher.disconnect();
        // If the server has gone, that is said when the match is chosen.
        queue = queue.then(() => this.describe(match)).catch(() => {});
      });
      watcher.observe(this.rows.get(match));
    }
  }

  async describe(match) {
    if (!this.served) return;
    const summary = await (await ask("summary", match.name)).json();
    Object.assign(match, { error: undefined }, summary);
    this.#fill(match, facts(match), marks(match));
  }

  async firstReadable() {
    for (const match of this.matches) {
      await this.describe(match);
      if (!match.error) return match;
    }
    return this.matches[0];
  }

  async bytesOf(match) {
    if (this.served) return (await ask("match", match.name)).arrayBuffer();
    const text = atob(find(`match-${this.matches.indexOf(match)}`).textContent);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    return bytes;
  }

  mark(current) {
    for (const [entry, row] of this.rows) row.setAttribute("aria-current", entry === current);
    const row = this.rows.get(current);
    const list = row?.closest("ul");
    if (!row) return;
    list.scrollTop = clamp(
      list.scrollTop,
      row.offsetTop + row.offsetHeight - list.clientHeight,
      row.offsetTop,
    );
    list.scrollLeft = clamp(
      list.scrollLeft,
      row.offsetLeft + row.offsetWidth - list.clientWidth,
      row.offsetLeft,
    );
  }
}
