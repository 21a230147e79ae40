//! Payload ops, patterns and a pass that exercise the rewriting machinery.

mod descriptors;
mod legalize;
mod natives;
mod payload;
mod splitting;
