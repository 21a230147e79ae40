//! The rows of the page's tree, in the order in which they began.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use transform_ir::OpName;

use super::handles::Sighting;
use super::source::Message;
use crate::meaning::Culprit;

/// Past this many rows, a step that has run [`OFTEN`] and changed nothing is only counted.
const MANY_ROWS: usize = 20_000;
const OFTEN: usize = 100;
/// Past this many, any step is.
const MOST_ROWS: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Start,
    /// A step of a script, or a pass.
    Run(Culprit),
    Group,
    /// Undoes the rows from the one with this serial number on.
    Rollback(usize),
    /// Changes that no step or pass made.
    Edit,
    End,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Done,
    Silenceable,
    Failed,
}

pub(super) struct Row {
    pub kind: Kind,
    /// Counts the rows that were left out too.
    pub serial: usize,
    /// How often the same op or pass had ended before.
    pub occurrence: usize,
    pub depth: usize,
    pub site: usize,
    pub time: Duration,
    /// The versions of the payload. A row that has not ended has no second one.
    pub before: usize,
    pub after: Option<usize>,
    pub status: Status,
    pub messages: Vec<Message>,
    pub blame: Vec<Message>,
    /// The arguments of the block that the step begins, then its operands, then its results.
    pub handles: Vec<Sighting>,
    pub invalidated: Vec<usize>,
    /// Indices into [`Timeline::patterns`], each with how often it fired.
    pub patterns: IndexMap<usize, usize>,
    /// How many rows within it were left out.
    pub omitted: usize,
}

struct OpenRow {
    index: usize,
    began: Duration,
    first_firing: usize,
    latest_child: Option<usize>,
}

#[derive(Default)]
pub(super) struct Timeline {
    pub rows: Vec<Row>,
    /// Each pattern with the name of an op that it rewrote.
    pub patterns: IndexSet<(String, OpName)>,
    serial: usize,
    open: Vec<OpenRow>,
    occurrences: FxHashMap<Culprit, usize>,
    /// The first row of the current payload.
    first_row: usize,
    /// The patterns that fired directly in the open rows.
    firings: Vec<usize>,
    /// For each open checkpoint, the next serial number and the length of `firings`.
    checkpoints: Vec<(usize, usize)>,
    /// The first row that a rollback has undone since the last row began or ended.
    pub undone_from: Option<usize>,
}

impl Timeline {
    /// Forgets what belongs to the last payload.
    pub fn restart(&mut self) {
        self.occurrences.clear();
        self.checkpoints.clear();
        self.first_row = self.rows.len();
    }

    pub fn begin(&mut self, kind: Kind, site: usize, version: usize, now: Duration) -> &mut Row {
        self.thin_out();
        let index = self.rows.len();
        if let Some(parent) = self.open.last_mut() {
            parent.latest_child = Some(index);
        }
        self.rows.push(Row {
            kind,
            serial: self.serial,
            occurrence: 0,
            depth: self.open.len(),
            site,
            time: Duration::ZERO,
            before: version,
            after: None,
            status: Status::Done,
            messages: Vec::new(),
            blame: Vec::new(),
            handles: Vec::new(),
            invalidated: Vec::new(),
            patterns: IndexMap::new(),
            omitted: 0,
        });
        self.serial += 1;
        self.open.push(OpenRow {
            index,
            began: now,
            first_firing: self.firings.len(),
            latest_child: None,
        });
        &mut self.rows[index]
    }

    /// Ends the innermost open row of this kind, and any that a panic has left open within it.
    pub fn end(&mut self, kind: Kind, version: usize, now: Duration) -> Option<&mut Row> {
        let depth = self.open.iter().rposition(|open| self.rows[open.index].kind == kind)?;
        self.abandon(depth + 1, version, now);
        self.end_innermost(version, now)
    }

    /// Ends all open rows but the outermost `kept`. A step or pass among them has failed.
    pub fn abandon(&mut self, kept: usize, version: usize, now: Duration) {
        while self.open.len() > kept {
            if let Some(row @ Row { kind: Kind::Run(_), .. }) = self.end_innermost(version, now) {
                row.status = Status::Failed;
            }
        }
    }

    fn end_innermost(&mut self, version: usize, now: Duration) -> Option<&mut Row> {
        let open = self.open.pop()?;
        let row = &mut self.rows[open.index];
        row.time = now - open.began;
        row.after = Some(version);
        for pattern in self.firings.drain(open.first_firing.min(self.firings.len())..) {
            *row.patterns.entry(pattern).or_default() += 1;
        }
        if let Kind::Run(culprit) = row.kind {
            let count = self.occurrences.entry(culprit).or_default();
            row.occurrence = *count;
            *count += 1;
        }
        Some(row)
    }

    /// Leaves out the row before the one that is about to begin, if there are too many. The last
    /// row within another always stays, so the way to a failure does.
    fn thin_out(&mut self) {
        let Some(&OpenRow { index: parent, latest_child: Some(child), .. }) = self.open.last()
        else {
            return;
        };
        let row = &self.rows[child];
        let is_idle = row.occurrence >= OFTEN && row.after == Some(row.before);
        if child >= if is_idle { MANY_ROWS } else { MOST_ROWS } {
            let count: usize = self.rows.drain(child..).map(|row| 1 + row.omitted).sum();
            self.rows[parent].omitted += count;
        }
    }

    pub fn is_in_step(&self) -> bool {
        self.open.last().is_some_and(|open| self.rows[open.index].kind != Kind::Group)
    }

    pub fn find(&mut self, culprit: Culprit, occurrence: usize) -> Option<&mut Row> {
        let mut rows = self.rows[self.first_row..].iter_mut();
        rows.find(|row| row.kind == Kind::Run(culprit) && row.occurrence == occurrence)
    }

    pub fn add_pattern(&mut self, pattern: &str, op: OpName) {
        if !self.open.is_empty() {
            self.firings.push(self.patterns.insert_full((pattern.to_owned(), op)).0);
        }
    }

    pub fn open_checkpoint(&mut self) {
        self.checkpoints.push((self.serial, self.firings.len()));
    }

    pub fn roll_back(&mut self) {
        let Some((serial, firings)) = self.checkpoints.pop() else { return };
        self.firings.truncate(firings);
        if serial < self.serial {
            self.undone_from = Some(serial);
        }
    }

    pub fn commit(&mut self) {
        self.checkpoints.pop();
    }
}
