//! Cutting ops into parts, and choosing tile sizes that need no partial tile.

use transform_dialects::linalg::StructuredOp;
use transform_dialects::tiling::{self, MultiSizes};
use transform_runtime::prelude::*;

use super::refused;
use super::rewrite::structured;

/// Cuts each structured op in two along one of its loops: `%op after 16 { dimension = 0 }`.
///
/// The split point is a constant, or a param or handle with an item for each target. With
/// `multiway`, there is one target, and each item is the size of the next part to cut from it.
/// A target that is known to end before the split point stays whole. A split point that is
/// computed at run time must not be negative.
#[transform_op(name = "structured.split", payload = modifies, reports_tracking, custom_syntax)]
pub struct Split {
    /// The ops to cut.
    #[consumes]
    target: OpHandle,
    /// The loop along which to cut.
    #[attr]
    dimension: i64,
    /// The split points: integer params, or ops with one `index` result.
    #[reads]
    dynamic_chunk_sizes: Option<AnyHandle>,
    /// The split point, if it is a constant.
    #[attr]
    static_chunk_sizes: i64,
    /// Cuts one target into many parts.
    #[attr]
    multiway: bool,
    /// The first part of each target, and then the second part of each.
    #[produces]
    parts: OpHandle,
}

const STATIC_POINT: &str = "static_chunk_sizes";

impl Syntax for Split {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mut operands = vec![p.parse_operand()?];
        p.expect_keyword("after")?;
        let mut point = DYNAMIC;
        if p.at_operand() {
            operands.push(p.parse_operand()?);
        } else {
            point = p.parse_i64()?;
        }
        p.parse_attr_dict(state)?;
        state.set_attr(STATIC_POINT, Attr::i64(point));
        p.expect(":")?;
        let types = p.parse_type_list()?;
        state.operands.extend(p.resolve_all(&operands, &types)?);
        state.result_types.push(types[0]);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        p.write(" ");
        p.print_value(self.target.value());
        p.write(" after ");
        match &self.dynamic_chunk_sizes {
            Some(points) => p.print_value(points.value()),
            None => p.write_i64(self.static_chunk_sizes),
        }
        p.write(" ");
        p.print_attr_dict(self.op(), &[STATIC_POINT]);
        p.write(" : ");
        p.print_value_types(self.op().operands(p.ir()));
    }
}

impl Verify for Split {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let has_one = (self.static_chunk_sizes == DYNAMIC) == self.dynamic_chunk_sizes.is_some();
        ensure!(
            has_one,
            self,
            ir,
            "expects either a dynamic or a static split point to be provided"
        );
        Ok(())
    }
}

impl Split {
    fn points(&self, ir: &Ir) -> Outcome<Vec<OpFoldResult>> {
        let of_op = |op: &Op| match op.results(ir).to_vec()[..] {
            [point] if point.ty(ir).is_index() => Ok(OpFoldResult::Value(point)),
            _ => Err(silenceable!(
                "expected dynamic split point handle to point to a single-result index-typed op"
            )
            .with_note(op.location(ir), "dynamic split point")),
        };
        match self.dynamic_chunk_sizes.as_ref().map(AnyHandle::payload) {
            None => Ok(vec![OpFoldResult::index(self.static_chunk_sizes); self.target.len()]),
            Some(Payload::Ops(ops)) => ops.iter().map(of_op).collect(),
            Some(Payload::Values(values)) => {
                Ok(values.iter().copied().map(OpFoldResult::Value).collect())
            }
            Some(Payload::Params(params)) => {
                let point = |param: &Attr| param.as_i64().map(OpFoldResult::index);
                Ok(params
                    .iter()
                    .map(point)
                    .collect::<Option<_>>()
                    .ok_or("expected integer split points")?)
            }
        }
    }

    fn split(
        &self,
        rw: &mut Rewriter,
        target: Op,
        point: OpFoldResult,
    ) -> Outcome<(Op, Option<Op>)> {
        require!(!target.is_erased(rw), "a target was nested in an earlier one");
        let (loops, refused) = (structured(rw, target)?.num_loops(), refused(rw, target));
        let Some(dimension) = usize::try_from(self.dimension).ok().filter(|&dim| dim < loops)
        else {
            return Err(refused(refusal!(
                "dimension {} does not exist in target op",
                self.dimension
            )));
        };
        tiling::split(rw, target, dimension, point).map_err(refused)
    }

    fn split_one_many_times(&self, rw: &mut Rewriter, sizes: &[OpFoldResult]) -> Outcome<Vec<Op>> {
        let count = self.target.len();
        require!(
            count == 1,
            "requires exactly one target when multiway split is enabled (got {count})"
        );
        let (mut parts, mut rest) = (Vec::new(), Some(self.target[0]));
        for &size in sizes {
            let Some(target) = rest else { break };
            let (head, tail) = self.split(rw, target, size)?;
            parts.push(head);
            rest = tail;
        }
        parts.extend(rest);
        Ok(parts)
    }

