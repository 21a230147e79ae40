//! What `scf.for` and `affine.for` have in common.

use transform_ir::prelude::*;

use crate::analysis::bounds::{self, Bounds};
use crate::interfaces::Quantity;
use crate::interfaces::flow;
use crate::{affine, arith, scf};

/// A sequential loop with one counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CountedLoop {
    Scf(scf::For),
    Affine(affine::For),
}

impl From<CountedLoop> for Op {
    fn from(counted: CountedLoop) -> Op {
        counted.op()
    }
}

impl CountedLoop {
    pub(super) fn of(op: Op, ir: &Ir) -> Option<Self> {
        op.cast(ir).map(Self::Scf).or_else(|| op.cast(ir).map(Self::Affine))
    }

    /// Like [`of`](Self::of), for the op that a transform was asked to change.
    pub(super) fn target(op: Op, ir: &Ir) -> Result<Self, Refusal> {
        Ok(Self::of(op, ir).ok_or("incorrect type of payload: not 'scf.for' or 'affine.for'")?)
    }

    /// `op` as a loop, if it is of the same dialect as this one.
    pub(super) fn same_kind(self, op: Op, ir: &Ir) -> Option<Self> {
        Self::of(op, ir).filter(|_| op.name(ir) == self.op().name(ir))
    }

    pub(super) fn op(self) -> Op {
        match self {
            Self::Scf(op) => *op,
            Self::Affine(op) => *op,
        }
    }

    pub(super) fn body(self, ir: &Ir) -> Block {
        flow::entry_block(self.op(), ir, 0)
    }

    pub(super) fn counter(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }

    pub(super) fn iter_args(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[1..]
    }

    pub(super) fn terminator(self, ir: &Ir) -> Op {
        flow::terminator(self.body(ir), ir)
    }

    pub(super) fn yielded(self, ir: &Ir) -> &[Value] {
        self.terminator(ir).operands(ir)
    }

    /// The operands that decide the values of the counter.
    pub(super) fn control_operands(self, ir: &Ir) -> &[Value] {
        let operands = self.op().operands(ir);
        &operands[..operands.len() - self.op().results(ir).len()]
    }

    pub(super) fn inits(self, ir: &Ir) -> &[Value] {
        &self.op().operands(ir)[self.control_operands(ir).len()..]
    }

    /// Whether `value` is defined in the loop.
    pub(super) fn defines(self, value: Value, ir: &Ir) -> bool {
        self.op().region(ir, 0).defines(ir, value)
    }

    pub(super) fn trip_count(self, ir: &Ir) -> Option<u64> {
        match self {
            Self::Scf(op) => op.trip_count(ir),
            Self::Affine(op) => op.trip_count(ir),
        }
    }

    pub(super) fn with_more_inits(self, rw: &mut Rewriter, inits: &[Value]) -> Self {
        match self {
            _ if inits.is_empty() => self,
            Self::Scf(op) => Self::Scf(op.with_more_inits(rw, inits)),
            Self::Affine(op) => Self::Affine(op.with_more_inits(rw, inits)),
        }
    }

    /// Makes `later` start from the results of this loop, and gives its own to their users.
    pub(super) fn continue_in(self, rw: &mut Rewriter, later: Op) {
        let first_init = self.control_operands(rw).len();
        for (index, (own, last)) in self.op().results(rw).zip(later.results(rw)).enumerate() {
            rw.replace_all_uses(own, last);
            rw.set_operand(later, first_init + index, own);
        }
    }

    /// Copies the loop to just after itself. The copy starts from this loop's results, and ends with its own.
    pub(super) fn append_copy(self, rw: &mut Rewriter) -> Op {
        let copy =
            rw.at(InsertPoint::After(self.op()), |rw| rw.clone_op(self, &mut Mapping::new()));
        self.continue_in(rw, copy);
        copy
    }

    /// Replaces the loop with its first iteration.
    pub(super) fn inline_first_iteration(self, rw: &mut Rewriter) {
        match self {
            Self::Scf(op) => op.inline_first_iteration(rw),
            Self::Affine(op) => {
                rw.position_before(op);
                let start = first_value(rw, op);
                let arguments = [&[arith::index_value(rw, start)], op.inits(rw)].concat();
                flow::replace_with_body(rw, *op, op.body(rw), &arguments);
            }
        }
    }

