//! Seeing through the boundary between tensors and buffers.

use transform_ir::prelude::*;

use super::{AllocTensor, MaterializeInDestination, ToBuffer, ToTensor};
use crate::slice::{fold_mixed_list, mixed_list, split_mixed_list};
use crate::{arith, memref, tensor};

impl Fold for ToBuffer {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let original = self.tensor(rw).defined_by::<ToTensor>(rw).map(|op| op.buffer(rw));
        original.filter(|buffer| buffer.ty(rw) == self.buffer(rw).ty(rw)).into()
    }
}

impl Fold for ToTensor {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        // Any op between the two might write to the buffer.
        let adjacent =
            self.buffer(rw).defined_by::<ToBuffer>(rw).filter(|op| op.next(rw) == Some(**self));
        adjacent
            .map(|op| op.tensor(rw))
            .filter(|tensor| tensor.ty(rw) == self.result(rw).ty(rw))
            .into()
    }
}

/// Whether a `memref.cast` between the types holds whatever the strides and offset turn out to be.
fn is_cast_certain(from: Type, to: Type) -> bool {
    let layout = |ty: Type| {
        ty.strides_and_offset().map(|(strides, offset)| [strides, vec![offset]].concat())
    };
    let (Some(known), Some(claimed)) = (layout(from), layout(to)) else { return false };
    memref::Cast::are_compatible(from, to)
        && known.iter().zip(claimed).all(|(&known, claimed)| known == claimed || claimed == DYNAMIC)
}

/// The buffer of a tensor that was made from a buffer is that buffer, or else a copy in the new layout
/// and memory space.
#[pattern(canonicalizes)]
fn return_to_buffer(to_buffer: ToBuffer, rw: &mut Rewriter) -> Matched {
    let to_tensor = to_buffer.tensor(rw).defined_by::<ToTensor>(rw);
    let original = to_tensor.ok_or("the tensor is not made from a buffer")?.buffer(rw);
    let (from, to) = (original.ty(rw), to_buffer.buffer(rw).ty(rw));
    require!(from.is_memref() && to.is_memref(), "a buffer is no memref");
    let forgets_rank = !to.is_ranked_memref() && memref::Cast::are_compatible(from, to);
    if forgets_rank || is_cast_certain(from, to) {
        return memref::replace_with_cast(rw, to_buffer, original);
    }
    let shape = to.shape().filter(|_| memref::layout_symbols(to) == 0);
    let shape = shape.ok_or("no buffer of the result's type can be allocated")?;
    let mut sizes = Vec::new();
    for dim in (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC) {
        let index = arith::constant_index(rw, dim as i64);
        sizes.push(memref::Dim::create(rw, original, index).result(rw));
    }
    let copy = memref::Alloc::create(rw, &sizes, &[], to).memref(rw);
    memref::CopyOp::create(rw, original, copy);
    rw.replace_op(to_buffer, &[copy]);
    Ok(())
}

/// Casts the buffer in place of the tensor.
#[pattern(canonicalizes)]
fn buffer_before_cast(to_buffer: ToBuffer, rw: &mut Rewriter) -> Matched {
    let cast =
        to_buffer.tensor(rw).defined_by::<tensor::Cast>(rw).ok_or("the tensor is no cast")?;
    let source = cast.source(rw);
    let ty = to_buffer.buffer(rw).ty(rw);
    let shape = source.ty(rw).shape().filter(|shape| Some(shape.len()) == ty.rank());
    let precise = ty.with_shape(shape.ok_or("the cast changes the rank")?);
    require!(memref::Cast::are_compatible(precise, ty), "the layout does not suit the other shape");
    let buffer = ToBuffer::create(rw, source, precise);
    buffer.set_read_only(rw, to_buffer.read_only(rw));
    memref::replace_with_cast(rw, to_buffer, buffer.buffer(rw))
}

/// The op that makes `buffer` from a builtin tensor.
fn buffer_of_tensor(ir: &Ir, buffer: Value) -> Result<ToBuffer, Refusal> {
    let to_buffer = buffer.defined_by::<ToBuffer>(ir).filter(|it| it.tensor(ir).ty(ir).is_tensor());
    Ok(to_buffer.ok_or("the buffer is not that of a tensor")?)
}

