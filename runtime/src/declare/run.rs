//! Adapts each way of writing an op to the one way in which the interpreter calls it.

use std::convert::identity;
use std::marker::PhantomData;

use rustc_hash::FxHashSet;
use transform_ir::{Ir, Name, Op, Value};

use super::behaviour::Access;
use super::fields::{Handle, Outputs, Turn};
use crate::{
    Apply, ApplyToEach, DeriveEffects, Failure, HandleKind, Interpret, Item, Match,
    NamesPayloadOps, Outcome, Payload, PerTarget, TransformOp, TransformOpDef, TransformState,
    definite,
};

/// An op's struct, with the way to run it.
pub trait Runnable {
    /// Runs the op and sets `results`.
    fn run(&mut self, state: &mut TransformState, results: &mut Vec<Payload>) -> Outcome;
}

pub(super) type Instantiate = fn(&Ir, Op) -> Box<dyn Runnable>;

type Adapter<T> = fn(&mut T, &mut TransformState, &mut Vec<Payload>) -> Outcome;

struct Instance<T>(T, Adapter<T>);

impl<T> Runnable for Instance<T> {
    fn run(&mut self, state: &mut TransformState, results: &mut Vec<Payload>) -> Outcome {
        (self.1)(&mut self.0, state, results)
    }
}

/// Finds the traits that `T` implements. Each inherent constant exists only if its trait is
/// implemented; otherwise the same path finds the empty constant of [`NoBehaviours`].
pub struct Behaviours<T>(PhantomData<T>);

macro_rules! behaviours {
    ($($constant:ident: $bound:ident => $adapter:ident;)*) => {
        /// What [`Behaviours`] falls back on.
        #[allow(missing_docs)]
        pub trait NoBehaviours {
            $(const $constant: Option<Instantiate> = None;)*
            const PAYLOAD_OP_NAMES: Option<fn(&Ir, Op) -> Vec<Name>> = None;
            const DERIVES_EFFECTS: bool = false;
        }

        $(#[allow(missing_docs)]
        impl<T: $bound> Behaviours<T> {
            pub const $constant: Option<Instantiate> =
                Some(|ir, op| Box::new(Instance(T::from_op(ir, op), $adapter::<T>)));
        })*
    };
}

behaviours! {
    APPLY: Apply => apply;
    APPLY_TO_EACH: ApplyToEach => apply_to_each;
    MATCH: Match => match_one;
    INTERPRET: Interpret => interpret;
}

impl<T> NoBehaviours for Behaviours<T> {}

#[allow(missing_docs)]
impl<T: TransformOp + NamesPayloadOps> Behaviours<T> {
    pub const PAYLOAD_OP_NAMES: Option<fn(&Ir, Op) -> Vec<Name>> =
        Some(|ir, op| T::from_op(ir, op).payload_op_names());
}

#[allow(missing_docs)]
impl<T: DeriveEffects> Behaviours<T> {
    pub const DERIVES_EFFECTS: bool = true;
}

impl Behaviours<()> {
    /// How many of `candidates` there are.
    pub const fn count(candidates: [Option<Instantiate>; 4]) -> usize {
        let [a, b, c, d] = candidates;
        a.is_some() as usize + b.is_some() as usize + c.is_some() as usize + d.is_some() as usize
    }

    /// The first of `candidates` that there is.
    pub const fn first(candidates: [Option<Instantiate>; 4]) -> Option<Instantiate> {
        match candidates {
            [Some(found), ..] | [_, Some(found), ..] | [_, _, Some(found), _] => Some(found),
            [.., last] => last,
        }
    }
}

fn load_sizes<T: TransformOp>(op: &mut T, state: &TransformState) -> Outcome {
    let mut outcome = Ok(());
    op.for_each_sizes(&mut |sizes| {
        if outcome.is_ok() {
            outcome = sizes.load(state);
        }
    });
    outcome
}

fn finish<T: TransformOp>(
    op: &T,
    ir: &Ir,
    returned: T::Results,
    results: &mut Vec<Payload>,
) -> Outcome {
    let mut outputs = Outputs::default();
    op.store(returned, &mut outputs);
    *results = outputs.checked(ir, op.op())?;
    Ok(())
}

