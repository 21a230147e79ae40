//! The grouping of dimensions that `expand_shape` and `collapse_shape` ops share.

use std::cmp::Ordering;

use transform_ir::prelude::*;

use crate::slice::{compatible_shapes, count_dynamic};

/// For each dimension of a collapsed shape, the dimensions of the expanded shape that it merges.
pub type Reassociation = Vec<Vec<usize>>;

/// Reads the entries of an attribute such as `[[0, 1], [2]]`.
pub(crate) fn groups_in(entries: &[Attr]) -> Option<Reassociation> {
    let dim = |dim: &Attr| usize::try_from(dim.as_i64()?).ok();
    entries.iter().map(|group| group.as_array()?.iter().map(dim).collect()).collect()
}

/// The inverse of [`groups_in`].
pub(crate) fn group_attrs(groups: &[Vec<usize>]) -> Vec<Attr> {
    let group = |group: &Vec<usize>| {
        Attr::array(&group.iter().map(|&dim| Attr::i64(dim as i64)).collect::<Vec<_>>())
    };
    groups.iter().map(group).collect()
}

/// The shape that results from merging each group. A product that overflows is dynamic.
pub(crate) fn collapsed_shape(expanded: &[i64], groups: &[Vec<usize>]) -> Vec<i64> {
    let merge = |group: &Vec<usize>| {
        let mut sizes = group.iter().map(|&dim| expanded[dim]);
        sizes.try_fold(1i64, |all, size| all.checked_mul(size).filter(|_| size != DYNAMIC))
    };
    groups.iter().map(|group| merge(group).unwrap_or(DYNAMIC)).collect()
}

/// The grouping that collapses by `fine` and then by `coarse` in one step.
pub(crate) fn compose_reassociations(fine: &[Vec<usize>], coarse: &[Vec<usize>]) -> Reassociation {
    let merge = |group: &Vec<usize>| group.iter().flat_map(|&dim| &fine[dim]).copied().collect();
    coarse.iter().map(merge).collect()
}

/// A grouping that collapses one static shape into another, if there is one.
///
/// Unit dimensions join the group after them, or the last group.
pub(crate) fn infer_reassociation(expanded: &[i64], collapsed: &[i64]) -> Option<Reassociation> {
    let mut next = 0;
    let mut groups = Reassociation::new();
    for &wanted in collapsed {
        let (first, mut product) = (next, 1i64);
        while next == first || product != wanted {
            product = product.checked_mul(*expanded.get(next).filter(|&&size| size > 0)?)?;
            next += 1;
        }
        groups.push((first..next).collect());
    }
    if let Some(last) = groups.last_mut() {
        last.extend(next..expanded.len());
    }
    expanded[next..].iter().all(|&size| size == 1).then_some(groups)
}

/// Like [`infer_reassociation`], for shapes of as many elements, where `collapsed` may have one
/// dynamic size. That size is then whatever the static ones on both sides of it leave.
fn infer_around_dynamic(expanded: &[i64], collapsed: &[i64]) -> Option<Reassociation> {
    let Some(open) = collapsed.iter().position(|&size| size == DYNAMIC) else {
        return infer_reassociation(expanded, collapsed);
    };
    // Takes the fewest of `dims` whose sizes multiply to `wanted`.
    let take = |dims: &mut dyn Iterator<Item = usize>, wanted: i64| {
        let mut group = Vec::new();
        let mut product = 1i64;
        while group.is_empty() || product != wanted {
            let dim = dims.next().filter(|&dim| expanded[dim] > 0)?;
            product = product.checked_mul(expanded[dim])?;
            group.push(dim);
        }
        group.sort_unstable();
        Some(group)
    };
    let mut rest = 0..expanded.len();
    let before: Option<Reassociation> =
        collapsed[..open].iter().map(|&size| take(&mut rest, size)).collect();
    let after: Option<Reassociation> = collapsed[open + 1..]
        .iter()
        .rev()
        .map(|&size| take(&mut rest.by_ref().rev(), size))
        .collect();
    let mut groups = before.filter(|_| expanded[rest.clone()].contains(&DYNAMIC))?;
    groups.push(rest.collect());
    groups.extend(after?.into_iter().rev());
    Some(groups)
}

