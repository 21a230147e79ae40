//! The `arith` and `ub` dialects.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use rustc_apfloat::Round;
use transform_dialects::arith::{
    self, CmpFPredicate, CmpIPredicate, FastMath, OverflowFlags, RoundingMode,
};
use transform_dialects::ub;
use transform_ir::prelude::*;

use super::evaluate;
use crate::Sign::{Signed, Unsigned};
use crate::constant::{self, Constant};
use crate::number::{IntOp, IntOperation, Slack};
use crate::prelude::*;

evaluate! {
    arith::Constant => |op, c| constant(c, op.value(c)),
    arith::AddI => |op, c| wrapping(c, IntOp::Add, op.overflow_flags(c)),
    arith::SubI => |op, c| wrapping(c, IntOp::Sub, op.overflow_flags(c)),
    arith::MulI => |op, c| wrapping(c, IntOp::Mul, op.overflow_flags(c)),
    arith::ShLI => |op, c| wrapping(c, IntOp::ShiftLeft, op.overflow_flags(c)),
    arith::DivSI => |op, c| exact(c, IntOp::Div(Signed), op.is_exact(c)),
    arith::DivUI => |op, c| exact(c, IntOp::Div(Unsigned), op.is_exact(c)),
    arith::ShRSI => |op, c| exact(c, IntOp::ShiftRight(Signed), op.is_exact(c)),
    arith::ShRUI => |op, c| exact(c, IntOp::ShiftRight(Unsigned), op.is_exact(c)),
    arith::CeilDivSI => |_, c| integer(c, IntOp::CeilDiv(Signed)),
    arith::CeilDivUI => |_, c| integer(c, IntOp::CeilDiv(Unsigned)),
    arith::FloorDivSI => |_, c| integer(c, IntOp::FloorDiv),
    arith::RemSI => |_, c| integer(c, IntOp::Rem(Signed)),
    arith::RemUI => |_, c| integer(c, IntOp::Rem(Unsigned)),
    arith::AndI => |_, c| integer(c, IntOp::And),
    arith::OrI => |_, c| integer(c, IntOp::Or),
    arith::XOrI => |_, c| integer(c, IntOp::Xor),
    arith::MaxSI => |_, c| integer(c, IntOp::Max(Signed)),
    arith::MaxUI => |_, c| integer(c, IntOp::Max(Unsigned)),
    arith::MinSI => |_, c| integer(c, IntOp::Min(Signed)),
    arith::MinUI => |_, c| integer(c, IntOp::Min(Unsigned)),
    arith::MulSIExtended => |_, c| wide_product(c, Signed),
    arith::MulUIExtended => |_, c| wide_product(c, Unsigned),
    arith::CmpI => |op, c| compare_integers(c, op.predicate(c)),

    arith::NegF => |op, c| floats(c, op.fastmath(c), |float, [x]| float.negate(x)),
    arith::AddF => |op, c| sum(c, op.fastmath(c)),
    arith::MulF => |op, c| product(c, op.fastmath(c)),
    arith::SubF => |op, c| floats(c, op.fastmath(c), |float, [x, y]| float.sub(x, y)),
    arith::DivF => |op, c| floats(c, op.fastmath(c), |float, [x, y]| float.div(x, y)),
    arith::RemF => |op, c| floats(c, op.fastmath(c), |float, [x, y]| float.rem(x, y)),
    arith::MaximumF => |op, c| floats(c, op.fastmath(c), |f, [x, y]| f.extremum(x, y, Greater, false)),
    arith::MinimumF => |op, c| floats(c, op.fastmath(c), |f, [x, y]| f.extremum(x, y, Less, false)),
    arith::MaxNumF => |op, c| floats(c, op.fastmath(c), |f, [x, y]| f.extremum(x, y, Greater, true)),
    arith::MinNumF => |op, c| floats(c, op.fastmath(c), |f, [x, y]| f.extremum(x, y, Less, true)),

    arith::ExtSI => |_, c| resize(c, Signed),
    arith::ExtUI => |_, c| resize(c, Unsigned),
    arith::IndexCast => |_, c| resize(c, Signed),
    arith::IndexCastUI => |_, c| resize(c, Unsigned),
    arith::SIToFP => |_, c| int_to_float(c, Signed),
    arith::UIToFP => |_, c| int_to_float(c, Unsigned),
    arith::FPToSI => |_, c| float_to_int(c, Signed),
    arith::FPToUI => |_, c| float_to_int(c, Unsigned),
    arith::ExtF => |op, c| convert(c, None, op.fastmath(c)),
    arith::TruncF => |op, c| convert(c, op.rounding_mode(c), op.fastmath(c)),

    ub::Unreachable => |_, _| Code::new(|_| Err(Fault::undefined("is reached"))),
}

