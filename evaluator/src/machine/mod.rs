//! The state of a run: registers, buffers and what is left of its limits.

mod calls;
mod heap;
mod limits;
mod memref;
mod output;
mod storage;

use std::cell::Cell;
use std::sync::Arc;

use smallvec::SmallVec;
use transform_ir::evaluation::EvaluationOptions;
use transform_ir::{Location, Type};

pub use self::heap::Lifetime;
pub(crate) use self::heap::{BufferId, Heap};
pub(crate) use self::limits::Footprint;
use self::limits::Meter;
pub use self::memref::MemRef;
pub(crate) use self::memref::{layout_of, tight_layout};
pub(crate) use self::output::{Output, Transcript};
pub use self::storage::Storage;
use crate::compile::{IndexOperand, Movable, Slot};
use crate::element::vector_shape;
use crate::{Array, Datum, Element, Fallible, Fault, Layout, Program, Shape};

/// What the [`Code`](crate::Code) of an op runs on.
pub struct Machine<'a> {
    pub(crate) program: &'a Program,
    /// The values of the function that is running.
    registers: Vec<Datum>,
    call_depth: usize,
    pub(crate) heap: Heap,
    /// The buffer of each global that has been used.
    pub(crate) globals: Vec<Option<Arc<MemRef>>>,
    meter: Meter<'a>,
    vscale: i64,
    /// Whether parallel loops take their iterations from the last to the first.
    pub(crate) runs_backwards: bool,
    pub(crate) output: Output<'a>,
    /// For each block of the program, whether it has run.
    pub(crate) visited: Vec<bool>,
    /// What the iterations of the open `scf.forall` loops have given to their results so far.
    pub(crate) contributions: Vec<Contribution>,
    has_close_call: Cell<bool>,
    has_stretched_rules: Cell<bool>,
    /// The first size that was too great for a mask which is meant to cover a whole dimension.
    pub(crate) outgrown_mask: Option<Fault>,
}

/// A part of a tensor that one iteration of a parallel loop has computed.
pub(crate) struct Contribution {
    pub destination: Slot,
    pub part: Layout,
    pub elements: Arc<Array>,
    pub location: Location,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(
        program: &'a Program,
        options: &'a EvaluationOptions,
        vscale: u32,
        max_steps: u64,
        output: Output<'a>,
    ) -> Self {
        Self {
            program,
            registers: Vec::new(),
            call_depth: 0,
            heap: Heap::default(),
            globals: vec![None; program.globals.len()],
            meter: Meter::new(options, max_steps),
            vscale: vscale.max(1).into(),
            runs_backwards: false,
            output,
            visited: vec![false; program.block_count],
            contributions: Vec::new(),
            has_close_call: Cell::new(false),
            has_stretched_rules: Cell::new(false),
            outgrown_mask: None,
        }
    }
}

