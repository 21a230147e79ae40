//! Rewrite patterns: how they are declared, gathered into sets, tried and watched.

mod declared;
mod index;
mod named_set;
mod set;
mod watch;

pub(crate) use declared::{Body, Options, Rooted};
pub use declared::{DeclaredPattern, Matched, PatternDef};
pub(crate) use index::{PatternIndex, Reach};
pub use named_set::{NamedSet, PatternSetDef};
pub use set::{AllCanonicalizations, Pattern, PatternSet, Patterns, canonicalizations_of};
pub(crate) use watch::PatternWatch;
pub use watch::{PatternAttempt, PatternReports};

/// What the expansions of `#[pattern]` and `#[pattern_set]` refer to. It may change in any release.
#[doc(hidden)]
pub mod pattern_expansion {
    pub use std::rc::Rc;

    pub use inventory;

    pub use super::declared::{Body, Registration, Root, options};
    pub use super::named_set::{Members, Membership, SetRegistration};
    pub use super::*;
    pub use crate::conversion::{
        ConversionPatternSet, ConversionPatterns, ConversionSet, ConversionTarget, Field, Operands,
        TypeConverter,
    };
    pub use crate::def::{OpClass, OpNames};
    pub use crate::{OpName, Rewriter};

    /// Calls the `target` of a set, and gives a closure there the types of its parameters.
    pub fn add_rules(
        target: &mut ConversionTarget,
        converter: &Rc<TypeConverter>,
        rules: impl FnOnce(&mut ConversionTarget, &Rc<TypeConverter>),
    ) {
        rules(target, converter);
    }
}
