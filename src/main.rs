//! The `transform-opt` command.

use {transform_import_ods as _, transform_ops_std as _, transform_tosa as _};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    transform_runtime::driver::main()
}
