//! Reductions whose outcome depends on the order of their iterations, and sums to compare them with.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::structured::*;
use crate::write::{Access, Writer, define};

pub const FAMILY: Family = Family { name: "ordered_reductions", write, least_transformed: 55 };

const RACING: Sizes = Sizes { run_time_percent: 0, races: true };

const STEPS: &[Step] = &[
    TILE,
    TILE,
    Step::new("tile_using_forall", |t| tile_forall(t, RACING, &["tile_sizes", "num_threads"]))
        .inviting_fusion(),
    Step::new("fuse", |t| fuse(t, RACING)),
    FUSE_INTO,
    INTERCHANGE,
    INTERCHANGE,
    SPLIT,
    SPLIT,
    MULTITILE,
    SCALARIZE,
    TO_LOOPS,
    UNROLL_AND_JAM,
    FUSE_SIBLING,
    CANONICALIZE,
];

/// Gets an element, a digest of its position and the outputs so far, and returns the next outputs.
type Body = fn(&mut Writer, &str, &str, &[String]) -> Vec<String>;

/// Each kind with its number of outputs.
const KINDS: &[(&str, usize, Body)] = &[
    ("first maximum", 2, |w, x, position, outs| {
        let is_greater = define!(w, "arith.cmpi sgt, {x}, {} : i64", outs[0]);
        let keep = |(new, old)| define!(w, "arith.select {is_greater}, {new}, {old} : i64");
        [x, position].into_iter().zip(outs).map(keep).collect()
    }),
    ("Horner's rule", 1, |w, x, _, outs| vec![w.mix(&outs[0], x)]),
    ("last element", 1, |_, x, _, _| vec![x.into()]),
    ("alternating sum", 1, |w, x, _, outs| vec![define!(w, "arith.subi {x}, {} : i64", outs[0])]),
    ("two combiners", 1, |w, x, _, outs| {
        let zero = w.constant(0, "i64");
        let sum = define!(w, "arith.addi {}, {x} : i64", outs[0]);
        vec![define!(w, "arith.maxsi {sum}, {zero} : i64")]
    }),
    ("sum of running sums", 2, |w, x, _, outs| {
        let sum = define!(w, "arith.addi {}, {x} : i64", outs[0]);
        let total = define!(w, "arith.addi {}, {sum} : i64", outs[1]);
        vec![sum, total]
    }),
    ("any order", 1, |w, x, position, outs| {
        let term = w.mix(position, x);
        let combiner = w.combiner();
        vec![define!(w, "arith.{combiner} {}, {term} : i64", outs[0])]
    }),
];

fn write(mut w: Writer) -> Kernel {
    let (kind, outputs, body) = w.random.pick(KINDS);
    w.on_buffers = w.random.percent(30);
    w.any_combiner = true;
    w.spread = Some(3);
    let sizes = Vec::from_iter((0..w.random.between(2, 3)).map(|_| w.random.between(2, 7)));
    let shape = Vec::from_iter(sizes.into_iter().map(|size| w.extent(size)));
    let input = w.argument(&shape);
    let rank = shape.len();
    let surely_reduced = w.random.below(rank);
    let reduces =
        Vec::from_iter((0..rank).map(|dim| dim == surely_reduced || w.random.percent(80)));
    let kept = Vec::from_iter((0..rank).filter(|&dim| !reduces[dim]));
    let kept_shape = Vec::from_iter(kept.iter().map(|&dim| shape[dim]));
    let inits = Vec::from_iter((0..outputs).map(|_| Access::along(&w.init(&kept_shape), &kept)));
    let results = w.generic(&reduces, &[Access::whole(&input)], &inits, |w, ins, outs| {
        let counters = Vec::from_iter((0..rank).map(|dim| w.position(dim)));
        let position = w.digest(&counters);
        body(w, &ins[0], &position, outs)
    });
    for mut result in results {
        // This gives fusion a reason to move the reduction.
        if w.random.percent(25) {
            result = w.random_generic(&result, 0);
        }
        if !w.on_buffers {
            w.returns(&result);
        }
    }
    w.finish(kind, Schedule::of(STEPS, 1..=4))
}
