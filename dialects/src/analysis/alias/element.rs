//! One element of memory, as each of a chain of views names it.
//!
//! ```text
//! %row = subview %m[%i, 0] [1, 8]       element [j] of %row is element [%i, j] of %m
//! ```
//!
//! Two elements can be the same only if their subscripts agree in each buffer that both chains pass.

use transform_ir::prelude::*;

use super::origins::{is_declared_distinct, viewed};
use crate::analysis::bounds::{Bounds, Linear};
use crate::interfaces::{self, AccessedBox, Quantity, SubsetExtraction, Viewed};

/// How many views are followed.
const MAX_VIEWS: usize = 32;

/// An element that exists, with its subscripts in a buffer and in each one that this is a view of.
pub struct Element(Vec<(Value, Vec<Linear>)>);

/// Whether static strides keep all subscripts apart; `None` if it depends on a dynamic number.
fn strides_separate(ty: Type) -> Option<bool> {
    if ty.layout().is_none() {
        return Some(true);
    }
    let (strides, _) = ty.strides_and_offset()?;
    let mut dims: Vec<(i64, i64)> = strides.into_iter().zip(ty.shape()?.iter().copied()).collect();
    dims.retain(|&(_, size)| size == DYNAMIC || size > 1);
    if dims.iter().any(|&(stride, _)| stride == 0) {
        return Some(false);
    }
    if dims.iter().any(|&(stride, _)| stride == DYNAMIC) {
        return None;
    }
    dims.sort_by_key(|(stride, _)| stride.unsigned_abs());
    // Each stride has to step over all that the smaller ones reach.
    let mut reach = Some(0i128);
    let mut is_certain = true;
    for (stride, size) in dims {
        let stride = i128::from(stride).abs();
        match reach {
            Some(reach) if stride <= reach => return Some(false),
            Some(_) => {}
            None => is_certain = false,
        }
        let span = (size != DYNAMIC).then(|| stride * i128::from(size - 1));
        reach = reach.zip(span).map(|(reach, span)| reach.saturating_add(span));
    }
    is_certain.then_some(true)
}

/// The buffer whose elements `view` shows, each at most once.
fn element_source(ir: &Ir, view: Value) -> Option<Value> {
    let (Viewed::Same(source) | Viewed::Distinct(source) | Viewed::Elements(source)) =
        viewed(ir, view)?
    else {
        return None;
    };
    Some(source)
}

fn chain(ir: &Ir, buffer: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(buffer), |&view| element_source(ir, view)).take(MAX_VIEWS)
}

/// Whether no two subscripts of `buffer` name the same element.
pub fn has_distinct_elements(ir: &Ir, buffer: Value) -> bool {
    for buffer in chain(ir, buffer) {
        if let Some(answer) = strides_separate(buffer.ty(ir)) {
            return answer;
        }
        let slice = buffer.defining_op(ir).and_then(|op| op.interface::<dyn SubsetExtraction>(ir));
        let moves = |stride: &OpFoldResult| stride.constant_int(ir).is_some_and(|it| it != 0);
        if slice.is_some_and(|slice| !slice.subset(ir).strides.iter().all(moves)) {
            return false;
        }
        let is_argument = buffer.defining_op(ir).is_none()
            && interfaces::owner_of(ir, buffer)
                .is_some_and(|op| op.has_trait(ir, Trait::FunctionLike));
        if is_argument {
            return is_declared_distinct(ir, buffer);
        }
    }
    false
}

/// Whether the types show that two subscripts of `buffer` may name the same element.
pub fn visibly_repeats_elements(ir: &Ir, buffer: Value) -> bool {
    chain(ir, buffer).find_map(|buffer| strides_separate(buffer.ty(ir))) == Some(false)
}

fn unknown_subscripts(ir: &Ir, bounds: &mut Bounds, buffer: Value) -> Vec<Linear> {
    (0..buffer.ty(ir).rank().unwrap_or(0)).map(|_| bounds.between(&[], &[])).collect()
}

