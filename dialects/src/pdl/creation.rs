//! Working out the op that a `pdl.operation` in a rewrite stands for.

use transform_ir::def::{OpBuilder, ValueDef};
use transform_ir::prelude::*;

use super::Entity;
use super::matcher::{OPERAND_SIZES, RESULT_SIZES, segment_ranges};

/// What a pattern says of a new op.
pub(super) struct Recipe {
    pub name: OpName,
    pub operands: Vec<Entity>,
    pub attributes: Vec<(Name, Attr)>,
    /// Its result types, if they are listed and all are bound.
    pub types: Option<Vec<Entity>>,
    /// Those of the op that it is going to replace.
    pub replaced_types: Option<Vec<Type>>,
}

impl Recipe {
    /// The result types are those listed, else those that the op infers, else those of the op that it
    /// replaces.
    pub fn into_state(self, rw: &mut Rewriter) -> Result<OpState, String> {
        let def = self.name.def();
        let mut state = OpState::new(self.name, rw.location())
            .operands(self.operands.iter().flat_map(Entity::values));
        state.attributes = self.attributes;
        let lengths = self.operands.iter().map(|group| group.values().len());
        record_sizes(&mut state, OPERAND_SIZES, def.operands, lengths);
        if let Some(types) = &self.types {
            let lengths = types.iter().map(|group| group.types().len());
            record_sizes(&mut state, RESULT_SIZES, def.results, lengths);
            return Ok(state.results(types.iter().flat_map(Entity::types)));
        }
        let inferred = if def.results.is_empty() { Vec::new() } else { infer(rw, &state)? };
        let types = self.replaced_types.filter(|_| inferred.is_empty()).unwrap_or(inferred);
        Ok(state.results(types))
    }
}

/// Gives an op that needs them its segment sizes, if the pattern lists one entry for each field.
fn record_sizes(
    state: &mut OpState,
    name: &str,
    fields: &[ValueDef],
    lengths: impl ExactSizeIterator<Item = usize>,
) {
    let is_missing = state.name.is_inherent(name) && state.get_attr(name).is_none();
    if is_missing && lengths.len() == fields.len() {
        let lengths: Vec<i32> = lengths.map(|length| length as i32).collect();
        state.set_attr(name, Attr::i32_array(&lengths));
    }
}

/// The result types that follow from the op's declaration, or none.
fn infer(rw: &mut Rewriter, state: &OpState) -> Result<Vec<Type>, String> {
    let def = state.name.def();
    let mut builder = OpBuilder::new(state.name);
    let wrong_count = || format!("{} operands do not fit it", state.operands.len());
    for (index, range) in operand_ranges(state).ok_or_else(wrong_count)?.into_iter().enumerate() {
        builder.operands(index, state.operands.get(range).ok_or_else(wrong_count)?);
    }
    for (index, attribute) in def.attributes.iter().enumerate() {
        builder.attribute(index, state.get_attr(attribute.name));
    }
    Ok(builder.into_state(rw)?.result_types.to_vec())
}

/// Where each operand field lies. Without segment sizes, those of no fixed length share what is left.
fn operand_ranges(state: &OpState) -> Option<Vec<std::ops::Range<usize>>> {
    let fields = state.name.def().operands;
    let sizes = state.get_attr(OPERAND_SIZES).or_else(|| {
        let open = fields.iter().filter(|field| !field.arity.is_single()).count();
        let spare = state.operands.len().checked_sub(fields.len() - open)?;
        let each = spare.checked_div(open).unwrap_or_default() as i32;
        let lengths = fields.iter().map(|field| if field.arity.is_single() { 1 } else { each });
        Some(Attr::i32_array(&lengths.collect::<Vec<_>>()))
    });
    segment_ranges(sizes).filter(|ranges| ranges.len() == fields.len())
}
