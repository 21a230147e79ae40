//! The `complex` dialect.

use std::cmp::Ordering::Equal;

use smallvec::SmallVec;
use transform_dialects::arith::FastMath;
use transform_dialects::complex;
use transform_ir::prelude::*;

use super::arith::FloatPromise;
use super::evaluate;
use crate::Slack;
use crate::element::regroup;
use crate::number::complex::{self as pairs, Pair};
use crate::prelude::*;

evaluate! {
    complex::Create => |_, c| c.elementwise(|_, [x, y]| Ok(Datum::complex(x.clone(), y.clone()))),

    complex::Re => |op, c| on_parts(c, op.fastmath(c), |_, z| [z[0].clone()]),
    complex::Im => |op, c| on_parts(c, op.fastmath(c), |_, z| [z[1].clone()]),
    complex::Abs => |op, c| on_parts(c, op.fastmath(c), |f, z| [f.function(z, |z| libm::hypot(z[0], z[1]))]),
    complex::Angle => |op, c| on_parts(c, op.fastmath(c), |f, z| [f.function(z, |z| libm::atan2(z[1], z[0]))]),

    complex::Conj => |op, c| on_parts(c, op.fastmath(c), |f, z| [z[0].clone(), f.negate(z[1])]),
    complex::Neg => |op, c| on_parts(c, op.fastmath(c), |f, z| [f.negate(z[0]), f.negate(z[1])]),
    complex::Add => |op, c| on_parts(c, op.fastmath(c), |f, z| [f.add(z[0], z[2]), f.add(z[1], z[3])]),
    complex::Sub => |op, c| on_parts(c, op.fastmath(c), |f, z| [f.sub(z[0], z[2]), f.sub(z[1], z[3])]),
    complex::Mul => |op, c| on_parts(c, op.fastmath(c), product),

    complex::Div => |op, c| binary(c, op.fastmath(c), pairs::quotient),
    complex::Pow => |op, c| binary(c, op.fastmath(c), pairs::power),
    complex::Atan2 => |op, c| binary(c, op.fastmath(c), pairs::arc_tangent),

    complex::Cos => |op, c| unary(c, op.fastmath(c), pairs::cosine),
    complex::Exp => |op, c| unary(c, op.fastmath(c), pairs::exponential),
    complex::ExpM1 => |op, c| unary(c, op.fastmath(c), pairs::exponential_minus_one),
    complex::Log => |op, c| unary(c, op.fastmath(c), pairs::logarithm),
    complex::Log1p => |op, c| unary(c, op.fastmath(c), pairs::logarithm_of_one_plus),
    complex::Rsqrt => |op, c| unary(c, op.fastmath(c), pairs::inverse_square_root),
    complex::Sign => |op, c| unary(c, op.fastmath(c), pairs::sign),
    complex::Sin => |op, c| unary(c, op.fastmath(c), pairs::sine),
    complex::Sqrt => |op, c| unary(c, op.fastmath(c), pairs::square_root),
    complex::Tan => |op, c| unary(c, op.fastmath(c), pairs::tangent),
    complex::Tanh => |op, c| unary(c, op.fastmath(c), pairs::hyperbolic_tangent),

    complex::Equal => |_, c| compare(c, true),
    complex::NotEqual => |_, c| compare(c, false),
}

/// A number that is not defined as a whole has two such parts.
fn parts(number: &Datum) -> Fallible<[&Datum; 2]> {
    if number.is_defined() { number.parts() } else { Ok([number; 2]) }
}

/// The type of the parts of the op's first operand.
fn part_type(c: &Compiler) -> Fallible<Float> {
    let ty = c.op().operand(c, 0).ty(c);
    Float::of(ty.complex_element().unwrap_or(ty))
}

/// A float, or the complex number that has two.
fn from_parts(mut parts: impl Iterator<Item = Datum>) -> Datum {
    let first = parts.next().unwrap_or_default();
    match parts.next() {
        Some(second) => Datum::complex(first, second),
        None => first,
    }
}

