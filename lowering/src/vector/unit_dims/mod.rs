//! Computing on vectors without their dimensions of size 1, which a target would unroll one by one.

mod anywhere;
mod leading;
mod views;

pub use anywhere::DropUnitDims;
pub use leading::CastAwayLeadingOnes;
pub use views::{DropInnerUnitDims, RankReduceTransfers};
