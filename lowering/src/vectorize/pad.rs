//! Letting a transfer do the padding.
//!
//! ```text
//! transfer_read (pad %t low[0] high[3] with %p)      becomes      transfer_read %t, %p
//! ```
//!
//! A transfer pads only past the end of a dimension that its vector runs along, and with one value.

use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::Quantity;
use transform_dialects::tensor::{self, ExtractSlice, InsertSlice, Pad};
use transform_dialects::vector::{Mask, TransferRead, TransferWrite, outside_mask};
use transform_dialects::{arith, ub};
use transform_ir::prelude::*;

use super::insert_slice::kept_dims;
use super::sizes::{check_element, covering, shape_of, sizes_of};
use super::whole::{Overhang, origin, read_whole, write_whole};
use super::{Vectorizable, VectorizeOptions};

/// Merges each `tensor.pad` into the vector transfers and insertions that use it.
#[pattern_set]
pub struct PadVectorization;

fn is_zero(ir: &Ir, amount: OpFoldResult) -> bool {
    amount.constant_int(ir) == Some(0)
}

fn check_uniform(ir: &Ir, pad: Pad) -> Result<(), Refusal> {
    require!(pad.uniform_element(ir).is_some(), "the padding is not one value");
    require!(!pad.may_write(ir), "the body of the pad writes to memory");
    check_element(pad.source(ir).ty(ir).element_type())
}

/// Checks that `pad` only appends copies of one value.
fn check_appends(ir: &Ir, pad: Pad) -> Result<(), Refusal> {
    require!(pad.low_padding(ir).into_iter().all(|it| is_zero(ir, it)), "the pad has low padding");
    check_uniform(ir, pad)
}

/// The value that `pad` pads with, for use outside its body.
fn padding_of(rw: &mut Rewriter, pad: Pad) -> Value {
    pad.materialize_element(rw).expect("the padding was checked to be uniform")
}

#[attach]
impl Vectorizable for Pad {
    fn vectorize(
        &self,
        rw: &mut Rewriter,
        options: &VectorizeOptions,
    ) -> Result<Vec<Value>, Refusal> {
        check_uniform(rw, *self)?;
        let padded = self.padded(rw);
        let shape = shape_of(rw, padded);
        // A dimension of one element that starts with padding has an empty source, and is all padding.
        let mut low = self.low_padding(rw).into_iter().zip(shape);
        require!(low.all(|(low, &size)| is_zero(rw, low) || size == 1), "the pad has low padding");
        // A pad that `VectorizeChildren` meets may still be merged into its users.
        require!(options.infer_bounds || !options.sizes.is_empty(), "a pad needs vector sizes");
        let sizes = covering(rw, &sizes_of(rw, padded), options)?;

        let result_sizes = self.result_sizes(rw).into_iter().zip(shape);
        let dynamic = result_sizes.filter(|&(_, &size)| size == DYNAMIC);
        let dynamic: Vec<Value> = dynamic.map(|(size, _)| arith::index_value(rw, size)).collect();
        let padding = padding_of(rw, *self);
        let source = self.source(rw);
        let vector = read_whole(rw, source, &sizes, Some(padding), Overhang::Masked);
        let ty = padded.ty(rw);
        let dest = tensor::Empty::create(rw, &dynamic, ty).tensor(rw);
        Ok(write_whole(rw, vector, dest, Overhang::Masked))
    }
}

/// Checks that a transfer on the result of `pad` is within its source along each dimension that the
/// vector does not run along, where nothing would stop it.
fn check_fixed_subscripts(ir: &Ir, pad: Pad, map: AffineMap, indices: &[Value]) -> Matched {
    let high = pad.high_padding(ir);
    let is_safe = |dim: usize| {
        map.uses_dim(dim)
            || is_zero(ir, high[dim])
            || bounds::has_elements(ir, pad.source(ir), dim, indices[dim], 1)
    };
    require!((0..indices.len()).all(is_safe), "the transfer may lie wholly in the padding");
    Ok(())
}

/// Applies `merge` to each user of `pad` that is a `T`. Succeeds if it did for any.
fn merge_into_users<T: OpView>(
    rw: &mut Rewriter,
    pad: Pad,
    merge: fn(&mut Rewriter, Pad, T) -> Matched,
) -> Matched {
    check_appends(rw, pad)?;
    let users: Vec<Op> = pad.padded(rw).users(rw).collect();
    let mut outcome = Err(refusal!("the pad has no such user"));
    for user in users {
        if !user.is_erased(rw)
            && let Some(user) = user.cast::<T>(rw)
        {
            outcome = outcome.or(merge(rw, pad, user));
        }
    }
    outcome
}