impl Outputs {
    fn checked(self, ir: &Ir, op: Op) -> Outcome<Vec<Payload>> {
        if !self.miscounted {
            return Ok(self.payloads);
        }
        let (name, declared, returned) = (op.name(ir), op.results(ir).len(), self.returned);
        Err(definite!(
            "application of {name} expected to produce {declared} results (actually produced {returned})."
        ))
    }
}

fn interpret<T: Interpret>(
    op: &mut T,
    state: &mut TransformState,
    results: &mut Vec<Payload>,
) -> Outcome {
    op.load_handles(state, identity)?;
    load_sizes(op, state)?;
    let returned = op.interpret(state)?;
    finish(op, state, returned, results)
}

fn apply<T: Apply>(op: &mut T, state: &mut TransformState, results: &mut Vec<Payload>) -> Outcome {
    op.load_handles(state, identity)?;
    load_sizes(op, state)?;
    if T::Access::MODIFIES {
        let first = op.operands(state).first().and_then(|&handle| {
            let table = state.table();
            table.items(state, table.find(handle)?).next()
        });
        first.inspect(|&item| position_at(state, item));
    }
    let returned = op.apply(T::Access::lend(state.rw))?;
    finish(op, state, returned, results)
}

fn position_at(state: &mut TransformState, target: Item) {
    if let Some(op) = target.as_op().filter(|op| op.block(state).is_some()) {
        state.rw.position_before(op);
    }
}

/// The items of the first operand field of `op`.
fn with_targets<T: PerTarget, R>(
    op: &T,
    state: &TransformState,
    read: impl FnOnce(&mut dyn Iterator<Item = Item>) -> R,
) -> R {
    let table = state.table();
    let handles = op.targets().iter().filter_map(|handle| table.find(handle.script_value()));
    read(&mut handles.flat_map(|id| table.items(state, id)))
}

fn match_one<T: Match>(
    op: &mut T,
    state: &mut TransformState,
    results: &mut Vec<Payload>,
) -> Outcome {
    let (Some(target), None) = with_targets(op, state, |items| (items.next(), items.next())) else {
        return Err(not_single(state, op.op()));
    };
    op.load_handles(state, identity)?;
    load_sizes(op, state)?;
    let target = T::Operand::read_item(state, target)?;
    let returned = op.match_one(target, state)?;
    finish(op, state, returned, results)
}

#[cold]
fn not_single(ir: &Ir, op: Op) -> Failure {
    match op.operands(ir).first().and_then(|handle| HandleKind::of(handle.ty(ir))) {
        Some(HandleKind::Value) => definite!(
            "SingleValueMatchOpTrait requires the value handle to point to a single payload value"
        ),
        _ => definite!(
            "SingleOpMatchOpTrait requires the operand handle to point to a single payload op"
        ),
    }
}

fn apply_to_each<T: ApplyToEach>(
    op: &mut T,
    state: &mut TransformState,
    results: &mut Vec<Payload>,
) -> Outcome {
    // A target of the wrong kind fails when its turn comes, and the others are still transformed.
    op.load_handles(state, |_| Ok(()))?;
    load_sizes(op, state)?;
    let targets = with_targets(op, state, |items| items.collect::<Vec<Item>>());
    let mut ops = targets.iter().filter_map(|target| target.as_op());
    if state.has_fallback() && ops.any(|target| op.prefers_fallback(target, state)) {
        return Err(Failure::unsupported("a target is better known to the fallback"));
    }
    let step = op.op();
    if consumes(state, step, op.targets().first().map(Handle::script_value)) {
        check_descendants_first(state, step, &targets)?;
    }
    each_target(step, state, &targets, results, &mut |state, index, target| {
        let typed = T::Operand::read_item(state, target)?;
        op.for_each_sizes(&mut |sizes| sizes.select(index));
        op.begin_turn(Turn { index, targets: targets.len() });
        if T::Access::MODIFIES {
            position_at(state, target);
        }
        let items = op.apply_to_one(typed, T::Access::lend(state.rw))?;
        let mut outputs = Outputs::default();
        op.store_items(items, &mut outputs);
        Ok(outputs)
    })
}

