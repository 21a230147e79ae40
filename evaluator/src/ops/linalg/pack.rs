//! `linalg.pack` and `linalg.unpack`.

use transform_dialects::linalg::{self, Packing};
use transform_ir::prelude::*;

use crate::prelude::*;
use crate::{Shape, for_each_point};

/// How the elements of a plain tensor lie in a packed one.
struct Tiling {
    outer_order: &'static [i64],
    tiled_dims: &'static [i64],
    tile_sizes: Vec<IndexOperand>,
}

impl Tiling {
    fn new(c: &Compiler, Packing { outer_order, tiled_dims, tile_sizes, .. }: Packing) -> Self {
        Self { outer_order, tiled_dims, tile_sizes: c.folded(&tile_sizes) }
    }

    /// Calls `visit` for each element of the packed shape, in order, with its position in the plain
    /// shape, or with `None` for padding.
    fn for_each(
        &self,
        m: &Machine,
        plain: &[i64],
        packed: &[i64],
        visit: &mut dyn FnMut(Option<usize>) -> Fallible,
    ) -> Fallible {
        let tile_sizes = m.indices(&self.tile_sizes)?;
        let mut tiles: Shape = plain.iter().map(|_| 1).collect();
        for (&dim, &size) in self.tiled_dims.iter().zip(&tile_sizes) {
            if size <= 0 {
                return Err(
                    Fault::undefined(format_args!("has a tile of size {size}")).wanting(size, 1)
                );
            }
            tiles[dim as usize] = size;
        }
        let outer =
            |position: usize| self.outer_order.get(position).map_or(position, |&dim| dim as usize);
        let counts =
            (0..plain.len()).map(outer).map(|dim| num_integer::div_ceil(plain[dim], tiles[dim]));
        let wanted: Shape = counts.chain(tile_sizes.iter().copied()).collect();
        expect_shape(packed, &wanted).map_err(|fault| {
            let short = (0..plain.len()).find(|&position| packed[position] != wanted[position]);
            let Some(position) = short else { return fault };
            fault.wanting(
                plain[outer(position)],
                packed[position].saturating_mul(tiles[outer(position)]),
            )
        })?;

        let mut indices = tiles.clone();
        m.charge_points(packed)?;
        for_each_point(packed, &mut |point| {
            let (counters, within) = point.split_at(plain.len());
            for (position, &counter) in counters.iter().enumerate() {
                indices[outer(position)] = counter * tiles[outer(position)];
            }
            for (&dim, &index) in self.tiled_dims.iter().zip(within) {
                indices[dim as usize] += index;
            }
            let mut pairs = indices.iter().zip(plain);
            let position = pairs
                .try_fold(0, |sum, (&index, &size)| (index < size).then_some(sum * size + index));
            visit(position.map(|position| position as usize))
        })
    }
}

#[attach]
impl Evaluate for linalg::Pack {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, dest) = (c.slot(self.source(c)), c.slot(self.dest(c)));
        let padding = self.padding_value(c).map(|value| c.slot(value));
        let tiling = Tiling::new(c, self.packing(c));
        c.compute(move |m| {
            let (source, shape) = (m.array(source)?, m.array(dest)?.shape());
            let mut elements = Vec::with_capacity(m.reserve(shape)?);
            tiling.for_each(m, source.shape(), shape, &mut |position| {
                let element = position.map(|position| &source.elements()[position]);
                let element = element.or_else(|| padding.map(|slot| m.get(slot)));
                elements
                    .push(element.ok_or_else(|| tiling.lacks_padding(m, source.shape()))?.clone());
                Ok(())
            })?;
            Ok(Array::new(shape, elements))
        })
    }
}

impl Tiling {
    fn lacks_padding(&self, m: &Machine, plain: &[i64]) -> Fault {
        let mut fault = Fault::undefined("has a partial tile, but no padding value");
        for (&dim, tile) in
            self.tiled_dims.iter().zip(m.indices(&self.tile_sizes).unwrap_or_default())
        {
            let size = plain[dim as usize];
            fault = fault.wanting(size, num_integer::div_ceil(size, tile).saturating_mul(tile));
        }
        fault
    }
}

#[attach]
impl Evaluate for linalg::Unpack {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, dest) = (c.slot(self.source(c)), c.slot(self.dest(c)));
        let tiling = Tiling::new(c, self.packing(c));
        c.compute(move |m| {
            let (source, shape) = (m.array(source)?, m.array(dest)?.shape());
            let mut plain = m.splat(shape, Datum::ZERO)?;
            let mut elements = source.elements().iter();
            tiling.for_each(m, shape, source.shape(), &mut |position| {
                if let (Some(element), Some(position)) = (elements.next(), position) {
                    plain.elements_mut()[position] = element.clone();
                }
                Ok(())
            })?;
            Ok(plain)
        })
    }
}
