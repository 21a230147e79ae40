# Generated from the ops' declarations by type_stub(). Edit those.
import os
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Any, Literal, NamedTuple, TypeAlias, final

_AttributeLike: TypeAlias = (
    "bool | int | float | str | Attribute | Type | Sequence[_AttributeLike] | Mapping[str, _AttributeLike]"
)
_Sizes: TypeAlias = "Sequence[int | Handle | list[int]]"
_Body: TypeAlias = "Callable[..., Handle | Sequence[Handle] | PendingOp | None] | Sequence[PendingOp] | str"

class Location(NamedTuple):
    """A place in a file. For a call from Python, the column is 0."""

    file: str
    line: int
    column: int

class Diagnostic(NamedTuple):
    """A message about a place, with notes about other places."""

    severity: Literal["error", "warning", "remark", "note"]
    message: str
    location: Location | None
    notes: tuple[Diagnostic, ...]

class Error(Exception):
    """The base of this package's exceptions. The call that raised one has changed nothing."""

    diagnostics: tuple[Diagnostic, ...]

class InvalidIRError(Error):
    """Text does not parse, or the verifier rejects a payload, a script or the arguments of a call."""

class SilenceableFailure(Error):
    """The payload does not suit the transform. A search goes on with its next candidate."""

class DefiniteFailure(Error):
    """A transform or a pass failed in a way that would end a script."""

class StaleError(DefiniteFailure):
    """A handle was consumed, or a handle, op or value was erased or undone."""

class EvaluationError(Error):
    """A function has undefined behaviour, reaches a limit, or has an op that cannot be evaluated."""

class TransformWarning(UserWarning):
    """A step has warned, as of a misspelt op name."""

__version__: str

def type_stub() -> str:
    """The text of this package's `.pyi` file."""

@final
class Module:
    """A payload, and the script of the transforms that have been called on it."""

    def __new__(
        cls,
        text: str,
        *,
        name: str = "<payload>",
        assume_no_alias: bool = False,
        fallback_opt: str | os.PathLike[str] | None = None,
    ) -> Module: ...
    @staticmethod
    def load(
        path: str | os.PathLike[str],
        *,
        assume_no_alias: bool = False,
        fallback_opt: str | os.PathLike[str] | None = None,
    ) -> Module: ...
    @property
    def root(self) -> Handle: ...
    @property
    def op(self) -> Op: ...
    def walk(self, name: str | None = None) -> list[Op]: ...
    def text(self, *, generic: bool = False, debug_info: bool = False) -> str: ...
    def verify(self) -> None: ...
    def script(self, *, debug_info: bool = False) -> str: ...
    def trial(self) -> Trial: ...
    def trace(self, path: str | os.PathLike[str] | None = None, *, check_meaning: bool = False) -> Trace: ...
    def apply(self, script: str | None = None, *, entry_point: str | None = None, name: str = "<script>") -> None: ...
    def define(self, library: str) -> None: ...
    def run_passes(self, pipeline: str) -> None: ...
    def set_limits(
        self,
        *,
        max_call_depth: int | None = None,
        max_rewrites: int | None = None,
        max_created_ops: int | None = None,
        max_handle_items: int | None = None,
        max_steps: int | None = None,
        max_seconds: float | None = None,
    ) -> None: ...
    def snapshot(
        self, *, vscale: int | None = None, max_run_steps: int | None = None, max_run_memory: int | None = None
    ) -> Snapshot: ...
    def run(self, function: str, *arguments: object) -> Any: ...

@final
class Trial:
    """A `with` block whose changes are undone on leaving, unless it is kept."""

    def keep(self) -> None: ...
    def __enter__(self) -> Trial: ...
    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None, /
    ) -> None: ...

@final
class Trace:
    """A `with` block whose calls are recorded, to step through them in a browser or a notebook."""

    @property
    def comparison(self) -> Comparison | None: ...
    def html(self) -> str: ...
    def write(self, path: str | os.PathLike[str]) -> None: ...
    def _repr_html_(self) -> str: ...
    def __enter__(self) -> Trace: ...
    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None, /
    ) -> None: ...

@final
class Handle:
    """A value of the script: a list of payload ops, of payload values or of parameters."""

    @property
    def module(self) -> Module: ...
    @property
    def type(self) -> Type: ...
    @property
    def is_valid(self) -> bool: ...
    @property
    def ops(self) -> list[Op]: ...
    @property
    def values(self) -> list[Value]: ...
    @property
    def params(self) -> list[Any]: ...
    def split(self) -> list[Handle]: ...
    def __len__(self) -> int: ...

@final
class PendingOp:
    """A set of patterns, a terminator or the like, to be given to a region of a step."""

@final
class Op:
    """An operation of the payload."""

    @property
    def is_valid(self) -> bool: ...
    @property
    def name(self) -> str: ...
    @property
    def location(self) -> Location | None: ...
    @property
    def operands(self) -> list[Value]: ...
    @property
    def results(self) -> list[Value]: ...
    @property
    def attributes(self) -> dict[str, Any]: ...
    @property
    def regions(self) -> list[list[Block]]: ...
    @property
    def successors(self) -> list[Block]: ...
    @property
    def parent(self) -> Op | None: ...
    def walk(self, name: str | None = None) -> list[Op]: ...
    def text(self, *, generic: bool = False, debug_info: bool = False) -> str: ...

@final
class Block:
    """A list of ops with arguments."""

    @property
    def is_valid(self) -> bool: ...
    @property
    def arguments(self) -> list[Value]: ...
    @property
    def ops(self) -> list[Op]: ...
    @property
    def parent(self) -> Op | None: ...

@final
class Value:
    """A result of an op, or an argument of a block."""

    @property
    def is_valid(self) -> bool: ...
    @property
    def type(self) -> Type: ...
    @property
    def owner(self) -> Op | Block: ...
    @property
    def users(self) -> list[Op]: ...

@final
class Type:
    """An MLIR type."""

    def __new__(cls, text: str) -> Type: ...
    @property
    def shape(self) -> tuple[int | None, ...] | None: ...
    @property
    def element_type(self) -> Type: ...
    @property
    def bit_width(self) -> int | None: ...

@final
class Attribute:
    """An MLIR attribute, for what no plain Python value stands for."""

    def __new__(cls, text: str) -> Attribute: ...

@final
class Snapshot:
    """The functions of a module, compiled for the evaluator. It does not follow later changes."""

    def run(self, function: str, *arguments: object) -> Any: ...
    def compare(self, later: Module | Snapshot, *, seed: int = 0, inputs: int | None = None) -> Comparison: ...

@final
class Comparison:
    """What running two versions on the same inputs found. It is true if every function ran and is the same."""

    @property
    def checked(self) -> int: ...
    @property
    def differences(self) -> list[Diagnostic]: ...
    @property
    def warnings(self) -> list[Diagnostic]: ...
    def __bool__(self) -> bool: ...

class _transform__affine:
    """The ops whose names start with `transform.affine.`.
    """

    def simplify_bounded_affine_ops(self, target: Handle, lower_bounds: Sequence[int], upper_bounds: Sequence[int], *, bounded_values: Handle | Sequence[Handle] = ()) -> None:
        """Simplifies `affine.min` and `affine.max` ops, given a range for each of some values.

        The ranges are believed. An op of which each term may still be the answer stays as it is.

        Args:
            target: The ops to simplify. Consumed.
            lower_bounds: For each of those handles, the least that its ops give.
            upper_bounds: For each of them, a number that its ops stay below.
            bounded_values: Ops with one result, of type `index`.
        """

    def simplify_min_max_affine_ops(self, target: Handle) -> None:
        """Drops the terms of `affine.min` and `affine.max` ops that can never be the answer. In an `affine.apply`,
        replaces with 1 each `ceildiv` that counts the tiles in at most one.

        Fails silenceably if no target can be simplified.

        Args:
            target: The ops to simplify. Consumed.
        """

class _transform__apply_conversion_patterns__cf:
    """The ops whose names start with `transform.apply_conversion_patterns.cf.`.
    """

    def structural_conversions(self) -> PendingOp:
        """Converts the values that branches pass and the blocks that receive them, and makes branches legal
        once their types are. `mlir-opt` does not have this op.
        """

class _transform__apply_conversion_patterns__func:
    """The ops whose names start with `transform.apply_conversion_patterns.func.`.
    """

    def func_to_llvm(self) -> PendingOp:
        """Converts functions, calls and returns to the `llvm` dialect.

        It runs only in a module that has `fallback_opt`.
        """

    def structural_conversions(self) -> PendingOp:
        """Converts the types of `func.func` and of the ops that call, name and leave a function, and makes
        those ops legal once their types are. `mlir-opt` does not have this op.

        The target has to hold a function and its callers alike, so it is usually a module. An argument or
        result keeps its attributes only if it stays one value.
        """

class _transform__apply_conversion_patterns__gpu:
    """The ops whose names start with `transform.apply_conversion_patterns.gpu.`.
    """

    def gpu_subgroup_reduce_to_nvvm(self) -> PendingOp:
        """Converts subgroup reductions to the `nvvm` dialect.

        It runs only in a module that has `fallback_opt`.
        """

    def gpu_to_nvvm(self, *, benefit: int | None = None) -> PendingOp:
        """Converts `gpu` ops to the `nvvm` dialect.

        It runs only in a module that has `fallback_opt`.

        Args:
            benefit: Default: `1 : i16`.
        """

    def gpu_to_rocdl(self, chipset: str) -> PendingOp:
        """Converts `gpu` ops to the `rocdl` dialect, for one chipset.

        It runs only in a module that has `fallback_opt`.

        Args:
            chipset
        """

    def gpu_wmma_to_nvvm(self) -> PendingOp:
        """Converts subgroup matrix ops to the `nvvm` dialect.

        It runs only in a module that has `fallback_opt`.
        """

class _transform__apply_conversion_patterns__memref:
    """The ops whose names start with `transform.apply_conversion_patterns.memref.`.
    """

    def memref_to_llvm_type_converter(self, *, use_aligned_alloc: bool | None = None, index_bitwidth: int | None = None, use_generic_functions: bool | None = None, use_bare_ptr_call_conv: bool | None = None, data_layout: str | None = None) -> PendingOp:
        """The type converter for conversions to the LLVM dialect.

        It runs only in a module that has `fallback_opt`.

        Args:
            use_aligned_alloc: Allocates with `aligned_alloc` instead of `malloc`. Default: `false`.
            index_bitwidth: The width of `index`. Default: `64 : i64`.
            use_generic_functions: Allocates through MLIR's replaceable functions instead of the C library's. Default: `false`.
            use_bare_ptr_call_conv: Passes memrefs as plain pointers. Default: `false`.
            data_layout: An LLVM data layout string.
        """

class _transform__apply_conversion_patterns__nvgpu:
    """The ops whose names start with `transform.apply_conversion_patterns.nvgpu.`.
    """

    def nvgpu_to_nvvm(self) -> PendingOp:
        """Converts `nvgpu` ops to the `nvvm` dialect.

        It runs only in a module that has `fallback_opt`.
        """

class _transform__apply_conversion_patterns__scf:
    """The ops whose names start with `transform.apply_conversion_patterns.scf.`.
    """

    def scf_to_control_flow(self) -> PendingOp:
        """Lowers `scf` ops to branches. The ops of `cf` and `arith` have to be legal.
        """

    def structural_conversions(self) -> PendingOp:
        """Converts the types of the values that `scf.for`, `scf.if`, `scf.while` and `scf.index_switch` carry,
        and makes those ops legal once their types are.
        """

class _transform__apply_conversion_patterns__vector:
    """The ops whose names start with `transform.apply_conversion_patterns.vector.`.
    """

    def vector_to_llvm(self, *, reassociate_fp_reductions: bool | None = None, force_32bit_vector_indices: bool | None = None, use_vector_alignment: bool | None = None) -> PendingOp:
        """Converts `vector` ops to the `llvm` dialect.

        It runs only in a module that has `fallback_opt`.

        Args:
            reassociate_fp_reductions: Default: `false`.
            force_32bit_vector_indices: Default: `true`.
            use_vector_alignment: Default: `false`.
        """

