//! Op definitions: the tables that `#[op]` and `#[transform_op]` expand to, and the one parser,
//! printer and verifier that walk them.

mod attr_enum;
mod attr_field;
mod attr_values;
mod builder;
mod class;
pub mod constraints;
mod dense_array;
pub mod directives;
mod family;
mod fields;
mod foreign;
mod format;
mod hooks;
mod inference;
mod interface;
mod mixed;
mod name;
mod params;
mod registry;
mod segments;
mod signatures;
mod state;
mod table;
mod traits;
mod verify;
mod verify_traits;

pub use attr_enum::AttrEnum;
pub use attr_field::{AttrValue, IntoAttr};
pub use attr_values::{
    Bool, DenseBool, DenseI32, DenseI64, Index64, Symbol, SymbolName, SymbolPath, TypedAttr, Unit,
};
pub use builder::OpBuilder;
#[doc(hidden)]
pub use class::OpNames;
pub use class::{Implementing, OpClass};
pub use dense_array::DenseArray;
pub use family::OpFamily;
pub use fields::{Arity, Constraint, TypeConstraint};
#[doc(hidden)]
pub use foreign::ForeignOps;
pub use format::{ArgumentKind, CustomDirective, ParseArguments, PrintArguments};
pub use hooks::{
    AsmNames, Effect, Fold, FoldResult, FromOp, InferTypes, MemoryEffects, OpFoldResult, OpView,
    Speculate, Syntax, Verify, VerifyRegions, VerifySymbolUses,
};
pub use interface::{Interface, InterfaceDef};
pub use name::OpName;
pub use params::{AttrView, DimensionList, ParamDirective, ParamDirectiveWith, TypeView};
pub(crate) use signatures::ValidSignatures;
pub use state::AttrKey;
pub use table::{AttrDef, Bounds, OpDef, RegionDef, Relation, Slot, SuccessorDef, ValueDef};
pub use traits::{Trait, TraitSet};
pub use transform_macros::{
    AttrEnum, attach, attr_def, attr_flags, for_ops, op, op_interface, type_def,
};

// These are for the macros' expansions and the runtime. They may change in any release.
#[doc(hidden)]
pub use {
    attr_enum::{EnumDef, EnumStorage},
    attr_field::{AttrCodec, AttrField},
    fields::{Many, Maybe, One, RegionField, Shape, SuccessorField, ValueField},
    params::{ParamDef, ParamsDef, Sort, absent},
};

/// What the macros' expansions refer to. It may change in any release.
#[doc(hidden)]
pub mod expansion {
    pub use std::ops::Range;
    pub use std::option::Option::{None, Some};
    pub use std::vec::Vec;

    pub use {bitflags, inventory};

    pub use super::builder::region_arguments;
    pub use super::format::{Argument, Directive, Element, Group, Step, Typed};
    pub use super::hooks::{Hooks, NoHooks, Probe};
    pub use super::interface::{Attached, Attachment, Derivation, Maker, classify_derived, maker};
    pub use super::mixed::mixed_field;
    pub use super::params::{
        CustomParams, DirectiveOf, NoViewHooks, ParamElement, ParamField, ParamStep, ParamSyntax,
        Spacing, View, ViewProbe,
    };
    pub use super::registry::Registration;
    pub use super::table::Cache;
    pub use super::*;
    pub use crate::{
        Attr, Block, DialectBody, DialectDef, Ir, Op, OpState, ParseResult, Parser, Printer,
        Rewriter, Type, Value, register_attr, register_type,
    };
}
