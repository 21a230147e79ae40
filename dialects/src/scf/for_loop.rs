//! The counted loop.

use transform_ir::prelude::*;

use super::Yield;
use crate::arith::{self, OverflowFlags};
use crate::interfaces::flow;

type_constraint!(pub Counter, "signless integer or index", |ty| ty.is_index() || ty.is_signless_integer());

/// Runs its body for each value from the lower bound up to, but not including, the upper bound.
///
/// The step must be positive. Each iteration may hand values to the next, and the last hands them
/// to the results.
#[op(
    name = "scf.for",
    custom_syntax,
    terminator = "scf.yield",
    same_type(lower_bound, upper_bound, step),
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, AutomaticAllocationScope)
)]
pub struct For {
    /// The first value of the induction variable.
    #[operand]
    lower_bound: Counter,
    /// The loop ends when the induction variable reaches this.
    #[operand]
    upper_bound: Counter,
    /// Added to the induction variable after each iteration.
    #[operand]
    step: Counter,
    /// What the first iteration receives.
    #[operand]
    inits: Vec<AnyType>,
    /// Compares the induction variable with the upper bound as unsigned numbers.
    #[attr(name = "unsignedCmp")]
    is_unsigned: bool,
    /// What the last iteration yields, or the initial values if there is none.
    #[result(like = inits)]
    outputs: Vec<AnyType>,
    /// The body. Its arguments are the induction variable and the loop-carried values.
    #[region(arguments = For::body_types)]
    body_region: Region,
}

impl For {
    /// Creates a loop whose body yields its loop-carried arguments unchanged.
    ///
    /// Insert ops before [`terminator`](Self::terminator), and then call
    /// [`set_yielded`](Self::set_yielded).
    pub fn build(
        rw: &mut Rewriter,
        lower: Value,
        upper: Value,
        step: Value,
        inits: &[Value],
    ) -> Self {
        Self::create(rw, lower, upper, step, inits, |_, arguments| arguments[1..].to_vec())
    }

    /// Creates a loop whose body `fill` makes from the induction variable and the loop-carried values.
    /// It returns those of the next iteration.
    pub fn build_with(
        rw: &mut Rewriter,
        lower: Value,
        upper: Value,
        step: Value,
        inits: &[Value],
        fill: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Vec<Value>,
    ) -> Self {
        Self::create(rw, lower, upper, step, inits, |rw, all| fill(rw, all[0], &all[1..]))
    }

    fn body_types(self, ir: &Ir) -> Vec<Type> {
        [vec![self.step(ir).ty(ir)], self.result_types(ir)].concat()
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

    /// The `scf.yield` that ends the body.
    pub fn terminator(self, ir: &Ir) -> Op {
        flow::terminator(self.body(ir), ir)
    }

    /// What an iteration hands to the next.
    pub fn yielded(self, ir: &Ir) -> &[Value] {
        self.terminator(ir).operands(ir)
    }

    /// Changes what an iteration hands to the next.
    pub fn set_yielded(self, rw: &mut Rewriter, values: &[Value]) {
        let end = self.terminator(rw);
        rw.set_operands(end, values);
    }

    /// A constant bound or step as the loop compares it: signed, unless the loop is `unsigned`.
    pub fn constant_bound(self, ir: &Ir, bound: Value) -> Option<i128> {
        let width = counter_width(bound.ty(ir));
        let signed = i128::from(bound.constant_int(ir).filter(|_| width <= 64)?);
        let wraps = self.is_unsigned(ir) && signed < 0;
        Some(if wraps { signed + (1 << width) } else { signed })
    }

    /// The number of iterations, if it is known.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = (self.lower_bound(ir), self.upper_bound(ir));
        if lower == upper {
            return Some(0);
        }
        let step = self.constant_bound(ir, self.step(ir)).filter(|&step| step > 0);
        let span = match (self.constant_bound(ir, lower), self.constant_bound(ir, upper)) {
            (Some(lower), Some(upper)) => upper - lower,
            _ => self.constant_span(ir)?,
        };
        match span {
            ..=0 => Some(0),
            1 => Some(1),
            _ => u64::try_from((span + step? - 1) / step?).ok(),
        }
    }

