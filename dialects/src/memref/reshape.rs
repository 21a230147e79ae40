//! Views that merge or split dimensions.

use transform_ir::prelude::*;

use super::types::{
    contiguous_like, has_identity_layout, may_equal, multiply, shape_of, strided_like,
};
use crate::reshape::{
    Reassociation, collapsed_shape, group_attrs, groups_in, verify_output_shape, verify_reshape,
};
use crate::slice::static_list;

/// A view that merges groups of adjacent dimensions.
#[op(
    name = "memref.collapse_shape",
    format = "$src $reassociation attr-dict `:` type($src) `into` type($result)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "collapse_shape"
)]
pub struct CollapseShape {
    #[operand]
    src: StridedMemRef,
    /// For each dimension of the result, the dimensions of the source that it merges.
    #[attr]
    reassociation: Vec<Attr>,
    #[result]
    result: StridedMemRef,
}

/// A view that splits dimensions into groups.
#[op(
    name = "memref.expand_shape",
    format = "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
              attr-dict `:` type($src) `into` type($result)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "expand_shape"
)]
pub struct ExpandShape {
    #[operand]
    src: StridedMemRef,
    /// For each dimension of the source, the dimensions of the result that it splits into.
    #[attr]
    reassociation: Vec<Attr>,
    /// The size of the result along each dimension.
    #[mixed(operands = "output_shape", constants = "static_output_shape")]
    sizes: Vec<OpFoldResult>,
    #[result]
    result: StridedMemRef,
}

/// The stride of a merged group, unless its dimensions are known not to be contiguous.
fn merged_stride(shape: &[i64], strides: &[i64], group: &[usize]) -> Option<i64> {
    let (&first, rest) = group.split_first()?;
    let innermost = rest.iter().copied().rfind(|&dim| shape[dim] != 1).unwrap_or(first);
    // A dynamic size may be 1, and then the stride of that dimension means nothing.
    let merged = if innermost != first && shape[innermost] == DYNAMIC {
        DYNAMIC
    } else {
        strides[innermost]
    };
    let mut expected = merged;
    for &dim in rest.iter().rev() {
        expected = multiply(expected, shape[dim]);
        if shape[dim - 1] != 1 && !may_equal(expected, strides[dim - 1]) {
            return None;
        }
    }
    Some(merged)
}

impl CollapseShape {
    /// The type of a memref of type `source` with `groups` merged, if they can be contiguous.
    pub fn infer_type(source: Type, groups: &[Vec<usize>]) -> Option<Type> {
        let shape = collapsed_shape(shape_of(source), groups);
        if has_identity_layout(source) {
            return Some(contiguous_like(source, &shape));
        }
        let (strides, offset) = source.strides_and_offset()?;
        let merged = groups.iter().map(|group| merged_stride(shape_of(source), &strides, group));
        Some(strided_like(source, &shape, &merged.collect::<Option<Vec<_>>>()?, offset))
    }

    /// Creates a view with `groups` merged, if they can be contiguous.
    pub fn build(rw: &mut Rewriter, source: Value, groups: &[Vec<usize>]) -> Option<Self> {
        let ty = Self::infer_type(source.ty(rw), groups)?;
        Some(Self::create(rw, source, group_attrs(groups), ty))
    }

    /// For each dimension of the result, the dimensions of the source that it merges.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_in(&self.reassociation(ir)).unwrap_or_default()
    }
}

impl ExpandShape {
    /// The type of a memref of type `source` split into `groups` of the given `shape`.
    pub fn infer_type(source: Type, groups: &[Vec<usize>], shape: &[i64]) -> Option<Type> {
        if has_identity_layout(source) {
            return Some(contiguous_like(source, shape));
        }
        let (source_strides, offset) = source.strides_and_offset()?;
        let mut strides = vec![1; shape.len()];
        for (group, mut stride) in groups.iter().zip(source_strides) {
            for &dim in group.iter().rev() {
                strides[dim] = stride;
                stride = multiply(stride, shape[dim]);
            }
        }
        Some(strided_like(source, shape, &strides, offset))
    }

    /// Creates a view of a strided memref split into `groups` of the given `sizes`.
    pub fn build(
        rw: &mut Rewriter,
        source: Value,
        groups: &[Vec<usize>],
        sizes: &[OpFoldResult],
    ) -> Option<Self> {
        let ty = Self::infer_type(source.ty(rw), groups, &static_list(sizes))?;
        Some(Self::create(rw, source, group_attrs(groups), sizes, ty))
    }

    /// For each dimension of the source, the dimensions of the result that it splits into.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_in(&self.reassociation(ir)).unwrap_or_default()
    }
}

fn verify_result_type(ir: &Ir, op: Op, wanted: Option<Type>) -> VerifyResult {
    let wanted = wanted.ok_or_else(|| {
        op.error(ir, "invalid source layout map or collapsing non-contiguous dims")
    })?;
    let found = op.result(ir, 0).ty(ir);
    ensure!(wanted == found, op, ir, "expected result type to be '{wanted}' but found '{found}'");
    Ok(())
}

impl Verify for CollapseShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.src(ir).ty(ir), self.result(ir).ty(ir));
        let groups = verify_reshape(ir, **self, &self.reassociation(ir), source, result)?;
        verify_rank_zero(ir, **self, source, &groups)?;
        verify_result_type(ir, **self, Self::infer_type(source, &groups))
    }
}

impl Verify for ExpandShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.src(ir).ty(ir), self.result(ir).ty(ir));
        let groups = verify_reshape(ir, **self, &self.reassociation(ir), result, source)?;
        verify_rank_zero(ir, **self, result, &groups)?;
        verify_output_shape(ir, **self, shape_of(result), self.static_output_shape(ir))?;
        verify_result_type(ir, **self, Self::infer_type(source, &groups, shape_of(result)))
    }
}

fn verify_rank_zero(ir: &Ir, op: Op, expanded: Type, groups: &[Vec<usize>]) -> VerifyResult {
    let is_valid = !groups.is_empty() || expanded.has_static_shape();
    ensure!(is_valid, op, ir, "rank 0 memrefs can only be extended/collapsed with/from ones");
    Ok(())
}
