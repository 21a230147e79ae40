//! The declarations of the ops.

use transform_ir::prelude::*;

use super::syntax::{OperationOpAttributes, RangeType, ResultsValueType};
use super::types::*;

/// A pattern: ops that describe what to match, then a `pdl.rewrite`.
#[op(
    name = "pdl.pattern",
    format = "($sym_name^)? `:` `benefit` `(` $benefit `)` attr-dict-with-keyword $bodyRegion",
    traits(IsolatedFromAbove, SingleBlock, Symbol),
    default_dialect = "pdl"
)]
pub struct Pattern {
    /// Patterns with a higher benefit are preferred.
    #[attr]
    benefit: i16,
    /// The name by which others refer to it.
    #[attr]
    sym_name: Option<SymbolName>,
    /// The description.
    #[region]
    body_region: Region,
}

/// Asks a registered function whether the match may go on.
#[op(
    name = "pdl.apply_native_constraint",
    format = "$name `(` $args `:` type($args) `)` (`:` type($outputs)^)? attr-dict",
    parent("pdl.pattern")
)]
pub struct ApplyNativeConstraint {
    /// The name of the function.
    #[attr(name = "name")]
    function: Name,
    /// What it is given.
    #[operand]
    args: Vec<AnyEntity>,
    /// Whether the match goes on only if the function refuses.
    #[attr(name = "isNegated", default = Bool(false))]
    is_negated: Bool,
    /// What it returns.
    #[result]
    outputs: Vec<AnyEntity>,
}

/// Calls a registered function as a part of a rewrite.
#[op(
    name = "pdl.apply_native_rewrite",
    format = "$name (`(` $args^ `:` type($args) `)`)? (`:` type($outputs)^)? attr-dict",
    parent("pdl.rewrite")
)]
pub struct ApplyNativeRewrite {
    /// The name of the function.
    #[attr(name = "name")]
    function: Name,
    /// What it is given.
    #[operand]
    args: Vec<AnyEntity>,
    /// What it returns.
    #[result]
    outputs: Vec<AnyEntity>,
}

/// An attribute: any, one of a given type, or one given constant.
#[op(name = "pdl.attribute", format = "(`:` $valueType^)? (`=` $value^)? attr-dict-with-keyword")]
pub struct Attribute {
    /// Its type.
    #[operand]
    value_type: Option<OneType>,
    /// The constant.
    #[attr]
    value: Option<Attr>,
    /// The attribute.
    #[result]
    entity: OneAttribute,
}

/// Erases an op in a rewrite.
#[op(name = "pdl.erase", format = "$erased attr-dict", parent("pdl.rewrite"))]
pub struct Erase {
    /// The op.
    #[operand]
    erased: OneOperation,
}

/// One operand, wherever it comes from.
#[op(name = "pdl.operand", format = "(`:` $valueType^)? attr-dict", parent("pdl.pattern"))]
pub struct Operand {
    /// Its type.
    #[operand]
    value_type: Option<OneType>,
    /// The value.
    #[result]
    entity: OneValue,
}

/// Any number of operands, wherever they come from.
#[op(name = "pdl.operands", format = "(`:` $valueType^)? attr-dict", parent("pdl.pattern"))]
pub struct Operands {
    /// Their types.
    #[operand]
    value_type: Option<TypeRange>,
    /// The values.
    #[result]
    entity: ValueRange,
}

/// An op to match or, in a rewrite, to create. Its operands and results are listed in full, its
/// attributes in part.
#[op(
    name = "pdl.operation",
    format = "($opName^)? (`(` $operandValues^ `:` type($operandValues) `)`)? \
              custom<OperationOpAttributes>($attributeValues, $attributeValueNames) \
              (`->` `(` $typeValues^ `:` type($typeValues) `)`)? attr-dict"
)]
pub struct Operation {
    /// The op's name; any, if there is none.
    #[attr(name = "opName")]
    wanted_name: Option<Name>,
    /// Its operands.
    #[operand]
    operand_values: Vec<SomeValues>,
    /// Attributes that it has.
    #[operand]
    attribute_values: Vec<OneAttribute>,
    /// Their names.
    #[attr(name = "attributeValueNames")]
    attribute_value_names: Vec<Name>,
    /// Its result types.
    #[operand]
    type_values: Vec<SomeTypes>,
    /// The op.
    #[result]
    entity: OneOperation,
}

/// Joins values, or types, and ranges of them into one range.
#[op(
    name = "pdl.range",
    format = "($parts^ `:` type($parts))? custom<RangeType>(ref(type($parts)), type($entity)) attr-dict",
    traits(Pure),
    parent("pdl.rewrite")
)]
pub struct Range {
    /// What is joined.
    #[operand]
    parts: Vec<AnyEntity>,
    /// The range.
    #[result]
    entity: TypeOrValueRange,
}

/// Replaces an op by another, or by values, in a rewrite.
#[op(
    name = "pdl.replace",
    format = "$replaced `with` (`(` $newValues^ `:` type($newValues) `)`)? ($newOp^)? attr-dict",
    parent("pdl.rewrite")
)]
pub struct Replace {
    /// The old op.
    #[operand]
    replaced: OneOperation,
    /// The op that replaces it.
    #[operand]
    new_op: Option<OneOperation>,
    /// The values that replace it.
    #[operand]
    new_values: Vec<SomeValues>,
}

/// One result of an op.
#[op(name = "pdl.result", format = "$index `of` $owner attr-dict", traits(Pure))]
pub struct ResultOf {
    /// The op.
    #[operand]
    owner: OneOperation,
    /// The position of the result.
    #[attr(name = "index")]
    position: u32,
    /// The value.
    #[result]
    entity: OneValue,
}

/// All results of an op, or one of its declared groups of results.
#[op(
    name = "pdl.results",
    format = "($index^)? `of` $owner custom<ResultsValueType>(ref($index), type($entity)) attr-dict",
    traits(Pure)
)]
pub struct ResultsOf {
    /// The op.
    #[operand]
    owner: OneOperation,
    /// The position of the group.
    #[attr(name = "index")]
    position: Option<u32>,
    /// The values.
    #[result]
    entity: SomeValues,
}

/// Ends a pattern, and says what becomes of a match: in its region, or by naming a function.
#[op(
    name = "pdl.rewrite",
    format = "($root^)? (`with` $name^ (`(` $externalArgs^ `:` type($externalArgs) `)`)?)? \
              ($bodyRegion^)? attr-dict-with-keyword",
    traits(Terminator, NoTerminator, NoRegionArguments, SingleBlock),
    parent("pdl.pattern"),
    default_dialect = "pdl"
)]
pub struct Rewrite {
    /// The op at which matching starts.
    #[operand]
    root: Option<OneOperation>,
    /// The name of the function.
    #[attr(name = "name")]
    function: Option<Name>,
    /// What it is given besides the root.
    #[operand]
    external_args: Vec<AnyEntity>,
    /// The rewrite, if there is no function.
    #[region]
    body_region: Region,
}

/// A type: any, or a given one.
#[op(name = "pdl.type", format = "attr-dict (`:` $constantType^)?")]
pub struct TypeOf {
    /// The given type.
    #[attr(name = "constantType")]
    constant_type: Option<Type>,
    /// The type.
    #[result]
    entity: OneType,
}

/// A list of types: any, or a given one.
#[op(name = "pdl.types", format = "attr-dict (`:` $constantTypes^)?")]
pub struct TypesOf {
    /// The given types.
    #[attr(name = "constantTypes")]
    constant_types: Option<Vec<Type>>,
    /// The types.
    #[result]
    entity: TypeRange,
}
