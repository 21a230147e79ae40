//! The types of handles and params, and how a crate adds its own.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use transform_ir::{
    Attr, DialectDef, Ir, Name, Op, ParseResult, Parser, Printer, Type, Value, register_type,
};

use crate::failure::with_silence;
use crate::{Failure, HandleKind, Outcome, Payload, require, silenceable};

/// `!transform.any_op`.
pub fn any_op() -> Type {
    Type::dialect("transform.any_op", &[])
}

/// `!transform.op<"name">`.
pub fn op(name: &str) -> Type {
    Type::dialect("transform.op", &[Attr::string(name)])
}

/// `!transform.any_value`.
pub fn any_value() -> Type {
    Type::dialect("transform.any_value", &[])
}

/// `!transform.any_param`.
pub fn any_param() -> Type {
    Type::dialect("transform.any_param", &[])
}

/// `!transform.param<integer>`.
pub fn param(integer: Type) -> Type {
    Type::dialect("transform.param", &[Attr::of_type(integer)])
}

/// `!transform.type`.
pub fn type_param() -> Type {
    Type::dialect("transform.type", &[])
}

/// `!transform.affine_map`.
pub fn affine_map() -> Type {
    Type::dialect("transform.affine_map", &[])
}

/// The `T` of `!transform.param<T>`.
pub fn param_element(ty: Type) -> Option<Type> {
    parameter_of(ty, "transform.param")?.as_type()
}

/// The name in `!transform.op<"name">`.
pub fn op_name(ty: Type) -> Option<&'static str> {
    parameter_of(ty, "transform.op")?.as_str()
}

/// Checks that a handle of type `ty` may hold `payload`. The failure is definite.
pub fn check(ir: &Ir, ty: Type, payload: &Payload) -> Outcome {
    let handle_type = HandleType::of(ty);
    handle_type
        .ok_or_else(|| crate::definite!("'{ty}' is not a handle or param type"))?
        .check(ir, payload)
}

fn parameter_of(ty: Type, mnemonic: &str) -> Option<Attr> {
    ty.as_dialect().filter(|(name, _)| *name == mnemonic)?.1.first().copied()
}

/// Makes a dialect type usable as a handle or param, and says what it may hold.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// register_type! { DialectDef::without_parameters("transform.doc.leaf") }
/// register_handle_type! {
///     HandleTypeDef::ops("transform.doc.leaf", |ir, _, op| {
///         require!(op.regions(ir).is_empty(), "expected an op without regions");
///         Ok(())
///     })
/// }
///
/// let leaf = Type::dialect("transform.doc.leaf", &[]);
/// assert_eq!(HandleKind::of(leaf), Some(HandleKind::Op));
/// ```
pub struct HandleTypeDef {
    name: &'static str,
    check: Check,
}

enum Check {
    Op(fn(&Ir, Type, Op) -> Outcome),
    Value(fn(&Ir, Type, Value) -> Outcome),
    Param(fn(Type, Attr) -> Outcome),
}

inventory::collect!(HandleTypeDef);

impl HandleTypeDef {
    /// A type of op handles. `check` sees each op that such a handle is given.
    pub const fn ops(name: &'static str, check: fn(&Ir, Type, Op) -> Outcome) -> Self {
        Self { name, check: Check::Op(check) }
    }

    /// A type of value handles. `check` sees each value that such a handle is given.
    pub const fn values(name: &'static str, check: fn(&Ir, Type, Value) -> Outcome) -> Self {
        Self { name, check: Check::Value(check) }
    }

    /// A type of params. `check` sees each attribute that such a param is given.
    pub const fn params(name: &'static str, check: fn(Type, Attr) -> Outcome) -> Self {
        Self { name, check: Check::Param(check) }
    }
}

/// Registers a [`HandleTypeDef`] at link time.
#[macro_export]
macro_rules! register_handle_type {
    ($definition:expr $(,)?) => {
        $crate::expansion::inventory::submit! { $definition }
    };
}

/// A type with its definition.
pub(crate) struct HandleType {
    ty: Type,
    def: &'static HandleTypeDef,
}

