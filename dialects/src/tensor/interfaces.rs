//! What the `tensor` ops tell the analyses and the clean-ups.

use transform_ir::prelude::*;

use super::{
    Bitcast, Cast, CollapseShape, Concat, Dim, Empty, ExpandShape, Extract, ExtractSlice, Generate,
    Insert, InsertSlice, Pad, Rank, Reshape, Splat, shape_of,
};
use crate::analysis::bounds;
use crate::interfaces::{Definition, Formula, Quantity, ReifyShape, ValueBounds};

#[for_ops(Empty, Splat)]
#[attach]
impl ReifyShape for Self {
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
        Formula::given_size(ir, shaped, self.dynamic_sizes(ir), dim)
    }
}

#[attach]
impl ReifyShape for Generate {
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
        Formula::given_size(ir, shaped, self.dynamic_extents(ir), dim)
    }
}

#[for_ops(Cast, Bitcast)]
#[attach]
impl ReifyShape for Self {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Formula::size_of(ir, self.source(ir), dim)
    }
}

#[attach]
impl ReifyShape for Pad {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        let [low, high] = [self.low_padding(ir)[dim], self.high_padding(ir)[dim]].map(Into::into);
        let sum = AffineExpr::dim(0) + AffineExpr::dim(1) + AffineExpr::dim(2);
        let parts = [Quantity::Size(self.source(ir), dim), low, high];
        Some(Formula::new(AffineMap::new(3, 0, &[sum]), parts))
    }
}

#[attach]
impl ReifyShape for Concat {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        let mut sizes = self.inputs(ir).iter().map(|&input| Quantity::Size(input, dim));
        if dim as i64 == self.dim(ir) {
            return Some(Formula::fold(AffineOperator::Add, sizes));
        }
        sizes.next().map(Formula::of)
    }
}

#[attach]
impl ReifyShape for CollapseShape {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Some(Formula::joint_size(self.src(ir), &self.groups(ir)[dim]))
    }
}

#[attach]
impl ReifyShape for ExpandShape {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Some(Formula::of(self.sizes(ir)[dim]))
    }
}

#[attach]
impl ValueBounds for Dim {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Size(self.source(ir), self.constant_dimension(ir)))
    }
}

#[attach]
impl ValueBounds for Rank {
    fn define(&self, _: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::between(0, i32::MAX.into()))
    }
}

#[for_ops(Empty, Splat)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.dynamic_sizes(ir).iter().all(|&size| bounds::is_not_negative(ir, size))
    }
}

/// A cast that adds a static size is undefined if the tensor has another.
#[for_ops(Cast, Bitcast)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_static_sizes_of(ir, self.source(ir), self.dest(ir).ty(ir))
    }
}

impl Speculate for Extract {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_element(ir, self.tensor(ir), self.indices(ir))
    }
}

impl Speculate for Insert {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_element(ir, self.dest(ir), self.indices(ir))
    }
}

impl Speculate for ExtractSlice {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_slice(ir, self.source(ir), &self.slice(ir))
    }
}

impl Speculate for InsertSlice {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let source = self.source(ir);
        let slice = self.slice(ir);
        // The verifier has compared the static sizes. The dynamic ones pair off in order.
        let given = slice.sizes.iter().filter(|size| matches!(size, OpFoldResult::Value(_)));
        let shape = shape_of(ir, source);
        let actual = (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC);
        given
            .zip(actual)
            .all(|(&size, dim)| bounds::are_equal(ir, size, Quantity::Size(source, dim)))
            && bounds::has_slice(ir, self.dest(ir), &slice)
    }
}

/// Whether each static size in the type of the result of `op` is known to be what `op` computes.
fn computes_its_static_sizes(ir: &Ir, op: &dyn ReifyShape, result: Value) -> bool {
    let agrees = |(dim, &size): (usize, &i64)| {
        size == DYNAMIC || op.size(ir, result, dim).is_some_and(|it| bounds::equals(ir, &it, size))
    };
    shape_of(ir, result).iter().enumerate().all(agrees)
}

impl Speculate for Pad {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let mut amounts = self.low_padding(ir).into_iter().chain(self.high_padding(ir));
        amounts.all(|amount| bounds::is_not_negative(ir, amount))
            && computes_its_static_sizes(ir, self, self.padded(ir))
    }
}

impl Speculate for Concat {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let joined = self.joined(ir);
        let inputs = self.inputs(ir);
        let agree_along = |dim: usize| {
            let size = |input: &Value| Quantity::Size(*input, dim);
            inputs.iter().all(|input| bounds::are_equal(ir, size(input), size(&inputs[0])))
        };
        let mut others = (0..shape_of(ir, joined).len()).filter(|&dim| dim as i64 != self.dim(ir));
        others.all(agree_along) && computes_its_static_sizes(ir, self, joined)
    }
}

impl Speculate for ExpandShape {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::is_expansion(ir, self.src(ir), &self.groups(ir), &self.sizes(ir))
    }
}

/// The verifier has counted the elements of static shapes, and the new shape is only data otherwise.
impl Speculate for Reshape {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let is_static = |tensor: Value| tensor.ty(ir).has_static_shape();
        is_static(self.source(ir))
            && is_static(self.reshaped(ir))
            && self.shape(ir).constant(ir).is_some()
    }
}
