//! Ops that reach into a buffer or tensor at subscripts that are their operands.

use transform_ir::prelude::*;

/// A run of neighbouring elements that an access touches along one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The dimension.
    pub dim: usize,
    /// The number of elements, or [`DYNAMIC`] if it is known only at run time.
    pub length: i64,
    /// Whether the op skips the elements that lie past the end of the dimension.
    pub is_clipped: bool,
}

/// An op that can be pointed at the same elements through another buffer or tensor.
/// [`views`](crate::views) and [`slices`](crate::slices) fold views and slices into such ops.
#[op_interface]
pub trait IndexedAccess {
    /// The buffer or tensor that it reads or writes.
    fn addressed(&self, ir: &Ir) -> Value;

    /// The subscripts of the first element.
    fn subscripts(&self, ir: &Ir) -> Vec<Value>;

    /// The dimensions along which it moves a vector; none if it touches one element.
    fn spans(&self, ir: &Ir) -> Vec<Span> {
        let _ = ir;
        Vec::new()
    }

    /// Whether it could address a value of type `ty`, in which each dimension `d` that it now
    /// addresses is dimension `moved[d]`.
    fn can_address(&self, ir: &Ir, ty: Type, moved: &[usize]) -> bool {
        let _ = (ir, ty, moved);
        true
    }

    /// Makes it address `base` at `subscripts`, which [`can_address`](Self::can_address) allows.
    fn readdress(&self, rw: &mut Rewriter, base: Value, subscripts: &[Value], moved: &[usize]);
}
