//! Merging perfectly nested loops into one, whose counter has one *digit* for each of them.
//!
//! ```text
//! for i in 0..m { for j in 0..n { body(i, j) } }
//!   becomes
//! for k in 0..m * n { body(k floordiv n, k mod n) }
//! ```
//!
//! All trip counts are now computed up front, even that of a loop which would never have been reached.
//! So a reversed range counts as zero, and a step that may not be positive is not divided by.

use transform_ir::prelude::*;

use super::counted::{self, CountedLoop, counter_constant, mixed};
use crate::affine::{self, ValueMap};
use crate::analysis::bounds;
use crate::interfaces::{Formula, flow};
use crate::{arith, scf};

/// Merges the bands of the perfect nest that starts at an `scf.for` or `affine.for`, each into its
/// outermost loop, and returns the outermost loop of all, which may be a new op.
///
/// A band is two or more consecutive loops whose bounds are all known before the first, and which
/// pass their loop-carried values down and up again in the same order. Refused if there is none.
pub fn coalesce(rw: &mut Rewriter, op: Op) -> Result<Op, Refusal> {
    let only_child = |outer: &CountedLoop| {
        let first = outer.body(rw).first_op(rw)?;
        outer.same_kind(first, rw).filter(|_| first.next(rw) == Some(outer.terminator(rw)))
    };
    let nest: Vec<_> =
        std::iter::successors(Some(CountedLoop::target(op, rw)?), only_child).collect();
    let mut end = nest.len();
    let mut bands = Vec::new();
    while end > 1 {
        let start = (0..end - 1).find(|&start| is_band(&nest[start..end], rw));
        bands.extend(start.map(|start| &nest[start..end]));
        end = start.unwrap_or(end - 1);
    }
    require!(!bands.is_empty(), "no two loops are perfectly nested and independent");
    let mut outermost = op;
    for band in bands {
        let merged = merge(rw, band);
        if band[0].op() == op {
            outermost = merged;
        }
    }
    Ok(outermost)
}

/// Whether the outer loop's carried values are the inner one's, and come back from it.
fn passes_values_through(outer: CountedLoop, inner: CountedLoop, ir: &Ir) -> bool {
    outer.iter_args(ir) == inner.inits(ir)
        && inner.op().results(ir).eq(outer.yielded(ir).iter().copied())
}

/// Whether the trip count of the loop can be computed as an `index`, and be a bound of its dialect.
fn is_countable(counted: CountedLoop, ir: &Ir) -> bool {
    match counted {
        CountedLoop::Scf(op) => {
            let width = scf::counter_width(op.step(ir).ty(ir));
            (width < 64 || width == 64 && !op.is_unsigned(ir))
                && op.constant_bound(ir, op.step(ir)).is_none_or(|step| step > 0)
                && !affine::must_be_dim(op.step(ir), ir)
        }
        CountedLoop::Affine(op) => {
            let is_safe = |bound: ValueMap| bounds::has_positive_divisors(ir, &bound.into());
            counted.control_operands(ir).iter().all(|&bound| affine::is_valid_symbol(bound, ir))
                && is_safe(op.lower_bound(ir))
                && is_safe(op.upper_bound(ir))
        }
    }
}

/// The product of the trip counts that are constant, if it fits in an `index`.
fn constant_trips(band: &[CountedLoop], ir: &Ir) -> Option<i64> {
    let mut known = band.iter().filter_map(|counted| counted.trip_count(ir));
    known.try_fold(1i64, |product, trips| product.checked_mul(i64::try_from(trips).ok()?))
}

fn is_band(band: &[CountedLoop], ir: &Ir) -> bool {
    let is_fixed = |inner: &CountedLoop| {
        !inner.control_operands(ir).iter().any(|&bound| band[0].defines(bound, ir))
    };
    band.windows(2).all(|pair| passes_values_through(pair[0], pair[1], ir))
        && band.iter().all(|counted| is_fixed(counted) && is_countable(*counted, ir))
        && constant_trips(band, ir).is_some()
}

/// A loop's counter is `start + step * n` for each `n` below `trips`.
struct Range {
    start: OpFoldResult,
    step: OpFoldResult,
    trips: OpFoldResult,
}

fn symbols_map<const N: usize>(result: impl Fn([AffineExpr; N]) -> AffineExpr) -> AffineMap {
    AffineMap::new(0, N, &[result(std::array::from_fn(AffineExpr::symbol))])
}

