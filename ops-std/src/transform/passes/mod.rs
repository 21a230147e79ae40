//! The passes that work on scripts.

mod check_uses;
mod infer_effects;
