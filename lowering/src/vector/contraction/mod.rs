//! Breaking `vector.contract` down into outer products, dot products or elementwise ops.
//!
//! ```text
//! contract %a, %b, %c : (m, k), (k, n) -> (m, n)
//!   becomes
//! %t = transpose %a
//! outerproduct %t[1], %b[1], (outerproduct %t[0], %b[0], %c)
//! ```
//!
//! A contraction that the strategy does not fit is [unrolled](unroll) until its pieces do.

mod strategies;
mod unroll;

use transform_dialects::vector::types::Dim;
use transform_dialects::vector::{Contract, IteratorType};
use transform_ir::prelude::*;

use super::arithmetic::Arithmetic;
use super::masking::{Masked, under};
use super::parts::dims_of;

/// What a contraction becomes.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum ContractionStrategy {
    /// A `vector.reduction` for each element of the result.
    Dot,
    /// Nothing but unrolling. LLVM's matrix intrinsics belong to the conversion to that dialect.
    #[attr_enum(name = "llvmintr")]
    Intrinsic,
    /// A `vector.outerproduct` for each step of the reduction.
    #[attr_enum(name = "outerproduct")]
    OuterProduct,
    /// Elementwise ops, where the reduction has one step.
    #[attr_enum(name = "parallelarith")]
    ParallelArith,
}

/// Breaks `vector.contract` down by a strategy.
#[pattern_set]
pub struct LowerContraction {
    /// What each becomes.
    pub strategy: ContractionStrategy,
}

/// A vector or scalar, and the loop of the contraction that each of its dimensions runs along.
#[derive(Clone)]
struct Indexed {
    value: Value,
    loops: Vec<usize>,
}

impl Indexed {
    fn place_of(&self, along: usize) -> Option<usize> {
        self.loops.iter().position(|&it| it == along)
    }

    fn has(&self, along: usize) -> bool {
        self.loops.contains(&along)
    }
}

/// A contraction, or a piece of one that is not an op.
#[derive(Clone)]
struct Product {
    lhs: Indexed,
    rhs: Indexed,
    acc: Indexed,
    /// Runs along all the loops, in their order.
    mask: Option<Indexed>,
    /// The loops that are left, in order. They keep their numbers when one is unrolled.
    loops: Vec<usize>,
    /// The length of each loop, by its number.
    extents: Vec<Dim>,
    arithmetic: Arithmetic,
}

impl Product {
    fn of(ir: &Ir, op: Contract, mask: Option<Value>) -> Result<Self, Refusal> {
        let maps = op.indexing_maps(ir);
        let indexed = |value: Value, map: AffineMap| Indexed {
            value,
            loops: map.results().iter().filter_map(|it| it.as_dim()).collect(),
        };
        let lhs = indexed(op.lhs(ir), maps[0]);
        let rhs = indexed(op.rhs(ir), maps[1]);
        let acc = indexed(op.acc(ir), maps[2]);
        let iterators = op.iterator_types(ir);
        let loops: Vec<usize> = (0..iterators.len()).collect();
        let is_as_declared = |&it: &usize| acc.has(it) == (iterators[it] == IteratorType::Parallel);
        require!(loops.iter().all(is_as_declared), "the result is not along the parallel loops");

        let mut extents = vec![None; loops.len()];
        for operand in [&lhs, &rhs, &acc] {
            for (&along, dim) in operand.loops.iter().zip(dims_of(ir, operand.value)) {
                let agrees = *extents[along].get_or_insert(dim) == dim;
                require!(agrees, "loop {along} is scalable in one operand and not in another");
            }
        }
        let arithmetic = Arithmetic::of(op.kind(ir), acc.value.ty(ir))?;
        let mask = mask.map(|value| Indexed { value, loops: loops.clone() });
        let extents = extents.into_iter().flatten().collect();
        Ok(Self { lhs, rhs, acc, mask, loops, extents, arithmetic })
    }

    fn reductions(&self) -> Vec<usize> {
        self.loops.iter().copied().filter(|&along| !self.acc.has(along)).collect()
    }

    /// Whether the factors have the type of the accumulator's elements.
    fn is_uniform(&self, ir: &Ir) -> bool {
        self.lhs.value.ty(ir).element_type() == self.acc.value.ty(ir).element_type()
    }

    /// Computes the product. If that fails, nothing was created.
    fn lower(&self, rw: &mut Rewriter, strategy: ContractionStrategy) -> Result<Value, Refusal> {
        let direct = match strategy {
            ContractionStrategy::OuterProduct => self.as_outer_products(rw),
            ContractionStrategy::Dot => self.as_dot_products(rw),
            ContractionStrategy::ParallelArith => self.as_elementwise(rw),
            ContractionStrategy::Intrinsic => None,
        };
        direct.map_or_else(|| self.unroll(rw, strategy), Ok)
    }

    /// Computes a piece, as a smaller `vector.contract` if it cannot be lowered.
    fn lower_piece(&self, rw: &mut Rewriter, strategy: ContractionStrategy) -> Value {
        self.lower(rw, strategy).unwrap_or_else(|_| self.as_contraction(rw))
    }

    fn as_contraction(&self, rw: &mut Rewriter) -> Value {
        let renumbered = |along: &usize| self.loops.partition_point(|it| it < along);
        let map = |operand: &Indexed| {
            AffineMap::projection(self.loops.len(), operand.loops.iter().map(renumbered))
        };
        let maps = vec![map(&self.lhs), map(&self.rhs), map(&self.acc)];
        let iterator = |&along: &usize| match self.acc.has(along) {
            true => IteratorType::Parallel,
            false => IteratorType::Reduction,
        };
        let iterators: Vec<IteratorType> = self.loops.iter().map(iterator).collect();
        let op =
            Contract::create(rw, self.lhs.value, self.rhs.value, self.acc.value, maps, iterators);
        op.set_kind(rw, self.arithmetic.kind);
        under(rw, self.mask.as_ref().map(|mask| mask.value), *op).result(rw, 0)
    }
}

/// A contraction is a number of simpler products.
#[pattern(set = LowerContraction)]
fn lower_contraction(op: Contract, rw: &mut Rewriter, set: &LowerContraction) -> Matched {
    let masked = Masked::enter(rw, *op);
    let result = Product::of(rw, op, masked.mask)?.lower(rw, set.strategy)?;
    masked.replace(rw, &[result]);
    Ok(())
}