/// The buffer of a tensor has the tensor's sizes.
#[pattern(canonicalizes)]
fn measure_tensor(dim: memref::Dim, rw: &mut Rewriter) -> Matched {
    let tensor = buffer_of_tensor(rw, dim.source(rw))?.tensor(rw);
    let size = tensor::Dim::create(rw, tensor, dim.index(rw));
    rw.replace_op_with(dim, size);
    Ok(())
}

/// A load from the buffer of a tensor reads the tensor, if nothing writes to the buffer.
#[pattern(canonicalizes)]
fn load_from_tensor(load: memref::Load, rw: &mut Rewriter) -> Matched {
    let buffer = load.memref(rw);
    let to_buffer = buffer_of_tensor(rw, buffer)?;
    let only_reads = |user: Op| user.is::<memref::Load>(rw) || user.is::<memref::Dim>(rw);
    require!(
        to_buffer.read_only(rw) || buffer.users(rw).all(only_reads),
        "the buffer may be written"
    );
    let indices = load.indices(rw).to_vec();
    let element = tensor::Extract::create(rw, to_buffer.tensor(rw), &indices);
    rw.replace_op_with(load, element);
    Ok(())
}

/// A tensor that is made from a buffer has the buffer's sizes.
#[pattern(canonicalizes)]
fn measure_buffer(dim: tensor::Dim, rw: &mut Rewriter) -> Matched {
    let to_tensor = dim.source(rw).defined_by::<ToTensor>(rw);
    let buffer = to_tensor.ok_or("the tensor is not made from a buffer")?.buffer(rw);
    require!(buffer.ty(rw).is_memref(), "the buffer is no memref");
    let size = memref::Dim::create(rw, buffer, dim.index(rw));
    rw.replace_op_with(dim, size);
    Ok(())
}

impl AllocTensor {
    /// The size along each dimension, unless the op takes them from a copy or has no rank.
    fn given_sizes(self, ir: &Ir) -> Option<Vec<OpFoldResult>> {
        let shape = self.result(ir).ty(ir).shape().filter(|_| self.copy(ir).is_none())?;
        Some(mixed_list(shape, self.dynamic_sizes(ir)))
    }
}

/// A size of an allocated tensor is the operand that gave it, or that of the tensor copied.
#[pattern(canonicalizes)]
fn size_of_allocated_tensor(dim: tensor::Dim, rw: &mut Rewriter) -> Matched {
    let allocation =
        dim.source(rw).defined_by::<AllocTensor>(rw).ok_or("the tensor is not allocated")?;
    if let Some(original) = allocation.copy(rw) {
        dim.set_source(rw, original);
        return Ok(());
    }
    let dimension = dim.constant_dimension(rw).ok_or("the dimension is not known")?;
    let size = allocation.given_sizes(rw).and_then(|sizes| sizes[dimension].as_value());
    rw.replace_op(dim, &[size.ok_or("the size is static")?]);
    Ok(())
}

/// Moves the constant sizes of an allocated tensor into its type.
#[pattern(canonicalizes)]
fn make_allocated_tensor_static(allocation: AllocTensor, rw: &mut Rewriter) -> Matched {
    let mut sizes = allocation.given_sizes(rw).ok_or("it has no size operands")?;
    require!(fold_mixed_list(rw, &mut sizes, |size| size >= 0), "no size operand is a constant");
    let (shape, sizes) = split_mixed_list(&sizes);
    let precise = AllocTensor::from_op_unchecked(rw.clone_op(allocation, &mut Mapping::new()));
    precise.set_dynamic_sizes(rw, &sizes);
    let tensor = precise.result(rw);
    rw.set_type(tensor, tensor.ty(rw).with_shape(&shape));
    tensor::replace_with_cast(rw, allocation, &[tensor]);
    Ok(())
}

/// Materializes the source of a cast that forgets sizes, or in such a source.
#[pattern(canonicalizes)]
fn materialize_before_casts(op: MaterializeInDestination, rw: &mut Rewriter) -> Matched {
    tensor::absorb_operand_casts(rw, *op)
}