impl HandleType {
    pub fn of(ty: Type) -> Option<Self> {
        static DEFS: LazyLock<FxHashMap<Name, &'static HandleTypeDef>> = LazyLock::new(|| {
            inventory::iter::<HandleTypeDef>().map(|def| (Name::new(def.name), def)).collect()
        });
        Some(Self { ty, def: DEFS.get(&ty.as_dialect()?.0)? })
    }

    pub fn kind(&self) -> HandleKind {
        match self.def.check {
            Check::Op(_) => HandleKind::Op,
            Check::Value(_) => HandleKind::Value,
            Check::Param(_) => HandleKind::Param,
        }
    }

    pub fn check(&self, ir: &Ir, payload: &Payload) -> Outcome {
        let ty = self.ty;
        let check_all = || match (&self.def.check, payload) {
            (Check::Op(check), Payload::Ops(ops)) => {
                ops.iter().try_for_each(|&op| check(ir, ty, op))
            }
            (Check::Value(check), Payload::Values(values)) => {
                values.iter().try_for_each(|&value| check(ir, ty, value))
            }
            (Check::Param(check), Payload::Params(params)) => {
                params.iter().try_for_each(|&param| check(ty, param))
            }
            _ if payload.is_empty() => Ok(()),
            _ => Err(silenceable!("a value of type '{ty}' was given the wrong kind of payload")),
        };
        with_silence(false, check_all).map_err(Failure::into_definite)
    }
}

impl HandleKind {
    /// The kind of script value that has the type `ty`, if any has.
    pub fn of(ty: Type) -> Option<Self> {
        HandleType::of(ty).map(|ty| ty.kind())
    }
}

fn parse_op_name(p: &mut Parser) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let name = Attr::string(&p.parse_string()?);
    p.expect(">")?;
    Ok(vec![name])
}

fn parse_integer_type(p: &mut Parser) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let position = p.position();
    let ty = p.parse_type()?;
    if !ty.is_integer() {
        return Err(p.error_at(position, "only supports integer types"));
    }
    p.expect(">")?;
    Ok(vec![Attr::of_type(ty)])
}

fn print_parameter(p: &mut Printer, parameters: &[Attr]) {
    p.write("<");
    parameters.iter().for_each(|&parameter| p.print_attribute(parameter));
    p.write(">");
}

fn check_op_name(ir: &Ir, ty: Type, op: Op) -> Outcome {
    let (wanted, found) = (op_name(ty).unwrap_or_default(), op.name(ir).as_str());
    if wanted == found {
        return Ok(());
    }
    Err(silenceable!("incompatible payload operation name expected {wanted} vs {found}")
        .with_note(op.location(ir), "payload operation"))
}

fn check_integer(ty: Type, param: Attr) -> Outcome {
    let found = param.ty().filter(|_| param.as_big_integer().is_some());
    let (Some(found), Some(wanted)) = (found, param_element(ty)) else {
        return Err(silenceable!("expected parameter to be an integer attribute, got {param}"));
    };
    require!(
        found == wanted,
        "expected the type of the parameter attribute ('{found}') to match the parameter type ('{wanted}')"
    );
    Ok(())
}

fn check_type(_: Type, param: Attr) -> Outcome {
    require!(param.as_type().is_some(), "expected type attribute, got {param}");
    Ok(())
}

fn check_affine_map(_: Type, param: Attr) -> Outcome {
    require!(param.as_affine_map().is_some(), "expected affine map attribute, got {param}");
    Ok(())
}

macro_rules! standard_types {
    ($($name:literal: $syntax:ident($($functions:expr),*), $kind:ident($check:expr);)*) => {$(
        register_type! { DialectDef::$syntax($name, $($functions),*) }
        register_handle_type! { HandleTypeDef::$kind($name, $check) }
    )*};
}

standard_types! {
    "transform.any_op": without_parameters(), ops(|_, _, _| Ok(()));
    "transform.op": new(parse_op_name, print_parameter), ops(check_op_name);
    "transform.any_value": without_parameters(), values(|_, _, _| Ok(()));
    "transform.any_param": without_parameters(), params(|_, _| Ok(()));
    "transform.param": new(parse_integer_type, print_parameter), params(check_integer);
    "transform.type": without_parameters(), params(check_type);
    "transform.affine_map": without_parameters(), params(check_affine_map);
}
