//! Proving that the slices that a loop nest takes add up to a whole tensor.
//!
//! Along each dimension, the offsets must start at zero and advance by one tile, each size must be
//! a tile or what is left of the tensor, and there must be enough tiles to reach its end.

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::index::{self, Counter};
use crate::analysis::bounds::{Polynomial, Symbolic, size_origins};
use crate::interfaces::Quantity;
use crate::linalg::{Softmax, Structured};
use crate::scf;
use crate::slice::Slice;
use crate::tensor::shape_of;

/// How many dimensions are searched for others of the same size.
const MAX_TIES: usize = 16;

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

/// Groups of dimensions of tensors that an op needs to be of one size.
///
/// The loops over an op's tiles take each size from one operand, and no longer say that the others
/// agree. So tiling leaves this as a note on them.
#[derive(Clone, Default)]
pub(super) struct EqualSizes(Vec<Vec<(Value, usize)>>);

impl EqualSizes {
    pub(super) fn required_by(ir: &Ir, op: Op) -> Self {
        let maps = match (Structured::of(ir, op), op.cast::<Softmax>(ir)) {
            (Some(structured), _) => structured.indexing_maps().to_vec(),
            (_, Some(softmax)) => {
                vec![AffineMap::identity(shape_of(ir, softmax.input(ir)).len()); 2]
            }
            _ => Vec::new(),
        };
        let mut groups = vec![Vec::new(); maps.first().map_or(0, |map| map.num_dims())];
        let operands = op.operands(ir).iter().zip(maps);
        for (&operand, map) in operands.filter(|(operand, _)| operand.ty(ir).is_tensor()) {
            for (dim, expr) in map.results().iter().enumerate() {
                if let Some(loop_dim) = expr.as_dim() {
                    groups[loop_dim].push((operand, dim));
                }
            }
        }
        Self(groups)
    }

    pub(super) fn has_dynamic(&self, ir: &Ir) -> bool {
        self.0.iter().flatten().any(|&(tensor, dim)| shape_of(ir, tensor)[dim] == DYNAMIC)
    }

    /// The dimensions that these groups, and the ops that made the tensors, tie to `start`.
    fn tied_to(&self, ir: &Ir, start: (Value, usize)) -> IndexSet<(Value, usize)> {
        let mut found = IndexSet::from([start]);
        let mut next = 0;
        while let Some(&(tensor, dim)) = found.get_index(next).filter(|_| next < MAX_TIES) {
            let origin = size_origins(ir, tensor, dim).last();
            let is_same = |&(other, other_dim): &(Value, usize)| {
                !other.is_erased(ir) && size_origins(ir, other, other_dim).last() == origin
            };
            let producers = size_origins(ir, tensor, dim).filter_map(|it| it.0.defining_op(ir));
            let earlier: Vec<_> = producers.flat_map(|op| Self::required_by(ir, op).0).collect();
            let groups = self.0.iter().chain(&earlier);
            found.extend(
                groups
                    .filter(|group| group.iter().any(is_same))
                    .flatten()
                    .filter(|it| !it.0.is_erased(ir)),
            );
            next += 1;
        }
        found
    }
}

/// A loop that moves the slice along one dimension.
struct Sweep {
    /// How far each iteration moves it.
    stride: Polynomial,
    trips: Polynomial,
    /// Upper bound less lower bound, in elements, if each unit of the counter is a fixed number of them.
    length: Option<Polynomial>,
}

impl Sweep {
    fn reaches(&self, symbolic: &mut Symbolic, extent: &Polynomial) -> bool {
        let suffices = |reach: &Polynomial| {
            reach.minus(extent).and_then(|excess| excess.as_constant()).is_some_and(|it| it >= 0)
        };
        // The product of two negative numbers would pass for a reach.
        let constants = [&self.stride, &self.trips].map(Polynomial::as_constant);
        let is_forward = constants.iter().any(Option::is_some);
        if constants.into_iter().flatten().any(|constant| constant <= 0) {
            return false;
        }
        self.length.as_ref().is_some_and(suffices)
            || is_forward && self.stride.times(&self.trips).as_ref().is_some_and(suffices)
            || symbolic.ceil_div(extent, &self.stride).as_ref() == Some(&self.trips)
            || symbolic.ceil_div(extent, &self.trips).as_ref() == Some(&self.stride)
    }
}

