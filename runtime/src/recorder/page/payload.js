// The lower right pane: the payload before and after a row, with what its handles hold.

class PayloadView {
  static CONTEXT_LINES = 3;
  /** A shorter run of lines is not worth folding. */
  static SHORTEST_FOLD = 5;

  constructor(recording) {
    this.recording = recording;
    this.list = new LazyList(byId("payload"), 20, (item) => (item.folded ? this.renderFold(item) : this.renderLine(item)));
  }

  /** `view` is "diff", "before" or "after". */
  show(row, view, focused, query) {
    if (row !== this.row) {
      this.row = row;
      this.before = this.recording.textAt(row.before);
      this.after = row.after === row.before ? this.before : this.recording.textAt(row.after);
      this.number(this.before);
      this.number(this.after);
      this.diff = diffLines(this.before.lines, this.after.lines);
    }
    Object.assign(this, { view, query });
    const entries = view === "diff" ? this.diff : this.diff.filter((entry) => entry[view]);
    this.markHandles(focused ? [focused] : handlesOf(row));

    const isHit = (entry) => Boolean(query) && (entry.after ?? entry.before).text.toLowerCase().includes(query);
    const isHeld = (entry) => entry.holders.length > 0;
    const isMade = (entry) => entry.holders.some((handle) => handle.role === "produces");
    const isChange = (entry) => entry.sign !== "";
    const isWrittenHit = (entry) => isChange(entry) && isHit(entry);
    // The places to visit are of the first kind that there is.
    const kinds = focused ? [isHeld] : [isWrittenHit, isChange, isHit, isMade, isHeld];
    const isPlace = kinds.find((kind) => entries.some(kind)) ?? (() => false);
    const isNotable = (entry) => isChange(entry) || isHeld(entry) || isHit(entry);
    const folds = view === "diff" && entries.some(isNotable);
    this.list.show(folds ? this.fold(entries, isNotable) : entries);
    this.places = entries.filter((entry, index) => isPlace(entry) && !(index && isPlace(entries[index - 1])));
    this.place = 0;

    const count = (sign) => this.diff.filter((entry) => entry.sign === sign).length;
    const changes = [element("span", "added", `+${count("+")}`), element("span", "removed", `−${count("-")}`)];
    byId("stats").replaceChildren(...(this.diff.some(isChange) ? changes : [row.kind === "start" ? "" : "no change"]));
    byId("places").hidden = this.places.length < 2;
    for (const tab of byId("views").children) tab.setAttribute("aria-pressed", tab.dataset.view === view);
    byId("payload").scrollTop = 0;
    this.list.reveal(Math.max(this.list.items.indexOf(this.places[0]), 0), 0.2, 0.6);
  }

  number({ lines }) {
    lines.forEach((line, index) => (line.number = index + 1));
  }

  /** Gives each entry the handles that hold its op: operands before the step, and results after it. */
  markHandles(handles) {
    const holders = { before: new Map(), after: new Map() };
    for (const handle of handles.filter((it) => it.content)) {
      const side = handle.role === "produces" ? "after" : "before";
      for (const node of this.recording.nodesOf(handle.content)) addTo(holders[side], this[side].heads.get(node), handle);
    }
    const at = (side, line) => (line && holders[side].get(line)) ?? [];
    for (const entry of this.diff) {
      entry.holders = [...new Set([...at("before", entry.before), ...at("after", entry.after)])];
    }
  }

  /** Folds the lines that are neither near a notable one nor the first of an op around one. */
  fold(entries, isNotable) {
    const { CONTEXT_LINES, SHORTEST_FOLD } = PayloadView;
    const isNear = new Array(entries.length).fill(false);
    const enclosing = new Set();
    entries.forEach((entry, index) => {
      if (!isNotable(entry)) return;
      isNear.fill(true, Math.max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1);
      for (let line = (entry.after ?? entry.before).parent; line && !enclosing.has(line); line = line.parent) enclosing.add(line);
    });
    const items = [];
    let folded = [];
    const endFold = () => {
      items.push(...(folded.length < SHORTEST_FOLD ? folded : [{ folded }]));
      folded = [];
    };
    entries.forEach((entry, index) => {
      if (isNear[index] || enclosing.has(entry.before) || enclosing.has(entry.after)) {
        endFold();
        items.push(entry);
      } else folded.push(entry);
    });
    endFold();
    return items;
  }

  unfold(fold) {
    const pane = byId("payload");
    const position = this.list.items.indexOf(fold);
    const top = this.list.elementAt(position).getBoundingClientRect().top - pane.getBoundingClientRect().top;
    this.list.show(this.list.items.flatMap((item) => (item === fold ? fold.folded : item)));
    this.list.reveal(position, top / pane.clientHeight, 0);
  }

  goToPlace(direction) {
    if (!this.places.length) return;
    this.place = (this.place + direction + this.places.length) % this.places.length;
    const position = this.list.items.indexOf(this.places[this.place]);
    this.list.reveal(position, 0.2, 0);
    this.list.elementAt(position).animate({ opacity: [0.2, 1] }, 400);
  }

  /** The payload as MLIR. */
  text() {
    const { lines } = this.view === "before" ? this.before : this.after;
    return lines.map((line) => `${" ".repeat(line.indent)}${line.text}\n`).join("");
  }

  renderFold(fold) {
    return button("fold", () => this.unfold(fold), `⋯ ${counted(fold.folded.length, "unchanged line")}`);
  }

  renderLine({ sign, before, after, twin, holders }) {
    const line = (this.view === "before" ? before : after) ?? before;
    const heldValues = holders.flatMap(({ content }) => content.texts ?? []);
    const values = new Set(heldValues.map((name) => name.split("#")[0]));
    const chips = holders.map((handle) => Object.assign(element("span", `chip ${handle.colour}`), { title: handle.name }));
    const code = element("span", "code", coloured(line.text, { twin: twin?.text, query: this.query, values }));
    code.style.setProperty("--indent", `${Math.min(line.indent, 60)}ch`);
    const gutter = Object.assign(element("span", "gutter"), { title: `Line ${line.number}` });
    Object.assign(gutter.dataset, { number: line.number, sign: sign.replace("-", "−") });
    const change = { "+": "added", "-": "removed" }[sign] ?? "";
    const held = holders.length ? `held ${holders.at(-1).colour}` : "";
    return element("div", `line ${change} ${held}`, gutter, code, chips.length && element("span", "chips", chips));
  }
}
