//! The text of the payload through time, stored as changes.
//!
//! Each op is a *node*: its outline, which is its text without the ops in it, and links to the next op
//! and to the first op of each of its blocks. A *change* gives one node a new outline and new links. A
//! *version* is a number of changes, and its text is what the links reach from the document's node. So
//! erasing an op changes only the node that linked to it.
//!
//! The rewriter's listener says which ops were touched. Only those are printed again, with the ops
//! that link to them, and with their parents, whose syntax may depend on what they hold.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use transform_ir::text::{OutlineLine, Outliner};
use transform_ir::{Block, Ir, Op, SourceMap, Type, Value};

use super::source::name_in_source;

/// The node whose only block holds the root. Nothing links to it, so in a link it means no op.
const DOCUMENT: usize = 0;

type OpSet = IndexSet<Op, FxBuildHasher>;

/// An [`OutlineLine`] that names its block by number, so that ops of the same text can share it.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Line {
    Text(String),
    Ops { block: usize, indent: usize, hides_last: bool },
}

#[derive(Clone, PartialEq)]
pub(super) struct Change {
    pub node: usize,
    pub outline: usize,
    pub next: usize,
    pub firsts: SmallVec<[usize; 1]>,
}

#[derive(Default)]
pub(super) struct PayloadHistory {
    pub outlines: IndexSet<Vec<Line>, FxBuildHasher>,
    pub changes: Vec<Change>,
    node_count: usize,
    current: Current,
}

/// What belongs to the payload that is being watched.
#[derive(Default)]
struct Current {
    root: Option<Op>,
    outliner: Outliner,
    /// Erased ops stay, since a rollback may bring them back.
    nodes: FxHashMap<Op, Node>,
    types: FxHashMap<Value, Type>,
    /// Since the last update, or since the outermost open checkpoint if that is earlier.
    touches: Vec<Touch>,
    /// How many of `touches` the changes reflect.
    handled: usize,
    /// For each open checkpoint, the length of `touches`.
    checkpoints: Vec<usize>,
    /// Set by the rollback of a checkpoint that is older than the recording.
    is_out_of_touch: bool,
}

#[derive(Clone, Copy)]
struct Touch {
    op: Op,
    in_blocks: bool,
}

/// An op as it was last recorded.
struct Node {
    id: usize,
    last_change: Option<usize>,
    parent: Option<Op>,
    prev: Option<Op>,
}

/// What the listener hears.
impl PayloadHistory {
    pub fn touch(&mut self, op: Op) {
        self.current.touches.push(Touch { op, in_blocks: false });
    }

    pub fn touch_blocks(&mut self, op: Op) {
        self.current.touches.push(Touch { op, in_blocks: true });
    }

    pub fn open_checkpoint(&mut self) {
        self.current.checkpoints.push(self.current.touches.len());
    }

    /// Undoing touches the same ops as doing.
    pub fn roll_back(&mut self) {
        match self.current.checkpoints.pop() {
            Some(length) => self.current.handled = self.current.handled.min(length),
            None => self.current.is_out_of_touch = true,
        }
    }

    pub fn commit(&mut self) {
        self.current.checkpoints.pop();
    }
}

impl PayloadHistory {
    pub fn version(&self) -> usize {
        self.changes.len()
    }

    /// Makes all of `root` the text of the next version.
    pub fn start(&mut self, ir: &Ir, root: Op, sources: &SourceMap) {
        self.current = Current { root: Some(root), ..Current::default() };
        let ops: OpSet = root.walk(ir).collect();
        for &op in &ops {
            self.current.outliner.name(ir, op, |value| name_in_source(ir, value, sources));
            self.current.types.extend(values_of(ir, op).map(|value| (value, value.ty(ir))));
        }
        ops.iter().for_each(|&op| self.record(ir, op));
        self.show(Some(root));
    }

    /// Lets go of the payload, whose text stays as it is.
    pub fn stop(&mut self) {
        self.current = Current::default();
    }

    /// Makes the next version empty, unless a payload is being watched.
    pub fn clear_unless_started(&mut self) {
        if self.current.root.is_none() {
            self.show(None);
        }
    }

    /// Records the changes since the last call.
    pub fn update(&mut self, ir: &Ir) {
        let Some(root) = self.current.root else { return };
        if root.is_erased(ir) {
            self.stop();
            return self.show(None);
        }
        let stale = self.current.take_stale_ops(ir, root);
        stale.iter().for_each(|&op| self.current.outliner.name(ir, op, |_| None));
        stale.iter().for_each(|&op| self.record(ir, op));
    }

    /// The node of `op`, unless it is outside of the payload.
    pub fn node_of(&self, op: Op) -> Option<usize> {
        self.current.nodes.get(&op).map(|node| node.id)
    }

    pub fn value_name(&self, value: Value) -> String {
        self.current.outliner.spelling(value, true).unwrap_or_default()
    }

