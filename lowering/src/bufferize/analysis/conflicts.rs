//! Whether one write to a buffer would spoil one read of it.
//!
//! A read expects what the *definitions* of its tensor wrote. It is spoiled by a write that can run
//! after such a definition and before the read:
//!
//! ```text
//! %a = fill(..)          the definition
//! %b = insert(x, %a)     the write
//! extract(%a)            the read
//! ```
//!
//! In a loop that does not hold the definition, a later write also runs before the next iteration's read.

use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::{SubsetExtraction, SubsetInsertion};
use transform_ir::prelude::*;

use super::flow::Cycle;
use super::intervals::Span;
use super::uses::Uses;
use crate::bufferize::{Relation, Repetition};

/// A write that would overwrite what `definition` left for `read`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Conflict {
    pub(super) read: Use,
    pub(super) write: Use,
    pub(super) definition: Value,
}

pub(super) struct Conflicts<'u, 'a> {
    uses: &'u Uses<'a>,
    ir: &'a Ir,
    dominance: Dominance,
}

/// Whether a buffer that `user` takes may be seen through another value afterwards.
fn passes_on(ir: &Ir, user: Op) -> bool {
    user.has_trait(ir, Trait::Terminator)
        || user.results(ir).any(|it| it.ty(ir).is_memref() || it.ty(ir).is_tensor())
}

/// The block of `op`, and those around it.
fn blocks_around(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    std::iter::once(op).chain(op.ancestors(ir)).filter_map(|it| it.block(ir))
}

impl<'u, 'a> Conflicts<'u, 'a> {
    pub(super) fn new(uses: &'u Uses<'a>) -> Self {
        Self { uses, ir: uses.cx.ir, dominance: Dominance::new() }
    }

    /// The ops around `op`, innermost first, that do not hold `definition`.
    fn entered_since(&self, op: Op, definition: Value) -> impl Iterator<Item = Op> {
        let ir = self.ir;
        op.ancestors(ir)
            .take_while(move |it| !it.regions(ir).any(|own| own.defines(ir, definition)))
    }

    /// The positions at which a write could spoil `read`; `None` if it reads nothing that is defined.
    pub(super) fn exposure(&self, read: Use) -> Option<Span> {
        let ir = self.ir;
        let reader = read.owner(ir);
        let later_readers: Vec<Op> = match self.uses.usage(read).exposed_as {
            None => Vec::new(),
            Some(buffer) if buffer.users(ir).any(|user| passes_on(ir, user)) => {
                reader.ancestors(ir).collect()
            }
            Some(buffer) => buffer.users(ir).collect(),
        };
        let exposure_to = |definition: Value| {
            let spans = later_readers.iter().map(|&op| self.exposure_of(op, definition));
            spans.fold(self.exposure_of(reader, definition), Span::join)
        };
        self.uses.definitions(read.value(ir)).into_iter().map(exposure_to).reduce(Span::join)
    }

    /// The positions of the ops that can run after `definition` and before `reader` sees it.
    fn exposure_of(&self, reader: Op, definition: Value) -> Span {
        let ir = self.ir;
        let first = match definition.owner(ir) {
            ValueOwner::Result(op, _) => op,
            ValueOwner::Argument(block, _) => block.first_op(ir).unwrap_or(reader),
        };
        let first = self.uses.span(first).first;
        let own = self.uses.span(reader).join(Span { first, last: first });
        let loops = self.entered_since(reader, definition);
        let loops = loops.filter(|&op| self.uses.repetition(op) != Repetition::Once);
        let cycles =
            self.cycles_since(reader, definition).flat_map(|cycle| self.uses.flow.ends(ir, cycle));
        loops.chain(cycles).fold(own, |span, op| span.join(self.uses.span(op)))
    }

    /// For each region around `op`, the widest cycle on which it can run again and see the same `definition`.
    fn cycles_since(&self, op: Op, definition: Value) -> impl Iterator<Item = &Cycle> {
        let ir = self.ir;
        let enclosing = std::iter::once(op).chain(self.entered_since(op, definition));
        let widest = move |op: Op| {
            self.uses.flow.cycles_avoiding(op.block(ir)?, definition.block(ir)).last()
        };
        enclosing.take_while(|_| self.uses.flow.has_cycles()).filter_map(widest)
    }

    /// Whether several threads would make `write` to a buffer that was there before they started.
    pub(super) fn is_racy(&self, write: Use) -> bool {
        let is_shared = |&origin: &Value| {
            let mut loops = self.entered_since(write.owner(self.ir), origin);
            loops.any(|op| self.uses.repetition(op) == Repetition::Parallel)
        };
        self.uses.origins(write.value(self.ir)).iter().any(is_shared)
    }

    /// Whether `first` has finished whenever `second` starts, leaving loops aside.
    fn happens_before(&self, first: Op, second: Op) -> bool {
        let ir = self.ir;
        let outside = std::iter::once(first).chain(first.ancestors(ir));
        let mut outside = outside.take_while(|&op| op != second && !op.is_ancestor_of(ir, second));
        // The writes of a `forall` stand in a graph region, and yet they are made in order.
        outside.any(|op| match op.block(ir) == second.block(ir) {
            true => op.is_before(ir, second),
            false => self.dominance.properly_dominates(ir, op, second),
        })
    }

    /// Whether nothing sees the buffer through `read` any more once `writer` starts.
    fn ends_before(&self, read: Use, writer: Op) -> bool {
        let ir = self.ir;
        let is_done_with = |buffer: Value| {
            buffer.users(ir).all(|user| {
                !passes_on(ir, user)
                    && self.happens_before(user, writer)
                    && !self.may_repeat_around(user, writer, buffer)
            })
        };
        self.happens_before(read.owner(ir), writer)
            && self.uses.usage(read).exposed_as.is_none_or(is_done_with)
    }