class _transform__apply_conversion_patterns:
    """Runs a dialect conversion on each target and the ops in it.

    A pattern whose output cannot be made legal is undone, and the next is tried. If the conversion of a
    target fails, that target is left as it was and this fails silenceably. A target that holds the script
    is a definite failure.

    Args:
        target: The ops to convert. The handle is consumed unless `preserve_handles` is set.
        legal_ops: The names of ops that may remain.
        illegal_ops: The names of ops that must go.
        legal_dialects: The dialects whose ops may remain.
        illegal_dialects: The dialects whose ops must go.
        partial_conversion: Lets ops remain that are neither legal nor illegal.
        preserve_handles: Keeps handles valid: each follows its op to whatever replaces it.
        patterns: The `transform.apply_conversion_patterns.*` ops that name the patterns.
        default_type_converter_region: The op that names the type converter, for patterns that bring none.
    """

    cf: _transform__apply_conversion_patterns__cf

    def dialect_to_llvm(self, dialect_name: str) -> PendingOp:
        """The patterns that take one dialect to the LLVM dialect.

        ```mlir
        transform.apply_conversion_patterns.dialect_to_llvm "arith"
        ```

        It runs only in a module that has `fallback_opt`.

        Args:
            dialect_name: The dialect.
        """

    func: _transform__apply_conversion_patterns__func

    gpu: _transform__apply_conversion_patterns__gpu

    memref: _transform__apply_conversion_patterns__memref

    nvgpu: _transform__apply_conversion_patterns__nvgpu

    scf: _transform__apply_conversion_patterns__scf

    vector: _transform__apply_conversion_patterns__vector

    def __call__(self, target: Handle, *, legal_ops: Sequence[str] | None = None, illegal_ops: Sequence[str] | None = None, legal_dialects: Sequence[str] | None = None, illegal_dialects: Sequence[str] | None = None, partial_conversion: bool = False, preserve_handles: bool = False, patterns: _Body | None = None, default_type_converter_region: Sequence[_Body] = ()) -> None:
        """Runs a dialect conversion on each target and the ops in it.

        A pattern whose output cannot be made legal is undone, and the next is tried. If the conversion of a
        target fails, that target is left as it was and this fails silenceably. A target that holds the script
        is a definite failure.

        Args:
            target: The ops to convert. The handle is consumed unless `preserve_handles` is set.
            legal_ops: The names of ops that may remain.
            illegal_ops: The names of ops that must go.
            legal_dialects: The dialects whose ops may remain.
            illegal_dialects: The dialects whose ops must go.
            partial_conversion: Lets ops remain that are neither legal nor illegal.
            preserve_handles: Keeps handles valid: each follows its op to whatever replaces it.
            patterns: The `transform.apply_conversion_patterns.*` ops that name the patterns.
            default_type_converter_region: The op that names the type converter, for patterns that bring none.
        """

class _transform__apply_patterns__arm_neon:
    """The ops whose names start with `transform.apply_patterns.arm_neon.`.
    """

    def vector_contract_to_bfmmla(self) -> PendingOp:
        """Maps bf16 contractions onto Neon's matrix instruction.

        It runs only in a module that has `fallback_opt`.
        """

    def vector_contract_to_i8mm(self) -> PendingOp:
        """Maps 8-bit integer contractions onto Neon's matrix instructions.

        It runs only in a module that has `fallback_opt`.
        """

class _transform__apply_patterns__arm_sve:
    """The ops whose names start with `transform.apply_patterns.arm_sve.`.
    """

    def vector_contract_to_bfmmla(self) -> PendingOp:
        """Maps bf16 contractions onto SVE's matrix instruction.

        It runs only in a module that has `fallback_opt`.
        """

    def vector_contract_to_i8mm(self) -> PendingOp:
        """Maps 8-bit integer contractions onto SVE's matrix instructions.

        It runs only in a module that has `fallback_opt`.
        """

class _transform__apply_patterns__gpu:
    """The ops whose names start with `transform.apply_patterns.gpu.`.
    """

    def eliminate_barriers(self) -> PendingOp:
        """Removes the barriers that separate no conflicting accesses.

        It runs only in a module that has `fallback_opt`.
        """

    def gpu_rewrite_patterns(self) -> PendingOp:
        """Expands all-reduce, global ids and wide shuffles into simpler `gpu` ops.

        It runs only in a module that has `fallback_opt`.
        """

    def gpu_shuffle_to_amdgpu(self, *, chipset: str | None = None) -> PendingOp:
        """Uses AMD's own lane exchanges for the `gpu.shuffle` ops that fit them.

        It runs only in a module that has `fallback_opt`.

        Args:
            chipset
        """

    def unroll_vectors_subgroup_mma(self, m: int, n: int, k: int) -> PendingOp:
        """Cuts contractions and their transfers into pieces of one matrix instruction's shape.

        It runs only in a module that has `fallback_opt`.

        Args:
            m
            n
            k
        """

class _transform__apply_patterns__linalg:
    """The ops whose names start with `transform.apply_patterns.linalg.`.
    """

    def decompose_pack_unpack(self) -> PendingOp:
        """Spells a pack or unpack of a single tile as padding, transposing and slicing.
        """

    def decompose_pad(self) -> PendingOp:
        """Spells `tensor.pad` as a fill followed by an insertion.
        """

    def erase_unnecessary_inputs(self) -> PendingOp:
        """Drops the inputs that a `linalg.generic` can do without.
        """

    def fold_add_into_dest(self) -> PendingOp:
        """Makes an addend the initial value of the contraction that it is added to.
        """

    def fold_pack_unpack_into_empty(self, *, fold_single_use_only: bool | None = None) -> PendingOp:
        """Replaces a pack or unpack of a `tensor.empty` with its destination.

        Args:
            fold_single_use_only: Leaves alone an empty tensor that has other uses. Default: `false`.
        """

    def fold_unit_extent_dims_via_reshapes(self) -> PendingOp:
        """Removes loops of one iteration and dimensions of one element from `linalg.generic` and `tensor.pad`,
        reshaping their operands.
        """

    def fold_unit_extent_dims_via_slices(self) -> PendingOp:
        """Removes loops of one iteration and dimensions of one element from `linalg.generic` and `tensor.pad`,
        slicing their operands.
        """

    def pad_vectorization(self) -> PendingOp:
        """Merges `tensor.pad` into the vector transfers and insertions that use it.
        """

    def tiling_canonicalization(self) -> PendingOp:
        """Canonicalizes structured ops, and the slices, index arithmetic and loops around their tiles.
        """

class _transform__apply_patterns__memref:
    """The ops whose names start with `transform.apply_patterns.memref.`.
    """

    def alloc_to_alloca(self, *, size_limit: int | None = None) -> PendingOp:
        """Moves static buffers that are freed in their own block to the stack.

        Args:
            size_limit: Moves only buffers of fewer bytes than this. Zero sets no limit.
        """

    def expand_ops(self) -> PendingOp:
        """Replaces `memref.reshape`, which has no direct lowering, with `memref.reinterpret_cast`.
        """

    def expand_strided_metadata(self) -> PendingOp:
        """Computes the offsets, sizes and strides of views with explicit arithmetic.
        """

    def extract_address_computations(self) -> PendingOp:
        """Moves the indices of each access into a subview, so that the access is at zero.
        """

    def fold_memref_alias_ops(self) -> PendingOp:
        """Makes accesses through a view go to the buffer behind it.

        A vector access stays if its elements are not known to be neighbours along one dimension of that buffer.
        """

    def resolve_ranked_shaped_type_result_dims(self) -> PendingOp:
        """Answers a `dim` of an op's result from that op's operands.
        """

class _transform__apply_patterns__scf:
    """The ops whose names start with `transform.apply_patterns.scf.`.
    """

    def for_loop_canonicalization(self) -> PendingOp:
        """Decides `affine.min` and `affine.max` ops from the ranges of the `scf` loop counters among their
        operands, and reads the sizes of loop-carried tensors from their initial values.

        After tiling by a size that divides the range, this turns the size of a tile into a constant.
        """

class _transform__apply_patterns__tensor:
    """The ops whose names start with `transform.apply_patterns.tensor.`.
    """

    def bubble_up_extract_slice(self) -> PendingOp:
        """Takes slices before reshapes, and not after them, where the same elements form a slice of the source.
        """

    def decompose_concat(self) -> PendingOp:
        """Spells `tensor.concat` as a series of insertions.
        """

    def drop_redundant_insert_slice_rank_expansion(self) -> PendingOp:
        """Removes insertions that only add dimensions of size 1 which are dropped again.
        """

    def fold_into_pack_and_unpack(self) -> PendingOp:
        """Absorbs neighbouring pads, slices and transposes into packs and unpacks.
        """

    def fold_tensor_empty(self, *, fold_single_use_only: bool | None = None) -> PendingOp:
        """Replaces slices, reshapes and concatenations of a `tensor.empty` with a new one.

        Args:
            fold_single_use_only: Leaves the slices and reshapes of an empty tensor that has several users. Default: `false`.
        """

    def fold_tensor_subset_ops(self) -> PendingOp:
        """Absorbs slice extractions and insertions into the transfers and slices beside them.
        """

    def fold_tensor_subset_ops_into_vector_transfers(self) -> PendingOp:
        """Makes vector transfers on a slice address the whole tensor, if they are `in_bounds` and have no mask.
        """

    def merge_consecutive_insert_extract_slice(self) -> PendingOp:
        """Makes one slice of a slice of a slice.
        """

    def reassociative_reshape_folding(self) -> PendingOp:
        """Cancels expansions and collapses against slices that change the rank.
        """

    def rewrite_as_constant(self, *, aggressive: bool = False) -> PendingOp:
        """Evaluates `tensor.generate` and `tensor.pad` ops whose elements are all known.

        Args:
            aggressive: Also pads a constant that has other users.
        """

class _transform__apply_patterns__vector:
    """The ops whose names start with `transform.apply_patterns.vector.`.
    """

    def cast_away_vector_leading_one_dim(self) -> PendingOp:
        """Computes on vectors without their leading dimensions of size 1.
        """

    def drop_inner_most_unit_dims_from_xfer_ops(self) -> PendingOp:
        """Removes trailing dimensions of size 1 from transfers.
        """

    def drop_unit_dims_with_shape_cast(self) -> PendingOp:
        """Removes dimensions of size 1 from vector computations, with shape casts around them.
        """

    def elementwise_to_vector(self) -> PendingOp:
        """Recognizes a product of two broadcasts as an outer product.
        """

    def fold_arith_extension(self) -> PendingOp:
        """Lets a contraction widen its own inputs.
        """

    def interleave_to_shuffle(self) -> PendingOp:
        """Spells a 1-D interleave as a shuffle.
        """

    def lower_bitcast(self) -> PendingOp:
        """Breaks a `vector.bitcast` down into 1-D ones.
        """

    def lower_broadcast(self) -> PendingOp:
        """Builds each broadcast from insertions and broadcasts of lower rank.
        """

    def lower_contraction(self, *, lowering_strategy: Literal["dot", "llvmintr", "outerproduct", "parallelarith"] | None = None) -> PendingOp:
        """Breaks `vector.contract` down by the chosen strategy.

        Args:
            lowering_strategy: What each op becomes. Default: `2 : i32`.
        """

    def lower_create_mask(self) -> PendingOp:
        """Builds masks of several dimensions from 1-D ones.
        """

    def lower_gather(self) -> PendingOp:
        """Breaks gathers down into 1-D ones.
        """

    def lower_interleave(self) -> PendingOp:
        """Breaks interleaves and deinterleaves down into 1-D ones.
        """

    def lower_masked_transfers(self) -> PendingOp:
        """Gives the mask of a `vector.mask` to the transfer or gather inside it.
        """

    def lower_masks(self) -> PendingOp:
        """Breaks the ops that make masks down into simpler ones.
        """

    def lower_multi_reduction(self, *, lowering_strategy: Literal["innerparallel", "innerreduction"] | None = None) -> PendingOp:
        """Breaks `vector.multi_reduction` down by the chosen strategy.

        Args:
            lowering_strategy: What each op becomes. Default: `0 : i32`.
        """

    def lower_outerproduct(self) -> PendingOp:
        """Computes outer products row by row.
        """

    def lower_scan(self) -> PendingOp:
        """Computes scans slice by slice.
        """

    def lower_shape_cast(self) -> PendingOp:
        """Spells shape casts as extractions and insertions.
        """

    def lower_transfer(self, *, max_transfer_rank: int | None = None) -> PendingOp:
        """Turns transfers up to some rank into plain loads and stores.

        Args:
            max_transfer_rank: The highest rank of the loads and stores, or of the transfers that are left. Default: `1 : i64`.
        """

    def lower_transpose(self, *, lowering_strategy: Literal["eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"] | None = None, avx2_lowering_strategy: bool | None = None) -> PendingOp:
        """Breaks `vector.transpose` down by the chosen strategy.

        Args:
            lowering_strategy: What each op becomes. Default: `0 : i32`.
            avx2_lowering_strategy: Gives 4 or 8 rows of 8 `f32` the shuffles that AVX2 has instructions for. Default: `false`.
        """

    def materialize_masks(self) -> PendingOp:
        """Computes masks, and the bounds checks of transfers, by comparing indices.
        """

    def rank_reducing_subview_patterns(self) -> PendingOp:
        """Makes transfers go through subviews that lack the buffer's dimensions of size 1.
        """

    def reduction_to_contract(self) -> PendingOp:
        """Recognizes sums of products as contractions, and absorbs the transposes and broadcasts that
        feed them.
        """

    def rewrite_narrow_types(self) -> PendingOp:
        """Converts vectors of sub-byte integers with shuffles, shifts and masks.
        """

    def sink_mem_ops(self) -> PendingOp:
        """Loads or stores a single element where no more of a vector is needed.
        """

    def sink_ops(self) -> PendingOp:
        """Broadcasts and transposes after elementwise ops, and not before them.
        """

    def split_transfer_full_partial(self, *, split_transfer_strategy: int | None = None) -> PendingOp:
        """Gives each transfer that may leave its buffer a fast path for when it does not.

        Args:
            split_transfer_strategy: What the slow path does. Default: `2 : i32`.
        """

    def transfer_permutation_patterns(self) -> PendingOp:
        """Takes the transposes and broadcasts out of transfers' permutation maps.
        """

    def transfer_to_scf(self, *, max_transfer_rank: int | None = None, full_unroll: bool | None = None) -> PendingOp:
        """Turns transfers of high rank into loops over those of lower rank.

        Args:
            max_transfer_rank: The highest rank of the loads and stores, or of the transfers that are left. Default: `1 : i64`.
            full_unroll: Repeats the body for each row, in place of a loop. Default: `false`.
        """

    def unroll_from_elements(self) -> PendingOp:
        """Builds the result of `vector.from_elements` row by row.
        """

    def unroll_to_elements(self) -> PendingOp:
        """Takes the operand of `vector.to_elements` apart row by row.
        """

