//! Ops and passes that exist to test the Transform dialect.
mod rewriting;

mod interpreter;
