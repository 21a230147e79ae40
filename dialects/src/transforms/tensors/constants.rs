//! Evaluating ops whose elements are all known.
//!
//! ```text
//! pad dense<[6, 7]> low[1] high[0] with 0      becomes      dense<[0, 6, 7]>
//! ```

use transform_ir::prelude::*;

use crate::arith;
use crate::tensor::{self, Generate, Pad, shape_of};

/// No pattern writes a constant with more elements than this, unless they are all the same.
pub(crate) const MAX_FOLDED_ELEMENTS: i64 = 1 << 24;

/// Replaces `tensor.generate` and `tensor.pad` with constants, where all their elements are known.
#[pattern_set]
#[derive(Default)]
pub struct RewriteAsConstant {
    /// Also pads a constant that has other users, so that the program then holds both.
    pub aggressive: bool,
}

/// The subscripts of the element at `position` in row-major order.
pub(crate) fn subscripts_of(mut position: i64, shape: &[i64]) -> Vec<i64> {
    let mut subscripts = vec![0; shape.len()];
    for (subscript, &size) in subscripts.iter_mut().zip(shape).rev() {
        *subscript = position % size;
        position /= size;
    }
    subscripts
}

/// The number that the body of `op` yields for every element.
fn yielded_number(ir: &Ir, op: Op) -> Result<Attr, Refusal> {
    require!(
        op.region(ir, 0).ops(ir).all(|op| op.is_memory_effect_free(ir)),
        "the body has effects"
    );
    let yielded = op.region(ir, 0).ops(ir).last().and_then(|end| end.operand(ir, 0).constant(ir));
    let is_number =
        |it: &Attr| matches!(it.kind(), AttrKind::Integer { .. } | AttrKind::Float { .. });
    Ok(yielded.filter(is_number).ok_or("the body does not yield a constant number")?)
}

/// A generated tensor whose elements are one constant is a constant.
#[pattern(set = RewriteAsConstant)]
fn generate_constant(generate: Generate, rw: &mut Rewriter) -> Matched {
    let ty = generate.tensor(rw).ty(rw);
    require!(ty.has_static_shape(), "the shape is not static");
    let element = yielded_number(rw, *generate)?;
    let constant = arith::constant(rw, Attr::splat(ty, element));
    rw.replace_op(generate, &[constant]);
    Ok(())
}

fn constant_amounts(ir: &Ir, amounts: Vec<OpFoldResult>) -> Result<Vec<i64>, Refusal> {
    let amounts = amounts.iter().map(|amount| amount.constant_int(ir).filter(|&it| it >= 0));
    Ok(amounts.collect::<Option<_>>().ok_or("an amount of padding is not a constant")?)
}

/// A constant that is padded with a constant is a constant.
#[pattern(set = RewriteAsConstant)]
fn pad_constant(pad: Pad, rw: &mut Rewriter, options: &RewriteAsConstant) -> Matched {
    require!(!pad.nofold(rw), "the op is marked 'nofold'");
    let source = pad.source(rw);
    let contents = source.constant(rw).ok_or("the source is no constant")?;
    require!(options.aggressive || source.has_one_use(rw), "the source has other users");
    let padding = yielded_number(rw, *pad)?;
    let low = constant_amounts(rw, pad.low_padding(rw))?;
    let high = constant_amounts(rw, pad.high_padding(rw))?;

    let inner = shape_of(rw, source);
    let size = |dim: usize| inner[dim].checked_add(low[dim])?.checked_add(high[dim]);
    let shape: Vec<i64> =
        (0..inner.len()).map(size).collect::<Option<_>>().ok_or("a size overflows")?;
    let ty = source.ty(rw).with_shape(&shape);
    require!(tensor::refines(ty, pad.padded(rw).ty(rw)), "the result has another shape");
    let count = ty.num_elements().filter(|&count| count <= MAX_FOLDED_ELEMENTS);
    let count = count.ok_or("the constant would be too large")?;

    let mut elements = vec![padding; count as usize];
    let listed = contents.dense_elements().ok_or("the elements of the source are not listed")?;
    for (position, element) in (0..).zip(listed) {
        let subscripts = subscripts_of(position, inner);
        let moved =
            (0..shape.len()).fold(0, |at, dim| at * shape[dim] + subscripts[dim] + low[dim]);
        elements[moved as usize] = element;
    }
    let constant = arith::constant(rw, Attr::dense(ty, &elements));
    tensor::replace_with_cast(rw, *pad, &[constant]);
    Ok(())
}
