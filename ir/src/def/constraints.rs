//! The type constraints that most dialects need.

use crate::Type;

/// Declares a [`TypeConstraint`](crate::TypeConstraint): by a predicate, or as one fixed type.
///
/// `type_constraint!(pub Square: TileType, ..)` accepts only some types of a [declared](crate::type_def)
/// kind, which formats then write without their dialect and name too.
///
/// ```
/// use transform_ir::{Type, TypeConstraint, type_constraint};
///
/// type_constraint!(pub Matrix, "2D tensor", |ty| ty.is_tensor() && ty.rank() == Some(2));
/// type_constraint!(pub I4, "4-bit signless integer", = Type::integer(4));
///
/// assert!(Matrix::accepts(Type::tensor(&[2, 3], Type::f32())));
/// assert!(!I4::accepts(Type::i32()));
/// ```
#[macro_export]
macro_rules! type_constraint {
    ($(#[$meta:meta])* $vis:vis $name:ident $(: $kind:ty)?, $description:expr, = $fixed:expr $(,)?) => {
        $crate::type_constraint!(
            @declare $(#[$meta])* $vis $name $(: $kind)?, $description, ::core::option::Option::Some(|| $fixed), |ty| ty == $fixed
        );
    };
    ($(#[$meta:meta])* $vis:vis $name:ident $(: $kind:ty)?, $description:expr, $accepts:expr $(,)?) => {
        $crate::type_constraint!(
            @declare $(#[$meta])* $vis $name $(: $kind)?, $description, ::core::option::Option::None, $accepts
        );
    };
    (@declare $(#[$meta:meta])* $vis:vis $name:ident $(: $kind:ty)?, $description:expr, $fixed:expr, $accepts:expr) => {
        $(#[$meta])*
        #[doc = ::core::concat!("Accepts: ", $description, ".")]
        $vis enum $name {}

        impl $crate::TypeConstraint for $name {
            const DESCRIPTION: &'static str = $description;
            const FIXED: ::core::option::Option<fn() -> $crate::Type> = $fixed;
            $(const DECLARED: ::core::option::Option<fn() -> &'static $crate::def::ParamsDef> =
                <$kind as $crate::TypeConstraint>::DECLARED;)?

            fn accepts(ty: $crate::Type) -> bool {
                const ACCEPTS: fn($crate::Type) -> bool = $accepts;
                $(ty.is::<$kind>() &&)? ACCEPTS(ty)
            }
        }
    };
}

type_constraint!(pub AnyType, "any type", |_| true);
type_constraint!(pub Index, "index", = Type::index());
type_constraint!(pub I1, "1-bit signless integer", = Type::i1());
type_constraint!(pub I8, "8-bit signless integer", = Type::integer(8));
type_constraint!(pub I16, "16-bit signless integer", = Type::integer(16));
type_constraint!(pub I32, "32-bit signless integer", = Type::i32());
type_constraint!(pub I64, "64-bit signless integer", = Type::i64());
type_constraint!(pub F32, "32-bit float", = Type::f32());
type_constraint!(pub F64, "64-bit float", = Type::f64());
type_constraint!(pub AnyInteger, "integer", |ty| ty.is_integer());
type_constraint!(pub AnySignlessInteger, "signless integer", |ty| ty.is_signless_integer());
type_constraint!(pub AnySignlessIntegerOrIndex, "signless integer or index", |ty| {
    ty.is_signless_integer() || ty.is_index()
});
type_constraint!(pub AnyFloat, "floating-point", |ty| ty.is_float());
type_constraint!(pub AnyFunction, "function type", |ty| ty.as_function().is_some());
type_constraint!(pub AnyTensor, "tensor of any type values", |ty| ty.is_tensor());
type_constraint!(pub RankedTensor, "ranked tensor of any type values", |ty| ty.is_ranked_tensor());
type_constraint!(pub StaticTensor, "statically shaped tensor of any type values", |ty| {
    ty.is_ranked_tensor() && ty.has_static_shape()
});
type_constraint!(pub AnyMemRef, "memref of any type values", |ty| ty.is_ranked_memref());
type_constraint!(pub AnyRankedOrUnrankedMemRef, "ranked or unranked memref of any type values", |ty| ty.is_memref());
type_constraint!(pub StridedMemRef, "strided memref of any type values", |ty| {
    ty.is_ranked_memref() && ty.strides_and_offset().is_some()
});
type_constraint!(pub AnyVector, "vector of any type values", |ty| ty.is_vector());
type_constraint!(pub AnyShaped, "shaped of any type values", |ty| ty.is_shaped());
