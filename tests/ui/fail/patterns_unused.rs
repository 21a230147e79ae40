#![deny(dead_code, unused_must_use)]

use transform_dialects::arith;
use transform_runtime::prelude::*;

/// The pattern joins nothing, and nothing includes it.
#[pattern]
fn forgotten(_: arith::AddI, _: &mut Rewriter) -> Matched {
    Ok(())
}

/// A refusal is made but not returned.
#[pattern(canonicalizes)]
fn goes_on(_: arith::AddI, _: &mut Rewriter) -> Matched {
    refusal!("it does not apply");
    Ok(())
}

fn main() {}
