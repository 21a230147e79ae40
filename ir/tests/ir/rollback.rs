//! Random edits of every kind under nested checkpoints leave no trace once rolled back.

use std::collections::HashSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use transform_ir::panics;
use transform_ir::prelude::*;

use crate::support::{generic_text, parse};

const START: &str = r#"
"t.function"() ({
^entry(%a: i32, %b: i32):
  %0:2 = "t.pair"(%a, %a) {sym_name = "s0"} : (i32, i32) -> (i32, i32)
  %1 = "t.loop"(%0#0) ({
  ^body(%i: i32):
    %2 = "t.add"(%i, %b) : (i32, i32) -> i32
    "t.yield"(%2, %0#1) : (i32, i32) -> ()
  }) : (i32) -> i32
  "t.branch"(%1)[^left, ^right] : (i32) -> ()
^left(%c: i32):
  "t.branch"(%c)[^right] : (i32) -> ()
^right:
  "t.return"(%a) : (i32) -> ()
}) {sym_name = "s1"} : () -> ()
"#;

const EDIT_KINDS: usize = 20;

fn blocks_in(ir: &Ir, root: Op) -> Vec<Block> {
    root.walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir)).collect()
}

fn values_in(ir: &Ir, root: Op) -> Vec<Value> {
    let arguments = blocks_in(ir, root).into_iter().flat_map(|block| block.arguments(ir).to_vec());
    arguments.chain(root.walk(ir).flat_map(|op| op.results(ir))).collect()
}

/// Everything that can be observed: text, ids, and the order of uses and predecessors.
fn observe(ir: &Ir, root: Op) -> String {
    let ops: Vec<Op> = root.walk(ir).collect();
    assert!(ops.iter().all(|op| op.next(ir).is_none_or(|next| op.is_before(ir, next))));
    let uses: Vec<_> = values_in(ir, root)
        .iter()
        .map(|it| (it.owner(ir), it.uses(ir).collect::<Vec<_>>()))
        .collect();
    let edges: Vec<Vec<Block>> =
        blocks_in(ir, root).iter().map(|block| block.predecessors(ir).collect()).collect();
    let symbols = ["s0", "s1", "s2"].map(|name| ir.lookup_symbol(root, Name::new(name)));
    format!("{}{ops:?}{uses:?}{edges:?}{symbols:?}", generic_text(ir, root))
}

/// Makes one edit, or none where the choices do not fit its preconditions.
fn edit(rewriter: &mut Rewriter, root: Op, kind: usize, [x, y, z]: [usize; 3]) -> Option<()> {
    fn pick<T: Copy>(items: &[T], choice: usize) -> Option<T> {
        items.get(choice % items.len().max(1)).copied()
    }
    let ops: Vec<Op> = root.walk(rewriter).skip(1).collect();
    let (blocks, values) = (blocks_in(rewriter, root), values_in(rewriter, root));
    let (op, block, other_block) = (pick(&ops, x)?, pick(&blocks, y)?, pick(&blocks, z)?);
    let (value, other_value) = (pick(&values, y)?, pick(&values, z)?);
    let is_removable = |block: Block| {
        block.parent_op(rewriter) != Some(root) && block.predecessors(rewriter).count() == 0
    };
    let holds = |outer: Block, inner: Block| {
        inner.parent_op(rewriter).and_then(|op| op.ancestor_in(rewriter, outer)).is_some()
    };
    let can_move_block = is_removable(block) && block != other_block && !holds(block, other_block);
    let can_erase_block = is_removable(block);
    let is_intact = op
        .walk(rewriter)
        .all(|op| op.operands(rewriter).iter().all(|value| !value.is_erased(rewriter)));
    rewriter.position_before(op);
    match kind {
        0 => {
            let region = rewriter.create_region();
            rewriter.append_block(region, &[Type::i32()]);
            let state = OpState::new("t.new", Location::UNKNOWN)
                .operands([value, other_value])
                .results([Type::i32()]);
            rewriter.create(state.region(region).successors([block]));
        }
        1 => rewriter.erase_op(op),
        2 if !op.is_ancestor_of(rewriter, block.parent_op(rewriter)?) => {
            rewriter.move_op(op, InsertPoint::Start(block))
        }
        3 if is_intact && ops.len() < 60 => drop(rewriter.clone_op(op, &mut Mapping::new())),
        4 => rewriter.replace_all_uses(value, other_value),
        5 => rewriter.replace_uses_if(value, other_value, |_, slot| (slot.index() + x) % 2 == 0),
        6 => rewriter.set_operands(op, &[value, other_value, value][..z % 4]),
        7 => rewriter.set_attr(op, "sym_name", Attr::string(&format!("s{}", y % 3))),
        8 => rewriter.remove_attr(op, "sym_name"),
        9 => rewriter.set_type(value, Type::f32()),
        10 => rewriter.set_op_location(op, Location::UNKNOWN),
        11 => drop(rewriter.insert_argument(block, 0, Type::index())),
        12 if !block.arguments(rewriter).is_empty() => rewriter.erase_argument(block, 0),
        13 => drop(rewriter.split_block(op)),
        14 if can_erase_block => rewriter.erase_block(block),
        15 if can_move_block => rewriter.move_block_before(block, other_block),
        16 if can_move_block => {
            rewriter.inline_block(
                block,
                InsertPoint::End(other_block),
                &vec![value; block.arguments(rewriter).len()],
            );
        }
        17 if !op.successors(rewriter).is_empty() => rewriter.set_successor(op, 0, block),
        18 => rewriter.replace_op(op, &vec![value; op.results(rewriter).len()]),
        19 => drop(rewriter.insert_block_before(block, &[Type::i1()])),
        _ => return None,
    }
    Some(())
}

