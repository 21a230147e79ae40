//! How to bufferize.

use transform_ir::prelude::*;

/// The layout of a memref that stands for a tensor whose buffer is not known.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
pub enum Layout {
    /// As [`FullyDynamic`](Self::FullyDynamic), but a function's results take the layout of what it returns.
    #[attr_enum(name = "InferLayoutMap")]
    Inferred,
    /// Contiguous, in row-major order. Any other buffer is copied to fit.
    #[attr_enum(name = "IdentityLayoutMap")]
    Identity,
    /// Any strides and any offset.
    #[attr_enum(name = "FullyDynamicLayoutMap")]
    FullyDynamic,
}

/// The order in which operands are decided. Of two that conflict, the later one gets the copy.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum Heuristic {
    /// The last op first.
    BottomUp,
    /// The first op first.
    TopDown,
    /// First the ops that lead to what a region yields, and then the others from the last.
    BottomUpFromTerminators,
}

/// The op that copies one buffer to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CopyOp {
    /// `memref.copy`.
    Memref,
    /// `linalg.copy`.
    Linalg,
}

/// The memory space of a buffer for which nothing else says one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemorySpaces {
    /// The default one.
    Default,
    /// The encoding of the tensor's type.
    FromEncoding,
    /// There is none, and such a buffer is an error.
    MustBeKnown,
}

/// The options of [`one_shot_bufferize`](super::one_shot_bufferize).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether the signatures of functions, and calls, are bufferized too.
    pub function_boundaries: bool,
    /// The layout of the memrefs in those signatures.
    pub boundary_layout: Layout,
    /// The layout of a tensor that an op which is not bufferized gives.
    pub unknown_layout: Layout,
    /// Whether an op on tensors that cannot be bufferized may stay, between conversions.
    pub allow_unknown_ops: bool,
    /// Whether a loop may yield another buffer than the one that it was given.
    pub allow_return_allocs_from_loops: bool,
    /// Whether threads are kept from writing to one buffer that was made outside their loop.
    pub check_parallel_regions: bool,
    /// Copies each operand that is written, without looking for conflicts.
    pub copy_before_write: bool,
    /// Does that only in the functions with these names.
    pub unanalysed_functions: Vec<String>,
    /// If not empty, only the ops of these dialects are bufferized.
    pub dialects: Vec<String>,
    /// The order of the decisions.
    pub heuristic: Heuristic,
    /// Shuffles that order, unless it is zero. The result has to be right for any.
    pub shuffle_seed: u64,
    /// The alignment of new buffers in bytes; zero for none.
    pub alignment: i64,
    /// The op that copies.
    pub copy_op: CopyOp,
    /// The memory space of buffers.
    pub memory_spaces: MemorySpaces,
    /// Only writes the decisions on the ops, as attributes.
    pub analysis_only: bool,
    /// With that, also marks the ops of each conflict.
    pub annotate_conflicts: bool,
    /// With that, also lists the tensors that may share each buffer.
    pub annotate_alias_sets: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            function_boundaries: false,
            boundary_layout: Layout::Inferred,
            unknown_layout: Layout::FullyDynamic,
            allow_unknown_ops: false,
            allow_return_allocs_from_loops: false,
            check_parallel_regions: true,
            copy_before_write: false,
            unanalysed_functions: Vec::new(),
            dialects: Vec::new(),
            heuristic: Heuristic::BottomUp,
            shuffle_seed: 0,
            alignment: 64,
            copy_op: CopyOp::Memref,
            memory_spaces: MemorySpaces::Default,
            analysis_only: false,
            annotate_conflicts: false,
            annotate_alias_sets: false,
        }
    }
}

impl Options {
    /// Whether ops of this name are to be bufferized.
    pub(super) fn covers(&self, name: OpName) -> bool {
        let dialect = name.dialect();
        (self.function_boundaries || dialect != "func")
            && (self.dialects.is_empty() || self.dialects.iter().any(|listed| listed == dialect))
    }

    /// The memory space of a buffer for `tensor`, where nothing else says one.
    pub(super) fn memory_space(&self, tensor: Type) -> Result<Option<Attr>, Refusal> {
        match self.memory_spaces {
            MemorySpaces::Default => Ok(None),
            MemorySpaces::FromEncoding => Ok(tensor.encoding()),
            MemorySpaces::MustBeKnown => Err("could not infer memory space".into()),
        }
    }
}

impl Layout {
    /// The memref with this layout and the shape and elements of `shaped`.
    pub fn memref(self, shaped: Type, memory_space: Option<Attr>) -> Type {
        let element = shaped.element_type();
        let Some(shape) = shaped.shape() else {
            return Type::new(TypeKind::UnrankedMemRef { element, memory_space });
        };
        let strided = || Attr::strided(DYNAMIC, &vec![DYNAMIC; shape.len()]);
        Type::memref_with(shape, element, (self != Self::Identity).then(strided), memory_space)
    }
}