impl Machine<'_> {
    /// The value in `slot`.
    #[inline]
    pub fn get(&self, slot: Slot) -> &Datum {
        &self.registers[slot.index()]
    }

    /// Puts `value` in `slot`.
    #[inline]
    pub fn set(&mut self, slot: Slot, value: Datum) {
        self.registers[slot.index()].assign(value);
    }

    /// The value of `operand`. At its last use it leaves its slot, so that a tensor can then be
    /// updated in place.
    #[inline]
    pub fn take(&mut self, operand: Movable) -> Datum {
        let register = &mut self.registers[operand.slot.index()];
        if operand.is_last_use { std::mem::take(register) } else { register.clone() }
    }

    /// Moves the values of `from` to the slots `to`, all at once: a slot may be on both sides.
    #[inline]
    pub fn pass(&mut self, from: &[Movable], to: &[Slot]) {
        match (from, to) {
            ([], _) => {}
            (&[from], &[to]) => {
                let value = self.take(from);
                self.set(to, value);
            }
            _ => self.pass_many(from, to),
        }
    }

    fn pass_many(&mut self, from: &[Movable], to: &[Slot]) {
        let values: SmallVec<[Datum; 8]> = from.iter().map(|&from| self.take(from)).collect();
        for (&slot, value) in to.iter().zip(values) {
            self.set(slot, value);
        }
    }

    /// The `index` in `slot`, which has to be defined.
    #[inline(always)]
    pub fn index(&self, slot: Slot) -> Fallible<i64> {
        Ok(self.get(slot).bits("an index")? as i64)
    }

    /// A list of indices, which have to be defined.
    #[inline]
    pub fn indices(&self, list: &[IndexOperand]) -> Fallible<Shape> {
        let mut indices = Shape::new();
        for &operand in list {
            indices.push(match operand {
                IndexOperand::Constant(value) => value,
                IndexOperand::In(slot) => self.index(slot)?,
            });
        }
        Ok(indices)
    }

    /// The `i1` in `slot`, which has to be defined.
    #[inline(always)]
    pub fn condition(&self, slot: Slot) -> Fallible<bool> {
        Ok(self.get(slot).bits("a condition")? != 0)
    }

    /// The vector or tensor in `slot`.
    #[inline]
    pub fn array(&self, slot: Slot) -> Fallible<&Arc<Array>> {
        self.get(slot).array()
    }

    /// The memref in `slot`.
    #[inline]
    pub fn memref(&self, slot: Slot) -> Fallible<&Arc<MemRef>> {
        self.get(slot).memref()
    }

    /// The vector or tensor of `operand`, to change. It is copied if anything else still needs it.
    pub fn own(&mut self, operand: Movable) -> Fallible<Array> {
        let shared = match self.take(operand) {
            Datum::Array(array) => array,
            other => return Err(other.misused("a tensor or vector")),
        };
        self.charge(2)?;
        Arc::try_unwrap(shared).or_else(|shared| {
            self.reserve(shared.shape())?;
            Ok(Array::clone(&shared))
        })
    }

    /// The factor of scalable sizes in this run.
    pub fn vscale(&self) -> i64 {
        self.vscale
    }

    /// The shape of a vector type or of a static tensor type, in this run.
    pub fn shape_of(&self, ty: Type) -> Shape {
        vector_shape(ty, self.vscale)
    }

    /// Describes the element type `ty` in this run.
    pub fn element(&self, ty: Type) -> Element {
        Element::new(ty, self.vscale)
    }

    /// An array whose elements are all `element`.
    pub fn splat(&self, shape: &[i64], element: Datum) -> Fallible<Array> {
        Ok(Array::new(shape, vec![element; self.reserve(shape)?]))
    }

    /// A value of the scalar, complex or vector type `ty` whose scalars are all `scalar`.
    pub fn uniform(&self, ty: Type, scalar: Datum) -> Fallible<Datum> {
        match self.element(ty).lanes {
            Some(lanes) => Ok(self.splat(&lanes, scalar)?.into()),
            None => Ok(scalar),
        }
    }

    /// An array of what `element` gives for the indices of each of its elements.
    pub fn tabulate(
        &self,
        shape: &[i64],
        element: &mut dyn FnMut(&[i64]) -> Fallible<Datum>,
    ) -> Fallible<Array> {
        let mut elements = Vec::with_capacity(self.reserve(shape)?);
        crate::for_each_point(shape, &mut |point| {
            elements.push(element(point)?);
            Ok(())
        })?;
        Ok(Array::new(shape, elements))
    }

    /// A copy of `part`, which lies within `elements`.
    pub fn gather(&self, elements: &[Datum], part: &Layout) -> Fallible<Array> {
        self.reserve(&part.sizes)?;
        let elements = part.positions().map(|position| elements[position as usize].clone());
        Ok(Array::new(&part.sizes, elements.collect()))
    }

    /// Every `strides`-th element of `whole` from `offsets`, `sizes` of them. They have to be in
    /// bounds.
    pub fn slice(
        &self,
        whole: &Layout,
        offsets: &[i64],
        sizes: &[i64],
        strides: &[i64],
    ) -> Fallible<Layout> {
        crate::layout::expect_natural(sizes)?;
        match whole.check_slice(offsets, sizes, strides) {
            Ok(()) => {}
            // Tiling makes such slices for the threads that have no work.
            Err(_) if sizes.contains(&0) => self.note_stretched_rule(),
            Err(fault) => return Err(fault),
        }
        // Such a stride is never stepped by. MLIR defines it by an `affine.apply`, which makes it poison.
        if whole.strides.iter().zip(strides).any(|(own, &step)| own.checked_mul(step).is_none()) {
            self.note_stretched_rule();
        }
        Ok(whole.unchecked_slice(offsets, sizes, strides))
    }

    /// Records that rounding may have decided something that is not a float, such as a comparison.
    /// Another order of a sum could then change any result.
    pub fn note_close_call(&self) {
        self.has_close_call.set(true);
    }

    /// Records that the program did what MLIR leaves undefined, but its lowerings do harmlessly and
    /// its transforms rely on. The run goes on, and a transform need not keep its results.
    pub fn note_stretched_rule(&self) {
        self.has_stretched_rules.set(true);
    }

    pub(crate) fn has_close_call(&self) -> bool {
        self.has_close_call.get()
    }

    pub(crate) fn has_stretched_rules(&self) -> bool {
        self.has_stretched_rules.get()
    }
}
