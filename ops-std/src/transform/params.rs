//! The ops that make and compare params.

use std::cmp::Ordering;

use transform_runtime::prelude::*;

/// Makes a param that holds one attribute.
#[transform_op(name = "param.constant", payload = reads, format = "$value attr-dict `->` type($param)")]
pub struct ParamConstant {
    /// The attribute.
    #[attr]
    value: Attr,
    /// Holds it.
    #[produces]
    param: Param,
}

impl Apply for ParamConstant {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Attr>> {
        Ok(vec![self.value])
    }
}

/// Counts the items of a handle or param.
#[transform_op(
    name = "num_associations",
    payload = reads,
    format = "$handle attr-dict `:` functional-type(operands, results)"
)]
pub struct NumAssociations {
    /// The list.
    #[reads]
    handle: AnyHandle,
    /// Its length, as an `i64`.
    #[produces]
    num: Param<i64>,
}

impl Verify for NumAssociations {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        types::check(ir, self.num.ty(), &vec![Attr::i64(0)].into())
            .map_err(|failure| Diagnostic::error(self.location(ir), failure))
    }
}

impl Apply for NumAssociations {
    fn apply(&self, _: &Ir) -> Outcome<Vec<i64>> {
        Ok(vec![self.handle.payload().len() as i64])
    }
}

/// Makes a param of the types of payload values.
#[transform_op(
    name = "get_type",
    payload = reads,
    format = "(`elemental` $elemental^)? $value attr-dict `:` functional-type(operands, results)"
)]
pub struct GetType {
    /// The values.
    #[reads]
    value: ValueHandle,
    /// Gives the element type of a tensor, memref or vector.
    #[attr]
    elemental: bool,
    /// The type of each.
    #[produces]
    type_param: Param<Type>,
}

impl Apply for GetType {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Type>> {
        let types = self.value.iter().map(|value| value.ty(ir));
        Ok(types.map(|ty| if self.elemental { ty.element_type() } else { ty }).collect())
    }
}

/// How two signed integers compare.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
pub enum Predicate {
    /// `==`.
    Eq,
    /// `!=`.
    Ne,
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `>`.
    Gt,
    /// `>=`.
    Ge,
}

impl Predicate {
    fn test_and_words(self) -> (fn(Ordering) -> bool, &'static str) {
        match self {
            Self::Eq => (Ordering::is_eq, "equal to"),
            Self::Ne => (Ordering::is_ne, "not equal to"),
            Self::Lt => (Ordering::is_lt, "less than"),
            Self::Le => (Ordering::is_le, "less than or equal to"),
            Self::Gt => (Ordering::is_gt, "greater than"),
            Self::Ge => (Ordering::is_ge, "greater than or equal to"),
        }
    }
}

/// Matches if two params of equal length compare as asked, item by item, as signed integers.
#[transform_op(
    name = "match.param.cmpi",
    payload = reads,
    traits(SameTypeOperands),
    format = "$predicate $param `,` $reference attr-dict `:` type($param)"
)]
pub struct CompareIntegers {
    /// The left sides.
    #[reads]
    param: Param,
    /// The right sides.
    #[reads]
    reference: Param,
    /// The comparison.
    #[attr]
    predicate: Predicate,
}

impl Apply for CompareIntegers {
    fn apply(&self, ir: &Ir) -> Outcome {
        let (left, right) = (self.param.len(), self.reference.len());
        require!(left == right, "parameters have different payload lengths ({left} vs {right})");
        let (holds, words) = self.predicate.test_and_words();
        for (index, (left, right)) in self.param.iter().zip(&self.reference).enumerate() {
            let (Some(value), Some(reference)) = (left.as_big_integer(), right.as_big_integer())
            else {
                return Err(definite!("non-integer parameter value not expected"));
            };
            if left.ty() != right.ty() {
                return Err(definite!("mismatching integer attribute types in parameter #{index}"));
            }
            if !holds(value.cmp(&reference)) {
                let note =
                    format_args!("value # {index} associated with the parameter defined here");
                return Err(silenceable!(
                    "expected parameter to be {words} {reference}, got {value}"
                )
                .with_note(self.param.value().location(ir), note));
            }
        }
        Ok(())
    }
}
