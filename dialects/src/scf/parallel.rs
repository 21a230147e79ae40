//! The parallel loop with reductions.

use transform_ir::prelude::*;

use crate::interfaces::flow;

/// Runs its body once for each point of a box, in any order, and reduces the values they give.
#[op(
    name = "scf.parallel",
    custom_syntax,
    traits(RecursiveMemoryEffects, AutomaticAllocationScope, SingleBlock)
)]
pub struct Parallel {
    /// The first value of each induction variable.
    #[operand]
    lower_bounds: Vec<Index>,
    /// The excluded end of each dimension.
    #[operand]
    upper_bounds: Vec<Index>,
    /// The positive step of each dimension.
    #[operand]
    steps: Vec<Index>,
    /// The start of each reduction.
    #[operand]
    inits: Vec<AnyType>,
    /// The outcome of each reduction.
    #[result(like = inits)]
    outputs: Vec<AnyType>,
    /// The body. Its arguments are the induction variables, and it ends with a [`Reduce`].
    #[region(arguments = |op, ir| vec![Type::index(); op.steps(ir).len()])]
    body_region: Region,
}

impl Parallel {
    /// Creates a loop with an empty block, which the caller ends with a [`Reduce`].
    pub fn build(
        rw: &mut Rewriter,
        lower: &[Value],
        upper: &[Value],
        steps: &[Value],
        inits: &[Value],
    ) -> Self {
        Self::create(rw, lower, upper, steps, inits, |_, _| {})
    }

    /// The loop's one block.
    pub fn body(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }

    /// The counters, as the body sees them.
    pub fn induction_variables(self, ir: &Ir) -> &[Value] {
        self.body(ir).arguments(ir)
    }

    /// The op that ends the body.
    pub fn terminator(self, ir: &Ir) -> Reduce {
        Reduce::from_op_unchecked(flow::terminator(self.body(ir), ir))
    }

    /// Moves the body in front of `anchor` as one iteration, and returns what its reductions make of
    /// `accumulators`. The caller erases the loop.
    pub(crate) fn inline_iteration(
        self,
        rw: &mut Rewriter,
        anchor: Op,
        counters: &[Value],
        accumulators: &[Value],
    ) -> Vec<Value> {
        let (body, reduce) = (self.body(rw), self.terminator(rw));
        rw.inline_block(body, InsertPoint::Before(anchor), counters);
        let combine = |(index, &accumulator): (usize, &Value)| {
            let (block, value) = (flow::entry_block(*reduce, rw, index), reduce.operand(rw, index));
            flow::inline_body(rw, block, anchor, &[accumulator, value])[0]
        };
        let results = accumulators.iter().enumerate().map(combine).collect();
        rw.erase_op(reduce);
        results
    }
}

impl Syntax for Parallel {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let variables = flow::parse_induction_variables(p)?;
        let bounds = |p: &mut OpParser| {
            let (start, operands) = (p.position(), p.parse_delimited_operands("(", ")")?);
            if operands.len() != variables.len() {
                return Err(p.error_at(start, format!("expected {} operands", variables.len())));
            }
            p.resolve_each(&operands, Type::index())
        };
        p.expect("=")?;
        let lower = bounds(p)?;
        p.expect_keyword("to")?;
        let upper = bounds(p)?;
        p.expect_keyword("step")?;
        let steps = bounds(p)?;
        let inits = if p.eat_keyword("init") {
            p.parse_delimited_operands("(", ")")?
        } else {
            Default::default()
        };
        state.result_types.extend(p.parse_optional_arrow_types()?);
        let inits = p.resolve_all(&inits, &state.result_types)?;
        state.set_operand_fields(&[&lower, &upper, &steps, &inits]);
        flow::parse_body(p, state, &variables, Reduce::NAME)?;
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        flow::print_tuple(p, " ", (*self).induction_variables(ir));
        flow::print_tuple(p, " = ", self.lower_bounds(ir));
        flow::print_tuple(p, " to ", self.upper_bounds(ir));
        flow::print_tuple(p, " step ", self.steps(ir));
        if !self.inits(ir).is_empty() {
            flow::print_tuple(p, " init ", self.inits(ir));
        }
        p.print_arrow_types(&self.result_types(ir));
        p.write(" ");
        p.print_region(self.body_region(ir), false, true);
        p.print_attr_dict(**self, &[OpState::OPERAND_SEGMENTS]);
    }
}

