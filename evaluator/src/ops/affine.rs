//! The `affine` dialect.

use transform_dialects::affine;
use transform_dialects::arith::AtomicRmwKind;
use transform_ir::prelude::*;

use super::evaluate;
use super::loops::{CountedLoop, Grid};
use super::scf::run_one_of;
use super::vector::{load_vector, store_vector};
use crate::Shape;
use crate::number::Combiner;
use crate::prelude::*;

evaluate! {
    affine::Yield => |_, _| Code::leave(),
    affine::Prefetch => |_, _| Code::nothing(),
    affine::Apply => |op, c| pick(c, c.affine(op.map(c), op.inputs(c)), i64::min),
    affine::Min => |op, c| pick(c, c.affine(op.map(c), op.inputs(c)), i64::min),
    affine::Max => |op, c| pick(c, c.affine(op.map(c), op.inputs(c)), i64::max),
}

/// An op that gives one of the results of a map.
fn pick(c: &Compiler, map: AffineOperands, better: fn(i64, i64) -> i64) -> Fallible<Code> {
    c.compute(move |m| match map.try_results(m)? {
        Ok(results) => Ok(best(&results, better)?.into()),
        Err(spoiler) => Ok(spoiler),
    })
}

fn best(candidates: &[i64], better: fn(i64, i64) -> i64) -> Fallible<i64> {
    let best = candidates.iter().copied().reduce(better);
    best.ok_or_else(|| Fault::undefined("has a map with no results"))
}

#[attach]
impl Evaluate for affine::Load {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.affine(self.map(c), self.inputs(c)));
        c.compute(move |m| m.load(m.memref(memref)?, &indices.results(m)?))
    }
}

#[attach]
impl Evaluate for affine::Store {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.affine(self.map(c), self.inputs(c)));
        let value = c.slot(self.value(c));
        Code::new(move |m| m.store(memref, &indices.results(m)?, m.get(value).clone()))
    }
}

#[attach]
impl Evaluate for affine::VectorLoad {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.affine(self.map(c), self.inputs(c)));
        let ty = c.result_type();
        c.compute(move |m| load_vector(m, memref, &indices.results(m)?, ty))
    }
}

#[attach]
impl Evaluate for affine::VectorStore {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.affine(self.map(c), self.inputs(c)));
        let value = c.slot(self.value(c));
        Code::new(move |m| store_vector(m, memref, &indices.results(m)?, value))
    }
}

#[attach]
impl Evaluate for affine::If {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let set = self.condition(c);
        let constraints = c.affine(set.constraint_map(), self.inputs(c));
        run_one_of(c, &[self.else_region(c), self.then_region(c)], move |m| {
            let values = constraints.results(m)?;
            let holds =
                |(&value, &is_equality)| if is_equality { value == 0 } else { value >= 0_i64 };
            Ok(values.iter().zip(set.equalities()).all(holds).into())
        })
    }

    fn enters_one_region_once(&self) -> bool {
        true
    }
}

#[attach]
impl Evaluate for affine::For {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let lower = c.affine(self.lower_bound_map(c), self.lower_bound_operands(c));
        let upper = c.affine(self.upper_bound_map(c), self.upper_bound_operands(c));
        let (step, body) = (self.step(c), c.body(self.body_region(c)));
        let counted = CountedLoop::new(c, body, Int::INDEX, Sign::Signed, self.inits(c));
        Code::new(move |m| {
            let lower = best(&lower.results(m)?, i64::max)?;
            let upper = best(&upper.results(m)?, i64::min)?;
            counted.run(m, lower.into(), upper.into(), step.into())
        })
    }
}

/// The lower or the upper bounds of an `affine.parallel`: a group of results for each dimension.
struct GroupedBounds {
    map: AffineOperands,
    group_sizes: Vec<usize>,
    better: fn(i64, i64) -> i64,
}

impl GroupedBounds {
    fn new(map: AffineOperands, groups: Attr, better: fn(i64, i64) -> i64) -> Self {
        let sizes =
            groups.dense_elements().unwrap_or_default().into_iter().filter_map(Attr::as_i64);
        Self { map, group_sizes: sizes.map(|size| size as usize).collect(), better }
    }

    fn get(&self, m: &Machine) -> Fallible<Shape> {
        let results = self.map.results(m)?;
        let mut rest = &results[..];
        let bound = |&size| best(rest.split_off(..size).unwrap_or_default(), self.better);
        self.group_sizes.iter().map(bound).collect()
    }
}