    /// The distance between the bounds when the upper one is the lower one plus a constant.
    fn constant_span(self, ir: &Ir) -> Option<i128> {
        let sum = self.upper_bound(ir).defined_by::<arith::AddI>(ir)?;
        let no_wrap = if self.is_unsigned(ir) { OverflowFlags::NUW } else { OverflowFlags::NSW };
        let offset = match *sum.operands(ir) {
            [base, offset] | [offset, base] if base == self.lower_bound(ir) => offset,
            _ => return None,
        };
        self.constant_bound(ir, offset).filter(|_| sum.overflow_flags(ir).contains(no_wrap))
    }

    /// Replaces the loop with its first iteration.
    pub(crate) fn inline_first_iteration(self, rw: &mut Rewriter) {
        let arguments = [&[self.lower_bound(rw)], self.inits(rw)].concat();
        flow::replace_with_body(rw, *self, self.body(rw), &arguments);
    }

    /// Replaces the loop with one that also carries `inits`, and yields those unchanged.
    pub fn with_more_inits(self, rw: &mut Rewriter, inits: &[Value]) -> Self {
        Self::from_op_unchecked(flow::carry_more(rw, *self, inits))
    }
}

/// The number of bits in a loop counter. `index` is taken to have 64.
pub(crate) fn counter_width(ty: Type) -> u32 {
    if ty.is_index() { 64 } else { ty.bit_width().unwrap_or(64) }
}

impl Syntax for For {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        if p.eat_keyword("unsigned") {
            state.set(Self::IS_UNSIGNED_ATTR, true);
        }
        let variable = p.parse_value_name()?;
        p.expect("=")?;
        let lower = p.parse_operand()?;
        p.expect_keyword("to")?;
        let upper = p.parse_operand()?;
        p.expect_keyword("step")?;
        let step = p.parse_operand()?;
        let mut carried = flow::parse_carried(p, "iter_args")?;
        let counter = if p.eat(":") { p.parse_type()? } else { Type::index() };
        for bound in [lower, upper, step] {
            state.operands.push(p.resolve(bound, counter)?);
        }
        state.operands.extend(carried.inits);
        state.result_types.extend(carried.types);
        carried.arguments.insert(0, Argument::new(variable, counter));
        flow::parse_body(p, state, &carried.arguments, Yield::NAME)?;
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let (variable, inits) = (self.induction_variable(ir), self.inits(ir));
        p.write(if self.is_unsigned(ir) { " unsigned " } else { " " });
        p.print_value(variable);
        for (prefix, &bound) in [" = ", " to ", " step "].into_iter().zip(self.operands(ir)) {
            p.write(prefix);
            p.print_value(bound);
        }
        flow::print_carried(p, "iter_args", self.iter_args(ir), inits);
        p.write(" ");
        if !variable.ty(ir).is_index() {
            p.write(" : ");
            p.print_type(variable.ty(ir));
            p.write(" ");
        }
        p.print_region(self.body_region(ir), false, !inits.is_empty());
        p.print_attr_dict(**self, &["unsignedCmp"]);
    }
}

impl Verify for For {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let end = flow::verify_ends_with::<Yield>(**self, ir, 0)?;
        let counter = self.body(ir).arguments(ir).first().map(|variable| variable.ty(ir));
        ensure!(
            counter == Some(self.step(ir).ty(ir)),
            self,
            ir,
            "needs an induction variable of the same type as its bounds and step"
        );
        let carried = self.iter_args(ir);
        flow::verify_carried(**self, ir, self.inits(ir), carried)?;
        let yielded = ("yielded values", end.values(ir));
        flow::verify_edge(**self, ir, yielded, ("loop-carried arguments", carried))
    }
}
