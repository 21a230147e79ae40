//! Views that merge or split dimensions.

use transform_ir::prelude::*;

use super::cast::replace_with_cast;
use super::source_of_erasing_cast;
use super::types::{
    contiguous_like, has_identity_layout, may_equal, multiply, shape_of, strided_like,
};
use crate::arith;
use crate::reshape::{
    Reassociation, collapsed_shape, compose_reassociations, infer_reassociation, reassociation_of,
    reassociation_to_attr, verify_output_shape, verify_reshape,
};
use crate::slice::{count_dynamic, split_mixed_list};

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
        Some(Self::from_op_unchecked(rw.create(reshape_state::<Self>(rw, source, groups, ty))))
    }

    /// For each dimension of the result, the dimensions of the source that it merges.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        reassociation_of(ir, *self)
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
        let (shape, dynamic_sizes) = split_mixed_list(sizes);
        let ty = Self::infer_type(source.ty(rw), groups, &shape)?;
        let mut state = reshape_state::<Self>(rw, source, groups, ty)
            .attr("static_output_shape", Attr::i64_array(&shape));
        state.operands.extend(dynamic_sizes);
        Some(Self::from_op_unchecked(rw.create(state)))
    }

    /// For each dimension of the source, the dimensions of the result that it splits into.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        reassociation_of(ir, *self)
    }
}

fn reshape_state<T: OpView>(
    rw: &Rewriter,
    source: Value,
    groups: &[Vec<usize>],
    ty: Type,
) -> OpState {
    OpState::new(T::op_name(), rw.location())
        .operands([source])
        .attr("reassociation", reassociation_to_attr(groups))
        .results([ty])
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
        let groups = verify_reshape(ir, **self, source, result)?;
        verify_rank_zero(ir, **self, source, &groups)?;
        verify_result_type(ir, **self, Self::infer_type(source, &groups))
    }
}

impl Verify for ExpandShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.src(ir).ty(ir), self.result(ir).ty(ir));
        let groups = verify_reshape(ir, **self, result, source)?;
        verify_rank_zero(ir, **self, result, &groups)?;
        verify_output_shape(
            ir,
            **self,
            shape_of(result),
            self.static_output_shape(ir),
            self.output_shape(ir).len(),
        )?;
        verify_result_type(ir, **self, Self::infer_type(source, &groups, shape_of(result)))
    }
}

fn verify_rank_zero(ir: &Ir, op: Op, expanded: Type, groups: &[Vec<usize>]) -> VerifyResult {
    let is_valid = !groups.is_empty() || expanded.has_static_shape();
    ensure!(is_valid, op, ir, "rank 0 memrefs can only be extended/collapsed with/from ones");
    Ok(())
}

/// Folds a reshape that changes nothing, or that undoes an `Inverse` before it.
fn fold_reshape<Inverse: OpView>(ir: &Ir, op: Op) -> Option<Value> {
    let (source, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    if source.ty(ir) == ty {
        return Some(source);
    }
    let inverse = source.defining_op(ir).filter(|inverse| inverse.is::<Inverse>(ir))?;
    let original = Some(inverse.operand(ir, 0)).filter(|original| original.ty(ir) == ty)?;
    let (groups, shape) = (reassociation_of(ir, op), shape_of(ty));
    // Two dynamic sizes in a group could be split another way than they were merged.
    let has_one_split =
        |group: &Vec<usize>| group.iter().filter(|&&dim| shape[dim] == DYNAMIC).count() < 2;
    let restores_sizes = count_dynamic(shape) < 2
        || (groups == reassociation_of(ir, inverse)
            && (op.is::<CollapseShape>(ir) || groups.iter().all(has_one_split)));
    restores_sizes.then_some(original)
}

impl Fold for CollapseShape {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_reshape::<ExpandShape>(rw, **self).into()
    }
}

impl Fold for ExpandShape {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_reshape::<CollapseShape>(rw, **self).into()
    }
}

/// Merges two reshapes of a contiguous memref into one, where one can do the work.
fn merge_reshapes(rw: &mut Rewriter, outer: Op) -> Option<bool> {
    let is_reshape = |op: &Op| op.is::<CollapseShape>(rw) || op.is::<ExpandShape>(rw);
    let inner = outer.operand(rw, 0).defining_op(rw).filter(is_reshape)?;
    let original =
        Some(inner.operand(rw, 0)).filter(|original| has_identity_layout(original.ty(rw)))?;
    let (from, to) = (shape_of(original.ty(rw)), shape_of(outer.result(rw, 0).ty(rw)));
    let (inner_groups, outer_groups) = (reassociation_of(rw, inner), reassociation_of(rw, outer));
    let expansion = outer.cast::<ExpandShape>(rw);
    let groups = match (inner.is::<ExpandShape>(rw), expansion.is_some()) {
        (false, false) => compose_reassociations(&inner_groups, &outer_groups),
        (true, true) => compose_reassociations(&outer_groups, &inner_groups),
        _ if from.contains(&DYNAMIC) || to.contains(&DYNAMIC) => return None,
        _ if from.len() >= to.len() => infer_reassociation(from, to)?,
        _ => infer_reassociation(to, from)?,
    };
    let merged = if from.len() >= to.len() {
        *CollapseShape::build(rw, original, &groups)?
    } else {
        let mut sizes: Vec<OpFoldResult> =
            to.iter().map(|&size| OpFoldResult::index(size)).collect();
        let given = expansion.map_or(Vec::new(), |expansion| expansion.sizes(rw));
        // A dimension that the type has as dynamic stays so, even where its size is a number.
        for (dim, size) in given.into_iter().enumerate().filter(|&(dim, _)| to[dim] == DYNAMIC) {
            sizes[dim] = arith::index_value(rw, size).into();
        }
        *ExpandShape::build(rw, original, &groups, &sizes)?
    };
    let merged = merged.result(rw, 0);
    Some(replace_with_cast(rw, outer, merged))
}

impl Canonicalize for CollapseShape {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let Some(uncast) = source_of_erasing_cast(rw, self.src(rw)) else {
            return merge_reshapes(rw, **self).is_some();
        };
        let groups = self.groups(rw);
        Self::build(rw, uncast, &groups).is_some_and(|collapsed| {
            let collapsed = collapsed.result(rw);
            replace_with_cast(rw, **self, collapsed)
        })
    }
}

impl Canonicalize for ExpandShape {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        merge_reshapes(rw, **self).is_some()
    }
}
