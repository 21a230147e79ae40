//! Tile sizes, thread counts and split points that turn out to be useless when the kernel runs.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::structured::*;
use crate::write::Writer;

pub const FAMILY: Family = Family { name: "run_time_sizes", write, least_transformed: 80 };

const SIZES: Sizes = Sizes { run_time_percent: 60, races: false };

const SPLIT_AT_RUN_TIME: Step = Step::new("split", |t| {
    let dimension = choose_loop(t)?;
    choose_run_time_size(t, "%point")?;
    Some(format!(
        "transform.structured.split %target after %point {{dimension = {dimension}}} : !op, !op"
    ))
});

const SIZED: &[Step] = &[
    Step::new("tile_using_for", |t| tile(t, SIZES)),
    Step::new("tile_using_forall", |t| tile_forall(t, SIZES, &["tile_sizes"])),
    Step::new("fuse", |t| fuse(t, SIZES)),
    SPLIT_AT_RUN_TIME,
];

const THREADS: Step = Step::new("num_threads", |t| tile_forall(t, SIZES, &["num_threads"]));

const AFTERWARDS: &[Step] =
    &[FUSE_INTO, PEEL, PEEL_FRONT, UNROLL, COALESCE, LICM, CANONICALIZE_LOOPS, CANONICALIZE];

fn write(mut w: Writer) -> Kernel {
    let (kind, sizes): (_, &[i64]) = w.random.pick(&[
        ("zero", &[0][..]),
        ("negative", &[-1, -3, -100, i64::MIN]),
        ("beyond the end", &[10, 13]),
        ("huge", &[1 << 62, i64::MAX - 2, i64::MAX]),
    ]);
    let size = w.random.pick(sizes);
    w.on_buffers = w.random.percent(25);
    w.scalar_argument("%given", "i64", &[3, size]);
    w.line("%size = arith.index_cast %given {size} : i64 to index");
    w.chain();
    let mut steps = SIZED.to_vec();
    // Whoever asks for 2^62 threads has to wait for them.
    if kind != "huge" {
        steps.push(THREADS);
    }
    w.finish(kind, Schedule::of(&steps, 1..=1).then(SIZED, 0..=1).then(AFTERWARDS, 0..=3))
}
