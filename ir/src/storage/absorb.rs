//! Moves one IR to the end of another, so that parts of a file can be read apart.

use super::*;

/// How far the ids of an absorbed IR have moved.
#[derive(Clone, Copy)]
pub(crate) struct Shift {
    ops: usize,
    blocks: usize,
    regions: usize,
    values: usize,
    uses: usize,
}

/// What can follow the IR that it belongs to into another.
pub(crate) trait Shifted {
    fn shifted(self, shift: Shift) -> Self;
}

macro_rules! shifted_ids {
    ($($id:ident by $arena:ident),*) => {$(
        impl Shifted for $id {
            #[inline]
            fn shifted(self, shift: Shift) -> Self {
                $id::from_index(self.index() + shift.$arena)
            }
        }
    )*};
}

shifted_ids!(Op by ops, Block by blocks, Region by regions, Value by values, Use by uses);

impl<T: Shifted> Shifted for Option<T> {
    #[inline]
    fn shifted(self, shift: Shift) -> Self {
        self.map(|id| id.shifted(shift))
    }
}

impl Shifted for BlockData {
    fn shifted(mut self, shift: Shift) -> Self {
        self.arguments.iter_mut().for_each(|value| *value = value.shifted(shift));
        self.branches.iter_mut().for_each(|op| *op = op.shifted(shift));
        BlockData {
            region: self.region.shifted(shift),
            prev: self.prev.shifted(shift),
            next: self.next.shifted(shift),
            first_op: self.first_op.shifted(shift),
            last_op: self.last_op.shifted(shift),
            ..self
        }
    }
}

impl Shifted for RegionData {
    fn shifted(self, shift: Shift) -> Self {
        RegionData {
            parent: self.parent.shifted(shift),
            first_block: self.first_block.shifted(shift),
            last_block: self.last_block.shifted(shift),
            ..self
        }
    }
}

impl Shifted for ValueData {
    fn shifted(mut self, shift: Shift) -> Self {
        match &mut self.definition {
            Definition::Result(op) => *op = op.shifted(shift),
            Definition::Argument { block, .. } => *block = block.shifted(shift),
            Definition::Forward => {}
        }
        ValueData { first_use: self.first_use.shifted(shift), ..self }
    }
}

impl Shifted for UseLink {
    fn shifted(self, shift: Shift) -> Self {
        UseLink {
            owner: self.owner.shifted(shift),
            prev: self.prev.shifted(shift),
            next: self.next.shifted(shift),
        }
    }
}

impl Ir {
    /// Takes over all that `other` holds. This cannot be undone, so no checkpoint may be open.
    pub(crate) fn absorb(&mut self, other: Ir) -> Shift {
        fn append<T: Shifted>(arena: &mut Arena<T>, items: Arena<T>, shift: Shift) {
            arena.append(items, |item| item.shifted(shift));
        }

        assert!(self.journal.is_none(), "IR was absorbed under a checkpoint");
        other.take_diagnostics().into_iter().for_each(|diagnostic| self.emit(diagnostic));
        let shift = Shift {
            ops: self.ops.next_index(),
            blocks: self.blocks.next_index(),
            regions: self.regions.next_index(),
            values: self.values.next_index(),
            uses: self.operands.next_index(),
        };
        let (region_lists, successor_lists) =
            (self.region_lists.next_index(), self.successor_lists.next_index());
        let moved = |span: Span, by: usize| Span::new(span.start as usize + by, span.len as usize);
        self.ops.append(other.ops, |op| OpData {
            block: op.block.shifted(shift),
            prev: op.prev.shifted(shift),
            next: op.next.shifted(shift),
            operands: moved(op.operands, shift.uses),
            results: moved(op.results, shift.values),
            regions: moved(op.regions, region_lists),
            successors: moved(op.successors, successor_lists),
            ..op
        });
        append(&mut self.blocks, other.blocks, shift);
        append(&mut self.regions, other.regions, shift);
        append(&mut self.values, other.values, shift);
        append(&mut self.operands, other.operands, shift);
        append(&mut self.use_links, other.use_links, shift);
        append(&mut self.region_lists, other.region_lists, shift);
        append(&mut self.successor_lists, other.successor_lists, shift);
        self.revision += other.revision;
        shift
    }
}
