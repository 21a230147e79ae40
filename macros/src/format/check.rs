//! Checks that a format says everything once, and that its groups are well formed.

use std::ops::Range;

use quote::quote;

use super::{Element, Part, Reporter, Syntax};
use crate::model::{Declaration, Field, Kind};

pub(super) fn check(op: &Declaration, elements: &[Element], reporter: &mut Reporter) {
    let mut checker =
        Checker { op, reporter, bound: Vec::new(), typed: Vec::new(), has_attr_dict: false };
    elements.iter().for_each(|element| checker.visit(element, Place::Top));
    checker.nothing_is_left_out();
}

/// Where an element stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Top,
    /// Directly in an optional group.
    Group,
    Clause,
    /// In a custom directive, which is itself at the top or not.
    Argument {
        is_optional: bool,
    },
}

struct Checker<'a, 'r> {
    op: &'a Declaration,
    reporter: &'a mut Reporter<'r>,
    bound: Vec<Part>,
    typed: Vec<Part>,
    has_attr_dict: bool,
}

fn overlaps(parts: &[Part], part: Part) -> bool {
    let same_field =
        |other: &Part| other.field.is_none() || part.field.is_none() || other.field == part.field;
    parts.iter().any(|other| other.kind == part.kind && same_field(other))
}

impl<'a> Checker<'a, '_> {
    fn field(&self, part: Part) -> Option<&'a Field> {
        Some(&self.op.fields[part.field?])
    }

    fn describe(&self, part: Part) -> String {
        self.field(part).map_or_else(
            || format!("`{}s`", part.kind.noun()),
            |field| format!("`${}`", field.name),
        )
    }

    fn visit(&mut self, element: &Element, place: Place) {
        let at = &element.at;
        let is_argument = matches!(place, Place::Argument { .. });
        if element.is_anchor && place != Place::Group {
            self.reporter.at(
                at,
                "`^` marks the anchor of an optional group, and this is not directly in one",
            );
        }
        match element.plain() {
            Syntax::Part(part) if part.kind == Kind::Result => {
                let name = self.describe(*part).replace('`', "");
                self.reporter.at(
                    at,
                    format!("a format gives only the type of a result; write `type({name})`"),
                );
                self.typed.push(*part);
            }
            Syntax::Part(part) => self.bind(*part, element, place),
            Syntax::Type(part) => self.bind_type(*part, at),
            Syntax::FunctionalType(inputs, results) if !is_argument => {
                self.bind_type(*inputs, at);
                self.bind_type(*results, at);
            }
            Syntax::AttrDict { .. } => {
                if std::mem::replace(&mut self.has_attr_dict, true) {
                    self.reporter.at(at, "the format already has an `attr-dict`; remove one");
                } else if !matches!(place, Place::Top | Place::Argument { is_optional: false }) {
                    self.reporter
                        .at(at, "`attr-dict` cannot be optional; move it out of the group");
                }
            }
            Syntax::PropDict => {}
            Syntax::Ref(inner) if is_argument => self.refer(inner),
            Syntax::Text(_) if is_argument => {}
            Syntax::Ref(_) | Syntax::Text(_) => {
                self.reporter.at(at, "this can only be an argument of `custom<..>`")
            }
            _ if is_argument => {
                self.reporter.at(
                    at,
                    "`custom<..>` takes variables, `type(..)`, `ref(..)`, `attr-dict` and strings",
                );
            }
            Syntax::Optional { then, otherwise } => self.optional_group(then, otherwise, at),
            Syntax::Oilist(clauses) => clauses.iter().for_each(|clause| self.clause(clause, at)),
            Syntax::Custom { arguments, .. } => {
                let place = Place::Argument { is_optional: place != Place::Top };
                arguments.iter().for_each(|argument| self.visit(argument, place));
            }
            _ => {}
        }
    }

    fn bind(&mut self, part: Part, element: &Element, place: Place) {
        let name = self.describe(part);
        if overlaps(&self.bound, part) {
            self.reporter.at(&element.at, format!("the format already has {name}; remove one"));
        }
        self.bound.push(part);
        let Some(field) = self.field(part) else { return };
        let must_be_optional = match part.kind {
            Kind::Operand => matches!(place, Place::Group | Place::Clause),
            Kind::Attribute => place == Place::Clause,
            _ => false,
        };
        if must_be_optional && !element.is_anchor {
            let message = format!(
                "{name} is required, so it cannot be in an optional part; {}",
                how_to_be_optional(field)
            );
            self.reporter.when(field.is_required(), &element.at, message);
        }
    }

    fn bind_type(&mut self, part: Part, at: &Range<usize>) {
        if overlaps(&self.typed, part) {
            self.reporter.at(
                at,
                format!("the format already gives the type of {}; remove one", self.describe(part)),
            );
        }
        self.typed.push(part);
    }

    fn refer(&mut self, inner: &Element) {
        let is_bound = match inner.plain() {
            Syntax::Part(part) => overlaps(&self.bound, *part),
            Syntax::Type(part) => overlaps(&self.typed, *part),
            Syntax::AttrDict { .. } => self.has_attr_dict,
            syntax => matches!(syntax, Syntax::PropDict),
        };
        if !is_bound {
            self.reporter.at(
                &inner.at,
                "`ref` is for a variable or type that an earlier part of the format has read",
            );
        }
    }

    fn optional_group(&mut self, then: &[Element], otherwise: &[Element], at: &Range<usize>) {
        let mut anchors = then.iter().chain(otherwise).filter(|element| element.is_anchor);
        match (anchors.next(), anchors.next()) {
            (None, _) => self.reporter.at(
                at,
                "this group has no anchor; \
                 put `^` after the variable that decides whether it is printed",
            ),
            (Some(_), Some(second)) => {
                self.reporter.at(&second.at, "the group already has an anchor; remove one `^`")
            }
            (Some(anchor), None) => self.anchor(anchor),
        }
        match then.iter().find(|element| !element.is_spacing()) {
            Some(Element { syntax: Syntax::Optional { .. } | Syntax::Oilist(_), at, .. }) => {
                self.reporter.at(
                    at,
                    "a group starts with a literal, a variable, a type or a custom directive",
                );
            }
            None if !otherwise.is_empty() => {
                self.reporter.at(at, "the first branch of a group cannot be empty; swap the two")
            }
            _ => {}
        }
        then.iter().chain(otherwise).for_each(|element| self.visit(element, Place::Group));
    }

    fn anchor(&mut self, anchor: &Element) {
        match anchor.plain() {
            Syntax::Part(part) | Syntax::Type(part) => {
                if let Some(field) = self.field(*part).filter(|field| field.kind != Kind::Region) {
                    let (name, advice) = (self.describe(*part), how_to_be_optional(field));
                    let message = format!(
                        "{name} is always there, so it cannot anchor a group; {advice}, or remove the group"
                    );
                    self.reporter.when(field.is_required(), &anchor.at, message);
                }
            }
            Syntax::Custom { .. } | Syntax::FunctionalType(..) => {}
            _ => self
                .reporter
                .at(&anchor.at, "only a variable, a type or a custom directive can anchor a group"),
        }
    }

    fn clause(&mut self, clause: &[Element], list: &Range<usize>) {
        if !matches!(clause.first(), Some(Element { syntax: Syntax::Literal(_), .. })) {
            let at = clause.first().map_or(list, |first| &first.at);
            self.reporter.at(at, "each clause of an `oilist` starts with a keyword in backticks");
        }
        clause.iter().for_each(|element| self.visit(element, Place::Clause));
    }

    fn nothing_is_left_out(&mut self) {
        let (op, end) = (self.op, self.reporter.text.len()..self.reporter.text.len());
        if !self.has_attr_dict {
            self.reporter.at(
                &end,
                "the format has no `attr-dict`, so the op would lose its other attributes; add it",
            );
        }
        for (position, field) in op.fields.iter().enumerate() {
            let part =
                |position: usize| Part { kind: op.fields[position].kind, field: Some(position) };
            let (name, noun) = (&field.name, field.kind.noun());
            if !matches!(field.kind, Kind::Attribute | Kind::Result)
                && !overlaps(&self.bound, part(position))
            {
                self.reporter
                    .at(&end, format!("the format leaves out the {noun} `{name}`; add `${name}`"));
                continue;
            }
            let is_inferred = field.kind == Kind::Result && op.arguments.infer_types.is_present();
            if !matches!(field.kind, Kind::Operand | Kind::Result) || is_inferred {
                continue;
            }
            let sources = op.type_sources(position);
            if sources.iter().any(|&source| {
                op.fields[source].kind == Kind::Attribute || overlaps(&self.typed, part(source))
            }) {
                continue;
            }
            let is_open = sources.iter().map(|&source| {
                match (op.fields[source].entry(), op.fields[source].kind) {
                    (entry, Kind::Result) => {
                        quote!((#entry.constraint.fixed.is_none() || !#entry.arity.is_single()))
                    }
                    (entry, _) => quote!(#entry.constraint.fixed.is_none()),
                }
            });
            let message = format!(
                "the format leaves out the type of the {noun} `{name}`; add `type(${name})`"
            );
            self.reporter.when(quote!(#(#is_open)&&*), &end, message);
        }
    }
}

fn how_to_be_optional(field: &Field) -> &'static str {
    match field.kind {
        Kind::Attribute => "make it an `Option` or give it a `default`",
        _ => "make it an `Option` or a `Vec`",
    }
}
