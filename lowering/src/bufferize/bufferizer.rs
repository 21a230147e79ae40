//! Rewriting ops onto buffers.
//!
//! An op that has been rewritten hands its buffer on wrapped in a `bufferization.to_tensor`, so the
//! program is valid between any two ops. Its users unwrap that, and the wrappers die at the end.
//!
//! A loop's argument needs a type before its body is rewritten, and gets that of the initial buffer. If
//! the body then yields a buffer of another layout, the unit is rewritten again with a *widened* argument,
//! which takes any layout.

use std::ops::{Deref, DerefMut};

use rustc_hash::{FxHashMap, FxHashSet};
use transform_dialects::bufferization::{ToBuffer, ToTensor};
use transform_dialects::interfaces::flow;
use transform_dialects::{arith, destination_style, linalg, memref, ml_program};
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::interface::bufferizable;
use super::ops::fits_a_buffer;
use super::{CopyOp, Layout, Options, Unit};

/// After this many attempts at one unit, every argument is widened.
const MAX_ATTEMPTS: usize = 8;

/// What outlasts the rewriting of one unit.
#[derive(Default)]
pub(super) struct Progress {
    /// The op that holds all units.
    pub(super) root: Option<Op>,
    /// The `ml_program` globals that ops outside the root use, once that has been asked.
    pub(super) used_outside: Option<FxHashSet<Op>>,
    /// The `alloc_tensor` ops that only take the sizes and the memory space of the tensor to copy.
    pub(super) uninitialized: FxHashSet<Op>,
    /// The functions that were called before they were rewritten, whose signatures cannot be inferred.
    pub(super) called_early: FxHashSet<Op>,
    /// For each symbol table that has been asked, its constant globals by value and alignment.
    pub(super) globals: FxHashMap<Op, FxHashMap<(Attr, Option<i64>), Op>>,
    widened: FxHashSet<Value>,
    widens_all: bool,
}

/// A rewriter with what ops need to bufferize themselves. Dereferences to the [`Rewriter`].
pub struct Bufferizer<'a> {
    rw: &'a mut Rewriter,
    /// The options.
    pub options: &'a Options,
    pub(super) progress: &'a mut Progress,
    op: Op,
}

impl Deref for Bufferizer<'_> {
    type Target = Rewriter;

    fn deref(&self) -> &Rewriter {
        self.rw
    }
}

impl DerefMut for Bufferizer<'_> {
    fn deref_mut(&mut self) -> &mut Rewriter {
        self.rw
    }
}

/// The point just after `value` is defined.
fn after_definition(ir: &Ir, value: Value) -> InsertPoint {
    match value.owner(ir) {
        ValueOwner::Result(op, _) => InsertPoint::After(op),
        ValueOwner::Argument(block, _) => InsertPoint::Start(block),
    }
}

/// Whether every buffer of type `from` is known to have the strides and offset that `to` states.
pub(crate) fn has_layout_of(from: Type, to: Type) -> bool {
    let Some((to_strides, to_offset)) = to.strides_and_offset() else {
        return !to.is_ranked_memref();
    };
    let Some((strides, offset)) = from.strides_and_offset() else { return false };
    let is_implied = |(&from, &to): (&i64, &i64)| to == DYNAMIC || from == to;
    let are_contiguous = memref::has_identity_layout(from) && memref::has_identity_layout(to);
    // The identity layout of a dynamic shape has dynamic strides, but they are not free.
    are_contiguous
        || (to.layout().is_some() || !to_strides.contains(&DYNAMIC))
            && strides.iter().zip(&to_strides).chain([(&offset, &to_offset)]).all(is_implied)
}

