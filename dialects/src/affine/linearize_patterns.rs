//! Canonicalization of `affine.linearize_index` and `affine.delinearize_index`.

use transform_ir::prelude::*;

use super::linearize::{fold_basis, inner_extents};
use super::{DelinearizeIndex, LinearizeIndex, apply_folded};
use crate::arith;
use crate::slice::same_index;

/// More digits of two or more values each than this do not fit one index.
const MAX_MERGED_DIGITS: usize = 64;

/// The product of extents that are all positive constants.
fn product(extents: &[OpFoldResult], ir: &Ir) -> Option<i64> {
    let positive = |extent: &OpFoldResult| extent.constant_int(ir).filter(|&extent| extent > 0);
    extents.iter().try_fold(1, |product: i64, extent| product.checked_mul(positive(extent)?))
}

/// Whether each digit's extent is the constant 1.
fn unit_digits(basis: &[OpFoldResult], digits: usize, ir: &Ir) -> Vec<bool> {
    let unbounded = std::iter::repeat_n(false, digits - basis.len());
    unbounded.chain(basis.iter().map(|extent| extent.constant_int(ir) == Some(1))).collect()
}

/// The items whose flag is not set. The flags are aligned with the end of the items.
fn without<T: Copy>(items: &[T], dropped: &[bool]) -> Vec<T> {
    let flags = &dropped[dropped.len() - items.len()..];
    items.iter().zip(flags).filter(|(_, dropped)| !**dropped).map(|(&item, _)| item).collect()
}

/// The op that joined the index which `split` reads, if its digits are known to be within their extents.
fn disjoint_source(ir: &Ir, split: DelinearizeIndex) -> Result<LinearizeIndex, Refusal> {
    let join =
        split.linear_index(ir).defined_by::<LinearizeIndex>(ir).ok_or("its index is not joined")?;
    require!(join.disjoint(ir).0, "a joined digit may carry into the next");
    Ok(join)
}

/// Splitting an index as it was joined gives back the digits.
#[pattern(canonicalizes)]
fn cancel_join(split: DelinearizeIndex, rw: &mut Rewriter) -> Matched {
    let join = disjoint_source(rw, split)?;
    let count = split.results(rw).len();
    let digits = join.multi_index(rw).to_vec();
    let is_alike = digits.len() == count
        && inner_extents(&join.basis(rw), count) == inner_extents(&split.basis(rw), count);
    require!(is_alike, "the two have different digits");
    rw.replace_op(split, &digits);
    Ok(())
}

/// Where the last digits of a split together are the last digit that was joined, splits just that.
///
/// ```text
/// split(join [a, b] by (6, 32)) into (2, 3, 8, 4)
///   becomes
/// split(a) into (2, 3), split(b) into (8, 4)
/// ```
#[pattern(canonicalizes)]
fn cancel_last_digit(split: DelinearizeIndex, rw: &mut Rewriter) -> Matched {
    let join = disjoint_source(rw, split)?;
    let mut digits = join.multi_index(rw).to_vec();
    let mut joined_basis = join.basis(rw);
    let last = digits.pop().zip(joined_basis.pop()).filter(|_| !digits.is_empty());
    let (digit, extent) = last.ok_or("only one digit is joined")?;

    let count = split.results(rw).len();
    let mut basis = split.basis(rw);
    let extents = inner_extents(&basis, count);
    let spans_digit = |&length: &usize| match &extents[extents.len() - length..] {
        &[only] => same_index(rw, only, extent),
        several => product(several, rw).is_some_and(|it| extent.constant_int(rw) == Some(it)),
    };
    let length = (1..=extents.len().min(MAX_MERGED_DIGITS)).find(spans_digit);
    let length = length.ok_or("no run of last digits spans the last one joined")?;

    let last_basis = basis.split_off(basis.len() - length);
    let rest = LinearizeIndex::build(rw, &digits, &joined_basis, true).linear_index(rw);
    let first = DelinearizeIndex::build(rw, rest, &basis, count - length);
    let last = DelinearizeIndex::build(rw, digit, &last_basis, length);
    let results: Vec<Value> = first.results(rw).chain(last.results(rw)).collect();
    rw.replace_op(split, &results);
    Ok(())
}

/// A digit of extent one is zero. Other constant extents move into the attribute.
#[pattern(canonicalizes)]
fn simplify_split_basis(split: DelinearizeIndex, rw: &mut Rewriter) -> Matched {
    let count = split.results(rw).len();
    let basis = split.basis(rw);
    let is_unit = unit_digits(&basis, count, rw);
    let kept = fold_basis(&without(&basis, &is_unit), rw);
    require!(kept != basis, "no extent is one, or a constant operand");
    let mut digits = match count - (basis.len() - kept.len()) {
        0 => Vec::new(),
        remaining => DelinearizeIndex::build(rw, split.linear_index(rw), &kept, remaining)
            .results(rw)
            .to_vec(),
    };
    let zero = arith::constant_index(rw, 0);
    for position in (0..count).filter(|&position| is_unit[position]) {
        digits.insert(position, zero);
    }
    rw.replace_op(split, &digits);
    Ok(())
}

/// Drops a leading zero, and the digits of extent one that have to be zero. Other constant extents move
/// into the attribute.
#[pattern(canonicalizes)]
fn simplify_joined_basis(join: LinearizeIndex, rw: &mut Rewriter) -> Matched {
    let digits = join.multi_index(rw).to_vec();
    let basis = join.basis(rw);
    let disjoint = join.disjoint(rw).0;
    let mut is_dropped = unit_digits(&basis, digits.len(), rw);
    for (is_dropped, digit) in is_dropped.iter_mut().zip(&digits) {
        *is_dropped &= disjoint || digit.constant_int(rw) == Some(0);
    }
    if digits.len() > 1 && digits[0].constant_int(rw) == Some(0) {
        is_dropped[0] = true;
    }
    let kept = fold_basis(&without(&basis, &is_dropped), rw);
    require!(kept != basis || is_dropped.contains(&true), "every digit counts");
    let simpler = LinearizeIndex::build(rw, &without(&digits, &is_dropped), &kept, disjoint);
    rw.replace_op_with(join, simpler);
    Ok(())
}

