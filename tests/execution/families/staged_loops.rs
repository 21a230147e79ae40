//! Loops that stage data in temporary buffers and tensors, under pipelining and the transforms of buffers.

use transform_dialects::func;

use super::tensor_rewrites::patterns;
use crate::family::{Family, Kernel, Schedule};
use crate::steps::cleanups::*;
use crate::steps::{Step, Targets};
use crate::write::{Array, Extent, Header, Writer, define, emit, list};

pub const FAMILY: Family = Family { name: "staged_loops", write, least_transformed: 45 };

/// Chooses an op called `name`, and gives it the handle `%typed`, whose type says so.
fn choose_typed(t: &mut Targets, name: &str) -> Option<(String, String)> {
    t.choose(&[name])?;
    let ty = format!("!transform.op<\"{name}\">");
    Some((format!("%typed = transform.cast %target : !op to {ty}\n"), ty))
}

const PIPELINE: Step = Step::new("pipeline", |t| {
    let (cast, ty) = choose_typed(t, "scf.for")?;
    let interval = t.random.pick(&[1, 2, 3, 4, 6]);
    let latency = t.random.between(0, 4);
    let options = format!("iteration_interval = {interval}, read_latency = {latency}");
    Some(format!("{cast}transform.loop.pipeline %typed {{{options}}} : ({ty}) -> !op"))
});

const MULTIBUFFER: Step = Step::new("multibuffer", |t| {
    let (cast, ty) = choose_typed(t, "memref.alloc")?;
    let factor = t.random.between(1, 3);
    Some(format!("{cast}transform.memref.multibuffer %typed {{factor = {factor}}} : ({ty}) -> !op"))
});

const TO_GLOBAL: Step = Step::new("alloca_to_global", |t| {
    let (cast, ty) = choose_typed(t, "memref.alloca")?;
    Some(format!("{cast}transform.memref.alloca_to_global %typed : ({ty}) -> (!op, !op)"))
});

const FORWARD: Step = Step::new("erase_dead_alloc_and_stores", |t| {
    t.all_functions();
    Some("transform.memref.erase_dead_alloc_and_stores %functions : (!op) -> ()".into())
});

fn make_independent(t: &mut Targets, dialect: &str, names: &[&str]) -> Option<String> {
    t.choose(names)?;
    let loops = t.random.between(1, 2);
    Some(format!(
        "transform.{dialect}.make_loop_independent %target {{num_loops = {loops}}} : (!op) -> !op"
    ))
}

const ON_SIZES: &[Step] = &[
    Step::new("tensor.make_loop_independent", |t| {
        make_independent(t, "tensor", &["tensor.pad", "tensor.empty"])
    }),
    Step::new("memref.make_loop_independent", |t| {
        make_independent(t, "memref", &["memref.alloca"])
    }),
    Step::new("simplify_min_max_affine_ops", |t| {
        t.choose(&["affine.min", "affine.max"])?;
        Some("transform.affine.simplify_min_max_affine_ops %target : !op".into())
    }),
    CANONICALIZE,
];

fn helper(t: &mut Targets) -> Option<(usize, usize)> {
    let is_helper = |it: &func::Func| it.sym_name(t.ir) == "helper";
    let helper =
        t.ops().into_iter().filter_map(|op| op.cast::<func::Func>(t.ir)).find(is_helper)?;
    let (arguments, results) = helper.signature(t.ir);
    Some((arguments.len(), results.len()))
}

const ON_CALLS: &[Step] = &[
    Step::new("replace_func_signature", |t| {
        let (arguments, results) = helper(t)?;
        let [arguments, results] = [arguments, results].map(|count| t.random.permutation(count));
        Some(format!(
            "transform.func.replace_func_signature @helper args_interchange = {arguments:?} \
             results_interchange = {results:?} at %root {{adjust_func_calls}} : (!op) -> (!op, !op)"
        ))
    }),
    Step::new("deduplicate_func_args", |_| {
        Some("transform.func.deduplicate_func_args @helper at %root : (!op) -> (!op, !op)".into())
    }),
];

/// A loop with constant bounds whose counter stays from 0 to 11.
fn any_header(w: &mut Writer) -> Header {
    let bounds = [w.random.between(0, 2), w.random.between(2, 12), w.random.pick(&[1, 1, 1, 2, 3])];
    let [lower, upper, step] = bounds.map(|bound| w.constant(bound, "index"));
    Header::scf(&lower, &upper, &step)
}