/// The subscripts, in what a slice is taken from, of the element at `inner` in the slice.
fn before_slice(
    ir: &Ir,
    bounds: &mut Bounds,
    extraction: &dyn SubsetExtraction,
    inner: &[Linear],
) -> Option<Vec<Linear>> {
    let slice = extraction.subset(ir);
    let mut inner = inner.iter();
    let outer = |(dim, is_dropped): (usize, bool)| {
        let offset = bounds.of(slice.offsets[dim]);
        if is_dropped {
            return Some(offset);
        }
        let index = inner.next()?;
        match slice.strides[dim].constant_int(ir) {
            Some(stride) => offset.plus(stride, index),
            None => Some(bounds.between(&[], &[])),
        }
    };
    extraction.dropped_dims(ir).into_iter().enumerate().map(outer).collect()
}

impl Element {
    /// The element of `buffer` at `subscripts`. That it exists becomes known to `bounds`.
    pub fn at(ir: &Ir, bounds: &mut Bounds, buffer: Value, mut subscripts: Vec<Linear>) -> Self {
        let mut levels = Vec::new();
        for view in chain(ir, buffer) {
            if view.ty(ir).rank() != Some(subscripts.len()) {
                subscripts = unknown_subscripts(ir, bounds, view);
            }
            for (dim, subscript) in subscripts.iter().enumerate() {
                let size = bounds.of(Quantity::Size(view, dim));
                bounds.assume_at_most(&Linear::constant(0), subscript);
                if let Some(last) = size.offset(-1) {
                    bounds.assume_at_most(subscript, &last);
                }
            }
            levels.push((view, subscripts.clone()));
            if let Some(Viewed::Elements(source)) = viewed(ir, view) {
                let op =
                    view.defining_op(ir).and_then(|op| op.interface::<dyn SubsetExtraction>(ir));
                let outer = op.and_then(|op| before_slice(ir, bounds, &*op, &subscripts));
                subscripts = outer.unwrap_or_else(|| unknown_subscripts(ir, bounds, source));
            }
        }
        Self(levels)
    }

    /// Any element of `buffer`.
    pub fn any(ir: &Ir, bounds: &mut Bounds, buffer: Value) -> Self {
        let subscripts = unknown_subscripts(ir, bounds, buffer);
        Self::at(ir, bounds, buffer, subscripts)
    }

    /// Any element of the box.
    pub fn within(ir: &Ir, bounds: &mut Bounds, accessed: &AccessedBox) -> Self {
        let Some(first) = bounds.results(&accessed.first) else {
            return Self::any(ir, bounds, accessed.buffer);
        };
        let along = |(first, &extent): (Linear, &i64)| match extent {
            1 => first,
            DYNAMIC => bounds.between(&[first], &[]),
            _ => {
                let last = first.offset(extent - 1);
                bounds.between(&[first], last.as_slice())
            }
        };
        let subscripts = first.into_iter().zip(&accessed.extents).map(along).collect();
        Self::at(ir, bounds, accessed.buffer, subscripts)
    }

    /// Makes `bounds` assume that the two are the same element. `is_fixed` says whether a value
    /// stands for the same buffer in both, which one that a loop defines does not in two iterations.
    pub fn assume_same(
        &self,
        ir: &Ir,
        bounds: &mut Bounds,
        other: &Self,
        is_fixed: impl Fn(Value) -> bool,
    ) {
        for (buffer, own) in self.0.iter().filter(|level| is_fixed(level.0)) {
            let Some((_, others)) = other.0.iter().find(|level| level.0 == *buffer) else {
                continue;
            };
            if has_distinct_elements(ir, *buffer) {
                own.iter().zip(others).for_each(|(a, b)| bounds.assume_equal(a, b));
            } else if let Some([a, b]) = addresses(buffer.ty(ir), [own, others]) {
                bounds.assume_equal(&a, &b);
            }
        }
    }
}

/// The distance of each of two elements from the start of a buffer, if its strides are static.
fn addresses(ty: Type, subscripts: [&[Linear]; 2]) -> Option<[Linear; 2]> {
    let (strides, _) =
        ty.strides_and_offset().filter(|(strides, _)| !strides.contains(&DYNAMIC))?;
    let address = |subscripts: &[Linear]| {
        let mut terms = strides.iter().zip(subscripts);
        terms.try_fold(Linear::constant(0), |sum, (&stride, index)| sum.plus(stride, index))
    };
    Some([address(subscripts[0])?, address(subscripts[1])?])
}
