//! The passes that bufferize.

use transform_ir::PatternReports;
use transform_ir::prelude::*;

use super::{
    Heuristic, Layout, MemorySpaces, Options, eliminate_empty_tensors, empty_to_alloc_tensor,
    one_shot_bufferize,
};

/// A [`Layout`], as the command line spells it.
#[derive(AttrEnum, Clone, Copy, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
enum LayoutName {
    #[attr_enum(name = "infer_layout_map")]
    Inferred,
    #[attr_enum(name = "identity_layout_map")]
    Identity,
    #[attr_enum(name = "fully_dynamic_layout_map")]
    FullyDynamic,
}

impl From<LayoutName> for Layout {
    fn from(name: LayoutName) -> Self {
        match name {
            LayoutName::Inferred => Self::Inferred,
            LayoutName::Identity => Self::Identity,
            LayoutName::FullyDynamic => Self::FullyDynamic,
        }
    }
}

/// Gives every tensor a buffer, and copies only where a write would clash with a later read.
#[pass(name = "one-shot-bufferize")]
struct OneShotBufferize {
    /// Says in a remark why each copy exists. --trace does that too.
    explain_copies: bool,
    /// Bufferizes the signatures of functions, and calls.
    bufferize_function_boundaries: bool,
    /// The layout of the memrefs in those signatures.
    #[option(default = LayoutName::Inferred)]
    function_boundary_type_conversion: LayoutName,
    /// Leaves ops that cannot be bufferized, between conversions.
    allow_unknown_ops: bool,
    /// The layout of the tensors that such ops give.
    #[option(default = LayoutName::FullyDynamic)]
    unknown_type_conversion: LayoutName,
    /// Lets a loop yield another buffer than the one that it was given.
    allow_return_allocs_from_loops: bool,
    /// Keeps threads from writing to one buffer that was made outside their loop.
    #[option(default = true)]
    check_parallel_regions: bool,
    /// Copies each operand that is written, without looking for conflicts.
    copy_before_write: bool,
    /// Does that only in these functions.
    no_analysis_func_filter: Vec<String>,
    /// Bufferizes only the ops of these dialects.
    dialect_filter: Vec<String>,
    /// The order in which operands are decided.
    #[option(default = Heuristic::BottomUp)]
    analysis_heuristic: Heuristic,
    /// Shuffles that order, unless it is zero.
    #[option(default = 0)]
    analysis_fuzzer_seed: u64,
    /// The alignment of new buffers, in bytes.
    #[option(default = 64, range = 0..)]
    buffer_alignment: i64,
    /// Fails where nothing says a buffer's memory space.
    must_infer_memory_space: bool,
    /// Takes a tensor's encoding as its buffer's memory space.
    use_encoding_for_memory_space: bool,
    /// Only writes the decisions on the ops, as attributes.
    test_analysis_only: bool,
    /// With that, also marks the ops of each conflict.
    print_conflicts: bool,
    /// With that, also lists the tensors that may share each buffer.
    dump_alias_sets: bool,
}

impl OneShotBufferize {
    fn options(&self) -> Result<Options, Refusal> {
        require!(
            self.unknown_type_conversion != LayoutName::Inferred,
            "Invalid option: 'infer-layout-map' is not a valid value for 'unknown-type-conversion'"
        );
        require!(
            !(self.copy_before_write && self.test_analysis_only),
            "Invalid option: 'copy-before-write' cannot be used with 'test-analysis-only'"
        );
        for (name, is_on) in
            [("print-conflicts", self.print_conflicts), ("dump-alias-sets", self.dump_alias_sets)]
        {
            require!(
                !is_on || self.test_analysis_only,
                "Invalid option: '{name}' requires 'test-analysis-only'"
            );
        }
        require!(
            self.buffer_alignment == 0 || self.buffer_alignment.count_ones() == 1,
            "Invalid option: 'buffer-alignment' has to be a power of two"
        );
        let memory_spaces = match (self.must_infer_memory_space, self.use_encoding_for_memory_space)
        {
            (false, false) => MemorySpaces::Default,
            (true, false) => MemorySpaces::MustBeKnown,
            (false, true) => MemorySpaces::FromEncoding,
            (true, true) => {
                let reason = "only one of 'must-infer-memory-space' and 'use-encoding-for-memory-space' are allowed";
                return Err(reason.into());
            }
        };
        Ok(Options {
            function_boundaries: self.bufferize_function_boundaries,
            boundary_layout: self.function_boundary_type_conversion.into(),
            unknown_layout: self.unknown_type_conversion.into(),
            allow_unknown_ops: self.allow_unknown_ops,
            allow_return_allocs_from_loops: self.allow_return_allocs_from_loops,
            check_parallel_regions: self.check_parallel_regions,
            copy_before_write: self.copy_before_write,
            unanalysed_functions: self.no_analysis_func_filter.clone(),
            dialects: self.dialect_filter.clone(),
            heuristic: self.analysis_heuristic,
            shuffle_seed: self.analysis_fuzzer_seed,
            alignment: self.buffer_alignment,
            memory_spaces,
            analysis_only: self.test_analysis_only,
            annotate_conflicts: self.print_conflicts,
            annotate_alias_sets: self.dump_alias_sets,
            ..Options::default()
        })
    }
}

/// Emits the `explanations` if they are `asked_for`, or if the run is traced.
pub fn report_copies(rw: &mut Rewriter, explanations: Vec<Diagnostic>, asked_for: bool) {
    if asked_for || rw.pattern_reports() != PatternReports::None {
        explanations.into_iter().for_each(|remark| rw.emit(remark));
    }
}

impl Pass for OneShotBufferize {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let explanations = one_shot_bufferize(rw, root, &self.options()?)?;
        report_copies(rw, explanations, self.explain_copies);
        Ok(())
    }
}

/// Computes into the slice that a result is bound for, in place of a tensor.empty.
#[pass(name = "eliminate-empty-tensors")]
struct EliminateEmptyTensors;

impl Pass for EliminateEmptyTensors {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        Ok(eliminate_empty_tensors(rw, root)?)
    }
}

/// Turns each tensor.empty into an explicit allocation.
#[pattern_set]
struct EmptyToAllocation;

/// A `tensor.empty` is an allocation whose contents are undefined.
#[pattern(set = EmptyToAllocation)]
fn allocate_empty(op: transform_dialects::tensor::Empty, rw: &mut Rewriter) -> Matched {
    empty_to_alloc_tensor(rw, op);
    Ok(())
}

/// Turns each tensor.empty into a bufferization.alloc_tensor.
#[pass(name = "empty-tensor-to-alloc-tensor", patterns = EmptyToAllocation)]
struct EmptyTensorToAllocTensor;
