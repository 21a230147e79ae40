//! Vectorizing `tensor.insert_slice`.
//!
//! ```text
//! insert_slice %s into %d[%i]      becomes      transfer_write (transfer_read %s), %d[%i]
//! ```
//!
//! The vector may be larger than the source. Its spare lanes are masked off, unless it does no harm to
//! write them: where the destination is undefined, or holds everywhere the value that they are given.

use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::{Quantity, Slice};
use transform_dialects::tensor::{self, InsertSlice};
use transform_dialects::vector::types::{Dim, dims};
use transform_dialects::vector::{Broadcast, TransferWrite};
use transform_dialects::{arith, linalg};
use transform_ir::prelude::*;

use super::sizes::{check_element, covering, fixed, is_exactly, shape_of, sizes_of};
use super::whole::{Overhang, mask_by_sizes, read_whole, zero};
use super::{Vectorizable, VectorizeOptions};

/// How many insertions the search for a padding value looks through.
const MAX_CHAIN: usize = 64;

/// The dimensions of a slice of the given `sizes` that a `part` of lower rank has. Of those of size one,
/// it takes the innermost.
pub(super) fn kept_dims(sizes: &[i64], part: &[i64]) -> Vec<usize> {
    let mut wanted = part.iter().rev().peekable();
    let is_kept = |&dim: &usize| wanted.next_if(|&&size| size == sizes[dim]).is_some();
    let mut kept: Vec<usize> = (0..sizes.len()).rev().filter(is_kept).collect();
    kept.reverse();
    kept
}

/// A scalar that a tensor was filled with.
#[derive(Clone, Copy)]
struct Background {
    value: Value,
    /// Whether all elements still have that value.
    is_everywhere: bool,
}

impl Background {
    fn of(ir: &Ir, tensor: Value) -> Option<Self> {
        let earlier = |later: &Value| Some(later.defined_by::<InsertSlice>(ir)?.dest(ir));
        let first = std::iter::successors(Some(tensor), earlier).take(MAX_CHAIN).last()?;
        let (value, covers) = match first.defined_by::<linalg::Fill>(ir) {
            Some(fill) => (fill.operand(ir, 0), true),
            None => {
                let write = first.defined_by::<TransferWrite>(ir)?;
                let value = write.value_to_store(ir).defined_by::<Broadcast>(ir)?.source(ir);
                let covers = write.mask(ir).is_none()
                    && write.permutation_map(ir).is_identity()
                    && write.indices(ir).iter().all(|index| index.constant_int(ir) == Some(0))
                    && dims(write.vector_type(ir)) == fixed(shape_of(ir, first));
                (value, covers)
            }
        };
        let is_everywhere = covers && first == tensor;
        (value.ty(ir) == tensor.ty(ir).element_type()).then_some(Self { value, is_everywhere })
    }
}

/// An insertion, seen along the dimensions of its source.
struct Insertion {
    source: Value,
    dest: Value,
    slice: Slice,
    /// The dimension of the destination for each of the source.
    kept: Vec<usize>,
    background: Option<Background>,
}

impl Insertion {
    /// The vector sizes. Along a dynamic dimension, a vector that is padded with the destination's
    /// background may be as long as the destination.
    fn sizes(&self, ir: &Ir, options: &VectorizeOptions) -> Result<Vec<Dim>, Refusal> {
        let mut lengths = sizes_of(ir, self.source);
        if options.sizes.is_empty() && self.background.is_some() {
            let dest = shape_of(ir, self.dest);
            for (dim, &size) in shape_of(ir, self.source).iter().enumerate() {
                if size == DYNAMIC && dest[self.kept[dim]] != DYNAMIC {
                    lengths[dim] = Quantity::Constant(dest[self.kept[dim]]);
                }
            }
        }
        covering(ir, &lengths, options)
    }

    /// Whether the spare lanes may be written wherever the destination has room for them.
    fn may_overwrite(&self, ir: &Ir) -> bool {
        self.background.is_some_and(|background| background.is_everywhere)
            || self.dest.defined_by::<tensor::Empty>(ir).is_some()
    }

