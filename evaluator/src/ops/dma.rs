//! The asynchronous copies of `memref` and `affine`. Each is complete as soon as it has started.

use transform_dialects::{affine, memref};
use transform_ir::prelude::*;

use super::evaluate;
use crate::prelude::*;

evaluate! {
    memref::DmaWait => |_, _| Code::nothing(),
    affine::DmaWait => |_, _| Code::nothing(),
}

/// An element of a buffer, at which a copy starts.
struct Start {
    memref: Slot,
    indices: AffineOperands,
    memory_space: i64,
}

/// Takes a memref, and the inputs of the map to its indices, off the front of `operands`.
fn take_start(c: &Compiler, operands: &mut &[Value], map: Option<AffineMap>) -> Start {
    let memref = *operands.split_off_first().expect("it is verified");
    let ty = memref.ty(c);
    let map = map.unwrap_or_else(|| AffineMap::identity(ty.rank().unwrap_or(0)));
    let indices = c.affine(map, operands.split_off(..map.num_inputs()).unwrap_or_default());
    Start {
        memref: c.slot(memref),
        indices,
        memory_space: ty.memory_space().and_then(Attr::as_i64).unwrap_or(0),
    }
}

/// `counts` are the number of elements, and then maybe a stride and the elements for each stride.
fn copy(source: Start, target: Start, counts: Vec<IndexOperand>) -> Fallible<Code> {
    Code::new(move |m| {
        let counts = m.indices(&counts)?;
        let length = m.reserve(&counts[..1])? as i64;
        let (stride, chunk) =
            if let [_, stride, chunk] = counts[..] { (stride, chunk) } else { (1, 1) };
        if chunk <= 0 {
            return Err(Fault::undefined(format_args!("copies {chunk} elements for each stride"))
                .wanting(chunk, 1));
        }
        let (from, to) = (m.memref(source.memref)?.clone(), m.memref(target.memref)?.clone());
        let first_read = from.layout.position(&source.indices.results(m)?)?;
        let first_written = to.layout.position(&target.indices.results(m)?)?;
        for index in 0..length {
            // The stride is for the slower memory, whose space has the lower number.
            let strided = (index / chunk).wrapping_mul(stride).wrapping_add(index % chunk);
            let (read, written) = if source.memory_space <= target.memory_space {
                (strided, index)
            } else {
                (index, strided)
            };
            let element = m.heap.read(&from, first_read.wrapping_add(read))?;
            m.heap.write(&to, first_written.wrapping_add(written), element)?;
        }
        Ok(())
    })
}

#[attach]
impl Evaluate for memref::DmaStart {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let rest = &mut self.operands(c);
        let (source, target) = (take_start(c, rest, None), take_start(c, rest, None));
        let mut counts = c.indices(rest.split_off(..1).unwrap_or_default());
        take_start(c, rest, None);
        counts.extend(c.indices(rest));
        copy(source, target, counts)
    }
}

#[attach]
impl Evaluate for affine::DmaStart {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let rest = &mut self.operands(c);
        let [source, target, _tag] = ["src_map", "dst_map", "tag_map"]
            .map(|name| take_start(c, rest, self.attr(c, name).and_then(Attr::as_affine_map)));
        copy(source, target, c.indices(rest))
    }
}
