//! Making masks, and running an op under one.

use transform_dialects::vector;
use transform_ir::prelude::*;

use crate::Shape;
use crate::ops::evaluate;
use crate::ops::scf::run_one_of;
use crate::prelude::*;

evaluate! {
    vector::Yield => |_, _| Code::leave(),
}

/// The `vector.mask` around an op.
#[derive(Clone, Copy, Default)]
pub(super) struct Masking {
    pub mask: Option<Slot>,
    /// What the result holds where the mask is not set.
    pub passthru: Option<Slot>,
}

impl Masking {
    /// The masking of the op that is being compiled.
    pub fn around(c: &Compiler) -> Self {
        let parent = c.op().parent_op(c).and_then(|parent| parent.cast::<vector::Mask>(c));
        parent.map_or_else(Self::default, |parent| Self {
            mask: Some(c.slot(parent.mask(c))),
            passthru: parent.passthru(c).map(|value| c.slot(value)),
        })
    }
}

/// Whether the lane at `position` is on. Without a mask, all are.
#[inline]
pub(super) fn is_on(m: &Machine, mask: Option<Slot>, position: usize) -> Fallible<bool> {
    match mask {
        Some(mask) => Ok(m.get(mask).lanes()[position].bits("a mask")? != 0),
        None => Ok(true),
    }
}

/// The op within finds the mask itself.
#[attach]
impl Evaluate for vector::Mask {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let is_ours = |op: Op| op.name(c).dialect() == Self::op_name().dialect();
        if let Some(op) = self.masked_op(c).filter(|&op| !is_ours(op)) {
            return Err(Fault::unsupported(format_args!(
                "what a mask does to '{}' is not known",
                op.name(c)
            )));
        }
        let masking = (c.slot(self.mask(c)), self.passthru(c).map(|value| c.slot(value)));
        let run = run_one_of(c, &[self.mask_region(c)], |_| Ok(0))?;
        let ((mask, Some(passthru)), None) = (masking, self.masked_op(c)) else { return Ok(run) };
        // With no op to mask, it chooses between the yielded value and the passthru.
        let result = c.results()[0];
        run.then(c.compute(move |m| {
            let mut chosen = m.own(result.moved())?;
            expect_shape(m.array(mask)?.shape(), chosen.shape())?;
            for (position, lane) in chosen.elements_mut().iter_mut().enumerate() {
                if !is_on(m, Some(mask), position)? {
                    *lane = m.get(passthru).lanes()[position].clone();
                }
            }
            Ok(chosen)
        })?)
    }

    fn enters_one_region_once(&self) -> bool {
        true
    }
}

/// The mask of type `ty` that is set where every index is below its bound.
fn mask_below(m: &Machine, ty: Type, bounds: &[i64]) -> Fallible<Array> {
    m.tabulate(&m.shape_of(ty), &mut |point| {
        // A mask with no dimensions still has one bound.
        let point = if point.is_empty() { &[0] } else { point };
        Ok(point.iter().zip(bounds).all(|(index, bound)| index < bound).into())
    })
}

#[attach]
impl Evaluate for vector::ConstantMask {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (sizes, ty) = (self.mask_dim_sizes(c), c.result_type());
        c.compute(move |m| {
            let mut bounds = Shape::from_slice(sizes);
            for (bound, &is_scalable) in bounds.iter_mut().zip(ty.scalable_dims()) {
                *bound = bound.saturating_mul(if is_scalable { m.vscale() } else { 1 });
            }
            mask_below(m, ty, &bounds)
        })
    }
}

/// Vectorizing an op of dynamic shape, with no loop around it, is right only for sizes that fit the
/// vector. The script has stated that they do, so a comparison wants to know when one does not.
#[attach]
impl Evaluate for vector::CreateMask {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (sizes, ty, location) = (c.slots(self.sizes(c)), c.result_type(), c.location());
        let is_in_loop = self.ancestors(c).any(|outer| outer.name(c).implements::<dyn LoopLike>());
        let is_stated = |size: &Value| !is_in_loop && size.constant(c).is_none();
        let is_stated: Vec<bool> = self.sizes(c).iter().map(is_stated).collect();
        c.compute(move |m| {
            let sizes: Vec<&Datum> = sizes.iter().map(|&slot| m.get(slot)).collect();
            let shape = m.shape_of(ty);
            if let Some(spoiled) = Datum::spoiled(&sizes) {
                return m.splat(&shape, spoiled);
            }
            let bounds =
                sizes.iter().map(|size| Int::INDEX.to_index(size)).collect::<Fallible<Shape>>()?;
            if let Some(dim) =
                (0..shape.len()).find(|&dim| is_stated[dim] && bounds[dim] > shape[dim])
            {
                let (size, lanes) = (bounds[dim], shape[dim]);
                m.outgrown_mask.get_or_insert_with(|| {
                    let message =
                        format_args!("this mask of {lanes} lanes is given a size of {size}");
                    Fault::undefined(message).wanting(size, lanes).near(location)
                });
            }
            mask_below(m, ty, &bounds)
        })
    }
}
