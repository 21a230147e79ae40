//! One-shot bufferization: giving every tensor a buffer, and copying only where a write would clash.
//!
//! ```text
//! %b = fill(%a);  use(%a, %b)      becomes      %new = alloc;  fill(%new);  use(%a, %new)
//! %b = fill(%a);  use(%b)          becomes      fill(%a);  use(%a)
//! ```
//!
//! 1. The [`Analysis`] decides, for each tensor operand, whether its op may work on the operand's own
//!    buffer: *in place*. It may not if that overwrites what something still reads.
//! 2. Each other operand gets a copy, as a `bufferization.alloc_tensor`.
//! 3. Each op rewrites itself onto buffers, through a [`Bufferizer`].
//!
//! An op takes part by implementing [`Bufferizable`].
//!
//! ```
//! use transform_ir::prelude::*;
//! use transform_lowering::bufferize::{Options, one_shot_bufferize};
//!
//! let text = "func.func @f(%t: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
//!   %filled = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
//!   return %t, %filled : tensor<4xf32>, tensor<4xf32>
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let mut options = Options::default();
//! options.function_boundaries = true;
//!
//! let explanations = one_shot_bufferize(rw, module, &options)?;
//! assert!(explanations[0].message().starts_with("operand #1 of 'linalg.fill' gets a buffer of its own"));
//! assert!(!module.display(rw).to_string().contains("tensor"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod allocation;
mod analysis;
mod bufferizer;
mod copies;
mod empty;
mod interface;
mod ops;
mod options;
mod pass;
mod shared_outputs;
mod summary;

use transform_dialects::func;
use transform_ir::prelude::*;

pub use allocation::{AllocationOptions, bufferize_to_allocation, promote_tensor};
pub use analysis::Analysis;
pub use bufferizer::Bufferizer;
pub(crate) use bufferizer::has_layout_of;
pub use empty::{eliminate_empty_inputs, eliminate_empty_tensors, empty_to_alloc_tensor};
pub use interface::{Alias, Bufferizable, Context, Placement, Relation, Repetition, Usage};
pub use options::{CopyOp, Heuristic, Layout, MemorySpaces, Options};
pub use pass::report_copies;

use self::analysis::Annotations;
use self::bufferizer::Progress;
use self::summary::Summaries;
use crate::calls::CallGraph;

/// A part of the program that is analysed and rewritten by itself.
#[derive(Clone, Copy)]
struct Unit {
    root: Op,
    /// Whether the functions inside are units of their own.
    leaves_out_functions: bool,
}

impl Unit {
    fn holds(self, ir: &Ir, op: Op) -> bool {
        let is_other_unit = self.leaves_out_functions && op != self.root && op.is::<func::Func>(ir);
        !is_other_unit && !op.is_frozen(ir)
    }

    /// Its ops, each before those inside it.
    fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        let walk = self.root.walk_pruned(ir, move |op| self.holds(ir, op));
        walk.filter(move |&op| self.holds(ir, op))
    }
}

/// With function boundaries: each function, after those that it calls, and then the rest.
fn units(ir: &Ir, root: Op, options: &Options) -> Vec<Unit> {
    let leaves_out_functions = options.function_boundaries;
    let mut roots = Vec::new();
    if options.function_boundaries {
        let mut has_calls = false;
        for op in root.walk(ir) {
            has_calls |= op.name(ir).implements::<dyn CallLike>();
            roots.extend(op.is::<func::Func>(ir).then_some(op));
        }
        let is_declaration =
            |op: &Op| op.cast::<func::Func>(ir).is_some_and(|it| it.is_declaration(ir));
        roots.sort_by_key(|function| !is_declaration(function));
        if has_calls {
            roots.retain(is_declaration);
            roots.extend(CallGraph::of(ir, root).callees_first(ir));
        }
        roots.retain(|&function| function != root && function.is::<func::Func>(ir));
    }
    roots.push(root);
    roots.into_iter().map(|root| Unit { root, leaves_out_functions }).collect()
}

/// Analyses each unit of `root` in turn, and calls `finish` on the outcome.
fn analyse_each<T>(
    ir: &Ir,
    root: Op,
    options: &Options,
    mut finish: impl FnMut(&Analysis) -> Result<T, Refusal>,
) -> Result<Vec<T>, Refusal> {
    let mut summaries = Summaries::default();
    let mut outcomes = Vec::new();
    for unit in units(ir, root, options) {
        let analysis = Analysis::run(Context::new(ir, options, &summaries), unit)?;
        outcomes.push(finish(&analysis)?);
        let summary = unit.root.cast::<func::Func>(ir).map(|function| analysis.summarize(function));
        drop(analysis);
        summaries.extend(summary.map(|summary| (unit.root, summary)));
    }
    Ok(outcomes)
}

/// Bufferizes the ops inside `root`. Returns a remark for each buffer that a conflict made necessary,
/// whose notes point at the read, the write and the definition.
///
/// # Errors
/// If an op cannot be bufferized as the options ask. Nothing has changed then.
pub fn one_shot_bufferize(
    rw: &mut Rewriter,
    root: Op,
    options: &Options,
) -> Result<Vec<Diagnostic>, Refusal> {
    if options.function_boundaries {
        require!(root.has_trait(rw, Trait::SymbolTable), "expected module target");
        ops::check_function_values(rw, root)?;
    }
    let mut explanations = Vec::new();
    if options.analysis_only {
        let mut annotations = Annotations::default();
        analyse_each(rw, root, options, |analysis| {
            explanations.extend(analysis.explain());
            analysis.annotate(&mut annotations);
            copies::plan(analysis)
        })?;
        annotations.apply(rw);
        return Ok(explanations);
    }
    rw.try_or_rollback(|rw| {
        shared_outputs::redirect_foreign_reads(rw, root);
        let plans = analyse_each(rw, root, options, |analysis| {
            explanations.extend(analysis.explain());
            copies::plan(analysis)
        })?;
        let mut progress = Progress::default();
        progress.root = Some(root);
        for copy in plans.into_iter().flatten() {
            copy.insert(rw, &mut progress)?;
        }
        for unit in units(rw, root, options) {
            bufferizer::rewrite(rw, unit, options, &mut progress)?;
        }
        Ok(explanations)
    })
}
