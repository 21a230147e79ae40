//! Canonicalization keeps the meaning of random integer programs.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use transform_dialects::{arith, func};
use transform_ir::prelude::*;

const EDGES: [i64; 8] = [-128, -127, -1, 0, 1, 2, 100, 127];
const BINARY: [&str; 14] = [
    "addi", "subi", "addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui",
    "minui", "divsi", "divui",
];
const FLAGS: [&str; 4] = ["none", "nsw", "nuw", "nsw, nuw"];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// A function of two `i8` that returns every value it computes.
fn program(steps: &[[usize; 4]]) -> String {
    let mut lines: Vec<String> =
        EDGES.map(|edge| format!("%c{edge} = arith.constant {edge} : i8")).into();
    let mut values = vec!["%x".to_owned(), "%y".to_owned()];
    for (step, &[kind, first, second, detail]) in steps.iter().enumerate() {
        let pick = |choice: usize| match choice % 3 {
            0 => format!("%c{}", EDGES[choice / 3 % EDGES.len()]),
            1 => values[values.len() - 1].clone(),
            _ => values[choice / 3 % values.len()].clone(),
        };
        let (a, b, extension) = (pick(first), pick(second), ["extsi", "extui"][detail / 10 % 2]);
        let compare = format!("%p{step} = arith.cmpi {}, {a}, {b} : i8", PREDICATES[detail % 10]);
        lines.push(match (kind % 18, BINARY.get(kind % 18)) {
            (..=4, Some(name)) => format!("%{step} = arith.{name} {a}, {b} overflow<{}> : i8", FLAGS[detail % 4]),
            (_, Some(name)) => format!("%{step} = arith.{name} {a}, {b} : i8"),
            (14, _) => format!("{compare} %{step} = arith.select %p{step}, {a}, {b} : i8"),
            (15, _) => format!("{compare} %{step} = arith.select %p{step}, {}, {b} : i8", pick(detail)),
            (16, _) => format!("{compare} %{step} = arith.{extension} %p{step} : i1 to i8"),
            _ => format!("%n{step} = arith.trunci {a} : i8 to i4 %{step} = arith.{extension} %n{step} : i4 to i8"),
        });
        values.push(format!("%{step}"));
    }
    let (types, body) = (vec!["i8"; values.len()].join(", "), lines.join("\n"));
    format!(
        "func.func @f(%x: i8, %y: i8) -> ({types}) {{\n{body}\nreturn {} : {types} }}",
        values.join(", ")
    )
}

fn unsigned(value: i64, width: u32) -> i64 {
    value & ((1 << width) - 1)
}

fn signed(value: i64, width: u32) -> i64 {
    value << (64 - width) >> (64 - width)
}

/// The result of `op`, or `None` if that is poison or undefined.
fn execute(ir: &Ir, op: Op, inputs: &[i64]) -> Option<i64> {
    let width = op.operands(ir).first().map_or(8, |operand| operand.ty(ir).bit_width().unwrap());
    let [a, b] = [0, 1].map(|index| inputs.get(index).copied().unwrap_or(0));
    let (ua, ub) = (unsigned(a, width), unsigned(b, width));
    let flags =
        op.attr(ir, "overflowFlags").and_then(arith::OverflowFlags::from_attr).unwrap_or_default();
    let checked = |compute: fn(i64, i64) -> i64| {
        let (as_signed, as_unsigned) = (compute(a, b), compute(ua, ub));
        let wraps = (flags.contains(arith::OverflowFlags::NSW)
            && signed(as_signed, width) != as_signed)
            || (flags.contains(arith::OverflowFlags::NUW)
                && unsigned(as_unsigned, width) != as_unsigned);
        (!wraps).then_some(as_signed)
    };
    let result = match &op.name(ir).as_str()["arith.".len()..] {
        "constant" => op.attr(ir, "value")?.as_i64()?,
        "addi" => checked(|a, b| a + b)?,
        "subi" => checked(|a, b| a - b)?,
        "muli" => checked(|a, b| a * b)?,
        "divsi" => a.checked_div(b).filter(|&quotient| signed(quotient, width) == quotient)?,
        "divui" => ua.checked_div(ub)?,
        "andi" => a & b,
        "ori" => a | b,
        "xori" => a ^ b,
        "maxsi" => a.max(b),
        "minsi" => a.min(b),
        "maxui" => ua.max(ub),
        "minui" => ua.min(ub),
        "extsi" | "trunci" => a,
        "extui" => ua,
        "select" => inputs[if a != 0 { 1 } else { 2 }],
        "cmpi" => {
            let relations = [
                a == b,
                a != b,
                a < b,
                a <= b,
                a > b,
                a >= b,
                ua < ub,
                ua <= ub,
                ua > ub,
                ua >= ub,
            ];
            relations[op.attr(ir, "predicate")?.as_i64()? as usize].into()
        }
        other => panic!("unexpected op {other}"),
    };
    Some(signed(result, op.result(ir, 0).ty(ir).bit_width().unwrap()))
}

/// What the function in `module` returns for each pair of edge values.
fn run(ir: &Ir, module: Op) -> Vec<Option<i64>> {
    let function = module.walk(ir).find_map(|op| op.cast::<func::Func>(ir)).unwrap();
    let body = function.body(ir).entry(ir).unwrap();
    let mut returned = Vec::new();
    for arguments in EDGES.into_iter().flat_map(|x| EDGES.map(|y| [x, y])) {
        let mut values: HashMap<Value, i64> =
            body.arguments(ir).iter().copied().zip(arguments).collect();
        for op in body.ops(ir) {
            let inputs = op.operands(ir).iter().map(|operand| values.get(operand).copied());
            if op.is::<func::Return>(ir) {
                returned.extend(inputs);
            } else if let Some(result) =
                inputs.collect::<Option<Vec<_>>>().and_then(|inputs| execute(ir, op, &inputs))
            {
                values.insert(op.result(ir, 0), result);
            }
        }
    }
    returned
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn canonicalization_keeps_every_defined_result(steps in prop::collection::vec([0..720usize, 0..720, 0..720, 0..720], 2..10)) {
        let (rw, text) = (&mut Rewriter::new(), program(&steps));
        let module = parse_source(rw, &text, "random.mlir", ParseOptions::default()).unwrap();
        let before = run(rw, module);
        transform_ir::rewrite::canonicalize(rw, module);
        verify(rw, module).unwrap();
        let kept = before.into_iter().zip(run(rw, module)).all(|(before, after)| before.is_none() || before == after);
        prop_assert!(kept, "{text}\nbecame\n{}", module.display(rw));
    }
}