impl Bufferizer<'_> {
    /// The buffer that holds `value`. What is no tensor stands for itself.
    ///
    /// # Errors
    /// If its op is not bufferized, and the options give no memory space for that.
    pub fn buffer(&mut self, value: Value) -> Result<Value, Refusal> {
        let ty = value.ty(self);
        if !ty.is_tensor() {
            return Ok(value);
        }
        if let Some(wrapper) = value.defined_by::<ToTensor>(self) {
            return Ok(wrapper.buffer(self));
        }
        let ty = self.options.unknown_layout.memref(ty, self.options.memory_space(ty)?);
        let point = after_definition(self, value);
        Ok(self.rw.at(point, |rw| ToBuffer::create(rw, value, ty)).buffer(self))
    }

    /// The [buffer](Self::buffer) of each value.
    ///
    /// # Errors
    /// As for one.
    pub fn buffers(&mut self, values: &[Value]) -> Result<Vec<Value>, Refusal> {
        values.iter().map(|&value| self.buffer(value)).collect()
    }

    /// Replaces the op with `values`, which have a buffer for each of its tensor results.
    pub fn replace(&mut self, values: &[Value]) {
        let op = self.op;
        self.rw.position_before(op);
        let results: Vec<Value> = op.results(self.rw).collect();
        let wrap = |(result, &value): (Value, &Value)| match result.ty(self.rw) {
            ty if ty.is_tensor() => ToTensor::create(self.rw, value, ty).result(self.rw),
            _ => value,
        };
        let wrapped: Vec<Value> = results.into_iter().zip(values).map(wrap).collect();
        self.rw.replace_op(op, &wrapped);
    }

    /// Replaces an op in destination style with the same op on buffers, which has no results.
    ///
    /// # Errors
    /// If the op is not in destination style.
    pub fn rebuild_on_buffers(&mut self) -> Result<(), Refusal> {
        let op = self.op;
        let tied = op.results(self).map(|result| destination_style::tied_init(self, result));
        let tied: Vec<Use> = tied.collect::<Option<_>>().ok_or("a result has no destination")?;
        let operands = op.operands(self).to_vec();
        let operands = self.buffers(&operands)?;
        let results: Vec<Value> =
            tied.iter().map(|init| operands[init.operand_index(self)]).collect();
        let mut state = OpState::like(self, op);
        state.operands = operands.into();
        state.result_types.clear();
        flow::take_regions(self, op, state);
        self.replace(&results);
        Ok(())
    }

    /// Makes `tensor`, a result or block argument of the op, a buffer of type `ty`.
    pub fn retype(&mut self, tensor: Value, ty: Type) {
        let tensor_type = tensor.ty(self);
        let uses: Vec<Use> = tensor.uses(self).collect();
        self.rw.set_type(tensor, ty);
        let point = after_definition(self, tensor);
        let wrapped =
            self.rw.at(point, |rw| ToTensor::create(rw, tensor, tensor_type)).result(self);
        uses.into_iter().for_each(|operand| self.rw.set_use(operand, wrapped));
    }

    /// Passes `value` to a block argument that several places pass values to, as those of a loop, and
    /// returns what to pass. The first buffer decides the argument's type.
    ///
    /// # Errors
    /// If the buffers lie in different memory spaces.
    pub fn pass(&mut self, value: Value, argument: Value) -> Result<Value, Refusal> {
        if !value.ty(self).is_tensor() {
            return Ok(value);
        }
        let buffer = self.buffer(value)?;
        let given = buffer.ty(self);
        let widest = Layout::FullyDynamic.memref(given, given.memory_space());
        if argument.ty(self).is_tensor() {
            let is_widened = self.progress.widens_all || self.progress.widened.contains(&argument);
            self.retype(argument, if is_widened { widest } else { given });
        }
        let expected = argument.ty(self);
        require!(
            expected.memory_space() == given.memory_space(),
            "init_arg and yielded value bufferize to inconsistent memory spaces"
        );
        if given != expected && expected != widest {
            self.progress.widened.insert(argument);
        }
        Ok(memref::cast_to(self, buffer, expected))
    }

    /// The one type that all of `buffers` can be cast to.
    ///
    /// # Errors
    /// If they lie in different memory spaces.
    pub fn common_type(&self, buffers: &[Value]) -> Result<Type, Refusal> {
        let types = flow::types_of(buffers, self);
        let first = *types.first().ok_or("no branch yields a value")?;
        if types.iter().all(|&ty| ty == first) {
            return Ok(first);
        }
        let space = first.memory_space();
        require!(
            types.iter().all(|ty| ty.memory_space() == space),
            "inconsistent memory space on the branches"
        );
        Ok(Layout::FullyDynamic.memref(first, space))
    }

    /// Allocates a contiguous buffer with the shape and elements of `shaped`.
    pub fn allocate(
        &mut self,
        shaped: Type,
        dynamic_sizes: &[Value],
        memory_space: Option<Attr>,
    ) -> Value {
        self.allocate_as(Layout::Identity.memref(shaped, memory_space), dynamic_sizes)
    }

    fn allocate_as(&mut self, ty: Type, dynamic_sizes: &[Value]) -> Value {
        let allocation = memref::Alloc::create(self.rw, dynamic_sizes, &[], ty);
        allocation.set_alignment(self.rw, Some(self.options.alignment).filter(|&bytes| bytes > 0));
        allocation.memref(self)
    }

    /// The sizes of `buffer` along the dimensions that are dynamic in `ty`.
    pub fn dynamic_sizes(&mut self, buffer: Value, ty: Type) -> Vec<Value> {
        let shape = ty.shape().unwrap_or(&[]);
        let size = |dim: usize| {
            let dim = arith::constant_index(self.rw, dim as i64);
            memref::Dim::create(self.rw, buffer, dim).result(self.rw)
        };
        (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC).map(size).collect()
    }

    /// Copies the contents of one buffer to another of its shape.
    ///
    /// # Errors
    /// If the copy op of the options does not take these buffers.
    pub fn copy(&mut self, from: Value, to: Value) -> Result<(), Refusal> {
        match self.options.copy_op {
            CopyOp::Memref => drop(memref::CopyOp::create(self.rw, from, to)),
            CopyOp::Linalg => drop(linalg::CopyOp::build(self.rw, &[from], to)?),
        }
        Ok(())
    }

    /// A contiguous copy of the ranked `buffer`.
    ///
    /// # Errors
    /// As for [`copy`](Self::copy).
    pub fn duplicate(&mut self, buffer: Value) -> Result<Value, Refusal> {
        let ty = buffer.ty(self);
        let sizes = self.dynamic_sizes(buffer, ty);
        let duplicate = self.allocate(ty, &sizes, ty.memory_space());
        self.copy(buffer, duplicate)?;
        Ok(duplicate)
    }

    /// `buffer` as a `ty`: a cast where that is certain to succeed, and otherwise a copy.
    ///
    /// # Errors
    /// If no buffer of that type can be allocated.
    pub fn convert(&mut self, buffer: Value, ty: Type) -> Result<Value, Refusal> {
        let given = buffer.ty(self);
        if given == ty || memref::Cast::are_compatible(given, ty) && has_layout_of(given, ty) {
            return Ok(memref::cast_to(self, buffer, ty));
        }
        let contiguous = Layout::Identity.memref(ty, ty.memory_space());
        let has_static_layout = ty
            .strides_and_offset()
            .is_some_and(|(strides, offset)| offset != DYNAMIC && !strides.contains(&DYNAMIC));
        let allocated =
            if has_layout_of(contiguous, ty) && !has_static_layout { contiguous } else { ty };
        require!(
            given.is_ranked_memref() && (allocated == contiguous || has_static_layout),
            "cannot turn a '{given}' into a '{ty}'"
        );
        let sizes = self.dynamic_sizes(buffer, ty);
        let copy = self.allocate_as(allocated, &sizes);
        self.copy(buffer, copy)?;
        Ok(memref::cast_to(self, copy, ty))
    }

    /// Rewrites the ops inside `op`, and then `op`.
    fn visit(&mut self, op: Op, unit: Unit) -> Result<(), Refusal> {
        let interface =
            has_tensors(self, op).then(|| bufferizable(self, self.options, op)).flatten();
        if interface.is_none() && op.regions(self).is_empty() {
            return Ok(());
        }
        let location = op.location(self);
        let start = |b: &mut Self| {
            b.op = op;
            if op.block(b).is_some() {
                b.rw.position_before(op);
            }
        };
        if let Some(interface) = &interface {
            start(self);
            interface.enter(self).map_err(|refusal| refusal.or_at(location))?;
        }
        let inner = op.regions(self).flat_map(|region| region.ops(self));
        for inner in inner.filter(|&inner| unit.holds(self, inner)).collect::<Vec<_>>() {
            if !inner.is_erased(self) {
                with_stack(|| self.visit(inner, unit))?;
            }
        }
        if let Some(interface) = &interface {
            start(self);
            interface.bufferize(self).map_err(|refusal| refusal.or_at(location))?;
        }
        Ok(())
    }

    /// Cancels each `to_buffer` of a `to_tensor`, and erases the wrappers that are left unused.
    fn remove_conversions(&mut self, unit: Unit) -> Result<(), Refusal> {
        let is_conversion = |op: &Op| op.is::<ToBuffer>(self) || op.is::<ToTensor>(self);
        let conversions: Vec<Op> = unit.ops(self).filter(is_conversion).collect();
        for op in conversions.iter().filter_map(|op| op.cast::<ToBuffer>(self)).collect::<Vec<_>>()
        {
            if let Some(wrapper) = op.tensor(self).defined_by::<ToTensor>(self) {
                self.rw.position_before(op);
                let converted = self.convert(wrapper.buffer(self), op.buffer(self).ty(self));
                let converted = converted.map_err(|refusal| refusal.or_at(op.location(self)))?;
                self.rw.replace_op(op, &[converted]);
            }
        }
        let is_dead =
            |op: &Op| !op.is_erased(self) && op.is::<ToTensor>(self) && op.is_unused(self);
        for op in conversions.into_iter().filter(is_dead).collect::<Vec<_>>() {
            self.rw.erase_op(op);
        }
        Ok(())
    }
}

