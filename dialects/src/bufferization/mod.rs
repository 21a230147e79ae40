//! The `bufferization` dialect: the boundary between tensors and the buffers that hold them.

mod attributes;
mod canonicalize;
mod interfaces;
mod ownership;

use std::ops::Range;

use transform_ir::prelude::*;

use crate::destination_style::{DestinationStyle, verify_destinations};

type_constraint!(pub TensorLike, "tensor", |ty| ty.is_tensor() || ty.is_from_dialect());
type_constraint!(pub BufferLike, "memref", |ty| ty.is_memref() || ty.is_from_dialect());

/// A tensor that gets a buffer of its own, holding a copy of another tensor or nothing defined.
#[op(name = "bufferization.alloc_tensor", custom_syntax)]
pub struct AllocTensor {
    #[operand]
    dynamic_sizes: Vec<Index>,
    #[operand]
    copy: Option<AnyTensor>,
    /// For a sparse tensor, how many entries to expect.
    #[operand]
    size_hint: Option<Index>,
    #[attr]
    memory_space: Option<Attr>,
    #[result]
    result: AnyTensor,
}

impl Syntax for AllocTensor {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let sizes = p.parse_delimited_operands("(", ")")?;
        let copy =
            if p.eat_keyword("copy") { p.parse_delimited_operands("(", ")")? } else { Vec::new() };
        let mut hint = Vec::new();
        if p.eat_keyword("size_hint") {
            p.expect("=")?;
            hint.push(p.parse_operand()?);
        }
        p.parse_attr_dict(state)?;
        let ty = p.parse_colon_type()?;
        let sizes = p.resolve_each(&sizes, Type::index())?;
        let copy = p.resolve_each(&copy, ty)?;
        state.set_operand_fields(&[&sizes, &copy, &p.resolve_each(&hint, Type::index())?]);
        state.result_types.push(ty);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write("(");
        p.print_values(self.dynamic_sizes(ir));
        p.write(")");
        if let Some(copy) = self.copy(ir) {
            p.write(" copy(");
            p.print_value(copy);
            p.write(")");
        }
        if let Some(hint) = self.size_hint(ir) {
            p.write(" size_hint=");
            p.print_value(hint);
        }
        p.print_attr_dict(*self, &[OpState::OPERAND_SEGMENTS]);
        p.write(" : ");
        p.print_value_types([self.result(ir)]);
    }
}

impl Verify for AllocTensor {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (ty, num_sizes) = (self.result(ir).ty(ir), self.dynamic_sizes(ir).len());
        let Some(copy) = self.copy(ir) else {
            let expected = ty.num_dynamic_dims();
            ensure!(num_sizes == expected, self, ir, "expected {expected} dynamic sizes");
            return Ok(());
        };
        ensure!(num_sizes == 0, self, ir, "dynamic sizes not needed when copying a tensor");
        ensure!(copy.ty(ir) == ty, self, ir, "expected that `copy` and return type match");
        Ok(())
    }
}

/// Releases the storage of a tensor.
#[op(name = "bufferization.dealloc_tensor", format = "$tensor attr-dict `:` type($tensor)")]
pub struct DeallocTensor {
    #[operand]
    tensor: AnyTensor,
}

/// A buffer with the contents of another. Neither may be written afterwards, as they may be one.
#[op(name = "bufferization.clone", format = "$input attr-dict `:` type($input) `to` type($output)")]
pub struct CloneBuffer {
    #[operand(reads)]
    input: AnyRankedOrUnrankedMemRef,
    #[result(allocates, writes)]
    output: AnyRankedOrUnrankedMemRef,
}

/// Frees each buffer whose condition holds, unless it is also among those retained.
#[op(
    name = "bufferization.dealloc",
    format = "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)? (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict",
    infer_types
)]
pub struct Dealloc {
    #[operand]
    memrefs: Vec<AnyRankedOrUnrankedMemRef>,
    #[operand]
    conditions: Vec<I1>,
    #[operand]
    retained: Vec<AnyRankedOrUnrankedMemRef>,
    /// For each retained buffer, whether it would have been freed.
    #[result]
    updated_conditions: Vec<I1>,
}

