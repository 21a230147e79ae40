//! Moving a reshape through a structured op, by splitting the op's loops as the reshape splits dimensions.
//!
//! ```text
//! r[k] = f(collapse(a)[k], b[k])      becomes      r = collapse(r'),  r'[i, j] = f(a[i, j], expand(b)[i, j])
//! ```
//!
//! Collapses so move down and expansions up, until they cancel or reach the ends of a chain of ops, which
//! can then fuse. The parts of a loop stay next to each other, so the iterations keep their order.

use std::ops::Range;

use transform_ir::prelude::*;

use super::is_only_use;
use super::reshapes::groups_of;
use crate::arith;
use crate::interfaces::position_of;
use crate::interfaces::reshape::{Reassociation, collapsed_shape, permute};
use crate::interfaces::slice::{compatible_shapes, static_list};
use crate::linalg::{CopyOp, Fill, Structured, StructuredOp, Transpose};
use crate::tensor::{self, CollapseShape, ExpandShape, shape_of};
use crate::transforms::generics::{self, Indexed, loops_of};
use crate::transforms::indexing::{as_typed, evaluate, typed_sizes};

/// Moves a collapse that has one use below the structured op that uses it, and an expansion above the
/// structured op whose only use it is.
#[pattern_set]
pub struct ExpandLoops;

/// The extents of the loops that each loop of an op splits into.
struct Split(Vec<Vec<OpFoldResult>>);

impl Split {
    /// Splits the loops of `op` as `groups` of `sizes` split the operand at `position`.
    fn new(
        rw: &mut Rewriter,
        op: &Structured,
        position: usize,
        groups: &Reassociation,
        sizes: &[OpFoldResult],
    ) -> Self {
        let mut loops: Vec<Vec<OpFoldResult>> =
            op.extents(rw).into_iter().map(|it| vec![it]).collect();
        for (subscript, group) in loops_of(op.indexing_maps()[position]).zip(groups) {
            loops[subscript] = group.iter().map(|&dim| sizes[dim]).collect();
        }
        Self(loops)
    }

    fn new_loops(&self, old: usize) -> Range<usize> {
        let first = self.0[..old].iter().map(Vec::len).sum();
        first..first + self.0[old].len()
    }

    fn map(&self, old: AffineMap) -> AffineMap {
        let count = self.0.iter().map(Vec::len).sum();
        AffineMap::projection(count, loops_of(old).flat_map(|dim| self.new_loops(dim)))
    }

    /// The dimensions that each dimension of an operand with the map `old` splits into.
    fn groups(&self, old: AffineMap) -> Reassociation {
        groups_of(loops_of(old).map(|dim| self.0[dim].len()))
    }

    fn expand(&self, rw: &mut Rewriter, (operand, map): Indexed) -> Value {
        if loops_of(map).all(|dim| self.0[dim].len() == 1) {
            return operand;
        }
        // A dimension that is not split stays as static as it was.
        let mut sizes = Vec::new();
        for (dim, &typed) in loops_of(map).zip(shape_of(rw, operand)) {
            match self.0[dim][..] {
                [whole] if typed != DYNAMIC => sizes.push(as_typed(rw, whole, typed)),
                _ => sizes.extend(&self.0[dim]),
            }
        }
        ExpandShape::build(rw, operand, &self.groups(map), &sizes).expanded(rw)
    }

    /// Computes the counter of an old loop from those of the new.
    fn counter(&self, rw: &mut Rewriter, old: usize) -> Value {
        let loops = self.new_loops(old);
        let inner: Vec<Value> =
            loops.clone().skip(1).map(|dim| generics::loop_counter(rw, dim)).collect();
        let append = AffineExpr::dim(0) + AffineExpr::dim(1) * AffineExpr::symbol(0);
        let mut joined = OpFoldResult::from(generics::loop_counter(rw, loops.start));
        for (&counter, &extent) in inner.iter().zip(&self.0[old][1..]) {
            joined = evaluate(rw, append, &[counter.into(), joined], &[extent]);
        }
        arith::index_value(rw, joined)
    }

    /// An op like `op` on the expanded `operands`. Those that only move elements keep their name.
    fn build(&self, rw: &mut Rewriter, op: &Structured, operands: &[Value]) -> Op {
        if let Some(transpose) = op.cast::<Transpose>(rw) {
            let groups = self.groups(op.indexing_maps()[0]);
            let moved = transpose.permutation(rw).iter().flat_map(|&dim| &groups[dim as usize]);
            let permutation: Vec<i64> = moved.map(|&dim| dim as i64).collect();
            let precise =
                operands[0].ty(rw).with_shape(&permute(shape_of(rw, operands[0]), &permutation));
            let init = tensor::cast_to(rw, operands[1], precise);
            return *Transpose::build(rw, operands[0], init, &permutation);
        }
        if op.is::<Fill>(rw) || op.is::<CopyOp>(rw) {
            return op.clone_with_operands(rw, operands).op();
        }
        let maps = op.indexing_maps().iter().map(|&map| self.map(map));
        let operands: Vec<Indexed> = operands.iter().copied().zip(maps).collect();
        let (inputs, inits) = operands.split_at(op.num_inputs());
        let kinds = op.iterator_types().iter().zip(&self.0);
        let iterators: Vec<_> = kinds.flat_map(|(&kind, parts)| vec![kind; parts.len()]).collect();
        *generics::build_generic(rw, inputs, inits, &iterators, |rw, elements| {
            generics::take_body_with_counters(rw, op, elements, |rw, dim| self.counter(rw, dim))
        })
    }

