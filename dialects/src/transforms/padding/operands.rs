//! Padding the operands of a structured op up to constant bounds on their sizes.
//!
//! ```text
//! n = min(12 - i, 7);  y = exp(x: n, y: n)
//!   becomes
//! p = exp(pad(x): 7, pad(y): 7);  y = copy p[0..n] to y
//! ```

use transform_ir::prelude::*;

use super::rebuild::{self, NewSizes, Padded, Plan};
use crate::analysis::bounds;
use crate::bufferization::MaterializeInDestination;
use crate::interfaces::Quantity;
use crate::linalg::Structured;
use crate::tensor::{self, shape_of};
use crate::tiling::{MAX_TILE_SIZE, index};
use crate::transforms::assemble;

/// A bound above this only tells the range of an integer type, and is no size to pad to.
const MAX_BOUND: i64 = 1 << 30;

/// How the results get back into the original inits, so that bufferization leaves them there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CopyBack {
    /// With `bufferization.materialize_in_destination`.
    #[default]
    Materialize,
    /// With `linalg.copy`.
    Copy,
    /// They do not.
    None,
}

/// How to [`pad`] an op.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Padding {
    /// The loops to pad, each with the number that its trip count is rounded up to a multiple of.
    /// Those that the op lacks are ignored.
    pub loops: Vec<(usize, i64)>,
    /// The padding value of each operand, which is used if it keeps the results. The default is zero.
    pub values: Vec<Attr>,
    /// For each operand, whether it gets a pad that stays even if it adds nothing.
    pub nofold: Vec<bool>,
    /// Rounds a dynamic size up as it is, and not a constant bound on it.
    pub keeps_dynamic_sizes: bool,
    /// How the results are copied back.
    pub copy_back: CopyBack,
}

impl Padding {
    /// Pads the given loops to multiples of the numbers that come with them.
    pub fn of_loops(loops: impl IntoIterator<Item = (usize, i64)>) -> Self {
        Self { loops: loops.into_iter().collect(), ..Self::default() }
    }
}

/// Replaces `op` with the same op on padded operands, and slices of its results.
///
/// ```
/// use transform_dialects::linalg::Structured;
/// use transform_dialects::padding::{Padding, pad};
/// use transform_ir::prelude::*;
///
/// let rw = &mut Rewriter::new();
/// let text = "func.func @f(%a: tensor<5xf32>) -> tensor<5xf32> {
///   %0 = linalg.exp ins(%a : tensor<5xf32>) outs(%a : tensor<5xf32>) -> tensor<5xf32>
///   return %0 : tensor<5xf32>
/// }";
/// let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
/// let exp = module.walk(rw).find_map(|op| Structured::of(rw, op)).unwrap();
///
/// let padded = pad(rw, &exp, &Padding::of_loops([(0, 4)]))?;
/// assert_eq!(padded.op.result(rw, 0).ty(rw).to_string(), "tensor<8xf32>");
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// # Errors
/// If the op is not on tensors, or a loop to pad has no constant bound.
pub fn pad(rw: &mut Rewriter, op: &Structured, padding: &Padding) -> Result<Padded, Refusal> {
    assemble::require_tensors(rw, op)?;
    rebuild::check_values(rw, op, &padding.values)?;
    let sizer = Sizer::new(rw, op, padding)?;
    let grown = (0..op.num_loops()).filter(|&dim| sizer.may_grow(rw, dim)).collect();
    let plan = Plan { grown, wanted: &padding.values, nofold: &padding.nofold };
    assemble::rewrite_at(rw, op.op(), |rw| {
        let dynamic = sizer.dynamic_sizes(rw);
        let new_sizes = |rw: &mut Rewriter, at: usize| sizer.new_sizes(rw, at, &dynamic[at], &plan);
        let (mut padded, mut results) = rebuild::rebuild(rw, op, &plan, new_sizes)?;
        for (result, init) in results.iter_mut().zip(op.inits(rw).to_vec()) {
            let copy = match padding.copy_back {
                CopyBack::Materialize => {
                    *MaterializeInDestination::create(rw, *result, init, Some(init.ty(rw)))
                }
                CopyBack::Copy => assemble::copy(rw, *result, init),
                CopyBack::None => continue,
            };
            padded.copies.push(copy);
            *result = copy.result(rw, 0);
        }
        rw.replace_op(op.op(), &results);
        Ok(padded)
    })
}

