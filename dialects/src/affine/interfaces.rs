//! What the `affine` ops tell the analyses and the clean-ups.

use transform_ir::prelude::*;

use super::{
    Apply, DelinearizeIndex, For, If, LinearizeIndex, Load, Max, Min, Parallel, Store, ValueMap,
    VectorLoad, VectorStore,
};
use crate::analysis::bounds;
use crate::interfaces::{
    self, AccessedBox, Definition, Formula, MemoryAccess, Quantity, RegionBranch, ValueBounds,
};

impl From<ValueMap> for Formula {
    fn from(map: ValueMap) -> Self {
        Formula::new(map.map, map.operands)
    }
}

#[attach]
impl ValueBounds for Apply {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Exact(self.value_map(ir).into()))
    }
}

#[attach]
impl ValueBounds for Min {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Least(self.value_map(ir).into()))
    }
}

#[attach]
impl ValueBounds for Max {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Greatest(self.value_map(ir).into()))
    }
}

#[for_ops(Apply, Min, Max)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_positive_divisors(ir, &self.value_map(ir).into())
    }
}

/// The extents of all digits but the first, on which nothing depends.
fn inner_extents(basis: &[OpFoldResult], num_digits: usize) -> &[OpFoldResult] {
    &basis[basis.len() + 1 - num_digits..]
}

#[attach]
impl ValueBounds for DelinearizeIndex {
    fn define(&self, ir: &Ir, digit: Value) -> Option<Definition> {
        let basis = self.basis(ir);
        let extents = inner_extents(&basis, self.results(ir).len());
        let position = interfaces::position_of(ir, digit);
        let extent = |digit: usize| AffineExpr::symbol(digit - 1);
        let later_digits = position + 1..=extents.len();
        let weight = later_digits.fold(AffineExpr::constant(1), |weight, it| weight * extent(it));
        let quotient = AffineExpr::dim(0).floor_div(weight);
        let result = if position == 0 { quotient } else { quotient.modulo(extent(position)) };
        let inputs = [&[OpFoldResult::Value(self.linear_index(ir))], extents].concat();
        Some(Definition::Exact(Formula::new(AffineMap::new(1, extents.len(), &[result]), inputs)))
    }
}

impl Speculate for DelinearizeIndex {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let basis = self.basis(ir);
        let extents = inner_extents(&basis, self.results(ir).len());
        extents.iter().all(|&extent| bounds::is_positive(ir, extent))
    }
}

#[attach]
impl ValueBounds for LinearizeIndex {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        let digits = self.multi_index(ir);
        let basis = self.basis(ir);
        let extents = inner_extents(&basis, digits.len().max(1));
        let append = |index: AffineExpr, digit: usize| {
            index * AffineExpr::symbol(digit - 1) + AffineExpr::dim(digit)
        };
        let index = (1..digits.len()).fold(AffineExpr::dim(0), append);
        let map = AffineMap::new(digits.len(), extents.len(), &[index]);
        let digits = digits.iter().map(|&digit| Quantity::from(digit));
        let inputs = digits.chain(extents.iter().map(|&extent| extent.into()));
        (map.num_dims() > 0).then(|| Definition::Exact(Formula::new(map, inputs)))
    }
}

#[attach]
impl LoopLike for For {
    fn induction_variables(&self, ir: &Ir) -> Vec<Value> {
        vec![self.induction_variable(ir)]
    }

    fn always_runs(&self, ir: &Ir) -> bool {
        bounds::are_at_least(ir, &self.spans(ir).into(), 1)
    }
}

#[attach]
impl ValueBounds for For {
    fn define(&self, ir: &Ir, value: Value) -> Option<Definition> {
        (value == self.induction_variable(ir)).then(|| Definition::Counter {
            lower: self.lower_bound(ir).into(),
            upper: self.upper_bound(ir).into(),
            step: self.step(ir).into(),
        })
    }
}

#[attach]
impl RegionBranch for For {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::carried_sources(ir, value)
    }
}

impl Speculate for For {
    // With any other step the counter may jump over the upper bound, wrap, and never stop.
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let is_safe = |bound: ValueMap| bounds::has_positive_divisors(ir, &bound.into());
        self.step(ir) == 1 && is_safe(self.lower_bound(ir)) && is_safe(self.upper_bound(ir))
    }
}

#[attach]
impl LoopLike for Parallel {
    fn induction_variables(&self, ir: &Ir) -> Vec<Value> {
        self.body(ir).arguments(ir).to_vec()
    }
}

#[attach]
impl ValueBounds for Parallel {
    fn define(&self, ir: &Ir, value: Value) -> Option<Definition> {
        let ValueOwner::Argument(_, dim) = value.owner(ir) else { return None };
        let [lower, upper] = self.bounds_along(ir, dim)?.map(Formula::from);
        Some(Definition::Counter { lower, upper, step: self.steps(ir)[dim].into() })
    }
}

impl Speculate for Parallel {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.bounds(ir).into_iter().all(|bound| bounds::has_positive_divisors(ir, &bound.into()))
    }
}

#[attach]
impl RegionBranch for If {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::yielded_by_each_region(ir, value)
    }
}

impl Speculate for If {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_positive_divisors(ir, &self.constraints(ir).into())
    }
}

#[for_ops(Load, Store, VectorLoad, VectorStore)]
#[attach]
impl MemoryAccess for Self {
    fn accessed(&self, ir: &Ir) -> AccessedBox {
        let first = Formula::new(self.map(ir), self.inputs(ir).iter().copied());
        AccessedBox::holding(ir, self.memref(ir), first, self.value(ir).ty(ir))
    }
}
