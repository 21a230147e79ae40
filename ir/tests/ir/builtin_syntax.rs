//! How types, attributes and locations are read and printed.

use expect_test::expect;
use transform_ir::prelude::*;

use crate::support::parse;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for &(written, printed) in cases {
        let attr: Attr = written.parse().unwrap_or_else(|error| panic!("{written}: {error}"));
        assert_eq!(attr.to_string(), printed);
    }
}

fn reprint(text: &str, debug_info: bool) -> String {
    let (rewriter, module) = parse(text);
    let mut options = PrintOptions::default();
    options.debug_info = debug_info;
    print_op(&rewriter, module, options)
}

#[test]
fn types_print_in_one_form() {
    check(&[
        ("tensor< 0x4 x ? x f32 >", "tensor<0x4x?xf32>"),
        ("tensor<*xcomplex<bf16>>", "tensor<*xcomplex<bf16>>"),
        ("tensor<2xui7, 3>", "tensor<2xui7, 3 : i64>"),
        ("vector<2x[4]xindex>", "vector<2x[4]xindex>"),
        ("memref<2xi8, affine_map<(i) -> (i)>, 0>", "memref<2xi8>"),
        ("memref<?xi8, strided<[?], offset: 0>, 3>", "memref<?xi8, strided<[?]>, 3>"),
        ("memref<2xi8, #zoo.layout, #zoo.space>", "memref<2xi8, #zoo.layout, #zoo.space>"),
        ("(i1) -> ((si2) -> ())", "(i1) -> ((si2) -> ())"),
        ("() -> (none)", "() -> none"),
        ("!zoo<cage<\"a>\", (i1) -> i1>>", "!zoo.cage<\"a>\", (i1) -> i1>"),
        ("!zoo<two words>", "!zoo<two words>"),
    ]);
}

#[test]
fn integers_wrap_to_their_type() {
    check(&[
        ("200 : i8", "-56 : i8"),
        ("200 : ui8", "200 : ui8"),
        ("1 : i1", "true"),
        ("-1 : si1", "-1 : si1"),
        ("0xFFFFFFFFFFFFFFFF", "-1 : i64"),
        ("0xFFFFFFFFFFFFFFFF : ui64", "18446744073709551615 : ui64"),
        ("-9223372036854775808 : index", "-9223372036854775808 : index"),
        ("0x80000000000000000 : i68", "-147573952589676412928 : i68"),
        (
            "[1, 1 : i32, 1.0, 0x7FF0000000000000 : f64]",
            "[1, 1 : i32, 1.000000e+00, 0x7FF0000000000000 : f64]",
        ),
    ]);
}

#[test]
fn floats_take_the_first_form_that_keeps_their_value() {
    check(&[
        ("-0.0 : f16", "-0.000000e+00 : f16"),
        ("0.1 : f32", "1.000000e-01 : f32"),
        ("3.14159265 : f32", "3.14159274 : f32"),
        ("0.001234567 : f32", "0.00123456703 : f32"),
        ("1.17549435e-38 : f32", "1.17549435E-38 : f32"),
        ("16777216.0 : f32", "0x4B800000 : f32"),
        ("1.0e9 : f16", "0x7C00 : f16"),
        ("464.0 : f8E4M3FN", "4.480000e+02 : f8E4M3FN"),
        ("0x80 : f8E5M2FNUZ", "0x80 : f8E5M2FNUZ"),
        ("100.0 : f4E2M1FN", "6.000000e+00 : f4E2M1FN"),
        ("1.5 : f80", "1.500000e+00 : f80"),
        ("0x3FFF0000000000000000000000000001 : f128", "0x3FFF0000000000000000000000000001 : f128"),
    ]);
}

#[test]
fn elements_are_read_in_every_form() {
    check(&[
        ("dense<[[7, 7], [7, 7]]> : tensor<2x2xi3>", "dense<-1> : tensor<2x2xi3>"),
        ("dense<[[[1], [2]]]> : tensor<1x2x1xi8>", "dense<[[[1], [2]]]> : tensor<1x2x1xi8>"),
        ("dense<\"0x0100FFFF\"> : vector<2xi16>", "dense<[1, -1]> : vector<2xi16>"),
        ("dense<\"0x05\"> : tensor<3xi1>", "dense<[true, false, true]> : tensor<3xi1>"),
        ("dense<[]> : tensor<0xf32>", "dense<> : tensor<0xf32>"),
        ("dense<((0, 1), (4, 5))> : tensor<2x2xi8>", "dense<[[0, 1], [4, 5]]> : tensor<2x2xi8>"),
        ("dense<((0, 1), 2)> : tensor<3xi8>", "dense<[0, 1, 2]> : tensor<3xi8>"),
        ("dense<(1, 2)> : tensor<9xcomplex<i8>>", "dense<(1,2)> : tensor<9xcomplex<i8>>"),
        (
            "dense<[\"a\", \"b\"]> : tensor<2x!zoo.name>",
            "dense<[\"a\", \"b\"]> : tensor<2x!zoo.name>",
        ),
        ("sparse<[[0, 1]], [5]> : tensor<2x2xi32>", "sparse<[[0, 1]], 5> : tensor<2x2xi32>"),
        ("sparse<[1, 1], [5, 6]> : tensor<2xi8>", "sparse<[1, 1], [5, 6]> : tensor<2xi8>"),
        ("sparse<> : tensor<2xi32>", "sparse<> : tensor<2xi32>"),
        ("array<i16: -1, 0x10>", "array<i16: -1, 16>"),
        ("array<i64>", "array<i64>"),
    ]);
}

