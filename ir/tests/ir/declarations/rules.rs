use super::assert_rejected;

#[test]
fn counts_are_checked() {
    assert_rejected(r#"%0 = "decl.add"(%arg0) : (i32) -> i32"#, "expected 2 operands, but found 1");
    assert_rejected(
        r#""decl.call"(%arg0) : (i32) -> ()"#,
        "expected 1 or more results, but found 0",
    );
    assert_rejected(r#""decl.branch"() : () -> ()"#, "expected 2 or more regions, but found 0");
    assert_rejected(r#""decl.branch"() ({}, {}) : () -> ()"#, "region with 1 blocks");
}

#[test]
fn segment_sizes_are_checked() {
    let copy = |sizes: &str| {
        format!(r#""decl.copy"(%arg0, %arg2, %arg2) {sizes} : (i32, index, index) -> ()"#)
    };
    let sized = |sizes: &str| copy(&format!("<{{operandSegmentSizes = array<i32: {sizes}>}}>"));
    assert_rejected(&copy(""), "requires dense i32 array attribute 'operandSegmentSizes'");
    assert_rejected(&sized("1, 2"), "must have 4 elements, but got 2");
    assert_rejected(&sized("1, 3, -1, 0"), "cannot have negative elements");
    assert_rejected(
        &sized("1, 2, 2, 0"),
        "operand count (3) does not match with the total size (5)",
    );
    assert_rejected(
        &sized("1, 0, 0, 2"),
        "operand group starting at #1 requires 0 or 1 element, but found 2",
    );
    assert_rejected(
        &sized("0, 3, 0, 0"),
        "operand group starting at #0 requires 1 element, but found 0",
    );
    assert_rejected(
        r#""decl.groups"(%arg0) <{lengths = array<i32: 2>}> : (i32) -> ()"#,
        "must divide the 1 values",
    );
}

#[test]
fn types_are_checked() {
    assert_rejected(
        "%0 = decl.add %arg3, %arg3 : f32",
        "operand #0 must be integer, but got 'f32'",
    );
    assert_rejected(
        r#"%0 = "decl.add"(%arg0, %arg1) : (i32, i32) -> i1"#,
        "requires the same type",
    );
    assert_rejected(
        r#"%0 = "decl.compare"(%arg0, %arg3) : (i32, f32) -> i1"#,
        "all of {lhs, rhs} have same type",
    );
    assert_rejected(
        r#"%0 = "decl.compare"(%arg0, %arg1) : (i32, i32) -> i32"#,
        "'result' matches that of 'rhs'",
    );
    assert_rejected(
        r#"%0 = "decl.pair"(%arg3) : (f32) -> f32"#,
        "inferred type(s) 'vector<2xf32>' are incompatible",
    );
}

#[test]
fn attributes_are_checked() {
    assert_rejected("decl.options scale 1.5 slow", "whose maximum value is 1");
    assert_rejected("%0 = decl.call(%arg0) <{depth = -1 : i32}> : (i32) -> i1", "non-negative");
    assert_rejected(r#"%0 = "decl.constant"() : () -> i32"#, "requires attribute 'value'");
    assert_rejected(
        "decl.copy %arg0[] to[], 0",
        "64-bit signless integer attribute whose value is positive",
    );
    assert_rejected(
        "decl.options sizes [1, -1] slow",
        "whose value is non-negative with at most 3 elements",
    );
    assert_rejected(
        "decl.options sizes [1, 1, 1, 1] slow",
        "attribute 'sizes' failed to satisfy constraint",
    );
    assert_rejected("decl.options slow {names = [\"a\", 1]}", "string array attribute");
    assert_rejected("decl.options calls \"f\" slow", "expected flat symbol reference attribute");
    assert_rejected("%0 = decl.add %arg0, %arg1 {roundingMode = 3 : i32} : i32", "one of nearest");
}

#[test]
fn places_are_checked() {
    assert_rejected("decl.done\n^next:", "expects parent op 'decl.branch'");
    assert_rejected(
        r#""decl.branch"() ({ "any.other"() : () -> () }, {}) : () -> ()"#,
        "to end with 'decl.done'",
    );
}

#[test]
fn the_hook_runs_last() {
    assert_rejected(
        "%0 = decl.add %arg0, %arg1 hints<hot> round \"+inf\" : i32",
        "cannot hint upwards",
    );
}
