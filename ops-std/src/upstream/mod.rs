//! The transform ops of MLIR 22 that have no native implementation.
//!
//! Declaring them lets any script be read, printed, verified and checked for use after consumption.
//! Running one takes the fallback.

/// Declares descriptor ops that have no fields.
macro_rules! descriptors {
    ($described:ident: $($(#[doc = $doc:literal])* $op:ident = $name:literal;)*) => {$(
        $(#[doc = $doc])*
        #[transform_op(name = $name, upstream_only, describes = $described)]
        struct $op;
    )*};
}

mod affine;
mod bufferization;
mod constraints;
mod cpu;
mod dlti;
mod func;
mod gpu;
mod linalg;
mod linalg_layout;
mod linalg_vector;
mod memref;
mod nvgpu;
mod scf;
mod sparse_tensor;
mod tensor;
mod vector;
mod xegpu;
