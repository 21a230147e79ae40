//! Gives back the memory of what a rollback has undone.
//!
//! All that was made since a checkpoint lies at the ends of the arenas, and once that is rolled back
//! nothing in the IR refers to it. So the ends can be cut off.

use super::Ir;

/// What is made after a cut is slower to reach. So undone entries stay, marked as erased, until there are
/// this many and they are a share of the whole. A run that undoes little never cuts.
const TOLERATED_ENTRIES: usize = 4096;
const TOLERATED_SHARE: usize = 8;

/// How many entries each arena stored at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    ops: usize,
    blocks: usize,
    regions: usize,
    values: usize,
    uses: usize,
    region_lists: usize,
    successor_lists: usize,
}

impl Extent {
    fn entries(self) -> usize {
        self.ops + self.blocks + self.regions + self.values + self.uses
    }
}

impl Ir {
    pub(crate) fn extent(&self) -> Extent {
        Extent {
            ops: self.ops.stored(),
            blocks: self.blocks.stored(),
            regions: self.regions.stored(),
            values: self.values.stored(),
            uses: self.operands.stored(),
            region_lists: self.region_lists.stored(),
            successor_lists: self.successor_lists.stored(),
        }
    }

    /// Frees what was made since `kept`, all of which has been undone.
    pub(crate) fn reclaim(&mut self, kept: Extent) {
        let undone = self.extent().entries() - kept.entries();
        if undone == 0 {
            return;
        }
        self.undone_entries += undone;
        if self.undone_entries <= TOLERATED_ENTRIES.max(kept.entries() / TOLERATED_SHARE) {
            return;
        }
        self.ops.free_after(kept.ops);
        self.blocks.free_after(kept.blocks);
        self.regions.free_after(kept.regions);
        self.values.free_after(kept.values);
        self.operands.free_after(kept.uses);
        self.use_links.free_after(kept.uses);
        self.region_lists.free_after(kept.region_lists);
        self.successor_lists.free_after(kept.successor_lists);

        while let Some(note) = self.notes.last_entry()
            && self.ops.get(note.key().0.index()).is_none()
        {
            note.remove();
        }
    }
}
