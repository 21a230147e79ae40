//! Folds and canonicalization of `memref.expand_shape` and `memref.collapse_shape`.

use transform_ir::prelude::*;

use super::types::{has_identity_layout, shape_of};
use super::{Cast, CollapseShape, ExpandShape, replace_with_cast, source_of_erasing_cast};
use crate::arith;
use crate::reshape::{
    Regrouping, collapse_of_expansion, collapse_restores, collapsed_shape, compose_reassociations,
    expansion_of_collapse, expansion_restores,
};
use crate::slice::{fold_mixed_list, static_list};

impl Fold for CollapseShape {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.src(rw), self.result(rw).ty(rw));
        if let Some(first) = source.defined_by::<ExpandShape>(rw)
            && first.src(rw).ty(rw) == ty
            && collapse_restores(shape_of(ty), &first.groups(rw), &self.groups(rw))
        {
            return first.src(rw).into();
        }
        (source.ty(rw) == ty).then_some(source).into()
    }
}

impl Fold for ExpandShape {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.src(rw), self.result(rw).ty(rw));
        if let Some(first) = source.defined_by::<CollapseShape>(rw)
            && first.src(rw).ty(rw) == ty
            && expansion_restores(shape_of(ty), &first.groups(rw), &self.groups(rw))
        {
            return first.src(rw).into();
        }
        (source.ty(rw) == ty).then_some(source).into()
    }
}

/// The sizes of `expand`, with a value wherever its type is dynamic, so that a new op gets that type.
fn sizes_as_typed(rw: &mut Rewriter, expand: ExpandShape) -> Vec<OpFoldResult> {
    let size = |(given, &typed): (OpFoldResult, &i64), rw: &mut Rewriter| match typed {
        DYNAMIC => arith::index_value(rw, given).into(),
        _ => OpFoldResult::index(typed),
    };
    let shape = shape_of(expand.result(rw).ty(rw));
    expand.sizes(rw).into_iter().zip(shape).map(|entry| size(entry, rw)).collect()
}

/// Replaces `op` with one reshape of `source`. Only an expansion asks for the `sizes` of the result.
fn regroup(
    rw: &mut Rewriter,
    op: Op,
    source: Value,
    regrouping: Regrouping,
    sizes: impl FnOnce(&mut Rewriter) -> Vec<OpFoldResult>,
) -> Matched {
    // With any other layout, the strides of the result could depend on the way taken.
    require!(has_identity_layout(source.ty(rw)), "the buffer is not contiguous");
    let reshaped = match regrouping {
        Regrouping::Nothing => Some(source),
        Regrouping::Collapse(groups) => {
            CollapseShape::build(rw, source, &groups).map(|it| it.result(rw))
        }
        Regrouping::Expand(groups) => {
            let sizes = sizes(rw);
            ExpandShape::build(rw, source, &groups, &sizes).map(|it| it.result(rw))
        }
    };
    replace_with_cast(rw, op, reshaped.expect("a contiguous buffer can take any grouping"))
}

const NO_SINGLE_RESHAPE: &str = "no single reshape does the work of both";

/// Collapses the source of a cast that only forgets static facts.
#[pattern(canonicalizes)]
fn collapse_view_before_cast(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    let source = source_of_erasing_cast(rw, collapse.src(rw)).ok_or("its source hides nothing")?;
    let precise = CollapseShape::build(rw, source, &collapse.groups(rw));
    let precise = precise.ok_or("the hidden strides are not contiguous")?;
    replace_with_cast(rw, collapse, precise.result(rw))
}

/// Two collapses are one.
#[pattern(canonicalizes)]
fn merge_collapsed_views(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    let first =
        collapse.src(rw).defined_by::<CollapseShape>(rw).ok_or("its source is no collapse")?;
    let groups = compose_reassociations(&first.groups(rw), &collapse.groups(rw));
    regroup(rw, *collapse, first.src(rw), Regrouping::Collapse(groups), |_| Vec::new())
}

/// A collapse of an expansion is one reshape, if the groups of one nest in those of the other.
#[pattern(canonicalizes)]
fn merge_collapse_with_expanded_view(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    let first =
        collapse.src(rw).defined_by::<ExpandShape>(rw).ok_or("its source is no expansion")?;
    let groups = collapse.groups(rw);
    let net = collapse_of_expansion(&first.groups(rw), &groups).ok_or(NO_SINGLE_RESHAPE)?;
    regroup(rw, *collapse, first.src(rw), net, |rw| {
        let sizes = sizes_as_typed(rw, first);
        groups
            .iter()
            .map(|group| arith::index_product(rw, &sizes[group[0]..][..group.len()]))
            .collect()
    })
}

/// Two expansions are one.
#[pattern(canonicalizes)]
fn merge_expanded_views(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let first = expand.src(rw).defined_by::<ExpandShape>(rw).ok_or("its source is no expansion")?;
    let groups = compose_reassociations(&expand.groups(rw), &first.groups(rw));
    regroup(rw, *expand, first.src(rw), Regrouping::Expand(groups), |rw| sizes_as_typed(rw, expand))
}

/// An expansion of a collapse is one reshape, if the shapes show how the dimensions nest.
#[pattern(canonicalizes)]
fn merge_expansion_with_collapsed_view(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let first =
        expand.src(rw).defined_by::<CollapseShape>(rw).ok_or("its source is no collapse")?;
    let (from, to) = (shape_of(first.src(rw).ty(rw)), shape_of(expand.result(rw).ty(rw)));
    let net = expansion_of_collapse((from, &first.groups(rw)), (to, &expand.groups(rw)));
    regroup(rw, *expand, first.src(rw), net.ok_or(NO_SINGLE_RESHAPE)?, |rw| {
        sizes_as_typed(rw, expand)
    })
}

/// Expands the source of a cast that only forgets static facts, if the constant sizes account for them.
#[pattern(canonicalizes)]
fn expand_view_before_cast(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let source = source_of_erasing_cast(rw, expand.src(rw)).ok_or("its source hides nothing")?;
    let groups = expand.groups(rw);
    let mut sizes = expand.sizes(rw);
    fold_mixed_list(rw, &mut sizes, |size| size >= 0);
    let shape = static_list(&sizes);
    let is_as_static = collapsed_shape(&shape, &groups) == shape_of(source.ty(rw));
    require!(is_as_static, "the sizes do not give the static shape of the source");
    let ty = ExpandShape::infer_type(source.ty(rw), &groups, &shape);
    let fits = ty.is_some_and(|ty| Cast::are_compatible(ty, expand.result(rw).ty(rw)));
    require!(fits, "the sizes contradict the type of the result");
    let precise =
        ExpandShape::build(rw, source, &groups, &sizes).ok_or("the source has no strides")?;
    replace_with_cast(rw, expand, precise.result(rw))
}