    /// Whether the destination has room for all of `lanes` along dimension `dim` of the source.
    fn has_room(&self, ir: &Ir, dim: usize, lanes: Dim) -> bool {
        let offset = self.slice.offsets[self.kept[dim]].constant_int(ir);
        let end = offset.and_then(|offset| offset.checked_add(lanes.size));
        let size = shape_of(ir, self.dest)[self.kept[dim]];
        is_exactly(lanes, shape_of(ir, self.source)[dim])
            || !lanes.is_scalable && end.is_some_and(|end| end <= size)
    }

    /// The tensor and dimension whose size bounds the lanes that are written along `dim`.
    fn mask_size(&self, ir: &Ir, dim: usize, lanes: Dim) -> (Value, usize) {
        let of_dest = (self.dest, self.kept[dim]);
        let starts_at_zero = self.slice.offsets[of_dest.1].constant_int(ir) == Some(0);
        let are_equal = || {
            let size = Quantity::Size(self.source, dim);
            bounds::are_equal(ir, size, Quantity::Size(self.dest, of_dest.1))
        };
        let is_dest_enough = is_exactly(lanes, shape_of(ir, self.source)[dim])
            || starts_at_zero && (self.may_overwrite(ir) || are_equal());
        if is_dest_enough { of_dest } else { (self.source, dim) }
    }
}

#[attach]
impl Vectorizable for InsertSlice {
    fn vectorize(
        &self,
        rw: &mut Rewriter,
        options: &VectorizeOptions,
    ) -> Result<Vec<Value>, Refusal> {
        let source = self.source(rw);
        let dest = self.dest(rw);
        let element = source.ty(rw).element_type();
        check_element(element)?;
        let slice = self.slice(rw);
        require!(slice.has_unit_strides(rw), "the slice has strides");
        let shape = shape_of(rw, source);
        let kept = kept_dims(&slice.shape(), shape);
        let insertion =
            Insertion { source, dest, slice, kept, background: Background::of(rw, dest) };
        let Insertion { slice, kept, background, .. } = &insertion;
        let sizes = insertion.sizes(rw, options)?;

        let overhang = Overhang::of(options);
        let padding = background.map_or_else(|| zero(rw, element), |background| background.value);
        let vector = read_whole(rw, source, &sizes, Some(padding), overhang);

        let has_room: Vec<bool> = sizes
            .iter()
            .enumerate()
            .map(|(dim, &lanes)| insertion.has_room(rw, dim, lanes))
            .collect();
        let is_exact = sizes.iter().zip(shape).all(|(&lanes, &size)| is_exactly(lanes, size));
        let is_static: Vec<bool> =
            kept.iter().map(|&dim| shape_of(rw, dest)[dim] != DYNAMIC).collect();
        let is_contained = overhang == Overhang::Clipped || !has_room.contains(&false);
        let writes_all_lanes = is_exact || insertion.may_overwrite(rw) && is_contained;
        let needs_mask = !writes_all_lanes;
        let in_bounds = has_room.iter().zip(is_static).map(|(&has_room, is_static)| {
            Bool(needs_mask || overhang == Overhang::Masked || has_room && is_static)
        });
        let in_bounds: Vec<Bool> = in_bounds.collect();

        let offsets: Vec<Value> =
            slice.offsets.iter().map(|&it| arith::index_value(rw, it)).collect();
        let map = AffineMap::projection(slice.rank(), kept.iter().copied());
        let mut write = *TransferWrite::create(rw, vector, dest, &offsets, map, None, in_bounds);
        if needs_mask {
            let bounds =
                sizes.iter().enumerate().map(|(dim, &it)| insertion.mask_size(rw, dim, it));
            let bounds: Vec<(Value, usize)> = bounds.collect();
            let ty = vector.ty(rw);
            write = mask_by_sizes(rw, write, ty, bounds.into_iter());
        }
        Ok(write.results(rw).to_vec())
    }
}
