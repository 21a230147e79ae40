//! The operands, attributes, results, regions and successors of an op.

use super::Op;
use crate::constraints::quote_cpp;
use crate::cpp::{self, Expr, Kind, Scope, Term};
use crate::importer::Importer;
use crate::layout::{self, attribute};
use crate::names::{Names, unqualified};
use crate::records::{Argument, Record};

/// ODS's effects, with the option and the variant of `Effect` for each.
const EFFECTS: [(&str, &str, &str); 4] = [
    ("Read", "reads", "Read"),
    ("Write", "writes", "Write"),
    ("Free", "frees", "Free"),
    ("Allocate", "allocates", "Allocate"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Operand,
    Attribute,
    Result,
    Region,
    Successor,
}

pub(super) struct Field<'a> {
    pub role: Role,
    /// Its name in MLIR.
    pub name: String,
    pub ident: String,
    pub constraint: Record<'a>,
    pub marker: &'static str,
    pub options: Vec<String>,
    pub ty: String,
    docs: &'a str,
}

impl<'a> Field<'a> {
    pub fn code(&self) -> String {
        layout::field(self.docs, &attribute(self.marker, &self.options), &self.ident, &self.ty)
    }

    pub fn is_single(&self) -> bool {
        self.constraint.def("baseType").is_none()
            || !self.is_list() && !self.constraint.is_a("Optional")
    }

    fn is_list(&self) -> bool {
        ["Variadic", "VariadicRegion", "VariadicSuccessor"]
            .iter()
            .any(|it| self.constraint.is_a(it))
    }

    /// The constraint on each of its values.
    pub fn item_constraint(&self) -> Record<'a> {
        self.constraint.def("baseType").filter(|_| !self.is_single()).unwrap_or(self.constraint)
    }

    /// The field's type, given that of one item.
    pub fn set_item_type(&mut self, item: &str) {
        self.ty = if self.constraint.is_a("VariadicOfVariadic") {
            format!("Vec<Vec<{item}>>")
        } else if self.is_list() {
            format!("Vec<{item}>")
        } else if self.constraint.is_a("Optional") {
            format!("Option<{item}>")
        } else {
            item.to_owned()
        };
    }
}

/// The variant of `Effect` for a `MemoryEffect`, and the option of a field.
pub(super) fn effect(record: Record) -> Option<(&'static str, &'static str)> {
    let name = unqualified(record.text("effect"));
    EFFECTS.iter().find(|entry| entry.0 == name).map(|&(_, option, variant)| (variant, option))
}

impl<'a> Op<'a, '_> {
    pub(super) fn field(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// What `$name` and `$_op` stand for in the C++ of a trait.
    pub(super) fn scope(&self) -> Scope {
        let term = |field: &Field| match field.role {
            Role::Attribute => Term::optional(format!("op.attr(ir, {:?})", field.name), Kind::Attr),
            _ if self.is_transform() => {
                Term::new(format!("self.{}.ty()", field.ident), Kind::Value)
            }
            _ => Term::new(format!("self.{}(ir).ty(ir)", field.ident), Kind::Value),
        };
        let mut scope = Scope::default();
        for (side, role) in [Role::Operand, Role::Result].into_iter().enumerate() {
            let fields = self.fields.iter().filter(|field| field.role == role);
            scope.values[side] = fields.take_while(|field| field.is_single()).map(term).collect();
        }
        let is_typed = |field: &&Field| !matches!(field.role, Role::Region | Role::Successor);
        let named = self.fields.iter().filter(|field| field.is_single()).filter(is_typed);
        named.fold(scope, |scope, field| scope.with(&format!("${}", field.name), term(field)))
    }
}

