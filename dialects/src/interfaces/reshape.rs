//! The grouping of dimensions that `expand_shape` and `collapse_shape` ops share.

use transform_ir::prelude::*;

use crate::slice::{compatible_shapes, verify_mixed_list};

/// For each dimension of a collapsed shape, the dimensions of the expanded shape that it merges.
pub type Reassociation = Vec<Vec<usize>>;

/// Reads an attribute such as `[[0, 1], [2]]`.
pub(crate) fn reassociation_from_attr(attr: Attr) -> Option<Reassociation> {
    let dim = |dim: &Attr| usize::try_from(dim.as_i64()?).ok();
    attr.as_array()?.iter().map(|group| group.as_array()?.iter().map(dim).collect()).collect()
}

/// The inverse of [`reassociation_from_attr`].
pub(crate) fn reassociation_to_attr(groups: &[Vec<usize>]) -> Attr {
    let group = |group: &Vec<usize>| {
        Attr::array(&group.iter().map(|&dim| Attr::i64(dim as i64)).collect::<Vec<_>>())
    };
    Attr::array(&groups.iter().map(group).collect::<Vec<_>>())
}

/// The `reassociation` attribute of a verified op.
pub(crate) fn reassociation_of(ir: &Ir, op: Op) -> Reassociation {
    op.attr(ir, "reassociation").and_then(reassociation_from_attr).unwrap_or_default()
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

/// Checks the `reassociation` attribute of `op` against the two ranked types that it relates.
pub(crate) fn verify_reshape(
    ir: &Ir,
    op: Op,
    expanded: Type,
    collapsed: Type,
) -> Result<Reassociation, Diagnostic> {
    let (Some(wide), Some(narrow)) = (expanded.shape(), collapsed.shape()) else {
        return Err(op.error(ir, "expects ranked types"));
    };
    let Some(groups) = op.attr(ir, "reassociation").and_then(reassociation_from_attr) else {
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
    num_operands: usize,
) -> VerifyResult {
    let (rank, found) = (result.len(), statics.len());
    ensure!(
        rank == found,
        op,
        ir,
        "expected number of static shape dims to be equal to the output rank ({rank}) but found \
         {found} inputs instead"
    );
    verify_mixed_list(ir, op, "output_shape", rank, statics, num_operands)?;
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
