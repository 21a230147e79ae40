//! A large file is read by several threads, which must never show.

use transform_ir::prelude::*;

use crate::support::generic_text;

const MODULES: usize = 900;

/// Enough small modules to be shared out, with `odd_line` after the one at `place`.
fn file(place: usize, odd_line: &str) -> String {
    let mut text = String::from("#shared = 7 : i32\n");
    for index in 0..MODULES {
        text += &format!(
            r#"module @m{index} {{
  "t.region"() ({{
  ^bb0(%a: i32 loc(#late)):
    "t.branch"(%b)[^bb1] {{n = #shared}} : (i32) -> () loc(#late)
  ^bb1:
    %b = "t.make"(%a, %a) : (i32, i32) -> i32
  }}) : () -> ()
}}
"#
        );
        if index == place {
            text += odd_line;
        }
    }
    text + "#late = loc(\"late.py\":1:2)\n"
}

/// The text with locations and the order of uses, or the error.
fn read(text: &str, in_order: bool) -> Result<(String, Vec<usize>), String> {
    let mut rw = Rewriter::new();
    // Under a checkpoint, one thread reads everything.
    let checkpoint = in_order.then(|| rw.checkpoint());
    let mut options = ParseOptions::default();
    options.verify = false;
    let module = parse_source(&mut rw, text, "input.mlir", options);
    checkpoint.into_iter().for_each(|checkpoint| rw.commit(checkpoint));
    let module = module.map_err(|error| error.to_string())?;
    let operands = module.walk(&rw).flat_map(|op| op.operands(&rw));
    let uses = operands.flat_map(|value| value.uses(&rw)).map(|slot| slot.operand_index(&rw));
    Ok((generic_text(&rw, module), uses.collect()))
}

#[test]
fn threads_change_neither_the_ir_nor_the_error() {
    let odd_lines = [
        ("", true),
        ("#between = 1\n", true),
        ("%top = \"t.make\"() : () -> i32\n", true),
        ("%a = \"t.make\"() : () -> i32\n", false),
        ("\"t.use\"(%nowhere) : (i32) -> ()\n", false),
        ("\"t.branch\"()[^nowhere] : () -> ()\n", false),
        ("module attributes {t.id = distinct[0]<1>} {}\n", true),
        ("module @outer {\nmodule {}\nmodule {}\n}\n", true),
        ("module { ? }\n", false),
    ];
    for (odd_line, is_valid) in odd_lines {
        for place in [MODULES / 6, MODULES / 3] {
            let text = file(place, odd_line);
            let expected = read(&text, true);
            assert_eq!(expected.is_ok(), is_valid, "{odd_line}");
            assert!(read(&text, false) == expected, "{odd_line} after module {place}");
        }
    }
}

#[test]
fn a_distinct_id_holds_for_the_whole_file() {
    let text = file(0, "").replace("n = #shared", "n = distinct[4]<1>");
    let (printed, _) = read(&text, false).unwrap();
    assert!(printed.contains("distinct[0]") && !printed.contains("distinct[1]"));
}

#[test]
fn a_module_around_the_functions_changes_nothing() {
    let text = file(0, "").replace("i32\nmodule @m0", "i32\nmodule {\nmodule @m0");
    let text = text.replace("#late =", "}\n#late =");
    assert!(read(&text, false).unwrap() == read(&text, true).unwrap());
}

#[test]
fn a_large_nested_module_is_printed_and_verified_in_order() {
    let text = |stray: &str| {
        let inner = |index| {
            let last = if index % 3000 == 2999 { stray } else { "" };
            format!("    module @m{index} {{\n      %0 = \"t.make\"() : () -> i32\n{last}    }}\n")
        };
        let modules: String = (0..9000).map(inner).collect();
        format!("module {{\n  module {{\n{modules}  }}\n  module {{\n  }}\n}}")
    };
    let read = |text: &str| {
        let mut rw = Rewriter::new();
        let module = parse_source(&mut rw, text, "input.mlir", ParseOptions::default());
        module.map(|it| it.display(&rw).to_string()).map_err(|error| error.to_string())
    };
    assert!(read(&text("")).unwrap().trim() == text(""));
    let error = read(&text("      \"builtin.module\"() : () -> ()\n")).unwrap_err();
    assert!(error.contains("input.mlir:9002:"), "{error}");
}
