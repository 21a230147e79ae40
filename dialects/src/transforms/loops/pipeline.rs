//! Software pipelining: overlapping the iterations of a loop, so that slow ops start early.
//!
//! Each op of the body has a *stage*. At *time* `t`, the ops of stage `s` work on iteration `t - s`:
//!
//! ```text
//!                                               x = load a[0]                              prologue
//! for i in 0..n { store (load a[i]), b[i] }     for i in 0..n-1 carrying x {
//!   with the load in stage 0                      next = load a[i + 1]; store x, b[i]      kernel
//!   and the store in stage 1, becomes             yield next }
//!                                               store x, b[n - 1]                          epilogue
//! ```
//!
//! A value that is used at a later time than it was made is carried by the kernel, once for each *age*
//! that it reaches. What the old loop carried counts as made one stage before the value that is yielded
//! for it, since it is that value of the iteration before.
//!
//! The trip count has to be a constant that is at least the last stage: the prologue starts that many
//! iterations, and tests for none.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use super::counted::counter_constant;
use crate::analysis::dependence::{self, Access, Lead};
use crate::transforms::check_growth;
use crate::{arith, scf};

/// The ops of a loop's body but its terminator, each with its stage, in the order that the kernel runs them.
pub type Schedule = Vec<(Op, usize)>;

/// A loop with more ops that touch memory than this is not examined pair by pair.
const MAX_ACCESSES: usize = 512;

/// The values that `op` and the ops in it use.
fn used_by(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    op.walk(ir).flat_map(|inner| inner.operands(ir)).copied()
}

fn body_ops(ir: &Ir, target: scf::For) -> impl Iterator<Item = Op> {
    target.body(ir).ops(ir).filter(move |&op| op != target.terminator(ir))
}

/// Each of the `ops` that touches memory, with how it does.
fn memory_ops(
    ir: &Ir,
    target: scf::For,
    ops: impl Iterator<Item = Op>,
) -> Result<Vec<(Op, Vec<Access>)>, Refusal> {
    let accesses = ops.map(|op| (op, dependence::accesses(ir, op, op)));
    let found: Vec<_> = accesses.filter(|(_, all)| !all.is_empty()).collect();
    require!(found.len() <= MAX_ACCESSES, "more than {MAX_ACCESSES} ops of the loop touch memory");
    let across = |(op, all): (Op, Vec<Access>)| {
        (op, all.into_iter().map(|access| access.across_iterations_of(ir, *target)).collect())
    };
    Ok(found.into_iter().map(across).collect())
}

/// Starts each op of `target` as soon as its operands are ready, given the `latency` of each op in
/// cycles, and starts an iteration every `interval` cycles.
///
/// # Errors
/// If the loop touches memory in too many places to order them.
pub fn schedule_by_latency(
    ir: &Ir,
    target: scf::For,
    interval: std::num::NonZeroUsize,
    latency: impl Fn(Op) -> usize,
) -> Result<Schedule, Refusal> {
    // No wait is longer than the loop, which could not be pipelined otherwise.
    let [lower, upper] =
        [target.lower_bound(ir), target.upper_bound(ir)].map(|it| target.constant_bound(ir, it));
    let length =
        upper.zip(lower).and_then(|(upper, lower)| usize::try_from(upper - lower - 1).ok());
    let longest_wait = length.unwrap_or(usize::MAX);

    let memory = memory_ops(ir, target, body_ops(ir, target))?;
    let mut cycles: IndexMap<Op, usize> = IndexMap::new();
    for op in body_ops(ir, target) {
        let start = |other: Op| cycles.get(&other).copied().unwrap_or(0);
        let ready = |made: Op| start(made).saturating_add(latency(made).min(longest_wait));
        let operands = op.operands(ir).iter().filter_map(|it| it.defining_op(ir)).map(ready);
        let captured = used_by(ir, op).filter_map(|it| it.defining_op(ir)).map(start);
        let position = memory.iter().position(|(other, _)| *other == op);
        let earlier = memory[..position.unwrap_or(0)].iter().map(|(other, _)| *other);
        let ordered =
            earlier.filter(|&other| dependence::conflict_between(ir, other, op).is_some());
        let cycle = operands.chain(captured).chain(ordered.map(start)).max().unwrap_or(0);
        cycles.insert(op, cycle);
    }
    cycles.sort_by(|_, a, _, b| (*a % interval).cmp(&(*b % interval)));
    Ok(cycles.into_iter().map(|(op, cycle)| (op, cycle / interval)).collect())
}

