//! Replacing an op with loops over its tiles.
//!
//! ```text
//! c = exp(a[0..n])
//!   becomes
//! c = for i in 0..n step 8 iter(c) { size = min(8, n - i); c[i..][..size] = exp(a[i..][..size]) }
//! ```

use transform_ir::prelude::*;

use super::coverage::EqualSizes;
use super::interface::{destinations, require_sliceable};
use super::loops::{self, Axis};
use super::{Tile, Tileable, order};
use crate::linalg::Structured;
use crate::reshape::{is_permutation, permute};
use crate::{arith, scf, vector};

/// The largest constant tile size or thread count. Index arithmetic on larger ones could overflow.
pub const MAX_TILE_SIZE: i64 = 1 << 48;

/// The loops that run over the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopKind {
    /// An `scf.for` for each tiled dimension.
    For,
    /// One `scf.forall` that steps from tile to tile.
    Forall,
    /// One `scf.forall` that counts the tiles from zero.
    NormalizedForall,
    /// One `scf.forall` whose sizes are numbers of threads, among which each dimension is shared.
    Threads,
}

/// How to tile an op.
///
/// ```
/// use transform_dialects::tiling::{LoopKind, Tiling, tile};
/// use transform_ir::prelude::*;
///
/// let rw = &mut Rewriter::new();
/// let text = "func.func @f(%a: memref<8x8xf32>) {
///   linalg.exp ins(%a : memref<8x8xf32>) outs(%a : memref<8x8xf32>)
///   return
/// }";
/// let module = parse_source(rw, text, "f.mlir", ParseOptions::default()).unwrap();
/// let exp = module.walk(rw).find(|op| op.name(rw).as_str() == "linalg.exp").unwrap();
///
/// let tiled = tile(rw, exp, &Tiling::new(LoopKind::For, &[4, 0].map(OpFoldResult::index))).unwrap();
/// assert_eq!(tiled.loops.len(), 1);
/// assert_eq!(tiled.op.operand(rw, 0).ty(rw).shape(), Some(&[4, 8][..]));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tiling {
    /// The loops to create.
    pub kind: LoopKind,
    /// The size along each of the op's loops. A loop whose size is zero or missing is not tiled.
    pub sizes: Vec<OpFoldResult>,
    /// Which of the sizes are multiplied by `vector.vscale`. It may be cut short.
    pub scalable: Vec<bool>,
    /// The op's loops in the order that the new loops take, outermost first. It may be cut short.
    pub interchange: Vec<i64>,
    /// The `mapping` attribute for an `scf.forall`.
    pub mapping: Option<Attr>,
}

impl Tiling {
    /// Tiles by `sizes`, with no interchange and no mapping.
    pub fn new(kind: LoopKind, sizes: &[OpFoldResult]) -> Self {
        Self {
            kind,
            sizes: sizes.to_vec(),
            scalable: Vec::new(),
            interchange: Vec::new(),
            mapping: None,
        }
    }

    /// Checks that this suits `op`, which has `num_loops`, and returns the tiled ones, outermost first.
    pub(crate) fn check(
        &self,
        rw: &Rewriter,
        op: Op,
        num_loops: usize,
    ) -> Result<Vec<usize>, Refusal> {
        let dims = self.tiled_dims(rw, num_loops)?;
        self.sizes.iter().try_for_each(|&size| check_size(rw, op, size))?;
        if !dims.is_empty() {
            crate::transforms::check_growth(rw, op, 1)?;
            if self.kind != LoopKind::For {
                self.check_mapping(dims.len())?;
            }
        }
        Ok(dims)
    }

    /// The tiled loops of an op that has `num_loops`, outermost first.
    fn tiled_dims(&self, ir: &Ir, num_loops: usize) -> Result<Vec<usize>, Refusal> {
        let is_tiled =
            |&dim: &usize| self.sizes.get(dim).is_some_and(|it| it.constant_int(ir) != Some(0));
        let found = self.sizes.len();
        if (num_loops..found).any(|dim| is_tiled(&dim)) {
            return Err(refusal!(
                "too many tiles provided, expected at most {num_loops} found {found}"
            ));
        }
        let order = &self.interchange;
        if order.len() > num_loops || !is_permutation(order) {
            return Err(refusal!(
                "interchange {order:?} is not a permutation of the op's first loops"
            ));
        }
        Ok(permute(&(0..num_loops).collect::<Vec<_>>(), order)
            .into_iter()
            .filter(is_tiled)
            .collect())
    }

    pub(crate) fn size(&self, rw: &mut Rewriter, dim: usize) -> OpFoldResult {
        if self.scalable.get(dim) != Some(&true) {
            return self.sizes[dim];
        }
        let size = arith::index_value(rw, self.sizes[dim]);
        let vscale = vector::VScale::create(rw).res(rw);
        OpFoldResult::Value(arith::MulI::create(rw, size, vscale).result(rw))
    }

