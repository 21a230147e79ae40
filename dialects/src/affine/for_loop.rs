//! The loop with affine bounds.

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::{ValueMap, Yield, syntax, validity};
use crate::interfaces::flow;

/// Runs its body for each value from the greatest result of one map up to, but not including, the
/// least result of another, in constant steps.
#[op(
    name = "affine.for",
    custom_syntax,
    terminator = "affine.yield",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, AutomaticAllocationScope)
)]
pub struct For {
    /// The inputs of the lower bound's map.
    #[operand]
    lower_bound_operands: Vec<Index>,
    /// The inputs of the upper bound's map.
    #[operand]
    upper_bound_operands: Vec<Index>,
    /// What the first iteration receives.
    #[operand]
    inits: Vec<AnyType>,
    /// The loop starts at its greatest result.
    #[attr(name = "lowerBoundMap")]
    lower_bound_map: AffineMap,
    /// The loop stops at its least result.
    #[attr(name = "upperBoundMap")]
    upper_bound_map: AffineMap,
    /// The step.
    #[attr(name = "step")]
    step_attr: Index64,
    /// What the last iteration yields, or the initial values if there is none.
    #[result(like = inits)]
    outputs: Vec<AnyType>,
    /// The body. Its arguments are the induction variable and the loop-carried values.
    #[region(arguments = |op, ir| [vec![Type::index()], op.result_types(ir)].concat())]
    body_region: Region,
}

fn add_header(state: &mut OpState, lower: &ValueMap, upper: &ValueMap, step: i64, inits: &[Value]) {
    state.set(For::LOWER_BOUND_MAP_ATTR, lower.map);
    state.set(For::UPPER_BOUND_MAP_ATTR, upper.map);
    state.set(For::STEP_ATTR_ATTR, step);
    state.set_operand_fields(&[&lower.operands, &upper.operands, inits]);
}

impl For {
    /// Creates a loop whose body yields its loop-carried arguments unchanged.
    pub fn build(
        rw: &mut Rewriter,
        lower: &ValueMap,
        upper: &ValueMap,
        step: i64,
        inits: &[Value],
    ) -> Self {
        let forward = |_: &mut Rewriter, arguments: &[Value]| arguments[1..].to_vec();
        Self::create(
            rw,
            &lower.operands,
            &upper.operands,
            inits,
            lower.map,
            upper.map,
            step,
            forward,
        )
    }

    /// The values whose greatest is the first value of the induction variable.
    pub fn lower_bound(self, ir: &Ir) -> ValueMap {
        ValueMap::new(self.lower_bound_map(ir), self.lower_bound_operands(ir))
    }

    /// The values whose least ends the loop.
    pub fn upper_bound(self, ir: &Ir) -> ValueMap {
        ValueMap::new(self.upper_bound_map(ir), self.upper_bound_operands(ir))
    }

    /// What is added to the induction variable after each iteration.
    pub fn step(self, ir: &Ir) -> i64 {
        self.step_attr(ir).0
    }

    /// Changes the bounds and the step.
    pub fn set_range(self, rw: &mut Rewriter, lower: &ValueMap, upper: &ValueMap, step: i64) {
        self.set_lower_bound_map(rw, lower.map);
        self.set_lower_bound_operands(rw, &lower.operands);
        self.set_upper_bound_map(rw, upper.map);
        self.set_upper_bound_operands(rw, &upper.operands);
        self.set_step_attr(rw, step);
    }

    /// The loop's one block.
    pub fn body(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }

    /// The counter, as the body sees it.
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }

    /// The block arguments that hold the loop-carried values.
    pub fn iter_args(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[1..]
    }

    /// The distance from each lower bound to each upper bound. The least is the length of the range.
    pub(crate) fn spans(self, ir: &Ir) -> ValueMap {
        let both = ValueMap::concat([&self.lower_bound(ir), &self.upper_bound(ir)]);
        let (lower, upper) = both.map.results().split_at(self.lower_bound_map(ir).results().len());
        let spans: Vec<_> =
            lower.iter().flat_map(|&lower| upper.iter().map(move |&upper| upper - lower)).collect();
        both.with_results(&spans).simplify(ir)
    }

    /// The number of iterations, if it is known.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let span = self.spans(ir).as_constants()?.into_iter().min()?;
        Some(span.max(0).unsigned_abs().div_ceil(self.step(ir).unsigned_abs()))
    }

    /// Replaces the loop with one that also carries `inits`, and yields those unchanged.
    pub fn with_more_inits(self, rw: &mut Rewriter, inits: &[Value]) -> Self {
        Self::from_op_unchecked(flow::carry_more(rw, *self, inits))
    }
}

/// Reads a constant, a symbol or an applied map. `keyword` must precede a map with several results.
fn parse_bound(p: &mut OpParser, keyword: &str) -> ParseResult<ValueMap> {
    let (start, has_keyword) = (p.position(), p.eat_keyword(keyword));
    if p.at_operand() {
        let operand = p.parse_operand()?;
        let map = AffineMap::new(0, 1, &[AffineExpr::symbol(0)]);
        return Ok(ValueMap::new(map, &[p.resolve(operand, Type::index())?]));
    }
    if let Some(constant) = p.parse_optional_i64()? {
        return Ok(ValueMap::constant(constant));
    }
    let bound = syntax::parse_applied_map(p)?;
    if bound.map.results().len() > 1 && !has_keyword {
        return Err(p.error_at(
            start,
            format!("a bound with multiple results requires '{keyword}' prefix"),
        ));
    }
    Ok(bound)
}

