//! What is known of the tensors of one unit before anything is decided.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use transform_dialects::interfaces::{self, RegionBranch};
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::flow::Flow;
use super::id_map::IdMap;
use super::intervals::Span;
use crate::bufferize::interface::bufferizable;
use crate::bufferize::{Bufferizable, Context, Relation, Repetition, Unit, Usage};

/// A value with more origins than this counts as its own. The ops that join them read what they join,
/// so no conflict is lost.
const MAX_ORIGINS: usize = 16;

pub(super) struct Uses<'a> {
    pub(super) cx: Context<'a>,
    /// The ops with a tensor among their operands or results, each after the ops inside it.
    pub(super) ops: Vec<Op>,
    /// For each op, the positions that it and the ops inside it take in the order of the flow.
    spans: IdMap<Op, Span>,
    pub(super) flow: Flow,
    usages: IdMap<Use, Usage>,
    /// For each value, the operands that it may share a buffer with.
    sources: IdMap<Value, SmallVec<[Use; 1]>>,
    read_values: IdMap<Value, ()>,
    origins: RefCell<IdMap<Value, Rc<[Value]>>>,
}

/// Numbers the ops of `in_order`, in which each stands before those inside it.
fn spans_of(ir: &Ir, in_order: &[Op]) -> IdMap<Op, Span> {
    let mut spans = IdMap::<Op, Span>::default();
    for (position, &op) in in_order.iter().enumerate().rev() {
        let inner = op.regions(ir).flat_map(|region| region.ops(ir));
        let last = inner.filter_map(|it| spans.get(it)).map(|span| span.last).max();
        spans.insert(op, Span { first: position, last: last.unwrap_or(position) });
    }
    spans
}

impl<'a> Uses<'a> {
    pub(super) fn of(cx: Context<'a>, unit: Unit) -> Result<Self, Refusal> {
        let in_order: Vec<Op> = unit.ops(cx.ir).collect();
        let has_branches = in_order.iter().any(|op| !op.successors(&cx).is_empty());
        let spans = spans_of(&cx, &in_order);
        let (ops, flow, usages, sources, read_values, origins) = Default::default();
        let mut uses = Self { cx, ops, spans, flow, usages, sources, read_values, origins };
        let is_tensor = |value: Value| value.ty(&cx).is_tensor();
        let has_tensor =
            |op: &Op| op.operands(&cx).iter().copied().chain(op.results(&cx)).any(is_tensor);
        uses.ops = in_order.into_iter().filter(has_tensor).collect();
        let spans = &uses.spans;
        uses.ops.sort_by_cached_key(|&op| {
            spans.get(op).map(|it| (it.last, std::cmp::Reverse(it.first)))
        });
        if has_branches && !uses.ops.is_empty() {
            let (flow, in_order) = Flow::of(&cx, unit)?;
            uses.flow = flow;
            uses.spans = spans_of(&cx, &in_order);
        }
        uses.ask_ops();
        uses.find_read_values();
        Ok(uses)
    }

    pub(super) fn interface(&self, op: Op) -> Option<Box<dyn Bufferizable>> {
        bufferizable(&self.cx, self.cx.options, op).filter(|_| self.spans.get(op).is_some())
    }

