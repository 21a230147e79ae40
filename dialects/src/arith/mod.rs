//! The `arith` dialect: integer and floating-point arithmetic on scalars, vectors and tensors.
//!
//! ```
//! use transform_dialects::arith;
//! use transform_ir::prelude::*;
//!
//! let rw = &mut Rewriter::new();
//! let region = rw.create_region();
//! let block = rw.append_block(region, &[]);
//! rw.set_insertion_point(InsertPoint::End(block));
//!
//! let (six, seven) = (arith::constant_index(rw, 6), arith::constant_index(rw, 7));
//! let product = arith::MulI::create(rw, six, seven);
//! let folded = rw.fold_new(*product)[0];
//! assert_eq!(folded.constant_int(rw), Some(42));
//! ```

pub(crate) mod attributes;
mod cast;
pub(crate) mod cast_folds;
mod cast_patterns;
mod combiners;
mod compare;
mod constant;
pub(crate) mod evaluate;
mod extended;
mod float;
mod float_folds;
pub(crate) mod int;
mod integer;
mod integer_folds;
mod integer_patterns;
pub(crate) mod interfaces;
mod select;
pub(crate) mod types;

pub use attributes::*;
pub use cast::*;
pub use compare::*;
pub use constant::*;
pub use extended::*;
pub use float::*;
pub use integer::*;
pub use select::*;
