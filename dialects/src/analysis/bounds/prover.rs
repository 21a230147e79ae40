//! Turns what ops say about their integers into facts.

use rustc_hash::FxHashMap;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::facts::Facts;
use super::linear::{Interval, Linear};
use super::{MAX_SIZE, sizes};
use crate::interfaces::{self, Definition, Formula, Quantity};

/// An integer further than this from the one asked about may have any value of its type.
const MAX_DEPTH: usize = 24;
/// So may each after this many, which keeps one question cheap in a wide graph.
const MAX_DESCRIBED: usize = 96;

/// One execution of the body of a loop. What it defines is distinct from what another does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Iteration {
    /// The loop.
    pub of: Op,
    /// Any number that tells this iteration from the others in the question.
    pub number: usize,
}

/// Proves linear relations between the integers of a program.
///
/// Asking for a quantity records what its definition says, and so on backwards. A proof holds
/// wherever all the values that were asked for are defined. The [module](super) has an example.
pub struct Bounds<'ir> {
    ir: &'ir Ir,
    facts: Facts,
    known: FxHashMap<(Quantity, Option<Iteration>), Linear>,
    iteration: Option<Iteration>,
    depth: usize,
    is_shallow: bool,
}

/// The width of an integer or index type that the facts can describe.
fn width_of(ty: Type) -> Option<u32> {
    if ty.is_index() {
        return Some(64);
    }
    ty.bit_width().filter(|width| ty.is_signless_integer() && (1..=64).contains(width))
}

impl<'ir> Bounds<'ir> {
    /// A prover that knows nothing yet.
    pub fn new(ir: &'ir Ir) -> Self {
        let facts = Facts::default();
        Self {
            ir,
            facts,
            known: FxHashMap::default(),
            iteration: None,
            depth: 0,
            is_shallow: false,
        }
    }

    /// A prover that looks at no definition but that of a loop counter that it is asked for.
    pub fn shallow(ir: &'ir Ir) -> Self {
        Self { is_shallow: true, ..Self::new(ir) }
    }

    /// Says in which iteration the quantities that are asked for next are evaluated.
    pub fn set_iteration(&mut self, iteration: Option<Iteration>) {
        self.iteration = iteration;
    }

    /// The quantity, as a sum of unknowns.
    pub fn of(&mut self, quantity: impl Into<Quantity>) -> Linear {
        let ir = self.ir;
        let quantity = quantity.into();
        let value = match quantity {
            Quantity::Constant(constant) => return Linear::constant(constant),
            Quantity::Value(value) | Quantity::Size(value, _) => value,
        };
        let is_too_wide = quantity == Quantity::Value(value) && width_of(value.ty(ir)).is_none();
        if let Some(constant) = quantity.constant_int(ir).filter(|_| !is_too_wide) {
            return Linear::constant(constant);
        }
        let iteration = self.iteration.filter(|it| it.of.region(ir, 0).defines(ir, value));
        if let Some(known) = self.known.get(&(quantity, iteration)) {
            return known.clone();
        }
        self.depth += 1;
        let sum = with_stack(|| match quantity {
            Quantity::Size(shaped, dim) => self.size(shaped, dim),
            _ => self.integer(value),
        });
        self.depth -= 1;
        self.known.insert((quantity, iteration), sum.clone());
        sum
    }

    /// Whether what was asked so far has led to `value`, so that a fact about it may help.
    pub fn has_met(&self, value: Value) -> bool {
        self.known.contains_key(&(value.into(), None))
    }

    /// Each result of the formula.
    pub fn results(&mut self, formula: &Formula) -> Option<Vec<Linear>> {
        let inputs: Vec<Linear> = formula.inputs.iter().map(|&input| self.of(input)).collect();
        self.apply(formula.map, &inputs)
    }

