//! Payload ops, patterns and a pass that exercise the rewriting machinery.

mod legalize;
mod payload;
