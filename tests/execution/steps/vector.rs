//! Steps that simplify and lower vector ops.

use super::{Step, Targets};

/// Declares steps that apply one pattern set without options, and are named after it.
macro_rules! plain_sets {
    ($($step:ident = $name:literal;)*) => {$(
        pub const $step: Step = Step::new($name, |t| t.patterns(&[concat!("vector.", $name)]));
    )*};
}

plain_sets! {
    OUTER_PRODUCTS = "lower_outerproduct";
    TO_OUTER_PRODUCTS = "elementwise_to_vector";
    SCANS = "lower_scan";
    BROADCASTS = "lower_broadcast";
    SHAPE_CASTS = "lower_shape_cast";
    BITCASTS = "lower_bitcast";
    INTERLEAVES = "lower_interleave";
    TO_SHUFFLES = "interleave_to_shuffle";
    GATHERS = "lower_gather";
    FROM_ELEMENTS = "unroll_from_elements";
    TO_ELEMENTS = "unroll_to_elements";
    MASKS = "lower_masks";
    MATERIALIZE_MASKS = "materialize_masks";
    MASKED_TRANSFERS = "lower_masked_transfers";
    NARROW_TYPES = "rewrite_narrow_types";
    LEADING_ONES = "cast_away_vector_leading_one_dim";
    UNIT_DIMS = "drop_unit_dims_with_shape_cast";
    INNER_UNIT_DIMS = "drop_inner_most_unit_dims_from_xfer_ops";
    RANK_REDUCE = "rank_reducing_subview_patterns";
    PERMUTATIONS = "transfer_permutation_patterns";
    SINK = "sink_ops";
    SINK_MEMORY = "sink_mem_ops";
}

/// Applies the set `name` with one of `options`.
fn with_any(t: &mut Targets, name: &str, options: &[&str]) -> Option<String> {
    let option = t.random.pick(options);
    t.patterns(&[&format!("vector.{name} {option}")])
}

pub const CONTRACTIONS: Step = Step::new("lower_contraction", |t| {
    let strategies = ["dot", "llvmintr", "outerproduct", "outerproduct", "parallelarith"];
    with_any(t, "lower_contraction lowering_strategy =", &strategies)
});

pub const MULTI_REDUCTIONS: Step = Step::new("lower_multi_reduction", |t| {
    with_any(t, "lower_multi_reduction lowering_strategy =", &["innerparallel", "innerreduction"])
});

pub const TRANSPOSES: Step = Step::new("lower_transpose", |t| {
    let ways = ["eltwise", "shuffle_1d", "shuffle_16x16", "eltwise avx2_lowering_strategy = true"];
    with_any(t, "lower_transpose lowering_strategy =", &ways)
});

pub const LOADS: Step = Step::new("lower_transfer", |t| {
    with_any(t, "lower_transfer max_transfer_rank =", &["1", "99", "99"])
});

pub const SPLIT: Step = Step::new("split_transfer_full_partial", |t| {
    let strategies = [r#""vector-transfer""#, r#""linalg-copy""#];
    with_any(t, "split_transfer_full_partial split_transfer_strategy =", &strategies)
});

pub const TO_LOOPS: Step = Step::new("transfer_to_scf", |t| {
    let options = ["0", "1", "1", "2", "0 full_unroll = true", "1 full_unroll = true"];
    with_any(t, "transfer_to_scf max_transfer_rank =", &options)
});

pub const TO_LOOPS_PASS: Step = Step::new("convert-vector-to-scf", |t| {
    let unrolls = t.random.percent(50);
    let rank = t.random.pick(&[0, 1, 1, 2]);
    let options = format!(
        r#""full-unroll" = {unrolls}, "target-rank" = {rank}, "lower-tensors" = true, "lower-scalable" = true"#
    );
    t.pass("convert-vector-to-scf", &options)
});

/// What finds work in most vectorized code.
pub const AFTER_VECTORIZING: &[Step] =
    &[MASKED_TRANSFERS, MULTI_REDUCTIONS, TO_LOOPS_PASS, MASKS, LEADING_ONES, UNIT_DIMS];