    /// Replaces the loop with its body if it is known to run once, and returns whether it did.
    pub(super) fn promote(self, rw: &mut Rewriter) -> bool {
        // The greatest of several bounds is not a valid dimension, as the counter was.
        let has_one_start =
            !matches!(self, Self::Affine(op) if op.lower_bound_map(rw).num_results() > 1);
        let runs_once = has_one_start && self.trip_count(rw) == Some(1);
        if runs_once {
            self.inline_first_iteration(rw);
        }
        runs_once
    }
}

/// The first value of the counter.
pub(super) fn first_value(rw: &mut Rewriter, op: affine::For) -> OpFoldResult {
    let lower = op.lower_bound(rw);
    let fold = if lower.map.num_results() == 1 { affine::apply_folded } else { affine::max_folded };
    fold(rw, lower.map, &mixed(&lower.operands))
}

pub(super) fn mixed(values: &[Value]) -> Vec<OpFoldResult> {
    values.iter().copied().map(OpFoldResult::Value).collect()
}

/// The greatest value that the loop's counter can hold, up to what a 64-bit counter can.
pub(super) fn counter_limit(op: scf::For, ir: &Ir) -> i128 {
    let width = scf::counter_width(op.step(ir).ty(ir)).min(64);
    (1 << width.saturating_sub(u32::from(!op.is_unsigned(ir)))) - 1
}

/// A constant of the type of the loop's counter. Only its low bits count.
pub(super) fn counter_constant(rw: &mut Rewriter, op: scf::For, value: i128) -> Value {
    let ty = op.step(rw).ty(rw);
    let unused_bits = 64 - scf::counter_width(ty).clamp(1, 64);
    arith::constant_int(rw, ty, (value as i64) << unused_bits >> unused_bits)
}

/// The loop's upper bound, raised to its lower bound if that may be greater.
pub(super) fn clamped_upper_bound(rw: &mut Rewriter, op: scf::For) -> Value {
    let lower = op.lower_bound(rw);
    let upper = op.upper_bound(rw);
    if op.is_unsigned(rw) {
        arith::MaxUI::create(rw, upper, lower).result(rw)
    } else if bounds::is_at_most(rw, lower, upper) {
        upper
    } else {
        arith::MaxSI::create(rw, upper, lower).result(rw)
    }
}

/// The end of as many whole strides from the loop's lower bound as fit in its range. Nothing overflows,
/// however narrow the counter: the length of the range always fits as an unsigned number.
pub(super) fn end_of_whole_strides(rw: &mut Rewriter, op: scf::For, stride: Value) -> Value {
    let lower = op.lower_bound(rw);
    let upper = clamped_upper_bound(rw, op);
    let length = arith::SubI::create(rw, upper, lower).result(rw);
    let rest = arith::RemUI::create(rw, length, stride).result(rw);
    arith::SubI::create(rw, upper, rest).result(rw)
}

/// `value`, raised to `least` unless it is known to be that large. Both are of type `index`.
pub(super) fn at_least(
    rw: &mut Rewriter,
    value: OpFoldResult,
    least: OpFoldResult,
) -> OpFoldResult {
    if bounds::is_at_most(rw, least, value) {
        return value;
    }
    let either = AffineMap::new(0, 2, &[AffineExpr::symbol(0), AffineExpr::symbol(1)]);
    affine::max_folded(rw, either, &[value, least])
}

/// Whether `upper - lower` is known to fit in an `index`, given that it is not negative.
pub(super) fn length_fits(ir: &Ir, lower: impl Into<Quantity>, upper: impl Into<Quantity>) -> bool {
    let mut bounds = Bounds::new(ir);
    let lower = bounds.of(lower);
    let upper = bounds.of(upper);
    bounds.assume_at_most(&lower, &upper);
    upper.minus(&lower).is_some_and(|length| bounds.proves_fits(&length))
}

/// As [`length_fits`], for the lower and the upper bound that are the two results of `range`.
pub(super) fn range_length_fits(ir: &Ir, range: &affine::ValueMap) -> bool {
    let mut bounds = Bounds::new(ir);
    let results = bounds.results(&range.clone().into());
    let Some([lower, upper]) = results.as_deref() else { return false };
    bounds.assume_at_most(lower, upper);
    upper.minus(lower).is_some_and(|length| bounds.proves_fits(&length))
}
