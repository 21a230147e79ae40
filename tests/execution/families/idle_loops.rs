//! Loops that do not always run, around ops that are undefined on just those calls.
//!
//! The loop runs if `%n` is positive. Otherwise the divisor `%d` is zero or makes `%x / %d` overflow, and
//! the position `%at` is far out of bounds.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::write::{Array, Extent, Header, Writer, define, emit};

pub const FAMILY: Family = Family { name: "idle_loops", write, least_transformed: 40 };

const RESHAPING: &[Step] =
    &[UNROLL, PEEL, PEEL_FRONT, COALESCE, PROMOTE, OUTLINE, CSE, CANONICALIZE, CANONICALIZE_LOOPS];

const FAR: i64 = 1 << 45;

/// Writes ops that do not depend on the loop, given a tensor of 4 elements. Returns an `i64`.
type Hazard = fn(&mut Writer, &Array) -> String;

const HAZARDS: &[(&str, Hazard)] = &[
    ("division", division),
    ("division in a map", division_in_map),
    ("division in a body", division_in_body),
    ("delinearization", delinearization),
    ("extract", extract),
    ("slice", slice),
    ("transfer", transfer),
    ("inner loop", inner_loop),
];

fn division(w: &mut Writer, _: &Array) -> String {
    let signed = ["arith.divsi", "arith.remsi", "arith.ceildivsi", "arith.floordivsi"];
    let unsigned = ["arith.divui", "arith.remui", "arith.ceildivui"];
    let of_index = ["divs", "divu", "rems", "remu", "ceildivs", "ceildivu", "floordivs"];
    let divisor = if w.random.percent(20) { w.constant(-1, "index") } else { "%d".into() };
    let quotient = match w.random.below(3) {
        0 => define!(w, "{} %x, {divisor} : index", w.random.pick(&signed)),
        1 => define!(w, "{} %x, %d : index", w.random.pick(&unsigned)),
        _ => define!(w, "index.{} %x, %d", w.random.pick(&of_index)),
    };
    w.widen(&quotient, "index")
}

fn division_in_map(w: &mut Writer, _: &Array) -> String {
    let operator = w.random.pick(&["floordiv", "ceildiv", "mod"]);
    let (op, other) = w.random.pick(&[("apply", ""), ("min", ", 5"), ("max", ", 1")]);
    let value =
        define!(w, "affine.{op} affine_map<()[s0, s1] -> (s0 {operator} s1{other})>()[%x, %d]");
    w.widen(&value, "index")
}

fn division_in_body(w: &mut Writer, tensor: &Array) -> String {
    let ty = &tensor.ty;
    let divisor = w.widen("%d", "index");
    let quotients = if w.random.percent(50) {
        let divisors = w.fill(&divisor, tensor);
        w.write_into(&format!("linalg.div ins({tensor}, {divisors} : {ty}, {ty})"), tensor, "")
    } else {
        let result = w.array(&[Extent::fixed(4)]);
        emit!(w, "{result} = tensor.generate {{\n^bb0(%i: index):");
        let quotient = define!(w, "arith.remsi %prime, {divisor} : i64");
        emit!(w, "tensor.yield {quotient} : i64\n}} : {}", result.ty);
        result
    };
    w.load(&quotients, "%one")
}

fn delinearization(w: &mut Writer, _: &Array) -> String {
    let (basis, count) = w.random.pick(&[("%d", 2), ("9, %d", 2), ("%d, 2", 3)]);
    let parts = w.name();
    let types = vec!["index"; count].join(", ");
    emit!(w, "{parts}:{count} = affine.delinearize_index %x into ({basis}) : {types}");
    let numbers = Vec::from_iter((0..count).map(|at| w.widen(&format!("{parts}#{at}"), "index")));
    w.digest(&numbers)
}

