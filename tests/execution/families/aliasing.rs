//! Two buffers that share memory, under steps that reorder accesses.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::structured::*;
use crate::write::{Access, Array, Extent, Header, Writer, define, emit};

pub const FAMILY: Family = Family { name: "aliasing", write, least_transformed: 45 };

/// Loops run over a square of this side.
const SIDE: i64 = 4;

/// The two buffers are squares with room for a shifted subscript.
const VIEW: [Extent; 2] = [Extent { size: SIDE + 1, is_dynamic: false }; 2];

/// The buffer that views are cut from.
const WHOLE: [Extent; 2] = [Extent { size: 2 * SIDE + 2, is_dynamic: false }; 2];

const ANY_LAYOUT: &str = "strided<[?, ?], offset: ?>";

/// A square view of `whole`. Those at `row` 0 and at `row` `SIDE + 1` are disjoint.
fn view(w: &mut Writer, whole: &Array, side: i64, row: i64, column: i64) -> Array {
    let stride = whole.shape[1].size;
    let offset = row * stride + column;
    let ty = format!("memref<{side}x{side}xi64, strided<[{stride}, 1], offset: {offset}>>");
    let name = define!(
        w,
        "memref.subview {whole}[{row}, {column}] [{side}, {side}] [1, 1] : {} to {ty}",
        whole.ty
    );
    Array { name, ty, shape: vec![Extent::fixed(side); 2], ..whole.clone() }
}

/// Two views of `whole`, which mostly overlap.
fn two_views(w: &mut Writer, whole: &Array, side: i64) -> [Array; 2] {
    let (row, column) = w.random.pick(&[(0, 1), (1, 0), (1, 1), (0, 0), (SIDE + 1, 0)]);
    let mut views = [view(w, whole, side, 0, 0), view(w, whole, side, row, column)];
    if w.random.percent(50) {
        views.reverse();
    }
    views
}

/// A view of `whole` in which several subscripts name one element.
fn folded_view(w: &mut Writer, whole: &Array) -> Array {
    let side = SIDE + 1;
    let strides = w.random.pick(&[[1, 1], [2, 1], [1, 2]]);
    let ty = format!("memref<{side}x{side}xi64, strided<{strides:?}>>");
    let name = define!(
        w,
        "memref.reinterpret_cast {whole} to offset: [0], sizes: [{side}, {side}], strides: {strides:?} : {} to {ty}",
        whole.ty
    );
    Array { name, ty, shape: VIEW.to_vec(), ..whole.clone() }
}

/// Passes the caller's `array` with no word on aliasing. The type may hide its layout.
fn pass(w: &mut Writer, array: &Array) -> Array {
    let mut array = array.clone();
    if w.random.percent(50) {
        let ty = format!("memref<{0}x{0}xi64, {ANY_LAYOUT}>", SIDE + 1);
        array.name = w.in_caller(|w| define!(w, "memref.cast {array} : {} to {ty}", array.ty));
        array.ty = ty;
    }
    let name = w.name();
    w.pass_as(&name, &array, false)
}

/// Makes the two buffers that a kernel works on.
type Buffers = fn(&mut Writer) -> [Array; 2];

const DISTINCT_BY_FLAG: &str = "distinct by flag";
const OUTLINED: &str = "outlined";
const STRIDES: &str = "overlapping strides";

const KINDS: &[(&str, Buffers)] = &[
    ("passed twice", |w| {
        let buffer = w.callers_array(&VIEW);
        [pass(w, &buffer), pass(w, &buffer)]
    }),
    ("views as arguments", |w| {
        let whole = w.callers_array(&WHOLE);
        w.in_caller(|w| two_views(w, &whole, SIDE + 1)).map(|view| pass(w, &view))
    }),
    ("views of an argument", views_of_argument),
    (OUTLINED, views_of_argument),
    (STRIDES, |w| {
        let view = if w.random.percent(50) {
            let whole = w.argument(&WHOLE);
            folded_view(w, &whole)
        } else {
            let whole = w.callers_array(&WHOLE);
            let view = w.in_caller(|w| folded_view(w, &whole));
            pass(w, &view)
        };
        [view.clone(), view]
    }),
    ("chosen at run time", |w| {
        let [first, second] = [(); 2].map(|()| w.argument(&VIEW));
        w.scalar_argument("%is_first", "i1", &[0, 1]);
        let chosen = define!(w, "arith.select %is_first, {first}, {second} : {}", first.ty);
        [first.named(chosen), first]
    }),
    ("distinct by attribute", |w| [(); 2].map(|()| w.argument(&VIEW))),
    (DISTINCT_BY_FLAG, |w| {
        [(); 2].map(|()| {
            let buffer = w.callers_array(&VIEW);
            pass(w, &buffer)
        })
    }),
];

fn views_of_argument(w: &mut Writer) -> [Array; 2] {
    let whole = w.argument(&WHOLE);
    two_views(w, &whole, SIDE + 1)
}

/// Subscripts that mostly are the counters.
fn subscripts(w: &mut Writer, counters: [&str; 2]) -> String {
    let shifted = counters.map(|counter| {
        if w.random.percent(80) {
            return counter.to_owned();
        }
        define!(w, "affine.apply affine_map<(d0) -> (d0 + 1)>({counter})")
    });
    shifted.join(", ")
}

