//! Keeps recursion over nested regions within the stack.

/// How deep regions may be nested in a file.
pub const MAX_REGION_DEPTH: usize = 1024;

/// Runs one level of a recursion over regions, on a fresh stack segment if little is left of this one.
#[inline]
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
