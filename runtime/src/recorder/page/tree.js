// The left pane: the run as a tree of rows.

/** A word on how a row ended, and the class that colours it. */
function verdictOf(row) {
  if (row.blame.length) return ["blamed", "changed the results"];
  if (row.isSilenced) return ["silenced", "silenced"];
  if (row.failure) return ["failed", "failed"];
  return row.undoneBy ? ["undone", "rolled back"] : [];
}

class Tree {
  /** A row with more children than this, other than an outermost one, starts folded. */
  static MANY_CHILDREN = 40;

  constructor(recording, select) {
    Object.assign(this, { recording, select, hits: null });
    const { rows } = recording;
    this.folded = new Set(rows.filter((row) => row.depth > 0 && row.children.length > Tree.MANY_CHILDREN));
    const outermost = rows.filter((row) => row.depth === 0);
    this.totalMicros = outermost.reduce((sum, row) => sum + (row.micros ?? 0), 0);
    byId("tree").style.setProperty("--digits", `${rows.length}`.length);
    this.list = new LazyList(byId("tree"), 26, (row) => this.render(row));
    this.refresh();
  }

  /** Shows only `hits` and the rows around them, or with null, all rows that are not folded away. */
  filter(hits) {
    this.hits = hits && new Set(hits);
    this.refresh();
  }

  refresh() {
    const shown = new Set();
    for (const hit of this.hits ?? []) {
      for (let row = hit; row && !shown.has(row); row = row.parent) shown.add(row);
    }
    for (const row of this.hits ? [] : this.recording.rows) {
      if (!row.parent || (shown.has(row.parent) && !this.folded.has(row.parent))) shown.add(row);
    }
    this.list.show(this.recording.rows.filter((row) => shown.has(row)));
  }

  setFolded(row, isFolded) {
    if (isFolded) this.folded.add(row);
    else this.folded.delete(row);
    this.refresh();
    this.select(row);
  }

  /** The row that is shown before or after the chosen one. */
  neighbour(direction) {
    const { items } = this.list;
    const position = firstWhere(items, (row) => row.index >= this.chosen.index);
    return items[direction > 0 && items[position] !== this.chosen ? position : position + direction];
  }

  choose(chosen) {
    this.chosen = chosen;
    let wasHidden = false;
    for (let row = chosen.parent; row; row = row.parent) wasHidden = this.folded.delete(row) || wasHidden;
    if (wasHidden) this.refresh();
    byId("tree").querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", false);
    const position = this.list.items.indexOf(chosen);
    if (position < 0) return;
    this.list.elementAt(position).setAttribute("aria-selected", true);
    this.list.reveal(position, 0.5, 1);
    byId("tree").setAttribute("aria-activedescendant", `row-${chosen.index}`);
  }

  render(row) {
    const [verdict] = verdictOf(row);
    const isFolded = this.folded.has(row) && !this.hits;
    const twisty = element("span", "twisty", row.children.length && (isFolded ? "▸" : "▾"));
    const marks = { start: "▶", end: "■", rollback: "↩", blamed: "≠", silenced: "!", failed: "✕" };
    const mark = marks[verdict] ?? marks[row.kind] ?? (row.changes ? "●" : "○");
    const time = element("span", "time", ["step", "pass", "group"].includes(row.kind) && duration(row.micros));
    time.style.setProperty("--share", `${(100 * (row.micros ?? 0)) / (this.totalMicros || 1)}%`);

    const index = element("span", "index", `${row.index}`);
    const label = element("span", "label", element("span", "name", shortName(row)), " ", this.summary(row));
    const item = element("div", `row ${row.kind}`, index, twisty, element("span", `mark ${verdict ?? ""}`, mark), label, time);
    item.classList.toggle("changes", row.changes);
    item.classList.toggle("is-undone", Boolean(row.undoneBy));
    item.classList.toggle("context", Boolean(this.hits) && !this.hits.has(row));
    item.id = `row-${row.index}`;
    item.title = `Step ${row.index}: ${row.site.text || row.site.name}`;
    item.style.setProperty("--depth", Math.min(row.depth, 12));
    item.setAttribute("role", "treeitem");
    item.setAttribute("aria-level", row.depth + 1);
    item.setAttribute("aria-selected", row === this.chosen);
    if (row.children.length) item.setAttribute("aria-expanded", !isFolded);
    item.onclick = (event) =>
      event.target === twisty && row.children.length ? this.setFolded(row, !isFolded) : this.select(row);
    return item;
  }

  /** What the step's text has between its name and its types. */
  summary(row) {
    const text = withoutTypes(row.site.text ?? "");
    const start = text.indexOf(shortName(row)) + shortName(row).length;
    return element("span", "summary", text.slice(start).replace(/^"|\(%\w+: .*| \{ … \}.*/g, ""));
  }
}
