//! Index values as polynomials, so that two ways to compute the same number compare equal.
//!
//! Index arithmetic is taken not to overflow, as everywhere in the affine dialect.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::index;
use crate::tensor;
use crate::{affine, arith, destination_style, scf};

/// How far a chain of definitions is followed.
const MAX_DEPTH: usize = 64;
/// A product with more terms than this, or more factors in one, is not computed.
const MAX_TERMS: usize = 64;

/// A sum of products of atoms, which are known by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Polynomial(BTreeMap<Vec<usize>, i64>);

impl Polynomial {
    pub(super) fn constant(value: i64) -> Self {
        Self::from_terms([(Vec::new(), value)])
    }

    fn from_terms(terms: impl IntoIterator<Item = (Vec<usize>, i64)>) -> Self {
        Self(terms.into_iter().filter(|&(_, weight)| weight != 0).collect())
    }

    pub(super) fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    fn as_atom(&self) -> Option<usize> {
        match self.0.first_key_value().filter(|_| self.0.len() == 1)? {
            (factors, 1) if factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    fn add_term(&mut self, factors: Vec<usize>, weight: i64) -> Option<()> {
        let total = self.0.remove(&factors).unwrap_or(0).checked_add(weight)?;
        self.0.extend((total != 0).then_some((factors, total)));
        Some(())
    }

    pub(super) fn plus(&self, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        other.0.iter().try_for_each(|(factors, &weight)| sum.add_term(factors.clone(), weight))?;
        Some(sum)
    }

    pub(super) fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.times(&Self::constant(-1))?)
    }

    pub(super) fn times(&self, other: &Self) -> Option<Self> {
        (self.0.len() * other.0.len() <= MAX_TERMS).then_some(())?;
        let mut product = Self::default();
        for (first, first_weight) in &self.0 {
            for (second, &second_weight) in &other.0 {
                let mut factors = [&first[..], second].concat();
                factors.sort_unstable();
                (factors.len() <= MAX_TERMS).then_some(())?;
                product.add_term(factors, first_weight.checked_mul(second_weight)?)?;
            }
        }
        Some(product)
    }

    /// What the terms that have the atom `factor` multiply it by.
    pub(super) fn coefficient_of(&self, factor: &Self) -> Self {
        Self::from_terms(self.0.iter().filter_map(|(factors, &weight)| {
            let position = factors.iter().position(|&it| Some(it) == factor.as_atom())?;
            Some(([&factors[..position], &factors[position + 1..]].concat(), weight))
        }))
    }

    fn map_weights(&self, change: impl Fn(i64) -> i64) -> Self {
        Self::from_terms(self.0.iter().map(|(factors, &weight)| (factors.clone(), change(weight))))
    }
}

/// A number that is no sum or product of others.
#[derive(PartialEq, Eq, Hash)]
enum Atom {
    Value(Value),
    Size(Value, usize),
    /// A quotient, rounded down.
    Quotient(Polynomial, Polynomial),
    Least(BTreeSet<Polynomial>),
    Greatest(BTreeSet<Polynomial>),
}

/// Describes the index values in and around one loop nest.
pub(super) struct Symbolic<'ir> {
    ir: &'ir Ir,
    outermost: Op,
    /// Each atom, and whether it may change while the nest runs.
    atoms: IndexMap<Atom, bool>,
    known: FxHashMap<Value, Polynomial>,
    aliases: FxHashMap<Polynomial, Polynomial>,
    depth: usize,
}

/// The operand of an `scf.for` or `scf.forall` that the block argument `carried` starts from.
pub(super) fn loop_init(ir: &Ir, carried: Value) -> Option<Use> {
    let ValueOwner::Argument(block, position) = carried.owner(ir) else { return None };
    let op = block.parent_op(ir)?;
    let num_counters = index::counters(ir, op).len();
    let from_end = block.arguments(ir).len() - position;
    (num_counters > 0 && position >= num_counters)
        .then(|| op.operand_use(ir, op.operands(ir).len() - from_end))
}

/// `tensor`, and the earlier tensors that are known to have its shape.
pub(super) fn shape_origins(ir: &Ir, tensor: Value) -> impl Iterator<Item = Value> {
    let keeps_shape = |init: &Use| {
        let sequential = init.owner(ir).cast::<scf::For>(ir);
        sequential.is_none_or(|op| op.keeps_shape(ir, init.operand_index(ir) - 3))
    };
    let earlier = move |&tensor: &Value| match tensor.defined_by::<tensor::Cast>(ir) {
        Some(cast) => Some(cast.source(ir)).filter(|source| source.ty(ir).is_ranked_tensor()),
        None => destination_style::tied_init(ir, tensor)
            .or_else(|| loop_init(ir, tensor).filter(keeps_shape))
            .map(|it| it.value(ir)),
    };
    std::iter::successors(Some(tensor), earlier).take(MAX_DEPTH)
}

impl<'ir> Symbolic<'ir> {
    pub(super) fn new(ir: &'ir Ir, outermost: Op) -> Self {
        let (atoms, known, aliases) = Default::default();
        Self { ir, outermost, atoms, known, aliases, depth: 0 }
    }

