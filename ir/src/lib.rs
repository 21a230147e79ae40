//! MLIR in pure Rust: storage, text, verifier and a rewriter with rollback.
//!
//! ```
//! use transform_ir::prelude::*;
//!
//! let mut rewriter = Rewriter::new();
//! let module = parse_source(&mut rewriter, r#""my.op"() : () -> ()"#, "input.mlir", ParseOptions::default())?;
//! rewriter.walk(module, |rewriter, op| {
//!     if op != module {
//!         rewriter.set_attr(op, "seen", Attr::unit());
//!     }
//! });
//! assert_eq!(print_op(&rewriter, module, PrintOptions::default()), "module {\n  \"my.op\"() {seen} : () -> ()\n}\n");
//! # Ok::<(), Diagnostic>(())
//! ```

extern crate self as transform_ir;

mod builtin_ops;
pub mod diagnostic;
mod dominance;
pub mod pass;
mod rewriter;
mod storage;
mod unknown_op;
mod verifier;

pub use builtin_ops::{Module, UnrealizedConversionCast};
pub use diagnostic::{Diagnostic, Expectations, Severity, Source, SourceMap, VerifyResult};
pub use dominance::Dominance;
pub use pass::{Console, Pass, PassContext, PassDef, PassOptions, Pipeline, PipelineError};
pub use rewriter::{Checkpoint, InsertPoint, Listener, Mapping, OpState, Rewriter};
pub use storage::{Block, Ir, Op, Ops, Region, Regions, Use, Value, ValueOwner, Values};
pub use unknown_op::{OpenDialect, nearest_op_name};
pub use verifier::verify;

/// What code that declares or rewrites ops needs.
pub mod prelude {
    pub use crate::*;
}
