//! Removing the `builtin.unrealized_conversion_cast` ops that cancel out.
//!
//! ```text
//! %b = cast %a : A to B;  %c = cast %b : B to A;  use(%c)      becomes      use(%a)
//! ```

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

/// The cast whose results are exactly the operands of `cast`.
fn feeding_cast(ir: &Ir, cast: Op) -> Option<Op> {
    let operands = cast.operands(ir);
    let earlier = operands.first()?.defined_by::<UnrealizedConversionCast>(ir)?;
    earlier.results(ir).eq(operands.iter().copied()).then_some(*earlier)
}

/// The values, somewhere up the chain of casts, that already have the types that `cast` gives.
fn values_before_round_trip(ir: &Ir, cast: Op) -> Option<Vec<Value>> {
    let types = cast.result_types(ir);
    // In a graph region the chain may be a cycle.
    let mut seen = FxHashSet::default();
    let chain = std::iter::successors(Some(cast), |&cast| feeding_cast(ir, cast));
    let start = chain.take_while(|&it| seen.insert(it)).find(|it| it.operand_types(ir) == types)?;
    let values = start.operands(ir);
    values.iter().all(|value| value.defining_op(ir) != Some(cast)).then(|| values.to_vec())
}

/// Removes the casts inside `root` that end where a chain began, and those that nothing uses.
pub fn reconcile(rw: &mut Rewriter, root: Op) {
    let is_cast = |op: &Op| op.is::<UnrealizedConversionCast>(rw) && !op.is_frozen(rw);
    let mut casts: Vec<Op> = root.walk(rw).filter(is_cast).collect();
    for &cast in &casts {
        if let Some(values) = values_before_round_trip(rw, cast) {
            rw.replace_op(cast, &values);
        }
    }
    while let Some(cast) = casts.pop() {
        if !cast.is_erased(rw) && cast.is_unused(rw) {
            let operands = cast.operands(rw).iter();
            let earlier = operands.filter_map(|it| it.defined_by::<UnrealizedConversionCast>(rw));
            casts.extend(earlier.map(Op::from));
            rw.erase_op(cast);
        }
    }
}

/// Removes unrealized conversion casts that cancel out or are unused.
#[pass(name = "reconcile-unrealized-casts")]
struct ReconcileUnrealizedCasts;

impl Pass for ReconcileUnrealizedCasts {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        reconcile(rw, root);
        Ok(())
    }
}
