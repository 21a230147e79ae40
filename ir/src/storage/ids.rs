//! The 32-bit ids.

use std::fmt;
use std::num::NonZeroU32;

#[inline]
pub(super) fn narrow(index: usize) -> u32 {
    let limit = "one IR can make at most 2^32 - 1 objects of each kind, undone ones included";
    u32::try_from(index).expect(limit)
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) fn from_index(index: usize) -> Self {
                $name(NonZeroU32::new(narrow(index + 1)).unwrap_or(NonZeroU32::MIN))
            }

            /// A number that no other id of this kind ever has. Later ids have larger ones.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

ids! {
    /// An operation. The id never names another op; using it after the op is erased panics,
    /// which the interpreter reports as a failure of the running step.
    Op,
    /// A list of ops with arguments.
    Block,
    /// A list of blocks that belongs to an op.
    Region,
    /// An SSA value: an op's result or a block's argument.
    Value,
    /// One operand slot of an op.
    Use,
}
