//! What a module holds: the payload, the script so far, and the checkpoints that are open.

use std::thread::ThreadId;

use pyo3::exceptions::PyRuntimeError;
use send_wrapper::SendWrapper;
use transform_ops_std::build_script;
use transform_runtime::bridge::MlirOpt;
use transform_runtime::ir::{Source, panics};
use transform_runtime::prelude::*;
use transform_runtime::{Extensions, LiveCheckpoint, LiveScript, library};

use super::errors::{Fallible, Kind, Problem, Sources, invalid};
use super::trace::Tracing;

pub(super) struct State {
    pub live: LiveScript,
    pub payload: Op,
    /// The module that holds the entry point, and the sequences that were defined.
    pub script: Op,
    pub entry_point: Op,
    /// The terminator of the entry point, before which steps are added.
    pub end: Op,
    /// The blocks that Python functions are filling, innermost last. Steps added there do not run yet.
    pub recording: Vec<(Block, ThreadId)>,
    /// What has changed the payload, and is not in the script.
    pub omissions: Vec<String>,
    pub sources: Sources,
    pub fallback: Option<MlirOpt>,
    pub extensions: Option<ThreadBound<Extensions>>,
    pub trace: Option<ThreadBound<Tracing>>,
    open: Vec<Open>,
    checkpoints_made: u64,
}

/// Names an open checkpoint.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ticket(u64);

struct Open {
    ticket: Ticket,
    checkpoint: LiveCheckpoint,
    recording: usize,
    omissions: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Keep,
    Undo,
}

/// Parses and verifies `source`, with the help of the fallback if there is one.
pub(super) fn parse(rw: &mut Rewriter, source: &Source, tool: Option<&MlirOpt>) -> Fallible<Op> {
    let (text, name, options) = (source.text(), source.file().name(), ParseOptions::default());
    let parsed = panics::catch(|| match tool {
        Some(tool) => tool.parse_source(rw, text, name, options),
        None => parse_source(rw, text, name, options),
    });
    parsed.unwrap_or_else(|panic| Err(panic.into())).map_err(invalid)
}

impl State {
    pub fn new(mut rw: Rewriter, payload: Op, fallback: Option<MlirOpt>) -> Fallible<Self> {
        let script = build_script(&mut rw, |_, _| {});
        let entry_point = find_entry_point(&rw, script, None).map_err(invalid)?;
        let body = entry_point.region(&rw, 0).entry(&rw).expect("the entry point has a body");
        Ok(Self {
            end: body.terminator(&rw).expect("the body has a terminator"),
            live: LiveScript::new(rw, body, payload)?,
            payload,
            script,
            entry_point,
            recording: Vec::new(),
            omissions: Vec::new(),
            sources: Sources::default(),
            fallback,
            extensions: None,
            trace: None,
            open: Vec::new(),
            checkpoints_made: 0,
        })
    }

    pub fn open(&mut self) -> Fallible<Ticket> {
        self.checkpoints_made += 1;
        let ticket = Ticket(self.checkpoints_made);
        let (recording, omissions) = (self.recording.len(), self.omissions.len());
        self.open.push(Open { ticket, checkpoint: self.live.checkpoint()?, recording, omissions });
        Ok(ticket)
    }

    /// Closes a checkpoint. Any that were opened after it are undone.
    pub fn close(&mut self, ticket: Ticket, ending: Ending) -> Fallible {
        if self.open.iter().all(|open| open.ticket != ticket) {
            return Err(PyRuntimeError::new_err("a trial around this has ended before it").into());
        }
        while let Some(open) = self.open.pop_if(|open| open.ticket.0 >= ticket.0) {
            self.recording.truncate(open.recording);
            if open.ticket == ticket && ending == Ending::Keep {
                self.live.commit(open.checkpoint)?;
            } else {
                self.omissions.truncate(open.omissions);
                self.live.rollback(open.checkpoint)?;
            }
        }
        Ok(())
    }

    /// Where the next step goes.
    pub fn next_place(&self) -> Fallible<InsertPoint> {
        match self.recording.last() {
            None => Ok(InsertPoint::Before(self.end)),
            Some(&(block, thread)) if thread == std::thread::current().id() => {
                Ok(InsertPoint::End(block))
            }
            Some(_) => Err(PyRuntimeError::new_err("another thread is filling a region").into()),
        }
    }

    /// Fails unless `handle` has a payload that may be used. `at` is where it is about to be.
    pub fn check_handle(&self, handle: Value, at: Location) -> Fallible {
        self.check_exists(handle, at)?;
        if !self.has_run(handle) {
            let message = "this handle belongs to a region, and has a payload only while that runs";
            let error = Diagnostic::error(at, message);
            return Err(Kind::Stale.of(error.with_note(handle.location(&self.live), "made here")));
        }
        let stale = |failure: Failure| failure.at(at).into_diagnostics().collect();
        self.live.check(handle).map_err(|failure| Problem::Reported(Kind::Stale, stale(failure)))
    }

    pub fn check_exists(&self, handle: Value, at: Location) -> Fallible {
        if handle.is_erased(&self.live) {
            let message = "this handle was made in a trial or a call that has been undone";
            return Err(Kind::Stale.of(Diagnostic::error(at, message)));
        }
        Ok(())
    }

    /// Whether `handle` is defined in the entry point itself.
    pub fn has_run(&self, handle: Value) -> bool {
        handle.block(&self.live) == self.end.block(&self.live)
    }

    /// Notes that `what` has changed the payload.
    pub fn omit(&mut self, what: &str) {
        let steps = self.entry_point.region(&self.live, 0).ops(&self.live).count() - 1;
        self.omissions.push(format!("{what}, which ran after {steps} of the steps"));
    }

    /// The calls so far, as a file that `mlir-opt` runs too.
    pub fn script_text(&mut self, options: PrintOptions) -> Fallible<String> {
        let entry_point = self.entry_point;
        self.live.edit(|rw| {
            let root = entry_point.region(rw, 0).arguments(rw)[0];
            let mark = if is_consumed(rw, root) { library::CONSUMED } else { library::READONLY };
            library::mark_argument(rw, entry_point, 0, mark);
        })?;
        verify(&self.live, self.script).map_err(invalid)?;
        let comments = self.omissions.iter().map(|what| format!("// Not included: {what}.\n"));
        Ok(comments.chain([print_op(&self.live, self.script, options)]).collect())
    }
}

/// Something that is not `Send`, in a module that is. Another thread gets an error in its place.
pub(super) struct ThreadBound<T>(Option<SendWrapper<T>>);

impl<T> ThreadBound<T> {
    pub fn new(value: T) -> Self {
        Self(Some(SendWrapper::new(value)))
    }

    /// `what` says what the module has, for the error.
    pub fn get(&mut self, what: &str) -> Fallible<&mut T> {
        let value = self.0.as_mut().filter(|wrapper| wrapper.valid());
        let message = || format!("the module has {what}, which ties it to another thread");
        Ok(value.ok_or_else(|| PyRuntimeError::new_err(message()))?)
    }
}

impl<T> Drop for ThreadBound<T> {
    /// Python frees an object on any thread, and there the value can only be leaked.
    fn drop(&mut self) {
        std::mem::forget(self.0.take_if(|wrapper| !wrapper.valid()));
    }
}
