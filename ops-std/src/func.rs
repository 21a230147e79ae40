//! Transforms of the `func` dialect.

use transform_dialects::calls::{self, Crossing};
use transform_dialects::func::{Call, Func};
use transform_runtime::prelude::*;

use crate::transform::rewriting::descriptors;
use crate::{ConversionPatterns, TypeConverterBuilder};

/// Converts functions, calls and returns to the `llvm` dialect.
#[transform_op(name = "apply_conversion_patterns.func.func_to_llvm", upstream_only, describes = ConversionPatterns)]
struct FuncToLlvm;

/// Inserts a call that takes some payload values and stands in for others, with casts where the
/// types differ.
///
/// That the function computes the outputs is believed, and no op is erased. Fails silenceably if the numbers
/// of values do not fit the function, if no conversion bridges two types, or if a value would be used before
/// it is defined.
#[transform_op(
    name = "func.cast_and_call",
    payload = modifies,
    traits(NoTerminator, SingleBlock, GraphRegions),
    format = "($function_name^)? ($function^)? ( `(` $inputs^ `)` )? ( `->` $outputs^ )? \
              (`after` $insert_after^):(`before`)? $insertion_point ($conversions^)? attr-dict \
              `:` functional-type(operands, results)"
)]
pub struct CastAndCall {
    /// The one op beside which the call goes.
    #[reads]
    insertion_point: OpHandle,
    /// Puts the call after that op, and not before.
    #[attr]
    insert_after: bool,
    /// What the call takes.
    #[reads]
    inputs: Option<ValueHandle>,
    /// What its results stand in for.
    #[reads]
    outputs: Option<ValueHandle>,
    /// The name of the function.
    #[attr]
    function_name: Option<SymbolPath>,
    /// The function, if it is not given by name.
    #[reads]
    function: Option<OpHandle>,
    /// The `transform.type_conversion.*` ops that make the casts.
    #[region]
    conversions: Region,
    /// The call.
    #[produces]
    result: OpHandle<Call>,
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

impl CastAndCall {
    fn callee(&self, ir: &Ir, anchor: Op) -> Outcome<Func> {
        let found = match (&self.function_name, &self.function) {
            (Some(name), _) => {
                let name = name.to_attr();
                ir.resolve_symbol(anchor, name)
                    .ok_or_else(|| definite!("unresolved symbol {name}"))?
            }
            (_, function) => match function.as_deref() {
                Some(&[only]) => only,
                _ => return Err(definite!("requires a single function to call")),
            },
        };
        found.cast(ir).ok_or_else(|| definite!("invalid non-function callee"))
    }
}

impl Apply for CastAndCall {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Call>> {
        let &[anchor] = &self.insertion_point[..] else {
            return Err(silenceable!("Only one op can be specified as an insertion point"));
        };
        require!(anchor.block(rw).is_some(), "the insertion point is in no block");
        let function = self.callee(rw, anchor)?;
        let builders = descriptors::<dyn TypeConverterBuilder>(rw, self.conversions)?;
        let converters: Vec<_> = builders.iter().map(|(_, builder)| builder.build()).collect();
        let convert = |rw: &mut Rewriter, crossing, value, ty| {
            converters.iter().rev().find_map(|converter| match crossing {
                Crossing::Argument => converter.materialize_source(rw, value, ty),
                Crossing::Result => converter.materialize_target(rw, value, ty),
            })
        };
        let point = if self.insert_after {
            InsertPoint::After(anchor)
        } else {
            InsertPoint::Before(anchor)
        };
        let values = [&self.inputs, &self.outputs].map(|handle| handle.as_deref().unwrap_or(&[]));
        Ok(vec![calls::cast_and_call(rw, function, point, values, convert)?])
    }
}

/// The one op of `module`, and its function called `name`. `absent` words the failure to find that.
fn find_function(
    ir: &Ir,
    module: &OpHandle,
    name: &SymbolPath,
    absent: &str,
) -> Outcome<(Op, Func)> {
    let &[module] = &module[..] else {
        return Err(definite!("requires a single module to operate on"));
    };
    let name = name.to_attr();
    let function =
        module.has_trait(ir, Trait::SymbolTable).then(|| ir.resolve_symbol(module, name));
    let function = function.flatten().and_then(|op| op.cast(ir));
    Ok((module, function.ok_or_else(|| silenceable!("function with name '{name}' {absent}"))?))
}

/// Merges the parameters of a function to which its only call passes the same value.
///
/// Fails silenceably if the function has not exactly one call, or if that passes no value twice.
#[transform_op(
    name = "func.deduplicate_func_args",
    payload = modifies,
    format = "$function_name `at` $module attr-dict `:` functional-type(operands, results)"
)]
pub struct DeduplicateFuncArgs {
    /// The op whose symbol table has the function.
    #[consumes]
    module: OpHandle,
    /// The name of the function.
    #[attr]
    function_name: SymbolPath,
    /// The same op.
    #[produces]
    transformed_module: OpHandle,
    /// The function.
    #[produces]
    transformed_function: OpHandle<Func>,
}

