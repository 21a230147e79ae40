use transform_ir::prelude::*;

use crate::support::{find, parse};

/// Inserts thousands of ops where `place` says, given an anchor and the latest op.
fn check_order_after_inserting(place: impl Fn(Op, Op) -> InsertPoint) {
    let (mut rewriter, module) =
        parse(r#""t.first"() : () -> ()  "t.anchor"() : () -> ()  "t.last"() : () -> ()"#);
    let anchor = find(&rewriter, module, "t.anchor");
    let mut latest = anchor;
    for _ in 0..5_000 {
        rewriter.set_insertion_point(place(anchor, latest));
        latest = rewriter.create(OpState::new("t.new", Location::UNKNOWN));
    }
    let ops: Vec<Op> = anchor.block(&rewriter).unwrap().ops(&rewriter).collect();
    assert_eq!(ops.len(), 5_003);
    assert!(ops.windows(2).all(
        |pair| pair[0].is_before(&rewriter, pair[1]) && !pair[1].is_before(&rewriter, pair[0])
    ));
}

#[test]
fn order_holds_wherever_ops_pile_up() {
    check_order_after_inserting(|anchor, _| InsertPoint::Before(anchor));
    check_order_after_inserting(|anchor, _| InsertPoint::After(anchor));
    check_order_after_inserting(|_, latest| InsertPoint::Before(latest));
    check_order_after_inserting(|_, latest| InsertPoint::After(latest));
}
