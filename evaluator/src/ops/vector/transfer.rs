//! `vector.transfer_read` and `vector.transfer_write`.

use smallvec::smallvec;
use transform_dialects::vector;
use transform_ir::prelude::*;

use super::mask::{Masking, is_on};
use crate::fault::out_of_bounds;
use crate::prelude::*;
use crate::{Shape, for_each_point};

/// How a vector lies in a tensor or memref.
struct Window {
    indices: Vec<IndexOperand>,
    /// For each dimension of the vector, the one of the base that it runs along; `None` repeats.
    along: Vec<Option<usize>>,
    /// For each dimension of the base, whether the window may run past its end.
    may_overrun: Vec<bool>,
    /// The op's own mask, and the one around it.
    masks: [Option<Slot>; 2],
    /// The element type of the base. If it is a vector, it has the last dimensions of `vector`.
    element: Type,
    vector: Type,
}

/// What one element of a window stands for.
#[derive(Clone, Copy)]
enum Lane {
    At(i64),
    Outside,
    MaskedOff,
}

impl Window {
    fn new(
        c: &Compiler,
        [base, vector]: [Value; 2],
        indices: &[Value],
        map: AffineMap,
        in_bounds: &[Bool],
        mask: Option<Value>,
    ) -> Fallible<Self> {
        let (element, vector) = (base.ty(c).element_type(), vector.ty(c));
        let inner = vector.shape().unwrap_or_default().get(map.num_results()..);
        if element.element_type() != vector.element_type()
            || inner != Some(element.shape().unwrap_or_default())
        {
            return Err(Fault::unsupported(format_args!(
                "a '{vector}' is not made of '{element}'"
            )));
        }
        let along: Vec<Option<usize>> =
            map.results().iter().map(|result| result.as_dim()).collect();
        let mut may_overrun = vec![false; indices.len()];
        for (dim, is_in_bounds) in along.iter().zip(in_bounds) {
            dim.iter().for_each(|&dim| may_overrun[dim] = !is_in_bounds.0);
        }
        let masks = [mask.map(|mask| c.slot(mask)), Masking::around(c).mask];
        Ok(Self { indices: c.indices(indices), along, may_overrun, masks, element, vector })
    }

    /// The elements of the window within `base`, in the vector's order.
    fn lanes(&self, m: &Machine, base: &Layout) -> Fallible<Vec<Lane>> {
        let start = m.indices(&self.indices)?;
        let shape = m.shape_of(self.vector);
        m.reserve(&shape)?;
        let shape = &shape[..self.along.len()];
        let mask_layout = self.mask_layout(shape);
        let (mut lanes, mut indices) = (Vec::new(), start.clone());
        for_each_point(shape, &mut |point| {
            let in_mask = mask_layout.unchecked_position(point) as usize;
            if !(is_on(m, self.masks[0], in_mask)? && is_on(m, self.masks[1], in_mask)?) {
                lanes.push(Lane::MaskedOff);
                return Ok(());
            }
            for (along, &step) in self.along.iter().zip(point) {
                along.iter().for_each(|&dim| indices[dim] = start[dim].saturating_add(step));
            }
            lanes.push(self.locate(base, &indices)?);
            Ok(())
        })?;
        // An op that touches nothing may start anywhere, but a lowering need not allow for that.
        let is_astray = |dim: usize| {
            start[dim] < 0 || (start[dim] >= base.sizes[dim] && !self.may_overrun[dim])
        };
        let overflows = |(along, &size): (&Option<usize>, _)| {
            along.is_some_and(|dim| start[dim].checked_add(size).is_none())
        };
        if (0..start.len()).any(is_astray) || self.along.iter().zip(shape).any(overflows) {
            m.note_stretched_rule();
        }
        Ok(lanes)
    }

    fn locate(&self, base: &Layout, indices: &[i64]) -> Fallible<Lane> {
        let mut stray = None;
        for (dim, (&index, &size)) in indices.iter().zip(&base.sizes).enumerate() {
            if index >= size && self.may_overrun[dim] {
                return Ok(Lane::Outside);
            }
            if !(0..size).contains(&index) {
                stray = Some(dim);
            }
        }
        match stray {
            Some(dim) => {
                Err(out_of_bounds(dim, indices[dim], base.sizes[dim]).wanting(indices[dim], 0))
            }
            None => Ok(Lane::At(base.unchecked_position(indices))),
        }
    }

    /// For each element of the window, its lane of the mask. A mask has its dimensions in the order
    /// of the base's, and lacks those that repeat.
    fn mask_layout(&self, shape: &[i64]) -> Layout {
        let mut strides: Shape = smallvec![0; shape.len()];
        let mut stride = 1;
        for base_dim in (0..self.indices.len()).rev() {
            if let Some(dim) = self.along.iter().position(|&along| along == Some(base_dim)) {
                strides[dim] = stride;
                stride *= shape[dim];
            }
        }
        Layout { offset: 0, sizes: Shape::from_slice(shape), strides }
    }
}

#[attach]
impl Evaluate for vector::TransferRead {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (map, in_bounds) = (self.permutation_map(c), self.in_bounds(c));
        let window = Window::new(
            c,
            [self.base(c), self.vector(c)],
            self.indices(c),
            map,
            &in_bounds,
            self.mask(c),
        )?;
        let (base, padding, passthru) =
            (c.slot(self.base(c)), c.slot(self.padding(c)), Masking::around(c).passthru);
        c.compute(move |m| {
            let base = m.source(base)?;
            let lanes = window.lanes(m, &base.layout())?;
            let width = m.element(window.element).lane_count();
            let mut elements = Vec::with_capacity(lanes.len() * width);
            for lane in lanes {
                match (lane, passthru) {
                    (Lane::At(position), _) => {
                        elements.extend_from_slice(m.read(&base, position)?.lanes())
                    }
                    (Lane::MaskedOff, Some(passthru)) => {
                        elements
                            .extend_from_slice(&m.get(passthru).lanes()[elements.len()..][..width]);
                    }
                    _ => {
                        elements.extend(m.get(padding).lanes().iter().cycle().take(width).cloned())
                    }
                }
            }
            Ok(Array::new(&m.shape_of(window.vector), elements))
        })
    }
}

#[attach]
impl Evaluate for vector::TransferWrite {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (map, in_bounds, value) =
            (self.permutation_map(c), self.in_bounds(c), self.value_to_store(c));
        let window =
            Window::new(c, [self.base(c), value], self.indices(c), map, &in_bounds, self.mask(c))?;
        let (base, value, results) = (c.operand(self.base(c)), c.slot(value), c.results());
        Code::new(move |m| {
            let (value, mut base) = (m.array(value)?.clone(), m.destination(base)?);
            let element = m.element(window.element);
            let parts = value.elements().chunks(element.lane_count());
            for (lane, part) in window.lanes(m, &base.layout())?.into_iter().zip(parts) {
                if let Lane::At(position) = lane {
                    m.write(&mut base, position, element.assemble(part.iter().cloned()))?;
                }
            }
            results.iter().zip(base.into_tensor()).for_each(|(&slot, tensor)| m.set(slot, tensor));
            Ok(())
        })
    }
}