impl InferTypes for Dealloc {
    fn infer_types(_: &Ir, state: &OpState) -> Result<Vec<Type>, String> {
        match state.get_attr(OpState::OPERAND_SEGMENTS).and_then(Attr::as_i32_array) {
            Some(&[_, _, retained]) if (0..=state.operands.len() as i32).contains(&retained) => {
                Ok(vec![Type::i1(); retained as usize])
            }
            _ => Err("expected the sizes of three operand segments".to_owned()),
        }
    }
}

impl Verify for Dealloc {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_paired = self.memrefs(ir).len() == self.conditions(ir).len();
        ensure!(
            is_paired,
            self,
            ir,
            "must have the same number of conditions as memrefs to deallocate"
        );
        Ok(())
    }
}

/// Demands that the contents of `source` end up in the buffer of `dest`.
#[op(
    name = "bufferization.materialize_in_destination",
    format = "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict `:` functional-type(operands, results)",
    traits(SameOperandsAndResultElementType)
)]
pub struct MaterializeInDestination {
    #[operand]
    source: AnyTensor,
    #[operand]
    dest: AnyShaped,
    /// No other tensor is made from the memref `dest`.
    #[attr]
    restrict: bool,
    /// Set exactly when `dest` is a memref.
    #[attr]
    writable: bool,
    /// The updated tensor, if `dest` is one.
    #[result]
    result: Option<AnyTensor>,
}

impl Verify for MaterializeInDestination {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_destinations(ir, **self, self.init_range(ir))?;
        let (source, dest) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        ensure!(
            !self.restrict(ir) || dest.is_memref(),
            self,
            ir,
            "'restrict' is valid only for memref destinations"
        );
        let is_marked = self.writable(ir) == dest.is_memref();
        ensure!(
            is_marked,
            self,
            ir,
            "'writable' must be specified if and only if the destination is of memref type"
        );
        let mut sizes =
            source.shape().unwrap_or_default().iter().zip(dest.shape().unwrap_or_default());
        let may_fit = source.rank() == dest.rank()
            && sizes.all(|(a, b)| a == b || [a, b].contains(&&DYNAMIC));
        ensure!(may_fit, self, ir, "source/destination shapes are incompatible");
        Ok(())
    }
}

impl MemoryEffects for MaterializeInDestination {
    fn effects(&self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        if self.dest(ir).ty(ir).is_memref() {
            add(Effect::Write, Some(self.dest(ir)));
        }
    }
}

#[attach]
impl DestinationStyle for MaterializeInDestination {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}

/// The buffer that holds a tensor.
#[op(
    name = "bufferization.to_buffer",
    format = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
    traits(Pure)
)]
pub struct ToBuffer {
    #[operand]
    tensor: TensorLike,
    /// The buffer is never written.
    #[attr]
    read_only: bool,
    #[result]
    buffer: BufferLike,
}

/// The contents of a buffer, as a tensor.
#[op(
    name = "bufferization.to_tensor",
    format = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)"
)]
pub struct ToTensor {
    #[operand(reads)]
    buffer: BufferLike,
    /// No other tensor is made from this buffer.
    #[attr]
    restrict: bool,
    /// Bufferization may write to the buffer.
    #[attr]
    writable: bool,
    #[result]
    result: TensorLike,
}

/// Checks that the types of the operand and the result of `op` have the same shape and element type.
fn verify_counterparts(ir: &Ir, op: Op, from: Type, to: Type) -> VerifyResult {
    let are_alike = from.shape() == to.shape() && from.element_type() == to.element_type();
    let is_foreign = from.is_from_dialect() || to.is_from_dialect();
    ensure!(
        are_alike || is_foreign,
        op,
        ir,
        "expected '{from}' and '{to}' to have the same shape and element type"
    );
    Ok(())
}

impl Verify for ToBuffer {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_counterparts(ir, **self, self.tensor(ir).ty(ir), self.buffer(ir).ty(ir))
    }
}

impl Verify for ToTensor {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_counterparts(ir, **self, self.buffer(ir).ty(ir), self.result(ir).ty(ir))
    }
}
