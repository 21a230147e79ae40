//! What a transform knows about an op, and the text of the IR cannot say.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;

use crate::{Ir, Op, Rewriter};

/// Ordered by op, so that the notes on the ops that a rollback frees are the last.
pub(super) type Notes = BTreeMap<(Op, TypeId), Box<dyn Any + Send + Sync>>;

impl Op {
    /// The note of type `T` that [`Rewriter::leave_note`] left on this op.
    pub fn note<T: Any>(self, ir: &Ir) -> Option<&T> {
        ir.notes.get(&(self, TypeId::of::<T>()))?.downcast_ref()
    }
}

impl Rewriter {
    /// Keeps a fact about `op` for later transforms, in place of any other of its type.
    ///
    /// A note is no part of the IR: it is not printed, cloned or rolled back. So it has to stay true
    /// for as long as the op exists, and the program must be right without it.
    pub fn leave_note<T: Any + Send + Sync>(&mut self, op: Op, note: T) {
        self.ir.op(op);
        self.ir.notes.insert((op, TypeId::of::<T>()), Box::new(note));
    }
}
