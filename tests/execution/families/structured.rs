//! Chains of `linalg` ops, on tensors or on distinct buffers, with static and dynamic sizes.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::structured::*;
use crate::write::Writer;

pub const FAMILY: Family = Family { name: "structured", write, least_transformed: 70 };

const STEPS: &[Step] = &[
    TILE,
    TILE,
    TILE_FORALL,
    TILE_FORALL,
    FUSE,
    FUSE_INTO,
    FUSE_INTO,
    FUSE_INTO,
    SPLIT,
    MULTITILE,
    GENERALIZE,
    INTERCHANGE,
    SCALARIZE,
    TO_LOOPS,
    PEEL,
    UNROLL_AND_JAM,
    COALESCE,
    FUSE_SIBLING,
    UNROLL,
    HOIST_SUBSETS,
    CANONICALIZE_TILING,
    CANONICALIZE_LOOPS,
    CANONICALIZE,
];

fn write(mut w: Writer) -> Kernel {
    w.on_buffers = w.random.percent(25);
    w.scalar_argument("%three", "index", &[3]);
    w.line("%size = arith.addi %three, %three {size} : index");
    w.chain();
    let kind = if w.on_buffers { "buffers" } else { "tensors" };
    w.finish(kind, Schedule::of(STEPS, 3..=8))
}
