//! Answering a question about the size of a result from the operands of its op.
//!
//! ```text
//! dim (pad %t low[1] high[%h]), 0      becomes      dim %t, 0  +  1  +  %h
//! ```
//!
//! The op is then often dead, or free to move. An op of any dialect takes part through
//! [`ReifyShape`](crate::interfaces::ReifyShape).
//!
//! ```
//! use transform_dialects::{result_dims, tensor};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%t: tensor<?x4xf32>) -> index {
//!   %c0 = arith.constant 0 : index
//!   %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
//!   %size = tensor.dim %flat, %c0 : tensor<?xf32>
//!   return %size : index
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//!
//! let patterns = PatternSet::of(result_dims::ResolveResultDims);
//! apply_patterns_greedily(rw, module, &patterns, GreedyConfig::default());
//! assert!(!module.walk(rw).any(|op| op.is::<tensor::CollapseShape>(rw)));
//! # Ok::<(), Diagnostic>(())
//! ```

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::indexing::DEMOTE_SYMBOLS;
use crate::interfaces::{self, Quantity};
use crate::linalg::{Softmax, Structured};
use crate::{arith, memref, shapes, tensor};

/// Answers a `dim` of an op's result from that op's operands.
#[pattern_set(includes(&DEMOTE_SYMBOLS))]
pub struct ResolveResultDims;

/// The size of an input that is as long as `result` along `dim`. To ask an input, and not the init,
/// frees the init from users: it is often an empty tensor that was made from just those sizes.
fn size_of_input(ir: &Ir, result: Value, dim: usize) -> Option<Quantity> {
    let op = result.defining_op(ir)?;
    if let Some(softmax) = op.cast::<Softmax>(ir) {
        return Some(Quantity::Size(softmax.input(ir), dim));
    }
    let op = Structured::of(ir, op)?;
    let init = interfaces::destination_style::tied_init(ir, result)?.operand_index(ir);
    let (position, dim) = op.extent_source(op.indexing_maps()[init].results()[dim].as_dim()?)?;
    Some(Quantity::Size(op.operand(ir, position), dim))
}

/// The sizes that equal the one of `result`, back along the inputs of such ops.
fn sizes_of_inputs(ir: &Ir, result: Value, dim: usize) -> Vec<Quantity> {
    let earlier = |size: &Quantity| match *size {
        Quantity::Size(shaped, dim) if shaped.ty(ir).shape()?[dim] == DYNAMIC => {
            size_of_input(ir, shaped, dim)
        }
        _ => None,
    };
    // In a graph region the chain may be a cycle.
    let mut seen = FxHashSet::default();
    let chain = std::iter::successors(size_of_input(ir, result, dim), earlier);
    chain.take_while(|&size| seen.insert(size)).collect()
}

/// Replaces the `tensor.dim` ops in `block` that ask for `size` by `answer`.
fn answer_queries(rw: &mut Rewriter, block: Option<Block>, size: Quantity, answer: Quantity) {
    let Quantity::Size(shaped, dim) = size else { return };
    let asks = |query: &tensor::Dim| {
        query.block(rw) == block && query.index(rw).constant_int(rw) == Some(dim as i64)
    };
    let queries: Vec<_> = shaped.users(rw).filter_map(|user| user.cast(rw)).filter(asks).collect();
    for query in queries {
        rw.at(InsertPoint::Before(*query), |rw| {
            rw.set_location(query.location(rw));
            let value = shapes::reify_quantity(rw, answer);
            let value = arith::index_value(rw, value);
            rw.replace_op(query, &[value]);
        });
    }
}

/// The size of a result is what its op says.
#[pattern(on(tensor::Dim, memref::Dim), set = ResolveResultDims)]
fn resolve_dim(query: Op, rw: &mut Rewriter) -> Matched {
    let shaped = query.operand(rw, 0);
    let dim = query.operand(rw, 1).constant_int(rw).and_then(|dim| usize::try_from(dim).ok());
    let dim = dim.filter(|&dim| Some(dim) < shaped.ty(rw).rank());
    let dim = dim.ok_or("the dimension is not a constant that the source has")?;
    let size = match sizes_of_inputs(rw, shaped, dim).split_last() {
        Some((&first, on_the_way)) => {
            // A model asks for its batch size at each layer, and each would go the whole way again.
            let block = query.block(rw);
            on_the_way.iter().for_each(|&size| answer_queries(rw, block, size, first));
            shapes::reify_quantity(rw, first)
        }
        None => shapes::reify_size(rw, shaped, dim).ok_or("the op does not tell its sizes")?,
    };
    let size = arith::index_value(rw, size);
    rw.replace_op(query, &[size]);
    Ok(())
}

fn resolve_all(rw: &mut Rewriter, root: Op, has_to_converge: bool) -> VerifyResult {
    let patterns = PatternSet::of(ResolveResultDims);
    let outcome = apply_patterns_greedily(rw, root, &patterns, GreedyConfig::default());
    ensure!(
        outcome.converged || !has_to_converge,
        root,
        rw,
        "dim operation resolution hit pattern iteration limit"
    );
    Ok(())
}

/// Answers each `dim` of an op's result from that op's operands.
#[pass(name = "resolve-shaped-type-result-dims", title = "ResolveShapedTypeResultDimsPass")]
struct ResolveShaped {
    /// Fails if the patterns do not come to an end.
    #[option(default = true)]
    error_on_pattern_iteration_limit: bool,
}

/// The same as `resolve-shaped-type-result-dims`.
#[pass(
    name = "resolve-ranked-shaped-type-result-dims",
    title = "ResolveRankedShapeTypeResultDimsPass"
)]
struct ResolveRanked {
    /// Fails if the patterns do not come to an end.
    #[option(default = true)]
    error_on_pattern_iteration_limit: bool,
}

impl Pass for ResolveShaped {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        resolve_all(rw, root, self.error_on_pattern_iteration_limit)
    }
}

impl Pass for ResolveRanked {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        resolve_all(rw, root, self.error_on_pattern_iteration_limit)
    }
}
