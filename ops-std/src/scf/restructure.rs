//! Ops that regroup the iterations of loops, or move code into and out of them.

use transform_dialects::{func, loops, scf};
use transform_runtime::prelude::*;

use super::refused;

#[transform_op(payload = modifies, format = "$target attr-dict `:` type($target)")]
#[members(
    /// Makes each iteration of a loop do the work of `factor` iterations.
    ///
    /// Iterations that are left over run in a copy of the loop, and a loop that then runs once is
    /// replaced by its body. An `scf.for` with fewer than `factor` iterations stays as it is.
    ///
    /// Fails silenceably on an `affine.for` with fewer than `factor` iterations, if the wider step may
    /// not fit the counter's type, or if the copies would hold more ops than `--max-created-ops`.
    Unroll(name = "loop.unroll"),

    /// Unrolls an outer loop by `factor`, and merges the copies of each loop nested in it.
    ///
    /// Fails silenceably if an inner loop's bounds depend on the outer loop, or if two accesses to the
    /// same memory may change places. Memref arguments may overlap, unless declared distinct.
    /// An `scf.for` needs a constant trip count that the factor divides or exceeds, and no results.
    UnrollAndJam(name = "loop.unroll_and_jam"),
)]
pub struct Unrolling {
    /// The `scf.for` or `affine.for` loops.
    #[consumes]
    target: OpHandle,
    /// How many iterations become one. Must be positive.
    #[attr]
    factor: i64,
}

#[for_ops(Unrolling::*)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            self.factor > 0,
            self,
            ir,
            "attribute 'factor' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive"
        );
        Ok(())
    }
}

impl ApplyToEach for Unroll {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        loops::unroll(rw, target, self.factor.unsigned_abs()).map_err(refused("unroll"))
    }
}

impl ApplyToEach for UnrollAndJam {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        loops::unroll_and_jam(rw, target, self.factor.unsigned_abs())
            .map_err(refused("unroll and jam"))
    }
}

/// Moves the last iteration of a loop, if it has less than a whole step left, to a loop of its own.
/// With `peel_front`, moves the first iteration.
///
/// Peeling the last iteration also simplifies the `affine.min` and `affine.max` ops that only served to
/// cut it short. Fails silenceably if there is known to be nothing to peel.
#[transform_op(name = "loop.peel", payload = modifies, format = "$target attr-dict `:` functional-type(operands, results)")]
pub struct Peel {
    /// The loops.
    #[consumes(constraint = OpType<scf::For>)]
    target: OpHandle<scf::For>,
    /// Peels the first iteration rather than the last.
    #[attr(default)]
    peel_front: Bool,
    /// Has no effect: a step that is known to divide the range is always a failure.
    #[attr(default)]
    fail_if_already_divisible: Bool,
    /// The loops that keep the other iterations.
    #[produces]
    peeled_loop: OpHandle<scf::For>,
    /// The new loops, which run at most once.
    #[produces]
    remainder_loop: OpHandle<scf::For>,
}

impl Peel {
    /// Each target around `target` will copy it again. A deep nest is refused before any of that is done.
    fn check_nest(&self, rw: &Rewriter, target: scf::For) -> Outcome {
        /// A nest that is less deep soon reaches the limit by itself.
        const DEEP: usize = 12;
        let is_peeled = |op: &scf::For| *self.peel_front || op.trip_count(rw).is_none();
        let around = target.ancestors(rw).filter_map(|op| op.cast(rw)).filter(is_peeled);
        let around: Vec<scf::For> = around.collect();
        if around.len() < DEEP {
            return Ok(());
        }
        let depth = self.target.iter().filter(|other| around.contains(other)).count();
        let copies = 2_usize.saturating_pow(depth as u32 + 1);
        if rw.may_create(copies.saturating_mul(target.walk(rw).count())) {
            return Ok(());
        }
        Err(definite!(
            "peeling {} nested loops would create too many ops in one step; --max-created-ops raises the limit",
            depth + 1
        ))
    }
}

