//! What an op must say about itself to be tiled.

use transform_ir::prelude::*;

use crate::linalg::{IteratorType, OrderedLoops};
use crate::slice::Slice;
use crate::{destination_style, memref, shapes, tensor};

/// A box in an op's iteration space, or in one of its results.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// The first index along each dimension.
    pub offsets: Vec<OpFoldResult>,
    /// The number of indices along each dimension.
    pub sizes: Vec<OpFoldResult>,
}

impl Tile {
    /// The box of the given sizes that starts at the origin.
    pub fn whole(sizes: Vec<OpFoldResult>) -> Self {
        Self { offsets: vec![OpFoldResult::index(0); sizes.len()], sizes }
    }

    /// The same box as a slice.
    pub fn to_slice(&self) -> Slice {
        Slice::contiguous(self.offsets.clone(), self.sizes.clone())
    }

    /// Takes this box out of a tensor or memref.
    pub fn extract_from(&self, rw: &mut Rewriter, shaped: Value) -> Value {
        if shaped.ty(rw).is_memref() {
            memref::SubView::build(rw, shaped, &self.to_slice()).result(rw)
        } else {
            tensor::ExtractSlice::build(rw, shaped, &self.to_slice()).part(rw)
        }
    }
}

/// The code that computes one tile of an op.
#[derive(Clone, Debug)]
pub struct TiledOp {
    /// The op that does the work. The slices among its operands are candidates for fusion.
    pub op: Op,
    /// For each result of the original op, the computed part and where in the result it belongs.
    pub parts: Vec<(Value, Tile)>,
}

/// An op whose work is a box of iterations, any smaller box of which can be done by itself.
///
/// Attach it to an op with `#[attach] impl Tileable for MyOp`. The methods that take a rewriter
/// create ops at its insertion point, and must leave the op itself alone. They may refuse at any
/// time: the caller undoes what was created.
#[op_interface]
pub trait Tileable {
    /// The kind of each loop, outermost first.
    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType>;

    /// Computes the trip count of each loop. Loops start at zero.
    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult>;

    /// Creates the code for `tile`. `destinations` has a tensor for each result, to be used in
    /// place of the op's own inits.
    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal>;

    /// The iterations that compute all of `part` of result number `result`. An op that has this
    /// can be fused, tile by tile, into the loop that consumes it.
    fn iterations_for(
        &self,
        rw: &mut Rewriter,
        result: usize,
        part: &Tile,
    ) -> Result<Tile, Refusal> {
        let _ = (rw, result, part);
        Err("the op cannot compute a part of its result alone".into())
    }

    /// Whether the contents of the destination of `result` can affect the outcome.
    fn reads_destination(&self, ir: &Ir, result: usize) -> bool {
        let _ = (ir, result);
        true
    }

    /// Checks that tiles which differ along the parallel loop `dim` write to different elements.
    fn check_concurrent(&self, ir: &Ir, dim: usize) -> Result<(), Refusal> {
        let _ = (ir, dim);
        Ok(())
    }

    /// The loops whose iterations have to stay in their order. By default those are the reductions;
    /// an op that only sums can say that there are none.
    fn ordered_loops(&self, ir: &Ir) -> OrderedLoops {
        let kinds = self.loop_kinds(ir);
        let reductions = (0..kinds.len()).filter(|&dim| kinds[dim] == IteratorType::Reduction);
        OrderedLoops::new(reductions, "the op does not say that its reductions may be reordered")
    }

    /// Creates the code for the one iteration at `counters`, for an op on buffers.
    fn scalar_iteration(&self, rw: &mut Rewriter, counters: &[Value]) -> Result<(), Refusal> {
        let _ = (rw, counters);
        Err("the op has no scalar form".into())
    }
}

/// How to tile `op`: by its own [`Tileable`], or as a structured op.
pub fn tileable(ir: &Ir, op: Op) -> Option<Box<dyn Tileable>> {
    op.interface::<dyn Tileable>(ir)
}

pub(super) fn require_tileable(ir: &Ir, op: Op) -> Result<Box<dyn Tileable>, Refusal> {
    Ok(tileable(ir, op).ok_or("only ops implementing TilingInterface are supported")?)
}

/// As [`require_tileable`], for a caller that will slice the op's operands and results.
pub(crate) fn require_sliceable(ir: &Ir, op: Op) -> Result<Box<dyn Tileable>, Refusal> {
    let tileable = require_tileable(ir, op)?;
    let mut values = op.operands(ir).iter().copied().chain(op.results(ir));
    if values.any(|value| tensor::shape_of(ir, value).contains(&0)) {
        return Err("cannot take a slice of a dimension of size zero".into());
    }
    Ok(tileable)
}

/// A tensor for each result of `op` to start from: its init, or a new empty tensor.
pub(super) fn destinations(rw: &mut Rewriter, op: Op) -> Result<Vec<Value>, Refusal> {
    if let Some(inits) = destination_style::inits(rw, op) {
        return Ok(inits.iter().copied().filter(|init| init.ty(rw).is_tensor()).collect());
    }
    let results = op.results(rw);
    let destination = |result: Value| {
        let ty = result.ty(rw);
        let sizes = shapes::reify_sizes(rw, result)
            .ok_or_else(|| refusal!("cannot make a destination for a result of type '{ty}'"))?;
        let dynamic = crate::slice::split_mixed_list(&sizes);
        let empty = tensor::Empty::create(rw, &dynamic.1, ty.with_shape(&dynamic.0)).tensor(rw);
        Ok(tensor::cast_to(rw, empty, ty))
    };
    results.map(destination).collect()
}

/// The part as a tensor of exactly the type that an insertion at its position takes. One that lacks
/// some dimensions of size one has to have that type already.
pub(super) fn fit_to_position(rw: &mut Rewriter, (value, position): &(Value, Tile)) -> Value {
    if tensor::shape_of(rw, *value).len() < position.sizes.len() {
        return *value;
    }
    let ty = value.ty(rw).with_shape(&crate::slice::static_list(&position.sizes));
    tensor::cast_to(rw, *value, ty)
}

/// Writes each computed part into its destination, and returns the updated tensors.
pub(super) fn insert_parts(
    rw: &mut Rewriter,
    tiled: &TiledOp,
    destinations: &[Value],
) -> Vec<Value> {
    let insert = |(part, &destination): (&(Value, Tile), &Value)| {
        let value = fit_to_position(rw, part);
        tensor::InsertSlice::build(rw, value, destination, &part.1.to_slice()).updated(rw)
    };
    tiled.parts.iter().zip(destinations).map(insert).collect()
}