    /// Whether `writer` can run between two runs of `reader` that see the same `definition`.
    fn may_repeat_around(&self, reader: Op, writer: Op, definition: Value) -> bool {
        let ir = self.ir;
        let is_loop_around_both = |op: Op| {
            self.uses.repetition(op) != Repetition::Once
                && op.is_ancestor_of(ir, writer)
                && op != writer
        };
        let flow = &self.uses.flow;
        let mut cycles = self.cycles_since(reader, definition);
        self.entered_since(reader, definition).any(is_loop_around_both)
            || cycles.any(|cycle| blocks_around(ir, writer).any(|it| flow.is_on(it, cycle)))
    }

    /// Whether the two stand in different branches of one op.
    fn are_exclusive(&self, a: Op, b: Op) -> bool {
        let ir = self.ir;
        let Some(fork) = a.ancestors(ir).find(|it| *it != b && it.is_ancestor_of(ir, b)) else {
            return false;
        };
        let is_split = |region: Region| region.contains(ir, a) != region.contains(ir, b);
        self.uses.repetition(fork) == Repetition::Once && fork.regions(ir).any(is_split)
    }

    /// Whether the op reads each element just before it overwrites that element of the same buffer.
    fn is_elementwise_update(&self, read: Use, write: Use) -> bool {
        let ir = self.ir;
        let comes_from = |later: Use, earlier: Use| {
            let keeps_positions = |source: Use, relation: &Relation| {
                matches!(relation, Relation::Same) && self.keeps_shape(source)
            };
            let ends = self.uses.trace_back(later, keeps_positions, |it| it == earlier.value(ir));
            ends.iter().all(|&(_, is_goal)| is_goal)
        };
        self.uses.interface(read.owner(ir)).is_some_and(|op| op.is_elementwise(ir, read, write))
            && (comes_from(read, write) || comes_from(write, read))
    }

    fn keeps_shape(&self, source: Use) -> bool {
        let ir = self.ir;
        let ty = source.value(ir).ty(ir);
        source.owner(ir).has_trait(ir, Trait::CastLike)
            || self.uses.usage(source).aliases.iter().all(|alias| alias.value.ty(ir) == ty)
    }

    /// Whether all that `operand` may hold is the very slice that `insertion` replaces.
    fn is_within_slice(&self, operand: Use, insertion: &dyn SubsetInsertion) -> bool {
        let ir = self.ir;
        let container = insertion.container(ir).value(ir);
        let slice = insertion.subset(ir);
        let is_that_slice = |value: Value| {
            let op = value.defining_op(ir).and_then(|op| op.interface::<dyn SubsetExtraction>(ir));
            op.is_some_and(|op| {
                op.container(ir).value(ir) == container
                    && bounds::are_same_slice(ir, &op.subset(ir), &slice)
            })
        };
        let ends = self.uses.trace_back(operand, |_, _| true, is_that_slice);
        !ends.is_empty() && ends.iter().all(|&(_, is_goal)| is_goal)
    }

    /// Whether the two belong to the idiom "take a slice, update it, put it back", which works in place.
    fn is_slice_update(&self, read: Use, write: Use, runs_once: bool) -> bool {
        let ir = self.ir;
        let insertion_at = |operand: Use| {
            let insertion = operand.owner(ir).interface::<dyn SubsetInsertion>(ir);
            insertion.filter(|insertion| insertion.container(ir) == operand)
        };
        // The insertion keeps only what lies outside the slice. Another iteration may have another slice.
        let spares_the_rest =
            runs_once && insertion_at(read).is_some_and(|it| self.is_within_slice(write, &*it));
        // The insertion writes what is there already.
        spares_the_rest
            || insertion_at(write).is_some_and(|insertion| {
                let inserted = insertion.inserted(ir);
                read.value(ir) == inserted.value(ir) && self.is_within_slice(inserted, &*insertion)
            })
    }

    /// Whether `write` can land between `definition` and a later read.
    fn may_overwrite(&self, write: Use, definition: Value) -> bool {
        let ir = self.ir;
        let writer = write.owner(ir);
        let comes_after = match definition.owner(ir) {
            ValueOwner::Result(op, _) => {
                !self.happens_before(writer, op) && (op == writer || !op.is_ancestor_of(ir, writer))
            }
            ValueOwner::Argument(block, _) => blocks_around(ir, writer).any(|own| {
                own.region(ir) == block.region(ir) && self.dominance.block_dominates(ir, block, own)
            }),
        };
        let is_the_definition =
            matches!(&self.uses.usage(write).aliases[..], [only] if only.value == definition);
        comes_after && !is_the_definition
    }

    /// The conflict between two uses of one buffer, if there is one.
    pub(super) fn between(&self, read: Use, write: Use) -> Option<Conflict> {
        let ir = self.ir;
        let reader = read.owner(ir);
        let writer = write.owner(ir);
        let definitions = self.uses.definitions(read.value(ir));
        let definition = definitions.iter().copied().find(|&it| self.may_overwrite(write, it))?;
        let runs_once = !definitions.iter().any(|&it| self.may_repeat_around(reader, writer, it));
        let is_harmless = runs_once
            && (read == write
                || self.ends_before(read, writer)
                || self.are_exclusive(reader, writer)
                || reader == writer && self.is_elementwise_update(read, write));
        (!is_harmless && !self.is_slice_update(read, write, runs_once)).then_some(Conflict {
            read,
            write,
            definition,
        })
    }
}
