//! Giving an operand a local buffer of its own.

use transform_dialects::copies::{self, Promotion};
use transform_dialects::linalg::StructuredOp;
use transform_runtime::prelude::*;

use super::failures::{attempt_failed, linalg_target};

/// Makes each structured op on buffers work on local copies of those operands that are subviews.
///
/// A copy is as large as a constant bound on its subview, where there is one. Fails silenceably, and changes
/// nothing, if the op could tell a copy from the original because its operands overlap.
#[transform_op(
    name = "structured.promote",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($transformed), \
              \"false\")"
)]
pub struct Promote {
    /// The ops.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The positions of the operands to copy. The default is all of them.
    #[attr(default)]
    operands_to_promote: Vec<i64>,
    /// For each operand, whether the op works on all of its padded copy. It does only where the added
    /// iterations are known to change nothing.
    #[attr(default)]
    use_full_tile_buffers: Vec<Bool>,
    /// The same for the operands that the list does not reach.
    #[attr]
    use_full_tiles_by_default: bool,
    /// Makes each copy as large as its subview, and not as a bound on that.
    #[attr]
    use_original_subview_size: bool,
    /// Allocates on the stack.
    #[attr]
    use_alloca: bool,
    /// The memory space of the copies.
    #[attr]
    memory_space: Option<Attr>,
    /// A GPU memory space for the copies. This needs `--fallback-opt`.
    #[attr]
    mapping: Option<Vec<Attr>>,
    /// The alignment of the copies in bytes.
    #[attr]
    alignment: Option<i64>,
    /// The ops that work on the copies.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for Promote {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        if self.mapping.is_some() {
            return Err(Failure::unsupported("promotion to a GPU's memory is not native"));
        }
        let failed = attempt_failed(rw, self.op(), target.op());
        let target = linalg_target(rw, target.op())?;
        let mut promotion = Promotion::default();
        promotion.operands =
            self.operands_to_promote.iter().map(|&position| position as usize).collect();
        promotion.full_tiles = self.use_full_tile_buffers.iter().map(|&flag| flag.into()).collect();
        promotion.full_tiles.resize(target.operands(rw).len(), self.use_full_tiles_by_default);
        promotion.exact_sizes = self.use_original_subview_size;
        promotion.on_stack = self.use_alloca;
        promotion.memory_space = self.memory_space;
        promotion.alignment = self.alignment;
        copies::promote(rw, &target, &promotion).map_err(failed)
    }
}
