//! Turns the events of a run into rows.

use std::time::{Duration, Instant};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use transform_ir::text::{OutlineLine, Outliner};
use transform_ir::{Diagnostic, Ir, Op, Severity, SourceMap, Value};

use super::handles::Handles;
use super::payload::PayloadHistory;
use super::source::{Places, name_in_source};
use super::timeline::{Kind, Row, Status, Timeline};
use crate::meaning::{Culprit, Findings};
use crate::state::invalidation::owner_of;
use crate::{Effects, Failure, TransformState};

/// What the rows of one script op or pass have in common.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub name: String,
    pub text: String,
    pub place: Option<usize>,
    pub is_delegated: bool,
    /// In the order of [`Row::handles`].
    pub handles: Vec<Declaration>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Declaration {
    pub role: Role,
    pub name: String,
    pub ty: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Argument,
    Read,
    Consumed,
    Result,
}

#[derive(Default)]
pub(super) struct Recording {
    pub payload: PayloadHistory,
    pub timeline: Timeline,
    pub handles: Handles,
    pub places: Places,
    pub sites: IndexSet<Site>,
    script_sites: FxHashMap<Op, usize>,
    script_outliner: Outliner,
    /// For each running step, how many handles were in scope once it had begun.
    scopes: Vec<usize>,
    /// How long the run has taken, without the time spent here.
    elapsed: Duration,
    resumed: Option<Instant>,
}

impl Recording {
    pub fn start(&mut self, ir: &Ir, root: Op, sources: &SourceMap) {
        self.off_the_clock(|this| {
            this.forget_ir();
            this.timeline.restart();
            this.payload.start(ir, root, sources);
            let place = this.places.add(root.location(ir), sources);
            this.add_instant(Kind::Start, Site { place, ..named("Input") }, this.payload.version());
        });
    }

    pub fn finish(&mut self, ir: &Ir, diagnostics: &[Diagnostic], sources: &SourceMap) {
        self.catch_up(ir);
        if self.timeline.rows.last().is_some_and(|row| row.kind == Kind::End) {
            self.payload.clear_unless_started();
        }
        self.forget_ir();
        let messages = self.places.messages(diagnostics, sources);
        if let Some(row) = self.add_instant(Kind::End, named("Result"), self.payload.version()) {
            if messages.iter().any(|message| message.severity == Severity::Error) {
                row.status = Status::Failed;
            }
            row.messages = messages;
        }
    }

    fn forget_ir(&mut self) {
        self.timeline.abandon(0, self.payload.version(), self.elapsed);
        self.payload.stop();
        self.handles.forget_script();
        self.script_sites.clear();
        self.script_outliner = Outliner::default();
        self.scopes.clear();
    }

    /// Records the changes so far. Those that belong to no step get a row of their own.
    pub fn catch_up(&mut self, ir: &Ir) {
        let before = self.payload.version();
        self.payload.update(ir);
        if let Some(serial) = self.timeline.undone_from.take() {
            self.add_instant(Kind::Rollback(serial), named("Rolled back"), before);
        } else if self.payload.version() > before && !self.timeline.is_in_step() {
            self.add_instant(Kind::Edit, named("Other changes"), before);
        }
    }

    pub fn begin_row(&mut self, ir: &Ir, kind: Kind, name: &str) {
        self.off_the_clock(|this| this.begin_site(ir, kind, named(name)));
    }

    pub fn begin_pass(&mut self, ir: &Ir, name: &'static str, op: Op) {
        self.off_the_clock(|this| {
            let symbol = op.symbol_name(ir).map(|name| format!(" @{name}")).unwrap_or_default();
            let site = Site { text: format!("{name} on {}{symbol}", op.name(ir)), ..named(name) };
            this.begin_site(ir, Kind::Run(Culprit::Pass(name)), site);
        });
    }

    fn begin_site(&mut self, ir: &Ir, kind: Kind, site: Site) {
        self.catch_up(ir);
        let site = self.sites.insert_full(site).0;
        self.timeline.begin(kind, site, self.payload.version(), self.elapsed);
    }

    pub fn end_row(&mut self, ir: &Ir, kind: Kind, has_failed: bool) {
        self.off_the_clock(|this| {
            this.catch_up(ir);
            if let Some(row) = this.timeline.end(kind, this.payload.version(), this.elapsed) {
                row.status = if has_failed { Status::Failed } else { Status::Done };
            }
        });
    }

    pub fn begin_step(&mut self, step: Op, state: &TransformState) {
        self.off_the_clock(|this| {
            this.catch_up(state);
            let site = this.site_of(step, state);
            let arguments = arguments_before(state, step);
            if !arguments.is_empty() {
                // The parent may have run a block before, whose handles are gone.
                this.scopes.last().inspect(|&&length| this.handles.leave_scope(length));
            }
            for &argument in arguments {
                this.handles.define(argument);
            }
            let seen = arguments.iter().chain(step.operands(state));
            let handles = seen.map(|&it| this.handles.sight(it, state, &this.payload)).collect();
            let kind = Kind::Run(Culprit::Step(step));
            let row = this.timeline.begin(kind, site, this.payload.version(), this.elapsed);
            row.handles = handles;
            this.handles.latest_steps.insert(step, row.serial);
            this.scopes.push(this.handles.scope_length());
        });
    }

