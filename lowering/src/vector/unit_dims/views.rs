//! Transfers through a subview that lacks unit dimensions of the buffer.
//!
//! ```text
//! transfer_read %m[%i, 0] : memref<16x1xf32>, vector<8x1xf32>
//!   becomes
//! shape_cast (transfer_read (subview %m : memref<16xf32>)[%i] : vector<8xf32>)
//! ```

use transform_dialects::interfaces::Slice;
use transform_dialects::memref;
use transform_dialects::vector::types::{dims, vector_of};
use transform_dialects::vector::{ConstantMask, CreateMask, TransferRead, TransferWrite};
use transform_ir::prelude::*;

use crate::vector::masking::{Masked, under};
use crate::vector::parts::reshape;
use crate::vector::transfer::Access;

/// Makes transfers from the start of a buffer go through a subview that lacks all its unit dimensions.
#[pattern_set]
pub struct RankReduceTransfers;

/// Removes the trailing dimensions that have size 1 in both the buffer and the vector from transfers.
#[pattern_set]
pub struct DropInnerUnitDims;

fn check_simple(ir: &Ir, access: &Access) -> Matched {
    require!(
        access.is_on_buffer(ir) && access.holds_scalars(ir),
        "the base is no buffer of scalars"
    );
    require!(access.is_innermost(), "the transfer permutes or repeats dimensions");
    require!(access.base.ty(ir).strides_and_offset().is_some(), "the buffer has no strides");
    Ok(())
}

/// Makes `access` go through a view without the `dropped` dimensions of its buffer, whose type
/// `retype` may spell in another way.
fn drop_from_base(
    rw: &mut Rewriter,
    access: &mut Access,
    dropped: &[bool],
    retype: impl Fn(Type) -> Type,
) {
    let sizes = (0..dropped.len()).map(|dim| memref::dim(rw, access.base, dim)).collect();
    let whole = Slice::from_origin(sizes);
    let ty = memref::SubView::infer_type(access.base.ty(rw), &whole, dropped);
    let ty = retype(ty.expect("the buffer has strides"));
    access.base = memref::SubView::build_with_type(rw, access.base, &whole, ty).result(rw);
    let kept = access.indices.iter().zip(dropped).filter(|(_, is_dropped)| !**is_dropped);
    access.indices = kept.map(|(&index, _)| index).collect();
    let first = access.indices.len() - access.along.len();
    access.along = (first..access.indices.len()).map(Some).collect();
}

/// Replaces the transfer by `smaller`, which moves the same elements in another shape.
fn replace(rw: &mut Rewriter, masked: Masked, mut smaller: Access, old_type: Type) {
    let shape = smaller.dims();
    smaller.change_stored(|stored| reshape(rw, stored, &shape));
    let mask = masked.mask.map(|mask| reshape(rw, mask, &shape));
    let new = smaller.create(rw);
    let new = under(rw, mask, new);
    let results = smaller.results(rw, new, |rw, read| reshape(rw, read, &dims(old_type)));
    masked.replace(rw, &results);
}

/// The same strided type with no layout if it is contiguous, and else with an affine map.
fn with_plainest_layout(ty: Type, is_contiguous: bool) -> Type {
    let shape = ty.shape().unwrap_or_default();
    let plain = Type::memref_with(shape, ty.element_type(), None, ty.memory_space());
    let Some((strides, offset)) = ty.strides_and_offset() else { return ty };
    let is_evident =
        !strides.contains(&DYNAMIC) && plain.strides_and_offset() == ty.strides_and_offset();
    if is_contiguous || is_evident {
        return plain;
    }
    let mut symbols = 0;
    let mut term = |number: i64| {
        if number != DYNAMIC {
            return AffineExpr::constant(number);
        }
        symbols += 1;
        AffineExpr::symbol(symbols - 1)
    };
    let mut address = term(offset);
    for (dim, &stride) in strides.iter().enumerate() {
        address = address + AffineExpr::dim(dim) * term(stride);
    }
    let map = AffineMap::new(shape.len(), symbols, &[address]).simplify();
    Type::memref_with(shape, ty.element_type(), Some(map.into()), ty.memory_space())
}

/// The sizes that a mask is made from.
enum MaskSizes {
    Computed(Vec<Value>),
    Constant(Vec<i64>),
}

