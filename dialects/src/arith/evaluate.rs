//! Evaluates elementwise ops on constant scalars, splats and dense elements.

use transform_ir::prelude::*;

use super::int::Int;
use super::types::element_width;
use crate::ub;

/// A value that one element of a constant can hold.
pub(crate) trait Element: Sized {
    fn read(attr: Attr) -> Option<Self>;
    fn write(self, ty: Type) -> Option<Attr>;
}

impl Element for Attr {
    fn read(attr: Attr) -> Option<Self> {
        Some(attr)
    }

    fn write(self, _: Type) -> Option<Attr> {
        Some(self)
    }
}

impl Element for bool {
    fn read(attr: Attr) -> Option<Self> {
        attr.as_bool()
    }

    fn write(self, _: Type) -> Option<Attr> {
        Some(Attr::bool(self))
    }
}

impl Element for Int {
    fn read(attr: Attr) -> Option<Self> {
        Some(Int::wrapping(attr.as_big_integer()?, element_width(attr.ty()?)))
    }

    fn write(self, ty: Type) -> Option<Attr> {
        Some(Attr::big_integer(ty, self.signed().clone()))
    }
}

/// Floats of at most 64 bits are computed in `f64` and rounded once. That gives the correctly
/// rounded sum, difference, product, quotient and square root, because `f64` has more than twice
/// the precision of every narrower type. Wider types are left alone.
impl Element for f64 {
    fn read(attr: Attr) -> Option<Self> {
        attr.as_f64().filter(|_| attr.ty().is_some_and(|ty| element_width(ty) <= 64))
    }

    fn write(self, ty: Type) -> Option<Attr> {
        if element_width(ty) > 64 {
            return None;
        }
        // The sign of a computed NaN depends on the host.
        let attr = Attr::float(ty, if self.is_nan() { f64::NAN } else { self });
        // Small types may lack the infinities, the NaN or the sign that the result needs.
        let stored = attr.as_f64()?;
        let fits = element_width(ty) >= 16 || stored == self || (stored.is_nan() && self.is_nan());
        fits.then_some(attr)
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
    let constants: Vec<Attr> = constants.iter().flatten().copied().collect();
    let apply = |elements: &mut dyn Iterator<Item = Option<Attr>>| {
        let inputs: Vec<In> = elements.map(|attr| In::read(attr?)).collect::<Option<_>>()?;
        compute(inputs.try_into().ok()?)
    };
    if !result_type.is_shaped() {
        return fill(result_type, apply(&mut constants.iter().copied().map(Some))?);
    }
    if constants.iter().all(|attr| attr.as_splat().is_some()) {
        return fill(result_type, apply(&mut constants.iter().map(|attr| attr.as_splat()))?);
    }
    let columns: Vec<Vec<Attr>> =
        constants.iter().map(|attr| attr.dense_elements()).collect::<Option<_>>()?;
    let count = usize::try_from(result_type.num_elements()?).ok()?;
    let elements: Vec<Attr> = (0..count)
        .map(|index| {
            apply(&mut columns.iter().map(|column| column.get(index).copied()))?
                .write(result_type.element_type())
        })
        .collect::<Option<_>>()?;
    Some(Attr::dense(result_type, &elements))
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