/// Works out the padded sizes.
struct Sizer<'a> {
    op: &'a Structured,
    keeps_dynamic_sizes: bool,
    /// For each loop that is padded, what its trip count becomes a multiple of.
    multiples: Vec<Option<i64>>,
    /// For each loop that is padded, the least bound on its trip count that an operand gives.
    bounds: Vec<Option<i64>>,
}

fn constant_bound(ir: &Ir, operand: Value, dim: usize) -> Option<i64> {
    match shape_of(ir, operand)[dim] {
        DYNAMIC => bounds::upper_bound(ir, Quantity::Size(operand, dim))
            .filter(|&bound| bound <= MAX_BOUND)
            .map(|bound| bound.max(0)),
        size => Some(size),
    }
}

fn round_up(size: i64, multiple: i64) -> Result<i64, Refusal> {
    require!(size <= MAX_TILE_SIZE, "cannot pad a dimension longer than {MAX_TILE_SIZE}");
    Ok((size + multiple - 1) / multiple * multiple)
}

fn joint_multiple(multiples: impl IntoIterator<Item = i64>) -> Result<Option<i64>, Refusal> {
    let mut joint = None;
    for multiple in multiples {
        let product = multiple.saturating_mul(joint.unwrap_or(1));
        require!(
            (1..=MAX_TILE_SIZE).contains(&product),
            "expected a multiple between 1 and {MAX_TILE_SIZE}, got {product}"
        );
        joint = Some(product);
    }
    Ok(joint)
}

impl<'a> Sizer<'a> {
    fn new(ir: &Ir, op: &'a Structured, padding: &Padding) -> Result<Self, Refusal> {
        let keeps_dynamic_sizes = padding.keeps_dynamic_sizes;
        let mut sizer = Self { op, keeps_dynamic_sizes, multiples: Vec::new(), bounds: Vec::new() };
        for dim in 0..op.num_loops() {
            let asked = padding.loops.iter().filter(|&&(padded, _)| padded == dim);
            let multiple = joint_multiple(asked.map(|&(_, multiple)| multiple))?;
            let mut bound = None;
            if multiple.is_some() {
                bound =
                    sizer.places(ir, dim).filter_map(|(it, at)| constant_bound(ir, it, at)).min();
                require!(
                    bound.is_some() || keeps_dynamic_sizes,
                    "loop #{dim} has no constant upper bound; tile it first"
                );
            }
            sizer.multiples.push(multiple);
            sizer.bounds.push(bound);
        }
        Ok(sizer)
    }

    /// The operands and dimensions that are as long as loop `dim`.
    fn places(&self, ir: &Ir, dim: usize) -> impl Iterator<Item = (Value, usize)> {
        self.op.operands(ir).iter().zip(self.op.indexing_maps()).flat_map(move |(&operand, map)| {
            let subscripts = map.results().iter().enumerate();
            subscripts
                .filter(move |(_, it)| it.as_dim() == Some(dim))
                .map(move |(at, _)| (operand, at))
        })
    }

    fn may_grow(&self, ir: &Ir, dim: usize) -> bool {
        let Some(multiple) = self.multiples[dim] else { return false };
        let stays = |(operand, at)| {
            let size = Quantity::Size(operand, at);
            let is_full = |bound| bounds::is_at_most(ir, bound, size);
            bounds::is_multiple_of(ir, size, multiple)
                && (self.keeps_dynamic_sizes || self.bounds[dim].is_some_and(is_full))
        };
        !self.places(ir, dim).any(stays)
    }

    /// What a dimension with this subscript becomes a multiple of, if it is padded.
    fn multiple_for(&self, subscript: AffineExpr) -> Result<Option<i64>, Refusal> {
        let used = (0..self.op.num_loops()).filter(|&dim| subscript.uses_dim(dim));
        joint_multiple(used.filter_map(|dim| self.multiples[dim]))
    }

