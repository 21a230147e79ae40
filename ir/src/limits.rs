//! The limits past which input is refused. `docs/limits.md` explains them.

use std::time::Duration;

/// How deeply types, attributes, locations and affine expressions may nest.
pub const MAX_NESTING: usize = 1024;

/// The width of the widest integer type, which is also MLIR's.
pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The most digits in one integer literal. Converting one takes quadratic time.
pub const MAX_INTEGER_DIGITS: usize = 20_000;

/// How many bytes an alias or an elements literal may stand for, beyond those of its own text.
pub const MAX_EXPANSION: usize = 64 << 20;

/// How many bytes all the aliases, elements literals and inferred results of a file may stand for,
/// beyond 256 times its length.
pub const MAX_FILE_EXPANSION: usize = 256 << 20;

/// The most elements that a splat is expanded to when its elements are asked for one by one.
pub const MAX_SPLAT_ELEMENTS: usize = 1 << 24;

/// The limits on a run that a user may raise. A [`Rewriter`](crate::Rewriter) holds them.
///
/// ```
/// use transform_ir::Rewriter;
///
/// let mut rewriter = Rewriter::new();
/// rewriter.limits_mut().call_depth *= 10;
/// assert_eq!(rewriter.limits().call_depth, 10_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunLimits {
    /// How many steps may be in progress at once, through nested regions and calls.
    pub call_depth: usize,
    /// How many changes one run of the greedy driver may make, beyond 200 for each op that it starts with.
    pub rewrites: usize,
    /// How many ops one step may create by copying, over all its targets.
    pub created_ops: usize,
    /// How many items a handle or param may hold.
    pub handle_items: usize,
    /// How many steps one script may run, beyond 1,000 for each op that has been read or created.
    pub steps: usize,
    /// How long one script may run. A step that has begun is not interrupted.
    pub time: Duration,
}

impl Default for RunLimits {
    fn default() -> Self {
        Self {
            call_depth: 1000,
            rewrites: 100_000,
            created_ops: 2_000_000,
            handle_items: 1 << 24,
            steps: 10_000_000,
            time: Duration::from_secs(3600),
        }
    }
}

/// Runs one level of a recursion, on a new stack segment if this one is nearly full.
#[inline]
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
