//! Conversions between element types.

use transform_ir::prelude::*;

use super::types::{Bitcastable, FixedIntegerLike, FloatLike, IndexCastable, element_width};
use super::{FastMath, OverflowFlags, RoundingMode};

/// Declares casts from rows of `Op = "name", From => To, rule`, where the rule says which pairs of
/// element types are allowed.
macro_rules! casts {
    (format = $format:tt, fields = $fields:tt,
     $($(#[$doc:meta])* $op:ident = $name:tt, $from:ident => $to:ident, $rule:ident;)*) => {
        $(casts!(@one $format $fields $(#[$doc])* $op $name $from $to $rule);)*
    };
    (@one $format:tt { $($fields:tt)* } $(#[$doc:meta])* $op:ident $name:tt $from:ident $to:ident $rule:ident) => {
        $(#[$doc])*
        #[op(name = $name, format = $format, traits(Pure, CastLike, Elementwise))]
        pub struct $op {
            #[operand] input: $from,
            $($fields)*
            #[result] result: $to,
        }

        impl Verify for $op {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                verify_cast(ir, **self, $rule)
            }
        }
    };
}

casts! {
    format = "$input attr-dict `:` type($input) `to` type($result)",
    fields = {},
    /// Widens an integer by copying its sign bit.
    ExtSI = "arith.extsi", FixedIntegerLike => FixedIntegerLike, widens;
    /// Widens an integer with zeros.
    ExtUI = "arith.extui", FixedIntegerLike => FixedIntegerLike, widens;
    /// Converts a signed integer to the nearest float.
    SIToFP = "arith.sitofp", FixedIntegerLike => FloatLike, any_widths;
    /// Converts an unsigned integer to the nearest float.
    UIToFP = "arith.uitofp", FixedIntegerLike => FloatLike, any_widths;
    /// Converts a float to a signed integer, rounding toward zero.
    FPToSI = "arith.fptosi", FloatLike => FixedIntegerLike, any_widths;
    /// Converts a float to an unsigned integer, rounding toward zero.
    FPToUI = "arith.fptoui", FloatLike => FixedIntegerLike, any_widths;
    /// Converts between `index` and an integer type, copying the sign bit if it widens.
    IndexCast = "arith.index_cast", IndexCastable => IndexCastable, has_one_index;
    /// Converts between `index` and an integer type, filling with zeros if it widens.
    IndexCastUI = "arith.index_castui", IndexCastable => IndexCastable, has_one_index;
    /// Reads the same bits as another type.
    Bitcast = "arith.bitcast", Bitcastable => Bitcastable, keeps_width;
}

casts! {
    format = "$input (`overflow` `` $overflowFlags^)? attr-dict `:` type($input) `to` type($result)",
    fields = {
        /// The kinds of lost bits that give poison.
        #[attr(name = "overflowFlags", default)] overflow_flags: OverflowFlags,
    },
    /// Keeps the low bits of an integer.
    TruncI = "arith.trunci", FixedIntegerLike => FixedIntegerLike, narrows;
}

casts! {
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)",
    fields = {
        /// The liberties that an optimizer may take.
        #[attr] fastmath: Option<FastMath>,
    },
    /// Widens a float.
    ExtF = "arith.extf", FloatLike => FloatLike, widens;
}

casts! {
    format = "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)",
    fields = {
        /// How to round; to the nearest even by default.
        #[attr(name = "roundingmode")] rounding_mode: Option<RoundingMode>,
        /// The liberties that an optimizer may take.
        #[attr] fastmath: Option<FastMath>,
    },
    /// Narrows a float.
    TruncF = "arith.truncf", FloatLike => FloatLike, narrows;
}

casts! {
    format = "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)",
    fields = {
        #[operand] scale: FloatLike,
        /// The liberties that an optimizer may take.
        #[attr] fastmath: Option<FastMath>,
    },
    /// Widens a float and multiplies it by a power-of-two scale.
    ScalingExtF = "arith.scaling_extf", FloatLike => FloatLike, widens;
}

casts! {
    format = "$input `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)",
    fields = {
        #[operand] scale: FloatLike,
        /// How to round; to the nearest even by default.
        #[attr(name = "roundingmode")] rounding_mode: Option<RoundingMode>,
        /// The liberties that an optimizer may take.
        #[attr] fastmath: Option<FastMath>,
    },
    /// Divides a float by a power-of-two scale and narrows it.
    ScalingTruncF = "arith.scaling_truncf", FloatLike => FloatLike, narrows;
}

/// What two element types fail to satisfy, if anything.
type Rule = fn(Type, Type) -> Option<&'static str>;

fn widens(from: Type, to: Type) -> Option<&'static str> {
    (element_width(to) <= element_width(from)).then_some("the result must be wider")
}

fn narrows(from: Type, to: Type) -> Option<&'static str> {
    (element_width(to) >= element_width(from)).then_some("the result must be narrower")
}

fn keeps_width(from: Type, to: Type) -> Option<&'static str> {
    (element_width(to) != element_width(from)).then_some("the widths must be equal")
}

fn has_one_index(from: Type, to: Type) -> Option<&'static str> {
    (from.is_index() == to.is_index()).then_some("exactly one must have 'index' elements")
}

fn any_widths(_: Type, _: Type) -> Option<&'static str> {
    None
}

fn verify_cast(ir: &Ir, op: Op, rule: Rule) -> VerifyResult {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let same_container = from.is_shaped() == to.is_shaped()
        && from.is_memref() == to.is_memref()
        && from.scalable_dims() == to.scalable_dims();
    let same_shape = from.shape() == to.shape() || from.rank().is_none() || to.rank().is_none();
    ensure!(
        same_container && same_shape,
        op,
        ir,
        "requires the same shape for all operands and results"
    );
    let reason = (from.encoding() != to.encoding()).then_some("the encodings must be equal");
    match reason.or_else(|| rule(from.element_type(), to.element_type())) {
        Some(reason) => Err(op.error(
            ir,
            format_args!(
                "operand type '{from}' and result type '{to}' are cast incompatible: {reason}"
            ),
        )),
        None => Ok(()),
    }
}

/// `value` as an `index`, through an `arith.index_cast` if it is another integer.
pub fn cast_to_index(rw: &mut Rewriter, value: Value) -> Value {
    if value.ty(rw).is_index() {
        value
    } else {
        IndexCast::create(rw, value, Type::index()).result(rw)
    }
}