fn extract(w: &mut Writer, tensor: &Array) -> String {
    if w.random.percent(70) {
        return w.load(tensor, "%at");
    }
    let updated = define!(w, "tensor.insert %prime into {tensor}[%at] : {}", tensor.ty);
    w.load(&tensor.named(updated), "%one")
}

fn slice(w: &mut Writer, tensor: &Array) -> String {
    let ty = &tensor.ty;
    if w.random.percent(60) {
        let part = define!(w, "tensor.extract_slice {tensor}[%at] [2] [1] : {ty} to tensor<2xi64>");
        return define!(w, "tensor.extract {part}[%one] : tensor<2xi64>");
    }
    let part = define!(w, "tensor.splat %prime : tensor<2xi64>");
    let whole = define!(
        w,
        "tensor.insert_slice {part} into {tensor}[%at] [2] [1] : tensor<2xi64> into {ty}"
    );
    w.load(&tensor.named(whole), "%one")
}

fn transfer(w: &mut Writer, tensor: &Array) -> String {
    let ty = &tensor.ty;
    if w.random.percent(60) {
        let part = define!(
            w,
            "vector.transfer_read {tensor}[%at], %prime {{in_bounds = [true]}} : {ty}, vector<2xi64>"
        );
        return define!(w, "vector.extract {part}[1] : i64 from vector<2xi64>");
    }
    let part = define!(w, "vector.broadcast %prime : i64 to vector<2xi64>");
    let whole = define!(
        w,
        "vector.transfer_write {part}, {tensor}[%at] {{in_bounds = [true]}} : vector<2xi64>, {ty}"
    );
    w.load(&tensor.named(whole), "%one")
}

/// Its step is not positive.
fn inner_loop(w: &mut Writer, _: &Array) -> String {
    w.carry(&Header::scf("%zero", "%x", "%d"), "%prime", "i64", |w, counter, so_far| {
        let number = w.widen(counter, "index");
        w.mix(so_far, &number)
    })
}

/// Writes a counted loop that runs only if `%n` is positive, if ever.
fn idle_header(w: &mut Writer) -> Header {
    match w.random.below(8) {
        0 => Header::scf("%one", "%zero", "%one"),
        1 => Header::affine("0", "%n", 1),
        2 => Header::affine("0", "min affine_map<()[s0] -> (s0, 2)>()[%n]", 1),
        3 => Header::affine("2", "2", 1),
        4 => {
            let [lower, step] = [0, 2].map(|value| w.constant(value, "i32"));
            let upper = w.define_first("arith.index_cast %n : index to i32".into());
            Header { ty: "i32", ..Header::scf(&lower, &upper, &step) }
        }
        5 => Header::scf("%zero", "%n", &w.constant(2, "index")),
        _ => Header::scf("%zero", "%n", "%one"),
    }
}

/// Writes some kind of loop around `hazard`, and returns a digest of what that gave.
fn around(w: &mut Writer, init: &str, hazard: impl FnOnce(&mut Writer) -> String) -> String {
    let result = w.name();
    match w.random.below(10) {
        0 => {
            emit!(
                w,
                "{result}:2 = scf.while (%turn = %zero, %so_far = {init}) : (index, i64) -> (index, i64) {{"
            );
            let goes_on = define!(w, "arith.cmpi slt, %turn, %n : index");
            emit!(
                w,
                "scf.condition({goes_on}) %turn, %so_far : index, i64\n}} do {{\n^bb0(%turn: index, %so_far: i64):"
            );
            let number = hazard(w);
            let digest = w.mix("%so_far", &number);
            let next = define!(w, "arith.addi %turn, %one : index");
            emit!(w, "scf.yield {next}, {digest} : index, i64\n}}");
            format!("{result}#1")
        }
        1 => {
            emit!(
                w,
                "{result} = scf.parallel (%turn) = (%zero) to (%n) step (%one) init ({init}) -> i64 {{"
            );
            let number = hazard(w);
            emit!(w, "scf.reduce({number} : i64) {{\n^bb0(%left: i64, %right: i64):");
            let sum = define!(w, "arith.addi %left, %right : i64");
            emit!(w, "scf.reduce.return {sum} : i64\n}}\n}}");
            result
        }
        // This loop always runs, but not its branch.
        2 => w.carry(&Header::affine("0", "2", 1), init, "i64", |w, _, so_far| {
            let runs = define!(w, "arith.cmpi sgt, %n, %zero : index");
            emit!(w, "{result} = scf.if {runs} -> i64 {{");
            let number = hazard(w);
            emit!(w, "scf.yield {number} : i64\n}} else {{\nscf.yield %prime : i64\n}}");
            w.mix(so_far, &result)
        }),
        _ => {
            let header = idle_header(w);
            w.carry(&header, init, "i64", |w, _, so_far| {
                let number = hazard(w);
                w.mix(so_far, &number)
            })
        }
    }
}

