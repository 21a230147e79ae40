//! The rules that several ops have.
//!
//! A tensor may be unranked and a size dynamic, and then any rule about it holds.

use transform_ir::prelude::*;

use crate::types::{quantized_storage, stored_element};
use crate::{Const, ConstShape, ShapeType};

/// A size, if it is known. It is wide enough that no sum or product of two sizes overflows.
pub(crate) type Size = Option<i128>;

/// The size that each letter of some [layouts](Rules::layouts) stands for, and a type that has it.
pub(crate) struct Letters(Vec<(char, i128, Type)>);

impl Letters {
    pub fn get(&self, letter: char) -> Size {
        self.0.iter().find(|entry| entry.0 == letter).map(|entry| entry.1)
    }
}

/// The sizes of `ty`, if it is ranked.
fn sizes_of(ty: Type) -> Option<Vec<Size>> {
    Some(ty.shape()?.iter().map(|&size| (size != DYNAMIC).then_some(size.into())).collect())
}

/// Whether one tensor could have both shapes.
fn are_compatible(left: &[Size], right: &[Size]) -> bool {
    left.len() == right.len()
        && left.iter().zip(right).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

/// Whether one tensor could have both types.
pub(crate) fn are_alike(left: Type, right: Type) -> bool {
    let shapes = sizes_of(left).zip(sizes_of(right));
    left.is_tensor()
        && right.is_tensor()
        && stored_element(left) == stored_element(right)
        && shapes.is_none_or(|(left, right)| are_compatible(&left, &right))
}

fn spell(sizes: &[Size]) -> String {
    let spell_one = |size: &Size| size.map_or("?".to_owned(), |size| size.to_string());
    format!("[{}]", sizes.iter().map(spell_one).collect::<Vec<_>>().join(", "))
}

/// Checks rules, and blames one op.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub ir: &'a Ir,
    pub op: Op,
}

impl<'a> Rules<'a> {
    pub fn of(ir: &'a Ir, op: Op) -> Self {
        Self { ir, op }
    }

    pub fn sizes(self, tensor: Value) -> Option<Vec<Size>> {
        sizes_of(tensor.ty(self.ir))
    }

    pub fn size(self, tensor: Value, dim: usize) -> Size {
        *self.sizes(tensor)?.get(dim)?
    }

    /// The type in which the elements of `tensor` are stored.
    pub fn stored(self, tensor: Value) -> Type {
        stored_element(tensor.ty(self.ir))
    }

    /// The only element of a tensor, if that is a constant.
    pub fn scalar(self, tensor: Value) -> Option<Attr> {
        let own = tensor.defined_by::<Const>(self.ir).map(|op| op.values(self.ir));
        own.or_else(|| tensor.constant(self.ir))?.as_splat()
    }

    /// Each tensor has a dimension for each letter of its layout, and a letter is the same size
    /// wherever it stands. `_` is any size.
    pub fn layouts(self, tensors: &[(Value, &str)]) -> Result<Letters, Diagnostic> {
        let Self { ir, op } = self;
        let mut letters = Letters(Vec::new());
        for &(tensor, layout) in tensors {
            let (ty, rank) = (tensor.ty(ir), layout.len());
            let Some(sizes) = sizes_of(ty) else { continue };
            ensure!(sizes.len() == rank, op, ir, "expects '{ty}' to have rank {rank}");
            for (dim, (letter, size)) in layout.chars().zip(sizes).enumerate() {
                let Some(size) = size.filter(|_| letter != '_') else { continue };
                match letters.0.iter().find(|entry| entry.0 == letter) {
                    Some(&(_, wanted, other)) => ensure!(
                        size == wanted,
                        op,
                        ir,
                        "expects dimension {dim} of '{ty}' to be {wanted}, to match '{other}'"
                    ),
                    None => letters.0.push((letter, size, ty)),
                }
            }
        }
        Ok(letters)
    }

    /// `tensor` has these sizes.
    pub fn shape(self, tensor: Value, expected: &[Size]) -> VerifyResult {
        let Self { ir, op } = self;
        let fits = self.sizes(tensor).is_none_or(|sizes| are_compatible(&sizes, expected));
        ensure!(fits, op, ir, "expects '{}' to have the shape {}", tensor.ty(ir), spell(expected));
        Ok(())
    }

    /// `tensor` has the sizes of `model`.
    pub fn same_shape(self, model: Value, tensor: Value) -> VerifyResult {
        self.sizes(model).map_or(Ok(()), |sizes| self.shape(tensor, &sizes))
    }

    /// The rank that all `tensors` have, if one of them is ranked.
    pub fn same_rank(self, tensors: &[Value]) -> Result<Option<usize>, Diagnostic> {
        let mut ranks = tensors.iter().filter_map(|tensor| tensor.ty(self.ir).rank());
        let first = ranks.next();
        let are_equal = ranks.all(|rank| Some(rank) == first);
        ensure!(are_equal, self.op, self.ir, "requires its tensors to have matching ranks");
        Ok(first)
    }