    fn check_mapping(&self, num_tiled: usize) -> Result<(), Refusal> {
        let entries = self.mapping.and_then(|mapping| mapping.as_array()).unwrap_or(&[]);
        let found =
            entries.iter().filter(|entry| !entry.to_string().starts_with("#gpu.mask")).count();
        if !entries.is_empty() && found != num_tiled {
            return Err(refusal!(
                "the mapping has {found} entries, but {num_tiled} loops are tiled"
            ));
        }
        Ok(())
    }
}

/// Checks that `size` can be used, just before `op`, as a tile size or a split point.
pub(crate) fn check_size(ir: &Ir, op: Op, size: OpFoldResult) -> Result<(), Refusal> {
    if let Some(size) = size.constant_int(ir).filter(|size| !(0..=MAX_TILE_SIZE).contains(size)) {
        return Err(refusal!("expected a size between 0 and {MAX_TILE_SIZE}, got {size}"));
    }
    match size {
        OpFoldResult::Attr(attr) if attr.as_i64().is_none() => {
            Err(refusal!("expected an integer size, got {attr}"))
        }
        OpFoldResult::Value(value) if !value.ty(ir).is_index() => {
            Err(refusal!("expected a size of type 'index', got '{}'", value.ty(ir)))
        }
        OpFoldResult::Value(value) if !Dominance::new().value_dominates(ir, value, op) => {
            Err("a size is computed after the op that needs it".into())
        }
        _ => Ok(()),
    }
}

/// The outcome of tiling an op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tiled {
    /// The op that computes one tile; the original op if no dimension was tiled.
    pub op: Op,
    /// The new loops, outermost first.
    pub loops: Vec<Op>,
}

/// Replaces `op` with loops over its tiles.
///
/// # Errors
/// If the op is not [`Tileable`], the arguments do not suit it, its tiles would not add up to it, or
/// they would race or reorder iterations that depend on each other.
pub fn tile(rw: &mut Rewriter, op: Op, tiling: &Tiling) -> Result<Tiled, Refusal> {
    let tileable = require_sliceable(rw, op)?;
    let dims = tiling.check(rw, op, tileable.loop_kinds(rw).len())?;
    if dims.is_empty() {
        return Ok(Tiled { op, loops: Vec::new() });
    }
    rw.try_or_rollback(|rw| build_loops(rw, op, &*tileable, tiling, &dims))
}

fn build_loops(
    rw: &mut Rewriter,
    op: Op,
    tileable: &dyn Tileable,
    tiling: &Tiling,
    dims: &[usize],
) -> Result<Tiled, Refusal> {
    rw.position_before(op);
    let inits = destinations(rw, op)?;
    let whole = Tile::whole(tileable.loop_extents(rw));
    let axis = |&dim: &usize| {
        let size = tiling.size(rw, dim);
        Axis::new(rw, tiling.kind, dim, whole.sizes[dim], size)
    };
    let axes: Vec<Axis> = dims.iter().map(axis).collect();
    order::check_tiles(rw, tileable, &whole.sizes, tiling.kind, &axes)?;
    let body = |rw: &mut Rewriter, counters: &[Value], destinations: &[Value]| {
        let mut tile = whole.clone();
        for (axis, &counter) in axes.iter().zip(counters) {
            (tile.offsets[axis.dim], tile.sizes[axis.dim]) = axis.range(rw, counter);
        }
        tileable.tile(rw, &tile, destinations)
    };
    let mut tiled = match tiling.kind {
        LoopKind::For => loops::sequential(rw, &axes, &inits, body)?,
        _ => loops::parallel(rw, &axes, &inits, tiling.mapping, body)?,
    };
    if tiling.kind == LoopKind::NormalizedForall {
        tiled.loops[0] = loops::normalize(rw, scf::Forall::from_op_unchecked(tiled.loops[0]));
    }
    let equal_sizes = EqualSizes::required_by(rw, op);
    if equal_sizes.has_dynamic(rw) {
        tiled.loops.iter().for_each(|&new| rw.leave_note(new, equal_sizes.clone()));
    }
    let results = tiled.loops[0].results(rw).to_vec();
    rw.set_insertion_point(InsertPoint::After(tiled.loops[0]));
    rw.replace_op(op, &results);
    Ok(tiled)
}

/// Tiles each loop of dynamic size by one, so that the tiled op has only static sizes.
///
/// # Errors
/// As for [`tile`].
pub fn scalarize(rw: &mut Rewriter, op: &Structured) -> Result<Tiled, Refusal> {
    let size = |extent| OpFoldResult::index((extent == DYNAMIC).into());
    let sizes: Vec<OpFoldResult> = op.static_extents(rw).into_iter().map(size).collect();
    tile(rw, op.op(), &Tiling::new(LoopKind::For, &sizes))
}
