//! Recognizing a sum of products as a `vector.contract`, and absorbing what feeds it.
//!
//! ```text
//! multi_reduction <add> (mulf (transpose (broadcast %a)), (broadcast %b)), %c [2]
//!   becomes
//! contract {(m, k), (n, k) -> (m, n)} %a, %b, %c
//! ```
//!
//! None of the patterns reorders the loops, so a `vector.mask` around the op stays right.

use transform_dialects::arith;
use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{
    Broadcast, CombiningKind, Contract, IteratorType, Mask, MultiReduction, ShapeCast, Transpose,
    outside_mask,
};
use transform_ir::prelude::*;

use super::SinkOps;

/// Makes contractions of sums of products, and lets them absorb transposes and broadcasts.
/// [`SinkOps`] brings those next to them.
#[pattern_set(includes(SinkOps))]
pub struct ReductionToContract;

/// Lets a contraction widen its own factors.
#[pattern_set]
pub struct FoldArithExtension;

/// The operands, maps and loops of a contraction that is being changed.
struct Parts {
    operands: [Value; 3],
    maps: Vec<AffineMap>,
    loops: Vec<IteratorType>,
    kind: CombiningKind,
}

impl Parts {
    fn of(ir: &Ir, op: Contract) -> Self {
        Self {
            operands: [op.lhs(ir), op.rhs(ir), op.acc(ir)],
            maps: op.indexing_maps(ir),
            loops: op.iterator_types(ir),
            kind: op.kind(ir),
        }
    }

    fn create(self, rw: &mut Rewriter) -> Contract {
        let [lhs, rhs, acc] = self.operands;
        let contract = Contract::create(rw, lhs, rhs, acc, &self.maps[..], &self.loops[..]);
        contract.set_kind(rw, self.kind);
        contract
    }

    /// Whether each operand runs along loop `dim`.
    fn users_of(&self, dim: usize) -> [bool; 3] {
        [0, 1, 2].map(|operand| self.maps[operand].uses_dim(dim))
    }

    /// Takes the source of the factor at `position` in its place, if that is a broadcast which only
    /// adds dimensions. Returns whether it did.
    fn absorb_broadcast(&mut self, ir: &Ir, position: usize) -> bool {
        let factor = self.operands[position];
        let Some(broadcast) = factor.defined_by::<Broadcast>(ir) else { return false };
        let source = broadcast.source(ir);
        let wide = dims(factor.ty(ir));
        let narrow = dims(source.ty(ir));
        let added = wide.len() - narrow.len();
        let along = self.maps[position].results();
        // A sum over a repeated element counts it many times.
        let is_summed = |(dim, along): (&Dim, &AffineExpr)| {
            !dim.is_one()
                && along.as_dim().is_some_and(|it| self.loops[it] == IteratorType::Reduction)
        };
        let fits = source.ty(ir).is_vector()
            && added > 0
            && wide.ends_with(&narrow)
            && !wide[..added].iter().zip(along).any(is_summed);
        if fits {
            self.maps[position] = self.maps[position].with_results(&along[added..]);
            self.operands[position] = source;
        }
        fits
    }

    /// Renumbers the loops so that only those in `kept` remain.
    fn keep_loops(&mut self, kept: &[usize]) {
        let number = |dim: usize| AffineExpr::dim(kept.partition_point(|&other| other < dim));
        let renumbered: Vec<AffineExpr> = (0..self.loops.len()).map(number).collect();
        for map in &mut self.maps {
            *map = map.replace(&renumbered, &[], kept.len(), 0);
        }
        self.loops = kept.iter().map(|&dim| self.loops[dim]).collect();
    }
}

/// A sum over an elementwise product is a contraction.
#[pattern(set = ReductionToContract)]
fn sum_of_products(sum: MultiReduction, rw: &mut Rewriter) -> Matched {
    require!(sum.kind(rw) == CombiningKind::Add, "the reduction is not a sum");
    let is_product = |op: &Op| op.is::<arith::MulI>(rw) || op.is::<arith::MulF>(rw);
    let product = sum.source(rw).defining_op(rw).filter(is_product);
    let product = product.ok_or("the terms are not products")?;
    let summed = sum.reduction_dims(rw);
    require!(!summed.is_empty(), "no dimension is summed");

    let rank = dims(sum.source(rw).ty(rw)).len();
    let is_kept = |dim: &usize| !summed.contains(&(*dim as i64));
    let kind = |dim| if is_kept(&dim) { IteratorType::Parallel } else { IteratorType::Reduction };
    let identity = AffineMap::identity(rank);
    let parts = Parts {
        operands: [product.operand(rw, 0), product.operand(rw, 1), sum.acc(rw)],
        maps: vec![identity, identity, AffineMap::projection(rank, (0..rank).filter(is_kept))],
        loops: (0..rank).map(kind).collect(),
        kind: CombiningKind::Add,
    };
    let contract = parts.create(rw);
    rw.replace_op_with(sum, contract);
    Ok(())
}

