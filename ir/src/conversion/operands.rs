//! Converted operands, in the shape that a pattern asks for.

use super::ConversionRewriter;
use crate::{Refusal, Value, require};

/// A shape in which to see what an operand has become. `Old` is the operand field: a `Value`, an
/// `Option` or a `Vec`. A pattern refuses if the converter gives another number of values.
///
/// | `Old` | `Self` |
/// |---|---|
/// | `Value` | `Value`, `[Value; N]` or `Vec<Value>` |
/// | `Option<Value>` | An `Option` of one of those |
/// | `Vec<Value>` | A `Vec` of one of those |
#[diagnostic::on_unimplemented(
    message = "a converted `{Old}` cannot be seen as `{Self}`",
    note = "one operand becomes a `Value`, a `[Value; N]` or a `Vec<Value>`",
    note = "an optional operand becomes an `Option` of those, and a variadic one a `Vec`"
)]
pub trait Converted<Old>: Sized {
    /// What `old` has become.
    fn convert(old: Old, rw: &mut ConversionRewriter) -> Result<Self, Refusal>;
}

#[diagnostic::do_not_recommend]
impl Converted<Value> for Vec<Value> {
    fn convert(old: Value, rw: &mut ConversionRewriter) -> Result<Self, Refusal> {
        let parts = rw.parts(old.ty(rw))?;
        Ok(rw.target_cast(old, parts))
    }
}

#[diagnostic::do_not_recommend]
impl<const N: usize> Converted<Value> for [Value; N] {
    fn convert(old: Value, rw: &mut ConversionRewriter) -> Result<Self, Refusal> {
        let values: Vec<Value> = rw.converted(old)?;
        require!(values.len() == N, "'{}' becomes {} values, not {N}", old.ty(rw), values.len());
        Ok(std::array::from_fn(|index| values[index]))
    }
}

#[diagnostic::do_not_recommend]
impl Converted<Value> for Value {
    fn convert(old: Value, rw: &mut ConversionRewriter) -> Result<Self, Refusal> {
        let [only] = rw.converted::<[Value; 1], _>(old)?;
        Ok(only)
    }
}

#[diagnostic::do_not_recommend]
impl<New: Converted<Old>, Old> Converted<Option<Old>> for Option<New> {
    fn convert(old: Option<Old>, rw: &mut ConversionRewriter) -> Result<Self, Refusal> {
        old.map(|old| New::convert(old, rw)).transpose()
    }
}

#[diagnostic::do_not_recommend]
impl<New: Converted<Old>, Old> Converted<Vec<Old>> for Vec<New> {
    fn convert(old: Vec<Old>, rw: &mut ConversionRewriter) -> Result<Self, Refusal> {
        old.into_iter().map(|old| New::convert(old, rw)).collect()
    }
}

/// What the accessor of an operand field returns.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "this field is a `{Self}`, and no operand",
    note = "a `#[converted]` parameter has the name of an operand of the pattern's op"
)]
pub trait Operands {
    /// The same without a borrow of the IR.
    type Owned;

    /// Ends the borrow.
    fn owned(self) -> Self::Owned;
}

#[diagnostic::do_not_recommend]
impl Operands for Value {
    type Owned = Value;

    fn owned(self) -> Value {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Operands for Option<Value> {
    type Owned = Self;

    fn owned(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Operands for &[Value] {
    type Owned = Vec<Value>;

    fn owned(self) -> Vec<Value> {
        self.to_vec()
    }
}

/// The values of an operand field. Their type is settled before a shape is asked for, so that a
/// mismatch is blamed on the shape.
#[doc(hidden)]
pub struct Field<Old>(pub Old);

impl<Old> Field<Old> {
    /// What they have become.
    pub fn converted<New: Converted<Old>>(
        self,
        rw: &mut ConversionRewriter,
    ) -> Result<New, Refusal> {
        New::convert(self.0, rw)
    }
}
