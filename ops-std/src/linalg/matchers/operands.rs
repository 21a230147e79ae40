//! The predicates on the operands and results of a structured op.

use transform_dialects::linalg::Structured;
use transform_runtime::prelude::*;

use super::{structured, verify_predicate};
use crate::transform::positions::Positions;

/// What is asked of some of the inputs or of the inits.
struct OperandQuery<'a> {
    noun: &'static str,
    positions: Positions<'a>,
    permutation: bool,
    projected_permutation: bool,
    captured: Option<&'a AnyHandle>,
}

impl OperandQuery<'_> {
    fn verify(&self, ir: &Ir, op: Op) -> VerifyResult {
        verify_predicate(ir, op)?;
        let asks_both = self.permutation && self.projected_permutation;
        ensure!(
            !asks_both,
            op,
            ir,
            r#""permutation" and "projected_permutation" are mutually exclusive"#
        );
        if let Some(captured) = self.captured {
            ensure!(
                self.positions.listed.len() <= 1,
                op,
                ir,
                "cannot bind multiple inputs/inits to the same value"
            );
            let can_capture =
                captured.kind() != HandleKind::Param || captured.ty() == types::affine_map();
            ensure!(
                can_capture,
                op,
                ir,
                "result must be an op handle, a value handle or '{}'",
                types::affine_map()
            );
        }
        self.positions.verify(ir, op)
    }

    /// `maps` has the indexing map of each of `operands`.
    fn run(
        &self,
        ir: &Ir,
        target: Op,
        operands: &[Value],
        maps: &[AffineMap],
    ) -> Outcome<Option<Payload>> {
        let noun = self.noun;
        let positions = self.positions.expand(operands.len()).map_err(|failure| {
            failure.with_note(
                target.location(ir),
                format_args!("while considering DPS {noun}s of this payload operation"),
            )
        })?;
        for &position in &positions {
            let map = maps[position];
            require!(
                !self.permutation || map.is_permutation(),
                "the indexing map for {noun} #{position} is not a permutation"
            );
            require!(
                !self.projected_permutation || map.is_projected_permutation(),
                "the indexing map for {noun} #{position} is not a projected permutation"
            );
        }
        let producer = |&position: &usize| {
            (operands[position].defining_op(ir))
                .ok_or_else(|| silenceable!("{noun} #{position} is not produced by an operation"))
        };
        let chosen = positions.iter();
        Ok(match self.captured.map(AnyHandle::kind) {
            None => None,
            Some(HandleKind::Op) => {
                Some(Payload::Ops(chosen.map(producer).collect::<Outcome<_>>()?))
            }
            Some(HandleKind::Value) => {
                Some(Payload::Values(chosen.map(|&position| operands[position]).collect()))
            }
            Some(HandleKind::Param) => Some(Payload::Params(
                chosen.map(|&position| Attr::affine_map(maps[position])).collect(),
            )),
        })
    }
}

/// Gives a group of an op's operands, and the indexing maps from the first of them on.
type OperandGroup = for<'a> fn(&'a Ir, &'a Structured) -> (&'a [Value], &'a [AffineMap]);

fn inputs<'a>(ir: &'a Ir, target: &'a Structured) -> (&'a [Value], &'a [AffineMap]) {
    (target.inputs(ir), target.indexing_maps())
}

fn inits<'a>(ir: &'a Ir, target: &'a Structured) -> (&'a [Value], &'a [AffineMap]) {
    (target.inits(ir), &target.indexing_maps()[target.num_inputs()..])
}

#[transform_op(
    payload = reads,
    format = "$target `[` custom<TransformMatchDims>($raw_position_list, $is_inverted, $is_all) `]` \
              attr-dict `:` custom<SemiFunctionType>(type($target), type($captured))"
)]
#[members(
    /// Checks the chosen inputs of the structured op, and optionally captures them.
    ///
    /// The choice is `all`, a list such as `0, -1`, where `-1` is the last, or `except(..)` of a
    /// list.
    MatchStructuredInput(name = "match.structured.input", noun = "input", group = inputs),
    /// Checks the chosen inits of the structured op, and optionally captures them.
    ///
    /// The choice is `all`, a list such as `0, -1`, where `-1` is the last, or `except(..)` of a
    /// list.
    MatchStructuredInit(name = "match.structured.init", noun = "init", group = inits),
)]
pub struct OperandCheck {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// The listed positions.
    #[attr]
    raw_position_list: DenseI64,
    /// Chooses the positions that are not listed.
    #[attr]
    is_inverted: bool,
    /// Chooses every position.
    #[attr]
    is_all: bool,
    /// Their indexing maps must use each loop exactly once.
    #[attr]
    permutation: bool,
    /// Their indexing maps must use each loop at most once, and nothing else.
    #[attr]
    projected_permutation: bool,
    /// By its type: the chosen values, the ops that define them, or their indexing maps.
    #[produces]
    captured: Option<AnyHandle>,
    #[constant]
    noun: &'static str,
    #[constant]
    group: OperandGroup,
}