    /// Each result of `map`, with `inputs` for its dimensions and symbols.
    pub fn apply(&mut self, map: AffineMap, inputs: &[Linear]) -> Option<Vec<Linear>> {
        map.results().iter().map(|&expr| self.facts.expr(expr, map.num_dims(), inputs)).collect()
    }

    /// Any integer that is at least each of `lower` and at most each of `upper`.
    pub fn between(&mut self, lower: &[Linear], upper: &[Linear]) -> Linear {
        self.facts.between(lower, upper, Interval::ANY)
    }

    /// Any integer from zero up to, and not including, `end`.
    pub fn below(&mut self, end: &Linear) -> Linear {
        self.between(&[Linear::constant(0)], end.offset(-1).as_slice())
    }

    /// Takes `low <= high` for granted.
    pub fn assume_at_most(&mut self, low: &Linear, high: &Linear) {
        self.facts.assume_at_most(low, high);
    }

    /// Takes `a == b` for granted.
    pub fn assume_equal(&mut self, a: &Linear, b: &Linear) {
        self.assume_at_most(a, b);
        self.assume_at_most(b, a);
    }

    /// Whether `low <= high` follows from what is known.
    pub fn proves_at_most(&self, low: &Linear, high: &Linear) -> bool {
        self.facts.proves_at_most(low, high)
    }

    /// Whether `a == b` follows from what is known.
    pub fn proves_equal(&self, a: &Linear, b: &Linear) -> bool {
        a == b || self.proves_at_most(a, b) && self.proves_at_most(b, a)
    }

    /// Whether `sum` can be computed as an `index` without overflow.
    pub fn proves_fits(&self, sum: &Linear) -> bool {
        self.facts.proves_within(sum, Interval::signed(64))
    }

    /// Whether what is known and assumed cannot all hold.
    pub fn is_contradictory(&self) -> bool {
        self.facts.is_contradictory()
    }

    /// A number that `sum` never exceeds. One as large as [`MAX_SIZE`] says nothing, and is left out.
    pub fn upper_bound(&self, sum: &Linear) -> Option<i64> {
        let most = i64::try_from(self.facts.upper_bound(sum)?).ok()?;
        (most < MAX_SIZE || sum.as_constant().is_some()).then_some(most)
    }

    /// A number that `sum` is never below.
    pub fn lower_bound(&self, sum: &Linear) -> Option<i64> {
        self.upper_bound(&sum.times(-1)?)?.checked_neg()
    }

    fn may_look_further(&self) -> bool {
        !self.is_shallow && self.depth <= MAX_DEPTH && self.known.len() < MAX_DESCRIBED
    }

    fn size(&mut self, shaped: Value, dim: usize) -> Linear {
        let range = Interval { least: 0, most: MAX_SIZE.into() };
        let formula = self.may_look_further().then(|| sizes::definition(self.ir, shaped, dim));
        let described = formula.flatten().and_then(|formula| self.results(&formula)?.pop());
        let size = described.unwrap_or_else(|| self.facts.unknown(range));
        self.facts.assume_at_most(&Linear::constant(0), &size);
        self.facts.assume_fits(&size, range);
        size
    }

    fn integer(&mut self, value: Value) -> Linear {
        let Some(width) = width_of(value.ty(self.ir)) else {
            return self.facts.unknown(Interval::ANY);
        };
        let range = Interval::signed(width);
        let described = self.definition(value).and_then(|it| self.describe(it, width));
        let sum = described.unwrap_or_else(|| self.facts.unknown(range));
        self.facts.assume_fits(&sum, range);
        sum
    }

    fn definition(&self, value: Value) -> Option<Definition> {
        let ir = self.ir;
        if !self.may_look_further() {
            let is_counter = |it: &Definition| matches!(it, Definition::Counter { .. });
            let is_asked_for = self.is_shallow && self.depth == 1;
            return is_asked_for.then(|| interfaces::definition(ir, value))?.filter(is_counter);
        }
        interfaces::definition(ir, value).or_else(|| {
            // What a branch computes for itself is known only if that branch runs.
            let owner = interfaces::owner_of(ir, value)?;
            let options: Vec<Value> =
                interfaces::incoming(ir, value)?.iter().map(|source| source.value(ir)).collect();
            let is_outside = |option: &Value| {
                option.constant(ir).is_some() || !sizes::is_defined_in(ir, *option, owner)
            };
            options.iter().all(is_outside).then(|| Definition::OneOf(Formula::list(options)))
        })
    }

