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
pub mod evaluation;
pub mod limits;
pub mod panics;
mod parallel;
pub mod pass;
mod refusal;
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
    ArgumentKind, AsmNames, AttrEnum, AttrValue, Bool, CustomDirective, DenseArray, DenseBool,
    DenseI32, DenseI64, Effect, Fold, FoldResult, FromOp, Index64, InferTypes, IntoAttr,
    MemoryEffects, OpFoldResult, OpName, OpView, ParseArguments, PrintArguments, Speculate, Symbol,
    SymbolName, SymbolPath, Syntax, Trait, TypeConstraint, TypedAttr, Unit, Verify, VerifyRegions,
    VerifySymbolUses, attach, attr_flags, constraints, op, op_interface,
};
pub use def::{AttrKey, OpFamily, for_ops};
pub use def::{AttrView, DimensionList, ParamDirective, ParamDirectiveWith, TypeView};
pub use def::{Implementing, OpClass, attr_def, type_def};
pub use diagnostic::{
    Diagnostic, Expectations, Severity, Source, SourceMap, VerifyResult, is_bytecode,
};
pub use dominance::Dominance;
pub use pass::{Console, Pass, PassContext, PassDef, PassOptions, Pipeline, PipelineError};
pub use refusal::Refusal;
#[doc(hidden)]
pub use refusal::{Refuses, Require};
pub use rewrite::*;
pub use rewriter::{Checkpoint, InsertPoint, Listener, Mapping, OpState, Rewriter};
pub use storage::{Block, Ir, Op, Ops, Region, Regions, Use, Value, ValueOwner, Values};
pub use text::{
    Argument, OpParser, OpPrinter, Operand, ParseOptions, ParseResult, Parser, PendingLocation,
    Pos, PrintOptions, Printer, parse_source, print_op,
};
pub use transform_macros::{pass, pattern, pattern_set};
#[doc(hidden)]
pub use unknown_op::{OpenDialect, nearest_op_name};
pub use verifier::{AttributeVerifier, verify};

/// What code that declares or rewrites ops needs.
pub mod prelude {
    #[doc(hidden)]
    pub use crate as transform_ir;
    pub use crate::constraints::*;
    // The IR.
    pub use crate::{
        AffineExpr, AffineExprKind, AffineMap, AffineOperator, Attr, AttrKind, BigInt, Block,
        DYNAMIC, Dictionary, Dominance, FloatKind, IntegerSet, Ir, Location, LocationKind, Module,
        Name, Op, OpName, Ops, Region, Regions, Signedness, Type, TypeKind,
        UnrealizedConversionCast, Use, Value, ValueOwner, Values, verify,
    };
    // Declaring ops, types and attributes.
    pub use crate::{
        AsmNames, AttrEnum, AttrValue, Bool, BranchLike, CallLike, DenseArray, DenseBool, DenseI32,
        DenseI64, DialectDef, Effect, Fold, FoldResult, ForwardsValues, Implementing, Index64,
        InferTypes, IntoAttr, LoopLike, MemoryEffects, OpClass, OpFoldResult, OpView, Speculate,
        Symbol, SymbolName, SymbolPath, Syntax, Trait, TypeConstraint, TypedAttr, Unit, Verify,
        VerifyRegions, VerifySymbolUses, attach, attr_flags, op, op_interface, register_attr,
        register_constant_materializer, register_open_dialect, register_type, type_constraint,
    };
    pub use crate::{
        AttrView, DimensionList, ParamDirective, ParamDirectiveWith, TypeView, attr_def, type_def,
    };
    // Typed access to ops.
    pub use crate::{AttrKey, OpFamily, for_ops};
    // Text.
    pub use crate::{
        Argument, ArgumentKind, CustomDirective, DynamicIndexList, OpParser, OpPrinter, Operand,
        PackedOrDynamicIndexList, ParseArguments, ParseOptions, ParseResult, Parser, Pos,
        PrintArguments, PrintOptions, Printer, SemiFunctionType, TransformMatchDims, parse_source,
        print_op,
    };
    // Diagnostics.
    pub use crate::{Diagnostic, Severity, VerifyResult, ensure};
    // Rewriting.
    pub use crate::{
        Checkpoint, Folded, GreedyConfig, GreedyOutcome, InsertPoint, Listener, Mapping, OpState,
        Pattern, PatternSet, RegionSimplification, Rewriter, apply_patterns_greedily,
        apply_patterns_to_ops, are_equivalent, canonicalize, cse, dce, licm, symbol_dce,
    };
    // Patterns.
    pub use crate::{Matched, Patterns, Refusal, canonicalizations_of, refusal, require};
    pub use transform_macros::{pass, pattern, pattern_set};
    // Passes.
    pub use crate::{Pass, PassContext, PassDef, PassOptions, Pipeline, register_pass};
}

#[doc(hidden)]
pub mod __private {
    pub use inventory;
    pub use transform_macros::{pdl_constraint, pdl_rewrite};
}
