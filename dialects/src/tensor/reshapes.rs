//! Giving the elements of a tensor another shape.

use transform_ir::constraints::AnyTensor;
use transform_ir::prelude::*;

use super::shape_of;
use crate::reshape::{
    Reassociation, collapsed_shape, group_attrs, groups_in, is_fixed_by_count, verify_output_shape,
    verify_reshape,
};
use crate::slice::static_list;

type_constraint!(pub ShapeTensor, "1D tensor of signless integer or index values", |ty| {
    let element = ty.element_type();
    ty.is_tensor() && ty.rank() == Some(1) && (element.is_signless_integer() || element.is_index())
});

/// The same elements in row-major order, in the shape that another tensor lists.
#[op(
    name = "tensor.reshape",
    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "reshape"
)]
pub struct Reshape {
    #[operand]
    source: AnyTensor,
    #[operand]
    shape: ShapeTensor,
    #[result]
    reshaped: AnyTensor,
}

/// Splits each dimension into a group of neighbouring dimensions.
#[op(
    name = "tensor.expand_shape",
    format = "$src $reassociation `output_shape` \
              custom<DynamicIndexList>($output_shape, $static_output_shape) attr-dict `:` \
              type($src) `into` type($expanded)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "expanded"
)]
pub struct ExpandShape {
    #[operand]
    src: AnyTensor,
    #[attr]
    reassociation: Vec<Attr>,
    /// The size of the result along each dimension.
    #[mixed(operands = "output_shape", constants = "static_output_shape")]
    sizes: Vec<OpFoldResult>,
    #[result]
    expanded: AnyTensor,
}

/// Merges each group of neighbouring dimensions into one.
#[op(
    name = "tensor.collapse_shape",
    format = "$src $reassociation attr-dict `:` type($src) `into` type($collapsed)",
    traits(Pure),
    result_name = "collapsed"
)]
pub struct CollapseShape {
    #[operand]
    src: AnyTensor,
    #[attr]
    reassociation: Vec<Attr>,
    #[result]
    collapsed: AnyTensor,
}

impl ExpandShape {
    /// Expands `source` to `sizes`, casting it first if they say more or less about its shape.
    pub fn build(
        rw: &mut Rewriter,
        source: Value,
        groups: &[Vec<usize>],
        sizes: &[OpFoldResult],
    ) -> Self {
        let shape = static_list(sizes);
        let ty = source.ty(rw);
        let source = super::cast_to(rw, source, ty.with_shape(&collapsed_shape(&shape, groups)));
        Self::create(rw, source, group_attrs(groups), sizes, ty.with_shape(&shape))
    }

    /// The result's dimensions that each of the source's becomes.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_in(&self.reassociation(ir)).unwrap_or_default()
    }
}

impl CollapseShape {
    /// Collapses each of the `groups` of the dimensions of `source`.
    pub fn build(rw: &mut Rewriter, source: Value, groups: &[Vec<usize>]) -> Self {
        let ty = source.ty(rw).with_shape(&collapsed_shape(shape_of(rw, source), groups));
        Self::create(rw, source, group_attrs(groups), ty)
    }

    /// The source's dimensions that make up each of the result's.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_in(&self.reassociation(ir)).unwrap_or_default()
    }
}

fn verify_same_elements(ir: &Ir, op: Op, from: Type, to: Type) -> VerifyResult {
    let same_type = from.element_type() == to.element_type();
    ensure!(
        same_type,
        op,
        ir,
        "element types of source and destination tensor types should be the same"
    );
    let same_count = from.num_elements().zip(to.num_elements()).is_none_or(|(a, b)| a == b);
    ensure!(
        same_count,
        op,
        ir,
        "source and destination tensor should have the same number of elements"
    );
    Ok(())
}

impl Verify for Reshape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_same_elements(ir, **self, self.source(ir).ty(ir), self.reshaped(ir).ty(ir))?;
        let rank = self.reshaped(ir).ty(ir).rank();
        let fits = rank.is_none_or(|rank| shape_of(ir, self.shape(ir)) == [rank as i64]);
        ensure!(fits, self, ir, "length of shape operand differs from the result's tensor rank");
        Ok(())
    }
}

impl Verify for ExpandShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (from, to) = (self.src(ir).ty(ir), self.expanded(ir).ty(ir));
        verify_reshape(ir, **self, &self.reassociation(ir), to, from)?;
        verify_output_shape(
            ir,
            **self,
            shape_of(ir, self.expanded(ir)),
            self.static_output_shape(ir),
        )?;
        verify_same_elements(ir, **self, from, to)
    }
}

impl Verify for CollapseShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (from, to) = (self.src(ir).ty(ir), self.collapsed(ir).ty(ir));
        verify_reshape(ir, **self, &self.reassociation(ir), from, to)?;
        verify_same_elements(ir, **self, from, to)
    }
}

impl Reshape {
    /// Whether the new shape is a list of the source's own sizes.
    fn lists_own_sizes(self, ir: &Ir) -> bool {
        let source = self.source(ir);
        let Some(list) = self.shape(ir).defined_by::<super::FromElements>(ir) else { return false };
        let Some(shape) = source.ty(ir).shape() else { return false };
        let is_own = |(dim, (size, &known)): (usize, (&Value, &i64))| {
            let query = size.defined_by::<super::Dim>(ir).filter(|it| it.source(ir) == source);
            query.is_some_and(|it| it.constant_dimension(ir) == Some(dim))
                || known != DYNAMIC && size.constant_int(ir) == Some(known)
        };
        list.elements(ir).iter().zip(shape).enumerate().all(is_own)
    }
}

impl Fold for Reshape {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.reshaped(rw).ty(rw));
        if let Some(splat) = super::resized_splat(constants[0], ty) {
            return splat.into();
        }
        if let Some(earlier) = source.defined_by::<Reshape>(rw).map(|it| it.source(rw)) {
            self.set_source(rw, earlier);
            return FoldResult::InPlace;
        }
        let shape_is_implied = ty.shape().is_some_and(is_fixed_by_count);
        (source.ty(rw) == ty && (shape_is_implied || self.lists_own_sizes(rw)))
            .then_some(source)
            .into()
    }
}
