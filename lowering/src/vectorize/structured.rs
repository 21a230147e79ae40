//! Vectorizing a structured op whose subscripts are its loop counters.
//!
//! ```text
//! c[m, n] += a[m, k] * b[k, n]
//!   becomes
//! %a = transfer_read a {(m, k) -> (m, 0, k)}      each input as a vector over all loops
//! %b = transfer_read b {(k, n) -> (0, n, k)}
//! %c = transfer_read c                            each output over its own loops
//! transfer_write (multi_reduction <add> (mulf %a, %b), %c [2]), c
//! ```
//!
//! Everything is read before anything is written, so no iteration may depend on another through memory.

use transform_dialects::analysis::bounds;
use transform_dialects::arith::CmpIPredicate;
use transform_dialects::interfaces::{Quantity, flow};
use transform_dialects::linalg::{Family, Structured, StructuredOp};
use transform_dialects::vector::types::{dims, vector_of};
use transform_dialects::vector::{Extract, MultiReduction, TransferRead, TransferWrite};
use transform_dialects::{affine, arith, scf};
use transform_ir::prelude::*;

use super::body::{Lanes, broadcast};
use super::combining::Accumulation;
use super::sizes::{check_element, shape_of};
use super::space::{Space, loops_of};
use super::whole::{origin, poison, size_value};
use super::{Vectorizable, VectorizeOptions, contraction, convolution};
use crate::affine::lower_apply;

#[attach(through = StructuredOp)]
impl Vectorizable for Structured {
    fn vectorize(
        &self,
        rw: &mut Rewriter,
        options: &VectorizeOptions,
    ) -> Result<Vec<Value>, Refusal> {
        let is_empty = self.operands(rw).iter().any(|&it| shape_of(rw, it).contains(&0));
        require!(!is_empty, "an operand has no elements");
        self.body(rw).argument_types(rw).into_iter().try_for_each(check_element)?;
        let ordered = self.loops_ordered_by_memory(rw).without_trivial(&self.static_extents(rw));
        if ordered.loops().next().is_some() {
            return Err(ordered.refusal());
        }
        if !self.indexing_maps().iter().all(|&map| has_plain_subscripts(map)) {
            convolution::vectorize(rw, self, options)
        } else if options.named_contraction && self.family() == Family::Contraction {
            contraction::vectorize(rw, self, options)
        } else {
            vectorize_body(rw, self, options)
        }
    }
}

/// Whether each subscript is zero, or a loop counter that is no other subscript.
pub(super) fn has_plain_subscripts(map: AffineMap) -> bool {
    let mut moving = map.results().to_vec();
    moving.retain(|subscript| subscript.as_constant() != Some(0));
    map.with_results(&moving).is_projected_permutation()
}

/// The dimensions of an operand that are taken at zero, and may be empty if the loops are. No mask runs
/// along those.
fn doubtful_dims(ir: &Ir, op: &Structured, position: usize) -> Vec<usize> {
    let may_be_empty = |operand, dim| !bounds::is_positive(ir, Quantity::Size(operand, dim));
    let may_not_run = || {
        let mut sources = (0..op.num_loops()).filter_map(|dim| op.extent_source(dim));
        sources.any(|(position, dim)| may_be_empty(op.operand(ir, position), dim))
    };
    let subscripts = op.indexing_maps()[position].results();
    let fixed = (0..subscripts.len()).filter(|&dim| subscripts[dim].as_dim().is_none());
    fixed.filter(|&dim| may_be_empty(op.operand(ir, position), dim) && may_not_run()).collect()
}

/// Lets `read` run only if dimension `dim` of `operand` has elements. Returns what stands for it.
fn skip_if_empty(rw: &mut Rewriter, read: Op, operand: Value, dim: usize, zero: Value) -> Op {
    let size = size_value(rw, operand, dim);
    let has_elements = arith::CmpI::create(rw, CmpIPredicate::Sgt, size, zero).result(rw);
    let value = read.result(rw, 0);
    let ty = value.ty(rw);
    let branch =
        scf::If::create(rw, has_elements, &[ty], |_, _| vec![value], |rw, _| vec![poison(rw, ty)]);
    let end = branch.then_region(rw).ops(rw).last().expect("the block has a terminator");
    rw.move_op(read, InsertPoint::Before(end));
    *branch
}

/// An output that some loops are reduced into.
struct Reduction {
    accumulation: Accumulation,
    loops: Vec<i64>,
}

fn reductions(ir: &Ir, op: &Structured) -> Result<Vec<Reduction>, Refusal> {
    let mut found = Vec::new();
    for (number, map) in op.indexing_maps()[op.num_inputs()..].iter().enumerate() {
        let loops = (0..op.num_loops()).filter(|&dim| !map.uses_dim(dim));
        let loops: Vec<i64> = loops.map(|dim| dim as i64).collect();
        if !loops.is_empty() {
            found.push(Reduction { accumulation: Accumulation::of(ir, op, number)?, loops });
        }
    }
    Ok(found)
}

