//! The loads and stores of vectors that do not pad.

use transform_dialects::vector;
use transform_ir::prelude::*;

use super::mask::{Masking, is_on};
use crate::ops::evaluate;
use crate::prelude::*;
use crate::{Shape, Storage};

evaluate! {
    vector::MaskedLoad => |op, c| read(c, Access::new(c, op.base(c), op.indices(c), op.mask(c), Spread::Block), op.pass_thru(c)),
    vector::MaskedStore => |op, c| write(c, Access::new(c, op.base(c), op.indices(c), op.mask(c), Spread::Block), op.value_to_store(c)),
    vector::ExpandLoad => |op, c| read(c, Access::new(c, op.base(c), op.indices(c), op.mask(c), Spread::Packed), op.pass_thru(c)),
    vector::CompressStore => |op, c| write(c, Access::new(c, op.base(c), op.indices(c), op.mask(c), Spread::Packed), op.value_to_store(c)),
    vector::Gather => |op, c| read(c, Access::new(c, op.base(c), op.offsets(c), op.mask(c), Spread::by(c, op.indices(c))?), op.pass_thru(c)),
    vector::Scatter => |op, c| write(c, Access::new(c, op.base(c), op.offsets(c), op.mask(c), Spread::by(c, op.indices(c))?), op.value_to_store(c)),
}

/// Where the lanes of a vector lie, from the element at which an access starts.
#[derive(Clone, Copy)]
enum Spread {
    /// Along the last dimensions of the base.
    Block,
    /// Likewise, but a lane that is off leaves no gap in its row.
    Packed,
    /// Along the last dimension, at the distances that this vector gives.
    Distances(Slot, Int),
}

impl Spread {
    fn by(c: &Compiler, distances: Value) -> Fallible<Self> {
        Ok(Self::Distances(c.slot(distances), Int::of(distances.ty(c))?))
    }
}

/// The position of the element at `indices`.
///
/// Vectorization and flattening make accesses that run from one row into the next. Such a lane
/// gets what compiled code would find, as long as that lies between the base's first and last
/// element.
fn locate(m: &Machine, base: &Layout, indices: &[i64]) -> Fallible<i64> {
    base.position(indices).or_else(|fault| {
        let position = base.unchecked_position(indices);
        let is_within = base.span().is_some_and(|(first, last)| (first..=last).contains(&position));
        m.note_stretched_rule();
        if is_within { Ok(position) } else { Err(fault) }
    })
}

/// The position of each lane of a vector of this shape, or `None` for a lane that is off.
fn positions(
    m: &Machine,
    base: &Layout,
    start: &[i64],
    shape: &[i64],
    spread: Spread,
    masks: [Option<Slot>; 2],
) -> Fallible<Vec<Option<i64>>> {
    let mut positions = Vec::with_capacity(m.reserve(shape)?);
    let (mut indices, mut packed) = (Shape::from_slice(start), 0);
    crate::for_each_point(shape, &mut |point| {
        let lane = positions.len();
        if point.last() == Some(&0) {
            packed = 0;
        }
        if !(is_on(m, masks[0], lane)? && is_on(m, masks[1], lane)?) {
            positions.push(None);
            return Ok(());
        }
        let mut steps = Shape::from_slice(point);
        match spread {
            Spread::Block => {}
            Spread::Packed => steps.last_mut().into_iter().for_each(|last| *last = packed),
            Spread::Distances(slot, int) => {
                steps = Shape::from_slice(&[int.to_index(&m.get(slot).lanes()[lane])?])
            }
        }
        packed += 1;
        if steps.iter().rev().skip(start.len()).any(|&step| step != 0) {
            return Err(Fault::undefined(
                "goes out of bounds: the vector has more dimensions than its base",
            ));
        }
        for ((index, start), step) in indices.iter_mut().zip(start).rev().zip(steps.iter().rev()) {
            *index = start.saturating_add(*step);
        }
        positions.push(Some(locate(m, base, &indices)?));
        Ok(())
    })?;
    Ok(positions)
}

/// Whether the elements of the memref in `slot` are vectors, so that an access is to one of them.
fn holds_vectors(m: &Machine, slot: Slot) -> Fallible<bool> {
    Ok(m.memref(slot)?.element.lanes.is_some())
}

