//! The sizes of what an op makes, in terms of what it takes.

use transform_ir::prelude::*;

use super::{Formula, Quantity, SubsetExtraction, ViewLike, Viewed, destination_style, owner_of};

/// An op that can say how large its tensors and memrefs are without running.
///
/// A [`DestinationStyle`](super::DestinationStyle) op needs none for its results, nor does a
/// [`SubsetExtraction`], nor a [`ViewLike`] op that keeps the subscripts.
/// [`shapes::reify_sizes`](crate::shapes::reify_sizes) turns the answers into ops.
#[op_interface]
pub trait ReifyShape {
    /// The size along `dim` of `shaped`, a ranked result of the op or argument of one of its blocks,
    /// as a formula with one result. It may name only values that are defined before the op.
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula>;
}

/// What the op that defines `shaped` says about its size along `dim`.
pub fn size_formula(ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
    if let Some(op) = owner_of(ir, shaped)?.interface::<dyn ReifyShape>(ir)
        && let Some(size) = op.size(ir, shaped, dim)
    {
        return Some(size);
    }
    if let Some(init) = destination_style::tied_init(ir, shaped) {
        return Formula::size_of(ir, init.value(ir), dim);
    }
    let op = shaped.defining_op(ir)?;
    if let Some(extraction) = op.interface::<dyn SubsetExtraction>(ir) {
        let sizes = extraction.subset(ir).sizes.into_iter().zip(extraction.dropped_dims(ir));
        let mut kept = sizes.filter(|&(_, is_dropped)| !is_dropped);
        return kept.nth(dim).map(|(size, _)| Formula::of(size));
    }
    match op.interface::<dyn ViewLike>(ir).filter(|_| shaped.ty(ir).is_memref())?.viewed(ir, shaped)
    {
        Viewed::Same(source) | Viewed::Distinct(source) => Formula::size_of(ir, source, dim),
        _ => None,
    }
}

impl Formula {
    /// The size along `dim` of `shaped`, if that is ranked.
    pub fn size_of(ir: &Ir, shaped: Value, dim: usize) -> Option<Self> {
        (dim < shaped.ty(ir).rank()?).then(|| Self::of(Quantity::Size(shaped, dim)))
    }

    /// The size along `dim` of `shaped`, whose op takes one of `dynamic_sizes` for each `?` in its type.
    pub fn given_size(ir: &Ir, shaped: Value, dynamic_sizes: &[Value], dim: usize) -> Option<Self> {
        let sizes = super::slice::mixed_list(shaped.ty(ir).shape()?, dynamic_sizes);
        Some(Self::of(sizes[dim]))
    }

    /// The product of the sizes of `shaped` along `dims`.
    pub fn joint_size(shaped: Value, dims: &[usize]) -> Self {
        Self::fold(AffineOperator::Mul, dims.iter().map(|&dim| Quantity::Size(shaped, dim)))
    }
}
