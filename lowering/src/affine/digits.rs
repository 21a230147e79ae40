//! Mixed-radix indices as `arith` ops.
//!
//! The *stride* of a digit is the product of the extents after it. In the basis `(4, 3, 5)`:
//!
//! ```text
//! index = a * 15 + b * 5 + c         a = index floordiv 15,  b = (index mod 15) / 5,  c = index mod 5
//! ```

use transform_dialects::affine::{DelinearizeIndex, LinearizeIndex};
use transform_dialects::arith::{self, OverflowFlags, constant_index};
use transform_ir::prelude::*;

use super::arithmetic::{add, modulo, multiply};

/// Lowers `affine.delinearize_index` and `affine.linearize_index`.
#[pattern_set]
pub struct ExpandIndexOps;

/// The stride of each digit but the last. `is_exact` says that no product can be negative.
fn strides(
    rw: &mut Rewriter,
    basis: &[OpFoldResult],
    num_digits: usize,
    is_exact: bool,
) -> Vec<Value> {
    let flags = if is_exact { OverflowFlags::NSW | OverflowFlags::NUW } else { OverflowFlags::NSW };
    let mut constant_part = 1i64;
    let mut dynamic_part: Option<Value> = None;
    let mut strides = Vec::new();
    for &extent in basis.iter().rev().take(num_digits - 1) {
        match extent {
            OpFoldResult::Value(extent) => {
                let times = |product| multiply(rw, product, extent, flags);
                dynamic_part = Some(dynamic_part.map_or(extent, times));
            }
            OpFoldResult::Attr(extent) => {
                constant_part = constant_part.wrapping_mul(extent.as_i64().unwrap_or(1));
            }
        }
        strides.push(match dynamic_part {
            Some(dynamic) if constant_part == 1 => dynamic,
            Some(dynamic) => {
                let constant = constant_index(rw, constant_part);
                multiply(rw, dynamic, constant, flags)
            }
            None => constant_index(rw, constant_part),
        });
    }
    strides.reverse();
    strides
}

/// Each digit is a remainder by the stride before it, divided by its own.
#[pattern(set = ExpandIndexOps)]
fn expand_delinearize(op: DelinearizeIndex, rw: &mut Rewriter) -> Matched {
    let index = op.linear_index(rw);
    let basis = op.basis(rw);
    let num_digits = op.results(rw).len();
    let strides = strides(rw, &basis, num_digits, true);
    let mut digits = vec![index];
    if let Some(&outermost) = strides.first() {
        digits[0] = arith::FloorDivSI::create(rw, index, outermost).result(rw);
    }
    for (position, &stride) in strides.iter().enumerate() {
        let rest = modulo(rw, index, stride, OverflowFlags::NSW);
        let divide = |&own: &Value| arith::DivSI::create(rw, rest, own).result(rw);
        digits.push(strides.get(position + 1).map_or(rest, divide));
    }
    rw.replace_op(op, &digits);
    Ok(())
}

/// How many loops lie between `op` and the definition of `value`.
fn loops_crossed(ir: &Ir, op: Op, value: Value) -> usize {
    let is_outside = |around: &Op| !around.regions(ir).any(|region| region.defines(ir, value));
    let crossed = op.ancestors(ir).take_while(is_outside);
    crossed.filter(|around| around.name(ir).implements::<dyn LoopLike>()).count()
}

/// The index is the sum of each digit times its stride.
#[pattern(set = ExpandIndexOps)]
fn expand_linearize(op: LinearizeIndex, rw: &mut Rewriter) -> Matched {
    let digits = op.multi_index(rw).to_vec();
    if digits.is_empty() {
        let zero = constant_index(rw, 0);
        rw.replace_op(op, &[zero]);
        return Ok(());
    }
    let basis = op.basis(rw);
    let is_disjoint = op.disjoint(rw).0;
    let strides = strides(rw, &basis, digits.len(), is_disjoint);
    let scale = |(position, &digit): (usize, &Value)| {
        let times = |&stride: &Value| multiply(rw, digit, stride, OverflowFlags::NSW);
        (digit, strides.get(position).map_or(digit, times))
    };
    let mut terms: Vec<(Value, Value)> = digits.iter().enumerate().map(scale).collect();
    // With the outermost terms first, their partial sums can leave the loops later.
    terms.sort_by_cached_key(|&(digit, _)| std::cmp::Reverse(loops_crossed(rw, *op, digit)));
    let sum =
        terms[1..].iter().fold(terms[0].1, |sum, term| add(rw, sum, term.1, OverflowFlags::NSW));
    rw.replace_op(op, &[sum]);
    Ok(())
}
