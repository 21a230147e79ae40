//! Finds formats whose printed form would be read back as something else.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{Element, Part, Reporter, Syntax, is_keyword};
use crate::model::{Declaration, Field, Kind};

pub(super) fn check(op: &Declaration, elements: &[Element], reporter: &mut Reporter) {
    Checker { op, reporter, has_bare_lists: false }.check(elements);
}

/// The same for the format of a type or attribute.
pub(super) fn check_params(def: &Declaration, elements: &[Element], reporter: &mut Reporter) {
    Checker { op: def, reporter, has_bare_lists: true }.check(elements);
}

/// An element that may come next, with all that follows it.
struct Next<'a> {
    element: &'a Element,
    rest: Vec<&'a [Element]>,
}

/// The elements with which `rest`, a series of sequences, may start.
fn starts<'a>(rest: &[&'a [Element]]) -> Vec<Next<'a>> {
    let mut found = Vec::new();
    for (depth, sequence) in rest.iter().enumerate() {
        for (position, element) in sequence.iter().enumerate() {
            let after = |first: &'a [Element]| {
                [&[first, &sequence[position + 1..]], &rest[depth + 1..]].concat()
            };
            let opening = |branch: &'a [Element]| {
                let first = branch.iter().position(|element| !element.is_spacing())?;
                Some(Next { element: &branch[first], rest: after(&branch[first + 1..]) })
            };
            let may_be_empty = match &element.syntax {
                Syntax::Optional { then, otherwise } => {
                    found.extend(opening(then).into_iter().chain(opening(otherwise)));
                    otherwise.iter().all(Element::is_spacing)
                }
                Syntax::Oilist(clauses) => {
                    found.extend(clauses.iter().filter_map(|clause| opening(clause)));
                    true
                }
                _ if element.is_spacing() => true,
                syntax => {
                    found.push(Next { element, rest: after(&[]) });
                    matches!(syntax, Syntax::AttrDict { .. } | Syntax::PropDict)
                }
            };
            if !may_be_empty {
                return found;
            }
        }
    }
    found
}

fn is_literal(element: &Element, text: &str) -> bool {
    matches!(&element.syntax, Syntax::Literal(literal) if literal == text)
}

/// What the text of `element` is made of, if that is operands or types.
fn list_item(element: &Element) -> Option<(&'static str, Part)> {
    match element.plain() {
        Syntax::Part(part) if part.kind == Kind::Operand => Some(("operand", *part)),
        Syntax::Type(part) => Some(("type", *part)),
        _ => None,
    }
}

struct Checker<'a, 'r> {
    op: &'a Declaration,
    reporter: &'a mut Reporter<'r>,
    /// Whether a `Vec` of attributes is written without brackets.
    has_bare_lists: bool,
}

