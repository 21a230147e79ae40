//! `transform-opt` with the `acme` dialect.

// Naming the crate links in all that it declares.
use accelerator as _;

fn main() -> std::process::ExitCode {
    transform_runtime::driver::main()
}
