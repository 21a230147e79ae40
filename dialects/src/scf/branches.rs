//! Ops that run at most one of their regions, once.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use crate::interfaces::flow;

/// Ends a region of a structured op, and hands values to that op.
#[op(
    name = "scf.yield",
    format = "attr-dict ($values^ `:` type($values))?",
    traits(Pure, ReturnLike, Terminator),
    parent("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")
)]
pub struct Yield {
    /// The values handed over.
    #[operand]
    values: Vec<AnyType>,
}

/// Checks every `scf.yield` that leaves the op against the op's results.
fn verify_yields(op: Op, ir: &Ir) -> VerifyResult {
    let results = op.results(ir).to_vec();
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    for end in blocks.filter_map(|block| block.last_op(ir)?.cast::<Yield>(ir)) {
        flow::verify_edge(op, ir, ("yielded values", end.values(ir)), ("results", &results))
            .map_err(|error| error.with_note(end.location(ir), "yielded here"))?;
    }
    Ok(())
}

/// Runs its first region if the condition holds, and otherwise its second, which may be empty.
#[op(
    name = "scf.if",
    custom_syntax,
    terminator = "scf.yield",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, NoRegionArguments)
)]
pub struct If {
    /// Chooses the region.
    #[operand]
    condition: I1,
    /// What the chosen region yields.
    #[result]
    outputs: Vec<AnyType>,
    /// Runs when the condition is true.
    #[region]
    then_region: Region,
    /// Runs when the condition is false.
    #[region]
    else_region: Region,
}

impl If {
    /// Creates the op with an empty `then` block and, if asked, an empty `else` block.
    /// The caller ends each with a [`Yield`].
    pub fn build(rw: &mut Rewriter, condition: Value, types: &[Type], with_else: bool) -> Self {
        let op = Self::create_unfilled(rw, condition, types);
        for index in 0..=usize::from(with_else) {
            let region = op.region(rw, index);
            rw.append_block(region, &[]);
        }
        op
    }

    /// Creates the op with no results and no `else` block. `fill` makes what runs if `condition` holds.
    pub fn build_then(
        rw: &mut Rewriter,
        condition: Value,
        fill: impl FnOnce(&mut Rewriter),
    ) -> Self {
        let op = Self::create_unfilled(rw, condition, &[]);
        op.fill_then_region(rw, |rw, _| {
            fill(rw);
            Vec::new()
        });
        op
    }

    /// The block that runs when the condition is true.
    pub fn then_block(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }

    /// The block that runs when the condition is false.
    pub fn else_block(self, ir: &Ir) -> Option<Block> {
        self.else_region(ir).entry(ir)
    }
}

impl Syntax for If {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let condition = p.parse_operand()?;
        state.operands.push(p.resolve(condition, Type::i1())?);
        state.result_types.extend(p.parse_optional_arrow_types()?);
        flow::parse_then_else(p, state, Yield::NAME)
    }

    fn print(&self, p: &mut OpPrinter) {
        p.write(" ");
        p.print_value(self.condition(p.ir()));
        flow::print_result_tuple(p, **self);
        flow::print_then_else(p, **self);
        p.print_attr_dict(**self, &[]);
    }
}

impl Verify for If {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        flow::verify_one_block(**self, ir, 0)?;
        ensure!(
            self.results(ir).is_empty() || self.else_block(ir).is_some(),
            self,
            ir,
            "must have an else block if defining values"
        );
        verify_yields(**self, ir)
    }
}

/// Runs its region once. The region may have several blocks, even where the op's parent allows one.
#[op(name = "scf.execute_region", custom_syntax, traits(RecursiveMemoryEffects))]
pub struct ExecuteRegion {
    /// Keeps canonicalization from inlining the region.
    #[attr]
    no_inline: bool,
    /// What the region yields.
    #[result]
    outputs: Vec<AnyType>,
    /// The code to run.
    #[region(arguments = |_, _| Vec::new())]
    body_region: Region,
}

impl ExecuteRegion {
    /// Creates the op with one empty block, which the caller ends with a [`Yield`].
    pub fn build(rw: &mut Rewriter, types: &[Type]) -> Self {
        let op = Self::create_unfilled(rw, types);
        let region = op.body_region(rw);
        rw.append_block(region, &[]);
        op
    }

    /// The entry block.
    pub fn body(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }
}

impl Syntax for ExecuteRegion {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        state.result_types.extend(p.parse_optional_arrow_types()?);
        if p.eat_keyword("no_inline") {
            state.set(Self::NO_INLINE_ATTR, true);
        }
        state.regions.push(p.parse_region(&[])?);
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.print_arrow_types(&self.result_types(ir));
        p.write(if self.no_inline(ir) { " no_inline " } else { " " });
        p.print_region(self.body_region(ir), false, true);
        p.print_attr_dict(**self, &["no_inline"]);
    }
}

impl Verify for ExecuteRegion {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(!self.body_region(ir).is_empty(ir), self, ir, "needs at least one block");
        ensure!(
            self.body(ir).arguments(ir).is_empty(),
            self,
            ir,
            "region cannot have any arguments"
        );
        verify_yields(**self, ir)
    }
}

/// Runs the region whose case equals the selector, or else the default region.
#[op(name = "scf.index_switch", custom_syntax, traits(RecursiveMemoryEffects, NoRegionArguments))]
pub struct IndexSwitch {
    /// The value compared with the cases.
    #[operand]
    selector: Index,
    /// One value for each case region.
    #[attr]
    cases: DenseI64,
    /// What the chosen region yields.
    #[result]
    outputs: Vec<AnyType>,
    /// Runs when no case matches.
    #[region]
    default_region: Region,
    /// The regions of the cases, in order.
    #[region]
    case_regions: Vec<Region>,
}

impl Syntax for IndexSwitch {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let selector = p.parse_operand()?;
        state.operands.push(p.resolve(selector, Type::index())?);
        p.parse_attr_dict(state)?;
        if p.eat("->") {
            state.result_types.extend(p.parse_type_list()?);
        }
        let mut cases = Vec::new();
        while p.eat_keyword("case") {
            cases.push(p.parse_i64()?);
            flow::parse_body(p, state, &[], Yield::NAME)?;
        }
        state.set(Self::CASES_ATTR, cases);
        p.expect_keyword("default")?;
        flow::parse_body(p, state, &[], Yield::NAME)?;
        state.regions.rotate_right(1);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_value(self.selector(ir));
        p.print_attr_dict(**self, &["cases"]);
        let types = self.result_types(ir);
        if !types.is_empty() {
            p.write(" -> ");
            p.print_types(&types);
        }
        p.write(" ");
        for (case, region) in self.cases(ir).iter().zip(self.regions(ir).skip(1)) {
            p.newline();
            write!(p, "case {case} ");
            p.print_region(region, false, true);
        }
        p.newline();
        p.write("default ");
        let end = flow::terminator(flow::entry_block(**self, ir, 0), ir);
        let shows_end = !types.is_empty() || !end.discardable_attrs(ir).is_empty();
        p.print_region(self.default_region(ir), false, shows_end);
    }
}

impl Verify for IndexSwitch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (cases, regions) = (self.cases(ir), self.regions(ir).len() - 1);
        let count = cases.len();
        ensure!(count == regions, self, ir, "has {regions} case regions but {count} case values");
        let mut seen = FxHashSet::default();
        for case in cases {
            ensure!(seen.insert(case), self, ir, "has duplicate case value: {case}");
        }
        for index in 0..=regions {
            flow::verify_ends_with::<Yield>(**self, ir, index)?;
        }
        verify_yields(**self, ir)
    }
}
