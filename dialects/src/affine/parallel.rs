//! The parallel loop with affine bounds.

use transform_ir::prelude::*;

use super::syntax::{self, InlineMap};
use super::{ValueMap, Yield, validity};
use crate::interfaces::flow;

/// The kinds of reduction, by their number.
const REDUCTIONS: [&str; 16] = [
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf",
    "mins", "minu", "mulf", "muli", "ori", "xori",
];

/// For the lower and the upper bounds: the attribute with the map, the one with the size of each
/// dimension's group of results, and the keyword before a group of several.
const BOUNDS: [(&str, &str, &str); 2] = [
    ("lowerBoundsMap", "lowerBoundsGroups", "max"),
    ("upperBoundsMap", "upperBoundsGroups", "min"),
];

/// Runs its body once for each point of a box with affine bounds, in any order, and reduces the values they yield.
#[op(
    name = "affine.parallel",
    custom_syntax,
    terminator = "affine.yield",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, AutomaticAllocationScope)
)]
pub struct Parallel {
    /// The kind of reduction for each result.
    #[attr]
    reductions: Vec<i64>,
    /// The lower bounds of all dimensions.
    #[attr(name = "lowerBoundsMap")]
    lower_bounds_map: AffineMap,
    /// How many lower bounds each dimension has.
    #[attr(name = "lowerBoundsGroups")]
    lower_bounds_groups: Attr,
    /// The upper bounds of all dimensions.
    #[attr(name = "upperBoundsMap")]
    upper_bounds_map: AffineMap,
    /// How many upper bounds each dimension has.
    #[attr(name = "upperBoundsGroups")]
    upper_bounds_groups: Attr,
    /// The step of each dimension.
    #[attr]
    steps: Vec<i64>,
    /// The inputs of the lower bounds, then those of the upper bounds.
    #[operand]
    inputs: Vec<Index>,
    /// The outcome of each reduction.
    #[result]
    outputs: Vec<AnyType>,
    /// The body.
    #[region(arguments = |op, ir| vec![Type::index(); op.steps(ir).len()])]
    body_region: Region,
}

impl Parallel {
    /// The loop's one block.
    pub fn body(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }

    /// The lower and the upper bounds.
    pub(super) fn bounds(self, ir: &Ir) -> [ValueMap; 2] {
        let (lower, inputs) = (self.lower_bounds_map(ir), self.inputs(ir));
        let (first, second) = inputs.split_at(lower.num_inputs().min(inputs.len()));
        [ValueMap::new(lower, first), ValueMap::new(self.upper_bounds_map(ir), second)]
    }

    /// The lower and the upper bounds of one dimension.
    pub fn bounds_along(self, ir: &Ir, dim: usize) -> Option<[ValueMap; 2]> {
        let bounds = self.bounds(ir);
        let [lower, upper] = [0, 1].map(|side| {
            let groups = self.groups(ir, side)?;
            let first: usize = groups[..dim].iter().sum();
            let results = bounds[side].map.results().get(first..first + groups[dim])?;
            Some(bounds[side].with_results(results))
        });
        Some([lower?, upper?])
    }

    /// How many lower bounds (`side` 0) or upper bounds (1) each dimension has, if the attribute is a
    /// list of one positive number per step.
    fn groups(self, ir: &Ir, side: usize) -> Option<Vec<usize>> {
        let attr = [self.lower_bounds_groups(ir), self.upper_bounds_groups(ir)][side];
        let expected = Type::tensor(&[self.steps(ir).len() as i64], Type::i32());
        let sizes = Some(attr).filter(|attr| attr.ty() == Some(expected))?.dense_elements()?;
        sizes
            .iter()
            .map(|size| usize::try_from(size.as_i64()?).ok().filter(|&size| size > 0))
            .collect()
    }
}

fn parse_bounds(
    p: &mut OpParser,
    state: &mut OpState,
    (map, groups, keyword): (&str, &str, &str),
) -> ParseResult {
    let mut bounds = InlineMap::default();
    let sizes = p.parse_list("(", ")", |p| {
        let size = if p.eat_keyword(keyword) {
            p.parse_list("(", ")", |p| bounds.parse_result(p))?.len()
        } else {
            bounds.parse_result(p).map(|()| 1)?
        };
        Ok(Attr::i32(size as i32))
    })?;
    let bounds = bounds.finish(p)?;
    state.set_attr(map, Attr::affine_map(bounds.map));
    state.set_attr(groups, Attr::dense(Type::tensor(&[sizes.len() as i64], Type::i32()), &sizes));
    state.operands.extend(bounds.operands);
    Ok(())
}

fn parse_reduction(p: &mut OpParser) -> ParseResult<i64> {
    let (start, name) = (p.position(), p.parse_string()?);
    match REDUCTIONS.iter().position(|&known| known == name) {
        Some(number) => Ok(number as i64),
        None => Err(p.error_at(start, format!("invalid reduction value: {name:?}"))),
    }
}