#[attach]
impl Evaluate for affine::Parallel {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        c.linker.has_parallel_loops = true;
        let (lower_map, upper_map) = (self.lower_bounds_map(c), self.upper_bounds_map(c));
        let (lower, upper) = self.inputs(c).split_at(lower_map.num_inputs());
        let lower =
            GroupedBounds::new(c.affine(lower_map, lower), self.lower_bounds_groups(c), i64::max);
        let upper =
            GroupedBounds::new(c.affine(upper_map, upper), self.upper_bounds_groups(c), i64::min);
        let steps = Shape::from_vec(self.steps(c));
        let mut combiners = Vec::new();
        for (kind, ty) in self.reductions(c).into_iter().zip(self.result_types(c)) {
            let kind = AtomicRmwKind::from_bits(kind as u64).filter(|_| !ty.is_shaped());
            let combiner = kind.map(|kind| Combiner::atomic(kind, ty)).transpose()?.flatten();
            combiners.push(
                combiner.ok_or_else(|| Fault::unsupported("it has no way to reduce its values"))?,
            );
        }
        let (body, results) = (c.body(self.body_region(c)), c.results());
        Code::new(move |m| {
            let grid = Grid { lower: lower.get(m)?, upper: upper.get(m)?, steps: steps.clone() };
            for (&result, combiner) in results.iter().zip(&combiners) {
                m.set(result, combiner.neutral());
            }
            grid.run(m, &body, &mut |m| {
                let values = body.run(m)?;
                for ((value, combiner), &result) in values.iter().zip(&combiners).zip(&results) {
                    m.set(result, combiner.apply(m, m.get(result), m.get(value.slot))?);
                }
                Ok(())
            })
        })
    }
}

fn expect_positive(basis: &[i64]) -> Fallible {
    match basis.iter().find(|&&base| base <= 0) {
        Some(&base) => {
            Err(Fault::undefined(format_args!("has {base} in its basis, which must be positive"))
                .wanting(base, 1))
        }
        None => Ok(()),
    }
}

#[attach]
impl Evaluate for affine::DelinearizeIndex {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (index, results) = (c.slot(self.linear_index(c)), c.results());
        let basis = c.mixed(self.static_basis(c), self.dynamic_basis(c));
        Code::new(move |m| {
            let basis = m.indices(&basis)?;
            let (outer, inner) = basis.split_at(basis.len() + 1 - results.len().max(1));
            expect_positive(inner)?;
            let Datum::Number { bits, .. } = *m.get(index) else {
                let spoiled = m.get(index).clone();
                results.iter().for_each(|&result| m.set(result, spoiled.clone()));
                return Ok(());
            };
            let mut rest = bits as i64;
            for (&result, &base) in results.iter().skip(1).zip(inner).rev() {
                m.set(result, rest.rem_euclid(base).into());
                rest = rest.div_euclid(base);
            }
            // The outer bound takes no part in the computation, but folds believe it.
            if outer.first().is_some_and(|&bound| !(0..bound).contains(&rest)) {
                m.note_stretched_rule();
            }
            results.iter().take(1).for_each(|&result| m.set(result, rest.into()));
            Ok(())
        })
    }
}

#[attach]
impl Evaluate for affine::LinearizeIndex {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (digits, location) = (c.indices(self.multi_index(c)), c.location());
        let basis = c.mixed(self.static_basis(c), self.dynamic_basis(c));
        let (operands, is_disjoint) = (c.slots(self.operands(c)), self.disjoint(c).0);
        c.compute(move |m| {
            let operands: Vec<&Datum> = operands.iter().map(|&slot| m.get(slot)).collect();
            if let Some(spoiled) = Datum::spoiled(&operands) {
                return Ok(spoiled);
            }
            let (digits, basis) = (m.indices(&digits)?, m.indices(&basis)?);
            let (mut sum, mut weight) = (Some(0_i128), Some(1_i128));
            for (position, &digit) in digits.iter().rev().enumerate() {
                let base = basis.iter().rev().nth(position).copied();
                let may_be_negative = position + 1 == digits.len();
                if is_disjoint
                    && (base.is_some_and(|base| digit >= base) || (digit < 0 && !may_be_negative))
                {
                    m.note_stretched_rule();
                }
                let term = weight.and_then(|weight| weight.checked_mul(digit.into()));
                sum = sum.zip(term).and_then(|(sum, term)| sum.checked_add(term));
                weight = weight.and_then(|weight| weight.checked_mul(base?.into()));
            }
            let sum = sum.and_then(|sum| i64::try_from(sum).ok());
            Ok(sum.map_or(Datum::Poison(location), Datum::from))
        })
    }
}
