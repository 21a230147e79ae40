//! Every structured op, as the loop nest that it stands for.
//!
//! An operand's map is nearly always linear. Its bounds are then checked once, and the innermost
//! loop moves through it by adding a constant:
//!
//! ```text
//! (i, j, k) -> (k, j) on a 4x8 operand     becomes     position = j + 8 k, += 8 for each k
//! ```

use smallvec::smallvec;
use transform_dialects::linalg::{self, Structured};
use transform_ir::prelude::*;

use super::contraction;
use super::independence::Independence;
use crate::compile::evaluate_affine;
use crate::fault::out_of_bounds;
use crate::layout::{self, advance};
use crate::ops::evaluate;
use crate::prelude::*;
use crate::{Shape, Storage};

evaluate! {
    linalg::Yield => |_, _| Code::leave(),
    // The op around it sets its result.
    linalg::Index => |_, _| Code::nothing(),
}

struct LoopNest {
    accesses: Vec<Access>,
    /// For each loop, the access and the dimension of it that has the trip count.
    extents: Vec<(usize, usize)>,
    /// The operands that are no tensors or memrefs, with the arguments that get them.
    scalars: Vec<(Slot, Slot)>,
    /// The results of `linalg.index`, with their loops.
    counters: Vec<(Slot, usize)>,
    /// How many of the accesses are inputs. The others get what the body yields.
    input_count: usize,
    independence: Independence,
    body: Body,
    /// The steps of one iteration.
    cost: u64,
    /// The type of the floats, if the body only multiplies and adds.
    contraction: Option<Float>,
    results: Vec<Slot>,
}

/// How the nest goes through one tensor or memref.
struct Access {
    operand: Movable,
    map: AffineMap,
    /// The map's results, if all are linear.
    linear: Option<Vec<Linear>>,
    /// The argument that gets the element, if the body uses it.
    argument: Option<Slot>,
}

/// `constant + factors · counters`
struct Linear {
    constant: i64,
    factors: Shape,
}

/// An access while the nest runs.
pub(super) struct Cursor {
    pub storage: Storage,
    /// The position for each point of the loops, or else the map and the operand's own layout.
    addressing: Result<Layout, (AffineMap, Layout)>,
    pub argument: Option<Slot>,
    pub position: i64,
    /// What a step of the innermost loop adds to the position.
    inner_stride: i64,
}

impl Linear {
    fn of(expr: AffineExpr, loops: usize) -> Option<Self> {
        let mut linear = Self { constant: 0, factors: smallvec![0; loops] };
        linear.add(expr, 1).map(|()| linear)
    }

    fn add(&mut self, expr: AffineExpr, factor: i64) -> Option<()> {
        match expr.kind() {
            AffineExprKind::Dim(dim) => {
                self.factors[dim] = self.factors[dim].checked_add(factor)?
            }
            AffineExprKind::Constant(value) => {
                self.constant = self.constant.checked_add(value.checked_mul(factor)?)?;
            }
            AffineExprKind::Add(lhs, rhs) => {
                self.add(lhs, factor)?;
                self.add(rhs, factor)?;
            }
            AffineExprKind::Mul(lhs, rhs) => {
                self.add(lhs, factor.checked_mul(rhs.as_constant()?)?)?
            }
            _ => return None,
        }
        Some(())
    }
}

impl Access {
    /// Whether some index would leave `operand`, were it not for an empty loop that is none of its own.
    /// The verifier rejects static shapes of that kind.
    fn overreaches(&self, operand: &Layout, extents: &[i64]) -> bool {
        let last: Shape = extents.iter().map(|extent| extent - 1).collect();
        self.map.results().iter().zip(&operand.sizes).any(|(index, &size)| {
            let runs = (0..extents.len()).all(|dim| extents[dim] > 0 || !index.uses_dim(dim));
            runs && index.evaluate(&last, &[]).is_some_and(|highest| highest >= size)
        })
    }