/// Proves that the tiles along one dimension follow each other from its start to its `extent`.
/// Returns the counters that move them.
fn partition(
    symbolic: &mut Symbolic,
    counters: &[Counter],
    [offset, size]: [OpFoldResult; 2],
    extent: &Polynomial,
) -> Option<Vec<Value>> {
    let offset = symbolic.of(offset);
    let zero = Polynomial::default();
    let mut start = offset.clone();
    let mut sweeps = Vec::new();
    let mut movers = Vec::new();
    for counter in counters {
        let [variable, lower, upper, step] =
            [OpFoldResult::Value(counter.variable), counter.lower, counter.upper, counter.step]
                .map(|it| symbolic.of(it));
        let scale = offset.coefficient_of(&variable);
        if scale == zero {
            continue;
        }
        [&scale, &lower, &upper, &step].iter().all(|it| !symbolic.varies(it)).then_some(())?;
        start = start.minus(&scale.times(&variable.minus(&lower)?)?)?;
        let span = upper.minus(&lower)?;
        sweeps.push(Sweep {
            stride: scale.times(&step)?,
            trips: symbolic.ceil_div(&span, &step)?,
            length: span.times(&scale).filter(|_| scale.as_constant() > Some(0)),
        });
        movers.push(counter.variable);
    }
    (start == zero).then_some(())?;

    let size = symbolic.of(size);
    let remaining = extent.minus(&offset)?;
    let mut limits = symbolic.limits_of(&size);
    limits.retain(|limit| *limit != remaining);
    if sweeps.is_empty() {
        return (limits.is_empty() || size == *extent).then_some(movers);
    }
    // From the finest loop outwards, each steps over all that the loops before it cover.
    let [mut covered] = limits.try_into().ok()?;
    loop {
        let sweep = sweeps.swap_remove(sweeps.iter().position(|it| it.stride == covered)?);
        if sweeps.is_empty() {
            return sweep.reaches(symbolic, extent).then_some(movers);
        }
        (sweep.trips.as_constant() > Some(0)).then_some(())?;
        covered = covered.times(&sweep.trips)?;
    }
}

/// How the `slice` of `tensor`, taken once in each iteration of the nested `loops`, covers it.
pub(super) fn coverage(ir: &Ir, loops: &[Op], tensor: Value, slice: &Slice) -> Coverage {
    let counts_in_index = |op: &Op| {
        op.cast::<scf::For>(ir)
            .is_none_or(|op| op.step(ir).ty(ir).is_index() && !op.is_unsigned(ir))
    };
    if loops.is_empty() || !loops.iter().all(counts_in_index) || !slice.has_unit_strides(ir) {
        return Coverage::Unknown;
    }
    let counters = loops.iter().flat_map(|&op| index::counters(ir, op));
    let (single, mut idle): (Vec<_>, Vec<_>) =
        counters.partition(|&counter| repetitions(ir, counter) == Coverage::Exact);
    let none = EqualSizes::default();
    let given = loops[0].note(ir).unwrap_or(&none);
    for dim in 0..slice.rank() {
        let prove = |tied: IndexSet<(Value, usize)>| {
            let symbolic = &mut Symbolic::new(ir, loops[0]);
            let sizes = tied
                .into_iter()
                .map(|(tensor, dim)| symbolic.of(Quantity::Size(tensor, dim)))
                .collect();
            let extent = symbolic.unify(sizes)?;
            for counter in &single {
                let only_value = symbolic.of(counter.lower);
                symbolic.bind(counter.variable, only_value);
            }
            // A counter that has moved another dimension is no longer offered, and fails the proof.
            partition(symbolic, &idle, [slice.offsets[dim], slice.sizes[dim]], &extent)
        };
        let own = (tensor, dim);
        let Some(movers) = prove([own].into()).or_else(|| prove(given.tied_to(ir, own))) else {
            return Coverage::Unknown;
        };
        idle.retain(|counter| !movers.contains(&counter.variable));
    }
    idle.into_iter().map(|counter| repetitions(ir, counter)).fold(Coverage::Exact, Coverage::min)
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
