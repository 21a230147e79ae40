//! The forms that a contraction of the right shape takes at once. Each gives `None`, and has created
//! nothing, if the shape is another.

use transform_dialects::arith;
use transform_dialects::vector::types::{Dim, vector_of};
use transform_dialects::vector::{OuterProduct, Reduction};
use transform_ir::prelude::*;

use super::{Indexed, Product};
use crate::vector::masking::under;
use crate::vector::parts::{
    assemble, broadcast, check_unrollable, dims_of, extract, transpose, zero,
};

impl Indexed {
    /// The vector with its dimensions along `loops`, which are its own in some order.
    fn ordered(&self, rw: &mut Rewriter, loops: &[usize]) -> Value {
        let order: Vec<usize> = loops.iter().filter_map(|&along| self.place_of(along)).collect();
        transpose(rw, self.value, &order)
    }
}

/// A matrix times a matrix or a vector.
struct MatrixProduct<'a> {
    /// The factor that runs along the result's first dimension.
    rows: &'a Indexed,
    columns: &'a Indexed,
    reduction: usize,
}

/// Extends a factor to the accumulator's `element` type, as the contraction does by itself.
fn widen(rw: &mut Rewriter, factor: Value, element: Type) -> Value {
    let narrow = factor.ty(rw);
    let wide = if narrow.is_vector() { narrow.with_element_type(element) } else { element };
    match element {
        _ if narrow == wide => factor,
        _ if element.is_float() => arith::ExtF::create(rw, factor, wide).result(rw),
        _ => arith::ExtSI::create(rw, factor, wide).result(rw),
    }
}

fn can_widen(narrow: Type, wide: Type) -> bool {
    let are_alike = narrow.is_float() == wide.is_float() && !narrow.is_index() && !wide.is_index();
    narrow == wide || are_alike && narrow.bit_width() < wide.bit_width()
}

impl Product {
    fn as_matrix_product(&self) -> Option<MatrixProduct<'_>> {
        let &[reduction] = &self.reductions()[..] else { return None };
        let &first = self.acc.loops.first()?;
        let (rows, columns) = match self.lhs.has(first) {
            true => (&self.lhs, &self.rhs),
            false => (&self.rhs, &self.lhs),
        };
        let fits = rows.loops.len() == 2
            && rows.has(reduction)
            && columns.has(reduction)
            && !columns.has(first)
            && match self.acc.loops[1..] {
                [] => columns.loops.len() == 1,
                [second] => {
                    columns.loops.len() == 2 && columns.has(second) && self.loops[2] == reduction
                }
                _ => false,
            };
        fits.then_some(MatrixProduct { rows, columns, reduction })
    }

    /// One outer product for each step of the reduction.
    pub(super) fn as_outer_products(&self, rw: &mut Rewriter) -> Option<Value> {
        let MatrixProduct { rows, columns, reduction } = self.as_matrix_product()?;
        let steps = self.extents[reduction];
        check_unrollable(rw, &[steps], 8).ok()?;
        let element = self.acc.value.ty(rw).element_type();
        // An outer product cannot be scalable in its first dimension alone.
        let is_lopsided =
            matches!(dims_of(rw, self.acc.value)[..], [m, n] if m.is_scalable && !n.is_scalable);
        if is_lopsided || !can_widen(rows.value.ty(rw).element_type(), element) {
            return None;
        }

        let order = [&[reduction], &self.acc.loops[..]].concat();
        let factors = [rows, columns].map(|factor| factor.ordered(rw, &order));
        let mask = self.mask.as_ref().map(|mask| mask.ordered(rw, &order));
        let sum = (0..steps.size).fold(self.acc.value, |sum, step| {
            let slices = factors.map(|factor| extract(rw, factor, &[step]));
            let [column, row] = slices.map(|slice| widen(rw, slice, element));
            let mask = mask.map(|mask| extract(rw, mask, &[step]));
            let product = OuterProduct::build(rw, column, row, Some(sum));
            product.set_kind(rw, self.arithmetic.kind);
            under(rw, mask, *product).result(rw, 0)
        });
        Some(sum)
    }

    /// One reduction for each element of the result.
    pub(super) fn as_dot_products(&self, rw: &mut Rewriter) -> Option<Value> {
        let MatrixProduct { rows, columns, reduction } = self.as_matrix_product()?;
        let shape = dims_of(rw, self.acc.value);
        check_unrollable(rw, &shape, 5).ok()?;
        if self.mask.is_some() || !self.is_uniform(rw) || self.loops.last() != Some(&reduction) {
            return None;
        }

        let order = [&self.acc.loops[..], &[reduction]].concat();
        let [rows, columns] = [rows, columns].map(|factor| factor.ordered(rw, &order));
        let mut row = rows;
        let mut seen_columns = Vec::new();
        let start = zero(rw, self.acc.value.ty(rw));
        let products = assemble(rw, start, &shape, |rw, position| {
            let column = position.get(1).map_or(0, |&column| column as usize);
            if column == 0 {
                row = extract(rw, rows, &position[..1]);
            }
            if position[0] == 0 {
                seen_columns.push(extract(rw, columns, &position[1..]));
            }
            let terms = (self.arithmetic.multiply)(rw, row, seen_columns[column]);
            Reduction::build(rw, self.arithmetic.kind, terms, None).dest(rw)
        });
        Some((self.arithmetic.combine)(rw, products, self.acc.value))
    }

    /// One multiply-add of whole vectors, if each reduction has a single step.
    pub(super) fn as_elementwise(&self, rw: &mut Rewriter) -> Option<Value> {
        let is_one_step = self.reductions().iter().all(|&along| self.extents[along].is_one());
        if !is_one_step || self.mask.is_some() || !self.is_uniform(rw) {
            return None;
        }
        let spread = [&self.lhs, &self.rhs].map(|factor| self.along_all_results(rw, factor));
        let ordered = spread.map(|factor| {
            let steps = factor.loops.iter().filter(|&&along| !self.acc.has(along));
            let order: Vec<usize> = steps.chain(&self.acc.loops).copied().collect();
            (factor.ordered(rw, &order), order.len() - self.acc.loops.len())
        });
        let factors = ordered.map(|(factor, steps)| extract(rw, factor, &vec![0; steps]));
        Some(self.arithmetic.multiply_accumulate(rw, factors, Some(self.acc.value), None))
    }

    /// Repeats `factor` along the dimensions of the result that it lacks.
    fn along_all_results(&self, rw: &mut Rewriter, factor: &Indexed) -> Indexed {
        let missing = self.acc.loops.iter().filter(|&&along| !factor.has(along));
        let loops: Vec<usize> = missing.chain(&factor.loops).copied().collect();
        let shape: Vec<Dim> = loops.iter().map(|&along| self.extents[along]).collect();
        let ty = vector_of(&shape, factor.value.ty(rw).element_type());
        Indexed { value: broadcast(rw, factor.value, ty), loops }
    }
}
