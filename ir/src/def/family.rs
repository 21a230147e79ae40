//! Ops that share a declaration.

use super::{OpClass, OpName};

/// A view that stands for any op of a family, which `#[op]` declares with `#[members(..)]`. Only
/// the macro may implement it.
///
/// ```
/// use transform_ir::prelude::*;
///
/// /// Moves the bits of an integer.
/// #[op(format = "$input attr-dict `:` type($input)", same_type(input, result))]
/// #[members(Left(name = "bits.left"), Right(name = "bits.right"))]
/// struct Shift {
///     #[operand]
///     input: AnyInteger,
///     #[result]
///     result: AnyInteger,
/// }
///
/// assert_eq!(Shift::MEMBERS, [Left::op_name(), Right::op_name()]);
/// assert!(!Shift::has_member(Module::op_name()));
/// ```
pub trait OpFamily: OpClass + Copy {
    /// The members, in the order of the declaration.
    const MEMBERS: &'static [OpName];

    /// Whether `name` is one of the members.
    #[inline]
    fn has_member(name: OpName) -> bool {
        Self::MEMBERS.get(name.def().position_in_family) == Some(&name)
    }

    /// Where `member` stands among the members.
    ///
    /// # Panics
    /// If it is none of them.
    #[inline]
    fn position(member: OpName) -> usize {
        assert!(Self::has_member(member), "'{member}' is not of the family {}", Self::DESCRIPTION);
        member.def().position_in_family
    }
}