/// A subscript from 0 to 13: a constant, or a little more than `counter`.
fn near(w: &mut Writer, counter: &str) -> String {
    let shift = w.random.between(0, 2);
    match w.random.below(5) {
        0 => w.constant(shift, "index"),
        1 | 2 => define!(w, "affine.apply affine_map<(i) -> (i + {shift})>({counter})"),
        _ => counter.into(),
    }
}

fn read_pair(w: &mut Writer, buffer: &Array, at: &str) -> String {
    let padding = w.constant(0, "i64");
    define!(
        w,
        "vector.transfer_read {buffer}[{at}], {padding} {{in_bounds = [true]}} : {}, vector<2xi64>",
        buffer.ty
    )
}

fn write_pair(w: &mut Writer, pair: &str, buffer: &Array, at: &str) {
    emit!(
        w,
        "vector.transfer_write {pair}, {buffer}[{at}] {{in_bounds = [true]}} : vector<2xi64>, {}",
        buffer.ty
    );
}

/// Reads, arithmetic and writes on pairs, with values that the loop carries.
fn stream(w: &mut Writer) {
    const PAIR: &str = "vector<2xi64>";
    let buffers = [(); 3].map(|()| w.argument(&[Extent::fixed(16)]));
    let header = any_header(w);
    let inits = Vec::from_iter((0..w.random.below(3)).map(|_| w.any_vector(PAIR)));
    let outside = w.any_vector(PAIR);
    if w.random.percent(30) {
        write_pair(w, &outside, &buffers[0], "%zero");
    }
    let (counter, carried, results) = w.open(&header, &inits, PAIR);
    let mut made = vec![outside];
    for _ in 0..w.random.between(2, 6) {
        let [a, b] = [(); 2]
            .map(|()| w.random.pick(&[&made[..], &made[made.len() - 1..], &carried].concat()));
        let at = if w.random.percent(15) { "%zero".into() } else { near(w, &counter) };
        match w.random.below(5) {
            0 | 1 => {
                let buffer = &buffers[w.random.pick(&[0, 0, 1])];
                made.push(read_pair(w, buffer, &at));
            }
            2 => {
                let buffer = &buffers[w.random.pick(&[0, 1, 2, 2, 2])];
                write_pair(w, &a, buffer, &at);
            }
            _ => made.push(define!(w, "arith.subi {a}, {b} : {PAIR}")),
        }
    }
    let last = made[made.len() - 1].clone();
    write_pair(w, &last, &buffers[2], &counter);
    let yielded = Vec::from_iter(carried.iter().map(|_| w.random.pick(&made)));
    w.close(&header, &yielded, PAIR);
    results.iter().for_each(|result| w.returns_value(result, PAIR));
}

/// Each iteration copies to a temporary and reads that, though perhaps not always or not in that order.
fn staging(w: &mut Writer) {
    let [source, sums] = [(); 2].map(|()| w.argument(&[Extent::fixed(16)]));
    let stage = w.array(&[Extent::fixed(4)]);
    let seven = w.constant(7, "i64");
    emit!(w, "{stage} = memref.alloc() : {}", stage.ty);
    let is_filled = w.random.percent(25);
    if is_filled {
        w.fill(&seven, &stage);
    }
    let header = any_header(w);
    w.repeat(&header, |w, counter| {
        let reads_first = is_filled && w.random.percent(50);
        let early = reads_first.then(|| read_pair(w, &stage, "%one"));
        let ty = "memref<4xi64, strided<[1], offset: ?>>";
        let part = define!(w, "memref.subview {source}[{counter}] [4] [1] : {} to {ty}", source.ty);
        if w.random.percent(80) {
            emit!(w, "memref.copy {part}, {stage} : {ty} to {}", stage.ty);
        } else {
            w.fill(&seven, &stage);
        }
        let mut inner = stage.clone();
        if w.random.percent(40) {
            inner.ty = "memref<3xi64, strided<[1], offset: 1>>".into();
            inner.name =
                define!(w, "memref.subview {stage}[1] [3] [1] : {} to {}", stage.ty, inner.ty);
        }
        let late = read_pair(w, &inner, "%one");
        write_pair(w, early.as_ref().unwrap_or(&late), &sums, counter);
    });
    emit!(w, "memref.dealloc {stage} : {}", stage.ty);
}