#[for_ops(OperandCheck::*)]
impl Self {
    fn query(&self) -> OperandQuery<'_> {
        OperandQuery {
            noun: self.noun(),
            positions: Positions {
                listed: self.raw_position_list,
                is_inverted: self.is_inverted,
                is_all: self.is_all,
            },
            permutation: self.permutation,
            projected_permutation: self.projected_permutation,
            captured: self.captured.as_ref(),
        }
    }
}

#[for_ops(OperandCheck::*)]
impl Match for Self {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome<Option<Payload>> {
        let target = structured(ir, op)?;
        let (operands, maps) = self.group()(ir, &target);
        self.query().run(ir, op, operands, maps)
    }
}

#[for_ops(OperandCheck::*)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.query().verify(ir, self.op())
    }
}

#[transform_op(payload = reads)]
#[members(
    /// The number of inputs of the structured op.
    MatchStructuredNumInputs(name = "match.structured.num_inputs", group = inputs),
    /// The number of inits of the structured op.
    MatchStructuredNumInits(name = "match.structured.num_inits", group = inits),
)]
pub struct OperandCount {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// The number.
    #[produces]
    count: Param<i64>,
    #[constant]
    group: OperandGroup,
}

#[for_ops(OperandCount::*)]
impl Match for Self {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome<Vec<i64>> {
        let target = structured(ir, op)?;
        let (operands, _) = self.group()(ir, &target);
        Ok(vec![operands.len() as i64])
    }
}

/// Captures a result of the structured op, or an op that uses it.
#[transform_op(
    name = "match.structured.result",
    payload = reads,
    format = "$target `[` $position `]` (`any` $any^)? (`single` $single^)? attr-dict `:` functional-type(operands, results)"
)]
pub struct MatchStructuredResult {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// Which result; `-1` is the last.
    #[attr]
    position: i64,
    /// Captures one of its users.
    #[attr]
    any: bool,
    /// Captures its user, and fails if it has several uses.
    #[attr]
    single: bool,
    /// An op handle with `any` or `single`, otherwise a value handle.
    #[produces]
    captured: AnyHandle,
}

impl Match for MatchStructuredResult {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome<Payload> {
        let (position, results) = (self.position, op.results(ir));
        let chosen = Positions { listed: &[position], is_inverted: false, is_all: false };
        let result = op.result(ir, chosen.expand(results.len())?[0]);
        if self.captured.kind() == HandleKind::Value {
            return Ok(Payload::Values(vec![result]));
        }
        let user = result
            .users(ir)
            .next()
            .ok_or_else(|| silenceable!("no users of the result #{position}"))?;
        require!(
            self.any || result.has_one_use(ir),
            "more than one result user with single user requested"
        );
        Ok(Payload::Ops(vec![user]))
    }
}

impl Verify for MatchStructuredResult {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_predicate(ir, self.op())?;
        let wanted = if self.any || self.single { HandleKind::Op } else { HandleKind::Value };
        ensure!(
            self.captured.kind() == wanted,
            self,
            ir,
            "expects either the any/single keyword or the type value handle result type"
        );
        ensure!(!(self.any && self.single), self, ir, "'any' and 'single' are mutually exclusive");
        Ok(())
    }
}

/// The number of bits in an integer or float, or in each element of a shaped value of them.
#[transform_op(name = "match.structured.elemental_bitwidth", payload = reads)]
pub struct MatchStructuredElementalBitwidth {
    /// Exactly one value.
    #[reads]
    value: ValueHandle,
    /// The number.
    #[produces]
    bits: Param<i64>,
}

impl Match for MatchStructuredElementalBitwidth {
    fn match_one(&self, value: Value, ir: &Ir) -> Outcome<Vec<i64>> {
        let ty = value.ty(ir);
        let bits = ty.element_type().bit_width().filter(|_| !ty.element_type().is_index());
        Ok(vec![
            bits.ok_or_else(|| silenceable!("unsupported type for bitwidth extraction: '{ty}'"))?
                .into(),
        ])
    }
}
