//! Changing the order of the dimensions in which one packed operand is stored.
//!
//! ```text
//! .. pack(a)[i, k, i0, k0] ..      becomes      .. pack'(a)[k, i, k0, i0] ..
//! ```

use transform_ir::prelude::*;

use super::layout;
use crate::interfaces::reshape::{is_permutation, permute};
use crate::linalg::{Generic, Pack, Structured, Unpack};
use crate::tensor::shape_of;
use crate::transforms::assemble;

/// The outcome of [`transpose_pack`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TransposedPack {
    /// The op that computes on the operand.
    pub op: Generic,
    /// The pack of the operand.
    pub pack: Pack,
    /// If the operand is an init, the unpacks of its result.
    pub unpacks: Vec<Unpack>,
}

/// Puts the dimensions of `pack` that count tiles in the order `outer`, and those of a tile in the
/// order `inner`; an empty order changes nothing. The op that uses it, and any unpack after, follow.
///
/// # Errors
/// If anything but one structured op uses the pack, or anything but an unpack the matching result.
pub fn transpose_pack(
    rw: &mut Rewriter,
    pack: Pack,
    outer: &[i64],
    inner: &[i64],
) -> Result<TransposedPack, Refusal> {
    let packed = pack.packed(rw);
    let slot = packed.uses(rw).next().filter(|_| packed.has_one_use(rw));
    let slot = slot.ok_or("not a single use by the LinalgOp target")?;
    let op = Structured::of(rw, slot.owner(rw)).ok_or("requires a LinalgOp target")?;
    assemble::require_tensors(rw, &op)?;
    let position = slot.operand_index(rw);
    let packing = pack.packing(rw);
    let rank = shape_of(rw, pack.source(rw)).len();
    let num_tiled = packing.tiled_dims.len();
    for (name, order, length) in [("outer_perm", outer, rank), ("inner_perm", inner, num_tiled)] {
        require!(
            order.is_empty() || order.len() == length && is_permutation(order),
            "invalid {name}: expected a permutation of {length} dimensions"
        );
    }
    let number = position.checked_sub(op.num_inputs());
    let users = number.into_iter().flat_map(|number| op.result(rw, number).uses(rw));
    let as_unpack = |slot: Use| {
        let unpack = slot.owner(rw).cast::<Unpack>(rw)?;
        (slot == unpack.source_use(rw) && unpack.inner_dims_pos(rw).len() == num_tiled)
            .then_some(unpack)
    };
    let old_unpacks: Option<Vec<Unpack>> = users.map(as_unpack).collect();
    let old_unpacks = old_unpacks.ok_or("the packed result is used by more than its unpack")?;

    rw.position_before(*pack);
    let transposed = layout::transposed(&packing, rank, outer, inner);
    let padding = pack.padding_value(rw);
    let new_pack = layout::pack_into_empty(rw, pack.source(rw), &transposed, |_| padding);

    rw.position_before(op.op());
    let inner_order = permute(&layout::identity(num_tiled), inner);
    let mut order = permute(&layout::identity(rank), outer);
    order.extend(inner_order.iter().map(|dim| dim + rank as i64));
    let mut operands = op.operands(rw).to_vec();
    operands[position] = new_pack.packed(rw);
    let mut maps = op.indexing_maps().to_vec();
    maps[position] = assemble::permute_results(maps[position], &order);
    let new_op = assemble::with_body_of(rw, &op, &operands, &maps, op.iterator_types());

    let mut unpacks = Vec::new();
    for old in old_unpacks {
        rw.position_before(*old);
        let source = new_op.result(rw, position - op.num_inputs());
        let transposed = layout::transposed(&old.packing(rw), rank, outer, inner);
        let unpack = Unpack::build(rw, source, old.dest(rw), &transposed);
        rw.replace_op_with(*old, *unpack);
        unpacks.push(unpack);
    }
    rw.replace_op_with(op.op(), new_op.op());
    rw.replace_op_with(*pack, *new_pack);
    Ok(TransposedPack { op: Generic::from_op_unchecked(new_op.op()), pack: new_pack, unpacks })
}
