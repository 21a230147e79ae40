//! The dialect's types, and the tensors that its ops take.

use transform_ir::prelude::*;

/// A list of sizes or offsets that is known when the program is compiled.
#[type_def(name = "tosa.shape", format = "`<` $length `>`")]
pub struct ShapeType {
    /// How many entries it has.
    #[param(range = 0..)]
    length: i32,
}

/// An 8-bit fixed-point element of a block that shares one scale.
#[type_def(name = "tosa.mxint8")]
pub struct MxInt8Type;

/// The integer type that holds the elements of a `!quant` type, which is only text here.
pub(crate) fn quantized_storage(ty: Type) -> Option<Type> {
    let TypeKind::Opaque { dialect, text, .. } = *ty.kind() else { return None };
    let parameters = text.split_once('<').filter(|_| dialect == "quant")?.1;
    let storage = parameters.split([':', '<', '>']).next()?;
    let width = storage.trim_start_matches(['s', 'u', 'i']).parse().ok();
    let width = width.filter(|width| [4, 8, 16, 32].contains(width))?;
    let is_unsigned = storage.starts_with('u');
    let signedness = if is_unsigned { Signedness::Unsigned } else { Signedness::Signless };
    Some(Type::new(TypeKind::Integer { width, signedness }))
}

/// The type in which the elements of `ty` are stored.
pub(crate) fn stored_element(ty: Type) -> Type {
    quantized_storage(ty.element_type()).unwrap_or(ty.element_type())
}

fn is_plain_integer(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_unsigned_integer()
}

/// Whether `ty` is a tensor with no size of zero, whose element type is `allowed`.
fn is_tensor_of(ty: Type, allowed: impl Fn(Type) -> bool) -> bool {
    ty.is_tensor() && !ty.shape().unwrap_or_default().contains(&0) && allowed(ty.element_type())
}

fn has_one_element(ty: Type) -> bool {
    ty.shape().is_none_or(|shape| shape == [1])
}

type_constraint!(pub Tensor, "tosa-conformant tensor of number values", |ty| {
    let is_number = |it: Type| is_plain_integer(it) || it.is_float() || it.is::<MxInt8Type>();
    is_tensor_of(ty, |element| is_number(element) || quantized_storage(element).is_some())
});
type_constraint!(pub Array, "tosa-conformant tensor of at least rank 1", |ty| {
    Tensor::accepts(ty) && ty.rank() != Some(0)
});
type_constraint!(pub BoolTensor, "tosa-conformant tensor of 1-bit signless integer values", |ty| {
    is_tensor_of(ty, I1::accepts)
});
type_constraint!(pub Scalar, "tosa-conformant tensor of one number", |ty| {
    Tensor::accepts(ty) && has_one_element(ty)
});
type_constraint!(pub ZeroPoint, "tosa-conformant tensor of one integer or float", |ty| {
    is_tensor_of(ty, |element| is_plain_integer(element) || element.is_float()) && has_one_element(ty)
});
type_constraint!(pub ScalarI8, "tosa-conformant tensor of one i8", |ty| {
    is_tensor_of(ty, I8::accepts) && has_one_element(ty)
});
type_constraint!(pub ScalarI32, "tosa-conformant tensor of one i32", |ty| {
    is_tensor_of(ty, I32::accepts) && has_one_element(ty)
});
type_constraint!(pub Indices, "tosa-conformant tensor of i32 or i64 values", |ty| {
    is_tensor_of(ty, |element| I32::accepts(element) || I64::accepts(element))
});
type_constraint!(pub Blocks, "tosa-conformant tensor of micro-scaling format numbers, of at least rank 1", |ty| {
    use FloatKind::*;
    let element = ty.element_type();
    let is_small = matches!(element.float_kind(), Some(F8E4M3FN | F8E5M2 | F6E2M3FN | F6E3M2FN | F4E2M1FN));
    Array::accepts(ty) && (is_small || element.is::<MxInt8Type>())
});
type_constraint!(pub Scales, "tosa-conformant tensor of f8E8M0FNU values, of at least rank 1", |ty| {
    Array::accepts(ty) && ty.element_type().float_kind() == Some(FloatKind::F8E8M0FNU)
});
type_constraint!(pub Integers, "integer, or vector or tensor of integers", |ty| {
    let is_lanes = ty.is_vector() && ty.rank() != Some(0) && is_plain_integer(ty.element_type());
    is_plain_integer(ty) || is_lanes || is_tensor_of(ty, is_plain_integer)
});
type_constraint!(pub Bytes, "i8, or vector or tensor of i8", |ty| {
    Integers::accepts(ty) && I8::accepts(ty.element_type())
});
