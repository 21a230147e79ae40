//! Evaluates elementwise ops on constant scalars, splats and dense elements.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use transform_ir::Scalar;
use transform_ir::prelude::*;

use super::int::Int;
use super::types::element_width;
use crate::ub;

/// A value that one element of a constant can hold.
pub(crate) trait Element: Sized {
    /// Reads a number of type `ty`.
    fn from_scalar(scalar: Scalar, ty: Type) -> Option<Self>;
    fn into_scalar(self, ty: Type) -> Option<Scalar>;

    fn read(attr: Attr) -> Option<Self> {
        Self::from_scalar(Scalar::from_attr(attr)?, attr.ty()?)
    }

    fn write(self, ty: Type) -> Option<Attr> {
        Some(self.into_scalar(ty)?.into_attr(ty))
    }
}

impl Element for Scalar {
    fn from_scalar(scalar: Scalar, _: Type) -> Option<Self> {
        Some(scalar)
    }

    fn into_scalar(self, _: Type) -> Option<Scalar> {
        Some(self)
    }
}

impl Element for bool {
    fn from_scalar(scalar: Scalar, ty: Type) -> Option<Self> {
        (ty == Type::i1()).then(|| scalar != Scalar::Integer(0))
    }

    fn into_scalar(self, _: Type) -> Option<Scalar> {
        Some(Scalar::Integer(self.into()))
    }
}

impl Element for Int {
    fn from_scalar(scalar: Scalar, ty: Type) -> Option<Self> {
        match scalar {
            Scalar::Integer(value) => Some(Int::wrapping(value, element_width(ty))),
            Scalar::BigInteger(value) => Some(Int::wrapping(value, element_width(ty))),
            Scalar::Float(..) => None,
        }
    }

    fn into_scalar(self, _: Type) -> Option<Scalar> {
        let small = self.signed().to_i64().map(Scalar::Integer);
        Some(small.unwrap_or_else(|| Scalar::BigInteger(self.signed().clone())))
    }
}

/// An integer of at most 64 bits, which spares the elements of large constants a `BigInt` each.
/// Storing it wraps it to its type's width.
impl Element for i64 {
    fn from_scalar(scalar: Scalar, _: Type) -> Option<Self> {
        if let Scalar::Integer(value) = scalar { Some(value) } else { None }
    }

    fn into_scalar(self, _: Type) -> Option<Scalar> {
        Some(Scalar::Integer(self))
    }
}

/// Floats of at most 64 bits are computed in `f64` and rounded once. That gives the correctly
/// rounded sum, difference, product, quotient and square root, because `f64` has more than twice
/// the precision of every narrower type. Wider types are left alone.
impl Element for f64 {
    fn from_scalar(scalar: Scalar, _: Type) -> Option<Self> {
        let Scalar::Float(kind, bits) = scalar else { return None };
        (kind.bit_width() <= 64).then(|| kind.bits_to_f64(bits))
    }

    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        let kind = ty.float_kind().filter(|kind| kind.bit_width() <= 64)?;
        // The sign of a computed NaN depends on the host.
        let bits = kind.bits_from_f64(if self.is_nan() { f64::NAN } else { self });
        // Small types may lack the infinities, the NaN or the sign that the result needs.
        let is_kept = |stored: f64| stored == self || (stored.is_nan() && self.is_nan());
        let fits = kind.bit_width() >= 16 || is_kept(kind.bits_to_f64(bits));
        fits.then_some(Scalar::Float(kind, bits))
    }
}

/// The one element of a scalar or splat constant.
pub(crate) fn uniform<T: Element>(constant: Option<Attr>) -> Option<T> {
    let constant = constant?;
    T::read(constant.as_splat().unwrap_or(constant))
}

/// Whether `constant` is a scalar or splat integer that passes `test`.
pub(crate) fn is_int(constant: Option<Attr>, test: fn(&Int) -> bool) -> bool {
    uniform(constant).is_some_and(|int| test(&int))
}

/// The constant of type `ty` whose every element is `element`. Dynamic shapes have none.
pub(crate) fn fill(ty: Type, element: impl Element) -> Option<Attr> {
    let element = element.write(ty.element_type())?;
    if ty.is_shaped() {
        (ty.has_static_shape() && !ty.is_memref()).then(|| Attr::splat(ty, element))
    } else {
        Some(element)
    }
}

/// The constant of type `ty` whose every element is the integer `value`.
pub(crate) fn fill_int(ty: Type, value: i64) -> Option<Attr> {
    fill(ty, Int::wrapping(value, element_width(ty)))
}

