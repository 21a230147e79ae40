//! The `transform-opt` command.

fn main() {}
