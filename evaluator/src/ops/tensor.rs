//! The `tensor` dialect.

use std::sync::Arc;

use transform_dialects::tensor;
use transform_ir::prelude::*;

use super::arith::bitcast;
use super::evaluate;
use super::views::{SliceOperands, collapsed_sizes, dim, expect_expansion, rank, read_shape};
use crate::element::expect_type;
use crate::layout::expect_natural;
use crate::machine::Contribution;
use crate::prelude::*;
use crate::{Shape, for_each_point};

evaluate! {
    tensor::Yield => |_, _| Code::leave(),
    tensor::Bitcast => |_, c| bitcast(c),
    tensor::Dim => |op, c| dim(c, op.source(c), op.index(c)),
    tensor::Rank => |op, c| rank(c, op.tensor(c)),
    tensor::Empty => |op, c| undefined(c, op.dynamic_sizes(c)),
    tensor::FromElements => |op, c| from_elements(c, op.elements(c)),
}

/// An op that makes a tensor whose elements are undefined.
pub(super) fn undefined(c: &Compiler, dynamic_sizes: &[Value]) -> Fallible<Code> {
    let (sizes, location) = (c.result_sizes(dynamic_sizes), c.location());
    let element = c.result_type().element_type();
    c.compute(move |m| {
        m.splat(&m.indices(&sizes)?, m.uniform(element, Datum::Undefined(location))?)
    })
}

/// An op that lists the elements of a tensor or vector.
pub(super) fn from_elements(c: &Compiler, elements: &[Value]) -> Fallible<Code> {
    let (elements, ty) = (c.slots(elements), c.result_type());
    c.compute(move |m| {
        let shape = m.shape_of(ty);
        expect_size(elements.len() as i64, m.reserve(&shape)? as i64)?;
        Ok(Array::new(&shape, elements.iter().map(|&slot| m.get(slot).clone()).collect()))
    })
}

#[attach]
impl Evaluate for tensor::Splat {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (input, sizes) = (c.slot(self.input(c)), c.result_sizes(self.dynamic_sizes(c)));
        c.compute(move |m| m.splat(&m.indices(&sizes)?, m.get(input).clone()))
    }
}

/// Runs the body of a `tensor.generate` or `tensor.pad` for the element at `point`.
fn generate(m: &mut Machine, body: &Body, point: &[i64]) -> Fallible<Datum> {
    for (&slot, &index) in body.arguments().iter().zip(point) {
        m.set(slot, index.into());
    }
    let yielded = body.run(m)?;
    Ok(m.take(yielded[0]))
}

#[attach]
impl Evaluate for tensor::Generate {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (sizes, body) = (c.result_sizes(self.dynamic_extents(c)), c.body(self.body(c)));
        c.compute(move |m| {
            let shape = m.indices(&sizes)?;
            let mut tensor = m.splat(&shape, Datum::ZERO)?;
            let mut elements = tensor.elements_mut().iter_mut();
            for_each_point(&shape, &mut |point| {
                let element = generate(m, &body, point)?;
                elements.next().into_iter().for_each(|target| *target = element.clone());
                Ok(())
            })?;
            Ok(tensor)
        })
    }
}

#[attach]
impl Evaluate for tensor::Pad {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let low = c.mixed(self.static_low(c), self.low(c));
        let high = c.mixed(self.static_high(c), self.high(c));
        let (source, ty, body) = (c.slot(self.source(c)), c.result_type(), c.body(self.body(c)));
        c.compute(move |m| {
            let (source, low, high) =
                (m.array(source)?.clone(), m.indices(&low)?, m.indices(&high)?);
            expect_natural(&low)?;
            expect_natural(&high)?;
            let size =
                |dim: usize| source.shape()[dim].saturating_add(low[dim]).saturating_add(high[dim]);
            let shape: Shape = (0..low.len()).map(size).collect();
            expect_type(&shape, ty)?;
            let mut padded = m.splat(&shape, Datum::ZERO)?;
            let (mut position, mut inner) = (0, source.elements().iter());
            for_each_point(&shape, &mut |point| {
                let is_inside =
                    |dim: usize| (0..source.shape()[dim]).contains(&(point[dim] - low[dim]));
                let element =
                    if (0..point.len()).all(is_inside) { inner.next().cloned() } else { None };
                padded.elements_mut()[position] =
                    element.map_or_else(|| generate(m, &body, point), Ok)?;
                position += 1;
                Ok(())
            })?;
            Ok(padded)
        })
    }
}

#[attach]
impl Evaluate for tensor::Cast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, ty) = (c.operand(self.source(c)), c.result_type());
        c.compute(move |m| {
            expect_type(m.array(source.slot)?.shape(), ty)?;
            Ok(m.take(source))
        })
    }
}

