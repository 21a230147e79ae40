//! Finding out whether the slices that a loop nest takes add up to a whole tensor.
//!
//! The index arithmetic is run rather than solved, so that it may have any of the shapes that
//! tiling, canonicalization and people give it. Where sizes are dynamic, it is run for several.

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use super::index::{self, Counter};
use crate::slice::Slice;
use crate::tensor::{self, shape_of};
use crate::{affine, destination_style};

/// How often a loop nest visits the elements of a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Coverage {
    /// Some elements may be missed.
    Unknown,
    /// Each element at least once.
    Repeated,
    /// Each element exactly once.
    Exact,
}

/// For each run, the values that unknown numbers get in the order they are met. The first is
/// usually the tensor's size, and the second a tile size.
const SAMPLES: [[i64; 4]; 3] = [[37, 5, 3, 11], [24, 4, 7, 2], [2, 9, 13, 6]];
/// A long loop is run for this many iterations at each of its ends.
const ITERATIONS_PER_END: i64 = 16;
/// Bounds the work of one run, in values computed.
const FUEL: usize = 100_000;
/// Bounds the length of a chain of definitions.
const MAX_DEPTH: usize = 64;

/// A number that only the running program knows: a value, or a tensor's size along a dimension.
type Unknown = (Value, Option<usize>);

struct Run<'a> {
    ir: &'a Ir,
    outermost: Op,
    counters: &'a [Counter],
    samples: [i64; 4],
    unknowns: FxHashMap<Unknown, i64>,
    positions: FxHashMap<Value, i64>,
    fuel: usize,
}

/// The earliest tensor that is known to have the same shape.
fn shape_origin(ir: &Ir, tensor: Value) -> Value {
    let earlier = |&tensor: &Value| match tensor.defined_by::<tensor::Cast>(ir) {
        Some(cast) => Some(cast.source(ir)).filter(|source| source.ty(ir).is_ranked_tensor()),
        None => destination_style::tied_init(ir, tensor)
            .or_else(|| loop_init(ir, tensor))
            .map(|it| it.value(ir)),
    };
    std::iter::successors(Some(tensor), earlier).take(MAX_DEPTH).last().unwrap_or(tensor)
}

/// The operand of an `scf.for` or `scf.forall` that the block argument `carried` starts from.
pub(super) fn loop_init(ir: &Ir, carried: Value) -> Option<Use> {
    let ValueOwner::Argument(block, position) = carried.owner(ir) else { return None };
    let op = block.parent_op(ir)?;
    let num_counters = index::counters(ir, op).len();
    let from_end = block.arguments(ir).len() - position;
    (num_counters > 0 && position >= num_counters)
        .then(|| op.operand_use(ir, op.operands(ir).len() - from_end))
}

impl Run<'_> {
    fn unknown(&mut self, unknown: Unknown) -> Option<i64> {
        let block = unknown.0.block(self.ir)?;
        if block
            .parent_op(self.ir)
            .is_some_and(|parent| self.outermost.is_ancestor_of(self.ir, parent))
        {
            return None;
        }
        let fresh = self.samples.get(self.unknowns.len()).copied();
        let fresh = fresh.unwrap_or(13 + 2 * self.unknowns.len() as i64);
        Some(*self.unknowns.entry(unknown).or_insert(fresh))
    }

    fn size(&mut self, tensor: Value, dim: usize, depth: usize) -> Option<i64> {
        let origin = shape_origin(self.ir, tensor);
        if let Some(size) =
            [tensor, origin].into_iter().find_map(|it| tensor::size_at_hand(self.ir, it, dim))
        {
            return self.evaluate(size, depth + 1);
        }
        match origin.defined_by::<tensor::Empty>(self.ir) {
            Some(empty) => self.evaluate(empty.sizes(self.ir)[dim], depth + 1),
            None => self.unknown((origin, Some(dim))),
        }
    }

    fn evaluate(&mut self, index: OpFoldResult, depth: usize) -> Option<i64> {
        let ir = self.ir;
        self.fuel = self.fuel.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        if let Some(constant) = index.constant_int(ir) {
            return Some(constant);
        }
        let value = index::as_value(index)?;
        if let Some(&position) = self.positions.get(&value) {
            return Some(position);
        }
        if let Some(dim) = value.defined_by::<tensor::Dim>(ir) {
            return self.size(dim.source(ir), dim.constant_dimension(ir)?, depth);
        }
        let Some((op, map)) = affine_definition(ir, value) else {
            return self.unknown((value, None));
        };
        let inputs = op
            .operands(ir)
            .iter()
            .map(|&input| self.evaluate(OpFoldResult::Value(input), depth + 1));
        let inputs: Vec<i64> = inputs.collect::<Option<_>>()?;
        let (dims, symbols) = inputs.split_at(map.num_dims());
        let results = map.evaluate(dims, symbols)?.into_iter();
        if op.is::<affine::Max>(ir) { results.max() } else { results.min() }
    }

    /// The first value, step and trip count of a counter.
    fn range(&mut self, counter: Counter) -> Option<(i64, i64, i64)> {
        let [lower, upper, step] =
            [counter.lower, counter.upper, counter.step].map(|it| self.evaluate(it, 0));
        let (length, step) = (upper?.checked_sub(lower?)?.max(0), step.filter(|&step| step > 0)?);
        Some((lower?, step, (length as u64).div_ceil(step as u64) as i64))
    }

    /// Checks that each tile starts where the one before it ended. `end` is `None` after a gap in
    /// the iterations that are run.
    fn walk(
        &mut self,
        counters: &[Counter],
        tile: [OpFoldResult; 2],
        end: &mut Option<i64>,
    ) -> Option<()> {
        let Some((&counter, inner)) = counters.split_first() else {
            let (offset, size) = (self.evaluate(tile[0], 0)?, self.evaluate(tile[1], 0)?);
            if size != 0 {
                (size > 0 && end.is_none_or(|end| end == offset)).then_some(())?;
                *end = Some(offset.checked_add(size)?);
            }
            return Some(());
        };
        let (first, step, trips) = self.range(counter)?;
        let resume = ITERATIONS_PER_END.max(trips - ITERATIONS_PER_END);
        for trip in (0..trips.min(ITERATIONS_PER_END)).chain(resume..trips) {
            if trip == resume && resume > ITERATIONS_PER_END {
                *end = None;
            }
            self.positions.insert(counter.variable, first + trip * step);
            self.walk(inner, tile, end)?;
        }
        Some(())
    }

    /// Tiling takes a loop's size from any one operand of an op that needs them all to be equal.
    /// So a tensor that the nest cuts just like `slice` is taken to have the same size there.
    fn link_sizes(&mut self, slice: &Slice, dim: usize, size: i64) {
        let ir = self.ir;
        let same = |a: OpFoldResult, b| a.constant_int(ir).is_none() && index::equal(ir, a, b);
        for extract in self.outermost.walk(ir).filter_map(|op| op.cast::<tensor::ExtractSlice>(ir))
        {
            let (other, origin) = (extract.slice(ir), shape_origin(ir, extract.source(ir)));
            for other_dim in (0..other.rank()).filter(|&it| shape_of(ir, origin)[it] == DYNAMIC) {
                if same(other.offsets[other_dim], slice.offsets[dim])
                    || same(other.sizes[other_dim], slice.sizes[dim])
                {
                    self.unknowns.entry((origin, Some(other_dim))).or_insert(size);
                }
            }
        }
    }

    /// Whether the tiles along `dim` follow each other from the start of the tensor to its end.
    fn partitions(
        &mut self,
        tensor: Value,
        slice: &Slice,
        dim: usize,
        own: &[Counter],
    ) -> Option<()> {
        let (tile, size) = ([slice.offsets[dim], slice.sizes[dim]], self.size(tensor, dim, 0)?);
        let bounds_are_static =
            self.counters.iter().all(|it| it.upper.constant_int(self.ir).is_some());
        if !bounds_are_static || tile[1].constant_int(self.ir).is_none() {
            self.link_sizes(slice, dim, size);
        }
        let mut end = Some(0);
        self.walk(own, tile, &mut end)?;
        (end == Some(size)).then_some(())
    }
}