/// Whether `handle` is in a `#[consumes]` field of `step`.
fn consumes(ir: &Ir, step: Op, handle: Option<Value>) -> bool {
    let name = step.name(ir);
    let groups = TransformOpDef::of(name).map_or(&[][..], |def| def.consumed_groups);
    let mut consumed = groups.iter().flat_map(|&group| name.operand_group(ir, step, group));
    consumed.any(|&operand| Some(operand) == handle)
}

/// One step may multiply the number of ops by this much, and add [`MAX_GROWTH_OF_SMALL`] more.
/// An op can limit what it makes of one target, but only the loop over the targets sees the sum.
const MAX_GROWTH: usize = 16;
const MAX_GROWTH_OF_SMALL: usize = 2_000_000;

/// The part of [`apply_to_each`] that does not depend on the op's type.
fn each_target(
    step: Op,
    state: &mut TransformState,
    targets: &[Item],
    results: &mut Vec<Payload>,
    apply: &mut dyn FnMut(&mut TransformState, usize, Item) -> Outcome<Outputs>,
) -> Outcome {
    // Transforming one target may replace another, or what an earlier one returned.
    let pending: Vec<_> = targets.iter().map(|&target| state.track(target)).collect();
    let kinds: Vec<_> =
        step.results(state).map(|result| HandleKind::of(result.ty(state))).collect();
    let empty = kinds.into_iter().map(|kind| Payload::empty(kind.unwrap_or(HandleKind::Op)));
    let collected: Vec<_> = empty.map(|empty| state.track(empty)).collect();
    let mut applied = false;
    let growth =
        state.op_slots().saturating_mul(MAX_GROWTH - 1).saturating_add(MAX_GROWTH_OF_SMALL);
    let ceiling = state.op_capacity().saturating_add(growth);
    for (index, &list) in pending.iter().enumerate() {
        if state.op_capacity() > ceiling {
            return Err(definite!(
                "this step has created too many ops, and stops after {index} targets"
            ));
        }
        let Some(target) = state.table().item_at(state, list, 0) else { continue };
        let location = target.as_op().map(|op| op.location(state));
        match apply(state, index, target) {
            Ok(outputs) => {
                let payloads = check_items(step, state, outputs).map_err(|failure| {
                    location
                        .into_iter()
                        .fold(failure, |all, at| all.with_note(at, "when applied to this op"))
                })?;
                collected
                    .iter()
                    .zip(&payloads)
                    .try_for_each(|(&all, more)| state.extend_tracked(all, more))?;
                applied = true;
            }
            Err(failure) if failure.is_silenceable() => state.fail_after(failure),
            // The fallback would apply the step to the earlier targets a second time.
            Err(failure) if applied => return Err(failure.into_definite()),
            Err(failure) => {
                state.deferred = state.deferred.take().filter(|_| !failure.is_unsupported());
                return Err(failure);
            }
        }
    }
    *results = collected.into_iter().map(|list| state.tracked(list)).collect();
    Ok(())
}

fn check_items(step: Op, state: &TransformState, outputs: Outputs) -> Outcome<Vec<Payload>> {
    let payloads = outputs.checked(state, step).map_err(|failure| {
        let hint = "if you need variadic results, consider a generic `apply` instead of the specialized \
                    `applyToOne`.";
        failure.with_note(step.location(state), hint)
    })?;
    for (number, payload) in payloads.iter().enumerate() {
        state.check_result(step, number, payload)?;
    }
    Ok(payloads)
}

/// Consuming an op gives up the ops in it, so none of those may have its turn later.
fn check_descendants_first(ir: &Ir, step: Op, targets: &[Item]) -> Outcome {
    let mut earlier = FxHashSet::default();
    for op in targets.iter().filter_map(|target| target.as_op()) {
        if let Some(ancestor) = op.ancestors(ir).find(|ancestor| earlier.contains(ancestor)) {
            let risk = "the ancestor is likely erased or rewritten before the descendant is accessed, \
                        leading to undefined behavior";
            return Err(definite!(
                "transform operation consumes a handle pointing to an ancestor payload operation \
                 before its descendant"
            )
            .with_note(step.location(ir), risk)
            .with_note(ancestor.location(ir), "ancestor payload op")
            .with_note(op.location(ir), "descendant payload op"));
        }
        earlier.insert(op);
    }
    Ok(())
}