/// A size from 1 to 30 that depends on the two counters, which are from 0 to 11.
fn varying_size(w: &mut Writer, [outer, inner]: [&str; 2], limit: &str) -> String {
    let (op, terms) = w.random.pick(&[
        ("apply", "i + 1"),
        ("apply", "n - j"),
        ("apply", "i + 13 - j"),
        ("apply", "(i + j) floordiv 3 + j mod 4 + 1"),
        ("min", "4, n - i"),
        ("min", "n - j, i + 1, 20"),
        ("max", "1, i - j"),
        ("max", "i - 11, 2"),
    ]);
    define!(w, "affine.{op} affine_map<(i, j)[n] -> ({terms})>({outer}, {inner})[{limit}]")
}

/// A digest of the elements of `array` at its two ends, and of its size.
fn digest_ends(w: &mut Writer, array: &Array, before: &str) -> String {
    let dialect = if array.is_buffer() { "memref" } else { "tensor" };
    let size = define!(w, "{dialect}.dim {array}, %zero : {}", array.ty);
    let last = define!(w, "arith.subi {size}, %one : index");
    let numbers =
        [before.into(), w.load(array, "%zero"), w.load(array, &last), w.widen(&size, "index")];
    w.digest(&numbers)
}

/// Two loops around a temporary whose size varies.
fn sizes(w: &mut Writer) {
    w.scalar_argument("%limit", "index", &[12, 14]);
    w.on_buffers = w.random.percent(35);
    let source = w.argument(&[Extent::fixed(3)]);
    let start = w.constant(1, "i64");
    let [outer, inner] = [(); 2].map(|()| any_header(w));
    let digest = w.carry(&outer, &start, "i64", |w, i, so_far| {
        w.carry(&inner, so_far, "i64", |w, j, so_far| {
            let size = varying_size(w, [i, j], "%limit");
            let array = w.array(&[Extent { size: 1, is_dynamic: true }]);
            if !w.on_buffers && w.random.percent(60) {
                let low = if w.random.percent(60) {
                    varying_size(w, [i, j], "%limit")
                } else {
                    "0".into()
                };
                let body = format!("{{\n^bb0(%at: index):\ntensor.yield {so_far} : i64\n}}");
                emit!(
                    w,
                    "{array} = tensor.pad {source} low[{low}] high[{size}] {body} : {} to {}",
                    source.ty,
                    array.ty
                );
                let inside = if low == "0" { "%one".into() } else { low };
                let element = w.load(&array, &inside);
                return digest_ends(w, &array, &element);
            }
            let op = if w.on_buffers { "memref.alloca" } else { "tensor.empty" };
            emit!(w, "{array} = {op}({size}) : {}", array.ty);
            let filled = w.fill(so_far, &array);
            digest_ends(w, &filled, so_far)
        })
    });
    w.returns_value(&digest, "i64");
}

const HELPER: &str = "func.func private @helper(%a: i64, %b: i64, %c: i64) -> (i64, i64) {
    %difference = arith.subi %a, %b : i64
    %product = arith.muli %difference, %c : i64
    return %product, %b : i64, i64
}\n";

fn calls(w: &mut Writer) {
    let numbers = [3, 11, 40].map(|number| w.constant(number, "i64"));
    for _ in 0..w.random.pick(&[1, 1, 1, 2]) {
        let passed = list((0..3).map(|_| w.random.pick(&numbers)));
        let results = [w.name(), w.name()];
        emit!(
            w,
            "{} = func.call @helper({passed}) : (i64, i64, i64) -> (i64, i64)",
            list(&results)
        );
        results.iter().for_each(|result| w.returns_value(result, "i64"));
    }
}

fn write(mut w: Writer) -> Kernel {
    const ON_STAGES: &[Step] = &[
        MULTIBUFFER,
        MULTIBUFFER,
        patterns!("memref.alloc_to_alloca"),
        TO_GLOBAL,
        PIPELINE,
        FORWARD,
    ];
    w.on_buffers = true;
    match w.random.below(20) {
        0..10 => {
            stream(&mut w);
            w.finish("stream", Schedule::of(&[PIPELINE, PIPELINE, PIPELINE, FORWARD, CSE], 1..=3))
        }
        10..14 => {
            staging(&mut w);
            w.finish("staging", Schedule::of(ON_STAGES, 1..=4))
        }
        14..19 => {
            sizes(&mut w);
            w.finish("varying sizes", Schedule::of(ON_SIZES, 2..=4))
        }
        _ => {
            calls(&mut w);
            let mut kernel = w.finish("calls", Schedule::of(ON_CALLS, 1..=3));
            kernel.payload += HELPER;
            kernel
        }
    }
}