/// One reshape that does the work of two.
pub(crate) enum Regrouping {
    Collapse(Reassociation),
    Expand(Reassociation),
    /// The second undoes the first.
    Nothing,
}

/// What expanding by `split` and then collapsing by `merged` comes to, if no two groups straddle.
pub(crate) fn collapse_of_expansion(
    split: &[Vec<usize>],
    merged: &[Vec<usize>],
) -> Option<Regrouping> {
    // For each of the `coarse` groups, the positions of the `fine` ones that make it up.
    let nest = |fine: &[Vec<usize>], coarse: &[Vec<usize>]| {
        let mut start = 0;
        let parts = |group: &Vec<usize>| {
            let count = 1 + fine[start..].iter().position(|part| part.last() == group.last())?;
            start += count;
            Some((start - count..start).collect())
        };
        coarse.iter().map(parts).collect::<Option<Reassociation>>()
    };
    match split.len().cmp(&merged.len()) {
        Ordering::Greater => nest(split, merged).map(Regrouping::Collapse),
        Ordering::Less => nest(merged, split).map(Regrouping::Expand),
        Ordering::Equal => (split == merged).then_some(Regrouping::Nothing),
    }
}

/// What collapsing the shape `from` by `merged` and then expanding it by `split` to `to` comes to.
pub(crate) fn expansion_of_collapse(
    (from, merged): (&[i64], &[Vec<usize>]),
    (to, split): (&[i64], &[Vec<usize>]),
) -> Option<Regrouping> {
    let collapse =
        |wide: &[i64], wide_groups: &[Vec<usize>], narrow: &[i64], narrow_groups: &[Vec<usize>]| {
            if wide_groups.is_empty() {
                return infer_reassociation(wide, narrow);
            }
            let mut groups = Reassociation::new();
            for (wide_dims, narrow_dims) in wide_groups.iter().zip(narrow_groups) {
                let sizes = |shape: &[i64], dims: &[usize]| shape[dims[0]..][..dims.len()].to_vec();
                let within =
                    infer_around_dynamic(&sizes(wide, wide_dims), &sizes(narrow, narrow_dims))?;
                groups.extend(
                    within.iter().map(|group| group.iter().map(|&dim| wide_dims[dim]).collect()),
                );
            }
            Some(groups)
        };
    match from.len().cmp(&to.len()) {
        Ordering::Greater => collapse(from, merged, to, split).map(Regrouping::Collapse),
        Ordering::Less => collapse(to, split, from, merged).map(Regrouping::Expand),
        Ordering::Equal => None,
    }
}

/// Whether a value of this shape can have only one shape with a given number of elements.
pub(crate) fn is_fixed_by_count(shape: &[i64]) -> bool {
    count_dynamic(shape) == 0 || (count_dynamic(shape) == 1 && !shape.contains(&0))
}

/// Whether a collapse by `merged` after an expansion by `split` restores a value of the type's `shape`.
pub(crate) fn collapse_restores(
    shape: &[i64],
    split: &[Vec<usize>],
    merged: &[Vec<usize>],
) -> bool {
    is_fixed_by_count(shape) || split == merged
}

/// The same for an expansion after a collapse. Two dynamic sizes in one group could be split in
/// another way than they were merged.
pub(crate) fn expansion_restores(
    shape: &[i64],
    merged: &[Vec<usize>],
    split: &[Vec<usize>],
) -> bool {
    let has_one_split = |group: &Vec<usize>| is_fixed_by_count(&shape[group[0]..][..group.len()]);
    is_fixed_by_count(shape) || (split == merged && split.iter().all(has_one_split))
}

