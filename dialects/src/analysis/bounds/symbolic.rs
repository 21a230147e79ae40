//! Integers as polynomials, so that two ways to compute the same number compare equal.
//!
//! Linear facts cannot show that `n ceildiv t` tiles of `t` elements reach `n`, since both are
//! unknown. Here a quotient, a minimum and a maximum are *atoms*, which are the same if their parts are.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::polynomial::{MAX_TERMS, Polynomial};
use super::sizes;
use crate::interfaces::{self, Definition, Formula, Quantity};

/// How far a chain of definitions is followed.
const MAX_DEPTH: usize = 64;

/// A number that is no sum or product of others.
#[derive(PartialEq, Eq, Hash)]
enum Atom {
    Opaque(Quantity),
    /// A quotient, rounded down.
    Quotient(Polynomial, Polynomial),
    Least(BTreeSet<Polynomial>),
    Greatest(BTreeSet<Polynomial>),
}

/// Describes the integers in and around one loop nest as polynomials.
pub struct Symbolic<'ir> {
    ir: &'ir Ir,
    outermost: Option<Op>,
    /// Each atom, and whether it may change while the nest runs.
    atoms: IndexMap<Atom, bool>,
    known: FxHashMap<Quantity, Polynomial>,
    aliases: FxHashMap<Polynomial, Polynomial>,
    depth: usize,
    /// Whether arithmetic that may wrap around, or divide by a negative number, is followed.
    follows_wrapping: bool,
}

impl<'ir> Symbolic<'ir> {
    /// Starts to describe the nest whose outermost loop is given.
    ///
    /// Sums and products that may wrap are taken at their mathematical value. So a conclusion holds if
    /// it also shows them to be in range, as one about the slices of a tensor does.
    pub fn new(ir: &'ir Ir, outermost: Op) -> Self {
        Self { outermost: Some(outermost), follows_wrapping: true, ..Self::exact(ir) }
    }

    fn exact(ir: &'ir Ir) -> Self {
        let (atoms, known, aliases) = Default::default();
        Self { ir, outermost: None, atoms, known, aliases, depth: 0, follows_wrapping: false }
    }

    /// Whether the two are the same polynomial.
    pub fn are_equal(ir: &'ir Ir, a: impl Into<Quantity>, b: impl Into<Quantity>) -> bool {
        let mut symbolic = Self::exact(ir);
        symbolic.of(a) == symbolic.of(b)
    }

    /// Takes all the `numbers` to be equal from now on, and returns what stands for them.
    pub fn unify(&mut self, numbers: Vec<Polynomial>) -> Option<Polynomial> {
        let chosen = numbers.iter().min_by_key(|it| it.as_constant().is_none())?.clone();
        let unknown = numbers.into_iter().filter(|it| it.as_constant().is_none());
        self.aliases.extend(unknown.map(|number| (number, chosen.clone())));
        self.known.clear();
        Some(chosen)
    }

    /// Takes `value` to be `number` from now on.
    pub fn bind(&mut self, value: Value, number: Polynomial) {
        self.known.insert(value.into(), number);
    }

    /// Whether `number` may change while the nest runs.
    pub fn varies(&self, number: &Polynomial) -> bool {
        number.0.keys().flatten().any(|&atom| self.atoms[atom])
    }

    fn atom(&mut self, atom: Atom) -> Polynomial {
        let varies = match &atom {
            Atom::Opaque(Quantity::Constant(_)) => false,
            Atom::Opaque(Quantity::Value(value) | Quantity::Size(value, _)) => {
                self.outermost.is_some_and(|op| op.region(self.ir, 0).defines(self.ir, *value))
            }
            Atom::Quotient(dividend, divisor) => self.varies(dividend) || self.varies(divisor),
            Atom::Least(all) | Atom::Greatest(all) => all.iter().any(|one| self.varies(one)),
        };
        Polynomial::from_terms([(vec![self.atoms.insert_full(atom, varies).0], 1)])
    }

    /// The quantity as a polynomial.
    pub fn of(&mut self, quantity: impl Into<Quantity>) -> Polynomial {
        let quantity = quantity.into();
        if let Some(constant) = quantity.constant_int(self.ir) {
            return Polynomial::constant(constant);
        }
        if let Some(known) = self.known.get(&quantity) {
            return known.clone();
        }
        self.depth += 1;
        let described = (self.depth <= MAX_DEPTH).then(|| with_stack(|| self.describe(quantity)));
        self.depth -= 1;
        let number = described.flatten().unwrap_or_else(|| self.atom(Atom::Opaque(quantity)));
        let number = self.aliases.get(&number).cloned().unwrap_or(number);
        self.known.insert(quantity, number.clone());
        number
    }