    pub(super) fn tensor_operands(&self, op: Op) -> impl Iterator<Item = Use> + use<'a> {
        let ir = self.cx.ir;
        let all = (0..op.operands(ir).len()).map(move |position| op.operand_use(ir, position));
        all.filter(move |operand| operand.value(ir).ty(ir).is_tensor())
    }

    fn ask_ops(&mut self) {
        for op in self.ops.clone() {
            let interface = self.interface(op);
            for operand in self.tensor_operands(op) {
                let usage = match &interface {
                    Some(interface) => interface.usage(&self.cx, operand),
                    None => Usage::unknown(&self.cx, op),
                };
                for alias in &usage.aliases {
                    self.sources.get_or_insert_with(alias.value, SmallVec::new).push(operand);
                }
                self.usages.insert(operand, usage);
            }
        }
    }

    /// A value is read if an op reads it, or reads a view of it.
    fn find_read_values(&mut self) {
        let mut conditional: FxHashMap<Value, Vec<Use>> = FxHashMap::default();
        let mut pending = Vec::new();
        for operand in self.ops.iter().flat_map(|&op| self.tensor_operands(op)) {
            let usage = self.usage(operand);
            if usage.reads {
                pending.push(operand.value(&self.cx));
            } else if let Some(condition) = usage.reads_with {
                conditional.entry(condition).or_default().push(operand);
            }
        }
        while let Some(value) = pending.pop() {
            if !self.read_values.insert(value, ()) {
                continue;
            }
            for operand in conditional.remove(&value).unwrap_or_default() {
                self.usages.get_or_insert_with(operand, Usage::default).reads = true;
                pending.push(operand.value(&self.cx));
            }
            let views = self.sources(value).iter().filter(|&&source| !self.usage(source).writes);
            pending.extend(views.map(|source| source.value(&self.cx)));
        }
    }

    /// What the owner of `operand`, a tensor operand inside the unit, does with it.
    pub(super) fn usage(&self, operand: Use) -> &Usage {
        self.usages.get(operand).expect("the operand is inside the unit")
    }

    pub(super) fn sources(&self, value: Value) -> &[Use] {
        self.sources.get(value).map_or(&[], SmallVec::as_slice)
    }

    pub(super) fn is_read(&self, value: Value) -> bool {
        self.read_values.get(value).is_some()
    }

    /// Whether the contents of `operand` matter: to its op, or to a reader of the view that it takes.
    pub(super) fn is_reading(&self, operand: Use) -> bool {
        self.usages.get(operand).is_some_and(|usage| {
            usage.reads || !usage.writes && usage.aliases.iter().any(|it| self.is_read(it.value))
        })
    }

    pub(super) fn is_writable(&self, value: Value) -> bool {
        let owner = interfaces::owner_of(&self.cx, value).and_then(|op| self.interface(op));
        owner.is_some_and(|owner| owner.is_writable(&self.cx, value))
    }

    pub(super) fn span(&self, op: Op) -> Span {
        self.spans.get(op).copied().unwrap_or(Span { first: 0, last: self.spans.len() })
    }

    pub(super) fn repetition(&self, op: Op) -> Repetition {
        let ir = self.cx.ir;
        if let Some(interface) = op.interface::<dyn Bufferizable>(ir) {
            return interface.repetition(ir);
        }
        let name = op.name(ir);
        let is_branch = name.implements::<dyn RegionBranch>() && !name.implements::<dyn LoopLike>();
        let runs_once = is_branch || op.has_trait(ir, Trait::IsolatedFromAbove);
        if runs_once { Repetition::Once } else { Repetition::Sequential }
    }

    /// The values whose making last wrote what `value` holds, or left it undefined.
    pub(super) fn origins(&self, value: Value) -> Rc<[Value]> {
        if let Some(known) = self.origins.borrow().get(value) {
            return known.clone();
        }
        // The ops of a graph region may be views of each other.
        self.origins.borrow_mut().insert(value, Rc::new([value]));
        let found = with_stack(|| self.earlier_origins(value)).unwrap_or_else(|| Rc::new([value]));
        self.origins.borrow_mut().insert(value, found.clone());
        found
    }

    /// The origins of what `value` is a view of; `None` if its own op writes it.
    fn earlier_origins(&self, value: Value) -> Option<Rc<[Value]>> {
        let ir = self.cx.ir;
        let op = value.defining_op(ir)?;
        let sources = self.sources(value);
        if sources.is_empty() || sources.iter().any(|&source| self.usage(source).writes) {
            return None;
        }
        let mut all: Vec<Value> = Vec::new();
        for origin in sources.iter().flat_map(|source| self.origins(source.value(ir)).to_vec()) {
            if op.regions(ir).any(|region| region.defines(ir, origin)) && self.has_contents(origin)
            {
                return None;
            }
            if !all.contains(&origin) {
                all.push(origin);
            }
        }
        (all.len() <= MAX_ORIGINS).then(|| all.into())
    }

    fn has_contents(&self, origin: Value) -> bool {
        let op = origin.defining_op(&self.cx).and_then(|op| self.interface(op));
        op.is_none_or(|op| op.has_contents(&self.cx))
    }

    /// The [origins](Self::origins) that wrote something. None means that the contents are undefined.
    pub(super) fn definitions(&self, value: Value) -> Vec<Value> {
        self.origins(value).iter().copied().filter(|&it| self.has_contents(it)).collect()
    }

    /// Walks from `start` to the operands that each value comes from, as far as `follow` allows, and stops at
    /// the values that `is_goal`. Returns the operands at which it ended, and whether each holds a goal.
    pub(super) fn trace_back(
        &self,
        start: Use,
        follow: impl Fn(Use, &Relation) -> bool,
        is_goal: impl Fn(Value) -> bool,
    ) -> Vec<(Use, bool)> {
        /// Keeps one question from costing as much as the whole function.
        const MAX_STEPS: usize = 512;
        let mut ends = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![start];
        while let Some(operand) = pending.pop() {
            let value = operand.value(&self.cx);
            if is_goal(value) {
                ends.push((operand, true));
                continue;
            }
            if !seen.insert(value) {
                continue;
            }
            let sources = self.sources(value);
            let is_followed = |&&source: &&Use| {
                let mut aliases = self.usage(source).aliases.iter();
                aliases.any(|alias| alias.value == value && follow(source, &alias.relation))
            };
            let count = pending.len();
            pending.extend(sources.iter().filter(is_followed).filter(|_| seen.len() <= MAX_STEPS));
            if sources.is_empty() || pending.len() - count < sources.len() {
                ends.push((operand, false));
            }
        }
        ends
    }
}
