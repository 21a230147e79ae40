//! The enumerations that linalg ops are configured with.

use transform_ir::prelude::*;

/// How the iterations of one loop of a structured op relate to each other.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "linalg.iterator_type")]
pub enum IteratorType {
    /// They are independent.
    Parallel,
    /// They accumulate into the same elements.
    Reduction,
}

/// How inputs are converted to the element type of the output.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "linalg.type_fn")]
#[non_exhaustive]
pub enum TypeFn {
    /// Integers are read as signed.
    CastSigned,
    /// Integers are read as unsigned.
    CastUnsigned,
}

/// A function of one, two or three scalars.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(dialect = "linalg.elementwise_kind")]
#[non_exhaustive]
pub enum ElementwiseKind {
    /// `e` to the power of `x`.
    Exp,
    /// The natural logarithm.
    Log,
    /// The absolute value.
    Abs,
    /// Rounds up.
    Ceil,
    /// Rounds down.
    Floor,
    /// `-x`.
    Negf,
    /// `1 / x`.
    Reciprocal,
    /// Rounds to the nearest integer.
    Round,
    /// The square root.
    Sqrt,
    /// One over the square root.
    Rsqrt,
    /// `x * x`.
    Square,
    /// The hyperbolic tangent.
    Tanh,
    /// The error function.
    Erf,
    /// `x + y`.
    Add,
    /// `x - y`.
    Sub,
    /// `x * y`.
    Mul,
    /// `x / y`, with integers read as signed.
    Div,
    /// `x / y` of unsigned integers.
    DivUnsigned,
    /// The larger one, with integers read as signed.
    MaxSigned,
    /// The smaller one, with integers read as signed.
    MinSigned,
    /// The larger of two unsigned integers.
    MaxUnsigned,
    /// The smaller of two unsigned integers.
    MinUnsigned,
    /// `x` to the power of `y`.
    Powf,
    /// `y` if `x` is true, and otherwise `z`.
    Select,
}

impl ElementwiseKind {
    /// The number of scalars that the function takes.
    pub fn arity(self) -> usize {
        match self {
            Self::Select => 3,
            _ if self as u8 >= Self::Add as u8 => 2,
            _ => 1,
        }
    }
}

/// The sizes `m` of an output tile and `r` of the filter in the Winograd algorithm `F(m, r)`.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum WinogradSize {
    /// `F(2, 3)`.
    #[attr_enum(name = "F_2_3")]
    F2x3,
    /// `F(4, 3)`.
    #[attr_enum(name = "F_4_3")]
    F4x3,
    /// `F(2, 5)`.
    #[attr_enum(name = "F_2_5")]
    F2x5,
}

impl WinogradSize {
    /// `m`.
    pub fn output_size(self) -> i64 {
        if self == Self::F4x3 { 4 } else { 2 }
    }

    /// `r`.
    pub fn filter_size(self) -> i64 {
        if self == Self::F2x5 { 5 } else { 3 }
    }
}