fn vectorize_body(
    rw: &mut Rewriter,
    op: &Structured,
    options: &VectorizeOptions,
) -> Result<Vec<Value>, Refusal> {
    require!(
        (op.num_inputs()..op.operands(rw).len()).all(|init| doubtful_dims(rw, op, init).is_empty()),
        "a dimension of an output whose subscript is 0 may be empty; give it the static size 1"
    );
    let body = op.body(rw);
    let space = Space::new(rw, op, options)?;
    for step in flow::body_ops(body, rw) {
        if let Some(apply) = step.cast::<affine::Apply>(rw) {
            rw.at(InsertPoint::Before(step), |rw| lower_apply(apply, rw))?;
        }
    }
    let reductions = reductions(rw, op)?;
    let mut lanes = Lanes::new(space, body, options);

    let zero = arith::constant_index(rw, 0);
    for position in 0..op.operands(rw).len() {
        let value = read_operand(rw, op, position, zero, &mut lanes.space);
        lanes.widened.map(body.argument(rw, position), value);
    }
    for step in flow::body_ops(body, rw) {
        rw.set_location(step.location(rw));
        match reductions.iter().find(|reduction| reduction.accumulation.combiner == step) {
            Some(reduction) => reduce(rw, reduction, &mut lanes),
            None => lanes.add(rw, step)?,
        }
    }
    rw.set_location(op.location(rw));
    let mut results = Vec::new();
    for number in 0..op.inits(rw).len() {
        let value = lanes.get(op.yielded(rw)[number]);
        let write = write_init(rw, op, op.num_inputs() + number, value, &mut lanes.space);
        results.extend(write.results(rw));
    }
    Ok(results)
}

/// How a transfer moves an operand to or from a vector.
struct Layout {
    ty: Type,
    map: AffineMap,
    in_bounds: Vec<Bool>,
    /// The loops that its mask runs along.
    subscripts: Vec<usize>,
}

impl Layout {
    /// An input gets a lane for each iteration, and an output one for each element that is written.
    fn of(ir: &Ir, op: &Structured, position: usize, space: &Space) -> Self {
        let access = op.indexing_maps()[position];
        let mut loops = space.all_loops();
        if position >= op.num_inputs() {
            loops.retain(|&dim| access.uses_dim(dim));
        }
        let along = |&dim: &usize| {
            let subscript = access.results().iter().position(|it| it.as_dim() == Some(dim));
            subscript.map_or(AffineExpr::constant(0), AffineExpr::dim)
        };
        let subscripts = loops_of(access);
        let is_masked = !subscripts.iter().all(|&dim| space.is_filled(dim));
        let is_inside =
            |&dim: &usize| Bool(is_masked || access.uses_dim(dim) && space.is_promised(dim));
        Self {
            ty: vector_of(
                &space.dims_along(&loops),
                op.operand(ir, position).ty(ir).element_type(),
            ),
            map: AffineMap::new(access.num_results(), 0, &Vec::from_iter(loops.iter().map(along))),
            in_bounds: loops.iter().map(is_inside).collect(),
            subscripts,
        }
    }
}

fn read_operand(
    rw: &mut Rewriter,
    op: &Structured,
    position: usize,
    zero: Value,
    space: &mut Space,
) -> Value {
    let operand = op.operand(rw, position);
    let Some(rank) = operand.ty(rw).rank() else { return operand };
    let Layout { ty, map, in_bounds, subscripts } = Layout::of(rw, op, position, space);
    let padding = poison(rw, ty.element_type());
    let read =
        TransferRead::create(rw, operand, &vec![zero; rank], map, padding, None, in_bounds, ty);
    let mut read = space.masked(rw, *read, &subscripts);
    for dim in doubtful_dims(rw, op, position) {
        read = skip_if_empty(rw, read, operand, dim, zero);
    }
    let value = read.result(rw, 0);
    if map.num_results() == 0 { Extract::build(rw, value, &[]).result(rw) } else { value }
}

fn write_init(
    rw: &mut Rewriter,
    op: &Structured,
    position: usize,
    value: Value,
    space: &mut Space,
) -> Op {
    let init = op.operand(rw, position);
    let Layout { ty, map, in_bounds, subscripts } = Layout::of(rw, op, position, space);
    let indices = origin(rw, init);
    let value = broadcast(rw, value, &dims(ty));
    let write = TransferWrite::create(rw, value, init, &indices, map, None, in_bounds);
    space.masked(rw, *write, &subscripts)
}

fn reduce(rw: &mut Rewriter, reduction: &Reduction, lanes: &mut Lanes) {
    let Accumulation { combiner, kind, running, term } = reduction.accumulation;
    // A term that is the same in all lanes still counts once for each.
    let terms = lanes.vector(rw, term);
    let total = MultiReduction::create(rw, kind, terms, lanes.get(running), &reduction.loops[..]);
    let loops = lanes.space.all_loops();
    let total = lanes.space.masked(rw, *total, &loops).result(rw, 0);
    lanes.widened.map(combiner.result(rw, 0), total);
}
