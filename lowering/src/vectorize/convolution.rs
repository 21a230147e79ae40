//! Vectorizing a convolution or a pooling whose window moves along one dimension.
//!
//! ```text
//! out[n, w, f] += image[n, w * stride + k * dilation, c] * filter[k, c, f]
//!   becomes, unrolled over k,
//! out = contract image[:, k * dilation .., :], filter[k], out
//! ```
//!
//! Each operand is read whole, and transposed to the order above. A slice of a vector cannot step over
//! elements, so with a stride above one `w` is unrolled too. That needs static sizes: only the channels
//! of a depthwise convolution, which are never sliced, may be masked.

use transform_dialects::linalg::{Structured, classify};
use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{
    CombiningKind, Contract, Extract, ExtractStridedSlice, Fma, InsertStridedSlice, IteratorType,
    OuterProduct, ShapeCast, Shuffle, TransferRead, TransferWrite, Transpose,
};
use transform_ir::prelude::*;

use super::VectorizeOptions;
use super::body::broadcast;
use super::combining::{Conversion, Formula};
use super::sizes::{fixed, shape_of};
use super::space::loop_sizes;
use super::whole::{mask_by_sizes, origin, zero};

/// The most ops that one position of the window makes for one slice of the output.
const OPS_PER_STEP: i64 = 12;

/// The longest row that a flattened filter is listed for, element by element.
const MAX_FLATTENED: i64 = 1 << 16;

/// What is done with a slice of the image and a slice of the filter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// No batch and no channels.
    Plain,
    /// Each input channel adds to each output channel.
    Channelled,
    /// Each channel has its own filter.
    Depthwise,
    /// The filter gives only the size of the window.
    Pooling,
}

/// The loops of the op, sorted into their parts.
struct Convolution {
    kind: Kind,
    /// The loops along the image, the filter and the output, in the order in which they are computed
    /// on. The loop that moves the window stands for the image's dimension that it moves along.
    orders: [Vec<usize>; 3],
    /// The loop that moves the window.
    position: usize,
    /// The loop within the window.
    tap: usize,
    stride: i64,
    dilation: i64,
}

impl Convolution {
    fn of(ir: &Ir, op: &Structured, formula: &Formula) -> Option<Self> {
        let found = classify::convolution_dims(ir, op)?;
        let (&[w], &[k]) = (&found.output_image[..], &found.filter_loop[..]) else { return None };
        let others = [&found.batch, &found.input_channel, &found.output_channel, &found.depth];
        let (kind, orders) = match (others.map(Vec::as_slice), formula.product.is_some()) {
            ([[], [], [], []], true) => (Kind::Plain, [vec![w], vec![k], vec![w]]),
            ([&[n], &[c], &[f], []], true) => {
                (Kind::Channelled, [vec![n, w, c], vec![k, c, f], vec![n, w, f]])
            }
            ([&[n], [], [], &[c]], true) => {
                (Kind::Depthwise, [vec![n, w, c], vec![k, c], vec![n, w, c]])
            }
            ([&[n, c], [], [], []], false) => {
                (Kind::Pooling, [vec![n, w, c], vec![k], vec![n, w, c]])
            }
            _ => return None,
        };
        let convolution = Self {
            kind,
            orders,
            position: w,
            tap: k,
            stride: found.strides[0],
            dilation: found.dilations[0],
        };
        let is_complete = 2 + others.iter().map(|loops| loops.len()).sum::<usize>()
            == op.num_loops()
            && (0..3).all(|operand| convolution.permutation(op, operand).is_some());
        (is_complete && convolution.stride > 0 && convolution.dilation > 0).then_some(convolution)
    }

