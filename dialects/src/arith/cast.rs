//! Conversions between element types.

use transform_ir::prelude::*;

use super::int::Sign::{Signed, Unsigned};
use super::types::{Bitcastable, FixedIntegerLike, FloatLike, IndexCastable, element_width};
use super::{FastMath, OverflowFlags, RoundingMode, cast_folds as folds};

/// Changes the width of an integer.
#[op(
    format = "$input attr-dict `:` type($input) `to` type($result)",
    traits(Pure, CastLike, Elementwise)
)]
#[members(
    /// Widens an integer by copying its sign bit.
    ExtSI(name = "arith.extsi", rule = widens, folder = folds::extend_signed),
    /// Widens an integer with zeros.
    ExtUI(name = "arith.extui", rule = widens, folder = folds::extend_unsigned),
    /// Keeps the low bits of an integer.
    TruncI(
        name = "arith.trunci",
        format = "$input (`overflow` `` $overflowFlags^)? attr-dict `:` type($input) `to` type($result)",
        rule = narrows,
        folder = folds::truncate,
    ) {
        /// The kinds of lost bits that give poison.
        #[attr(name = "overflowFlags", default)]
        overflow_flags: OverflowFlags,
    },
)]
pub struct IntegerResize {
    #[operand]
    input: FixedIntegerLike,
    #[result]
    result: FixedIntegerLike,
    #[constant]
    rule: Rule,
    #[constant]
    folder: folds::Folder,
}

/// Converts an integer to the nearest float.
#[op(
    format = "$input attr-dict `:` type($input) `to` type($result)",
    traits(Pure, CastLike, Elementwise)
)]
#[members(
    /// Converts a signed integer to the nearest float.
    SIToFP(name = "arith.sitofp", rule = any_widths, folder = |cast, _| cast.to_float(Signed)),
    /// Converts an unsigned integer to the nearest float.
    UIToFP(name = "arith.uitofp", rule = any_widths, folder = |cast, _| cast.to_float(Unsigned)),
)]
pub struct IntegerToFloat {
    #[operand]
    input: FixedIntegerLike,
    #[result]
    result: FloatLike,
    #[constant]
    rule: Rule,
    #[constant]
    folder: folds::Folder,
}

/// Converts a float to an integer, rounding toward zero.
#[op(
    format = "$input attr-dict `:` type($input) `to` type($result)",
    traits(Pure, CastLike, Elementwise)
)]
#[members(
    /// Converts a float to a signed integer, rounding toward zero.
    FPToSI(name = "arith.fptosi", rule = any_widths, folder = |cast, _| cast.to_integer(Signed)),
    /// Converts a float to an unsigned integer, rounding toward zero.
    FPToUI(name = "arith.fptoui", rule = any_widths, folder = |cast, _| cast.to_integer(Unsigned)),
)]
pub struct FloatToInteger {
    #[operand]
    input: FloatLike,
    #[result]
    result: FixedIntegerLike,
    #[constant]
    rule: Rule,
    #[constant]
    folder: folds::Folder,
}

/// Converts between `index` and an integer type.
#[op(
    format = "$input attr-dict `:` type($input) `to` type($result)",
    traits(Pure, CastLike, Elementwise)
)]
#[members(
    /// Converts between `index` and an integer type, copying the sign bit if it widens.
    IndexCast(name = "arith.index_cast", rule = has_one_index, folder = |cast, _| cast.resize(Signed)),
    /// Converts between `index` and an integer type, filling with zeros if it widens.
    IndexCastUI(name = "arith.index_castui", rule = has_one_index, folder = |cast, _| cast.resize(Unsigned)),
)]
pub struct IndexConversion {
    #[operand]
    input: IndexCastable,
    #[result]
    result: IndexCastable,
    #[constant]
    rule: Rule,
    #[constant]
    folder: folds::Folder,
}

/// Changes the width of a float.
#[op(
    format = "$input attr-dict `:` type($input) `to` type($result)",
    traits(Pure, CastLike, Elementwise)
)]
#[members(
    /// Widens a float.
    ExtF(
        name = "arith.extf",
        format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)",
        rule = widens,
        folder = folds::extend_float,
    ) {
        /// The liberties that an optimizer may take.
        #[attr]
        fastmath: Option<FastMath>,
    },
    /// Narrows a float.
    TruncF(
        name = "arith.truncf",
        format = "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)",
        rule = narrows,
        folder = folds::truncate_float,
    ) {
        /// How to round; to the nearest even by default.
        #[attr(name = "roundingmode")]
        rounding_mode: Option<RoundingMode>,
        /// The liberties that an optimizer may take.
        #[attr]
        fastmath: Option<FastMath>,
    },
    /// Widens a float and multiplies it by a power-of-two scale.
    ScalingExtF(
        name = "arith.scaling_extf",
        format = "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)",
        rule = widens,
    ) {
        #[operand]
        scale: FloatLike,
        /// The liberties that an optimizer may take.
        #[attr]
        fastmath: Option<FastMath>,
    },
    /// Divides a float by a power-of-two scale and narrows it.
    ScalingTruncF(
        name = "arith.scaling_truncf",
        format = "$input `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)",
        rule = narrows,
    ) {
        #[operand]
        scale: FloatLike,
        /// How to round; to the nearest even by default.
        #[attr(name = "roundingmode")]
        rounding_mode: Option<RoundingMode>,
        /// The liberties that an optimizer may take.
        #[attr]
        fastmath: Option<FastMath>,
    },
)]
pub struct FloatResize {
    #[operand]
    input: FloatLike,
    #[result]
    result: FloatLike,
    #[constant]
    rule: Rule,
    #[constant(default = |_, _| FoldResult::Unchanged)]
    folder: folds::Folder,
}

/// Reads the same bits as another type.
#[op(
    name = "arith.bitcast",
    format = "$input attr-dict `:` type($input) `to` type($result)",
    traits(Pure, CastLike, Elementwise)
)]
pub struct Bitcast {
    #[operand]
    input: Bitcastable,
    #[result]
    result: Bitcastable,
}

impl Bitcast {
    fn rule(self) -> Rule {
        keeps_width
    }

    fn folder(self) -> folds::Folder {
        folds::reinterpret
    }
}

#[for_ops(IntegerResize, IntegerToFloat, FloatToInteger, IndexConversion, FloatResize, Bitcast)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (from, to) = (self.input(ir).ty(ir), self.result(ir).ty(ir));
        verify_cast(ir, **self, from, to, self.rule()(from.element_type(), to.element_type()))
    }
}

#[for_ops(IntegerResize, IntegerToFloat, FloatToInteger, IndexConversion, FloatResize, Bitcast)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let to = self.result(rw).ty(rw);
        self.folder()(
            &folds::Cast { slot: self.input_use(rw), input: self.input(rw), to, constants },
            rw,
        )
    }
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

/// `broken` is what the op's [`Rule`] says of the element types.
fn verify_cast(ir: &Ir, op: Op, from: Type, to: Type, broken: Option<&str>) -> VerifyResult {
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
    match reason.or(broken) {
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
