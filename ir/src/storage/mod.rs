//! Arenas that hold ops, blocks, regions and values, and the ids that name them.
//!
//! Ids are never reused. Erasing marks an entry; a rollback marks what it undoes, or frees it.

mod absorb;
mod arena;
mod assumptions;
mod block;
mod ids;
mod journal;
mod links;
mod notes;
mod op;
mod order;
mod reclaim;
mod region;
mod symbols;
mod value;
mod walk;

use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

pub(crate) use absorb::Shifted;
use arena::Arena;
pub use block::Ops;
pub use ids::{Block, Op, Region, Use, Value};
pub(crate) use journal::Change;
pub(crate) use reclaim::Extent;
pub use region::Regions;
pub use value::{ValueOwner, Values};

use crate::limits::RunLimits;
use crate::{Diagnostic, Dictionary, Location, OpName, Resources, Type};

/// All the IR of one run. Read it through the methods of [`Op`], [`Block`], [`Region`] and [`Value`];
/// change it through a [`Rewriter`](crate::Rewriter).
#[derive(Default)]
pub struct Ir {
    pub(crate) ops: Arena<OpData>,
    pub(crate) blocks: Arena<BlockData>,
    pub(crate) regions: Arena<RegionData>,
    pub(crate) values: Arena<ValueData>,
    /// Indexed by [`Use`], like `use_links`; kept apart so that an op's operands are a slice.
    pub(crate) operands: Arena<Value>,
    pub(crate) use_links: Arena<UseLink>,
    pub(crate) region_lists: Arena<Region>,
    pub(crate) successor_lists: Arena<Block>,
    /// The changes since the outermost open checkpoint, if there is one.
    pub(crate) journal: Option<Vec<Change>>,
    /// Counts the changes, undoing ones included.
    pub(crate) revision: u64,
    /// The op that was last found valid by the parser or after a pass, and the revision then.
    pub(crate) verified: Option<(Op, u64)>,
    pub(crate) resources: Resources,
    pub(crate) limits: RunLimits,
    /// The undeclared ops that another tool has vouched for.
    pub(crate) admitted: rustc_hash::FxHashSet<OpName>,
    /// How many entries of the arenas all rollbacks so far have undone.
    undone_entries: usize,
    notes: notes::Notes,
    symbols: symbols::SymbolCache,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

/// A run of entries in one of the arenas.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, len: usize) -> Self {
        let end = ids::narrow(start + len);
        Span { start: end - len as u32, len: len as u32 }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

pub(crate) struct OpData {
    pub name: OpName,
    pub properties: Dictionary,
    pub discardable: Dictionary,
    pub location: Location,
    pub block: Option<Block>,
    pub prev: Option<Op>,
    pub next: Option<Op>,
    /// Grows along the block, with gaps.
    pub order: u64,
    pub operands: Span,
    pub results: Span,
    pub regions: Span,
    pub successors: Span,
    pub erased: bool,
    pub frozen: bool,
}

#[derive(Default)]
pub(crate) struct BlockData {
    pub region: Option<Region>,
    pub prev: Option<Block>,
    pub next: Option<Block>,
    pub first_op: Option<Op>,
    pub last_op: Option<Op>,
    pub erased: bool,
    pub arguments: SmallVec<[Value; 4]>,
    /// The ops that branch here, once per edge.
    pub branches: SmallVec<[Op; 4]>,
}

#[derive(Default)]
pub(crate) struct RegionData {
    pub parent: Option<Op>,
    pub first_block: Option<Block>,
    pub last_block: Option<Block>,
    pub erased: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Result(Op),
    Argument {
        block: Block,
        index: u32,
        location: Location,
    },
    /// Stands for a name that the parser has seen used but not yet defined.
    Forward,
}

pub(crate) struct ValueData {
    pub ty: Type,
    pub definition: Definition,
    pub first_use: Option<Use>,
    pub erased: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct UseLink {
    pub owner: Op,
    pub prev: Option<Use>,
    pub next: Option<Use>,
}

#[cold]
#[inline(never)]
fn stale(what: std::fmt::Arguments) -> ! {
    panic!("{what} was used after it had been erased or rolled back")
}

/// Declares the accessors that refuse stale ids. All but the usual case is one call, out of line.
macro_rules! checked_accessors {
    ($($name:ident($id:ty) -> $data:ty, in $arena:ident, else $describe:expr;)*) => {$(
        #[inline]
        pub(crate) fn $name(&self, id: $id) -> &$data {
            #[cold]
            #[inline(never)]
            fn in_tail_or_stale(ir: &Ir, id: $id) -> &$data {
                let describe: fn(Option<&$data>) -> String = $describe;
                match ir.$arena.get(id.index()) {
                    Some(data) if !data.erased => data,
                    erased => stale(format_args!("{}", describe(erased))),
                }
            }

            match self.$arena.get_in_head(id.index()) {
                Some(data) if !data.erased => data,
                _ => in_tail_or_stale(self, id),
            }
        }
    )*};
}

impl Ir {
    checked_accessors! {
        op(Op) -> OpData, in ops, else |op| op.map_or("an op".into(), |op| format!("a '{}' op", op.name));
        block(Block) -> BlockData, in blocks, else |_| "a block".into();
        region(Region) -> RegionData, in regions, else |_| "a region".into();
        value(Value) -> ValueData, in values, else |_| "a value".into();
    }

    /// One more than the largest [`Op::index`] so far: the number of ops that were ever made.
    pub fn op_capacity(&self) -> usize {
        self.ops.next_index()
    }

    /// One more than the largest [`Op::slot`]: the size of a dense side table.
    pub fn op_slots(&self) -> usize {
        self.ops.stored()
    }

    /// The limits on what runs on this IR.
    pub fn limits(&self) -> RunLimits {
        self.limits
    }

    /// The resource sections of the files that were read.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// Queues a diagnostic that does not stop the run, such as a remark.
    pub fn emit(&self, diagnostic: Diagnostic) {
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner).push(diagnostic);
    }

    /// Takes the queued diagnostics, oldest first.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Makes room for the IR of a source text, so that the arenas are not copied as they grow.
    pub(crate) fn reserve_for_text(&mut self, bytes: usize) {
        let ops = bytes / 24;
        self.blocks.reserve(ops / 4);
        self.regions.reserve(ops / 4);
        self.region_lists.reserve(ops / 4);
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.operands.reserve(2 * ops);
        self.use_links.reserve(2 * ops);
    }
}