/// An op whose result has the `N` parts that `compute` makes of the parts of all operands.
fn on_parts<const N: usize>(
    c: &Compiler,
    flags: FastMath,
    compute: impl Fn(Float, &[&Datum]) -> [Datum; N] + Send + Sync + 'static,
) -> Fallible<Code> {
    let (float, promise) = (part_type(c)?, FloatPromise::new(c, flags));
    let operands = c.slots(c.op().operands(c));
    c.compute(move |m| {
        let mut given = SmallVec::<[&Datum; 4]>::new();
        for &operand in &operands {
            given.extend(parts(m.get(operand))?);
        }
        let computed = compute(float, &given).into_iter();
        Ok(from_parts(computed.map(|part| promise.guard_all(float, &given, part))))
    })
}

fn unary(c: &Compiler, flags: FastMath, function: fn(Pair) -> Pair) -> Fallible<Code> {
    on_parts(c, flags, move |float, z| float.complex_function(z, &|z| function([z[0], z[1]])))
}

fn binary(c: &Compiler, flags: FastMath, function: fn(Pair, Pair) -> Pair) -> Fallible<Code> {
    on_parts(c, flags, move |float, z| {
        float.complex_function(z, &|z| function([z[0], z[1]], [z[2], z[3]]))
    })
}

/// The product of the two numbers whose parts are `z`.
fn product(float: Float, z: &[&Datum]) -> [Datum; 2] {
    let term = |left: usize, right: usize| float.mul(z[left], z[right]);
    [float.sub(&term(0, 2), &term(1, 3)), float.add(&term(0, 3), &term(1, 2))]
}

fn compare(c: &Compiler, if_equal: bool) -> Fallible<Code> {
    let float = part_type(c)?;
    c.elementwise(move |m, [lhs, rhs]| {
        let ([a, b], [x, y]) = (parts(lhs)?, parts(rhs)?);
        let is_equal = [float.compare(m, a, x), float.compare(m, b, y)] == [Some(Equal); 2];
        Ok(Datum::spoiled(&[a, b, x, y]).unwrap_or_else(|| (is_equal == if_equal).into()))
    })
}

#[attach]
impl Evaluate for complex::Constant {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let number = crate::constant::scalar(self.value(c).to_attr())?;
        c.compute(move |_| Ok(number.clone()))
    }
}

#[attach]
impl Evaluate for complex::PowI {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (float, int) = (part_type(c)?, Int::of(self.rhs(c).ty(c))?);
        let promise = FloatPromise::new(c, self.fastmath(c).unwrap_or_default());
        c.elementwise(move |_, [base, exponent]| {
            let base = parts(base)?;
            let Some(exponent) = int.value(exponent, Sign::Signed) else {
                return Ok(Datum::complex(exponent.clone(), exponent.clone()));
            };
            // As MLIR's lowering does, which makes the exponent a float.
            let exponent = num_traits::ToPrimitive::to_f64(&exponent).unwrap_or(f64::NAN);
            let power =
                float.complex_function(&base, &|z| pairs::power([z[0], z[1]], [exponent, 0.0]));
            Ok(from_parts(power.into_iter().map(|part| promise.guard_all(float, &base, part))))
        })
    }
}

#[attach]
impl Evaluate for complex::Bitcast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (from, to) = (self.input(c).ty(c), c.result_type());
        if from == to {
            let input = c.slot(self.input(c));
            return c.compute(move |m| Ok(m.get(input).clone()));
        }
        let width = |ty: Type| ty.complex_element().unwrap_or(ty).storage_width();
        let (from_width, to_width) = (width(from), width(to));
        c.elementwise(move |m, [input]| {
            let scalars = match from.is_complex() {
                true => parts(input)?.map(Datum::clone).to_vec(),
                false => vec![input.clone()],
            };
            if scalars.iter().any(|scalar| scalar.slack() != Slack::NONE) {
                m.note_close_call();
            }
            Ok(from_parts(regroup(&scalars, from_width, to_width)))
        })
    }
}
