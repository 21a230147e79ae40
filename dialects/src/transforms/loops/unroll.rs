//! Unrolling: one iteration does the work of a *group* of several.
//!
//! ```text
//! for i in 0..n { body(i) }
//!   becomes
//! for i in 0..m step 2 { body(i); body(i + 1) }      where m = n - n mod 2
//! for i in m..n { body(i) }
//! ```
//!
//! Neither the wider step nor `m` may wrap around, and an empty range has to stay empty.

use transform_ir::prelude::*;

use super::counted::{self, CountedLoop, counter_constant};
use crate::affine::{self, ValueMap};
use crate::analysis::bounds;
use crate::interfaces::flow;
use crate::transforms::check_growth;
use crate::{arith, scf};

/// Makes each iteration of an `scf.for` or `affine.for` do the work of `factor` iterations.
///
/// Iterations that are left over run in a copy of the loop. A loop that is known to run once
/// afterwards is replaced by its body. An `scf.for` with fewer than `factor` iterations stays as it is.
pub fn unroll(rw: &mut Rewriter, op: Op, factor: u64) -> Result<(), Refusal> {
    let target = CountedLoop::target(op, rw)?;
    require!(factor > 0, "the factor must be positive");
    let is_short = matches!(target, CountedLoop::Scf(op) if op.trip_count(rw).is_some_and(|trips| trips < factor));
    if factor == 1 || is_short {
        target.promote(rw);
        return Ok(());
    }
    if flow::is_only_terminator(target.body(rw), rw) {
        return Ok(());
    }
    let groups = Groups::form(rw, target, factor)?;
    let end = target.terminator(rw);
    let originals = flow::body_ops(target.body(rw), rw);
    let arguments = target.iter_args(rw).to_vec();
    let yielded = target.yielded(rw).to_vec();
    let mut carried = yielded.clone();
    let mut mapping = Mapping::new();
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
    ) -> Result<Self, Refusal> {
        let trips = target.trip_count(rw);
        require!(
            trips.is_none_or(|trips| trips >= factor),
            "the loop has fewer than {factor} iterations"
        );
        check_growth(rw, target.op(), factor)?;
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
                let step = arith::index_value(rw, self.step);
                let copy = counter_constant(rw, op, copy.into());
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
    rest.set_lower_bound(rw, split);
    op.set_upper_bound(rw, split);
    CountedLoop::Scf(rest).promote(rw);
}

/// Returns whether there is exactly one group. The step then stays, as a wider one might not fit the counter.
fn widen_scf_step(rw: &mut Rewriter, op: scf::For, factor: u64) -> Result<bool, Refusal> {
    let lower = op.lower_bound(rw);
    let step = op.step(rw);
    let ty = step.ty(rw);
    let trips = op.trip_count(rw);
    let known_step = op.constant_bound(rw, step);
    require!(known_step.is_none_or(|step| step > 0), "the step is not positive");
    let is_only_group = known_step.is_some() && trips.is_some_and(|trips| trips / factor == 1);
    let is_wide = scf::counter_width(ty) >= 64 && !op.is_unsigned(rw);
    let stride = known_step.map(|step| step * i128::from(factor));
    let fits = stride.map_or(is_wide, |stride| stride <= counted::counter_limit(op, rw));
    require!(fits || is_only_group, "{factor} times the step may not fit in '{ty}'");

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
            let (split, stride) = whole_groups(rw, op, factor);
            (Some(split), stride)
        }
        None => (Some(counted::end_of_whole_strides(rw, op, stride)), stride),
    };
    if let Some(split) = split {
        split_scf_loop(rw, op, split);
    }
    op.set_step(rw, stride);
    Ok(is_only_group)
}

/// For a loop of unknown length with a signed counter of at least 64 bits: the value of the counter after
/// the last whole group, and the step from one group to the next.
fn whole_groups(rw: &mut Rewriter, op: scf::For, factor: u64) -> (Value, Value) {
    let lower = op.lower_bound(rw);
    let step = op.step(rw);
    let widest_step = i64::MAX / i64::try_from(factor).unwrap_or(i64::MAX);
    let stride_fits = bounds::is_at_most(rw, step, widest_step);
    let factor = counter_constant(rw, op, factor.into());
    let trips = count_trips(rw, op);
    let rest = arith::RemSI::create(rw, trips, factor).result(rw);
    let mut grouped = arith::SubI::create(rw, trips, rest).result(rw);
    let mut grouped_step = step;
    if !stride_fits {
        // A step too large to multiply leaves all iterations to the second loop.
        let widest = counter_constant(rw, op, widest_step.into());
        let is_small = arith::CmpI::create(rw, arith::CmpIPredicate::Sle, step, widest).result(rw);
        let none = counter_constant(rw, op, 0);
        grouped = arith::Select::create(rw, is_small, grouped, none).result(rw);
        grouped_step = arith::MinSI::create(rw, step, widest).result(rw);
    }
    let covered = arith::MulI::create(rw, grouped, step).result(rw);
    let end = arith::AddI::create(rw, lower, covered).result(rw);
    (end, arith::MulI::create(rw, grouped_step, factor).result(rw))
}

