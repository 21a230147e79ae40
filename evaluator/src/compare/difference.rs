//! The first difference between two outcomes. The later may define what the earlier left undefined.

use transform_ir::{Location, Type};

use super::trial::Outcome;
use crate::layout::row_major_indices;
use crate::machine::Transcript;
use crate::{Datum, Element, Fault, Float, Shape};

/// How the later version departs from the earlier.
pub(super) struct Difference {
    pub message: String,
    /// Notes that lead to the cause.
    pub cause: Option<Fault>,
}

impl Difference {
    /// The later version stops with `fault`.
    pub fn of_fault(fault: Fault) -> Self {
        Self { message: format!("before it is defined, and after, {fault}"), cause: Some(fault) }
    }

    pub fn location(&self) -> Option<Location> {
        self.cause.as_ref().map(Fault::location).filter(|&location| location != Location::UNKNOWN)
    }
}

pub(super) fn first_difference(before: &Outcome, after: &Outcome) -> Option<Difference> {
    for (old, new) in before.sights.iter().zip(&after.sights).filter(|(old, _)| !old.is_free) {
        let Ok(expected) = &old.value else { continue };
        let difference = match &new.value {
            Ok(found) => compare(&old.name, expected, found, old.element),
            Err(fault) => Some(Difference {
                message: format!(
                    "{} can be read before, and after, a read of it {fault}",
                    old.name
                ),
                cause: Some(fault.clone()),
            }),
        };
        if difference.is_some() {
            return difference;
        }
    }
    compare_printing(&before.transcript, &after.transcript)
}

fn compare_printing(before: &Transcript, after: &Transcript) -> Option<Difference> {
    if before.text != after.text || before.numbers.len() != after.numbers.len() {
        let same = before
            .text
            .split('\n')
            .zip(after.text.split('\n'))
            .take_while(|(old, new)| old == new)
            .count();
        let [old, new] =
            [before, after].map(|each| each.text.split('\n').nth(same).unwrap_or_default());
        let message =
            format!("printed line {} has the form {old:?} before and {new:?} after", same + 1);
        return Some(Difference { message, cause: None });
    }
    let mut numbers = before.numbers.iter().zip(&after.numbers).enumerate();
    numbers.find_map(|(position, ((old, old_type), (new, new_type)))| {
        let (old_text, new_text) = match old_type == new_type {
            true if agree(old, new, *old_type) => return None,
            true => (old.describe(*old_type), new.describe(*new_type)),
            false => (crate::text::printed(old, *old_type), crate::text::printed(new, *new_type)),
        };
        let message =
            format!("printed number {position} is {old_text} before and {new_text} after");
        (old_type == new_type || old_text != new_text)
            .then_some(Difference { message, cause: None })
    })
}

/// Whether the scalar `after` may stand for `before`.
fn agree(before: &Datum, after: &Datum, ty: Type) -> bool {
    match (before, after) {
        (Datum::Number { bits: old, .. }, Datum::Number { bits: new, .. }) if old == new => true,
        _ if !before.is_defined() => true,
        _ if !after.is_defined() => false,
        _ => match ty.float_kind() {
            Some(kind) => Float::new(kind).agree(before, after),
            None => before.wide_bits() == after.wide_bits(),
        },
    }
}

fn compare(name: &str, before: &Datum, after: &Datum, element: Type) -> Option<Difference> {
    let scalar = Element::new(element, 1).scalar;
    let mut path = Shape::new();
    let (old, new) = first_mismatch(before, after, scalar, &mut path)?;
    let subject =
        if path.is_empty() { name.to_owned() } else { format!("element {path:?} of {name}") };
    let message = match (old, new) {
        (Datum::Array(old), Datum::Array(new)) => {
            format!("{subject} has the shape {:?} before and {:?} after", old.shape(), new.shape())
        }
        _ => format!(
            "{subject} is {} before and {} after",
            old.describe(scalar),
            new.describe(scalar)
        ),
    };
    Some(Difference { message, cause: (!new.is_defined()).then(|| new.misused("a result")) })
}

/// The first scalars that do not agree, or arrays whose shapes do not. `path` gets their indices.
fn first_mismatch<'a>(
    before: &'a Datum,
    after: &'a Datum,
    scalar: Type,
    path: &mut Shape,
) -> Option<(&'a Datum, &'a Datum)> {
    let (Datum::Array(old), Datum::Array(new)) = (before, after) else {
        return (!agree(before, after, scalar)).then_some((before, after));
    };
    if old.shape() != new.shape() {
        return Some((before, after));
    }
    let mut elements = old.elements().iter().zip(new.elements()).zip(0..);
    elements.find_map(|((before, after), position)| {
        let mismatch = first_mismatch(before, after, scalar, path)?;
        path.insert_from_slice(0, &row_major_indices(old.shape(), position));
        Some(mismatch)
    })
}
