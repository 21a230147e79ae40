//! Steps that work on loops.

use transform_dialects::{affine, scf};
use transform_ir::prelude::*;

use super::{Step, Targets, handles};

const COUNTED: &[&str] = &["scf.for", "affine.for"];
const CARRYING: &[&str] = &["scf.for", "affine.for", "scf.forall"];

pub const UNROLL: Step = Step::new("unroll", |t| unroll(t, "unroll"));
pub const UNROLL_AND_JAM: Step = Step::new("unroll_and_jam", |t| unroll(t, "unroll_and_jam"));

fn unroll(t: &mut Targets, op: &str) -> Option<String> {
    t.choose(COUNTED)?;
    let factor = t.random.pick(&[1, 2, 2, 2, 3, 3, 4, 7]);
    Some(format!("transform.loop.{op} %target {{factor = {factor}}} : !op"))
}

pub const PEEL: Step = Step::new("peel", |t| peel(t, false));
pub const PEEL_FRONT: Step = Step::new("peel_front", |t| peel(t, true));

fn peel(t: &mut Targets, is_front: bool) -> Option<String> {
    t.choose(&["scf.for"])?;
    Some(format!(
        "%loop = transform.cast %target : !op to !transform.op<\"scf.for\">\n\
         transform.loop.peel %loop {{peel_front = {is_front}}} : (!transform.op<\"scf.for\">) -> (!op, !op)"
    ))
}

pub const PROMOTE: Step = Step::new("promote_if_one_iteration", |t| {
    let ir = t.ir;
    let trips = |op: Op| {
        op.cast::<scf::For>(ir)
            .and_then(|op| op.trip_count(ir))
            .or_else(|| op.cast::<affine::For>(ir)?.trip_count(ir))
    };
    t.choose_if("%target", |op| trips(op) == Some(1) || op.is::<scf::Forall>(ir))?;
    Some("transform.loop.promote_if_one_iteration %target : !op".into())
});

pub const HOIST_SUBSETS: Step = Step::new("hoist_loop_invariant_subsets", |t| {
    t.choose(CARRYING)?;
    Some("transform.loop.hoist_loop_invariant_subsets %target : !op".into())
});

pub const LICM: Step = Step::new("licm", |t| {
    if t.random.percent(30) {
        return t.pass("loop-invariant-code-motion", "");
    }
    t.choose(&["scf.for", "affine.for", "scf.forall", "scf.parallel", "scf.while"])?;
    Some("transform.apply_licm to %target : !op".into())
});

/// Takes the branch that an `scf.if` names in its attribute `outcome`.
pub const TAKE_BRANCH: Step = Step::new("take_assumed_branch", |t| {
    let ir = t.ir;
    let branch = t.choose_if("%target", |op| op.attr(ir, "outcome").is_some())?;
    let side = if branch.attr(ir, "outcome")?.as_bool()? { "" } else { "take_else_branch" };
    Some(format!("transform.scf.take_assumed_branch %target {side} : (!op) -> ()"))
});

pub const FUSE_SIBLING: Step = Step::new("fuse_sibling", |t| {
    let ir = t.ir;
    let are_siblings =
        |a: Op, b: Op| a != b && a.name(ir) == b.name(ir) && a.block(ir) == b.block(ir);
    let has_sibling = |op: Op| {
        op.block(ir).is_some_and(|block| block.ops(ir).any(|other| are_siblings(op, other)))
    };
    let is_loop = |op: Op| op.is::<scf::For>(ir) || op.is::<scf::Forall>(ir);
    let target = t.choose_if("%target", |op| is_loop(op) && has_sibling(op))?;
    t.choose_if("%source", |op| are_siblings(target, op))?;
    Some("transform.loop.fuse_sibling %target into %source : (!op, !op) -> !op".into())
});

pub const OUTLINE: Step = Step::new("outline", |t| outline(t, CARRYING));
pub const OUTLINE_REGION: Step = Step::new("outline", |t| outline(t, &["scf.execute_region"]));

fn outline(t: &mut Targets, names: &[&str]) -> Option<String> {
    t.choose(names)?;
    let name = format!("{}_part", t.entry);
    Some(format!("transform.loop.outline %target {{func_name = \"{name}\"}} : (!op) -> (!op, !op)"))
}

pub const COALESCE: Step = Step::new("coalesce", |t| replace(t, "coalesce", COUNTED));

pub const FORALL_TO_PARALLEL: Step =
    Step::new("forall_to_parallel", |t| replace(t, "forall_to_parallel", &["scf.forall"]));

pub const PARALLEL_TO_FOR: Step = Step::new("parallel_for_to_nested_fors", |t| {
    replace(t, "parallel_for_to_nested_fors", &["scf.parallel"])
});

fn replace(t: &mut Targets, op: &str, names: &[&str]) -> Option<String> {
    t.choose(names)?;
    Some(format!("transform.loop.{op} %target : (!op) -> !op"))
}

pub const FORALL_TO_FOR: Step = Step::new("forall_to_for", |t| {
    let rank = t.choose(&["scf.forall"])?.attr(t.ir, "staticStep")?.as_i64_array()?.len();
    Some(format!("transform.loop.forall_to_for %target : (!op) -> {}", handles(rank)))
});
