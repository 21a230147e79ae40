//! Unrolling one loop of a contraction, which leaves a smaller contraction for each of its steps.
//!
//! Batch loops go first, then those of one factor, and last the reductions, down to a dot product.

use transform_dialects::vector::Reduction;
use transform_dialects::vector::types::{Dim, vector_of};
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::{ContractionStrategy, Indexed, Product};
use crate::vector::masking::under;
use crate::vector::parts::{assemble, check_unrollable, dims_of, extract, insert, zero};

/// The slice of `vector` at `index` in its dimension `place`.
fn slice(rw: &mut Rewriter, vector: Value, place: usize, index: i64) -> Value {
    if place == 0 {
        return extract(rw, vector, &[index]);
    }
    let mut shape = dims_of(rw, vector);
    shape.remove(place);
    let start = zero(rw, vector_of(&shape, vector.ty(rw).element_type()));
    assemble(rw, start, &shape[..1], |rw, row| {
        let row = extract(rw, vector, row);
        with_stack(|| slice(rw, row, place - 1, index))
    })
}

/// `whole` with `part` as its slice at `index` in its dimension `place`.
fn with_slice(rw: &mut Rewriter, part: Value, whole: Value, place: usize, index: i64) -> Value {
    if place == 0 {
        return insert(rw, part, whole, &[index]);
    }
    (0..dims_of(rw, whole)[0].size).fold(whole, |whole, row| {
        let old = extract(rw, whole, &[row]);
        let part = extract(rw, part, &[row]);
        let new = with_stack(|| with_slice(rw, part, old, place - 1, index));
        insert(rw, new, whole, &[row])
    })
}

impl Indexed {
    /// What is left of it in step `index` of the loop `along`.
    fn at(&self, rw: &mut Rewriter, along: usize, index: i64) -> Self {
        let mut rest = self.clone();
        if let Some(place) = self.place_of(along) {
            rest.value = slice(rw, self.value, place, index);
            rest.loops.remove(place);
        }
        rest
    }
}

impl Product {
    /// The loop to unroll, unless only a dot product is left.
    fn next_loop(&self) -> Option<usize> {
        let is_shared = |along: &usize| self.lhs.has(*along) && self.rhs.has(*along);
        let batch = self.acc.loops.iter().copied().filter(is_shared).min();
        let mut of_factors = self.lhs.loops.iter().chain(&self.rhs.loops).copied();
        let reduction = self.loops.first().copied().filter(|_| self.loops.len() > 1);
        batch.or_else(|| of_factors.find(|along| !is_shared(along))).or(reduction)
    }

    pub(super) fn unroll(
        &self,
        rw: &mut Rewriter,
        strategy: ContractionStrategy,
    ) -> Result<Value, Refusal> {
        require!(self.is_uniform(rw), "the factors and the accumulator differ in type");
        let Some(along) = self.next_loop() else { return Ok(self.as_dot_product(rw)) };
        // Slicing an operand unrolls its dimensions up to that of the loop.
        for operand in [&self.lhs, &self.rhs, &self.acc].into_iter().chain(&self.mask) {
            let outer = &operand.loops[..operand.place_of(along).map_or(0, |place| place + 1)];
            let outer: Vec<Dim> = outer.iter().map(|&it| self.extents[it]).collect();
            check_unrollable(rw, &outer, 12)?;
        }

        let place = self.acc.place_of(along);
        let mut result = match place {
            Some(_) => zero(rw, self.acc.value.ty(rw)),
            None => self.acc.value,
        };
        for index in 0..self.extents[along].size {
            let mut piece = Self {
                lhs: self.lhs.at(rw, along, index),
                rhs: self.rhs.at(rw, along, index),
                acc: self.acc.at(rw, along, index),
                mask: self.mask.as_ref().map(|mask| mask.at(rw, along, index)),
                loops: self.loops.iter().copied().filter(|&it| it != along).collect(),
                extents: self.extents.clone(),
                arithmetic: self.arithmetic,
            };
            if place.is_none() {
                piece.acc.value = result;
            }
            let part = with_stack(|| piece.lower_piece(rw, strategy));
            result = place.map_or(part, |place| with_slice(rw, part, result, place, index));
        }
        Ok(result)
    }

    fn as_dot_product(&self, rw: &mut Rewriter) -> Value {
        let terms = (self.arithmetic.multiply)(rw, self.lhs.value, self.rhs.value);
        let sum = Reduction::build(rw, self.arithmetic.kind, terms, Some(self.acc.value));
        under(rw, self.mask.as_ref().map(|mask| mask.value), *sum).result(rw, 0)
    }
}
