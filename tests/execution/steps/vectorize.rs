//! Steps that vectorize, and that hoist vector ops.

use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::Quantity;
use transform_dialects::linalg::{self, Structured};
use transform_dialects::tensor;
use transform_ir::prelude::*;

use super::{Step, Targets};
use crate::write::list;

/// No hidden size of a structured op's operand may exceed this, in a kernel that these steps work on.
pub const LONGEST_LOOP: i64 = 9;

/// The same for the result of a pad, and so for any other tensor.
const LONGEST_PADDED: i64 = LONGEST_LOOP + 6;

/// More lanes than this take the evaluator too long.
const MAX_LANES: i64 = 6000;

/// The lengths that the vector sizes of `op` have to cover, and the most that a hidden one can be.
fn lengths(ir: &Ir, op: Op) -> Option<(Vec<Quantity>, i64)> {
    let all = |shaped: Value| {
        Vec::from_iter(
            (0..shaped.ty(ir).rank().unwrap_or(0)).map(|dim| Quantity::Size(shaped, dim)),
        )
    };
    if let Some(op) = Structured::of(ir, op) {
        let length = |dim| {
            let (position, dim) = op.extent_source(dim)?;
            Some(Quantity::Size(op.operand(ir, position), dim))
        };
        let longest = if op.is::<linalg::Fill>(ir) { LONGEST_PADDED } else { LONGEST_LOOP };
        return Some(((0..op.num_loops()).map(length).collect::<Option<_>>()?, longest));
    }
    match op {
        _ if op.is::<tensor::Pad>(ir) => Some((all(op.result(ir, 0)), LONGEST_PADDED)),
        _ if op.is::<tensor::InsertSlice>(ir) => Some((all(op.operand(ir, 0)), LONGEST_PADDED)),
        _ if op.is::<linalg::Pack>(ir) => Some((all(op.result(ir, 0)), LONGEST_LOOP)),
        _ if op.is::<linalg::Unpack>(ir) => Some((all(op.operand(ir, 0)), LONGEST_LOOP)),
        _ => None,
    }
}

/// Some of `names`, as an attribute dictionary.
fn some_flags(t: &mut Targets, names: &[(&str, usize)]) -> String {
    let chosen = names.iter().filter(|&&(_, percent)| t.random.percent(percent));
    format!("{{{}}}", list(chosen.map(|&(name, _)| name)))
}

const FLAGS: &[(&str, usize)] = &[("vectorize_nd_extract", 90), ("create_named_contraction", 50)];

/// Makes `%target` name an op that has vector sizes. Most often it is no insertion, of which tiling
/// makes many.
fn choose_vectorizable(t: &mut Targets) -> Option<(Vec<Quantity>, i64)> {
    let ir = t.ir;
    let is_insertion = |op: Op| op.is::<tensor::InsertSlice>(ir);
    let has_others = t.ops().into_iter().any(|op| lengths(ir, op).is_some() && !is_insertion(op));
    let takes_insertions = !has_others || t.random.percent(30);
    let suits = |op| lengths(ir, op).is_some() && (takes_insertions || !is_insertion(op));
    lengths(ir, t.choose_consumer(suits)?)
}

pub const VECTORIZE: Step = Step::new("vectorize", |t| {
    choose_vectorizable(t)?;
    Some(format!("transform.structured.vectorize %target {} : !op", some_flags(t, FLAGS)))
});

/// Vectorizes with sizes that are large enough, of which one or two may be scalable.
fn with_sizes(t: &mut Targets, is_scalable: bool) -> Option<String> {
    let (lengths, longest) = choose_vectorizable(t)?;
    let mut sizes = Vec::new();
    for length in lengths {
        let stated = length.constant_int(t.ir);
        let least = stated
            .unwrap_or_else(|| bounds::upper_bound(t.ir, length).unwrap_or(longest).min(longest));
        sizes.push(least.max(1) + t.random.pick(&[0, 0, 0, 1, 3]));
    }
    if sizes.is_empty() || sizes.iter().product::<i64>() > MAX_LANES {
        return None;
    }
    let mut sizes = Vec::from_iter(sizes.iter().map(i64::to_string));
    if is_scalable {
        let end = sizes.len() - usize::from(sizes.len() > 1 && t.random.percent(30));
        let count = if end > 1 && t.random.percent(20) { 2 } else { 1 };
        sizes[end - count..end].iter_mut().for_each(|size| *size = format!("[{size}]"));
    }
    let flags = some_flags(t, FLAGS);
    Some(format!(
        "transform.structured.vectorize %target vector_sizes [{}] {flags} : !op",
        list(sizes)
    ))
}

pub const VECTORIZE_MASKED: Step = Step::new("vectorize with sizes", |t| with_sizes(t, false));

pub const VECTORIZE_SCALABLE: Step = Step::new("vectorize scalable", |t| with_sizes(t, true));

/// A step that applies a structured transform op to all functions.
fn on_functions(t: &mut Targets, op: &str, flags: &[(&str, usize)]) -> Option<String> {
    t.all_functions();
    let flags = some_flags(t, flags);
    Some(format!("transform.structured.{op} %functions {flags} : (!op) -> !op"))
}

pub const VECTORIZE_CHILDREN: Step = Step::new("vectorize_children", |t| {
    let flags = [
        ("fold_type_extensions_into_contract", 50),
        ("vectorize_padding", 70),
        ("vectorize_nd_extract", 90),
        ("flatten_1d_depthwise_conv", 50),
        ("disable_multi_reduction_to_contract_patterns", 15),
        ("disable_transfer_permutation_map_lowering_patterns", 15),
    ];
    on_functions(t, "vectorize_children_and_apply_patterns", &flags)
});

pub const TO_CONTRACTIONS: Step = Step::new("reduction_to_contract", |t| {
    t.patterns(&[
        "vector.transfer_permutation_patterns",
        "vector.reduction_to_contract",
        "vector.fold_arith_extension",
    ])
})
.cleanup();

pub const MERGE_PADS: Step =
    Step::new("pad_vectorization", |t| t.patterns(&["linalg.pad_vectorization"]));

pub const HOIST_TRANSFERS: Step = Step::new("hoist_redundant_vector_transfers", |t| {
    on_functions(t, "hoist_redundant_vector_transfers", &[("verify_non_zero_trip", 20)])
});

pub const HOIST_BROADCASTS: Step = Step::new("hoist_redundant_vector_broadcasts", |t| {
    on_functions(t, "hoist_redundant_vector_broadcasts", &[])
});