impl Apply for DeduplicateFuncArgs {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Func>)> {
        let (module, function) =
            find_function(rw, &self.module, &self.function_name, "is not found")?;
        let name = function.sym_name(rw);
        calls::merge_arguments(rw, function).map_err(|reason| {
            reason.context(format_args!(
                "failed to deduplicate function arguments of function {name}"
            ))
        })?;
        Ok((vec![module], vec![function]))
    }
}

/// Reorders the parameters and results of a function, and on request those of its calls.
///
/// Fails silenceably if a list is no permutation, or if the function has calls that would be left behind.
#[transform_op(
    name = "func.replace_func_signature",
    payload = modifies,
    format = "$function_name `args_interchange` `=` $args_interchange `results_interchange` `=` \
              $results_interchange `at` $module attr-dict `:` functional-type(operands, results)"
)]
pub struct ReplaceFuncSignature {
    /// The op whose symbol table has the function.
    #[consumes]
    module: OpHandle,
    /// The name of the function.
    #[attr]
    function_name: SymbolPath,
    /// For each new argument, the position that it had.
    #[attr]
    args_interchange: DenseI32,
    /// For each new result, the position that it had.
    #[attr]
    results_interchange: DenseI32,
    /// Changes the calls too.
    #[attr]
    adjust_func_calls: bool,
    /// The same op.
    #[produces]
    transformed_module: OpHandle,
    /// The function.
    #[produces]
    transformed_function: OpHandle<Func>,
}

/// Checks that the `interchange` of the `kind` given is a permutation of the function's `count` values.
fn check_interchange(
    name: Attr,
    [kind, noun]: [&str; 2],
    interchange: &[i32],
    count: usize,
) -> Outcome<Vec<usize>> {
    let given = interchange.len();
    require!(
        given == count,
        "function with name '{name}' has {count} {noun}, but {given} {kind} interchange were given"
    );
    let mut order = Vec::new();
    let mut is_taken = vec![false; count];
    for &index in interchange {
        let Some(position) = usize::try_from(index).ok().filter(|&position| position < count)
        else {
            return Err(silenceable!(
                "{kind} interchange index {index} is out of bounds for function with name '{name}' \
                 with {count} {noun}"
            ));
        };
        require!(!is_taken[position], "{kind} interchange must be unique");
        is_taken[position] = true;
        order.push(position);
    }
    Ok(order)
}

impl Apply for ReplaceFuncSignature {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Func>)> {
        let (module, function) = find_function(rw, &self.module, &self.function_name, "not found")?;
        let name = self.function_name.to_attr();
        let (arguments, results) = function.signature(rw);
        let arguments =
            check_interchange(name, ["args", "arguments"], self.args_interchange, arguments.len())?;
        let results = check_interchange(
            name,
            ["results", "results"],
            self.results_interchange,
            results.len(),
        )?;
        let changes = !(arguments.is_sorted() && results.is_sorted());
        require!(
            self.adjust_func_calls || !changes || calls::calls_of(rw, function)?.is_empty(),
            "the calls of '{name}' would no longer fit it; add {{adjust_func_calls}}"
        );
        calls::reorder_signature(rw, function, &arguments, &results)?;
        Ok((vec![module], vec![function]))
    }
}

impl Verify for FuncToLlvm {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        crate::targets::llvm::verify_llvm_converter(ir, self.op())
    }
}
