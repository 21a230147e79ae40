//! Dialect conversion: rewriting ops until a target accepts them.
//!
//! Each pattern runs under a checkpoint. If what it made cannot be legalized in turn, all of it is
//! undone and the next pattern is tried; if the conversion fails, the IR is as it was at the start.
//!
//! ```
//! use transform_ir::conversion::*;
//! use transform_ir::prelude::*;
//!
//! /// Lowers the `high` dialect.
//! #[pattern_set(converts, target = rules)]
//! struct Lower;
//!
//! fn rules(target: &mut ConversionTarget, _: &std::rc::Rc<TypeConverter>) {
//!     target.set_dialect("high", Legality::Illegal).set_dialect("low", Legality::Legal);
//! }
//!
//! /// Is undone, since what it makes is not legal.
//! #[pattern(on("high.op"), set = Lower)]
//! fn to_nowhere(op: Op, rw: &mut Rewriter) -> Matched {
//!     rename(op, rw, "unheard_of.op")
//! }
//!
//! #[pattern(on("high.op"), set = Lower)]
//! fn to_low(op: Op, rw: &mut Rewriter) -> Matched {
//!     rename(op, rw, "low.op")
//! }
//!
//! fn rename(op: Op, rw: &mut Rewriter, name: &str) -> Matched {
//!     let new = rw.create(OpState::new(name, rw.location()));
//!     rw.replace_op_with(op, new);
//!     Ok(())
//! }
//!
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, r#""high.op"() : () -> ()"#, "input.mlir", ParseOptions::default())?;
//! Lower.convert(&mut rw, module)?;
//! assert!(module.display(&rw).to_string().contains("low.op"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod casts;
mod driver;
mod operands;
mod pattern;
mod rewriter;
mod structural;
mod target;
mod types;

pub(crate) use casts::Converting;
pub use driver::{analyze_conversion, apply_full_conversion, apply_partial_conversion};
pub use operands::Converted;
#[doc(hidden)]
pub use operands::{Field, Operands};
pub use pattern::{ConversionPattern, ConversionPatternSet, ConversionPatterns, ConversionSet};
pub use rewriter::ConversionRewriter;
pub use target::{ConversionTarget, Legality};
pub use types::TypeConverter;
