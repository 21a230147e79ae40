//! `--test-legalize-patterns`: a partial conversion whose patterns make every kind of change, and mostly fail.

use transform_dialects::arith;
use transform_ir::conversion::{
    ConversionPatternSet, ConversionRewriter, ConversionTarget, Legality, TypeConverter,
    apply_partial_conversion,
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

/// Patterns that make every kind of change.
#[pattern_set(converts)]
struct Steps;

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
        let mut converter = TypeConverter::new();
        converter.add_conversion(Some);
        patterns.include(Steps, &converter.into());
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

/// Moves or clones the blocks of the op into the region around it.
#[pattern(on("test.region"), set = Steps)]
fn dissolve_region(op: Op, rw: &mut Rewriter) -> Matched {
    let from = op.regions(rw).next().ok_or("it has no region")?;
    let to = op.parent_region(rw).ok_or("it is in no region")?;
    if op.attr(rw, "legalizer.should_clone").is_some() {
        rw.clone_region_into(from, to, &mut Mapping::new());
    } else {
        rw.move_blocks(from, to);
    }
    rw.erase_op(op);
    Ok(())
}

/// Builds a region that holds an illegal op.
#[pattern(on("test.region_builder"), set = Steps)]
fn build_region(op: Op, rw: &mut Rewriter) -> Matched {
    let block = create_with_block(rw, "test.region", &[Type::i64()]);
    fill_illegally(rw, block, "test.valid");
    rw.erase_op(op);
    Ok(())
}

/// Adds a block that holds an illegal op.
#[pattern(on("test.create_illegal_block"), set = Steps)]
fn create_illegal_block(op: Op, rw: &mut Rewriter) -> Matched {
    let region = op.parent_region(rw).ok_or("it is in no region")?;
    let block = rw.append_block(region, &[Type::i32(); 2]);
    fill_illegally(rw, block, "test.finish");
    rw.erase_op(op);
    Ok(())
}

/// Replaces the first operand by the second everywhere.
#[pattern(converts, on("test.value_replace"), set = Steps)]
fn replace_value(op: Op, rw: &mut ConversionRewriter) -> Matched {
    let &[from, to] = op.operands(rw) else {
        return Err(refusal!("it does not have two operands"));
    };
    rw.replace_all_uses(from, to);
    if op.attr(rw, "trigger_rollback").is_none() {
        rw.set_attr(op, MARK, Attr::unit());
    }
    Ok(())
}

/// Puts an illegal op into a block, and erases the block.
#[pattern(on("test.undo_block_erase"), set = Steps)]
fn erase_second_block(op: Op, rw: &mut Rewriter) -> Matched {
    let second = op.regions(rw).next().and_then(|region| region.blocks(rw).nth(1));
    let second = second.ok_or("it has no second block")?;
    rw.at(InsertPoint::Start(second), |rw| create(rw, "test.illegal_op_f", &[], &[Type::f32()]));
    rw.erase_block(second);
    Ok(())
}

/// Creates an op before the one that it ends up in.
#[pattern(on("test.illegal_op_with_region_anchor"), set = Steps)]
fn create_child_before_parent(op: Op, rw: &mut Rewriter) -> Matched {
    let terminator = create(rw, "test.illegal_op_terminator", &[], &[]);
    let block = create_with_block(rw, "test.illegal_op_with_region", &[]);
    rw.move_op(terminator, InsertPoint::End(block));
    rw.erase_op(op);
    Ok(())
}

/// Replaces `op` by a `name` op of the same result types.
fn replace(op: Op, rw: &mut Rewriter, name: &str, operands: &[Value]) -> Matched {
    let types = op.result_types(rw);
    let new = create(rw, name, operands, &types);
    rw.replace_op_with(op, new);
    Ok(())
}

/// Makes a legal op that uses one for which there is no rule.
#[pattern(on("test.illegal_op_g"), set = Steps)]
fn use_new_constant(op: Op, rw: &mut Rewriter) -> Matched {
    let zero = arith::constant(rw, Attr::i32(0));
    replace(op, rw, "test.legal_op_c", &[zero])
}

/// Moves the op out of its parent, and makes it illegal.
#[pattern(on("test.hoist_me"), set = Steps)]
fn hoist(op: Op, rw: &mut Rewriter) -> Matched {
    let parent = op.parent_op(rw).filter(|parent| parent.block(rw).is_some());
    let parent = parent.ok_or("it is at the top")?;
    rw.move_op(op, InsertPoint::Before(parent));
    rw.position_before(op);
    replace(op, rw, "test.illegal_op_f", &[])
}

/// Makes the op legal.
#[pattern(on("test.invalid"), set = Steps)]
fn make_valid(op: Op, rw: &mut Rewriter) -> Matched {
    let operands = op.operands(rw).to_vec();
    replace(op, rw, "test.valid", &operands)
}

/// Converts the ops in the regions before the op itself.
#[pattern(converts, on("test.post_order_legalization"), set = Steps)]
fn legalize_regions_first(op: Op, rw: &mut ConversionRewriter) -> Matched {
    require!(op.regions(rw).all(|region| rw.legalize_region(region)), "an op in it stays illegal");
    rw.set_attr(op, MARK, Attr::unit());
    Ok(())
}
