//! Watching a script run: `--trace`, `--timing` and the progress line.

mod patterns;
mod progress;
mod timing;
mod trace;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use transform_ir::{Console, Ir, Listener, Location, Op, PatternAttempt, Rewriter};

use self::patterns::PatternTrace;
pub(super) use self::progress::Progress;
use self::timing::Timing;
use self::trace::Trace;
use super::flags::Flags;
use crate::{Failure, Fallback, Handoff, Observer, Outcome, TransformState};

/// Times each step, leaving out what it costs to watch.
pub(super) struct Monitor {
    console: Console,
    trace: Option<RefCell<Trace>>,
    patterns: Option<RefCell<PatternTrace>>,
    timing: Option<RefCell<Timing>>,
    /// For each step that is running, when it began and how long the steps within it took.
    running: RefCell<Vec<(Duration, Duration)>>,
    delegated: RefCell<FxHashSet<Op>>,
    start: Instant,
    overhead: Cell<Duration>,
}

/// What is known of a step that has ended.
struct Finished<'a> {
    step: Op,
    failure: Option<&'a Failure>,
    total: Duration,
    /// Without the steps within it.
    own: Duration,
    was_delegated: bool,
}

impl Monitor {
    pub fn new(console: &Console, flags: &Flags) -> Self {
        let patterns = || RefCell::new(PatternTrace::new(flags.explain_patterns.clone()));
        Self {
            console: console.clone(),
            trace: flags.traces().then(RefCell::default),
            patterns: flags.traces().then(patterns),
            timing: flags.timing.then(RefCell::default),
            running: RefCell::default(),
            delegated: RefCell::default(),
            start: Instant::now(),
            overhead: Cell::default(),
        }
    }

    /// `fallback`, telling this monitor which steps it is given.
    pub fn watch(self: &Rc<Self>, fallback: Rc<dyn Fallback>) -> Rc<dyn Fallback> {
        Rc::new(Watched { fallback, monitor: Rc::clone(self) })
    }

    /// Shows the patterns that run in `rw`, if there is a trace.
    pub fn watch_patterns(self: &Rc<Self>, rw: &mut Rewriter) {
        if let Some(patterns) = &self.patterns {
            patterns.borrow_mut().forget();
            rw.report_patterns(patterns.borrow().reports());
            rw.add_listener(self.clone());
        }
    }

    /// Prints what was gathered over the whole run.
    pub fn finish(&self) {
        if let Some(patterns) = &self.patterns {
            self.console.eprint(&patterns.borrow().warnings());
        }
        if let Some(timing) = &self.timing {
            self.console.eprint(&timing.borrow().table());
        }
    }

    /// Calls `body` with the time of the run, which stands still meanwhile.
    fn off_the_clock(&self, body: impl FnOnce(Duration)) {
        let now = self.start.elapsed() - self.overhead.get();
        body(now);
        self.overhead.set(self.start.elapsed() - now);
    }
}

impl Observer for Monitor {
    fn before_step(&self, step: Op, state: &TransformState) {
        self.off_the_clock(|now| {
            self.running.borrow_mut().push((now, Duration::ZERO));
            self.patterns.iter().for_each(|patterns| patterns.borrow_mut().forget());
            if let Some(trace) = &self.trace {
                self.console.eprint(&trace.borrow_mut().begin(step, state));
            }
        });
    }

    fn after_step(&self, step: Op, state: &TransformState, failure: Option<&Failure>) {
        self.off_the_clock(|now| {
            let mut running = self.running.borrow_mut();
            let (began, within) = running.pop().unwrap_or_default();
            let total = now - began;
            if let Some((_, within_outer)) = running.last_mut() {
                *within_outer += total;
            }
            let was_delegated = self.delegated.borrow_mut().remove(&step);
            let finished = Finished { step, failure, total, own: total - within, was_delegated };
            if let Some(trace) = &self.trace {
                self.console.eprint(&trace.borrow_mut().end(&finished, state));
            }
            if let Some(timing) = &self.timing {
                timing.borrow_mut().add(&finished, state);
            }
        });
    }

    fn reads_failures(&self) -> bool {
        self.trace.is_some()
    }
}

impl Listener for Monitor {
    fn pattern_tried(&self, _: &Ir, attempt: PatternAttempt) {
        self.off_the_clock(|_| {
            if let Some(line) = self.patterns.as_ref().and_then(|it| it.borrow_mut().line(attempt))
            {
                let indent = "  ".repeat(self.running.borrow().len());
                self.console.eprint(&format!("{indent}{line}\n"));
            }
        });
    }
}

struct Watched {
    fallback: Rc<dyn Fallback>,
    monitor: Rc<Monitor>,
}

impl Fallback for Watched {
    fn run(&self, handoff: &mut Handoff) -> Outcome {
        self.monitor.delegated.borrow_mut().extend(handoff.steps());
        self.fallback.run(handoff)
    }
}

/// The name of a step and where it stands.
fn label(ir: &Ir, step: Op) -> String {
    describe(step.name(ir).as_str(), step.location(ir))
}

fn describe(name: &str, location: Location) -> String {
    match location.position() {
        Some((file, line, column)) => format!("{name} at {}:{line}:{column}", file.name()),
        None => name.to_owned(),
    }
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