/// What the other loops of a band mean for the trip count of one.
#[derive(Clone, Copy)]
struct Setting {
    /// Whether those around it always run.
    is_reached: bool,
    /// The product of their trip counts, if all are constant.
    other_trips: Option<i64>,
}

fn range_of(rw: &mut Rewriter, counted: CountedLoop, setting: Setting) -> Range {
    let known = counted.trip_count(rw).map(|trips| OpFoldResult::index(trips as i64));
    match counted {
        CountedLoop::Scf(op) => {
            let range = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
            let as_index = |bound| match op.constant_bound(rw, bound) {
                // The text of a map cannot spell the least integer.
                Some(constant) if constant > i64::MIN.into() => {
                    OpFoldResult::index(constant as i64)
                }
                _ => OpFoldResult::Value(cast(rw, bound, Type::index(), op.is_unsigned(rw))),
            };
            let [start, upper, step] = range.map(as_index);
            let trips = known.unwrap_or_else(|| count_trips(rw, [start, upper, step], setting));
            Range { start, step, trips }
        }
        CountedLoop::Affine(op) => {
            let start = counted::first_value(rw, op);
            let step = OpFoldResult::index(op.step(rw));
            let trips = known.unwrap_or_else(|| {
                let upper = op.upper_bound(rw);
                let is_single = upper.map.num_results() == 1;
                let least = if is_single { affine::apply_folded } else { affine::min_folded };
                let upper = least(rw, upper.map, &mixed(&upper.operands));
                count_trips(rw, [start, upper, step], setting)
            });
            Range { start, step, trips }
        }
    }
}

/// Computes the trip count of a loop with these bounds of type `index`.
fn count_trips(
    rw: &mut Rewriter,
    [lower, upper, step]: [OpFoldResult; 3],
    setting: Setting,
) -> OpFoldResult {
    let count = symbols_map(|[lower, upper, step]| (upper - lower).ceil_div(step));
    // One negative factor leaves the merged loop empty, as it should be, unless the product wraps.
    let total =
        |others| Formula::compute([lower, upper], |[lower, upper]| (upper - lower) * others);
    if step.constant_int(rw).is_some()
        && setting.other_trips.is_some_and(|others| others > 0 && bounds::fits(rw, &total(others)))
    {
        return affine::apply_folded(rw, count, &[lower, upper, step]);
    }
    let length_fits = counted::length_fits(rw, lower, upper);
    let upper = counted::at_least(rw, upper, lower);
    let step =
        if setting.is_reached { step } else { counted::at_least(rw, step, OpFoldResult::index(1)) };
    if length_fits {
        return affine::apply_folded(rw, count, &[lower, upper, step]);
    }
    let [lower, upper, step] = [lower, upper, step].map(|bound| arith::index_value(rw, bound));
    let length = arith::SubI::create(rw, upper, lower).result(rw);
    arith::CeilDivUI::create(rw, length, step).result(rw).into()
}

fn cast(rw: &mut Rewriter, value: Value, ty: Type, is_unsigned: bool) -> Value {
    match is_unsigned {
        _ if value.ty(rw) == ty => value,
        true => arith::IndexCastUI::create(rw, value, ty).result(rw),
        false => arith::IndexCast::create(rw, value, ty).result(rw),
    }
}

/// `lhs * rhs`, as an `affine.apply` unless both vary with an affine loop.
fn multiply(rw: &mut Rewriter, lhs: OpFoldResult, rhs: OpFoldResult) -> OpFoldResult {
    let product = symbols_map(|[lhs, rhs]| lhs * rhs);
    match (lhs, rhs) {
        (OpFoldResult::Value(a), OpFoldResult::Value(b))
            if affine::must_be_dim(a, rw) && affine::must_be_dim(b, rw) =>
        {
            OpFoldResult::Value(arith::MulI::create(rw, a, b).result(rw))
        }
        _ => affine::apply_folded(rw, product, &[lhs, rhs]),
    }
}

/// Where one loop of a band stands in an iteration of the merged loop.
struct Position {
    /// How many iterations the loop has completed.
    digit: OpFoldResult,
    counter: Value,
}