/// A nest over the square that makes each element of `target` depend on one of `source`.
fn update(w: &mut Writer, source: &Array, target: &Array, is_affine: bool) {
    let side = w.constant(SIDE, "index");
    let header = if is_affine {
        Header::affine("0", &SIDE.to_string(), 1)
    } else {
        Header::scf("%zero", &side, "%one")
    };
    w.repeat(&header, |w, row| {
        w.repeat(&header, |w, column| {
            let from = subscripts(w, [row, column]);
            let to = subscripts(w, [row, column]);
            let old = w.load(source, &from);
            let position = w.widen(row, "index");
            let new = w.mix(&old, &position);
            w.store(&new, target, &to);
        });
    });
}

/// An `scf.forall` that updates each element of `buffer` by itself.
fn update_concurrently(w: &mut Writer, buffer: &Array, salt: i64) {
    emit!(w, "scf.forall (%i, %j) in ({SIDE}, {SIDE}) {{");
    let old = w.load(buffer, "%i, %j");
    let salt = w.constant(salt, "i64");
    let new = w.mix(&old, &salt);
    w.store(&new, buffer, "%i, %j");
    w.line("}");
}

/// A `linalg` op that updates each element of `buffer` by itself.
fn update_whole(w: &mut Writer, buffer: &Array, salt: i64) {
    let salt = w.constant(salt, "i64");
    w.generic(&[false; 2], &[], &[Access::whole(buffer)], |w, _, outs| {
        vec![w.mix(&outs[0], &salt)]
    });
}

/// A loop that reads one element of `source` before and after it writes one of `target`.
fn reread(w: &mut Writer, source: &Array, target: &Array) {
    w.repeat(&Header::affine("0", "2", 1), |w, row| {
        let before = w.load(source, "%one, %one");
        let new = w.mix("%prime", &before);
        w.store(&new, target, &format!("{row}, %one"));
        let after = w.load(source, "%one, %one");
        let both = w.mix(&before, &after);
        w.store(&both, target, &format!("{row}, %zero"));
    });
}

/// Writes code on the two buffers, and returns the steps that would reorder it. `may_race` says that
/// iterations with different subscripts may meet.
fn accesses(w: &mut Writer, [first, second]: &[Array; 2], may_race: bool) -> Schedule {
    match w.random.below(if may_race { 5 } else { 7 }) {
        0 | 1 => {
            let is_affine = w.random.percent(30);
            update(w, first, second, is_affine);
            Schedule::of(&[UNROLL_AND_JAM], 1..=3)
        }
        2 | 3 => {
            update(w, first, first, false);
            update(w, second, second, false);
            Schedule::of(&[FUSE_SIBLING], 1..=2)
        }
        4 => {
            reread(w, first, second);
            Schedule::of(&[LICM, CSE, UNROLL, CANONICALIZE], 2..=3)
        }
        5 => {
            update_concurrently(w, first, 1);
            update_concurrently(w, second, 2);
            Schedule::of(&[FUSE_SIBLING], 1..=1)
        }
        _ => {
            update_whole(w, first, 1);
            update_whole(w, second, 2);
            Schedule::of(&[TO_LOOPS], 2..=2).then(&[FUSE_SIBLING], 1..=2)
        }
    }
}

/// A `linalg` op whose output visibly overlaps an input.
fn in_place(w: &mut Writer) -> Schedule {
    let whole = w.argument(&WHOLE);
    let [input, output] = two_views(w, &whole, SIDE);
    let ty = &input.ty;
    match w.random.below(4) {
        0 => drop(w.write_into(
            &format!("linalg.matmul ins({input}, {input} : {ty}, {ty})"),
            &output,
            "",
        )),
        1 => drop(w.write_into(
            &format!("linalg.add ins({input}, {input} : {ty}, {ty})"),
            &output,
            "",
        )),
        _ => {
            let read = [Access::along(&input, &w.random.permutation(2))];
            w.generic(&[false; 2], &read, &[Access::whole(&output)], |w, ins, outs| {
                vec![w.mix(&ins[0], &outs[0])]
            });
        }
    }
    let steps = [
        TILE,
        TILE,
        TILE_FORALL,
        GENERALIZE,
        INTERCHANGE,
        SPLIT,
        TO_LOOPS,
        UNROLL_AND_JAM,
        OUTLINE,
    ];
    Schedule::of(&steps, 1..=4)
}

fn write(mut w: Writer) -> Kernel {
    w.on_buffers = true;
    if w.random.percent(20) {
        let schedule = in_place(&mut w);
        return w.finish("input is output", schedule);
    }
    let (kind, buffers) = w.random.pick(KINDS);
    let buffers = buffers(&mut w);
    let is_outlined = kind == OUTLINED;
    if is_outlined {
        w.line("scf.execute_region {");
    }
    let mut schedule = accesses(&mut w, &buffers, kind == STRIDES);
    if is_outlined {
        w.line("scf.yield\n}");
        schedule.stages.insert(0, (vec![OUTLINE_REGION], 1..=1));
    }
    // The flag says nothing of a function that outlining makes.
    let is_true = is_outlined || kind == DISTINCT_BY_FLAG;
    Kernel { flags: if is_true { &["--assume-no-alias"] } else { &[] }, ..w.finish(kind, schedule) }
}