    fn open(&self, storage: Storage, extents: &[i64]) -> Fallible<Cursor> {
        let own = storage.layout();
        for (&size, expr) in own.sizes.iter().zip(self.map.results()) {
            if let Some(dim) = expr.as_dim() {
                expect_size(size, extents[dim])?;
            }
        }
        let addressing = match &self.linear {
            Some(results) => Ok(compose(results, &own, extents)?),
            None => Err((self.map, own)),
        };
        let inner_stride =
            addressing.iter().find_map(|each| each.strides.last().copied()).unwrap_or(0);
        Ok(Cursor { storage, addressing, argument: self.argument, position: 0, inner_stride })
    }
}

/// The position in `operand` for each point of the loops. All have to be in bounds.
fn compose(indices: &[Linear], operand: &Layout, extents: &[i64]) -> Fallible<Layout> {
    let sizes = Shape::from_slice(extents);
    let mut composed =
        Layout { offset: operand.offset, sizes, strides: smallvec![0; extents.len()] };
    for (dim, Linear { constant, factors }) in indices.iter().enumerate() {
        let (size, stride) = (operand.sizes[dim], operand.strides[dim]);
        let index =
            Layout { offset: *constant, sizes: composed.sizes.clone(), strides: factors.clone() };
        match index.span() {
            Some((lowest @ ..0, _)) => return Err(out_of_bounds(dim, lowest, size)),
            Some((_, highest)) if highest >= size => return Err(out_of_bounds(dim, highest, size)),
            _ => {}
        }
        composed.offset = composed.offset.wrapping_add(constant.wrapping_mul(stride));
        for (sum, factor) in composed.strides.iter_mut().zip(factors) {
            *sum = sum.wrapping_add(factor.wrapping_mul(stride));
        }
    }
    Ok(composed)
}

impl Cursor {
    /// Moves on by one iteration of the innermost loop.
    #[inline(always)]
    pub fn step(&mut self) {
        self.position = self.position.wrapping_add(self.inner_stride);
    }

    /// The position of the element for this point of the loops.
    pub fn locate(&self, point: &[i64]) -> Fallible<i64> {
        let (map, layout) = match &self.addressing {
            Ok(composed) => return Ok(composed.unchecked_position(point)),
            Err(general) => general,
        };
        let index = |&expr| {
            let index = evaluate_affine(expr, point.len(), &|dim| point.get(dim).copied())?;
            index.ok_or_else(|| Fault::undefined("has an index that overflows"))
        };
        layout.position(&map.results().iter().map(index).collect::<Fallible<Shape>>()?)
    }
}

