//! Letting packs and unpacks do the work of their neighbours.
//!
//! ```text
//! pack(pad(x))      pack(transpose(x))      transpose(pack(x))        are      pack'(x)
//! slice(unpack(y))  unpack(transpose(y))    transpose(unpack(y))      are      unpack'(y)
//! ```

use transform_ir::prelude::*;

use super::layout;
use crate::interfaces::reshape::{invert_permutation, permute};
use crate::interfaces::slice::all_equal_to;
use crate::linalg::{Pack, Packing, Structured, StructuredOp, Unpack, classify};
use crate::tensor::{self, ExtractSlice, shape_of};
use crate::transforms::assemble;

/// Absorbs pads, slices and transposes into the packs and unpacks next to them.
#[pattern_set]
pub struct FoldIntoPackAndUnpack;

/// Replaces a pack or unpack of a `tensor.empty` with its destination.
#[pattern_set]
#[derive(Default)]
pub struct FoldPackUnpackIntoEmpty {
    /// Leaves alone an empty tensor that has other uses.
    pub single_use_only: bool,
}

impl FoldPackUnpackIntoEmpty {
    fn require_empty(&self, ir: &Ir, source: Value) -> Matched {
        require!(source.defined_by::<tensor::Empty>(ir).is_some(), "the source is not empty");
        require!(!self.single_use_only || source.has_one_use(ir), "the source has other uses");
        Ok(())
    }
}

/// A pack of no contents has none, unless it pads.
#[pattern(set = FoldPackUnpackIntoEmpty)]
fn pack_of_empty(pack: Pack, rw: &mut Rewriter, options: &FoldPackUnpackIntoEmpty) -> Matched {
    options.require_empty(rw, pack.source(rw))?;
    require!(pack.padding_value(rw).is_none(), "the pack defines its padding");
    rw.replace_op(*pack, &[pack.dest(rw)]);
    Ok(())
}

/// An unpack of no contents has none.
#[pattern(set = FoldPackUnpackIntoEmpty)]
fn unpack_of_empty(op: Unpack, rw: &mut Rewriter, options: &FoldPackUnpackIntoEmpty) -> Matched {
    options.require_empty(rw, op.source(rw))?;
    rw.replace_op(*op, &[op.dest(rw)]);
    Ok(())
}

/// Whether `packed` has just the tiles that a plain tensor of `shape` needs. Dimensions that are
/// `unchanged` are known to be right.
fn has_tiles_for(
    ir: &Ir,
    (packing, packed): (&Packing, Value),
    shape: &[i64],
    unchanged: impl Fn(usize) -> bool,
) -> bool {
    let positions = layout::outer_positions(packing, shape.len());
    (0..shape.len()).filter(|&dim| !unchanged(dim)).all(|dim| {
        let count = shape_of(ir, packed)[positions[dim]];
        let tile = packing.tile_size(dim).map_or(Some(1), |size| size.constant_int(ir));
        let needed = |tile: i64| Some(u64::try_from(shape[dim]).ok()?.div_ceil(tile as u64));
        count != DYNAMIC && tile.and_then(needed) == Some(count as u64)
    })
}

/// A pack can pad up to the end of its last tiles by itself.
#[pattern(set = FoldIntoPackAndUnpack)]
fn pack_of_pad(pack: Pack, rw: &mut Rewriter) -> Matched {
    let pad = pack.source(rw).defined_by::<tensor::Pad>(rw).ok_or("the source is no pad")?;
    require!(!pad.nofold(rw), "the pad has to stay");
    require!(all_equal_to(rw, &pad.low_padding(rw), 0), "the pad adds elements in front");
    let element = pad.uniform_element(rw).ok_or("the padding varies")?;
    let is_same = |other: Value| {
        other == element
            || other.constant(rw).is_some() && other.constant(rw) == element.constant(rw)
    };
    require!(pack.padding_value(rw).is_none_or(is_same), "the two pad with different values");
    let packing = pack.packing(rw);
    let high = pad.high_padding(rw);
    let unchanged = |dim: usize| high[dim].constant_int(rw) == Some(0);
    require!(
        has_tiles_for(rw, (&packing, pack.dest(rw)), shape_of(rw, pad.source(rw)), unchanged),
        "the pad may add whole tiles"
    );
    let element = pad.materialize_element(rw);
    let folded = Pack::build(rw, pad.source(rw), pack.dest(rw), element, &packing);
    rw.replace_op_with(*pack, *folded);
    Ok(())
}

