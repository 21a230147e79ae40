//! Ops that read the rank, sizes, strides and address of a memref.

use transform_ir::prelude::*;

use super::types::{contiguous_like, shape_of};
use super::{Allocation, Cast, Load, ReinterpretCast, Reshape, SubView, View, fold_casts};
use crate::arith;
use crate::slice::mixed_list;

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
    let dynamic = match op.cast::<Allocation>(ir) {
        Some(allocation) => allocation.dynamic_sizes(ir),
        None => op.cast::<View>(ir)?.sizes(ir),
    };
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
                None => fold_casts(rw, [self.source_use(rw)]),
            },
            size => Attr::index(size).into(),
        }
    }
}

/// A size of a `memref.reshape` is an element of its shape operand, as it was at that time.
#[pattern(canonicalizes)]
fn size_of_reshaped_view(dim: Dim, rw: &mut Rewriter) -> Matched {
    let reshape =
        dim.source(rw).defined_by::<Reshape>(rw).ok_or("the buffer is no `memref.reshape`")?;
    let index = dim.index(rw);
    let is_known_then = Dominance::new().value_dominates(rw, index, *reshape);
    require!(is_known_then, "the dimension is computed after the reshape");
    // The load runs even where the query does not, so it has to be within the shape.
    let is_safe = dim.block(rw) == reshape.block(rw) || dim.constant_index(rw).is_some();
    require!(is_safe, "the dimension may exist only where it is asked for");
    let size = rw.at(InsertPoint::After(*reshape), |rw| {
        let size = Load::create(rw, reshape.shape(rw), &[index]).result(rw);
        arith::cast_to_index(rw, size)
    });
    rw.replace_op(dim, &[size]);
    Ok(())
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

/// The offset, sizes and strides that the source's type knows are constants.
#[pattern(canonicalizes)]
fn use_static_metadata(metadata: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    let mut changed = false;
    for (entry, result) in metadata.entries(rw).into_iter().zip(metadata.results(rw).skip(1)) {
        if let OpFoldResult::Attr(known) = entry
            && !result.is_unused(rw)
        {
            let constant = arith::constant(rw, known);
            rw.replace_all_uses(result, constant);
            changed = true;
        }
    }
    require!(changed, "no result that the type knows is used");
    Ok(())
}

/// A cast changes nothing that is taken apart here.
#[pattern(canonicalizes)]
fn metadata_before_cast(metadata: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    let source =
        metadata.source(rw).defined_by::<Cast>(rw).ok_or("the buffer is no cast")?.source(rw);
    require!(source.ty(rw).strides_and_offset().is_some(), "the source of the cast has no strides");
    metadata.set_source(rw, source);
    Ok(())
}
