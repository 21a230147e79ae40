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

mod builtin;
mod builtin_ops;
pub mod conversion;
pub mod def;
pub mod diagnostic;
mod dominance;
pub mod limits;
mod parallel;
pub mod pass;
pub mod rewrite;
mod rewriter;
mod storage;
pub mod text;
mod unknown_op;
mod verifier;

pub use builtin::*;
pub use builtin_ops::{Module, UnrealizedConversionCast};
pub use def::directives::*;
pub use def::{
    ArgumentKind, AsmNames, AttrEnum, AttrValue, Bool, Canonicalize, CustomDirective, DenseBool,
    DenseI32, DenseI64, Effect, Fold, FoldResult, FromOp, Index64, InferTypes, IntoAttr,
    MemoryEffects, OpFoldResult, OpName, OpView, ParseArguments, PrintArguments, Speculate, Symbol,
    SymbolName, SymbolPath, Syntax, Trait, TypeConstraint, TypedAttr, Unit, Verify, VerifyRegions,
    VerifySymbolUses, attach, attr_flags, constraints, op, op_interface,
};
pub use def::{Implementing, OpClass};
pub use diagnostic::{Diagnostic, Expectations, Severity, Source, SourceMap, VerifyResult};
pub use dominance::Dominance;
pub use pass::{Console, Pass, PassContext, PassDef, PassOptions, Pipeline, PipelineError};
pub use rewrite::*;
pub use rewriter::{Checkpoint, InsertPoint, Listener, Mapping, OpState, Rewriter};
pub use storage::{Block, Ir, Op, Ops, Region, Regions, Use, Value, ValueOwner, Values};
pub use text::{
    Argument, OpParser, OpPrinter, Operand, ParseOptions, ParseResult, Parser, PendingLocation,
    Pos, PrintOptions, Printer, parse_source, print_op,
};
pub use unknown_op::{OpenDialect, nearest_op_name};
pub use verifier::{AttributeVerifier, verify};

/// What code that declares or rewrites ops needs.
pub mod prelude {
    #[doc(hidden)]
    pub use crate as transform_ir;
    pub use crate::constraints::*;
    pub use crate::*;
}

#[doc(hidden)]
pub mod __private {
    pub use inventory;
}
