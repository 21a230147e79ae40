//! What only a transform op has: its part in a script, and handles for operands and results.
//!
//! Its behaviour is in C++, so it is declared `upstream_only`: it runs in the user's own `mlir-opt`, under
//! `--fallback-opt`, until that is ported.

use super::Op;
use super::fields::{Field, Role};
use crate::importer::Importer;

/// The interfaces of descriptors, and our traits for them.
const DESCRIPTORS: [(&str, &str); 3] = [
    ("PatternDescriptorOpInterface", "Patterns"),
    ("ConversionPatternDescriptorOpInterface", "ConversionPatterns"),
    ("TypeConverterBuilderOpInterface", "TypeConverterBuilder"),
];

const FLAGS: [(&str, &str); 2] = [
    ("ReportTrackingListenerFailuresOpTrait", "reports_tracking"),
    ("PossibleTopLevelTransformOpTrait", "top_level"),
];

/// The traits that say that an op consumes its operands, or changes nothing.
const CONSUMING: &str = "FunctionalStyleTransformOpTrait";
const READING: [&str; 3] =
    ["NavigationTransformOpTrait", "ParamProducerTransformOpTrait", "MatchOpInterface"];

/// The traits that run an op for each target, and our traits for them.
const BEHAVIOURS: [(&str, &str); 4] = [
    ("TransformEachOpTrait", "ApplyToEach"),
    ("SingleOpMatcherOpTrait", "Match"),
    ("SingleValueMatcherOpTrait", "Match"),
    ("TransformOpInterface", "Apply"),
];

/// Each type of field: its name, the C++ interface of its types, and the classes that have that.
const HANDLES: [(&str, &str, &[&str]); 3] = [
    ("OpHandle", "TransformHandleTypeInterface", &["AnyOpType", "OperationType"]),
    ("ValueHandle", "TransformValueHandleTypeInterface", &["AnyValueType"]),
    ("Param", "TransformParamTypeInterface", &["ParamType"]),
];

/// Whether the trait `name` is accounted for here.
pub(super) fn is_role(name: &str) -> bool {
    let mut listed = DESCRIPTORS.iter().chain(&FLAGS).chain(&BEHAVIOURS).map(|entry| entry.0);
    name == CONSUMING || READING.contains(&name) || listed.any(|other| other == name)
}

impl<'a> Importer<'a> {
    /// The arguments that say which part the op plays.
    pub(super) fn transform_role(&mut self, op: &mut Op) -> Vec<String> {
        let find = |table: &[(&str, &'static str)]| {
            table.iter().find(|entry| op.has_trait(entry.0)).map(|entry| entry.1)
        };
        let (described, behaviour) = (find(&DESCRIPTORS), find(&BEHAVIOURS).unwrap_or("Apply"));
        let only_reads = READING.iter().any(|name| op.has_trait(name));
        let role = match described {
            Some(described) => {
                self.add_use(format!("transform_ops_std::{described}"));
                format!("describes = {described}")
            }
            None if op.has_trait("IsTerminator") => return Vec::new(),
            None if only_reads => "payload = reads".to_owned(),
            None => {
                if !op.has_trait(CONSUMING) {
                    op.gaps.note("check `#[reads]` and `payload` against getEffects");
                }
                "payload = modifies".to_owned()
            }
        };
        op.gaps.note(format!(
            "implement `{}`, and remove `upstream_only`",
            described.unwrap_or(behaviour)
        ));
        let flags =
            FLAGS.iter().filter(|entry| op.has_trait(entry.0)).map(|entry| entry.1.to_owned());
        [role, "upstream_only".to_owned()].into_iter().chain(flags).collect()
    }

    pub(super) fn handle(&mut self, op: &Op, field: &mut Field<'a>) {
        field.marker = match field.role {
            Role::Result => "produces",
            _ if op.has_trait(CONSUMING) => "consumes",
            _ => "reads",
        };
        let constraint = field.item_constraint();
        let predicate = self.predicate(constraint, false);
        let mut kinds = HANDLES.iter().filter(|(_, interface, classes)| {
            predicate.contains(interface) || classes.iter().any(|class| predicate.contains(class))
        });
        let (handle, interface) = match (kinds.next(), kinds.next()) {
            (Some(&(handle, interface, _)), None) => (handle, interface),
            _ => ("AnyHandle", ""),
        };
        field.set_item_type(handle);
        if constraint.name != interface && constraint.name != "AnyType" {
            field.options.push(format!("constraint = {}", self.type_constraint(constraint)));
        }
    }
}
