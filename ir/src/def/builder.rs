//! Creates a declared op field by field.

use smallvec::SmallVec;

use super::inference::{self, FieldTypes};
use super::segments::Side;
use super::{OpName, Slot};
use crate::{Attr, Block, Op, OpState, Rewriter, Type, Value};

/// Collects the fields of a declared op, then fills in the segment sizes, the empty regions and the
/// result types that follow from them. The generated constructors are built on it.
#[must_use = "nothing is created until `create` is called"]
pub struct OpBuilder {
    name: OpName,
    operands: SmallVec<[Value; 4]>,
    operand_lengths: SmallVec<[usize; 8]>,
    attributes: Vec<(crate::Name, Attr)>,
    successors: SmallVec<[Block; 2]>,
    types: FieldTypes,
    given_results: SmallVec<[usize; 4]>,
    extra_regions: usize,
}

impl OpBuilder {
    /// Starts an op called `name`.
    pub fn new(name: OpName) -> Self {
        OpBuilder {
            name,
            operands: SmallVec::new(),
            operand_lengths: SmallVec::from_elem(0, name.def().operands.len()),
            attributes: Vec::new(),
            successors: SmallVec::new(),
            types: FieldTypes::new(name.def()),
            given_results: SmallVec::new(),
            extra_regions: 0,
        }
    }

    /// Sets the operand field at `index`.
    pub fn operands(&mut self, index: usize, values: &[Value]) {
        let start: usize = self.operand_lengths[..index].iter().sum();
        self.operands.drain(start..start + self.operand_lengths[index]);
        self.operands.insert_from_slice(start, values);
        self.operand_lengths[index] = values.len();
    }

    /// Sets the types of the result field at `index`.
    pub fn results(&mut self, index: usize, types: &[Type]) {
        self.types.set(Slot::Result(index), types.iter().copied());
        if !self.given_results.contains(&index) {
            self.given_results.push(index);
        }
    }

    /// Sets the attribute that is declared at `index`, or leaves it out.
    pub fn attribute(&mut self, index: usize, value: Option<Attr>) {
        let (name, _) = self.name.def().resolved().attributes[index];
        self.attributes.retain(|entry| entry.0 != name);
        self.attributes.extend(value.map(|value| (name, value)));
    }

    /// Appends successors.
    pub fn successors(&mut self, blocks: &[Block]) {
        self.successors.extend_from_slice(blocks);
    }

    /// Sets how many regions the variadic region field has.
    pub fn variadic_regions(&mut self, count: usize) {
        self.extra_regions = count;
    }

    /// Creates the op at the rewriter's insertion point and location.
    ///
    /// # Panics
    /// If the result types cannot be inferred from the operands.
    pub fn create(self, rw: &mut Rewriter) -> Op {
        let name = self.name;
        match self.into_state(rw) {
            Ok(state) => rw.create(state),
            Err(reason) => panic!("cannot create '{name}': {reason}"),
        }
    }

    /// The complete description of the op, or why its result types cannot be inferred.
    pub fn into_state(mut self, rw: &mut Rewriter) -> Result<OpState, String> {
        let def = self.name.def();
        let mut state = OpState::new(self.name, rw.location()).successors(&self.successors);
        state.attributes = self.attributes;
        state.operands = self.operands;
        Side::Operands.record(def, &mut state, self.operand_lengths.iter().copied());
        let regions = def.regions.iter().filter(|region| !region.arity.is_variadic()).count()
            + self.extra_regions;
        state.regions.extend((0..regions).map(|_| rw.create_region()));

        if self.given_results.len() < def.results.len() {
            if def.hooks.infer_types.is_some() {
                inference::run_hook(def, rw, &mut state)?;
                return Ok(state);
            }
            let mut operands = state.operands.iter();
            for (index, &length) in self.operand_lengths.iter().enumerate() {
                self.types.set(
                    Slot::Operand(index),
                    operands.by_ref().take(length).map(|value| value.ty(rw)),
                );
            }
            let given =
                |slot| !matches!(slot, Slot::Result(index) if !self.given_results.contains(&index));
            for step in inference::plan(def, given) {
                self.types.infer(step, None, &state)?;
            }
        }
        self.types.add_results(&mut state);
        Ok(state)
    }
}