/// Whether `op` takes or gives a tensor, or is a function that does or a global that holds one.
fn has_tensors(ir: &Ir, op: Op) -> bool {
    let is_tensor = |value: Value| value.ty(ir).is_tensor();
    let is_function_on_tensors = |function: transform_dialects::func::Func| {
        let (inputs, outputs) = function.signature(ir);
        inputs.iter().chain(outputs).any(|it| it.is_tensor())
    };
    op.operands(ir).iter().copied().any(is_tensor)
        || op.results(ir).any(is_tensor)
        || op.regions(ir).any(|region| region.arguments(ir).iter().copied().any(is_tensor))
        || op.cast(ir).is_some_and(is_function_on_tensors)
        || op.cast::<ml_program::Global>(ir).is_some_and(|it| fits_a_buffer(it.value_type(ir)))
}

/// Checks that no op on tensors is left, other than the conversions and what the options leave out.
fn check_complete(ir: &Ir, unit: Unit, options: &Options) -> Result<(), Refusal> {
    let is_left = |&op: &Op| {
        has_tensors(ir, op)
            && options.covers(op.name(ir))
            && !op.is::<ToTensor>(ir)
            && !op.is::<ToBuffer>(ir)
            && !(op.is_unused(ir) && op.is_memory_effect_free(ir))
    };
    match unit.ops(ir).find(is_left) {
        Some(op) => Err(refusal!("op was not bufferized").at(op.location(ir))),
        None => Ok(()),
    }
}

