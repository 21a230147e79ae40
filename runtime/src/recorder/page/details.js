// The upper right pane: one row's text, failure, handles and patterns.

const HANDLE_COLOURS = 4;

/** A block's argument is listed by itself unless the step has it as an operand. */
function handlesOf(row) {
  const isOperand = ({ id }) => row.handles.some((other) => other.id === id && other.role !== "argument");
  const listed = row.handles.filter((handle) => handle.role !== "argument" || !isOperand(handle));
  listed.forEach((handle, position) => (handle.colour = `handle-${position % HANDLE_COLOURS}`));
  return listed;
}

class Details {
  constructor(recording, select, focusHandle) {
    Object.assign(this, { recording, select, focusHandle });
  }

  show(row, focused, query) {
    const [verdict, words] = verdictOf(row);
    const heading = element(
      "h2",
      "",
      element("span", "", row.site.name),
      verdict && element("span", `pill ${verdict}`, words),
      row.kind === "pass" && element("span", "pill", "pass"),
      row.site.delegated && element("span", "pill", "by mlir-opt"),
      element("span", "facts", this.place(row.site.place), this.time(row), this.link(row, `#${row.index}`)),
    );
    const handles = handlesOf(row).map((handle) => this.handle(handle, row, focused));
    const remarks = this.remarks(row).flatMap((remark) => [...remark, " "]);
    const parts = [
      heading,
      row.site.text && element("div", "code statement", coloured(withoutTypes(row.site.text), { query })),
      this.messages(row.blame, "blamed", row),
      this.messages(row.messages, row.isSilenced ? "silenced" : row.failure ? "failed" : "", row),
      handles.length && element("table", "handles", handles),
      remarks.length && element("p", "", remarks),
      this.patterns(row),
    ];
    byId("details").replaceChildren(...parts.filter(Boolean));
  }

  link(row, text = `#${row.index} ${shortName(row)}`) {
    const link = Object.assign(element("a", "", text), { href: `#step-${row.index}` });
    // In a frame, the address would be taken as one of the page around it.
    link.onclick = (event) => {
      event.preventDefault();
      this.select(row);
    };
    return link;
  }

  place(index) {
    const place = this.recording.data.places[index];
    if (!place) return null;
    const text = `${place.file.split(/[/\\]/).at(-1)}:${place.line}:${place.column}`;
    return Object.assign(element("span", "place", text), { title: `${place.file}\n${place.quote}` });
  }

  time(row) {
    if (!row.micros) return null;
    const own = row.children.reduce((rest, child) => rest - child.micros, row.micros);
    return element("span", "", duration(row.micros), row.children.length && `, ${duration(Math.max(own, 0))} its own`);
  }

  /** Several notes in a row are folded, so that they leave room for the handles. */
  messages(messages, verdict, row) {
    const MOST_OPEN_NOTES = 2;
    const show = ({ severity, text, place }, position, all) => {
      const isKnown = place === row.site.place || place === all[position - 1]?.place;
      const quote = !isKnown && this.recording.data.places[place]?.quote;
      const said = element("div", "said", element("b", "", `${severity}: `), text, " ", this.place(place));
      return element("div", `message ${severity}`, said, quote && element("div", "code quote", coloured(quote)));
    };
    const diagnostics = [];
    messages.map(show).forEach((shown, position) => {
      if (messages[position].severity === "note" && diagnostics.length) diagnostics.at(-1).push(shown);
      else diagnostics.push([shown]);
    });
    const withNotes = ([first, ...notes]) =>
      notes.length > MOST_OPEN_NOTES
        ? [first, element("details", "", element("summary", "", counted(notes.length, "note")), notes)]
        : [first, ...notes];
    return messages.length && element("div", `messages ${verdict}`, diagnostics.flatMap(withNotes));
  }

  /** Sentences on how the row relates to others. */
  remarks(row) {
    const remarks = [];
    if (row.isSilenced) {
      let outermost = row;
      while (outermost.isPassedOn) outermost = outermost.parent;
      remarks.push(["The failure was silenced by ", this.link(outermost.parent), "."]);
    }
    const origin = row.children.findLast((child) => child.isPassedOn);
    if (origin) remarks.push(["The failure comes from ", this.link(origin), "."]);
    if (row.undoneBy) remarks.push(["The step was rolled back at ", this.link(row.undoneBy, `#${row.undoneBy.index}`), "."]);
    if (row.kind === "rollback" && row.undoesFrom < row.index) {
      remarks.push(["Undoes everything from ", this.link(this.recording.rows[row.undoesFrom]), " on."]);
    }
    if (row.kind === "edit") remarks.push(["Changes that were made outside of any step."]);
    if (row.kind === "end") remarks.push(["The diff is that of the whole run."]);
    if (row.omitted) remarks.push([`The run is long, so ${counted(row.omitted, "step")} within this one have no row.`]);
    const own = new Set(row.handles.map((handle) => handle.id));
    const others = row.invalidated.filter((id) => !own.has(id)).map((id) => this.recording.handleNames.get(id));
    if (others.length) remarks.push(["Also invalidates ", element("span", "code", coloured(others.reverse().join(", "))), "."]);
    return remarks;
  }

  handle(handle, row, focused) {
    const { content, role, name, type } = handle;
    const chip = button(`chip ${handle.colour}`, () => this.focusHandle(handle), name);
    chip.title = `${type}\nHighlight only what it holds`;
    chip.disabled = !content?.gaps;
    chip.setAttribute("aria-pressed", handle === focused);
    const cells = [
      element("td", `role ${role}`, role),
      element("td", "", chip),
      element("td", "holds", content ? this.content(content, role === "produces" ? row.after : row.before) : "invalid"),
      element("td", "fate", this.fate(handle, row)),
    ];
    return element("tr", content ? "" : "invalid", cells);
  }

  /** Such as `2 ops scf.for, scf.for`. */
  content(content, version) {
    const MOST_LISTED = 6;
    const opName = (node) => {
      const [line] = this.recording.data.outlines[this.recording.changeAt(node, version)?.[1]] ?? [""];
      return tokenize(line).find((token) => token.kind === "op")?.text;
    };
    const all = content.texts ?? this.recording.nodesOf(content);
    const listed = content.texts ? all : [...new Set(all.slice(0, MOST_LISTED).map(opName))];
    const isCut = content.count > MOST_LISTED && !content.texts;
    const missing = all.length < content.count && ` (${all.length} on this page)`;
    const sample = element("span", "code sample", listed.join(", "), isCut && all.length && ", …");
    return [counted(content.count, content.noun), missing, " ", Object.assign(sample, { title: listed.join(", ") })];
  }

  /** Where the handle comes from, and where it ends. */
  fate(handle, row) {
    const definer = this.recording.definers.get(handle.id);
    const known = this.recording.enderOf(handle.id);
    const ender = handle.cause && handle.cause !== known?.row ? { row: handle.cause } : known;
    const verb = ender?.isConsumer ? "consumed by " : "invalidated by ";
    return [
      definer && definer !== row && element("span", "", "from ", this.link(definer)),
      ender && ender.row !== row && element("span", "", verb, this.link(ender.row)),
    ];
  }

  patterns(row) {
    const total = row.patterns.reduce((sum, [, count]) => sum + count, 0);
    const show = ([index, count]) => {
      const [pattern, op] = this.recording.data.patterns[index];
      return element("li", "", element("span", "code", pattern), " on ", element("span", "code op", op), count > 1 && ` × ${count}`);
    };
    const title = element("span", "role", `${counted(total, "rewrite")} by patterns`);
    return total && element("div", "patterns", title, element("ul", "", row.patterns.map(show)));
  }
}
