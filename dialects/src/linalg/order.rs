//! Which loops of a structured op have to run in the order that it states.
//!
//! The `parallel` loops promise that their iterations are independent, and a sum may be taken in any
//! order. Two things take that freedom away:
//!
//! ```text
//! acc = acc * 2 + x[i, j]           the body is not one associative and commutative op
//! a[i, j] = a[j, i]                 the output visibly overlaps an operand
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::{Family, IteratorType, Structured};
use crate::analysis::alias::{self, Element, Origins};
use crate::analysis::bounds::{Bounds, Linear};
use crate::analysis::dependence::{self, Lead};
use crate::interfaces::Combiner;

/// Loops whose iterations depend on each other. The iterations that differ only in these loops have
/// to stay in lexicographic order; the op's other loops are free.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OrderedLoops {
    loops: BTreeSet<usize>,
    reason: String,
}

impl OrderedLoops {
    /// The given loops, which are ordered because of `reason`.
    pub fn new(loops: impl IntoIterator<Item = usize>, reason: impl Into<String>) -> Self {
        Self { loops: loops.into_iter().collect(), reason: reason.into() }
    }

    /// The loops, outermost first.
    pub fn loops(&self) -> impl Iterator<Item = usize> {
        self.loops.iter().copied()
    }

    /// Leaves out the loops that run at most once, as their static `extents` show.
    pub fn without_trivial(mut self, extents: &[i64]) -> Self {
        self.loops.retain(|&dim| !(0..=1).contains(&extents[dim]));
        self
    }

    /// The refusal of a transform that would run these loops in another order.
    pub fn refusal(&self) -> Refusal {
        let loops = Vec::from_iter(self.loops());
        refusal!("that would reorder the iterations of loops {loops:?}, but {}", self.reason)
    }

    /// Checks that a nest whose loops stand in `order` keeps these as they are.
    ///
    /// # Errors
    /// If two of them would change places.
    pub fn check_nesting(&self, order: impl IntoIterator<Item = usize>) -> Result<(), Refusal> {
        let is_kept = order.into_iter().filter(|dim| self.loops.contains(dim)).is_sorted();
        if is_kept { Ok(()) } else { Err(self.refusal()) }
    }

    fn add(&mut self, loops: impl IntoIterator<Item = usize>, reason: impl FnOnce() -> String) {
        let count = self.loops.len();
        self.loops.extend(loops);
        if self.loops.len() > count {
            self.reason = reason();
        }
    }

    /// Adds the loops that carry a dependence because `written` visibly overlaps `other`. Each comes
    /// with the map through which an iteration reaches its element.
    pub fn add_overlap(&mut self, ir: &Ir, written: (Value, AffineMap), other: (Value, AffineMap)) {
        if !Origins::of(ir, written.0).visibly_shares(&Origins::of(ir, other.0)) {
            return;
        }
        let carries = |&dim: &usize| {
            [Lead::BEHIND, Lead::AHEAD]
                .iter()
                .any(|&lead| may_meet(ir, [written, other], dim, lead))
        };
        let loops = (0..written.1.num_dims()).filter(carries);
        self.add(loops, || {
            format!("an output overlaps an operand: {}", alias::explain(ir, written.0, other.0))
        });
    }
}

/// Whether two iterations, the second of which has `lead` along `dim`, may reach the same element.
fn may_meet(ir: &Ir, sides: [(Value, AffineMap); 2], dim: usize, lead: Lead) -> bool {
    let mut bounds = Bounds::new(ir);
    let zero = [Linear::constant(0)];
    let [(first_point, first), (second_point, second)] = sides.map(|(buffer, map)| {
        let point: Vec<Linear> =
            (0..map.num_inputs()).map(|_| bounds.between(&zero, &[])).collect();
        let subscripts = bounds.apply(map, &point).unwrap_or_default();
        (point, Element::at(ir, &mut bounds, buffer, subscripts))
    });
    first.assume_same(ir, &mut bounds, &second, |_| true);
    lead.assume(&mut bounds, &first_point[dim], &second_point[dim]);
    !bounds.is_contradictory()
}

impl Structured {
    /// Whether the contributions to init number `number` may be combined in any order: it is updated
    /// through [`Combiner`] ops of one kind only, and nothing else sees its running value.
    pub fn combines_in_any_order(&self, ir: &Ir, number: usize) -> bool {
        let may_regroup =
            |op: &Op| op.interface::<dyn Combiner>(ir).is_some_and(|it| it.may_regroup(ir));
        self.family() != Family::Other
            || self.combiners(ir, number).is_some_and(|chain| chain.iter().all(may_regroup))
    }

