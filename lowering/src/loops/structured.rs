//! Structured ops on buffers as the loop nests that they stand for.
//!
//! ```text
//! linalg.matvec ins(%a, %x) outs(%y)      becomes      for i { for k { y[i] += a[i, k] * x[k] } }
//! ```

use transform_dialects::affine::{self, ValueMap};
use transform_dialects::interfaces::flow;
use transform_dialects::linalg::{IteratorType, Structured};
use transform_dialects::tiling::{self, Tileable};
use transform_dialects::{arith, memref, scf, tensor};
use transform_ir::canonicalizations_of;
use transform_ir::prelude::*;

/// The loops that a structured op becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopStyle {
    /// An `scf.for` for each loop.
    Sequential,
    /// An `scf.parallel` for each run of loops whose iterations are independent.
    Parallel,
    /// An `affine.for` for each loop, around affine loads and stores.
    Affine,
}

/// Replaces a structured op on buffers with loops, and returns those, outermost first.
///
/// # Errors
/// If an operand is a tensor, or an affine loop is asked for whose bound is no valid symbol.
pub fn lower_structured(
    rw: &mut Rewriter,
    op: &Structured,
    style: LoopStyle,
) -> Result<Vec<Op>, Refusal> {
    let has_tensor = op.operands(rw).iter().any(|operand| operand.ty(rw).is_tensor());
    require!(!has_tensor, "only ops on buffers can be lowered to loops");
    if style == LoopStyle::Sequential {
        return tiling::lower_to_loops(rw, op.op());
    }
    rw.try_or_rollback(|rw| {
        rw.position_before(op.op());
        let extents = op.extents(rw);
        let loops = match style {
            LoopStyle::Affine => affine_nest(rw, &extents)?,
            _ => parallel_nest(rw, op, &extents),
        };
        let counters = loops.iter().flat_map(|&new| flow::entry_block(new, rw, 0).arguments(rw));
        let counters: Vec<Value> = counters.copied().collect();
        let (end, earlier) = match loops.last() {
            Some(&innermost) => (flow::terminator(flow::entry_block(innermost, rw, 0), rw), None),
            None => (op.op(), op.prev(rw)),
        };
        op.scalar_iteration(rw, &counters)?;
        if style == LoopStyle::Affine {
            let created = std::iter::successors(end.prev(rw), |it| it.prev(rw));
            for new in created.take_while(|&it| Some(it) != earlier).collect::<Vec<_>>() {
                raise_access(rw, new, op);
            }
        }
        rw.set_insertion_point(InsertPoint::After(op.op()));
        rw.erase_op(op.op());
        Ok(loops)
    })
}

/// Moves the insertion point to the end of the body of `new`.
fn enter(rw: &mut Rewriter, new: Op) -> Op {
    let end = flow::terminator(flow::entry_block(new, rw, 0), rw);
    rw.set_insertion_point(InsertPoint::Before(end));
    new
}

fn affine_nest(rw: &mut Rewriter, extents: &[OpFoldResult]) -> Result<Vec<Op>, Refusal> {
    let mut loops = Vec::new();
    for &extent in extents {
        if let OpFoldResult::Value(size) = extent {
            require!(affine::is_valid_symbol(size, rw), "a size is no valid affine symbol");
        }
        let upper = ValueMap::from_mixed(AffineMap::new(0, 1, &[AffineExpr::symbol(0)]), &[extent]);
        let new = affine::For::build(rw, &ValueMap::constant(0), &upper, 1, &[]);
        loops.push(enter(rw, *new));
    }
    Ok(loops)
}

