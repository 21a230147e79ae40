//! Other ways to write one op, which compute the same.

use transform_dialects::forms::{self, Factor};
use transform_dialects::linalg::{Generic, StructuredOp};
use transform_runtime::prelude::*;

use super::failures::{linalg_target, not_applicable, rewrite_all};

/// Turns each `linalg.generic` into the named op that has the same loops and body, such as a fill, a copy,
/// an elementwise op, a matrix product or a convolution. Fails silenceably if there is none.
#[transform_op(
    name = "structured.specialize",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($transformed), \
              \"false\")"
)]
pub struct Specialize {
    /// The structured ops. A named one stays as it is.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The named ops.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for Specialize {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let failed = not_applicable(rw, self.op(), target.op());
        let Some(generic) = target.op().cast::<Generic>(rw) else { return Ok(target.op()) };
        forms::specialize(rw, generic).map_err(failed)
    }
}

/// Expands each compound op into the simpler ops that define it.
#[transform_op(
    name = "structured.decompose_interface",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct DecomposeInterface {
    /// `linalg.softmax` on tensors, or any op that implements `Decomposable`.
    #[consumes]
    target: OpHandle,
    /// The ops whose results replace theirs.
    #[produces]
    transformed: OpHandle,
}

impl Apply for DecomposeInterface {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let mut ops = Vec::new();
        rewrite_all(rw, &self.target, |rw, _, target| {
            let failed = not_applicable(rw, self.op(), target);
            let values = forms::decompose(rw, target).map_err(failed)?;
            ops.extend(values.iter().filter_map(|value| value.defining_op(rw)));
            Ok(())
        })?;
        Ok(ops)
    }
}

/// Collapses all the loops of each elementwise op into one.
///
/// Fails silenceably if it transposes or broadcasts an operand, or has a buffer that is not contiguous.
#[transform_op(
    name = "structured.flatten_elementwise",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
pub struct FlattenElementwise {
    /// The elementwise ops.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The ops with at most one loop.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for FlattenElementwise {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let target = linalg_target(rw, target.op())?;
        let location = target.location(rw);
        forms::flatten(rw, &target).map_err(|reason| Failure::silenceable(reason).at(location))
    }
}

/// Makes each `linalg.matmul` or `linalg.batch_matmul` on tensors read a transposed copy of one input.
#[transform_op(
    name = "structured.transpose_matmul",
    payload = modifies,
    reports_tracking,
    format = "$target (`<` $inputToTranspose^ `>`)? attr-dict `:` functional-type($target, \
              results)"
)]
pub struct TransposeMatmul {
    /// The products.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The input to transpose.
    #[attr(name = "inputToTranspose", default = Factor::Lhs)]
    input_to_transpose: Factor,
    /// The new products, whose indexing maps are transposed.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for TransposeMatmul {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let target = linalg_target(rw, target.op())?;
        let location = target.location(rw);
        forms::transpose_factor(rw, &target, self.input_to_transpose)
            .map_err(|reason| Failure::silenceable(reason).at(location))
    }
}

/// Replaces each target with a copy of the op in the region.
///
/// The script vouches for the meaning. A target may have no operands, and any regions must be isolated.
///
/// ```mlir
/// %constants = transform.structured.replace %sizes {
///   %four = arith.constant 4 : index
/// } : (!transform.any_op) -> !transform.any_op
/// ```
#[transform_op(
    name = "structured.replace",
    payload = modifies,
    reports_tracking,
    traits(IsolatedFromAbove, NoTerminator, SingleBlock, GraphRegions, HoldsModels),
    format = "$target attr-dict-with-keyword regions `:` custom<SemiFunctionType>(type($target), \
              type($replacement), \"false\")"
)]
pub struct Replace {
    /// The ops to replace. Those within this op's own region are skipped.
    #[consumes]
    target: OpHandle,
    /// One op, which has the result types of the targets.
    #[region(blocks = 1)]
    body_region: Region,
    /// The copies.
    #[produces]
    replacement: OpHandle,
}

impl Apply for Replace {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let model = self.body_region.ops(rw).next().ok_or("expected one operation in block")?;
        let mut targets = self.target.to_vec();
        targets.retain(|&target| !self.op().is_ancestor_of(rw, target));
        for &target in &targets {
            if !target.operands(rw).is_empty() {
                return Err(definite!("expected target without operands"));
            }
            if !target.regions(rw).is_empty() && !target.has_trait(rw, Trait::IsolatedFromAbove) {
                return Err(definite!("expected target that is isolated from above"));
            }
            require!(
                target.result_types(rw) == model.result_types(rw),
                "expected target with the result types of the replacement"
            );
            require!(
                target.has_trait(rw, Trait::Terminator) == model.has_trait(rw, Trait::Terminator),
                "expected both or neither of the target and the replacement to be terminators"
            );
            require!(
                target.block(rw).is_some() && !target.is_frozen(rw),
                "the target is the root, or holds the script"
            );
        }
        let mut copies = Vec::new();
        rewrite_all(rw, &targets, |rw, _, target| {
            rw.position_before(target);
            let copy = rw.clone_op(model, &mut Mapping::new());
            rw.replace_op_with(target, copy);
            copies.push(copy);
            Ok(())
        })?;
        Ok(copies)
    }
}

impl Verify for Replace {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let [replacement] = self.body_region.ops(ir).collect::<Vec<_>>()[..] else {
            return Err(self.error(ir, "expected one operation in block"));
        };
        ensure!(
            replacement.operands(ir).is_empty(),
            replacement,
            ir,
            "expected replacement without operands"
        );
        let is_closed = replacement.regions(ir).is_empty()
            || replacement.has_trait(ir, Trait::IsolatedFromAbove);
        ensure!(is_closed, replacement, ir, "expect op that is isolated from above");
        Ok(())
    }
}