    /// The transpose that takes an operand to the order in which it is computed on.
    fn permutation(&self, op: &Structured, operand: usize) -> Option<Vec<i64>> {
        let subscripts = op.indexing_maps()[operand].results();
        let order = &self.orders[operand];
        let find = |&dim: &usize| {
            let is_window = operand == 0 && dim == self.position;
            let matches = |subscript: &AffineExpr| match is_window {
                true => subscript.uses_dim(dim) && subscript.uses_dim(self.tap),
                false => subscript.as_dim() == Some(dim),
            };
            subscripts.iter().position(matches).map(|found| found as i64)
        };
        order.iter().map(find).collect::<Option<_>>().filter(|_| order.len() == subscripts.len())
    }

    /// Where the window moves along the image and the output, once they are in order.
    fn axis(&self) -> usize {
        usize::from(self.kind != Kind::Plain)
    }

    /// The lanes along each loop.
    fn sizes(
        &self,
        ir: &Ir,
        op: &Structured,
        options: &VectorizeOptions,
    ) -> Result<Vec<Dim>, Refusal> {
        let extents = op.static_extents(ir);
        let channels = (self.kind == Kind::Depthwise).then(|| self.orders[1][1]);
        for (operand, map) in op.indexing_maps().iter().enumerate() {
            let shape = shape_of(ir, op.operand(ir, operand));
            let is_last = |dim: usize| dim + 1 == shape.len();
            let may_vary = |dim: usize| {
                is_last(dim) && channels.is_some() && map.results()[dim].as_dim() == channels
            };
            require!(
                (0..shape.len()).all(|dim| shape[dim] != DYNAMIC || may_vary(dim)),
                "only the innermost channels of a depthwise convolution may have a dynamic size"
            );
        }
        let chosen = loop_sizes(ir, op, options)?;
        let mut sizes = fixed(&extents);
        if let Some(channels) = channels.filter(|&dim| extents[dim] == DYNAMIC) {
            require!(!options.flatten_depthwise, "channels of dynamic size cannot be flattened");
            sizes[channels] = chosen[channels];
        }
        Ok(sizes)
    }
}

/// An operand, and the vector that holds the part of it that is used, in the operand's own order.
struct Transferred {
    operand: Value,
    ty: Type,
    permutation: Vec<i64>,
}

impl Transferred {
    fn new(ir: &Ir, operand: Value, ordered: &[Dim], permutation: Vec<i64>) -> Self {
        let mut own = ordered.to_vec();
        for (&dim, &place) in ordered.iter().zip(&permutation) {
            own[place as usize] = dim;
        }
        Self { operand, ty: vector_of(&own, operand.ty(ir).element_type()), permutation }
    }

    /// Whether the vector may reach past the operand's last channel.
    fn needs_mask(&self, ir: &Ir) -> bool {
        let last = dims(self.ty).pop().zip(shape_of(ir, self.operand).last());
        last.is_some_and(|(dim, &size)| size == DYNAMIC || dim.is_scalable || dim.size > size)
    }

    fn masked(&self, rw: &mut Rewriter, transfer: Op) -> Op {
        if !self.needs_mask(rw) {
            return transfer;
        }
        let sizes = (0..self.permutation.len()).map(|dim| (self.operand, dim));
        mask_by_sizes(rw, transfer, self.ty, sizes)
    }

    fn window(&self, ir: &Ir) -> (AffineMap, Vec<Bool>) {
        let rank = self.permutation.len();
        (AffineMap::identity(rank), vec![Bool(self.needs_mask(ir)); rank])
    }

    fn read(&self, rw: &mut Rewriter) -> Value {
        let indices = origin(rw, self.operand);
        let padding = zero(rw, self.ty.element_type());
        let (map, in_bounds) = self.window(rw);
        let read = TransferRead::create(
            rw,
            self.operand,
            &indices,
            map,
            padding,
            None,
            in_bounds,
            self.ty,
        );
        self.masked(rw, *read).result(rw, 0)
    }

    fn write(&self, rw: &mut Rewriter, ordered: Value) -> Vec<Value> {
        let mut inverse: Vec<i64> = (0..self.permutation.len() as i64).collect();
        inverse.sort_by_key(|&dim| self.permutation[dim as usize]);
        let vector = transposed(rw, ordered, &inverse);
        let indices = origin(rw, self.operand);
        let (map, in_bounds) = self.window(rw);
        let write = TransferWrite::create(rw, vector, self.operand, &indices, map, None, in_bounds);
        self.masked(rw, *write).results(rw).to_vec()
    }
}

