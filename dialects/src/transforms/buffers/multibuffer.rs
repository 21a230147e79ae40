//! Giving successive iterations of a loop different copies of a temporary buffer, so that one can be
//! filled while another is in use.
//!
//! ```text
//! %b = alloc : memref<4xf32>                 %all = alloc : memref<2x4xf32>
//! for %i step 4 {                 becomes    for %i step 4 {
//!   copy .., %b                                %b = subview %all[(%i / 4) mod 2, 0]
//!   use %b                                     copy .., %b
//! }                                            use %b
//!                                            }
//! ```
//!
//! No iteration may see what an earlier one left in the buffer, and nothing after the loop may either.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::replace_with_view;
use crate::interfaces::{self, Definition, Slice};
use crate::linalg::Structured;
use crate::memref::{Alloc, CopyOp, Dealloc, SubView};
use crate::transforms::generics::writes_every_element;
use crate::transforms::indexing::evaluate;
use crate::{arith, shapes};

/// How [`multibuffer`] knows that no iteration reads what another wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reuse {
    /// Each iteration has to start with an op that overwrites the whole buffer.
    Check,
    /// The caller vouches for it.
    Trust,
}

/// Whether `op` sets each element of `buffer` without reading any.
fn overwrites(ir: &Ir, op: Op, buffer: Value) -> bool {
    let mut positions = (0..op.operands(ir).len()).filter(|&at| op.operand(ir, at) == buffer);
    let (Some(position), None) = (positions.next(), positions.next()) else { return false };
    if op.is::<CopyOp>(ir) {
        return position == 1;
    }
    Structured::of(ir, op).is_some_and(|op| {
        position >= op.num_inputs()
            && !op.reads_operand(ir, position)
            && writes_every_element(ir, &op, position)
            && op.region(ir, 0).walk(ir).all(|inner| !inner.operands(ir).contains(&buffer))
    })
}

/// Whether `buffer`, or a view of it, is an operand of a terminator.
fn is_passed_on(ir: &Ir, buffer: Value) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![buffer];
    while let Some(view) = pending.pop() {
        for user in view.users(ir).filter(|&user| seen.insert(user)) {
            if user.has_trait(ir, Trait::Terminator) {
                return true;
            }
            let arguments = user.regions(ir).flat_map(|region| region.arguments(ir)).copied();
            pending.extend(user.results(ir).chain(arguments).filter(|it| it.ty(ir).is_memref()));
        }
    }
    false
}

/// The loop whose iterations each have the buffer to themselves.
fn find_loop(ir: &Ir, buffer: Value, reuse: Reuse) -> Result<Op, Refusal> {
    let users: Vec<Op> = buffer.users(ir).filter(|user| !user.is::<Dealloc>(ir)).collect();
    let loops_around =
        |op: Op| op.ancestors(ir).filter(|it| it.interface::<dyn LoopLike>(ir).is_some());
    if reuse == Reuse::Trust {
        let holds_all = |around: &Op| {
            users.iter().all(|user| user != around && around.is_ancestor_of(ir, *user))
        };
        let around = users.first().and_then(|&user| loops_around(user).find(holds_all));
        return Ok(around.ok_or("no loop holds all uses of the buffer")?);
    }
    require!(!is_passed_on(ir, buffer), "the buffer may be handed from one iteration to the next");
    let dominance = Dominance::new();
    let comes_first = |&first: &Op| {
        overwrites(ir, first, buffer)
            && users
                .iter()
                .all(|&user| user == first || dominance.properly_dominates(ir, first, user))
    };
    let around =
        users.iter().copied().find(comes_first).and_then(|first| loops_around(first).next());
    Ok(around.ok_or("no op in a loop overwrites the buffer before all its other uses")?)
}

/// Replaces `alloc` with `factor` buffers in one, of which the iterations of the loop that uses it
/// take one each in turn. Returns the new allocation.
///
/// # Errors
/// If no loop with one counter has the buffer to itself, or if a user needs the buffer's layout.
pub fn multibuffer(
    rw: &mut Rewriter,
    alloc: Alloc,
    factor: i64,
    reuse: Reuse,
) -> Result<Alloc, Refusal> {
    let buffer = alloc.memref(rw);
    let ty = buffer.ty(rw);
    require!(factor > 0, "the factor is {factor}");
    require!(ty.layout().is_none(), "the buffer has a layout of its own");
    let shape = [&[factor], ty.shape().unwrap_or(&[])].concat();
    let mut known = shape.iter().filter(|&&size| size != DYNAMIC);
    require!(
        known.try_fold(1i64, |all, &size| all.checked_mul(size)).is_some(),
        "the buffer would be too large"
    );

    let around = find_loop(rw, buffer, reuse)?;
    require!(!around.is_ancestor_of(rw, *alloc), "each iteration has its own buffer already");
    let counters = around.interface::<dyn LoopLike>(rw).map(|it| it.induction_variables(rw));
    let Some(&[counter]) = counters.as_deref() else {
        return Err("the loop has not one counter".into());
    };
    let Some(Definition::Counter { lower, step, .. }) = interfaces::definition(rw, counter) else {
        return Err("the values of the loop's counter are not known".into());
    };
    require!(
        counter.ty(rw).is_index() && lower.map.num_results() == 1,
        "the loop's counter is no plain index"
    );
    let start =
        counter.block(rw).and_then(|body| body.first_op(rw)).ok_or("the loop has no body")?;

    rw.try_or_rollback(|rw| {
        rw.position_before(alloc);
        let dynamic_sizes = alloc.dynamic_sizes(rw).to_vec();
        let all = Alloc::create(rw, &dynamic_sizes, &[], ty.with_shape(&shape));
        for (name, value) in alloc.attrs(rw).filter(|(name, _)| *name != "operandSegmentSizes") {
            rw.set_attr(all, name, value);
        }
        let whole = all.memref(rw);

        rw.position_before(start);
        let first = shapes::reify_formula(rw, &lower);
        let step = shapes::reify_quantity(rw, step);
        let iteration = (AffineExpr::dim(0) - AffineExpr::dim(1)).floor_div(AffineExpr::symbol(0));
        let turn = evaluate(rw, iteration.modulo(factor), &[counter.into(), first], &[step]);
        let mut slice = Slice::from_origin(OpFoldResult::join(&shape, &dynamic_sizes));
        slice.offsets[0] = arith::index_value(rw, turn).into();
        slice.sizes[0] = OpFoldResult::index(1);
        let view_type = SubView::infer_type(whole.ty(rw), &slice, &[true])
            .ok_or("the buffer is not strided")?;
        let view = SubView::build_with_type(rw, whole, &slice, view_type).result(rw);

        replace_with_view(rw, buffer, view, |ir, user| {
            user.cast::<Dealloc>(ir).is_none_or(|release| release.memref(ir) != buffer)
        })?;
        rw.replace_all_uses(buffer, whole);
        rw.erase_op(alloc);
        Ok(all)
    })
}
