//! Taking the script out of a module.

use transform_ir::{Module, Op, Pass, PassContext, Rewriter, VerifyResult, pass};

use crate::library::WITH_NAMED_SEQUENCE;
use crate::{TransformOpDef, is_undeclared};

/// Erases the transform ops, and leaves the modules that held them.
#[pass(name = "test-transform-dialect-erase-schedule")]
struct EraseSchedule;

impl Pass for EraseSchedule {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        erase_transform_ops(rw, root);
        Ok(())
    }
}

fn erase_transform_ops(rw: &mut Rewriter, root: Op) {
    rw.walk(root, |rw, op| {
        if op != root && (TransformOpDef::of(op.name(rw)).is_some() || is_undeclared(rw, op)) {
            rw.erase_op(op);
        }
    });
}

/// `--erase-schedule`: leaves no trace of the script, not even the modules that were there for it.
pub(super) fn erase_schedule(root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
    erase_transform_ops(rw, root);
    let holders = root.walk_post(rw).filter(|op| op.attr(rw, WITH_NAMED_SEQUENCE).is_some());
    for holder in holders.collect::<Vec<_>>() {
        if holder != root
            && holder.is::<Module>(rw)
            && holder.region(rw, 0).ops(rw).next().is_none()
        {
            rw.erase_op(holder);
        } else {
            rw.remove_attr(holder, WITH_NAMED_SEQUENCE);
        }
    }
    Ok(())
}
