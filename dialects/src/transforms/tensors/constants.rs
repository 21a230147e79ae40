//! Evaluating ops whose elements are all known.
//!
//! ```text
//! pad dense<[6, 7]> low[1] high[0] with 0      becomes      dense<[0, 6, 7]>
//! ```

use transform_ir::prelude::*;

use crate::arith;
use crate::tensor::{self, Generate, Pad, shape_of};

/// Padding lists at most this many elements that the text did not account for.
const MAX_ADDED_ELEMENTS: i64 = 1 << 24;

/// Replaces `tensor.generate` and `tensor.pad` with constants, where all their elements are known.
#[pattern_set]
#[derive(Default)]
pub struct RewriteAsConstant {
    /// Also pads a constant that has other users, so that the program then holds both.
    pub aggressive: bool,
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
    // A constant that is listed already may grow in proportion.
    let listed = source.ty(rw).num_elements().filter(|_| contents.as_splat().is_none());
    let most = listed.unwrap_or(0).saturating_mul(2).saturating_add(MAX_ADDED_ELEMENTS);
    require!(
        ty.num_elements().is_some_and(|count| count <= most),
        "the constant would be too large"
    );

    let in_source = |mut position: usize| {
        let mut found = 0;
        let mut stride = 1;
        for dim in (0..shape.len()).rev() {
            let subscript = (position % shape[dim] as usize).checked_sub(low[dim] as usize)?;
            found += stride * Some(subscript).filter(|&it| it < inner[dim] as usize)?;
            stride *= inner[dim] as usize;
            position /= shape[dim] as usize;
        }
        Some(found)
    };
    let padded = contents.rearranged(ty, Some(padding), in_source);
    let constant = arith::constant(rw, padded.ok_or("the elements of the source are not listed")?);
    tensor::replace_with_cast(rw, *pad, &[constant]);
    Ok(())
}
