//! The pass that inlines every call that it can.
//!
//! Functions are taken callees first, so that what is copied is already simplified and has no calls
//! left to inline. Simplifying a caller can turn an indirect call into a direct one, so each caller
//! takes a few rounds.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::{CallGraph, callee, inline_call};

/// Replaces calls with the bodies of their callees, and erases private functions that are left unused.
#[pass(name = "inline")]
struct Inliner {
    /// The passes that simplify each function before and after calls are inlined into it.
    #[option(default = "canonicalize")]
    default_pipeline: String,
    /// Pipelines for particular kinds of function, each written as in 'func.func(cse)'.
    op_pipelines: Vec<String>,
    /// The most rounds of inlining and simplifying for one function.
    #[option(default = 4)]
    max_iterations: u32,
    /// Leaves a call if its callee has more than this many ops for each hundred of the caller.
    inlining_threshold: Option<u64>,
}

impl Inliner {
    fn pipeline_for(&self, name: OpName) -> Result<Pipeline, Refusal> {
        let own = self.op_pipelines.iter().find_map(|text| {
            text.trim().strip_prefix(name.as_str())?.strip_prefix('(')?.strip_suffix(')')
        });
        let text = format!("{name}({})", own.unwrap_or(&self.default_pipeline));
        Pipeline::parse(&text).map_err(|error| refusal!("{error}"))
    }

    fn is_worth_it(&self, ir: &Ir, caller: Op, callee: Op) -> bool {
        let size = |function: Op| function.walk(ir).count() as u64 - 1;
        self.inlining_threshold.is_none_or(|percent| size(callee) * 100 / size(caller) <= percent)
    }

    /// Inlines the calls now in `caller` whose callees are `finished`. Returns whether there were any.
    fn inline_calls(&self, rw: &mut Rewriter, caller: Op, finished: &FxHashSet<Op>) -> bool {
        let is_wanted = |&call: &Op| {
            let function = callee(rw, call).filter(|function| finished.contains(function));
            function.is_some_and(|it| !calls_itself(rw, it) && self.is_worth_it(rw, caller, it))
        };
        let calls: Vec<Op> = caller.walk(rw).filter(is_wanted).collect();
        // Going backwards, cutting a block in two never moves the same ops twice.
        calls.into_iter().rev().filter(|&call| inline_call(rw, call).is_ok()).count() > 0
    }
}

fn calls_itself(ir: &Ir, function: Op) -> bool {
    function.walk(ir).any(|op| callee(ir, op) == Some(function))
}

/// Erases the private functions that nothing outside them calls or names.
fn erase_unused(rw: &mut Rewriter, root: Op) {
    let graph = CallGraph::of(rw, root);
    for function in graph.callees_first(rw).into_iter().rev() {
        let is_gone = |call: &Op| call.is_erased(rw) || function.is_ancestor_of(rw, *call);
        if graph.knows_all_callers(function) && graph.callers(function).iter().all(is_gone) {
            rw.erase_op(function);
        }
    }
}

impl Pass for Inliner {
    fn run(&self, root: Op, rw: &mut Rewriter, cx: &mut PassContext) -> VerifyResult {
        ensure!(
            root.has_trait(rw, Trait::SymbolTable),
            root,
            rw,
            "was scheduled to run under the inliner, but does not define a symbol table"
        );
        let mut finished = FxHashSet::default();
        for function in CallGraph::of(rw, root).callees_first(rw) {
            let pipeline = self.pipeline_for(function.name(rw))?;
            pipeline.run(function, rw, cx)?;
            for _ in 0..self.max_iterations {
                if !self.inline_calls(rw, function, &finished) {
                    break;
                }
                pipeline.run(function, rw, cx)?;
            }
            finished.insert(function);
        }
        erase_unused(rw, root);
        Ok(())
    }
}
