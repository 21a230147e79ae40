//! Which values may refer to one allocation: through views, selects, regions and branches.
//!
//! Unlike `analysis::alias`, this is about the allocation and not its elements: two disjoint slices of
//! one buffer live and die together.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use transform_dialects::analysis::alias;
use transform_dialects::interfaces::{self, Viewed};
use transform_ir::prelude::*;

/// A search that has visited this many buffers gives up.
const MAX_VISITED: usize = 256;

pub(super) fn buffers_among(ir: &Ir, values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    values.into_iter().filter(|value| value.ty(ir).is_memref()).collect()
}

/// The values on which `op` itself has `wanted`.
pub(super) fn affected(ir: &Ir, op: Op, wanted: Effect) -> Vec<Value> {
    let mut values = Vec::new();
    op.name(ir).effects(ir, op, &mut |effect, value| {
        values.extend(value.filter(|it| effect == wanted && it.ty(ir).is_memref()));
    });
    values
}

fn is_allocation(ir: &Ir, buffer: Value) -> bool {
    let op = buffer.defining_op(ir).filter(|&op| affected(ir, op, Effect::Free).is_empty());
    op.is_some_and(|op| affected(ir, op, Effect::Allocate).contains(&buffer))
}

fn is_function_argument(ir: &Ir, buffer: Value) -> bool {
    let ValueOwner::Argument(block, _) = buffer.owner(ir) else { return false };
    block.is_entry(ir)
        && block.parent_op(ir).is_some_and(|op| op.has_trait(ir, Trait::FunctionLike))
}

/// What the branches to `block` pass for its argument at `position`.
fn passed_to(ir: &Ir, block: Block, position: usize) -> Option<Vec<Value>> {
    let mut passed = Vec::new();
    for predecessor in block.predecessors(ir) {
        let branch = predecessor.last_op(ir)?;
        let ranges = branch.interface::<dyn BranchLike>(ir)?.successor_operands(ir);
        let edges = ranges.into_iter().zip(branch.successors(ir));
        for (mut range, _) in edges.filter(|(_, target)| **target == block) {
            passed.push(branch.operand(ir, range.nth(position)?));
        }
    }
    Some(passed)
}

/// The buffers one of which `buffer` is a view of, or is. `None` if nothing says where it comes from.
fn known_sources(ir: &Ir, buffer: Value) -> Option<Vec<Value>> {
    match alias::viewed(ir, buffer) {
        Some(Viewed::Global(_)) => return None,
        Some(Viewed::OneOf(sources)) => return Some(sources.into_iter().collect()),
        _ => {}
    }
    match (view_source(ir, buffer), buffer.owner(ir)) {
        (Some(source), _) => Some(vec![source]),
        (_, ValueOwner::Argument(block, position)) if !block.is_entry(ir) => {
            passed_to(ir, block, position)
        }
        _ => Some(interfaces::incoming(ir, buffer)?.iter().map(|it| it.value(ir)).collect()),
    }
}

/// The one buffer that `view` is a view of.
pub(super) fn view_source(ir: &Ir, view: Value) -> Option<Value> {
    match alias::viewed(ir, view)? {
        Viewed::Same(source)
        | Viewed::Elements(source)
        | Viewed::Storage(source)
        | Viewed::Distinct(source) => Some(source),
        _ => None,
    }
}

/// The buffer at the end of the chain of views that starts at `view`.
fn without_views(ir: &Ir, view: Value) -> Value {
    let chain = std::iter::successors(Some(view), |&view| view_source(ir, view));
    chain.take(MAX_VISITED).last().unwrap_or(view)
}

/// The buffers that `buffer` may come from, and that come from no other.
fn roots(ir: &Ir, buffer: Value) -> Option<Vec<Value>> {
    let mut roots = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![buffer];
    while let Some(buffer) = pending.pop() {
        if seen.len() > MAX_VISITED {
            return None;
        }
        if seen.insert(buffer) {
            match known_sources(ir, buffer) {
                Some(sources) => pending.extend(sources),
                None => roots.push(buffer),
            }
        }
    }
    Some(roots)
}

/// Where the allocation of one buffer comes from.
pub(super) struct Provenance {
    base: Value,
    roots: Vec<Value>,
    /// Whether each root is an allocation.
    is_fresh: bool,
    /// Whether each root is an allocation, an argument of the function or a global.
    is_known: bool,
}

