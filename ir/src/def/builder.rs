//! Creates a declared op field by field.

use smallvec::SmallVec;

use super::inference::{self, FieldTypes};
use super::segments::Side;
use super::{FromOp, OpFoldResult, OpName, Slot, mixed, segments};
use crate::{Attr, Block, InsertPoint, Ir, Op, OpState, Rewriter, Type, Value};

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
        if start == self.operands.len() {
            values.iter().for_each(|&value| self.operands.push(value));
        } else {
            self.operands.drain(start..start + self.operand_lengths[index]);
            self.operands.insert_from_slice(start, values);
        }
        self.operand_lengths[index] = values.len();
    }

    /// Sets the `#[mixed]` field whose operands are declared at `index`.
    pub fn mixed(&mut self, index: usize, list: &[OpFoldResult]) {
        let (constants, values) = mixed::parts(list);
        self.operands(index, &values);
        self.attribute(self.name.constants_index(index), Some(constants));
    }

    /// Sets the operand field at `index`, which is a list of lists, and the attribute of their lengths.
    pub fn operand_lists(&mut self, index: usize, lists: &[&[Value]]) {
        self.operands(index, &lists.concat());
        if let Some(attribute) = self.name.def().operands[index].segments {
            let lengths = segments::sizes_attr(lists.iter().map(|list| list.len()));
            self.attribute(attribute, Some(lengths));
        }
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
    #[inline]
    pub fn create(mut self, rw: &mut Rewriter) -> Op {
        self.create_in_place(rw)
    }

    fn create_in_place(&mut self, rw: &mut Rewriter) -> Op {
        let mut state = OpState::new(self.name, rw.location());
        match self.complete(rw, &mut state) {
            Ok(()) => rw.create_from(&state),
            Err(reason) => panic!("cannot create '{}': {reason}", self.name),
        }
    }

    /// The complete description of the op, or why its result types cannot be inferred.
    pub fn into_state(mut self, rw: &mut Rewriter) -> Result<OpState, String> {
        let mut state = OpState::new(self.name, rw.location());
        self.complete(rw, &mut state)?;
        Ok(state)
    }

    /// Moves the fields into the empty `state`, and adds what follows from them.
    fn complete(&mut self, rw: &mut Rewriter, state: &mut OpState) -> Result<(), String> {
        let def = self.name.def();
        self.give_results_like_operands(rw);
        self.successors.iter().for_each(|&block| state.successors.push(block));
        std::mem::swap(&mut state.attributes, &mut self.attributes);
        std::mem::swap(&mut state.operands, &mut self.operands);
        Side::Operands.record(def, state, self.operand_lengths.iter().copied());
        let single_regions =
            def.regions.iter().filter(|region| !region.arity.is_variadic()).count();
        for _ in 0..single_regions + self.extra_regions {
            state.regions.push(rw.create_region());
        }
        if self.given_results.len() < def.results.len() {
            if def.hooks.infer_types.is_some() {
                return inference::run_hook(def, rw, state);
            }
            self.infer_results(rw, state)?;
        }
        self.types.add_results(state);
        Ok(())
    }

    fn infer_results(&mut self, ir: &Ir, state: &OpState) -> Result<(), String> {
        let def = self.name.def();
        let mut operands = state.operands.iter();
        for (index, &length) in self.operand_lengths.iter().enumerate() {
            let types = operands.by_ref().take(length).map(|value| value.ty(ir));
            self.types.set(Slot::Operand(index), types);
        }
        let given =
            |slot| !matches!(slot, Slot::Result(index) if !self.given_results.contains(&index));
        let plan = || inference::plan(def, given);
        let steps = match self.given_results.is_empty() {
            true => def.resolved().results_from_operands.get_or_init(plan),
            false => &plan(),
        };
        steps.iter().try_for_each(|&step| self.types.infer(step, None, state))
    }

    /// Gives each result field that is `like` an operand field those of its types that it accepts.
    fn give_results_like_operands(&mut self, ir: &Ir) {
        for (index, field) in self.name.def().results.iter().enumerate() {
            let Some(source) = field.like.filter(|_| !self.given_results.contains(&index)) else {
                continue;
            };
            let start: usize = self.operand_lengths[..source].iter().sum();
            let types = self.operands[start..][..self.operand_lengths[source]].iter();
            let types =
                types.map(|value| value.ty(ir)).filter(|&ty| (field.constraint.accepts)(ty));
            self.types.set(Slot::Result(index), types);
            self.given_results.push(index);
        }
    }
}

/// Calls the function that a region's `arguments` option names.
pub fn region_arguments<T: FromOp>(ir: &Ir, op: Op, types: fn(T, &Ir) -> Vec<Type>) -> Vec<Type> {
    types(T::from_op(ir, op), ir)
}

#[doc(hidden)]
impl OpName {
    /// Gives the region of `op` at `index` its entry block, and runs `body` with the insertion point there.
    pub fn fill_region(
        self,
        rw: &mut Rewriter,
        op: Op,
        index: usize,
        body: impl FnOnce(&mut Rewriter, &[Value]),
    ) {
        let (block, arguments) = self.add_entry_block(rw, op, index);
        rw.at(InsertPoint::End(block), |rw| body(rw, &arguments));
    }

    /// Like [`fill_region`](Self::fill_region), and ends the block with the op's terminator, whose
    /// operands `body` returns.
    pub fn fill_region_and_yield(
        self,
        rw: &mut Rewriter,
        op: Op,
        index: usize,
        body: impl FnOnce(&mut Rewriter, &[Value]) -> Vec<Value>,
    ) {
        let (block, arguments) = self.add_entry_block(rw, op, index);
        let yielded = rw.at(InsertPoint::End(block), |rw| body(rw, &arguments));
        self.add_terminator(rw, block, &yielded);
    }

    fn add_entry_block(self, rw: &mut Rewriter, op: Op, index: usize) -> (Block, Vec<Value>) {
        let (field, region) = (&self.0.regions[index], op.region(rw, index));
        assert!(region.is_empty(rw), "the region '{}' of '{self}' is filled already", field.name);
        let types = field.arguments.map(|types| types(rw, op)).unwrap_or_default();
        let block = rw.append_block(region, &types);
        (block, block.arguments(rw).to_vec())
    }

    fn add_terminator(self, rw: &mut Rewriter, block: Block, operands: &[Value]) {
        let terminator = self.0.terminator.expect("the op declares its terminator");
        let state = OpState::new(terminator, rw.location()).operands(operands);
        rw.at(InsertPoint::End(block), |rw| rw.create(state));
    }
}
