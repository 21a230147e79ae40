//! Canonicalization of the binary integer ops.

use num_bigint::BigInt;
use transform_ir::prelude::*;

use super::evaluate::{fill, fill_int, input_of, is_int, operands_of, uniform};
use super::int::{Int, Sign};
use super::integer::*;
use super::integer_folds::complemented;
use super::{CmpI, ExtSI, ExtUI, OverflowFlags, constant};

/// Combines the constants of `outer` and of `inner`, which feeds it. An overflow flag survives if
/// both ops have it and the new constant does not itself wrap in that sense.
fn merge_constants(
    rw: &mut Rewriter,
    [outer, inner]: [WrappingOp; 2],
    width: u32,
    combine: impl Fn(Sign) -> BigInt,
) -> Option<(Value, OverflowFlags)> {
    let shared = outer.overflow_flags(rw) & inner.overflow_flags(rw);
    let flags = [Sign::Signed, Sign::Unsigned]
        .into_iter()
        .filter(|&sign| Int::exact(combine(sign), width, sign).is_some())
        .fold(OverflowFlags::default(), |flags, sign| flags | OverflowFlags::forbidding(sign));
    let merged = fill(outer.result(rw).ty(rw), Int::wrapping(combine(Sign::Signed), width))?;
    Some((constant(rw, merged), flags & shared))
}

/// An addition or subtraction with one constant operand, as `±variable ± constant`.
struct Offset {
    variable: Value,
    variable_sign: i32,
    constant: Int,
    constant_sign: i32,
}

impl Offset {
    fn of(ir: &Ir, op: WrappingOp) -> Option<Self> {
        let subtracts = op.is::<SubI>(ir);
        if !subtracts && !op.is::<AddI>(ir) {
            return None;
        }
        let (lhs, rhs) = (op.lhs(ir), op.rhs(ir));
        let rhs_sign = if subtracts { -1 } else { 1 };
        if let Some(constant) = uniform(rhs.constant(ir)) {
            return Some(Self {
                variable: lhs,
                variable_sign: 1,
                constant,
                constant_sign: rhs_sign,
            });
        }
        let constant = uniform(lhs.constant(ir))?;
        Some(Self { variable: rhs, variable_sign: rhs_sign, constant, constant_sign: 1 })
    }

    fn offset(&self, sign: Sign) -> BigInt {
        self.constant.value(sign) * self.constant_sign
    }
}

const NO_CONSTANT_OF_TYPE: &str = "a tensor of dynamic shape has no constant";

fn replace_with_flags(rw: &mut Rewriter, op: WrappingOp, new: WrappingOp, flags: OverflowFlags) {
    new.set_overflow_flags(rw, flags);
    rw.replace_op_with(op, new);
}

/// `(x ± a) ± b` is one addition or subtraction, for constants `a` and `b` on either side.
#[pattern(canonicalizes, on(AddI, SubI))]
fn merge_offsets(op: WrappingOp, rw: &mut Rewriter) -> Matched {
    let outer = Offset::of(rw, op).ok_or("neither operand is a constant")?;
    let inner_op = outer.variable.defined_by::<WrappingOp>(rw).ok_or("no sum feeds it")?;
    let inner = Offset::of(rw, inner_op).ok_or("no sum with a constant feeds it")?;
    let subtracts_both = inner.constant_sign < 0 && outer.constant_sign < 0;
    let total = |sign| {
        let total = inner.offset(sign) * outer.variable_sign + outer.offset(sign);
        if subtracts_both { -total } else { total }
    };
    let width = outer.constant.width();
    let (offset, flags) =
        merge_constants(rw, [op, inner_op], width, total).ok_or(NO_CONSTANT_OF_TYPE)?;
    let merged = if inner.variable_sign != outer.variable_sign {
        SubI::create(rw, offset, inner.variable).into()
    } else if subtracts_both {
        SubI::create(rw, inner.variable, offset).into()
    } else {
        AddI::create(rw, inner.variable, offset).into()
    };
    replace_with_flags(rw, op, merged, flags);
    Ok(())
}