fn merge(rw: &mut Rewriter, band: &[CountedLoop]) -> Op {
    let outer = band[0];
    let innermost = band[band.len() - 1];
    let uses: Vec<Vec<Use>> =
        band.iter().map(|counted| counted.counter(rw).uses(rw).collect()).collect();
    let first_op = innermost.body(rw).first_op(rw).expect("a body has a terminator");
    rw.position_before(outer);
    let positions = match narrow_band(band, rw) {
        Some(loops) => count_in_own_type(rw, &loops, first_op),
        None => count_in_index(rw, band, first_op),
    };
    for (uses, position) in uses.into_iter().zip(&positions) {
        uses.into_iter().for_each(|slot| rw.set_use(slot, position.counter));
    }
    let (merged, snapshots) = keep_snapshots(rw, band, &positions);
    for (inner, position) in band.iter().zip(&positions).skip(1).rev() {
        let arguments = [&[position.counter], inner.inits(rw)].concat();
        flow::replace_with_body(rw, inner.op(), inner.body(rw), &arguments);
    }
    let end = merged.terminator(rw);
    let own = merged.inits(rw).len() - snapshots.len();
    for (index, snapshot) in snapshots.into_iter().enumerate() {
        rw.set_operand(end, own + index, snapshot);
    }
    merged.op()
}

/// The body may read what an outer loop carries, which stays fixed while the loops inside it run. The
/// merged loop carries each such value a second time, and renews it when those loops start over.
///
/// Returns the outermost loop, and what it has to yield for the added values.
fn keep_snapshots(
    rw: &mut Rewriter,
    band: &[CountedLoop],
    positions: &[Position],
) -> (CountedLoop, Vec<Value>) {
    let mut reads = Vec::new();
    for (level, pair) in band.windows(2).enumerate() {
        for (index, argument) in pair[0].iter_args(rw).iter().enumerate() {
            let uses: Vec<Use> =
                argument.uses(rw).filter(|slot| slot.owner(rw) != pair[1].op()).collect();
            reads.extend((!uses.is_empty()).then_some((level, index, uses)));
        }
    }
    let inits = band[0].inits(rw);
    let own = inits.len();
    let added: Vec<_> = reads.iter().map(|&(_, index, _)| inits[index]).collect();
    let merged = band[0].with_more_inits(rw, &added);
    let snapshot = |(number, (level, index, uses)): (usize, (usize, usize, Vec<Use>))| {
        let current = merged.iter_args(rw)[index];
        let previous = merged.iter_args(rw)[own + number];
        let mut starts_over = arith::constant(rw, Attr::bool(true));
        for position in &positions[level + 1..] {
            let digit = arith::index_value(rw, position.digit);
            let zero = arith::constant_int(rw, digit.ty(rw), 0);
            let is_first =
                arith::CmpI::create(rw, arith::CmpIPredicate::Eq, digit, zero).result(rw);
            starts_over = arith::AndI::create(rw, starts_over, is_first).result(rw);
        }
        let snapshot = arith::Select::create(rw, starts_over, current, previous).result(rw);
        uses.into_iter().for_each(|slot| rw.set_use(slot, snapshot));
        snapshot
    };
    (merged, reads.into_iter().enumerate().map(snapshot).collect())
}

/// The loops with their trip counts, if all count in one integer type that holds the product of those.
fn narrow_band(band: &[CountedLoop], ir: &Ir) -> Option<Vec<(scf::For, u64)>> {
    let ty = Some(band[0].counter(ir).ty(ir)).filter(|ty| !ty.is_index())?;
    let total = i128::from(constant_trips(band, ir)?);
    let member = |counted: &CountedLoop| match *counted {
        CountedLoop::Scf(op) if op.step(ir).ty(ir) == ty && !op.is_unsigned(ir) => op
            .trip_count(ir)
            .filter(|_| (1..=counted::counter_limit(op, ir)).contains(&total))
            .map(|trips| (op, trips)),
        _ => None,
    };
    band.iter().map(member).collect()
}

/// Makes the outermost loop count all iterations, and computes each original counter before `anchor`.
fn count_in_own_type(rw: &mut Rewriter, band: &[(scf::For, u64)], anchor: Op) -> Vec<Position> {
    let outer = band[0].0;
    let total = band.iter().map(|&(_, trips)| i128::from(trips)).product();
    let bounds = [0, total, 1].map(|bound| counter_constant(rw, outer, bound));
    let extents: Vec<_> =
        band[1..].iter().map(|&(_, trips)| counter_constant(rw, outer, trips.into())).collect();
    rw.set_insertion_point(InsertPoint::Before(anchor));
    let (mut rest, mut digits) = (outer.induction_variable(rw), Vec::new());
    for &extent in extents.iter().rev() {
        digits.push(arith::RemSI::create(rw, rest, extent).result(rw));
        rest = arith::DivSI::create(rw, rest, extent).result(rw);
    }
    digits.push(rest);
    let counter = |(digit, &(op, _)): (Value, &(scf::For, u64))| {
        let (start, step) = (op.lower_bound(rw), op.step(rw));
        let offset = arith::MulI::create(rw, digit, step).result(rw);
        Position {
            digit: OpFoldResult::Value(digit),
            counter: arith::AddI::create(rw, offset, start).result(rw),
        }
    };
    let mut counters: Vec<_> = digits.into_iter().zip(band.iter().rev()).map(counter).collect();
    counters.reverse();
    bounds.into_iter().enumerate().for_each(|(index, bound)| rw.set_operand(outer, index, bound));
    counters
}

