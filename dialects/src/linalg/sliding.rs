//! The subscripts with which a convolution slides a window over its image.

use transform_ir::prelude::*;

use super::{IteratorType, Structured};

/// A subscript `position * stride + tap * dilation` of the image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    /// The parallel loop that moves the window.
    pub(crate) position: usize,
    /// The reduction loop within the window.
    pub(crate) tap: usize,
    pub(crate) stride: i64,
    pub(crate) dilation: i64,
}

/// The windows of `op`, in the order of the dimensions of its first operand.
pub(crate) fn windows(op: &Structured) -> Vec<Window> {
    let term = |term: AffineExpr| match term.kind() {
        AffineExprKind::Mul(counter, factor) => {
            counter.as_dim().zip(factor.as_constant().filter(|&factor| factor > 0))
        }
        _ => Some((term.as_dim()?, 1)),
    };
    let window = |subscript: &AffineExpr| {
        let AffineExprKind::Add(lhs, rhs) = subscript.kind() else { return None };
        let terms = [term(lhs)?, term(rhs)?];
        let of_kind = |kind| terms.into_iter().find(|&(it, _)| op.iterator_types()[it] == kind);
        let (position, stride) = of_kind(IteratorType::Parallel)?;
        let (tap, dilation) = of_kind(IteratorType::Reduction)?;
        Some(Window { position, tap, stride, dilation })
    };
    let subscripts = op.indexing_maps().first().map_or(&[][..], |image| image.results());
    subscripts.iter().filter_map(window).collect()
}
