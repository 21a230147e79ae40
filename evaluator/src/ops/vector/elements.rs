//! The ops that make vectors, and that move their elements around.

use transform_dialects::arith::FastMath;
use transform_dialects::vector::{self, Punctuation};
use transform_ir::prelude::*;

use crate::element::regroup;
use crate::ops::arith::floats;
use crate::ops::evaluate;
use crate::ops::tensor::from_elements;
use crate::prelude::*;
use crate::{Shape, Slack, runner};

evaluate! {
    vector::FromElements => |op, c| from_elements(c, op.elements(c)),
    vector::Fma => |_, c| floats(c, FastMath::NONE, |float, [a, b, c]| float.fma(a, b, c)),
    vector::ExtractStridedSlice => |op, c| extract_slice(c, op.source(c), op.offsets(c), op.strides(c)),
    vector::InsertStridedSlice => |op, c| insert_slice(c, op.value_to_store(c), op.dest(c), op.offsets(c), op.strides(c)),
}

/// Where a part of type `ty` that is said to start at `position` does. A scalable part's position scales too.
fn scaled_position(m: &Machine, position: i64, ty: Type) -> i64 {
    let is_scalable = ty.shape().is_some_and(|stated| stated != &m.shape_of(ty)[..]);
    if is_scalable { position.saturating_mul(m.vscale()) } else { position }
}

#[attach]
impl Evaluate for vector::ScalableExtract {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let source = c.slot(self.source(c));
        let position = self.pos(c);
        let ty = c.result_type();
        c.compute(move |m| {
            let source = m.array(source)?;
            let start = [scaled_position(m, position, ty)];
            m.gather(source.elements(), &m.slice(&source.layout(), &start, &m.shape_of(ty), &[1])?)
        })
    }
}

#[attach]
impl Evaluate for vector::ScalableInsert {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let ty = self.value_to_store(c).ty(c);
        let value = c.slot(self.value_to_store(c));
        let dest = c.operand(self.dest(c));
        let position = self.pos(c);
        c.compute(move |m| {
            let mut vector = m.own(dest)?;
            let start = [scaled_position(m, position, ty)];
            let part = m.slice(&vector.layout(), &start, &m.shape_of(ty), &[1])?;
            m.charge_points(&part.sizes)?;
            vector.scatter(&part, m.array(value)?.elements());
            Ok(vector)
        })
    }
}

#[attach]
impl Evaluate for vector::VScale {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        c.linker.uses_vscale = true;
        c.compute(|m| Ok(m.vscale()))
    }
}

#[attach]
impl Evaluate for vector::Step {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (ty, int) = (c.result_type(), Int::of(c.result_type())?);
        c.compute(move |m| m.tabulate(&m.shape_of(ty), &mut |point| Ok(int.wrap(point[0]))))
    }
}

#[attach]
impl Evaluate for vector::ToElements {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, results) = (c.slot(self.source(c)), c.results());
        Code::new(move |m| {
            let source = m.array(source)?.clone();
            m.charge(results.len() as u64)?;
            for (&slot, element) in results.iter().zip(source.elements()) {
                m.set(slot, element.clone());
            }
            Ok(())
        })
    }
}

#[attach]
impl Evaluate for vector::Broadcast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, ty) = (c.slot(self.source(c)), c.result_type());
        let is_scalar = !self.source(c).ty(c).is_vector();
        c.compute(move |m| {
            let sizes = m.shape_of(ty);
            if is_scalar {
                return m.splat(&sizes, m.get(source).clone());
            }
            let source = m.array(source)?;
            let own = source.layout();
            let kept = own
                .sizes
                .iter()
                .zip(&own.strides)
                .map(|(&size, &stride)| if size == 1 { 0 } else { stride });
            let strides =
                std::iter::repeat_n(0, sizes.len() - own.sizes.len()).chain(kept).collect();
            m.gather(source.elements(), &Layout { offset: 0, sizes, strides })
        })
    }
}

#[attach]
impl Evaluate for vector::ShapeCast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, ty) = (c.operand(self.source(c)), c.result_type());
        c.compute(move |m| m.own(source)?.reshaped(&m.shape_of(ty)))
    }
}

#[attach]
impl Evaluate for vector::BitCast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, ty) = (c.slot(self.source(c)), c.result_type());
        let width = |ty| crate::Element::new(ty, 1).scalar_width();
        let (from, to) = (width(self.source(c).ty(c))?, width(ty)?);
        c.compute(move |m| {
            let (lanes, shape) = (m.array(source)?.elements(), m.shape_of(ty));
            if lanes.iter().any(|lane| lane.slack() != Slack::NONE) {
                m.note_close_call();
            }
            let count = m.reserve(&shape)?;
            m.charge(count as u64 * u64::from(from.max(to) / 64))?;
            let elements: Vec<Datum> = regroup(lanes, from, to).collect();
            expect_size(elements.len() as i64, count as i64)?;
            Ok(Array::new(&shape, elements))
        })
    }
}

#[attach]
impl Evaluate for vector::Transpose {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, order) = (c.slot(self.vector(c)), self.permutation(c));
        c.compute(move |m| {
            let source = m.array(source)?;
            m.gather(
                source.elements(),
                &source.layout().select(order.iter().map(|&dim| dim as usize)),
            )
        })
    }
}

#[attach]
impl Evaluate for vector::Shuffle {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (first, second, rows) = (c.slot(self.v1(c)), c.slot(self.v2(c)), self.mask(c));
        let (ty, poison) = (c.result_type(), Datum::Poison(c.location()));
        c.compute(move |m| {
            let (first, second) = (m.array(first)?.elements(), m.array(second)?.elements());
            let shape = m.shape_of(ty);
            let count = m.reserve(&shape)?;
            let length = count / rows.len();
            let element = |position: usize| {
                let Ok(row) = usize::try_from(rows[position / length]) else {
                    return poison.clone();
                };
                let position = row * length + position % length;
                first.get(position).unwrap_or_else(|| &second[position - first.len()]).clone()
            };
            Ok(Array::new(&shape, (0..count).map(element).collect()))
        })
    }
}