impl Syntax for Parallel {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let variables = flow::parse_induction_variables(p)?;
        p.expect("=")?;
        parse_bounds(p, state, BOUNDS[0])?;
        p.expect_keyword("to")?;
        parse_bounds(p, state, BOUNDS[1])?;
        let steps = if p.eat_keyword("step") {
            p.parse_list("(", ")", |p| p.parse_i64())?
        } else {
            vec![1; variables.len()]
        };
        state.set(Self::STEPS_ATTR, steps);
        let reductions = if p.eat_keyword("reduce") {
            p.parse_list("(", ")", parse_reduction)?
        } else {
            Vec::new()
        };
        state.set(Self::REDUCTIONS_ATTR, reductions);
        state.result_types.extend(p.parse_optional_arrow_types()?);
        flow::parse_body(p, state, &variables, Yield::NAME)?;
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        flow::print_tuple(p, " ", self.body(ir).arguments(ir));
        for (side, bounds) in self.bounds(ir).into_iter().enumerate() {
            let (.., keyword) = BOUNDS[side];
            p.write([" = (", " to ("][side]);
            let mut rest = bounds.map.results();
            p.print_list(self.groups(ir, side).unwrap_or_default(), |p, size| {
                let group = rest.split_off(..size).unwrap_or_default();
                if size > 1 {
                    write!(p, "{keyword}(");
                }
                syntax::print_inline(p, group, bounds.map, &bounds.operands);
                if size > 1 {
                    p.write(")");
                }
            });
            p.write(")");
        }
        let steps = self.steps(ir);
        if steps.iter().any(|&step| step != 1) {
            p.write(" step (");
            p.print_list(steps, |p, step| p.write_i64(step));
            p.write(")");
        }
        let has_results = !self.results(ir).is_empty();
        if has_results {
            p.write(" reduce (");
            p.print_list(self.reductions(ir), |p, number| {
                p.print_string(REDUCTIONS[number as usize])
            });
            p.write(")");
            flow::print_result_tuple(p, **self);
        }
        p.write(" ");
        p.print_region(self.body_region(ir), false, has_results);
        let [lower, upper] = BOUNDS;
        p.print_attr_dict(**self, &["reductions", "steps", lower.0, lower.1, upper.0, upper.1]);
    }
}

fn can_reduce(kind: &str, ty: Type) -> bool {
    let has_sign =
        |sign| matches!(*ty.kind(), TypeKind::Integer { signedness, .. } if signedness == sign);
    match kind {
        "assign" => true,
        "maxs" | "mins" => has_sign(Signedness::Signed),
        "maxu" | "minu" => has_sign(Signedness::Unsigned),
        _ if kind.ends_with('f') => ty.is_float(),
        _ => ty.is_integer(),
    }
}

impl Verify for Parallel {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        flow::verify_ends_with::<Yield>(**self, ir, 0)?;
        let steps = self.steps(ir);
        let has_counters = self.body(ir).argument_types(ir) == vec![Type::index(); steps.len()];
        ensure!(has_counters, self, ir, "needs one induction variable of type 'index' per step");
        ensure!(steps.iter().all(|&step| step > 0), self, ir, "needs positive steps");
        for (side, bounds) in self.bounds(ir).into_iter().enumerate() {
            ensure!(
                self.groups(ir, side).map(|sizes| sizes.iter().sum())
                    == Some(bounds.map.results().len()),
                self,
                ir,
                "needs one non-empty group of lower and of upper bounds per step"
            );
            validity::verify_operands(**self, ir, bounds.map, &bounds.operands)?;
        }
        let (reductions, types) = (self.reductions(ir), self.result_types(ir));
        ensure!(reductions.len() == types.len(), self, ir, "needs one reduction per result");
        for (number, ty) in reductions.into_iter().zip(types) {
            let kind = usize::try_from(number).ok().and_then(|number| REDUCTIONS.get(number));
            let kind =
                kind.ok_or_else(|| self.error(ir, format!("has no reduction number {number}")))?;
            ensure!(can_reduce(kind, ty), self, ir, "cannot reduce '{ty}' with \"{kind}\"");
        }
        Ok(())
    }
}

impl Fold for Parallel {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let old = self.bounds(rw);
        let new = old.each_ref().map(|bounds| bounds.simplify(rw));
        if new == old {
            return FoldResult::Unchanged;
        }
        let [lower, upper] = new;
        self.set_lower_bounds_map(rw, lower.map);
        self.set_upper_bounds_map(rw, upper.map);
        self.set_inputs(rw, &[lower.operands, upper.operands].concat());
        FoldResult::InPlace
    }
}
