//! Giving one op, or one tensor, a buffer of its own ahead of the rest of the program.
//!
//! ```text
//! %r = fill(%t)      becomes      %m = alloc in a chosen memory space;  copy(%t, %m);  fill(%m);  %r = to_tensor %m
//! ```

use transform_dialects::bufferization::{
    AllocTensor, MaterializeInDestination, ToBuffer, ToTensor,
};
use transform_dialects::interfaces::Slice;
use transform_dialects::{arith, destination_style, linalg, memref, shapes, tensor, vector};
use transform_ir::prelude::*;

use super::interface::bufferizable;
use super::ops::fill_from_body;
use super::summary::Summaries;
use super::{Context, CopyOp, Layout, Options, bufferizer};

/// The options of [`bufferize_to_allocation`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AllocationOptions {
    /// Where the buffer lies.
    pub memory_space: Option<Attr>,
    /// The op that fills it; by default `bufferization.materialize_in_destination`.
    pub copy_op: Option<CopyOp>,
    /// Whether it is a `memref.alloca`, and not a `memref.alloc`.
    pub is_on_stack: bool,
    /// Whether a heap buffer is freed at the end of the op's block.
    pub is_freed: bool,
    /// Whether the op stays on tensors, with only its destination in the buffer.
    pub is_destination_only: bool,
}

impl AllocationOptions {
    /// Allocates a buffer for `like`, from sizes that are known before its op.
    fn allocate(&self, rw: &mut Rewriter, like: Value, dynamic_sizes: &[Value]) -> Value {
        let ty = Layout::Identity.memref(like.ty(rw), self.memory_space);
        if self.is_on_stack {
            return memref::Alloca::create(rw, dynamic_sizes, &[], ty).memref(rw);
        }
        let allocation = memref::Alloc::create(rw, dynamic_sizes, &[], ty);
        let buffer = allocation.memref(rw);
        if let Some(end) =
            allocation.block(rw).and_then(|block| block.terminator(rw)).filter(|_| self.is_freed)
        {
            rw.at(InsertPoint::Before(end), |rw| memref::Dealloc::create(rw, buffer));
        }
        buffer
    }

    fn copy(&self, rw: &mut Rewriter, tensor: Value, buffer: Value) -> Result<(), Refusal> {
        let Some(copy_op) = self.copy_op else {
            MaterializeInDestination::create(rw, tensor, buffer, None).set_writable(rw, true);
            return Ok(());
        };
        let ty = Layout::FullyDynamic.memref(tensor.ty(rw), None);
        let source = ToBuffer::create(rw, tensor, ty);
        source.set_read_only(rw, true);
        let source = source.buffer(rw);
        match copy_op {
            CopyOp::Memref => drop(memref::CopyOp::create(rw, source, buffer)),
            CopyOp::Linalg => drop(linalg::CopyOp::build(rw, &[source], buffer)?),
        }
        Ok(())
    }
}

/// The dynamic sizes of `tensor`: from its op's operands if `from_operands`, and otherwise from itself.
fn dynamic_sizes(rw: &mut Rewriter, tensor: Value, from_operands: bool) -> Vec<Value> {
    let shape = tensor.ty(rw).shape().unwrap_or(&[]);
    let size = |dim: usize| {
        let reified = from_operands.then(|| shapes::reify_size(rw, tensor, dim)).flatten();
        let size = reified.unwrap_or_else(|| tensor::dim(rw, tensor, dim));
        arith::index_value(rw, size)
    };
    (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC).map(size).collect()
}

/// `buffer` as a tensor that later bufferization may write to.
fn owned_tensor(rw: &mut Rewriter, buffer: Value, ty: Type) -> Value {
    let wrapper = ToTensor::create(rw, buffer, ty);
    wrapper.set_restrict(rw, true);
    wrapper.set_writable(rw, true);
    wrapper.result(rw)
}

fn allocate_padded(
    rw: &mut Rewriter,
    pad: tensor::Pad,
    options: &AllocationOptions,
) -> Result<Value, Refusal> {
    let padded = pad.padded(rw);
    let sizes = dynamic_sizes(rw, padded, true);
    let buffer = options.allocate(rw, padded, &sizes);
    let low = pad.low_padding(rw);
    let adds_nothing =
        low.iter().chain(&pad.high_padding(rw)).all(|it| it.constant_int(rw) == Some(0));
    match pad.materialize_element(rw) {
        _ if adds_nothing => {}
        Some(element) => drop(linalg::Fill::build(rw, &[element], buffer)?),
        None => fill_from_body(rw, pad.body(rw), buffer),
    }
    let source = pad.source(rw);
    let middle = Slice::contiguous(low, tensor::sizes(rw, source));
    let middle = memref::SubView::build(rw, buffer, &middle).result(rw);
    options.copy(rw, source, middle)?;
    let result = owned_tensor(rw, buffer, padded.ty(rw));
    rw.replace_op(pad, &[result]);
    Ok(buffer)
}

fn allocate_explicit(
    rw: &mut Rewriter,
    op: AllocTensor,
    options: &AllocationOptions,
) -> Result<Value, Refusal> {
    let tensor = op.result(rw);
    let sizes = dynamic_sizes(rw, tensor, true);
    let buffer = options.allocate(rw, tensor, &sizes);
    if let Some(original) = op.copy(rw) {
        options.copy(rw, original, buffer)?;
    }
    let result = owned_tensor(rw, buffer, tensor.ty(rw));
    rw.replace_op(op, &[result]);
    Ok(buffer)
}