impl Verify for Parallel {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let steps = self.steps(ir);
        let rank = steps.len();
        ensure!(rank > 0, self, ir, "needs at least one dimension");
        ensure!(
            self.lower_bounds(ir).len() == rank && self.upper_bounds(ir).len() == rank,
            self,
            ir,
            "needs as many lower and upper bounds as steps"
        );
        let is_positive = |step: &Value| step.constant_int(ir).is_none_or(|step| step > 0);
        ensure!(steps.iter().all(is_positive), self, ir, "constant step operand must be positive");
        flow::verify_ends_with::<Reduce>(**self, ir, 0)?;
        let variables = ("induction variables", (*self).induction_variables(ir));
        flow::verify_edge(**self, ir, variables, ("steps", steps))
    }
}

impl VerifyRegions for Parallel {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let (reduce, results) = (self.terminator(ir), self.results(ir).to_vec());
        let reduced = reduce.operands(ir);
        let (count, expected) = (reduced.len(), results.len());
        ensure!(count == expected, self, ir, "has {expected} results but {count} reductions");
        flow::verify_edge(**self, ir, ("initial values", self.inits(ir)), ("results", &results))?;
        flow::verify_edge(*reduce, ir, ("operands", reduced), ("loop's results", &results))
    }
}

/// Ends a [`Parallel`], with one value and one combining region for each result of the loop.
#[op(
    name = "scf.reduce",
    custom_syntax,
    traits(Terminator, RecursiveMemoryEffects),
    parent("scf.parallel")
)]
pub struct Reduce {
    /// What this iteration contributes.
    #[operand]
    values: Vec<AnyType>,
    /// How two contributions combine.
    #[region]
    reductions: Vec<Region>,
}

impl Reduce {
    /// Creates the terminator of a loop that has no results.
    pub fn build_empty(rw: &mut Rewriter) -> Self {
        Self::create_unfilled(rw, &[], 0)
    }

    /// Creates the terminator that contributes `values`. For each position in turn, `combine` makes one
    /// contribution of two.
    pub fn build(
        rw: &mut Rewriter,
        values: &[Value],
        mut combine: impl FnMut(&mut Rewriter, usize, Value, Value) -> Value,
    ) -> Self {
        let op = Self::create_unfilled(rw, values, values.len());
        for (position, (region, value)) in op.regions(rw).zip(values).enumerate() {
            let ty = value.ty(rw);
            let block = rw.append_block(region, &[ty, ty]);
            rw.at(InsertPoint::End(block), |rw| {
                let combined = combine(rw, position, block.argument(rw, 0), block.argument(rw, 1));
                ReduceReturn::create(rw, combined);
            });
        }
        op
    }
}

impl Syntax for Reduce {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        if p.eat("(") {
            let operands = p.parse_operands()?;
            p.expect(":")?;
            let types = p.parse_type_list()?;
            state.operands.extend(p.resolve_all(&operands, &types)?);
            p.expect(")")?;
        }
        if p.at("{") {
            state.regions.extend(p.parse_comma_separated(|p| p.parse_region(&[]))?);
        }
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let values = self.values(ir);
        if !values.is_empty() {
            p.write("(");
            p.print_values(values);
            p.write(" : ");
            p.print_value_types(values);
            p.write(")");
        }
        p.write(" ");
        p.print_list(self.regions(ir), |p, region| p.print_region(region, true, true));
        p.print_attr_dict(**self, &[]);
    }

    /// With no region before them, attributes would be read as one.
    fn can_print(&self, ir: &Ir) -> bool {
        !self.regions(ir).is_empty() || self.discardable_attrs(ir).is_empty()
    }
}

impl VerifyRegions for Reduce {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let (values, regions) = (self.values(ir), self.regions(ir).len());
        let count = values.len();
        ensure!(count == regions, self, ir, "has {count} operands but {regions} reduction regions");
        for (index, value) in values.iter().enumerate() {
            flow::verify_ends_with::<ReduceReturn>(**self, ir, index)?;
            let ty = value.ty(ir);
            ensure!(
                flow::entry_block(**self, ir, index).argument_types(ir) == [ty, ty],
                self,
                ir,
                "needs two arguments of type '{ty}' in reduction region #{index}"
            );
        }
        Ok(())
    }
}

/// Ends a combining region of a [`Reduce`].
#[op(
    name = "scf.reduce.return",
    format = "$value attr-dict `:` type($value)",
    traits(Pure, Terminator),
    parent("scf.reduce")
)]
pub struct ReduceReturn {
    /// The two contributions, combined.
    #[operand]
    value: AnyType,
}

impl Verify for ReduceReturn {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let Some(input) = self.block(ir).and_then(|block| block.arguments(ir).first()) else {
            return Ok(());
        };
        let ty = input.ty(ir);
        ensure!(
            self.value(ir).ty(ir) == ty,
            self,
            ir,
            "must have type '{ty}', like the reduction's inputs"
        );
        Ok(())
    }
}
