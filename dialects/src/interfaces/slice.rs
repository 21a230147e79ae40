//! Rectangular parts of tensors and memrefs, and the half-static lists that describe them.

use transform_ir::prelude::*;

/// Joins a static list with the operands that stand for its [`DYNAMIC`] entries.
pub(crate) fn mixed_list(statics: &[i64], dynamics: &[Value]) -> Vec<OpFoldResult> {
    OpFoldResult::join(statics, dynamics)
}

/// The inverse of [`mixed_list`]. A value stays an operand even when a constant defines it.
pub(crate) fn split_mixed_list(list: &[OpFoldResult]) -> (Vec<i64>, Vec<Value>) {
    OpFoldResult::split(list)
}

/// The numbers of a mixed list, with [`DYNAMIC`] for each value.
pub(crate) fn static_list(list: &[OpFoldResult]) -> Vec<i64> {
    list.iter().map(static_entry).collect()
}

fn static_entry(entry: &OpFoldResult) -> i64 {
    entry.static_entry()
}

/// Turns the values that are constants and pass `accept` into numbers. Returns whether any did.
pub(crate) fn fold_mixed_list(
    ir: &Ir,
    list: &mut [OpFoldResult],
    accept: impl Fn(i64) -> bool,
) -> bool {
    let mut changed = false;
    for entry in list {
        if let OpFoldResult::Value(value) = *entry
            && let Some(constant) = value.constant_int(ir)
            && constant != DYNAMIC
            && accept(constant)
        {
            *entry = OpFoldResult::index(constant);
            changed = true;
        }
    }
    changed
}

/// Whether two indices are the same value or equal constants.
pub(crate) fn same_index(ir: &Ir, a: OpFoldResult, b: OpFoldResult) -> bool {
    a == b || a.constant_int(ir).is_some_and(|constant| b.constant_int(ir) == Some(constant))
}

/// Whether two lists are equal entry by entry, in the sense of [`same_index`].
pub(crate) fn same_indices(ir: &Ir, a: &[OpFoldResult], b: &[OpFoldResult]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| same_index(ir, a, b))
}

/// Whether every entry of `list` is the constant `expected`.
pub(crate) fn all_equal_to(ir: &Ir, list: &[OpFoldResult], expected: i64) -> bool {
    list.iter().all(|entry| entry.constant_int(ir) == Some(expected))
}

/// The number of [`DYNAMIC`] entries.
pub fn count_dynamic(statics: &[i64]) -> usize {
    statics.iter().filter(|&&entry| entry == DYNAMIC).count()
}

/// Whether two shapes have the same rank and agree wherever both are static.
pub(crate) fn compatible_shapes(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

/// Whether a value can have both shaped types, as far as their shapes go.
pub(crate) fn may_have_same_shape(a: Type, b: Type) -> bool {
    a.shape().zip(b.shape()).is_none_or(|(a, b)| compatible_shapes(a, b))
}

/// Checks that the constants of a mixed list have `length` entries.
pub(crate) fn verify_length(
    ir: &Ir,
    op: Op,
    what: &str,
    length: usize,
    statics: &[i64],
) -> VerifyResult {
    let found = statics.len();
    ensure!(found == length, op, ir, "expected {length} {what} values, got {found}");
    Ok(())
}

/// Which dimensions of `full` must be dropped to get `reduced`, if dropping unit ones is enough.
///
/// Where there is a choice, the earliest dimensions are kept.
pub(crate) fn dropped_unit_dims(full: &[i64], reduced: &[i64]) -> Option<Vec<bool>> {
    let mut kept = reduced.iter().peekable();
    let dropped = full.iter().map(|size| match kept.next_if_eq(&size) {
        Some(_) => Some(false),
        None => (*size == 1).then_some(true),
    });
    dropped.collect::<Option<Vec<bool>>>().filter(|_| kept.next().is_none())
}

/// The elements at `offset + i * stride`, for `i` below `size`, along each dimension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slice {
    /// The first index along each dimension.
    pub offsets: Vec<OpFoldResult>,
    /// The number of elements along each dimension.
    pub sizes: Vec<OpFoldResult>,
    /// The distance between neighbours along each dimension.
    pub strides: Vec<OpFoldResult>,
}