    /// The [`Combiner`] ops of one kind that update init number `number`, in their order, if nothing
    /// else sees its running value.
    pub fn combiners(&self, ir: &Ir, number: usize) -> Option<Vec<Op>> {
        let accumulators = &self.body(ir).arguments(ir)[self.num_inputs()..];
        let depends_on_one = self.values_that_depend_on(ir, accumulators);
        let mut running = accumulators[number];
        let mut chain: Vec<Op> = Vec::new();
        while running.has_one_use(ir) {
            let slot = running.uses(ir).next()?;
            let user = slot.owner(ir);
            if Some(user) == self.body(ir).last_op(ir) {
                return (slot.operand_index(ir) == number).then_some(chain);
            }
            let is_fresh = |other: &Value| *other == running || !depends_on_one.contains(other);
            if user.interface::<dyn Combiner>(ir).is_none()
                || chain.first().is_some_and(|first| first.name(ir) != user.name(ir))
                || !user.operands(ir).iter().all(is_fresh)
            {
                return None;
            }
            chain.push(user);
            running = user.result(ir, 0);
        }
        None
    }

    fn values_that_depend_on(&self, ir: &Ir, sources: &[Value]) -> FxHashSet<Value> {
        let mut dependent: FxHashSet<Value> = sources.iter().copied().collect();
        for op in self.body(ir).ops(ir) {
            let mut operands = op.walk(ir).flat_map(|nested| nested.operands(ir));
            if operands.any(|operand| dependent.contains(operand)) {
                dependent.extend(op.results(ir));
            }
        }
        dependent
    }

    /// The loops that a transform must not reorder.
    pub fn ordered_loops(&self, ir: &Ir) -> OrderedLoops {
        let mut ordered = OrderedLoops::default();
        self.add_ordered_reductions(ir, &mut ordered);
        self.add_overlapping_operands(ir, &mut ordered);
        self.add_effects_of_body(ir, &mut ordered);
        ordered
    }

    /// Whether buffers that visibly overlap put some `parallel` loop in order.
    pub(crate) fn orders_by_overlap(&self, ir: &Ir) -> bool {
        self.loops_ordered_by_memory(ir).loops().any(|dim| !self.is_reduction(dim))
    }

    /// The loops that are ordered by what the op reads and writes, however its body combines.
    pub fn loops_ordered_by_memory(&self, ir: &Ir) -> OrderedLoops {
        let mut ordered = OrderedLoops::default();
        self.add_overlapping_operands(ir, &mut ordered);
        self.add_effects_of_body(ir, &mut ordered);
        ordered
    }

    fn is_reduction(&self, dim: usize) -> bool {
        self.iterator_types()[dim] == IteratorType::Reduction
    }

    fn add_ordered_reductions(&self, ir: &Ir, ordered: &mut OrderedLoops) {
        for (number, map) in self.indexing_maps()[self.num_inputs()..].iter().enumerate() {
            // Iterations that update one element agree on each loop that is a subscript by itself.
            let is_subscript = |dim: usize| map.results().contains(&AffineExpr::dim(dim));
            let others = (0..self.num_loops()).filter(|&dim| !is_subscript(dim));
            if others.clone().any(|dim| self.is_reduction(dim))
                && !self.combines_in_any_order(ir, number)
            {
                ordered.add(others, || {
                    format!(
                        "output #{number} is not combined by one associative and commutative op \
                         without overflow flags"
                    )
                });
            }
        }
    }

    fn add_overlapping_operands(&self, ir: &Ir, ordered: &mut OrderedLoops) {
        let side = |position: usize| (self.operand(ir, position), self.indexing_maps()[position]);
        let is_buffer = |position: &usize| self.operand(ir, *position).ty(ir).is_memref();
        let positions = (0..self.operands(ir).len()).filter(is_buffer);
        for written in positions.clone().filter(|&position| position >= self.num_inputs()) {
            let may_conflict = |&other: &usize| match other {
                _ if other == written => alias::visibly_repeats_elements(ir, side(written).0),
                _ => other >= self.num_inputs() || self.reads_operand(ir, other),
            };
            for other in positions.clone().filter(may_conflict) {
                ordered.add_overlap(ir, side(written), side(other));
            }
        }
    }

    fn add_effects_of_body(&self, ir: &Ir, ordered: &mut OrderedLoops) {
        // The name of such an op says that its body only computes, whichever ops it holds.
        if self.family() != Family::Other {
            return;
        }
        let in_body = self.body(ir).ops(ir).flat_map(|op| dependence::accesses(ir, op, self.op()));
        for access in in_body {
            let name = access.op.name(ir);
            if access.is_write {
                let reductions = (0..self.num_loops()).filter(|&dim| self.is_reduction(dim));
                ordered.add(reductions, || format!("'{name}' in the body may write to memory"));
            }
            let Some(buffer) = access.buffer else { continue };
            let exposed = if access.is_write { self.operands(ir) } else { self.inits(ir) };
            let overlaps =
                |it: &&Value| it.ty(ir).is_memref() && alias::visibly_overlap(ir, buffer, **it);
            if let Some(&operand) = exposed.iter().find(overlaps) {
                ordered.add(0..self.num_loops(), || {
                    let cause = alias::explain(ir, buffer, operand);
                    format!("'{name}' in the body reaches an operand: {cause}")
                });
            }
        }
    }
}
