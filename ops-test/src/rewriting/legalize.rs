//! `--test-legalize-patterns`: a partial conversion whose patterns make every kind of change, and mostly fail.

use transform_dialects::arith;
use transform_ir::conversion::{
    ConversionPatternSet, ConversionRewriter, ConversionTarget, Legality, apply_partial_conversion,
};
use transform_ir::prelude::*;

const LEGAL: &[&str] = &[
    "builtin.module",
    "func.func",
    "test.legal_op",
    "test.legal_op_c",
    "test.valid",
    "test.finish",
    "test.one_region_op",
    "test.return",
];
const ILLEGAL: &[&str] = &["test.illegal_op_f", "test.illegal_op_g", "test.region_builder"];
const LEGAL_IF_MARKED: &[&str] = &["test.value_replace", "test.post_order_legalization"];
const MARK: &str = "is_legal";

type Step = fn(Op, &mut ConversionRewriter) -> Option<()>;

const PATTERNS: &[(&str, Step)] = &[
    ("test.region", dissolve_region),
    ("test.region_builder", build_region),
    ("test.create_illegal_block", create_illegal_block),
    ("test.value_replace", replace_value),
    ("test.undo_block_erase", erase_second_block),
    ("test.illegal_op_with_region_anchor", create_child_before_parent),
    ("test.illegal_op_g", use_new_constant),
    ("test.hoist_me", hoist),
    ("test.invalid", make_valid),
    ("test.post_order_legalization", legalize_regions_first),
];

/// Converts test ops with patterns that have to be rolled back.
#[pass(name = "test-legalize-patterns")]
struct Legalize;

impl Pass for Legalize {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let mut target = ConversionTarget::new();
        let if_marked = Legality::when(|ir, op| op.attr(ir, MARK).is_some());
        for (names, legality) in
            [(LEGAL, Legality::Legal), (ILLEGAL, Legality::Illegal), (LEGAL_IF_MARKED, if_marked)]
        {
            for &name in names {
                target.set_op(name, legality.clone());
            }
        }
        let mut patterns = ConversionPatternSet::new();
        for &(root, step) in PATTERNS {
            patterns.add_named(root, move |op, rw| step(op, rw).is_some());
        }
        match apply_partial_conversion(rw, root, &target, &patterns) {
            Ok(left) => {
                for op in left {
                    rw.emit(Diagnostic::remark(
                        op.location(rw),
                        format!("op '{}' is not legalizable", op.name(rw)),
                    ));
                }
            }
            Err(error) => {
                rw.emit(error);
                rw.emit(Diagnostic::remark(root.location(rw), "applyPartialConversion failed"));
            }
        }
        Ok(())
    }
}

fn create(rw: &mut Rewriter, name: &str, operands: &[Value], types: &[Type]) -> Op {
    rw.create(OpState::new(name, rw.location()).operands(operands).results(types))
}

/// Creates a `name` op with one empty block.
fn create_with_block(rw: &mut Rewriter, name: &str, argument_types: &[Type]) -> Block {
    let region = rw.create_region();
    rw.create(OpState::new(name, rw.location()).region(region));
    rw.append_block(region, argument_types)
}

fn fill_illegally(rw: &mut Rewriter, block: Block, terminator: &str) {
    rw.set_insertion_point(InsertPoint::End(block));
    create(rw, "test.illegal_op_f", &[], &[Type::i32()]);
    create(rw, terminator, &[], &[]);
}

fn dissolve_region(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let (from, to) = (op.regions(rw).next()?, op.parent_region(rw)?);
    if op.attr(rw, "legalizer.should_clone").is_some() {
        rw.clone_region_into(from, to, &mut Mapping::new());
    } else {
        rw.move_blocks(from, to);
    }
    rw.erase_op(op);
    Some(())
}

fn build_region(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let block = create_with_block(rw, "test.region", &[Type::i64()]);
    fill_illegally(rw, block, "test.valid");
    rw.erase_op(op);
    Some(())
}

fn create_illegal_block(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let region = op.parent_region(rw)?;
    let block = rw.append_block(region, &[Type::i32(); 2]);
    fill_illegally(rw, block, "test.finish");
    rw.erase_op(op);
    Some(())
}

fn replace_value(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let &[from, to] = op.operands(rw) else { return None };
    rw.replace_all_uses(from, to);
    if op.attr(rw, "trigger_rollback").is_none() {
        rw.set_attr(op, MARK, Attr::unit());
    }
    Some(())
}

fn erase_second_block(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let second = op.regions(rw).next()?.blocks(rw).nth(1)?;
    rw.at(InsertPoint::Start(second), |rw| create(rw, "test.illegal_op_f", &[], &[Type::f32()]));
    rw.erase_block(second);
    Some(())
}

fn create_child_before_parent(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let terminator = create(rw, "test.illegal_op_terminator", &[], &[]);
    let block = create_with_block(rw, "test.illegal_op_with_region", &[]);
    rw.move_op(terminator, InsertPoint::End(block));
    rw.erase_op(op);
    Some(())
}

/// Replaces `op` by a `name` op of the same result types.
fn replace(op: Op, rw: &mut ConversionRewriter, name: &str, operands: &[Value]) -> Option<()> {
    let types = op.result_types(rw);
    let new = create(rw, name, operands, &types);
    rw.replace_op_with(op, new);
    Some(())
}

fn use_new_constant(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let zero = arith::constant(rw, Attr::i32(0));
    replace(op, rw, "test.legal_op_c", &[zero])
}

fn hoist(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let parent = op.parent_op(rw).filter(|parent| parent.block(rw).is_some())?;
    rw.move_op(op, InsertPoint::Before(parent));
    rw.position_before(op);
    replace(op, rw, "test.illegal_op_f", &[])
}

fn make_valid(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    let operands = op.operands(rw).to_vec();
    replace(op, rw, "test.valid", &operands)
}

fn legalize_regions_first(op: Op, rw: &mut ConversionRewriter) -> Option<()> {
    op.regions(rw)
        .all(|region| rw.legalize_region(region))
        .then(|| rw.set_attr(op, MARK, Attr::unit()))
}
