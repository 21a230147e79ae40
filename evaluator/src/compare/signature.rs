//! Matching the arguments and results of two versions of a function.

use transform_ir::{DYNAMIC, Type};

use crate::program::Function;
use crate::{Element, Shape};

/// One argument, which has a type in each version.
pub(super) struct Parameter {
    pub before: Type,
    pub after: Type,
    pub kind: Kind,
    /// Whether it is a buffer that may overlap another argument.
    pub may_alias: bool,
    /// Whether it is a tensor whose buffer, once it has one, may not be written.
    pub is_read_only: bool,
}

pub(super) enum Kind {
    /// An `index`, or another integer that may serve as a size.
    Count {
        width: u32,
    },
    /// Any other scalar, or a vector.
    Value,
    /// A tensor or memref, with what either type says of its shape.
    Ranked(Shape),
    Unranked,
}

fn is_array(ty: Type) -> bool {
    ty.is_tensor() || ty.is_memref()
}

/// The type of the elements of a tensor or memref, or else `ty` itself.
pub(super) fn element_type(ty: Type) -> Type {
    if is_array(ty) { ty.element_type() } else { ty }
}

/// Checks that a value of one type can stand for one of the other, as a memref can for a tensor.
fn check_comparable(what: &str, position: usize, before: Type, after: Type) -> Result<(), String> {
    if !Element::new(element_type(before), 1).scalar.is_scalar_number() {
        return Err(format!("its {what} {position} is a '{before}', which is not made of numbers"));
    }
    let fit = |(a, b): (&i64, &i64)| a == b || *a == DYNAMIC || *b == DYNAMIC;
    let shapes_fit = before
        .shape()
        .zip(after.shape())
        .is_none_or(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(fit));
    let are_arrays =
        is_array(before) && is_array(after) && before.element_type() == after.element_type();
    if before == after || (are_arrays && shapes_fit) {
        return Ok(());
    }
    Err(format!("its {what} {position} was a '{before}', and is now a '{after}'"))
}

/// The parameters of both versions, or why one input cannot serve both.
pub(super) fn parameters(before: &Function, after: &Function) -> Result<Vec<Parameter>, String> {
    for (what, old, new) in
        [("argument", before.inputs, after.inputs), ("result", before.results, after.results)]
    {
        if old.len() != new.len() {
            return Err(format!(
                "its number of {what}s was {}, and is now {}",
                old.len(),
                new.len()
            ));
        }
        for (position, (&old, &new)) in old.iter().zip(new).enumerate() {
            check_comparable(what, position, old, new)?;
        }
    }
    let parameter = |position: usize| {
        let (old, new, promises) =
            (before.inputs[position], after.inputs[position], before.promises[position]);
        Parameter {
            before: old,
            after: new,
            kind: kind(old, new),
            may_alias: old.is_memref() && old == new && !promises.is_unaliased,
            is_read_only: promises.is_read_only && old.is_tensor(),
        }
    };
    Ok((0..before.inputs.len()).map(parameter).collect())
}

fn kind(before: Type, after: Type) -> Kind {
    if before.is_integer_or_index() && (2..=64).contains(&before.storage_width()) {
        return Kind::Count { width: before.storage_width() };
    }
    match (before.shape(), after.shape()) {
        _ if !is_array(before) => Kind::Value,
        // A dynamic size is the least number.
        (Some(one), Some(other)) => {
            Kind::Ranked(one.iter().zip(other).map(|(a, b)| *a.max(b)).collect())
        }
        (Some(only), None) | (None, Some(only)) => Kind::Ranked(Shape::from_slice(only)),
        (None, None) => Kind::Unranked,
    }
}
