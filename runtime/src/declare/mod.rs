//! What `#[transform_op]` builds on: the traits that give an op its behaviour, the types of its
//! fields, and its entry in the registry.

mod behaviour;
mod fields;
mod handles;
mod registry;
pub(crate) mod run;
mod script;
mod sizes;
mod verify;

pub use behaviour::{
    Apply, ApplyToEach, Interpret, Match, MayModify, NamesPayloadOps, PerTarget, TransformOp,
};
pub use handles::{AnyHandle, OpHandle, OpType, Param, ValueHandle};
pub use registry::{OpRole, PayloadEffect, TransformOpDef, describes, descriptor, is_undeclared};
pub use script::{ScriptSize, ScriptValue};
pub use sizes::{SizeFields, Sizes};

/// What the macro's expansion refers to. It may change in any release.
#[doc(hidden)]
pub mod expansion {
    pub use std::boxed::Box;
    pub use std::vec::Vec;

    pub use transform_ir::def::expansion::*;
    pub use transform_ir::pattern_expansion::{
        ConversionPatternSet, ConversionPatterns, ConversionTarget, PatternSet, Patterns, Rc,
        TypeConverter,
    };

    pub use super::behaviour::{Access, Modifies, Reads};
    pub use super::fields::{
        Checked, Handle, HandleField, Narrowed, Outputs, SizeOperand, Turn, check_field,
        operand_values,
    };
    pub use super::registry::{Descriptor, derived_effects};
    pub use super::run::{Behaviours, NoBehaviours};
    pub use super::script::{ScriptSize, ScriptValue};
    pub use super::sizes::SizeFields;
    pub use super::verify::{verify_derived_step, verify_top_level_step};
    pub use crate::types::{AnyPayload, HandleType, PayloadProbe};
    pub use crate::{
        AnyHandle, OpHandle, OpRole, Outcome, PayloadEffect, PerTarget, Sizes, TransformOp,
        TransformOpDef, TransformState,
    };
}
