//! Reductions, scans and products. A lane that is masked off takes no part.

use smallvec::smallvec;
use transform_dialects::vector::{self, CombiningKind};
use transform_ir::prelude::*;

use super::mask::{Masking, is_on};
use crate::Shape;
use crate::number::Combiner;
use crate::ops::arith::FloatPromise;
use crate::prelude::*;

/// The lanes of an accumulator, which is a scalar or a vector, to update.
fn accumulator(m: &Machine, acc: Slot) -> Fallible<Vec<Datum>> {
    let lanes = m.get(acc).lanes();
    m.reserve(&[lanes.len() as i64])?;
    Ok(lanes.to_vec())
}

/// The lanes as a value of the scalar or vector type `ty`.
fn assemble(m: &Machine, ty: Type, lanes: Vec<Datum>) -> Datum {
    m.element(ty).assemble(lanes.into_iter())
}

#[attach]
impl Evaluate for vector::Reduction {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, acc) = (c.slot(self.vector(c)), self.acc(c).map(|acc| c.slot(acc)));
        let (combiner, mask) =
            (Combiner::new(self.kind(c), c.result_type())?, Masking::around(c).mask);
        let (float, promise) =
            (Float::of(c.result_type()).ok(), FloatPromise::new(c, self.fastmath(c)));
        c.compute(move |m| {
            let lanes = m.array(source)?.elements();
            m.charge(lanes.len() as u64)?;
            let mut total = acc.map(|acc| m.get(acc).clone());
            for (position, lane) in lanes.iter().enumerate() {
                if !is_on(m, mask, position)? {
                    continue;
                }
                let next = total
                    .map_or_else(|| Ok(lane.clone()), |total| combiner.apply(m, &total, lane))?;
                total = Some(
                    float.iter().fold(next, |next, &float| promise.guard_all(float, &[lane], next)),
                );
            }
            Ok(total.unwrap_or_else(|| combiner.neutral()))
        })
    }
}

#[attach]
impl Evaluate for vector::MultiReduction {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, acc, ty) = (c.slot(self.source(c)), c.slot(self.acc(c)), c.result_type());
        let (combiner, mask) = (Combiner::new(self.kind(c), ty)?, Masking::around(c).mask);
        let reduced = self.reduction_dims(c);
        c.compute(move |m| {
            let (source, mut totals) = (m.array(source)?, accumulator(m, acc)?);
            let shape = source.shape();
            let kept: Vec<usize> =
                (0..shape.len()).filter(|&dim| !reduced.contains(&(dim as i64))).collect();
            m.charge_points(shape)?;
            for (position, target) in projection(shape, &kept).positions().enumerate() {
                if is_on(m, mask, position)? {
                    let total = &mut totals[target as usize];
                    *total = combiner.apply(m, total, &source.elements()[position])?;
                }
            }
            Ok(assemble(m, ty, totals))
        })
    }
}

/// For each point of `space`, the position in an array whose dimensions are `dims` of the space.
fn projection(space: &[i64], dims: &[usize]) -> Layout {
    let sizes: Shape = dims.iter().map(|&dim| space[dim]).collect();
    let mut strides: Shape = smallvec![0; space.len()];
    for (&dim, stride) in dims.iter().zip(Layout::row_major(&sizes).strides) {
        strides[dim] += stride;
    }
    Layout { offset: 0, sizes: Shape::from_slice(space), strides }
}

/// An inclusive scan starts from the first element, and leaves the initial value out.
#[attach]
impl Evaluate for vector::Scan {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, initial) = (c.slot(self.source(c)), c.slot(self.initial_value(c)));
        let (dim, is_inclusive) = (self.reduction_dim(c) as usize, self.inclusive(c).0);
        let (combiner, results) = (Combiner::new(self.kind(c), c.result_type())?, c.results());
        Code::new(move |m| {
            let (source, initial) = (m.array(source)?, m.array(initial)?);
            let mut scanned = m.splat(source.shape(), Datum::ZERO)?;
            let mut last = Array::clone(initial);
            let whole = source.layout();
            let starts = whole.select((0..whole.sizes.len()).filter(|&other| other != dim));
            expect_shape(initial.shape(), &starts.sizes)?;
            for (offset, total) in starts.positions().zip(last.elements_mut()) {
                let mut previous = None;
                for position in (Layout { offset, ..whole.select([dim]) }).positions() {
                    let lane = &source.elements()[position as usize];
                    match previous.replace(lane) {
                        None if is_inclusive => *total = lane.clone(),
                        None => {}
                        Some(before) => {
                            *total = combiner.apply(
                                m,
                                total,
                                if is_inclusive { lane } else { before },
                            )?
                        }
                    }
                    scanned.elements_mut()[position as usize] = total.clone();
                }
            }
            m.set(results[0], scanned.into());
            m.set(results[1], last.into());
            Ok(())
        })
    }
}

