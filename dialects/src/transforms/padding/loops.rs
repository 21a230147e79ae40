//! Padding the loops of a structured op to given trip counts, which need not be constants.
//!
//! ```text
//! out[i] += in[i + k] * w[k]      for i in 0..14, k in 0..3, with i padded to 16
//!   takes      pad(out): 16, pad(in): 18 and w
//! ```

use transform_ir::prelude::*;

use super::rebuild::{self, Padded, Plan};
use crate::analysis::bounds;
use crate::linalg::Structured;
use crate::tiling::{self, index};
use crate::transforms::assemble;

/// How to [pad the loops](pad_loops) of an op.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoopPadding {
    /// The new trip count of each loop. One whose size is zero or missing stays as it is, and so does
    /// one that turns out to be longer at run time.
    pub sizes: Vec<OpFoldResult>,
    /// Rounds each trip count up to a multiple of its size.
    pub to_multiples: bool,
    /// The padding value of each operand, which is used if it keeps the results. The default is zero.
    pub values: Vec<Attr>,
}

impl LoopPadding {
    /// Pads each loop to its size.
    pub fn to_sizes(sizes: &[OpFoldResult]) -> Self {
        Self { sizes: sizes.to_vec(), ..Self::default() }
    }
}

/// Replaces `op` with one whose loops are longer, on padded operands, and slices of its results.
///
/// # Errors
/// If the op is not on tensors, or a loop is known to be longer than its size.
pub fn pad_loops(
    rw: &mut Rewriter,
    op: &Structured,
    padding: &LoopPadding,
) -> Result<Padded, Refusal> {
    assemble::require_tensors(rw, op)?;
    rebuild::check_values(rw, op, &padding.values)?;
    padding.sizes.iter().try_for_each(|&size| tiling::check_size(rw, op.op(), size))?;
    assemble::rewrite_at(rw, op.op(), |rw| {
        let mut extents = op.extents(rw);
        let mut grown = Vec::new();
        for (dim, (extent, &size)) in extents.iter_mut().zip(&padding.sizes).enumerate() {
            if size.constant_int(rw) == Some(0) {
                continue;
            }
            let old = *extent;
            *extent = new_extent(rw, old, size, padding.to_multiples)?;
            if !bounds::are_equal(rw, old, *extent) {
                grown.push(dim);
            }
        }
        let plan = Plan { grown, wanted: &padding.values, nofold: &[] };
        let new_sizes = |rw: &mut Rewriter, position: usize| {
            let operand = op.operand(rw, position);
            let mut sizes = Vec::new();
            for (dim, &subscript) in op.indexing_maps()[position].results().iter().enumerate() {
                sizes.push(match subscript.as_dim() {
                    Some(loop_dim) => Some(extents[loop_dim]),
                    None if plan.grown.iter().any(|&it| subscript.uses_dim(it)) => {
                        let reach = rebuild::reach(rw, subscript, &extents)?;
                        Some(rebuild::not_below(rw, reach, operand, dim))
                    }
                    None => None,
                });
            }
            Ok(Some(sizes))
        };
        let (padded, results) = rebuild::rebuild(rw, op, &plan, new_sizes)?;
        rw.replace_op(op.op(), &results);
        Ok(padded)
    })
}

fn new_extent(
    rw: &mut Rewriter,
    old: OpFoldResult,
    size: OpFoldResult,
    to_multiple: bool,
) -> Result<OpFoldResult, Refusal> {
    let size = size.constant_int(rw).map_or(size, OpFoldResult::index);
    if to_multiple {
        // A tile of at most that size is padded to all of it, which keeps the size static.
        let is_one_tile = old.constant_int(rw).is_none()
            && size.constant_int(rw).is_some_and(|it| bounds::upper_bound(rw, old) == Some(it));
        if is_one_tile {
            return Ok(size);
        }
        let multiple = index::at_least(rw, size, 1);
        return Ok(rebuild::round_up(rw, old, multiple));
    }
    if bounds::is_at_most(rw, old, size) {
        return Ok(size);
    }
    require!(!bounds::has_gap(rw, size, old, 1), "a loop is longer than the size to pad it to");
    Ok(index::max(rw, old, size))
}
