use transform_ir::prelude::*;

use super::ops::Jump;
use super::{assert_prints, assert_rejected, assert_round_trips, read};

#[test]
fn enums_and_flags_are_written_without_their_dialect() {
    assert_round_trips(&[
        "%0 = decl.add %arg0, %arg1 hints<hot, leaf> : i32",
        "%0 = decl.add %arg0, %arg1 hints<all> round toward_zero {note} : i32",
        "%0 = decl.add %arg0, %arg1 round \"+inf\" : i32",
        "decl.options axis  y slow",
    ]);
    assert_prints(
        "%0 = decl.add %arg0, %arg1 hints #decl.hints<leaf,hot,small> : i32",
        "%0 = decl.add %arg0, %arg1 hints<all> : i32",
    );
    assert_rejected(
        "%0 = decl.add %arg0, %arg1 round up : i32",
        "expected one of nearest, toward_zero, +inf",
    );
}

#[test]
fn defaults_are_left_out() {
    assert_prints(
        "%0 = decl.add %arg0, %arg1 hints<none> round nearest : i32",
        "%0 = decl.add %arg0, %arg1 : i32",
    );
    assert_prints("decl.options label = \"anonymous\" sizes [] slow", "decl.options slow");
}

#[test]
fn types_follow_from_relations_attributes_and_hooks() {
    assert_round_trips(&[
        "%flag = decl.compare %arg0<%arg1 : i32",
        "%0 = decl.constant 1.500000e+00 : f32\n%1 = decl.pair %0 : f32\n\"any.use\"(%1) : (vector<2xf32>) -> ()",
    ]);
    assert_rejected(
        "%0 = decl.compare %arg3 < %arg3 : f32",
        "cannot infer the type of 'result' from 'rhs'",
    );
    assert_rejected("%0 = decl.pair %arg0 : i32", "needs a float");
}

#[test]
fn look_ahead_tells_groups_apart_that_start_with_a_comma() {
    assert_round_trips(&[
        "decl.copy %arg0[] to[%arg2, %arg2]",
        "decl.copy %arg0[%arg2] to[], 4",
        "decl.copy %arg0[%arg2] to[], %arg3 : f32",
        "decl.copy %arg0[%arg2] to[%arg2], %arg3 : f32, 4",
    ]);
}

#[test]
fn clauses_are_read_in_any_order_but_once() {
    assert_prints(
        "decl.options scale 0.5 calls @f on(%arg0, %arg3 : i32, f32) sizes [1, 2] label = \"é\" eager fast",
        "decl.options eager label = \"\\C3\\A9\" sizes [1, 2] on(%arg0, %arg3 : i32, f32) calls @f scale 5.000000e-01 fast",
    );
    assert_rejected("decl.options eager eager slow", "`eager` clause can appear at most once");
    assert_rejected("decl.options", "expected 'slow'");
}

#[test]
fn the_shipped_directives_round_trip() {
    assert_round_trips(&[
        "decl.slice[]",
        "decl.slice[4, %arg2, [8], [%arg2], -1]",
        "decl.select %arg0[all] : i32",
        "%0 = decl.select %arg0[0, -1] by [2, %arg2] : (i32) -> f32",
        "%0:2 = decl.select %arg0[except(1)] by *(%arg2) : (i32) -> (f32, i1)",
    ]);
    assert_rejected("decl.slice[x]", "expected SSA value or integer");
}

#[test]
fn whole_lists_are_divided_among_the_fields() {
    assert_round_trips(&[
        "%status = decl.call(%arg0) : (i32) -> i1",
        "%status, %outputs:2 = decl.call(%arg0, %arg3) <{depth = 2 : i32}> {note} : (i32, f32) -> (i1, f32, f32)",
        "decl.groups (%arg0, %arg3), (), (%arg2) : (i32, f32), (), (index)",
    ]);
    assert_rejected("%0 = decl.call(%arg0) : (i32, i32) -> i1", "got 1 operands and 2 types");
    assert_rejected("%0 = decl.call(%arg0) : i32", "expected a function type");
}

#[test]
fn an_empty_terminator_is_implied() {
    assert_round_trips(&[
        "decl.branch {\n}",
        "decl.branch attributes {note} {\n  decl.done %arg0 : i32\n} else {\n}",
        "decl.branch {\n} or {\n}, {\n  decl.done {note}\n}",
    ]);
}

#[test]
fn successors_are_listed() {
    let (rw, op) =
        read("decl.jump ^next or [^last, ^next]\n^next: decl.jump ^last or []\n^last:").unwrap();
    let jump = op.cast::<Jump>(&rw).unwrap();
    assert_eq!(jump.others(&rw)[1], jump.first(&rw));
    let text = print_op(&rw, op.parent_op(&rw).unwrap(), PrintOptions::default());
    assert!(text.contains("decl.jump ^bb1 or[^bb2, ^bb1]\n"), "{text}");
}

#[op(name = "d.weights", format = "$scales (`shift` $shifts^)? attr-dict")]
struct Weights {
    #[attr(range = 0..=1)]
    scales: DenseArray<f32>,
    #[attr]
    shifts: Option<DenseArray<i8>>,
}

#[test]
fn dense_arrays_of_any_element_are_bare_lists() {
    assert_round_trips(&["d.weights []", "d.weights [5.000000e-01, 1.000000e+00] shift [-1, 2]"]);
    assert_prints("d.weights array<f32: 1.0>", "d.weights [1.000000e+00]");
    assert_rejected("d.weights [2.0]", "maximum value is 1");
    assert_rejected("d.weights array<f64: 1.0>", "f32 dense array");
}