/// Rewrites one unit whose copies are in place.
pub(super) fn rewrite(
    rw: &mut Rewriter,
    unit: Unit,
    options: &Options,
    progress: &mut Progress,
) -> Result<(), Refusal> {
    progress.widens_all = false;
    for attempt in 1.. {
        let num_widened = progress.widened.len();
        // The error of the inner result asks for another attempt.
        let outcome = rw.try_or_rollback(|rw| {
            let mut bufferizer = Bufferizer { rw, options, progress, op: unit.root };
            bufferizer.visit(unit.root, unit).map_err(Some)?;
            if bufferizer.progress.widened.len() > num_widened {
                return Err(None);
            }
            bufferizer.remove_conversions(unit).map_err(Some)
        });
        match outcome {
            Ok(()) => break,
            Err(Some(refusal)) => return Err(refusal),
            Err(None) => progress.widens_all = attempt >= MAX_ATTEMPTS,
        }
    }
    if options.allow_unknown_ops { Ok(()) } else { check_complete(rw, unit, options) }
}

/// Rewrites `op` and what it holds with every operand in place, and leaves the wrappers.
pub(super) fn rewrite_alone(rw: &mut Rewriter, op: Op, options: &Options) -> Result<(), Refusal> {
    let progress = &mut Progress { widens_all: true, ..Progress::default() };
    Bufferizer { rw, options, progress, op }
        .visit(op, Unit { root: op, leaves_out_functions: false })
}