class _transform__apply_patterns__x86vector:
    """The ops whose names start with `transform.apply_patterns.x86vector.`.
    """

    def sink_vector_producer_ops(self) -> PendingOp:
        """Moves vector loads next to their first use, which frees registers.

        It runs only in a module that has `fallback_opt`.
        """

    def vector_contract_bf16_to_fma(self) -> PendingOp:
        """Maps bf16 contractions onto x86's widening loads and fused multiply-adds.

        It runs only in a module that has `fallback_opt`.
        """

    def vector_contract_to_fma(self) -> PendingOp:
        """Maps f32 contractions onto fused multiply-adds.

        It runs only in a module that has `fallback_opt`.
        """

    def vector_contract_to_packed_type_dot_product(self) -> PendingOp:
        """Maps bf16 and 8-bit contractions onto x86's dot product instructions.

        It runs only in a module that has `fallback_opt`.
        """

class _transform__apply_patterns:
    """Folds, erases dead ops and applies the patterns that the region lists, inside each target, until
    nothing changes. The target itself is not rewritten.

    In a target that is isolated from above, such as a function, constants are also merged and hoisted
    and blocks are simplified. Handles follow replacements; if an op that a later step needs is replaced
    by one of another kind, this fails silenceably, as it does when a limit is reached first. A target that
    holds the script is a definite failure.

    Args:
        target: The ops whose regions are rewritten.
        apply_cse: Takes turns with CSE until that finds nothing either.
        max_iterations: The most sweeps over a target; -1 for no limit. Default: `-1 : i64`.
        max_num_rewrites: The most pattern applications in one sweep; -1 for no limit. Default: `-1 : i64`.
        patterns: The `transform.apply_patterns.*` ops that name the patterns.
    """

    arm_neon: _transform__apply_patterns__arm_neon

    arm_sve: _transform__apply_patterns__arm_sve

    def canonicalization(self) -> PendingOp:
        """The canonicalizations of all registered ops.
        """

    gpu: _transform__apply_patterns__gpu

    linalg: _transform__apply_patterns__linalg

    memref: _transform__apply_patterns__memref

    def pdl(self, *, body: _Body | None = None) -> PendingOp:
        """The `pdl.pattern` ops in its region, with their rewrites. `mlir-opt` does not have this op.

        A pattern that calls a native function which is not registered, or has other types, is a definite
        failure. One that would leave invalid IR is undone.

        ```mlir
        transform.apply_patterns to %function {
          transform.apply_patterns.pdl {
            pdl.pattern @drop_markers : benefit(1) {
              %marker = operation "my.marker"
              rewrite %marker { erase %marker }
            }
          }
        } : !transform.any_op
        ```

        Args:
            body: The patterns.
        """

    scf: _transform__apply_patterns__scf

    tensor: _transform__apply_patterns__tensor

    vector: _transform__apply_patterns__vector

    x86vector: _transform__apply_patterns__x86vector

    def __call__(self, target: Handle, *, apply_cse: bool = False, max_iterations: int | None = None, max_num_rewrites: int | None = None, patterns: _Body | None = None) -> None:
        """Folds, erases dead ops and applies the patterns that the region lists, inside each target, until
        nothing changes. The target itself is not rewritten.

        In a target that is isolated from above, such as a function, constants are also merged and hoisted
        and blocks are simplified. Handles follow replacements; if an op that a later step needs is replaced
        by one of another kind, this fails silenceably, as it does when a limit is reached first. A target that
        holds the script is a definite failure.

        Args:
            target: The ops whose regions are rewritten.
            apply_cse: Takes turns with CSE until that finds nothing either.
            max_iterations: The most sweeps over a target; -1 for no limit. Default: `-1 : i64`.
            max_num_rewrites: The most pattern applications in one sweep; -1 for no limit. Default: `-1 : i64`.
            patterns: The `transform.apply_patterns.*` ops that name the patterns.
        """