fn input_type(c: &Compiler) -> Type {
    c.op().operand(c, 0).ty(c)
}

pub(super) fn constant(c: &Compiler, value: Attr) -> Fallible<Code> {
    if !value.is_elements() {
        let value = constant::scalar(value)?;
        return c.compute(move |_| Ok(value.clone()));
    }
    if c.result_type().is_memref() {
        return Err(Fault::unsupported("a constant has no buffer"));
    }
    let constant = Constant::new(c, value);
    c.compute(move |m| constant.get(m))
}

fn operation(c: &Compiler, op: IntOp) -> Fallible<IntOperation> {
    Ok(IntOperation::new(op, Int::of(input_type(c))?, c.location()))
}

fn apply(c: &Compiler, operation: IntOperation) -> Fallible<Code> {
    c.elementwise(
        #[inline(always)]
        move |m, [lhs, rhs]| operation.apply(m, lhs, rhs),
    )
}

pub(super) fn integer(c: &Compiler, op: IntOp) -> Fallible<Code> {
    apply(c, operation(c, op)?)
}

fn wrapping(c: &Compiler, op: IntOp, flags: OverflowFlags) -> Fallible<Code> {
    let no_signed_wrap = flags.contains(OverflowFlags::NSW);
    let no_unsigned_wrap = flags.contains(OverflowFlags::NUW);
    apply(c, IntOperation { no_signed_wrap, no_unsigned_wrap, ..operation(c, op)? })
}

fn exact(c: &Compiler, op: IntOp, is_exact: bool) -> Fallible<Code> {
    apply(c, IntOperation { is_exact, ..operation(c, op)? })
}

fn wide_product(c: &Compiler, sign: Sign) -> Fallible<Code> {
    let int = Int::of(input_type(c))?;
    let high = c.elementwise_result(1, move |m, [lhs, rhs]| {
        int.charge(m)?;
        Ok(match (int.value(lhs, sign), int.value(rhs, sign)) {
            (Some(lhs), Some(rhs)) => int.wrap_big(&((lhs * rhs) >> int.width())),
            _ => Datum::spoiled(&[lhs, rhs]).unwrap_or_default(),
        })
    })?;
    integer(c, IntOp::Mul)?.then(high)
}

#[attach]
impl Evaluate for arith::AddUIExtended {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let add = operation(c, IntOp::Add)?;
        let carry = c.elementwise_result(1, move |m, [lhs, rhs]| {
            let sum = add.apply(m, lhs, rhs)?;
            Ok(add.int.compare(&sum, lhs, Unsigned).map_or(sum, |order| order.is_lt().into()))
        })?;
        apply(c, add)?.then(carry)
    }
}

pub(super) fn compare_integers(c: &Compiler, predicate: CmpIPredicate) -> Fallible<Code> {
    use CmpIPredicate::*;
    let int = Int::of(input_type(c))?;
    let sign = if matches!(predicate, Slt | Sle | Sgt | Sge) { Signed } else { Unsigned };
    let holds = match predicate {
        Eq => Ordering::is_eq,
        Ne => Ordering::is_ne,
        Slt | Ult => Ordering::is_lt,
        Sle | Ule => Ordering::is_le,
        Sgt | Ugt => Ordering::is_gt,
        Sge | Uge => Ordering::is_ge,
    };
    c.elementwise(move |_, [lhs, rhs]| {
        Ok(match int.compare(lhs, rhs, sign) {
            Some(order) => holds(order).into(),
            None => Datum::spoiled(&[lhs, rhs]).unwrap_or_default(),
        })
    })
}

/// What the flags `nnan` and `ninf` promise of an op's floats. A broken promise gives poison.
#[derive(Clone, Copy)]
pub(super) struct FloatPromise {
    excludes_nan: bool,
    excludes_infinity: bool,
    location: Location,
}

impl FloatPromise {
    pub fn new(c: &Compiler, flags: FastMath) -> Self {
        Self {
            excludes_nan: flags.contains(FastMath::NNAN),
            excludes_infinity: flags.contains(FastMath::NINF),
            location: c.location(),
        }
    }

    pub fn is_empty(self) -> bool {
        !(self.excludes_nan || self.excludes_infinity)
    }

    /// `result`, or poison if `operands` break the promise.
    pub fn guard(self, float: Float, operands: &[&Datum], result: Datum) -> Datum {
        let breaks = |operand: &&Datum| match float.to_f64(operand) {
            Some(value) if value.is_nan() => self.excludes_nan,
            Some(value) if value.is_infinite() => {
                self.excludes_infinity && !float.classify(operand).0
            }
            _ => false,
        };
        let is_broken = !self.is_empty() && operands.iter().any(breaks);
        if is_broken { Datum::Poison(self.location) } else { result }
    }

