//! Transforms of the `func` dialect.

use transform_runtime::prelude::*;

use crate::{ConversionPatterns, TypeConverterBuilder};

descriptors! {
    ConversionPatterns:
    /// Converts functions, calls and returns to the `llvm` dialect.
    FuncToLlvm = "apply_conversion_patterns.func.func_to_llvm";
}

/// Inserts a call that takes some payload values and stands in for others, with casts where the
/// types differ.
#[transform_op(
    name = "func.cast_and_call",
    upstream_only,
    payload = modifies,
    traits(NoTerminator, SingleBlock, GraphRegions),
    format = "($function_name^)? ($function^)? ( `(` $inputs^ `)` )? ( `->` $outputs^ )? \
              (`after` $insert_after^):(`before`)? $insertion_point ($conversions^)? attr-dict \
              `:` functional-type(operands, results)"
)]
struct CastAndCall {
    #[reads]
    insertion_point: OpHandle,
    #[attr]
    insert_after: bool,
    #[reads]
    inputs: Option<ValueHandle>,
    #[reads]
    outputs: Option<ValueHandle>,
    #[attr]
    function_name: Option<SymbolPath>,
    #[reads]
    function: Option<OpHandle>,
    #[region]
    conversions: Region,
    #[produces]
    result: OpHandle,
}

impl Verify for CastAndCall {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        if let Some(other) =
            self.conversions.ops(ir).find(|&op| !describes::<dyn TypeConverterBuilder>(ir, op))
        {
            let error = self
                .error(ir, "expected children ops to implement TypeConverterBuilderOpInterface");
            return Err(error.with_note(other.location(ir), "op without interface"));
        }
        match (self.function.is_some(), self.function_name.is_some()) {
            (false, false) => Err(self.error(ir, "expected a function handle or name to call")),
            (true, true) => Err(self.error(ir, "function handle and name are mutually exclusive")),
            _ => Ok(()),
        }
    }
}

/// Merges the parameters of a function to which its only call passes the same value.
#[transform_op(
    name = "func.deduplicate_func_args",
    upstream_only,
    payload = modifies,
    format = "$function_name `at` $module attr-dict `:` functional-type(operands, results)"
)]
struct DeduplicateFuncArgs {
    #[consumes]
    module: OpHandle,
    #[attr]
    function_name: SymbolPath,
    #[produces]
    transformed_module: OpHandle,
    #[produces]
    transformed_function: OpHandle,
}

/// Reorders the parameters and results of a function, and on request those of its calls.
#[transform_op(
    name = "func.replace_func_signature",
    upstream_only,
    payload = modifies,
    format = "$function_name `args_interchange` `=` $args_interchange `results_interchange` `=` \
              $results_interchange `at` $module attr-dict `:` functional-type(operands, results)"
)]
struct ReplaceFuncSignature {
    #[consumes]
    module: OpHandle,
    #[attr]
    function_name: SymbolPath,
    #[attr]
    args_interchange: DenseI32,
    #[attr]
    results_interchange: DenseI32,
    #[attr]
    adjust_func_calls: bool,
    #[produces]
    transformed_module: OpHandle,
    #[produces]
    transformed_function: OpHandle,
}

need_llvm_converter!(FuncToLlvm);
