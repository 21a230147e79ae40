//! The ops that cast, join, split and repeat handles.

use rustc_hash::FxHashSet;
use transform_runtime::prelude::*;

use crate::transform::control::same_kind;

/// Gives an op handle another type. It is a definite failure if an op does not suit that type.
#[transform_op(
    name = "cast",
    payload = reads,
    format = "$input attr-dict `:` type($input) `to` type($output)"
)]
pub struct Cast {
    /// Any ops.
    #[reads]
    input: OpHandle,
    /// The same ops.
    #[produces]
    output: OpHandle,
}

impl Apply for Cast {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Op>> {
        Ok(self.input.to_vec())
    }
}

/// Concatenates handles or params of one type.
#[transform_op(
    name = "merge_handles",
    payload = reads,
    repeated_handles,
    traits(SameOperandsAndResultType),
    format = "(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($result)"
)]
pub struct MergeHandles {
    /// The lists to join.
    #[reads]
    handles: Vec<AnyHandle>,
    /// Keeps only the first of equal items.
    #[attr]
    deduplicate: bool,
    /// Their items, in order.
    #[produces]
    result: AnyHandle,
}

impl Apply for MergeHandles {
    fn apply(&self, ir: &Ir) -> Outcome<Payload> {
        if !self.deduplicate {
            Payload::check_length(
                ir,
                self.handles.iter().map(|handle| handle.payload().len()).sum(),
            )?;
        }
        let mut seen = FxHashSet::default();
        let items = self.handles.iter().flat_map(|handle| handle.payload().items());
        Ok(Payload::collect(
            self.result.kind(),
            items.filter(|&item| !self.deduplicate || seen.insert(item)),
        ))
    }
}

/// Gives each item of a handle or param a result of its own.
///
/// It fails silenceably unless there are as many items as results, or the attributes allow otherwise.
#[transform_op(
    name = "split_handle",
    payload = reads,
    format = "$handle attr-dict `:` functional-type(operands, results)"
)]
pub struct SplitHandle {
    /// The list to split.
    #[reads]
    handle: AnyHandle,
    /// Whether an empty list is accepted, and gives empty results.
    #[attr(default = Bool(true))]
    pass_through_empty_handle: Bool,
    /// Whether too few items are a failure. Otherwise the last results are empty.
    #[attr(default = Bool(true))]
    fail_on_payload_too_small: Bool,
    /// The result that also takes any items beyond the last.
    #[attr]
    overflow_result: Option<i64>,
    /// One item each.
    #[produces]
    results: Vec<AnyHandle>,
}

impl Verify for SplitHandle {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_result = |index| (0..self.results.len() as i64).contains(&index);
        ensure!(
            self.overflow_result.is_none_or(is_result),
            self,
            ir,
            "overflow_result is not a valid result index"
        );
        ensure!(
            self.results.iter().all(|result| same_kind(result.ty(), self.handle.ty())),
            self,
            ir,
            "expects result types to implement the same transform interface as the operand type"
        );
        Ok(())
    }
}

impl Apply for SplitHandle {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Payload>> {
        let payload = self.handle.payload();
        let (given, wanted) = (payload.len(), self.results.len());
        let may_be_short =
            !*self.fail_on_payload_too_small || (given == 0 && *self.pass_through_empty_handle);
        require!(
            given == wanted
                || if given < wanted { may_be_short } else { self.overflow_result.is_some() },
            "the handle is expected to contain {wanted} payloads but it contains {given} payloads"
        );
        let mut parts = vec![Vec::new(); wanted];
        for (index, item) in payload.items().enumerate() {
            let overflow = self.overflow_result.unwrap_or_default() as usize;
            parts[if index < wanted { index } else { overflow }].push(item);
        }
        Ok(parts.into_iter().map(|items| Payload::collect(payload.kind(), items)).collect())
    }
}

/// Repeats whole lists, once for each op of another handle.
///
/// The results hold the same items more than once, so no step may consume them.
#[transform_op(
    name = "replicate",
    payload = reads,
    same_type(handles, replicated),
    format = "`num` `(` $pattern `)` $handles attr-dict `:` type($pattern) `,` type($handles)"
)]
pub struct Replicate {
    /// Its length is the number of repeats.
    #[reads]
    pattern: OpHandle,
    /// The lists to repeat.
    #[reads]
    handles: Vec<AnyHandle>,
    /// Each list, repeated.
    #[produces]
    replicated: Vec<AnyHandle>,
}

impl Apply for Replicate {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Payload>> {
        let repeat = |handle: &AnyHandle| {
            let (payload, times) = (handle.payload(), self.pattern.len());
            Payload::check_length(ir, payload.len().saturating_mul(times))?;
            Ok(Payload::collect(handle.kind(), (0..times).flat_map(|_| payload.items())))
        };
        self.handles.iter().map(repeat).collect()
    }
}
