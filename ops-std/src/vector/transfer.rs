//! Pattern sets that simplify and lower vector transfers.

use transform_lowering::vector::{self, SplitStrategy};
use transform_runtime::prelude::*;

/// Removes trailing dimensions of size 1 from transfers.
#[transform_op(name = "apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops", patterns = vector::DropInnerUnitDims)]
pub struct DropInnerMostUnitDimsFromXferOps;

/// Gives the mask of a `vector.mask` to the transfer or gather inside it.
#[transform_op(name = "apply_patterns.vector.lower_masked_transfers", patterns = vector::LowerMaskedTransfers)]
pub struct LowerMaskedTransfers;

/// Makes transfers go through subviews that lack the buffer's dimensions of size 1.
#[transform_op(name = "apply_patterns.vector.rank_reducing_subview_patterns", patterns = vector::RankReduceTransfers)]
pub struct RankReducingSubviewPatterns;

/// Turns transfers up to some rank into plain loads and stores.
#[transform_op(
    name = "apply_patterns.vector.lower_transfer",
    patterns = vector::LowerTransfer { max_rank: self.max_transfer_rank },
    format = "(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict"
)]
pub struct LowerTransfer {
    /// The highest rank of the loads and stores, or of the transfers that are left.
    #[attr(default = 1)]
    max_transfer_rank: usize,
}

/// Gives each transfer that may leave its buffer a fast path for when it does not.
#[transform_op(
    name = "apply_patterns.vector.split_transfer_full_partial",
    patterns = vector::SplitTransfers { strategy: self.split_transfer_strategy },
    format = "(`split_transfer_strategy` `=` $split_transfer_strategy^)? attr-dict"
)]
pub struct SplitTransferFullPartial {
    /// What the slow path does.
    #[attr(default = SplitStrategy::LinalgCopy)]
    split_transfer_strategy: SplitStrategy,
}

/// Turns transfers of high rank into loops over those of lower rank.
#[transform_op(
    name = "apply_patterns.vector.transfer_to_scf",
    patterns = vector::TransferToScf {
        target_rank: self.max_transfer_rank,
        full_unroll: self.full_unroll.0,
        lower_tensors: false,
        lower_scalable: false,
    },
    format = "oilist ( `max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` \
              $full_unroll ) attr-dict"
)]
pub struct TransferToScf {
    /// The highest rank of the loads and stores, or of the transfers that are left.
    #[attr(default = 1)]
    max_transfer_rank: usize,
    /// Repeats the body for each row, in place of a loop.
    #[attr(default = false)]
    full_unroll: Bool,
}

/// Takes the transposes and broadcasts out of transfers' permutation maps.
#[transform_op(name = "apply_patterns.vector.transfer_permutation_patterns", patterns = vector::LowerTransferPermutations)]
pub struct TransferPermutationPatterns;
