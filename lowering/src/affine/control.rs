//! Affine loops and branches as those of `scf`.

use transform_dialects::arith::{self, AtomicRmwKind, CmpIPredicate, constant_index};
use transform_dialects::interfaces::{Combiner, flow};
use transform_dialects::{affine, scf};
use transform_ir::prelude::*;

use super::arithmetic::{check_divisors, expand_expr, expand_max, expand_min};

/// Lowers `affine.for`, `affine.if` and `affine.parallel`, with their terminators.
#[pattern_set]
pub struct LowerControl;

/// Moves the regions of `old` into `new`, and lets `end` make each terminator from the old operands.
fn take_over(rw: &mut Rewriter, old: Op, new: Op, end: impl Fn(&mut Rewriter, &[Value]) -> Op) {
    for (from, to) in old.regions(rw).zip(new.regions(rw)) {
        rw.move_blocks(from, to);
        let Some(block) = to.entry(rw) else { continue };
        let terminator = flow::terminator(block, rw);
        let yielded = terminator.operands(rw).to_vec();
        let replacement = rw.at(InsertPoint::Before(terminator), |rw| end(rw, &yielded));
        rw.replace_op_with(terminator, replacement);
    }
    rw.replace_op_with(old, new);
}

fn end_with_yield(rw: &mut Rewriter, values: &[Value]) -> Op {
    *scf::Yield::create(rw, values)
}

/// An `affine.for` is an `scf.for` from the greatest lower bound to the least upper bound.
#[pattern(set = LowerControl)]
fn lower_for(op: affine::For, rw: &mut Rewriter) -> Matched {
    let [lower, upper] = [op.lower_bound(rw), op.upper_bound(rw)];
    check_divisors(lower.map).and(check_divisors(upper.map))?;
    let lower = expand_max(rw, &lower);
    let upper = expand_min(rw, &upper);
    let step = constant_index(rw, op.step(rw));
    let inits = op.inits(rw).to_vec();
    let lowered = scf::For::create_unfilled(rw, lower, upper, step, &inits);
    take_over(rw, *op, *lowered, end_with_yield);
    Ok(())
}

/// An `affine.if` is an `scf.if` on the conjunction of its constraints.
#[pattern(set = LowerControl)]
fn lower_if(op: affine::If, rw: &mut Rewriter) -> Matched {
    let set = op.condition(rw);
    check_divisors(set.constraint_map())?;
    let inputs = op.inputs(rw).to_vec();
    let (dims, symbols) = inputs.split_at(set.num_dims());
    let zero = constant_index(rw, 0);
    let mut all_hold = None;
    for (&constraint, &is_equality) in set.constraints().iter().zip(set.equalities()) {
        let value = expand_expr(rw, constraint, dims, symbols);
        let predicate = if is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge };
        let holds = arith::CmpI::create(rw, predicate, value, zero).result(rw);
        let with_earlier = |earlier| arith::AndI::create(rw, earlier, holds).result(rw);
        all_hold = Some(all_hold.map_or(holds, with_earlier));
    }
    let condition = all_hold.unwrap_or_else(|| arith::constant(rw, Attr::bool(true)));
    let types = op.result_types(rw);
    let lowered = scf::If::create_unfilled(rw, condition, &types);
    take_over(rw, *op, *lowered, end_with_yield);
    Ok(())
}

/// Creates the op with which a reduction of this `kind` combines two values.
fn combine(rw: &mut Rewriter, kind: AtomicRmwKind, lhs: Value, rhs: Value) -> Option<Op> {
    use AtomicRmwKind as Kind;
    Some(match kind {
        Kind::Addf => *arith::AddF::create(rw, lhs, rhs),
        Kind::Addi => *arith::AddI::create(rw, lhs, rhs),
        Kind::Andi => *arith::AndI::create(rw, lhs, rhs),
        Kind::Maximumf => *arith::MaximumF::create(rw, lhs, rhs),
        Kind::Maxnumf => *arith::MaxNumF::create(rw, lhs, rhs),
        Kind::Maxs => *arith::MaxSI::create(rw, lhs, rhs),
        Kind::Maxu => *arith::MaxUI::create(rw, lhs, rhs),
        Kind::Minimumf => *arith::MinimumF::create(rw, lhs, rhs),
        Kind::Minnumf => *arith::MinNumF::create(rw, lhs, rhs),
        Kind::Mins => *arith::MinSI::create(rw, lhs, rhs),
        Kind::Minu => *arith::MinUI::create(rw, lhs, rhs),
        Kind::Mulf => *arith::MulF::create(rw, lhs, rhs),
        Kind::Muli => *arith::MulI::create(rw, lhs, rhs),
        Kind::Ori => *arith::OrI::create(rw, lhs, rhs),
        Kind::Xori => *arith::XOrI::create(rw, lhs, rhs),
        _ => return None,
    })
}

/// The value from which a reduction of this `kind` starts. A trial op on `sample` knows it.
fn neutral_element(rw: &mut Rewriter, kind: AtomicRmwKind, sample: Value) -> Option<Attr> {
    let before = rw.checkpoint();
    let trial = combine(rw, kind, sample, sample).filter(|&op| op.name(rw).verify(rw, op).is_ok());
    let neutral = trial.and_then(|op| op.interface::<dyn Combiner>(rw)?.neutral_element(rw));
    rw.rollback(before);
    neutral
}

/// An `affine.parallel` is an `scf.parallel` whose reductions start from their neutral elements.
#[pattern(set = LowerControl)]
fn lower_parallel(op: affine::Parallel, rw: &mut Rewriter) -> Matched {
    let steps = op.steps(rw);
    let bounds = (0..steps.len()).map(|dim| op.bounds_along(rw, dim));
    let bounds: Vec<_> = bounds.collect::<Option<_>>().ok_or("the bounds are malformed")?;
    bounds.iter().flatten().try_for_each(|bound| check_divisors(bound.map))?;
    let kind = |&number: &i64| AtomicRmwKind::from_attr(number.to_attr());
    let kinds = op.reductions(rw).iter().map(kind).collect::<Option<Vec<_>>>();
    let kinds = kinds.ok_or("a reduction is of an unknown kind")?;
    let neutral = kinds.iter().zip(op.results(rw)).map(|(&kind, it)| neutral_element(rw, kind, it));
    let neutral: Vec<Attr> =
        neutral.collect::<Option<_>>().ok_or("a reduction has no neutral element")?;
    if steps.is_empty() {
        flow::replace_with_body(rw, *op, op.body(rw), &[]);
        return Ok(());
    }

    let expand =
        |[lower, upper]: &[affine::ValueMap; 2]| (expand_max(rw, lower), expand_min(rw, upper));
    let (lower, upper): (Vec<Value>, Vec<Value>) = bounds.iter().map(expand).unzip();
    let steps: Vec<Value> = steps.iter().map(|&step| constant_index(rw, step)).collect();
    let inits: Vec<Value> = neutral.iter().map(|&neutral| arith::constant(rw, neutral)).collect();
    let lowered = scf::Parallel::create_unfilled(rw, &lower, &upper, &steps, &inits);
    take_over(rw, *op, *lowered, |rw, contributions| {
        *scf::Reduce::build(rw, contributions, |rw, position, lhs, rhs| {
            let combined = combine(rw, kinds[position], lhs, rhs);
            combined.expect("a kind with a neutral element has an op").result(rw, 0)
        })
    });
    Ok(())
}
