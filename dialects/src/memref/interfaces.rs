//! What the `memref` ops tell the analyses and the clean-ups.

use transform_ir::prelude::*;

use super::{
    Alloc, Alloca, AllocaScope, AssumeAlignment, AtomicRmw, Cast, CollapseShape, Dim,
    DistinctObjects, ExpandShape, ExtractStridedMetadata, GenericAtomicRmw, GetGlobal, Load,
    MemorySpaceCast, Rank, Realloc, ReinterpretCast, Reshape, Store, SubView, Transpose, View,
};
use crate::analysis::bounds;
use crate::interfaces::{
    self, AccessedBox, Definition, Formula, MemoryAccess, Quantity, RegionBranch, ReifyShape,
    Slice, SubsetExtraction, ValueBounds, ViewLike, Viewed,
};

#[for_ops(Load, Store, AtomicRmw, GenericAtomicRmw)]
#[attach]
impl MemoryAccess for Self {
    fn accessed(&self, ir: &Ir) -> AccessedBox {
        AccessedBox::element(self.memref(ir), Formula::list(self.indices(ir).iter().copied()))
    }
}

#[for_ops(Load, Store)]
#[attach]
impl interfaces::IndexedAccess for Self {
    fn addressed(&self, ir: &Ir) -> Value {
        self.memref(ir)
    }

    fn subscripts(&self, ir: &Ir) -> Vec<Value> {
        self.indices(ir).to_vec()
    }

    fn readdress(&self, rw: &mut Rewriter, base: Value, subscripts: &[Value], _: &[usize]) {
        self.set_memref(rw, base);
        self.set_indices(rw, subscripts);
    }
}

#[for_ops(Cast, MemorySpaceCast)]
#[attach]
impl ViewLike for Self {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Same(self.source(ir))
    }
}

#[attach]
impl ViewLike for AssumeAlignment {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Same(self.memref(ir))
    }
}

#[attach]
impl ViewLike for DistinctObjects {
    fn viewed(&self, ir: &Ir, result: Value) -> Viewed {
        Viewed::Distinct(self.memrefs(ir)[interfaces::position_of(ir, result)])
    }
}

#[for_ops(SubView, Transpose, Reshape)]
#[attach]
impl ViewLike for Self {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Elements(self.source(ir))
    }
}

#[for_ops(CollapseShape, ExpandShape)]
#[attach]
impl ViewLike for Self {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Elements(self.src(ir))
    }
}

#[for_ops(ReinterpretCast, View, ExtractStridedMetadata)]
#[attach]
impl ViewLike for Self {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Storage(self.source(ir))
    }
}

#[attach]
impl ViewLike for GetGlobal {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Global(self.global(ir).0)
    }
}

#[attach]
impl SubsetExtraction for SubView {
    fn container(&self, ir: &Ir) -> Use {
        self.operand_use(ir, 0)
    }

    fn subset(&self, ir: &Ir) -> Slice {
        self.slice(ir)
    }

    fn dropped_dims(&self, ir: &Ir) -> Vec<bool> {
        SubView::dropped_dims(*self, ir)
    }
}

#[attach]
impl RegionBranch for AllocaScope {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::yielded_by_each_region(ir, value)
    }
}

#[for_ops(Alloc, Alloca)]
#[attach]
impl ReifyShape for Self {
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
        Formula::given_size(ir, shaped, self.dynamic_sizes(ir), dim)
    }
}

#[attach]
impl ReifyShape for Realloc {
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
        Formula::given_size(ir, shaped, self.dynamic_result_size(ir).as_slice(), dim)
    }
}

#[attach]
impl ReifyShape for View {
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
        Formula::given_size(ir, shaped, self.sizes(ir), dim)
    }
}

#[attach]
impl ReifyShape for ReinterpretCast {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Some(Formula::of(self.slice(ir).sizes[dim]))
    }
}

#[attach]
impl ReifyShape for Transpose {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Formula::size_of(ir, self.source(ir), self.permutation(ir).results()[dim].as_dim()?)
    }
}

#[attach]
impl ReifyShape for CollapseShape {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Some(Formula::joint_size(self.src(ir), &self.groups(ir)[dim]))
    }
}

#[attach]
impl ReifyShape for ExpandShape {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Some(Formula::of(self.sizes(ir)[dim]))
    }
}

#[attach]
impl ValueBounds for Dim {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Size(self.source(ir), self.constant_index(ir)))
    }
}

#[attach]
impl ValueBounds for Rank {
    fn define(&self, _: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::between(0, i32::MAX.into()))
    }
}

#[attach]
impl ValueBounds for ExtractStridedMetadata {
    fn define(&self, ir: &Ir, value: Value) -> Option<Definition> {
        let source = self.source(ir);
        let dim = self.sizes_and_strides(ir).position(|result| result == value)?;
        let is_size = dim < source.ty(ir).rank()?;
        is_size.then(|| Definition::Exact(Formula::of(Quantity::Size(source, dim))))
    }
}

impl Speculate for SubView {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_slice(ir, self.source(ir), &self.slice(ir))
    }
}

/// A cast that adds a static size, stride or offset is undefined if the buffer has another.
impl Speculate for Cast {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let source = self.source(ir);
        let to = self.dest(ir).ty(ir);
        let Some((to_strides, to_offset)) = to.strides_and_offset() else {
            return !to.is_ranked_memref();
        };
        let Some((strides, offset)) = source.ty(ir).strides_and_offset() else { return false };
        let is_kept = |(&from, &to): (&i64, &i64)| to == DYNAMIC || from == to;
        strides.iter().zip(&to_strides).chain([(&offset, &to_offset)]).all(is_kept)
            && bounds::has_static_sizes_of(ir, source, to)
    }
}

/// Merging dimensions is undefined unless they are contiguous, which only static strides show.
impl Speculate for CollapseShape {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let ty = self.src(ir).ty(ir);
        let has_static_strides = |(strides, _): (Vec<i64>, i64)| !strides.contains(&DYNAMIC);
        ty.layout().is_none()
            || ty.has_static_shape() && ty.strides_and_offset().is_some_and(has_static_strides)
    }
}

impl Speculate for ExpandShape {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::is_expansion(ir, self.src(ir), &self.groups(ir), &self.sizes(ir))
    }
}
