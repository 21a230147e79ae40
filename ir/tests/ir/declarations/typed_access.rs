use transform_ir::prelude::*;

use super::ops::{Groups, Transfer};
use super::{assert_rejected, print, read};

#[op(
    name = "typed.window",
    format = "$base custom<DynamicIndexList>($offsets, $static_offsets) \
              custom<DynamicIndexList>($sizes, $static_sizes) attr-dict"
)]
struct Window {
    #[operand]
    base: I32,
    #[mixed(operands = "offsets", constants = "static_offsets")]
    origin: Vec<OpFoldResult>,
    #[mixed(operands = "sizes", constants = "static_sizes")]
    extent: Vec<OpFoldResult>,
}

#[op(name = "typed.repeat", terminator = "typed.next")]
struct Repeat {
    #[operand]
    inits: Vec<AnyType>,
    #[result(like = inits)]
    integers: Vec<AnyInteger>,
    #[region(arguments = |op, ir| op.operand_types(ir))]
    body: Region,
    #[region(arguments = |_, _| Vec::new())]
    cleanup: Option<Region>,
}

#[op(name = "typed.next", traits(Terminator))]
struct Next {
    #[operand]
    values: Vec<AnyType>,
}

/// A rewriter positioned after a first op, with the four arguments in scope.
fn start() -> (Rewriter, Op, Vec<Value>) {
    let (mut rw, op) = read("decl.options slow").unwrap();
    let arguments = op.block(&rw).unwrap().arguments(&rw).to_vec();
    rw.set_insertion_point(InsertPoint::After(op));
    (rw, op, arguments)
}

fn verified_text(rw: &Rewriter, first: Op) -> String {
    verify(rw, first.parent_op(rw).unwrap()).unwrap();
    print(rw, first, false).lines().skip(1).collect::<Vec<_>>().join("\n")
}

#[test]
fn operand_setters_keep_the_segments_right() {
    let (mut rw, first, arguments) = start();
    let copy = Transfer::create(&mut rw, arguments[0], &[], &[arguments[2]], None);
    copy.set_from(&mut rw, &[arguments[2], arguments[2]]);
    copy.set_mask(&mut rw, Some(arguments[3]));
    assert_eq!(verified_text(&rw, first), "decl.copy %arg0[%arg2, %arg2] to[%arg2], %arg3 : f32");
    assert_eq!(copy.mask_use(&rw), Some(copy.operand_use(&rw, 4)));
}

#[test]
fn a_mixed_list_is_given_read_and_set_whole() {
    let (mut rw, first, arguments) = start();
    let [four, value] = [OpFoldResult::index(4), arguments[2].into()];
    let window = Window::create(&mut rw, arguments[0], &[four], &[value, four]);
    window.set_origin(&mut rw, &[value, value]);
    assert_eq!(window.extent(&rw), [value, four]);
    assert_eq!(window.sizes_range(&rw), 3..4);
    assert_eq!(
        (window.sizes(&rw), window.static_sizes(&rw)),
        (&arguments[2..3], &[DYNAMIC, 4][..])
    );
    assert_eq!(verified_text(&rw, first), "typed.window %arg0 [%arg2, %arg2] [%arg2, 4]");
}

#[test]
fn the_parts_of_a_mixed_list_have_to_agree() {
    assert_rejected(
        r#""typed.window"(%arg0, %arg2) <{operandSegmentSizes = array<i32: 1, 1, 0>,
            static_offsets = array<i64: 4>, static_sizes = array<i64>}> : (i32, index) -> ()"#,
        "expected 0 dynamic values for 'static_offsets', but got 1",
    );
}

#[test]
fn closures_fill_regions() {
    let (mut rw, first, arguments) = start();
    let repeat = Repeat::create(&mut rw, &[arguments[0], arguments[3]], |_, inner| vec![inner[0]]);
    assert_eq!(repeat.cleanup(&rw), None);
    repeat.fill_cleanup(&mut rw, |_, _| Vec::new());
    expect_test::expect![[r#"
        %0 = "typed.repeat"(%arg0, %arg3) ({
        ^bb0(%arg4: i32, %arg5: f32):
          "typed.next"(%arg4) : (i32) -> ()
        }, {
          "typed.next"() : () -> ()
        }) : (i32, f32) -> i32"#]]
    .assert_eq(&verified_text(&rw, first));
}

#[test]
fn a_list_of_lists_records_its_lengths() {
    let (mut rw, first, arguments) = start();
    let groups = Groups::create(&mut rw, &[&arguments[..2], &[], &arguments[3..]]);
    verified_text(&rw, first);
    assert_eq!(groups.lengths(&rw), [2, 0, 1]);
}
