//! Recording a run, to step through it in a browser.
//!
//! The [`Recorder`] listens to the rewriter and observes the interpreter. `payload` keeps what each
//! change did to the text of the payload, `timeline` keeps the steps, `handles` what their handles
//! held, and `page` writes all that into one HTML file.

mod handles;
mod page;
mod payload;
mod recording;
mod source;
mod timeline;

use std::cell::RefCell;
use std::rc::Rc;

use transform_ir::pass::PassObserver;
use transform_ir::{
    Diagnostic, Ir, Listener, Op, PassContext, PassDef, PatternAttempt, PatternReports, Rewriter,
    SourceMap,
};

use self::recording::Recording;
use self::timeline::Kind;
use crate::interpreter::{INTERPRETER_PASS, watch_all};
use crate::meaning::{Culprit, Findings};
use crate::{Failure, Observer, TransformState};

/// Records what scripts and passes do to a payload, and makes one self-contained HTML page of it.
/// `--trace-html` is built on it.
///
/// Call [`start`](Self::start) with the payload, and add the recorder to the observers of an
/// [`Interpreter`](crate::Interpreter). Any number of runs may follow, with checkpoints and other
/// changes between them. A step costs what it changes, and not the size of the payload.
///
/// ```
/// use transform_ops_std as _;
/// use transform_runtime::Recorder;
/// use transform_runtime::prelude::*;
///
/// let text = r#"transform.sequence failures(propagate) {
/// ^bb0(%root: !transform.any_op):
///   transform.annotate %root "doc.seen" : !transform.any_op
/// }"#;
/// let mut rw = Rewriter::new();
/// let script = parse_source(&mut rw, text, "script.mlir", Default::default())?;
/// let payload = parse_source(&mut rw, "module {}", "payload.mlir", Default::default())?;
///
/// let recorder = Recorder::new("Tagging a module");
/// recorder.start(&mut rw, payload, &Default::default());
/// let mut interpreter = Interpreter::new();
/// interpreter.add_observer(recorder.clone());
/// let entry_point = find_entry_point(&rw, script, None)?;
/// interpreter.run(&mut rw, entry_point, payload)?;
/// assert!(recorder.page(&rw).contains("module attributes {doc.seen}"));
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Recorder {
    title: String,
    recording: RefCell<Recording>,
}

impl Recorder {
    /// A recorder whose page has this title.
    pub fn new(title: impl Into<String>) -> Rc<Self> {
        Rc::new(Self { title: title.into(), recording: RefCell::default() })
    }

    /// Records the payload under `root` as it is, and from now on each change to it and each pattern
    /// that fires. Values keep the names that they have in `sources`.
    ///
    /// The recorder is a [listener](Rewriter::add_listener) of `rw` until [`finish`](Self::finish),
    /// after which it can start again with another payload. To move both to another thread, remove
    /// the listener and take the recorder out of its `Rc`; add it again before the next change or
    /// checkpoint.
    pub fn start(self: &Rc<Self>, rw: &mut Rewriter, root: Op, sources: &SourceMap) {
        rw.remove_listener(self);
        rw.add_listener(self.clone());
        rw.report_patterns(rw.pattern_reports().max(PatternReports::Applied));
        self.recording.borrow_mut().start(rw, root, sources);
    }

    /// Records the passes and scripts that run with `cx`. The [`Interpreter`](crate::Interpreter) in
    /// `cx`, if there is one, must not have the recorder among its observers already.
    pub fn watch(self: &Rc<Self>, cx: &mut PassContext) {
        watch_all(cx, self.clone());
    }

    /// Puts all that happens until [`end_group`](Self::end_group) under one row called `label`.
    /// Groups nest.
    pub fn begin_group(&self, ir: &Ir, label: &str) {
        self.recording.borrow_mut().begin_row(ir, Kind::Group, label);
    }

    /// Ends the innermost group.
    pub fn end_group(&self, ir: &Ir) {
        self.recording.borrow_mut().end_row(ir, Kind::Group, false);
    }

    /// Marks the steps that a [`MeaningCheck`](crate::meaning::MeaningCheck) blames. The check has to
    /// have seen the same steps as the recorder has since it started.
    pub fn blame(&self, findings: &Findings, sources: &SourceMap) {
        self.recording.borrow_mut().blame(findings, sources);
    }

    /// Stops listening to `rw`, and adds a last row with the `diagnostics` of the run.
    pub fn finish(
        self: &Rc<Self>,
        rw: &mut Rewriter,
        diagnostics: &[Diagnostic],
        sources: &SourceMap,
    ) {
        rw.remove_listener(self);
        self.recording.borrow_mut().finish(rw, diagnostics, sources);
    }

    /// The page of all that has been recorded so far. It also works as the `srcdoc` of an `iframe`.
    ///
    /// `ir` holds the payload, and is not read after [`finish`](Self::finish).
    pub fn page(&self, ir: &Ir) -> String {
        let mut recording = self.recording.borrow_mut();
        recording.catch_up(ir);
        page::write(&self.title, &recording)
    }
}

impl Observer for Recorder {
    fn before_step(&self, step: Op, state: &TransformState) {
        self.recording.borrow_mut().begin_step(step, state);
    }

    fn after_step(&self, step: Op, state: &TransformState, failure: Option<&Failure>) {
        self.recording.borrow_mut().end_step(step, state, failure);
    }

    fn reads_payload_after_each_step(&self) -> bool {
        true
    }
}

/// The interpreter's own pass gets no row, since its entry point has one.
impl PassObserver for Recorder {
    fn before_pass(&self, pass: &PassDef, op: Op, ir: &Ir) {
        if pass.name() != INTERPRETER_PASS {
            self.recording.borrow_mut().begin_pass(ir, pass.name(), op);
        }
    }

    fn after_pass(&self, pass: &PassDef, _: Op, ir: &Ir, has_failed: bool) {
        if pass.name() != INTERPRETER_PASS {
            let kind = Kind::Run(Culprit::Pass(pass.name()));
            self.recording.borrow_mut().end_row(ir, kind, has_failed);
        }
    }
}

impl Listener for Recorder {
    fn op_inserted(&self, ir: &Ir, op: Op) {
        self.op_modified(ir, op);
    }

    fn op_modified(&self, _: &Ir, op: Op) {
        self.recording.borrow_mut().payload.touch(op);
    }

    fn blocks_changed(&self, _: &Ir, op: Op) {
        self.recording.borrow_mut().payload.touch_blocks(op);
    }

    fn op_erased(&self, ir: &Ir, op: Op) {
        self.op_modified(ir, op);
    }

    fn pattern_tried(&self, _: &Ir, attempt: PatternAttempt) {
        if attempt.refusal.is_none() {
            self.recording.borrow_mut().timeline.add_pattern(attempt.pattern, attempt.op_name);
        }
    }

    fn checkpoint_opened(&self) {
        let mut recording = self.recording.borrow_mut();
        recording.payload.open_checkpoint();
        recording.timeline.open_checkpoint();
    }

    fn rolled_back(&self) {
        let mut recording = self.recording.borrow_mut();
        recording.payload.roll_back();
        recording.timeline.roll_back();
    }

    fn committed(&self) {
        let mut recording = self.recording.borrow_mut();
        recording.payload.commit();
        recording.timeline.commit();
    }
}
