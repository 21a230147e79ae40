//! Splitting a reduction loop into a parallel loop and a shorter reduction, with no loop ops.
//!
//! ```text
//! s += x[k]      for k in 0..32
//!   becomes
//! p[j] += expand(x)[j, k]      for j in 0..4, k in 0..8
//! s += p[j]
//! ```

use transform_ir::prelude::*;

use super::combining::{self, Combining};
use crate::bufferization::AllocTensor;
use crate::interfaces::slice::split_mixed_list;
use crate::linalg::{Generic, IteratorType, Structured};
use crate::tensor::{self, shape_of};
use crate::tiling::index::d;
use crate::transforms::{assemble, indexing};

/// Which iterations share a partial result, and how the inputs are reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitMethod {
    /// There are `factor` partial results, each of a block of consecutive iterations.
    #[default]
    Blocks,
    /// There are `factor` partial results, which take the iterations in turn.
    Interleaved,
    /// Each partial result has `factor` consecutive iterations. The inputs are not reshaped: their
    /// subscripts are scaled.
    Scaled,
}

/// How to [`split`] a reduction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Splitting {
    /// A divisor of the loop's trip count.
    pub factor: i64,
    /// Where the dimension of the partial results stands among those of a result.
    pub position: usize,
    /// What the factor counts.
    pub method: SplitMethod,
    /// Creates the partial results with `bufferization.alloc_tensor`, and not `tensor.empty`.
    pub allocates: bool,
}

impl Splitting {
    /// Splits into `factor` blocks, whose results are along the first dimension.
    pub fn new(factor: i64) -> Self {
        Self { factor, position: 0, method: SplitMethod::Blocks, allocates: false }
    }
}

/// The outcome of splitting a reduction. The lists have an op for each result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SplitReduction {
    /// The ops that create the tensors of partial results.
    pub allocations: Vec<Op>,
    /// The ops that fill them with the neutral element.
    pub fills: Vec<Op>,
    /// The op that computes the partial results.
    pub op: Op,
    /// The ops that combine them.
    pub merges: Vec<Op>,
}

/// The loop that is split, and the two that take its place.
struct Cut {
    dim: usize,
    /// The positions of the two among the new loops.
    parallel: usize,
    reduction: usize,
    /// Their trip counts.
    parts: i64,
    length: i64,
    is_interleaved: bool,
}

/// Replaces `op` with one that computes partial results, and ops that combine them.
///
/// # Errors
/// If the op is not on tensors or may not be regrouped, or the factor does not divide the static trip
/// count of its reduction loop. Only [`SplitMethod::Scaled`] takes an op with several of those.
pub fn split(
    rw: &mut Rewriter,
    op: &Structured,
    splitting: &Splitting,
) -> Result<SplitReduction, Refusal> {
    assemble::require_tensors(rw, op)?;
    let inits = op.inits(rw).to_vec();
    let position = splitting.position;
    let fits = inits.iter().all(|&init| position <= shape_of(rw, init).len());
    require!(
        fits && position <= op.num_loops(),
        "a result has no place #{position} for a dimension"
    );
    let cut = Cut::new(rw, op, splitting)?;
    let combinings = (0..inits.len()).map(|number| Combining::of(rw, op, number));
    let combinings = combinings.collect::<Result<Vec<_>, _>>()?;

    rw.position_before(op.op());
    let old_counters: Vec<AffineExpr> =
        (0..op.num_loops()).map(|dim| cut.old_counter(dim)).collect();
    let rename = |map: AffineMap| map.replace(&old_counters, &[], op.num_loops() + 1, 0);
    let mut operands = op.operands(rw).to_vec();
    let mut maps: Vec<AffineMap> = op.indexing_maps().iter().map(|&map| rename(map)).collect();
    let is_scaled = splitting.method == SplitMethod::Scaled;
    if !is_scaled {
        for input in 0..op.num_inputs() {
            cut.expand(rw, op.indexing_maps()[input], &mut operands[input], &mut maps[input]);
        }
    }
    let mut allocations = Vec::new();
    let mut fills = Vec::new();
    for (output, combining) in (op.num_inputs()..).zip(&combinings) {
        let allocation = allocate_partials(rw, operands[output], cut.parts, splitting);
        let neutral = combining.neutral(rw);
        let fill = assemble::fill(rw, neutral, allocation.result(rw, 0));
        operands[output] = fill.result(rw, 0);
        let mut subscripts = maps[output].results().to_vec();
        subscripts.insert(position, d(cut.parallel));
        maps[output] = maps[output].with_results(&subscripts);
        allocations.push(allocation);
        fills.push(fill);
    }

    // Scaled subscripts do not tell how long the two loops are, so one more input has their shape.
    let (inputs, outputs) = operands.split_at(op.num_inputs());
    let mut inputs = inputs.to_vec();
    if is_scaled {
        inputs.push(assemble::empty(
            rw,
            &assemble::constants(&[cut.parts, cut.length]),
            Type::i1(),
        ));
        maps.insert(
            op.num_inputs(),
            AffineMap::projection(op.num_loops() + 1, [cut.parallel, cut.reduction]),
        );
    }
    let mut iterators = op.iterator_types().to_vec();
    iterators.insert(cut.parallel, IteratorType::Parallel);
    let generic = Generic::build(rw, &inputs, outputs, &maps, &iterators);
    rw.clone_region_into(op.region(rw, 0), generic.body(rw), &mut Mapping::new());
    let partial = assemble::view(rw, *generic);
    if is_scaled {
        rw.insert_argument(partial.body(rw), op.num_inputs(), Type::i1());
    }
    assemble::substitute_counters(rw, &partial, &old_counters);
    combining::allow_partial_results(rw, &partial);

    let mut merges = Vec::new();
    for (number, combining) in combinings.into_iter().enumerate() {
        merges.push(merge(rw, partial.result(rw, number), inits[number], position, combining));
    }
    let results: Vec<Value> = merges.iter().map(|merge| merge.result(rw, 0)).collect();
    rw.replace_op(op.op(), &results);
    Ok(SplitReduction { allocations, fills, op: *generic, merges })
}