fn transposed(rw: &mut Rewriter, vector: Value, permutation: &[i64]) -> Value {
    if permutation.is_sorted() {
        return vector;
    }
    Transpose::build(rw, vector, permutation).result(rw)
}

/// The offsets that are zero but along `axis`.
fn offsets(ir: &Ir, vector: Value, axis: usize, start: i64) -> Vec<i64> {
    let mut offsets = vec![0; shape_of(ir, vector).len()];
    offsets[axis] = start;
    offsets
}

fn slice(rw: &mut Rewriter, vector: Value, axis: usize, start: i64, length: i64) -> Value {
    let mut sizes = shape_of(rw, vector).to_vec();
    sizes[axis] = length;
    let offsets = offsets(rw, vector, axis, start);
    ExtractStridedSlice::build(rw, vector, &offsets, &sizes).result(rw)
}

pub(super) fn vectorize(
    rw: &mut Rewriter,
    op: &Structured,
    options: &VectorizeOptions,
) -> Result<Vec<Value>, Refusal> {
    let unsupported = "a subscript is no loop counter, and the op is no 1-D convolution or pooling";
    require!(classify::convolution_dims(rw, op).is_some(), "{unsupported}");
    let formula = Formula::of(rw, op)?;
    let convolution = Convolution::of(rw, op, &formula).ok_or(unsupported)?;
    let Convolution { kind, stride, dilation, .. } = convolution;
    let sizes = convolution.sizes(rw, op, options)?;
    let axis = convolution.axis();
    let width = sizes[convolution.position].size;
    let taps = sizes[convolution.tap].size;
    let step = if stride == 1 { width } else { 1 };
    let created = (width / step).saturating_mul(taps).saturating_mul(OPS_PER_STEP);
    require!(
        rw.may_create(created as usize),
        "that would create more than {} ops in one step; --max-created-ops raises the limit",
        rw.limits().created_ops
    );
    let flatten = options.flatten_depthwise && kind == Kind::Depthwise;
    let row = || step.saturating_mul(sizes[convolution.orders[1][1]].size);
    require!(!flatten || row() <= MAX_FLATTENED, "a flattened row would be too long");
    let reach = (i128::from(width - 1) * i128::from(stride))
        + (i128::from(taps - 1) * i128::from(dilation))
        + 1;
    let reach = i64::try_from(reach).map_err(|_| "the window reaches past any image")?;

    let [image, filter, output] = [0, 1, 2].map(|operand| {
        let mut ordered: Vec<Dim> =
            convolution.orders[operand].iter().map(|&dim| sizes[dim]).collect();
        if operand == 0 {
            ordered[axis].size = reach;
        }
        let permutation = convolution.permutation(op, operand).unwrap_or_default();
        Transferred::new(rw, op.operand(rw, operand), &ordered, permutation)
    });
    let pixels = image.read(rw);
    let weights = (kind != Kind::Pooling).then(|| filter.read(rw));
    let totals = output.read(rw);
    let pixels = transposed(rw, pixels, &image.permutation);
    let weights = weights.map(|weights| transposed(rw, weights, &filter.permutation));
    let mut totals = transposed(rw, totals, &output.permutation);

    let starts: Vec<i64> = (0..width / step).map(|number| number * step).collect();
    let mut windows = Vec::new();
    for tap in 0..taps {
        let at = |start: &i64| slice(rw, pixels, axis, start * stride + tap * dilation, step);
        windows.push(Vec::from_iter(starts.iter().map(at)));
    }
    let weight_at = |tap| weights.map(|weights| Extract::build(rw, weights, &[tap]).result(rw));
    let weights: Vec<Option<Value>> = (0..taps).map(weight_at).collect();
    let mut parts: Vec<Value> =
        starts.iter().map(|&start| slice(rw, totals, axis, start, step)).collect();

    for (windows, weight) in windows.into_iter().zip(weights) {
        for (window, part) in windows.into_iter().zip(&mut parts) {
            let update = Update { formula: &formula, window, running: *part };
            *part = match (weight, &formula.product) {
                (Some(weight), Some((product, conversion))) => match kind {
                    Kind::Depthwise => update.depthwise(rw, *product, conversion, weight, flatten),
                    _ => update.product(rw, kind, conversion, weight),
                },
                _ => update.pool(rw),
            };
        }
    }
    for (start, part) in starts.into_iter().zip(parts) {
        let offsets = offsets(rw, totals, axis, start);
        totals = InsertStridedSlice::build(rw, part, totals, &offsets).result(rw);
    }
    Ok(output.write(rw, totals))
}

