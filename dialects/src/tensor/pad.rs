//! Surrounding a tensor with more elements.

use transform_ir::constraints::RankedTensor;
use transform_ir::prelude::*;

use super::create::{element_indices, verify_element_body};
use super::{Yield, refines, shape_of};
use crate::affine;
use crate::slice::{static_list, verify_length};

/// Adds `low` elements before and `high` elements after the source along each dimension. The
/// body computes each new element from its indices in the result.
#[op(
    name = "tensor.pad",
    format = "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) \
              `high` `` custom<DynamicIndexList>($high, $static_high) $body attr-dict `:` \
              type($source) `to` type($padded)",
    terminator = "tensor.yield",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached),
    result_name = "padded"
)]
pub struct Pad {
    #[operand]
    source: RankedTensor,
    /// How many elements come before the source along each dimension.
    #[mixed(operands = "low", constants = "static_low")]
    low_padding: Vec<OpFoldResult>,
    /// How many elements come after the source along each dimension.
    #[mixed(operands = "high", constants = "static_high")]
    high_padding: Vec<OpFoldResult>,
    /// Keeps the op even when it adds nothing.
    #[attr]
    nofold: bool,
    #[result]
    padded: RankedTensor,
    #[region(arguments = element_indices)]
    body: Region,
}

pub(super) fn padded_shape(source: &[i64], low: &[i64], high: &[i64]) -> Vec<i64> {
    let add = |sum: i64, part: &[i64], dim: usize| {
        sum.checked_add(part[dim]).filter(|_| part[dim] != DYNAMIC)
    };
    let size = |dim| [source, low, high].into_iter().try_fold(0, |sum, part| add(sum, part, dim));
    (0..source.len()).map(|dim| size(dim).filter(|&size| size >= 0).unwrap_or(DYNAMIC)).collect()
}

impl Pad {
    /// Pads `source` with copies of `element`.
    pub fn build(
        rw: &mut Rewriter,
        source: Value,
        low: &[OpFoldResult],
        high: &[OpFoldResult],
        element: Value,
    ) -> Self {
        let pad = Self::without_body(rw, source, low, high, None);
        pad.fill_body(rw, |_, _| vec![element]);
        pad
    }

    /// Like [`build`](Self::build), with a result of type `ty`, which may know more sizes.
    pub fn build_as(
        rw: &mut Rewriter,
        source: Value,
        low: &[OpFoldResult],
        high: &[OpFoldResult],
        element: Value,
        ty: Type,
    ) -> Self {
        Self::create(rw, source, low, high, ty, |_, _| vec![element])
    }

    /// Sizes that the operands leave open are taken from `known`.
    fn without_body(
        rw: &mut Rewriter,
        source: Value,
        low: &[OpFoldResult],
        high: &[OpFoldResult],
        known: Option<&[i64]>,
    ) -> Self {
        let mut shape = padded_shape(shape_of(rw, source), &static_list(low), &static_list(high));
        for (size, &known) in shape.iter_mut().zip(known.unwrap_or(&[])) {
            *size = if *size == DYNAMIC { known } else { *size };
        }
        let ty = source.ty(rw).with_shape(&shape);
        Self::create_unfilled(rw, source, low, high, ty)
    }

    /// An op with the body and attributes of this one, on other operands.
    pub(crate) fn rebuild(
        self,
        rw: &mut Rewriter,
        source: Value,
        low: &[OpFoldResult],
        high: &[OpFoldResult],
        known: Option<&[i64]>,
    ) -> Self {
        let pad = Self::without_body(rw, source, low, high, known);
        if self.nofold(rw) {
            pad.set_nofold(rw, true);
        }
        for &(name, value) in self.discardable_attrs(rw).entries() {
            rw.set_attr(*pad, name, value);
        }
        rw.clone_region_into(self.body(rw), pad.body(rw), &mut Mapping::new());
        pad
    }

    /// The value of every new element, if it is a constant or comes from outside the body.
    pub fn uniform_element(self, ir: &Ir) -> Option<Value> {
        let element = self.body(ir).entry(ir)?.last_op(ir)?.cast::<Yield>(ir)?.value(ir);
        (element.constant(ir).is_some() || !self.body(ir).defines(ir, element)).then_some(element)
    }

    /// The [uniform element](Self::uniform_element), as a value usable at the insertion point.
    pub fn materialize_element(self, rw: &mut Rewriter) -> Option<Value> {
        let element = self.uniform_element(rw)?;
        if !self.body(rw).defines(rw, element) {
            return Some(element);
        }
        Some(rw.clone_op(element.defining_op(rw)?, &mut Mapping::new()).result(rw, 0))
    }

    /// Computes the size of the result along each dimension from the operands.
    pub fn result_sizes(self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        let (source, low, high) = (self.source(rw), self.low_padding(rw), self.high_padding(rw));
        let sum = AffineExpr::dim(0) + AffineExpr::dim(1) + AffineExpr::dim(2);
        let shape = shape_of(rw, self.padded(rw));
        let size = |(dim, &size): (usize, &i64)| match size {
            DYNAMIC => {
                let parts = [super::dim(rw, source, dim), low[dim], high[dim]];
                affine::apply_folded(rw, AffineMap::new(3, 0, &[sum]), &parts)
            }
            _ => OpFoldResult::index(size),
        };
        shape.iter().enumerate().map(size).collect()
    }
}

impl Verify for Pad {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, declared) = (shape_of(ir, self.source(ir)), self.padded(ir).ty(ir));
        let (low, high) = (self.static_low(ir), self.static_high(ir));
        verify_length(ir, **self, "low padding", source.len(), low)?;
        verify_length(ir, **self, "high padding", source.len(), high)?;
        let inferred = declared.with_shape(&padded_shape(source, low, high));
        ensure!(
            refines(declared, inferred),
            self,
            ir,
            "specified type '{declared}' does not match the inferred type '{inferred}'"
        );
        Ok(())
    }
}

impl VerifyRegions for Pad {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        verify_element_body(ir, **self)
    }
}

impl Fold for Pad {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.padded(rw).ty(rw));
        let adds_nothing = ty.has_static_shape() && source.ty(rw) == ty && !self.nofold(rw);
        adds_nothing.then_some(source).into()
    }
}
