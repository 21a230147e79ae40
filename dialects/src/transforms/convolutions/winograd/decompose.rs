//! Expanding a Winograd transform into loops of small matrix products.
//!
//! ```text
//! for each tile and channel { out[.., tile, channel] = Bt in[tile.., channel] B }
//! ```

use transform_ir::prelude::*;

use super::matrices::{Matrices, Matrix};
use crate::interfaces::slice::Slice;
use crate::linalg::{
    self, Generic, IteratorType, WinogradFilterTransform, WinogradInputTransform,
    WinogradOutputTransform,
};
use crate::tensor::{self, ExtractSlice, InsertSlice, shape_of};
use crate::tiling::index::{self, d};
use crate::transforms::assemble::{self, constants};
use crate::{arith, scf};

/// Replaces one of the three Winograd transform ops with `scf.for` loops, and returns the outermost.
///
/// # Errors
/// If it is another op, is not on floats, or the size of its tiles is not static.
pub fn decompose_winograd(rw: &mut Rewriter, op: Op) -> Result<Op, Refusal> {
    assemble::rewrite_at(rw, op, |rw| {
        let result = if let Some(op) = op.cast(rw) {
            filter_loops(rw, op)?
        } else if let Some(op) = op.cast(rw) {
            input_loops(rw, op)?
        } else {
            output_loops(rw, op.cast(rw).ok_or("expected a Winograd transform op")?)?
        };
        rw.replace_op(op, &[result]);
        Ok(result.defining_op(rw).expect("the result of a loop"))
    })
}

/// The height and width of the tiles in `transformed`, whose first dimensions they are.
fn tile_shape(ir: &Ir, transformed: Value) -> Result<[i64; 2], Refusal> {
    let shape = shape_of(ir, transformed);
    require!(
        transformed.ty(ir).element_type().is_float(),
        "the transform divides, so it needs floats"
    );
    require!(!shape[..2].contains(&DYNAMIC), "the size of a tile is not static");
    Ok([shape[0], shape[1]])
}

type Body<'a> = &'a mut dyn FnMut(&mut Rewriter, &[OpFoldResult], Value) -> Value;

/// Creates a loop over each of the `dims` of `shaped`. `body` updates the tensor that they carry.
fn loop_nest(rw: &mut Rewriter, shaped: Value, dims: &[usize], init: Value, body: Body) -> Value {
    let [zero, one] = [0, 1].map(|constant| arith::constant_index(rw, constant));
    let ends: Vec<OpFoldResult> = dims.iter().map(|&dim| tensor::dim(rw, shaped, dim)).collect();
    let ends: Vec<Value> = ends.into_iter().map(|end| arith::index_value(rw, end)).collect();
    let mut loops = Vec::new();
    let mut carried = init;
    for end in ends {
        let inner = scf::For::build(rw, zero, end, one, &[carried]);
        rw.set_insertion_point(InsertPoint::Before(inner.terminator(rw)));
        carried = inner.iter_args(rw)[0];
        loops.push(inner);
    }
    let counters: Vec<OpFoldResult> =
        loops.iter().map(|it| it.induction_variable(rw).into()).collect();
    let mut yielded = body(rw, &counters, carried);
    for outer in loops.iter().rev() {
        outer.set_yielded(rw, &[yielded]);
        yielded = outer.result(rw, 0);
    }
    rw.set_insertion_point(InsertPoint::After(*loops[0]));
    yielded
}

/// A matrix within a larger tensor.
struct Place {
    slice: Slice,
    shape: [i64; 2],
}

impl Place {
    /// In a tensor of tiles, whose first two dimensions are those of the matrix.
    fn among_tiles(shape: [i64; 2], indices: &[OpFoldResult]) -> Self {
        let offsets = [&constants(&[0, 0]), indices].concat();
        let mut sizes = constants(&shape);
        sizes.resize(offsets.len(), OpFoldResult::index(1));
        Self { slice: Slice::contiguous(offsets, sizes), shape }
    }

    /// In a batch of images with their channels last.
    fn in_image(shape: [i64; 2], offsets: [OpFoldResult; 4]) -> Self {
        let sizes = constants(&[1, shape[0], shape[1], 1]);
        Self { slice: Slice::contiguous(offsets.to_vec(), sizes), shape }
    }

    fn read(&self, rw: &mut Rewriter, source: Value) -> Value {
        let ty = source.ty(rw).with_shape(&self.shape);
        ExtractSlice::build_as(rw, source, &self.slice, ty).part(rw)
    }

    fn write(&self, rw: &mut Rewriter, matrix: Value, dest: Value) -> Value {
        InsertSlice::build(rw, matrix, dest, &self.slice).updated(rw)
    }
}