/// The extent of each of `count` digits. The first may have none.
fn padded(basis: Vec<OpFoldResult>, count: usize) -> Vec<Option<OpFoldResult>> {
    std::iter::repeat_n(None, count - basis.len()).chain(basis.into_iter().map(Some)).collect()
}

/// The product of `extents`, unless the first is open.
fn merged_extent(rw: &mut Rewriter, extents: &[Option<OpFoldResult>]) -> Option<OpFoldResult> {
    let extents: Vec<OpFoldResult> = extents.iter().copied().collect::<Option<_>>()?;
    let product = (0..extents.len()).map(AffineExpr::symbol).reduce(|a, b| a * b)?;
    Some(apply_folded(rw, AffineMap::new(0, extents.len(), &[product]), &extents))
}

/// Neighbouring digits that a join takes from one split, in order and with the same extents.
struct Run {
    split: DelinearizeIndex,
    start_in_join: usize,
    start_in_split: usize,
    length: usize,
}

impl Run {
    /// The run of at least two digits that starts at digit `start` of `join`, whose extents are `joined`.
    fn at(
        ir: &Ir,
        join: LinearizeIndex,
        joined: &[Option<OpFoldResult>],
        start: usize,
    ) -> Option<Run> {
        let digits = &join.multi_index(ir)[start..];
        let ValueOwner::Result(op, start_in_split) = digits[0].owner(ir) else { return None };
        let split = op.cast::<DelinearizeIndex>(ir)?;
        let extents = padded(split.basis(ir), split.results(ir).len());
        // The extent of a first digit changes no result, and `disjoint` vouches for one that is open.
        let is_free =
            start_in_split == 0 && (start == 0 || (join.disjoint(ir).0 && extents[0].is_none()));
        let continues = |&step: &usize| {
            split.results(ir).get(start_in_split + step) == Some(digits[step])
                && (extents[start_in_split + step] == joined[start + step]
                    || (step == 0 && is_free))
        };
        let length = (0..digits.len().min(MAX_MERGED_DIGITS)).take_while(continues).count();
        let constants =
            joined[start..][..length].iter().flatten().filter(|it| it.as_value().is_none());
        // The merged extent has to be one that an op can state.
        product(&constants.copied().collect::<Vec<_>>(), ir)?;
        (length > 1).then_some(Run { split, start_in_join: start, start_in_split, length })
    }
}

/// Digits that are split only to be joined again are never split.
///
/// ```text
/// %a, %b, %c = split %i into (3, 4, 8);   join [%a, %b, %x] by (3, 4, 16)
///   becomes
/// %ab, %c = split %i into (12, 8);        join [%ab, %x] by (12, 16)
/// ```
#[pattern(canonicalizes)]
fn rejoin_digits(join: LinearizeIndex, rw: &mut Rewriter) -> Matched {
    let mut digits = join.multi_index(rw).to_vec();
    let mut joined = padded(join.basis(rw), digits.len());
    let run = (0..digits.len()).find_map(|start| Run::at(rw, join, &joined, start));
    let Run { split, start_in_join, start_in_split, length } =
        run.ok_or("no two neighbouring digits were split from each other")?;
    let in_join = start_in_join..start_in_join + length;
    let in_split = start_in_split..start_in_split + length;
    let count = split.results(rw).len();
    let mut extents = padded(split.basis(rw), count);

    // Only the first extent can differ between the two. One that is computed may not exist yet at the split.
    let first = joined[start_in_join];
    let is_shared =
        first == extents[start_in_split] || first.is_none_or(|it| it.as_value().is_none());
    if is_shared {
        extents[start_in_split] = first;
    }
    let stated =
        |extents: &[Option<OpFoldResult>]| extents.iter().flatten().copied().collect::<Vec<_>>();
    let mut shared_extent = None;
    let digit = if length == count {
        split.linear_index(rw)
    } else {
        let (digit, parts) = rw.at(InsertPoint::Before(*split), |rw| {
            let fine = stated(&extents[in_split.clone()]);
            let merged = merged_extent(rw, &extents[in_split.clone()]);
            shared_extent = merged.filter(|_| is_shared);
            extents.splice(in_split, [merged]);
            let coarse = DelinearizeIndex::build(
                rw,
                split.linear_index(rw),
                &stated(&extents),
                extents.len(),
            );
            let mut parts = coarse.results(rw).to_vec();
            let digit = parts[start_in_split];
            let rest = DelinearizeIndex::build(rw, digit, &fine, length);
            parts.splice(start_in_split..=start_in_split, rest.results(rw));
            (digit, parts)
        });
        // The join's other digits, and its extents, may come from the same split.
        rw.replace_op(split, &parts);
        digits = join.multi_index(rw).to_vec();
        joined = padded(join.basis(rw), digits.len());
        digit
    };
    let merged = shared_extent.or_else(|| merged_extent(rw, &joined[in_join.clone()]));
    digits.splice(in_join.clone(), [digit]);
    joined.splice(in_join, [merged]);
    let simpler = LinearizeIndex::build(rw, &digits, &stated(&joined), join.disjoint(rw).0);
    rw.replace_op_with(join, simpler);
    Ok(())
}
