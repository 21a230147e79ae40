//! The parameters of the Python function for a transform op, from the op's declaration.

use std::sync::LazyLock;

use transform_runtime::SizeFields;
use transform_runtime::ir::def::{Arity, OpDef};
use transform_runtime::prelude::*;

/// The signature of each transform op that is linked in, sorted by name.
pub(crate) static SIGNATURES: LazyLock<Vec<Signature>> =
    LazyLock::new(|| TransformOpDef::all().map(Signature::new).collect());

/// Python's keywords, and the names that the generated code needs for itself.
const RESERVED: &str = "False None True and as assert async await break class continue def del elif \
    else except finally for from global if import in is lambda nonlocal not or pass raise return try \
    while with yield bool float int list str tuple self module num_results result_types";

pub(crate) struct Signature {
    pub transform: &'static TransformOpDef,
    pub def: &'static OpDef,
    /// Those that may be given by position come first.
    pub parameters: Vec<Parameter>,
}

pub(crate) struct Parameter {
    /// As Python spells it.
    pub name: String,
    pub docs: &'static str,
    pub field: Field,
    pub is_required: bool,
    pub is_positional: bool,
}

/// What a parameter stands for. An index is into the op's table.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Operand(usize),
    Attribute(usize),
    Sizes(SizeFields),
    Region(usize),
}

/// `name` as something that Python code can write.
pub(crate) fn identifier(name: &str) -> String {
    let mut spelling = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if !spelling.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        spelling.insert(0, '_');
    }
    if RESERVED.split_whitespace().any(|reserved| reserved == spelling) {
        spelling.push('_');
    }
    spelling
}

impl Signature {
    fn new(transform: &'static TransformOpDef) -> Self {
        let def = transform.name().def();
        let lists = transform.size_lists();
        let mut parameters = Vec::new();
        let mut add = |name, docs, field, is_required| {
            let name = identifier(name);
            parameters.push(Parameter { name, docs, field, is_required, is_positional: false });
        };
        for (index, operand) in def.operands.iter().enumerate() {
            if let Some(&list) = lists.iter().find(|list| list.operands == index) {
                add(list.name, operand.docs, Field::Sizes(list), false);
            } else if lists.iter().all(|list| list.packed != Some(index)) {
                let is_required = operand.arity == Arity::Single;
                add(operand.name, operand.docs, Field::Operand(index), is_required);
            }
        }
        for (index, attribute) in def.attributes.iter().enumerate() {
            if lists.iter().all(|list| list.constants != index && list.scalable != Some(index)) {
                let is_required = !attribute.optional && attribute.default_value().is_none();
                add(attribute.name, attribute.docs, Field::Attribute(index), is_required);
            }
        }
        for (index, region) in def.regions.iter().enumerate() {
            add(region.name, region.docs, Field::Region(index), false);
        }
        choose_positional(&mut parameters);
        Self { transform, def, parameters }
    }

    /// Whether a call runs the op. One of another role is only described, for a region of a step.
    pub fn is_step(&self) -> bool {
        self.transform.role() == OpRole::Step
    }

    /// Whether a call may have no handle by which to tell its module.
    pub fn takes_module(&self) -> bool {
        self.is_step() && self.def.operands.iter().all(|operand| operand.arity != Arity::Single)
    }

    /// Whether the declaration leaves the number of results open.
    pub fn has_open_results(&self) -> bool {
        self.def.results.iter().any(|result| result.arity != Arity::Single)
    }
}

/// The first operand may be given by position. So may all that is required, unless that operand is not.
fn choose_positional(parameters: &mut [Parameter]) {
    match parameters {
        [first @ Parameter { field: Field::Operand(_), is_required: false, .. }, ..] => {
            first.is_positional = true
        }
        _ => parameters.iter_mut().for_each(|each| each.is_positional = each.is_required),
    }
    parameters.sort_by_key(|parameter| !parameter.is_positional);
}
