//! Vectorizing `linalg.pack` and `linalg.unpack`.
//!
//! ```text
//! pack : 6x8 -> 3x2x2x4      becomes      write (transpose (shape_cast (read : 6x8) to 3x2x2x4), [0, 2, 1, 3])
//! ```
//!
//! An unpack is the reverse. The vector sizes are those of the packed tensor. The shape cast cuts a
//! dimension at multiples of the vector size of its tile, so that has to be the size of the tile,
//! unless the vector holds only one tile along that dimension.

use transform_dialects::arith;
use transform_dialects::linalg::{Pack, Packing, Unpack};
use transform_dialects::vector::types::{Dim, vector_of};
use transform_dialects::vector::{ShapeCast, Transpose, VScale};
use transform_ir::prelude::*;

use super::sizes::{check_element, covering, shape_of, sizes_of};
use super::whole::{Overhang, read_whole, write_whole};
use super::{Vectorizable, VectorizeOptions};

/// The three shapes that the elements go through.
struct Shapes {
    packed: Vec<Dim>,
    /// The packed dimensions in the order of the plain tensor, each tile after the count of its kind.
    split_order: Vec<i64>,
    plain: Vec<Dim>,
}

/// Whether a tile of `size` is known to have just as many elements as `dim` has lanes.
fn fills(ir: &Ir, size: OpFoldResult, dim: Dim) -> bool {
    if !dim.is_scalable {
        return size.constant_int(ir) == Some(dim.size);
    }
    let is_vscale = |value: Value| value.defined_by::<VScale>(ir).is_some();
    let is_multiple =
        |scale: Value, factor: Value| is_vscale(scale) && factor.constant_int(ir) == Some(dim.size);
    size.as_value().is_some_and(|size| match size.defined_by::<arith::MulI>(ir) {
        Some(mul) => is_multiple(mul.lhs(ir), mul.rhs(ir)) || is_multiple(mul.rhs(ir), mul.lhs(ir)),
        None => dim.size == 1 && is_vscale(size),
    })
}

impl Shapes {
    fn new(
        ir: &Ir,
        packed: Value,
        packing: &Packing,
        options: &VectorizeOptions,
    ) -> Result<Self, Refusal> {
        check_element(packed.ty(ir).element_type())?;
        let packed = covering(ir, &sizes_of(ir, packed), options)?;
        let rank = packed.len() - packing.tiled_dims.len();
        let mut split_order = Vec::new();
        let mut plain = Vec::new();
        for dim in 0..rank {
            let find = |list: &[i64]| list.iter().position(|&entry| entry == dim as i64);
            let outer = find(packing.outer_order).unwrap_or(dim);
            let count = packed[outer];
            split_order.push(outer as i64);
            let Some(number) = find(packing.tiled_dims) else {
                plain.push(count);
                continue;
            };
            let tile = packed[rank + number];
            require!(
                count.is_one() || fills(ir, packing.tile_sizes[number], tile),
                "the vector size {tile} is not known to be the size of tile #{number}"
            );
            require!(
                !(count.is_scalable && tile.is_scalable),
                "a dimension is scalable twice over"
            );
            split_order.push((rank + number) as i64);
            plain.push(Dim {
                size: count.size.checked_mul(tile.size).ok_or("the vector is too large")?,
                is_scalable: count.is_scalable || tile.is_scalable,
            });
        }
        Ok(Self { packed, split_order, plain })
    }
}

fn check_not_empty(ir: &Ir, plain: Value) -> Result<(), Refusal> {
    require!(!shape_of(ir, plain).contains(&0), "the tensor has no elements");
    Ok(())
}

#[attach]
impl Vectorizable for Pack {
    fn vectorize(
        &self,
        rw: &mut Rewriter,
        options: &VectorizeOptions,
    ) -> Result<Vec<Value>, Refusal> {
        let source = self.source(rw);
        let dest = self.dest(rw);
        check_not_empty(rw, source)?;
        let shapes = Shapes::new(rw, dest, &self.packing(rw), options)?;
        let order = &shapes.split_order;
        let split: Vec<Dim> = order.iter().map(|&dim| shapes.packed[dim as usize]).collect();
        let mut to_packed: Vec<i64> = (0..order.len() as i64).collect();
        to_packed.sort_by_key(|&dim| order[dim as usize]);

        let overhang = Overhang::of(options);
        let padding = self.padding_value(rw);
        let plain = read_whole(rw, source, &shapes.plain, padding, overhang);
        let split_type = vector_of(&split, source.ty(rw).element_type());
        let split = ShapeCast::create(rw, plain, split_type).result(rw);
        let packed = Transpose::build(rw, split, &to_packed).result(rw);
        Ok(write_whole(rw, packed, dest, overhang))
    }
}

#[attach]
impl Vectorizable for Unpack {
    fn vectorize(
        &self,
        rw: &mut Rewriter,
        options: &VectorizeOptions,
    ) -> Result<Vec<Value>, Refusal> {
        let source = self.source(rw);
        let dest = self.dest(rw);
        check_not_empty(rw, dest)?;
        let shapes = Shapes::new(rw, source, &self.packing(rw), options)?;

        let overhang = Overhang::of(options);
        let packed = read_whole(rw, source, &shapes.packed, None, overhang);
        let split = Transpose::build(rw, packed, &shapes.split_order).result(rw);
        let plain_type = vector_of(&shapes.plain, source.ty(rw).element_type());
        let plain = ShapeCast::create(rw, split, plain_type).result(rw);
        Ok(write_whole(rw, plain, dest, overhang))
    }
}