/// Multiplies `tile` by `matrix` from the left, and by its transpose from the right, on those of the
/// two `sides` that are transformed. The last product adds to `addend`, if there is one.
fn multiply(
    rw: &mut Rewriter,
    matrix: &Matrix,
    mut tile: Value,
    sides: [bool; 2],
    addend: Option<Value>,
) -> Value {
    let element = tile.ty(rw).element_type();
    for side in (0..2).filter(|&side| sides[side]) {
        let mut shape = shape_of(rw, tile).to_vec();
        shape[side] = matrix.num_rows();
        let is_last = side == 1 || !sides[1];
        let init =
            addend.filter(|_| is_last).unwrap_or_else(|| assemble::zeros(rw, &shape, element));
        let constant = matrix.create(rw, element, side == 1);
        let factors = if side == 0 { [constant, tile] } else { [tile, constant] };
        tile = linalg::Matmul::build(rw, &factors, init).expect("floats multiply").result(rw, 0);
    }
    tile
}

/// Where the tiles with these `numbers` start in an image, if each has `steps` rows and columns of its own.
fn corner(rw: &mut Rewriter, numbers: &[OpFoldResult], steps: [i64; 2]) -> [OpFoldResult; 2] {
    [0, 1].map(|side| index::apply(rw, d(0) * steps[side], &[numbers[side]], &[]))
}

fn filter_loops(rw: &mut Rewriter, op: WinogradFilterTransform) -> Result<Value, Refusal> {
    let filter = op.input(rw);
    let shape = tile_shape(rw, op.output(rw))?;
    let sides = shape.map(|size| size != 1);
    let taps = sides.map(|side| if side { op.fmr(rw).filter_size() } else { 1 });
    let matrix = &Matrices::of(op.fmr(rw)).filter;
    Ok(loop_nest(rw, filter, &[0, 3], op.output(rw), &mut |rw, counters, dest| {
        let (f, c, zero) = (counters[0], counters[1], OpFoldResult::index(0));
        let tile = Place::in_image(taps, [f, zero, zero, c]).read(rw, filter);
        let transformed = multiply(rw, matrix, tile, sides, None);
        Place::among_tiles(shape, &[c, f]).write(rw, transformed, dest)
    }))
}

fn input_loops(rw: &mut Rewriter, op: WinogradInputTransform) -> Result<Value, Refusal> {
    let image = op.input(rw);
    let shape = tile_shape(rw, op.output(rw))?;
    let sides = shape.map(|size| size != 1);
    let steps = sides.map(|side| if side { op.fmr(rw).output_size() } else { 1 });
    let matrix = &Matrices::of(op.fmr(rw)).input;
    Ok(loop_nest(rw, op.output(rw), &[2, 3, 4, 5], op.output(rw), &mut |rw, counters, dest| {
        let [row, column] = corner(rw, counters, steps);
        let tile = Place::in_image(shape, [counters[2], row, column, counters[3]]).read(rw, image);
        let transformed = multiply(rw, matrix, tile, sides, None);
        Place::among_tiles(shape, counters).write(rw, transformed, dest)
    }))
}

fn output_loops(rw: &mut Rewriter, op: WinogradOutputTransform) -> Result<Value, Refusal> {
    let tiles = op.input(rw);
    let shape = tile_shape(rw, tiles)?;
    let sides = shape.map(|size| size != 1);
    require!(sides.contains(&true), "neither side is transformed");
    let steps = sides.map(|side| if side { op.fmr(rw).output_size() } else { 1 });
    let matrices = Matrices::of(op.fmr(rw));
    let scale: f64 = sides.iter().filter(|&&side| side).map(|_| matrices.scale).product();
    Ok(loop_nest(rw, tiles, &[2, 3, 4, 5], op.output(rw), &mut |rw, counters, dest| {
        let tile = Place::among_tiles(shape, counters).read(rw, tiles);
        let [row, column] = corner(rw, counters, steps);
        let place = Place::in_image(steps, [counters[2], row, column, counters[3]]);
        let old = place.read(rw, dest);
        let new = if scale == 1.0 {
            multiply(rw, &matrices.output, tile, sides, Some(old))
        } else {
            let unscaled = multiply(rw, &matrices.output, tile, sides, None);
            add_scaled(rw, scale, unscaled, old)
        };
        place.write(rw, new, dest)
    }))
}

/// `scale * matrix + addend`.
fn add_scaled(rw: &mut Rewriter, scale: f64, matrix: Value, addend: Value) -> Value {
    let scale = arith::constant(rw, Attr::float(matrix.ty(rw).element_type(), scale));
    let maps = [AffineMap::new(2, 0, &[]), AffineMap::identity(2), AffineMap::identity(2)];
    let body = |rw: &mut Rewriter, scalars: &[Value]| {
        let product = arith::MulF::create(rw, scalars[0], scalars[1]).result(rw);
        vec![arith::AddF::create(rw, product, scalars[2]).result(rw)]
    };
    let iterators = [IteratorType::Parallel; 2];
    Generic::create(rw, &[scale, matrix], &[addend], maps, iterators, body).result(rw, 0)
}