impl Provenance {
    pub(super) fn of(ir: &Ir, buffer: Value) -> Self {
        let base = without_views(ir, buffer);
        let Some(roots) = roots(ir, base) else {
            return Self { base, roots: Vec::new(), is_fresh: false, is_known: false };
        };
        let is_older = |root| {
            is_function_argument(ir, root)
                || matches!(alias::viewed(ir, root), Some(Viewed::Global(_)))
        };
        let is_fresh = roots.iter().all(|&root| is_allocation(ir, root));
        let is_known = roots.iter().all(|&root| is_allocation(ir, root) || is_older(root));
        Self { base, roots, is_fresh, is_known }
    }

    /// The values that it may come from; none if they are too many to list.
    pub(super) fn roots(&self) -> &[Value] {
        &self.roots
    }

    /// Whether the function allocates it, whichever way control goes.
    pub(super) fn is_fresh(&self) -> bool {
        self.is_fresh
    }

    /// Whether it is among the allocations, arguments and globals that [`roots`](Self::roots) lists.
    pub(super) fn is_known(&self) -> bool {
        self.is_known
    }

    /// Whether the two are the same allocation; `None` if only running the program tells.
    pub(super) fn is_same_as(&self, other: &Self) -> Option<bool> {
        if self.base == other.base || self.roots.len() == 1 && self.roots == other.roots {
            return Some(true);
        }
        let share_a_root = self.roots.iter().any(|root| other.roots.contains(root));
        let are_apart = self.is_fresh && other.is_known || other.is_fresh && self.is_known;
        (are_apart && !share_a_root).then_some(false)
    }
}

/// For each buffer under one op, the values that may be made from it.
pub(super) struct Descendants {
    direct: FxHashMap<Value, Vec<Value>>,
    /// The values that have several sources.
    joins: FxHashSet<Value>,
}

impl Descendants {
    pub(super) fn of(ir: &Ir, root: Op) -> Self {
        let mut direct: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        let mut joins = FxHashSet::default();
        for op in root.walk(ir) {
            let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
            let arguments = blocks.flat_map(|block| block.arguments(ir)).copied();
            for buffer in buffers_among(ir, op.results(ir).chain(arguments)) {
                let sources = known_sources(ir, buffer).unwrap_or_else(|| {
                    if is_allocation(ir, buffer) { Vec::new() } else { all_handed_to(ir, op) }
                });
                joins.extend((sources.len() > 1).then_some(buffer));
                sources.into_iter().for_each(|it| direct.entry(it).or_default().push(buffer));
            }
        }
        Self { direct, joins }
    }

    /// `buffer`, and all that may be made from it.
    pub(super) fn including(&self, buffer: Value) -> IndexSet<Value> {
        self.search(buffer, usize::MAX).unwrap_or_default()
    }

    /// The same, unless the search passes many joins. Along a chain of them, each buffer that comes in
    /// would search all the rest.
    pub(super) fn few_including(&self, buffer: Value) -> Option<IndexSet<Value>> {
        self.search(buffer, MAX_VISITED)
    }

    fn search(&self, buffer: Value, mut joins_left: usize) -> Option<IndexSet<Value>> {
        let mut found = IndexSet::from([buffer]);
        let mut next = 0;
        while let Some(&value) = found.get_index(next) {
            joins_left = joins_left.checked_sub(usize::from(self.joins.contains(&value)))?;
            found.extend(self.direct.get(&value).into_iter().flatten());
            next += 1;
        }
        Some(found)
    }
}

/// The buffers that an op which says nothing about them may pass on: its operands, and what its regions yield.
fn all_handed_to(ir: &Ir, op: Op) -> Vec<Value> {
    if op.has_trait(ir, Trait::FunctionLike) {
        return Vec::new();
    }
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    let senders = blocks.filter_map(|block| block.last_op(ir)).chain([op]);
    buffers_among(ir, senders.flat_map(|sender| sender.operands(ir)).copied())
}

/// Whether `op` may put a buffer into memory, from where it can go anywhere.
pub(super) fn stores_a_buffer(ir: &Ir, op: Op) -> bool {
    let holds_buffers = |buffer: &Value| buffer.ty(ir).element_type().is_memref();
    affected(ir, op, Effect::Write).iter().any(holds_buffers)
}
