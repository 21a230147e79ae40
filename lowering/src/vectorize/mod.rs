//! Replacing ops on whole tensors and buffers with ops on vectors.
//!
//! ```text
//! linalg.add ins(%a, %b) outs(%c)      becomes      transfer_write (addf (transfer_read %a), (transfer_read %b)), %c
//! ```
//!
//! [`vectorize`] does it for one op, which says how through [`Vectorizable`]. A structured op needs no
//! impl, and a scalar op in its body needs [`Widen`] only if it is not elementwise.
//! [`VectorizeChildren`] is the set of patterns that vectorizes all that it can, and tidies up.
//!
//! ```
//! use transform_dialects::{linalg, vector};
//! use transform_ir::prelude::*;
//! use transform_lowering::vectorize::{VectorizeOptions, vectorize};
//!
//! let text = "func.func @f(%a: memref<?xf32>, %b: memref<?xf32>) {
//!   linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
//!   return
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let copy = module.walk(rw).find(|op| op.is::<linalg::CopyOp>(rw)).unwrap();
//!
//! assert!(vectorize(rw, copy, &VectorizeOptions::default()).is_err());
//! vectorize(rw, copy, &VectorizeOptions::with_fixed_sizes(&[8]))?;
//! assert!(module.walk(rw).any(|op| op.is::<vector::Mask>(rw)));
//! # Ok::<(), Diagnostic>(())
//! ```

mod body;
mod children;
mod combining;
mod contraction;
mod convolution;
mod copies;
mod extract;
mod insert_slice;
mod pack;
mod pad;
mod sizes;
mod space;
mod structured;
mod whole;

use transform_dialects::vector::types::Dim;
use transform_ir::prelude::*;

pub use body::{Lanes, Widen};
pub use children::VectorizeChildren;
pub use pad::PadVectorization;
pub use whole::{Overhang, read_whole, write_whole};

/// How an op is to be vectorized.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VectorizeOptions {
    /// The size of the vectors along each loop of the op, or none to take the op's own sizes. A size
    /// promises that the loop is no longer; lanes past its end are masked off.
    pub sizes: Vec<Dim>,
    /// Without `sizes`, a loop of dynamic length gets the greatest length that it is proved to have.
    pub infer_bounds: bool,
    /// Takes a `tensor.extract` in a body whatever its number of subscripts, and not only with one.
    pub nd_extract: bool,
    /// Promises that each loop of dynamic length is exactly as long as its vectors, so needs no mask.
    pub dynamic_sizes_match: bool,
    /// Makes a `vector.contract` of a named contraction, in place of a product and a reduction.
    pub named_contraction: bool,
    /// Merges the width and the channels of a depthwise convolution into one dimension.
    pub flatten_depthwise: bool,
}

impl VectorizeOptions {
    /// The default options with the given sizes, none of which is scalable.
    pub fn with_fixed_sizes(sizes: &[i64]) -> Self {
        Self { sizes: sizes::fixed(sizes), ..Self::default() }
    }
}

/// An op that [`vectorize`] can replace.
#[op_interface]
pub trait Vectorizable {
    /// Creates vector ops that do what the op does, and returns a value for each of its results. The
    /// rewriter stands before the op, which is erased afterwards.
    ///
    /// # Errors
    /// If the op or the options do not allow it. Whatever was changed until then is undone.
    fn vectorize(
        &self,
        rw: &mut Rewriter,
        options: &VectorizeOptions,
    ) -> Result<Vec<Value>, Refusal>;
}

/// Replaces `op` with vector ops.
///
/// # Errors
/// If it is not [`Vectorizable`], or no vectors of the sizes asked for keep its meaning.
pub fn vectorize(rw: &mut Rewriter, op: Op, options: &VectorizeOptions) -> Result<(), Refusal> {
    let vectorizable = op.interface::<dyn Vectorizable>(rw).ok_or("the op has no vector form")?;
    require!(options.sizes.iter().all(|dim| dim.size > 0), "a vector size is not positive");
    let results = rw.try_or_rollback(|rw| {
        rw.position_before(op);
        vectorizable.vectorize(rw, options)
    })?;
    rw.replace_op(op, &results);
    Ok(())
}
