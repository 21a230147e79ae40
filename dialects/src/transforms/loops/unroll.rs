//! Unrolling.

use transform_ir::prelude::*;

use super::counted::{self, CountedLoop, counter_constant};
use super::{check_growth, prover, refusal, refuse_unless};
use crate::affine::{self, ValueMap};
use crate::scf::flow;
use crate::{arith, scf};

/// Makes each iteration of an `scf.for` or `affine.for` do the work of `factor` iterations.
///
/// Iterations that are left over run in a copy of the loop. A loop that is known to run once
/// afterwards is replaced by its body. An `scf.for` with fewer than `factor` iterations stays as it is.
pub fn unroll(rw: &mut Rewriter, op: Op, factor: u64) -> Result<(), Diagnostic> {
    let target = CountedLoop::target(op, rw)?;
    refuse_unless!(factor > 0, op, rw, "the factor must be positive");
    let is_short = matches!(target, CountedLoop::Scf(op) if op.trip_count(rw).is_some_and(|trips| trips < factor));
    if factor == 1 || is_short {
        target.promote(rw);
        return Ok(());
    }
    if flow::is_only_terminator(target.body(rw), rw) {
        return Ok(());
    }
    let groups = Groups::form(rw, target, factor)?;
    let (end, originals) = (target.terminator(rw), flow::body_ops(target.body(rw), rw));
    let (arguments, yielded) = (target.iter_args(rw).to_vec(), target.yielded(rw).to_vec());
    let (mut carried, mut mapping) = (yielded.clone(), Mapping::new());
    rw.set_insertion_point(InsertPoint::Before(end));
    for copy in 1..factor {
        mapping.clear();
        mapping.map_all(&arguments, &carried);
        groups.map_counter(rw, copy, &mut mapping);
        for &original in &originals {
            rw.clone_op(original, &mut mapping);
        }
        carried = yielded.iter().map(|&value| mapping.get(value)).collect();
    }
    rw.set_operands(end, &carried);
    groups.finish(rw);
    Ok(())
}

/// A loop whose counter already advances by whole groups of iterations, and whose body is yet to be repeated.
pub(super) struct Groups {
    target: CountedLoop,
    /// The step between the iterations of a group.
    step: OpFoldResult,
    is_only_group: bool,
}

impl Groups {
    /// Checks the factor, moves the iterations that fill no group to a copy of the loop, and widens the step.
    pub(super) fn form(
        rw: &mut Rewriter,
        target: CountedLoop,
        factor: u64,
    ) -> Result<Self, Diagnostic> {
        let trips = target.trip_count(rw);
        refuse_unless!(
            trips.is_none_or(|trips| trips >= factor),
            target,
            rw,
            "the loop has fewer than {factor} iterations"
        );
        check_growth(rw, target.op(), factor).map_err(|reason| refusal(target.op(), rw, reason))?;
        let location = target.op().location(rw);
        rw.position_before(target);
        let groups = match target {
            CountedLoop::Scf(op) => Self {
                target,
                step: OpFoldResult::Value(op.step(rw)),
                is_only_group: widen_scf_step(rw, op, factor)?,
            },
            CountedLoop::Affine(op) => {
                let step = OpFoldResult::index(op.step(rw));
                widen_affine_step(rw, op, factor as i64)?;
                Self { target, step, is_only_group: false }
            }
        };
        rw.set_location(location);
        Ok(groups)
    }

    /// Computes the counter of the iteration number `copy` of a group, and maps the loop's counter to it.
    pub(super) fn map_counter(&self, rw: &mut Rewriter, copy: u64, mapping: &mut Mapping) {
        let counter = self.target.counter(rw);
        if counter.is_unused(rw) {
            return;
        }
        let shifted = match (self.target, self.step.constant_int(rw)) {
            (CountedLoop::Scf(op), Some(step)) if scf::counter_width(counter.ty(rw)) <= 64 => {
                let offset = counter_constant(rw, op, i128::from(step) * i128::from(copy));
                arith::AddI::create(rw, counter, offset).result(rw)
            }
            (CountedLoop::Scf(op), _) => {
                let (step, copy) =
                    (arith::index_value(rw, self.step), counter_constant(rw, op, copy.into()));
                let offset = arith::MulI::create(rw, step, copy).result(rw);
                arith::AddI::create(rw, counter, offset).result(rw)
            }
            (CountedLoop::Affine(_), step) => {
                let shift = AffineExpr::dim(0) + step.unwrap_or_default() * copy as i64;
                affine::Apply::build(rw, &ValueMap::new(AffineMap::new(1, 0, &[shift]), &[counter]))
                    .output(rw)
            }
        };
        mapping.map(counter, shifted);
    }

    /// Removes the loop if it now runs once.
    pub(super) fn finish(self, rw: &mut Rewriter) {
        if self.is_only_group {
            self.target.inline_first_iteration(rw);
        } else {
            self.target.promote(rw);
        }
    }
}

