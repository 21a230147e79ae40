//! Types and attributes with parameters: the tables that `#[type_def]` and `#[attr_def]` expand to,
//! and the one parser, printer and verifier that walk them.
//!
//! A value is its name and one attribute for each parameter, interned like any other. The struct
//! that declares it becomes a view, which reads those attributes as Rust values.

mod directive;
mod field;
mod format;
mod parse;
mod print;
mod table;
mod view;

pub(super) use field::integer_type;

pub use directive::{DimensionList, DirectiveOf, ParamDirective, ParamDirectiveWith};
pub use field::{ParamField, ParamSyntax, absent};
pub use format::{CustomParams, ParamElement, ParamStep, Spacing};
pub use table::{ParamDef, ParamsDef, Sort};
pub use view::{AttrView, NoViewHooks, TypeView, View, ViewProbe};
