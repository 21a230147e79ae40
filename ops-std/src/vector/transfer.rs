//! Pattern sets that simplify and lower vector transfers.

use transform_lowering::vector;
use transform_runtime::prelude::*;

use crate::Patterns;

descriptors! {
    Patterns:
    /// Removes trailing dimensions of size 1 from transfers.
    DropInnerMostUnitDimsFromXferOps = "apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops";
    /// Gives the mask of a `vector.mask` to the transfer or gather inside it.
    LowerMaskedTransfers = "apply_patterns.vector.lower_masked_transfers";
    /// Makes transfers go through subviews that lack the buffer's dimensions of size 1.
    RankReducingSubviewPatterns = "apply_patterns.vector.rank_reducing_subview_patterns";
}

/// Turns transfers up to some rank into plain loads and stores.
#[transform_op(
    name = "apply_patterns.vector.lower_transfer",
    upstream_only,
    describes = Patterns,
    format = "(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict"
)]
struct LowerTransfer {
    #[attr(default = 1)]
    max_transfer_rank: i64,
}

/// What the slow path of a transfer does.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum SplitStrategy {
    None,
    #[attr_enum(name = "vector-transfer")]
    VectorTransfer,
    #[attr_enum(name = "linalg-copy")]
    LinalgCopy,
    #[attr_enum(name = "force-in-bounds")]
    ForceInBounds,
}

/// Gives each transfer that may leave its buffer a fast path for when it does not.
#[transform_op(
    name = "apply_patterns.vector.split_transfer_full_partial",
    upstream_only,
    describes = Patterns,
    format = "(`split_transfer_strategy` `=` $split_transfer_strategy^)? attr-dict"
)]
struct SplitTransferFullPartial {
    #[attr(default = SplitStrategy::LinalgCopy)]
    split_transfer_strategy: SplitStrategy,
}

/// Turns transfers of high rank into loops over those of lower rank.
#[transform_op(
    name = "apply_patterns.vector.transfer_to_scf",
    upstream_only,
    describes = Patterns,
    format = "oilist ( `max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` \
              $full_unroll ) attr-dict"
)]
struct TransferToScf {
    #[attr(default = 1)]
    max_transfer_rank: i64,
    #[attr(default = false)]
    full_unroll: Bool,
}

/// Takes the transposes and broadcasts out of transfers' permutation maps.
#[transform_op(name = "apply_patterns.vector.transfer_permutation_patterns", patterns = vector::LowerTransferPermutations)]
pub struct TransferPermutationPatterns;
