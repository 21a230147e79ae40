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

/// Makes descriptors of conversion patterns refuse any type converter but LLVM's.
macro_rules! need_llvm_converter {
    ($($op:ident),*) => {$(
        impl Verify for $op {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                crate::rewriting::llvm::verify_llvm_converter(ir, self.op())
            }
        }
    )*};
}

mod affine;
mod bufferization;
pub(crate) mod constraints;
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