/// Moves the one destination of `op`, or of the op that it masks, into a new buffer.
fn allocate_destination(
    rw: &mut Rewriter,
    op: Op,
    options: &AllocationOptions,
) -> Result<Value, Refusal> {
    let inner = op.cast::<vector::Mask>(rw).and_then(|mask| mask.masked_op(rw)).unwrap_or(op);
    let defaults = Options::default();
    require!(bufferizable(rw, &defaults, inner).is_some(), "the op cannot be bufferized");
    let results: Vec<Value> =
        inner.results(rw).filter(|result| result.ty(rw).is_tensor()).collect();
    let &[result] = &results[..] else {
        return Err("the op does not have exactly one tensor result".into());
    };
    // A loop's one tensor result starts as its one tensor operand.
    let carried = || {
        inner.interface::<dyn LoopLike>(rw)?;
        let slots = (0..inner.operands(rw).len()).map(|index| inner.operand_use(rw, index));
        slots.into_iter().find(|slot| slot.value(rw).ty(rw) == result.ty(rw))
    };
    let init = destination_style::tied_init(rw, result).or_else(carried);
    let init = init.filter(|_| result.ty(rw).is_ranked_tensor());
    let init = init.ok_or("the result has no ranked destination")?;
    let mut arguments = inner.regions(rw).flat_map(|region| region.arguments(rw));
    let carries_tensors = arguments.any(|argument| argument.ty(rw).is_tensor());
    drop(arguments);
    require!(
        options.is_destination_only || !carries_tensors,
        "ops with nested tensor ops are not supported"
    );

    let old = init.value(rw);
    let sizes = dynamic_sizes(rw, old, false);
    let buffer = options.allocate(rw, old, &sizes);
    if old.defined_by::<tensor::Empty>(rw).is_none() {
        options.copy(rw, old, buffer)?;
    }
    let destination = owned_tensor(rw, buffer, old.ty(rw));
    rw.set_use(init, destination);
    if options.is_destination_only {
        return Ok(buffer);
    }
    let users: Vec<Use> =
        op.results(rw).filter(|it| it.ty(rw).is_tensor()).flat_map(|it| it.uses(rw)).collect();
    bufferizer::rewrite_alone(rw, op, &defaults)?;
    if let Some(wrapper) = users.first().and_then(|user| user.value(rw).defined_by::<ToTensor>(rw))
    {
        wrapper.set_restrict(rw, true);
        wrapper.set_writable(rw, true);
    }
    if let Some(unused) = destination.defining_op(rw).filter(|it| it.is_unused(rw)) {
        rw.erase_op(unused);
    }
    Ok(buffer)
}

/// Gives the result of `op` a new buffer, and bufferizes `op` into it. Returns the buffer.
///
/// # Errors
/// Unless `op` is a `tensor.pad`, a `bufferization.alloc_tensor`, or a possibly masked op with one
/// destination.
pub fn bufferize_to_allocation(
    rw: &mut Rewriter,
    op: Op,
    options: &AllocationOptions,
) -> Result<Value, Refusal> {
    rw.try_or_rollback(|rw| {
        rw.position_before(op);
        match (op.cast::<tensor::Pad>(rw), op.cast::<AllocTensor>(rw)) {
            (Some(pad), _) => allocate_padded(rw, pad, options),
            (_, Some(allocation)) => allocate_explicit(rw, allocation, options),
            _ => allocate_destination(rw, op, options),
        }
    })
}

/// Makes the users of the ranked `tensor` use a copy of it that will get a buffer of its own, in
/// `memory_space`. Returns the copy. Its contents are left out if the users only overwrite them.
///
/// # Errors
/// If the value is no ranked tensor.
pub fn promote_tensor(
    rw: &mut Rewriter,
    tensor: Value,
    memory_space: Option<Attr>,
) -> Result<Value, Refusal> {
    let ty = tensor.ty(rw);
    require!(ty.is_ranked_tensor(), "non-tensor type: {ty}");
    let uses: Vec<Use> = tensor.uses(rw).collect();
    let ignores_contents = |operand: &Use| {
        let defaults = Options::default();
        let summaries = Summaries::default();
        let cx = Context::new(rw, &defaults, &summaries);
        let usage =
            bufferizable(rw, &defaults, operand.owner(rw)).map(|op| op.usage(&cx, *operand));
        usage.is_some_and(|usage| usage.writes && !usage.reads && usage.reads_with.is_none())
    };
    let needs_contents = !uses.iter().all(ignores_contents);
    rw.set_location(tensor.location(rw));
    rw.set_insertion_point(match tensor.owner(rw) {
        ValueOwner::Result(op, _) => InsertPoint::After(op),
        ValueOwner::Argument(block, _) => InsertPoint::Start(block),
    });
    let sizes = dynamic_sizes(rw, tensor, false);
    let allocation = AllocTensor::create(rw, &sizes, None, None, ty);
    allocation.set_memory_space(rw, memory_space);
    let mut promoted = allocation.result(rw);
    if needs_contents {
        promoted = MaterializeInDestination::create(rw, tensor, promoted, Some(ty))
            .result(rw)
            .unwrap_or(promoted);
    }
    uses.into_iter().for_each(|operand| rw.set_use(operand, promoted));
    Ok(promoted)
}
