//! Answers Ctrl-C during work that has released the GIL.
//!
//! The evaluator asks whether to stop. Transforms do not, so they are stopped by unwinding out of a listener,
//! as if they had panicked. That happens between two changes, and the call is then rolled back.

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use transform_runtime::Observer;
use transform_runtime::ir::evaluation::EvaluationOptions;
use transform_runtime::prelude::*;

/// Taking the GIL may have to wait for another thread, so it is done seldom.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// Reading the clock takes longer than a change does.
const EVENTS_PER_CLOCK_READING: u32 = 64;

/// Runs Python's signal handlers now and then, and keeps what they raise.
pub(super) struct Signals(Mutex<Seen>);

struct Seen {
    last_look: Instant,
    raised: Option<PyErr>,
}

impl Signals {
    pub fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(Seen { last_look: Instant::now(), raised: None })))
    }

    pub fn have_raised(&self) -> bool {
        let mut seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.raised.is_none() && seen.last_look.elapsed() >= TIME_BETWEEN_LOOKS {
            seen.raised = Python::attach(|py| py.check_signals()).err();
            seen.last_look = Instant::now();
        }
        seen.raised.is_some()
    }

    /// `options`, with which an evaluation ends once a handler has raised.
    pub fn cancelling(self: &Arc<Self>, mut options: EvaluationOptions) -> EvaluationOptions {
        let signals = Arc::clone(self);
        options.is_cancelled = Some(Arc::new(move || signals.have_raised()));
        options
    }

    /// Fails with what a handler has raised, which is usually `KeyboardInterrupt`.
    pub fn check(&self) -> PyResult<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).raised.take().map_or(Ok(()), Err)
    }
}

/// Stops the transform that it watches once a signal handler has raised.
pub(super) struct Brake {
    pub signals: Arc<Signals>,
    events: Cell<u32>,
}

impl Brake {
    pub fn new(signals: Arc<Signals>) -> Self {
        Self { signals, events: Cell::new(0) }
    }

    fn count_event(&self) {
        self.events.update(|events| events.wrapping_add(1));
        if self.events.get().is_multiple_of(EVENTS_PER_CLOCK_READING)
            && !std::thread::panicking()
            && self.signals.have_raised()
        {
            std::panic::resume_unwind(Box::new("it was interrupted"));
        }
    }
}

impl Listener for Brake {
    fn op_inserted(&self, _: &Ir, _: Op) {
        self.count_event();
    }

    fn op_modified(&self, _: &Ir, _: Op) {
        self.count_event();
    }

    fn op_erased(&self, _: &Ir, _: Op) {
        self.count_event();
    }
}

impl Observer for Brake {
    fn before_step(&self, _: Op, state: &TransformState) {
        // The step around this one catches the unwinding, and so the interpreter ends in good order.
        if state.depth() > 0 {
            self.count_event();
        }
    }

    fn reads_failures(&self) -> bool {
        false
    }
}
