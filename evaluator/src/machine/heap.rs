//! The buffers of a run, and the rules for when each may be used and freed.

use std::collections::VecDeque;

use transform_ir::Location;

use super::Footprint;
use crate::{Datum, Fallible, Fault};

/// Who releases a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lifetime {
    /// The program has to free it.
    Heap,
    /// The end of the nearest allocation scope releases it.
    Stack,
    /// It lasts as long as the run.
    Global,
    /// It comes from outside the program's own allocations, which may free it but need not.
    Borrowed,
}

/// Names one buffer, and never a later one that takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BufferId {
    index: usize,
    serial: u64,
}

impl BufferId {
    /// An address that no other buffer has, and that suits any alignment.
    pub fn address(self) -> u64 {
        self.serial << 32
    }
}

pub(crate) struct Buffer {
    /// The scalars. A vector or complex element takes several in a row.
    pub cells: Vec<Datum>,
    pub is_read_only: bool,
    /// A tensor stands for the buffer, and bufferizing that tensor may overwrite it.
    pub is_lent: bool,
    serial: u64,
    lifetime: Lifetime,
    allocated_at: Location,
    freed_at: Option<Location>,
    footprint: Footprint,
}

impl Buffer {
    #[inline(always)]
    fn is_live_as(&self, id: BufferId) -> bool {
        self.serial == id.serial && self.freed_at.is_none()
    }
}

#[derive(Default)]
pub(crate) struct Heap {
    buffers: Vec<Buffer>,
    /// The places of freed buffers, oldest first.
    vacant: VecDeque<usize>,
    /// The live buffers of the open allocation scopes, innermost last.
    stack: Vec<BufferId>,
    allocations: u64,
}

/// How many freed buffers are remembered, to say where one was freed when it is used again.
const REMEMBERED: usize = 4096;

impl Heap {
    pub fn allocate(&mut self, cells: Vec<Datum>, lifetime: Lifetime, at: Location) -> BufferId {
        self.allocations += 1;
        let buffer = Buffer {
            footprint: Footprint::new(size_of::<Buffer>() + size_of_val(&cells[..])),
            cells,
            is_read_only: false,
            is_lent: false,
            serial: self.allocations,
            lifetime,
            allocated_at: at,
            freed_at: None,
        };
        let reused = if self.vacant.len() > REMEMBERED { self.vacant.pop_front() } else { None };
        let index = reused.unwrap_or(self.buffers.len());
        match reused {
            Some(index) => self.buffers[index] = buffer,
            None => self.buffers.push(buffer),
        }
        let id = BufferId { index, serial: self.allocations };
        if lifetime == Lifetime::Stack {
            self.stack.push(id);
        }
        id
    }

    #[inline(always)]
    pub fn live(&self, id: BufferId) -> Option<&Buffer> {
        self.buffers.get(id.index).filter(|buffer| buffer.is_live_as(id))
    }

    #[inline(always)]
    pub fn live_mut(&mut self, id: BufferId) -> Option<&mut Buffer> {
        self.buffers.get_mut(id.index).filter(|buffer| buffer.is_live_as(id))
    }

    pub fn get(&self, id: BufferId) -> Fallible<&Buffer> {
        self.live(id).ok_or_else(|| self.dead(id, "uses"))
    }

    pub fn get_mut(&mut self, id: BufferId) -> Fallible<&mut Buffer> {
        self.get(id)?;
        Ok(&mut self.buffers[id.index])
    }

    /// Frees a buffer at the program's request.
    pub fn free(&mut self, id: BufferId, at: Location) -> Fallible {
        let buffer = self.get(id).map_err(|_| self.dead(id, "frees"))?;
        let what = match buffer.lifetime {
            Lifetime::Stack => "a buffer on the stack",
            Lifetime::Global => "a global",
            Lifetime::Heap | Lifetime::Borrowed => {
                self.release(id, at);
                return Ok(());
            }
        };
        Err(Fault::undefined(format_args!("frees {what}"))
            .with_note(buffer.allocated_at, "allocated here"))
    }

    /// What [`close_scope`](Self::close_scope) takes, to release the stack buffers made meanwhile.
    #[inline(always)]
    pub fn open_scope(&self) -> usize {
        self.stack.len()
    }

    #[inline(always)]
    pub fn close_scope(&mut self, scope: usize, at: Location) {
        while self.stack.len() > scope
            && let Some(id) = self.stack.pop()
        {
            self.release(id, at);
        }
    }

    /// Where each heap buffer was allocated that is live, and that nothing in `roots` leads to.
    pub fn leaks(&self, roots: impl IntoIterator<Item = Datum>) -> Vec<Location> {
        let mut is_reached = vec![false; self.buffers.len()];
        let mut pending: Vec<Datum> = roots.into_iter().collect();
        while let Some(datum) = pending.pop() {
            let Datum::MemRef(memref) = datum else { continue };
            let Ok(buffer) = self.get(memref.buffer) else { continue };
            let is_new = !std::mem::replace(&mut is_reached[memref.buffer.index], true);
            if is_new && memref.element.scalar.is_memref() {
                pending.extend_from_slice(&buffer.cells);
            }
        }
        let buffers = self.buffers.iter().zip(is_reached);
        let leaked = buffers.filter(|&(buffer, is_reached)| {
            !is_reached && buffer.lifetime == Lifetime::Heap && buffer.freed_at.is_none()
        });
        leaked.map(|(buffer, _)| buffer.allocated_at).collect()
    }

    fn release(&mut self, id: BufferId, at: Location) {
        let buffer = &mut self.buffers[id.index];
        buffer.cells = Vec::new();
        buffer.footprint = Footprint::new(0);
        buffer.freed_at = Some(at);
        self.vacant.push_back(id.index);
    }

    #[cold]
    fn dead(&self, id: BufferId, verb: &str) -> Fault {
        let fault = Fault::undefined(format_args!("{verb} a buffer after it was freed"));
        match self.buffers.get(id.index) {
            Some(&Buffer { serial, allocated_at, lifetime, freed_at: Some(freed_at), .. })
                if serial == id.serial =>
            {
                let how = match lifetime {
                    Lifetime::Stack => "freed at the end of this op's region",
                    _ => "freed here",
                };
                fault.with_note(freed_at, how).with_note(allocated_at, "allocated here")
            }
            _ => fault,
        }
    }
}
