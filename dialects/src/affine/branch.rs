//! The branch on an integer set, and the terminator of the affine ops' regions.

use transform_ir::prelude::*;

use super::{ValueMap, syntax, validity};
use crate::interfaces::flow;

/// Ends a region of an affine op, and hands values to that op.
#[op(
    name = "affine.yield",
    format = "attr-dict ($values^ `:` type($values))?",
    traits(Pure, ReturnLike, Terminator),
    parent("affine.for", "affine.if", "affine.parallel")
)]
pub struct Yield {
    /// The values handed over.
    #[operand]
    values: Vec<AnyType>,
}

impl Verify for Yield {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let results =
            self.parent_op(ir).map(|parent| parent.results(ir).to_vec()).unwrap_or_default();
        flow::verify_edge(**self, ir, ("operands", self.values(ir)), ("parent's results", &results))
    }
}

/// Runs its first region if its operands lie in an integer set, and otherwise its second, which may be empty.
#[op(
    name = "affine.if",
    custom_syntax,
    terminator = "affine.yield",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, NoRegionArguments)
)]
pub struct If {
    /// The values of the set's dimensions, then of its symbols.
    #[operand]
    inputs: Vec<Index>,
    /// The constraints that must all hold.
    #[attr]
    condition: IntegerSet,
    /// What the chosen region yields.
    #[result]
    outputs: Vec<AnyType>,
    /// Runs when the constraints hold.
    #[region]
    then_region: Region,
    /// Runs when one does not.
    #[region]
    else_region: Region,
}

impl If {
    /// The expressions that the set compares with zero.
    pub(super) fn constraints(self, ir: &Ir) -> ValueMap {
        ValueMap::new(self.condition(ir).constraint_map(), self.inputs(ir))
    }

    /// Whether the condition holds, if its constant constraints decide that.
    fn outcome(self, ir: &Ir) -> Option<bool> {
        let set = self.condition(ir);
        let holds = |(constraint, &is_equality): (&AffineExpr, &bool)| {
            constraint.as_constant().map(|value| if is_equality { value == 0 } else { value >= 0 })
        };
        let outcomes: Vec<_> = set.constraints().iter().zip(set.equalities()).map(holds).collect();
        if outcomes.contains(&Some(false)) {
            return Some(false);
        }
        (!outcomes.contains(&None)).then_some(true)
    }
}

impl Syntax for If {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (start, condition) = (p.position(), p.parse_attribute()?);
        let set = condition
            .as_integer_set()
            .ok_or_else(|| p.error_at(start, "expected an integer set"))?;
        state.set(Self::CONDITION_ATTR, set);
        state.operands.extend(syntax::parse_map_operands(p, set.num_dims())?);
        state.result_types.extend(p.parse_optional_arrow_types()?);
        flow::parse_then_else(p, state, Yield::NAME)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let set = self.condition(ir);
        p.write(" ");
        syntax::print_applied(p, Attr::integer_set(set), set.num_dims(), self.inputs(ir));
        p.print_arrow_types(&self.result_types(ir));
        flow::print_then_else(p, **self);
        p.print_attr_dict(**self, &["condition"]);
    }
}

impl Verify for If {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        flow::verify_one_block(**self, ir, 0)?;
        let is_complete = self.results(ir).is_empty() || !self.else_region(ir).is_empty(ir);
        ensure!(is_complete, self, ir, "must have an else block if defining values");
        validity::verify_operands(**self, ir, self.constraints(ir).map, self.inputs(ir))
    }
}

impl Fold for If {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let old = self.constraints(rw);
        let new = old.simplify(rw);
        if new == old {
            return FoldResult::Unchanged;
        }
        let (map, equalities) = (new.map, self.condition(rw).equalities());
        self.set_condition(
            rw,
            IntegerSet::new(map.num_dims(), map.num_symbols(), map.results(), equalities),
        );
        self.set_inputs(rw, &new.operands);
        FoldResult::InPlace
    }
}

/// A branch whose constraints are constants is the region that they choose.
#[pattern(canonicalizes)]
fn inline_decided_branch(branch: If, rw: &mut Rewriter) -> Matched {
    let holds = branch.outcome(rw).ok_or("its condition is not constant")?;
    flow::replace_with_region(rw, *branch, usize::from(!holds));
    Ok(())
}

/// An `else` block that does nothing need not be there.
#[pattern(canonicalizes)]
fn erase_idle_else(branch: If, rw: &mut Rewriter) -> Matched {
    flow::erase_empty_else(rw, *branch, branch.else_region(rw))
}