class _transform__bufferization:
    """The ops whose names start with `transform.bufferization.`.
    """

    def buffer_loop_hoisting(self, target: Handle) -> None:
        """Allocates buffers once before a loop, and not in each iteration.

        A buffer stays if it outlives its iteration, if its size varies, or if the loop is parallel.

        Args:
            target: The ops in which to look.
        """

    def eliminate_empty_tensors(self, target: Handle) -> None:
        """Computes into the slice that a result is bound for, in place of a `tensor.empty`.

        Args:
            target: The ops in which to look.
        """

    def empty_tensor_to_alloc_tensor(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Turns each `tensor.empty` into an explicit `bufferization.alloc_tensor`.

        Args:
            target: The empty tensors. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The allocations.
        """

    def one_shot_bufferize(self, target: Handle, *, function_boundary_type_conversion: Literal["InferLayoutMap", "IdentityLayoutMap", "FullyDynamicLayoutMap"] | None = None, allow_return_allocs_from_loops: bool | None = None, allow_unknown_ops: bool | None = None, bufferize_function_boundaries: bool | None = None, dump_alias_sets: bool | None = None, test_analysis_only: bool | None = None, print_conflicts: bool | None = None, check_parallel_regions: bool | None = None, memcpy_op: str | None = None, explain_copies: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Gives every tensor in a module or function a buffer, copying only where a write would clash.

        Fails silenceably, and changes nothing, if an op cannot be bufferized as the attributes ask.

        Args:
            target: The modules or functions. Consumed.
            function_boundary_type_conversion: The layout of the memrefs in function signatures.
            allow_return_allocs_from_loops: Lets a loop yield another buffer than the one that it was given. Default: `false`.
            allow_unknown_ops: Leaves ops that cannot be bufferized, between conversions. Default: `false`.
            bufferize_function_boundaries: Bufferizes the signatures of functions, and calls. The target has to be a module. Default: `false`.
            dump_alias_sets: With `test_analysis_only`, lists the tensors that may share each buffer. Default: `false`.
            test_analysis_only: Only writes the decisions on the ops, as attributes. Default: `false`.
            print_conflicts: With `test_analysis_only`, marks the ops of each conflict. Default: `false`.
            check_parallel_regions: Keeps threads from writing to one buffer that was made outside their loop. Default: `true`.
            memcpy_op: `memref.copy` or `linalg.copy`. Default: `"memref.copy"`.
            explain_copies: Says in a remark why each copy exists, as `--trace` does. `mlir-opt` ignores it.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The targets.
        """

class _transform__debug:
    """The ops whose names start with `transform.debug.`.
    """

    def emit_param_as_remark(self, param: Handle, *, anchor: Handle | None = None, message: str | None = None) -> None:
        """Emits a remark that lists the items of a param.

        Args:
            param: What to list.
            anchor: The ops to emit it at. Without it, this op.
            message: Goes before the list.
        """

    def emit_remark_at(self, at: Handle, message: str) -> None:
        """Emits a remark at each op or value of a handle.

        Args:
            at: Where.
            message: The text.
        """

class _transform__dlti:
    """The ops whose names start with `transform.dlti.`.
    """

    def query(self, target: Handle, keys: Sequence[_AttributeLike], *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Looks up a path of keys in the target description nearest to each op.

        That is the first `dlti` table among the attributes of the op, or else of the nearest op around it
        that has one. Each key but the last has to give a further table.

        Fails silenceably if there is no table, or if a key is not in it. Tables further out are not tried.
        A query of an `#llvm.target` needs the fallback.

        ```mlir
        %line = transform.dlti.query ["CPU", "cache_line"] at %func : (!transform.any_op) -> !transform.any_param
        ```

        Args:
            target: The ops.
            keys: Strings and types, from the outermost table inwards.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            associated_attr: What the last key stands for, for each op.
        """

class _transform__func:
    """The ops whose names start with `transform.func.`.
    """

    def cast_and_call(self, insertion_point: Handle, *, inputs: Handle | None = None, outputs: Handle | None = None, function: Handle | None = None, insert_after: bool = False, function_name: str | None = None, conversions: _Body | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Inserts a call that takes some payload values and stands in for others, with casts where the
        types differ.

        That the function computes the outputs is believed, and no op is erased. Fails silenceably if the numbers
        of values do not fit the function, if no conversion bridges two types, or if a value would be used before
        it is defined.

        Args:
            insertion_point: The one op beside which the call goes.
            inputs: What the call takes.
            outputs: What its results stand in for.
            function: The function, if it is not given by name.
            insert_after: Puts the call after that op, and not before.
            function_name: The name of the function.
            conversions: The `transform.type_conversion.*` ops that make the casts.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result: The call.
        """

    def deduplicate_func_args(self, module_: Handle, function_name: str, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Merges the parameters of a function to which its only call passes the same value.

        Fails silenceably if the function has not exactly one call, or if that passes no value twice.

        Args:
            module_: The op whose symbol table has the function. Consumed.
            function_name: The name of the function.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed_module: The same op.
            transformed_function: The function.
        """

    def replace_func_signature(self, module_: Handle, function_name: str, args_interchange: Sequence[int], results_interchange: Sequence[int], *, adjust_func_calls: bool = False, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Reorders the parameters and results of a function, and on request those of its calls.

        Fails silenceably if a list is no permutation, or if the function has calls that would be left behind.

        Args:
            module_: The op whose symbol table has the function. Consumed.
            function_name: The name of the function.
            args_interchange: For each new argument, the position that it had.
            results_interchange: For each new result, the position that it had.
            adjust_func_calls: Changes the calls too.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed_module: The same op.
            transformed_function: The function.
        """

class _transform__gpu:
    """The ops whose names start with `transform.gpu.`.
    """

    def map_forall_to_blocks(self, target: Handle, *, grid_dims: Sequence[int] | None = None, generate_gpu_launch: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Runs the iterations of the outermost `scf.forall` as the blocks of a GPU grid.

        It runs only in a module that has `fallback_opt`.

        Args:
            target: Consumed.
            grid_dims: Default: `array<i64>`.
            generate_gpu_launch
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result
        """

    def map_nested_forall_to_threads(self, target: Handle, *, block_dims: Sequence[int] | None = None, sync_after_distribute: bool | None = None, warp_size: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Runs the iterations of the `scf.forall` ops in a launch as the threads of a block.

        It runs only in a module that has `fallback_opt`.

        Args:
            target: Consumed.
            block_dims: Default: `array<i64>`.
            sync_after_distribute: Default: `true`.
            warp_size: Default: `32 : i64`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result
        """

class _transform__loop:
    """The ops whose names start with `transform.loop.`.
    """

    def coalesce(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Merges perfectly nested loops into one loop that counts all their iterations.

        Every run of two or more loops is merged whose bounds are known before its first loop, and which
        pass their loop-carried values down and up again. Fails silenceably if there is no such run.

        Args:
            target: The outermost `scf.for` or `affine.for` of each nest. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The outermost loop of each nest afterwards.
        """

    def forall_to_for(self, target: Handle, *, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> list[Handle]:
        """Turns an `scf.forall` into nested `scf.for` loops. There is one result for each, outermost first.

        Fails silenceably if the loop has shared outputs.

        Args:
            target: Exactly one loop. Consumed.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: What it became.
        """

    def forall_to_parallel(self, target: Handle, *, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> list[Handle]:
        """Turns an `scf.forall` into an `scf.parallel`, which is the one result.

        Fails silenceably if the loop has shared outputs.

        Args:
            target: Exactly one loop. Consumed.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: What it became.
        """

    def fuse_sibling(self, target: Handle, source: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Merges two `scf.for` or two `scf.forall` loops of one block that have the same bounds.

        The new loop stands where `source` stood, and has the body and results of `target` first. Fails
        silenceably if either loop needs the other's results, or if two accesses to the same memory may
        change places. Memref arguments may overlap, unless declared distinct.

        Args:
            target: The one loop that moves. Consumed.
            source: The one loop that it joins. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            fused_loop: The new loop.
        """

    def hoist_loop_invariant_subsets(self, target: Handle) -> None:
        """Where each iteration of a loop extracts a fixed part of a loop-carried tensor and inserts its new
        value, does both once, around the loop, and carries the part instead.

        Nothing else in the loop may touch that part. Handles to the loop and to the moved ops stay valid.

        Args:
            target: The loops.
        """

    def outline(self, target: Handle, func_name: str, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Moves each target into a new function, and calls that from an `scf.execute_region` in its place.

        A target need not be a loop. Fails silenceably, before any is moved, unless each has exactly one
        region and is inside a function.

        Args:
            target: The ops to move. Consumed.
            func_name: The name of the function. Where it is taken, `_0`, `_1` and so on are appended.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            function: The new functions.
            call: The calls.
        """

    def parallel_for_to_nested_fors(self, target: Handle, *, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> list[Handle]:
        """Turns an `scf.parallel` into nested `scf.for` loops. The one result is the outermost.

        Reductions become loop-carried values.

        Args:
            target: Exactly one loop. Consumed.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: What it became.
        """

    def peel(self, target: Handle, *, peel_front: bool | None = None, fail_if_already_divisible: bool | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Moves the last iteration of a loop, if it has less than a whole step left, to a loop of its own.
        With `peel_front`, moves the first iteration.

        Peeling the last iteration also simplifies the `affine.min` and `affine.max` ops that only served to
        cut it short. Fails silenceably if there is known to be nothing to peel.

        Args:
            target: The loops. Consumed.
            peel_front: Peels the first iteration rather than the last. Default: `false`.
            fail_if_already_divisible: Has no effect: a step that is known to divide the range is always a failure. Default: `false`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            peeled_loop: The loops that keep the other iterations.
            remainder_loop: The new loops, which run at most once.
        """

    def pipeline(self, target: Handle, *, iteration_interval: int | None = None, read_latency: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Overlaps the iterations of a loop, so that loads start ahead of their uses.

        Each op starts as soon as its operands are ready. A `vector.transfer_read` takes `read_latency` cycles,
        and any other op one.

        Fails silenceably if the trip count is not a constant or is too small for the overlap, if a carried value
        would not be ready in time, or if two accesses to the same memory may change places.

        Args:
            target: The loops. Consumed.
            iteration_interval: The cycles from the start of one iteration to that of the next. Default: `1 : i64`.
            read_latency: The cycles that a `vector.transfer_read` takes. Default: `10 : i64`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The new loops, in which all stages run.
        """

    def promote_if_one_iteration(self, target: Handle) -> None:
        """Replaces each `scf.for`, `scf.forall` or `affine.for` that is known to run once with its body.
        Other loops stay as they are.

        Args:
            target: The loops. Consumed.
        """

    def unroll(self, target: Handle, factor: int) -> None:
        """Makes each iteration of a loop do the work of `factor` iterations.

        Iterations that are left over run in a copy of the loop, and a loop that then runs once is
        replaced by its body. An `scf.for` with fewer than `factor` iterations stays as it is.

        Fails silenceably on an `affine.for` with fewer than `factor` iterations, if the wider step may
        not fit the counter's type, or if the copies would hold more ops than `--max-created-ops`.

        Args:
            target: The `scf.for` or `affine.for` loops. Consumed.
            factor: How many iterations become one. Must be positive.
        """

    def unroll_and_jam(self, target: Handle, factor: int) -> None:
        """Unrolls an outer loop by `factor`, and merges the copies of each loop nested in it.

        Fails silenceably if an inner loop's bounds depend on the outer loop, or if two accesses to the
        same memory may change places. Memref arguments may overlap, unless declared distinct.
        An `scf.for` needs a constant trip count that the factor divides or exceeds, and no results.

        Args:
            target: The `scf.for` or `affine.for` loops. Consumed.
            factor: How many iterations become one. Must be positive.
        """

class _transform__match__param:
    """The ops whose names start with `transform.match.param.`.
    """

    def cmpi(self, param: Handle, reference: Handle, predicate: Literal["eq", "ne", "lt", "le", "gt", "ge"]) -> None:
        """Matches if two params of equal length compare as asked, item by item, as signed integers.

        Args:
            param: The left sides.
            reference: The right sides.
            predicate: The comparison.
        """

class _transform__match__structured:
    """Matches a structured op that passes the predicates in the body, which run in order until one
    fails.

    With `failures(suppress)` the match is optional: it always succeeds, and the results that were
    not reached are empty.

    ```mlir
    %rank = transform.match.structured %candidate : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%op: !transform.any_op):
      transform.match.structured.dim %op[-1] {reduction} : !transform.any_op
      %loops = transform.match.structured.rank %op : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %loops : !transform.param<i64>
    }
    ```

    Args:
        current: Exactly one op.
        failure_propagation_mode: Whether a mismatch is a failure. By default it is.
        body: Takes a handle to the op.
        num_results: How many handles the result of open length has, if the op cannot tell.
        result_types: The types of all the results, in place of the inferred ones.

    Returns:
        outputs: What the body yields.
    """

    def body(self, target: Handle, *, reduction_position: int | None = None, passthrough: bool = False, elementwise: bool = False, contraction: Sequence[str] | None = None) -> None:
        """Checks what the body of the structured op computes, by exactly one of the attributes.

        Args:
            target: The op being matched.
            reduction_position: One op combines the init at this position with a value that depends on no init.
            passthrough: It yields the inputs unchanged.
            elementwise: Each element of the results comes from one element of each input.
            contraction: The names of an op that combines the two inputs, and of one that adds that to the init.
        """

    def classify_contraction_dims(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle, Handle]:
        """Sorts the loops of an op with two inputs and one init by their part in
        `C[batch, m, n] += A[batch, m, k] * B[batch, k, n]`. The body is not looked at.

        Args:
            target: The op being matched.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            batch: The parallel loops that index all three operands.
            m: The parallel loops that index `A` and `C` only.
            n: The parallel loops that index `B` and `C` only.
            k: The reductions that index `A` and `B`.
        """

    def classify_convolution_dims(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle, Handle, Handle, Handle, Handle, Handle]:
        """Sorts the loops of an op with an image, a filter and one init by their part in a convolution.
        The body is not looked at.

        Args:
            target: The op being matched.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            batch: The parallel loops that index the image and the result only.
            output_image: The parallel loops that move the window.
            output_channel: The parallel loops that index the filter and the result only.
            filter_loop: The reductions over the window.
            input_channel: The other reductions that index the image and the filter.
            depth: The parallel loops that index all three operands.
            strides: The step in the image of each `output_image` loop.
            dilations: The step in the image of each `filter_loop` loop.
        """

    def dim(self, target: Handle, raw_dim_list: Sequence[int], *, is_inverted: bool = False, is_all: bool = False, parallel: bool = False, reduction: bool = False, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle | None:
        """Checks that the structured op has the chosen loops, optionally of one kind, and captures their
        sizes.

        The choice is `all`, a list such as `0, -1`, where `-1` is the last, or `except(..)` of a list.

        Args:
            target: The op being matched.
            raw_dim_list: The listed loops.
            is_inverted: Chooses the loops that are not listed.
            is_all: Chooses every loop.
            parallel: They must be parallel.
            reduction: They must be reductions.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            sizes: Their sizes; the lowest 64-bit integer for a dynamic one.
        """

    def elemental_bitwidth(self, value: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """The number of bits in an integer or float, or in each element of a shaped value of them.

        Args:
            value: Exactly one value.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            bits: The number.
        """

    def init(self, target: Handle, raw_position_list: Sequence[int], *, is_inverted: bool = False, is_all: bool = False, permutation: bool = False, projected_permutation: bool = False, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle | None:
        """Checks the chosen inits of the structured op, and optionally captures them.

        The choice is `all`, a list such as `0, -1`, where `-1` is the last, or `except(..)` of a
        list.

        Args:
            target: The op being matched.
            raw_position_list: The listed positions.
            is_inverted: Chooses the positions that are not listed.
            is_all: Chooses every position.
            permutation: Their indexing maps must use each loop exactly once.
            projected_permutation: Their indexing maps must use each loop at most once, and nothing else.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            captured: By its type: the chosen values, the ops that define them, or their indexing maps.
        """

    def input(self, target: Handle, raw_position_list: Sequence[int], *, is_inverted: bool = False, is_all: bool = False, permutation: bool = False, projected_permutation: bool = False, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle | None:
        """Checks the chosen inputs of the structured op, and optionally captures them.

        The choice is `all`, a list such as `0, -1`, where `-1` is the last, or `except(..)` of a
        list.

        Args:
            target: The op being matched.
            raw_position_list: The listed positions.
            is_inverted: Chooses the positions that are not listed.
            is_all: Chooses every position.
            permutation: Their indexing maps must use each loop exactly once.
            projected_permutation: Their indexing maps must use each loop at most once, and nothing else.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            captured: By its type: the chosen values, the ops that define them, or their indexing maps.
        """

    def num_inits(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """The number of inits of the structured op.

        Args:
            target: The op being matched.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            count: The number.
        """

    def num_inputs(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """The number of inputs of the structured op.

        Args:
            target: The op being matched.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            count: The number.
        """

    def rank(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """The number of loops of the structured op.

        Args:
            target: The op being matched.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            rank: The number.
        """

    def result(self, target: Handle, position: int, *, any: bool = False, single: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Captures a result of the structured op, or an op that uses it.

        Args:
            target: The op being matched.
            position: Which result; `-1` is the last.
            any: Captures one of its users.
            single: Captures its user, and fails if it has several uses.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            captured: An op handle with `any` or `single`, otherwise a value handle.
        """

    def yield_(self, handles: Handle | Sequence[Handle] = ()) -> PendingOp:
        """Ends the body of a `transform.match.structured` and gives it its results.

        Args:
            handles: One for each result.
        """

    def __call__(self, current: Handle, *, failure_propagation_mode: Literal["propagate", "suppress"] | None = None, body: _Body | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> list[Handle]:
        """Matches a structured op that passes the predicates in the body, which run in order until one
        fails.

        With `failures(suppress)` the match is optional: it always succeeds, and the results that were
        not reached are empty.

        ```mlir
        %rank = transform.match.structured %candidate : (!transform.any_op) -> !transform.param<i64> {
        ^bb0(%op: !transform.any_op):
          transform.match.structured.dim %op[-1] {reduction} : !transform.any_op
          %loops = transform.match.structured.rank %op : (!transform.any_op) -> !transform.param<i64>
          transform.match.structured.yield %loops : !transform.param<i64>
        }
        ```

        Args:
            current: Exactly one op.
            failure_propagation_mode: Whether a mismatch is a failure. By default it is.
            body: Takes a handle to the op.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            outputs: What the body yields.
        """

class _transform__match:
    """The ops whose names start with `transform.match.`.
    """

    def operation_empty(self, operand_handle: Handle) -> None:
        """Matches a handle that holds no op. More than one op is a definite failure.

        Args:
            operand_handle: At most one op.
        """

    def operation_name(self, operand_handle: Handle, op_names: Sequence[str]) -> None:
        """Matches one op if it has any of the given names.

        Args:
            operand_handle: Exactly one op.
            op_names: The names to accept.
        """

    param: _transform__match__param

    structured: _transform__match__structured

class _transform__memref:
    """The ops whose names start with `transform.memref.`.
    """

    def alloca_to_global(self, alloca: Handle, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Replaces each stack buffer with a new global.

        Fails silenceably if the size is not static, or if the buffer is read and the iterations of a parallel
        loop or the calls of a recursive function would share it. In a memory space other than the default,
        a global is taken to exist once for each iteration of a parallel loop, as a GPU's shared memory does.

        Args:
            alloca: The buffers. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            getGlobal: The ops that replace them.
            global: The new globals.
        """

    def erase_dead_alloc_and_stores(self, target: Handle) -> None:
        """Forwards vector transfers from stores to loads, erases the stores that are overwritten unread, and then
        removes the buffers that are never read.

        Args:
            target: The ops whose regions are cleaned.
        """

    def make_loop_independent(self, target: Handle, num_loops: int, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Enlarges a stack buffer until its size does not depend on the enclosing loops, and gives its users a
        subview of the old size.

        Fails silenceably if there are too few loops, if no bound of a size holds in all their iterations, or
        if a user needs a buffer without gaps.

        Args:
            target: The `memref.alloca` ops. Consumed.
            num_loops: How many of the nearest `scf.for` loops count.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The subviews, or the targets whose size did not vary.
        """

    def multibuffer(self, target: Handle, factor: int, *, skip_analysis: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Gives successive iterations of a loop different copies of a temporary buffer.

        A buffer with a use outside all loops is skipped. Fails silenceably unless each iteration overwrites
        the whole buffer before any other use, or if a user needs the buffer's layout.

        Args:
            target: The buffers. Consumed.
            factor: The number of copies.
            skip_analysis: Vouches that no iteration reads what another wrote.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The allocations that hold all the copies.
        """

class _transform__nvgpu:
    """The ops whose names start with `transform.nvgpu.`.
    """

    def create_async_groups(self, target: Handle, *, bypass_l1: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Turns vector copies into shared memory into groups of asynchronous copies.

        It runs only in a module that has `fallback_opt`.

        Args:
            target: Consumed.
            bypass_l1
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result
        """

    def pipeline_shared_memory_copies(self, for_op: Handle, depth: int, *, peel_epilogue: bool = False, failure_propagation_mode: Literal["propagate", "suppress"] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Starts a loop's copies into shared memory some iterations before they are needed.

        It runs only in a module that has `fallback_opt`.

        Args:
            for_op: Consumed.
            depth
            peel_epilogue
            failure_propagation_mode: Default: `2 : i32`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result
        """

    def rewrite_copy_as_tma(self, target: Handle) -> None:
        """Has the tensor memory accelerator perform each copy.

        It runs only in a module that has `fallback_opt`.

        Args:
            target: Consumed.
        """

    def rewrite_matmul_as_mma_sync(self, target: Handle) -> None:
        """Has one warp's tensor core instruction perform each matrix product.

        It runs only in a module that has `fallback_opt`.

        Args:
            target: Consumed.
        """

class _transform__param:
    """The ops whose names start with `transform.param.`.
    """

    def constant(self, value: _AttributeLike, *, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> Handle:
        """Makes a param that holds one attribute.

        Args:
            value: The attribute.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            param: Holds it.
        """

class _transform__scf:
    """The ops whose names start with `transform.scf.`.
    """

    def take_assumed_branch(self, target: Handle, *, take_else_branch: bool = False) -> None:
        """Replaces each `scf.if` with its `then` branch, or with its `else` branch.

        The script vouches that the condition always picks that branch: nothing checks it. Handles to ops
        in the branch stay valid. Fails definitely if there is no such branch.

        Args:
            target: The branches.
            take_else_branch: Keeps the `else` branch.
        """

class _transform__sparse_tensor__match:
    """The ops whose names start with `transform.sparse_tensor.match.`.
    """

    def sparse_inout(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Matches an op that has a sparse operand or result.

        It runs only in a module that has `fallback_opt`.

        Args:
            target
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result
        """

class _transform__sparse_tensor:
    """The ops whose names start with `transform.sparse_tensor.`.
    """

    match: _transform__sparse_tensor__match

class _transform__structured__gpu:
    """The ops whose names start with `transform.structured.gpu.`.
    """

    def map_copy_to_threads(self, target: Handle, total_num_threads: int, desired_bit_alignment: int, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Shares a copy or pad among GPU threads, each moving as wide a vector as alignment allows.

        It runs only in a module that has `fallback_opt`.

        Args:
            target: Consumed.
            total_num_threads
            desired_bit_alignment
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            forall_op
            tiled_op
        """

class _transform__structured__hoist_pad:
    """Moves each `tensor.pad` out of the `scf.for` loops around it, and keeps all its tiles in one tensor.

    An accumulator that the one loop carries is padded before it, and carried in that form. Fails
    silenceably if the pad depends on anything else that the loops compute, but for indices.

    Args:
        target: The pads. Consumed.
        num_loops: The most loops to leave.
        transpose: The order in which the dimensions of a tile are stored. Default: `array<i64>`.
        result_types: The types of all the results, in place of the inferred ones.

    Returns:
        transformed: The pads above the loops.
    """

    def build_packing_loop_nest(self, target: Handle, loop: Handle, *, transpose: Sequence[int] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Builds above a loop what `hoist_pad` would, and leaves the pad and its users as they are.

        Args:
            target: One `tensor.pad`.
            loop: One `scf.for` around it.
            transpose: The order in which the dimensions of a tile are stored. Default: `array<i64>`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            packing_loop: The outermost new loop, or the new pad if it needs none.
        """

    def __call__(self, target: Handle, num_loops: int, *, transpose: Sequence[int] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Moves each `tensor.pad` out of the `scf.for` loops around it, and keeps all its tiles in one tensor.

        An accumulator that the one loop carries is padded before it, and carried in that form. Fails
        silenceably if the pad depends on anything else that the loops compute, but for indices.

        Args:
            target: The pads. Consumed.
            num_loops: The most loops to leave.
            transpose: The order in which the dimensions of a tile are stored. Default: `array<i64>`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The pads above the loops.
        """

class _transform__structured:
    """The ops whose names start with `transform.structured.`.
    """

    def bufferize_to_allocation(self, target: Handle, *, memory_space: _AttributeLike | None = None, memcpy_op: str | None = None, alloc_op: str | None = None, bufferize_destination_only: bool = False, emit_dealloc: bool = False, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Gives each target's result a buffer of its own, in a chosen memory space.

        Args:
            target: Pads, explicit allocations, and ops with one destination, which may be masked.
            memory_space: Where the buffers lie.
            memcpy_op: The op that fills a buffer: `bufferization.materialize_in_destination`, `memref.copy` or `linalg.copy`. Default: `"bufferization.materialize_in_destination"`.
            alloc_op: `memref.alloc` or `memref.alloca`. Default: `"memref.alloc"`.
            bufferize_destination_only: Leaves the target on tensors, and its handle valid.
            emit_dealloc: Frees each buffer at the end of its block. The script vouches that it is not used after that.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            allocated_buffer: The new buffers.
            new_ops: All the ops that were created.
        """

    def continuous_tile_sizes(self, target: Handle, dimension: int, target_size: int, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Computes tile sizes that cover one loop of an op exactly: the target size, and then falling powers of two.

        With `structured.split` and its `multiway` option, each size gets a chunk of the loop with no partial
        tile. Params need a static trip count; op handles get new ops that compute the numbers.

        Args:
            target: One tileable op.
            dimension: The loop to cover.
            target_size: The first and largest size.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            tile_sizes: The sizes.
            chunk_sizes: For each size, the number of iterations that its tiles cover.
        """

    def convert_conv2d_to_img2col(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Rewrites each 2-D convolution as a gathering of its windows and a matrix product.

        It takes `conv_2d_nhwc_hwcf`, `conv_2d_nhwc_fhwc`, `conv_2d_nchw_fchw` and `depthwise_conv_2d_nhwc_hwc`,
        on tensors with static shapes.

        Args:
            target: The convolutions. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            img2col_tensor: The ops that gather the windows.
            transformed: The ops whose results replace theirs.
        """

    def convert_to_loops(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Replaces each op on buffers with a nest of `scf.for` loops that load, compute and store scalars.

        Args:
            target: The ops to lower. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            loops: The loops of all the targets, each nest outermost first.
        """

    def decompose(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Drops from each convolution or pooling on tensors a dimension along which the window has one element
        and one position, so that a 2-D op becomes a 1-D one.

        Args:
            target: The convolutions and poolings. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The named ops with one dimension less.
        """

    def decompose_interface(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Expands each compound op into the simpler ops that define it.

        Args:
            target: `linalg.softmax` on tensors, or any op that implements `Decomposable`. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The ops whose results replace theirs.
        """

    def decompose_winograd_op(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Expands each Winograd transform op into `scf.for` loops of small matrix products.

        Args:
            target: The filter, input and output transforms. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The outermost loops.
        """

    def eliminate_empty_tensors(self, target: Handle) -> None:
        """Reuses an otherwise unused output of a linalg op in place of a `tensor.empty` that feeds it.

        Args:
            target: The ops in which to look.
        """

    def flatten_elementwise(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Collapses all the loops of each elementwise op into one.

        Fails silenceably if it transposes or broadcasts an operand, or has a buffer that is not contiguous.

        Args:
            target: The elementwise ops. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The ops with at most one loop.
        """

    def fuse(self, target: Handle, *, sizes: _Sizes = (), interchange: _Sizes = (), apply_cleanup: bool = False, use_forall: bool = False, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, list[Handle]]:
        """Tiles each target, and fuses the ops that produce its operands, and theirs, into the new loops.

        A producer stays outside where fusing it would change the meaning, as the op that initializes
        an accumulator does when a reduction is tiled. The sizes are as for `structured.tile_using_for`.

        Args:
            target: The ops to tile. Consumed.
            sizes: The size of a tile along each loop; zero leaves the loop untiled.
            interchange: The target's loops in the order that the new loops take, outermost first.
            apply_cleanup: Also fuses through casts, slices, and expansions and collapses of shape.
            use_forall: Creates one `scf.forall` in place of `scf.for` loops.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The ops that compute one tile of the targets.
            loops: The new loops, outermost first.
        """

    def fuse_into_containing_op(self, producers: Handle, container: Handle, *, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Gives each use of the producers inside the containing op its own copy of the producer.

        Where the use is a `tensor.extract_slice`, the copy computes just that slice. A producer that
        initializes a shared output of an `scf.forall` moves into it, if the loop is proved to overwrite
        all of that output.

        Fails silenceably, and changes nothing, if a producer has no use there or has side effects.

        Args:
            producers: The ops to fuse, in any order. Consumed.
            container: The one op, usually a loop, to fuse them into.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            fused_op: The copies.
            new_containing_op: The containing op, or the loop that replaced it to yield the producers' results too.
        """

    def generalize(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Replaces each named structured op with the `linalg.generic` that does the same.

        Args:
            target: The structured ops. A `linalg.generic` stays as it is. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            generic: The `linalg.generic` ops.
        """

    gpu: _transform__structured__gpu

    hoist_pad: _transform__structured__hoist_pad

    def hoist_redundant_vector_broadcasts(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Where an `scf.for` in a target carries a vector only to extract one part, and yields a broadcast of
        such a part, makes it carry the part. A loop that may not run goes into an `scf.if`.

        Loop-invariant ops are hoisted first. It succeeds whether or not it finds anything.

        Args:
            target: The ops that hold the loops. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The same ops.
        """

    def hoist_redundant_vector_transfers(self, target: Handle, *, verify_non_zero_trip: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Where each iteration of an `scf.for` or `affine.for` reads a vector from a fixed part of a buffer and
        writes it back, does both once, around the loop, and carries the vector. A read of a part that the
        loop does not write moves by itself.

        Loop-invariant ops are hoisted first. A transfer stays if another op in the loop may touch its part,
        as one on a function's other arguments may unless they are declared distinct.

        Args:
            target: The functions. Consumed.
            verify_non_zero_trip: Leaves a loop alone that is not proved to run. Otherwise it goes into an `scf.if`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The same functions.
        """

    def insert_slice_to_copy(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Makes a `linalg.copy`, which can be tiled, do the work of each insertion of a slice.

        Args:
            target: `tensor.insert_slice` and `tensor.parallel_insert_slice` ops. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The copies. A source that is one already gets no other.
        """

    def interchange(self, target: Handle, *, iterator_interchange: Sequence[int] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Reorders the loops of each `linalg.generic`.

        Args:
            target: The ops whose loops to reorder. Consumed.
            iterator_interchange: All the old loops in their new order, outermost first. Without it nothing changes. Default: `array<i64>`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            reordered: The same ops.
        """

    def linalg_copy_to_memref(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Turns each `linalg.copy` into a `memref.copy`.

        It has to be between buffers of one rank and element type that do not visibly overlap.

        Args:
            target: The `linalg.copy` ops. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The `memref.copy` ops.
        """

    def lower_pack(self, target: Handle, *, lowerPadLikeWithInsertSlice: bool | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle]:
        """Spells each `linalg.pack` as a pad, an expansion and a transpose.

        Args:
            target: The packs. Consumed.
            lowerPadLikeWithInsertSlice: Spells a pack that only pads as a pad and a `tensor.insert_slice`. Default: `true`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            pad_op: The pads.
            expand_shape_op: The expansions.
            transpose_op: The transposes.
        """

    def lower_unpack(self, target: Handle, *, lowerUnpadLikeWithExtractSlice: bool | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle, Handle]:
        """Spells each `linalg.unpack` as a transpose, a collapse, a slice and a copy.

        Args:
            target: The unpacks. Consumed.
            lowerUnpadLikeWithExtractSlice: Spells an unpack that only drops padding as one `tensor.extract_slice`. Default: `true`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            empty_op: The destinations of the transposes.
            transpose_op: The transposes.
            collapse_shape_op: The collapses.
            extract_slice_op: The slices.
        """

    def match(self, target: Handle, *, ops: Sequence[str] | None = None, interface: Literal["LinalgOp", "TilingInterface", "LoopLikeInterface"] | None = None, op_attrs: Mapping[str, _AttributeLike] | None = None, filter_result_type: str | Type | None = None, filter_operand_types: Sequence[str | Type] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds the ops in one target, itself included, that meet all of the given conditions.

        Nested ops come before the op that holds them. A target of any other length than one is a
        definite failure.

        ```mlir
        transform.sequence failures(propagate) {
        ^bb0(%root: !transform.any_op):
          %hot = transform.structured.match ops{["scf.for"]} attributes {hot} in %root
            : (!transform.any_op) -> !transform.op<"scf.for">
        }
        ```

        Args:
            target: The op to search.
            ops: The op must have one of these names.
            interface: It must implement this interface.
            op_attrs: It must have these attributes, with these values.
            filter_result_type: It must have one result, of this type.
            filter_operand_types: Its operands must have these types; given one type, all must have that.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            results: The ops that match.
        """

    def multitile_sizes(self, target: Handle, dimension: int, target_size: int, *, divisor: int | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle]:
        """Finds two tile sizes that together cover a loop of each target, with no partial tile.

        Both are multiples of `divisor` and close to `target_size`. Split the target at the third
        result, and tile the parts by the first and the second. With a param type, the results are
        numbers and the loop must have a static size; with a handle type, they are ops that compute them.

        Args:
            target: The structured ops.
            dimension: The loop to cover.
            target_size: The tile size to aim for.
            divisor: What both sizes must be multiples of. Default: `1 : i64`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            low_size: The smaller size.
            high_size: The larger size.
            split_point: The number of iterations that the smaller tiles cover.
        """

    def pack(self, target: Handle, *, sizes: _Sizes = (), result_types: Sequence[str | Type] | None = None) -> Handle:
        """Stores the operands of one structured op on tensors tile by tile, and adds a loop for each size.

        Partial tiles are padded with values that change no result. If there are none, the op skips the added
        iterations. Fails silenceably, and changes nothing, if a packed loop is part of a larger subscript, or
        iterations that depend on each other would change places.

        Args:
            target: The op, or none. Consumed.
            sizes: The size of a tile along each loop; zero leaves it whole.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            packed_op: The `linalg.generic` on the packed operands.
        """

    def pack_greedily(self, target: Handle, *, sizes: _Sizes = (), matmul_padded_sizes_next_multiple_of: Sequence[int] | None = None, matmul_inner_dims_order: Sequence[int] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds a matrix product among the loops of each structured op, makes its three loops the innermost, and
        packs them as `structured.pack` does. An op where that cannot be done stays as it is.

        Args:
            target: The ops. Those that are not structured are dropped. Consumed.
            sizes: The size of a tile along `m`, `n` and `k`.
            matmul_padded_sizes_next_multiple_of: Where this is not zero, the one tile is the whole loop, rounded up to a multiple of it. Default: `array<i64>`.
            matmul_inner_dims_order: The place of `m`, `n` and `k` among the three innermost loops. Default: `array<i64>`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            packed_op: For each structured op, the packed one or itself.
        """

    def pack_transpose(self, target_pack_or_un_pack_op: Handle, target_linalg_op: Handle, *, outer_perm: Sequence[int] | None = None, inner_perm: Sequence[int] | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle]:
        """Reorders the dimensions of one packed operand, and adapts the op that computes on it.

        If the operand is an init, the unpack of its result is adapted too, and nothing else may use that result.

        Args:
            target_pack_or_un_pack_op: The `linalg.pack` of the operand, or the `linalg.unpack` of a result. If it is empty, so are the results. Consumed.
            target_linalg_op: The structured op. Consumed.
            outer_perm: The new order of the dimensions that count tiles. Default: `array<i64>`.
            inner_perm: The new order of the dimensions of a tile. Default: `array<i64>`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            packed_op: The new structured op.
            pack_op: The new pack.
            un_pack_op: The new unpack, if the operand is an init.
        """

    def pad(self, target: Handle, *, multiples: _Sizes = (), padding_values: Sequence[_AttributeLike] | None = None, padding_dimensions: Sequence[int] | None = None, nofold_flags: Sequence[int] | None = None, transpose_paddings: Sequence[Sequence[int]] | None = None, copy_back_op: str | None = None, use_prescribed_tensor_shapes: bool = False, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle]:
        """Pads the operands of each structured op on tensors, so that the chosen loops have static trip counts.

        Each of those loops is padded to a constant upper bound on its trip count, as tiling leaves one. The
        added iterations never change a result: a padding value that would is replaced by a neutral one, and if
        there is none, the op becomes a `linalg.generic` that skips them.

        Fails silenceably, and changes nothing, if a loop has no such bound.

        Args:
            target: The ops to pad. Consumed.
            multiples: For each of those loops, what its trip count is rounded up to a multiple of.
            padding_values: The padding of each operand: a number, a string that holds one, or `#ub.poison`. The default is zero. Default: `[]`.
            padding_dimensions: The loops to pad. Those that a target lacks are ignored. Default: `[]`.
            nofold_flags: For each operand, 1 if it gets a `nofold` pad even where that adds nothing. Default: `[]`.
            transpose_paddings: Has no effect here or in `mlir-opt`; `hoist_pad` transposes. Default: `[]`.
            copy_back_op: The op that copies a result back into its init: this one, `linalg.copy`, or `none`. Default: `"bufferization.materialize_in_destination"`.
            use_prescribed_tensor_shapes: Rounds a dynamic size up as it is, and needs no bound on it.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            padded: The padded ops.
            pad: The `tensor.pad` ops among their operands.
            copy: The ops that copy the results back.
        """

    def pad_tiling_interface(self, target: Handle, *, sizes: _Sizes = (), padding_values: Sequence[_AttributeLike] | None = None, pad_to_multiple_of: bool = False, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Pads the loops of each structured op on tensors to given trip counts, or to multiples of them.

        Padding values are treated as by `structured.pad`. A loop that turns out to be longer than its size at
        run time stays as it is, so its padded size is static only if it is known to fit.

        Args:
            target: The ops to pad. Consumed.
            sizes: The size for each loop. A loop whose size is zero or missing is not padded.
            padding_values: The padding of each operand: a number, a string that holds one, or `#ub.poison`. The default is zero. Default: `[]`.
            pad_to_multiple_of: Rounds each trip count up to a multiple of its size.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            padded: The padded ops.
            pad: The `tensor.pad` ops among their operands.
        """

    def promote(self, target: Handle, *, operands_to_promote: Sequence[int] | None = None, use_full_tile_buffers: Sequence[bool] | None = None, use_full_tiles_by_default: bool = False, use_original_subview_size: bool = False, use_alloca: bool = False, memory_space: _AttributeLike | None = None, mapping: Sequence[_AttributeLike] | None = None, alignment: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Makes each structured op on buffers work on local copies of those operands that are subviews.

        A copy is as large as a constant bound on its subview, where there is one. Fails silenceably, and changes
        nothing, if the op could tell a copy from the original because its operands overlap.

        Args:
            target: The ops. Consumed.
            operands_to_promote: The positions of the operands to copy. The default is all of them. Default: `[]`.
            use_full_tile_buffers: For each operand, whether the op works on all of its padded copy. It does only where the added iterations are known to change nothing. Default: `[]`.
            use_full_tiles_by_default: The same for the operands that the list does not reach.
            use_original_subview_size: Makes each copy as large as its subview, and not as a bound on that.
            use_alloca: Allocates on the stack.
            memory_space: The memory space of the copies.
            mapping: A GPU memory space for the copies. This needs `--fallback-opt`.
            alignment: The alignment of the copies in bytes.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The ops that work on the copies.
        """

    def promote_tensor(self, tensor: Handle, *, memory_space: _AttributeLike | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Makes a tensor get its own allocation when it is bufferized.

        Args:
            tensor: Ranked tensors.
            memory_space: Where the allocations go.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            promoted: The copies, which the tensors' users now use.
        """

    def replace(self, target: Handle, *, body_region: _Body | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Replaces each target with a copy of the op in the region.

        The script vouches for the meaning. A target may have no operands, and any regions must be isolated.

        ```mlir
        %constants = transform.structured.replace %sizes {
          %four = arith.constant 4 : index
        } : (!transform.any_op) -> !transform.any_op
        ```

        Args:
            target: The ops to replace. Those within this op's own region are skipped. Consumed.
            body_region: One op, which has the result types of the targets.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            replacement: The copies.
        """

    def rewrite_in_destination_passing_style(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Rewrites each target as ops that write into a `tensor.empty`, and so can be tiled and fused.

        Args:
            target: `tensor.pad`, `tensor.generate` and `tensor.from_elements` ops. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The ops whose results replace theirs.
        """

    def scalarize(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Tiles each loop of dynamic size by one, so that what remains of each target has static sizes.

        Args:
            target: The structured ops. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            tiled: The ops that compute one tile.
        """

    def specialize(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Turns each `linalg.generic` into the named op that has the same loops and body, such as a fill, a copy,
        an elementwise op, a matrix product or a convolution. Fails silenceably if there is none.

        Args:
            target: The structured ops. A named one stays as it is. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The named ops.
        """

    def split(self, target: Handle, dimension: int, static_chunk_sizes: int, *, dynamic_chunk_sizes: Handle | None = None, multiway: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Cuts each structured op in two along one of its loops: `%op after 16 { dimension = 0 }`.

        The split point is a constant, or a param or handle with an item for each target. With
        `multiway`, there is one target, and each item is the size of the next part to cut from it.
        A target that is known to end before the split point stays whole. A split point that is
        computed at run time must not be negative.

        Args:
            target: The ops to cut. Consumed.
            dimension: The loop along which to cut.
            static_chunk_sizes: The split point, if it is a constant.
            dynamic_chunk_sizes: The split points: integer params, or ops with one `index` result.
            multiway: Cuts one target into many parts.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            parts: The first part of each target, and then the second part of each.
        """

    def split_reduction(self, target: Handle, *, split_factor: int | None = None, insert_split_dimension: int | None = None, inner_parallel: bool = False, use_scaling_algorithm: bool = False, use_alloc: bool = False, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle, Handle, Handle]:
        """Splits the reduction loop of each structured op on tensors into a parallel loop over partial results
        and a shorter reduction, and adds an op that combines those results.

        Fails silenceably, and changes nothing, unless the factor divides the loop's static trip count, and each
        result is accumulated by one associative and commutative op.

        Args:
            target: The ops to split. Consumed.
            split_factor: The number of partial results. Default: `0 : i64`.
            insert_split_dimension: Where their dimension stands among those of the result. Default: `0 : i64`.
            inner_parallel: The partial results take the iterations in turn, and not in blocks.
            use_scaling_algorithm: Scales the subscripts of the inputs in place of reshaping them. The factor is then the number of iterations in each partial result.
            use_alloc: Creates the partial results with `bufferization.alloc_tensor`, and not `tensor.empty`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            init_or_alloc_op: The ops that create them.
            fill_op: The ops that fill them with the neutral element.
            split_linalg_op: The ops that compute them.
            combining_linalg_op: The ops that combine them.
        """

    def tile_reduction_using_for(self, target: Handle, *, reduction_dims: Sequence[int] | None = None, tile_sizes: Sequence[int] | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[list[Handle], Handle, Handle, Handle]:
        """Tiles the reduction loops of each target with `scf.for`. Each iteration of a tile accumulates into a
        partial result of its own, so the tiled op is parallel; a `linalg.reduce` then combines them.

        Fails silenceably, and changes nothing, if a target is not on tensors, a parallel loop has a size, or a
        result is not accumulated by one associative and commutative op.

        Args:
            target: The ops to tile: structured ops, or any that implement `PartialReduction`. Consumed.
            reduction_dims: The loops that get a dimension in the partial results. The default is all the reductions. Default: `[]`.
            tile_sizes: The size of a tile along each loop. A loop whose size is zero or missing is not tiled. Default: `[]`.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            fill_op: For each result of a target, the ops that fill its partial results with the neutral element.
            split_op: The ops that accumulate one tile.
            combining_op: The ops that combine the partial results.
            for_op: The outermost loops.
        """

    def tile_reduction_using_forall(self, target: Handle, *, reduction_dims: Sequence[int] | None = None, num_threads: Sequence[int] | None = None, tile_sizes: Sequence[int] | None = None, mapping: Sequence[_AttributeLike] | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[list[Handle], Handle, Handle, Handle]:
        """Shares the reduction loops of each target among the threads of an `scf.forall`. Each accumulates into a
        partial result of its own; a `linalg.reduce` then combines them.

        Fails silenceably, and changes nothing, if a target is not on tensors, a parallel loop has a size, or a
        result is not accumulated by one associative and commutative op.

        Args:
            target: The ops to tile: structured ops, or any that implement `PartialReduction`. Consumed.
            reduction_dims: The loops that get a dimension in the partial results. The default is all the reductions. Default: `[]`.
            num_threads: The number of threads along each loop. A loop with zero or nothing is not tiled. Default: `array<i64>`.
            tile_sizes: The iterations of each thread along each loop. It is ignored if there is `num_threads`. Default: `array<i64>`.
            mapping: The `mapping` attribute of the `scf.forall`.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            fill_op: For each result of a target, the ops that fill its partial results with the neutral element.
            split_op: The ops that accumulate one tile.
            combining_op: The ops that combine the partial results.
            forall_op: The loops.
        """

    def tile_using_for(self, target: Handle, *, sizes: _Sizes = (), interchange: Sequence[int] | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, list[Handle]]:
        """Replaces each target with a nest of `scf.for` loops over its tiles.

        There is a size for each loop of the target, outermost first; a loop whose size is zero or
        missing is not tiled. A size in brackets, as in `[4]`, is multiplied by `vector.vscale`. A size
        that is computed at run time counts as one if it is less.

        Fails silenceably, and leaves the target as it is, if its tiles would not add up to it, or would
        reorder iterations that depend on each other.

        Args:
            target: The ops to tile. Consumed.
            sizes: The size of a tile along each loop.
            interchange: The target's loops in the order that the new loops take, outermost first.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            tiled_linalg_op: The ops that compute one tile.
            loops: The new loops, outermost first: one handle for each size that is not zero.
        """

    def tile_using_forall(self, target: Handle, *, threads: _Sizes | Handle = (), sizes: _Sizes | Handle = (), mapping: Sequence[_AttributeLike] | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, Handle]:
        """Replaces each target with an `scf.forall` over its tiles.

        Give either the size of a tile or the number of threads for each loop of the target; a loop
        with zero or nothing is not tiled. `*(%list)` takes the whole list from one param or handle.
        A number that is computed at run time counts as one if it is less. To share out a reduction, use
        `structured.tile_reduction_using_forall`.

        Fails silenceably, and leaves the target as it is, if its tiles would not add up to it, or would
        reorder iterations that depend on each other.

        Args:
            target: The ops to tile. Consumed.
            threads: How many threads share each loop. If given, the tile sizes are ignored.
            sizes: The size of a tile along each loop.
            mapping: The processor dimension that each tiled loop is mapped to.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            tiled_op: The ops that compute one tile.
            forall_op: The new loops.
        """

    def transpose_conv2d(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Makes each `conv_2d_nhwc_fhwc`, plain or quantized, read a copy of its filter that has the output
        channels last.

        Args:
            target: The convolutions. Consumed.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The `conv_2d_nhwc_hwcf` ops.
        """

    def transpose_matmul(self, target: Handle, *, inputToTranspose: Literal["lhs", "rhs"] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Makes each `linalg.matmul` or `linalg.batch_matmul` on tensors read a transposed copy of one input.

        Args:
            target: The products. Consumed.
            inputToTranspose: The input to transpose. Default: `0 : i32`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The new products, whose indexing maps are transposed.
        """

    def vectorize(self, target: Handle, *, sizes: _Sizes = (), vectorize_nd_extract: bool = False, assume_dynamic_dims_match_vec_sizes: bool = False, create_named_contraction: bool = False) -> None:
        """Replaces each target with vector ops, masked where the vector sizes exceed its own.

        It takes structured ops, 1-D convolutions and poolings, `tensor.pad`, `tensor.insert_slice`,
        `linalg.pack`, `linalg.unpack`, and any op that is `Vectorizable`. It fails silenceably at the first
        target for which no vectors of those sizes keep the meaning.

        Args:
            target: The ops to vectorize. Consumed.
            sizes: A constant size for each loop, which promises that the loop is no longer. Without them, a loop gets its static length, or the greatest that it is proved to have.
            vectorize_nd_extract: Takes a `tensor.extract` in a body whatever its number of subscripts, and not only with one.
            assume_dynamic_dims_match_vec_sizes: Promises that each loop of dynamic length is exactly as long as its vectors, so needs no mask.
            create_named_contraction: Makes a `vector.contract` of a named contraction, in place of a product and a reduction.
        """

    def vectorize_children_and_apply_patterns(self, target: Handle, *, fold_type_extensions_into_contract: bool = False, vectorize_padding: bool = False, vectorize_nd_extract: bool = False, flatten_1d_depthwise_conv: bool = False, disable_multi_reduction_to_contract_patterns: bool = False, disable_transfer_permutation_map_lowering_patterns: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Vectorizes each op in a function or module that needs no vector sizes, and tidies the result.

        An op that cannot be vectorized stays as it is. A target that is not isolated from above is a definite
        failure.

        Args:
            target: The ops whose regions are rewritten. Consumed.
            fold_type_extensions_into_contract: Lets a contraction widen its own factors.
            vectorize_padding: Also vectorizes `tensor.pad`.
            vectorize_nd_extract: Takes a `tensor.extract` in a body whatever its number of subscripts, and not only with one.
            flatten_1d_depthwise_conv: Merges the width and the channels of a depthwise convolution into one dimension.
            disable_multi_reduction_to_contract_patterns: Leaves a sum of products as a `vector.multi_reduction`.
            disable_transfer_permutation_map_lowering_patterns: Leaves transposes and broadcasts in the permutation maps of transfers.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The same ops.
        """

    def winograd_conv2d(self, target: Handle, fmr: Literal["F_2_3", "F_4_3", "F_2_5"], *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Rewrites each `conv_2d_nhwc_fhwc` by Winograd's algorithm, which needs fewer multiplications and rounds
        differently.

        It has to be on tensors of floats with static shapes, with strides and dilations of one.

        Args:
            target: The convolutions. Consumed.
            fmr: The size of an output tile and of the filter.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The ops whose results replace theirs.
        """

class _transform__tensor:
    """The ops whose names start with `transform.tensor.`.
    """

    def make_loop_independent(self, target: Handle, num_loops: int, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Enlarges a `tensor.pad` or `tensor.empty` until its size does not depend on the enclosing loops, and
        gives its users a slice of the old size.

        Fails silenceably if there are too few loops, or if no bound of a size holds in all their iterations.

        Args:
            target: The ops to enlarge. Consumed.
            num_loops: How many of the nearest `scf.for` loops count.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed: The slices, or the targets whose size did not vary.
        """

class _transform__tune:
    """The ops whose names start with `transform.tune.`.
    """

    def alternatives(self, selected_region_param: Handle | None = None, *, name: str, selected_region_attr: _AttributeLike | None = None, alternatives: Sequence[_Body] = (), num_results: int | None = None, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> list[Handle]:
        """A named choice of one region among several. Only that region runs, and nothing is undone.

        Running it unchosen is a definite failure.

        Args:
            selected_region_param: The same, as a param that holds one integer.
            name: What the tuner calls the choice.
            selected_region_attr: The number of the chosen region, from 0.
            alternatives: The options.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            results: What the chosen region yields.
        """

    def knob(self, name: str, options: _AttributeLike, *, selected: _AttributeLike | None = None, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> Handle:
        """A named choice of one attribute among several. Running it unchosen is a definite failure.

        ```mlir
        %size = transform.tune.knob<"tile"> = 8 from options = [4, 8, 16] -> !transform.param<i64>
        ```

        Args:
            name: What the tuner calls the choice.
            options: An array of the options, or any other attribute that describes them to the tuner.
            selected: The choice.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            result: Holds the choice.
        """

class _transform__type_conversion__tensor:
    """The ops whose names start with `transform.type_conversion.tensor.`.
    """

    def cast_shape_dynamic_dims(self, *, ignore_dynamic_info: bool = False) -> PendingOp:
        """Bridges tensor types that differ in which sizes are static, with `tensor.cast`.

        It converts no type by itself, and serves `transform.func.cast_and_call`.

        Args:
            ignore_dynamic_info: Also casts an input to a type with more static sizes, which vouches for those sizes.
        """

class _transform__type_conversion:
    """The ops whose names start with `transform.type_conversion.`.
    """

    tensor: _transform__type_conversion__tensor

class _transform__xegpu:
    """The ops whose names start with `transform.xegpu.`.
    """

    def convert_layout(self, target: Handle, *, input_sg_layout: Handle | Sequence[Handle] = (), input_sg_data: Handle | Sequence[Handle] = (), input_inst_data: Handle | Sequence[Handle] = (), target_sg_layout: Handle | Sequence[Handle] = (), target_sg_data: Handle | Sequence[Handle] = (), target_inst_data: Handle | Sequence[Handle] = (), static_input_sg_layout: Sequence[int] | None = None, static_input_sg_data: Sequence[int] | None = None, static_input_inst_data: Sequence[int] | None = None, static_target_sg_layout: Sequence[int] | None = None, static_target_sg_data: Sequence[int] | None = None, static_target_inst_data: Sequence[int] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Inserts a change of layout before the first use of a value.

        It runs only in a module that has `fallback_opt`.

        Args:
            target
            input_sg_layout
            input_sg_data
            input_inst_data
            target_sg_layout
            target_sg_data
            target_inst_data
            static_input_sg_layout: Default: `array<i64>`.
            static_input_sg_data: Default: `array<i64>`.
            static_input_inst_data: Default: `array<i64>`.
            static_target_sg_layout: Default: `array<i64>`.
            static_target_sg_data: Default: `array<i64>`.
            static_target_inst_data: Default: `array<i64>`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            new_convert_op
        """

    def get_desc_op(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds the op that makes the tensor descriptor from which a value was loaded.

        It runs only in a module that has `fallback_opt`.

        Args:
            target
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            desc_handle
        """

    def insert_prefetch(self, target: Handle, *, dynamic_nb_prefetch: Handle | None = None, static_nb_prefetch: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Prefetches, some iterations ahead, the tile that a value is loaded from in a loop.

        It runs only in a module that has `fallback_opt`.

        Args:
            target
            dynamic_nb_prefetch
            static_nb_prefetch: Default: `1 : i64`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            desc_op
        """

    def set_desc_layout(self, target: Handle, *, sg_layout: Handle | Sequence[Handle] = (), sg_data: Handle | Sequence[Handle] = (), inst_data: Handle | Sequence[Handle] = (), static_sg_layout: Sequence[int] | None = None, static_sg_data: Sequence[int] | None = None, static_inst_data: Sequence[int] | None = None, slice_dims: Sequence[int] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Says how the tile of a tensor descriptor is shared among subgroups.

        It runs only in a module that has `fallback_opt`.

        Args:
            target: Consumed.
            sg_layout
            sg_data
            inst_data
            static_sg_layout: Default: `array<i64>`.
            static_sg_data: Default: `array<i64>`.
            static_inst_data: Default: `array<i64>`.
            slice_dims: Default: `array<i64>`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            transformed
        """

    def set_gpu_launch_threads(self, target: Handle, *, threads: Handle | Sequence[Handle] = (), static_threads: Sequence[int] | None = None) -> None:
        """Sets the block size of a `gpu.launch`.

        It runs only in a module that has `fallback_opt`.

        Args:
            target
            threads
            static_threads: Default: `array<i64>`.
        """

    def set_op_layout_attr(self, target: Handle, *, sg_layout: Handle | Sequence[Handle] = (), sg_data: Handle | Sequence[Handle] = (), inst_data: Handle | Sequence[Handle] = (), index: int | None = None, static_sg_layout: Sequence[int] | None = None, static_sg_data: Sequence[int] | None = None, static_inst_data: Sequence[int] | None = None, slice_dims: Sequence[int] | None = None, result: bool = False) -> None:
        """Says how an operand or result of an op is shared among subgroups.

        It runs only in a module that has `fallback_opt`.

        Args:
            target
            sg_layout
            sg_data
            inst_data
            index: Default: `0 : i64`.
            static_sg_layout: Default: `array<i64>`.
            static_sg_data: Default: `array<i64>`.
            static_inst_data: Default: `array<i64>`.
            slice_dims: Default: `array<i64>`.
            result
        """

class _transform:
    """The ops whose names start with `transform.`.
    """

    affine: _transform__affine

    def alternatives(self, scope: Handle | None = None, *, alternatives: Sequence[_Body] = (), num_results: int | None = None, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> list[Handle]:
        """Tries its regions in order, and keeps the changes of the first that succeeds.

        A region that fails silenceably is undone: the payload and all handles are as they were before
        it, at a cost in proportion to what it changed. If every region fails, so does the op.

        ```mlir
        transform.sequence failures(propagate) {
        ^bb0(%root: !transform.any_op):
          %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
          transform.alternatives %function : !transform.any_op {
          ^bb0(%scope: !transform.any_op):
            transform.annotate %scope "undone" : !transform.any_op
            transform.match.operation_empty %scope : !transform.any_op
          }, {
          ^bb0(%scope: !transform.any_op):
            transform.annotate %scope "kept" : !transform.any_op
          }
        }
        ```

        Args:
            scope: The ops that the regions work on, each isolated from above. Without it, the payload root. Consumed.
            alternatives: Each takes the scope.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            results: What the successful region yields.
        """

    def annotate(self, target: Handle, name: str, *, param: Handle | None = None) -> None:
        """Sets an attribute on each target.

        It fails silenceably if the param holds neither one item nor one for each target. So it does,
        and changes nothing, if the attribute is one of a target's own and the value would make that op invalid.

        Args:
            target: The ops to annotate.
            name: The name of the attribute.
            param: Its value, for all targets or for each. Without it, the attribute is a unit.
        """

    apply_conversion_patterns: _transform__apply_conversion_patterns

    def apply_cse(self, target: Handle) -> None:
        """Replaces each op inside a target by an equivalent one that dominates it, and erases dead ops on the way.

        Handles to a replaced op move to the one that stays. A target that holds the script is a definite failure.

        Args:
            target: The ops whose regions are cleaned up.
        """

    def apply_dce(self, target: Handle) -> None:
        """Erases the ops inside each target that have no effect and no use, and those that only they used.

        Erased ops leave their handles. A target that holds the script is a definite failure.

        Args:
            target: The ops whose regions are cleaned up.
        """

    def apply_licm(self, target: Handle) -> None:
        """Moves before each loop the ops in it that are free of effects, safe to run even if the loop would
        not, and independent of the iteration.

        The loops are taken in the order of the handle, so list inner ones first to hoist through several.

        Args:
            target: The loops.
        """

    apply_patterns: _transform__apply_patterns

    def apply_registered_pass(self, target: Handle, pass_name: str, *, dynamic_options: Handle | Sequence[Handle] = (), options: Mapping[str, _AttributeLike] | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Runs a registered pass on each target, which must be isolated from above.

        An option's value is an attribute, a param, or a list of these; a param with several items is a
        list too. Handles to ops in the targets are invalidated. A pass that fails is a silenceable
        failure, and one that is not linked in runs in the fallback.

        ```mlir
        transform.sequence failures(propagate) {
        ^bb0(%root: !transform.any_op):
          %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
          %clean = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false}
            to %functions : (!transform.any_op) -> !transform.any_op
        }
        ```

        Args:
            target: The ops to run the pass on. Consumed.
            pass_name: The name of the pass, as on the command line.
            dynamic_options: The params among the options.
            options: The options, with `#transform.param_operand<index = N>` in the place of each param. Default: `{}`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result: The targets.
        """

    bufferization: _transform__bufferization

    def cast(self, input: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Gives an op handle another type. It is a definite failure if an op does not suit that type.

        Args:
            input: Any ops.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            output: The same ops.
        """

    def collect_matching(self, root: Handle, matcher: str, *, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> list[Handle]:
        """Tries a matcher on every op in the roots, innermost first, and collects what it yields.

        The matcher is a named sequence that takes one read-only op and yields one item for each result.
        It matches unless one of its steps fails silenceably.

        Args:
            root: Where to look. The roots themselves are tried too.
            matcher: The sequence to try.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            results: For each match, what the matcher yields.
        """

    debug: _transform__debug

    dlti: _transform__dlti

    def foreach(self, targets: Handle | Sequence[Handle] = (), *, with_zip_shortest: bool = False, body: _Body | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> list[Handle]:
        """Runs its body once for each item of its targets, which it goes through side by side.

        Each result is the concatenation of what the iterations yield. A target is consumed if the body
        consumes its argument. An item that an earlier iteration replaced is given as its replacement,
        and one that was erased as an empty handle.

        ```mlir
        transform.sequence failures(propagate) {
        ^bb0(%root: !transform.any_op):
          %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
          %parents = transform.foreach %loops : !transform.any_op -> !transform.any_op {
          ^bb0(%loop: !transform.any_op):
            %parent = transform.get_parent_op %loop : (!transform.any_op) -> !transform.any_op
            transform.yield %parent : !transform.any_op
          }
        }
        ```

        Args:
            targets: The lists to go through.
            with_zip_shortest: Stops at the end of the shortest target, where different lengths are otherwise a failure.
            body: Takes one item of each target.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            results: All that the iterations yield.
        """

    def foreach_match(self, root: Handle, matchers: Sequence[str], actions: Sequence[str], *, forwarded_inputs: Handle | Sequence[Handle] = (), restrict_root: bool = False, flatten_results: bool = False, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> tuple[Handle, list[Handle]]:
        """Tries matchers on every op in the roots, innermost first, and runs the action of the first that
        matches.

        A matcher takes the op and the forwarded inputs, and must leave the payload as it is. Its action
        takes what it yields. Ops that an action creates are not visited, and those that it erases are
        skipped. A step of an action that fails silenceably does not stop the walk, but the op then
        fails at the end.

        Args:
            root: Where to look. Consumed.
            matchers: The sequences to try, in order.
            actions: The sequence to run for each matcher.
            forwarded_inputs: Further arguments for every matcher.
            restrict_root: Tries the roots themselves too.
            flatten_results: Lets an action yield several items for one result.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            updated: The roots.
            forwarded_outputs: All that the actions yield.
        """

    func: _transform__func

    def get_consumers_of_result(self, target: Handle, result_number: int, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds the users of one result of one op, once for each use.

        An empty target gives an empty result. More than one op, or a result that the op does not have,
        is a definite failure.

        Args:
            target: At most one op.
            result_number: Which result, from 0.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            consumers: The users.
        """

    def get_defining_op(self, target: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds the op that defines each value. It fails silenceably on a block argument.

        Args:
            target: The values.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result: The op of each.
        """

    def get_operand(self, target: Handle, raw_position_list: Sequence[int], *, is_inverted: bool = False, is_all: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Takes operands of each target.

        The list is `0, -1`, `all` or `except(0)`, and a negative position counts from the end. A
        position that a target lacks is a silenceable failure.

        Args:
            target: The ops.
            raw_position_list: The positions.
            is_inverted: Takes all positions but those.
            is_all: Takes all positions.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result: The chosen values of each target in turn.
        """

    def get_parent_op(self, target: Handle, *, isolated_from_above: bool = False, allow_empty_results: bool = False, op_name: str | None = None, deduplicate: bool = False, nth_parent: int | None = None, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds for each target the closest enclosing op that meets the conditions.

        It fails silenceably if a target has none.

        Args:
            target: Where to start.
            isolated_from_above: The parent must be isolated from above.
            allow_empty_results: Stops without failing at the first target that has no such parent.
            op_name: The parent must have this name.
            deduplicate: Lists a parent once, however many targets it has.
            nth_parent: Which of the parents that qualify to take, counting outwards from 1. Default: `1 : i64`.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            parent: The parents.
        """

    def get_producer_of_operand(self, target: Handle, operand_number: int, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds the op that defines one operand of each target.

        It fails silenceably if a target has no such operand, or it is a block argument.

        Args:
            target: The users.
            operand_number: Which operand, from 0.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            producer: The op that defines it, for each target.
        """

    def get_result(self, target: Handle, raw_position_list: Sequence[int], *, is_inverted: bool = False, is_all: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Takes results of each target.

        The list is `0, -1`, `all` or `except(0)`, and a negative position counts from the end. A
        position that a target lacks is a silenceable failure.

        Args:
            target: The ops.
            raw_position_list: The positions.
            is_inverted: Takes all positions but those.
            is_all: Takes all positions.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result: The chosen values of each target in turn.
        """

    def get_type(self, value: Handle, *, elemental: bool = False, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Makes a param of the types of payload values.

        Args:
            value: The values.
            elemental: Gives the element type of a tensor, memref or vector.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            type_param: The type of each.
        """

    gpu: _transform__gpu

    def include(self, operands: Handle | Sequence[Handle] = (), *, target: str, failure_propagation_mode: Literal["propagate", "suppress"], arg_attrs: Sequence[Mapping[str, _AttributeLike]] | None = None, res_attrs: Sequence[Mapping[str, _AttributeLike]] | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> list[Handle]:
        """Calls a named sequence.

        An operand is consumed if the callee marks its argument `{transform.consumed}`.

        ```mlir
        module attributes {transform.with_named_sequence} {
          transform.named_sequence @tag(%op: !transform.any_op {transform.readonly}) {
            transform.annotate %op "seen" : !transform.any_op
            transform.yield
          }
          transform.named_sequence @__transform_main(%root: !transform.any_op) {
            transform.include @tag failures(propagate) (%root) : (!transform.any_op) -> ()
            transform.yield
          }
        }
        ```

        Args:
            operands: The callee's arguments.
            target: The sequence to call.
            failure_propagation_mode: Whether a silenceable failure stops the callee or is ignored.
            arg_attrs: The attributes of each operand.
            res_attrs: The attributes of each result.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            results: What the callee yields; empty if it fails.
        """

    loop: _transform__loop

    match: _transform__match

    memref: _transform__memref

    def merge_handles(self, handles: Handle | Sequence[Handle] = (), *, deduplicate: bool = False, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> Handle:
        """Concatenates handles or params of one type.

        Args:
            handles: The lists to join.
            deduplicate: Keeps only the first of equal items.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            result: Their items, in order.
        """

    def named_sequence(self, sym_name: str, function_type: str | Type, *, sym_visibility: str | None = None, arg_attrs: Sequence[Mapping[str, _AttributeLike]] | None = None, res_attrs: Sequence[Mapping[str, _AttributeLike]] | None = None, body: _Body | None = None, module: Module | None = None) -> None:
        """A sequence of steps that has a name, arguments and results, like a function.

        It runs as the entry point, or when `include`, `foreach_match` or `collect_matching` names it.
        It stands in a module that has the attribute `transform.with_named_sequence`, and may not
        include itself. Each argument of a sequence that is called says `{transform.readonly}` or
        `{transform.consumed}`. A sequence with no body is a declaration that a library has to fill.

        ```mlir
        module attributes {transform.with_named_sequence} {
          transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
            transform.print %root : !transform.any_op
            transform.yield
          }
        }
        ```

        Args:
            sym_name: The name.
            function_type: The types of the arguments and results.
            sym_visibility: `private` keeps the name from clashing when libraries are linked.
            arg_attrs: The attributes of each argument.
            res_attrs: The attributes of each result.
            body: The steps.
            module: The module to run on, if no handle tells.
        """

    def num_associations(self, handle: Handle, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Counts the items of a handle or param.

        Args:
            handle: The list.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            num: Its length, as an `i64`.
        """

    nvgpu: _transform__nvgpu

    param: _transform__param

    def pdl_match(self, root: Handle, pattern_name: str, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Finds the ops, among the roots and all that is nested in them, at which a pattern matches.

        Inner ops come before those around them. The pattern's rewrite is not applied. Finding nothing is a
        success; a pattern or native constraint that does not exist is a definite failure.

        Args:
            root: Where to search.
            pattern_name: A pattern of the `transform.with_pdl_patterns` that is running.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            matched: The ops that are the root of a match.
        """

    def print(self, target: Handle | None = None, *, name: str | None = None, assume_verified: bool = False, use_local_scope: bool = False, skip_regions: bool = False, module: Module | None = None) -> None:
        """Prints payload ops to standard output, under a heading.

        Args:
            target: The ops to print. Without it, the payload root.
            name: Goes into the heading.
            assume_verified: Uses custom syntax without verifying first. Invalid ops are otherwise printed generically.
            use_local_scope: Numbers values from the op itself, and uses no aliases.
            skip_regions: Leaves out the contents of regions.
            module: The module to run on, if no handle tells.
        """

    def replicate(self, pattern: Handle, *, handles: Handle | Sequence[Handle] = (), num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> list[Handle]:
        """Repeats whole lists, once for each op of another handle.

        The results hold the same items more than once, so no step may consume them.

        Args:
            pattern: Its length is the number of repeats.
            handles: The lists to repeat.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            replicated: Each list, repeated.
        """

    scf: _transform__scf

    def select(self, target: Handle, op_name: str, *, result_types: Sequence[str | Type] | None = None) -> Handle:
        """Keeps the ops of a handle that have one name.

        Args:
            target: The ops to pick from.
            op_name: The name.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            result: The ops of that name, in order.
        """

    def sequence(self, root: Handle | None = None, *, extra_bindings: Handle | Sequence[Handle] = (), failure_propagation_mode: Literal["propagate", "suppress"], body: _Body | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None, module: Module | None = None) -> list[Handle]:
        """Runs the steps of its body in order.

        The body's arguments are the operands; at the top level, they are the payload root and the
        interpreter's extra arguments. An operand is consumed if the body consumes its argument.

        ```mlir
        transform.sequence failures(suppress) {
        ^bb0(%root: !transform.any_op):
          transform.match.operation_empty %root : !transform.any_op
          transform.print {name = "still running"}
        }
        ```

        Args:
            root: The body's first argument.
            extra_bindings: Its other arguments.
            failure_propagation_mode: Whether a silenceable failure stops the sequence or is ignored.
            body: The steps.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.
            module: The module to run on, if no handle tells.

        Returns:
            results: What the body yields.
        """

    sparse_tensor: _transform__sparse_tensor

    def split_handle(self, handle: Handle, *, pass_through_empty_handle: bool | None = None, fail_on_payload_too_small: bool | None = None, overflow_result: int | None = None, num_results: int | None = None, result_types: Sequence[str | Type] | None = None) -> list[Handle]:
        """Gives each item of a handle or param a result of its own.

        It fails silenceably unless there are as many items as results, or the attributes allow otherwise.

        Args:
            handle: The list to split.
            pass_through_empty_handle: Whether an empty list is accepted, and gives empty results. Default: `true`.
            fail_on_payload_too_small: Whether too few items are a failure. Otherwise the last results are empty. Default: `true`.
            overflow_result: The result that also takes any items beyond the last.
            num_results: How many handles the result of open length has, if the op cannot tell.
            result_types: The types of all the results, in place of the inferred ones.

        Returns:
            results: One item each.
        """

    structured: _transform__structured

    tensor: _transform__tensor

    tune: _transform__tune

    type_conversion: _transform__type_conversion

    def verify(self, target: Handle) -> None:
        """Runs the verifier on each target. An invalid op is a definite failure.

        Args:
            target: The ops to verify, with all that they hold.
        """

    def with_pdl_patterns(self, root: Handle | None = None, *, body: _Body | None = None, module: Module | None = None) -> None:
        """Runs the one transform op in its body, in which `transform.pdl_match` may name the patterns beside it.

        It fails as that op does.

        Args:
            root: What the body's argument holds; the payload root if there is none.
            body: Any number of `pdl.pattern`s and one op that may start a script.
            module: The module to run on, if no handle tells.
        """

    xegpu: _transform__xegpu

    def yield_(self, operands: Handle | Sequence[Handle] = ()) -> PendingOp:
        """Ends a block, and hands handles and params to the op around it.

        Args:
            operands: What becomes the results of the op around the block.
        """

transform: _transform
