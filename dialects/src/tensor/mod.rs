//! The `tensor` dialect: making, reading, slicing and reshaping immutable arrays.

mod cast;
mod concat;
mod create;
mod element;
mod gather;
mod interfaces;
mod pad;
mod pad_patterns;
mod reshape_patterns;
mod reshapes;
mod shape;
mod slice_patterns;
mod slices;

pub use cast::{Bitcast, Cast, cast_to, refines};
pub(crate) use cast::{absorb_operand_casts, more_static_source, replace_with_cast};
pub use concat::Concat;
pub use create::{Empty, FromElements, Generate, Splat, Yield};
pub use element::{Extract, Insert};
pub use gather::{Gather, Scatter};
pub use pad::Pad;
pub use reshapes::{CollapseShape, ExpandShape, Reshape};
pub use shape::{Dim, Rank, dim, sizes};
pub use slices::{ExtractSlice, InsertSlice, ParallelInsertSlice, SliceInsertion};

use transform_ir::prelude::*;
use transform_ir::rewrite::ForwardsValues;

register_constant_materializer! { "tensor", crate::complex::materialize }

/// The shape of a ranked value; empty for any other.
pub(crate) fn shape_of(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or(&[])
}

fn element_of(ty: Type) -> Option<Type> {
    ty.is_tensor().then(|| ty.element_type())
}

/// A constant that repeats one element, given the static type `ty` instead of its own.
pub(crate) fn resized_splat(constant: Option<Attr>, ty: Type) -> Option<Attr> {
    let element = constant?.as_splat()?;
    ty.has_static_shape().then(|| Attr::splat(ty, element))
}

// A handle follows its op through a replacement that is wrapped in one of these.
#[for_ops(CollapseShape, ExpandShape)]
#[attach]
impl ForwardsValues for Self {
    fn forwarded(&self, ir: &Ir) -> Vec<Value> {
        vec![self.src(ir)]
    }
}

#[for_ops(ExtractSlice, InsertSlice, Reshape)]
#[attach]
impl ForwardsValues for Self {
    fn forwarded(&self, ir: &Ir) -> Vec<Value> {
        vec![self.source(ir)]
    }
}