    /// Takes all the `numbers` to be equal from now on, and returns what stands for them.
    pub(super) fn unify(&mut self, numbers: Vec<Polynomial>) -> Option<Polynomial> {
        let chosen = numbers.iter().min_by_key(|it| it.as_constant().is_none())?.clone();
        let unknown = numbers.into_iter().filter(|it| it.as_constant().is_none());
        self.aliases.extend(unknown.map(|number| (number, chosen.clone())));
        self.known.clear();
        Some(chosen)
    }

    /// Takes `value` to be `number` from now on.
    pub(super) fn bind(&mut self, value: Value, number: Polynomial) {
        self.known.insert(value, number);
    }

    /// Whether `number` may change while the nest runs.
    pub(super) fn varies(&self, number: &Polynomial) -> bool {
        number.0.keys().flatten().any(|&atom| self.atoms[atom])
    }

    fn atom(&mut self, atom: Atom) -> Polynomial {
        let varies = match &atom {
            Atom::Value(value) | Atom::Size(value, _) => {
                self.outermost.region(self.ir, 0).defines(self.ir, *value)
            }
            Atom::Quotient(dividend, divisor) => self.varies(dividend) || self.varies(divisor),
            Atom::Least(all) | Atom::Greatest(all) => all.iter().any(|one| self.varies(one)),
        };
        Polynomial::from_terms([(vec![self.atoms.insert_full(atom, varies).0], 1)])
    }

    fn resolve(&self, number: Polynomial) -> Polynomial {
        self.aliases.get(&number).cloned().unwrap_or(number)
    }

    /// The size of `tensor` along `dim`.
    pub(super) fn size(&mut self, tensor: Value, dim: usize) -> Polynomial {
        let ir = self.ir;
        let stated = |tensor: Value| match tensor.defined_by::<tensor::Empty>(ir) {
            Some(empty) => Some(empty.sizes(ir)[dim]),
            None => tensor::size_at_hand(ir, tensor, dim),
        };
        let size = match shape_origins(ir, tensor).find_map(stated) {
            Some(size) => self.index(size),
            None => self.atom(Atom::Size(shape_origins(ir, tensor).last().unwrap_or(tensor), dim)),
        };
        self.resolve(size)
    }

    pub(super) fn index(&mut self, index: OpFoldResult) -> Polynomial {
        match index::as_value(index).filter(|_| index.constant_int(self.ir).is_none()) {
            Some(value) => self.value(value),
            None => Polynomial::constant(index.constant_int(self.ir).unwrap_or(DYNAMIC)),
        }
    }

    fn value(&mut self, value: Value) -> Polynomial {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let is_followed = self.depth < MAX_DEPTH && value.ty(self.ir).is_index();
        self.depth += 1;
        let described =
            value.defining_op(self.ir).filter(|_| is_followed).and_then(|op| self.result(op));
        self.depth -= 1;
        let number = described.unwrap_or_else(|| self.atom(Atom::Value(value)));
        let number = self.resolve(number);
        self.bind(value, number.clone());
        number
    }

    fn operands(&mut self, op: Op) -> Vec<Polynomial> {
        op.operands(self.ir).iter().map(|&it| self.index(OpFoldResult::Value(it))).collect()
    }

    fn result(&mut self, op: Op) -> Option<Polynomial> {
        let ir = self.ir;
        if let Some(dim) = op.cast::<tensor::Dim>(ir) {
            return Some(self.size(dim.source(ir), dim.constant_dimension(ir)?));
        }
        match op.name(ir).as_str() {
            name @ (affine::Apply::NAME | affine::Min::NAME | affine::Max::NAME) => {
                let (map, inputs) = (op.attr(ir, "map")?.as_affine_map()?, self.operands(op));
                let results = map.results().iter().map(|&it| self.expr(it, map, &inputs));
                let results = results.collect::<Option<_>>()?;
                self.extreme(results, name == affine::Max::NAME)
            }
            name @ (arith::MinSI::NAME | arith::MaxSI::NAME) => {
                let operands = self.operands(op);
                self.extreme(operands, name == arith::MaxSI::NAME)
            }
            name @ (arith::AddI::NAME
            | arith::SubI::NAME
            | arith::MulI::NAME
            | arith::CeilDivSI::NAME) => {
                let [lhs, rhs] = self.operands(op).try_into().ok()?;
                match name {
                    arith::AddI::NAME => lhs.plus(&rhs),
                    arith::SubI::NAME => lhs.minus(&rhs),
                    arith::MulI::NAME => lhs.times(&rhs),
                    _ => self.ceil_div(&lhs, &rhs),
                }
            }
            _ => None,
        }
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
    pub(super) fn ceil_div(
        &mut self,
        dividend: &Polynomial,
        divisor: &Polynomial,
    ) -> Option<Polynomial> {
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
    pub(super) fn limits_of(&self, size: &Polynomial) -> Vec<Polynomial> {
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