/// Makes a load or store of an operand of `op` an affine one, if its subscripts allow that.
fn raise_access(rw: &mut Rewriter, access: Op, op: &Structured) {
    let (buffer, indices, stored) =
        match (access.cast::<memref::Load>(rw), access.cast::<memref::Store>(rw)) {
            (Some(load), _) => (load.memref(rw), load.indices(rw).to_vec(), None),
            (_, Some(store)) => {
                (store.memref(rw), store.indices(rw).to_vec(), Some(store.value(rw)))
            }
            _ => return,
        };
    if !op.operands(rw).contains(&buffer) || !indices.iter().all(|&it| affine::is_valid_dim(it, rw))
    {
        return;
    }
    let map = AffineMap::identity(indices.len());
    let element = buffer.ty(rw).element_type();
    rw.position_before(access);
    let raised = match stored {
        Some(value) => *affine::Store::create(rw, value, buffer, &indices, map),
        None => *affine::Load::create(rw, buffer, &indices, map, element),
    };
    rw.replace_op_with(access, raised);
}

fn parallel_nest(rw: &mut Rewriter, op: &Structured, extents: &[OpFoldResult]) -> Vec<Op> {
    // A loop that is called parallel still carries a dependence if the operands visibly overlap.
    let ordered: Vec<usize> = op.ordered_loops(rw).loops().collect();
    let is_parallel =
        |dim: usize| op.iterator_types()[dim] == IteratorType::Parallel && !ordered.contains(&dim);
    let upper: Vec<Value> = extents.iter().map(|&extent| arith::index_value(rw, extent)).collect();
    let zero = arith::constant_index(rw, 0);
    let one = arith::constant_index(rw, 1);
    let dims: Vec<usize> = (0..extents.len()).collect();
    let mut loops = Vec::new();
    for run in dims.chunk_by(|&outer, &inner| is_parallel(outer) && is_parallel(inner)) {
        let upper = &upper[run[0]..][..run.len()];
        let new = if is_parallel(run[0]) {
            let [lower, steps] = [zero, one].map(|bound| vec![bound; run.len()]);
            *scf::Parallel::create(rw, &lower, upper, &steps, &[], |rw, _| {
                scf::Reduce::build_empty(rw);
            })
        } else {
            *scf::For::build(rw, zero, upper[0], one, &[])
        };
        loops.push(enter(rw, new));
    }
    loops
}

/// Lowers every structured op on buffers, and tidies the sizes and subscripts.
#[pattern_set(includes(
    canonicalizations_of::<memref::Dim>(),
    canonicalizations_of::<tensor::Dim>(),
    canonicalizations_of::<affine::Apply>(),
))]
struct LinalgToLoops {
    style: LoopStyle,
}

/// A structured op on buffers is a loop nest.
#[pattern(set = LinalgToLoops)]
fn structured_to_loops(op: Structured, rw: &mut Rewriter, options: &LinalgToLoops) -> Matched {
    let loops = lower_structured(rw, &op, options.style)?;
    // With all bounds before the nest, their constants end up in the order that users' tests expect.
    for bound in loops.iter().flat_map(|it| it.operands(rw).to_vec()).collect::<Vec<_>>() {
        let constant = bound.defining_op(rw).filter(|it| it.constant(rw).is_some());
        if let Some(constant) = constant.filter(|&it| loops[0].is_ancestor_of(rw, it)) {
            rw.move_op(constant, InsertPoint::Before(loops[0]));
        }
    }
    Ok(())
}

/// Lowers structured ops on buffers to scf.for loops.
#[pass(name = "convert-linalg-to-loops", patterns = LinalgToLoops { style: LoopStyle::Sequential })]
struct ConvertLinalgToLoops;

/// Lowers structured ops on buffers to scf.parallel loops, and scf.for where the order matters.
#[pass(name = "convert-linalg-to-parallel-loops", patterns = LinalgToLoops { style: LoopStyle::Parallel })]
struct ConvertLinalgToParallelLoops;

/// Lowers structured ops on buffers to affine.for loops.
#[pass(name = "convert-linalg-to-affine-loops", patterns = LinalgToLoops { style: LoopStyle::Affine })]
struct ConvertLinalgToAffineLoops;