/// The lanes of a factor in the element type `to` of the result. An integer keeps its sign.
fn promote(lanes: &[Datum], from: Type, to: Type) -> Fallible<Vec<Datum>> {
    if from == to {
        return Ok(lanes.to_vec());
    }
    let convert = |lane| match (Int::of(from), Int::of(to)) {
        (Ok(from), Ok(to)) => Ok(from.resize(lane, Sign::Signed, to)),
        (Ok(from), _) => Ok(Float::of(to)?.round_int(from, lane, Sign::Signed)),
        _ => Ok(Float::of(from)?.convert(lane, Float::of(to)?)),
    };
    lanes.iter().map(convert).collect()
}

#[attach]
impl Evaluate for vector::Contract {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let factors =
            [self.lhs(c), self.rhs(c)].map(|value| (c.slot(value), value.ty(c).element_type()));
        let (acc, ty, mask) = (c.slot(self.acc(c)), c.result_type(), Masking::around(c).mask);
        let (multiply, combine) =
            (Combiner::new(CombiningKind::Mul, ty)?, Combiner::new(self.kind(c), ty)?);
        let dims_of =
            |map: AffineMap| map.results().iter().filter_map(|dim| dim.as_dim()).collect();
        let dims: Vec<Vec<usize>> = self.indexing_maps(c).into_iter().map(dims_of).collect();
        let rank = self.iterator_types(c).len();
        c.compute(move |m| {
            let mut space: Shape = smallvec![1; rank];
            for ((slot, _), dims) in factors.iter().zip(&dims) {
                dims.iter()
                    .zip(m.array(*slot)?.shape())
                    .for_each(|(&dim, &size)| space[dim] = size);
            }
            for (slot, dims) in [factors[0].0, factors[1].0, acc].into_iter().zip(&dims) {
                let sizes: Shape = dims.iter().map(|&dim| space[dim]).collect();
                expect_shape(m.get(slot).shape().unwrap_or_default(), &sizes)?;
            }
            let [lhs, rhs] =
                factors.map(|(slot, from)| promote(m.get(slot).lanes(), from, ty.element_type()));
            let (lhs, rhs, mut totals) = (lhs?, rhs?, accumulator(m, acc)?);
            m.charge_points(&space)?;
            let [left, right, target] = [0, 1, 2].map(|operand| projection(&space, &dims[operand]));
            let points = left.positions().zip(right.positions()).zip(target.positions());
            for (position, ((left, right), target)) in points.enumerate() {
                if is_on(m, mask, position)? {
                    let product = multiply.apply(m, &lhs[left as usize], &rhs[right as usize])?;
                    let total = &mut totals[target as usize];
                    total.assign(combine.apply(m, total, &product)?);
                }
            }
            Ok(assemble(m, ty, totals))
        })
    }
}

#[attach]
impl Evaluate for vector::OuterProduct {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (lhs, rhs, acc) =
            (c.slot(self.lhs(c)), c.slot(self.rhs(c)), self.acc(c).map(|acc| c.slot(acc)));
        let (ty, mask, undefined) =
            (c.result_type(), Masking::around(c).mask, Datum::Undefined(c.location()));
        let multiply = Combiner::new(CombiningKind::Mul, ty)?;
        let combine = if acc.is_some() { Combiner::new(self.kind(c), ty)? } else { multiply };
        c.compute(move |m| {
            let (lhs, rhs, shape) = (m.get(lhs).lanes(), m.get(rhs).lanes(), m.shape_of(ty));
            let count = m.reserve(&shape)?;
            expect_size((lhs.len() * rhs.len()) as i64, count as i64)?;
            let mut elements = Vec::with_capacity(count);
            for (position, (x, y)) in
                lhs.iter().flat_map(|x| rhs.iter().map(move |y| (x, y))).enumerate()
            {
                let acc = acc.map(|acc| &m.get(acc).lanes()[position]);
                elements.push(match (acc, combine) {
                    _ if !is_on(m, mask, position)? => acc.unwrap_or(&undefined).clone(),
                    (None, _) => multiply.apply(m, x, y)?,
                    (Some(acc), Combiner::AddFloats(float)) => float.fma(x, y, acc),
                    (Some(acc), _) => combine.apply(m, acc, &multiply.apply(m, x, y)?)?,
                });
            }
            Ok(Array::new(&shape, elements))
        })
    }
}