pub(in crate::ops) fn load_vector(
    m: &Machine,
    base: Slot,
    start: &[i64],
    ty: Type,
) -> Fallible<Datum> {
    let (memref, shape) = (m.memref(base)?, m.shape_of(ty));
    if holds_vectors(m, base)? {
        let vector = m.load(memref, start)?;
        return expect_shape(vector.shape()?, &shape).map(|()| vector);
    }
    let positions = positions(m, &memref.layout, start, &shape, Spread::Block, [None; 2])?;
    let elements = positions.into_iter().flatten().map(|position| m.heap.read(memref, position));
    Ok(Array::new(&shape, elements.collect::<Fallible<_>>()?).into())
}

pub(in crate::ops) fn store_vector(
    m: &mut Machine,
    base: Slot,
    start: &[i64],
    value: Slot,
) -> Fallible {
    if holds_vectors(m, base)? {
        return m.store(base, start, m.get(value).clone());
    }
    let mut base = m.source(base)?;
    let positions =
        positions(m, &base.layout(), start, m.array(value)?.shape(), Spread::Block, [None; 2])?;
    write_lanes(m, &mut base, positions, value)
}

fn write_lanes(
    m: &mut Machine,
    base: &mut Storage,
    positions: Vec<Option<i64>>,
    value: Slot,
) -> Fallible {
    let value = m.array(value)?.clone();
    for (position, lane) in positions.into_iter().zip(value.elements()) {
        if let Some(position) = position {
            m.write(base, position, lane.clone())?;
        }
    }
    Ok(())
}

#[attach]
impl Evaluate for vector::Load {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (base, start, ty) = (c.slot(self.base(c)), c.indices(self.indices(c)), c.result_type());
        c.compute(move |m| load_vector(m, base, &m.indices(&start)?, ty))
    }
}

#[attach]
impl Evaluate for vector::Store {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (base, start) = (c.slot(self.base(c)), c.indices(self.indices(c)));
        let value = c.slot(self.value_to_store(c));
        Code::new(move |m| store_vector(m, base, &m.indices(&start)?, value))
    }
}

/// An access under a mask.
struct Access {
    base: Movable,
    start: Vec<IndexOperand>,
    spread: Spread,
    /// The op's own mask, and the one around it.
    masks: [Option<Slot>; 2],
}

impl Access {
    fn new(c: &Compiler, base: Value, start: &[Value], mask: Value, spread: Spread) -> Self {
        let masks = [Some(c.slot(mask)), Masking::around(c).mask];
        Self { base: c.operand(base), start: c.indices(start), spread, masks }
    }

    fn positions(&self, m: &Machine, base: &Storage, shape: &[i64]) -> Fallible<Vec<Option<i64>>> {
        for mask in self.masks.into_iter().flatten() {
            expect_shape(m.array(mask)?.shape(), shape)?;
        }
        positions(m, &base.layout(), &m.indices(&self.start)?, shape, self.spread, self.masks)
    }
}

fn read(c: &Compiler, access: Access, pass_thru: Value) -> Fallible<Code> {
    let (pass_thru, around) = (c.slot(pass_thru), Masking::around(c));
    c.compute(move |m| {
        let (base, shape) = (m.source(access.base.slot)?, m.array(pass_thru)?.shape());
        let element = |(lane, position)| match (position, around.passthru) {
            (Some(position), _) => m.read(&base, position),
            (None, Some(outer)) if !is_on(m, around.mask, lane)? => {
                Ok(m.get(outer).lanes()[lane].clone())
            }
            (None, _) => Ok(m.get(pass_thru).lanes()[lane].clone()),
        };
        let elements = access.positions(m, &base, shape)?.into_iter().enumerate().map(element);
        Ok(Array::new(shape, elements.collect::<Fallible<_>>()?))
    })
}

fn write(c: &Compiler, access: Access, value: Value) -> Fallible<Code> {
    let (value, results) = (c.slot(value), c.results());
    Code::new(move |m| {
        let mut base = m.destination(access.base)?;
        let positions = access.positions(m, &base, m.array(value)?.shape())?;
        write_lanes(m, &mut base, positions, value)?;
        results.iter().zip(base.into_tensor()).for_each(|(&slot, tensor)| m.set(slot, tensor));
        Ok(())
    })
}

#[attach]
impl Evaluate for vector::TypeCast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, ty) = (c.slot(self.memref(c)), c.result_type());
        c.compute(move |m| {
            let (layout, element) =
                (Layout::row_major(&m.shape_of(ty)), m.element(ty.element_type()));
            Ok(MemRef { layout, element, ..MemRef::clone(m.memref(source)?) })
        })
    }
}
