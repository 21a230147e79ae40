//! Spelling out `bufferization.clone` and `memref.realloc` as an allocation and a copy.

use transform_dialects::arith::{self, CmpIPredicate};
use transform_dialects::bufferization::CloneBuffer;
use transform_dialects::interfaces::Slice;
use transform_dialects::{memref, scf};
use transform_ir::prelude::*;

use super::{all_of, lower_deallocations};
use crate::bufferize::{Layout, has_layout_of};

/// A new buffer of type `ty` with the sizes of the ranked `model`.
fn allocate_ranked(rw: &mut Rewriter, model: Value, ty: Type) -> Result<Value, Refusal> {
    let contiguous = Layout::Identity.memref(ty, ty.memory_space());
    let is_static = ty
        .strides_and_offset()
        .is_some_and(|(strides, offset)| offset != DYNAMIC && !strides.contains(&DYNAMIC));
    let allocated = if has_layout_of(contiguous, ty) { contiguous } else { ty };
    require!(
        allocated == contiguous || is_static,
        "failed to legalize operation 'bufferization.clone': no new buffer has the layout of '{ty}'"
    );
    let shape = ty.shape().unwrap_or(&[]);
    let size = |dim: usize| {
        let size = memref::dim(rw, model, dim);
        arith::index_value(rw, size)
    };
    let sizes: Vec<Value> =
        (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC).map(size).collect();
    let buffer = memref::Alloc::create(rw, &sizes, &[], allocated).memref(rw);
    Ok(memref::cast_to(rw, buffer, ty))
}

/// A new flat buffer, reshaped to the rank and the sizes that `model` turns out to have.
fn allocate_unranked(rw: &mut Rewriter, model: Value, ty: Type) -> Value {
    let [zero, one] = [0, 1].map(|number| arith::constant_index(rw, number));
    let rank = memref::Rank::create(rw, model).result(rw);
    let shape = memref::Alloca::create(rw, &[rank], &[], Type::memref(&[DYNAMIC], Type::index()))
        .memref(rw);
    let counting = scf::For::build_with(rw, zero, rank, one, &[one], |rw, dim, product| {
        let size = memref::Dim::create(rw, model, dim).result(rw);
        memref::Store::create(rw, size, shape, &[dim]);
        vec![arith::MulI::create(rw, product[0], size).result(rw)]
    });
    let count = Op::from(counting).result(rw, 0);
    let flat = Type::memref_with(&[DYNAMIC], ty.element_type(), None, ty.memory_space());
    let buffer = memref::Alloc::create(rw, &[count], &[], flat).memref(rw);
    memref::Reshape::create(rw, buffer, shape, ty).result(rw)
}

fn expand_clone(rw: &mut Rewriter, clone: CloneBuffer) -> Result<(), Refusal> {
    let input = clone.input(rw);
    let ty = clone.output(rw).ty(rw);
    rw.position_before(clone);
    let buffer = match ty.is_ranked_memref() {
        true => allocate_ranked(rw, input, ty).map_err(|it| it.or_at(clone.location(rw)))?,
        false => allocate_unranked(rw, input, ty),
    };
    memref::CopyOp::create(rw, input, buffer);
    rw.replace_op(clone, &[buffer]);
    Ok(())
}

fn expand_reallocation(rw: &mut Rewriter, op: memref::Realloc, frees_old: bool) {
    let old = op.source(rw);
    let ty = op.result(rw).ty(rw);
    let dynamic_size = op.dynamic_result_size(rw);
    let alignment = op.alignment(rw);
    rw.position_before(op);
    let old_size = memref::dim(rw, old, 0);
    let static_size = ty.num_elements().unwrap_or(0);
    let new_size = dynamic_size.map_or(OpFoldResult::index(static_size), OpFoldResult::Value);
    let [had, wanted] = [old_size, new_size].map(|size| arith::index_value(rw, size));
    let grows = arith::CmpI::create(rw, CmpIPredicate::Ult, had, wanted).result(rw);
    let zero = OpFoldResult::index(0);
    let choice = scf::If::create_unfilled(rw, grows, &[ty]);
    choice.fill_then_region(rw, |rw, _| {
        let allocation = memref::Alloc::create(rw, dynamic_size.as_slice(), &[], ty);
        allocation.set_alignment(rw, alignment);
        let new = allocation.memref(rw);
        // A static size would not verify against a smaller static buffer, although this branch is then dead.
        let is_dead =
            old_size.constant_int(rw).is_some_and(|it| dynamic_size.is_none() && it >= static_size);
        if !is_dead {
            let kept =
                memref::SubView::build(rw, new, &Slice::contiguous(vec![zero], vec![old_size]))
                    .result(rw);
            memref::CopyOp::create(rw, old, kept);
        }
        if frees_old {
            memref::Dealloc::create(rw, old);
        }
        vec![new]
    });
    choice.fill_else_region(rw, |rw, _| {
        let stride = OpFoldResult::index(1);
        vec![
            memref::ReinterpretCast::create(rw, old, &[zero], &[new_size], &[stride], ty)
                .result(rw),
        ]
    });
    rw.replace_op_with(op, choice);
}

/// Replaces each `memref.realloc` inside `root` with a branch that allocates and copies if the buffer grows. That
/// branch frees the old buffer if `frees_old`.
pub fn expand_reallocations(rw: &mut Rewriter, root: Op, frees_old: bool) {
    all_of(rw, root).into_iter().for_each(|op| expand_reallocation(rw, op, frees_old));
}

/// Turns each memref.realloc into a branch that allocates and copies if the buffer grows.
#[pass(name = "expand-realloc")]
struct ExpandRealloc {
    /// Frees the old buffer in that branch.
    #[option(default = true)]
    emit_deallocs: bool,
}

impl Pass for ExpandRealloc {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        expand_reallocations(rw, root, self.emit_deallocs);
        Ok(())
    }
}

/// Turns bufferization.clone and bufferization.dealloc into memref ops.
#[pass(name = "convert-bufferization-to-memref")]
struct ConvertBufferizationToMemRef;

impl Pass for ConvertBufferizationToMemRef {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        Ok(rw.try_or_rollback(|rw| {
            all_of(rw, root).into_iter().try_for_each(|clone| expand_clone(rw, clone))?;
            lower_deallocations(rw, root)
        })?)
    }
}
