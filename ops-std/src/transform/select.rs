//! The ops that pick or test payload ops by what they are.

use transform_dialects::linalg::StructuredOp;
use transform_dialects::tiling::Tileable;
use transform_runtime::prelude::*;

/// Keeps the ops of a handle that have one name.
#[transform_op(
    name = "select",
    payload = reads,
    format = "$op_name `in` $target attr-dict `:` functional-type(operands, results)"
)]
pub struct Select {
    /// The ops to pick from.
    #[reads]
    target: OpHandle,
    /// The name.
    #[attr]
    op_name: Name,
    /// The ops of that name, in order.
    #[produces]
    result: OpHandle,
}

impl NamesPayloadOps for Select {
    fn payload_op_names(&self) -> Vec<Name> {
        vec![self.op_name]
    }
}

impl Apply for Select {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Op>> {
        Ok(self.target.iter().copied().filter(|op| self.op_name == op.name(ir).as_str()).collect())
    }
}

/// Matches one op if it has any of the given names.
#[transform_op(
    name = "match.operation_name",
    payload = reads,
    format = "$operand_handle $op_names attr-dict `:` type($operand_handle)"
)]
pub struct MatchOperationName {
    /// Exactly one op.
    #[reads]
    operand_handle: OpHandle,
    /// The names to accept.
    #[attr]
    op_names: Vec<Name>,
}

impl NamesPayloadOps for MatchOperationName {
    fn payload_op_names(&self) -> Vec<Name> {
        self.op_names.clone()
    }
}

impl Match for MatchOperationName {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome {
        let name = op.name(ir).as_str();
        require!(
            self.op_names.iter().any(|&wanted| wanted == name),
            "wrong operation name '{name}'"
        );
        Ok(())
    }
}

/// Matches a handle that holds no op. More than one op is a definite failure.
#[transform_op(
    name = "match.operation_empty",
    payload = reads,
    format = "$operand_handle attr-dict `:` type($operand_handle)"
)]
pub struct MatchOperationEmpty {
    /// At most one op.
    #[reads]
    operand_handle: OpHandle,
}

impl Apply for MatchOperationEmpty {
    fn apply(&self, _: &Ir) -> Outcome {
        match self.operand_handle.len() {
            0 => Ok(()),
            1 => Err(silenceable!("operation is not empty")),
            _ => Err(definite!(
                "AtMostOneOpMatcherOpTrait requires the operand handle to point to at most one payload op"
            )),
        }
    }
}

/// An interface that payload ops can be matched by.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum MatchedInterface {
    /// Structured ops.
    #[attr_enum(name = "LinalgOp")]
    Linalg,
    /// Ops that can be tiled.
    #[attr_enum(name = "TilingInterface")]
    Tiling,
    /// Loops.
    #[attr_enum(name = "LoopLikeInterface")]
    LoopLike,
}

impl MatchedInterface {
    fn is_implemented_by(self, name: OpName) -> bool {
        match self {
            Self::Linalg => name.implements::<dyn StructuredOp>(),
            Self::Tiling => name.implements::<dyn Tileable>(),
            Self::LoopLike => name.implements::<dyn LoopLike>(),
        }
    }
}

/// Finds the ops in one target, itself included, that meet all of the given conditions.
///
/// Nested ops come before the op that holds them. A target of any other length than one is a
/// definite failure.
///
/// ```mlir
/// transform.sequence failures(propagate) {
/// ^bb0(%root: !transform.any_op):
///   %hot = transform.structured.match ops{["scf.for"]} attributes {hot} in %root
///     : (!transform.any_op) -> !transform.op<"scf.for">
/// }
/// ```
#[transform_op(
    name = "structured.match",
    payload = reads,
    format = "(`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)?
              (`filter_result_type` `=` $filter_result_type^)?
              (`filter_operand_types` `=` $filter_operand_types^)?
              `in` $target attr-dict `:` functional-type($target, results)"
)]
pub struct StructuredMatch {
    /// The op to search.
    #[reads]
    target: OpHandle,
    /// The op must have one of these names.
    #[attr]
    ops: Option<Vec<Name>>,
    /// It must implement this interface.
    #[attr]
    interface: Option<MatchedInterface>,
    /// It must have these attributes, with these values.
    #[attr]
    op_attrs: Option<Dictionary>,
    /// It must have one result, of this type.
    #[attr]
    filter_result_type: Option<Type>,
    /// Its operands must have these types; given one type, all must have that.
    #[attr]
    filter_operand_types: Option<Vec<Type>>,
    /// The ops that match.
    #[produces]
    results: OpHandle,
}

impl NamesPayloadOps for StructuredMatch {
    fn payload_op_names(&self) -> Vec<Name> {
        self.ops.clone().unwrap_or_default()
    }
}

impl StructuredMatch {
    fn has_operand_types(&self, ir: &Ir, op: Op) -> Outcome<bool> {
        let Some(wanted) = &self.filter_operand_types else { return Ok(true) };
        let types = op.operand_types(ir);
        match wanted[..] {
            [each] => Ok(types.iter().all(|&ty| ty == each)),
            _ if wanted.len() == types.len() => Ok(*wanted == types),
            _ => Err(definite!(
                "If filter_operand_types contains more than a type, then it must contain as much types \
                 as the number of operands in the target ops"
            )),
        }
    }
}

impl Apply for StructuredMatch {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Op>> {
        let [root] = self.target[..] else {
            return Err(definite!("requires exactly one target handle"));
        };
        let names: Option<Vec<OpName>> =
            self.ops.as_ref().map(|names| names.iter().map(|name| OpName::get(name)).collect());
        let attributes = self.op_attrs.map(|wanted| wanted.entries()).unwrap_or_default();
        let mut found = Vec::new();
        for op in root.walk_post(ir) {
            let name = op.name(ir);
            if names.as_ref().is_none_or(|names| names.contains(&name))
                && self.interface.is_none_or(|interface| interface.is_implemented_by(name))
                && attributes.iter().all(|(name, value)| op.attr(ir, name) == Some(*value))
                && self.filter_result_type.is_none_or(|ty| op.result_types(ir) == [ty])
                && self.has_operand_types(ir, op)?
            {
                found.push(op);
            }
        }
        Ok(found)
    }
}