    fn describe(&mut self, quantity: Quantity) -> Option<Polynomial> {
        let ir = self.ir;
        let definition = match quantity {
            Quantity::Size(shaped, dim) => Definition::Exact(sizes::definition(ir, shaped, dim)?),
            Quantity::Value(value) if value.ty(ir).is_index() => interfaces::definition(ir, value)?,
            _ => return None,
        };
        match definition {
            Definition::Exact(formula) => self.results(&formula)?.pop(),
            Definition::Size(shaped, dim) => Some(self.of(Quantity::Size(shaped, dim?))),
            Definition::Quotient(formula) if self.follows_wrapping => self.results(&formula)?.pop(),
            // A cast from another width is no sum or product.
            Definition::Wrapping(formula)
                if self.follows_wrapping && formula.as_quantity().is_none() =>
            {
                self.results(&formula)?.pop()
            }
            Definition::Least(formula) => {
                let options = self.results(&formula)?;
                self.extreme(options, false)
            }
            Definition::Greatest(formula) => {
                let options = self.results(&formula)?;
                self.extreme(options, true)
            }
            _ => None,
        }
    }

    fn results(&mut self, formula: &Formula) -> Option<Vec<Polynomial>> {
        let inputs: Vec<Polynomial> = formula.inputs.iter().map(|&input| self.of(input)).collect();
        formula.map.results().iter().map(|&expr| self.expr(expr, formula.map, &inputs)).collect()
    }

    fn expr(
        &mut self,
        expr: AffineExpr,
        map: AffineMap,
        inputs: &[Polynomial],
    ) -> Option<Polynomial> {
        let (operator, lhs, rhs) = match expr.kind() {
            AffineExprKind::Constant(constant) => return Some(Polynomial::constant(constant)),
            AffineExprKind::Dim(position) => return Some(inputs[position].clone()),
            AffineExprKind::Symbol(position) => {
                return Some(inputs[map.num_dims() + position].clone());
            }
            _ => expr.as_binary()?,
        };
        let [lhs, rhs] = with_stack(|| [lhs, rhs].map(|side| self.expr(side, map, inputs)));
        let (lhs, rhs) = (lhs?, rhs?);
        match operator {
            AffineOperator::Add => lhs.plus(&rhs),
            AffineOperator::Mul => lhs.times(&rhs),
            AffineOperator::FloorDiv => self.floor_div(&lhs, &rhs),
            AffineOperator::CeilDiv => self.ceil_div(&lhs, &rhs),
            AffineOperator::Mod => lhs.minus(&self.floor_div(&lhs, &rhs)?.times(&rhs)?),
        }
    }

    fn floor_div(&mut self, dividend: &Polynomial, divisor: &Polynomial) -> Option<Polynomial> {
        let Some(constant) = divisor.as_constant().filter(|&it| it > 0) else {
            return Some(self.atom(Atom::Quotient(dividend.clone(), divisor.clone())));
        };
        let whole = dividend.map_weights(|weight| weight.div_euclid(constant));
        let rest = dividend.map_weights(|weight| weight.rem_euclid(constant));
        match rest.as_constant() {
            Some(_) => Some(whole),
            None => whole.plus(&self.atom(Atom::Quotient(rest, divisor.clone()))),
        }
    }

    /// The quotient by a positive `divisor`, rounded up.
    pub fn ceil_div(&mut self, dividend: &Polynomial, divisor: &Polynomial) -> Option<Polynomial> {
        self.floor_div(&dividend.plus(divisor)?.minus(&Polynomial::constant(1))?, divisor)
    }

    fn extreme(&mut self, numbers: Vec<Polynomial>, is_max: bool) -> Option<Polynomial> {
        let is_beaten = |one: &Polynomial| {
            let mut leads = numbers.iter().filter_map(|other| other.minus(one)?.as_constant());
            leads.any(|lead| if is_max { lead > 0 } else { lead < 0 })
        };
        (numbers.len() <= MAX_TERMS).then_some(())?;
        let mut rest: BTreeSet<_> = numbers.iter().filter(|it| !is_beaten(it)).cloned().collect();
        match rest.len() {
            0 | 1 => rest.pop_first(),
            _ => Some(self.atom(if is_max { Atom::Greatest(rest) } else { Atom::Least(rest) })),
        }
    }

    /// The numbers of which `size` is the least, leaving aside that it may be raised to zero.
    pub fn limits_of(&self, size: &Polynomial) -> Vec<Polynomial> {
        let zero = Polynomial::default();
        match size.as_atom().and_then(|atom| self.atoms.get_index(atom)) {
            Some((Atom::Least(all), _)) => all.iter().cloned().collect(),
            Some((Atom::Greatest(all), _)) if all.len() == 2 && all.contains(&zero) => {
                all.iter().filter(|&it| *it != zero).flat_map(|it| self.limits_of(it)).collect()
            }
            _ => vec![size.clone()],
        }
    }
}
