//! Folds and canonicalization of `tensor.expand_shape` and `tensor.collapse_shape`.

use transform_ir::prelude::*;

use super::{
    CollapseShape, ExpandShape, FromElements, Splat, more_static_source, replace_with_cast,
    resized_splat, shape_of,
};
use crate::arith;
use crate::reshape::{
    Regrouping, collapse_of_expansion, collapse_restores, collapsed_shape, compose_reassociations,
    expansion_of_collapse, expansion_restores,
};
use crate::slice::{compatible_shapes, static_list};

/// What `source` is as a tensor of type `ty`, if it has that type or is a constant.
fn fold_regrouping(
    ir: &Ir,
    source: Value,
    constant: Option<Attr>,
    ty: Type,
) -> Option<OpFoldResult> {
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let constant = constant.filter(|_| ty.has_static_shape())?;
    let listed = || constant.reshaped(ty);
    resized_splat(Some(constant), ty).or_else(listed).map(OpFoldResult::Attr)
}

impl Fold for ExpandShape {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let ty = self.expanded(rw).ty(rw);
        if let Some(first) = self.src(rw).defined_by::<CollapseShape>(rw)
            && first.src(rw).ty(rw) == ty
            && expansion_restores(shape_of(rw, first.src(rw)), &first.groups(rw), &self.groups(rw))
        {
            return first.src(rw).into();
        }
        fold_regrouping(rw, self.src(rw), constants[0], ty).into()
    }
}

impl Fold for CollapseShape {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let ty = self.collapsed(rw).ty(rw);
        if let Some(first) = self.src(rw).defined_by::<ExpandShape>(rw)
            && first.src(rw).ty(rw) == ty
            && collapse_restores(shape_of(rw, first.src(rw)), &first.groups(rw), &self.groups(rw))
        {
            return first.src(rw).into();
        }
        fold_regrouping(rw, self.src(rw), constants[0], ty).into()
    }
}

/// Replaces `op` with one reshape of `source`. Only an expansion asks for the `sizes` of the result.
fn regroup(
    rw: &mut Rewriter,
    op: Op,
    source: Value,
    regrouping: Regrouping,
    sizes: impl FnOnce(&mut Rewriter) -> Vec<OpFoldResult>,
) -> Matched {
    let reshaped = match regrouping {
        Regrouping::Nothing => source,
        Regrouping::Collapse(groups) => CollapseShape::build(rw, source, &groups).collapsed(rw),
        Regrouping::Expand(groups) => {
            let sizes = sizes(rw);
            ExpandShape::build(rw, source, &groups, &sizes).expanded(rw)
        }
    };
    replace_with_cast(rw, op, &[reshaped]);
    Ok(())
}

const NO_SINGLE_RESHAPE: &str = "no single reshape does the work of both";

/// Two expansions are one.
#[pattern(canonicalizes)]
fn merge_expansions(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let first = expand.src(rw).defined_by::<ExpandShape>(rw).ok_or("its source is no expansion")?;
    let groups = compose_reassociations(&expand.groups(rw), &first.groups(rw));
    regroup(rw, *expand, first.src(rw), Regrouping::Expand(groups), |rw| expand.sizes(rw))
}

/// An expansion of a collapse is one reshape, if the shapes show how the dimensions nest.
#[pattern(canonicalizes)]
fn merge_expansion_with_collapse(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let first =
        expand.src(rw).defined_by::<CollapseShape>(rw).ok_or("its source is no collapse")?;
    let (from, to) = (shape_of(rw, first.src(rw)), shape_of(rw, expand.expanded(rw)));
    let net = expansion_of_collapse((from, &first.groups(rw)), (to, &expand.groups(rw)));
    regroup(rw, *expand, first.src(rw), net.ok_or(NO_SINGLE_RESHAPE)?, |rw| expand.sizes(rw))
}

/// Where a cast hides a static size of the source, the constant sizes that it splits into become static.
#[pattern(canonicalizes)]
fn expand_before_cast(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let source = more_static_source(rw, expand.src(rw)).ok_or("its source hides no size")?;
    let known = shape_of(rw, source);
    let groups = expand.groups(rw);
    let mut sizes = expand.sizes(rw);
    for (group, _) in groups.iter().zip(known).filter(|(_, size)| **size != DYNAMIC) {
        for &dim in group {
            if let Some(size @ 0..) = sizes[dim].constant_int(rw) {
                sizes[dim] = OpFoldResult::index(size);
            }
        }
    }
    require!(sizes != expand.sizes(rw), "no size becomes static");
    let needed = collapsed_shape(&static_list(&sizes), &groups);
    require!(compatible_shapes(&needed, known), "the sizes contradict those of the source");
    regroup(rw, *expand, source, Regrouping::Expand(groups), |_| sizes)
}

/// Two collapses are one.
#[pattern(canonicalizes)]
fn merge_collapses(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    let first =
        collapse.src(rw).defined_by::<CollapseShape>(rw).ok_or("its source is no collapse")?;
    let groups = compose_reassociations(&first.groups(rw), &collapse.groups(rw));
    regroup(rw, *collapse, first.src(rw), Regrouping::Collapse(groups), |_| Vec::new())
}

/// A collapse of an expansion is one reshape, if the groups of one nest in those of the other.
#[pattern(canonicalizes)]
fn merge_collapse_with_expansion(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    let first =
        collapse.src(rw).defined_by::<ExpandShape>(rw).ok_or("its source is no expansion")?;
    let groups = collapse.groups(rw);
    let net = collapse_of_expansion(&first.groups(rw), &groups).ok_or(NO_SINGLE_RESHAPE)?;
    regroup(rw, *collapse, first.src(rw), net, |rw| {
        let sizes = first.sizes(rw);
        groups
            .iter()
            .map(|group| arith::index_product(rw, &sizes[group[0]..][..group.len()]))
            .collect()
    })
}

/// Collapses the source of a cast that forgets sizes.
#[pattern(canonicalizes)]
fn collapse_before_cast(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    let source = more_static_source(rw, collapse.src(rw)).ok_or("its source hides no size")?;
    regroup(rw, *collapse, source, Regrouping::Collapse(collapse.groups(rw)), |_| Vec::new())
}

/// Replaces `op`, which gives `source` the static type `ty`, with the op that lists or repeats the elements.
fn remake_in_shape(rw: &mut Rewriter, op: Op, source: Value, ty: Type) -> Matched {
    require!(ty.has_static_shape(), "the result has a dynamic size");
    let remade = if let Some(list) = source.defined_by::<FromElements>(rw) {
        let elements = list.elements(rw).to_vec();
        FromElements::create(rw, &elements, ty).tensor(rw)
    } else {
        let splat = source.defined_by::<Splat>(rw).ok_or("its source is not made of scalars")?;
        Splat::create(rw, splat.input(rw), &[], ty).aggregate(rw)
    };
    rw.replace_op(op, &[remade]);
    Ok(())
}

/// A tensor that is made of scalars can be made in the expanded shape at once.
#[pattern(canonicalizes)]
fn make_expanded(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    remake_in_shape(rw, *expand, expand.src(rw), expand.expanded(rw).ty(rw))
}

/// A tensor that is made of scalars can be made in the collapsed shape at once.
#[pattern(canonicalizes)]
fn make_collapsed(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    remake_in_shape(rw, *collapse, collapse.src(rw), collapse.collapsed(rw).ty(rw))
}
