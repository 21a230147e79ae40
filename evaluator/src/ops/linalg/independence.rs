//! The promise of a structured op's parallel loops, on buffers that overlap.
//!
//! The loops promise that their iterations are independent, unless the operands visibly overlap.
//! So an op whose operands turn out at run time to share elements across iterations is undefined:
//!
//! ```text
//! func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
//!   linalg.transpose ins(%a) outs(%b)          called as @f(%x, %x)
//! ```

use rustc_hash::FxHashMap;
use transform_dialects::analysis::alias::visibly_overlap;
use transform_dialects::linalg::{IteratorType, Structured};
use transform_ir::prelude::*;

use super::structured::Cursor;
use crate::for_each_point;
use crate::prelude::*;

pub(super) struct Independence {
    /// Each output with each other memref that does not visibly overlap it.
    pairs: Vec<(usize, usize)>,
    is_parallel: Vec<bool>,
    /// The parallel loops that do not index some output, so that their iterations write one element.
    colliding: Vec<usize>,
    input_count: usize,
}

impl Independence {
    /// `operands` are the op's tensors and memrefs, of which the first `input_count` are inputs.
    pub fn new(ir: &Ir, op: &Structured, operands: &[Value], input_count: usize) -> Self {
        let is_parallel: Vec<bool> =
            op.iterator_types().iter().map(|&kind| kind == IteratorType::Parallel).collect();
        let outputs = (input_count..operands.len()).filter(|_| is_parallel.contains(&true));
        let mut pairs: Vec<_> =
            outputs.flat_map(|output| (0..output).map(move |other| (output, other))).collect();
        pairs.retain(|&(output, other)| {
            let (output, other) = (operands[output], operands[other]);
            output.ty(ir).is_memref()
                && other.ty(ir).is_memref()
                && !visibly_overlap(ir, output, other)
        });
        let output_maps = &op.indexing_maps()[op.num_inputs()..];
        let collides =
            |&dim: &usize| is_parallel[dim] && output_maps.iter().any(|map| !map.uses_dim(dim));
        let colliding = (0..is_parallel.len()).filter(collides).collect();
        Self { pairs, is_parallel, colliding, input_count }
    }

    /// Fails if one parallel iteration writes what another reads or writes.
    pub fn check(&self, m: &Machine, cursors: &[Cursor], extents: &[i64]) -> Fallible {
        if self.colliding.iter().any(|&dim| extents[dim] > 1) {
            m.note_stretched_rule();
        }
        for &(output, other) in &self.pairs {
            let is_accessed = other >= self.input_count || cursors[other].argument.is_some();
            let (output, other) = (&cursors[output], &cursors[other]);
            let (Some(written), Some(accessed)) = (output.storage.memref(), other.storage.memref())
            else {
                continue;
            };
            if !is_accessed || !written.may_overlap(accessed) {
                continue;
            }
            m.charge_points(extents)?;
            let mut writers = FxHashMap::default();
            for_each_point(extents, &mut |point| {
                writers.insert(written.cell(output.locate(point)?), self.iteration(point, extents));
                Ok(())
            })?;
            for_each_point(extents, &mut |point| match writers
                .get(&accessed.cell(other.locate(point)?))
            {
                Some(&writer) if writer != self.iteration(point, extents) => Err(Fault::undefined(
                    "has parallel iterations that depend on each other, because its buffers overlap",
                )),
                _ => Ok(()),
            })?;
        }
        Ok(())
    }

    /// A number for the parallel iteration that `point` is in.
    fn iteration(&self, point: &[i64], extents: &[i64]) -> i64 {
        let parallel = (0..point.len()).filter(|&dim| self.is_parallel[dim]);
        parallel.fold(0, |number, dim| number * extents[dim] + point[dim])
    }
}
