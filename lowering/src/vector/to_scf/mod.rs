//! Transfers of a high rank as loops over transfers of a lower one.
//!
//! ```text
//! transfer_write %v, %m[%i, %j] : vector<3x8xf32>
//!   becomes
//! for %row = 0 to 3 { if %i + %row < dim %m, 0 { transfer_write %v[%row], %m[%i + %row, %j] } }
//! ```
//!
//! A vector can only be indexed by constants, so the [loops](looped) pass it through a buffer on the
//! stack. The [unrolled](unrolled) form needs none. A row whose elements are apart in memory is moved
//! [one element at a time](elements).

mod elements;
mod looped;
mod print;
mod unrolled;

use transform_dialects::arith::{self, CmpIPredicate};
use transform_dialects::scf;
use transform_dialects::vector::types::Dim;
use transform_dialects::vector::{Extract, TransferRead, TransferWrite, VScale};
use transform_ir::prelude::*;

use super::LowerTransferPermutations;
use super::arithmetic::both;
use super::parts::transpose;
use super::transfer::Access;

/// The most dimensions that are taken off a transfer, each of which nests its ops two deeper.
const MAX_DEPTH: usize = 64;

/// Turns transfers of a high rank into loops over those of a lower one, and prints vectors in loops.
#[pattern_set]
#[derive(Clone, Copy)]
pub struct TransferToScf {
    /// The rank of the transfers that are left.
    pub target_rank: usize,
    /// Repeats the body for each row, in place of a loop.
    pub full_unroll: bool,
    /// Lowers transfers of tensors too.
    pub lower_tensors: bool,
    /// Writes a transposed scalable vector in a loop over its columns.
    pub lower_scalable: bool,
}

/// Turns vector transfers and prints into `scf` loops.
#[pass(name = "convert-vector-to-scf", title = "ConvertVectorToSCF")]
struct ConvertVectorToScf {
    /// Repeats the body for each row, in place of a loop.
    full_unroll: bool,
    /// The rank of the transfers that are left.
    #[option(default = 1)]
    target_rank: usize,
    /// Lowers transfers of tensors too.
    lower_tensors: bool,
    /// Writes a transposed scalable vector in a loop over its columns.
    lower_scalable: bool,
}

impl Pass for ConvertVectorToScf {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let Self { target_rank, full_unroll, lower_tensors, lower_scalable } = *self;
        let to_loops = TransferToScf { target_rank, full_unroll, lower_tensors, lower_scalable };
        for patterns in [PatternSet::of(LowerTransferPermutations), PatternSet::of(to_loops)] {
            apply_patterns_greedily(rw, root, &patterns, GreedyConfig::default());
        }
        Ok(())
    }
}

/// A transfer is one of a lower rank for each row.
#[pattern(set = TransferToScf, on(TransferRead, TransferWrite))]
fn transfer_by_rows(access: Access, rw: &mut Rewriter, set: &TransferToScf) -> Matched {
    access.check_plain(rw)?;
    require!(set.lower_tensors || access.is_on_buffer(rw), "the base is a tensor");
    let shape = access.dims();
    require!(shape.len() > set.target_rank, "the rank is low enough");
    let excess = &shape[..shape.len() - set.target_rank];
    let depth = excess.iter().take_while(|dim| !dim.is_scalable).take(MAX_DEPTH).count();
    require!(depth > 0, "the first dimension is scalable");

    let op = access.op;
    let is_taken_apart = |vector: Value| vector.users(rw).any(|user| user.is::<Extract>(rw));
    let has_all_rows = access.in_bounds[0] && access.mask.is_none();
    let results = match set.full_unroll {
        // The users then get each row as it is read, and the whole vector may never be needed.
        true if has_all_rows && op.results(rw).any(is_taken_apart) => {
            unrolled::lower(rw, access, 1)?
        }
        true => unrolled::lower(rw, access, depth)?,
        false => looped::lower(rw, access, depth)?,
    };
    rw.replace_op(op, &results);
    Ok(())
}

/// The mask of `access`, with the dimensions that the first `depth` of the vector have in front and
/// in that order. A row of it is then the mask of a row of the vector.
fn mask_by_rows(rw: &mut Rewriter, access: &Access, depth: usize) -> Option<Value> {
    let masked = access.masked_dims();
    let mut order: Vec<usize> = (0..masked.len()).collect();
    order.sort_by_key(|&place| masked[place].min(depth));
    access.mask.map(|mask| transpose(rw, mask, &order))
}

/// Whether the mask of `access` has one flag for each row, and nothing for what is inside it.
fn has_flag_per_row(access: &Access) -> bool {
    access.along[1..].iter().all(Option::is_none)
        && (access.along[0].is_some() || access.along.len() == 1)
}

/// Computes whether row `row` is moved: it is within the base, and its flag in `flags` is set. `None`
/// if it always is.
fn is_moved(
    rw: &mut Rewriter,
    access: &Access,
    row: OpFoldResult,
    flags: impl FnOnce(&mut Rewriter) -> Option<Value>,
) -> Option<Value> {
    let is_inside = access.along[0].filter(|_| !access.in_bounds[0]).map(|dim| {
        let size = access.size(rw, dim);
        let subscript = access.subscript(rw, dim, row);
        arith::CmpI::create(rw, CmpIPredicate::Sgt, size, subscript).result(rw)
    });
    // A vector that only repeats one element has one flag.
    let place = if access.along[0].is_some() { row } else { OpFoldResult::index(0) };
    let flag = flags(rw).map(|flags| Extract::build_at(rw, flags, &[place]).result(rw));
    both(rw, is_inside, flag)
}

/// The transfer of row `row`, as yet without its mask or its vector to write.
fn row_of(rw: &mut Rewriter, access: &Access, row: OpFoldResult) -> Access {
    let mut inner = Access { mask: None, ..access.clone() };
    if let Some(dim) = access.along[0] {
        inner.indices[dim] = access.subscript(rw, dim, row);
    }
    inner.retain_dims(|dim| dim > 0);
    inner
}

/// What `then` computes if `condition` holds or there is none, and else what `otherwise` does.
fn branch(
    rw: &mut Rewriter,
    condition: Option<Value>,
    types: &[Type],
    then: impl FnOnce(&mut Rewriter) -> Vec<Value>,
    otherwise: impl FnOnce(&mut Rewriter) -> Vec<Value>,
) -> Vec<Value> {
    let Some(condition) = condition else { return then(rw) };
    let choice = scf::If::create_unfilled(rw, condition, types);
    choice.fill_then_region(rw, |rw, _| then(rw));
    choice.fill_else_region(rw, |rw, _| otherwise(rw));
    choice.results(rw).to_vec()
}

/// Computes the number of lanes in `dim`.
fn lane_count(rw: &mut Rewriter, dim: Dim) -> Value {
    let least = arith::constant_index(rw, dim.size);
    if !dim.is_scalable {
        return least;
    }
    let scale = VScale::create(rw).res(rw);
    arith::MulI::create(rw, least, scale).result(rw)
}

/// Loops from 0 to `end`, and returns the last values of `carried`.
fn repeat(
    rw: &mut Rewriter,
    end: Value,
    carried: &[Value],
    body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let start = arith::constant_index(rw, 0);
    let step = arith::constant_index(rw, 1);
    scf::For::build_with(rw, start, end, step, carried, body).results(rw).to_vec()
}

fn types_of(ir: &Ir, values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty(ir)).collect()
}