/// What one position of the window adds to one slice of the output.
struct Update<'a> {
    formula: &'a Formula,
    window: Value,
    running: Value,
}

impl Update<'_> {
    fn pool(&self, rw: &mut Rewriter) -> Value {
        let term = self.formula.lhs.apply(rw, self.window);
        self.formula.accumulation.combine(rw, term, self.running)
    }

    fn product(
        &self,
        rw: &mut Rewriter,
        kind: Kind,
        conversion: &Conversion,
        weight: Value,
    ) -> Value {
        let lhs = self.formula.lhs.apply(rw, self.window);
        let rhs = conversion.apply(rw, weight);
        let combining = self.formula.accumulation.kind;
        if kind == Kind::Plain {
            let product = OuterProduct::build(rw, lhs, rhs, Some(self.running));
            product.set_kind(rw, combining);
            return product.result(rw);
        }
        let [n, w, f, c] = [0, 1, 2, 3];
        let maps = [&[n, w, c][..], &[c, f], &[n, w, f]]
            .map(|loops| AffineMap::projection(4, loops.iter().copied()));
        let mut loops = [IteratorType::Parallel; 4];
        loops[c] = IteratorType::Reduction;
        let contract = Contract::create(rw, lhs, rhs, self.running, &maps[..], &loops[..]);
        contract.set_kind(rw, combining);
        contract.result(rw)
    }

    fn depthwise(
        &self,
        rw: &mut Rewriter,
        product: Op,
        conversion: &Conversion,
        mut weight: Value,
        flatten: bool,
    ) -> Value {
        let part_type = self.running.ty(rw);
        let [mut window, mut running] = [self.window, self.running];
        if flatten {
            window = merge_inner_dims(rw, window);
            running = merge_inner_dims(rw, running);
        }
        let lhs = self.formula.lhs.apply(rw, window);
        if flatten {
            let channels = shape_of(rw, weight)[0];
            let picks: Vec<i64> =
                (0..shape_of(rw, running)[1]).map(|lane| lane % channels).collect();
            weight = Shuffle::create(rw, weight, weight, &picks[..]).vector(rw);
        }
        let ty = running.ty(rw);
        let rhs = conversion.apply(rw, weight);
        let rhs = broadcast(rw, rhs, &dims(ty));
        let accumulation = self.formula.accumulation;
        let total = if ty.element_type().is_float() && accumulation.kind == CombiningKind::Add {
            Fma::create(rw, lhs, rhs, running).result(rw)
        } else {
            let term = rw.create_like(product, &[lhs, rhs], &[ty]).result(rw, 0);
            accumulation.combine(rw, term, running)
        };
        if flatten { ShapeCast::create(rw, total, part_type).result(rw) } else { total }
    }
}

/// Makes one dimension of the width and the channels.
fn merge_inner_dims(rw: &mut Rewriter, vector: Value) -> Value {
    let shape = shape_of(rw, vector);
    let ty = Type::vector(&[shape[0], shape[1] * shape[2]], vector.ty(rw).element_type());
    ShapeCast::create(rw, vector, ty).result(rw)
}
