//! Dialect conversion: rewriting ops until a target accepts them.
//!
//! Each pattern runs under a checkpoint. If what it made cannot be legalized in turn, all of it is
//! undone and the next pattern is tried; if the conversion fails, the IR is as it was at the start.
//!
//! ```
//! use transform_ir::conversion::*;
//! use transform_ir::prelude::*;
//!
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, r#""high.op"() : () -> ()"#, "input.mlir", ParseOptions::default())?;
//! let mut target = ConversionTarget::new();
//! target.set_dialect("high", Legality::Illegal).set_dialect("low", Legality::Legal);
//! let mut patterns = ConversionPatternSet::new();
//! for lowered in ["unheard_of.op", "low.op"] {
//!     patterns.add_named("high.op", move |op, rw| {
//!         let state = OpState::new(lowered, rw.location());
//!         let new = rw.create(state);
//!         rw.replace_op_with(op, new);
//!         true
//!     });
//! }
//! apply_partial_conversion(&mut rw, module, &target, &patterns)?;
//! assert!(module.display(&rw).to_string().contains("low.op"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod casts;
mod driver;
mod pattern;
mod rewriter;
mod target;
mod types;

pub use driver::{analyze_conversion, apply_full_conversion, apply_partial_conversion};
pub use pattern::{ConversionPattern, ConversionPatternSet};
pub use rewriter::ConversionRewriter;
pub use target::{ConversionTarget, Legality};
pub use types::TypeConverter;
