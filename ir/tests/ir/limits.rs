//! Input at and past the limits. The test threads' small stacks show that nothing overflows.

use transform_ir::SourceMap;
use transform_ir::limits::{MAX_INTEGER_DIGITS, MAX_NESTING};
use transform_ir::prelude::*;

use crate::support::{generic_text, parse};

fn in_op(attribute: &str) -> String {
    format!("\"zoo.a\"() {{value = {attribute}}} : () -> ()")
}

#[track_caller]
fn assert_refused(text: &str, reason: &str) {
    let error = parse_source(&mut Rewriter::new(), text, "input.mlir", ParseOptions::default())
        .unwrap_err();
    assert!(error.message().contains(reason), "{error}");
    assert!(error.location().position().is_some());
}

/// Each sort of nesting, this many levels deep.
fn nested_texts(depth: usize) -> Vec<String> {
    let nest = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    let map = |result: String| in_op(&format!("affine_map<(i)[n] -> ({result})>"));
    let chain: String =
        (0..depth).map(|level| format!("#a{} = [#a{level}]\n", level + 1)).collect();
    vec![
        in_op(&nest("[", "1", "]")),
        in_op(&nest("{a = ", "1", "}")),
        in_op(&nest("tuple<", "i1", ">")),
        in_op(&nest("(", "i1", ") -> ()")),
        in_op(&nest("memref<", "i1", ">")),
        in_op(&format!("loc({})", nest("\"a\"(", "unknown", ")"))),
        in_op(&format!("dense<{}> : tensor<{}i8>", nest("[", "1", "]"), "1x".repeat(depth))),
        map(nest("(", "i", ")")),
        map(nest("- ", "i", "")),
        map(nest("", "i", " floordiv n")),
        format!("#a0 = 1\n{chain}{}", in_op(&format!("#a{depth}"))),
        nest("\"zoo.a\"() ({", "", "}) : () -> ()"),
    ]
}

#[test]
fn nesting_of_500_is_read_and_printed() {
    for text in nested_texts(500) {
        let (rewriter, module) = parse(&text);
        let printed = generic_text(&rewriter, module);
        let (rewriter, module) = parse(&printed);
        assert!(generic_text(&rewriter, module) == printed, "{}", &text[..60]);
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for text in nested_texts(20 * MAX_NESTING) {
        assert_refused(&text, "deep");
    }
}

#[test]
fn aliases_cannot_grow_exponentially() {
    let doubling: String =
        (0..60).map(|level| format!("#a{} = [#a{level}, #a{level}]\n", level + 1)).collect();
    assert_refused(&format!("#a0 = 1\n{doubling}"), "expands past the limit");
}

#[test]
fn a_large_alias_cannot_be_used_without_end() {
    let doubling: String =
        (0..20).map(|level| format!("#a{} = [#a{level}, #a{level}]\n", level + 1)).collect();
    let uses = in_op("#a20").repeat(100);
    assert_refused(&format!("#a0 = 1\n{doubling}{uses}"), "the file expands past the limit");
}

#[test]
fn huge_numbers_are_refused() {
    assert_refused(&in_op("i16777216"), "bitwidth is limited");
    assert_refused(
        &in_op(&format!("{} : i999999", "9".repeat(MAX_INTEGER_DIGITS + 1))),
        "more digits",
    );
    assert_refused(&in_op("tensor<9223372036854775808xi1>"), "invalid dimension");
    assert_refused(&in_op("dense<1> : tensor<4294967296x4294967296xi1>"), "too many elements");
    let wide = format!("dense<[{}1]> : tensor<100xi16777215>", "0, ".repeat(99));
    assert_refused(&in_op(&wide), "expands past the limit");
    assert_refused("%r:4000000000 = \"zoo.a\"() : () -> i1", "4000000000 to bind");
}

#[test]
fn a_huge_splat_is_never_expanded() {
    let text = "dense<1> : tensor<1000000x1000000xi8>";
    let splat: Attr = text.parse().unwrap();
    assert_eq!(splat.to_string(), text);
    assert_eq!(splat.dense_elements(), None);
}

#[test]
fn constants_that_would_overflow_stay_unfolded() {
    let (large, dim) = (AffineExpr::constant(i64::MAX), AffineExpr::dim(0));
    assert_eq!((dim + large + large + 1).evaluate(&[0], &[]), None);
    assert_eq!((dim * large * 2).evaluate(&[0], &[]), Some(0));
    assert_eq!(AffineExpr::constant(i64::MIN).floor_div(-1).as_constant(), None);
}

#[test]
fn every_truncation_of_a_file_is_an_error() {
    let text = r#""zoo.é"() <{a = dense<[(1.0e1, 0x0)]> : tensor<1xcomplex<f32>>}> ({
        ^bb0(%x: memref<?x!zoo.t<"\22">, affine_map<(i)[n] -> (i mod n)>> loc("a":1:2)):
          %y:2 = "zoo.b"(%y#1)[^bb1] {s = @a::@"b"} : (i1) -> (i1, i1)
        ^bb1: "zoo.c"() : () -> ()
        }) : () -> ()"#;
    let mut options = ParseOptions::default();
    options.verify = false;
    let read = |text| parse_source(&mut Rewriter::new(), text, "input.mlir", options).map(drop);
    read(text).unwrap();
    for (end, _) in text.char_indices().skip(1) {
        assert!(read(&text[..end]).is_err(), "{}", &text[..end]);
    }
}

#[test]
fn simplifying_nested_remainders_does_not_explode() {
    let step =
        |inner: AffineExpr, level: i64| (inner + AffineExpr::dim(1) + level).modulo(1000 - level);
    let nested = (0..60).fold(AffineExpr::dim(0), step);
    let simplified = nested.simplify(2, 0);
    assert!(simplified.size() < 100 * nested.size());
    assert_eq!(simplified.evaluate(&[5, 77], &[]), nested.evaluate(&[5, 77], &[]));
}

#[test]
fn bytes_that_are_not_text_are_explained() {
    let read = |mut bytes: &[u8]| {
        SourceMap::default().read_from("input", &mut bytes).unwrap_err().to_string()
    };
    assert_eq!(read(b"// plain\n// caf\xE9\n"), "line 2 is not valid UTF-8");
    assert!(read(b"ML\xEFR\x0D").contains("bytecode; convert it to text with `mlir-opt"));
}