/// A factor that is repeated along a loop need not run along that loop.
#[pattern(set = ReductionToContract)]
fn absorb_broadcasts(op: Contract, rw: &mut Rewriter) -> Matched {
    let is_broadcast = |factor: Value| factor.defined_by::<Broadcast>(rw).is_some();
    require!(is_broadcast(op.lhs(rw)) || is_broadcast(op.rhs(rw)), "no factor is a broadcast");
    let mut parts = Parts::of(rw, op);
    let absorbed = [0, 1].map(|position| parts.absorb_broadcast(rw, position));
    require!(absorbed.contains(&true), "no broadcast only adds dimensions that are not summed");

    let (kept, dropped): (Vec<usize>, Vec<usize>) =
        (0..parts.loops.len()).partition(|&dim| parts.users_of(dim).contains(&true));
    let users: Vec<[bool; 3]> = kept.iter().map(|&dim| parts.users_of(dim)).collect();
    let contracted = [true, true, false];
    require!(users.contains(&contracted), "no loop would be summed over both factors");
    require!(!users.contains(&[false, false, true]), "a loop would be in neither factor");
    let is_scalar = !op.acc(rw).ty(rw).is_vector();
    require!(
        !is_scalar || users.iter().all(|&it| it == contracted),
        "a scalar result needs each loop in both factors"
    );
    parts.keep_loops(&kept);

    // The loops that go have one iteration, so the mask keeps its elements.
    let wrapper = outside_mask(rw, *op).cast::<Mask>(rw).filter(|_| !dropped.is_empty());
    if let Some(wrapper) = wrapper {
        let mask = wrapper.mask(rw);
        let space = dims(mask.ty(rw));
        let space: Vec<Dim> = kept.iter().map(|&dim| space[dim]).collect();
        let smaller = rw.at(InsertPoint::Before(*wrapper), |rw| {
            ShapeCast::create(rw, mask, vector_of(&space, Type::i1())).result(rw)
        });
        wrapper.set_mask(rw, smaller);
    }
    let contract = parts.create(rw);
    rw.replace_op_with(op, contract);
    Ok(())
}

/// The map through which `along` reaches the source of a transpose by `permutation`.
fn before_transpose(along: AffineMap, permutation: &[i64]) -> AffineMap {
    let mut results = along.results().to_vec();
    for (&result, &source_dim) in along.results().iter().zip(permutation) {
        results[source_dim as usize] = result;
    }
    along.with_results(&results)
}

/// A transposed factor is its source under another map.
#[pattern(set = ReductionToContract)]
fn absorb_transposes(op: Contract, rw: &mut Rewriter) -> Matched {
    let transposes = [op.lhs(rw), op.rhs(rw)].map(|factor| factor.defined_by::<Transpose>(rw));
    require!(transposes.iter().any(Option::is_some), "no factor is transposed");
    let mut parts = Parts::of(rw, op);
    for (position, transpose) in transposes.into_iter().enumerate() {
        let Some(transpose) = transpose else { continue };
        parts.operands[position] = transpose.vector(rw);
        parts.maps[position] = before_transpose(parts.maps[position], transpose.permutation(rw));
    }
    let contract = parts.create(rw);
    rw.replace_op_with(op, contract);
    Ok(())
}

/// An accumulator that is transposed for a contraction, and back afterwards, can stay as it is.
#[pattern(set = ReductionToContract)]
fn absorb_transposed_accumulator(back: Transpose, rw: &mut Rewriter) -> Matched {
    let op = back.vector(rw).defined_by::<Contract>(rw).ok_or("the source is no contraction")?;
    require!(back.vector(rw).has_one_use(rw), "the contraction has other users");
    let there = op.acc(rw).defined_by::<Transpose>(rw).ok_or("the accumulator is no transpose")?;
    let permutation = there.permutation(rw);
    let mut round_trip = back.permutation(rw).iter().map(|&dim| permutation[dim as usize]).zip(0..);
    require!(round_trip.all(|(from, to)| from == to), "the transposes do not cancel");

    let mut parts = Parts::of(rw, op);
    parts.operands[2] = there.vector(rw);
    parts.maps[2] = before_transpose(parts.maps[2], permutation);
    let contract = parts.create(rw);
    rw.replace_op_with(back, contract);
    Ok(())
}

/// The value that `wide` extends in the way that a contraction does: exactly, or keeping the sign.
fn before_extension(ir: &Ir, wide: Value) -> Option<Value> {
    let op = wide.defining_op(ir)?;
    (op.is::<arith::ExtF>(ir) || op.is::<arith::ExtSI>(ir)).then(|| op.operand(ir, 0))
}

/// A contraction widens its factors to the type of its result by itself.
#[pattern(set = FoldArithExtension)]
fn absorb_extensions(op: Contract, rw: &mut Rewriter) -> Matched {
    let narrow = before_extension(rw, op.lhs(rw)).zip(before_extension(rw, op.rhs(rw)));
    let (lhs, rhs) = narrow.ok_or("the factors are not both extended")?;
    let are_alike = lhs.ty(rw).element_type() == rhs.ty(rw).element_type();
    require!(are_alike, "the factors are extended from different types");
    let mut parts = Parts::of(rw, op);
    parts.operands = [lhs, rhs, op.acc(rw)];
    let contract = parts.create(rw);
    rw.replace_op_with(op, contract);
    Ok(())
}
