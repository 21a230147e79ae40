//! MLIR's `tosa` dialect, the operators on whole tensors that neural networks are exported in.
//!
//! The ops are read, printed and verified, and say what effects they have. Nothing folds or runs them.
//! This is a crate of its own so that only the programs that want it have to compile it. Such a program
//! says `use transform_tosa as _;`.
//!
//! Most ops are undefined for some operands, as when sizes that are only known at run time do not
//! match. So they have no effect on memory, but are not moved to where they might not have run.
//!
//! ```
//! use transform_ir::prelude::*;
//! use transform_tosa as tosa;
//!
//! let text = r#"%x = "tosa.const"() {values = dense<1.0> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
//!               %y = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>"#;
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, text, "sum.mlir", Default::default())?;
//! let sum = module.walk(&rw).find_map(|op| op.cast::<tosa::Reduction>(&rw)).unwrap();
//! assert_eq!(sum.axis(&rw), 1);
//! # Ok::<(), Diagnostic>(())
//! ```

mod attributes;
mod control;
mod conversion;
mod data;
mod elementwise;
mod indexing;
mod layout;
mod products;
mod reduction;
mod rules;
mod shape;
mod syntax;
mod types;
mod window;

pub use attributes::*;
pub use control::*;
pub use conversion::*;
pub use data::*;
pub use elementwise::*;
pub use indexing::*;
pub use layout::*;
pub use products::*;
pub use reduction::*;
pub use shape::*;
pub use types::*;
pub use window::*;
