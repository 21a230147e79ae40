//! The ops that lead from payload to neighbouring payload.

use rustc_hash::FxHashSet;
use transform_runtime::prelude::*;

use crate::transform::positions::Positions;

/// Finds for each target the closest enclosing op that meets the conditions.
///
/// It fails silenceably if a target has none.
#[transform_op(
    name = "get_parent_op",
    payload = reads,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct GetParentOp {
    /// Where to start.
    #[reads]
    target: OpHandle,
    /// The parent must be isolated from above.
    #[attr]
    isolated_from_above: bool,
    /// Stops without failing at the first target that has no such parent.
    #[attr]
    allow_empty_results: bool,
    /// The parent must have this name.
    #[attr]
    op_name: Option<Name>,
    /// Lists a parent once, however many targets it has.
    #[attr]
    deduplicate: bool,
    /// Which of the parents that qualify to take, counting outwards from 1.
    #[attr(default = 1, range = 1..)]
    nth_parent: i64,
    /// The parents.
    #[produces]
    parent: OpHandle,
}

impl NamesPayloadOps for GetParentOp {
    fn payload_op_names(&self) -> Vec<Name> {
        self.op_name.into_iter().collect()
    }
}

impl Apply for GetParentOp {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Op>> {
        let qualifies = |op: &Op| {
            (!self.isolated_from_above || op.has_trait(ir, Trait::IsolatedFromAbove))
                && self.op_name.is_none_or(|name| name == op.name(ir).as_str())
        };
        let (mut parents, mut seen) = (Vec::new(), FxHashSet::default());
        for target in &self.target {
            match target.ancestors(ir).filter(qualifies).nth(self.nth_parent as usize - 1) {
                Some(parent) if self.deduplicate && !seen.insert(parent) => {}
                Some(parent) => parents.push(parent),
                None if self.allow_empty_results => break,
                None => {
                    return Err(silenceable!(
                        "could not find a parent op that matches all requirements"
                    )
                    .with_note(target.location(ir), "target op"));
                }
            }
        }
        Ok(parents)
    }
}

/// Finds the op that defines each value. It fails silenceably on a block argument.
#[transform_op(
    name = "get_defining_op",
    payload = reads,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct GetDefiningOp {
    /// The values.
    #[reads]
    target: ValueHandle,
    /// The op of each.
    #[produces]
    result: OpHandle,
}

impl Apply for GetDefiningOp {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Op>> {
        let definition = |value: &Value| {
            value.defining_op(ir).ok_or_else(|| {
                silenceable!("cannot get defining op of block argument")
                    .with_note(value.location(ir), "target value")
            })
        };
        self.target.iter().map(definition).collect()
    }
}

/// Finds the op that defines one operand of each target.
///
/// It fails silenceably if a target has no such operand, or it is a block argument.
#[transform_op(
    name = "get_producer_of_operand",
    payload = reads,
    format = "$target `[` $operand_number `]` attr-dict `:` functional-type(operands, results)"
)]
pub struct GetProducerOfOperand {
    /// The users.
    #[reads]
    target: OpHandle,
    /// Which operand, from 0.
    #[attr]
    operand_number: i64,
    /// The op that defines it, for each target.
    #[produces]
    producer: OpHandle,
}

impl Apply for GetProducerOfOperand {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Op>> {
        let number = self.operand_number;
        let producer = |op: &Op| {
            let operand =
                usize::try_from(number).ok().and_then(|number| op.operands(ir).get(number));
            operand.and_then(|operand| operand.defining_op(ir)).ok_or_else(|| {
                silenceable!(
                    "could not find a producer for operand number: {number} of '{}'",
                    op.name(ir)
                )
                .with_note(op.location(ir), "target op")
            })
        };
        self.target.iter().map(producer).collect()
    }
}

/// Finds the users of one result of one op, once for each use.
///
/// An empty target gives an empty result. More than one op, or a result that the op does not have,
/// is a definite failure.
#[transform_op(
    name = "get_consumers_of_result",
    payload = reads,
    format = "$target `[` $result_number `]` attr-dict `:` functional-type(operands, results)"
)]
pub struct GetConsumersOfResult {
    /// At most one op.
    #[reads]
    target: OpHandle,
    /// Which result, from 0.
    #[attr]
    result_number: i64,
    /// The users.
    #[produces]
    consumers: OpHandle,
}

impl Apply for GetConsumersOfResult {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Op>> {
        let op = match self.target[..] {
            [] => return Ok(Vec::new()),
            [op] => op,
            _ => return Err(definite!("handle must be mapped to exactly one payload op")),
        };
        let result =
            usize::try_from(self.result_number).ok().and_then(|number| op.results(ir).get(number));
        Ok(result.ok_or_else(|| definite!("result number overflow"))?.users(ir).collect())
    }
}

#[transform_op(
    payload = reads,
    format = "$target `[` custom<TransformMatchDims>($raw_position_list, $is_inverted, $is_all) `]`
              attr-dict `:` functional-type(operands, results)"
)]
#[members(
    /// Takes operands of each target.
    ///
    /// The list is `0, -1`, `all` or `except(0)`, and a negative position counts from the end. A
    /// position that a target lacks is a silenceable failure.
    GetOperand(name = "get_operand", values = |ir, op| op.operands(ir).to_vec()),
    /// Takes results of each target.
    ///
    /// The list is `0, -1`, `all` or `except(0)`, and a negative position counts from the end. A
    /// position that a target lacks is a silenceable failure.
    GetResult(name = "get_result", values = |ir, op| op.results(ir).to_vec()),
)]
pub struct ValuesAtPositions {
    /// The ops.
    #[reads]
    target: OpHandle,
    /// The positions.
    #[attr]
    raw_position_list: DenseI64,
    /// Takes all positions but those.
    #[attr]
    is_inverted: bool,
    /// Takes all positions.
    #[attr]
    is_all: bool,
    /// The chosen values of each target in turn.
    #[produces]
    result: ValueHandle,
    #[constant]
    values: fn(&Ir, Op) -> Vec<Value>,
}

#[for_ops(ValuesAtPositions::*)]
impl Self {
    fn positions(&self) -> Positions<'static> {
        Positions {
            listed: self.raw_position_list,
            is_inverted: self.is_inverted,
            is_all: self.is_all,
        }
    }
}

#[for_ops(ValuesAtPositions::*)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.positions().verify(ir, self.op())
    }
}

#[for_ops(ValuesAtPositions::*)]
impl Apply for Self {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Value>> {
        choose(ir, &self.target, self.positions(), *self.values())
    }
}

fn choose(
    ir: &Ir,
    ops: &[Op],
    positions: Positions,
    values: fn(&Ir, Op) -> Vec<Value>,
) -> Outcome<Vec<Value>> {
    let mut chosen = Vec::new();
    for &op in ops {
        let values = values(ir, op);
        let positions = positions.expand(values.len()).map_err(|failure| {
            failure
                .with_note(op.location(ir), "while considering positions of this payload operation")
        })?;
        chosen.extend(positions.into_iter().map(|position| values[position]));
    }
    Ok(chosen)
}
