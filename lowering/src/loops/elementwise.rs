//! Elementwise ops on tensors as `linalg.generic` ops on their elements.
//!
//! ```text
//! arith.addf %a, %b : tensor<8xf32>      becomes      linalg.generic ins(%a, %b) outs(%a) { arith.addf }
//! ```

use transform_dialects::linalg::{Generic, IteratorType};
use transform_dialects::tensor;
use transform_ir::prelude::*;

/// Turns each elementwise op on ranked tensors into a `linalg.generic`.
#[pattern_set]
pub struct ElementwiseToLinalg;

/// A tensor of type `ty` to write into: an operand that has it, or a new one with the sizes of `like`.
fn destination(rw: &mut Rewriter, operands: &[Value], like: Value, ty: Type) -> Value {
    if let Some(&operand) = operands.iter().find(|operand| operand.ty(rw) == ty) {
        return operand;
    }
    let shape = ty.shape().unwrap_or(&[]);
    let dynamic_dims = (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC);
    let size = |dim| {
        let size = tensor::dim(rw, like, dim);
        transform_dialects::arith::index_value(rw, size)
    };
    let sizes: Vec<Value> = dynamic_dims.map(size).collect();
    tensor::Empty::create(rw, &sizes, ty).tensor(rw)
}

/// Replaces an elementwise op on ranked tensors, and perhaps some scalars, with a `linalg.generic`.
#[pattern(set = ElementwiseToLinalg)]
pub fn elementwise_to_generic(op: Op, rw: &mut Rewriter) -> Matched {
    require!(op.has_trait(rw, Trait::Elementwise), "the op is not elementwise");
    let operands = op.operands(rw).to_vec();
    let types = op.result_types(rw);
    let first_tensor = operands.iter().copied().find(|operand| operand.ty(rw).is_ranked_tensor());
    let first_tensor = first_tensor.ok_or("no operand is a ranked tensor")?;
    let is_tensor_or_scalar = |ty: Type| ty.is_ranked_tensor() || !ty.is_shaped();
    require!(
        operands.iter().all(|operand| is_tensor_or_scalar(operand.ty(rw)))
            && !types.is_empty()
            && types.iter().all(|ty| ty.is_ranked_tensor()),
        "an operand or result is neither a ranked tensor nor a scalar"
    );

    let rank = first_tensor.ty(rw).rank().unwrap_or(0);
    let inits: Vec<Value> =
        types.iter().map(|&ty| destination(rw, &operands, first_tensor, ty)).collect();
    let map = |operand: &Value| match operand.ty(rw).is_tensor() {
        true => AffineMap::identity(rank),
        false => AffineMap::new(rank, 0, &[]),
    };
    let maps: Vec<AffineMap> = operands.iter().chain(&inits).map(map).collect();
    let iterators = vec![IteratorType::Parallel; rank];
    let element_types: Vec<Type> = types.iter().map(|ty| ty.element_type()).collect();
    let generic = Generic::create(rw, &operands, &inits, &maps, &iterators, |rw, elements| {
        rw.create_like(op, &elements[..operands.len()], &element_types).results(rw).to_vec()
    });
    rw.replace_op_with(op, generic);
    Ok(())
}

/// Turns elementwise ops on tensors into linalg.generic ops.
#[pass(name = "convert-elementwise-to-linalg")]
struct ConvertElementwiseToLinalg;

impl Pass for ConvertElementwiseToLinalg {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let patterns = PatternSet::of(ElementwiseToLinalg);
        rw.walk(root, |rw, op| {
            if op.has_trait(rw, Trait::Elementwise) && !op.is_frozen(rw) {
                patterns.apply_once(op, rw);
            }
        });
        Ok(())
    }
}
