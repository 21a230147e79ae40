use transform_ir::prelude::*;

use crate::support::{find, parse};

#[track_caller]
fn check_error(text: &str, expected: &str) {
    let error = parse_source(&mut Rewriter::new(), text, "input.mlir", ParseOptions::default())
        .unwrap_err();
    let (_, line, _) = error.location().position().unwrap();
    assert_eq!(format!("{line}: {}", error.message()), expected);
}

#[test]
fn a_value_must_dominate_its_uses() {
    let diamond = r#""t.f"() ({
      "t.branch"()[^left, ^right] : () -> ()
    ^left:
      %0 = "t.make"() : () -> i32
      "t.branch"()[^join] : () -> ()
    ^right:
      "t.branch"()[^join] : () -> ()
    ^join:
      "t.use"(%0) : (i32) -> ()
    }) : () -> ()"#;
    check_error(diamond, "9: operand #0 does not dominate this use");
    parse(&diamond.replace("[^left, ^right]", "[^left]"));
}

#[test]
fn a_value_is_not_visible_outside_its_region() {
    let text =
        "\"t.use\"(%0) : (i32) -> ()\n\"t.f\"() ({ %0 = \"t.make\"() : () -> i32 }) : () -> ()";
    check_error(text, "1: operand #0 does not dominate this use");
}

#[test]
fn an_isolated_op_sees_no_outer_value() {
    let text = "%0 = \"t.make\"() : () -> i32\nmodule {\n\"t.use\"(%0) : (i32) -> ()\n}";
    check_error(text, "3: 't.use' op using value defined outside the region");
}

#[test]
fn symbols_are_unique() {
    check_error("module @a {}\nmodule @a {}", "2: redefinition of symbol named 'a'");
}

#[test]
fn an_unknown_op_of_a_known_dialect_gets_a_suggestion() {
    let expected = "1: unregistered operation 'builtin.modul' found in dialect ('builtin'); did you mean 'builtin.module'?";
    check_error(r#""builtin.modul"() : () -> ()"#, expected);
}

#[test]
fn a_huge_result_count_is_refused_without_allocating() {
    check_error(
        r#"%r:4000000000 = "t.f"() : () -> i32"#,
        "1: operation defines 1 results but was provided 4000000000 to bind",
    );
}

#[test]
fn regions_nest_up_to_the_limit() {
    let nest = |depth| "module {".repeat(depth) + &"}".repeat(depth);
    let (rewriter, module) = parse(&nest(1024));
    assert_eq!(module.display(&rewriter).to_string().lines().count(), 2048);
    check_error(&nest(100_000), "1: regions are nested more than 1024 deep");
}

#[test]
fn a_use_of_an_erased_value_is_an_error() {
    let (mut rewriter, module) =
        parse("%0 = \"t.make\"() : () -> i32\n\"t.use\"(%0) : (i32) -> ()");
    rewriter.erase_op(find(&rewriter, module, "t.make"));
    assert_eq!(
        verify(&rewriter, module).unwrap_err().message(),
        "'t.use' op operand #0 is a value that was erased"
    );
}

/// Large enough to be shared among threads.
fn many_functions(count: usize) -> String {
    let function = |index| {
        format!(
            "  \"t.f\"() ({{\n    %1 = \"t.make\"(%0) {{map = #map{}}} : (i1) -> i32\n    \"t.use\"(%1) : (i32) -> ()\n  }}) : () -> ()\n",
            if index < count - 1 { "" } else { "1" }
        )
    };
    let aliases = "#map = affine_map<(d0) -> (d0)>\n#map1 = affine_map<() -> (1)>\n";
    let functions: String = (0..count).map(function).collect();
    format!("{aliases}module {{\n  %0 = \"t.top\"() : () -> i1\n{functions}}}\n")
}

#[test]
fn a_large_module_prints_in_order() {
    let text = many_functions(4000);
    let (rewriter, module) = parse(&text);
    assert!(module.display(&rewriter).to_string() == text);
}

#[test]
fn the_first_error_of_a_large_module_is_reported() {
    let wrong = "module { \"builtin.module\"() : () -> () }\n";
    let (late, early) = (
        many_functions(4000).replace("\n}\n", &format!("\n{wrong}}}\n")),
        format!("-> i1\n{wrong}"),
    );
    let line_of_error = |text: &str| {
        let error = parse_source(&mut Rewriter::new(), text, "input.mlir", ParseOptions::default())
            .unwrap_err();
        error.location().position().unwrap().1
    };
    assert_eq!(line_of_error(&late), 16_005);
    assert_eq!(line_of_error(&late.replace("-> i1\n", &early)), 5);
}

#[test]
fn an_op_is_checked_even_after_many_valid_ones_like_it() {
    let valid =
        "\"builtin.module\"() <{sym_visibility = \"private\"}> ({^bb0:}) : () -> ()\n".repeat(200);
    for wrong in [
        "<{sym_visibility = 1}> ({^bb0:}) : () -> ()",
        "<{sym_visibility = \"private\"}> ({^bb0:}) : () -> i1",
    ] {
        let text = format!("{valid}\"builtin.module\"() {wrong}");
        let error =
            parse_source(&mut Rewriter::new(), &text, "input.mlir", ParseOptions::default())
                .unwrap_err();
        assert_eq!(error.location().position().unwrap().1, 201);
    }
}
