//! `--timing`: where the time went, by script op.

use std::cmp::Reverse;
use std::time::Duration;

use indexmap::IndexMap;
use transform_ir::{Ir, Location, OpName};

use super::{Finished, describe, milliseconds};

/// The rows are keyed by what outlives the IR, so a script's add up over the parts of a file.
#[derive(Default)]
pub(super) struct Timing(IndexMap<(OpName, Location), Row>);

#[derive(Default)]
struct Row {
    runs: u64,
    own: Duration,
    total: Duration,
    was_delegated: bool,
}

impl Timing {
    pub fn add(&mut self, finished: &Finished, ir: &Ir) {
        let row = self.0.entry((finished.step.name(ir), finished.step.location(ir))).or_default();
        row.runs += 1;
        row.own += finished.own;
        row.total += finished.total;
        row.was_delegated |= finished.was_delegated;
    }

    pub fn table(&self) -> String {
        let mut rows: Vec<_> = self.0.iter().collect();
        rows.sort_by_key(|(_, row)| Reverse(row.own));
        let whole =
            rows.iter().map(|(_, row)| row.own).sum::<Duration>().max(Duration::from_nanos(1));
        let mut table =
            format!("{:>10} {:>6} {:>10} {:>8}  step\n", "own ms", "share", "total ms", "runs");
        for (&(name, location), row) in rows {
            table += &format!(
                "{:>10.3} {:>5.1}% {:>10.3} {:>8}  {}{}\n",
                milliseconds(row.own),
                100.0 * row.own.div_duration_f64(whole),
                milliseconds(row.total),
                row.runs,
                describe(name.as_str(), location),
                if row.was_delegated { " by mlir-opt" } else { "" },
            );
        }
        table
    }
}