/// Moves the iterations from `split` on to a copy of the loop.
fn split_scf_loop(rw: &mut Rewriter, op: scf::For, split: Value) {
    let rest = scf::For::from_op_unchecked(CountedLoop::Scf(op).append_copy(rw));
    rw.set_operand(rest, 0, split);
    rw.set_operand(op, 1, split);
    CountedLoop::Scf(rest).promote(rw);
}

/// Returns whether there is exactly one group. The step then stays, as a wider one might not fit the counter.
fn widen_scf_step(rw: &mut Rewriter, op: scf::For, factor: u64) -> Result<bool, Diagnostic> {
    let (lower, step, ty) = (op.lower_bound(rw), op.step(rw), op.step(rw).ty(rw));
    let (trips, known_step) = (op.trip_count(rw), op.constant_bound(rw, step));
    refuse_unless!(known_step.is_none_or(|step| step > 0), op, rw, "the step is not positive");
    let is_only_group = known_step.is_some() && trips.is_some_and(|trips| trips / factor == 1);
    let is_wide = scf::counter_width(ty) >= 64 && !op.is_unsigned(rw);
    let stride = known_step.map(|step| step * i128::from(factor));
    let fits = stride.map_or(is_wide, |stride| stride <= counted::counter_limit(op, rw));
    refuse_unless!(fits || is_only_group, op, rw, "{factor} times the step may not fit in '{ty}'");

    let stride = match stride {
        _ if is_only_group => step,
        Some(stride) => counter_constant(rw, op, stride),
        None => step,
    };
    let (split, stride) = match trips.zip(known_step) {
        Some((trips, _)) if trips % factor == 0 => (None, stride),
        Some((trips, step)) => {
            let length = i128::from(trips - trips % factor) * step;
            let split = match op.constant_bound(rw, lower) {
                Some(lower) => counter_constant(rw, op, lower + length),
                None => {
                    let length = counter_constant(rw, op, length);
                    arith::AddI::create(rw, lower, length).result(rw)
                }
            };
            (Some(split), stride)
        }
        None if is_wide => {
            let factor = counter_constant(rw, op, factor.into());
            (
                Some(end_of_whole_groups(rw, op, factor)),
                arith::MulI::create(rw, step, factor).result(rw),
            )
        }
        None => (Some(counted::end_of_whole_strides(rw, op, stride)), stride),
    };
    if let Some(split) = split {
        split_scf_loop(rw, op, split);
    }
    rw.set_operand(op, 2, stride);
    Ok(is_only_group)
}

/// The value of the counter after the greatest number of iterations that is a multiple of `factor`.
fn end_of_whole_groups(rw: &mut Rewriter, op: scf::For, factor: Value) -> Value {
    let (lower, step) = (op.lower_bound(rw), op.step(rw));
    let (upper, one) = (counted::clamped_upper_bound(rw, op), counter_constant(rw, op, 1));
    let length = arith::SubI::create(rw, upper, lower).result(rw);
    let slack = arith::SubI::create(rw, step, one).result(rw);
    let padded = arith::AddI::create(rw, length, slack).result(rw);
    let trips = arith::DivUI::create(rw, padded, step).result(rw);
    let rest = arith::RemSI::create(rw, trips, factor).result(rw);
    let grouped = arith::SubI::create(rw, trips, rest).result(rw);
    let covered = arith::MulI::create(rw, grouped, step).result(rw);
    arith::AddI::create(rw, lower, covered).result(rw)
}

fn widen_affine_step(rw: &mut Rewriter, op: affine::For, factor: i64) -> Result<(), Diagnostic> {
    let (lower, mut upper, step) = (op.lower_bound(rw), op.upper_bound(rw), op.step(rw));
    let stride = step
        .checked_mul(factor)
        .ok_or_else(|| refusal(*op, rw, "the unrolled step does not fit in 64 bits"))?;
    let is_even = |span: &AffineExpr| span.ceil_div(step).largest_known_divisor() % factor == 0;
    let has_one_start = lower.map.num_results() == 1;
    if !(has_one_start && op.spans(rw).map.results().iter().all(is_even)) {
        refuse_unless!(
            has_one_start && upper.map.num_results() == 1,
            op,
            rw,
            "the loop has several bounds, and its trip count may not be a multiple of {factor}"
        );
        let both = ValueMap::concat([&lower, &upper]);
        let (start, end) = (both.map.results()[0], both.map.results()[1]);
        let trips = (end - start).ceil_div(step);
        let split = start + (trips - trips.modulo(factor)) * step;
        // In an empty range the split lies below both bounds.
        let is_ordered = prover::proves_not_negative(&both.with_results(&[end - start]), rw);
        let rest_start =
            both.with_results(&[split, start][..if is_ordered { 1 } else { 2 }]).simplify(rw);
        let rest = affine::For::from_op_unchecked(CountedLoop::Affine(op).append_copy(rw));
        rest.set_range(rw, &rest_start, &upper, step);
        CountedLoop::Affine(rest).promote(rw);
        upper = both.with_results(&[split]).simplify(rw);
    }
    op.set_range(rw, &lower, &upper, stride);
    Ok(())
}
