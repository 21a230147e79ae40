//! Vector shapes, and the type constraints of the dialect.

use std::fmt;

use smallvec::SmallVec;
use transform_ir::prelude::*;

type_constraint!(pub Vector, "vector of any type values", Type::is_vector);
type_constraint!(pub RankedVector, "vector of any type values with at least one dimension", has_dimensions);
type_constraint!(pub FixedVector, "fixed-length vector of any type values", |ty| ty.is_vector() && !ty.is_scalable());
type_constraint!(pub FlatVector, "vector of rank 1", is_flat);
type_constraint!(pub FlatScalableVector, "scalable vector of rank 1", |ty| is_flat(ty) && ty.is_scalable());
type_constraint!(pub FloatVector, "vector of floating-point values", |ty| ty.is_vector() && ty.element_type().is_float());
type_constraint!(pub IndexVector, "vector of integer or index values", |ty| {
    has_dimensions(ty) && ty.element_type().is_integer_or_index()
});
type_constraint!(pub BoolVector, "vector of 1-bit signless integer values", |ty| {
    ty.is_vector() && ty.element_type() == Type::i1()
});
type_constraint!(pub MaskVector, "vector of 1-bit signless integer values with at least one dimension", is_mask);
type_constraint!(pub Storage, "memref or ranked tensor", is_storage);

fn has_dimensions(ty: Type) -> bool {
    !ty.scalable_dims().is_empty()
}

pub(super) fn is_flat(ty: Type) -> bool {
    ty.scalable_dims().len() == 1
}

fn is_mask(ty: Type) -> bool {
    has_dimensions(ty) && ty.element_type() == Type::i1()
}

pub(super) fn is_storage(ty: Type) -> bool {
    ty.is_ranked_memref() || ty.is_ranked_tensor()
}

/// One dimension of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim {
    /// The number of elements, or the least such number.
    pub size: i64,
    /// Whether the size is multiplied by `vector.vscale`.
    pub is_scalable: bool,
}

impl Dim {
    /// A fixed dimension of one element.
    pub const ONE: Dim = Dim { size: 1, is_scalable: false };

    /// Whether it is [`ONE`](Self::ONE).
    pub fn is_one(self) -> bool {
        self == Self::ONE
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_scalable { write!(f, "[{}]", self.size) } else { write!(f, "{}", self.size) }
    }
}

/// The dimensions of a vector. Any other type has none.
pub fn dims(ty: Type) -> Vec<Dim> {
    let sizes = ty.shape().unwrap_or_default().iter();
    sizes.zip(ty.scalable_dims()).map(|(&size, &is_scalable)| Dim { size, is_scalable }).collect()
}

/// The vector type with these dimensions.
pub fn vector_of(dims: &[Dim], element: Type) -> Type {
    let (sizes, scalable): (SmallVec<[i64; 8]>, SmallVec<[bool; 8]>) =
        dims.iter().map(|dim| (dim.size, dim.is_scalable)).unzip();
    Type::scalable_vector(&sizes, &scalable, element)
}

/// A vector, or just the element if there are no dimensions.
pub fn vector_or_scalar(dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_of(dims, element) }
}

/// The type of what lies `depth` indices deep in `vector`.
pub(super) fn part_type(vector: Type, depth: usize) -> Type {
    match &vector.shape().unwrap_or_default()[depth..] {
        [] => vector.element_type(),
        sizes => {
            Type::scalable_vector(sizes, &vector.scalable_dims()[depth..], vector.element_type())
        }
    }
}

/// Whether `part` is the [`part_type`] of a valid position, and not a vector of one element that
/// stands for it. The verifier allows no other.
pub(super) fn is_exact_part(vector: Type, depth: usize, part: Type) -> bool {
    match vector.scalable_dims().len() - depth {
        0 => !part.is_vector(),
        rank => part.scalable_dims().len() == rank,
    }
}

/// The mask with one flag for each element of a vector.
pub fn mask_for(vector: Type) -> Type {
    vector.with_element_type(Type::i1())
}

/// Reads a type that has to be a vector.
pub(super) fn parse_vector_type(p: &mut Parser) -> ParseResult<Type> {
    let (start, ty) = (p.position(), p.parse_type()?);
    if ty.is_vector() {
        Ok(ty)
    } else {
        Err(p.error_at(start, format!("requires vector type, but found '{ty}'")))
    }
}

pub(super) fn verify_same_element(ir: &Ir, op: Op, a: Value, b: Value) -> VerifyResult {
    let (a, b) = (a.ty(ir), b.ty(ir));
    ensure!(
        a.element_type() == b.element_type(),
        op,
        ir,
        "expected '{a}' and '{b}' to have the same element type"
    );
    Ok(())
}

/// Checks that `value`, which the message calls `what`, has the type `expected`.
pub(super) fn verify_type(
    ir: &Ir,
    op: Op,
    what: &str,
    value: Value,
    expected: Type,
) -> VerifyResult {
    let found = value.ty(ir);
    ensure!(
        found == expected,
        op,
        ir,
        "expected {what} type to be '{expected}', but got '{found}'"
    );
    Ok(())
}

/// Checks that there is an index for each dimension of `base`.
pub(super) fn verify_indices(ir: &Ir, op: Op, base: Value, indices: &[Value]) -> VerifyResult {
    let rank = base.ty(ir).rank().unwrap_or_default();
    ensure!(indices.len() == rank, op, ir, "requires {rank} indices");
    Ok(())
}
