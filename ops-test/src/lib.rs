//! Ops and passes that exist to test the Transform dialect.
mod rewriting;

mod interpreter;

#[cfg(doctest)]
#[doc = include_str!("../../docs/macro-reference.md")]
struct MacroReference;
mod tiling;