/// Computes the trip count of a loop with a signed counter.
fn count_trips(rw: &mut Rewriter, op: scf::For) -> Value {
    let lower = op.lower_bound(rw);
    let step = op.step(rw);
    // Two numbers below 2^63 add up to one that fits as an unsigned number.
    let may_round_up_first = counted::length_fits(rw, lower, op.upper_bound(rw));
    let upper = counted::clamped_upper_bound(rw, op);
    let length = arith::SubI::create(rw, upper, lower).result(rw);
    if !may_round_up_first {
        return arith::CeilDivUI::create(rw, length, step).result(rw);
    }
    let one = counter_constant(rw, op, 1);
    let slack = arith::SubI::create(rw, step, one).result(rw);
    let padded = arith::AddI::create(rw, length, slack).result(rw);
    arith::DivUI::create(rw, padded, step).result(rw)
}

fn widen_affine_step(rw: &mut Rewriter, op: affine::For, factor: i64) -> Result<(), Refusal> {
    let lower = op.lower_bound(rw);
    let mut upper = op.upper_bound(rw);
    let step = op.step(rw);
    let stride = step.checked_mul(factor).ok_or("the unrolled step does not fit in 64 bits")?;
    let is_even = |span: &AffineExpr| span.ceil_div(step).largest_known_divisor() % factor == 0;
    let has_one_start = lower.map.num_results() == 1;
    if !(has_one_start && op.spans(rw).map.results().iter().all(is_even)) {
        require!(
            has_one_start && upper.map.num_results() == 1,
            "the loop has several bounds, and its trip count may not be a multiple of {factor}"
        );
        let AffineSplit { main_end, rest_start } =
            split_affine_range(rw, &ValueMap::concat([&lower, &upper]), step, factor)?;
        let rest = affine::For::from_op_unchecked(CountedLoop::Affine(op).append_copy(rw));
        rest.set_range(rw, &rest_start, &upper, step);
        CountedLoop::Affine(rest).promote(rw);
        upper = main_end;
    }
    op.set_range(rw, &lower, &upper, stride);
    Ok(())
}

/// Where the whole groups of an `affine.for` end, and where its other iterations start.
struct AffineSplit {
    main_end: ValueMap,
    rest_start: ValueMap,
}

/// With at most this step, a range too long for an `index` takes 2^53 iterations, which no run finishes.
const SMALL_STEP: i64 = 1 << 10;

/// Splits the `range` whose two results are the bounds of an `affine.for`, so that nothing overflows.
fn split_affine_range(
    rw: &mut Rewriter,
    range: &ValueMap,
    step: i64,
    factor: i64,
) -> Result<AffineSplit, Refusal> {
    let stride = step * factor;
    let [start, end] = [0, 1].map(|side| range.map.results()[side]);
    // A new value can be a bound only if it does not vary with an enclosing affine loop.
    let are_symbols = range.operands.iter().all(|&operand| affine::is_valid_symbol(operand, rw));
    let length_fits = step == 1 || counted::range_length_fits(rw, range);
    if are_symbols && !length_fits {
        let split = end_of_groups_unsigned(rw, range, step, factor);
        return Ok(AffineSplit { main_end: split.clone(), rest_start: split });
    }
    require!(length_fits || step <= SMALL_STEP, "the length of the range may not fit in 'index'");

    // An upper bound far below the lower one could make the split point wrap around.
    let may_wrap =
        !bounds::fits(rw, &range.with_results(&[end - start - stride, end - stride]).into());
    let is_raised = may_wrap && are_symbols;
    let mut range = range.clone();
    if is_raised {
        let raised = affine::max_folded(rw, range.map, &counted::mixed(&range.operands));
        range = ValueMap::concat([&range.with_results(&[start]), &as_symbol(raised)]);
    }
    let [start, end] = [0, 1].map(|side| range.map.results()[side]);
    let trips = (end - start).ceil_div(step);
    let split = start + (trips - trips.modulo(factor)) * step;
    // In an empty range the split lies below both bounds, unless it has wrapped.
    let is_ordered =
        is_raised || bounds::are_at_least(rw, &range.with_results(&[end - start]).into(), 0);
    let main_end = if may_wrap && !is_ordered { &[split, end][..] } else { &[split] };
    let rest_start = if is_ordered { &[split][..] } else { &[split, start] };
    Ok(AffineSplit {
        main_end: range.with_results(main_end).simplify(rw),
        rest_start: range.with_results(rest_start).simplify(rw),
    })
}

/// Computes where the last whole group of `range` ends. Its length always fits as an unsigned number.
fn end_of_groups_unsigned(rw: &mut Rewriter, range: &ValueMap, step: i64, factor: i64) -> ValueMap {
    let operands = counted::mixed(&range.operands);
    let lower = range.with_results(&range.map.results()[..1]);
    let start = affine::apply_folded(rw, lower.map, &operands);
    let end = affine::max_folded(rw, range.map, &operands);
    let [start, end] = [start, end].map(|bound| arith::index_value(rw, bound));
    let [step, factor, stride] =
        [step, factor, step * factor].map(|number| arith::constant_int(rw, Type::index(), number));
    let length = arith::SubI::create(rw, end, start).result(rw);
    let trips = arith::CeilDivUI::create(rw, length, step).result(rw);
    let groups = arith::DivUI::create(rw, trips, factor).result(rw);
    let covered = arith::MulI::create(rw, groups, stride).result(rw);
    as_symbol(arith::AddI::create(rw, start, covered).result(rw).into())
}

fn as_symbol(value: OpFoldResult) -> ValueMap {
    ValueMap::from_mixed(AffineMap::new(0, 1, &[AffineExpr::symbol(0)]), &[value])
}