#[test]
fn more_than_a_hundred_elements_print_in_hexadecimal() {
    let elements: Vec<Attr> = (0..101).map(|index| Attr::bool(index == 9)).collect();
    let dense = Attr::dense(Type::tensor(&[101], Type::i1()), &elements);
    assert_eq!(dense.to_string(), r#"dense<"0x00020000000000000000000000"> : tensor<101xi1>"#);
    assert_eq!(dense.dense_elements(), Some(elements));
}

#[test]
fn names_and_strings_are_escaped() {
    check(&[
        (r#""é\n\"\\\ff""#, r#""\C3\A9\0A\22\\\FF""#),
        (r#"@"plain"::@"two words""#, r#"@plain::@"two words""#),
        (r#"{z, "a b" = unit, "m" = 1}"#, r#"{"a b", m = 1 : i64, z}"#),
    ]);
}

#[test]
fn affine_expressions_are_simplified_as_they_are_read() {
    check(&[
        (
            "affine_map<(i, j)[n] -> (2 + n + j + i * 0)>",
            "affine_map<(d0, d1)[s0] -> (d1 + s0 + 2)>",
        ),
        ("affine_map<(i) -> (i - i floordiv 4 * 4)>", "affine_map<(d0) -> (d0 mod 4)>"),
        (
            "affine_map<(i, j) -> ((i * 6 + j) mod 3, -7 floordiv 2)>",
            "affine_map<(d0, d1) -> (d1 mod 3, -4)>",
        ),
        (
            "affine_set<(i)[n] : (i <= n, i == 2)>",
            "affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)>",
        ),
    ]);
}

#[test]
fn locations_are_flattened() {
    check(&[
        (r#"loc(fused["a":1:2, unknown, fused["b", "a":1:2]])"#, r#"loc(fused["a":1:2, "b"])"#),
        (r#"loc(fused<"why">[])"#, r#"loc(fused<"why">[unknown])"#),
        (
            r#"loc(callsite("f"("a":1) at "a":2:3 to 2:9))"#,
            r#"loc(callsite("f"("a":1:0) at "a":2:3 to :9))"#,
        ),
    ]);
}

#[test]
fn aliases_are_renamed_and_reach_into_unknown_syntax() {
    let text = r#"
        #shift = affine_map<(i) -> (i + 1)>
        !word = i16
        "zoo.a"() {id = distinct[7]<>, inner = #zoo.box<#shift, !word, distinct[7]<>>} : () -> () loc(#later)
        #later = loc("name"("a.c":1:2))
    "#;
    expect![[r##"
        #map = affine_map<(d0) -> (d0 + 1)>
        module {
          "zoo.a"() {id = distinct[0]<>, inner = #zoo.box<#map, i16, distinct[0]<>>} : () -> () loc(#loc2)
        } loc(#loc)
        #loc = loc("input.mlir":0:0)
        #loc1 = loc("a.c":1:2)
        #loc2 = loc("name"(#loc1))
    "##]].assert_eq(&reprint(text, true));
}

#[test]
fn only_resources_in_use_are_printed() {
    let text = r#"
        "zoo.a"() {weights = dense_resource<used> : tensor<1xi8>} : () -> ()
        {-# dialect_resources: {builtin: {unused: "0x0100000000", used: "0x01000000ab"}, zoo: {open: true}} #-}
    "#;
    expect![[r#"
        module {
          "zoo.a"() {weights = dense_resource<used> : tensor<1xi8>} : () -> ()
        }

        {-#
          dialect_resources: {
            builtin: {
              used: "0x01000000AB"
            },
            zoo: {
              open: true
            }
          }
        #-}
    "#]]
    .assert_eq(&reprint(text, false));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let clean =
        "// first\n\"zoo.a\"() {a = #zoo.list<1,\n2>} : () -> ()\n\"zoo.b\"() : () -> () // last\n";
    let windows = format!("\u{FEFF}{}", clean.trim_end().replace('\n', "\r\n"));
    assert_eq!(reprint(&windows, true), reprint(clean, true));
}

#[test]
fn mistakes_are_located() {
    let mistakes = [
        "256 : i8",
        "128 : si8",
        "-1 : ui8",
        "1 : f32",
        "0x10000 : f16",
        "\"open",
        "\"\\q\"",
        "{a, b, a}",
        "[1, // comment\n 2 // another\n 3]",
        "[1,\u{A0}2]",
        "#missing",
        "!builtin.cage",
        "#zoo.box<(]>",
        "vector<0xf32>",
        "tensor<2xnone>",
        "memref<2x2xf32, strided<[1]>>",
        "dense<[[1], [2, 3]]> : tensor<2x1xi8>",
        "dense<[1, 2]> : tensor<3xi8>",
        "dense<\"0x010203\"> : tensor<2xi16>",
        "sparse<[[2]], [1]> : tensor<2xi8>",
        "affine_map<(i, j) -> (i * j)>",
        "affine_map<(i) -> (k)>",
        "[distinct[0]<1>, distinct[0]<2>]",
    ];
    let errors = mistakes.map(|text| format!("{}\n", text.parse::<Attr>().unwrap_err()));
    expect![[r#"
        <string>:1:1: error: integer constant out of range for type 'i8'
        <string>:1:1: error: integer constant out of range for type 'si8'
        <string>:1:2: error: negative integer literal not valid for unsigned integer type 'ui8'
        <string>:1:1: error: a decimal integer needs a trailing '.' to be a value of type 'f32'
        <string>:1:1: error: hexadecimal float constant out of range for type 'f16'
        <string>:1:5: error: expected '"' to end the string literal
        <string>:1:2: error: unknown escape in string literal
        <string>:1:8: error: duplicate key 'a' in dictionary attribute
        <string>:2:3: error: expected ',' or ']'
        <string>:1:4: error: unexpected character U+00A0
        <string>:1:1: error: undefined symbol alias id 'missing'
        <string>:1:1: error: unknown type `cage` in dialect `builtin`
        <string>:1:9: error: unbalanced brackets in a dialect's syntax: expected ')'
        <string>:1:8: error: vector types must have positive constant sizes
        <string>:1:10: error: invalid tensor element type 'none'
        <string>:1:8: error: the layout has 1 dimensions, but the memref has 2
        <string>:1:19: error: the lists of an elements literal must all have the same shape
        <string>:1:7: error: inferred shape of elements literal ([2]) does not match type 'tensor<3xi8>'
        <string>:1:7: error: elements hex data size is invalid for provided type: 'tensor<2xi16>'
        <string>:1:7: error: a sparse index lies outside 'tensor<2xi8>'
        <string>:1:25: error: non-affine expression: one operand of '*' must be constant or symbolic
        <string>:1:20: error: use of undeclared identifier 'k'
        <string>:1:26: error: distinct[0] already refers to 1 : i64
    "#]].assert_eq(&errors.concat());
}

#[test]
fn threads_intern_the_same_values() {
    let intern =
        || (0..5000).map(|size| Type::tensor(&[size, 77], Type::f16())).collect::<Vec<_>>();
    let other = std::thread::spawn(intern);
    assert_eq!(intern(), other.join().unwrap());
}

#[test]
fn simplifying_collects_terms_and_cancels_factors() {
    for (written, simplified) in [
        ("d1 + d0 * 2 - d1 + s0", "d0 * 2 + s0"),
        ("(d0 * 4 + d1 * 2) ceildiv 6", "(d0 * 2 + d1) ceildiv 3"),
        ("d0 mod 8 + d0 floordiv 8 * 8", "d0"),
        ("(d0 * s0 + s0) floordiv s0", "d0 + 1"),
        ("d0 * s0 + d1 - d0 * s0", "d1"),
    ] {
        let map: AffineMap = format!("(d0, d1)[s0] -> ({written})").parse().unwrap();
        assert_eq!(map.simplify().results()[0].to_string(), simplified);
    }
}

#[test]
fn strides_are_found_in_affine_layouts() {
    let strides = |result: &str| {
        let ty: Type =
            format!("memref<4x4xf32, affine_map<(i, j)[n] -> ({result})>>").parse().unwrap();
        ty.strides_and_offset()
    };
    assert_eq!(strides("(i * 4 + j + 1) * 2"), Some((vec![8, 2], 2)));
    assert_eq!(strides("i * n + j + n"), Some((vec![DYNAMIC, 1], DYNAMIC)));
    assert_eq!(strides("i floordiv 2 + j"), None);
}
