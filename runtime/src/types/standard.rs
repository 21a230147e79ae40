//! The types of the Transform dialect.

use transform_ir::prelude::*;

use super::CheckPayload;
use crate::{Outcome, require, silenceable};

/// A handle to payload ops of any kind.
#[type_def(name = "transform.any_op", holds = ops)]
pub struct AnyOpType;

/// A handle to payload ops of one name.
#[type_def(name = "transform.op", holds = ops, format = "`<` $name `>`")]
pub struct OperationType {
    /// The name of the ops.
    name: Name,
}

impl CheckPayload<Op> for OperationType {
    fn check(&self, op: Op, ir: &Ir) -> Outcome {
        let (wanted, found) = (self.name(), op.name(ir).as_str());
        if wanted == found {
            return Ok(());
        }
        Err(silenceable!("incompatible payload operation name expected {wanted} vs {found}")
            .with_note(op.location(ir), "payload operation"))
    }
}

/// A handle to payload values.
#[type_def(name = "transform.any_value", holds = values)]
pub struct AnyValueType;

/// A param that holds attributes of any kind.
#[type_def(name = "transform.any_param", holds = params)]
pub struct AnyParamType;

/// A param that holds integers of one type.
#[type_def(name = "transform.param", holds = params, format = "`<` $element `>`")]
pub struct ParamType {
    /// The type of the integers.
    element: Type,
}

impl Verify for ParamType {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.element().is_integer(), self, ir, "only supports integer types");
        Ok(())
    }
}

impl CheckPayload<Attr> for ParamType {
    fn check(&self, param: Attr, _: &Ir) -> Outcome {
        let Some(found) = param.ty().filter(|_| param.as_big_integer().is_some()) else {
            return Err(silenceable!("expected parameter to be an integer attribute, got {param}"));
        };
        let wanted = self.element();
        require!(
            found == wanted,
            "expected the type of the parameter attribute ('{found}') to match the parameter type ('{wanted}')"
        );
        Ok(())
    }
}

/// A param that holds types.
#[type_def(name = "transform.type", holds = params)]
pub struct TypeParamType;

impl CheckPayload<Attr> for TypeParamType {
    fn check(&self, param: Attr, _: &Ir) -> Outcome {
        require!(param.as_type().is_some(), "expected type attribute, got {param}");
        Ok(())
    }
}

/// A param that holds affine maps.
#[type_def(name = "transform.affine_map", holds = params)]
pub struct AffineMapParamType;

impl CheckPayload<Attr> for AffineMapParamType {
    fn check(&self, param: Attr, _: &Ir) -> Outcome {
        require!(param.as_affine_map().is_some(), "expected affine map attribute, got {param}");
        Ok(())
    }
}
