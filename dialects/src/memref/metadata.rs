//! Ops that read the rank, sizes, strides and address of a memref.

use transform_ir::prelude::*;

use super::types::{contiguous_like, shape_of};
use super::{Alloc, Alloca, Cast, Load, ReinterpretCast, Reshape, SubView, View, fold_casts};
use crate::bufferization::ToBuffer;
use crate::slice::mixed_list;
use crate::{arith, tensor};

type_constraint!(pub WithDimensions, "unranked or non-0-ranked memref of any type values", |ty| {
    ty.is_memref() && ty.rank() != Some(0)
});

/// The size of one dimension.
#[op(
    name = "memref.dim",
    format = "attr-dict $source `,` $index `:` type($source)",
    traits(NoMemoryEffect),
    result_name = "dim"
)]
pub struct Dim {
    #[operand]
    source: WithDimensions,
    #[operand]
    index: Index,
    #[result]
    result: Index,
}

/// The size of dimension `index` of `memref`: a number if its type has one, else a folded
/// `memref.dim`.
pub fn dim(rw: &mut Rewriter, memref: Value, index: usize) -> OpFoldResult {
    if let Some(&size) = shape_of(memref.ty(rw)).get(index).filter(|&&size| size != DYNAMIC) {
        return OpFoldResult::index(size);
    }
    let index = arith::constant_index(rw, index as i64);
    let dim = Dim::create(rw, memref, index);
    OpFoldResult::Value(rw.fold_new(*dim)[0])
}

/// The sizes that the op defining `memref` gave it.
fn given_sizes(ir: &Ir, memref: Value) -> Option<Vec<OpFoldResult>> {
    let op = memref.defining_op(ir)?;
    if let Some(subview) = op.cast::<SubView>(ir) {
        let sizes = subview.slice(ir).sizes.into_iter().zip(subview.dropped_dims(ir));
        return Some(sizes.filter_map(|(size, dropped)| (!dropped).then_some(size)).collect());
    }
    if let Some(cast) = op.cast::<ReinterpretCast>(ir) {
        return Some(cast.slice(ir).sizes);
    }
    let dynamic = (op.cast::<Alloc>(ir).map(|alloc| alloc.dynamic_sizes(ir)))
        .or_else(|| op.cast::<Alloca>(ir).map(|alloca| alloca.dynamic_sizes(ir)))
        .or_else(|| op.cast::<View>(ir).map(|view| view.sizes(ir)))?;
    Some(mixed_list(shape_of(memref.ty(ir)), dynamic))
}

impl Dim {
    /// The dimension, if it is a constant that the source is known to have.
    pub fn constant_index(self, ir: &Ir) -> Option<usize> {
        let index = usize::try_from(self.index(ir).constant_int(ir)?).ok()?;
        (index < self.source(ir).ty(ir).rank()?).then_some(index)
    }
}

impl Speculate for Dim {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.constant_index(ir).is_some()
    }
}

impl Fold for Dim {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let Some(index) = self.constant_index(rw) else { return FoldResult::Unchanged };
        let source = self.source(rw);
        match shape_of(source.ty(rw))[index] {
            DYNAMIC => match given_sizes(rw, source) {
                Some(sizes) => sizes.get(index).copied().into(),
                None => fold_casts(rw, **self, [0]),
            },
            size => Attr::index(size).into(),
        }
    }
}

impl Canonicalize for Dim {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let tensor = self.source(rw).defined_by::<ToBuffer>(rw).map(|op| op.tensor(rw));
        if let Some(tensor) = tensor.filter(|tensor| tensor.ty(rw).is_tensor()) {
            let index = self.index(rw);
            let size = tensor::Dim::create(rw, tensor, index);
            rw.replace_op_with(**self, size);
            return true;
        }
        // A size of a `memref.reshape` is an element of its shape operand, as it was at that time.
        let Some(reshape) = self.source(rw).defined_by::<Reshape>(rw) else { return false };
        let (shape, index) = (reshape.shape(rw), self.index(rw));
        if !Dominance::new().value_dominates(rw, index, *reshape) {
            return false;
        }
        let size = rw.at(InsertPoint::After(*reshape), |rw| {
            let size = Load::create(rw, shape, &[index]).result(rw);
            arith::cast_to_index(rw, size)
        });
        rw.replace_op(**self, &[size]);
        true
    }
}

