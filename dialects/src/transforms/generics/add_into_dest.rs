//! Making an addend the initial value of the contraction that it is added to.
//!
//! ```text
//! add (matmul %a, %b into zeros), %c      becomes      matmul %a, %b into %c
//! ```

use transform_ir::prelude::*;

use super::parts::structured_of;
use crate::arith;
use crate::linalg::{Add, CopyOp, Fill, classify};

/// Makes an addend the initial value of the contraction that it is added to.
#[pattern_set]
pub struct FoldAddIntoDest;

/// How many fills and copies a zero is followed through.
const MAX_COPIES: usize = 16;

fn is_zero(ir: &Ir, tensor: Value) -> bool {
    let copied = |value: &Value| {
        let op = value.defining_op(ir).filter(|op| op.is::<Fill>(ir) || op.is::<CopyOp>(ir))?;
        Some(op.operand(ir, 0))
    };
    let origin = std::iter::successors(Some(tensor), copied).take(MAX_COPIES).last();
    let constant = origin.and_then(|origin| origin.constant(ir));
    let element = constant.map(|constant| constant.as_splat().unwrap_or(constant));
    element.is_some_and(|element| element.as_i64() == Some(0) || element.as_f64() == Some(0.0))
}

/// Makes `product` start from `addend`, if it is a contraction that starts from zero.
fn start_from(rw: &mut Rewriter, add: Add, product: Value, addend: Value) -> Matched {
    let op = structured_of(rw, product).ok_or("the operand is no contraction")?;
    require!(
        Dominance::new().value_dominates(rw, addend, op.op()),
        "the addend comes after the contraction"
    );
    require!(
        product.has_one_use(rw),
        "the contraction has other users, which must not see the addend"
    );
    let [_, sum] = classify::contraction_ops(rw, &op)?;
    let init = op.num_inputs();
    let is_sum = (sum.is::<arith::AddF>(rw) || sum.is::<arith::AddI>(rw))
        && sum.operands(rw).contains(&op.body(rw).argument(rw, init))
        && op.yielded(rw) == [sum.result(rw, 0)]
        && op.body(rw).argument(rw, init).has_one_use(rw);
    require!(is_sum && op.combines_in_any_order(rw, 0), "the contraction is not a plain sum");
    require!(is_zero(rw, op.operand(rw, init)), "the contraction does not start from zero");
    let subscripts = op.indexing_maps()[init].results().iter().map(|expr| expr.as_dim());
    let subscripts: Option<Vec<usize>> = subscripts.collect();
    require!(
        subscripts.is_some_and(|dims| dims.is_sorted_by(|a, b| a < b)),
        "the result is transposed"
    );

    rw.set_operand(op.op(), init, addend);
    rw.replace_op(add, &[product]);
    Ok(())
}

/// A contraction that starts from zero and is then added to something can start from that.
#[pattern(set = FoldAddIntoDest)]
fn add_into_contraction(add: Add, rw: &mut Rewriter) -> Matched {
    let &[lhs, rhs, init] = add.operands(rw) else {
        return Err("the op has not two inputs".into());
    };
    let ty = init.ty(rw);
    require!(
        ty.is_tensor() && lhs.ty(rw) == ty && rhs.ty(rw) == ty,
        "the operands are not tensors of one type"
    );
    require!(ty.element_type() != Type::i1(), "the sum of truth values is their disjunction");
    start_from(rw, add, rhs, lhs).or_else(|_| start_from(rw, add, lhs, rhs))
}
