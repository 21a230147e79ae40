//! The ops that run natively, for Rust code that builds a script with
//! [`build_script`](crate::build_script).

pub use crate::bufferization::*;
pub use crate::scf::conversion::*;
pub use crate::targets::llvm::*;
pub use crate::transform::annotate::*;
pub use crate::transform::apply_pass::*;
pub use crate::transform::control::Yield;
pub use crate::transform::control::alternatives::*;
pub use crate::transform::control::foreach::*;
pub use crate::transform::control::include::*;
pub use crate::transform::control::matching::*;
pub use crate::transform::control::named_sequence::*;
pub use crate::transform::control::sequence::*;
pub use crate::transform::debug::*;
pub use crate::transform::handles::*;
pub use crate::transform::navigation::*;
pub use crate::transform::params::*;
pub use crate::transform::pdl::*;
pub use crate::transform::rewriting::cleanups::*;
pub use crate::transform::rewriting::conversion::ApplyConversionPatterns;
pub use crate::transform::rewriting::patterns::{ApplyPatterns, Canonicalization};
pub use crate::transform::rewriting::structural::*;
pub use crate::transform::select::*;

/// The ops that simplify affine index arithmetic.
pub mod affine {
    pub use crate::affine::*;
}

/// The ops that read target descriptions.
pub mod dlti {
    pub use crate::dlti::*;
}

/// The ops on functions and calls.
pub mod func {
    pub use crate::func::*;
}

/// The ops on buffers.
pub mod memref {
    pub use crate::memref::*;
}

/// The ops on tensors.
pub mod tensor {
    pub use crate::tensor::*;
}

/// The ops on loops.
pub mod loops {
    pub use crate::scf::lower::*;
    pub use crate::scf::patterns::ForLoopCanonicalization;
    pub use crate::scf::pipeline::*;
    pub use crate::scf::restructure::*;
}

/// The ops that match, tile and fuse structured ops.
pub mod structured {
    pub use crate::linalg::bufferize::*;
    pub use crate::linalg::continuous::ContinuousTileSizes;
    pub use crate::linalg::convolution::*;
    pub use crate::linalg::copy::*;
    pub use crate::linalg::forms::*;
    pub use crate::linalg::fuse::*;
    pub use crate::linalg::matchers::body::*;
    pub use crate::linalg::matchers::loops::*;
    pub use crate::linalg::matchers::operands::*;
    pub use crate::linalg::matchers::{MatchStructured, MatchStructuredYield};
    pub use crate::linalg::pack::*;
    pub use crate::linalg::pad::*;
    pub use crate::linalg::patterns::*;
    pub use crate::linalg::promote::*;
    pub use crate::linalg::reduction::*;
    pub use crate::linalg::rewrite::*;
    pub use crate::linalg::split::*;
    pub use crate::linalg::tile::*;
    pub use crate::linalg::vectorize::*;
    pub use crate::vector::hoist::*;
}

/// The pattern sets for vector ops.
pub mod vector {
    pub use crate::vector::lower::*;
    pub use crate::vector::simplify::*;
    pub use crate::vector::transfer::*;
}

/// The ops that leave a choice to a tuner.
pub mod tune {
    pub use crate::transform::tune::*;
}
