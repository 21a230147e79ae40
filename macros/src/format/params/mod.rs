//! The formats of types and attributes. They are read like those of ops, but have their own rules.

mod check;
mod lower;

use super::{Element, Format, Grammar, Part, Reporter, Syntax, ambiguity, parse};
use crate::mistakes::Mistakes;
use crate::model::Declaration;

impl Format {
    /// Reads and checks the format of a type or attribute. `params` stands for all fields but the one
    /// at `self_type`.
    pub fn of_params(
        literal: &syn::LitStr,
        def: &mut Declaration,
        self_type: Option<usize>,
        mistakes: &mut Mistakes,
    ) -> Option<Format> {
        let text = super::on_one_line(literal);
        let mut reporter = Reporter { literal, text: &text, mistakes };
        let elements = parse::parse(def, Grammar::Params { self_type }, &mut reporter)?;
        check::check(def, &elements, self_type, &mut reporter);
        ambiguity::check_params(def, &spelled_out(&elements), &mut reporter);
        (!mistakes.any()).then_some(Format { elements, text })
    }

    /// The punctuation mark that the format starts with, or 0.
    pub fn first_byte(&self) -> u8 {
        match self.elements.first().map(|first| &first.syntax) {
            Some(Syntax::Literal(text)) if !super::is_keyword(text) => text.as_bytes()[0],
            _ => 0,
        }
    }
}

/// `elements`, with each `params` as the variables and commas that it stands for.
fn spelled_out(elements: &[Element]) -> Vec<Element> {
    let mut spelled = Vec::new();
    for element in elements {
        let with = |syntax| Element { syntax, ..element.clone() };
        match &element.syntax {
            Syntax::Params { keyed: false, items } => {
                for (position, item) in items.iter().enumerate() {
                    spelled.extend((position > 0).then(|| with(Syntax::Literal(",".to_owned()))));
                    spelled.push(item.clone());
                }
            }
            Syntax::Optional { then, otherwise } => {
                let (then, otherwise) = (spelled_out(then), spelled_out(otherwise));
                spelled.push(with(Syntax::Optional { then, otherwise }));
            }
            _ => spelled.push(element.clone()),
        }
    }
    spelled
}

/// The parameter that `element` is the variable of.
fn variable(element: &Element) -> Option<usize> {
    match element.plain() {
        Syntax::Part(Part { field, .. }) => *field,
        _ => None,
    }
}

/// The parameters that `elements` read, in order.
fn bound(elements: &[Element]) -> Vec<usize> {
    let of_one = |element: &Element| match element.plain() {
        Syntax::Params { items, .. } | Syntax::Custom { arguments: items, .. } => bound(items),
        Syntax::Optional { then, otherwise } => [bound(then), bound(otherwise)].concat(),
        _ => variable(element).into_iter().collect(),
    };
    elements.iter().flat_map(of_one).collect()
}
