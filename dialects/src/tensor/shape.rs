//! Asking for the rank and sizes of a tensor.

use transform_ir::constraints::{AnyTensor, Index};
use transform_ir::prelude::*;

use super::{Cast, Empty, Extract, ExtractSlice, Generate, Reshape, more_static_source, shape_of};
use crate::bufferization::{AllocTensor, ToTensor};
use crate::slice::mixed_list;
use crate::{arith, destination_style, memref};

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

    fn size_of_new_tensor(self, ir: &Ir) -> Option<Value> {
        let source = self.source(ir);
        let sizes = source.defined_by::<Empty>(ir).map(|empty| empty.sizes(ir)).or_else(|| {
            let allocation =
                source.defined_by::<AllocTensor>(ir).filter(|it| it.copy(ir).is_none())?;
            Some(mixed_list(shape_of(ir, source), allocation.dynamic_sizes(ir)))
        })?;
        match sizes[self.constant_dimension(ir)?] {
            OpFoldResult::Value(size) => Some(size),
            OpFoldResult::Attr(_) => None,
        }
    }

    fn size_of_buffer(self, rw: &mut Rewriter) -> Option<Value> {
        let (buffer, index) =
            (self.source(rw).defined_by::<ToTensor>(rw)?.buffer(rw), self.index(rw));
        buffer.ty(rw).is_memref().then(|| memref::Dim::create(rw, buffer, index).result(rw))
    }

    fn size_of_reshape(self, rw: &mut Rewriter) -> Option<Value> {
        let (shape, index) = (self.source(rw).defined_by::<Reshape>(rw)?.shape(rw), self.index(rw));
        let size = Extract::create(rw, shape, &[index]).result(rw, 0);
        if size.ty(rw).is_index() {
            return Some(size);
        }
        let cast = OpState::new("arith.index_cast", rw.location());
        Some(rw.create(cast.operands([size]).results([Type::index()])).result(rw, 0))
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
                rw.set_operand(**self, 0, earlier);
                FoldResult::InPlace
            }
            (None, None) => FoldResult::Unchanged,
        }
    }
}

impl Canonicalize for Dim {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let source = self.source(rw);
        let same_shape = match source.defined_by::<Cast>(rw) {
            Some(cast) => Some(cast.source(rw)).filter(|from| from.ty(rw).rank() != Some(0)),
            None => (destination_style::tied_init(rw, source).map(|init| init.value(rw)))
                .or_else(|| source.defined_by::<AllocTensor>(rw)?.copy(rw)),
        };
        if let Some(earlier) = same_shape {
            rw.set_operand(**self, 0, earlier);
            return true;
        }
        let size = (self.size_of_new_tensor(rw))
            .or_else(|| self.size_of_reshape(rw))
            .or_else(|| self.size_of_buffer(rw));
        size.map(|size| rw.replace_op(**self, &[size])).is_some()
    }
}

impl Fold for Rank {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.tensor(rw).ty(rw).rank().map(|rank| Attr::index(rank as i64)).into()
    }
}
