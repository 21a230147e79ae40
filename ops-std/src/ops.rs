//! The ops that run natively, for Rust code that builds a script with
//! [`build_script`](crate::build_script).

pub use crate::annotate::*;
pub use crate::apply_pass::*;
pub use crate::control::Yield;
pub use crate::control::alternatives::*;
pub use crate::control::foreach::*;
pub use crate::control::include::*;
pub use crate::control::matching::*;
pub use crate::control::named_sequence::*;
pub use crate::control::sequence::*;
pub use crate::debug::*;
pub use crate::handles::*;
pub use crate::navigation::*;
pub use crate::params::*;
pub use crate::pdl::*;
pub use crate::rewriting::cleanups::*;
pub use crate::rewriting::conversion::ApplyConversionPatterns;
pub use crate::rewriting::llvm::*;
pub use crate::rewriting::patterns::{ApplyPatterns, Canonicalization};
pub use crate::rewriting::scf::*;
pub use crate::select::*;

/// The ops on loops.
pub mod loops {
    pub use crate::loops::ForLoopCanonicalization;
    pub use crate::loops::lower::*;
    pub use crate::loops::restructure::*;
}

/// The ops that match, tile and fuse structured ops.
pub mod structured {
    pub use crate::match_structured::body::*;
    pub use crate::match_structured::loops::*;
    pub use crate::match_structured::operands::*;
    pub use crate::match_structured::{MatchStructured, MatchStructuredYield};
    pub use crate::structured::TilingCanonicalization;
    pub use crate::structured::fuse::*;
    pub use crate::structured::rewrite::*;
    pub use crate::structured::split::*;
    pub use crate::structured::tile::*;
}

/// The ops that leave a choice to a tuner.
pub mod tune {
    pub use crate::tune::*;
}
