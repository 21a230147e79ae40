//! Converting vectors of integers that are narrower than a byte with ops on whole bytes.
//!
//! ```text
//! extui %v : vector<8xi4> to vector<8xi8>
//!   becomes
//! %bytes = bitcast %v : vector<4xi8>
//! interleave (andi %bytes, 15), (shrui %bytes, 4)
//! ```
//!
//! Lanes are packed from the lowest bits up.

mod bitcasts;
mod bytes;

use transform_ir::prelude::*;

/// Converts vectors of sub-byte integers with shuffles, shifts and masks.
#[pattern_set]
pub struct RewriteNarrowTypes;

/// The bits in an element of `ty`, or 0 for an index.
fn width(ty: Type) -> i64 {
    ty.element_type().bit_width().map_or(0, i64::from)
}

fn check_whole_bytes(ty: Type) -> Matched {
    require!(ty.is_vector() && !ty.is_scalable(), "'{ty}' is no vector of fixed size");
    require!(width(ty) > 0 && width(ty) % 8 == 0, "the elements of '{ty}' are not whole bytes");
    Ok(())
}
