//! The loop nests that tiling creates.

use transform_ir::prelude::*;

use super::index::{self, d, s};
use super::interface::{fit_to_position, insert_parts};
use super::{LoopKind, Tiled, TiledOp};
use crate::{affine, arith, scf, tensor};

/// One tiled loop of an op.
pub(crate) struct Axis {
    pub(crate) dim: usize,
    extent: OpFoldResult,
    tile_size: OpFoldResult,
    /// The number of threads, if the new loop counts those and not elements.
    threads: Option<OpFoldResult>,
}

impl Axis {
    pub(crate) fn new(
        rw: &mut Rewriter,
        kind: LoopKind,
        dim: usize,
        extent: OpFoldResult,
        size: OpFoldResult,
    ) -> Self {
        // A size that only the running program knows may be zero or negative, which would make the
        // loop endless or divide by zero. Any positive size gives the same results.
        let size = match size.constant_int(rw) {
            Some(constant) => OpFoldResult::index(constant),
            None => index::at_least(rw, size, 1),
        };
        if kind != LoopKind::Threads {
            return Self { dim, extent, tile_size: size, threads: None };
        }
        let tile_size = index::apply(rw, s(0).ceil_div(s(1)), &[], &[extent, size]);
        Self { dim, extent, tile_size, threads: Some(size) }
    }

    /// Whether one tile is known to hold the whole loop.
    pub(super) fn is_one_tile(&self, ir: &Ir) -> bool {
        let constants = self.extent.constant_int(ir).zip(self.tile_size.constant_int(ir));
        match self.threads {
            Some(threads) => threads.constant_int(ir) == Some(1),
            None => constants.is_some_and(|(extent, size)| extent <= size),
        }
    }

    /// Whether each tile is known to hold one iteration.
    pub(super) fn has_unit_tiles(&self, ir: &Ir) -> bool {
        self.tile_size.constant_int(ir) == Some(1)
    }

    /// The lower bound, upper bound and step of the new loop.
    pub(crate) fn bounds(&self) -> [OpFoldResult; 3] {
        match self.threads {
            Some(threads) => [OpFoldResult::index(0), threads, OpFoldResult::index(1)],
            None => [OpFoldResult::index(0), self.extent, self.tile_size],
        }
    }

    /// The offset and size of the tile for which the new loop's counter is `counter`.
    pub(crate) fn range(&self, rw: &mut Rewriter, counter: Value) -> (OpFoldResult, OpFoldResult) {
        let Self { extent, tile_size, .. } = *self;
        let counter = OpFoldResult::Value(counter);
        let constants = extent.constant_int(rw).zip(tile_size.constant_int(rw));
        let Some(threads) = self.threads else {
            let divides = constants.is_some_and(|(extent, size)| extent % size == 0);
            if divides || tile_size.constant_int(rw) == Some(1) {
                return (counter, tile_size);
            }
            let clamp = AffineMap::new(1, 2, &[s(0) - d(0), s(1)]);
            return (counter, affine::min_folded(rw, clamp, &[counter, extent, tile_size]));
        };
        let offset = index::apply(rw, d(0) * s(0), &[counter], &[tile_size]);
        // Whether the tiles of that many threads together are smaller than the extent, or equal.
        let compare = |less_threads: i64| {
            let ((extent, size), threads) = constants.zip(threads.constant_int(rw))?;
            Some((i128::from(size) * i128::from(threads - less_threads)).cmp(&extent.into()))
        };
        let divides =
            compare(0).is_some_and(|it| it.is_eq()) || threads.constant_int(rw) == Some(1);
        let all_have_work = compare(1).is_some_and(|it| it.is_lt());
        let mut size = tile_size;
        if !divides {
            let remaining = index::apply(rw, s(0) - d(0), &[offset], &[extent]);
            size = index::min(rw, remaining, size);
        }
        if !all_have_work {
            size = index::max(rw, OpFoldResult::index(0), size);
        }
        (offset, size)
    }
}