impl<'a> Checker<'a, '_> {
    fn check(&mut self, elements: &[Element]) {
        self.sequence(elements, &[]);
        self.keywords_of_optional_attributes(elements);
    }

    fn attribute(&self, element: &Element) -> Option<&'a Field> {
        match element.plain() {
            Syntax::Part(Part { kind: Kind::Attribute, field }) => Some(&self.op.fields[(*field)?]),
            _ => None,
        }
    }

    fn sequence(&mut self, elements: &[Element], outer: &[&[Element]]) {
        for (position, element) in elements.iter().enumerate() {
            let rest = [&[&elements[position + 1..]], outer].concat();
            let next = starts(&rest);
            match element.plain() {
                Syntax::Optional { then, otherwise } => {
                    if let Some(first) = then.iter().find(|element| !element.is_spacing()) {
                        self.same_opening(
                            first,
                            quote!(true),
                            &starts(&[&[otherwise.as_slice()], rest.as_slice()].concat()),
                        );
                    }
                    self.sequence(then, &rest);
                    self.sequence(otherwise, &rest);
                }
                Syntax::Oilist(clauses) => {
                    for (index, clause) in clauses.iter().enumerate() {
                        let Some(first) = clause.first() else { continue };
                        clauses[index + 1..].iter().for_each(|later| {
                            self.same_opening(first, quote!(true), &starts(&[later]))
                        });
                        self.same_opening(first, quote!(true), &next);
                        self.sequence(clause, &rest);
                    }
                }
                Syntax::AttrDict { keyword: false } => self.attr_dict_before_region(element, &next),
                _ => self.list_before_its_kind(element, &next),
            }
            if let Some(field) = self.attribute(element) {
                self.attribute_before_colon(element, field, &next);
                if self.has_bare_lists {
                    self.bare_list_before_its_kind(element, field, &next);
                }
                if outer.is_empty() {
                    let entry = field.entry();
                    self.same_opening(element, quote!(#entry.optional), &next);
                }
            }
        }
    }

    /// `first` opens something that may be absent when `is_optional`, and one of `next`
    /// would then stand in its place.
    fn same_opening(&mut self, first: &Element, is_optional: TokenStream, next: &[Next]) {
        for Next { element, .. } in next {
            if let Syntax::Literal(keyword) = &first.syntax
                && keyword != ","
                && is_literal(element, keyword)
            {
                let message = format!(
                    "an optional part just before this also starts with `{keyword}`; start them differently"
                );
                self.reporter.at(&element.at, message);
            } else if let (Some((noun, _)), Some((next_noun, _))) =
                (list_item(first), list_item(element))
                && noun == next_noun
            {
                let message = format!(
                    "this {noun} would be read as the optional one before it; put a keyword before one of them"
                );
                self.reporter.at(&element.at, message);
            } else if let (Some(earlier), Some(later)) =
                (self.attribute(first), self.attribute(element))
            {
                let (a, b) = (earlier.entry(), later.entry());
                let is_same_type = earlier.ty.to_token_stream().to_string()
                    == later.ty.to_token_stream().to_string();
                let message = format!(
                    "when only `${}` is there, it would be read as `${}`; put a keyword before one of them",
                    later.name, earlier.name
                );
                self.reporter.when(
                    quote!(#is_optional && (#is_same_type || #a.codec.starts_like(&#b.codec))),
                    &element.at,
                    message,
                );
            }
        }
    }

    fn attr_dict_before_region(&mut self, element: &Element, next: &[Next]) {
        if next.iter().any(|next| {
            matches!(next.element.syntax, Syntax::Part(Part { kind: Kind::Region, .. }))
        }) {
            self.reporter.at(
                &element.at,
                "the region after this would be read as attributes; write `attr-dict-with-keyword`",
            );
        }
    }

    fn attribute_before_colon(&mut self, element: &Element, field: &Field, next: &[Next]) {
        if next.iter().any(|next| is_literal(next.element, ":")) {
            let entry = field.entry();
            let message = format!(
                "the `:` after `${}` would be read as the start of its type; \
                 put a keyword in between, or give it a narrower type",
                field.name
            );
            self.reporter.when(quote!(#entry.codec.takes_type), &element.at, message);
        }
    }

    /// A list of operands or types, or an optional one, takes whatever of its kind comes next.
    fn list_before_its_kind(&mut self, element: &Element, next: &[Next]) {
        let Some((noun, Part { field: Some(position), .. })) = list_item(element) else { return };
        let field = &self.op.fields[position];
        let is_alike = |next: &Next| list_item(next.element).is_some_and(|item| item.0 == noun);
        let (entry, written) = (field.entry(), &self.reporter.text[element.at.clone()]);
        let (condition, taken) = if next.iter().any(is_alike) && !element.is_anchor {
            (quote!(!#entry.arity.is_single()), "")
        } else if next
            .iter()
            .any(|next| is_literal(next.element, ",") && starts(&next.rest).iter().any(is_alike))
        {
            (quote!(#entry.arity.is_variadic()), "the comma and ")
        } else {
            return;
        };
        let message = format!(
            "`{written}` would take {taken}the {noun} after it; put it in brackets, or last"
        );
        self.reporter.when(condition, &element.at, message);
    }

    fn bare_list_before_its_kind(&mut self, element: &Element, list: &Field, next: &[Next]) {
        let after_comma = next.iter().filter(|next| is_literal(next.element, ","));
        for following in after_comma.flat_map(|comma| starts(&comma.rest)) {
            let Some(later) = self.attribute(following.element) else { continue };
            let (a, b) = (list.entry(), later.entry());
            let [list_type, later_type] =
                [list, later].map(|it| it.ty.to_token_stream().to_string());
            let is_same_type =
                list_type == later_type || list_type.contains(&format!("< {later_type} >"));
            let is_alike = quote! {
                #is_same_type || #a.codec.starts_like(&#b.codec) || #b.codec.starts_like(&#a.codec)
            };
            let message = format!(
                "`${}` would take the comma and `${}` after it; put it in brackets, or last",
                list.name, later.name
            );
            self.reporter.when(quote!(#a.codec.is_list && (#is_alike)), &element.at, message);
        }
    }

    fn keywords_of_optional_attributes(&mut self, top_level: &[Element]) {
        for (position, element) in top_level.iter().enumerate() {
            let Some(field) =
                self.attribute(element).filter(|field| field.options.default.is_none())
            else {
                continue;
            };
            let mut before = top_level[..position]
                .iter()
                .rev()
                .filter(|earlier| !earlier.is_spacing() && !is_literal(earlier, "="));
            if let Some(Element { syntax: Syntax::Literal(keyword), at, .. }) = before.next()
                && is_keyword(keyword)
            {
                let (entry, at) = (field.entry(), at.start..element.at.end);
                let written = &self.reporter.text[at.clone()];
                let message = format!(
                    "`${}` may be absent, which would leave its keyword alone; write ({written}^)?",
                    field.name
                );
                self.reporter.when(quote!(#entry.optional), &at, message);
            }
        }
    }
}
