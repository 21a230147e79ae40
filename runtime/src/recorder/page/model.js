// The recording: the tree of rows, and the payload's text in each version. See page.rs and payload.rs.

const DOCUMENT = 0;

/** The index of the first item for which `isPast` holds, in a list where it holds from then on. */
function firstWhere(items, isPast) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function addTo(map, key, item) {
  if (map.has(key)) map.get(key).push(item);
  else map.set(key, [item]);
}

class Recording {
  constructor(data) {
    this.data = data;
    /** For each node, the numbers of its changes. */
    this.histories = new Map();
    data.changes.forEach(([node], number) => addTo(this.histories, node, number));

    const lists = { messages: [], blame: [], handles: [], invalidated: [], patterns: [] };
    this.rows = data.rows.map((row) => ({ ...lists, ...row, site: data.sites[row.site] }));
    if (this.rows.at(-1)?.kind !== "end") {
      const after = data.changes.length;
      this.rows.push({ ...lists, kind: "end", depth: 0, site: { name: "Result" }, before: after, after });
    }
    this.linkRows();
    this.judgeFailures();
    this.linkFailuresToEnds();
    this.traceHandles();
  }

  linkRows() {
    const path = [];
    let start = null;
    this.rows.forEach((row, index) => {
      path.length = row.depth;
      Object.assign(row, { index, parent: path.at(-1), children: [] });
      row.parent?.children.push(row);
      path.push(row);
      if (row.kind === "start") start = row;
      row.changes = row.before !== row.after;
      if (row.kind === "end") {
        row.before = start?.after ?? row.after;
        start = null;
      }
      if (row.kind === "rollback") {
        for (const undone of this.rows.slice(row.undoesFrom, index)) {
          if (!path.includes(undone)) undone.undoneBy ??= row;
        }
      }
    });
  }

  /** A silenceable failure is silenced unless each step around it fails too. */
  judgeFailures() {
    for (const row of this.rows) {
      if (!row.failure) continue;
      const parent = row.parent?.kind === "group" ? undefined : row.parent;
      const isSame = (message) => message.text === row.messages[0]?.text && message.place === row.messages[0]?.place;
      row.isPassedOn = Boolean(parent?.failure) && (row.failure === "definite" || parent.messages.some(isSame));
      row.isSilenced = Boolean(parent) && (!row.isPassedOn || parent.isSilenced);
    }
  }

  /**
   * A failure ends its run unless the caller went on with another step. A pass's error is known only to
   * what ran the pass.
   */
  linkFailuresToEnds() {
    let end = null;
    let goesOn = false;
    for (const row of this.rows.toReversed()) {
      if (row.kind === "end") [end, goesOn] = [row, false];
      if (row.kind !== "step" && row.kind !== "pass") continue;
      const isOutermost = !row.parent || row.parent.kind === "group";
      if (row.kind === "pass" && row.failure) {
        row.messages = isOutermost ? (goesOn ? [] : end.messages) : row.parent.messages;
      }
      if (isOutermost) {
        row.endsRun = Boolean(row.failure) && !goesOn;
        goesOn = true;
      }
    }
  }

  traceHandles() {
    this.definers = new Map();
    this.enders = new Map();
    this.handleNames = new Map();
    for (const row of this.rows) {
      row.handles = row.handles.map(([id, content, cause], position) => {
        const [role, name, type] = row.site.handles[position];
        this.handleNames.set(id, name);
        if (role === "produces") this.definers.set(id, row);
        if (role === "consumes" && content !== null) addTo(this.enders, id, { row, isConsumer: true });
        return { id, role, name, type, content: this.data.contents[content], cause: this.rows[cause] };
      });
      for (const id of row.invalidated) addTo(this.enders, id, { row, isConsumer: false });
    }
  }

  /** The step that consumed or invalidated a handle. One that was not rolled back is preferred. */
  enderOf(id) {
    const enders = this.enders.get(id) ?? [];
    const innermost = (kept) => kept.findLast((it) => it.isConsumer) ?? kept[0];
    return innermost(enders.filter((it) => !it.row.undoneBy)) ?? innermost(enders);
  }

  /** The step that is blamed, or else the one in which the failure that ended a run began. */
  culprit() {
    const originOf = (row) => row?.children.findLast((child) => child.isPassedOn);
    let failed = this.rows.find((row) => row.endsRun || (row.kind === "end" && row.failure));
    while (originOf(failed)) failed = originOf(failed);
    return this.rows.find((row) => row.blame.length) ?? failed;
  }

  nodesOf(content) {
    let node = 0;
    return (content.gaps ?? []).map((gap) => (node += gap));
  }

  /** The last change of `node` before `version`. */
  changeAt(node, version) {
    const history = this.histories.get(node) ?? [];
    return this.data.changes[history[firstWhere(history, (number) => number >= version) - 1]];
  }

  /**
   * The lines of the payload in `version`. A line's key is the same in all versions, and `parent` is
   * the first line of the op around it. `heads` gives each node's first line, or for an op that the
   * syntax leaves out, that of the op around it.
   */
  textAt(version) {
    const lines = [];
    const heads = new Map();
    const pending = [{ node: DOCUMENT, indent: 0 }];
    while (pending.length) {
      const item = pending.pop();
      if (item.text !== undefined) {
        lines.push(item);
        continue;
      }
      const { node, indent, parent, hidesLast } = item;
      const [, outline, next, ...firsts] = this.changeAt(node, version) ?? [];
      if (outline === undefined || heads.has(node)) continue;
      if (next) pending.push({ ...item, node: next });

      const isHidden = item.isHidden || (hidesLast && !next);
      const entries = isHidden ? [] : this.data.outlines[outline];
      const parts = [];
      const shownBlocks = new Set();
      let head = isHidden ? parent : undefined;
      entries.forEach((entry, position) => {
        if (typeof entry === "string") {
          const text = entry.trimStart();
          const key = `${node}:${head && position === entries.length - 1 ? "end" : position}`;
          parts.push({ key, text, indent: indent + entry.length - text.length, parent });
          head ??= parts[0];
        } else if (firsts[entry[0]]) {
          shownBlocks.add(entry[0]);
          parts.push({ node: firsts[entry[0]], indent: indent + entry[1], parent: head, hidesLast: entry[2] });
        }
      });
      firsts.forEach((first, block) => {
        if (first && !shownBlocks.has(block)) parts.push({ node: first, parent: head, isHidden: true });
      });
      heads.set(node, head);
      while (parts.length) pending.push(parts.pop());
    }
    return { lines, heads };
  }

  /** The rows that mention `query`, which is in lower case, or that wrote a line that does. */
  search(query) {
    const { outlines, changes, patterns } = this.data;
    const has = (text) => typeof text === "string" && text.toLowerCase().includes(query);
    const isHit = outlines.map((lines) => lines.some(has));
    const writes = [];
    changes.forEach(([node, outline], number) => {
      if (isHit[outline] && this.changeAt(node, number)?.[1] !== outline) writes.push(number);
    });
    const countWrites = ({ before, after }) =>
      firstWhere(writes, (number) => number >= after) - firstWhere(writes, (number) => number >= before);
    const wrote = (row) =>
      row.changes && countWrites(row) > row.children.reduce((sum, child) => sum + countWrites(child), 0);
    const says = (row) =>
      has(row.site.name) ||
      has(row.site.text) ||
      [...row.messages, ...row.blame].some((message) => has(message.text)) ||
      row.patterns.some(([pattern]) => has(patterns[pattern][0]));
    return this.rows.filter((row) => says(row) || wrote(row));
  }
}