fn print_bound(p: &mut OpPrinter, keyword: &str, map: AffineMap, operands: &[Value]) {
    match (map.results(), operands) {
        ([result], []) if let Some(constant) = result.as_constant() => {
            return p.write_i64(constant);
        }
        ([result], &[operand]) if *result == AffineExpr::symbol(0) => {
            return p.print_value(operand);
        }
        ([_], _) => {}
        _ => write!(p, "{keyword} "),
    }
    syntax::print_applied(p, Attr::affine_map(map), map.num_dims(), operands);
}

impl Syntax for For {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mut variable = Argument::new(p.parse_value_name()?, Type::index());
        variable.location = p.parse_optional_location()?;
        p.expect("=")?;
        let lower = parse_bound(p, "max")?;
        p.expect_keyword("to")?;
        let upper = parse_bound(p, "min")?;
        let step = if p.eat_keyword("step") { p.parse_i64()? } else { 1 };
        if step <= 0 {
            return Err(p.op_error("needs a positive step"));
        }
        let mut carried = flow::parse_carried(p, "iter_args")?;
        add_header(state, &lower, &upper, step, &carried.inits);
        state.result_types.extend(carried.types);
        carried.arguments.insert(0, variable);
        flow::parse_body(p, state, &carried.arguments, Yield::NAME)?;
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_value(self.induction_variable(ir));
        p.print_argument_location(self.induction_variable(ir));
        p.write(" = ");
        print_bound(p, "max", self.lower_bound_map(ir), self.lower_bound_operands(ir));
        p.write(" to ");
        print_bound(p, "min", self.upper_bound_map(ir), self.upper_bound_operands(ir));
        if self.step(ir) != 1 {
            write!(p, " step {}", self.step(ir));
        }
        flow::print_carried(p, "iter_args", self.iter_args(ir), self.inits(ir));
        p.write(" ");
        p.print_region(self.body_region(ir), false, !self.inits(ir).is_empty());
        p.print_attr_dict(
            **self,
            &["lowerBoundMap", "upperBoundMap", "step", OpState::OPERAND_SEGMENTS],
        );
    }
}

impl Verify for For {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        flow::verify_ends_with::<Yield>(**self, ir, 0)?;
        let has_counter =
            self.body(ir).arguments(ir).first().is_some_and(|first| first.ty(ir).is_index());
        ensure!(has_counter, self, ir, "needs an induction variable of type 'index'");
        ensure!(self.step(ir) > 0, self, ir, "needs a positive step");
        flow::verify_carried(**self, ir, self.inits(ir), self.iter_args(ir))
    }
}

impl VerifyRegions for For {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        for (what, bound) in [("lower", self.lower_bound(ir)), ("upper", self.upper_bound(ir))] {
            ensure!(!bound.map.results().is_empty(), self, ir, "needs at least one {what} bound");
            validity::verify_operands(**self, ir, bound.map, &bound.operands)?;
        }
        Ok(())
    }
}

/// The bound with no result repeated, and only the constant that `tightest` picks.
fn simplify_bound(bound: &ValueMap, ir: &Ir, tightest: fn(i64, i64) -> i64) -> ValueMap {
    let bound = super::loop_bounds::simplify_with_loop_bounds(&bound.simplify(ir), ir);
    let results = bound.map.results();
    let constant = results.iter().filter_map(|result| result.as_constant()).reduce(tightest);
    let is_kept =
        |result: &AffineExpr| result.as_constant().is_none_or(|value| Some(value) == constant);
    let kept: IndexSet<_> = results.iter().copied().filter(is_kept).collect();
    bound.with_results(&Vec::from_iter(kept))
}

impl For {
    /// What the results are, if the loop never runs or only passes values along.
    fn trivial_results(self, ir: &Ir) -> Option<Vec<Value>> {
        let (inits, trips) = (self.inits(ir), self.trip_count(ir));
        if trips == Some(0) {
            return Some(inits.to_vec());
        }
        let body = Some(self.body(ir)).filter(|&body| flow::is_only_terminator(body, ir))?;
        let result = |(index, &yielded): (usize, &Value)| match self
            .iter_args(ir)
            .iter()
            .position(|&argument| argument == yielded)
        {
            Some(source) => (source == index || trips == Some(1)).then(|| inits[source]),
            None => (trips.is_some() && yielded != self.induction_variable(ir)).then_some(yielded),
        };
        flow::terminator(body, ir).operands(ir).iter().enumerate().map(result).collect()
    }
}

impl Fold for For {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        if let Some(results) = self.trivial_results(rw).filter(|results| !results.is_empty()) {
            return FoldResult::Replaced(results.into_iter().map(OpFoldResult::Value).collect());
        }
        let lower = simplify_bound(&self.lower_bound(rw), rw, i64::max);
        let upper = simplify_bound(&self.upper_bound(rw), rw, i64::min);
        if lower == self.lower_bound(rw) && upper == self.upper_bound(rw) {
            return FoldResult::Unchanged;
        }
        self.set_range(rw, &lower, &upper, self.step(rw));
        FoldResult::InPlace
    }
}
