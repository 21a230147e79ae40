//! Loops of a few iterations whose bounds and steps are near the ends of 64 bits.
//!
//! No counter of the original overflows, not even in the step that ends its loop.

use crate::family::{Family, Kernel, Schedule};
use crate::random::Random;
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::write::{Extent, Header, Writer, define, emit};

pub const FAMILY: Family = Family { name: "huge_bounds", write, least_transformed: 45 };

const STEPS: &[Step] = &[
    UNROLL,
    UNROLL,
    UNROLL_AND_JAM,
    PEEL,
    PEEL_FRONT,
    COALESCE,
    COALESCE,
    PROMOTE,
    CANONICALIZE_LOOPS,
    CANONICALIZE,
];

const CONCURRENT_STEPS: &[Step] = &[FORALL_TO_FOR, FORALL_TO_PARALLEL, PARALLEL_TO_FOR];

const MIN: i128 = i64::MIN as i128;
const MAX: i128 = i64::MAX as i128;

/// A lower and an upper bound for a loop with the given step.
fn range(random: &mut Random, step: i64) -> [i64; 2] {
    let step = i128::from(step);
    let slack = i128::from(random.between(0, 3));
    let trips = i128::from(random.between(0, 5)).min((MAX - MIN - slack) / step);
    let length = trips * step;
    let lower =
        random.pick(&[MIN + slack, MAX - length - slack, MAX - length - slack, -length / 2]);
    let lower = lower.min(MAX - length);
    let upper = if trips == 0 {
        random.pick(&[lower, MIN, lower.min(0)])
    } else {
        lower + length - random.pick(&[0, 1, step - 1]).min(step - 1)
    };
    [lower as i64, upper as i64]
}

/// The names of the lower bound, the upper bound and the step of a loop, and the step's value.
struct Range {
    names: [String; 3],
    step: i64,
}

/// Each of the three is a constant or an argument. If both bounds are arguments, they vary by call.
fn bounds(w: &mut Writer, ty: &str, is_unsigned: bool) -> Range {
    let step = w.random.pick(&[1, 1, 2, 3, 7, 1 << 61, (1 << 62) + 1, i64::MAX]);
    let are_constant = [(); 3].map(|()| w.random.percent(40));
    let calls = if are_constant[..2].contains(&true) { 1 } else { 4 };
    let ranges = Vec::from_iter((0..calls).map(|_| range(&mut w.random, step)));
    // Flipping the sign bit turns the order of signed numbers into that of unsigned ones.
    let flip = if is_unsigned { i64::MIN } else { 0 };
    let side = |at: usize| Vec::from_iter(ranges.iter().map(|range| range[at] ^ flip));
    let values = [side(0), side(1), vec![step]];
    let names = [0, 1, 2].map(|at| {
        if are_constant[at] {
            return w.constant(values[at][0], ty);
        }
        let name = w.name();
        w.scalar_argument(&name, ty, &values[at]);
        name
    });
    Range { names, step }
}

fn header(w: &mut Writer, kind: &str) -> Header {
    let is_unsigned = kind == "unsigned";
    let ty = if is_unsigned || kind == "i64" { "i64" } else { "index" };
    let Range { names: [lower, upper, step], step: known_step } = bounds(w, ty, is_unsigned);
    if kind == "affine" {
        return Header::affine(&lower, &upper, known_step);
    }
    Header { ty, is_unsigned, ..Header::scf(&lower, &upper, &step) }
}

/// A perfect nest of the `headers`, which digests its counters.
fn nest(w: &mut Writer, headers: &[Header], init: &str, counters: &[String]) -> String {
    let Some(header) = headers.get(counters.len()) else {
        let widen = |(counter, header): (&String, &Header)| w.widen(counter, header.ty);
        let numbers = Vec::from_iter(counters.iter().zip(headers).map(widen));
        let position = w.digest(&numbers);
        return w.mix(init, &position);
    };
    w.carry(header, init, "i64", |w, counter, so_far| {
        nest(w, headers, so_far, &[counters, &[counter.to_owned()]].concat())
    })
}

/// An `scf.forall` or an `scf.parallel` that adds up digests of its counter.
fn concurrent_loop(w: &mut Writer) {
    w.on_buffers = true;
    let sum = w.argument(&[Extent::fixed(1)]);
    let [lower, upper, step] = bounds(w, "index", false).names;
    let op = w.random.pick(&["forall", "parallel"]);
    emit!(w, "scf.{op} (%i) = ({lower}) to ({upper}) step ({step}) {{");
    let number = w.widen("%i", "index");
    let term = w.digest(&[number]);
    define!(w, "memref.atomic_rmw addi {term}, {sum}[%zero] : (i64, {}) -> i64", sum.ty);
    w.line("}");
}

/// An `affine.for` that starts at the counter of another, which runs once.
fn varying_start(w: &mut Writer) -> String {
    let Range { names: [lower, upper, _], step } = bounds(w, "index", false);
    w.carry(&Header::affine("0", "1", 1), "%prime", "i64", |w, counter, so_far| {
        let start = format!("affine_map<(d0)[s0] -> (d0 + s0)>({counter})[{lower}]");
        nest(w, &[Header::affine(&start, &upper, step)], so_far, &[])
    })
}

/// A nest with no results, which can be jammed, and adds up digests of its counters.
fn nest_on_buffer(w: &mut Writer) {
    w.on_buffers = true;
    let sums = w.argument(&[Extent::fixed(2)]);
    let kind = w.random.pick(&["index", "affine"]);
    let outer = header(w, kind);
    let two = w.constant(2, "index");
    let inner = if kind == "affine" {
        Header::affine("0", "2", 1)
    } else {
        Header::scf("%zero", &two, "%one")
    };
    w.repeat(&outer, |w, counter| {
        w.repeat(&inner, |w, at| {
            let number = w.widen(counter, "index");
            let old = w.load(&sums, at);
            let new = w.mix(&old, &number);
            w.store(&new, &sums, at);
        });
    });
}

fn write(mut w: Writer) -> Kernel {
    let kinds = [
        "index",
        "index",
        "i64",
        "unsigned",
        "affine",
        "varying start",
        "on a buffer",
        "concurrent",
    ];
    let kind = w.random.pick(&kinds);
    match kind {
        "concurrent" => concurrent_loop(&mut w),
        "on a buffer" => nest_on_buffer(&mut w),
        "varying start" => {
            let digest = varying_start(&mut w);
            w.returns_value(&digest, "i64");
        }
        _ => {
            let headers = Vec::from_iter((0..w.random.between(1, 2)).map(|_| header(&mut w, kind)));
            let digest = nest(&mut w, &headers, "%prime", &[]);
            w.returns_value(&digest, "i64");
        }
    }
    w.finish(kind, Schedule::of(CONCURRENT_STEPS, 2..=2).then(STEPS, 2..=5))
}