impl Slice {
    /// A slice with unit strides.
    pub fn contiguous(offsets: Vec<OpFoldResult>, sizes: Vec<OpFoldResult>) -> Self {
        Self { strides: vec![OpFoldResult::index(1); sizes.len()], offsets, sizes }
    }

    /// A slice with unit strides that starts at the origin.
    pub fn from_origin(sizes: Vec<OpFoldResult>) -> Self {
        Self::contiguous(vec![OpFoldResult::index(0); sizes.len()], sizes)
    }

    /// The part that `op` reads or writes.
    ///
    /// # Panics
    /// If `op` is neither a [`SubsetExtraction`] nor a [`SubsetInsertion`].
    pub fn of(ir: &Ir, op: Op) -> Self {
        match op.interface::<dyn SubsetExtraction>(ir) {
            Some(extraction) => extraction.subset(ir),
            None => {
                op.interface::<dyn SubsetInsertion>(ir).expect("the op takes a slice").subset(ir)
            }
        }
    }

    fn lists(&self) -> [&[OpFoldResult]; 3] {
        [&self.offsets, &self.sizes, &self.strides]
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// The shape of the sliced part, before any rank reduction.
    pub fn shape(&self) -> Vec<i64> {
        static_list(&self.sizes)
    }

    /// For each dimension, whether a `part` of this type leaves it out; `None` if its sizes are others.
    pub fn dims_dropped_for(&self, part: Type) -> Option<Vec<bool>> {
        dropped_unit_dims(&self.shape(), part.shape()?)
    }

    /// Takes the sizes that `shape` knows. It lacks the `dropped` dimensions.
    pub(crate) fn adopt_static_sizes(&mut self, shape: &[i64], dropped: &[bool]) {
        let kept = self.sizes.iter_mut().zip(dropped).filter(|(_, dropped)| !**dropped);
        for ((size, _), &known) in kept.zip(shape).filter(|(_, known)| **known != DYNAMIC) {
            *size = OpFoldResult::index(known);
        }
    }

    /// Whether every stride is the constant one.
    pub fn has_unit_strides(&self, ir: &Ir) -> bool {
        all_equal_to(ir, &self.strides, 1)
    }

    /// Whether the slice is known to be all of something of the given shape.
    pub fn is_whole(&self, ir: &Ir, shape: &[i64]) -> bool {
        let sizes = self.sizes.iter().map(|size| size.constant_int(ir));
        all_equal_to(ir, &self.offsets, 0)
            && self.has_unit_strides(ir)
            && sizes.eq(shape.iter().map(|&size| Some(size)))
    }

    /// Whether both are known to select the same elements.
    pub fn is_same_as(&self, ir: &Ir, other: &Slice) -> bool {
        self.lists().into_iter().zip(other.lists()).all(|(a, b)| same_indices(ir, a, b))
    }

    /// The lowest and highest index along `dim`, if they are constants and the slice has any.
    fn constant_span(&self, ir: &Ir, dim: usize) -> Option<(i128, i128)> {
        let [offset, size, stride] =
            self.lists().map(|list| list.get(dim)?.constant_int(ir).map(i128::from));
        let (first, size) = (offset?, size.filter(|&size| size > 0)?);
        let last = first + (size - 1) * stride?;
        Some((first.min(last), first.max(last)))
    }

    /// Whether constants show that the two have no element in common.
    pub fn is_disjoint_from(&self, ir: &Ir, other: &Slice) -> bool {
        (0..self.rank()).any(|dim| {
            let spans = self.constant_span(ir, dim).zip(other.constant_span(ir, dim));
            spans.is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0)
        })
    }