#[attach]
impl Evaluate for tensor::Extract {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (tensor, indices) = (c.slot(self.tensor(c)), c.indices(self.indices(c)));
        c.compute(move |m| {
            let tensor = m.array(tensor)?;
            Ok(tensor.elements()[tensor.position(&m.indices(&indices)?)?].clone())
        })
    }
}

#[attach]
impl Evaluate for tensor::Insert {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (scalar, indices) = (c.slot(self.scalar(c)), c.indices(self.indices(c)));
        let dest = c.operand(self.dest(c));
        c.compute(move |m| {
            let mut tensor = m.own(dest)?;
            let position = tensor.position(&m.indices(&indices)?)?;
            tensor.elements_mut()[position] = m.get(scalar).clone();
            Ok(tensor)
        })
    }
}

#[attach]
impl Evaluate for tensor::ExtractSlice {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, ty) = (c.slot(self.source(c)), c.result_type());
        let slice = SliceOperands::new(c, &self.slice(c), self.dropped_dims(c));
        c.compute(move |m| {
            let source = m.array(source)?;
            let part = slice.within(m, &source.layout())?;
            expect_type(&part.sizes, ty)?;
            m.gather(source.elements(), &part)
        })
    }
}

/// The slice of an insertion, without the dimensions that `source` lacks.
fn inserted_slice(
    c: &Compiler,
    slice: &transform_dialects::slice::Slice,
    source: Value,
) -> SliceOperands {
    let mut kept = source.ty(c).shape().unwrap_or_default().iter().peekable();
    let dropped = slice.shape().iter().map(|size| kept.next_if_eq(&size).is_none()).collect();
    SliceOperands::new(c, slice, dropped)
}

/// Where `source` goes in `dest`.
fn place(m: &Machine, slice: &SliceOperands, source: &Array, dest: &Array) -> Fallible<Layout> {
    let part = slice.within(m, &dest.layout())?;
    expect_shape(source.shape(), &part.sizes)?;
    m.charge_points(&part.sizes)?;
    Ok(part)
}

#[attach]
impl Evaluate for tensor::InsertSlice {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, dest) = (c.slot(self.source(c)), c.operand(self.dest(c)));
        let slice = inserted_slice(c, &self.slice(c), self.source(c));
        c.compute(move |m| {
            let mut tensor = m.own(dest)?;
            let source = m.array(source)?;
            tensor.scatter(&place(m, &slice, source, &tensor)?, source.elements());
            Ok(tensor)
        })
    }
}

#[attach]
impl Evaluate for tensor::ParallelInsertSlice {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, destination) = (c.slot(self.source(c)), c.slot(self.dest(c)));
        let (slice, location) = (inserted_slice(c, &self.slice(c), self.source(c)), c.location());
        Code::new(move |m| {
            let elements = Arc::clone(m.array(source)?);
            let part = place(m, &slice, &elements, m.array(destination)?)?;
            m.check_memory((m.contributions.len() + 1) * size_of::<Contribution>())?;
            m.contributions.push(Contribution { destination, part, elements, location });
            Ok(())
        })
    }
}

/// An op that gives the elements of `source` in the shape that `shape` computes from its own.
fn reshape(
    c: &Compiler,
    source: Value,
    shape: impl Fn(&Machine, &[i64]) -> Fallible<Shape> + Send + Sync + 'static,
) -> Fallible<Code> {
    let (source, ty) = (c.operand(source), c.result_type());
    c.compute(move |m| {
        let shape = shape(m, m.array(source.slot)?.shape())?;
        expect_type(&shape, ty)?;
        m.own(source)?.reshaped(&shape)
    })
}

#[attach]
impl Evaluate for tensor::Reshape {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (shape, int) = (c.slot(self.shape(c)), Int::of(self.shape(c).ty(c))?);
        reshape(c, self.source(c), move |m, _| read_shape(m, shape, int))
    }
}

#[attach]
impl Evaluate for tensor::CollapseShape {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let groups = self.groups(c);
        reshape(c, self.src(c), move |_, shape| Ok(collapsed_sizes(shape, &groups)))
    }
}

#[attach]
impl Evaluate for tensor::ExpandShape {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (groups, sizes) = (self.groups(c), c.folded(&self.sizes(c)));
        let expand = move |m: &Machine, shape: &[i64]| {
            let sizes = m.indices(&sizes)?;
            expect_expansion(shape, &sizes, &groups).map(|()| sizes)
        };
        reshape(c, self.src(c), expand)
    }
}