/// Applies `compute` to corresponding elements of the first `N` constants. Poison in, poison out.
pub(crate) fn elementwise<In: Element, Out: Element, const N: usize>(
    constants: &[Option<Attr>],
    result_type: Type,
    compute: impl Fn([In; N]) -> Option<Out>,
) -> Option<Attr> {
    let constants = constants.get(..N)?;
    if let Some(&poison) = constants.iter().flatten().find(|&&attr| ub::is_poison(attr)) {
        return Some(poison);
    }
    if constants.contains(&None) {
        return None;
    }
    let constants: [Attr; N] =
        std::array::from_fn(|index| constants[index].expect("checked above"));
    let apply = |inputs: [Option<In>; N]| {
        let are_all_read = inputs.iter().all(Option::is_some);
        are_all_read.then(|| compute(inputs.map(|input| input.expect("checked above"))))?
    };
    if !result_type.is_shaped() || constants.iter().all(|attr| attr.as_splat().is_some()) {
        return fill(result_type, apply(constants.map(|attr| uniform(Some(attr))))?);
    }
    let types = constants.map(|attr| attr.ty().map(Type::element_type));
    let element = result_type.element_type();
    Attr::zip_numbers(constants, result_type, |scalars| {
        let mut types = types.into_iter();
        apply(scalars.map(|scalar| In::from_scalar(scalar, types.next()??)))?.into_scalar(element)
    })
}

/// An op with two operands and one result, as its folder sees it.
pub(crate) struct Binary<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) lhs: Value,
    pub(crate) rhs: Value,
    pub(crate) result_type: Type,
    pub(crate) constants: &'a [Option<Attr>],
}

impl<'a> Binary<'a> {
    pub(crate) fn new(
        ir: &'a Ir,
        lhs: Value,
        rhs: Value,
        result: Value,
        constants: &'a [Option<Attr>],
    ) -> Self {
        Self { ir, lhs, rhs, result_type: result.ty(ir), constants }
    }

    pub(crate) fn rhs_is(&self, test: fn(&Int) -> bool) -> bool {
        is_int(self.constants[1], test)
    }

    pub(crate) fn lhs_if(&self, condition: bool) -> Option<OpFoldResult> {
        condition.then_some(OpFoldResult::Value(self.lhs))
    }

    pub(crate) fn rhs_if(&self, condition: bool) -> Option<OpFoldResult> {
        condition.then_some(OpFoldResult::Value(self.rhs))
    }

    pub(crate) fn int_if(&self, condition: bool, value: i64) -> Option<OpFoldResult> {
        condition.then(|| fill_int(self.result_type, value))?.map(OpFoldResult::Attr)
    }

    /// The operands in both orders, for rules of commutative ops.
    pub(crate) fn both_orders(&self) -> [(Value, Value); 2] {
        [(self.lhs, self.rhs), (self.rhs, self.lhs)]
    }

    pub(crate) fn evaluate<In: Element, Out: Element>(
        &self,
        compute: impl Fn(&In, &In) -> Option<Out>,
    ) -> Option<OpFoldResult> {
        elementwise(self.constants, self.result_type, |[lhs, rhs]| compute(&lhs, &rhs))
            .map(OpFoldResult::Attr)
    }

    /// Evaluates an op whose low bits depend only on the low bits of its operands.
    pub(crate) fn evaluate_wrapping(
        &self,
        narrow: impl Fn(i64, i64) -> i64,
        wide: impl Fn(&BigInt, &BigInt) -> BigInt,
    ) -> Option<OpFoldResult> {
        match element_width(self.result_type) {
            1..=64 => self.evaluate(|&a: &i64, &b| Some(narrow(a, b))),
            _ => self.evaluate(|a: &Int, b| Some(a.with(wide(a.signed(), b.signed())))),
        }
    }
}

/// What stands for the result of an op, if it folds.
pub(crate) type Folded = Option<OpFoldResult>;

/// The fold of one binary op.
pub(crate) type Folder = fn(&Binary) -> Folded;

/// The operands of the binary op `T` that defines `value`.
pub(crate) fn operands_of<T: OpClass>(ir: &Ir, value: Value) -> Option<(Value, Value)> {
    match *value.defined_by::<T>(ir)?.unclassified().operands(ir) {
        [lhs, rhs] => Some((lhs, rhs)),
        _ => None,
    }
}

/// The first operand of the op `T` that defines `value`.
pub(crate) fn input_of<T: OpClass>(ir: &Ir, value: Value) -> Option<Value> {
    value.defined_by::<T>(ir)?.unclassified().operands(ir).first().copied()
}
