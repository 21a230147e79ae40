//! Lowering `scf` ops to the branches of `cf`.
//!
//! ```text
//! before                                 before; br ^test(%lb)
//! for %i = %lb to %ub step %s {          ^test(%i): cond_br %i < %ub, ^body, ^after
//!   body                        ->       ^body: body; br ^test(%i + %s)
//! }                                      ^after: after
//! after
//! ```
//!
//! Each pattern splits its op's block in two, and fills the gap with the blocks of the op's regions.

use transform_ir::prelude::*;

use crate::{arith, cf, loops, scf};

/// Lowers every `scf` op but an `scf.forall` with outputs to `cf` and `arith`. An op stays as it is while
/// its parent allows only one block.
#[pattern_set(converts)]
pub struct LowerToControlFlow;

/// Turns an `scf.forall` into an `scf.parallel`.
#[pattern(set = LowerToControlFlow)]
fn lower_forall(op: scf::Forall, rw: &mut Rewriter) -> Matched {
    loops::forall_to_parallel(rw, op)?;
    Ok(())
}

/// Turns an `scf.parallel` into a nest of `scf.for`.
#[pattern(set = LowerToControlFlow)]
fn lower_parallel(op: scf::Parallel, rw: &mut Rewriter) -> Matched {
    loops::parallel_to_for(rw, op);
    Ok(())
}

/// The two blocks that an op's block becomes. The op ends the first.
#[derive(Clone, Copy)]
struct Gap {
    before: Block,
    after: Block,
}

fn open_gap(rw: &mut Rewriter, op: Op) -> Result<Gap, Refusal> {
    let (block, parent) = op.block(rw).zip(op.parent_op(rw)).ok_or("it is in no other op")?;
    require!(
        !parent.has_trait(rw, Trait::SingleBlock) && !parent.has_trait(rw, Trait::GraphRegions),
        "the '{}' around it allows only one block",
        parent.name(rw)
    );
    let next = op.next(rw).ok_or("no op follows it")?;
    if block.is_entry(rw) {
        return Ok(Gap { before: block, after: rw.split_block(next) });
    }
    // Moving the head, not the tail, keeps the lowering of a long run of loops linear.
    let before = rw.insert_block_before(block, &block.argument_types(rw));
    for branch in block.predecessors(rw).filter_map(|from| from.last_op(rw)).collect::<Vec<_>>() {
        while let Some(index) = branch.successors(rw).iter().position(|&target| target == block) {
            rw.set_successor(branch, index, before);
        }
    }
    for index in (0..block.arguments(rw).len()).rev() {
        let (old, new) = (block.argument(rw, index), before.argument(rw, index));
        rw.replace_all_uses(old, new);
        rw.erase_argument(block, index);
    }
    while let Some(first) = block.first_op(rw).filter(|&first| first != next) {
        rw.move_op(first, InsertPoint::End(before));
    }
    Ok(Gap { before, after: block })
}

fn jump(rw: &mut Rewriter, from: Block, to: Block, values: &[Value]) {
    rw.at(InsertPoint::End(from), |rw| cf::Branch::create(rw, to, values));
}

fn choose(
    rw: &mut Rewriter,
    from: Block,
    condition: Value,
    then: (Block, &[Value]),
    otherwise: Block,
) {
    rw.at(InsertPoint::End(from), |rw| {
        cf::CondBranch::create(rw, condition, then.0, then.1, otherwise, &[])
    });
}

/// Erases the last op of `block`, and returns its operands.
fn take_terminator(rw: &mut Rewriter, block: Block) -> Vec<Value> {
    let Some(terminator) = block.last_op(rw) else { return Vec::new() };
    let operands = terminator.operands(rw).to_vec();
    rw.erase_op(terminator);
    operands
}

/// Moves the blocks of `region` before `join`, to which they then pass what they yielded.
/// Returns the first, or `join` if there are none.
fn inline_region(rw: &mut Rewriter, region: Region, join: Block) -> Block {
    let first = region.entry(rw).unwrap_or(join);
    while let Some(block) = region.entry(rw) {
        rw.move_block_before(block, join);
        if block.last_op(rw).is_some_and(|end| end.is::<scf::Yield>(rw)) {
            let yielded = take_terminator(rw, block);
            jump(rw, block, join, &yielded);
        }
    }
    first
}

fn add_result_arguments(rw: &mut Rewriter, op: Op, block: Block) -> Vec<Value> {
    op.result_types(rw).into_iter().map(|ty| rw.add_argument(block, ty)).collect()
}