/// A loop and a schedule for it that keeps each value ahead of its uses.
struct Pipeline<'a> {
    target: scf::For,
    schedule: &'a [(Op, usize)],
    /// The position in the schedule and the stage of each op.
    slots: FxHashMap<Op, (usize, i64)>,
    last_stage: i64,
    trips: i128,
    lower: i128,
    step: i128,
    /// The greatest age at which each value is used, if that is not zero.
    ages: IndexMap<Value, i64>,
}

/// What stands for a value of the old body in some iteration.
type Versions = FxHashMap<(Value, i128), Value>;

impl<'a> Pipeline<'a> {
    fn new(ir: &Ir, target: scf::For, schedule: &'a [(Op, usize)]) -> Result<Self, Refusal> {
        let constant = |bound| {
            target.constant_bound(ir, bound).ok_or("the bounds and the step are not constants")
        };
        let lower = constant(target.lower_bound(ir))?;
        let step = constant(target.step(ir))?;
        let trips = target.trip_count(ir).ok_or("the bounds and the step are not constants")?;
        let last_stage =
            schedule.iter().map(|&(_, stage)| stage).max().ok_or("the loop has no ops")?;
        let fits = i64::try_from(last_stage).is_ok() && last_stage as u64 <= trips;
        require!(
            fits,
            "the loop has {trips} iterations, and the schedule overlaps {last_stage} more than one"
        );

        let slot = |(position, &(op, stage)): (usize, &(Op, usize))| (op, (position, stage as i64));
        let slots: FxHashMap<_, _> = schedule.iter().enumerate().map(slot).collect();
        let is_complete = body_ops(ir, target).all(|op| slots.contains_key(&op))
            && body_ops(ir, target).count() == schedule.len();
        require!(is_complete, "the schedule does not list each op of the body once");
        let is_argument = |value: &Value| target.body(ir).arguments(ir).contains(value);
        require!(
            !target.yielded(ir).iter().any(is_argument),
            "the loop yields one of its own arguments"
        );

        let last_stage = last_stage as i64;
        let ages = IndexMap::new();
        let mut pipeline =
            Self { target, schedule, slots, last_stage, trips: trips.into(), lower, step, ages };
        pipeline.find_ages(ir)?;
        Ok(pipeline)
    }

    /// The number of `value` among those that the old loop carries.
    fn carried_number(&self, ir: &Ir, value: Value) -> Option<usize> {
        match value.owner(ir) {
            ValueOwner::Argument(block, position) if block == self.target.body(ir) => {
                position.checked_sub(1)
            }
            _ => None,
        }
    }

    /// The position and stage at which `value` is made; `None` for the counter, and for what is not the body's.
    fn slot_of(&self, ir: &Ir, value: Value) -> Option<(usize, i64)> {
        let made = |value: Value| self.slots.get(&value.defining_op(ir)?).copied();
        let Some(number) = self.carried_number(ir, value) else { return made(value) };
        let (position, stage) = made(self.target.yielded(ir)[number]).unwrap_or((0, 0));
        Some((position, stage - 1))
    }

    fn find_ages(&mut self, ir: &Ir) -> Result<(), Refusal> {
        for (position, &(op, stage)) in self.schedule.iter().enumerate() {
            for value in used_by(ir, op) {
                let Some((made_position, made_stage)) = self.slot_of(ir, value) else { continue };
                let age = stage as i64 - made_stage;
                require!(
                    age > 0 || age == 0 && made_position < position,
                    "'{}' would run before a value that it needs is ready",
                    op.name(ir)
                );
                if age > 0 {
                    let oldest = self.ages.entry(value).or_default();
                    *oldest = age.max(*oldest);
                }
            }
        }
        Ok(())
    }