    pub fn end_step(&mut self, step: Op, state: &TransformState, failure: Option<&Failure>) {
        self.off_the_clock(|this| {
            this.catch_up(state);
            this.scopes.pop().inspect(|&length| this.handles.leave_scope(length));
            let kind = Kind::Run(Culprit::Step(step));
            let Some(row) = this.timeline.end(kind, this.payload.version(), this.elapsed) else {
                return;
            };
            if this.sites[row.site].handles.iter().any(|it| it.role == Role::Consumed) {
                row.invalidated = this.handles.invalidated_by(step, state);
            }
            if let Some(failure) = failure {
                row.status =
                    if failure.is_silenceable() { Status::Silenceable } else { Status::Failed };
                let diagnostics: Vec<Diagnostic> = failure.diagnostics().collect();
                row.messages = this.places.messages(&diagnostics, &state.context.sources);
            }
            for result in
                step.results(state).filter(|_| row.status != Status::Failed).collect::<Vec<_>>()
            {
                this.handles.define(result);
                row.handles.push(this.handles.sight(result, state, &this.payload));
            }
        });
    }

    pub fn blame(&mut self, findings: &Findings, sources: &SourceMap) {
        for blame in &findings.blames {
            if let Some(row) = self.timeline.find(blame.culprit, blame.occurrence) {
                row.blame.extend(self.places.messages(std::slice::from_ref(&blame.error), sources));
            }
        }
    }

    /// Adds a row that takes no time, and has the changes since the version `before`.
    fn add_instant(&mut self, kind: Kind, site: Site, before: usize) -> Option<&mut Row> {
        let site = self.sites.insert_full(site).0;
        self.timeline.begin(kind, site, before, self.elapsed);
        self.timeline.end(kind, self.payload.version(), self.elapsed)
    }

    fn site_of(&mut self, step: Op, state: &TransformState) -> usize {
        if let Some(&site) = self.script_sites.get(&step) {
            return site;
        }
        let sources = &state.context.sources;
        let mut outliner = self.name_script_values(step, state);
        let text = one_line(outliner.outline(state, step));
        let effects = Effects::of(state, step);
        let declare = |role, value: Value| Declaration {
            role,
            name: outliner.spelling(value, true).unwrap_or_default(),
            ty: value.ty(state).to_string(),
        };
        let arguments = arguments_before(state, step).iter().map(|&it| declare(Role::Argument, it));
        let operands = step.operands(state).iter().map(|&operand| {
            declare(if effects.consumes(operand) { Role::Consumed } else { Role::Read }, operand)
        });
        let results = step.results(state).map(|result| declare(Role::Result, result));
        let site = Site {
            name: step.name(state).to_string(),
            text,
            place: self.places.add(step.location(state), sources),
            is_delegated: state.always_delegates(step),
            handles: arguments.chain(operands).chain(results).collect(),
        };
        let site = self.sites.insert_full(site).0;
        self.script_sites.insert(step, site);
        site
    }

    /// Names the values of `step` as its file does, where other regions may use the same names. Those
    /// that have no name there get one that is unique in the script.
    fn name_script_values(&mut self, step: Op, state: &TransformState) -> Outliner {
        let mut outliner = Outliner::default();
        let seen = step.operands(state).iter().chain(arguments_before(state, step));
        let owners = seen.filter_map(|&value| owner_of(state, value));
        for op in std::iter::once(step).chain(owners) {
            self.script_outliner.name(state, op, |_| None);
            outliner.name(state, op, |value| {
                let is_out_of_sight =
                    |block| op != step && step.ancestor_in(state, block).is_none();
                if value.block(state).is_some_and(is_out_of_sight) {
                    return Some("%_".to_owned());
                }
                let unique = || self.script_outliner.spelling(value, false);
                name_in_source(state, value, &state.context.sources).or_else(unique)
            });
        }
        outliner
    }

    fn off_the_clock(&mut self, body: impl FnOnce(&mut Self)) {
        self.elapsed += self.resumed.map_or(Duration::ZERO, |resumed| resumed.elapsed());
        body(self);
        self.resumed = Some(Instant::now());
    }
}

fn named(name: &str) -> Site {
    Site { name: name.to_owned(), ..Site::default() }
}

/// The arguments of the block of `step`, if it is the first step there.
fn arguments_before(ir: &Ir, step: Op) -> &[Value] {
    step.block(ir).filter(|_| step.prev(ir).is_none()).map_or(&[], |block| block.arguments(ir))
}

fn one_line(outline: Vec<OutlineLine>) -> String {
    let pieces = outline.iter().map(|line| match line {
        OutlineLine::Text(text) => text.trim(),
        OutlineLine::Ops { .. } => "…",
    });
    pieces.filter(|piece| !piece.starts_with('^')).collect::<Vec<_>>().join(" ")
}
