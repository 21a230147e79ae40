//! Printing a vector as loops that print its elements and punctuation.

use transform_dialects::arith::{self, CmpIPredicate};
use transform_dialects::scf;
use transform_dialects::vector::types::Dim;
use transform_dialects::vector::{BitCast, Extract, Print, Punctuation};
use transform_ir::prelude::*;

use super::{MAX_DEPTH, TransferToScf, lane_count, repeat};
use crate::vector::parts::{count, dims_of, extract, fixed, reshape};

fn print(rw: &mut Rewriter, value: Option<Value>, punctuation: Punctuation) {
    Print::create(rw, value).set_punctuation(rw, punctuation);
}

/// Extends integers to a power of two of at least 8 bits, which every target can index.
fn with_common_width(rw: &mut Rewriter, vector: Value) -> Value {
    let ty = vector.ty(rw);
    let element = ty.element_type();
    let (Some(width), Some(signedness)) = (element.bit_width(), element.signedness()) else {
        return vector;
    };
    let common = width.max(8).next_power_of_two();
    if common == width || common > transform_ir::limits::MAX_INTEGER_WIDTH {
        return vector;
    }
    let narrow = BitCast::create(rw, vector, ty.with_element_type(Type::integer(width))).result(rw);
    let wide_type = ty.with_element_type(Type::integer(common));
    let wide = match width == 1 || element.is_unsigned_integer() {
        true => arith::ExtUI::create(rw, narrow, wide_type).result(rw),
        false => arith::ExtSI::create(rw, narrow, wide_type).result(rw),
    };
    let printed = Type::new(TypeKind::Integer { width: common, signedness });
    BitCast::create(rw, wide, ty.with_element_type(printed)).result(rw)
}

/// A vector is printed as nested lists in parentheses.
#[pattern(set = TransferToScf)]
fn print_by_elements(op: Print, rw: &mut Rewriter) -> Matched {
    let source = op.source(rw).filter(|source| source.ty(rw).is_vector());
    let source = source.ok_or("no vector is printed")?;
    let shape = dims_of(rw, source);
    require!(shape.len() <= 1 || !source.ty(rw).is_scalable(), "the vector cannot be flattened");
    require!(shape.len() <= MAX_DEPTH && count(&shape) < i64::MAX, "the vector is too large");

    let mut flat = with_common_width(rw, source);
    if shape.len() > 1 {
        flat = reshape(rw, flat, &[fixed(count(&shape))]);
    }
    let lists = if shape.is_empty() { vec![Dim::ONE] } else { shape };
    print_list(rw, flat, &lists, &[]);
    print(rw, None, op.punctuation(rw));
    rw.erase_op(op);
    Ok(())
}

/// Prints the part of the flattened vector of shape `lists` that is at `position`.
fn print_list(rw: &mut Rewriter, flat: Value, lists: &[Dim], position: &[Value]) {
    let Some(&dim) = lists.get(position.len()) else {
        let element = element_at(rw, flat, lists, position);
        return print(rw, Some(element), Punctuation::NoPunctuation);
    };
    let end = lane_count(rw, dim);
    let one = arith::constant_index(rw, 1);
    let last = arith::SubI::create(rw, end, one).result(rw);
    print(rw, None, Punctuation::Open);
    repeat(rw, end, &[], |rw, index, _| {
        print_list(rw, flat, lists, &[position, &[index]].concat());
        let goes_on = arith::CmpI::create(rw, CmpIPredicate::Ult, index, last).result(rw);
        scf::If::build_then(rw, goes_on, |rw| print(rw, None, Punctuation::Comma));
        Vec::new()
    });
    print(rw, None, Punctuation::Close);
}

fn element_at(rw: &mut Rewriter, flat: Value, lists: &[Dim], position: &[Value]) -> Value {
    if dims_of(rw, flat).is_empty() {
        return extract(rw, flat, &[]);
    }
    let mut lane = position[position.len() - 1];
    for dim in (0..position.len() - 1).rev() {
        let stride = arith::constant_index(rw, count(&lists[dim + 1..]));
        let offset = arith::MulI::create(rw, stride, position[dim]).result(rw);
        lane = arith::AddI::create(rw, lane, offset).result(rw);
    }
    Extract::build_at(rw, flat, &[lane.into()]).result(rw)
}