impl MaskSizes {
    /// The sizes of `mask` in its `kept` dimensions, if it is set along the others.
    fn of(ir: &Ir, mask: Value, kept: &[bool]) -> Option<Self> {
        fn only_kept<T: Copy>(
            sizes: &[T],
            kept: &[bool],
            is_one: impl Fn(T) -> bool,
        ) -> Option<Vec<T>> {
            let pairs = || sizes.iter().copied().zip(kept.iter().copied());
            let loses_nothing = pairs().all(|(size, is_kept)| is_kept || is_one(size));
            loses_nothing
                .then(|| pairs().filter_map(|(size, is_kept)| is_kept.then_some(size)).collect())
        }
        if let Some(op) = mask.defined_by::<ConstantMask>(ir) {
            return only_kept(op.mask_dim_sizes(ir), kept, |size| size == 1).map(Self::Constant);
        }
        let sizes = mask.defined_by::<CreateMask>(ir)?.sizes(ir);
        only_kept(sizes, kept, |size| size.constant_int(ir) == Some(1)).map(Self::Computed)
    }

    fn create(&self, rw: &mut Rewriter, ty: Type) -> Value {
        match self {
            Self::Computed(sizes) => CreateMask::create(rw, sizes, ty).result(rw),
            Self::Constant(sizes) => ConstantMask::create(rw, &sizes[..], ty).result(rw),
        }
    }
}

/// A transfer from the start of a buffer needs none of the unit dimensions that it shares with it.
#[pattern(set = RankReduceTransfers, on(TransferRead, TransferWrite))]
fn drop_all_unit_dims(mut access: Access, rw: &mut Rewriter) -> Matched {
    check_simple(rw, &access)?;
    let masked = Masked::enter(rw, access.op);
    require!(masked.passthru.is_none(), "the read has a passthru");
    let buffer = access.base.ty(rw);
    let dropped: Vec<bool> = buffer.shape().unwrap_or_default().iter().map(|&it| it == 1).collect();
    require!(dropped.contains(&true), "the buffer has no unit dimension");
    let is_at_start = access.indices.iter().all(|index| index.constant_int(rw) == Some(0));
    require!(is_at_start, "the transfer is not at the start of the buffer");
    let kept: Vec<bool> = access.dims().iter().map(|dim| !dim.is_one()).collect();
    let (outer, spanned) = dropped.split_at(dropped.len() - kept.len());
    let are_shared = !outer.contains(&false) && spanned.iter().zip(&kept).all(|(a, b)| a != b);
    require!(are_shared, "the buffer and the vector have other unit dimensions");
    let is_unmasked = masked.mask.is_none() && access.mask.is_none();
    require!(kept.contains(&true) || is_unmasked, "a transfer of rank 0 can have no mask");
    let sizes = access.mask.map(|mask| MaskSizes::of(rw, mask, &kept));
    let sizes =
        sizes.map(|it| it.ok_or("the mask may be clear along a unit dimension")).transpose()?;

    let old_type = access.vector;
    access.retain_dims(|dim| kept[dim]);
    access.mask = sizes.map(|sizes| sizes.create(rw, vector_of(&access.dims(), Type::i1())));
    let is_contiguous = memref::has_identity_layout(buffer);
    drop_from_base(rw, &mut access, &dropped, |ty| with_plainest_layout(ty, is_contiguous));
    replace(rw, masked, access, old_type);
    Ok(())
}

/// A transfer needs none of the last dimensions if it moves their only element.
#[pattern(set = DropInnerUnitDims, on(TransferRead, TransferWrite))]
fn drop_last_unit_dims(mut access: Access, rw: &mut Rewriter) -> Matched {
    check_simple(rw, &access)?;
    let masked = Masked::enter(rw, access.op);
    require!(masked.mask.is_none() && access.mask.is_none(), "the transfer has a mask");
    let shape = access.dims();
    require!(shape.len() > 1, "the vector has at most one dimension");
    let buffer = access.base.ty(rw);
    let (strides, _) = buffer.strides_and_offset().unwrap_or_default();
    let in_buffer = buffer.shape().unwrap_or_default().iter().zip(&strides).rev();
    let shared = in_buffer.zip(shape.iter().rev());
    let count = shared.take_while(|&(layout, dim)| layout == (&1, &1) && dim.is_one()).count();
    require!(count > 0, "the last dimension is not a unit one in both");
    let rank = shape.len() - count;
    require!(!access.in_bounds[rank..].contains(&false), "a unit dimension may be out of bounds");

    let old_type = access.vector;
    let dropped: Vec<bool> = (0..strides.len()).map(|dim| dim + count >= strides.len()).collect();
    access.retain_dims(|dim| dim < rank);
    drop_from_base(rw, &mut access, &dropped, |ty| ty);
    replace(rw, masked, access, old_type);
    Ok(())
}