    fn describe(&mut self, definition: Definition, width: u32) -> Option<Linear> {
        let range = Interval::signed(width);
        match definition {
            Definition::Exact(formula) => self.results(&formula)?.pop(),
            Definition::Wrapping(formula) => {
                let sum = self.results(&formula)?.pop()?;
                self.facts.wrap(sum, width)
            }
            Definition::Quotient(formula) => {
                let divisor = self.of(*formula.inputs.last()?);
                let is_positive = self.proves_at_most(&Linear::constant(1), &divisor);
                is_positive.then(|| self.results(&formula))??.pop()
            }
            Definition::IfNotNegative(formula) => {
                let inputs: Vec<Linear> = formula.inputs.iter().map(|&it| self.of(it)).collect();
                let zero = Linear::constant(0);
                let applies = inputs.iter().all(|input| self.proves_at_most(&zero, input));
                applies.then(|| self.apply(formula.map, &inputs))??.pop()
            }
            Definition::Size(shaped, Some(dim)) => Some(self.of(Quantity::Size(shaped, dim))),
            Definition::Size(_, None) => {
                Some(self.facts.between(&[Linear::constant(0)], &[], range))
            }
            Definition::Least(formula) => self.choose(&formula, |all| (&[], all)),
            Definition::Greatest(formula) => self.choose(&formula, |all| (all, &[])),
            Definition::OneOf(formula) => self.choose(&formula, |_| (&[], &[])),
            Definition::Between { lower, upper } => {
                let lower = self.results(&lower)?;
                let upper = self.results(&upper)?;
                Some(self.facts.between(&lower, &upper, range))
            }
            Definition::Counter { lower, upper, step } => self.counter(&lower, &upper, step, range),
        }
    }

    /// One of the results of `formula`. `limits` picks those that it is at least, and at most.
    fn choose(
        &mut self,
        formula: &Formula,
        limits: impl Fn(&[Linear]) -> (&[Linear], &[Linear]),
    ) -> Option<Linear> {
        let options = self.results(formula).filter(|options| !options.is_empty())?;
        if options.iter().all(|option| *option == options[0]) {
            return Some(options[0].clone());
        }
        let (lower, upper) = limits(&options);
        let chosen = self.facts.between(lower, upper, self.facts.hull(&options));
        self.facts.assume_one_of(&chosen, options);
        Some(chosen)
    }

    fn counter(
        &mut self,
        lower: &Formula,
        upper: &Formula,
        step: Quantity,
        range: Interval,
    ) -> Option<Linear> {
        let lower = self.results(lower)?;
        let last: Vec<Linear> =
            self.results(upper)?.iter().map(|upper| upper.offset(-1)).collect::<Option<_>>()?;
        let stride = i128::try_from(self.of(step).known_divisor()).ok()?;
        let ([start], 2..) = (&lower[..], stride) else {
            return Some(self.facts.between(&lower, &last, range));
        };
        // Counting whole strides makes the counter's last value and its remainders exact.
        let strides_to =
            |last: &Linear| self.facts.interval(&last.minus(start)?).most.checked_div(stride);
        let most = last.iter().filter_map(strides_to).min().filter(|&most| most < 1 << 64);
        let strides = Interval { least: 0, most: most.unwrap_or(i128::MAX) };
        let strides = self.facts.between(&[Linear::constant(0)], &[], strides);
        let counter = start.plus(stride, &strides)?;
        last.iter().for_each(|last| self.facts.assume_at_most(&counter, last));
        Some(counter)
    }
}