/// A read of a padded tensor is a read past the end of its source.
#[pattern(set = PadVectorization, benefit = 2)]
fn pad_in_reads(pad: Pad, rw: &mut Rewriter) -> Matched {
    merge_into_users(rw, pad, read_source)
}

fn read_source(rw: &mut Rewriter, pad: Pad, read: TransferRead) -> Matched {
    let in_bounds = read.in_bounds(rw);
    let outer = outside_mask(rw, *read);
    let pads_masked_lanes = outer.cast::<Mask>(rw).is_some_and(|mask| mask.passthru(rw).is_none())
        && !read.padding(rw).constant(rw).is_some_and(ub::is_poison);
    let uses_own_padding =
        in_bounds.contains(&Bool(false)) || read.mask(rw).is_some() || pads_masked_lanes;
    require!(!uses_own_padding, "the read may need its own padding too");
    check_fixed_subscripts(rw, pad, read.permutation_map(rw), read.indices(rw))?;

    rw.position_before(outer);
    let padding = padding_of(rw, pad);
    let source = pad.source(rw);
    read.set_in_bounds(rw, vec![Bool(false); in_bounds.len()]);
    read.set_base(rw, source);
    read.set_padding(rw, padding);
    Ok(())
}

/// To write to a padded tensor and cut the padding off again is to write past the end of its source.
#[pattern(set = PadVectorization, benefit = 2)]
fn pad_in_writes(pad: Pad, rw: &mut Rewriter) -> Matched {
    merge_into_users(rw, pad, write_source)
}

fn write_source(rw: &mut Rewriter, pad: Pad, write: TransferWrite) -> Matched {
    let map = write.permutation_map(rw);
    require!(map.num_results() > 0, "the write has no dimensions");
    let written = Op::result(*write, rw, 0);
    let user = written.users(rw).next().filter(|_| written.has_one_use(rw));
    let trim = user.and_then(|user| user.cast::<ExtractSlice>(rw));
    let trim = trim.ok_or("the written tensor is not just sliced")?;
    let slice = trim.slice(rw);
    let source = pad.source(rw);
    let has_size = |(dim, &size): (usize, &OpFoldResult)| {
        bounds::are_equal(rw, size, Quantity::Size(source, dim))
    };
    let ty = trim.part(rw).ty(rw);
    let is_source = slice.offsets.iter().all(|&offset| is_zero(rw, offset))
        && slice.has_unit_strides(rw)
        && tensor::Cast::are_compatible(source.ty(rw), ty)
        && slice.sizes.iter().enumerate().all(has_size);
    require!(is_source, "the slice is not known to cut off just the padding");
    let indices = write.indices(rw).to_vec();
    check_fixed_subscripts(rw, pad, map, &indices)?;

    rw.position_before(write);
    let vector = write.value_to_store(rw);
    let mask = write.mask(rw);
    let in_bounds = vec![Bool(false); map.num_results()];
    let direct = TransferWrite::create(rw, vector, source, &indices, map, mask, in_bounds);
    let result = Op::result(*direct, rw, 0);
    let result = tensor::cast_to(rw, result, ty);
    rw.replace_op(trim, &[result]);
    rw.erase_op(write);
    Ok(())
}

/// To insert a padded tensor is to read past the end of its source, and write that.
#[pattern(set = PadVectorization, benefit = 2)]
fn pad_in_insertions(pad: Pad, rw: &mut Rewriter) -> Matched {
    merge_into_users(rw, pad, insert_source)
}

fn insert_source(rw: &mut Rewriter, pad: Pad, insert: InsertSlice) -> Matched {
    let padded = pad.padded(rw);
    let shape = shape_of(rw, padded);
    let slice = insert.slice(rw);
    let dest = insert.dest(rw);
    require!(dest != padded, "the pad is the destination");
    require!(shape.iter().all(|&size| size > 0), "the pad's size is not static, or zero");
    require!(slice.has_unit_strides(rw), "the slice has strides");

    rw.position_before(insert);
    let source = pad.source(rw);
    let ty = Type::vector(shape, source.ty(rw).element_type());
    let start = origin(rw, source);
    let padding = padding_of(rw, pad);
    let vector = TransferRead::build(rw, source, &start, padding, ty).vector(rw);
    let offsets: Vec<Value> = slice.offsets.iter().map(|&it| arith::index_value(rw, it)).collect();
    let map = AffineMap::projection(slice.rank(), kept_dims(&slice.shape(), shape));
    let in_bounds = vec![Bool(true); shape.len()];
    let write = TransferWrite::create(rw, vector, dest, &offsets, map, None, in_bounds);
    rw.replace_op_with(insert, write);
    Ok(())
}
