//! `transform-opt` with the ops and passes that exist for tests.

use {
    transform_dialects as _, transform_ops_std as _, transform_ops_test as _, transform_tosa as _,
};

fn main() -> std::process::ExitCode {
    transform_runtime::driver::main()
}