#[attach]
impl Evaluate for tensor::Concat {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (inputs, dim, ty) = (c.slots(self.inputs(c)), self.dim(c) as usize, c.result_type());
        c.compute(move |m| {
            let inputs = inputs.iter().map(|&slot| m.array(slot)).collect::<Fallible<Vec<_>>>()?;
            let mut shape = Shape::from_slice(inputs[0].shape());
            shape[dim] = inputs.iter().fold(0, |sum, input| sum.saturating_add(input.shape()[dim]));
            expect_type(&shape, ty)?;
            let mut joined = m.splat(&shape, Datum::ZERO)?;
            let mut part = joined.layout();
            for input in inputs {
                part.sizes[dim] = input.shape()[dim];
                expect_shape(input.shape(), &part.sizes)?;
                joined.scatter(&part, input.elements());
                part.offset =
                    part.offset.wrapping_add(part.sizes[dim].wrapping_mul(part.strides[dim]));
            }
            Ok(joined)
        })
    }
}

/// The slices of a tensor that a gather reads or a scatter writes.
struct Slices {
    coordinates: Slot,
    int: Int,
    dims: Vec<usize>,
    are_unique: bool,
    /// Whether the tensor of slices keeps a size of one for each indexed dimension.
    keeps_dims: bool,
}

impl Slices {
    fn new(
        c: &Compiler,
        coordinates: Value,
        dims: &[i64],
        are_unique: bool,
        [whole, slices]: [Type; 2],
    ) -> Fallible<Self> {
        let rank = |ty: Type| ty.rank().unwrap_or(0);
        Ok(Self {
            coordinates: c.slot(coordinates),
            int: Int::of(coordinates.ty(c))?,
            dims: dims.iter().map(|&dim| dim as usize).collect(),
            are_unique,
            keeps_dims: rank(slices) + 1 == rank(coordinates.ty(c)) + rank(whole),
        })
    }

    /// The shape of the tensor of slices, and the position in `whole` of each of its elements.
    fn positions(&self, m: &Machine, whole: &Layout) -> Fallible<(Shape, Vec<i64>)> {
        let coordinates = m.array(self.coordinates)?;
        let (&length, batch) = coordinates.shape().split_last().expect("it is verified");
        expect_size(length, self.dims.len() as i64)?;
        let indexed = whole.select(self.dims.iter().copied());
        let mut slice = whole.select((0..whole.sizes.len()).filter(|dim| !self.dims.contains(dim)));
        let size = |dim| {
            if self.dims.contains(&dim) {
                self.keeps_dims.then_some(1)
            } else {
                Some(whole.sizes[dim])
            }
        };
        let shape: Shape =
            batch.iter().copied().chain((0..whole.sizes.len()).filter_map(size)).collect();
        let mut positions = Vec::with_capacity(m.reserve(&shape)?);
        let mut seen = rustc_hash::FxHashSet::default();
        for point in coordinates.elements().chunks(self.dims.len()) {
            let point =
                point.iter().map(|index| self.int.to_index(index)).collect::<Fallible<Shape>>()?;
            slice.offset = indexed.position(&point)?;
            if self.are_unique && !seen.insert(point.clone()) {
                return Err(Fault::undefined(format_args!(
                    "is marked unique, but has {point:?} twice"
                )));
            }
            positions.extend(slice.positions());
        }
        Ok((shape, positions))
    }
}

#[attach]
impl Evaluate for tensor::Gather {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let types = [self.source(c).ty(c), c.result_type()];
        let slices = Slices::new(c, self.indices(c), self.gather_dims(c), self.unique(c), types)?;
        let source = c.slot(self.source(c));
        c.compute(move |m| {
            let source = m.array(source)?;
            let (shape, positions) = slices.positions(m, &source.layout())?;
            let elements =
                positions.into_iter().map(|position| source.elements()[position as usize].clone());
            Ok(Array::new(&shape, elements.collect()))
        })
    }
}

#[attach]
impl Evaluate for tensor::Scatter {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let types = [c.result_type(), self.source(c).ty(c)];
        let slices = Slices::new(c, self.indices(c), self.scatter_dims(c), self.unique(c), types)?;
        let (source, dest) = (c.slot(self.source(c)), c.operand(self.dest(c)));
        c.compute(move |m| {
            let mut tensor = m.own(dest)?;
            let (source, (shape, positions)) =
                (m.array(source)?, slices.positions(m, &tensor.layout())?);
            expect_shape(source.shape(), &shape)?;
            for (position, element) in positions.into_iter().zip(source.elements()) {
                tensor.elements_mut()[position as usize] = element.clone();
            }
            Ok(tensor)
        })
    }
}
