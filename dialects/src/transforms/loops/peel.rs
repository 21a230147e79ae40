//! Splitting the first or the last iteration off a loop, so that the main loop sees only whole tiles.
//!
//! ```text
//! for i in 0..n step 8 { body(min(8, n - i)) }
//!   becomes
//! for i in 0..m step 8 { body(8) }          where m = n - n mod 8
//! for i in m..n step 8 { body(n - i) }
//! ```
//!
//! The split point must not make an empty loop run. So an upper bound that may be below the lower one is
//! raised to it first, and affine maps are used only where they cannot overflow. Elsewhere the length of
//! the range is taken as an unsigned number, which always fits.

use transform_ir::prelude::*;

use super::counted::{self, CountedLoop, mixed};
use super::simplify;
use crate::affine::{self, ValueMap};
use crate::analysis::bounds::{self, Bounds};
use crate::interfaces::Formula;
use crate::transforms::check_growth;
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
pub fn peel_last(rw: &mut Rewriter, op: scf::For) -> Result<Peeled, Refusal> {
    let upper = op.upper_bound(rw);
    let bounds = [op.lower_bound(rw), upper, op.step(rw)];
    let constants = bounds.map(|bound| op.constant_bound(rw, bound));
    require!(constants[2].is_none_or(|step| step > 1), "the step is not greater than 1");
    let rest =
        ValueMap::new(bounds_map(|[lower, upper, step]| [(upper - lower).modulo(step)]), &bounds);
    let divides = match constants {
        [Some(lower), Some(upper), Some(step)] => (upper - lower) % step == 0,
        _ => is_signed_index(op, rw) && rest.compose(rw).map.as_single_constant() == Some(0),
    };
    require!(!divides, "the step already divides the range");
    check_growth(rw, *op, 1)?;

    rw.position_before(op);
    let split = match constants {
        [Some(lower), Some(upper), Some(step)] => {
            counted::counter_constant(rw, op, lower.max(upper - (upper - lower).rem_euclid(step)))
        }
        _ => end_of_whole_steps(rw, op),
    };
    let peeled = scf::For::from_op_unchecked(CountedLoop::Scf(op).append_copy(rw));
    peeled.set_lower_bound(rw, split);
    op.set_upper_bound(rw, split);
    if is_signed_index(op, rw) {
        simplify_tile_sizes(rw, op, upper, true);
        simplify_tile_sizes(rw, peeled, upper, false);
    }
    Ok(Peeled { main: op, peeled })
}

/// Computes where the last whole step of the loop ends.
fn end_of_whole_steps(rw: &mut Rewriter, op: scf::For) -> Value {
    let range @ [lower, upper, step] = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    let end = bounds_map(|[lower, upper, step]| [upper - (upper - lower).modulo(step)]);
    let is_affine = is_signed_index(op, rw)
        && ValueMap::new(end, &range).canonicalize(rw).is_affine()
        && counted::length_fits(rw, lower, upper);
    if !is_affine {
        return counted::end_of_whole_strides(rw, op, step);
    }
    let upper = counted::at_least(rw, upper.into(), lower.into());
    let split = affine::apply_folded(rw, end, &[lower.into(), upper, step.into()]);
    arith::index_value(rw, split)
}

/// Decides the minima and maxima in `part`, given whether each of its iterations has a whole step
/// left before the original `upper` bound, or none has.
fn simplify_tile_sizes(rw: &mut Rewriter, part: scf::For, upper: Value, is_whole: bool) {
    let counter = part.induction_variable(rw);
    let step = part.step(rw);
    let what_is_left = |bounds: &mut Bounds| {
        let left = bounds.of(upper).minus(&bounds.of(counter))?;
        let step = bounds.of(step);
        if is_whole {
            bounds.assume_at_most(&step, &left);
        } else {
            bounds.assume_at_most(&left.offset(1)?, &step);
        }
        Some(())
    };
    rw.walk(part, |rw, nested| {
        // One that cannot be decided stays.
        let _ = simplify::decide_extremum(rw, nested, what_is_left);
    });
}

/// Moves the first iteration to a loop of its own. Refused if there is known to be at most one.
pub fn peel_first(rw: &mut Rewriter, op: scf::For) -> Result<Peeled, Refusal> {
    let bounds @ [lower, upper, step] = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    require!(op.constant_bound(rw, step).is_none_or(|step| step > 0), "the step is not positive");
    require!(op.trip_count(rw).is_none_or(|trips| trips > 1), "the loop runs at most once");
    check_growth(rw, *op, 1)?;

    rw.position_before(op);
    let second = Formula::compute([lower, step], |[lower, step]| lower + step);
    let split = if is_signed_index(op, rw) && bounds::fits(rw, &second) {
        let split = if bounds::has_gap(rw, lower, upper, 1) {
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
    peeled.set_upper_bound(rw, split);
    op.set_lower_bound(rw, split);
    let first_results = peeled.results(rw).to_vec();
    op.set_inits(rw, &first_results);
    Ok(Peeled { main: op, peeled })
}