impl Cut {
    fn new(ir: &Ir, op: &Structured, splitting: &Splitting) -> Result<Self, Refusal> {
        let Splitting { factor, method, position, .. } = *splitting;
        require!(factor > 1, "the split factor has to be greater than 1");
        let reductions = combining::reduction_loops(op.iterator_types());
        let &dim = reductions.first().ok_or("the op has no reduction loop")?;
        let extent = op.static_extents(ir)[dim];
        require!(
            extent != DYNAMIC && extent > 0 && extent % factor == 0,
            "the trip count of loop #{dim} is not a static multiple of {factor}"
        );
        if method != SplitMethod::Scaled {
            require!(reductions.len() == 1, "the op has several reduction loops");
            let mut subscripts = op.indexing_maps().iter().flat_map(|map| map.results());
            let is_plain = subscripts.all(|it| !it.uses_dim(dim) || *it == d(dim));
            require!(
                is_plain,
                "loop #{dim} is part of a larger subscript; use the scaling algorithm"
            );
        }
        let (parallel, parts) = match method {
            SplitMethod::Blocks => (position, factor),
            SplitMethod::Interleaved => (dim + 1, factor),
            SplitMethod::Scaled => (dim, extent / factor),
        };
        let reduction = if dim < parallel { dim } else { dim + 1 };
        let is_interleaved = method == SplitMethod::Interleaved;
        Ok(Self { dim, parallel, reduction, parts, length: extent / parts, is_interleaved })
    }

    /// The two new loops with their trip counts, the more significant first.
    fn digits(&self) -> [(usize, i64); 2] {
        let parallel = (self.parallel, self.parts);
        let reduction = (self.reduction, self.length);
        if self.is_interleaved { [reduction, parallel] } else { [parallel, reduction] }
    }

    /// The counter of the old loop `dim`, in terms of the new ones.
    fn old_counter(&self, dim: usize) -> AffineExpr {
        let [(major, _), (minor, base)] = self.digits();
        match dim {
            _ if dim == self.dim => d(major) * base + d(minor),
            _ if dim < self.parallel => d(dim),
            _ => d(dim + 1),
        }
    }

    /// Cuts in two each dimension of `input` that the loop indexes in `old_map`, and adapts `map`.
    fn expand(
        &self,
        rw: &mut Rewriter,
        old_map: AffineMap,
        input: &mut Value,
        map: &mut AffineMap,
    ) {
        if !old_map.uses_dim(self.dim) {
            return;
        }
        let mut groups = Vec::new();
        let mut sizes = Vec::new();
        let mut subscripts = Vec::new();
        for (dim, old) in old_map.results().iter().enumerate() {
            let first = sizes.len();
            if *old == d(self.dim) {
                sizes.extend(self.digits().map(|(_, count)| OpFoldResult::index(count)));
                subscripts.extend(self.digits().map(|(counter, _)| d(counter)));
            } else {
                sizes.push(assemble::typed_size(rw, *input, dim));
                subscripts.push(map.results()[dim]);
            }
            groups.push((first..sizes.len()).collect());
        }
        // Another operand may be the one that has the static trip count.
        let shape =
            crate::interfaces::reshape::collapsed_shape(&split_mixed_list(&sizes).0, &groups);
        let source = tensor::cast_to(rw, *input, input.ty(rw).with_shape(&shape));
        *input = tensor::ExpandShape::build(rw, source, &groups, &sizes).expanded(rw);
        *map = map.with_results(&subscripts);
    }
}

fn allocate_partials(rw: &mut Rewriter, init: Value, count: i64, splitting: &Splitting) -> Op {
    let mut sizes = indexing::typed_sizes(rw, init);
    sizes.insert(splitting.position, OpFoldResult::index(count));
    let element = init.ty(rw).element_type();
    if !splitting.allocates {
        return *tensor::Empty::build(rw, &sizes, element);
    }
    let (shape, dynamic) = split_mixed_list(&sizes);
    *AllocTensor::create(rw, &dynamic, None, None, Type::tensor(&shape, element))
}

/// Combines the `partials`, which lie along dimension `position`, into `init`.
fn merge(rw: &mut Rewriter, partials: Value, init: Value, position: usize, by: Combining) -> Op {
    let rank = shape_of(rw, partials).len();
    let kept = (0..rank).filter(|&dim| dim != position);
    let maps = [AffineMap::identity(rank), AffineMap::projection(rank, kept)];
    let mut iterators = vec![IteratorType::Parallel; rank];
    iterators[position] = IteratorType::Reduction;
    *Generic::create(rw, &[partials], &[init], maps, &iterators, |rw, pair| {
        vec![by.combine(rw, pair[0], pair[1])]
    })
}