impl ApplyToEach for Peel {
    fn apply_to_one(&self, target: scf::For, rw: &mut Rewriter) -> Outcome<(scf::For, scf::For)> {
        self.check_nest(rw, target)?;
        let loops::Peeled { main, peeled, .. } = if *self.peel_front {
            loops::peel_first(rw, target).map_err(refused("peel the first iteration"))?
        } else {
            loops::peel_last(rw, target).map_err(refused("peel the last iteration"))?
        };
        Ok((main, peeled))
    }
}

/// Merges perfectly nested loops into one loop that counts all their iterations.
///
/// Every run of two or more loops is merged whose bounds are known before its first loop, and which
/// pass their loop-carried values down and up again. Fails silenceably if there is no such run.
#[transform_op(name = "loop.coalesce", payload = modifies, format = "$target attr-dict `:` functional-type($target, $transformed)")]
pub struct Coalesce {
    /// The outermost `scf.for` or `affine.for` of each nest.
    #[consumes]
    target: OpHandle,
    /// The outermost loop of each nest afterwards.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for Coalesce {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        loops::coalesce(rw, target).map_err(refused("coalesce"))
    }
}

/// Moves each target into a new function, and calls that from an `scf.execute_region` in its place.
///
/// A target need not be a loop. Fails silenceably, before any is moved, unless each has exactly one
/// region and is inside a function.
#[transform_op(name = "loop.outline", payload = modifies, format = "$target attr-dict `:` functional-type(operands, results)")]
pub struct Outline {
    /// The ops to move.
    #[consumes]
    target: OpHandle,
    /// The name of the function. Where it is taken, `_0`, `_1` and so on are appended.
    #[attr]
    func_name: Name,
    /// The new functions.
    #[produces]
    function: OpHandle<func::Func>,
    /// The calls.
    #[produces]
    call: OpHandle<func::Call>,
}

impl Apply for Outline {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<func::Func>, Vec<func::Call>)> {
        require!(!self.func_name.is_empty(), "failed to outline: the function's name is empty");
        for &target in self.target.iter() {
            let location = target.location(rw);
            let at_target = |reason| refused("outline")(reason).with_note(location, "target op");
            loops::Outliner::check(target, rw).map_err(at_target)?;
        }
        let mut outliner = loops::Outliner::new(self.func_name);
        let outline = |&target: &Op| {
            let loops::Outlined { function, call, .. } =
                outliner.outline(rw, target).map_err(refused("outline"))?;
            Ok((function, call))
        };
        self.target.iter().map(outline).collect()
    }
}

/// Merges two `scf.for` or two `scf.forall` loops of one block that have the same bounds.
///
/// The new loop stands where `source` stood, and has the body and results of `target` first. Fails
/// silenceably if either loop needs the other's results, or if two accesses to the same memory may
/// change places. Memref arguments may overlap, unless declared distinct.
#[transform_op(name = "loop.fuse_sibling", payload = modifies, format = "$target `into` $source attr-dict `:` functional-type(operands, results)")]
pub struct FuseSibling {
    /// The one loop that moves.
    #[consumes]
    target: OpHandle,
    /// The one loop that it joins.
    #[consumes]
    source: OpHandle,
    /// The new loop.
    #[produces]
    fused_loop: OpHandle,
}

impl Apply for FuseSibling {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let (&[target], &[source]) = (&self.target[..], &self.source[..]) else {
            return Err(definite!(
                "requires exactly one target handle (got {}) and exactly one source handle (got {})",
                self.target.len(),
                self.source.len()
            ));
        };
        Ok(vec![loops::fuse_siblings(rw, target, source).map_err(Failure::silenceable_from)?])
    }
}

/// Where each iteration of a loop extracts a fixed part of a loop-carried tensor and inserts its new
/// value, does both once, around the loop, and carries the part instead.
///
/// Nothing else in the loop may touch that part. Handles to the loop and to the moved ops stay valid.
#[transform_op(name = "loop.hoist_loop_invariant_subsets", payload = modifies, format = "$target attr-dict `:` type($target)")]
pub struct HoistLoopInvariantSubsets {
    /// The loops.
    #[reads]
    target: OpHandle<Implementing<dyn LoopLike>>,
}

impl ApplyToEach for HoistLoopInvariantSubsets {
    fn apply_to_one(&self, target: Implementing<dyn LoopLike>, rw: &mut Rewriter) -> Outcome {
        loops::hoist_invariant_subsets(rw, target.op());
        Ok(())
    }
}
