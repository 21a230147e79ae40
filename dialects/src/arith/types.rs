//! The families of types that elementwise arithmetic accepts.

use transform_ir::prelude::*;

/// The element type of a vector or tensor; any other type is its own scalar.
pub(crate) fn scalar_of(ty: Type) -> Type {
    if ty.is_vector() || ty.is_tensor() { ty.element_type() } else { ty }
}

/// The type of a comparison between values of type `ty`.
pub(crate) fn bool_like(ty: Type) -> Option<Type> {
    Some(if ty.is_vector() || ty.is_tensor() {
        ty.with_element_type(Type::i1())
    } else {
        Type::i1()
    })
}

/// The bits in an element of `ty`. Folding takes `index` to have 64.
pub(crate) fn element_width(ty: Type) -> u32 {
    ty.element_type().bit_width().unwrap_or(64)
}

fn is_signless_or_index(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_index()
}

type_constraint!(pub IntegerLike, "signless-integer-like", |ty| is_signless_or_index(scalar_of(ty)));
type_constraint!(pub FixedIntegerLike, "signless-fixed-width-integer-like", |ty| scalar_of(ty).is_signless_integer());
type_constraint!(pub FloatLike, "floating-point-like", |ty| scalar_of(ty).is_float());
type_constraint!(pub BoolLike, "bool-like", |ty| scalar_of(ty) == Type::i1());
type_constraint!(pub IndexCastable, "signless-integer-like or memref of signless-integer", |ty| {
    is_signless_or_index(ty.element_type())
});
type_constraint!(pub Bitcastable, "signless-integer-or-float-like or memref of signless-integer or float", |ty| {
    ty.element_type().is_signless_integer() || ty.element_type().is_float()
});
