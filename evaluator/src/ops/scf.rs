//! The `scf` dialect.

use rustc_hash::FxHashSet;
use transform_dialects::scf;
use transform_ir::prelude::*;

use super::evaluate;
use super::loops::{CountedLoop, Grid};
use crate::machine::Contribution;
use crate::prelude::*;

evaluate! {
    scf::Yield => |_, _| Code::leave(),
    scf::Condition => |_, _| Code::leave(),
    scf::Reduce => |_, _| Code::leave(),
    scf::ReduceReturn => |_, _| Code::leave(),
    scf::InParallel => |op, c| run_one_of(c, &[op.body_region(c)], |_| Ok(0)),
}

/// The code of an op that runs the region whose position `choose` gives, and has its results.
pub(super) fn run_one_of(
    c: &mut Compiler,
    regions: &[Region],
    choose: impl Fn(&Machine) -> Fallible<usize> + Send + Sync + 'static,
) -> Fallible<Code> {
    let bodies: Vec<Body> = regions.iter().map(|&region| c.body(region)).collect();
    let results = c.results();
    Code::new(move |m| {
        let yielded = bodies[choose(m)?].run(m)?;
        m.pass(yielded, &results);
        Ok(())
    })
}

#[attach]
impl Evaluate for scf::If {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let condition = c.slot(self.condition(c));
        let regions = [self.else_region(c), self.then_region(c)];
        run_one_of(c, &regions, move |m| m.condition(condition).map(usize::from))
    }

    fn enters_one_region_once(&self) -> bool {
        true
    }
}

#[attach]
impl Evaluate for scf::IndexSwitch {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (selector, cases) = (c.slot(self.selector(c)), self.cases(c));
        // The default comes first.
        run_one_of(c, &self.regions(c).to_vec(), move |m| {
            let selector = m.index(selector)?;
            m.charge(cases.len() as u64 / 16)?;
            Ok(cases.iter().position(|&case| case == selector).map_or(0, |case| case + 1))
        })
    }

    fn enters_one_region_once(&self) -> bool {
        true
    }
}

#[attach]
impl Evaluate for scf::ExecuteRegion {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        run_one_of(c, &[self.body_region(c)], |_| Ok(0))
    }

    fn enters_one_region_once(&self) -> bool {
        true
    }
}

#[attach]
impl Evaluate for scf::For {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let int = Int::of(self.step(c).ty(c))?;
        let sign = if self.is_unsigned(c) { Sign::Unsigned } else { Sign::Signed };
        let [lower, upper, step] =
            [self.lower_bound(c), self.upper_bound(c), self.step(c)].map(|value| c.slot(value));
        let body = c.body(self.body_region(c));
        let counted = CountedLoop::new(c, body, int, sign, self.inits(c));
        Code::new(move |m| {
            let lower = int.defined(m.get(lower), sign, "a loop bound")?;
            let upper = int.defined(m.get(upper), sign, "a loop bound")?;
            let step = int.defined(m.get(step), sign, "a loop step")?;
            if [lower, upper].iter().any(|bound| matches!(*bound, i128::MIN | i128::MAX)) {
                return Err(Fault::unsupported("its bounds need more than 127 bits"));
            }

            counted.run(m, lower, upper, step)
        })
    }
}

#[attach]
impl Evaluate for scf::While {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (before, after) = (c.body(self.before_region(c)), c.body(self.after_region(c)));
        let (inits, results) = (c.operands(self.inits(c)), c.results());
        Code::new(move |m| {
            m.pass(&inits, before.arguments());
            loop {
                let (condition, forwarded) = before.run(m)?.split_first().expect("it is verified");
                if !m.condition(condition.slot)? {
                    m.pass(forwarded, &results);
                    return Ok(());
                }
                m.pass(forwarded, after.arguments());
                let yielded = after.run(m)?;
                m.pass(yielded, before.arguments());
            }
        })
    }
}

#[attach]
impl Evaluate for scf::Parallel {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        c.linker.has_parallel_loops = true;
        let [lower, upper, steps] =
            [self.lower_bounds(c), self.upper_bounds(c), self.steps(c)].map(|list| c.indices(list));
        let body = c.body(self.body_region(c));
        let reducers: Vec<Body> =
            self.terminator(c).regions(c).map(|region| c.body(region)).collect();
        let (inits, results) = (c.operands(self.inits(c)), c.results());
        Code::new(move |m| {
            let grid = Grid {
                lower: m.indices(&lower)?,
                upper: m.indices(&upper)?,
                steps: m.indices(&steps)?,
            };
            m.pass(&inits, &results);
            grid.run(m, &body, &mut |m| {
                let values = body.run(m)?;
                for ((&value, reducer), &result) in values.iter().zip(&reducers).zip(&results) {
                    m.pass(&[result.moved(), value], reducer.arguments());
                    let reduced = reducer.run(m)?;
                    m.pass(reduced, &[result]);
                }
                Ok(())
            })
        })
    }
}

/// Every iteration sees the shared outputs as they were before the loop, as if all ran at once.
/// Their contributions are written afterwards. So a loop that only works when its iterations take
/// turns gives another result here, as it would on a machine with threads.
#[attach]
impl Evaluate for scf::Forall {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        c.linker.has_parallel_loops = true;
        let [lower, upper, steps] =
            [self.lower_bounds(c), self.upper_bounds(c), self.steps(c)].map(|list| c.folded(&list));
        let body = c.body(self.body_region(c));
        let (outputs, results) = (c.operands(self.outputs(c)), c.results());
        let shared = c.slots(self.iter_args(c));
        let waiting: Vec<Movable> =
            results.iter().map(|&slot| Movable { slot, is_last_use: false }).collect();
        Code::new(move |m| {
            let grid = Grid {
                lower: m.indices(&lower)?,
                upper: m.indices(&upper)?,
                steps: m.indices(&steps)?,
            };
            m.pass(&outputs, &results);
            let earlier = m.contributions.len();
            grid.run(m, &body, &mut |m| {
                m.pass(&waiting, &shared);
                body.run(m).map(|_| ())
            })?;
            let contributions = m.contributions.split_off(earlier);
            for &slot in &shared {
                m.set(slot, Datum::ZERO);
            }
            for (&slot, &result) in shared.iter().zip(&results) {
                let mut tensor = m.own(result.moved())?;
                merge(&mut tensor, contributions.iter().filter(|each| each.destination == slot));
                m.set(result, tensor.into());
            }
            Ok(())
        })
    }
}

/// Writes the contributions. An element that two of them give different values is undefined, since
/// either may come last.
fn merge<'a>(tensor: &mut Array, contributions: impl Iterator<Item = &'a Contribution>) {
    let mut written = FxHashSet::default();
    for Contribution { part, elements, location, .. } in contributions {
        for (position, element) in part.positions().zip(elements.elements()) {
            let target = &mut tensor.elements_mut()[position as usize];
            let is_contested = !written.insert(position) && !is_identical(target, element);
            *target = if is_contested { spoil(element, *location) } else { element.clone() };
        }
    }
}

fn is_identical(lhs: &Datum, rhs: &Datum) -> bool {
    let mut lanes = lhs.lanes().iter().zip(rhs.lanes());
    lanes.all(|(lhs, rhs)| lhs.wide_bits() == rhs.wide_bits())
}

fn spoil(element: &Datum, location: Location) -> Datum {
    match element {
        Datum::Array(array) => {
            Array::new(array.shape(), vec![Datum::Undefined(location); array.elements().len()])
                .into()
        }
        _ => Datum::Undefined(location),
    }
}