    /// Replaces `op` with the expanded op and a collapse of each result. `given` is an input that is
    /// at hand in its expanded form, with its position.
    fn apply(&self, rw: &mut Rewriter, op: &Structured, given: Option<(usize, Value)>) -> Op {
        let old = generics::indexed_operands(rw, op);
        let expanded = |(position, &operand): (usize, &Indexed)| match given {
            Some((at, value)) if at == position => value,
            _ => self.expand(rw, operand),
        };
        let operands: Vec<Value> = old.iter().enumerate().map(expanded).collect();
        let new = self.build(rw, op, &operands);
        let mut results = Vec::new();
        for (result, &(init, map)) in new.results(rw).zip(&old[op.num_inputs()..]) {
            let collapsed = match result.ty(rw).rank() == init.ty(rw).rank() {
                true => result,
                false => CollapseShape::build(rw, result, &self.groups(map)).collapsed(rw),
            };
            let ty = init.ty(rw);
            results.push(tensor::cast_to(rw, collapsed, ty));
        }
        rw.replace_op_as(op.op(), new, &results);
        new
    }
}

/// Checks that the loops of `op` can split as `groups` split its operand at `position` into `shape`.
fn check_splits(
    ir: &Ir,
    op: &Structured,
    position: usize,
    groups: &Reassociation,
    shape: &[i64],
) -> Matched {
    require!(op.is_on_tensors(ir), "the op works on buffers");
    require!(
        op.indexing_maps().iter().all(|map| map.is_projected_permutation()),
        "a subscript is no plain loop"
    );
    require!(!groups.is_empty(), "the reshaped operand has no dimensions");
    require!(
        op.operand_types(ir).iter().all(|ty| ty.encoding().is_none()),
        "an operand has an encoding"
    );
    let extents = op.static_extents(ir);
    let stated: Vec<i64> = loops_of(op.indexing_maps()[position]).map(|dim| extents[dim]).collect();
    require!(
        compatible_shapes(&stated, &collapsed_shape(shape, groups)),
        "the sizes contradict each other"
    );
    Ok(())
}

/// An op on a collapsed tensor is the collapse of an op with more loops.
#[pattern(set = ExpandLoops)]
fn sink_collapse(op: Implementing<dyn StructuredOp>, rw: &mut Rewriter) -> Matched {
    let inputs = &op.op().operands(rw)[..op.num_inputs(rw)];
    let collapse_at = |(position, &input): (usize, &Value)| {
        let collapse = input.defined_by::<CollapseShape>(rw).filter(|_| is_only_use(rw, input))?;
        let op = Structured::of(rw, op.op())?;
        check_splits(rw, &op, position, &collapse.groups(rw), shape_of(rw, collapse.src(rw)))
            .ok()?;
        Some((op, position, collapse))
    };
    let found = inputs.iter().enumerate().find_map(collapse_at);
    let (op, position, collapse) = found.ok_or("no input is a collapse that can move")?;
    let source = collapse.src(rw);
    let sizes = rw.at(InsertPoint::Before(op.op()), |rw| typed_sizes(rw, source));
    Split::new(rw, &op, position, &collapse.groups(rw), &sizes).apply(
        rw,
        &op,
        Some((position, source)),
    );
    Ok(())
}

/// The expansion of an op's result is the result of an op with more loops.
#[pattern(set = ExpandLoops)]
fn hoist_expansion(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let result = expand.src(rw);
    let op = generics::structured_of(rw, result).ok_or("no structured op makes the source")?;
    require!(is_only_use(rw, result), "the producer has other uses");
    let number = position_of(rw, result);
    let position = op.num_inputs() + number;
    let groups = expand.groups(rw);
    let sizes = expand.sizes(rw);
    check_splits(rw, &op, position, &groups, &static_list(&sizes))?;
    // In another block the expansion may be conditional, and its sizes say nothing about the producer.
    let is_beside = expand.block(rw) == op.block(rw);
    require!(is_beside || expand.output_shape(rw).is_empty(), "the expansion is in another block");
    let dominance = Dominance::new();
    if expand.output_shape(rw).iter().all(|&size| dominance.value_dominates(rw, size, op.op())) {
        rw.position_before(op.op());
    } else {
        require!(
            op.is_memory_effect_free(rw),
            "the sizes come after the producer, which has effects"
        );
    }

    let new = Split::new(rw, &op, position, &groups, &sizes).apply(rw, &op, None);
    rw.position_before(expand);
    tensor::replace_with_cast(rw, *expand, &[new.result(rw, number)]);
    Ok(())
}
