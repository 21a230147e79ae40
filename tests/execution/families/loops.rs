//! Loop nests over two distinct buffers, whose outcome depends on which iterations run and in which order.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::structured::FUSE_INTO;
use crate::write::{Dialect, Writer};

pub const FAMILY: Family = Family { name: "loops", write, least_transformed: 75 };

const NEST_STEPS: &[Step] = &[
    UNROLL,
    UNROLL,
    UNROLL_AND_JAM,
    PEEL,
    PEEL_FRONT,
    COALESCE,
    COALESCE,
    OUTLINE,
    PROMOTE,
    PROMOTE,
    TAKE_BRANCH,
    TAKE_BRANCH,
    TAKE_BRANCH,
    CANONICALIZE_LOOPS,
    CANONICALIZE,
];

const PARALLEL_STEPS: &[Step] = &[
    FUSE_SIBLING,
    FORALL_TO_FOR,
    FORALL_TO_PARALLEL,
    PARALLEL_TO_FOR,
    PROMOTE,
    COALESCE,
    CANONICALIZE,
];

fn write(mut w: Writer) -> Kernel {
    w.loop_arguments();
    let dialect = w.random.pick(&[Dialect::Scf, Dialect::Scf, Dialect::Affine]);
    let (kind, results, steps): (_, _, &[Step]) = match w.random.below(13) {
        0 => ("nest to jam", w.nests(dialect, 1, true, 40), &[UNROLL_AND_JAM]),
        1 => {
            ("siblings", w.nests(Dialect::Scf, 2, false, 40), &[FUSE_SIBLING, FUSE_SIBLING, UNROLL])
        }
        2 | 3 => ("parallel", w.parallel_loops(), PARALLEL_STEPS),
        4 => ("slices", w.slice_kernel(dialect), &[HOIST_SUBSETS, HOIST_SUBSETS, UNROLL]),
        5 | 6 => (
            "perfect nest",
            w.nests(dialect, 1, false, 90),
            &[COALESCE, COALESCE, UNROLL, CANONICALIZE],
        ),
        7 => ("shared output", w.shared_output_kernel(), &[FUSE_INTO, FUSE_INTO, CANONICALIZE]),
        _ => ("nest", w.nests(dialect, 1, false, 40), NEST_STEPS),
    };
    let digest = w.digest(&results);
    w.returns_value(&digest, "i64");
    w.finish(kind, Schedule::of(steps, 3..=8))
}