    /// Checks that no op overtakes one that it has to follow.
    fn check_order(&self, ir: &Ir) -> Result<(), Refusal> {
        let ops = || self.schedule.iter().map(|&(op, _)| op);
        if let Some(op) = ops().find(|op| self.last_stage > 0 && !op.always_continues(ir)) {
            return Err(refusal!(
                "later iterations would start before '{}' has ended",
                op.name(ir)
            ));
        }
        let uses_stack =
            || ops().flat_map(|op| op.walk(ir)).any(|op| op.is::<crate::memref::Alloca>(ir));
        require!(
            self.last_stage == 0 || !uses_stack(),
            "a buffer on the stack would end with its iteration, before the later stages have run"
        );
        let memory = memory_ops(ir, self.target, ops())?;
        let counter = self.target.induction_variable(ir);
        for (first, of_first) in &memory {
            for (second, of_second) in &memory {
                let [(first_position, first_stage), (second_position, second_stage)] =
                    [first, second].map(|op| self.slots[op]);
                // `second` follows `first` from this many iterations later on, and overtakes it up to that.
                let least = i64::from(first == second || !first.is_before(ir, *second));
                let most =
                    first_stage - second_stage - i64::from(second_position >= first_position);
                let distance =
                    |iterations: i64| i64::try_from(self.step.checked_mul(iterations.into())?).ok();
                let lead = Lead { least: distance(least).or(Some(least)), most: distance(most) };
                let collides = |a: &Access, b: &Access| {
                    dependence::may_collide(
                        ir,
                        [(a, *self.target), (b, *self.target)],
                        [([counter; 2], lead)],
                    )
                };
                if least <= most
                    && let Some(conflict) =
                        dependence::find_conflict(ir, of_first, of_second, collides)
                {
                    return Err(conflict.explain(ir).into());
                }
            }
        }
        Ok(())
    }

    /// What stands for `value` of `iteration`, outside the kernel.
    fn version(&self, ir: &Ir, versions: &Versions, value: Value, iteration: i128) -> Value {
        if let Some(&known) = versions.get(&(value, iteration)) {
            return known;
        }
        match self.carried_number(ir, value) {
            Some(number) if iteration == 0 => self.target.inits(ir)[number],
            Some(number) => {
                self.version(ir, versions, self.target.yielded(ir)[number], iteration - 1)
            }
            None => value,
        }
    }

    /// Emits what runs at each of the `times`, for the iterations that exist.
    fn emit_unrolled(
        &self,
        rw: &mut Rewriter,
        versions: &mut Versions,
        times: std::ops::Range<i128>,
    ) {
        let counter = self.target.induction_variable(rw);
        for time in times {
            for &(op, stage) in self.schedule {
                let iteration = time - stage as i128;
                if !(0..self.trips).contains(&iteration) {
                    continue;
                }
                let used: Vec<Value> = used_by(rw, op).collect();
                if used.contains(&counter) && !versions.contains_key(&(counter, iteration)) {
                    let count =
                        counter_constant(rw, self.target, self.lower + iteration * self.step);
                    versions.insert((counter, iteration), count);
                }
                let mut mapping = Mapping::new();
                for value in
                    used.into_iter().filter(|&it| it == counter || self.slot_of(rw, it).is_some())
                {
                    mapping.map(value, self.version(rw, versions, value, iteration));
                }
                let copy = rw.clone_op(op, &mut mapping);
                versions.extend(op.results(rw).map(|it| (it, iteration)).zip(copy.results(rw)));
            }
        }
    }

    /// Each value and age that the kernel carries: first what the old loop did, then the rest, oldest first.
    fn registers(&self, ir: &Ir) -> Vec<(Value, i64)> {
        let own = self.target.iter_args(ir).iter().map(|&value| (value, 1));
        let more = self.ages.iter().flat_map(|(&value, &oldest)| {
            let youngest = if self.carried_number(ir, value).is_some() { 2 } else { 1 };
            (youngest..=oldest).rev().map(move |age| (value, age))
        });
        own.chain(more).collect()
    }