fn affine_definition(ir: &Ir, value: Value) -> Option<(Op, AffineMap)> {
    let op = value.defining_op(ir)?;
    let is_arithmetic =
        op.is::<affine::Apply>(ir) || op.is::<affine::Min>(ir) || op.is::<affine::Max>(ir);
    Some((op, op.attr(ir, "map").filter(|_| is_arithmetic)?.as_affine_map()?))
}

/// Whether `index` is computed from `counter` by affine ops.
fn depends_on(ir: &Ir, index: OpFoldResult, counter: Value) -> bool {
    let mut seen: Vec<Value> = index::as_value(index).into_iter().collect();
    let mut next = 0;
    while let Some(&value) = seen.get(next).filter(|_| next < MAX_DEPTH) {
        seen.extend(affine_definition(ir, value).iter().flat_map(|(op, _)| op.operands(ir)));
        next += 1;
    }
    seen.contains(&counter)
}

/// How the `slice` of `tensor`, taken once in each iteration of the nested `loops`, covers it.
pub(super) fn coverage(ir: &Ir, loops: &[Op], tensor: Value, slice: &Slice) -> Coverage {
    let Some(&outermost) = loops.first().filter(|_| slice.has_unit_strides(ir)) else {
        return Coverage::Unknown;
    };
    let counters: Vec<Counter> = loops.iter().flat_map(|&op| index::counters(ir, op)).collect();
    let mut own = vec![Vec::new(); slice.rank()];
    let mut coverage = Coverage::Exact;
    for &counter in &counters {
        let mut dims =
            (0..slice.rank()).filter(|&dim| depends_on(ir, slice.offsets[dim], counter.variable));
        match (dims.next(), dims.next()) {
            (Some(dim), None) => own[dim].push(counter),
            (None, _) => coverage = coverage.min(repetitions(ir, counter)),
            _ => return Coverage::Unknown,
        }
    }
    for (dim, own) in own.iter().enumerate() {
        for samples in SAMPLES {
            let (unknowns, positions) = Default::default();
            let mut run = Run {
                ir,
                outermost,
                counters: &counters,
                samples,
                unknowns,
                positions,
                fuel: FUEL,
            };
            // A loop with one iteration may still appear in the sizes of any dimension.
            let pinned = counters.iter().filter(|&&it| repetitions(ir, it) == Coverage::Exact);
            run.positions
                .extend(pinned.filter_map(|it| Some((it.variable, it.lower.constant_int(ir)?))));
            if run.partitions(tensor, slice, dim, own).is_none() {
                return Coverage::Unknown;
            }
            if run.unknowns.is_empty() {
                break;
            }
        }
    }
    coverage
}

/// What a loop that does not move the slice does to the coverage.
fn repetitions(ir: &Ir, counter: Counter) -> Coverage {
    match [counter.lower, counter.upper, counter.step].map(|bound| bound.constant_int(ir)) {
        [Some(lower), Some(upper), Some(step)]
            if lower < upper && upper.saturating_sub(lower) <= step =>
        {
            Coverage::Exact
        }
        [Some(lower), Some(upper), _] if lower < upper => Coverage::Repeated,
        _ => Coverage::Unknown,
    }
}
