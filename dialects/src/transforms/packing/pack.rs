//! Splitting loops of a structured op in two, and packing the operands to match.
//!
//! ```text
//! for i in 0..n { y[i] = f(x[i]) }
//!   becomes
//! for i in 0..n ceildiv 4 { for i0 in 0..4 { py[i, i0] = f(px[i, i0]) } };  y = unpack(py)
//! ```
//!
//! The new loops are innermost. Partial tiles are padded so that no result changes.

use transform_ir::prelude::*;

use super::layout;
use crate::linalg::{Generic, Pack, Packing, Structured, Unpack};
use crate::padding::filling;
use crate::tensor::shape_of;
use crate::tiling;
use crate::tiling::index::{self, d, s};
use crate::transforms::assemble;

/// The outcome of packing an op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The op on the packed operands.
    pub op: Generic,
    /// The packs of those operands.
    pub packs: Vec<Pack>,
    /// The unpacks of its results.
    pub unpacks: Vec<Unpack>,
}

/// Replaces `op` with one on packed operands. There is a size for each loop; zero leaves it whole.
///
/// ```
/// use transform_dialects::linalg::Structured;
/// use transform_dialects::packing::pack;
/// use transform_ir::prelude::*;
///
/// let rw = &mut Rewriter::new();
/// let text = "func.func @f(%a: tensor<10xf32>) -> tensor<10xf32> {
///   %0 = linalg.exp ins(%a : tensor<10xf32>) outs(%a : tensor<10xf32>) -> tensor<10xf32>
///   return %0 : tensor<10xf32>
/// }";
/// let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
/// let exp = module.walk(rw).find_map(|op| Structured::of(rw, op)).unwrap();
///
/// let packed = pack(rw, &exp, &[OpFoldResult::index(4)])?;
/// assert_eq!(packed.op.result(rw, 0).ty(rw).to_string(), "tensor<3x4xf32>");
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// # Errors
/// If the op is not on tensors, a packed loop is not a subscript by itself, or iterations that depend
/// on each other would change places.
pub fn pack(rw: &mut Rewriter, op: &Structured, sizes: &[OpFoldResult]) -> Result<Packed, Refusal> {
    require!(
        sizes.len() == op.num_loops(),
        "requires number of packed sizes match the number of loops ({} vs {})",
        sizes.len(),
        op.num_loops()
    );
    assemble::require_tensors(rw, op)?;
    sizes.iter().try_for_each(|&size| tiling::check_size(rw, op.op(), size))?;
    let dims: Vec<usize> =
        (0..sizes.len()).filter(|&it| sizes[it].constant_int(rw) != Some(0)).collect();
    dims.iter().try_for_each(|&dim| check_subscripts(op, dim))?;
    check_order(rw, op, sizes)?;

    rw.position_before(op.op());
    // Any positive size gives the same results.
    let tile = |&dim: &usize| match sizes[dim].constant_int(rw) {
        Some(constant) => (dim, OpFoldResult::index(constant)),
        None => (dim, index::at_least(rw, sizes[dim], 1)),
    };
    let tiles: Vec<(usize, OpFoldResult)> = dims.iter().map(tile).collect();
    Ok(build(rw, op, &tiles))
}

/// A tile of an operand holds a tile of the loop only if the counter is one subscript, as it is.
fn check_subscripts(op: &Structured, dim: usize) -> Result<(), Refusal> {
    for map in op.indexing_maps() {
        let using: Vec<_> = map.results().iter().filter(|it| it.uses_dim(dim)).collect();
        require!(
            using.is_empty() || using == [&d(dim)],
            "loop #{dim} is not one plain subscript in {map}"
        );
    }
    Ok(())
}

/// An inner loop moves past all the loops after its outer one, so only the last ordered one may have any.
fn check_order(ir: &Ir, op: &Structured, sizes: &[OpFoldResult]) -> Result<(), Refusal> {
    let ordered = op.ordered_loops(ir).without_trivial(&op.static_extents(ir));
    let mut earlier: Vec<usize> = ordered.loops().collect();
    earlier.pop();
    let is_split = |&dim: &usize| !matches!(sizes[dim].constant_int(ir), Some(0 | 1));
    if earlier.iter().any(is_split) { Err(ordered.refusal()) } else { Ok(()) }
}

