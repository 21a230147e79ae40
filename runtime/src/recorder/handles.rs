//! What the handles of each step held, and which step ended each handle.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use transform_ir::{Op, Value};

use super::payload::PayloadHistory;
use super::source::shortened;
use crate::state::invalidation::owner_of;
use crate::{HandleKind, Item, TransformState};

/// Once the distinct contents of handles have this many items, only the first few of each are kept.
const MOST_ITEMS: usize = 1_000_000;
const FEW_ITEMS: usize = 100;
/// After a step that consumes, this many of the latest handles are checked. Older ones show as
/// invalid when they are used.
const RECENT_HANDLES: usize = 256;

/// A handle as one step saw it.
pub(super) struct Sighting {
    /// Differs each time that a value of the script is defined.
    pub handle: usize,
    pub state: HandleState,
}

pub(super) enum HandleState {
    /// An index into [`Handles::contents`].
    Holds(usize),
    /// With the serial number of the step that is the cause, if that was recorded.
    Invalid(Option<usize>),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Content {
    pub noun: &'static str,
    pub count: usize,
    /// The nodes of the ops, or of the ops that define the values.
    pub nodes: Vec<usize>,
    /// The names of the values, or the text of the params.
    pub texts: Vec<String>,
}

#[derive(Default)]
pub(super) struct Handles {
    pub contents: IndexSet<Content, FxBuildHasher>,
    item_count: usize,
    handle_count: usize,
    ids: FxHashMap<Value, usize>,
    /// The values in scope, each with the id that it had before, as in a recursive sequence.
    scope: Vec<(Value, Option<usize>)>,
    /// For each script op, the serial number of its latest step.
    pub latest_steps: FxHashMap<Op, usize>,
}

impl Handles {
    /// Forgets the script, whose ids mean nothing in another IR.
    pub fn forget_script(&mut self) {
        self.leave_scope(0);
        self.latest_steps.clear();
    }

    pub fn scope_length(&self) -> usize {
        self.scope.len()
    }

    pub fn leave_scope(&mut self, length: usize) {
        while self.scope.len() > length {
            match self.scope.pop() {
                Some((value, Some(outer))) => self.ids.insert(value, outer),
                Some((value, None)) => self.ids.remove(&value),
                None => None,
            };
        }
    }

    /// Makes `value` a new handle.
    pub fn define(&mut self, value: Value) -> usize {
        self.handle_count += 1;
        self.scope.push((value, self.ids.insert(value, self.handle_count)));
        self.handle_count
    }

    pub fn sight(
        &mut self,
        value: Value,
        state: &TransformState,
        payload: &PayloadHistory,
    ) -> Sighting {
        let handle = self.ids.get(&value).copied().unwrap_or_else(|| self.define(value));
        let Some(held) = state.payload(value) else {
            let cause = consumer(state, value).and_then(|op| self.latest_steps.get(&op).copied());
            return Sighting { handle, state: HandleState::Invalid(cause) };
        };
        let noun = match held.kind() {
            HandleKind::Op => "op",
            HandleKind::Value => "value",
            HandleKind::Param => "param",
        };
        let mut content = Content { noun, count: held.len(), nodes: Vec::new(), texts: Vec::new() };
        let kept = if self.item_count < MOST_ITEMS { held.len() } else { FEW_ITEMS };
        for item in held.items().take(kept) {
            match item {
                Item::Op(op) => content.nodes.extend(payload.node_of(op)),
                Item::Param(param) => content.texts.push(shortened(&param.to_string())),
                Item::Value(value) => {
                    if let Some(node) = owner_of(state, value).and_then(|op| payload.node_of(op)) {
                        content.nodes.push(node);
                        content.texts.push(payload.value_name(value));
                    }
                }
            }
        }
        let (index, is_new) = self.contents.insert_full(content);
        if is_new {
            self.item_count += kept.min(held.len());
        }
        Sighting { handle, state: HandleState::Holds(index) }
    }

    /// The handles that `step` has just invalidated, among them those that it consumed.
    pub fn invalidated_by(&self, step: Op, state: &TransformState) -> Vec<usize> {
        let recent = self.scope.iter().rev().take(RECENT_HANDLES).map(|&(value, _)| value);
        let ended = recent.filter(|&value| consumer(state, value) == Some(step));
        ended.map(|value| self.ids[&value]).collect()
    }
}

/// The script op that has invalidated `handle`.
fn consumer(state: &TransformState, handle: Value) -> Option<Op> {
    let table = state.table();
    Some(table.get(table.find(handle)?).notice.as_ref()?.consumer.op)
}