    /// The iteration whose `value` has `age` at `time`.
    fn iteration_of(&self, ir: &Ir, (value, age): (Value, i64), time: i128) -> i128 {
        let stage = self.slot_of(ir, value).map_or(0, |(_, stage)| stage);
        time - i128::from(age + stage)
    }

    /// Fills the body of the kernel, whose arguments are its counter and the `registers`, and returns
    /// the next contents of those.
    fn emit_kernel_body(
        &self,
        rw: &mut Rewriter,
        registers: &[(Value, i64)],
        arguments: &[Value],
    ) -> Vec<Value> {
        let counter = self.target.induction_variable(rw);
        let mut held: FxHashMap<(Value, i64), Value> =
            registers.iter().copied().zip(arguments[1..].iter().copied()).collect();
        let lookup = |ir: &Ir, held: &FxHashMap<_, Value>, value: Value, age: i64| {
            let carried = self.carried_number(ir, value).filter(|_| age == 0);
            let value = carried.map_or(value, |number| self.target.yielded(ir)[number]);
            held.get(&(value, age)).copied().unwrap_or(value)
        };
        for &(op, stage) in self.schedule {
            let used: Vec<Value> = used_by(rw, op).collect();
            let mut mapping = Mapping::new();
            if used.contains(&counter) {
                let lead = self.last_stage - stage as i64;
                let mut own = arguments[0];
                if lead > 0 {
                    let distance = counter_constant(rw, self.target, i128::from(lead) * self.step);
                    own = arith::AddI::create(rw, own, distance).result(rw);
                }
                mapping.map(counter, own);
            }
            for value in used {
                if let Some((_, made)) = self.slot_of(rw, value) {
                    mapping.map(value, lookup(rw, &held, value, stage as i64 - made));
                }
            }
            let copy = rw.clone_op(op, &mut mapping);
            held.extend(op.results(rw).map(|it| (it, 0)).zip(copy.results(rw)));
        }
        registers.iter().map(|&(value, age)| lookup(rw, &held, value, age - 1)).collect()
    }

    fn emit(&self, rw: &mut Rewriter) -> scf::For {
        let target = self.target;
        let depth = i128::from(self.last_stage);
        let mut versions = Versions::default();
        rw.position_before(target);
        self.emit_unrolled(rw, &mut versions, 0..depth);

        let registers = self.registers(rw);
        let initial = |&it: &(Value, i64)| {
            self.version(rw, &versions, it.0, self.iteration_of(rw, it, depth))
        };
        let inits: Vec<Value> = registers.iter().map(initial).collect();
        let upper = target.constant_bound(rw, target.upper_bound(rw)).unwrap_or(self.lower);
        let upper = counter_constant(rw, target, (upper - depth * self.step).max(self.lower));
        let lower = target.lower_bound(rw);
        let step = target.step(rw);
        let kernel = scf::For::create(rw, lower, upper, step, &inits, |rw, arguments| {
            self.emit_kernel_body(rw, &registers, arguments)
        });
        for (name, value) in target.attrs(rw) {
            rw.set_attr(kernel, name, value);
        }

        for (&register, result) in registers.iter().zip(kernel.results(rw)) {
            versions.insert((register.0, self.iteration_of(rw, register, self.trips)), result);
        }
        self.emit_unrolled(rw, &mut versions, self.trips..self.trips + depth);
        let last = |&carried: &Value| self.version(rw, &versions, carried, self.trips);
        let results: Vec<Value> = target.iter_args(rw).iter().map(last).collect();
        rw.replace_op_as(target, kernel, &results);
        kernel
    }
}

/// Overlaps the iterations of `target` as `schedule` says, and returns the kernel.
///
/// # Errors
/// If the trip count is not a constant or is below the last stage, if an op would run before its
/// operands are ready, or if two accesses to the same memory may change places.
pub fn pipeline(
    rw: &mut Rewriter,
    target: scf::For,
    schedule: &[(Op, usize)],
) -> Result<scf::For, Refusal> {
    let pipeline = Pipeline::new(rw, target, schedule)?;
    check_growth(rw, *target, pipeline.last_stage.unsigned_abs() + 1)?;
    pipeline.check_order(rw)?;
    Ok(pipeline.emit(rw))
}
