//! The types of handles and params, and how a crate adds its own.

mod holding;
mod standard;

pub(crate) use holding::KnownHandleType;
#[doc(hidden)]
pub use holding::{AnyPayload, PayloadProbe};
pub use holding::{CheckPayload, HandleType, HandleTypeDef};
pub use standard::{
    AffineMapParamType, AnyOpType, AnyParamType, AnyValueType, OperationType, ParamType,
    TypeParamType,
};
use transform_ir::{Ir, Type};

use crate::{Outcome, Payload};

/// `!transform.any_op`.
pub fn any_op() -> Type {
    *AnyOpType::new()
}

/// `!transform.op<"name">`.
pub fn op(name: &str) -> Type {
    *OperationType::new(name)
}

/// `!transform.any_value`.
pub fn any_value() -> Type {
    *AnyValueType::new()
}

/// `!transform.any_param`.
pub fn any_param() -> Type {
    *AnyParamType::new()
}

/// `!transform.param<integer>`. Panics if `integer` is another type.
#[track_caller]
pub fn param(integer: Type) -> Type {
    *ParamType::new(integer)
}

/// `!transform.type`.
pub fn type_param() -> Type {
    *TypeParamType::new()
}

/// `!transform.affine_map`.
pub fn affine_map() -> Type {
    *AffineMapParamType::new()
}

/// The `T` of `!transform.param<T>`.
pub fn param_element(ty: Type) -> Option<Type> {
    ty.cast().map(ParamType::element)
}

/// The name in `!transform.op<"name">`.
pub fn op_name(ty: Type) -> Option<&'static str> {
    Some(ty.cast::<OperationType>()?.name().as_str())
}

/// Checks that a handle of type `ty` may hold `payload`. The failure is definite.
pub fn check(ir: &Ir, ty: Type, payload: &Payload) -> Outcome {
    let handle_type = KnownHandleType::of(ty);
    handle_type
        .ok_or_else(|| crate::definite!("'{ty}' is not a handle or param type"))?
        .check(ir, payload)
}
