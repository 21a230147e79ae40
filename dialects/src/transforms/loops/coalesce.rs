//! Merging perfectly nested loops into one.

use transform_ir::prelude::*;

use super::counted::{self, CountedLoop, counter_constant, mixed};
use super::{prover, refuse_unless};
use crate::affine::{self, ValueMap};
use crate::scf::flow;
use crate::{arith, scf};

/// Merges the bands of the perfect nest that starts at an `scf.for` or `affine.for`, each into its
/// outermost loop, and returns the outermost loop of all, which may be a new op.
///
/// A band is two or more consecutive loops whose bounds are all known before the first, and which
/// pass their loop-carried values down and up again in the same order. Refused if there is none.
pub fn coalesce(rw: &mut Rewriter, op: Op) -> Result<Op, Diagnostic> {
    let only_child = |outer: &CountedLoop| {
        let first = outer.body(rw).first_op(rw)?;
        outer.same_kind(first, rw).filter(|_| first.next(rw) == Some(outer.terminator(rw)))
    };
    let nest: Vec<_> =
        std::iter::successors(Some(CountedLoop::target(op, rw)?), only_child).collect();
    let (mut end, mut bands) = (nest.len(), Vec::new());
    while end > 1 {
        let start = (0..end - 1).find(|&start| is_band(&nest[start..end], rw));
        bands.extend(start.map(|start| &nest[start..end]));
        end = start.unwrap_or(end - 1);
    }
    refuse_unless!(!bands.is_empty(), op, rw, "no two loops are perfectly nested and independent");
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
        CountedLoop::Affine(_) => {
            counted.control_operands(ir).iter().all(|&bound| affine::is_valid_symbol(bound, ir))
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
    /// Whether `trips` may be negative for an empty range.
    may_be_negative: bool,
}

fn symbols_map<const N: usize>(result: impl Fn([AffineExpr; N]) -> AffineExpr) -> AffineMap {
    AffineMap::new(0, N, &[result(std::array::from_fn(AffineExpr::symbol))])
}

fn range_of(rw: &mut Rewriter, counted: CountedLoop) -> Range {
    let known = counted.trip_count(rw).map(|trips| OpFoldResult::index(trips as i64));
    match counted {
        CountedLoop::Scf(op) => {
            let bounds @ [lower, upper, _] = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
            let may_be_negative =
                known.is_none() && (op.is_unsigned(rw) || !prover::proves_gap(lower, upper, 0, rw));
            let bounds @ [start, _, step] =
                bounds.map(|bound| match op.constant_bound(rw, bound) {
                    // The text of a map cannot spell the least integer.
                    Some(constant) if constant > i64::MIN.into() => {
                        OpFoldResult::index(constant as i64)
                    }
                    _ => OpFoldResult::Value(cast(rw, bound, Type::index(), op.is_unsigned(rw))),
                });
            let count = symbols_map(|[lower, upper, step]| (upper - lower).ceil_div(step));
            let trips = known.unwrap_or_else(|| affine::apply_folded(rw, count, &bounds));
            Range { start, step, trips, may_be_negative }
        }
        CountedLoop::Affine(op) => {
            let (spans, step) = (op.spans(rw), op.step(rw));
            let counts: Vec<_> =
                spans.map.results().iter().map(|span| span.ceil_div(step)).collect();
            let least = if counts.len() == 1 { affine::apply_folded } else { affine::min_folded };
            Range {
                start: counted::first_value(rw, op),
                step: OpFoldResult::index(step),
                trips: known.unwrap_or_else(|| {
                    least(rw, spans.map.with_results(&counts), &mixed(&spans.operands))
                }),
                may_be_negative: known.is_none() && !prover::proves_not_negative(&spans, rw),
            }
        }
    }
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
    let (outer, innermost) = (band[0], band[band.len() - 1]);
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
    let (end, own) = (merged.terminator(rw), merged.inits(rw).len() - snapshots.len());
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
    let (own, inits) = (band[0].inits(rw).len(), band[0].inits(rw));
    let added: Vec<_> = reads.iter().map(|&(_, index, _)| inits[index]).collect();
    let merged = band[0].with_more_inits(rw, &added);
    let snapshot = |(number, (level, index, uses)): (usize, (usize, usize, Vec<Use>))| {
        let (current, previous) = (merged.iter_args(rw)[index], merged.iter_args(rw)[own + number]);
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
    let mut ranges: Vec<_> = band.iter().map(|&counted| range_of(rw, counted)).collect();
    // One negative factor leaves the merged loop empty, as it should be. Two would not.
    for range in ranges.iter_mut().filter(|range| range.may_be_negative).skip(1) {
        let at_least_zero = AffineMap::new(0, 1, &[AffineExpr::symbol(0), AffineExpr::constant(0)]);
        range.trips = affine::max_folded(rw, at_least_zero, &[range.trips]);
    }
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
