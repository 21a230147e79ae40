//! Rewrite patterns: how they are declared, gathered into sets, tried and watched.

mod declared;
mod hook;
mod index;
mod named_set;
mod set;
mod watch;

pub(crate) use declared::Rooted;
pub use declared::{DeclaredPattern, Matched, PatternDef};
pub(crate) use index::{PatternIndex, Reach};
pub use named_set::{NamedSet, PatternSetDef};
pub use set::{AllCanonicalizations, Pattern, PatternSet, Patterns, canonicalizations_of};
pub(crate) use watch::PatternWatch;
pub use watch::{PatternAttempt, PatternReports};

/// What the expansions of `#[pattern]` and `#[pattern_set]` refer to. It may change in any release.
#[doc(hidden)]
pub mod pattern_expansion {
    pub use std::any::Any;

    pub use inventory;

    pub use super::declared::{Body, Registration, Root, options};
    pub use super::named_set::{Members, Membership, SetRegistration};
    pub use super::*;
    pub use crate::def::{OpClass, OpNames};
    pub use crate::{OpName, Rewriter};
}
