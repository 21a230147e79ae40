//! The descriptors of conversions to the LLVM dialect, which are checked here and run in the fallback.

use transform_runtime::prelude::*;

use crate::transform::rewriting::conversion::ApplyConversionPatterns;
use crate::{ConversionPatterns, TypeConverterBuilder};

/// The dialects for which MLIR has a conversion to LLVM. This tool need not know their ops.
const CONVERTIBLE: &[&str] = &[
    "amx", "arith", "cf", "complex", "func", "index", "math", "memref", "mpi", "nvvm", "omp",
    "ptr", "test", "ub", "vector", "xevm",
];

/// The patterns that take one dialect to the LLVM dialect.
///
/// ```mlir
/// transform.apply_conversion_patterns.dialect_to_llvm "arith"
/// ```
#[transform_op(
    name = "apply_conversion_patterns.dialect_to_llvm",
    describes = ConversionPatterns,
    upstream_only,
    format = "$dialect_name attr-dict"
)]
pub struct DialectToLlvm {
    /// The dialect.
    #[attr]
    dialect_name: Name,
}

/// Checks that the conversion around `descriptor` names no other type converter than LLVM's.
pub(crate) fn verify_llvm_converter(ir: &Ir, descriptor: Op) -> VerifyResult {
    let conversion = descriptor
        .parent_op(ir)
        .filter(|parent| parent.name(ir) == ApplyConversionPatterns::op_name());
    let converter = conversion.and_then(|parent| parent.regions(ir).nth(1)?.ops(ir).next());
    let is_for_llvm = converter.is_none_or(|op| op.name(ir) == LlvmTypeConverter::op_name());
    ensure!(is_for_llvm, descriptor, ir, "expected LLVMTypeConverter");
    Ok(())
}

impl Verify for DialectToLlvm {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_llvm_converter(ir, self.op())?;
        let name = self.dialect_name;
        if CONVERTIBLE.contains(&name.as_str()) {
            return Ok(());
        }
        ensure!(
            OpName::is_known_dialect(&name),
            self,
            ir,
            "unknown dialect or dialect not loaded: {name}"
        );
        let problem =
            "dialect does not implement ConvertToLLVMPatternInterface or extension was not loaded";
        Err(self.error(ir, format_args!("{problem}: {name}")))
    }
}

/// The type converter for conversions to the LLVM dialect.
#[transform_op(
    name = "apply_conversion_patterns.memref.memref_to_llvm_type_converter",
    describes = TypeConverterBuilder,
    upstream_only,
    format = "attr-dict"
)]
pub struct LlvmTypeConverter {
    /// Allocates with `aligned_alloc` instead of `malloc`.
    #[attr(default = Bool(false), optional)]
    use_aligned_alloc: Bool,
    /// The width of `index`.
    #[attr(default = 64, optional)]
    index_bitwidth: i64,
    /// Allocates through MLIR's replaceable functions instead of the C library's.
    #[attr(default = Bool(false), optional)]
    use_generic_functions: Bool,
    /// Passes memrefs as plain pointers.
    #[attr(default = Bool(false), optional)]
    use_bare_ptr_call_conv: Bool,
    /// An LLVM data layout string.
    #[attr]
    data_layout: Option<Name>,
}
