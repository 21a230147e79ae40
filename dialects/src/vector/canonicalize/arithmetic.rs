//! Simplifying reductions, contractions and comparisons.

use transform_ir::prelude::*;

use super::{enclosing_mask, sizes};
use crate::arith::{self, CmpIPredicate};
use crate::vector::types::{dims, mask_for};
use crate::vector::{CombiningKind, Contract, Extract, MultiReduction, Reduction, ShapeCast, Step};

/// `vector` as the scalar or vector type `ty`, which has as many elements.
fn reshape(rw: &mut Rewriter, vector: Value, ty: Type) -> Value {
    if ty.is_vector() {
        return ShapeCast::create(rw, vector, ty).result(rw);
    }
    let origin = vec![0; sizes(vector.ty(rw)).len()];
    Extract::build(rw, vector, &origin).result(rw)
}

/// Replaces `reduction`, which combines each element of `source` with nothing but `acc`, and the
/// `vector.mask` around it. Where the mask is clear, the result is `acc`.
fn combine_once(
    rw: &mut Rewriter,
    reduction: Op,
    source: Value,
    acc: Value,
    combine: impl FnOnce(&mut Rewriter, Value) -> Value,
) {
    let ty = acc.ty(rw);
    let mask = enclosing_mask(rw, reduction);
    let root = mask.map_or(reduction, Op::from);
    rw.set_insertion_point(InsertPoint::Before(root));
    let flags_type = if ty.is_vector() { mask_for(ty) } else { Type::i1() };
    let flags = mask.map(|mask| reshape(rw, mask.mask(rw), flags_type));
    let elements = reshape(rw, source, ty);
    let mut result = combine(rw, elements);
    if let Some(flags) = flags {
        result = arith::Select::create(rw, flags, result, acc).result(rw);
    }
    rw.replace_op(root, &[result]);
}

/// A reduction of one element is that element, combined with the accumulator if there is one.
#[pattern(canonicalizes)]
fn reduce_one_element(reduction: Reduction, rw: &mut Rewriter) -> Matched {
    let source = reduction.vector(rw);
    let ty = reduction.dest(rw).ty(rw);
    require!(dims(source.ty(rw)).iter().all(|dim| dim.is_one()), "there are several elements");
    let combine = reduction.kind(rw).combiner(ty).ok_or("arith cannot combine such elements")?;
    let Some(acc) = reduction.acc(rw) else {
        require!(enclosing_mask(rw, *reduction).is_none(), "the element may be masked off");
        let element = reshape(rw, source, ty);
        rw.replace_op(reduction, &[element]);
        return Ok(());
    };
    let flags = reduction.fastmath(rw);
    combine_once(rw, *reduction, source, acc, |rw, element| {
        let combined = combine(rw, element, acc);
        if let Some(float_op) = combined.defined_by::<arith::FloatOp>(rw) {
            float_op.set_fastmath(rw, flags);
        }
        combined
    });
    Ok(())
}

/// Over no dimensions, or only those of size 1, each element is just combined with the accumulator.
#[pattern(canonicalizes)]
fn reduce_unit_dimensions(reduction: MultiReduction, rw: &mut Rewriter) -> Matched {
    let source = reduction.source(rw);
    let acc = reduction.acc(rw);
    let dims = dims(source.ty(rw));
    let are_units = reduction.reduction_dims(rw).iter().all(|&dim| dims[dim as usize].is_one());
    require!(are_units, "a reduced dimension has several elements");
    let combine =
        reduction.kind(rw).combiner(acc.ty(rw)).ok_or("arith cannot combine such elements")?;
    combine_once(rw, *reduction, source, acc, |rw, elements| combine(rw, acc, elements));
    Ok(())
}

/// What `addition` adds to `term`, if it is an addition.
fn other_term(ir: &Ir, addition: Op, term: Value) -> Option<Value> {
    let of_floats = addition.cast::<arith::AddF>(ir).map(|add| (add.lhs(ir), add.rhs(ir)));
    let of_integers = || addition.cast::<arith::AddI>(ir).map(|add| (add.lhs(ir), add.rhs(ir)));
    let (lhs, rhs) = of_floats.or_else(of_integers)?;
    Some(if lhs == term { rhs } else { lhs })
}

/// A sum that starts at zero and is then added to a value starts at that value.
#[pattern(canonicalizes)]
fn accumulate_into_addend(contract: Contract, rw: &mut Rewriter) -> Matched {
    require!(contract.kind(rw) == CombiningKind::Add, "it is not a sum");
    let start = contract.acc(rw).constant(rw).ok_or("the accumulator is not a constant")?;
    let start = start.as_splat().unwrap_or(start);
    let is_zero = start.as_i64() == Some(0) || start.as_float_bits() == Some(0);
    require!(is_zero, "the accumulator is not zero");
    let sum = contract.result(rw);
    let added = sum.users(rw).find_map(|user| Some((user, other_term(rw, user, sum)?)));
    let (addition, addend) = added.ok_or("nothing is added to the result")?;

    rw.set_insertion_point(InsertPoint::Before(addition));
    let operands = [contract.lhs(rw), contract.rhs(rw), addend];
    let merged = rw.create_like(contract, &operands, &[sum.ty(rw)]);
    rw.replace_op_with(addition, merged);
    Ok(())
}

/// Comparing `[0, 1, .., n - 1]` with a constant beyond its end gives the same answer everywhere.
#[pattern(canonicalizes)]
fn compare_step_with_bound(compare: arith::CmpI, rw: &mut Rewriter) -> Matched {
    use CmpIPredicate::*;
    let steps = compare.lhs(rw).defined_by::<Step>(rw).ok_or("it compares no vector.step")?;
    let ty = steps.result(rw).ty(rw);
    require!(!ty.is_scalable(), "the last step depends on vscale");
    let last = sizes(ty)[0] - 1;
    let bound = compare.rhs(rw).constant(rw).and_then(Attr::as_splat).and_then(Attr::as_i64);
    let bound = bound.ok_or("the bound is not one constant")?;
    let answer = match compare.predicate(rw) {
        Ult | Ne if last < bound => true,
        Uge | Eq if last < bound => false,
        Ule if last <= bound => true,
        Ugt if last <= bound => false,
        _ => return Err(refusal!("the answer may differ among the steps")),
    };
    let answers = arith::constant(rw, Attr::splat(mask_for(ty), Attr::bool(answer)));
    rw.replace_op(compare, &[answers]);
    Ok(())
}