/// Checks the `reassociation` attribute of `op` against the two ranked types that it relates.
pub(crate) fn verify_reshape(
    ir: &Ir,
    op: Op,
    reassociation: &[Attr],
    expanded: Type,
    collapsed: Type,
) -> Result<Reassociation, Diagnostic> {
    let (Some(wide), Some(narrow)) = (expanded.shape(), collapsed.shape()) else {
        return Err(op.error(ir, "expects ranked types"));
    };
    let Some(groups) = groups_in(reassociation) else {
        return Err(op.error(ir, "expects 'reassociation' to be an array of arrays of dimensions"));
    };
    ensure!(
        wide.len() >= narrow.len(),
        op,
        ir,
        "expected the expanded type, {expanded}, to have at least the rank of {collapsed}"
    );
    let (rank, count) = (narrow.len(), groups.len());
    ensure!(
        rank == count,
        op,
        ir,
        "expected collapsed rank ({rank}) to equal the number of reassociation maps ({count})"
    );
    ensure!(!groups.iter().any(Vec::is_empty), op, ir, "reassociation indices must not be empty");
    if groups.is_empty() {
        let all_unit = wide.iter().all(|&size| size == 1 || size == DYNAMIC);
        ensure!(all_unit, op, ir, "can only reshape to or from rank 0 when all sizes are 1");
    } else {
        let in_order = groups.iter().flatten().copied().eq(0..wide.len());
        ensure!(in_order, op, ir, "expected reassociation to list each dimension once, in order");
    }
    for (dim, (merged, &size)) in collapsed_shape(wide, &groups).into_iter().zip(narrow).enumerate()
    {
        if merged != size {
            let wanted = match merged {
                DYNAMIC => "dynamic, as part of its group is".to_owned(),
                _ => format!("static value of {merged}"),
            };
            return Err(
                op.error(ir, format!("expected dimension {dim} of collapsed type to be {wanted}"))
            );
        }
    }
    Ok(groups)
}

/// Checks the `output_shape` of an expansion against the shape of its result.
pub(crate) fn verify_output_shape(
    ir: &Ir,
    op: Op,
    result: &[i64],
    statics: &[i64],
) -> VerifyResult {
    let (rank, found) = (result.len(), statics.len());
    ensure!(
        rank == found,
        op,
        ir,
        "expected number of static shape dims to be equal to the output rank ({rank}) but found \
         {found} inputs instead"
    );
    ensure!(compatible_shapes(result, statics), op, ir, "output_shape contradicts the result type");
    Ok(())
}

/// Whether `dims` holds each of `0..dims.len()` once.
pub fn is_permutation(dims: &[i64]) -> bool {
    are_distinct_dims(dims, dims.len())
}

/// Whether `dims` are dimensions of something of rank `rank`, none of them repeated.
pub(crate) fn are_distinct_dims(dims: &[i64], rank: usize) -> bool {
    let mut seen = vec![false; rank];
    dims.iter().all(|&dim| {
        let slot = usize::try_from(dim).ok().and_then(|dim| seen.get_mut(dim));
        slot.is_some_and(|seen| !std::mem::replace(seen, true))
    })
}

/// Entry `i` of the result is `items[permutation[i]]`. Items past the permutation stay in place.
pub(crate) fn permute<T: Copy>(items: &[T], permutation: &[i64]) -> Vec<T> {
    let moved = permutation.iter().map(|&from| items[from as usize]);
    moved.chain(items[permutation.len()..].iter().copied()).collect()
}

/// The permutation that undoes `permutation`.
pub(crate) fn invert_permutation(permutation: &[i64]) -> Vec<i64> {
    let mut inverse = vec![0; permutation.len()];
    for (to, &from) in permutation.iter().enumerate() {
        inverse[from as usize] = to as i64;
    }
    inverse
}
