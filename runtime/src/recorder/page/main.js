// Ties the panes together: the chosen row, the address, the keys and the search.

const recording = new Recording(JSON.parse(byId("data").textContent));
const { rows } = recording;
const state = { row: null, view: "diff", focused: null, query: "", hits: [] };
const tree = new Tree(recording, select);
const details = new Details(recording, select, focusHandle);
const payload = new PayloadView(recording);

function render() {
  details.show(state.row, state.focused, state.query);
  payload.show(state.row, state.view, state.focused, state.query);
}

function show(row) {
  Object.assign(state, { row, focused: null });
  tree.choose(row);
  render();
}

function select(row) {
  if (!row) return;
  show(row);
  // A page in a frame's `srcdoc` has no address of its own.
  if (location.protocol !== "about:") history.replaceState(null, "", `#step-${row.index}`);
}

function focusHandle(handle) {
  state.focused = state.focused === handle ? null : handle;
  render();
}

function setView(view) {
  state.view = view;
  render();
}

/** The nearest row after or before the chosen one that is `wanted`. */
function nearest(direction, wanted) {
  const { index } = state.row;
  return direction > 0 ? rows.slice(index + 1).find(wanted) : rows.slice(0, index).findLast(wanted);
}

const changesItself = (row) => row.changes && !row.children.some((child) => child.changes);
const failsItself = (row) => row.blame.length || (row.failure && !row.children.some((child) => child.isPassedOn));

function search() {
  state.query = byId("search").value.trim().toLowerCase();
  state.hits = state.query ? recording.search(state.query) : [];
  byId("hits").textContent = state.query && counted(state.hits.length, "hit");
  tree.filter(state.query ? state.hits : null);
  show(state.row);
}

function goToHit(direction) {
  const hits = new Set(state.hits);
  select(nearest(direction, (row) => hits.has(row)) ?? state.hits.at(direction > 0 ? 0 : -1));
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function foldOrLeave() {
  const { row } = state;
  if (row.children.length && !tree.folded.has(row)) tree.setFolded(row, true);
  else select(row.parent);
}

function unfoldOrEnter() {
  if (tree.folded.has(state.row)) tree.setFolded(state.row, false);
  else select(state.row.children[0]);
}

/** Goes through a selection, since a frame may not have the use of `navigator.clipboard`. */
function copyPayload() {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", payload.text());
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  document.removeEventListener("copy", fill);
  setTimeout(() => (byId("copy").textContent = "Copy"), 1200);
}

/** Each action with its keys, and the id of its button. */
const ACTIONS = [
  [["ArrowDown", "j"], () => select(tree.neighbour(1)), "next"],
  [["ArrowUp", "k"], () => select(tree.neighbour(-1)), "previous"],
  [["n"], () => select(nearest(1, changesItself)), "next-change"],
  [["p"], () => select(nearest(-1, changesItself)), "previous-change"],
  [["f"], () => select(nearest(1, failsItself) ?? rows.find(failsItself))],
  [["ArrowLeft"], foldOrLeave],
  [["ArrowRight"], unfoldOrEnter],
  [["Home"], () => select(rows[0])],
  [["End"], () => select(rows.at(-1))],
  [["d"], () => setView("diff")],
  [["b"], () => setView("before")],
  [["a"], () => setView("after")],
  [["]"], () => payload.goToPlace(1), "next-place"],
  [["["], () => payload.goToPlace(-1), "previous-place"],
  [["/"], () => byId("search").select()],
  [["t"], toggleTheme, "theme"],
  [["?"], () => byId("keys").showModal(), "help"],
  [[], copyPayload, "copy"],
];

function onKey(event) {
  // Some layouts type brackets with Alt or AltGr.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  if (isShortcut || byId("keys").open) return;
  if (event.target === byId("search")) {
    if (event.key === "Enter") goToHit(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") {
      event.target.value = "";
      search();
      byId("tree").focus({ preventScroll: true });
    }
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  }
  const [, act] = ACTIONS.find(([keys]) => keys.includes(event.key)) ?? [];
  if (!act) return;
  event.preventDefault();
  act();
}

function showSummary(culprit) {
  document.title = byId("title").textContent = recording.data.title;
  const [verdict, words] = !culprit ? ["succeeded", "succeeded"] : culprit.blame.length ? ["blamed", "results changed"] : ["failed", "failed"];
  Object.assign(byId("verdict"), { className: `pill ${verdict}`, textContent: words });
  byId("verdict").onclick = () => select(culprit ?? rows.at(-1));
  const steps = rows.reduce((sum, row) => sum + (row.kind === "step" || row.kind === "pass") + (row.omitted ?? 0), 0);
  const silenced = rows.filter((row) => row.isSilenced && failsItself(row)).length;
  const totals = [counted(steps, "step"), duration(tree.totalMicros), silenced && `${counted(silenced, "silenced failure")}`];
  byId("totals").textContent = totals.filter(Boolean).join(" · ");
}

const linkedRow = () => rows[/^#step-(\d+)$/.exec(location.hash)?.[1]];

for (const [, act, id] of ACTIONS) if (id) byId(id).onclick = act;
for (const tab of byId("views").children) tab.onclick = () => setView(tab.dataset.view);
byId("search").oninput = search;
addEventListener("keydown", onKey);
addEventListener("hashchange", () => select(linkedRow()));

const culprit = recording.culprit();
showSummary(culprit);
show(linkedRow() ?? culprit ?? rows.find(changesItself) ?? rows[0]);