    /// The tensors have one element type.
    pub fn same_elements(self, tensors: &[Value]) -> VerifyResult {
        self.all_equal(tensors.iter().map(|tensor| tensor.ty(self.ir).element_type()))
    }

    /// The elements of the tensors are stored in one type, however they are quantized. Quantized
    /// unsigned numbers also go with signless ones, as their zero points are often written.
    pub fn same_storage(self, tensors: &[Value]) -> VerifyResult {
        let is_quantized = |it: &Value| quantized_storage(it.ty(self.ir).element_type()).is_some();
        let ignores_sign = tensors.iter().any(is_quantized);
        self.all_equal(tensors.iter().map(|&tensor| match self.stored(tensor) {
            ty if ignores_sign && ty.is_unsigned_integer() => Type::integer(ty.storage_width()),
            ty => ty,
        }))
    }

    fn all_equal(self, mut types: impl Iterator<Item = Type>) -> VerifyResult {
        let Some(first) = types.next() else { return Ok(()) };
        let Some(other) = types.find(|&ty| ty != first) else { return Ok(()) };
        let message = format_args!("requires the same element type, got '{first}' and '{other}'");
        Err(self.op.error(self.ir, message))
    }

    /// The inputs and the output have one rank. Along each dimension an input has the size of the
    /// output, or else the size 1 and is repeated.
    pub fn broadcast(self, inputs: &[Value], output: Value) -> VerifyResult {
        let Self { ir, op } = self;
        self.same_rank(&[inputs, &[output]].concat())?;
        let mut shapes = inputs.iter().filter_map(|&input| self.sizes(input));
        let Some(mut common) = shapes.next() else { return Ok(()) };
        for sizes in shapes {
            for (joint, size) in common.iter_mut().zip(sizes) {
                *joint = match (*joint, size) {
                    (Some(1), other) | (other, Some(1)) => other,
                    (Some(a), Some(b)) if a != b => {
                        let rule = "operands don't have broadcast-compatible shapes";
                        return Err(op.error(ir, rule));
                    }
                    (a, b) => a.or(b),
                };
            }
        }
        if inputs.iter().any(|input| input.ty(ir).rank().is_none()) {
            common.iter_mut().for_each(|size| *size = size.filter(|&size| size != 1));
        }
        self.shape(output, &common)
    }

    /// `axis` as a dimension of `tensor`.
    pub fn axis(self, axis: i32, tensor: Value) -> Result<usize, Diagnostic> {
        let ty = tensor.ty(self.ir);
        let dim = usize::try_from(axis).ok().filter(|&dim| ty.rank().is_none_or(|rank| dim < rank));
        dim.ok_or_else(|| {
            self.op.error(self.ir, format_args!("axis {axis} is no dimension of '{ty}'"))
        })
    }

    /// `zero_point` is stored as the elements of `tensor` are, and is zero unless they have 8 bits.
    pub fn zero_point(self, tensor: Value, zero_point: Value) -> VerifyResult {
        self.same_storage(&[tensor, zero_point])?;
        let ty = self.stored(zero_point);
        let is_allowed = ty.is_integer() && ty.bit_width() == Some(8)
            || self.scalar(zero_point).is_none_or(is_zero);
        ensure!(is_allowed, self.op, self.ir, "zero point must be zero for non-int8 types");
        Ok(())
    }

    /// The entries of a `!tosa.shape` operand, which are known if it is a constant. It has to come from
    /// a shape op, and to be `length` long if that is given.
    pub fn entries(self, shape: Value, length: Option<usize>) -> Result<Vec<Size>, Diagnostic> {
        let Self { ir, op } = self;
        self.resolvable(shape)?;
        let found = length_of(shape.ty(ir));
        if let Some(length) = length {
            ensure!(found == length, op, ir, "expects a shape of {length} entries, got {found}");
        }
        let constant = shape.defined_by::<ConstShape>(ir).map(|it| it.values(ir));
        let constant =
            constant.filter(|it| it.ty().and_then(Type::num_elements) == Some(found as i64));
        let entry =
            |at| Some(constant?.as_splat().or(constant?.dense_element(at))?.as_i64()?.into());
        // Without a rank to bound it, a few bytes of text could ask for any number of entries.
        Ok((0..length.unwrap_or(0)).map(entry).collect())
    }

    /// `shape` is computed by the shape ops of this dialect.
    pub fn resolvable(self, shape: Value) -> VerifyResult {
        let Self { ir, op } = self;
        let is_own = shape.defining_op(ir).is_some_and(|it| it.name(ir).dialect() == "tosa");
        ensure!(is_own, op, ir, "shape operand is not compile time resolvable");
        Ok(())
    }
}

/// The number of entries of a `!tosa.shape`.
pub(crate) fn length_of(shape: Type) -> usize {
    shape.cast::<ShapeType>().map_or(0, |shape| shape.length() as usize)
}

pub(crate) fn is_zero(number: Attr) -> bool {
    number.as_i64() == Some(0) || number.as_f64() == Some(0.0)
}
