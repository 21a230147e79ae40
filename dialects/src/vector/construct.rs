//! Making vectors from scalars, taking them apart, and the ops that fit no family.

use transform_ir::prelude::*;

use super::Punctuation;
use super::types::{Dim, FixedVector, FloatVector, Vector, dims, is_flat, verify_same_element};

type_constraint!(pub FlatIndexVector, "vector of index values of rank 1", |ty| is_flat(ty) && ty.element_type().is_index());
type_constraint!(pub Printable, "vector, integer, index or float", |ty| ty.is_vector() || ty.is_scalar_number());

/// The most results of a `vector.to_elements`, whose few bytes of text could ask for any number.
const MAX_ELEMENTS: i64 = 1 << 20;

/// Repeats a scalar or a vector along new leading dimensions and along dimensions of size 1.
#[op(
    name = "vector.broadcast",
    format = "$source attr-dict `:` type($source) `to` type($vector)",
    traits(Pure)
)]
pub struct Broadcast {
    #[operand]
    source: AnyType,
    #[result]
    vector: Vector,
}

impl Verify for Broadcast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.vector(ir).ty(ir));
        ensure!(
            source.is_vector() || !source.is_shaped(),
            self,
            ir,
            "source type is not a vector or a scalar"
        );
        verify_same_element(ir, **self, self.source(ir), self.vector(ir))?;
        let (from, to) = (dims(source), dims(result));
        ensure!(from.len() <= to.len(), self, ir, "source rank higher than destination rank");
        for (from, to) in from.into_iter().rev().zip(to.into_iter().rev()) {
            ensure!(
                from == to || from == Dim::ONE,
                self,
                ir,
                "dimension mismatch ({from} vs. {to})"
            );
        }
        Ok(())
    }
}

register_constant_materializer! { "vector", |rw, value, ty| rw.materialize_constant("arith", value, ty) }

/// A vector of the given scalars, in row-major order.
#[op(
    name = "vector.from_elements",
    format = "$elements attr-dict `:` type($dest)",
    derived_type(elements = dest => element_of),
    traits(Pure)
)]
pub struct FromElements {
    #[operand]
    elements: Vec<AnyType>,
    #[result]
    dest: FixedVector,
}

fn element_of(vector: Type) -> Option<Type> {
    vector.is_vector().then(|| vector.element_type())
}

impl Verify for FromElements {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (ty, count) = (self.dest(ir).ty(ir), self.elements(ir).len());
        ensure!(
            ty.num_elements() == Some(count as i64),
            self,
            ir,
            "{count} operands do not fill '{ty}'"
        );
        Ok(())
    }
}

/// The scalars of a vector, in row-major order.
#[op(
    name = "vector.to_elements",
    format = "$source attr-dict `:` type($source)",
    infer_types,
    traits(Pure)
)]
pub struct ToElements {
    #[operand]
    source: Vector,
    #[result]
    elements: Vec<AnyType>,
}

impl InferTypes for ToElements {
    fn infer_types(ir: &Ir, state: &OpState) -> Result<Vec<Type>, String> {
        let source = state.operands.first().ok_or("expected an operand")?.ty(ir);
        match source.num_elements() {
            Some(count @ ..=MAX_ELEMENTS) => Ok(vec![source.element_type(); count as usize]),
            _ => Err(format!("expected a vector of at most {MAX_ELEMENTS} elements")),
        }
    }
}

/// The vector `[0, 1, 2, ..]`.
#[op(name = "vector.step", format = "attr-dict `:` type($result)", traits(Pure))]
pub struct Step {
    #[result]
    result: FlatIndexVector,
}

/// The factor by which the sizes of scalable dimensions are multiplied at run time.
#[op(name = "vector.vscale", format = "attr-dict", traits(Pure), result_name = "vscale")]
pub struct VScale {
    #[result]
    res: Index,
}

/// `lhs * rhs + acc` on each element, rounded once.
#[op(
    name = "vector.fma",
    format = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
pub struct Fma {
    #[operand]
    lhs: FloatVector,
    #[operand]
    rhs: FloatVector,
    #[operand]
    acc: FloatVector,
    #[result]
    result: FloatVector,
}

/// Writes a value, punctuation or a string to standard output.
#[op(
    name = "vector.print",
    format = "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict",
    effects(Write)
)]
pub struct Print {
    #[operand]
    source: Option<Printable>,
    #[attr(default)]
    punctuation: Punctuation,
    #[attr(name = "stringLiteral")]
    string_literal: Option<Attr>,
}

impl Verify for Print {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let Some(literal) = self.string_literal(ir) else { return Ok(()) };
        ensure!(literal.as_bytes().is_some(), self, ir, "expected a string after `str`");
        let is_alone = self.source(ir).is_none() && self.punctuation(ir) == Punctuation::Newline;
        ensure!(is_alone, self, ir, "cannot print a value or punctuation along with a string");
        Ok(())
    }
}
