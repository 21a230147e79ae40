//! Moving a buffer from the heap to the stack, or from the stack to a global.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::unread::users_if_unread;
use crate::interfaces::RegionBranch;
use crate::memref::{
    Alloc, Alloca, AssumeAlignment, Dealloc, ExtractAlignedPointerAsIndex, GetGlobal, Global, View,
    element_bytes,
};
use crate::{affine, scf, vector};

/// Moves static buffers that are freed in the block that allocates them to the stack.
#[pattern_set]
#[derive(Default)]
pub struct AllocToAlloca {
    /// Moves only buffers of fewer bytes than this.
    pub size_limit: Option<u64>,
}

/// A buffer that its own block frees can live on the stack.
#[pattern(set = AllocToAlloca)]
fn move_to_stack(alloc: Alloc, rw: &mut Rewriter, options: &AllocToAlloca) -> Matched {
    let buffer = alloc.memref(rw);
    let ty = buffer.ty(rw);
    let count = ty.num_elements().ok_or("the size is not static")?.unsigned_abs();
    if let Some(limit) = options.size_limit {
        let bytes = element_bytes(ty.element_type()).and_then(|bytes| bytes.checked_mul(count));
        require!(
            bytes.is_some_and(|bytes| bytes < limit),
            "the buffer may take {limit} bytes or more"
        );
    }
    let frees: Vec<Op> = buffer.users(rw).filter(|user| user.is::<Dealloc>(rw)).collect();
    let free = frees.first().copied().filter(|free| free.block(rw) == alloc.block(rw));
    let free = free.ok_or("the block that allocates the buffer does not free it")?;
    require!(frees.len() == 1, "the buffer is freed twice");
    let has_stack = alloc.ancestors(rw).any(|op| op.has_trait(rw, Trait::AutomaticAllocationScope));
    require!(has_stack, "no op around the buffer has a stack");

    let symbols = alloc.symbol_operands(rw).to_vec();
    let alloca = Alloca::create(rw, &[], &symbols, ty);
    let alignment = alloc.alignment(rw).filter(|_| may_rely_on_alignment(rw, buffer));
    alloca.set_alignment(rw, alignment);
    rw.erase_op(free);
    rw.replace_op_with(alloc, alloca);
    Ok(())
}

/// Whether `buffer`, or a view of it, is used for more than to reach its elements as they are.
fn may_rely_on_alignment(ir: &Ir, buffer: Value) -> bool {
    let sees_address = |op: Op| {
        op.is::<AssumeAlignment>(ir)
            || op.is::<ExtractAlignedPointerAsIndex>(ir)
            || op.is::<View>(ir)
            || op.is::<vector::TypeCast>(ir)
            || op.attr(ir, "alignment").is_some()
    };
    let passes_it_on = |op: Op| {
        op.has_trait(ir, Trait::Terminator)
            || op.name(ir).implements::<dyn RegionBranch>()
            || op.has_trait(ir, Trait::CastLike) && !op.results(ir).all(|it| it.ty(ir).is_memref())
            || op.operands(ir).iter().any(|it| it.ty(ir).element_type().is_memref())
            || !op.name(ir).effects(ir, op, &mut |_, _| {})
    };
    let mut seen = FxHashSet::default();
    let mut pending = vec![buffer];
    while let Some(view) = pending.pop() {
        for user in view.users(ir).filter(|&user| seen.insert(user)) {
            if sees_address(user) || passes_it_on(user) {
                return true;
            }
            pending.extend(
                user.results(ir).filter(|it| it.ty(ir).is_memref() || it.ty(ir).is_tensor()),
            );
        }
    }
    false
}

/// Whether a chain of direct calls leads from `function` back to it.
fn is_recursive(ir: &Ir, function: Op) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![function];
    while let Some(caller) = pending.pop() {
        let callee =
            |op: Op| ir.resolve_symbol(op, op.interface::<dyn CallLike>(ir)?.callee_symbol(ir)?);
        pending.extend(caller.walk(ir).filter_map(callee).filter(|&callee| seen.insert(callee)));
    }
    seen.contains(&function)
}

/// Checks that no two instances of `alloca` whose contents matter can be live at once.
fn check_single_instance(ir: &Ir, alloca: Alloca) -> Result<(), Refusal> {
    let buffer = alloca.memref(ir);
    if users_if_unread(ir, buffer).is_some() {
        return Ok(());
    }
    let is_parallel = |op: Op| {
        op.is::<scf::Forall>(ir) || op.is::<scf::Parallel>(ir) || op.is::<affine::Parallel>(ir)
    };
    // A global in another memory space, such as a GPU's shared memory, may exist once for each group.
    let is_shared = buffer.ty(ir).memory_space().is_none() && alloca.ancestors(ir).any(is_parallel);
    require!(!is_shared, "the iterations of a parallel loop would share one buffer");
    let function = alloca.ancestors(ir).find(|op| op.has_trait(ir, Trait::FunctionLike));
    let is_reentered = function.is_some_and(|function| is_recursive(ir, function));
    require!(!is_reentered, "the calls of a recursive function would share one buffer");
    let is_handed_on = |user: Op| user.has_trait(ir, Trait::Terminator);
    require!(
        !buffer.users(ir).any(is_handed_on),
        "the buffer may outlive the iteration that made it"
    );
    Ok(())
}

/// Replaces `alloca` with a new private global at the end of the nearest symbol table.
///
/// # Errors
/// If the size is not static, or if iterations or calls that need a buffer each would share one.
pub fn alloca_to_global(rw: &mut Rewriter, alloca: Alloca) -> Result<(GetGlobal, Global), Refusal> {
    let ty = alloca.memref(rw).ty(rw);
    require!(
        ty.has_static_shape() && alloca.symbol_operands(rw).is_empty(),
        "the size is not static"
    );
    check_single_instance(rw, alloca)?;
    let table = rw.nearest_symbol_table(*alloca).ok_or("no op around the buffer holds symbols")?;
    let block = table.region(rw, 0).entry(rw).ok_or("the symbol table is empty")?;
    let end = block.terminator(rw).map_or(InsertPoint::End(block), InsertPoint::Before);

    rw.position_before(alloca);
    let name = rw.unique_symbol_name(table, "alloca");
    let global = rw.at(end, |rw| Global::create(rw, name, ty));
    global.set_sym_visibility(rw, Some(Name::new("private")));
    let alignment = alloca.alignment(rw);
    global.set_alignment(rw, alignment);
    let reference = GetGlobal::create(rw, Symbol(name), ty);
    rw.replace_op_with(alloca, reference);
    Ok((reference, global))
}