    fn show(&mut self, root: Option<Op>) {
        let lines = vec![Line::Ops { block: 0, indent: 0, hides_last: false }];
        let outline = self.outlines.insert_full(lines).0;
        let firsts = smallvec![self.link(root, None)];
        self.changes.push(Change { node: DOCUMENT, outline, next: DOCUMENT, firsts });
    }

    /// Adds a change for `op`, unless it is as it was.
    fn record(&mut self, ir: &Ir, op: Op) {
        let blocks: Vec<Block> = blocks_of(ir, op).collect();
        let numbers: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let lines = self.current.outliner.outline(ir, op).into_iter().map(|line| match line {
            OutlineLine::Text(text) => Line::Text(text),
            OutlineLine::Ops { block, indent, hides_last } => match numbers.get(&block) {
                Some(&block) => Line::Ops { block, indent, hides_last },
                // The syntax shows the region of a nested op as if it were its own.
                None => Line::Text(format!("{:indent$}...", "")),
            },
        });
        let next = op.next(ir).filter(|_| self.current.root != Some(op));
        let change = Change {
            node: self.node(op).id,
            outline: self.outlines.insert_full(lines.collect()).0,
            next: self.link(next, Some(op)),
            firsts: blocks.iter().map(|block| self.link(block.first_op(ir), None)).collect(),
        };
        self.node(op).parent = op.parent_op(ir);
        if self.node(op).last_change.is_none_or(|last| self.changes[last] != change) {
            self.node(op).last_change = Some(self.changes.len());
            self.changes.push(change);
        }
    }

    /// The link to `op`, which follows `prev`.
    fn link(&mut self, op: Option<Op>, prev: Option<Op>) -> usize {
        let Some(op) = op else { return DOCUMENT };
        let node = self.node(op);
        node.prev = prev;
        node.id
    }

    fn node(&mut self, op: Op) -> &mut Node {
        self.current.nodes.entry(op).or_insert_with(|| {
            self.node_count += 1;
            Node { id: self.node_count, last_change: None, parent: None, prev: None }
        })
    }
}

impl Current {
    /// The ops under `root` whose outline or links may have changed.
    fn take_stale_ops(&mut self, ir: &Ir, root: Op) -> OpSet {
        let is_shown = |op: Op| !op.is_erased(ir) && root.is_ancestor_of(ir, op);
        let mut changed = self.take_changed_ops(ir, root);
        // An op's text has the types of its operands.
        for index in 0..changed.len() {
            for value in Some(changed[index])
                .filter(|&op| is_shown(op))
                .into_iter()
                .flat_map(|op| values_of(ir, op))
            {
                if self.types.insert(value, value.ty(ir)).is_some_and(|old| old != value.ty(ir)) {
                    changed.extend(value.users(ir));
                }
            }
        }
        let mut neighbours = Vec::new();
        for &op in &changed {
            if is_shown(op) {
                neighbours.extend([op.parent_op(ir), op.prev(ir)]);
            }
            if let Some(node) = self.nodes.get_mut(&op) {
                // Should it come back, all that is in it is looked at again.
                neighbours.extend([node.parent.take(), node.prev]);
            }
        }
        changed.extend(neighbours.into_iter().flatten());
        changed.retain(|&op| is_shown(op));
        changed
    }

    /// The touched ops, with all that is in those that are new or have a new parent.
    fn take_changed_ops(&mut self, ir: &Ir, root: Op) -> OpSet {
        let mut touched = OpSet::default();
        let mut with_new_blocks = FxHashSet::default();
        let has_arrived =
            |op: Op| self.nodes.get(&op).is_none_or(|node| node.parent != op.parent_op(ir));
        for &Touch { op, in_blocks } in &self.touches[self.handled..] {
            touched.insert(op);
            if in_blocks && !op.is_erased(ir) && with_new_blocks.insert(op) {
                let children = blocks_of(ir, op).flat_map(|block| block.ops(ir));
                touched.extend(children.filter(|&child| has_arrived(child)));
            }
        }
        let mut changed = OpSet::default();
        if std::mem::take(&mut self.is_out_of_touch) {
            changed.extend(root.walk(ir));
        }
        for &op in &touched {
            if !op.is_erased(ir) && has_arrived(op) && !changed.contains(&op) {
                let within: Vec<Op> = op.walk_pruned(ir, |op| !changed.contains(&op)).collect();
                changed.extend(within);
            }
        }
        changed.extend(touched);

        if self.checkpoints.is_empty() {
            self.touches.clear();
        }
        self.handled = self.touches.len();
        changed
    }
}

fn blocks_of(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    op.regions(ir).flat_map(|region| region.blocks(ir))
}

fn values_of(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    op.results(ir).chain(blocks_of(ir, op).flat_map(|block| block.arguments(ir).iter().copied()))
}
