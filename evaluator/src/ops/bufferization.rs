//! The `bufferization` dialect. A tensor is a value, so going from a buffer to one or back copies.

use rustc_hash::FxHashSet;
use transform_dialects::bufferization;
use transform_ir::prelude::*;

use super::evaluate;
use super::tensor::undefined;
use crate::prelude::*;

evaluate! {
    bufferization::DeallocTensor => |_, _| Code::nothing(),
}

#[attach]
impl Evaluate for bufferization::AllocTensor {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let Some(original) = self.copy(c) else { return undefined(c, self.dynamic_sizes(c)) };
        let original = c.operand(original);
        c.compute(move |m| Ok(m.take(original)))
    }
}

/// An op whose result is a new buffer with the contents of `source`.
fn copy_to_buffer(
    c: &Compiler,
    source: Value,
    lifetime: Lifetime,
    is_read_only: bool,
) -> Fallible<Code> {
    let (source, ty, location) = (c.slot(source), c.result_type(), c.location());
    if !ty.is_memref() {
        return Err(Fault::unsupported(format_args!("'{ty}' is not a memref")));
    }
    c.compute(move |m| {
        let contents = m.contents(source)?;
        let copy = m.allocate_copy(&contents, ty, lifetime, location)?;
        m.heap.get_mut(copy.buffer)?.is_read_only = is_read_only;
        Ok(copy)
    })
}

#[attach]
impl Evaluate for bufferization::CloneBuffer {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        copy_to_buffer(c, self.input(c), Lifetime::Heap, false)
    }
}

#[attach]
impl Evaluate for bufferization::ToBuffer {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        copy_to_buffer(c, self.tensor(c), Lifetime::Borrowed, self.read_only(c))
    }
}

#[attach]
impl Evaluate for bufferization::ToTensor {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        if self.restrict(c) {
            c.declare_unaliased(self.buffer(c));
        }
        let buffer = c.slot(self.buffer(c));
        // Only an op that makes or passes on a tensor can come to write to the buffer.
        let only_reads = |user: Op| {
            user.is_pure_if_reached(c)
                && !user.has_trait(c, Trait::Terminator)
                && user.results(c).all(|it| !it.ty(c).is_tensor() && !it.ty(c).is_memref())
        };
        let is_writable = self.writable(c) && !self.result(c).users(c).all(only_reads);
        c.compute(move |m| {
            let memref = m.memref(buffer)?.clone();
            m.heap.get_mut(memref.buffer)?.is_lent |= is_writable;
            m.read_all(&memref)
        })
    }
}

#[attach]
impl Evaluate for bufferization::MaterializeInDestination {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, dest) = (c.operand(self.source(c)), c.slot(self.dest(c)));
        if self.result(c).is_some() {
            return c.compute(move |m| {
                expect_shape(m.array(source.slot)?.shape(), m.array(dest)?.shape())?;
                Ok(m.take(source))
            });
        }
        if self.restrict(c) {
            c.declare_unaliased(self.dest(c));
        }
        Code::new(move |m| {
            let (contents, dest) = (m.array(source.slot)?.clone(), m.memref(dest)?.clone());
            m.heap.get_mut(dest.buffer)?.is_lent = false;
            m.write_all(&dest, &contents)
        })
    }
}

#[attach]
impl Evaluate for bufferization::Dealloc {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let [memrefs, conditions, retained] =
            [self.memrefs(c), self.conditions(c), self.retained(c)].map(|values| c.slots(values));
        let (results, location) = (c.results(), c.location());
        Code::new(move |m| {
            m.charge((memrefs.len() + retained.len()) as u64)?;
            let mut owned = Vec::new();
            for (&memref, &condition) in memrefs.iter().zip(&conditions) {
                if m.condition(condition)? {
                    owned.push(m.memref(memref)?.buffer);
                }
            }
            let mut spared = FxHashSet::default();
            for (&memref, &result) in retained.iter().zip(&results) {
                let buffer = m.memref(memref)?.buffer;
                m.set(result, owned.contains(&buffer).into());
                spared.insert(buffer);
            }
            // A buffer that is listed twice is freed once.
            owned.retain(|&buffer| spared.insert(buffer));
            owned.into_iter().try_for_each(|buffer| m.heap.free(buffer, location))
        })
    }
}
