//! Payload ops, patterns and a pass that exercise the rewriting machinery.

mod descriptors;
mod legalize;
mod payload;
