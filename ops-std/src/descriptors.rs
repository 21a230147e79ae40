//! Shorthands for descriptor ops that only the fallback runs.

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
                crate::targets::llvm::verify_llvm_converter(ir, self.op())
            }
        }
    )*};
}