/// As [`count_in_own_type`], for any band: the merged counter is an `index`.
fn count_in_index(rw: &mut Rewriter, band: &[CountedLoop], anchor: Op) -> Vec<Position> {
    let always_runs = |it: &&CountedLoop| {
        it.op().interface::<dyn LoopLike>(rw).is_some_and(|it| it.always_runs(rw))
    };
    let last_reached = band.iter().take_while(always_runs).count();
    let range = |(depth, &counted)| {
        let others = [&band[..depth], &band[depth + 1..]].concat();
        let are_constant = others.iter().all(|other| other.trip_count(rw).is_some());
        let other_trips = constant_trips(&others, rw).filter(|_| are_constant);
        range_of(rw, counted, Setting { is_reached: depth <= last_reached, other_trips })
    };
    let ranges: Vec<_> = band.iter().enumerate().map(range).collect();
    let total =
        ranges[1..].iter().fold(ranges[0].trips, |total, range| multiply(rw, total, range.trips));
    // Nothing may divide by a constant zero, even in a loop that never runs.
    let extent = |range: &Range| {
        range.trips.constant_int(rw).map_or(range.trips, |trips| OpFoldResult::index(trips.max(1)))
    };
    let extents: Vec<_> = ranges.iter().map(extent).collect();
    let kinds: Vec<_> = band
        .iter()
        .map(|counted| {
            (
                counted.counter(rw).ty(rw),
                matches!(counted, CountedLoop::Scf(op) if op.is_unsigned(rw)),
            )
        })
        .collect();

    let merged = band[0].counter(rw);
    let digits = match band[0] {
        CountedLoop::Scf(op) => {
            for (index, bound) in
                [OpFoldResult::index(0), total, OpFoldResult::index(1)].into_iter().enumerate()
            {
                let bound = arith::index_value(rw, bound);
                rw.set_operand(op, index, bound);
            }
            op.set_is_unsigned(rw, false);
            rw.set_type(merged, Type::index());
            rw.set_insertion_point(InsertPoint::Before(anchor));
            mixed(
                &affine::DelinearizeIndex::build(rw, merged, &extents, band.len())
                    .results(rw)
                    .to_vec(),
            )
        }
        CountedLoop::Affine(op) => {
            let upper = ValueMap::from_mixed(symbols_map(|[total]| total), &[total]);
            op.set_range(rw, &ValueMap::constant(0), &upper, 1);
            rw.set_insertion_point(InsertPoint::Before(anchor));
            affine_digits(rw, merged, &extents)
        }
    };

    let denormalize =
        AffineMap::new(1, 2, &[AffineExpr::dim(0) * AffineExpr::symbol(1) + AffineExpr::symbol(0)]);
    let counter = |((digit, range), (ty, is_unsigned)): ((OpFoldResult, Range), (Type, bool))| {
        let counter = affine::apply_folded(rw, denormalize, &[digit, range.start, range.step]);
        let counter = arith::index_value(rw, counter);
        Position { digit, counter: cast(rw, counter, ty, is_unsigned) }
    };
    let mut counters: Vec<_> =
        digits.into_iter().zip(ranges).zip(kinds).rev().map(counter).collect();
    counters.reverse();
    counters
}

/// The digits of `index`, as `affine.apply` ops that the affine accesses can absorb.
fn affine_digits(rw: &mut Rewriter, index: Value, extents: &[OpFoldResult]) -> Vec<OpFoldResult> {
    let (dim, extent) = (AffineExpr::dim(0), AffineExpr::symbol(0));
    let [remainder, quotient] =
        [dim.modulo(extent), dim.floor_div(extent)].map(|result| AffineMap::new(1, 1, &[result]));
    let (mut rest, mut digits) = (OpFoldResult::Value(index), Vec::new());
    for &extent in extents[1..].iter().rev() {
        digits.push(affine::apply_folded(rw, remainder, &[rest, extent]));
        rest = affine::apply_folded(rw, quotient, &[rest, extent]);
    }
    digits.push(rest);
    digits.reverse();
    digits
}
