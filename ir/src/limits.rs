//! The limits past which input is refused. `docs/limits.md` explains them.

/// How deeply types, attributes, locations and affine expressions may nest.
pub const MAX_NESTING: usize = 1024;

/// The width of the widest integer type, which is also MLIR's.
pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The most digits in one integer literal. Converting one takes quadratic time.
pub const MAX_INTEGER_DIGITS: usize = 20_000;

/// How many bytes an alias or an elements literal may stand for, beyond those of its own text.
pub const MAX_EXPANSION: usize = 64 << 20;

/// The most elements that a splat is expanded to when its elements are asked for one by one.
pub const MAX_SPLAT_ELEMENTS: usize = 1 << 24;

/// Runs one level of a recursion, on a new stack segment if this one is nearly full.
#[inline]
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
