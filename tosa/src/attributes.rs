//! The modes of ops, and the description of a target.

use transform_ir::prelude::*;

/// What an op that compares floats does with NaN.
#[derive(AttrEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[attr_enum(dialect = "tosa.nan_mode")]
pub enum NanMode {
    /// NaN wins against any number.
    #[default]
    #[attr_enum(name = "PROPAGATE")]
    Propagate,
    /// Any number wins against NaN.
    #[attr_enum(name = "IGNORE")]
    Ignore,
}

/// How a scaled integer loses its low bits.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "tosa.rounding_mode")]
pub enum RoundingMode {
    /// In one step, to the nearest.
    #[attr_enum(name = "SINGLE_ROUND")]
    Single,
    /// As the target likes, within a bound.
    #[attr_enum(name = "INEXACT_ROUND")]
    Inexact,
    /// In two steps.
    #[attr_enum(name = "DOUBLE_ROUND")]
    Double,
}

/// How an image is sampled between its pixels.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "tosa.resize_mode")]
pub enum ResizeMode {
    /// From the closest pixel.
    #[attr_enum(name = "NEAREST_NEIGHBOR")]
    NearestNeighbor,
    /// From the four pixels around, by their distances.
    #[attr_enum(name = "BILINEAR")]
    Bilinear,
}

/// How many elements share one scale.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "tosa.block_size")]
pub enum BlockSize {
    /// Thirty-two.
    #[attr_enum(name = "BLOCK_SIZE_32")]
    Size32 = 32,
}

/// A set of ops and types that a target has in full.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "tosa.prof")]
pub enum Profile {
    /// Neither.
    None,
    /// Inference on integers.
    ProInt,
    /// Inference on floats.
    ProFp,
}

/// What a target has beyond its profiles.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "tosa.ext")]
#[allow(missing_docs, reason = "each is named after the types or ops that it adds")]
pub enum Extension {
    None,
    #[attr_enum(name = "int16")]
    Int16,
    #[attr_enum(name = "int4")]
    Int4,
    #[attr_enum(name = "bf16")]
    Bf16,
    #[attr_enum(name = "fp8e4m3")]
    Fp8E4M3,
    #[attr_enum(name = "fp8e5m2")]
    Fp8E5M2,
    Fft,
    Variable,
    #[attr_enum(name = "controlflow")]
    ControlFlow,
    #[attr_enum(name = "doubleround")]
    DoubleRound,
    #[attr_enum(name = "inexactround")]
    InexactRound,
    Dynamic,
    Mxfp,
    #[attr_enum(name = "int64")]
    Int64,
    Shape,
}

/// How large the tensors and windows of a target may be.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
pub enum Level {
    /// Of any size.
    None,
    /// Enough for images 8,192 pixels wide.
    #[attr_enum(name = "8k")]
    EightK,
}

/// An edition of the TOSA specification.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
pub enum Version {
    /// 1.0
    #[attr_enum(name = "1.0")]
    First,
    /// The draft of 1.1.
    #[attr_enum(name = "1.1.draft")]
    SecondDraft,
}

/// A [`Level`] by itself.
#[attr_def(name = "tosa.level", format = "`<` $level `>`")]
pub struct LevelAttr {
    /// The level.
    level: Level,
}

/// A [`Version`] by itself.
#[attr_def(name = "tosa.specification_version", format = "`<` $version `>`")]
pub struct VersionAttr {
    /// The edition.
    version: Version,
}

/// The part of TOSA that a module is meant to keep to.
///
/// ```mlir
/// #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_fp], extensions = [fft]>
/// ```
#[attr_def(
    name = "tosa.target_env",
    format = "`<` `specification_version` `=` $version `,` `level` `=` $level `,`
              `profiles` `=` `[` $profiles `]` `,` `extensions` `=` `[` $extensions `]` `>`"
)]
pub struct TargetEnv {
    /// The edition.
    version: Version,
    /// The limits on sizes.
    level: Level,
    /// The base sets of ops.
    #[param(default)]
    profiles: Vec<Profile>,
    /// The further sets.
    #[param(default)]
    extensions: Vec<Extension>,
}

/// The zero points of an op with one input. Ops now take those as operands.
#[attr_def(name = "tosa.unary_quant")]
pub struct UnaryQuantization {
    /// That of the input.
    input_zp: i64,
    /// That of the output.
    output_zp: i64,
}

/// The zero points of a convolution. Ops now take those as operands.
#[attr_def(name = "tosa.conv_quant")]
pub struct ConvQuantization {
    /// That of the image.
    input_zp: i64,
    /// That of the weights.
    weight_zp: i64,
}

/// The zero points of a product of matrices. Ops now take those as operands.
#[attr_def(name = "tosa.matmul_quant")]
pub struct MatMulQuantization {
    /// That of the left factor.
    a_zp: i64,
    /// That of the right factor.
    b_zp: i64,
}

/// The zero point of a tensor that is padded. Ops now take the padding as an operand.
#[attr_def(name = "tosa.pad_quant")]
pub struct PadQuantization {
    /// That of the input.
    input_zp: i64,
}
