//! What the reference says of a type, an attribute or an interface.

use transform_ir::def::{InterfaceDef, ParamDef, Sort};
use transform_ir::{DialectBody, DialectDef, OpName};

use super::docs::{self, code_block, listing};
use super::entry::{Row, attribute_row, syntax, table};
use super::samples;
use crate::HandleKind;

pub(super) fn sections(sort: Sort, def: &'static DialectDef) -> Vec<String> {
    let values = samples::values_of(sort, def);
    let shortest = values.iter().map(ToString::to_string).min_by_key(String::len);
    let example = shortest.filter(|_| docs::examples(def.docs()).is_empty());
    let mut sections: Vec<String> = example.iter().map(|text| code_block("mlir", text)).collect();
    let kind = values.first().and_then(|value| HandleKind::of(value.as_type()?));
    sections.extend(kind.map(|kind| match kind {
        HandleKind::Op => "The type of a handle to ops.\n".to_owned(),
        HandleKind::Value => "The type of a handle to values.\n".to_owned(),
        HandleKind::Param => "The type of a param.\n".to_owned(),
    }));
    match def.body() {
        DialectBody::Params(params) => {
            if !params.format_text.is_empty() {
                sections
                    .push(syntax(&format!("{}{}", sort.sigil(), def.name()), params.format_text));
            }
            sections.extend(
                params.alias.map(|alias| format!("It is printed as the alias `{alias}`.\n")),
            );
            sections.push(table(params.params.iter().map(parameter_row).collect()));
        }
        DialectBody::Enum(cases) => {
            let subject = if cases.separator.is_some() { "Any of" } else { "One of" };
            sections.push(listing(subject, cases.cases.iter().map(|case| case.0)));
        }
        DialectBody::Written(..) => {}
    }
    sections
}

fn parameter_row(param: &ParamDef) -> Row {
    let [name, role, mut holds, description] = attribute_row(&param.field);
    if let Some(constraint) = param.constraint {
        holds += &format!(": {}", constraint.description);
    }
    [name, role.replacen("attribute", "parameter", 1), holds, description]
}

pub(super) fn interface(def: &InterfaceDef) -> Vec<String> {
    let ops = OpName::registered().filter(|&op| def.is_implemented_by(op));
    vec![format!("An interface of `{}`.\n", def.module_path()), listing("Ops", ops)]
}
