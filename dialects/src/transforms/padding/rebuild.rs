//! Rebuilding a structured op on padded operands, once their sizes are chosen.

use transform_ir::prelude::*;

use super::filling::{self, Filling};
use crate::analysis::bounds;
use crate::interfaces::slice::{Slice, all_equal_to, same_indices};
use crate::interfaces::{Quantity, destination_style};
use crate::linalg::{self, Structured};
use crate::tensor::{self, shape_of};
use crate::tiling::index::{self, d};
use crate::transforms::assemble;
use crate::ub;

/// The outcome of padding an op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Padded {
    /// The op on the larger tensors.
    pub op: Op,
    /// The pads among its operands.
    pub pads: Vec<tensor::Pad>,
    /// The ops that copy the results back to the original inits.
    pub copies: Vec<Op>,
}

/// The new size along each dimension of an operand; `None` for one that stays.
pub(super) type NewSizes = Vec<Option<OpFoldResult>>;

/// Pads `source` at the end of each dimension that has a new size, which is not below the old one.
pub(crate) fn pad_high(
    rw: &mut Rewriter,
    source: Value,
    sizes: &[Option<OpFoldResult>],
    element: Value,
) -> tensor::Pad {
    let ty = padded_type(rw, source, sizes);
    let low = vec![OpFoldResult::index(0); sizes.len()];
    let mut high = low.clone();
    for (dim, size) in sizes.iter().enumerate() {
        if let Some(size) = *size {
            let old = tensor::dim(rw, source, dim);
            high[dim] = index::sub(rw, size, old);
        }
    }
    tensor::Pad::build_as(rw, source, &low, &high, element, ty)
}

fn padded_type(ir: &Ir, source: Value, sizes: &[Option<OpFoldResult>]) -> Type {
    let size = |(new, &old): (&Option<OpFoldResult>, &i64)| {
        new.map_or(old, |new| new.constant_int(ir).unwrap_or(DYNAMIC))
    };
    let shape: Vec<i64> = sizes.iter().zip(shape_of(ir, source)).map(size).collect();
    source.ty(ir).with_shape(&shape)
}

/// Checks that each of the `values` can be an element of the operand in its position.
pub(super) fn check_values(ir: &Ir, op: &Structured, values: &[Attr]) -> Result<(), Refusal> {
    for (&value, operand) in values.iter().zip(op.operands(ir)) {
        let ty = operand.ty(ir).element_type();
        let fits = match value.as_array() {
            Some(_) => crate::complex::is_pair_of(value, ty),
            None => value.ty() == Some(ty) || assemble::is_poison(value),
        };
        require!(fits, "expects a padding value of type '{ty}', got {value}");
    }
    Ok(())
}

/// The largest value of `subscript` while each counter stays below its trip count, which the
/// dimensions of the result stand for.
fn largest_value(subscript: AffineExpr) -> Option<AffineExpr> {
    let Some((operator, lhs, rhs)) = subscript.as_binary() else {
        return Some(if subscript.as_dim().is_some() { subscript - 1 } else { subscript });
    };
    if operator == AffineOperator::Add {
        return Some(largest_value(lhs)? + largest_value(rhs)?);
    }
    rhs.as_constant().filter(|&constant| constant > 0)?;
    match operator {
        AffineOperator::Mod => Some(rhs - 1),
        _ => Some(AffineExpr::binary(operator, largest_value(lhs)?, rhs)),
    }
}

/// How long a dimension has to be for `subscript` to stay inside it, in loops with these `extents`.
pub(super) fn reach(
    rw: &mut Rewriter,
    subscript: AffineExpr,
    extents: &[OpFoldResult],
) -> Result<OpFoldResult, Refusal> {
    let largest = largest_value(subscript).ok_or_else(|| {
        refusal!("the subscript '{subscript}' may fall below zero in a longer loop")
    })?;
    Ok(index::apply(rw, largest + 1, extents, &[]))
}

/// `size`, or the size of `operand` along `dim` if that may be larger: a pad cannot shorten.
pub(super) fn not_below(
    rw: &mut Rewriter,
    size: OpFoldResult,
    operand: Value,
    dim: usize,
) -> OpFoldResult {
    if bounds::is_at_most(rw, Quantity::Size(operand, dim), size) {
        return size;
    }
    let old = linalg::dim(rw, operand, dim);
    index::max(rw, old, size)
}

/// `size`, rounded up to a multiple of the positive `factor`.
pub(super) fn round_up(
    rw: &mut Rewriter,
    size: OpFoldResult,
    factor: OpFoldResult,
) -> OpFoldResult {
    index::apply(rw, d(0).ceil_div(index::s(0)) * index::s(0), &[size], &[factor])
}

