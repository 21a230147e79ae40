//! Kinds of memref types, and arithmetic on their layouts.

use transform_ir::prelude::*;

use crate::slice::count_dynamic;

type_constraint!(pub Flat, "1D memref of any type values", |ty| ty.is_memref() && ty.rank() == Some(1));

/// Whether the elements of a memref lie in row-major order by its type's own say.
pub fn has_identity_layout(ty: Type) -> bool {
    ty.layout().is_none_or(|layout| layout == Attr::strided(0, &[1]))
}

/// The shape of a ranked type.
pub(super) fn shape_of(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or(&[])
}

/// A memref of the elements and memory space of `like`, with the identity layout.
pub(super) fn contiguous_like(like: Type, shape: &[i64]) -> Type {
    Type::memref_with(shape, like.element_type(), None, like.memory_space())
}

/// A memref of the elements and memory space of `like`, with a strided layout.
pub(super) fn strided_like(like: Type, shape: &[i64], strides: &[i64], offset: i64) -> Type {
    let layout = Attr::strided(offset, strides);
    Type::memref_with(shape, like.element_type(), Some(layout), like.memory_space())
}

/// The number of symbol operands that the layout of `ty` needs.
pub(crate) fn layout_symbols(ty: Type) -> usize {
    match ty.layout().map(|layout| layout.as_affine_map()) {
        None => 0,
        Some(Some(map)) => map.num_symbols(),
        Some(None) => ty
            .strides_and_offset()
            .map_or(0, |(strides, offset)| count_dynamic(&strides) + count_dynamic(&[offset])),
    }
}

/// A product that is dynamic if it is unknown or overflows.
pub(super) fn multiply(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

/// A sum that is dynamic if it is unknown or overflows.
pub(super) fn add(a: i64, b: i64) -> i64 {
    a.checked_add(b).filter(|_| a != DYNAMIC && b != DYNAMIC).unwrap_or(DYNAMIC)
}

/// Whether two sizes, strides or offsets can be equal at run time.
pub(super) fn may_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Checks that a view keeps the memory space of its source.
pub(super) fn verify_same_space(ir: &Ir, op: Op, source: Type, result: Type) -> VerifyResult {
    ensure!(
        source.memory_space() == result.memory_space(),
        op,
        ir,
        "different memory spaces specified for source type '{source}' and result type '{result}'"
    );
    Ok(())
}

/// Checks that a view keeps the memory space and the element type of its source.
pub(super) fn verify_same_storage(ir: &Ir, op: Op, source: Type, result: Type) -> VerifyResult {
    ensure!(
        source.element_type() == result.element_type(),
        op,
        ir,
        "different element types specified for source type '{source}' and result type '{result}'"
    );
    verify_same_space(ir, op, source, result)
}

/// Checks the `alignment` attribute, if there is one.
pub(super) fn verify_alignment(ir: &Ir, op: Op, alignment: Option<i64>) -> VerifyResult {
    let bytes = alignment.unwrap_or(1);
    let is_valid = u64::try_from(bytes).is_ok_and(u64::is_power_of_two);
    ensure!(is_valid, op, ir, "alignment must be a positive power of 2, but is {bytes}");
    Ok(())
}

/// The bytes that an element takes where indices have 64 bits.
pub fn element_bytes(element: Type) -> Option<u64> {
    match *element.kind() {
        TypeKind::Complex(part) => element_bytes(part)?.checked_mul(2),
        _ if element.is_index() => Some(8),
        _ if element.is_vector() && !element.is_scalable() => {
            let mut sizes = element.shape()?.iter().rev().map(|size| size.unsigned_abs());
            let row = sizes.next().unwrap_or(1).checked_next_power_of_two()?;
            sizes
                .try_fold(row, u64::checked_mul)?
                .checked_mul(element_bytes(element.element_type())?)
        }
        _ => Some(u64::from(element.bit_width()?).div_ceil(8)),
    }
}
