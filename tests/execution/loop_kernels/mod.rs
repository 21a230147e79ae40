//! Random loop nests whose outcome depends on which iterations run, and in which order.
//!
//! A kernel takes two bounds `%a` and `%b`, a step `%s` and two buffers, and returns a digest.

mod headers;
mod nests;
mod parallel;
mod slices;
mod statements;
mod writer;

use headers::Dialect;
use writer::{BUFFER, Writer};

use crate::Kernel;
use crate::random::Random;

/// Among them are an empty range, a reversed one, a negative one and one shorter than a step.
const ARGUMENTS: [[i64; 3]; 6] =
    [[0, 8, 1], [-3, 7, 3], [4, 4, 2], [7, -2, 2], [2, 3, 4], [-5, -1, 2]];

fn caller(name: &str) -> String {
    let mut text = format!(
        "func.func @{name}() {{\n%zero = arith.constant 0 : i64\n%prime = arith.constant 1000003 : i64\n"
    );
    for buffer in ["first", "second"] {
        text += &format!(
            "%{buffer} = memref.alloca() : {BUFFER}\nlinalg.fill ins(%zero : i64) outs(%{buffer} : {BUFFER})\n"
        );
    }
    for (run, [a, b, s]) in ARGUMENTS.into_iter().enumerate() {
        text += &format!(
            "%a{run} = arith.constant {a} : index\n%b{run} = arith.constant {b} : index\n%s{run} = arith.constant {s} : index
%digest{run} = call @{name}_body(%a{run}, %b{run}, %s{run}, %first, %second) : (index, index, index, {BUFFER}, {BUFFER}) -> i64
vector.print %digest{run} : i64\n"
        );
    }
    text + &format!(
        "%digest = memref.alloca() : memref<i64>
memref.store %zero, %digest[] : memref<i64>
linalg.reduce ins(%first, %second : {BUFFER}, {BUFFER}) outs(%digest, %digest : memref<i64>, memref<i64>) dimensions = [0, 1]
(%x: i64, %y: i64, %old: i64, %same: i64) {{
%scaled = arith.muli %old, %prime : i64
%with_x = arith.addi %scaled, %x : i64
%rescaled = arith.muli %with_x, %prime : i64
%new = arith.addi %rescaled, %y : i64
linalg.yield %new, %new : i64, i64
}}
%memory = memref.load %digest[] : memref<i64>
vector.print %memory : i64
return
}}\n"
    )
}

const NEST_STEPS: &[&str] = &[
    "unroll",
    "unroll",
    "unroll_and_jam",
    "peel",
    "peel_front",
    "coalesce",
    "coalesce",
    "outline",
    "promote_if_one_iteration",
    "promote_if_one_iteration",
    "take_assumed_branch",
    "take_assumed_branch",
    "take_assumed_branch",
    "scf.for_loop_canonicalization",
    "canonicalization",
];

const PARALLEL_STEPS: &[&str] = &[
    "fuse_sibling",
    "forall_to_for",
    "forall_to_parallel",
    "parallel_for_to_nested_fors",
    "promote_if_one_iteration",
    "coalesce",
    "canonicalization",
];

pub fn generate(random: &mut Random, name: &str) -> Kernel {
    let mut writer = Writer {
        random,
        constants: String::new(),
        body: String::new(),
        next_name: 0,
        perfect_percent: 40,
    };
    let dialect = writer.random.pick(&[Dialect::Scf, Dialect::Scf, Dialect::Affine]);
    let (results, steps): (_, &[_]) = match writer.random.below(13) {
        12 => (
            writer.shared_output_kernel(),
            &["fuse_into_containing_op", "fuse_into_containing_op", "canonicalization"],
        ),
        10 | 11 => {
            writer.perfect_percent = 90;
            (
                writer.nests(dialect, 1, false),
                &["coalesce", "coalesce", "unroll", "canonicalization"],
            )
        }
        0 => (writer.nests(dialect, 1, true), &["unroll_and_jam"]),
        1 => (writer.nests(Dialect::Scf, 2, false), &["fuse_sibling", "fuse_sibling", "unroll"]),
        2 | 3 => (writer.parallel_loops(), PARALLEL_STEPS),
        4 => (
            writer.slice_kernel(dialect),
            &["hoist_loop_invariant_subsets", "hoist_loop_invariant_subsets", "unroll"],
        ),
        _ => (writer.nests(dialect, 1, false), NEST_STEPS),
    };
    let digest =
        results.iter().fold("%prime".to_owned(), |digest, result| writer.mix(&digest, result));
    let Writer { constants, body, .. } = writer;
    let payload = format!(
        "func.func @{name}_body(%a: index, %b: index, %s: index, %first: {BUFFER}, %second: {BUFFER}) -> i64 {{
%prime = arith.constant 1000003 : i64
%zero = arith.constant 0 : index
%true = arith.cmpi sgt, %s, %zero : index
%false = arith.cmpi slt, %s, %zero : index
%s_i8 = arith.index_cast %s : index to i8
%s_i32 = arith.index_cast %s : index to i32
{constants}{body}return {digest} : i64
}}\n"
    );
    Kernel { payload, caller: caller(name), steps }
}