    /// For each operand, the old sizes of the padded dimensions that stay dynamic.
    fn dynamic_sizes(&self, rw: &mut Rewriter) -> Vec<NewSizes> {
        let mut all = Vec::new();
        for (position, map) in self.op.indexing_maps().iter().enumerate() {
            let operand = self.op.operand(rw, position);
            let size = |(dim, &subscript): (usize, &AffineExpr)| {
                let stays_dynamic = self.keeps_dynamic_sizes
                    && shape_of(rw, operand)[dim] == DYNAMIC
                    && self.multiple_for(subscript).is_ok_and(|it| it.is_some());
                stays_dynamic.then(|| tensor::dim(rw, operand, dim))
            };
            all.push(map.results().iter().enumerate().map(size).collect());
        }
        all
    }

    /// The new trip counts of the loops in `subscript`.
    fn extents(
        &self,
        rw: &mut Rewriter,
        subscript: AffineExpr,
    ) -> Result<Vec<OpFoldResult>, Refusal> {
        let mut extents = self.op.extents_where(rw, |dim| subscript.uses_dim(dim));
        for (dim, extent) in extents.iter_mut().enumerate() {
            let Some(multiple) = self.multiples[dim] else { continue };
            *extent = match self.bounds[dim].filter(|_| !self.keeps_dynamic_sizes) {
                Some(bound) => OpFoldResult::index(round_up(bound, multiple)?),
                None => rebuild::round_up(rw, *extent, OpFoldResult::index(multiple)),
            };
        }
        Ok(extents)
    }

    /// The new size of one dimension, if it is padded. `dynamic` is its old size if that stays dynamic.
    fn new_size(
        &self,
        rw: &mut Rewriter,
        (position, dim): (usize, usize),
        dynamic: Option<OpFoldResult>,
        grown: &[usize],
    ) -> Result<Option<OpFoldResult>, Refusal> {
        let operand = self.op.operand(rw, position);
        let subscript = self.op.indexing_maps()[position].results()[dim];
        let Some(multiple) = self.multiple_for(subscript)? else { return Ok(None) };
        let bound = match subscript.as_dim() {
            Some(loop_dim) => self.bounds[loop_dim],
            None => constant_bound(rw, operand, dim),
        };
        let rounded = match (dynamic, bound) {
            (Some(old), _) => Some(rebuild::round_up(rw, old, OpFoldResult::index(multiple))),
            (None, Some(bound)) => Some(OpFoldResult::index(round_up(bound, multiple)?)),
            (None, None) => None,
        };
        if subscript.as_dim().is_some() || !grown.iter().any(|&it| subscript.uses_dim(it)) {
            return Ok(rounded);
        }
        // The window of a convolution reaches further than its own size, rounded up.
        let extents = self.extents(rw, subscript)?;
        let reach = rebuild::reach(rw, subscript, &extents)?;
        Ok(Some(match rounded {
            Some(rounded) => index::max(rw, rounded, reach),
            None => rebuild::not_below(rw, reach, operand, dim),
        }))
    }

    fn new_sizes(
        &self,
        rw: &mut Rewriter,
        position: usize,
        dynamic: &NewSizes,
        plan: &Plan,
    ) -> Result<Option<NewSizes>, Refusal> {
        let operand = self.op.operand(rw, position);
        let shape = shape_of(rw, operand);
        let mut sizes = Vec::new();
        let mut changes = plan.nofold.get(position) == Some(&true);
        for (dim, &old) in shape.iter().enumerate() {
            let mut size = self.new_size(rw, (position, dim), dynamic[dim], &plan.grown)?;
            changes |= size.is_some_and(|new| new.constant_int(rw) != Some(old));
            if size.is_none() && old == DYNAMIC && self.keeps_dynamic_sizes {
                size = Some(tensor::dim(rw, operand, dim));
            }
            sizes.push(size);
        }
        Ok(changes.then_some(sizes))
    }
}
