//! Running a block of steps.

use std::rc::Rc;

use transform_ir::limits::with_stack;
use transform_ir::{AttrEnum, Block, Op, Trait};

use super::program::{Binding, DecodedBlock};
use crate::{Failure, HandleKind, Outcome, Payload, TransformState, definite};

/// What a block does when one of its steps fails silenceably.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
pub enum FailureMode {
    /// Stops, and fails in the same way.
    Propagate = 1,
    /// Goes on with the next step. The failed step's results are empty.
    Suppress = 2,
}

/// A [`FailureMode`], or going on while keeping the failures.
enum OnFailure<'a> {
    Mode(FailureMode),
    Collect(&'a mut Vec<Failure>),
    /// Stops, and yields what the steps so far have defined.
    YieldEarly,
}

/// Running parts of the script.
impl TransformState<'_> {
    /// Runs the steps of `block` and returns what its terminator's operands hold. The handles that
    /// the block defines are forgotten afterwards, so it can be run again.
    pub fn run_block(
        &mut self,
        block: Block,
        arguments: Vec<Payload>,
        mode: FailureMode,
    ) -> Outcome<Vec<Payload>> {
        let block = self.decode(block);
        self.run_decoded(&block, &arguments, OnFailure::Mode(mode))
    }

    /// Runs all steps of `block` as [`FailureMode::Suppress`] does, but adds their silenceable
    /// failures to `failures`.
    pub fn run_block_collecting(
        &mut self,
        block: Block,
        arguments: Vec<Payload>,
        failures: &mut Vec<Failure>,
    ) -> Outcome<Vec<Payload>> {
        let block = self.decode(block);
        self.run_decoded(&block, &arguments, OnFailure::Collect(failures))
    }

    /// Runs `block` as a matcher: a silenceable failure is no match, and not an error.
    pub fn try_match(
        &mut self,
        block: Block,
        arguments: impl AsRef<[Payload]>,
    ) -> Outcome<Option<Vec<Payload>>> {
        let block = self.decode(block);
        if let Some(op) = block.non_matcher {
            let message = "expected operations in the match part to implement MatchOpInterface: a \
                           matcher takes only transform ops that leave the payload as it is";
            return Err(Failure::definite(message).at(op.location(self)));
        }
        let (arguments, stop) = (arguments.as_ref(), OnFailure::Mode(FailureMode::Propagate));
        let was_matching = std::mem::replace(&mut self.is_matching, true);
        let outcome = self.silenced(|state| state.run_decoded(&block, arguments, stop));
        self.is_matching = was_matching;
        match outcome {
            Ok(yielded) => Ok(Some(yielded)),
            Err(failure) if failure.is_silenceable() => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    /// Runs the steps of `block` until one fails silenceably, and returns what its terminator's
    /// operands hold by then. Those that were not reached are empty.
    pub fn run_block_until_failure(
        &mut self,
        block: Block,
        arguments: Vec<Payload>,
    ) -> Outcome<Vec<Payload>> {
        let block = self.decode(block);
        self.silenced(|state| state.run_decoded(&block, &arguments, OnFailure::YieldEarly))
    }

    /// The arguments for the body of an op that starts a script: the payload root, then the extra
    /// arguments of the [`Invocation`](crate::Invocation).
    pub fn entry_arguments(&self, block: Block) -> Outcome<Vec<Payload>> {
        let extra = &self.invocation.arguments;
        let Some((root, expected)) = block.arguments(self).split_first() else {
            return Err(definite!(
                "expects the entry block to have at least one argument, for the payload root"
            ));
        };
        if HandleKind::of(root.ty(self)) != Some(HandleKind::Op) {
            return Err(definite!(
                "expects the first entry block argument to be of type implementing \
                 TransformHandleTypeInterface, to hold the payload root"
            ));
        }
        if expected.len() != extra.len() {
            return Err(definite!(
                "operation expects {} extra value bindings, but {} were provided to the interpreter",
                expected.len(),
                extra.len()
            ));
        }
        for (argument, given) in expected.iter().zip(extra) {
            let wanted = match HandleKind::of(argument.ty(self)) {
                Some(kind) if kind == given.kind() || given.is_empty() => continue,
                Some(HandleKind::Op) => "top-level operation handle",
                Some(HandleKind::Value) => "the top-level value handle",
                Some(HandleKind::Param) | None => "top-level parameter",
            };
            return Err(
                definite!("wrong kind of value provided for {wanted}").at(argument.location(self))
            );
        }
        Ok(std::iter::once(Payload::Ops(vec![self.payload_root()])).chain(extra.clone()).collect())
    }

    fn decode(&mut self, block: Block) -> Rc<DecodedBlock> {
        self.program.block(self.rw, block, self.context.hints)
    }

    fn run_decoded(
        &mut self,
        block: &DecodedBlock,
        arguments: &[Payload],
        mode: OnFailure,
    ) -> Outcome<Vec<Payload>> {
        let limit = self.rw.limits().call_depth;
        if self.depth >= limit {
            return Err(definite!(
                "steps are nested more than {limit} deep; does a sequence call itself without end? \
                 --max-call-depth raises the limit"
            ));
        }
        let mark = self.table().mark();
        self.table_mut().enter(block.block, block.isolated);
        let outcome = with_stack(|| self.run_in_scope(block, arguments, mode));
        self.table_mut().release(mark);
        outcome.map_err(|failure| self.note_call(block.block, failure))
    }

    fn run_in_scope(
        &mut self,
        block: &DecodedBlock,
        arguments: &[Payload],
        mut mode: OnFailure,
    ) -> Outcome<Vec<Payload>> {
        if arguments.len() != block.arguments.len() {
            let (expected, given) = (block.arguments.len(), arguments.len());
            return Err(definite!("the block takes {expected} arguments, but was given {given}"));
        }
        for (binding, payload) in block.arguments.iter().zip(arguments) {
            self.bind(binding, payload)?;
        }
        let mut rest = &block.steps[..];
        while let Some(step) = rest.first() {
            let upstream = rest.iter().take_while(|step| step.runs_upstream(self.interpreter));
            let stops = matches!(mode, OnFailure::Mode(FailureMode::Propagate));
            let mut observers = self.interpreter.observers.iter();
            let is_watched = observers.any(|observer| observer.reads_payload_after_each_step());
            let length = if stops && !is_watched { upstream.count().max(1) } else { 1 };
            let steps = &rest[..length];
            rest = &rest[length..];
            self.table_mut().set_step(step.op);
            let outcome = match mode {
                OnFailure::Mode(FailureMode::Suppress) => {
                    self.silenced(|state| state.run_steps(steps))
                }
                _ => self.run_steps(steps),
            };
            match (outcome, &mut mode) {
                (Err(failure), _) if stops || !failure.is_silenceable() => return Err(failure),
                (Err(failure), OnFailure::Collect(failures)) => failures.push(failure),
                (Err(_), OnFailure::YieldEarly) => {
                    for binding in rest.iter().flat_map(|step| &step.results) {
                        self.bind(binding, &Payload::Ops(Vec::new()))?;
                    }
                    break;
                }
                _ => {}
            }
        }
        block.terminator.map_or(Ok(Vec::new()), |terminator| self.yielded(terminator))
    }

    /// As upstream, a terminator may hand on an invalidated handle. What was erased is not in it.
    fn yielded(&self, terminator: Op) -> Outcome<Vec<Payload>> {
        let table = self.table();
        let read = |&value| {
            let id = table.find(value).map_or_else(|| table.find_valid(self, value), Ok)?;
            Ok(table.payload(self, id))
        };
        let yielded: Outcome<_> = terminator.operands(self).iter().map(read).collect();
        yielded.map_err(|failure| failure.located(terminator.location(self)))
    }

    /// Gives a script value its payload, if its type allows that.
    pub(super) fn bind(&mut self, binding: &Binding, payload: &Payload) -> Outcome {
        let checked = match &binding.ty {
            Some(ty) => ty.check(self, payload).map(|()| ty.kind()),
            None => Err(definite!("'{}' is not a handle or param type", binding.value.ty(self))),
        };
        let kind = checked.map_err(|failure| failure.located(binding.value.location(self)))?;
        let empty = Payload::empty(kind);
        self.table_mut()
            .push(Some(binding.value), if payload.is_empty() { &empty } else { payload });
        Ok(())
    }

    /// Adds a link to the chain of calls that led to a failure in a named sequence.
    fn note_call(&self, block: Block, failure: Failure) -> Failure {
        const MOST_NOTES: usize = 16;
        if !self.context.hints || failure.is_unread() || failure.note_count() >= MOST_NOTES {
            return failure;
        }
        let callee = block.parent_op(self).filter(|op| op.has_trait(self, Trait::FunctionLike));
        match (callee, self.tracker.running.get()) {
            (Some(callee), Some(caller)) if callee != caller.step => {
                let name = callee.symbol_name(self).map_or("", |name| name.as_str());
                failure.with_note(
                    caller.step.location(self),
                    format_args!("in @{name}, called from here"),
                )
            }
            _ => failure,
        }
    }
}
