//! Asking for the rank and sizes of a tensor.

use transform_ir::constraints::{AnyTensor, Index};
use transform_ir::prelude::*;

use super::{Cast, Empty, Extract, ExtractSlice, Generate, Reshape, more_static_source, shape_of};
use crate::slice::mixed_list;
use crate::{arith, destination_style};

type_constraint!(pub TensorWithDims, "non-0-ranked or unranked tensor", |ty| ty.is_tensor()
    && ty.rank() != Some(0));

/// The size of a tensor along one dimension.
#[op(
    name = "tensor.dim",
    format = "attr-dict $source `,` $index `:` type($source)",
    traits(NoMemoryEffect),
    result_name = "dim"
)]
pub struct Dim {
    #[operand]
    source: TensorWithDims,
    #[operand]
    index: Index,
    #[result]
    size: Index,
}

/// The number of dimensions of a tensor.
#[op(
    name = "tensor.rank",
    format = "$tensor attr-dict `:` type($tensor)",
    traits(Pure),
    result_name = "rank"
)]
pub struct Rank {
    #[operand]
    tensor: AnyTensor,
    #[result]
    rank: Index,
}

/// The size of `tensor` along `dimension`: a number or an existing value where one is at hand,
/// and otherwise a new `tensor.dim`.
pub fn dim(rw: &mut Rewriter, tensor: Value, dimension: usize) -> OpFoldResult {
    if let Some(size) = size_at_hand(rw, tensor, dimension) {
        return size;
    }
    let source = more_static_source(rw, tensor).unwrap_or(tensor);
    if let Some(size) = size_at_hand(rw, source, dimension) {
        return size;
    }
    let index = arith::constant_index(rw, dimension as i64);
    OpFoldResult::Value(Dim::create(rw, source, index).size(rw))
}

/// The [`dim`] of a ranked tensor along each of its dimensions.
pub fn sizes(rw: &mut Rewriter, tensor: Value) -> Vec<OpFoldResult> {
    (0..shape_of(rw, tensor).len()).map(|dimension| dim(rw, tensor, dimension)).collect()
}

/// The size along `dimension`, if the type or the defining op says it.
fn size_at_hand(ir: &Ir, tensor: Value, dimension: usize) -> Option<OpFoldResult> {
    let shape = shape_of(ir, tensor);
    if *shape.get(dimension)? != DYNAMIC {
        return Some(OpFoldResult::index(shape[dimension]));
    }
    if let Some(generate) = tensor.defined_by::<Generate>(ir) {
        return Some(mixed_list(shape, generate.dynamic_extents(ir))[dimension]);
    }
    let sizes = tensor.defined_by::<ExtractSlice>(ir)?.slice(ir).sizes;
    (sizes.len() == shape.len()).then(|| sizes[dimension])
}

impl Dim {
    /// The dimension asked for, if it is a constant and the source is known to have it.
    pub fn constant_dimension(self, ir: &Ir) -> Option<usize> {
        let dimension = usize::try_from(self.index(ir).constant_int(ir)?).ok()?;
        (dimension < shape_of(ir, self.source(ir)).len()).then_some(dimension)
    }
}

impl Speculate for Dim {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.constant_dimension(ir).is_some()
    }
}

impl Fold for Dim {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let Some(dimension) = self.constant_dimension(rw) else { return FoldResult::Unchanged };
        let source = self.source(rw);
        match (size_at_hand(rw, source, dimension), more_static_source(rw, source)) {
            (Some(OpFoldResult::Value(size)), _) => size.into(),
            (Some(OpFoldResult::Attr(size)), _) => size.into(),
            (None, Some(earlier)) => {
                self.set_source(rw, earlier);
                FoldResult::InPlace
            }
            (None, None) => FoldResult::Unchanged,
        }
    }
}

/// A cast changes no size.
#[pattern(canonicalizes)]
fn measure_before_cast(dim: Dim, rw: &mut Rewriter) -> Matched {
    let source = dim.source(rw).defined_by::<Cast>(rw).ok_or("the tensor is no cast")?.source(rw);
    require!(source.ty(rw).rank() != Some(0), "the source of the cast has no dimension");
    dim.set_source(rw, source);
    Ok(())
}

/// The result of an op in destination style has the sizes of its init.
#[pattern(canonicalizes)]
fn measure_destination(dim: Dim, rw: &mut Rewriter) -> Matched {
    let init = destination_style::tied_init(rw, dim.source(rw)).ok_or("the tensor has no init")?;
    dim.set_source(rw, init.value(rw));
    Ok(())
}

/// A dynamic size of an empty tensor is the operand that gave it.
#[pattern(canonicalizes)]
fn size_of_empty(dim: Dim, rw: &mut Rewriter) -> Matched {
    let empty = dim.source(rw).defined_by::<Empty>(rw).ok_or("the tensor is no `tensor.empty`")?;
    let dimension = dim.constant_dimension(rw).ok_or("the dimension is not known")?;
    let size = empty.sizes(rw)[dimension].as_value().ok_or("the size is static")?;
    rw.replace_op(dim, &[size]);
    Ok(())
}

/// A size of a `tensor.reshape` is an element of its shape operand.
#[pattern(canonicalizes)]
fn size_of_reshape(dim: Dim, rw: &mut Rewriter) -> Matched {
    let reshape =
        dim.source(rw).defined_by::<Reshape>(rw).ok_or("the tensor is no `tensor.reshape`")?;
    let size = Extract::create(rw, reshape.shape(rw), &[dim.index(rw)]).element(rw);
    let size = arith::cast_to_index(rw, size);
    rw.replace_op(dim, &[size]);
    Ok(())
}

impl Fold for Rank {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.tensor(rw).ty(rw).rank().map(|rank| Attr::index(rank as i64)).into()
    }
}
