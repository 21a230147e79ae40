// Comparing two versions of the payload. Lines are matched by their op, never by their text.

/**
 * The lines of both versions in one list. Each entry has the line `before`, the line `after` or both,
 * and a `sign`. The two entries of a line that was edited are each other's `twin`.
 */
function diffLines(before, after) {
  const positions = new Map(before.map((line, position) => [line.key, position]));
  const pairs = after.map((line, position) => [positions.get(line.key), position]);
  const kept = longestRise(pairs.filter(([old]) => old !== undefined));

  const entries = [];
  let removed = [];
  let added = [];
  let nextOld = 0;
  let nextNew = 0;
  const endRun = () => {
    for (const entry of [...removed, ...added]) entries.push(entry);
    removed = [];
    added = [];
  };
  for (const [old, now] of [...kept, [before.length, after.length]]) {
    const hasGap = nextOld < old || nextNew < now;
    if (hasGap) endRun();
    while (nextOld < old) removed.push({ sign: "-", before: before[nextOld++] });
    while (nextNew < now) added.push({ sign: "+", after: after[nextNew++] });
    if (hasGap) endRun();
    nextOld++;
    nextNew++;
    if (before[old]?.text !== after[now]?.text) {
      removed.push({ sign: "-", before: before[old], twin: after[now] });
      added.push({ sign: "+", after: after[now], twin: before[old] });
      continue;
    }
    endRun();
    if (after[now]) entries.push({ sign: "", before: before[old], after: after[now] });
  }
  return entries;
}

/** The longest subsequence of `pairs` whose first numbers rise. The other lines have moved. */
function longestRise(pairs) {
  const tails = [];
  for (const pair of pairs) {
    const length = firstWhere(tails, (tail) => tail.pair[0] > pair[0]);
    tails[length] = { pair, previous: tails[length - 1] };
  }
  const rise = [];
  for (let link = tails.at(-1); link; link = link.previous) rise.push(link.pair);
  return rise.reverse();
}

/** The positions in `tokens` of those that `others` lacks: all but a longest common subsequence. */
function editedTokens(tokens, others) {
  const MOST_CELLS = 1e6;
  const width = others.length + 1;
  const edited = new Set();
  if (tokens.length * width > MOST_CELLS) return edited;
  const common = new Uint16Array((tokens.length + 1) * width);
  for (let i = tokens.length - 1; i >= 0; i--) {
    for (let j = others.length - 1; j >= 0; j--) {
      const cell = i * width + j;
      common[cell] =
        tokens[i].text === others[j].text ? common[cell + width + 1] + 1 : Math.max(common[cell + width], common[cell + 1]);
    }
  }
  for (let i = 0, j = 0; i < tokens.length; ) {
    if (tokens[i].text === others[j]?.text) {
      i++;
      j++;
    } else if (j < others.length && common[i * width + j + 1] >= common[(i + 1) * width + j]) j++;
    else edited.add(i++);
  }
  return edited;
}