/// `x + y * -1` is `x - y`.
#[pattern(canonicalizes)]
fn subtract_negated(add: AddI, rw: &mut Rewriter) -> Matched {
    let (lhs, rhs) = (add.lhs(rw), add.rhs(rw));
    let found = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(kept, product)| {
        let (negated, factor) = operands_of::<MulI>(rw, product)?;
        is_int(factor.constant(rw), Int::is_all_ones).then_some((kept, negated))
    });
    let (kept, negated) = found.ok_or("neither term is a product with -1")?;
    let difference = SubI::create(rw, kept, negated);
    rw.replace_op_with(add, difference);
    Ok(())
}

/// `(a - b) - a` is `0 - b`.
#[pattern(canonicalizes)]
fn cancel_minuend(sub: SubI, rw: &mut Rewriter) -> Matched {
    let inner = sub.lhs(rw).defined_by::<SubI>(rw).ok_or("the minuend is no difference")?;
    require!(inner.lhs(rw) == sub.rhs(rw), "the two have no term in common");
    let subtrahend = inner.rhs(rw);
    let flags = sub.overflow_flags(rw) & inner.overflow_flags(rw);
    let zero = fill_int(subtrahend.ty(rw), 0).ok_or(NO_CONSTANT_OF_TYPE)?;
    let zero = constant(rw, zero);
    let negation = SubI::create(rw, zero, subtrahend);
    replace_with_flags(rw, sub.into(), negation.into(), flags);
    Ok(())
}

/// `(x * a) * b` is `x * (a * b)`, for constants `a` and `b`.
#[pattern(canonicalizes)]
fn merge_factors(mul: MulI, rw: &mut Rewriter) -> Matched {
    let inner = mul.lhs(rw).defined_by::<MulI>(rw).ok_or("no product feeds it")?;
    let first: Int =
        uniform(inner.rhs(rw).constant(rw)).ok_or("its first factor is no constant")?;
    let second: Int =
        uniform(mul.rhs(rw).constant(rw)).ok_or("its second factor is no constant")?;
    let product = |sign| first.value(sign) * second.value(sign);
    let (factor, flags) = merge_constants(rw, [mul.into(), inner.into()], first.width(), product)
        .ok_or(NO_CONSTANT_OF_TYPE)?;
    let merged = MulI::create(rw, inner.lhs(rw), factor);
    replace_with_flags(rw, mul.into(), merged.into(), flags);
    Ok(())
}

/// The complement of a comparison is the opposite comparison.
#[pattern(canonicalizes)]
fn invert_comparison(xor: XOrI, rw: &mut Rewriter) -> Matched {
    let input = complemented(rw, xor.result(rw)).ok_or("it is no complement")?;
    let compare = input.defined_by::<CmpI>(rw).ok_or("its input is no comparison")?;
    let opposite = compare.predicate(rw).inverted();
    let inverted = CmpI::create(rw, opposite, compare.lhs(rw), compare.rhs(rw));
    rw.replace_op_with(xor, inverted);
    Ok(())
}

/// The inputs of `lhs` and `rhs`, if both are extended in the same way from one type.
pub(super) fn before_extension(ir: &Ir, lhs: Value, rhs: Value) -> Option<(Sign, [Value; 2])> {
    let inputs = |input: fn(&Ir, Value) -> Option<Value>| {
        let narrow = [input(ir, lhs)?, input(ir, rhs)?];
        (narrow[0].ty(ir) == narrow[1].ty(ir)).then_some(narrow)
    };
    match inputs(input_of::<ExtUI>) {
        Some(narrow) => Some((Sign::Unsigned, narrow)),
        None => Some((Sign::Signed, inputs(input_of::<ExtSI>)?)),
    }
}

/// A bitwise op of two extended integers can run before the extension.
#[pattern(canonicalizes, on(AndI, OrI, XOrI))]
fn narrow_bitwise_op(op: PlainIntegerOp, rw: &mut Rewriter) -> Matched {
    let (sign, inputs) = before_extension(rw, op.lhs(rw), op.rhs(rw))
        .ok_or("the operands are not extended alike from one type")?;
    let wide = op.result(rw).ty(rw);
    let narrow = rw.create_like(op, &inputs, &[inputs[0].ty(rw)]).result(rw, 0);
    let extended = match sign {
        Sign::Signed => *ExtSI::create(rw, narrow, wide),
        Sign::Unsigned => *ExtUI::create(rw, narrow, wide),
    };
    rw.replace_op_with(op, extended);
    Ok(())
}
