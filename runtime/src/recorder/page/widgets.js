// What the panes are made of. All text goes in as text nodes, so none of it is ever read as markup.

const byId = (id) => document.getElementById(id);

/** An element. Children that are false, null or undefined are left out. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

function button(className, onClick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick: onClick });
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function duration(micros) {
  if (micros < 1e3) return `${micros} µs`;
  return micros < 1e6 ? `${Number((micros / 1e3).toPrecision(3))} ms` : `${(micros / 1e6).toFixed(2)} s`;
}

const shortName = (row) => row.site.name.replace(/^transform\./, "");

/** A step's text without the types at its end, which say little and which its handles show. */
const withoutTypes = (text) => text.replace(/ (: \(?\)?( -> )?|-> )\(?!transform\.[^{}=]*?(?= \{|$)/, "");

const TOKEN_KINDS = {
  string: /"(?:[^"\\]|\\.)*"?/,
  comment: /\/\/.*/,
  value: /[%^][\w$.-]+(?:#\d+)?/,
  symbol: /@[\w$.-]+/,
  type: /![\w$.]+|\b(?:tensor|memref|vector|complex|tuple)(?=<)|(?<=<)(?:(?:\d+|\?|\*|\[\d+\])x)+\w*|\b(?:index|[su]?i\d+|b?f\d+\w*)\b/,
  attribute: /#[\w$.]+/,
  number: /-?\b(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)\b|\b(?:true|false)\b/,
  word: /[A-Za-z_][\w$.]*/,
  other: /\s+|[^]/u,
};
const TOKEN = new RegExp(Object.entries(TOKEN_KINDS).map(([kind, it]) => `(?<${kind}>${it.source})`).join("|"), "gu");

/** Splits one line of MLIR. The first word or string, after any results, names the op. */
function tokenize(line) {
  let awaitsName = !/^[}^]/.test(line);
  return Array.from(line.matchAll(TOKEN), ({ 0: text, groups, index }) => {
    let kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    if (awaitsName && (kind === "word" || kind === "string")) {
      kind = "op";
      awaitsName = false;
    }
    return { kind, text, index };
  });
}

/** A line of MLIR in colours. It marks what differs from the line `twin`, the `query`, and `values`. */
function coloured(line, { twin, query, values } = {}) {
  const tokens = tokenize(line);
  const edited = twin === undefined ? new Set() : editedTokens(tokens, tokenize(twin));
  const hits = [];
  const lower = line.toLowerCase();
  for (let at = query ? lower.indexOf(query) : -1; at >= 0; at = lower.indexOf(query, at + query.length)) hits.push(at);
  return tokens.map(({ kind, text, index }, position) => {
    const classes = kind === "word" || kind === "other" ? [] : [kind];
    if (edited.has(position)) classes.push("edited");
    if (hits[firstWhere(hits, (at) => at + query.length > index)] < index + text.length) classes.push("hit");
    if (kind === "value" && values?.has(text.split("#")[0])) classes.push("held-value");
    return classes.length ? element("span", classes.join(" "), text) : text;
  });
}

/** A scrolling list that makes the elements of its items only when they come near the view. */
class LazyList {
  static CHUNK = 60;

  constructor(container, itemHeight, render) {
    Object.assign(this, { container, itemHeight, render, items: [] });
    const fillVisible = (entries) => entries.forEach((it) => it.isIntersecting && this.fill(it.target));
    this.observer = new IntersectionObserver(fillVisible, { root: container, rootMargin: "400px" });
  }

  show(items) {
    this.items = items;
    this.observer.disconnect();
    const chunks = document.createDocumentFragment();
    for (let start = 0; start < items.length; start += LazyList.CHUNK) {
      const chunk = Object.assign(element("div", "chunk"), { start });
      chunk.style.height = `${Math.min(LazyList.CHUNK, items.length - start) * this.itemHeight}px`;
      chunks.append(chunk);
      this.observer.observe(chunk);
    }
    this.container.replaceChildren(chunks);
  }

  fill(chunk) {
    if (!chunk || chunk.firstChild || !chunk.parentNode) return;
    chunk.append(...this.items.slice(chunk.start, chunk.start + LazyList.CHUNK).map(this.render));
    chunk.style.height = "";
  }

  /** The element of an item, with those around it in place. */
  elementAt(index) {
    const number = Math.floor(index / LazyList.CHUNK);
    [number - 1, number, number + 1].forEach((near) => this.fill(this.container.children[near]));
    return this.container.children[number]?.children[index % LazyList.CHUNK];
  }

  /**
   * Scrolls an item to `share` of the height, unless it is within the upper `tolerance` of it.
   * `scrollIntoView` would also scroll a notebook around the page.
   */
  reveal(index, share, tolerance) {
    const item = this.elementAt(index);
    if (!item) return;
    const { clientHeight } = this.container;
    const top = item.getBoundingClientRect().top - this.container.getBoundingClientRect().top;
    if (top < 0 || top + this.itemHeight > clientHeight * tolerance) this.container.scrollTop += top - clientHeight * share;
  }
}
