//! Interpreter, op registry and command-line driver for MLIR's Transform dialect.
//!
//! Put [`#[transform_op]`](transform_op) on a struct and implement one of [`Apply`],
//! [`ApplyToEach`], [`Match`] and [`Interpret`]. The op can then be parsed, verified, printed and
//! run by the [`Interpreter`].
//!
//! ```
//! use transform_runtime::prelude::*;
//!
//! /// Removes an attribute from each target.
//! #[transform_op(
//!     name = "doc.strip",
//!     payload = modifies,
//!     format = "$name `from` $target attr-dict `:` type($target)"
//! )]
//! struct Strip {
//!     #[reads]
//!     target: OpHandle,
//!     #[attr]
//!     name: Name,
//! }
//!
//! impl ApplyToEach for Strip {
//!     fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome {
//!         require!(op.attr(rw, &self.name).is_some(), "the op has no '{}'", self.name);
//!         rw.remove_attr(op, self.name.as_str());
//!         Ok(())
//!     }
//! }
//! ```

// The macros' expansions name this crate.
extern crate self as transform_runtime;

pub mod bridge;
mod declare;
pub mod driver;
mod effects;
mod failure;
mod input;
mod interpreter;
pub mod library;
pub mod meaning;
mod payload;
mod recorder;
pub mod reference;
mod state;
pub mod testing;
pub mod types;

#[doc(hidden)]
pub use declare::expansion;
pub use declare::{
    AnyHandle, Apply, ApplyToEach, Interpret, Match, MayModify, NamesPayloadOps, OpHandle, OpRole,
    OpType, Param, PayloadEffect, PerTarget, ScriptSize, ScriptValue, SizeFields, Sizes,
    TransformOp, TransformOpDef, ValueHandle, describes, descriptor, is_undeclared,
};
pub use effects::{DeriveEffects, Effects, is_consumed};
pub use failure::{Failure, Outcome};
pub use interpreter::{
    DEFAULT_ENTRY_POINT, FailureMode, Fallback, Handoff, Interpreter, Invocation, LiveCheckpoint,
    LiveHandle, LiveScript, Observer, Report, find_entry_point,
};
pub use payload::{HandleKind, Item, Payload};
pub use recorder::Recorder;
pub use state::{Extensions, Place, Tracked, Tracking, TransformState};
pub use transform_ir as ir;
pub use transform_ir::require;
pub use transform_macros::transform_op;
pub use types::{CheckPayload, HandleType, HandleTypeDef};

/// All that it takes to declare, implement and run transform ops.
pub mod prelude {
    pub use transform_ir::prelude::*;

    pub use crate::{
        AnyHandle, Apply, ApplyToEach, CheckPayload, DeriveEffects, Effects, Failure, FailureMode,
        HandleKind, HandleTypeDef, Interpret, Interpreter, Item, Match, NamesPayloadOps, OpHandle,
        OpRole, OpType, Outcome, Param, Payload, PayloadEffect, ScriptSize, ScriptValue, Sizes,
        Tracked, Tracking, TransformOp, TransformOpDef, TransformState, ValueHandle, definite,
        describes, descriptor, find_entry_point, is_consumed, is_undeclared, register_handle_type,
        silenceable, transform_op, types,
    };
}