impl<'a> Importer<'a> {
    pub(super) fn add_fields(&mut self, op: &mut Op<'a, '_>) {
        let lists = [
            ("arguments", Role::Operand),
            ("results", Role::Result),
            ("regions", Role::Region),
            ("successors", Role::Successor),
        ];
        // The attribute that holds the lengths of a list of lists comes with that list.
        let arguments = op.record.arguments("arguments");
        let records = arguments.iter().filter_map(|argument| argument.record);
        let implied: Vec<_> = records.map(|record| record.text("segmentAttrName")).collect();
        let mut names = Names::default();
        for (list, role) in lists {
            for argument in op.record.arguments(list) {
                if argument.name.is_empty() || !implied.contains(&argument.name) {
                    let field = self.field(op, &argument, role, &mut names);
                    op.fields.extend(field);
                }
            }
        }
    }

    fn field(
        &mut self,
        op: &mut Op<'a, '_>,
        argument: &Argument<'a>,
        mut role: Role,
        names: &mut Names,
    ) -> Option<Field<'a>> {
        let written = argument.record?;
        let variable = Some(written).filter(|it| it.is_a("OpVariable"));
        let constraint = variable.map_or(Some(written), |it| it.def("constraint"))?;
        if role == Role::Operand && !constraint.is_a("TypeConstraint") {
            role = Role::Attribute;
        }
        let marker = ["operand", "attr", "result", "region", "successor"][role as usize];
        let ident = names.field(if argument.name.is_empty() { marker } else { argument.name });
        let name = if argument.name.is_empty() { ident.clone() } else { argument.name.to_owned() };
        let is_renamed = ident.trim_start_matches("r#") != name;
        let options = is_renamed.then(|| format!("name = {name:?}")).into_iter().collect();
        let docs = variable.map_or("", |it| it.text("summary"));
        let mut field =
            Field { role, name, ident, constraint, marker, options, ty: String::new(), docs };
        match role {
            Role::Attribute => {
                let mut attribute = match constraint.is_a("Property") {
                    true => self.property(constraint, &field.name, op.gaps),
                    false => self.attribute(constraint, &field.name, op.gaps),
                };
                field.ty = attribute.ty;
                field.options.append(&mut attribute.options);
                op.checks.append(&mut attribute.checks);
            }
            Role::Region => self.region(op, &mut field),
            Role::Successor => field.set_item_type("Block"),
            _ if op.is_transform() => self.handle(op, &mut field),
            _ => self.values(&mut field),
        }
        for (variant, option) in
            variable.iter().flat_map(|it| it.defs("decorators")).filter_map(effect)
        {
            match (field.marker, option) {
                ("operand", "reads" | "writes" | "frees") | ("result", "allocates" | "writes") => {
                    field.options.push(option.to_owned())
                }
                _ => op.effects.push(variant),
            }
        }
        Some(field)
    }

    fn values(&mut self, field: &mut Field<'a>) {
        let item = field.item_constraint();
        field.set_item_type(&self.type_constraint(item));
        if let sizes @ [_, ..] = field.constraint.text("segmentAttrName").as_bytes() {
            field.options.push(format!("segments = {:?}", String::from_utf8_lossy(sizes)));
        }
        let is_declared_alone = item.is_a("TypeDef") && item.arguments("parameters").is_empty();
        if field.role == Role::Result && field.is_single() && is_declared_alone {
            field.options.push("fixed".to_owned());
        }
    }

    fn region(&self, op: &mut Op, field: &mut Field<'a>) {
        field.set_item_type("Region");
        let predicate = self.predicate(field.constraint, false);
        let bounds = match cpp::parse(&predicate) {
            Some(Expr::Name("true")) => return,
            Some(Expr::Call(call)) => match (unqualified(call.path), &call.arguments[..]) {
                ("hasNItems", [_, Expr::Number(count)]) => Some((*count).to_owned()),
                ("hasNItemsOrMore", [_, Expr::Number(count)]) => Some(format!("{count}..")),
                ("hasNItemsOrLess", [_, Expr::Number(count)]) => Some(format!("..={count}")),
                _ => None,
            },
            _ => None,
        };
        match bounds {
            Some(bounds) => field.options.push(format!("blocks = {bounds}")),
            None => op.add_untranslated(
                &format!("region '{}' is valid", field.name),
                &quote_cpp(&predicate),
            ),
        }
    }
}
