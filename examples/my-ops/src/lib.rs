//! Three transform ops, declared outside the framework with nothing but its public API.
//!
//! Each struct gives an op its syntax, verifier, effects and reference page. The one method beside
//! it is all that is left to write, and `my-opt` finds the op without being told.

use transform_ops_std::dialects::{func, scf};
use transform_runtime::prelude::*;

pub mod mlir_tutorial;
pub mod tile_sizes;

#[cfg(feature = "transform-python")]
transform_python::package!(my_ops);

/// Makes each `func.call` call another function.
///
/// ```mlir
/// transform.my.change_call_target %calls, "microkernel" : !transform.any_op
/// ```
#[transform_op(
    name = "my.change_call_target",
    payload = modifies,
    format = "$calls `,` $new_target attr-dict `:` type($calls)"
)]
pub struct ChangeCallTarget {
    /// The calls. They change in place, so the handle stays valid.
    #[reads]
    calls: OpHandle,
    /// The name of the function to call.
    #[attr]
    new_target: Name,
}

impl ApplyToEach for ChangeCallTarget {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome {
        let call = op.cast::<func::Call>(rw).ok_or_else(|| {
            silenceable!("only applies to func.call payloads")
                .with_note(op.location(rw), "offending payload")
        })?;
        call.set_callee(rw, self.new_target);
        Ok(())
    }
}

/// Matches an `scf.for` that is known to run at least `min` times.
///
/// ```mlir
/// %hot = transform.my.match_trip_count %loop atleast 8 : (!transform.any_op) -> !transform.any_op
/// ```
#[transform_op(
    name = "my.match_trip_count",
    payload = reads,
    format = "$target `atleast` $min attr-dict `:` functional-type(operands, results)"
)]
pub struct MatchTripCount {
    /// The loop. Any other kind of op fails to match.
    #[reads]
    target: OpHandle<scf::For>,
    /// The fewest iterations that match.
    #[attr]
    min: usize,
    /// The same loop.
    #[produces]
    matched: OpHandle<scf::For>,
}

impl Match for MatchTripCount {
    fn match_one(&self, target: scf::For, ir: &Ir) -> Outcome<Vec<scf::For>> {
        let trips = target.trip_count(ir).ok_or("trip count is not static")?;
        require!(trips >= self.min as u64, "trip count {trips} is below {}", self.min);
        Ok(vec![target])
    }
}

/// Moves each target into a new `scf.execute_region`.
///
/// ```mlir
/// %wrapper = transform.my.wrap_in_execute_region %loop : (!transform.any_op) -> !transform.any_op
/// ```
#[transform_op(name = "my.wrap_in_execute_region", payload = modifies)]
pub struct WrapInExecuteRegion {
    /// The ops to wrap. Using this handle afterwards is an error.
    #[consumes]
    targets: OpHandle,
    /// The new ops, one for each target.
    #[produces]
    wrappers: OpHandle<scf::ExecuteRegion>,
}

impl ApplyToEach for WrapInExecuteRegion {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome<scf::ExecuteRegion> {
        require!(!op.has_trait(rw, Trait::Terminator), "cannot wrap a terminator");
        require!(op.block(rw).is_some(), "cannot wrap the top-level op");
        let wrapper = scf::ExecuteRegion::build(rw, &op.result_types(rw));
        rw.replace_result_uses(op, wrapper);
        rw.move_op(op, InsertPoint::End(wrapper.body(rw)));
        rw.at(InsertPoint::After(op), |rw| scf::Yield::create(rw, &op.results(rw).to_vec()));
        Ok(wrapper)
    }
}
