//! Shares read-only work on the functions of a large module among threads.

use std::panic::resume_unwind;
use std::sync::LazyLock;

use crate::{Block, Ir, Module, Op, panics};

/// Below this many ops, starting a thread costs more than it saves.
const OPS_PER_THREAD: usize = 4096;
const MAX_THREADS: usize = 8;

/// How many threads may work at once. Asking the system reads several files.
pub(crate) fn thread_count() -> usize {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    MAX_THREADS.min(*COUNT)
}

fn is_large(mut ops: impl Iterator<Item = Op>) -> bool {
    ops.nth(2 * OPS_PER_THREAD).is_some()
}

/// The ops of `block`, if it is worth sharing and is the body of a top-level op or of a module right inside one.
pub(crate) fn ops_to_share(ir: &Ir, block: Block) -> Option<Vec<Op>> {
    let parent = block.parent_op(ir)?;
    let is_top = match parent.parent_op(ir) {
        None => true,
        Some(outer) => parent.is::<Module>(ir) && outer.block(ir).is_none(),
    };
    let ops: Vec<Op> =
        (is_top && ir.op_slots() >= 2 * OPS_PER_THREAD).then(|| block.ops(ir).collect())?;
    let is_large_module = |op: &Op| op.is::<Module>(ir) && is_large(op.walk(ir));
    // Such a module shares out its own ops, and each further thread costs memory.
    let is_wrapper =
        parent.block(ir).is_none() && ops.len() <= MAX_THREADS && ops.iter().any(is_large_module);
    (ops.len() > 1 && !is_wrapper && is_large(block.walk(ir))).then_some(ops)
}

/// Runs `work` on consecutive parts of `ops`, one per core, and returns the results in order.
pub(crate) fn map_parts<T: Send>(ops: &[Op], work: impl Fn(&[Op]) -> T + Sync) -> Vec<T> {
    let mut parts = ops.chunks(ops.len().div_ceil(thread_count()).max(1));
    let (first, work) = (parts.next(), &work);
    std::thread::scope(|scope| {
        let spawn = |part| {
            let work = panics::inherit(move || work(part));
            (part, std::thread::Builder::new().spawn_scoped(scope, work))
        };
        let others: Vec<_> = parts.map(spawn).collect();
        let finish =
            |(part, thread): (_, std::io::Result<std::thread::ScopedJoinHandle<T>>)| match thread {
                Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
                Err(_) => work(part),
            };
        first.map(work).into_iter().chain(others.into_iter().map(finish)).collect()
    })
}
