//! Making the op that reads a slice, or fills one, address the whole tensor.
//!
//! ```text
//! transfer_read (extract_slice %t[%i] [8] [1]) [%j]      becomes      transfer_read %t[%i + %j]
//! ```
//!
//! A transfer that may run past the end of the slice stays: in the whole tensor it would not stop there.

use transform_ir::prelude::*;

use super::{before_insertion, extracted, inserted};
use crate::interfaces::IndexedAccess;
use crate::interfaces::slice::same_indices;
use crate::tensor::{ExtractSlice, InsertSlice, ParallelInsertSlice, SliceInsertion, shape_of};
use crate::transforms::indexing::{Part, as_values, kept};
use crate::vector::{self, TransferRead, TransferWrite};

/// Makes vector transfers on a slice address the whole tensor.
#[pattern_set]
pub struct FoldIntoTransfers;

/// [`FoldIntoTransfers`], and makes one insertion of two where the first fills what the second inserts.
#[pattern_set(includes(FoldIntoTransfers))]
pub struct FoldSubsets;

/// Absorbs slices of tensors into the vector transfers and insertions beside them.
#[pass(name = "fold-tensor-subset-ops", title = "FoldTensorSubsetOpsPass", patterns = FoldSubsets)]
struct FoldTensorSubsetOps;

/// Checks that `transfer` can leave `part` for the whole.
fn check_transfer(
    ir: &Ir,
    transfer: &dyn IndexedAccess,
    mask: Option<Value>,
    part: &Part,
) -> Matched {
    let may_leave = transfer.spans(ir).iter().any(|span| span.is_clipped);
    require!(!may_leave, "the transfer may run past the end of the slice");
    require!(mask.is_none(), "the transfer has a mask");
    require!(part.slice.has_unit_strides(ir), "the slice has strides");
    Ok(())
}

/// Points `transfer`, which addresses `part`, at the same elements of `whole`.
fn address_whole(rw: &mut Rewriter, transfer: &dyn IndexedAccess, part: &Part, whole: Value) {
    let subscripts: Vec<OpFoldResult> =
        transfer.subscripts(rw).into_iter().map(Into::into).collect();
    let subscripts = part.locate(rw, &subscripts);
    let subscripts = as_values(rw, &subscripts);
    transfer.readdress(rw, whole, &subscripts, &part.kept_dims());
}

/// A read from a slice is a read from its source.
#[pattern(set = FoldIntoTransfers)]
fn read_through_slice(read: TransferRead, rw: &mut Rewriter) -> Matched {
    let extract = read.base(rw).defined_by::<ExtractSlice>(rw).ok_or("the source is no slice")?;
    let part = extracted(rw, extract);
    check_transfer(rw, &read, read.mask(rw), &part)?;
    let whole = extract.source(rw);
    rw.position_before(vector::outside_mask(rw, *read));
    address_whole(rw, &read, &part, whole);
    Ok(())
}

/// To insert a tensor that a write has filled is to write to the destination.
#[pattern(set = FoldIntoTransfers)]
fn write_through_slice(insert: InsertSlice, rw: &mut Rewriter) -> Matched {
    let write =
        insert.source(rw).defined_by::<TransferWrite>(rw).ok_or("the source is no write")?;
    let part = inserted(rw, *insert);
    check_transfer(rw, &write, write.mask(rw), &part)?;
    let shape = shape_of(rw, write.base(rw));
    let spans = write.spans(rw);
    let fills = spans.len() == shape.len()
        && spans.iter().all(|span| span.length != DYNAMIC && span.length == shape[span.dim]);
    require!(fills, "the write does not cover the tensor that is inserted");

    // The copy is made first so that it has a name for `readdress`; its subscripts go before it.
    let dest = insert.dest(rw);
    let direct = TransferWrite::from_op_unchecked(rw.clone_op(write, &mut Mapping::new()));
    rw.position_before(direct);
    address_whole(rw, &direct, &part, dest);
    let written = (*direct).result(rw, 0);
    rw.set_type(written, dest.ty(rw));
    rw.replace_op(insert, &[written]);
    Ok(())
}

/// To insert a tensor that an insertion has filled is to insert what filled it.
#[pattern(set = FoldSubsets)]
fn insert_through_slice(outer: SliceInsertion, rw: &mut Rewriter) -> Matched {
    let inner = outer.source(rw).defined_by::<InsertSlice>(rw);
    let inner = inner.ok_or("the source is no insertion")?;
    let [outer_part, inner_part] = [*outer, *inner].map(|insert| inserted(rw, insert));
    let is_contiguous = |part: &Part| part.slice.has_unit_strides(rw);
    require!(is_contiguous(&outer_part) && is_contiguous(&inner_part), "a slice has strides");
    let sizes = kept(&outer_part.slice.sizes, &outer_part.dropped);
    let covers = same_indices(rw, &sizes, &inner_part.slice.sizes);
    require!(covers, "the first insertion may not cover its destination");

    let source = inner.source(rw);
    let dest = outer.dest(rw);
    rw.try_or_rollback(|rw| {
        let part = rw.at(before_insertion(rw, *outer), |rw| outer_part.narrow(rw, &inner_part));
        part.check_within(rw, dest)?;
        let direct = match outer.is::<InsertSlice>(rw) {
            true => *InsertSlice::build(rw, source, dest, &part.slice),
            false => *ParallelInsertSlice::build(rw, source, dest, &part.slice),
        };
        rw.replace_op_with(outer, direct);
        Ok(())
    })
}
