//! What the reference says of one op.

use transform_ir::def::{Arity, AttrDef, Bounds, InterfaceDef, ValueDef};
use transform_ir::{OpName, PatternDef, Rewriter};

use super::docs::{self, cell, code_block, listing};
use super::samples;
use crate::{OpRole, PayloadEffect, TransformOpDef};

pub(super) fn sections(name: OpName) -> Vec<String> {
    let (def, transform) = (name.def(), TransformOpDef::of(name));
    let mut sections = Vec::new();
    if docs::examples(def.docs).is_empty() {
        sections.extend(generated_example(name));
    }
    sections.extend(transform.map(effects));
    sections.push(match (def.format_text, name.has_custom_syntax()) {
        ("", true) => "The syntax is hand-written.\n".into(),
        ("", false) => "It is written in generic form.\n".into(),
        (format, _) => syntax(name.as_str(), format),
    });

    let operand_role = |field: &ValueDef| match transform {
        Some(transform) if transform.consumed_fields().contains(&field.name) => "operand, consumed",
        Some(transform) if transform.payload() == PayloadEffect::Derived => {
            "operand, read or consumed"
        }
        Some(_) => "operand, read",
        None => "operand",
    };
    let operands = def.operands.iter().map(|field| value_row(field, operand_role(field)));
    let regions = def.regions.iter().map(|field| {
        let role = format!("region{}", arity(field.arity));
        [field.name.into(), role, String::new(), field.docs.into()]
    });
    let successors = def.successors.iter().map(|field| {
        let role = format!("successor{}", arity(field.arity));
        [field.name.into(), role, String::new(), field.docs.into()]
    });
    let results = def.results.iter().map(|field| value_row(field, "result"));
    sections.push(table(
        operands
            .chain(def.attributes.iter().map(attribute_row))
            .chain(regions)
            .chain(successors)
            .chain(results)
            .collect(),
    ));
    let interfaces = InterfaceDef::all().filter(|interface| interface.is_implemented_by(name));
    sections.push(listing("Interfaces", interfaces.map(InterfaceDef::name)));
    sections
        .push(listing("Canonicalizations", PatternDef::canonicalizing(name).map(PatternDef::name)));
    sections
}

pub(super) fn syntax(name: &str, format: &str) -> String {
    let format: Vec<&str> = format.split_whitespace().collect();
    format!("Syntax:\n\n{}", code_block("text", &format!("{name} {}", format.join(" "))))
}

/// The shortest instance that shows a value for each operand field.
fn generated_example(name: OpName) -> Option<String> {
    let mut rw = Rewriter::new();
    let samples = samples::generate(&mut rw, name);
    let texts = samples.iter().map(|sample| (sample.op.display(&rw).to_string(), sample.op));
    let wants_operands = !name.def().operands.is_empty();
    let (text, _) = texts
        .min_by_key(|(text, op)| (wants_operands && op.operands(&rw).is_empty(), text.len()))?;
    Some(code_block("mlir", &text))
}

fn effects(def: &TransformOpDef) -> String {
    let place = if def.is_upstream_only() { "**Needs `--fallback-opt`.**" } else { "**Native.**" };
    let effect = match (def.role(), def.payload()) {
        (OpRole::Descriptor, _) => {
            format!("Describes `{}` to the op around it.", def.described().unwrap_or_default())
        }
        (OpRole::Terminator, _) => "Ends a block.".into(),
        (_, PayloadEffect::Reads) => "Only reads the payload.".into(),
        (_, PayloadEffect::Modifies) => "Modifies the payload.".into(),
        (_, PayloadEffect::Derived) => {
            "Its effects depend on its attributes, or on what it holds or calls.".into()
        }
    };
    format!("{place} {effect}\n")
}

/// Name, role, what it holds, and description.
pub(super) type Row = [String; 4];

fn arity(arity: Arity) -> &'static str {
    match arity {
        Arity::Single => "",
        Arity::Optional => ", optional",
        Arity::Variadic => ", any number",
    }
}

fn value_row(field: &ValueDef, role: &str) -> Row {
    let holds = field.constraint.summarize();
    [field.name.into(), format!("{role}{}", arity(field.arity)), holds, field.docs.into()]
}

pub(super) fn attribute_row(field: &AttrDef) -> Row {
    let role = match field.default_value() {
        Some(default) => format!("attribute, default `{default}`"),
        None if field.optional => "attribute, optional".into(),
        None => "attribute".into(),
    };
    let mut kind = (field.codec.describe)();
    if field.range.min >= 0 {
        kind = kind.replace(" whose value is non-negative", "");
    }
    let holds = kind + &bounds("", field.range) + &bounds("length ", field.length);
    [field.name.into(), role, holds, field.docs.into()]
}

fn bounds(subject: &str, Bounds { min, max }: Bounds) -> String {
    match (min, max) {
        (i64::MIN, i64::MAX) => String::new(),
        (_, i64::MAX) => format!(", {subject}at least {min}"),
        (i64::MIN, _) => format!(", {subject}at most {max}"),
        _ if min == max => format!(", {subject}{min}"),
        _ => format!(", {subject}from {min} to {max}"),
    }
}

pub(super) fn table(rows: Vec<Row>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let columns = if rows.iter().all(|[.., description]| description.is_empty()) { 3 } else { 4 };
    let line = |cells: &[String]| format!("| {} |\n", cells[..columns].join(" | "));
    let head = line(&["Field", "Role", "Holds", "Description"].map(str::to_owned));
    let body = rows.into_iter().map(|[name, role, holds, description]| {
        line(&[format!("`{name}`"), role, holds, description].map(|text| cell(&text)))
    });
    format!("{head}|{}\n{}", "---|".repeat(columns), body.collect::<String>())
}
