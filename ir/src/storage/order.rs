//! Numbers the ops of a block with gaps, so that both inserting and comparing stay cheap.

use super::{Ir, Op};

/// The distance between ops that are added at either end of a block.
const END_GAP: u64 = 1 << 32;
/// Builders insert many ops before one anchor, so an insertion takes a little of the gap and not half.
const INNER_GAP: u64 = 1 << 16;

impl Ir {
    /// Gives a number to `op`, which has just been linked between its neighbours.
    #[inline]
    pub(super) fn assign_order(&mut self, op: Op) {
        let data = &self.ops[op.index()];
        let order_of = |op: Op| self.ops[op.index()].order;
        let order = match (data.prev.map(order_of), data.next.map(order_of)) {
            (None, None) => Some(1 << 63),
            (Some(low), None) => low.checked_add(END_GAP),
            (None, Some(high)) => high.checked_sub(END_GAP),
            (Some(low), Some(high)) => {
                (high - low > 1).then(|| low + ((high - low) / 2).min(INNER_GAP))
            }
        };
        match order {
            Some(order) => self.ops[op.index()].order = order,
            None => self.spread_orders(op),
        }
    }

    /// Renumbers the smallest window around `op` that is sparse enough. Asking more room of larger
    /// windows keeps the cost per insertion logarithmic.
    #[cold]
    fn spread_orders(&mut self, op: Op) {
        let (mut first, mut last, mut count) = (op, op, 1u64);
        loop {
            let (before, after) = (self.ops[first.index()].prev, self.ops[last.index()].next);
            let low = before.map_or(0, |op| self.ops[op.index()].order);
            let high = after.map_or(u64::MAX, |op| self.ops[op.index()].order);
            let gap = (high - low) / (count + 1);
            if gap > count.max(256) || (before.is_none() && after.is_none()) {
                let mut current = Some(first);
                for position in 1..=count {
                    let Some(op) = current else { break };
                    self.ops[op.index()].order = low + position * gap;
                    current = self.ops[op.index()].next;
                }
                return;
            }
            for _ in 0..count.div_ceil(2) {
                if let Some(prev) = self.ops[first.index()].prev {
                    (first, count) = (prev, count + 1);
                }
                if let Some(next) = self.ops[last.index()].next {
                    (last, count) = (next, count + 1);
                }
            }
        }
    }
}
