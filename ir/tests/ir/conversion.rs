use std::rc::Rc;

use expect_test::expect;
use transform_ir::conversion::*;
use transform_ir::prelude::*;

use crate::support::{find, generic_text, parse};

const HOLDER: &str = r#"
"old.holder"() ({
^bb0(%argument: i32):
  "new.before"(%argument) : (i32) -> ()
  "new.end"(%argument) : (i32) -> ()
}) : () -> ()"#;

const CHAIN: &str = r#"
%0 = "other.make"() : () -> i32
%1 = "old.step"(%0) : (i32) -> i32
%2 = "old.step"(%1) : (i32) -> i32
"other.use"(%2) : (i32) -> ()"#;

fn target() -> ConversionTarget {
    let mut target = ConversionTarget::new();
    target.set_dialect("new", Legality::Legal).set_op("builtin.module", Legality::Legal);
    target.set_dialect("bad", Legality::Illegal);
    target.set_dialect("old", Legality::when(|ir, op| op.attr(ir, "done").is_some()));
    target
}

/// Puts a `name` op on the holder's argument before the terminator, and redirects the argument to it.
fn redirect_argument(name: &'static str) -> ConversionPatternSet {
    let mut patterns = ConversionPatternSet::new();
    patterns.add_named("old.holder", move |op, rw| {
        let block = op.region(rw, 0).entry(rw).unwrap();
        let (argument, end) = (block.argument(rw, 0), block.last_op(rw).unwrap());
        rw.position_before(end);
        let state = OpState::new(name, rw.location()).operands([argument]).results([Type::i32()]);
        let new = rw.create(state).result(rw, 0);
        rw.replace_all_uses(argument, new);
        rw.set_attr(op, "done", Attr::unit());
        true
    });
    patterns
}

fn widening_patterns(can_materialize: bool) -> ConversionPatternSet {
    let mut converter = TypeConverter::new();
    converter.add_conversion(Some).add_conversion(|ty| (ty == Type::i32()).then(Type::i64));
    let bridge = |name: &'static str| {
        move |rw: &mut Rewriter, value: Value, ty: Type| {
            Some(
                rw.create(OpState::new(name, rw.location()).operands([value]).results([ty]))
                    .result(rw, 0),
            )
        }
    };
    if can_materialize {
        converter
            .add_source_materialization(bridge("new.narrow"))
            .add_target_materialization(bridge("new.widen"));
    }
    let mut patterns = ConversionPatternSet::new();
    patterns.add_converting(Some("old.step".into()), &Rc::new(converter), |op, operands, rw| {
        let state =
            OpState::new("new.step", rw.location()).operands(operands).results([Type::i64()]);
        let new = rw.create(state);
        rw.replace_op_with(op, new);
        true
    });
    patterns
}

fn names(ir: &Ir, ops: &[Op]) -> Vec<&'static str> {
    ops.iter().map(|op| op.name(ir).as_str()).collect()
}

#[test]
fn redirecting_an_argument_to_an_illegal_op_is_undone() {
    let (mut rw, module) = parse(HOLDER);
    let before = generic_text(&rw, module);
    let error = apply_partial_conversion(&mut rw, module, &target(), &redirect_argument("bad.op"))
        .unwrap_err();
    assert_eq!(
        error.message(),
        "failed to legalize operation 'old.holder' that was explicitly marked illegal"
    );
    assert_eq!(find(&rw, module, "new.end").operand(&rw, 0).defining_op(&rw), None);
    assert_eq!(generic_text(&rw, module), before);
}

#[test]
fn the_replacement_and_earlier_ops_keep_the_argument() {
    let (mut rw, module) = parse(HOLDER);
    apply_full_conversion(&mut rw, module, &target(), &redirect_argument("new.op")).unwrap();
    let source = |name| find(&rw, module, name).operand(&rw, 0).defining_op(&rw);
    assert_eq!(
        ["new.before", "new.op", "new.end"].map(source),
        [None, None, Some(find(&rw, module, "new.op"))]
    );
}

#[test]
fn only_chosen_uses_are_redirected() {
    let (mut rw, module) = parse(CHAIN);
    let mut patterns = ConversionPatternSet::new();
    patterns.add_named("old.step", |op, rw| {
        let (result, operand) = (op.result(rw, 0), op.operand(rw, 0));
        rw.replace_uses_if(result, operand, |ir, slot| {
            slot.owner(ir).name(ir).as_str() == "other.use"
        });
        rw.set_attr(op, "done", Attr::unit());
        true
    });
    apply_partial_conversion(&mut rw, module, &target(), &patterns).unwrap();
    let users: Vec<Op> = find(&rw, module, "old.step").users(&rw).collect();
    assert_eq!(names(&rw, &users), ["other.use", "old.step"]);
}