    /// Sorts the positions of `slices`, which are of one whole, into groups such that two of different
    /// groups [are disjoint](Self::is_disjoint_from). That spares comparing all pairs.
    pub fn clusters(ir: &Ir, slices: &[&Slice]) -> Vec<Vec<usize>> {
        let mut clusters = vec![Vec::from_iter(0..slices.len())];
        for dim in 0..slices.first().map_or(0, |slice| slice.rank()) {
            let split = |cluster: Vec<usize>| {
                let span = |&member: &usize| Some((slices[member].constant_span(ir, dim)?, member));
                let Some(mut spans) = cluster.iter().map(span).collect::<Option<Vec<_>>>() else {
                    return vec![cluster];
                };
                spans.sort_unstable();
                let mut parts: Vec<Vec<usize>> = Vec::new();
                let mut reach = i128::MIN;
                for ((first, last), member) in spans {
                    match parts.last_mut() {
                        Some(part) if first <= reach => part.push(member),
                        _ => parts.push(vec![member]),
                    }
                    reach = reach.max(last);
                }
                parts
            };
            clusters = clusters.into_iter().flat_map(split).collect();
        }
        clusters
    }

    /// Turns constant operands into numbers where that is valid. Returns whether any changed.
    pub(crate) fn fold_constants(&mut self, ir: &Ir) -> bool {
        fold_mixed_list(ir, &mut self.offsets, |offset| offset >= 0)
            | fold_mixed_list(ir, &mut self.sizes, |size| size >= 0)
            | fold_mixed_list(ir, &mut self.strides, |stride| stride != 0)
    }

    /// Checks the static entries against `shape`, and describes the first that is outside it.
    pub(crate) fn check_in_bounds(&self, shape: &[i64]) -> Result<(), String> {
        let [offsets, sizes, strides] = self.lists().map(|list| list.iter().map(static_entry));
        let entries = offsets.zip(sizes).zip(strides).zip(shape);
        for (dim, (((offset, size), stride), &extent)) in entries.enumerate() {
            if extent == DYNAMIC || offset == DYNAMIC {
                continue;
            }
            if offset >= extent {
                return Err(format!("offset {dim} is out-of-bounds: {offset} >= {extent}"));
            }
            if size == DYNAMIC || stride == DYNAMIC {
                continue;
            }
            let last = i128::from(offset) + (i128::from(size) - 1) * i128::from(stride);
            if last >= i128::from(extent) {
                let problem = format!("runs out-of-bounds: {last} >= {extent}");
                return Err(format!("slice along dimension {dim} {problem}"));
            }
        }
        Ok(())
    }

    /// Checks the constants of the offsets, sizes and strides of `op`, and that they have these `lengths`.
    pub(crate) fn verify_lists(
        ir: &Ir,
        op: Op,
        lists: [&[i64]; 3],
        lengths: [usize; 3],
    ) -> VerifyResult {
        for (index, what) in ["offset", "size", "stride"].into_iter().enumerate() {
            verify_length(ir, op, what, lengths[index], lists[index])?;
        }
        for (what, list) in ["offsets", "sizes"].into_iter().zip(lists) {
            if let Some(bad) = list.iter().find(|&&entry| entry < 0 && entry != DYNAMIC) {
                return Err(
                    op.error(ir, format!("expected {what} to be non-negative, but got {bad}"))
                );
            }
        }
        Ok(())
    }
}

/// A slice-like op whose one result is a part of a tensor, or a view of a part of a memref.
#[op_interface]
pub trait SubsetExtraction {
    /// The operand that holds the whole.
    fn container(&self, ir: &Ir) -> Use;
    /// The part that is taken.
    fn subset(&self, ir: &Ir) -> Slice;
    /// For each dimension of the slice, whether the result leaves it out, as it may one of size one.
    fn dropped_dims(&self, ir: &Ir) -> Vec<bool> {
        let slice = self.subset(ir);
        let part = self.container(ir).owner(ir).result(ir, 0).ty(ir);
        slice.dims_dropped_for(part).unwrap_or_else(|| vec![false; slice.rank()])
    }
}

/// A slice-like op that overwrites a part of a tensor.
#[op_interface]
pub trait SubsetInsertion {
    /// The operand that holds the new contents of the part.
    fn inserted(&self, ir: &Ir) -> Use;
    /// The operand that holds the whole tensor.
    fn container(&self, ir: &Ir) -> Use;
    /// The part that is written.
    fn subset(&self, ir: &Ir) -> Slice;
}
