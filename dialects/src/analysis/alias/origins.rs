//! Following a buffer back to where its memory comes from.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use transform_ir::prelude::*;

use crate::interfaces::{self, ViewLike, Viewed};

/// A search that has visited this many buffers takes the rest to be unknown.
const MAX_VISITED: usize = 256;

/// Where the memory of a buffer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The op that defines this value allocates it.
    Allocation(Value),
    /// An argument of the function.
    Argument(Value),
    /// The global with this name.
    Global(Name),
    /// Anywhere, as for the result of a call.
    Unknown(Value),
}

/// One way back from a buffer to an origin.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Path {
    origin: Origin,
    /// The results on the way that are promised not to overlap their op's other results.
    promises: SmallVec<[Value; 1]>,
}

/// All the origins that a buffer may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origins(SmallVec<[Path; 1]>);

/// The memory that `buffer` shows, if a [`ViewLike`] op defines it.
pub fn viewed(ir: &Ir, buffer: Value) -> Option<Viewed> {
    Some(buffer.defining_op(ir)?.interface::<dyn ViewLike>(ir)?.viewed(ir, buffer))
}

/// The origin of a buffer that is no view and is not passed on, and the buffers that its op frees.
/// An op that frees one buffer and allocates another may reuse the memory.
fn root_origin(ir: &Ir, buffer: Value) -> (Origin, Vec<Value>) {
    let op = match buffer.owner(ir) {
        ValueOwner::Result(op, _) => op,
        ValueOwner::Argument(block, _) => {
            let owner = block.parent_op(ir).filter(|_| block.is_entry(ir));
            let is_argument = owner.is_some_and(|op| op.has_trait(ir, Trait::FunctionLike));
            let kind = if is_argument { Origin::Argument } else { Origin::Unknown };
            return (kind(buffer), Vec::new());
        }
    };
    let mut origin = Origin::Unknown(buffer);
    let mut freed = Vec::new();
    op.name(ir).effects(ir, op, &mut |effect, value| match effect {
        Effect::Allocate if value == Some(buffer) => origin = Origin::Allocation(buffer),
        Effect::Free => freed.extend(value),
        _ => {}
    });
    (origin, freed)
}

/// Whether the function's `argument` is marked or vouched to be the only way to its memory.
pub fn is_declared_distinct(ir: &Ir, argument: Value) -> bool {
    is_vouched_for(ir, argument) || is_marked_noalias(ir, argument)
}

/// Whether the function's `argument` has the attribute `llvm.noalias`.
pub(super) fn is_marked_noalias(ir: &Ir, argument: Value) -> bool {
    let marks = || {
        let all = interfaces::owner_of(ir, argument)?.attr(ir, "arg_attrs")?.as_array()?;
        all.get(interfaces::position_of(ir, argument))?.as_dictionary()
    };
    marks().is_some_and(|marks| marks.get("llvm.noalias").is_some())
}

/// Whether the user's assumption covers the function's `argument`.
pub(super) fn is_vouched_for(ir: &Ir, argument: Value) -> bool {
    interfaces::owner_of(ir, argument).is_some_and(|function| function.has_distinct_arguments(ir))
}

/// Whether `buffer` is made once in its function, before any run of the op that allocates `new`.
fn is_older(ir: &Ir, buffer: Value, new: Value) -> bool {
    let (Some(maker), Some(allocator)) = (buffer.defining_op(ir), new.defining_op(ir)) else {
        return false;
    };
    let Some(block) = maker.block(ir).filter(|block| block.is_entry(ir)) else { return false };
    let mut around = std::iter::once(allocator).chain(allocator.ancestors(ir));
    block.parent_op(ir).is_some_and(|op| op.has_trait(ir, Trait::FunctionLike))
        && around.any(|op| op != maker && op.block(ir) == Some(block) && maker.is_before(ir, op))
}

