//! The dialect's attributes.

use transform_ir::prelude::*;

/// How a reduction combines two elements.
#[derive(AttrEnum, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[attr_enum(dialect = "vector.kind")]
#[non_exhaustive]
pub enum CombiningKind {
    /// The sum.
    #[default]
    Add,
    /// The product.
    Mul,
    /// The smaller, as unsigned integers.
    Minui,
    /// The smaller, as signed integers.
    Minsi,
    /// The smaller float, ignoring NaN.
    Minnumf,
    /// The larger, as unsigned integers.
    Maxui,
    /// The larger, as signed integers.
    Maxsi,
    /// The larger float, ignoring NaN.
    Maxnumf,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// The smaller float, or NaN if either is.
    Minimumf,
    /// The larger float, or NaN if either is.
    Maximumf,
}

impl CombiningKind {
    /// Checks that elements of this type can be combined in this way.
    pub(super) fn verify_element(self, ir: &Ir, op: Op, element: Type) -> VerifyResult {
        let is_supported = match self {
            Self::Add | Self::Mul => element.is_scalar_number(),
            Self::Minnumf | Self::Maxnumf | Self::Minimumf | Self::Maximumf => element.is_float(),
            _ => element.is_integer_or_index(),
        };
        ensure!(
            is_supported,
            op,
            ir,
            "unsupported reduction type '{element}' for kind '{}'",
            self.keyword()
        );
        Ok(())
    }
}

/// What a contraction does along one of its dimensions.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attr_enum(dialect = "vector.iterator_type")]
pub enum IteratorType {
    /// The dimension is one of the result's.
    Parallel,
    /// The dimension is combined away.
    Reduction,
}

/// What `vector.print` writes after its value.
#[derive(AttrEnum, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[attr_enum(dialect = "vector.punctuation")]
#[non_exhaustive]
pub enum Punctuation {
    /// Nothing.
    NoPunctuation,
    /// A line break.
    #[default]
    Newline,
    /// A comma.
    Comma,
    /// An opening parenthesis.
    Open,
    /// A closing parenthesis.
    Close,
}

/// The number of bytes that an address is known to be a multiple of: a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alignment(pub i64);

impl AttrValue for Alignment {
    fn describe() -> String {
        format!("{} whose value is a positive power of two", i64::describe())
    }

    fn from_attr(attr: Attr) -> Option<Self> {
        i64::from_attr(attr).filter(|bytes| *bytes > 0 && bytes.count_ones() == 1).map(Self)
    }

    fn to_attr(&self) -> Attr {
        Attr::i64(self.0)
    }
}