    /// `result`, or poison if it or `operands` break the promise.
    pub fn guard_all(self, float: Float, operands: &[&Datum], result: Datum) -> Datum {
        if self.is_empty() {
            return result;
        }
        let guarded = self.guard(float, operands, result.clone());
        self.guard(float, &[&result], guarded)
    }
}

/// An op from floats to a float of the same type.
pub(super) fn floats<const N: usize>(
    c: &Compiler,
    flags: FastMath,
    function: fn(Float, [&Datum; N]) -> Datum,
) -> Fallible<Code> {
    let (float, promise) = (Float::of(input_type(c))?, FloatPromise::new(c, flags));
    c.elementwise(move |_, operands| {
        Ok(promise.guard_all(float, &operands, function(float, operands)))
    })
}

fn is_plain_f32(c: &Compiler, flags: FastMath) -> bool {
    input_type(c) == Type::f32() && FloatPromise::new(c, flags).is_empty()
}

fn sum(c: &Compiler, flags: FastMath) -> Fallible<Code> {
    if is_plain_f32(c, flags) {
        return c.f32_arithmetic(|x, y| Float::F32.narrow_sum(x, y), Float::add);
    }
    floats(c, flags, |float, [x, y]| float.add(x, y))
}

fn product(c: &Compiler, flags: FastMath) -> Fallible<Code> {
    if is_plain_f32(c, flags) {
        return c.f32_arithmetic(|x, y| Float::F32.narrow_product(x, y), Float::mul);
    }
    floats(c, flags, |float, [x, y]| float.mul(x, y))
}

#[attach]
impl Evaluate for arith::CmpF {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        use CmpFPredicate::*;
        let (float, predicate) = (Float::of(input_type(c))?, self.predicate(c));
        let promise = FloatPromise::new(c, self.fastmath(c));
        c.elementwise(move |m, [lhs, rhs]| {
            if let Some(spoiled) = Datum::spoiled(&[lhs, rhs]) {
                return Ok(spoiled);
            }
            let holds = match float.compare(m, lhs, rhs) {
                None => matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
                Some(Less) => matches!(predicate, Olt | Ole | One | Ord | Ult | Ule | Une | True),
                Some(Equal) => matches!(predicate, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
                Some(Greater) => {
                    matches!(predicate, Ogt | Oge | One | Ord | Ugt | Uge | Une | True)
                }
            };
            Ok(promise.guard(float, &[lhs, rhs], holds.into()))
        })
    }
}

#[attach]
impl Evaluate for arith::Select {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        if self.condition(c).ty(c).is_shaped() {
            return c.elementwise(|_, [condition, yes, no]| Ok(select(condition, yes, no)));
        }
        let [condition, yes, no] =
            [self.condition(c), self.true_value(c), self.false_value(c)].map(|value| c.slot(value));
        c.compute(move |m| {
            let condition = m.get(condition);
            if !condition.is_defined() {
                m.charge(m.get(yes).lanes().len() as u64)?;
            }
            Ok(select(condition, m.get(yes), m.get(no)))
        })
    }
}

fn select(condition: &Datum, yes: &Datum, no: &Datum) -> Datum {
    match (condition, yes) {
        (Datum::Number { bits: 0, .. }, _) => no.clone(),
        (Datum::Number { .. }, _) => yes.clone(),
        (_, Datum::Array(array)) => {
            let spoiled = array.elements().iter().map(|each| select(condition, each, each));
            Array::new(array.shape(), spoiled.collect()).into()
        }
        _ => condition.clone(),
    }
}

pub(super) fn resize(c: &Compiler, sign: Sign) -> Fallible<Code> {
    let (from, to) = (Int::of(input_type(c))?, Int::of(c.result_type())?);
    c.elementwise(move |m, [input]| {
        if from.width().max(to.width()) > 64 {
            m.charge(u64::from(from.width().max(to.width()) / 64))?;
        }
        Ok(from.resize(input, sign, to))
    })
}

#[attach]
impl Evaluate for arith::TruncI {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let flags = self.overflow_flags(c);
        let promises = [(OverflowFlags::NSW, Signed), (OverflowFlags::NUW, Unsigned)];
        let kept = promises.into_iter().filter(|&(flag, _)| flags.contains(flag));
        let signs: Vec<Sign> = kept.map(|(_, sign)| sign).collect();
        let (from, to, location) =
            (Int::of(input_type(c))?, Int::of(c.result_type())?, c.location());
        c.elementwise(move |_, [input]| {
            let result = from.resize(input, Unsigned, to);
            let loses = |&sign| to.value(&result, sign) != from.value(input, sign);
            Ok(if signs.iter().any(loses) { Datum::Poison(location) } else { result })
        })
    }
}

