//! Giving the elements of a tensor another shape.

use transform_ir::constraints::AnyTensor;
use transform_ir::prelude::*;

use super::{FromElements, Splat, more_static_source, replace_with_cast, shape_of};
use crate::linalg;
use crate::reshape::{
    Reassociation, collapsed_shape, compose_reassociations, infer_reassociation, reassociation_of,
    reassociation_to_attr, verify_output_shape, verify_reshape,
};
use crate::slice::{count_dynamic, mixed_list, split_mixed_list, static_list};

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

fn group_attrs(groups: &[Vec<usize>]) -> &'static [Attr] {
    reassociation_to_attr(groups).as_array().unwrap_or(&[])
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
        reassociation_of(ir, *self)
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
        reassociation_of(ir, *self)
    }
}

fn verify_same_elements(ir: &Ir, op: Op) -> VerifyResult {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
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
        verify_same_elements(ir, **self)?;
        let rank = self.reshaped(ir).ty(ir).rank();
        let fits = rank.is_none_or(|rank| shape_of(ir, self.shape(ir)) == [rank as i64]);
        ensure!(fits, self, ir, "length of shape operand differs from the result's tensor rank");
        Ok(())
    }
}

impl Verify for ExpandShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (expanded, num_sizes) = (self.expanded(ir), self.output_shape(ir).len());
        verify_reshape(ir, **self, expanded.ty(ir), self.src(ir).ty(ir))?;
        verify_output_shape(
            ir,
            **self,
            shape_of(ir, expanded),
            self.static_output_shape(ir),
            num_sizes,
        )?;
        verify_same_elements(ir, **self)
    }
}

impl Verify for CollapseShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_reshape(ir, **self, self.src(ir).ty(ir), self.collapsed(ir).ty(ir))?;
        verify_same_elements(ir, **self)
    }
}

impl Reshape {
    /// Whether the new shape is a list of the source's own sizes.
    fn lists_own_sizes(self, ir: &Ir) -> bool {
        let (source, list) =
            (self.source(ir), self.shape(ir).defined_by::<super::FromElements>(ir));
        let is_own = |(dim, (size, &known)): (usize, (&Value, &i64))| {
            let query = size.defined_by::<super::Dim>(ir).filter(|it| it.source(ir) == source);
            query.is_some_and(|it| it.constant_dimension(ir) == Some(dim))
                || known != DYNAMIC && size.constant_int(ir) == Some(known)
        };
        let pairs = list
            .zip(source.ty(ir).shape())
            .map(|(list, shape)| list.elements(ir).iter().zip(shape));
        pairs.is_some_and(|pairs| pairs.enumerate().all(is_own))
    }
}

impl Fold for Reshape {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.reshaped(rw).ty(rw));
        if let Some(splat) = super::resized_splat(constants[0], ty) {
            return splat.into();
        }
        if let Some(earlier) = source.defined_by::<Reshape>(rw).map(|it| it.source(rw)) {
            rw.set_operand(**self, 0, earlier);
            return FoldResult::InPlace;
        }
        let shape_is_implied = ty.shape().is_some_and(|shape| count_dynamic(shape) <= 1);
        (source.ty(rw) == ty && (shape_is_implied || self.lists_own_sizes(rw)))
            .then_some(source)
            .into()
    }
}

/// Folds an expansion or collapse that changes nothing, undoes an `Inverse`, or reads a constant.
fn fold_regrouping<Inverse: OpView>(ir: &Ir, op: Op, constant: Option<Attr>) -> FoldResult {
    let (source, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    if source.ty(ir) == ty {
        return source.into();
    }
    if let Some(constant) = constant.filter(|_| ty.has_static_shape()) {
        let listed = || Some(Attr::dense(ty, &constant.dense_elements()?));
        return super::resized_splat(Some(constant), ty).or_else(listed).into();
    }
    let Some(inverse) = source.defining_op(ir).filter(|earlier| earlier.is::<Inverse>(ir)) else {
        return FoldResult::Unchanged;
    };
    let (original, shape) = (inverse.operand(ir, 0), ty.shape().unwrap_or(&[]));
    let groups = reassociation_of(ir, op);
    let is_unambiguous = |group: &Vec<usize>| {
        op.is::<CollapseShape>(ir) || group.iter().filter(|&&dim| shape[dim] == DYNAMIC).count() < 2
    };
    let undoes = count_dynamic(shape) < 2
        || groups == reassociation_of(ir, inverse) && groups.iter().all(is_unambiguous);
    (original.ty(ir) == ty && undoes).then_some(original).into()
}

impl Fold for ExpandShape {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        fold_regrouping::<CollapseShape>(rw, **self, constants[0])
    }
}