/// A loop that carries `tensor`, and doubles two elements of it each time.
fn carried_subset(w: &mut Writer, tensor: &Array, is_vector: bool) -> Array {
    let ty = &tensor.ty;
    let header = idle_header(w);
    tensor.named(w.carry(&header, &tensor.name, ty, |w, _, whole| {
        if is_vector {
            let old = define!(w, "vector.transfer_read {whole}[%at], %prime {{in_bounds = [true]}} : {ty}, vector<2xi64>");
            let new = define!(w, "arith.addi {old}, {old} : vector<2xi64>");
            return define!(w, "vector.transfer_write {new}, {whole}[%at] {{in_bounds = [true]}} : vector<2xi64>, {ty}");
        }
        let old = define!(w, "tensor.extract_slice {whole}[%at] [2] [1] : {ty} to tensor<2xi64>");
        let new = define!(w, "arith.addi {old}, {old} : tensor<2xi64>");
        define!(w, "tensor.insert_slice {new} into {whole}[%at] [2] [1] : tensor<2xi64> into {ty}")
    }))
}

/// Two loops with nothing between them, of which the inner one's step is not positive.
fn perfect_nest(w: &mut Writer) -> String {
    w.carry(&Header::scf("%zero", "%n", "%one"), "%prime", "i64", |w, _, outer| {
        w.carry(&Header::scf("%zero", "%x", "%d"), outer, "i64", |w, counter, so_far| {
            let number = w.widen(counter, "index");
            w.mix(so_far, &number)
        })
    })
}

fn write(mut w: Writer) -> Kernel {
    w.scalar_argument("%n", "index", &[3, 0, -2, 1]);
    w.scalar_argument("%x", "index", &[12, 12, i64::MIN, 7]);
    w.scalar_argument("%d", "index", &[5, 0, -1, 2]);
    w.scalar_argument("%at", "index", &[1, FAR, -FAR, 2]);
    let extent = w.extent(4);
    let tensor = w.argument(&[extent]);
    let (kind, mover) = match w.random.below(HAZARDS.len() + 3) {
        choice @ (0 | 1) => {
            let result = carried_subset(&mut w, &tensor, choice == 1);
            w.returns(&result);
            (["carried slice", "carried transfer"][choice], HOIST_SUBSETS)
        }
        2 => {
            let digest = perfect_nest(&mut w);
            w.returns_value(&digest, "i64");
            ("perfect nest", COALESCE)
        }
        choice => {
            let (kind, hazard) = HAZARDS[choice - 3];
            let nest = |w: &mut Writer, init: &str| around(w, init, |w| hazard(w, &tensor));
            let digest = if w.random.percent(30) {
                w.carry(&Header::affine("0", "2", 1), "%prime", "i64", |w, _, init| nest(w, init))
            } else {
                nest(&mut w, "%prime")
            };
            w.returns_value(&digest, "i64");
            (kind, LICM)
        }
    };
    let schedule = Schedule::of(RESHAPING, 0..=2).then(&[mover], 1..=2).then(RESHAPING, 0..=1);
    w.finish(kind, schedule)
}