fn int_to_float(c: &Compiler, sign: Sign) -> Fallible<Code> {
    let (int, float) = (Int::of(input_type(c))?, Float::of(c.result_type())?);
    c.elementwise(move |_, [input]| Ok(float.round_int(int, input, sign)))
}

fn float_to_int(c: &Compiler, sign: Sign) -> Fallible<Code> {
    let (float, int, location) =
        (Float::of(input_type(c))?, Int::of(c.result_type())?, c.location());
    c.elementwise(move |m, [input]| {
        let converted = Datum::spoiled(&[input]).or_else(|| float.to_int(m, input, int, sign));
        Ok(converted.unwrap_or(Datum::Poison(location)))
    })
}

/// A conversion from one float type to another.
#[derive(Clone, Copy)]
struct Conversion {
    from: Float,
    to: Float,
    mode: Round,
    promise: FloatPromise,
}

impl Conversion {
    fn new(c: &Compiler, mode: Option<RoundingMode>, flags: Option<FastMath>) -> Fallible<Self> {
        let mode = match mode {
            None | Some(RoundingMode::ToNearestEven) => Round::NearestTiesToEven,
            Some(RoundingMode::Downward) => Round::TowardNegative,
            Some(RoundingMode::Upward) => Round::TowardPositive,
            Some(RoundingMode::TowardZero) => Round::TowardZero,
            Some(RoundingMode::ToNearestAway) => Round::NearestTiesToAway,
            Some(_) => return Err(Fault::unsupported("its rounding mode is not known")),
        };
        let promise = FloatPromise::new(c, flags.unwrap_or(FastMath::NONE));
        Ok(Self { from: Float::of(input_type(c))?, to: Float::of(c.result_type())?, mode, promise })
    }

    fn apply(self, input: &Datum) -> Datum {
        let result = match self.mode {
            Round::NearestTiesToEven => self.from.convert(input, self.to),
            mode => self.from.convert_rounding(input, self.to, mode),
        };
        self.promise.guard_all(self.to, &[], result)
    }
}

fn convert(c: &Compiler, mode: Option<RoundingMode>, flags: Option<FastMath>) -> Fallible<Code> {
    let conversion = Conversion::new(c, mode, flags)?;
    c.elementwise(move |_, [input]| Ok(conversion.apply(input)))
}

/// The power of two that a scale stands for, as a float of type `to`. Only its exponent counts.
fn scale_factor(scale: &Datum, from: Float, to: Float) -> Datum {
    let power = Float::new(FloatKind::F8E8M0FNU);
    let magnitude = from.with_sign(scale, false);
    power.convert(&from.convert_rounding(&magnitude, power, Round::TowardZero), to)
}

#[attach]
impl Evaluate for arith::ScalingExtF {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let conversion = Conversion::new(c, None, self.fastmath(c))?;
        let (scales, to) = (Float::of(self.scale(c).ty(c))?, conversion.to);
        c.elementwise(move |_, [input, scale]| {
            Ok(to.mul(&conversion.apply(input), &scale_factor(scale, scales, to)))
        })
    }
}

#[attach]
impl Evaluate for arith::ScalingTruncF {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let conversion = Conversion::new(c, self.rounding_mode(c), self.fastmath(c))?;
        let (scales, from) = (Float::of(self.scale(c).ty(c))?, conversion.from);
        c.elementwise(move |_, [input, scale]| {
            Ok(conversion.apply(&from.div(input, &scale_factor(scale, scales, from))))
        })
    }
}

#[attach]
impl Evaluate for arith::Bitcast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        bitcast(c)
    }
}

/// An op that keeps the bits of each element, and changes its type.
pub(super) fn bitcast(c: &Compiler) -> Fallible<Code> {
    let ty = c.result_type();
    if !ty.is_memref() {
        return c.elementwise(|m, [input]| {
            if input.slack() != Slack::NONE {
                m.note_close_call();
            }
            Ok(input.clone())
        });
    }
    let input = c.slot(c.op().operand(c, 0));
    c.compute(move |m| {
        Ok(MemRef { element: m.element(ty.element_type()), ..MemRef::clone(m.memref(input)?) })
    })
}

#[attach]
impl Evaluate for ub::Poison {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (ty, poison) = (c.result_type(), Datum::Poison(c.location()));
        c.compute(move |m| {
            if ty.is_tensor() && ty.has_static_shape() {
                let element = m.uniform(ty.element_type(), poison.clone())?;
                return Ok(m.splat(&m.shape_of(ty), element)?.into());
            }
            m.uniform(ty, poison.clone())
        })
    }
}
