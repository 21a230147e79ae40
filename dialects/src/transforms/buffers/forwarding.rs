//! Skipping the round trip of a vector through memory.
//!
//! ```text
//! transfer_write %v, %m[%i];  %r = transfer_read %m[%i]      %r is %v, if no write comes between
//! transfer_write %v, %m[%i];  transfer_write %w, %m[%i]      the first is dead, if no read comes between
//! ```
//!
//! Both search from one transfer for its twin: backwards from the read, forwards from the write. A search
//! may leave a loop or branch if nothing in there is in the way, since all of it may run between the two.

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use crate::analysis::alias;
use crate::analysis::dependence::{self, Access};
use crate::interfaces::{IndexedAccess, RegionBranch};
use crate::vector::{self, TransferRead, TransferWrite};

/// One search passes at most this many ops, which keeps the time linear in a long block.
const MAX_DISTANCE: usize = 4096;

/// The elements that a transfer moves, and their order. Equal windows are the same elements.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Window {
    base: Value,
    subscripts: Vec<Value>,
    map: AffineMap,
    vector: Type,
    mask: Option<Value>,
}

#[for_ops(TransferRead, TransferWrite)]
impl Self {
    /// The window, if the op is on a buffer and no `vector.mask` holds it.
    fn buffer_window(self, ir: &Ir) -> Option<Window> {
        let base = self.base(ir);
        (base.ty(ir).is_memref() && vector::outside_mask(ir, *self) == *self).then(|| Window {
            base,
            subscripts: self.subscripts(ir),
            map: self.permutation_map(ir),
            vector: self.vector_type(ir),
            mask: self.mask(ir),
        })
    }
}

/// The first write to `window` that is met by going from `start` with `step`, unless an access that
/// `is_obstacle` accepts may touch the window first.
fn find_twin(
    ir: &Ir,
    start: Op,
    window: &Window,
    step: fn(Op, &Ir) -> Option<Op>,
    is_obstacle: impl Fn(&Access) -> bool,
) -> Option<TransferWrite> {
    let own = dependence::accesses(ir, start, start);
    let is_in_the_way = |op: Op| {
        let mut others = dependence::accesses(ir, op, op);
        others.retain(|access| access.op != start && is_obstacle(access));
        let may_meet = |a: &Access, b: &Access| dependence::may_touch_same_element(ir, a, b);
        dependence::find_conflict(ir, &own, &others, may_meet).is_some()
    };
    let mut at = start;
    for _ in 0..MAX_DISTANCE {
        at = match step(at, ir) {
            Some(neighbour) => neighbour,
            None => {
                at.parent_region(ir)?.single_block(ir)?;
                at.parent_op(ir).filter(|it| it.interface::<dyn RegionBranch>(ir).is_some())?
            }
        };
        let write = at.cast::<TransferWrite>(ir);
        if write.is_some_and(|write| write.buffer_window(ir).as_ref() == Some(window)) {
            return write;
        }
        if is_in_the_way(at) {
            return None;
        }
    }
    None
}

fn is_clipped(ir: &Ir, transfer: &dyn IndexedAccess) -> bool {
    transfer.spans(ir).iter().any(|span| span.is_clipped)
}

/// Replaces each `vector.transfer_read` in `root` with the vector that was last written to just those
/// elements, where that is known, and erases each write that another overwrites before it can be read.
pub fn forward_transfers(rw: &mut Rewriter, root: Op) {
    let mut writes_to: FxHashMap<Window, usize> = FxHashMap::default();
    for window in root.walk(rw).filter_map(|op| op.cast::<TransferWrite>(rw)?.buffer_window(rw)) {
        *writes_to.entry(window).or_default() += 1;
    }

    rw.walk(root, |rw, op| {
        let twin = op.cast::<TransferRead>(rw).and_then(|read| {
            let window = read.buffer_window(rw).filter(|it| writes_to.contains_key(it))?;
            // Where a lane is masked off or out of bounds, the read gives its padding.
            (window.mask.is_none() && !is_clipped(rw, &read)).then_some(())?;
            // Lanes that share an element all get what the last of them wrote.
            (!alias::visibly_repeats_elements(rw, window.base)).then_some(())?;
            find_twin(rw, op, &window, Op::prev, |access| access.is_write)
        });
        if let Some(write) = twin {
            let vector = write.value_to_store(rw);
            rw.replace_op(op, &[vector]);
        }
    });

    rw.walk(root, |rw, op| {
        let window = op.cast::<TransferWrite>(rw).and_then(|write| write.buffer_window(rw));
        let Some(window) = window.filter(|it| writes_to.get(it) > Some(&1)) else { return };
        // An effect on no particular buffer may be a read of this one.
        let may_read = |access: &Access| !access.is_write || access.buffer.is_none();
        if find_twin(rw, op, &window, Op::next, may_read).is_some() {
            rw.erase_op(op);
        }
    });
}