/// The number of dimensions.
#[op(name = "memref.rank", format = "$memref attr-dict `:` type($memref)", traits(Pure))]
pub struct Rank {
    #[operand]
    memref: AnyRankedOrUnrankedMemRef,
    #[result]
    result: Index,
}

impl Fold for Rank {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.memref(rw).ty(rw).rank().map(|rank| Attr::index(rank as i64)).into()
    }
}

/// The address of the buffer, before the memref's offset is added.
#[op(
    name = "memref.extract_aligned_pointer_as_index",
    format = "$source `:` type($source) `->` type(results) attr-dict",
    traits(Pure),
    result_name = "intptr"
)]
pub struct ExtractAlignedPointerAsIndex {
    #[operand]
    source: AnyRankedOrUnrankedMemRef,
    #[result]
    aligned_pointer: Index,
}

/// Takes a strided memref apart; `memref.reinterpret_cast` puts it together again.
#[op(
    name = "memref.extract_strided_metadata",
    format = "$source `:` type($source) `->` type(results) attr-dict",
    traits(Pure),
    infer_types
)]
pub struct ExtractStridedMetadata {
    #[operand]
    source: StridedMemRef,
    #[result]
    base_buffer: StridedMemRef,
    #[result]
    offset: Index,
    /// The size of each dimension, and then the stride of each.
    #[result]
    sizes_and_strides: Vec<Index>,
}

fn metadata_types(source: Type) -> Vec<Type> {
    let indices = std::iter::repeat_n(Type::index(), 1 + 2 * shape_of(source).len());
    [contiguous_like(source, &[])].into_iter().chain(indices).collect()
}

impl ExtractStridedMetadata {
    /// The offset, the sizes and the strides: numbers where the source's type has them.
    pub(crate) fn entries(self, ir: &Ir) -> Vec<OpFoldResult> {
        let ty = self.source(ir).ty(ir);
        let (strides, offset) = ty.strides_and_offset().unwrap_or_default();
        let statics = [&[offset], shape_of(ty), &strides].concat();
        let entry = |(fixed, result)| match fixed {
            DYNAMIC => OpFoldResult::Value(result),
            _ => OpFoldResult::index(fixed),
        };
        statics.into_iter().zip(self.results(ir).skip(1)).map(entry).collect()
    }
}

impl InferTypes for ExtractStridedMetadata {
    fn infer_types(ir: &Ir, state: &OpState) -> Result<Vec<Type>, String> {
        let source =
            state.operands.first().map(|source| source.ty(ir)).filter(|ty| ty.is_ranked_memref());
        Ok(metadata_types(source.ok_or("expects a ranked memref")?))
    }
}

impl Verify for ExtractStridedMetadata {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let wanted = metadata_types(self.source(ir).ty(ir));
        ensure!(
            self.result_types(ir) == wanted,
            self,
            ir,
            "expects to return '{}' and {} indices",
            wanted[0],
            wanted.len() - 1
        );
        Ok(())
    }
}

impl AsmNames for ExtractStridedMetadata {
    fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        name(self.base_buffer(ir), "base_buffer");
        name(self.offset(ir), "offset");
        let rank = self.sizes_and_strides(ir).len() / 2;
        if rank > 0 {
            name(self.result(ir, 2), "sizes");
            name(self.result(ir, 2 + rank), "strides");
        }
    }
}

impl Canonicalize for ExtractStridedMetadata {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let mut changed = false;
        for (entry, result) in self.entries(rw).into_iter().zip(self.results(rw).skip(1)) {
            if let OpFoldResult::Attr(known) = entry
                && !result.is_unused(rw)
            {
                let constant = arith::constant(rw, known);
                rw.replace_all_uses(result, constant);
                changed = true;
            }
        }
        let source = self.source(rw);
        let uncast = source.defined_by::<Cast>(rw).map(|cast| cast.source(rw));
        let strided = uncast.filter(|uncast| uncast.ty(rw).strides_and_offset().is_some());
        strided.map(|uncast| rw.set_operand(**self, 0, uncast)).is_some() || changed
    }
}