fn divides(ir: &Ir, tile: OpFoldResult, size: i64) -> bool {
    let tile = tile.constant_int(ir);
    tile == Some(1) || size != DYNAMIC && tile.is_some_and(|tile| size % tile == 0)
}

/// `tiles` has the packed loops in their order, with their sizes.
fn build(rw: &mut Rewriter, op: &Structured, tiles: &[(usize, OpFoldResult)]) -> Packed {
    let extents = op.static_extents(rw);
    let partial = tiles.iter().filter(|&&(dim, tile)| !divides(rw, tile, extents[dim]));
    let grown: Vec<usize> = partial.map(|&(dim, _)| dim).collect();
    let filling = filling::choose(rw, op, &grown, &[]);

    let old_loops = op.num_loops();
    let mut operands = op.operands(rw).to_vec();
    let mut maps = Vec::new();
    let mut packs = vec![None; operands.len()];
    for (position, (operand, map)) in operands.iter_mut().zip(op.indexing_maps()).enumerate() {
        let mut subscripts = map.results().to_vec();
        let mut tiled_dims = Vec::new();
        let mut tile_sizes = Vec::new();
        for (number, &(dim, tile)) in tiles.iter().enumerate() {
            if let Some(tiled) = map.results().iter().position(|&it| it == d(dim)) {
                subscripts.push(d(old_loops + number));
                tiled_dims.push(tiled as i64);
                tile_sizes.push(tile);
            }
        }
        maps.push(AffineMap::new(old_loops + tiles.len(), 0, &subscripts));
        if !tiled_dims.is_empty() {
            let packing = Packing::new(&[], &tiled_dims, &tile_sizes);
            let pack = pack_operand(rw, *operand, &packing, filling.values[position]);
            *operand = pack.packed(rw);
            packs[position] = Some(pack);
        }
    }

    let ends = filling::ends_of(rw, op, &filling.guarded);
    let mut iterators = op.iterator_types().to_vec();
    iterators.extend(tiles.iter().map(|&(dim, _)| op.iterator_types()[dim]));
    let packed = assemble::with_body_of(rw, op, &operands, &maps, &iterators);
    let packed = filling::guard(rw, packed, &ends);
    assemble::rewrite_counters(rw, &packed, |rw, dim, counters| {
        let Some(number) = tiles.iter().position(|tile| tile.0 == dim) else {
            return counters[dim];
        };
        let parts = [counters[dim], counters[old_loops + number]];
        index::apply(rw, d(0) * s(0) + d(1), &parts, &[tiles[number].1])
    });

    let mut results = packed.results(rw).to_vec();
    let mut unpacks = Vec::new();
    for (result, pack) in results.iter_mut().zip(&packs[op.num_inputs()..]) {
        if let Some(pack) = pack {
            let unpack = Unpack::build(rw, *result, pack.source(rw), &pack.packing(rw));
            *result = unpack.unpacked(rw);
            unpacks.push(unpack);
        }
    }
    rw.replace_op(op.op(), &results);
    let op = Generic::from_op_unchecked(packed.op());
    Packed { op, packs: packs.into_iter().flatten().collect(), unpacks }
}

fn pack_operand(rw: &mut Rewriter, operand: Value, packing: &Packing, padding: Attr) -> Pack {
    let ty = operand.ty(rw);
    let mut tiled = packing.tiled_dims.iter().zip(&packing.tile_sizes);
    let is_whole =
        |(&dim, &tile): (&i64, _)| divides(rw, tile, shape_of(rw, operand)[dim as usize]);
    let has_whole_tiles = ty.has_static_shape() && tiled.all(is_whole);
    layout::pack_into_empty(rw, operand, packing, |rw| {
        (!has_whole_tiles).then(|| assemble::element(rw, padding, ty.element_type()))
    })
}
