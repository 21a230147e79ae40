//! Turns what a format has read into an op's state.

use super::Parsed;
use crate::def::format::Group;
use crate::def::segments::Side;
use crate::def::{Slot, inference};
use crate::{OpParser, OpState, Operand, ParseResult, Type};

impl Parsed {
    pub(super) fn finish(&mut self, p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (def, plan) = (self.def, &self.def.resolved().format);
        self.finish_regions_and_successors(p, state);
        self.divide_among_fields(p, state)?;
        for &step in &plan.inferences {
            let count = match step.target {
                Slot::Operand(index) => Some(self.operands(Group::Field(index)).len()),
                _ => None,
            };
            self.types.infer(step, count, state).map_err(|reason| p.op_error(reason))?;
        }
        self.resolve_operands(p, state)?;
        if plan.infers_results {
            return inference::run_hook(def, p.rewriter(), state)
                .map_err(|reason| p.op_error(reason));
        }
        match &self.all_types[Side::Results as usize] {
            Some(types) => state.result_types.extend_from_slice(types),
            None => self.types.add_results(state),
        }
        Ok(())
    }

    fn finish_regions_and_successors(&mut self, p: &mut OpParser, state: &mut OpState) {
        if !self.def.regions.is_empty() {
            let fixed = self.def.regions.iter().filter(|field| !field.arity.is_variadic()).count();
            for index in 0..fixed {
                if self.regions.iter().all(|entry| entry.0 != index) {
                    self.regions.push((index, p.rewriter().create_region()));
                }
            }
            self.regions.sort_by_key(|entry| entry.0);
            state.regions.extend(self.regions.iter().map(|entry| entry.1));
        }
        if !self.successors.is_empty() {
            self.successors.sort_by_key(|entry| entry.0);
            state.successors.extend(self.successors.iter().map(|entry| entry.1));
        }
    }

    /// Shares out what `operands`, `type(operands)` and `type(results)` have read.
    fn divide_among_fields(&mut self, p: &mut OpParser, state: &OpState) -> ParseResult {
        let def = self.def;
        if def.resolved().format.has_all_operands {
            for (index, span) in self.operand_spans.iter_mut().enumerate() {
                let range =
                    Side::Operands.range_among(def, &state.attributes, self.operands.len(), index);
                *span = (range.start as u32, range.end as u32);
            }
        }
        if let Some(types) = &self.all_types[Side::Operands as usize] {
            check_count(p, self.operands.len(), types.len())?;
            let mut types = types.iter().copied();
            for (index, &(start, end)) in self.operand_spans.iter().enumerate() {
                self.types.set(Slot::Operand(index), types.by_ref().take((end - start) as usize));
            }
        }
        if let Some(types) = &self.all_types[Side::Results as usize] {
            for index in 0..def.results.len() {
                let range = Side::Results.range_among(def, &state.attributes, types.len(), index);
                self.types.set(Slot::Result(index), types[range].iter().copied());
            }
        }
        Ok(())
    }

    fn resolve_operands(&self, p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mut resolve = |p: &mut OpParser, operands: &[Operand], types: &[Type]| {
            check_count(p, operands.len(), types.len())?;
            operands.iter().zip(types).try_for_each(|(&operand, &ty)| {
                p.resolve(operand, ty).map(|value| state.operands.push(value))
            })
        };
        let has_all_operands = self.def.resolved().format.has_all_operands;
        if has_all_operands && let Some(types) = &self.all_types[Side::Operands as usize] {
            return resolve(p, &self.operands, types);
        }
        let fields = 0..self.def.operands.len();
        for index in fields.clone() {
            resolve(p, self.operands(Group::Field(index)), self.types.get(Slot::Operand(index)))?;
        }
        if has_all_operands {
            return check_count(p, self.operands.len(), state.operands.len());
        }
        Side::Operands.record(
            self.def,
            state,
            fields.map(|index| self.operands(Group::Field(index)).len()),
        );
        Ok(())
    }
}

#[inline]
fn check_count(p: &mut OpParser, operands: usize, types: usize) -> ParseResult {
    match operands == types {
        true => Ok(()),
        false => Err(p.op_error(format!(
            "number of operands and types do not match: got {operands} operands and {types} types"
        ))),
    }
}
