//! Noticing that a sweep goes over the same ops again and again.
//!
//! ```text
//! a2 = f(a1);  a3 = f(a2);  ..  an = f(an-1)        where each f(x) folds to x
//! ```
//!
//! From the last op up, the users of `an` move to `an-1`, then with that one's users to `an-2`, and so
//! on, and each move puts them back on the worklist. From the first op down they move once.

use crate::{Ir, Op};

/// What any sweep may spend, so that a small input is always visited in the order that was asked for.
const FREE_VISITS: usize = 10_000;

/// An op's visits up to this many, for itself and for each operand, are ordinary.
const ORDINARY_VISITS: usize = 16;

/// Counts the visits of one sweep.
pub(super) struct Revisits {
    /// Most sweeps end before this runs out, and so never pay for the table.
    uncounted: usize,
    /// By the slot of each op.
    visits: Vec<u32>,
    /// How many visits beyond the ordinary ones cost as much as starting the sweep anew.
    tolerated: usize,
}

impl Revisits {
    /// For a sweep that starts with `op_count` ops.
    pub fn new(op_count: usize) -> Self {
        let budget = FREE_VISITS + 2 * op_count;
        Self { uncounted: budget, visits: Vec::new(), tolerated: budget }
    }

    /// Counts a visit of `op`, and says whether there have been too many.
    #[inline]
    pub fn are_excessive_after(&mut self, ir: &Ir, op: Op) -> bool {
        if self.uncounted > 0 {
            self.uncounted -= 1;
            return false;
        }
        // An op with regions is visited for each change in them, in either order.
        if !op.region_slice(ir).is_empty() {
            return false;
        }
        let slot = op.slot(ir);
        if slot >= self.visits.len() {
            self.visits.resize(slot + 1, 0);
        }
        self.visits[slot] = self.visits[slot].saturating_add(1);
        if self.visits[slot] as usize > ORDINARY_VISITS * (1 + op.operands(ir).len()) {
            self.tolerated = self.tolerated.saturating_sub(1);
        }
        self.tolerated == 0
    }
}