pub(crate) fn compile_structured(c: &mut Compiler, op: &Structured) -> Fallible<Code> {
    let (mut accesses, mut scalars, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let mut input_count = 0;
    for (position, (&value, &map)) in op.operands(c).iter().zip(op.indexing_maps()).enumerate() {
        let argument =
            op.reads_operand(c, position).then(|| c.slot(op.body(c).argument(c, position)));
        let is_input = position < op.num_inputs();
        if !(value.ty(c).is_tensor() || value.ty(c).is_memref()) {
            if !is_input {
                return Err(Fault::unsupported("an output is neither a tensor nor a memref"));
            }
            scalars.extend(argument.map(|argument| (c.slot(value), argument)));
            continue;
        }
        let linear = map.results().iter().map(|&expr| Linear::of(expr, op.num_loops())).collect();
        accesses.push(Access { operand: c.operand(value), map, linear, argument });
        values.push(value);
        input_count += usize::from(is_input);
    }
    let extent = |dim| {
        let is_counter = |expr: &AffineExpr| expr.as_dim() == Some(dim);
        let mut numbered = accesses.iter().enumerate();
        numbered.find_map(|(number, access)| {
            Some((number, access.map.results().iter().position(is_counter)?))
        })
    };
    let extents = (0..op.num_loops()).map(extent).collect::<Option<_>>();
    let extents = extents
        .ok_or_else(|| Fault::unsupported("no operand gives the length of one of its loops"))?;
    let indices = op.walk(c).filter_map(|inner| inner.cast::<linalg::Index>(c));
    let own_indices = indices.filter(|index| index.owner(c) == Some(op.op()));
    let nest = LoopNest {
        counters: own_indices
            .map(|index| (c.slot(index.counter(c)), index.dim(c) as usize))
            .collect(),
        independence: Independence::new(c, op, &values, input_count),
        cost: op.body(c).ops(c).count() as u64,
        contraction: contraction::multiplies_and_adds(c, op),
        results: c.results(),
        body: c.body(op.region(c, 0)),
        accesses,
        extents,
        scalars,
        input_count,
    };
    Code::new(move |m| nest.run(m).map_err(|fault| nest.body.cut_short(fault)))
}

impl LoopNest {
    fn run(&self, m: &mut Machine) -> Fallible {
        let mut extents = Shape::new();
        for &(number, dim) in &self.extents {
            extents.push(m.get(self.accesses[number].operand.slot).shape()?[dim]);
        }
        let mut cursors = Vec::with_capacity(self.accesses.len());
        for (number, access) in self.accesses.iter().enumerate() {
            let is_input = number < self.input_count;
            let storage = if is_input {
                m.source(access.operand.slot)
            } else {
                m.destination(access.operand)
            };
            cursors.push(access.open(storage?, &extents)?);
        }
        let iterations = layout::count(&extents).map_or(u64::MAX, |count| count as u64);
        if iterations > 0 {
            m.check_steps(iterations.saturating_mul(self.cost))?;
            self.independence.check(m, &cursors, &extents)?;
            self.iterate(m, &mut cursors, &extents)?;
        } else if self
            .accesses
            .iter()
            .zip(&cursors)
            .any(|(it, cursor)| it.overreaches(&cursor.storage.layout(), &extents))
        {
            m.note_stretched_rule();
        }
        let outputs = cursors.drain(self.input_count..);
        for (&slot, tensor) in
            self.results.iter().zip(outputs.filter_map(|cursor| cursor.storage.into_tensor()))
        {
            m.set(slot, tensor);
        }
        Ok(())
    }

    fn iterate(&self, m: &mut Machine, cursors: &mut [Cursor], extents: &[i64]) -> Fallible {
        // Where each iteration has to start from its point, a row is one iteration long.
        let needs_points =
            !self.counters.is_empty() || cursors.iter().any(|each| each.addressing.is_err());
        let (outer, row_length) = match extents.split_last() {
            Some((&length, outer)) if !needs_points => (outer, length),
            _ => (extents, 1),
        };
        let mut point: Shape = smallvec![0; extents.len()];
        loop {
            for cursor in &mut *cursors {
                cursor.position = cursor.locate(&point)?;
            }
            for &(slot, dim) in &self.counters {
                m.set(slot, point[dim].into());
            }
            self.run_row(m, cursors, row_length)?;
            if !advance(&mut point[..outer.len()], outer) {
                return Ok(());
            }
        }
    }

    fn run_row(&self, m: &mut Machine, cursors: &mut [Cursor], length: i64) -> Fallible {
        let mut remaining = length;
        while remaining > 0 {
            self.run_iteration(m, cursors)?;
            remaining -= 1;
            if let Some(float) = self.contraction {
                // A long row is taken in pieces, so that a run can still be cancelled.
                let done = contraction::run_row(m, float, cursors, remaining.min(1 << 16));
                m.charge(done as u64 * self.cost)?;
                remaining -= done;
            }
        }
        Ok(())
    }

    #[inline]
    fn run_iteration(&self, m: &mut Machine, cursors: &mut [Cursor]) -> Fallible {
        for &(operand, argument) in &self.scalars {
            m.set(argument, m.get(operand).clone());
        }
        for cursor in &*cursors {
            if let Some(argument) = cursor.argument {
                m.read_into(&cursor.storage, cursor.position, argument)?;
            }
        }
        let yielded = self.body.run(m)?;
        for (cursor, value) in cursors[self.input_count..].iter_mut().zip(yielded) {
            m.write_from(&mut cursor.storage, cursor.position, value.slot)?;
        }
        cursors.iter_mut().for_each(Cursor::step);
        Ok(())
    }
}