/// Makes an op with a region, a block, an argument, a result and a use, at the end of `root`.
fn add_loop(rewriter: &mut Rewriter, root: Op) -> Op {
    let region = rewriter.create_region();
    let body = rewriter.append_block(region, &[Type::i32()]);
    rewriter.set_insertion_point(InsertPoint::End(body));
    let argument = body.argument(rewriter, 0);
    rewriter.create(OpState::new("t.yield", Location::UNKNOWN).operands([argument]));
    let top = root.region(rewriter, 0).entry(rewriter).unwrap();
    rewriter.set_insertion_point(InsertPoint::End(top));
    let state = OpState::new("t.loop", Location::UNKNOWN).results([Type::i32()]);
    rewriter.create(state.region(region))
}

/// Undoes so much that this rollback, and each later one, frees what it undoes.
fn start_freeing(rewriter: &mut Rewriter, root: Op) {
    let (slots, checkpoint) = (rewriter.op_slots(), rewriter.checkpoint());
    for _ in 0..1000 {
        add_loop(rewriter, root);
    }
    rewriter.rollback(checkpoint);
    assert_eq!(rewriter.op_slots(), slots);
}

#[test]
fn undone_ops_are_freed_and_their_ids_stay_stale() {
    let (mut rewriter, root) = parse("");
    let (mut kept, mut undone) = (Vec::new(), Vec::new());
    for trial in 0..5000 {
        let checkpoint = rewriter.checkpoint();
        let op = add_loop(&mut rewriter, root);
        let note = Arc::new(trial);
        rewriter.leave_note(op, note.clone());
        if trial % 100 == 0 {
            rewriter.commit(checkpoint);
            kept.push((op, trial));
            continue;
        }
        let region = op.region(&rewriter, 0);
        let block = region.entry(&rewriter).unwrap();
        let slot = block.first_op(&rewriter).unwrap().operand_use(&rewriter, 0);
        undone.push((op, region, block, op.result(&rewriter, 0), slot));
        rewriter.rollback(checkpoint);
        assert!(trial < 1000 || Arc::strong_count(&note) == 1, "the note was not dropped");
    }
    assert!(rewriter.op_capacity() > 10_000 && rewriter.op_slots() < 1500);

    let ir: &Ir = &rewriter;
    verify(ir, root).unwrap();
    assert!(root.region(ir, 0).ops(ir).eq(kept.iter().map(|&(op, _)| op)));
    assert!(kept.iter().all(|(op, trial)| **op.note::<Arc<i32>>(ir).unwrap() == *trial));
    let slots: HashSet<usize> = root.walk(ir).map(|op| op.slot(ir)).collect();
    assert_eq!(slots.len(), root.walk(ir).count());
    for (op, region, block, value, slot) in undone {
        assert!(op.is_erased(ir) && region.is_erased(ir));
        assert!(block.is_erased(ir) && value.is_erased(ir));
        let reads: [&dyn Fn(); 5] = [
            &|| _ = op.name(ir),
            &|| _ = region.entry(ir),
            &|| _ = block.first_op(ir),
            &|| _ = value.ty(ir),
            &|| _ = slot.operand_index(ir),
        ];
        for read in reads {
            assert!(panics::catch(read).unwrap_err().to_string().contains("rolled back"));
        }
    }
}

#[test]
fn rollback_restores_everything_and_leaves_new_ids_stale() {
    check_random_edits(|_, _| {});
}

#[test]
fn so_does_a_rollback_that_frees() {
    check_random_edits(start_freeing);
}

fn check_random_edits(prepare: fn(&mut Rewriter, Op)) {
    let steps = prop::collection::vec((0..EDIT_KINDS + 5, [0..1000usize, 0..1000, 0..1000]), 1..60);
    let config =
        ProptestConfig { cases: 200, failure_persistence: None, ..ProptestConfig::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&steps, |steps| {
        let (mut rewriter, root) = parse(START);
        prepare(&mut rewriter, root);
        let open = |rewriter: &mut Rewriter| {
            (observe(rewriter, root), rewriter.op_capacity(), rewriter.checkpoint())
        };
        let roll_back =
            |rewriter: &mut Rewriter,
             (before, capacity, checkpoint): (String, usize, Checkpoint)| {
                let new_ops: Vec<Op> =
                    root.walk(rewriter).filter(|op| op.index() >= capacity).collect();
                rewriter.rollback(checkpoint);
                assert_eq!(observe(rewriter, root), before);
                assert!(
                    new_ops
                        .iter()
                        .all(|op| op.is_erased(rewriter) && op.index() < rewriter.op_capacity())
                );
            };
        let mut stack = vec![open(&mut rewriter)];
        for (kind, choices) in steps {
            match kind.checked_sub(EDIT_KINDS) {
                None => drop(edit(&mut rewriter, root, kind, choices)),
                Some(0) if stack.len() > 1 => rewriter.commit(stack.pop().unwrap().2),
                Some(1 | 2) if stack.len() > 1 => roll_back(&mut rewriter, stack.pop().unwrap()),
                Some(_) => stack.push(open(&mut rewriter)),
            }
        }
        stack.into_iter().rev().for_each(|entry| roll_back(&mut rewriter, entry));
        Ok(())
    });
    outcome.unwrap();
}