/// If `operand` was cut from a tensor of type `ty` that an earlier pad made: that tensor, and what
/// its padding holds now. After an op has written to it, that is unknown, and counts as poison.
fn padded_earlier(ir: &Ir, operand: Value, ty: Type) -> Option<(Value, Attr)> {
    let slice = operand.defined_by::<tensor::ExtractSlice>(ir)?;
    let whole = slice.source(ir);
    let init = |value: &Value| Some(destination_style::tied_init(ir, *value)?.value(ir));
    let first = std::iter::successors(Some(whole), init).take(MAX_OPS_SKIPPED).last()?;
    let pad = first.defined_by::<tensor::Pad>(ir)?;
    let earlier = pad.source(ir).defined_by::<tensor::ExtractSlice>(ir)?.slice(ir);
    let part = slice.slice(ir);
    let is_same_cut = whole.ty(ir) == ty
        && ty.has_static_shape()
        && earlier.rank() == part.rank()
        && all_equal_to(ir, &pad.low_padding(ir), 0)
        && all_equal_to(ir, &part.offsets, 0)
        && part.has_unit_strides(ir)
        && same_indices(ir, &earlier.sizes, &part.sizes);
    let held = pad.uniform_element(ir).and_then(|it| it.constant(ir)).filter(|_| first == whole);
    is_same_cut.then(|| (whole, held.unwrap_or_else(ub::poison)))
}

/// Keeps the search along a long chain of ops from taking quadratic time.
const MAX_OPS_SKIPPED: usize = 64;

/// What is chosen for an op before anything is created.
pub(super) struct Plan<'a> {
    /// The loops that may get longer.
    pub(super) grown: Vec<usize>,
    /// The padding values that the caller would like.
    pub(super) wanted: &'a [Attr],
    /// For each operand, whether its pad stays even if it adds nothing.
    pub(super) nofold: &'a [bool],
}

/// Creates the padded op at the insertion point, and returns it with the parts of its results that
/// stand for those of `op`. `new_sizes` is asked for each tensor in turn, and may leave it unpadded.
pub(super) fn rebuild(
    rw: &mut Rewriter,
    op: &Structured,
    plan: &Plan,
    mut new_sizes: impl FnMut(&mut Rewriter, usize) -> Result<Option<NewSizes>, Refusal>,
) -> Result<(Padded, Vec<Value>), Refusal> {
    let Filling { mut values, guarded } = filling::choose(rw, op, &plan.grown, plan.wanted);
    let mut operands = op.operands(rw).to_vec();
    for (position, operand) in operands.iter_mut().enumerate() {
        if !operand.ty(rw).is_tensor() {
            continue;
        }
        let Some(sizes) = new_sizes(rw, position)? else { continue };
        let ty = padded_type(rw, *operand, &sizes);
        if let Some((whole, held)) = padded_earlier(rw, *operand, ty) {
            let mut reused = values.clone();
            reused[position] = held;
            if filling::harmful_loops(rw, op, &plan.grown, &reused) == guarded {
                values = reused;
                *operand = whole;
                continue;
            }
        }
        let element = assemble::element(rw, values[position], ty.element_type());
        let pad = pad_high(rw, *operand, &sizes, element);
        pad.set_nofold(rw, plan.nofold.get(position) == Some(&true));
        *operand = pad.padded(rw);
    }
    let result_sizes = result_sizes(rw, op);
    let ends = filling::ends_of(rw, op, &guarded);
    let padded = op.clone_with_operands(rw, &operands);
    let padded = filling::guard(rw, padded, &ends);
    let mut parts = Vec::new();
    for (number, sizes) in result_sizes.into_iter().enumerate() {
        let whole = padded.result(rw, number);
        let ty = op.result(rw, number).ty(rw);
        parts.push(
            tensor::ExtractSlice::build_as(rw, whole, &Slice::from_origin(sizes), ty).part(rw),
        );
    }
    let pads = operands.iter().filter_map(|operand| operand.defined_by(rw)).collect();
    Ok((Padded { op: padded.op(), pads, copies: Vec::new() }, parts))
}

/// The sizes of each result, taken from the inputs where they have them: the inits may be dead then.
fn result_sizes(rw: &mut Rewriter, op: &Structured) -> Vec<Vec<OpFoldResult>> {
    let inits = op.inits(rw).to_vec();
    let maps = &op.indexing_maps()[op.num_inputs()..];
    let extents =
        op.extents_where(rw, |dim| maps.iter().any(|&map| assemble::is_subscript(map, dim)));
    let mut all = Vec::new();
    for (init, map) in inits.into_iter().zip(maps) {
        let size = |(dim, subscript): (usize, &AffineExpr)| match subscript.as_dim() {
            Some(loop_dim) if shape_of(rw, init)[dim] == DYNAMIC => {
                crate::arith::index_value(rw, extents[loop_dim]).into()
            }
            _ => assemble::typed_size(rw, init, dim),
        };
        all.push(map.results().iter().enumerate().map(size).collect());
    }
    all
}