/// Makes a block that tests the counter, and one for the body.
#[pattern(set = LowerToControlFlow)]
fn lower_for(op: scf::For, rw: &mut Rewriter) -> Matched {
    let gap = open_gap(rw, *op)?;
    let (header, counter, carried) =
        (op.body(rw), op.induction_variable(rw), op.iter_args(rw).to_vec());
    let (upper, step) = (op.upper_bound(rw), op.step(rw));
    let predicate =
        if op.is_unsigned(rw) { arith::CmpIPredicate::Ult } else { arith::CmpIPredicate::Slt };
    let start = [&[op.lower_bound(rw)], op.inits(rw)].concat();
    let first = header.first_op(rw).unwrap_or(op.terminator(rw));
    rw.move_block_before(header, gap.after);
    let body = rw.split_block(first);

    let mut next = take_terminator(rw, body);
    next.insert(
        0,
        rw.at(InsertPoint::End(body), |rw| arith::AddI::create(rw, counter, step)).result(rw),
    );
    jump(rw, body, header, &next);
    jump(rw, gap.before, header, &start);
    let goes_on = rw
        .at(InsertPoint::End(header), |rw| arith::CmpI::create(rw, predicate, counter, upper))
        .result(rw);
    choose(rw, header, goes_on, (body, &[]), gap.after);
    rw.replace_op(op, &carried);
    Ok(())
}

/// Branches to the two regions, which meet again.
#[pattern(set = LowerToControlFlow)]
fn lower_if(op: scf::If, rw: &mut Rewriter) -> Matched {
    let gap = open_gap(rw, *op)?;
    let (condition, types) = (op.condition(rw), op.result_types(rw));
    let mut join = gap.after;
    if !types.is_empty() {
        join = rw.insert_block_before(gap.after, &types);
        jump(rw, join, gap.after, &[]);
    }
    let [then, otherwise] =
        [op.then_region(rw), op.else_region(rw)].map(|region| inline_region(rw, region, join));
    choose(rw, gap.before, condition, (then, &[]), otherwise);
    let results = join.arguments(rw).to_vec();
    rw.replace_op(op, &results);
    Ok(())
}

/// Chains the two regions into a cycle.
#[pattern(set = LowerToControlFlow)]
fn lower_while(op: scf::While, rw: &mut Rewriter) -> Matched {
    let gap = open_gap(rw, *op)?;
    let (test, body, inits) = (op.before(rw), op.after(rw), op.inits(rw).to_vec());
    rw.move_block_before(test, gap.after);
    jump(rw, gap.before, test, &inits);
    let next = take_terminator(rw, body);
    let only_forwards = body.is_empty(rw) && next == body.arguments(rw);
    if !only_forwards {
        rw.move_block_before(body, gap.after);
        jump(rw, body, test, &next);
    }
    let mut forwarded = take_terminator(rw, test);
    let condition = forwarded.remove(0);
    choose(rw, test, condition, (if only_forwards { test } else { body }, &forwarded), gap.after);
    rw.replace_op(op, &forwarded);
    Ok(())
}

/// Inlines the blocks of the region.
#[pattern(set = LowerToControlFlow)]
fn lower_execute_region(op: scf::ExecuteRegion, rw: &mut Rewriter) -> Matched {
    let gap = open_gap(rw, *op)?;
    let region = op.body_region(rw);
    let first = inline_region(rw, region, gap.after);
    jump(rw, gap.before, first, &[]);
    let results = add_result_arguments(rw, *op, gap.after);
    rw.replace_op(op, &results);
    Ok(())
}

/// Makes a `cf.switch` to the regions.
#[pattern(set = LowerToControlFlow)]
fn lower_index_switch(op: scf::IndexSwitch, rw: &mut Rewriter) -> Matched {
    let gap = open_gap(rw, *op)?;
    let (selector, values, default) =
        (op.selector(rw), op.cases(rw).to_vec(), op.default_region(rw));
    let regions = op.regions(rw).skip(1);
    let cases: Vec<(i64, Block)> =
        values.into_iter().zip(regions.map(|it| inline_region(rw, it, gap.after))).collect();
    let default = inline_region(rw, default, gap.after);
    rw.at(InsertPoint::End(gap.before), |rw| {
        // A narrower type would send selectors that differ only in their high bits to one case.
        let flag = arith::IndexCast::create(rw, selector, Type::i64()).result(rw);
        cf::Switch::build(rw, flag, default, &cases);
    });
    let results = add_result_arguments(rw, *op, gap.after);
    rw.replace_op(op, &results);
    Ok(())
}
