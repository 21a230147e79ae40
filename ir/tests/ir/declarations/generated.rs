use transform_ir::prelude::*;

use super::ops::*;
use super::{print, read};

/// A rewriter positioned after a first op, with the four arguments in scope.
fn start() -> (Rewriter, Op, Vec<Value>) {
    let (mut rw, op) = read("decl.options slow").unwrap();
    let arguments = op.block(&rw).unwrap().arguments(&rw).to_vec();
    rw.set_insertion_point(InsertPoint::After(op));
    (rw, op, arguments)
}

#[test]
fn constructors_infer_types_and_record_segments() {
    let (mut rw, first, arguments) = start();
    let sum = Add::create(&mut rw, arguments[0], arguments[1]);
    sum.set_hints(&mut rw, Hints::HOT | Hints::SMALL);
    let value = sum.result(&rw);
    Compare::create(&mut rw, value, arguments[0]);
    Transfer::create(&mut rw, value, &[], &[arguments[2]], Some(arguments[3]));
    Pair::create(&mut rw, arguments[3]);
    Constant::create(&mut rw, Attr::index(3));
    Call::create(&mut rw, value, &[], &[Type::f32()]);
    verify(&rw, first.parent_op(&rw).unwrap()).unwrap();
    expect_test::expect![[r#"
        decl.options slow
        %0 = decl.add %arg0, %arg1 hints<hot, small> : i32
        %flag = decl.compare %0<%arg0 : i32
        decl.copy %0[] to[%arg2], %arg3 : f32
        %1 = decl.pair %arg3 : f32
        %2 = decl.constant 3 : index
        %status, %outputs = decl.call(%0) : (i32) -> (i1, f32)"#]]
    .assert_eq(&print(&rw, first, false));
}

#[test]
fn accessors_follow_arity_through_aliases() {
    let (mut rw, op) = read("decl.copy %arg0[%arg2, %arg2] to[], 4").unwrap();
    let copy = op.cast::<Transfer>(&rw).unwrap();
    assert_eq!(
        (copy.from(&rw).len(), copy.to(&rw).len(), copy.mask(&rw), copy.stride(&rw)),
        (2, 0, None, Some(4))
    );

    let index = copy.from(&rw)[0];
    Transfer::op_name().set_operand_group(&mut rw, op, 2, &[index]);
    copy.set_stride(&mut rw, None);
    assert_eq!(print(&rw, op, false), "decl.copy %arg0[%arg2, %arg2] to[%arg2]");
}

#[test]
fn only_required_defaults_are_stored() {
    let (rw, op) = read("%0 = decl.add %arg0, %arg1 : i32").unwrap();
    assert_eq!(op.cast::<Add>(&rw).unwrap().rounding_mode(&rw), Rounding::Nearest);
    assert_eq!(
        print(&rw, op, true),
        r#"%0 = "decl.add"(%arg0, %arg1) <{hints = #decl.hints<none>}> : (i32, i32) -> i32"#
    );
}

#[test]
fn an_empty_optional_region_is_none() {
    let (rw, op) = read("decl.branch {} or {}, {}").unwrap();
    let branch = op.cast::<Branch>(&rw).unwrap();
    assert_eq!((branch.fallback(&rw), branch.more(&rw).len()), (None, 2));
}

#[test]
fn effects_come_from_fields_and_traits() {
    let effects = |body| {
        let (rw, op) = read(body).unwrap();
        let mut effects = Vec::new();
        op.name(&rw).effects(&rw, op, &mut |effect, _| effects.push(effect)).then_some(effects)
    };
    assert_eq!(
        effects("decl.copy %arg0[%arg2] to[%arg2]"),
        Some(vec![Effect::Read, Effect::Write])
    );
    assert_eq!(effects("%0 = decl.add %arg0, %arg1 : i32"), Some(vec![]));
    assert_eq!(effects("decl.options slow"), None);
}

#[test]
fn hooks_are_found_without_being_listed() {
    let (mut rw, op) = read("%0 = decl.compare %arg0 < %arg0 : i32").unwrap();
    assert_eq!(Compare::op_name().fold(&mut rw, op, &[None, None]), Attr::bool(false).into());
    assert!(!Add::op_name().can_fold());
}

#[op_interface]
trait Cost {
    fn cost(&self, ir: &Ir) -> usize;
}

#[attach]
impl Cost for Module {
    fn cost(&self, ir: &Ir) -> usize {
        self.walk(ir).count()
    }
}

#[test]
fn an_interface_attaches_to_an_op_of_another_crate() {
    let (rw, op, _) = start();
    let module = op.ancestors(&rw).last().unwrap();
    assert_eq!(module.interface::<dyn Cost>(&rw).unwrap().cost(&rw), 4);
    assert!(op.interface::<dyn Cost>(&rw).is_none());
}

#[test]
fn the_table_can_be_inspected() {
    let def = OpName::get("decl.options").def();
    let label = def.attributes.iter().find(|attribute| attribute.name == "label").unwrap();
    assert_eq!(label.default_value(), Some(Attr::string("anonymous")));
    assert!(def.format_text.starts_with("oilist(") && !def.format_text.contains('\n'));
    assert_eq!(OpName::check_registry(), Ok(()));
}
