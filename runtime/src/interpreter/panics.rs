//! Turns a panic in an op's code into a message.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Stops Rust from printing the panics that [`catch`] reports. Others print as before, and all do
/// when `TRANSFORM_SHOW_PANICS` is set.
pub(super) fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let wants_trace = std::env::var_os("TRANSFORM_SHOW_PANICS").is_some();
            if wants_trace || !CATCHING.get() {
                previous(info);
            }
        }));
    });
}

pub(super) fn catch<T>(body: impl FnOnce() -> T) -> Result<T, String> {
    let outer = CATCHING.replace(true);
    // The run ends with a definite failure, so nothing relies on what `body` left half done.
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    CATCHING.set(outer);
    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().unwrap_or(&"no reason given").to_string(),
    })
}
