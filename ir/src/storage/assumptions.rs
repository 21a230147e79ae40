//! What the user vouches for, and the text of the program does not say.

use crate::{Ir, Op, Rewriter, Trait};

/// The note on a function whose buffer arguments never overlap each other.
struct DistinctArguments;

impl Rewriter {
    /// Vouches that no two buffer arguments of a function overlap, and that no two subscripts of one
    /// name the same element, for each function that `root` is or holds now. This is `--assume-no-alias`.
    ///
    /// A function that a transform makes later is not covered, since nobody has vouched for its callers.
    pub fn assume_no_alias(&mut self, root: impl Into<Op>) {
        let is_function = |op: &Op| op.has_trait(self, Trait::FunctionLike);
        let functions: Vec<Op> = root.into().walk(self).filter(is_function).collect();
        for function in functions {
            self.leave_note(function, DistinctArguments);
        }
    }
}

impl Op {
    /// Whether [`Rewriter::assume_no_alias`] covers this function.
    pub fn has_distinct_arguments(self, ir: &Ir) -> bool {
        self.note::<DistinctArguments>(ir).is_some()
    }
}
