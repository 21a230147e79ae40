//! `transform-opt` with the ops of this crate.

// Naming the crate links its ops in.
use my_ops as _;

fn main() -> std::process::ExitCode {
    transform_runtime::driver::main()
}
