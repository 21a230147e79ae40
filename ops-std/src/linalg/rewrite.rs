//! Changing the form of one structured op.

use transform_dialects::linalg::{self, Generic, Structured, StructuredOp};
use transform_dialects::tiling;
use transform_runtime::prelude::*;

use super::refused;
use crate::constraints::check_permutation;

pub(super) fn structured(ir: &Ir, target: Op) -> Outcome<Structured> {
    Structured::of(ir, target)
        .ok_or_else(|| refused(ir, target)("only applies to structured ops".into()))
}

/// Replaces each named structured op with the `linalg.generic` that does the same.
#[transform_op(
    name = "structured.generalize",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($generic), \"false\")"
)]
pub struct Generalize {
    /// The structured ops. A `linalg.generic` stays as it is.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The `linalg.generic` ops.
    #[produces]
    generic: OpHandle,
}

impl ApplyToEach for Generalize {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let target = structured(rw, target.op())?;
        Ok(*linalg::generalize(rw, &target))
    }
}

/// Reorders the loops of each `linalg.generic`.
#[transform_op(
    name = "structured.interchange",
    payload = modifies,
    reports_tracking,
    format = "$target (`iterator_interchange` `=` $iterator_interchange^)? attr-dict `:` \
              custom<SemiFunctionType>(type($target), type($reordered), \"false\")"
)]
pub struct Interchange {
    /// The ops whose loops to reorder.
    #[consumes]
    target: OpHandle<Generic>,
    /// All the old loops in their new order, outermost first. Without it nothing changes.
    #[attr(default)]
    iterator_interchange: DenseI64,
    /// The same ops.
    #[produces]
    reordered: OpHandle,
}

impl Verify for Interchange {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let order = self.iterator_interchange;
        ensure!(
            order.iter().all(|&position| position >= 0),
            self,
            ir,
            "attribute 'iterator_interchange' failed to satisfy constraint: i64 dense array attribute \
             whose value is non-negative"
        );
        check_permutation(ir, self.op(), "iterator_interchange", order)
    }
}

impl ApplyToEach for Interchange {
    fn apply_to_one(&self, target: Generic, rw: &mut Rewriter) -> Outcome<Op> {
        let (length, loops) = (self.iterator_interchange.len(), target.iterator_types(rw).len());
        if length > 0 {
            require!(
                length == loops,
                "\"iterator_interchange\" has length ({length}) different from the number of loops \
                 in the target operation ({loops})"
            );
            let refused = refused(rw, *target);
            linalg::interchange(rw, target, self.iterator_interchange).map_err(refused)?;
        }
        Ok(*target)
    }
}

/// Tiles each loop of dynamic size by one, so that what remains of each target has static sizes.
#[transform_op(
    name = "structured.scalarize",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($tiled), \"false\")"
)]
pub struct Scalarize {
    /// The structured ops.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The ops that compute one tile.
    #[produces]
    tiled: OpHandle,
}

impl ApplyToEach for Scalarize {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let (refused, target) = (refused(rw, target.op()), structured(rw, target.op())?);
        Ok(tiling::scalarize(rw, &target).map_err(refused)?.op)
    }
}

/// Replaces each op on buffers with a nest of `scf.for` loops that load, compute and store scalars.
#[transform_op(
    name = "structured.convert_to_loops",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct ConvertToLoops {
    /// The ops to lower.
    #[consumes]
    target: OpHandle,
    /// The loops of all the targets, each nest outermost first.
    #[produces]
    loops: OpHandle,
}

impl Apply for ConvertToLoops {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        rw.try_or_rollback(|rw| {
            let mut loops = Vec::new();
            for &target in &self.target {
                require!(!target.is_erased(rw), "a target was nested in an earlier one");
                let refused = refused(rw, target);
                loops.extend(tiling::lower_to_loops(rw, target).map_err(refused)?);
            }
            Ok(loops)
        })
    }
}