    fn split_each_once(&self, rw: &mut Rewriter, points: &[OpFoldResult]) -> Outcome<Vec<Op>> {
        if points.len() != self.target.len() {
            return Err(definite!(
                "expected the dynamic split point handle to point to as many operations ({}) as the \
                 target handle ({})",
                points.len(),
                self.target.len()
            ));
        }
        let (mut firsts, mut seconds, mut whole) = (Vec::new(), Vec::new(), None);
        for (&target, &point) in self.target.iter().zip(points) {
            let (first, second) = self.split(rw, target, point)?;
            whole = whole.or(second.is_none().then_some(first));
            firsts.push(first);
            seconds.extend(second);
        }
        if let Some(whole) = whole.filter(|_| !seconds.is_empty()) {
            let rule =
                "expected splitting to produce the second part of all or none of the targets";
            return Err(silenceable!(
                "splitting does not produce the second part for a subset of targets"
            )
            .with_note(self.location(rw), rule)
            .with_note(whole.location(rw), "first target with no second part"));
        }
        Ok([firsts, seconds].concat())
    }
}

impl Apply for Split {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let points = self.points(rw)?;
        rw.try_or_rollback(|rw| match self.multiway {
            true => self.split_one_many_times(rw, &points),
            false => self.split_each_once(rw, &points),
        })
    }
}

/// Finds two tile sizes that together cover a loop of each target, with no partial tile.
///
/// Both are multiples of `divisor` and close to `target_size`. Split the target at the third
/// result, and tile the parts by the first and the second. With a param type, the results are
/// numbers and the loop must have a static size; with a handle type, they are ops that compute them.
#[transform_op(name = "structured.multitile_sizes", payload = derived, reports_tracking, custom_syntax)]
pub struct MultitileSizes {
    /// The structured ops.
    #[reads]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The loop to cover.
    #[attr]
    dimension: i64,
    /// The tile size to aim for.
    #[attr]
    target_size: i64,
    /// What both sizes must be multiples of.
    #[attr(default = 1)]
    divisor: i64,
    /// The smaller size.
    #[produces]
    low_size: AnyHandle,
    /// The larger size.
    #[produces]
    high_size: AnyHandle,
    /// The number of iterations that the smaller tiles cover.
    #[produces]
    split_point: AnyHandle,
}

impl Syntax for MultitileSizes {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let target = p.parse_operand()?;
        p.parse_attr_dict(state)?;
        let start = p.position();
        let Some((&[handle], &[size])) = p.parse_colon_type()?.as_function() else {
            return Err(p.error_at(
                start,
                "expects a trailing functional type with one argument and one result",
            ));
        };
        state.operands.push(p.resolve(target, handle)?);
        state.result_types.extend([size; 3]);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        p.write(" ");
        p.print_value(self.target.value());
        p.print_attr_dict(self.op(), (self.divisor == 1).then_some("divisor").as_slice());
        p.write(" : ");
        p.print_function_type(&[self.target.ty()], &[self.low_size.ty()]);
    }
}

impl Verify for MultitileSizes {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let ty = self.low_size.ty();
        let are_alike = self.high_size.ty() == ty && self.split_point.ty() == ty;
        ensure!(are_alike, self, ir, "expects all results type to be the same");
        ensure!(
            self.low_size.kind() != HandleKind::Value,
            self,
            ir,
            "expects params or op handles as results"
        );
        Ok(())
    }
}

impl DeriveEffects for MultitileSizes {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        if self.low_size.kind() == HandleKind::Op {
            effects.modify_payload();
        }
    }
}

impl MultitileSizes {
    fn sizes_for(&self, rw: &mut Rewriter, target: Op) -> Outcome<[Payload; 3]> {
        let (extents, refused) = (structured(rw, target)?.static_extents(rw), refused(rw, target));
        let Some(dimension) =
            usize::try_from(self.dimension).ok().filter(|&dim| dim < extents.len())
        else {
            return Err(refused(refusal!(
                "dimension {} does not exist in target op",
                self.dimension
            )));
        };
        if self.low_size.kind() == HandleKind::Op {
            let MultiSizes { low, high, split_point } =
                tiling::multi_sizes(rw, target, dimension, self.target_size, self.divisor)
                    .map_err(refused)?;
            return Ok([low, high, split_point]
                .map(|size| Payload::Ops(size.defining_op(rw).into_iter().collect())));
        }
        if extents[dimension] == DYNAMIC {
            return Err(silenceable!(
                "cannot compute parametric tile sizes for dynamically shaped payload op"
            )
            .with_note(target.location(rw), "payload op"));
        }
        let MultiSizes { low, high, split_point } =
            tiling::static_multi_sizes(extents[dimension], self.target_size, self.divisor)
                .map_err(refused)?;
        let ty = types::param_element(self.low_size.ty()).unwrap_or(Type::i64());
        let largest = high.max(split_point);
        require!(
            Attr::integer(ty, largest).as_i64() == Some(largest),
            "{largest} does not fit in '{ty}'"
        );
        Ok([low, high, split_point].map(|size| Payload::Params(vec![Attr::integer(ty, size)])))
    }
}

impl ApplyToEach for MultitileSizes {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<(Payload, Payload, Payload)> {
        Ok(self.sizes_for(rw, target.op())?.into())
    }
}
