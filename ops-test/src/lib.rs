//! Ops and passes that exist to test the Transform dialect.

mod downstream;
mod interpreter;
mod rewriting;
mod tiling;

#[cfg(doctest)]
#[doc = include_str!("../../docs/evaluator.md")]
struct Evaluator;

#[cfg(doctest)]
#[doc = include_str!("../../docs/macro-reference.md")]
struct MacroReference;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rewriting.md")]
struct Rewriting;