/// Creates nested `scf.for` loops that carry `inits`. `body` gets their counters and the tensors
/// that the innermost one carries.
pub(crate) fn sequential(
    rw: &mut Rewriter,
    axes: &[Axis],
    inits: &[Value],
    body: impl FnOnce(&mut Rewriter, &[Value], &[Value]) -> Result<TiledOp, Refusal>,
) -> Result<Tiled, Refusal> {
    let [lower, upper, steps] = [0, 1, 2].map(|bound| {
        axes.iter().map(|axis| arith::index_value(rw, axis.bounds()[bound])).collect::<Vec<_>>()
    });
    let mut loops = Vec::new();
    let mut carried = inits.to_vec();
    for depth in 0..axes.len() {
        let inner = scf::For::build(rw, lower[depth], upper[depth], steps[depth], &carried);
        carried = inner.iter_args(rw).to_vec();
        rw.set_insertion_point(InsertPoint::Before(inner.terminator(rw)));
        loops.push(inner);
    }
    let counters: Vec<Value> = loops.iter().map(|it| it.induction_variable(rw)).collect();
    let tiled = body(rw, &counters, &carried)?;
    let mut yielded = insert_parts(rw, &tiled, &carried);
    for outer in loops.iter().rev() {
        outer.set_yielded(rw, &yielded);
        yielded = outer.results(rw).to_vec();
    }
    Ok(Tiled { op: tiled.op, loops: loops.into_iter().map(Op::from).collect() })
}

/// Creates an `scf.forall` that shares `inits`. `body` gets its counters and shared outputs.
pub(crate) fn parallel(
    rw: &mut Rewriter,
    axes: &[Axis],
    inits: &[Value],
    mapping: Option<Attr>,
    body: impl FnOnce(&mut Rewriter, &[Value], &[Value]) -> Result<TiledOp, Refusal>,
) -> Result<Tiled, Refusal> {
    let [lower, upper, steps] =
        [0, 1, 2].map(|bound| axes.iter().map(|axis| axis.bounds()[bound]).collect::<Vec<_>>());
    let mapping = mapping.filter(|mapping| mapping.as_array() != Some(&[]));
    let forall = scf::Forall::build(rw, &lower, &upper, &steps, inits, mapping);
    let (counters, shared) =
        (forall.induction_variables(rw).to_vec(), forall.iter_args(rw).to_vec());
    let terminator = forall.terminator(rw);
    rw.set_insertion_point(InsertPoint::Before(*terminator));
    let tiled = body(rw, &counters, &shared)?;
    for (part, destination) in tiled.parts.iter().zip(shared) {
        let value = fit_to_position(rw, part);
        rw.at(InsertPoint::End(terminator.body(rw)), |rw| {
            tensor::ParallelInsertSlice::build(rw, value, destination, &part.1.to_slice())
        });
    }
    Ok(Tiled { op: tiled.op, loops: vec![*forall] })
}

/// Moves the body of `from` into `to`, a loop that was just built.
pub(super) fn move_body(rw: &mut Rewriter, from: scf::Forall, to: scf::Forall, counters: &[Value]) {
    let shared = &to.iter_args(rw)[..from.iter_args(rw).len()];
    let arguments = [counters, shared].concat();
    rw.erase_op(*to.terminator(rw));
    rw.inline_block(from.body(rw), InsertPoint::End(to.body(rw)), &arguments);
}

/// Replaces a loop that starts at zero and has no users yet with one that also steps by one.
pub(crate) fn normalize(rw: &mut Rewriter, forall: scf::Forall) -> Op {
    if forall.is_normalized(rw) {
        return *forall;
    }
    rw.set_insertion_point(InsertPoint::Before(*forall));
    let (steps, inits) = (forall.steps(rw), forall.outputs(rw).to_vec());
    let bounds = forall.upper_bounds(rw).into_iter().zip(&steps);
    let count = |(upper, &step)| index::apply(rw, s(0).ceil_div(s(1)), &[], &[upper, step]);
    let counts: Vec<OpFoldResult> = bounds.map(count).collect();
    let normalized = scf::Forall::build_normalized(rw, &counts, &inits, forall.mapping_attr(rw));
    rw.set_insertion_point(InsertPoint::Before(*normalized.terminator(rw)));
    let counters = normalized.induction_variables(rw).to_vec();
    let scale = |(counter, step)| {
        let offset = index::apply(rw, d(0) * s(0), &[OpFoldResult::Value(counter)], &[step]);
        arith::index_value(rw, offset)
    };
    let offsets: Vec<Value> = counters.into_iter().zip(steps).map(scale).collect();
    rw.set_insertion_point(InsertPoint::Before(*normalized));
    move_body(rw, forall, normalized, &offsets);
    rw.erase_op(*forall);
    *normalized
}
