//! Vectorizing `memref.copy`, and skipping the scratch buffer that a copy pads a tile in.
//!
//! ```text
//! fill %tmp with %p;  copy %in to subview(%tmp);  transfer_read %tmp, %p      becomes      transfer_read %in, %p
//! transfer_write %v, %tmp;  copy subview(%tmp) to %out                        becomes      transfer_write %v, %out
//! ```
//!
//! The copy goes, so nothing else may look at the scratch buffer.

use transform_dialects::analysis::dependence;
use transform_dialects::linalg::Fill;
use transform_dialects::memref::{self, CopyOp, Dealloc, SubView};
use transform_dialects::vector::{Broadcast, Extract, TransferRead, TransferWrite, outside_mask};
use transform_ir::prelude::*;

use super::sizes::{check_element, shape_of};
use super::whole::{origin, poison};

/// Vectorizes copies of static size, and forwards transfers through those to and from a scratch buffer.
#[pattern_set]
pub(super) struct VectorizeCopies;

/// A copy of static size is a read and a write.
#[pattern(set = VectorizeCopies)]
fn copy_as_vector(copy: CopyOp, rw: &mut Rewriter) -> Matched {
    let source = copy.source(rw);
    let target = copy.target(rw);
    let is_static = source.ty(rw).has_static_shape() && target.ty(rw).has_static_shape();
    require!(is_static && !shape_of(rw, source).contains(&0), "the size is dynamic, or zero");
    let element = source.ty(rw).element_type();
    check_element(element)?;

    let ty = Type::vector(shape_of(rw, source), element);
    let indices = origin(rw, source);
    let padding = poison(rw, element);
    let mut vector = TransferRead::build(rw, source, &indices, padding, ty).vector(rw);
    if indices.is_empty() {
        // As for the operands of a structured op, a vector of rank 0 goes through its scalar.
        let scalar = Extract::build(rw, vector, &[]).result(rw);
        vector = Broadcast::create(rw, scalar, ty).vector(rw);
    }
    TransferWrite::build(rw, vector, target, &indices);
    rw.erase_op(copy);
    Ok(())
}

/// A buffer that only one transfer uses, beside a copy to or from its corner and perhaps a fill.
struct Scratch {
    allocation: Op,
    corner: Value,
    copy: CopyOp,
    fill: Option<Fill>,
}

impl Scratch {
    fn of(ir: &Ir, transfer: Op, buffer: Value, map: AffineMap) -> Result<Self, Refusal> {
        let allocation = fresh_allocation(ir, buffer).ok_or("the buffer is no scratch buffer")?;
        require!(outside_mask(ir, transfer) == transfer, "the transfer is under a mask");
        // Along any other dimension, nothing would stop the transfer at the end of the corner.
        require!((0..map.num_dims()).all(|dim| map.uses_dim(dim)), "the vector skips a dimension");
        let (mut corner, mut fill) = (None, None);
        for user in buffer.users(ir).filter(|&user| user != transfer && !user.is::<Dealloc>(ir)) {
            let is_first = match (user.cast::<SubView>(ir), user.cast::<Fill>(ir)) {
                (Some(view), _) => corner.replace(view).is_none(),
                (_, Some(found)) => fill.replace(found).is_none(),
                _ => false,
            };
            require!(is_first, "the buffer has other users");
        }
        let view = corner.ok_or("the buffer has no subview")?;
        let corner = Op::result(*view, ir, 0);
        let are_all = |list: Vec<OpFoldResult>, value| {
            list.iter().all(|entry| entry.constant_int(ir) == Some(value))
        };
        let is_corner = are_all(view.mixed_offsets(ir), 0)
            && are_all(view.mixed_strides(ir), 1)
            && corner.ty(ir).rank() == buffer.ty(ir).rank();
        require!(is_corner, "the subview is not the first corner of the buffer");
        let user = corner.users(ir).next().filter(|_| corner.has_one_use(ir));
        let copy =
            user.and_then(|user| user.cast::<CopyOp>(ir)).ok_or("the subview is not copied")?;
        require!(copy.block(ir) == transfer.block(ir), "the copy is in another block");
        let is_ranked = copy.operands(ir).iter().all(|side| side.ty(ir).is_ranked_memref());
        require!(is_ranked, "the other side of the copy has no rank");
        Ok(Self { allocation, corner, copy, fill })
    }
}

/// The op that allocates `buffer`, or the bytes that only `buffer` is a view of.
fn fresh_allocation(ir: &Ir, buffer: Value) -> Option<Op> {
    let mut op = buffer.defining_op(ir)?;
    if let Some(view) = op.cast::<memref::View>(ir) {
        let bytes = view.source(ir);
        bytes.users(ir).all(|user| user == op || user.is::<Dealloc>(ir)).then_some(())?;
        op = bytes.defining_op(ir)?;
    }
    (op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir)).then_some(op)
}

/// A read of a scratch buffer is a read of what was copied there.
#[pattern(set = VectorizeCopies, benefit = 2)]
fn read_before_copy(read: TransferRead, rw: &mut Rewriter) -> Matched {
    let map = read.permutation_map(rw);
    let Scratch { allocation, corner, copy, fill } = Scratch::of(rw, *read, read.base(rw), map)?;
    require!(copy.target(rw) == corner && copy.is_before(rw, *read), "nothing was copied there");
    match fill {
        Some(fill) => {
            let is_first = fill.block(rw) == copy.block(rw) && fill.is_before(rw, *copy);
            let pads_alike = fill.operand(rw, 0) == read.padding(rw);
            require!(is_first && pads_alike, "the buffer is not first filled with the padding");
        }
        None => require!(
            allocation.block(rw) == copy.block(rw),
            "the buffer may hold what an earlier copy left"
        ),
    }
    let mut between = std::iter::successors(copy.next(rw), |op| op.next(rw));
    let is_disturbed = between
        .by_ref()
        .take_while(|&op| op != *read)
        .any(|op| op.may_write(rw) && dependence::conflict_between(rw, *copy, op).is_some());
    require!(!is_disturbed, "the source may change after the copy");

    let source = copy.source(rw);
    read.set_base(rw, source);
    read.set_in_bounds(rw, vec![Bool(false); map.num_results()]);
    rw.erase_op(copy);
    if let Some(fill) = fill {
        rw.erase_op(fill);
    }
    Ok(())
}

/// A write to a scratch buffer is a write to where that is copied.
#[pattern(set = VectorizeCopies, benefit = 2)]
fn write_after_copy(write: TransferWrite, rw: &mut Rewriter) -> Matched {
    let map = write.permutation_map(rw);
    let Scratch { allocation, corner, copy, fill } = Scratch::of(rw, *write, write.base(rw), map)?;
    require!(
        copy.source(rw) == corner && write.is_before(rw, *copy),
        "nothing is copied from there"
    );
    let indices = write.indices(rw).to_vec();
    // What the write leaves out has to be undefined, or the copy would carry it along.
    let always_writes_the_same =
        write.mask(rw).is_none() && indices.iter().all(|index| index.constant_int(rw).is_some());
    require!(
        fill.is_none() && (allocation.block(rw) == copy.block(rw) || always_writes_the_same),
        "the buffer may hold more than the vector"
    );

    rw.position_before(copy);
    let vector = write.value_to_store(rw);
    let target = copy.target(rw);
    let mask = write.mask(rw);
    let in_bounds = vec![Bool(false); map.num_results()];
    TransferWrite::create(rw, vector, target, &indices, map, mask, in_bounds);
    rw.erase_op(copy);
    rw.erase_op(write);
    Ok(())
}