#[attach]
impl Evaluate for vector::Interleave {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (lhs, rhs, ty) = (c.slot(self.lhs(c)), c.slot(self.rhs(c)), c.result_type());
        c.compute(move |m| {
            let (sources, shape) = ([m.array(lhs)?, m.array(rhs)?], m.shape_of(ty));
            let element = |position: usize| sources[position % 2].elements()[position / 2].clone();
            Ok(Array::new(&shape, (0..m.reserve(&shape)?).map(element).collect()))
        })
    }
}

#[attach]
impl Evaluate for vector::Deinterleave {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, results, ty) = (c.slot(self.source(c)), c.results(), c.result_type());
        Code::new(move |m| {
            let mut half = Layout::row_major(&m.shape_of(ty));
            half.strides.iter_mut().for_each(|stride| *stride *= 2);
            for (&result, offset) in results.iter().zip(0..) {
                half.offset = offset;
                m.set(result, m.gather(m.array(source)?.elements(), &half)?.into());
            }
            Ok(())
        })
    }
}

/// The part of `vector` at `position`, or else what the op gives: an index that is out of bounds
/// makes poison.
fn part_at(
    m: &Machine,
    vector: &Array,
    position: &[IndexOperand],
    location: Location,
) -> Result<Layout, Datum> {
    let mut indices = Shape::new();
    for &index in position {
        indices.push(match index {
            IndexOperand::Constant(index) => index,
            IndexOperand::In(slot) => {
                Int::INDEX.to_i64(m.get(slot)).ok_or_else(|| m.get(slot).clone())?
            }
        });
    }
    vector.layout().row(&indices).map_err(|_| Datum::Poison(location))
}

#[attach]
impl Evaluate for vector::Extract {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let position = c.mixed(self.static_position(c), self.dynamic_position(c));
        let (source, ty, location) = (c.slot(self.source(c)), c.result_type(), c.location());
        c.compute(move |m| {
            let source = m.array(source)?;
            match part_at(m, source, &position, location) {
                Ok(part) if ty.is_vector() => {
                    Ok(m.gather(source.elements(), &part)?.reshaped(&m.shape_of(ty))?.into())
                }
                Ok(part) => Ok(source.elements()[part.offset as usize].clone()),
                Err(spoiled) => m.uniform(ty, spoiled),
            }
        })
    }
}

#[attach]
impl Evaluate for vector::Insert {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let position = c.mixed(self.static_position(c), self.dynamic_position(c));
        let (value, dest, location) =
            (c.slot(self.value_to_store(c)), c.operand(self.dest(c)), c.location());
        c.compute(move |m| {
            let mut vector = m.own(dest)?;
            let part = match part_at(m, &vector, &position, location) {
                Ok(part) => part,
                Err(spoiled) => return m.splat(vector.shape(), spoiled),
            };
            m.charge_points(&part.sizes)?;
            vector.scatter(&part, m.get(value).lanes());
            Ok(vector)
        })
    }
}

/// `list` at the start or the end of a list of `rank` entries, whose others are `filler`.
fn padded(list: &[i64], rank: usize, filler: i64, is_at_end: bool) -> Shape {
    let mut padded: Shape = std::iter::repeat_n(filler, rank - list.len()).collect();
    padded.insert_from_slice(if is_at_end { padded.len() } else { 0 }, list);
    padded
}

fn extract_slice(
    c: &Compiler,
    source: Value,
    offsets: Vec<i64>,
    strides: Vec<i64>,
) -> Fallible<Code> {
    let (source, ty) = (c.slot(source), c.result_type());
    let rank = ty.rank().unwrap_or(0);
    let (offsets, strides) = (padded(&offsets, rank, 0, false), padded(&strides, rank, 1, false));
    c.compute(move |m| {
        let source = m.array(source)?;
        m.gather(
            source.elements(),
            &m.slice(&source.layout(), &offsets, &m.shape_of(ty), &strides)?,
        )
    })
}

fn insert_slice(
    c: &Compiler,
    value: Value,
    dest: Value,
    offsets: Vec<i64>,
    strides: Vec<i64>,
) -> Fallible<Code> {
    let (value, dest, rank) = (c.slot(value), c.operand(dest), offsets.len());
    let strides = padded(&strides, rank, 1, true);
    c.compute(move |m| {
        let mut vector = m.own(dest)?;
        let value = m.array(value)?;
        let part =
            m.slice(&vector.layout(), &offsets, &padded(value.shape(), rank, 1, true), &strides)?;
        m.charge_points(&part.sizes)?;
        vector.scatter(&part, value.elements());
        Ok(vector)
    })
}

#[attach]
impl Evaluate for vector::Print {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let source = self.source(c).map(|value| (c.slot(value), value.ty(c)));
        let literal = self.string_literal(c).and_then(Attr::as_bytes).map(String::from_utf8_lossy);
        let text = literal.unwrap_or_else(|| {
            match self.punctuation(c) {
                Punctuation::Newline => "\n",
                Punctuation::Comma => ", ",
                Punctuation::Open => "( ",
                Punctuation::Close => " )",
                _ => "",
            }
            .into()
        });
        Code::new(move |m| {
            if let Some((slot, ty)) = source {
                runner::print_value(m, &m.get(slot).clone(), ty)?;
            }
            m.print(&text)
        })
    }
}
