use std::cell::RefCell;
use std::rc::Rc;

use expect_test::expect;
use transform_ir::prelude::*;

use crate::support::{find, parse};

const NEST: &str = r#"
%0 = "t.source"() : () -> i32
"t.outer"() ({
^entry(%a: i32):
  "t.jump"()[^second] : () -> ()
^third:
  "t.use"(%late, %0, %a) : (i32, i32, i32) -> ()
^second:
  %late = "t.late"() : () -> i32
  "t.jump"()[^third] : () -> ()
}) : () -> ()
"#;

fn names(ir: &Ir, ops: impl Iterator<Item = Op>) -> String {
    ops.map(|op| op.name(ir).as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn walks_go_in_pre_and_post_order() {
    let (rewriter, module) = parse(NEST);
    assert_eq!(
        names(&rewriter, module.walk(&rewriter)),
        "builtin.module t.source t.outer t.jump t.use t.late t.jump"
    );
    assert_eq!(
        names(&rewriter, module.walk_post(&rewriter)),
        "t.source t.jump t.use t.late t.jump t.outer builtin.module"
    );
}

#[test]
fn a_walk_skips_ops_that_are_erased_before_their_turn() {
    let (mut rewriter, module) = parse(NEST);
    let outer = find(&rewriter, module, "t.outer");
    let mut visited = Vec::new();
    rewriter.walk(module, |rewriter, op| {
        visited.push(op);
        if !outer.is_erased(rewriter) {
            rewriter.erase_op(outer);
        }
    });
    assert_eq!(names(&rewriter, visited.into_iter()), "t.source builtin.module");
}

#[test]
fn a_clone_uses_its_own_values_and_blocks_even_ahead_of_their_definition() {
    let (mut rewriter, module) = parse(NEST);
    let outer = find(&rewriter, module, "t.outer");
    rewriter.position_before(outer);
    rewriter.clone_op(outer, &mut Mapping::new());
    rewriter.erase_op(outer);
    verify(&rewriter, module).unwrap();
    expect![[r#"
        module {
          %0 = "t.source"() : () -> i32
          "t.outer"() ({
          ^bb0(%arg0: i32):
            "t.jump"()[^bb2] : () -> ()
          ^bb1:  // pred: ^bb2
            "t.use"(%1, %0, %arg0) : (i32, i32, i32) -> ()
          ^bb2:  // pred: ^bb0
            %1 = "t.late"() : () -> i32
            "t.jump"()[^bb1] : () -> ()
          }) : () -> ()
        }
    "#]]
    .assert_eq(&module.display(&rewriter).to_string());
}

#[test]
fn the_insertion_point_outlives_the_op_that_marks_it() {
    let (mut rewriter, module) =
        parse(r#""t.a"() : () -> ()  "t.b"() : () -> ()  "t.c"() : () -> ()"#);
    let marker = find(&rewriter, module, "t.b");
    rewriter.position_before(marker);
    rewriter.erase_op(marker);
    rewriter.create(OpState::new("t.new", Location::UNKNOWN));
    assert_eq!(names(&rewriter, module.walk(&rewriter).skip(1)), "t.a t.new t.c");
}

#[test]
fn listeners_hear_of_nested_ops_before_their_parent() {
    #[derive(Default)]
    struct Erasures(RefCell<Vec<&'static str>>);
    impl Listener for Erasures {
        fn op_erased(&self, ir: &Ir, op: Op) {
            self.0.borrow_mut().push(op.name(ir).as_str());
        }
        fn value_erased(&self, _: &Ir, _: Value) {
            self.0.borrow_mut().push("argument");
        }
    }
    let (mut rewriter, module) = parse(NEST);
    let (erasures, outer) = (Rc::new(Erasures::default()), find(&rewriter, module, "t.outer"));
    rewriter.with_listener(erasures.clone(), |rewriter| rewriter.erase_op(outer));
    rewriter.erase_op(find(&rewriter, module, "t.source"));
    assert_eq!(erasures.0.borrow().join(" "), "t.jump t.late t.use t.jump argument t.outer");
}

#[test]
#[should_panic(expected = "a 't.late' op was used after it had been erased")]
fn the_id_of_an_erased_op_is_detected() {
    let (mut rewriter, module) = parse(NEST);
    let late = find(&rewriter, module, "t.late");
    rewriter.erase_op(find(&rewriter, module, "t.outer"));
    late.location(&rewriter);
}

#[test]
#[should_panic(expected = "cannot modify 't.late', which is part of the running script")]
fn erasing_around_a_frozen_op_is_refused() {
    let (mut rewriter, module) = parse(NEST);
    rewriter.freeze(find(&rewriter, module, "t.late"));
    rewriter.erase_op(find(&rewriter, module, "t.outer"));
}

#[test]
fn symbol_lookup_follows_renames_erasures_and_rollbacks() {
    let (mut rewriter, module) = parse("module @a {}  module @b {}  module @b_0 {}");
    let lookup = |ir: &Ir, name| ir.lookup_symbol(module, Name::new(name));
    let (a, b) = (lookup(&rewriter, "a").unwrap(), lookup(&rewriter, "b").unwrap());
    assert_eq!(rewriter.unique_symbol_name(module, "b").as_str(), "b_1");
    let checkpoint = rewriter.checkpoint();
    rewriter.erase_op(b);
    rewriter.set_attr(a, "sym_name", Attr::string("b"));
    assert_eq!((lookup(&rewriter, "a"), lookup(&rewriter, "b")), (None, Some(a)));
    rewriter.rollback(checkpoint);
    assert_eq!((lookup(&rewriter, "a"), lookup(&rewriter, "b")), (Some(a), Some(b)));
}

#[test]
fn a_rewriter_can_go_to_another_thread() {
    let (mut rewriter, module) = parse(r#""a.old"() : () -> ()"#);
    // The listener of the greedy driver is gone by the time it returns.
    canonicalize(&mut rewriter, module);
    let erase = move || {
        rewriter.erase_op(find(&rewriter, module, "a.old"));
        module.walk(&rewriter).count()
    };
    assert_eq!(std::thread::spawn(erase).join().unwrap(), 1);
}

#[test]
fn a_rewriter_with_a_listener_changes_nothing_unheard_on_another_thread() {
    struct Silent;
    impl transform_ir::Listener for Silent {}

    let (mut rewriter, module) = parse(r#""a.old"() : () -> ()"#);
    rewriter.add_listener(std::rc::Rc::new(Silent));
    let erase = move || rewriter.erase_op(find(&rewriter, module, "a.old"));
    let panic = std::thread::spawn(erase).join().unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("from another thread"));
}