#[test]
fn only_the_edges_of_the_converted_ops_are_materialized() {
    let (mut rw, module) = parse(CHAIN);
    let left =
        apply_partial_conversion(&mut rw, module, &target(), &widening_patterns(true)).unwrap();
    assert_eq!(names(&rw, &left), ["other.make", "other.use"]);
    expect![[r#"
        module {
          %0 = "other.make"() : () -> i32
          %1 = "new.widen"(%0) : (i32) -> i64
          %2 = "new.step"(%1) : (i64) -> i64
          %3 = "new.step"(%2) : (i64) -> i64
          %4 = "new.narrow"(%3) : (i64) -> i32
          "other.use"(%4) : (i32) -> ()
        }
    "#]]
    .assert_eq(&print_op(&rw, module, PrintOptions::default()));
}

#[test]
fn a_missing_materialization_undoes_the_conversion() {
    let (mut rw, module) = parse(CHAIN);
    let before = generic_text(&rw, module);
    let error = apply_partial_conversion(&mut rw, module, &target(), &widening_patterns(false))
        .unwrap_err();
    assert!(
        error.message().contains("unresolved materialization from ('i32') to ('i64')"),
        "{error}"
    );
    assert_eq!(generic_text(&rw, module), before);
}

#[test]
fn full_conversion_refuses_ops_that_no_rule_covers() {
    let (mut rw, module) = parse(CHAIN);
    let error =
        apply_full_conversion(&mut rw, module, &target(), &widening_patterns(true)).unwrap_err();
    assert_eq!(error.message(), "failed to legalize operation 'other.make'");
}

#[test]
fn analysis_lists_what_could_be_converted_and_changes_nothing() {
    let (mut rw, module) = parse(CHAIN);
    let before = generic_text(&rw, module);
    let legalizable = analyze_conversion(&mut rw, module, &target(), &widening_patterns(true));
    assert_eq!(names(&rw, &legalizable), ["builtin.module", "old.step", "old.step"]);
    assert_eq!(generic_text(&rw, module), before);
}

#[test]
fn patterns_chain_and_a_cycle_among_them_is_abandoned() {
    let (mut rw, module) = parse(r#""old.a"() : () -> ()"#);
    let mut patterns = ConversionPatternSet::new();
    for (from, to) in
        [("old.a", "old.b"), ("old.b", "old.a"), ("old.b", "old.c"), ("old.c", "new.d")]
    {
        patterns.add_named(from, move |op, rw| {
            let state = OpState::new(to, rw.location());
            let new = rw.create(state);
            rw.replace_op_with(op, new);
            true
        });
    }
    apply_full_conversion(&mut rw, module, &target(), &patterns).unwrap();
    assert_eq!(names(&rw, &module.walk(&rw).collect::<Vec<_>>()), ["builtin.module", "new.d"]);
}

#[test]
fn a_recursively_legal_op_shields_its_body() {
    let (mut rw, module) = parse(r#""new.shield"() ({ "bad.op"() : () -> () }) : () -> ()"#);
    let (mut target, patterns) = (target(), ConversionPatternSet::new());
    assert!(apply_full_conversion(&mut rw, module, &target, &patterns).is_err());
    target.set_recursive("new.shield");
    assert!(apply_full_conversion(&mut rw, module, &target, &patterns).is_ok());
}

#[test]
fn the_rule_for_other_ops_yields_to_specific_ones() {
    let (mut rw, module) = parse(CHAIN);
    let mut target = target();
    target.set_other_ops(Legality::Legal);
    apply_full_conversion(&mut rw, module, &target, &widening_patterns(true)).unwrap();
    assert_eq!(find(&rw, module, "new.step").result_types(&rw), [Type::i64()]);
}

/// Converts `CHAIN` with a pattern that knows nothing of conversions.
fn convert_plainly(change: fn(&mut Rewriter, Op, Op)) -> Result<String, Diagnostic> {
    let (mut rw, module) = parse(CHAIN);
    let mut converter = TypeConverter::new();
    converter.add_conversion(Some).add_unrealized_casts();
    let mut patterns = ConversionPatternSet::new();
    patterns.add_converting(
        Some("old.step".into()),
        &Rc::new(converter),
        move |op, operands, rw| {
            let state = OpState::new("new.step", rw.location()).operands(operands);
            let new = rw.create(state.results([Type::i64()]));
            change(rw, op, new);
            true
        },
    );
    apply_partial_conversion(&mut rw, module, &target(), &patterns)?;
    Ok(print_op(&rw, module, PrintOptions::default()))
}

#[test]
fn a_plain_rewriter_cannot_go_round_the_conversion() {
    let replaced = convert_plainly(|rw, op, new| rw.replace_op_with(op, new)).unwrap();
    expect![[r#"
        module {
          %0 = "other.make"() : () -> i32
          %1 = "new.step"(%0) : (i32) -> i64
          %2 = unrealized_conversion_cast %1 : i64 to i32
          %3 = "new.step"(%2) : (i32) -> i64
          %4 = unrealized_conversion_cast %3 : i64 to i32
          "other.use"(%4) : (i32) -> ()
        }
    "#]]
    .assert_eq(&replaced);
    let redirected = convert_plainly(|rw, op, new| {
        rw.replace_result_uses(op, new);
        rw.erase_op(op);
    });
    assert_eq!(redirected.unwrap(), replaced);
    let retyped = convert_plainly(|rw, op, new| {
        let result = new.result(rw, 0);
        rw.set_type(result, Type::i32());
        rw.replace_op_with(op, new);
        rw.set_type(result, Type::i64());
    });
    assert_eq!(retyped.unwrap(), replaced);
    let erased = convert_plainly(|rw, op, _| rw.erase_op(op)).unwrap_err();
    assert!(erased.message().contains("materialization from () to ('i32')"), "{erased}");
}

#[test]
fn a_materialization_of_the_wrong_type_is_an_error() {
    let (mut rw, module) = parse(CHAIN);
    let before = generic_text(&rw, module);
    let mut converter = TypeConverter::new();
    converter
        .add_conversion(|_| Some(Type::i64()))
        .add_target_materialization(|_, value, _| Some(value));
    let mut patterns = ConversionPatternSet::new();
    patterns.add_converting(Some("old.step".into()), &Rc::new(converter), |op, operands, rw| {
        rw.set_operands(op, operands);
        rw.set_attr(op, "done", Attr::unit());
        true
    });
    let error = apply_partial_conversion(&mut rw, module, &target(), &patterns).unwrap_err();
    assert_eq!(error.message(), "the materialization from ('i32') to ('i64') made ('i32')");
    assert_eq!(generic_text(&rw, module), before);
}