impl Origin {
    fn may_share(self, ir: &Ir, other: Self) -> bool {
        use Origin::{Allocation, Argument, Global, Unknown};
        match (self, other) {
            _ if self == other => true,
            (Unknown(other), Allocation(new)) | (Allocation(new), Unknown(other)) => {
                !is_older(ir, other, new)
            }
            (Unknown(_), _) | (_, Unknown(_)) => true,
            (Argument(a), Argument(b)) => {
                !(is_vouched_for(ir, a) || is_marked_noalias(ir, a) || is_marked_noalias(ir, b))
            }
            (Argument(argument), Global(_)) | (Global(_), Argument(argument)) => {
                !is_marked_noalias(ir, argument)
            }
            _ => false,
        }
    }
}

impl Path {
    fn is_promised_apart(&self, ir: &Ir, other: &Self) -> bool {
        let are_siblings = |a: Value, b: Value| a != b && a.defining_op(ir) == b.defining_op(ir);
        self.promises.iter().any(|&a| other.promises.iter().any(|&b| are_siblings(a, b)))
    }
}

impl Origins {
    /// The origins of the memref `buffer`.
    pub fn of(ir: &Ir, buffer: Value) -> Self {
        let mut paths = SmallVec::new();
        let mut visited = FxHashSet::default();
        // A promise counts only up to the first fork. Beyond it, the value may be that of another
        // iteration, about which the promise of this one says nothing.
        let mut promises = SmallVec::new();
        let mut has_forked = false;
        let mut pending: SmallVec<[Value; 2]> = smallvec![buffer];
        while let Some(buffer) = pending.pop() {
            if !visited.insert(buffer) {
                continue;
            }
            let mut reach = |origin| paths.push(Path { origin, promises: promises.clone() });
            if visited.len() > MAX_VISITED {
                reach(Origin::Unknown(buffer));
                break;
            }
            match viewed(ir, buffer) {
                Some(Viewed::Global(name)) => reach(Origin::Global(name)),
                Some(Viewed::Same(source) | Viewed::Elements(source) | Viewed::Storage(source)) => {
                    pending.push(source);
                }
                Some(Viewed::Distinct(source)) => {
                    promises.extend((!has_forked).then_some(buffer));
                    pending.push(source);
                }
                Some(Viewed::OneOf(sources)) => {
                    has_forked = true;
                    pending.extend(sources);
                }
                None => match interfaces::incoming(ir, buffer) {
                    Some(sources) => {
                        has_forked = true;
                        pending.extend(sources.iter().map(|source| source.value(ir)));
                    }
                    None => {
                        let (origin, freed) = root_origin(ir, buffer);
                        reach(origin);
                        pending.extend(freed);
                    }
                },
            }
        }
        Self(paths)
    }

    /// Each origin.
    pub fn iter(&self) -> impl Iterator<Item = Origin> {
        self.0.iter().map(|path| path.origin)
    }

    /// The origin, if there is only one.
    pub fn single(&self) -> Option<Origin> {
        self.iter().next().filter(|_| self.0.len() == 1)
    }

    /// Whether buffers of these two may lie in one allocation and overlap there.
    pub fn may_share(&self, ir: &Ir, other: &Self) -> bool {
        let may_share =
            |a: &Path, b: &Path| a.origin.may_share(ir, b.origin) && !a.is_promised_apart(ir, b);
        self.0.iter().any(|a| other.0.iter().any(|b| may_share(a, b)))
    }

    /// Whether the two have an origin in common.
    pub fn visibly_shares(&self, other: &Self) -> bool {
        self.iter().any(|own| other.iter().any(|origin| origin == own))
    }

    /// Forgets the promises made inside `scope`. One iteration's say nothing about another's buffers.
    pub fn across_iterations_of(mut self, ir: &Ir, scope: Op) -> Self {
        for path in &mut self.0 {
            path.promises.retain(|made| !scope.regions(ir).any(|region| region.defines(ir, *made)));
        }
        self
    }

    /// Whether all of the memory is allocated by ops inside `scope`.
    pub fn is_allocated_in(&self, ir: &Ir, scope: Op) -> bool {
        let is_inside = |value| scope.regions(ir).any(|region| region.defines(ir, value));
        self.iter().all(|origin| matches!(origin, Origin::Allocation(value) if is_inside(value)))
    }
}
