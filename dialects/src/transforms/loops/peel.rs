//! Splitting the first or the last iteration off a loop.

use transform_ir::prelude::*;

use super::counted::{self, CountedLoop, mixed};
use super::{check_growth, prover, refusal, refuse_unless, simplify};
use crate::affine::facts::Facts;
use crate::affine::{self, ValueMap};
use crate::{arith, scf};

/// The two loops that peeling leaves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Peeled {
    /// The original loop, which keeps most of the iterations.
    pub main: scf::For,
    /// A new loop that runs at most once.
    pub peeled: scf::For,
}

fn is_signed_index(op: scf::For, ir: &Ir) -> bool {
    op.step(ir).ty(ir).is_index() && !op.is_unsigned(ir)
}

/// A map over the loop's lower bound, upper bound and step.
fn bounds_map<const N: usize>(results: impl Fn([AffineExpr; 3]) -> [AffineExpr; N]) -> AffineMap {
    AffineMap::new(0, 3, &results([0, 1, 2].map(AffineExpr::symbol)))
}

/// Moves a last iteration that has less than a whole step left to a loop of its own.
///
/// The `affine.min` and `affine.max` ops that only served to cut that iteration short are simplified in
/// both loops. Refused if the step is known to divide the range.
pub fn peel_last(rw: &mut Rewriter, op: scf::For) -> Result<Peeled, Diagnostic> {
    let bounds @ [lower, upper, step] = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    let constants = bounds.map(|bound| op.constant_bound(rw, bound));
    refuse_unless!(
        constants[2].is_none_or(|step| step > 1),
        op,
        rw,
        "the step is not greater than 1"
    );
    let rest =
        ValueMap::new(bounds_map(|[lower, upper, step]| [(upper - lower).modulo(step)]), &bounds);
    let divides = match constants {
        [Some(lower), Some(upper), Some(step)] => (upper - lower) % step == 0,
        _ => is_signed_index(op, rw) && rest.compose(rw).map.as_single_constant() == Some(0),
    };
    refuse_unless!(!divides, op, rw, "the step already divides the range");
    check_growth(rw, *op, 1).map_err(|reason| refusal(*op, rw, reason))?;

    rw.position_before(op);
    let end = bounds_map(|[lower, upper, step]| [upper - (upper - lower).modulo(step)]);
    let split = if let [Some(lower), Some(upper), Some(step)] = constants {
        counted::counter_constant(rw, op, lower.max(upper - (upper - lower).rem_euclid(step)))
    } else if !is_signed_index(op, rw) || !ValueMap::new(end, &bounds).canonicalize(rw).is_affine()
    {
        counted::end_of_whole_strides(rw, op, step)
    } else {
        // In an empty range the split would lie below the upper bound, and the new loop would run.
        let split = if prover::proves_gap(lower, upper, 0, rw) {
            affine::apply_folded(rw, end, &mixed(&bounds))
        } else {
            affine::max_folded(
                rw,
                bounds_map(|[lower, ..]| [end.results()[0], lower]),
                &mixed(&bounds),
            )
        };
        arith::index_value(rw, split)
    };
    let peeled = scf::For::from_op_unchecked(CountedLoop::Scf(op).append_copy(rw));
    rw.set_operand(peeled, 0, split);
    rw.set_operand(op, 1, split);

    for (part, is_whole) in [(op, true), (peeled, false)]
        .into_iter()
        .filter(|_| is_signed_index(op, rw))
        .collect::<Vec<_>>()
    {
        let counter = part.induction_variable(rw);
        let what_is_left = |facts: &mut Facts, ir: &Ir| {
            let (left, step) =
                (facts.value(upper, ir).minus(&facts.value(counter, ir))?, facts.value(step, ir));
            if is_whole {
                facts.assume_at_most(&step, &left)
            } else {
                facts.assume_at_most(&left.offset(1)?, &step)
            }
            Some(())
        };
        rw.walk(part, |rw, nested| {
            simplify::decide_extremum(rw, nested, what_is_left);
        });
    }
    Ok(Peeled { main: op, peeled })
}

/// Moves the first iteration to a loop of its own. Refused if there is known to be at most one.
pub fn peel_first(rw: &mut Rewriter, op: scf::For) -> Result<Peeled, Diagnostic> {
    let bounds @ [lower, upper, step] = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    refuse_unless!(
        op.constant_bound(rw, step).is_none_or(|step| step > 0),
        op,
        rw,
        "the step is not positive"
    );
    refuse_unless!(
        op.trip_count(rw).is_none_or(|trips| trips > 1),
        op,
        rw,
        "the loop runs at most once"
    );
    check_growth(rw, *op, 1).map_err(|reason| refusal(*op, rw, reason))?;

    rw.position_before(op);
    let split = if is_signed_index(op, rw) {
        let split = if prover::proves_gap(lower, upper, 1, rw) {
            affine::apply_folded(rw, bounds_map(|[lower, _, step]| [lower + step]), &mixed(&bounds))
        } else {
            affine::min_folded(
                rw,
                bounds_map(|[lower, upper, step]| [lower + step, upper]),
                &mixed(&bounds),
            )
        };
        arith::index_value(rw, split)
    } else {
        // A step beyond the upper bound might wrap around.
        let upper = counted::clamped_upper_bound(rw, op);
        let length = arith::SubI::create(rw, upper, lower).result(rw);
        let advance = arith::MinUI::create(rw, length, step).result(rw);
        arith::AddI::create(rw, lower, advance).result(rw)
    };
    let peeled = scf::For::from_op_unchecked(rw.clone_op(op, &mut Mapping::new()));
    rw.set_operand(peeled, 1, split);
    let operands = [&[split, upper, step], &peeled.results(rw).to_vec()[..]].concat();
    rw.set_operands(op, &operands);
    Ok(Peeled { main: op, peeled })
}
