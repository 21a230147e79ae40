//! The ops that make a complex number, or take one apart.

use transform_ir::prelude::*;

use super::{AnyComplex, FloatComplex, Neg};
use crate::arith::{self, FastMath};

/// A complex number that is known beforehand.
///
/// ```mlir
/// %i = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
/// ```
#[op(
    name = "complex.constant",
    format = "$value attr-dict `:` type($result)",
    traits(Pure, ConstantLike),
    result_name = "cst"
)]
pub struct Constant {
    /// The real part and the imaginary part.
    #[attr]
    value: Vec<Attr>,
    #[result]
    result: AnyComplex,
}

/// Whether `value` is a list of two numbers that make a number of the complex type `ty`.
pub(crate) fn is_pair_of(value: Attr, ty: Type) -> bool {
    let is_part = |part: &Attr| {
        (part.is_integer() || part.as_float_bits().is_some()) && part.ty() == ty.complex_element()
    };
    value.as_array().is_some_and(|parts| parts.len() == 2 && parts.iter().all(is_part))
}

/// Creates the op that gives `value` the type `ty`: `complex.constant` for a pair of numbers, and
/// otherwise what [`arith::materialize`] creates.
pub fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    match value.as_array() {
        Some(parts) => is_pair_of(value, ty).then(|| Constant::create(rw, parts, ty).result(rw)),
        None => arith::materialize(rw, value, ty),
    }
}

impl Verify for Constant {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (value, ty) = (self.value(ir).to_attr(), self.result(ir).ty(ir));
        ensure!(
            is_pair_of(value, ty),
            self,
            ir,
            "requires 'value' to be the two parts of a '{ty}', but got {value}"
        );
        Ok(())
    }
}

impl Fold for Constant {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.value(rw).to_attr().into()
    }
}

/// The complex number that has these two parts.
#[op(
    name = "complex.create",
    format = "$real `,` $imaginary attr-dict `:` type($result)",
    traits(Pure),
    derived_type(real = result => Type::complex_element),
    derived_type(imaginary = result => Type::complex_element)
)]
pub struct Create {
    #[operand]
    real: AnyFloat,
    #[operand]
    imaginary: AnyFloat,
    #[result]
    result: FloatComplex,
}

impl Create {
    /// Creates the op, whose type follows from that of the parts.
    pub fn build(rw: &mut Rewriter, real: Value, imaginary: Value) -> Self {
        let ty = Type::complex(real.ty(rw));
        Self::create(rw, real, imaginary, ty)
    }
}

impl Fold for Create {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let whole = self.real(rw).defined_by::<Re>(rw).map(|it| it.input(rw));
        let other = self.imaginary(rw).defined_by::<Im>(rw).map(|it| it.input(rw));
        whole.filter(|_| whole == other).into()
    }
}

/// One of the two Cartesian or the two polar coordinates of a complex number.
#[op(
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)",
    traits(Pure),
    derived_type(result = input => Type::complex_element)
)]
#[members(
    /// The real part.
    Re(name = "complex.re", part = Some(0)),
    /// The imaginary part.
    Im(name = "complex.im", part = Some(1)),
    /// The distance from zero.
    Abs(name = "complex.abs"),
    /// The angle from the positive real axis, between -π and π.
    Angle(name = "complex.angle"),
)]
pub struct Coordinate {
    #[operand]
    input: FloatComplex,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: AnyFloat,
    #[constant(default = None)]
    part: Option<usize>,
}

impl Fold for Coordinate {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let Some(part) = *self.part() else { return FoldResult::Unchanged };
        match self.input(rw).defined_by::<Create>(rw) {
            Some(create) => create.operand(rw, part).into(),
            None => constants[0].and_then(|pair| pair.as_array()?.get(part).copied()).into(),
        }
    }
}

/// A part of a negated number is the negated part.
#[pattern(canonicalizes)]
fn negate_part(coordinate: Coordinate, rw: &mut Rewriter) -> Matched {
    let part = coordinate.part().ok_or("the coordinate is polar")?;
    let negation = coordinate.input(rw).defined_by::<Neg>(rw).ok_or("the number is not negated")?;
    let create = negation.input(rw).defined_by::<Create>(rw).ok_or("the parts are not known")?;
    let operand = create.operand(rw, part);
    let negated = arith::NegF::create(rw, operand);
    rw.replace_op_with(coordinate, negated);
    Ok(())
}

/// Reads the bits of a complex number as an integer or float twice as wide as a part, or the reverse.
/// The real part has the low bits.
#[op(
    name = "complex.bitcast",
    format = "$input attr-dict `:` type($input) `to` type($result)",
    traits(Pure)
)]
pub struct Bitcast {
    #[operand]
    input: AnyType,
    #[result]
    result: AnyType,
}

impl Verify for Bitcast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (from, to) = (self.input(ir).ty(ir), self.result(ir).ty(ir));
        if from == to {
            return Ok(());
        }
        let (part, plain) = match (from.complex_element(), to.complex_element()) {
            (Some(part), None) => (part, to),
            (None, Some(part)) => (part, from),
            _ => {
                let rule = "requires that either input or output has a complex type";
                return Err(self.error(ir, rule));
            }
        };
        ensure!(
            plain.is_integer() || plain.is_float(),
            self,
            ir,
            "casts to or from '{plain}', which is neither an integer nor a float"
        );
        ensure!(
            plain.bit_width() == part.bit_width().map(|width| 2 * width),
            self,
            ir,
            "casting bitwidths do not match: '{from}' and '{to}'"
        );
        Ok(())
    }
}

impl Fold for Bitcast {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let input = self.input(rw);
        let earlier = input.defined_by::<Self>(rw).map(|cast| cast.input(rw));
        let mut sources = std::iter::once(input).chain(earlier);
        sources.find(|source| source.ty(rw) == self.result(rw).ty(rw)).into()
    }
}
