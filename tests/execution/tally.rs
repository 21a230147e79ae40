//! Counting what became of a family's kernels and steps.

use std::collections::BTreeMap;
use std::fmt;

use crate::case::{Attempt, Case, Effect};
use crate::judge::Fault;

/// A step that had a target this often must have changed a kernel.
const ENOUGH_TRIES: u64 = 50;

/// So must one that was drawn this often.
const ENOUGH_DRAWS: u64 = 2000;

/// Named rows of counts.
struct Table {
    title: &'static str,
    columns: &'static [&'static str],
    rows: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
}

impl Table {
    fn new(title: &'static str, columns: &'static [&'static str]) -> Self {
        Self { title, columns, rows: BTreeMap::new() }
    }

    fn count(&mut self, row: &'static str, column: &'static str, holds: bool) {
        *self.rows.entry(row).or_default().entry(column).or_default() += u64::from(holds);
    }

    fn get(&self, row: &str, column: &str) -> u64 {
        self.rows[row].get(column).copied().unwrap_or(0)
    }

    fn total(&self, column: &str) -> u64 {
        self.rows.keys().map(|row| self.get(row, column)).sum()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |name: &str, cell: &dyn Fn(&str) -> String| {
            let cells = self.columns.iter().map(|column| format!("{:>13}", cell(column)));
            writeln!(out, "  {name:<50}{}", String::from_iter(cells))
        };
        line(self.title, &|column| column.to_owned())?;
        for name in self.rows.keys() {
            line(name, &|column| self.get(name, column).to_string())?;
        }
        line("all", &|column| self.total(column).to_string())
    }
}

pub struct Tally {
    kinds: Table,
    steps: Table,
    /// How often each step gave each reason.
    refusals: BTreeMap<(&'static str, String), u64>,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            kinds: Table::new("kind", &["kernels", "changed", "transformed", "refused", "wrong"]),
            steps: Table::new("step", &["changed", "refused", "no effect", "no target", "wrong"]),
            refusals: BTreeMap::new(),
        }
    }
}

/// The first error's message without its numbers, so that reasons of one kind count together.
fn reason(diagnostics: &str) -> String {
    let message = diagnostics.lines().find_map(|line| line.split_once("error: "));
    message.map_or(diagnostics, |(_, message)| message).replace(|c: char| c.is_ascii_digit(), "")
}

impl Tally {
    pub fn add(&mut self, case: &Case, fault: Option<&Fault>) {
        let changed = |it: &Attempt| it.effect == Effect::Changed;
        let refused = |it: &Attempt| matches!(it.effect, Effect::Refused(_));
        let transformed = |it: &Attempt| changed(it) && !it.step.is_cleanup;
        let kind = case.kernel.kind;
        self.kinds.count(kind, "kernels", true);
        self.kinds.count(kind, "changed", case.attempts.iter().any(changed));
        self.kinds.count(kind, "transformed", case.attempts.iter().any(transformed));
        self.kinds.count(kind, "refused", case.attempts.iter().any(refused));
        self.kinds.count(kind, "wrong", fault.is_some());

        for step in &case.aimless {
            self.steps.count(step, "no target", true);
        }
        for (index, attempt) in case.attempts.iter().enumerate() {
            let step = attempt.step.name;
            self.steps.count(step, "changed", changed(attempt));
            self.steps.count(step, "refused", refused(attempt));
            self.steps.count(step, "no effect", attempt.effect == Effect::None);
            self.steps.count(step, "wrong", fault.is_some_and(|it| it.attempt == Some(index)));
            if let Effect::Refused(diagnostics) = &attempt.effect {
                *self.refusals.entry((step, reason(diagnostics))).or_default() += 1;
            }
        }
    }

    /// How many kernels a step other than a clean-up has changed.
    pub fn transformed(&self) -> u64 {
        self.kinds.total("transformed")
    }

    /// The kinds of step that never changed anything, though they had enough chances to.
    pub fn idle_steps(&self) -> impl Iterator<Item = &str> {
        let is_idle = |name: &&str| {
            let count = |column| self.steps.get(name, column);
            let tries = count("refused") + count("no effect");
            count("changed") == 0 && (tries >= ENOUGH_TRIES || count("no target") >= ENOUGH_DRAWS)
        };
        self.steps.rows.keys().copied().filter(is_idle)
    }

    pub fn refusals(&self) -> String {
        let line =
            |((step, reason), count): (&(_, _), &u64)| format!("{count:>7} {step}: {reason}\n");
        self.refusals.iter().map(line).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\n{}", self.kinds, self.steps)
    }
}
