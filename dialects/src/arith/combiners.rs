//! The `arith` ops that a reduction may regroup, and their neutral elements.

use transform_ir::prelude::*;
use transform_ir::{BigInt, FloatKind};

use super::{
    AddF, AddI, AndI, FastMath, MaxNumF, MaxSI, MaxUI, MaximumF, MinNumF, MinSI, MinUI, MinimumF,
    MulF, MulI, OrI, OverflowFlags, XOrI,
};
use crate::interfaces::Combiner;

/// The constant of the result type of `op` in which each element is what `element` makes of its type.
fn uniform(ir: &Ir, op: Op, element: impl FnOnce(Type) -> Option<Attr>) -> Option<Attr> {
    let ty = op.result(ir, 0).ty(ir);
    let element = element(ty.element_type())?;
    match ty.is_shaped() {
        true => (ty.is_vector() || ty.has_static_shape()).then(|| Attr::splat(ty, element)),
        false => Some(element),
    }
}

fn integer(ir: &Ir, op: Op, value: i64) -> Option<Attr> {
    uniform(ir, op, |ty| Some(Attr::integer(ty, value)))
}

/// The least signed integer, plus `offset`, which wraps around.
fn least_signed(ir: &Ir, op: Op, offset: i64) -> Option<Attr> {
    uniform(ir, op, |ty| {
        let sign_bit = BigInt::from(1) << ty.storage_width().checked_sub(1)?;
        Some(Attr::big_integer(ty, sign_bit + offset))
    })
}

/// The float of type `ty` that lies furthest towards `infinity`, and that the `flags` allow.
fn furthest(ty: Type, infinity: f64, flags: FastMath) -> Option<Attr> {
    let kind = ty.float_kind()?;
    let infinite = kind.bits_from_f64(infinity);
    let bits = if kind.bits_to_f64(infinite) != infinity {
        // Only the narrow types have no infinity.
        let finite =
            (0..1 << kind.bit_width().min(8)).filter(|&it| kind.bits_to_f64(it).is_finite());
        let reach = |bits: &u128| kind.bits_to_f64(*bits) * infinity.signum();
        finite.max_by(|a, b| reach(a).total_cmp(&reach(b)))?
    } else if flags.contains(FastMath::NINF) {
        // The bits of an 80-bit float do not count up with its size.
        (kind != FloatKind::F80).then(|| infinite - 1)?
    } else {
        infinite
    };
    Some(Attr::float_from_bits(ty, bits))
}

/// What loses against every float in an op that ignores NaN.
fn ignored(ty: Type, infinity: f64, flags: FastMath) -> Option<Attr> {
    let nan = Attr::float(ty, f64::NAN.copysign(infinity));
    let is_allowed = nan.as_f64().is_some_and(f64::is_nan) && !flags.contains(FastMath::NNAN);
    if is_allowed { Some(nan) } else { furthest(ty, infinity, flags) }
}

#[for_ops(AddI, MulI)]
#[attach]
impl Combiner for Self {
    fn may_regroup(&self, ir: &Ir) -> bool {
        self.overflow_flags(ir) == OverflowFlags::default()
    }

    fn allow_regrouping(&self, rw: &mut Rewriter) {
        self.set_overflow_flags(rw, OverflowFlags::default());
    }

    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        integer(ir, **self, self.is::<MulI>(ir).into())
    }
}

#[for_ops(OrI, XOrI, MaxUI)]
#[attach]
impl Combiner for Self {
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        integer(ir, **self, 0)
    }
}

#[for_ops(AndI, MinUI)]
#[attach]
impl Combiner for Self {
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        integer(ir, **self, -1)
    }
}

#[for_ops(MaxSI, MinSI)]
#[attach]
impl Combiner for Self {
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        least_signed(ir, **self, if self.is::<MaxSI>(ir) { 0 } else { -1 })
    }
}

#[for_ops(AddF, MulF)]
#[attach]
impl Combiner for Self {
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        let neutral = if self.is::<AddF>(ir) { 0.0 } else { 1.0 };
        uniform(ir, **self, |ty| {
            Some(Attr::float(ty, neutral)).filter(|it| it.as_f64() == Some(neutral))
        })
    }
}

#[for_ops(MaximumF, MinimumF)]
#[attach]
impl Combiner for Self {
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        let infinity = if self.is::<MaximumF>(ir) { f64::NEG_INFINITY } else { f64::INFINITY };
        uniform(ir, **self, |ty| furthest(ty, infinity, self.fastmath(ir)))
    }
}

#[for_ops(MaxNumF, MinNumF)]
#[attach]
impl Combiner for Self {
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        let infinity = if self.is::<MaxNumF>(ir) { f64::NEG_INFINITY } else { f64::INFINITY };
        uniform(ir, **self, |ty| ignored(ty, infinity, self.fastmath(ir)))
    }
}