impl Fold for CollapseShape {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        fold_regrouping::<ExpandShape>(rw, **self, constants[0])
    }
}

/// Makes the result of a regrouping with a static shape straight from what made its source.
fn regroup_static_source(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let ty = Some(op.result(rw, 0).ty(rw)).filter(|ty| ty.has_static_shape())?;
    let producer = op.operand(rw, 0).defining_op(rw)?;
    let operands = producer.operands(rw).to_vec();
    if producer.is::<FromElements>(rw) {
        return Some(FromElements::create(rw, &operands, ty).tensor(rw));
    }
    if producer.is::<Splat>(rw) {
        return Some(Splat::create(rw, operands[0], &[], ty).aggregate(rw));
    }
    if !producer.is::<ExpandShape>(rw) && !producer.is::<CollapseShape>(rw) {
        return None;
    }
    let (from, to) = (shape_of(rw, operands[0]), ty.shape()?);
    if from.len() > to.len() {
        return Some(
            CollapseShape::build(rw, operands[0], &infer_reassociation(from, to)?).collapsed(rw),
        );
    }
    let groups = infer_reassociation(to, from).filter(|_| from.len() < to.len())?;
    Some(ExpandShape::build(rw, operands[0], &groups, &mixed_list(to, &[])).expanded(rw))
}

fn replace_regrouping(rw: &mut Rewriter, op: Op, merged: Option<Value>) -> bool {
    let value = merged
        .or_else(|| regroup_static_source(rw, op))
        .or_else(|| linalg::fill_reshaped_init(rw, op));
    value.map(|value| replace_with_cast(rw, op, &[value])).is_some()
}

impl ExpandShape {
    /// The same expansion, with the sizes that are constant made static, of a source that was cast.
    fn with_constant_sizes(self, rw: &mut Rewriter) -> Option<Value> {
        let (source, old) = (more_static_source(rw, self.src(rw))?, self.sizes(rw));
        let fix = |size: OpFoldResult| {
            size.constant_int(rw).filter(|&size| size >= 0).map_or(size, OpFoldResult::index)
        };
        let (sizes, groups) = (old.iter().copied().map(fix).collect::<Vec<_>>(), self.groups(rw));
        let needed = collapsed_shape(&split_mixed_list(&sizes).0, &groups);
        let agrees = |(&needed, &known): (&i64, &i64)| {
            needed == known || needed == DYNAMIC || known == DYNAMIC
        };
        (sizes != old && needed.iter().zip(shape_of(rw, source)).all(agrees))
            .then(|| Self::build(rw, source, &groups, &sizes).expanded(rw))
    }
}

/// The grouping that does in one collapse what expanding by `split` and then collapsing by `merged` does.
fn net_collapse(split: &[Vec<usize>], merged: &[Vec<usize>]) -> Option<Reassociation> {
    let mut ends = split.iter().map(|group| group.last()).enumerate();
    let mut next = 0;
    let group_for = |group: &Vec<usize>| {
        let (last, _) = ends.find(|&(_, end)| end == group.last())?;
        Some((std::mem::replace(&mut next, last + 1)..=last).collect())
    };
    (merged.len() < split.len()).then(|| merged.iter().map(group_for).collect())?
}

impl Canonicalize for ExpandShape {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let merged = self.src(rw).defined_by::<ExpandShape>(rw).map(|first| {
            let groups = compose_reassociations(&self.groups(rw), &first.groups(rw));
            let (source, sizes) = (first.src(rw), self.sizes(rw));
            ExpandShape::build(rw, source, &groups, &sizes).expanded(rw)
        });
        let merged = merged.or_else(|| self.with_constant_sizes(rw));
        replace_regrouping(rw, **self, merged)
    }
}

impl Canonicalize for CollapseShape {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (source, groups) = (self.src(rw), self.groups(rw));
        let shortcut = match source.defined_by::<CollapseShape>(rw) {
            Some(first) => {
                Some((first.src(rw), compose_reassociations(&first.groups(rw), &groups)))
            }
            None => match source.defined_by::<ExpandShape>(rw) {
                Some(first) => {
                    net_collapse(&first.groups(rw), &groups).map(|groups| (first.src(rw), groups))
                }
                None => more_static_source(rw, source).map(|source| (source, groups)),
            },
        };
        let merged = shortcut
            .map(|(source, groups)| CollapseShape::build(rw, source, &groups).collapsed(rw));
        replace_regrouping(rw, **self, merged)
    }
}