/// An unpack can drop a part of its last tiles by itself.
#[pattern(set = FoldIntoPackAndUnpack)]
fn slice_of_unpack(op: ExtractSlice, rw: &mut Rewriter) -> Matched {
    let unpack = op.source(rw).defined_by::<Unpack>(rw).ok_or("the source is no unpack")?;
    let slice = op.slice(rw);
    let ty = op.part(rw).ty(rw);
    let shape = shape_of(rw, op.part(rw));
    require!(
        shape.len() == slice.rank()
            && all_equal_to(rw, &slice.offsets, 0)
            && slice.has_unit_strides(rw),
        "the slice does more than cut off the ends"
    );
    let packing = unpack.packing(rw);
    let source = unpack.source(rw);
    require!(has_tiles_for(rw, (&packing, source), shape, |_| false), "it may drop whole tiles");
    let dest = assemble::empty(rw, &slice.sizes, ty.element_type());
    let folded = Unpack::build(rw, source, dest, &packing).unpacked(rw);
    tensor::replace_with_cast(rw, *op, &[folded]);
    Ok(())
}

/// A structured op that only reorders the dimensions of a tensor.
struct Transposition {
    input: Value,
    init: Value,
    /// For each dimension of the result, that of the input.
    order: Vec<i64>,
}

impl Transposition {
    fn of(ir: &Ir, op: Option<Op>) -> Result<Self, Refusal> {
        let op = op.and_then(|op| Structured::of(ir, op)).ok_or("there is no transpose")?;
        let (&[from, to], &[input, init]) = (op.indexing_maps(), op.operands(ir)) else {
            return Err("there is no transpose".into());
        };
        let only_moves = op.num_inputs() == 1
            && op.is_on_tensors(ir)
            && from.is_permutation()
            && to.is_permutation()
            && classify::is_passthrough(ir, &op)
            && op.body(ir).ops(ir).count() == 1;
        require!(only_moves && from != to, "there is no transpose");
        let source = |subscript| from.results().iter().position(|it| it == subscript);
        let order = to.results().iter().filter_map(source).map(|dim| dim as i64).collect();
        Ok(Self { input, init, order })
    }
}

/// The packing of the tensor that a packed one becomes when its dimensions are put in `order`.
fn reorder_packed(packing: &Packing, order: &[i64]) -> Result<Packing, Refusal> {
    let rank = order.len() - packing.tiled_dims.len();
    let (outer, inner) = order.split_at(rank);
    require!(outer.iter().all(|&dim| dim < rank as i64), "the transpose breaks up the tiles");
    let inner: Vec<i64> = inner.iter().map(|dim| dim - rank as i64).collect();
    Ok(layout::transposed(packing, rank, outer, &inner))
}

/// The same layout of tiles, for a plain tensor in which dimension `d` is now called `names[d]`.
fn rename_plain(packing: &Packing, names: &[i64]) -> Packing {
    let outer = permute(names, packing.outer_order);
    let tiled: Vec<i64> = packing.tiled_dims.iter().map(|&dim| names[dim as usize]).collect();
    Packing::new(&outer, &tiled, &packing.tile_sizes)
}

/// A pack can read its source in any order.
#[pattern(set = FoldIntoPackAndUnpack)]
fn pack_of_transpose(pack: Pack, rw: &mut Rewriter) -> Matched {
    let transposition = Transposition::of(rw, pack.source(rw).defining_op(rw))?;
    let packing = rename_plain(&pack.packing(rw), &transposition.order);
    let padding = pack.padding_value(rw);
    let folded = layout::pack_into_empty(rw, transposition.input, &packing, |_| padding).packed(rw);
    tensor::replace_with_cast(rw, *pack, &[folded]);
    Ok(())
}

/// An unpack can read its tiles in any order.
#[pattern(set = FoldIntoPackAndUnpack)]
fn unpack_of_transpose(unpack: Unpack, rw: &mut Rewriter) -> Matched {
    let Transposition { input, order, .. } =
        Transposition::of(rw, unpack.source(rw).defining_op(rw))?;
    let back = invert_permutation(&order);
    let packing = reorder_packed(&unpack.packing(rw), &back)?;
    let shape = permute(shape_of(rw, unpack.source(rw)), &back);
    let source = tensor::cast_to(rw, input, input.ty(rw).with_shape(&shape));
    let folded = Unpack::build(rw, source, unpack.dest(rw), &packing);
    rw.replace_op_with(*unpack, *folded);
    Ok(())
}

/// A pack can write its tiles, and an unpack its result, in any order.
#[pattern(set = FoldIntoPackAndUnpack)]
fn transpose_of_pack_or_unpack(op: Implementing<dyn StructuredOp>, rw: &mut Rewriter) -> Matched {
    let Transposition { input, init, order } = Transposition::of(rw, Some(op.op()))?;
    let folded = if let Some(pack) = input.defined_by::<Pack>(rw) {
        let packing = reorder_packed(&pack.packing(rw), &order)?;
        let padding = pack.padding_value(rw);
        layout::pack_into_empty(rw, pack.source(rw), &packing, |_| padding).packed(rw)
    } else {
        let unpack = input.defined_by::<Unpack>(rw).ok_or("the input is no pack or unpack")?;
        let packing = rename_plain(&unpack.packing(rw), &invert_permutation(&order));
        Unpack::build(rw, unpack.source(rw), init, &packing).unpacked(rw)
    };
    tensor::replace_with_cast(rw, op.op(), &[folded]);
    Ok(())
}
