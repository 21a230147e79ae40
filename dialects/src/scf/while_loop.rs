//! The loop with an arbitrary exit condition.

use transform_ir::prelude::*;

use super::Yield;
use crate::interfaces::flow;

/// Runs its first region, and then, as long as that region's condition holds, its second and the first again.
#[op(name = "scf.while", custom_syntax, traits(RecursiveMemoryEffects, SingleBlock))]
pub struct While {
    /// What the first region receives the first time.
    #[operand]
    inits: Vec<AnyType>,
    /// What the condition forwards when it is false.
    #[result]
    outputs: Vec<AnyType>,
    /// Decides whether to go on.
    #[region(arguments = |op, ir| op.operand_types(ir))]
    before_region: Region,
    /// Computes the next arguments of the first region.
    #[region(arguments = |op, ir| op.result_types(ir))]
    after_region: Region,
}

impl While {
    /// The block that ends with the condition.
    pub fn before(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 0)
    }

    /// The block that runs when the condition holds.
    pub fn after(self, ir: &Ir) -> Block {
        flow::entry_block(*self, ir, 1)
    }

    /// The op that ends [`before`](Self::before).
    pub fn condition(self, ir: &Ir) -> Condition {
        Condition::from_op_unchecked(flow::terminator(self.before(ir), ir))
    }
}

impl Syntax for While {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (names, inits) =
            if p.at("(") { flow::parse_assignments(p)? } else { Default::default() };
        p.expect(":")?;
        let start = p.position();
        let Some((inputs, results)) = p.parse_type()?.as_function() else {
            return Err(p.error_at(start, "expected a function type"));
        };
        if inputs.len() != inits.len() {
            return Err(p.error_at(
                start,
                format!("expected {} input types, one per operand", inits.len()),
            ));
        }
        state.operands.extend(p.resolve_all(&inits, inputs)?);
        state.result_types.extend(results.iter().copied());
        let arguments: Vec<_> =
            names.iter().zip(inputs).map(|(&name, &ty)| Argument::new(name, ty)).collect();
        state.regions.push(p.parse_region(&arguments)?);
        p.expect_keyword("do")?;
        state.regions.push(p.parse_region(&[])?);
        p.parse_attr_dict_with_keyword(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        if !self.inits(ir).is_empty() {
            p.write(" ");
            flow::print_assignments(p, self.before(ir).arguments(ir), self.inits(ir));
        }
        p.write(" : ");
        p.print_functional_type(**self);
        p.write(" ");
        p.print_region(self.before_region(ir), false, true);
        p.write(" do ");
        p.print_region(self.after_region(ir), true, true);
        p.print_attr_dict_with_keyword(**self, &[]);
    }
}

impl Verify for While {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let op = **self;
        let condition = flow::verify_ends_with::<Condition>(op, ir, 0)?;
        let end = flow::verify_ends_with::<Yield>(op, ir, 1)?;
        let before = ("first region's arguments", self.before(ir).arguments(ir));
        let after = ("second region's arguments", self.after(ir).arguments(ir));
        let forwarded = ("forwarded values", condition.operands(ir).get(1..).unwrap_or_default());
        flow::verify_edge(op, ir, ("initial values", self.inits(ir)), before)?;
        flow::verify_edge(op, ir, ("yielded values", end.operands(ir)), before)?;
        flow::verify_edge(op, ir, forwarded, after)?;
        flow::verify_edge(op, ir, forwarded, ("results", &self.results(ir).to_vec()))
    }
}

/// Ends the first region of a [`While`], and forwards values to the second region or to the results.
#[op(
    name = "scf.condition",
    format = "`(` $condition `)` attr-dict ($forwarded^ `:` type($forwarded))?",
    traits(Pure, Terminator),
    parent("scf.while")
)]
pub struct Condition {
    /// Whether the loop goes on.
    #[operand]
    condition: I1,
    /// The values passed on.
    #[operand]
    forwarded: Vec<AnyType>,
}
