//! Checkpoints over the undo journal.

use super::{Cursor, Rewriter};
use crate::storage::Extent;

/// A state of the IR to which the rewriter can return.
#[derive(Debug)]
#[must_use = "pass a checkpoint to `rollback` or `commit`; changes are journalled until then"]
pub struct Checkpoint {
    serial: u64,
}

pub(super) struct OpenCheckpoint {
    serial: u64,
    journal_length: usize,
    extent: Extent,
    cursor: Cursor,
}

impl Rewriter {
    /// Starts recording, so that all changes from here on can be undone. Checkpoints nest.
    ///
    /// ```
    /// use transform_ir::{Attr, ParseOptions, Rewriter, parse_source};
    ///
    /// let mut rewriter = Rewriter::new();
    /// let module = parse_source(&mut rewriter, "module {}", "input.mlir", ParseOptions::default())?;
    /// let checkpoint = rewriter.checkpoint();
    /// rewriter.set_attr(module, "my.tried", Attr::unit());
    /// rewriter.rollback(checkpoint);
    /// assert_eq!(module.attr(&rewriter, "my.tried"), None);
    /// # Ok::<(), transform_ir::Diagnostic>(())
    /// ```
    pub fn checkpoint(&mut self) -> Checkpoint {
        let journal_length = self.ir.journal.get_or_insert_default().len();
        self.checkpoints_made += 1;
        let serial = self.checkpoints_made;
        let (extent, cursor) = (self.ir.extent(), self.cursor);
        self.checkpoints.push(OpenCheckpoint { serial, journal_length, extent, cursor });
        self.notify(|listener, _| listener.checkpoint_opened());
        Checkpoint { serial }
    }

    /// Undoes every change since `checkpoint`, in time proportional to their number, and closes it
    /// along with any that were opened after it. Ids made in between become stale, and the memory of
    /// what they named is used again.
    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        self.close(checkpoint, |rewriter, open| {
            rewriter.ir.undo_to(open.journal_length);
            rewriter.ir.reclaim(open.extent);
            rewriter.cursor = open.cursor;
            rewriter.notify(|listener, _| listener.rolled_back());
        });
    }

    /// Keeps the changes since `checkpoint`, and closes it along with any that were opened after it.
    /// An enclosing checkpoint can still undo them.
    pub fn commit(&mut self, checkpoint: Checkpoint) {
        self.close(checkpoint, |rewriter, _| rewriter.notify(|listener, _| listener.committed()));
    }

    /// Runs `attempt`, and undoes what it did if it fails.
    pub fn try_or_rollback<T, E>(
        &mut self,
        attempt: impl FnOnce(&mut Rewriter) -> Result<T, E>,
    ) -> Result<T, E> {
        let checkpoint = self.checkpoint();
        let outcome = attempt(self);
        if outcome.is_ok() {
            self.commit(checkpoint)
        } else {
            self.rollback(checkpoint)
        }
        outcome
    }

    fn close(&mut self, checkpoint: Checkpoint, finish: impl Fn(&mut Rewriter, OpenCheckpoint)) {
        assert!(
            self.checkpoints.iter().rev().any(|open| open.serial == checkpoint.serial),
            "a checkpoint was used after an enclosing one had been closed"
        );
        while let Some(open) = self.checkpoints.pop_if(|open| open.serial >= checkpoint.serial) {
            finish(self, open);
        }
        if self.checkpoints.is_empty() {
            self.ir.journal = None;
        }
    }
}
