//! Canonicalization of the binary integer ops.

use num_bigint::BigInt;
use transform_ir::prelude::*;

use super::evaluate::{fill, fill_int, input_of, is_int, operands_of, replace, uniform};
use super::int::{Int, Sign};
use super::integer::*;
use super::integer_folds::complemented;
use super::{CmpI, ExtSI, ExtUI, OverflowFlags, constant};

fn flags_of(ir: &Ir, op: Op) -> OverflowFlags {
    (op.cast::<AddI>(ir).map(|add| add.overflow_flags(ir)))
        .or_else(|| op.cast::<SubI>(ir).map(|sub| sub.overflow_flags(ir)))
        .or_else(|| op.cast::<MulI>(ir).map(|mul| mul.overflow_flags(ir)))
        .unwrap_or_default()
}

/// Combines the constants of `outer` and of `inner`, which feeds it. An overflow flag survives if
/// both ops have it and the new constant does not itself wrap in that sense.
fn merge_constants(
    rw: &mut Rewriter,
    [outer, inner]: [Op; 2],
    width: u32,
    combine: impl Fn(Sign) -> BigInt,
) -> Option<(Value, OverflowFlags)> {
    let shared = flags_of(rw, outer) & flags_of(rw, inner);
    let flags = [Sign::Signed, Sign::Unsigned]
        .into_iter()
        .filter(|&sign| Int::exact(combine(sign), width, sign).is_some())
        .fold(OverflowFlags::default(), |flags, sign| flags | OverflowFlags::forbidding(sign));
    let merged = fill(outer.result(rw, 0).ty(rw), Int::wrapping(combine(Sign::Signed), width))?;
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
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let subtracts = op.is::<SubI>(ir);
        if !subtracts && !op.is::<AddI>(ir) {
            return None;
        }
        let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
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

/// Turns two chained additions or subtractions of constants into one.
fn merge_offsets(rw: &mut Rewriter, op: Op) -> Option<bool> {
    let outer = Offset::of(rw, op)?;
    let inner_op = outer.variable.defining_op(rw)?;
    let inner = Offset::of(rw, inner_op)?;
    let subtracts_both = inner.constant_sign < 0 && outer.constant_sign < 0;
    let (offset, flags) = merge_constants(rw, [op, inner_op], outer.constant.width(), |sign| {
        let total = inner.offset(sign) * outer.variable_sign + outer.offset(sign);
        if subtracts_both { -total } else { total }
    })?;
    let merged = if inner.variable_sign != outer.variable_sign {
        *SubI::create(rw, offset, inner.variable)
    } else if subtracts_both {
        *SubI::create(rw, inner.variable, offset)
    } else {
        *AddI::create(rw, inner.variable, offset)
    };
    Some(replace_with_flags(rw, op, merged, flags))
}

fn replace_with_flags(rw: &mut Rewriter, op: Op, replacement: Op, flags: OverflowFlags) -> bool {
    rw.set_attr(replacement, "overflowFlags", flags.to_attr());
    replace(rw, op, |_| replacement)
}

/// `x + y * -1` becomes `x - y`.
fn subtract_negated(rw: &mut Rewriter, add: AddI) -> Option<bool> {
    let (lhs, rhs) = (add.lhs(rw), add.rhs(rw));
    let (kept, negated) = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(kept, product)| {
        let (negated, factor) = operands_of::<MulI>(rw, product)?;
        is_int(factor.constant(rw), Int::is_all_ones).then_some((kept, negated))
    })?;
    Some(replace(rw, *add, |rw| SubI::create(rw, kept, negated)))
}

/// `(a - b) - a` becomes `0 - b`.
fn cancel_minuend(rw: &mut Rewriter, sub: SubI) -> Option<bool> {
    let inner = sub.lhs(rw).defined_by::<SubI>(rw).filter(|inner| inner.lhs(rw) == sub.rhs(rw))?;
    let (subtrahend, flags) = (inner.rhs(rw), sub.overflow_flags(rw) & inner.overflow_flags(rw));
    let zero = fill_int(subtrahend.ty(rw), 0)?;
    let zero = constant(rw, zero);
    let negation = SubI::create(rw, zero, subtrahend);
    Some(replace_with_flags(rw, *sub, *negation, flags))
}

/// `(x * a) * b` becomes `x * (a * b)` for constants `a` and `b`.
fn merge_factors(rw: &mut Rewriter, mul: MulI) -> Option<bool> {
    let inner = mul.lhs(rw).defined_by::<MulI>(rw)?;
    let first: Int = uniform(inner.rhs(rw).constant(rw))?;
    let second: Int = uniform(mul.rhs(rw).constant(rw))?;
    let (factor, flags) = merge_constants(rw, [*mul, *inner], first.width(), |sign| {
        first.value(sign) * second.value(sign)
    })?;
    let variable = inner.lhs(rw);
    let product = MulI::create(rw, variable, factor);
    Some(replace_with_flags(rw, *mul, *product, flags))
}

/// The inputs of the two operands of `op`, if both come through `Extension` from one type.
pub(super) fn narrow_operands<Extension: OpView>(ir: &Ir, op: Op) -> Option<[Value; 2]> {
    let lhs = input_of::<Extension>(ir, op.operand(ir, 0))?;
    let rhs = input_of::<Extension>(ir, op.operand(ir, 1))?;
    (lhs.ty(ir) == rhs.ty(ir)).then_some([lhs, rhs])
}

/// Runs a bitwise op before the extension of its operands, not after.
fn narrow<Extension: OpView>(rw: &mut Rewriter, op: Op) -> bool {
    let Some(inputs) = narrow_operands::<Extension>(rw, op) else { return false };
    let state =
        OpState::new(op.name(rw), rw.location()).operands(inputs).results([inputs[0].ty(rw)]);
    let narrow = rw.create(state).result(rw, 0);
    let state = OpState::new(Extension::op_name(), rw.location())
        .operands([narrow])
        .results(op.result_types(rw));
    replace(rw, op, |rw| rw.create(state))
}

fn narrow_bitwise(rw: &mut Rewriter, op: Op) -> bool {
    narrow::<ExtUI>(rw, op) || narrow::<ExtSI>(rw, op)
}

/// The complement of a comparison is the opposite comparison.
fn invert_comparison(rw: &mut Rewriter, xor: XOrI) -> Option<bool> {
    let compare = complemented(rw, xor.result(rw))?.defined_by::<CmpI>(rw)?;
    let (predicate, lhs, rhs) =
        (compare.predicate(rw).inverted(), compare.lhs(rw), compare.rhs(rw));
    Some(replace(rw, *xor, |rw| CmpI::create(rw, predicate, lhs, rhs)))
}

impl Canonicalize for AddI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        merge_offsets(rw, **self).or_else(|| subtract_negated(rw, *self)).is_some()
    }
}

impl Canonicalize for SubI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        merge_offsets(rw, **self).or_else(|| cancel_minuend(rw, *self)).is_some()
    }
}

impl Canonicalize for MulI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        merge_factors(rw, *self).is_some()
    }
}

impl Canonicalize for AndI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        narrow_bitwise(rw, **self)
    }
}

impl Canonicalize for OrI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        narrow_bitwise(rw, **self)
    }
}

impl Canonicalize for XOrI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        invert_comparison(rw, *self).is_some() || narrow_bitwise(rw, **self)
    }
}
