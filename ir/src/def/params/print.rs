//! Prints a type or attribute by its format.

use super::{ParamElement, ParamStep, ParamsDef, Spacing};
use crate::limits::with_stack;
use crate::{Attr, Printer};

impl ParamsDef {
    /// Prints what follows the mnemonic.
    pub(crate) fn print_body(&self, p: &mut Printer, values: &[Attr]) {
        if values.len() == self.params.len() {
            self.print_steps(self.format, p, values);
        } else {
            p.print_plain_parameters(values);
        }
    }

    /// Prints `value` without its dialect and name, if it can be read back so. A type is held as an
    /// attribute.
    pub fn print_stripped(&self, p: &mut Printer, value: Attr) {
        let values =
            self.values_of(value).filter(|_| self.alias.is_none() && self.self_type.is_none());
        let is_printed = values.is_some_and(|values| {
            p.print_if_plain(|p| with_stack(|| self.print_steps(self.format, p, values)))
        });
        if !is_printed {
            p.print_attribute(value);
        }
    }

    fn any_written(&self, indices: &[usize], values: &[Attr]) -> bool {
        indices.iter().any(|&index| self.params[index].is_written(values[index]))
    }

    fn prints_something(&self, element: &ParamElement, values: &[Attr]) -> bool {
        match *element {
            ParamElement::Param(index) | ParamElement::Qualified(index) => {
                self.any_written(&[index], values)
            }
            ParamElement::List(items) | ParamElement::Struct(items) => {
                items.iter().any(|item| self.any_written(item.bound(), values))
            }
            _ => true,
        }
    }

    fn print_steps(&self, steps: &[ParamStep], p: &mut Printer, values: &[Attr]) {
        for ParamStep(spacing, element) in steps {
            if !self.prints_something(element, values) {
                continue;
            }
            if *spacing == Spacing::Always || (*spacing == Spacing::AfterWord && p.ends_in_word()) {
                p.write(" ");
            }
            self.print_element(element, p, values);
        }
    }

    fn print_element(&self, element: &ParamElement, p: &mut Printer, values: &[Attr]) {
        let is_written = |item: &ParamElement| self.any_written(item.bound(), values);
        match *element {
            ParamElement::Keyword(text)
            | ParamElement::Prefix(text)
            | ParamElement::Punctuation(text)
            | ParamElement::Blank(text) => p.write(text),
            ParamElement::Param(index) => (self.params[index].field.codec.print)(p, values[index]),
            ParamElement::Qualified(index) => match values[index].as_array() {
                Some(items) if self.params[index].field.codec.is_list => {
                    p.print_list(items.iter().copied(), Printer::print_attribute)
                }
                _ => p.print_attribute(values[index]),
            },
            ParamElement::Custom(ref custom) => (custom.print)(p, values),
            ParamElement::List(items) => {
                // A default is left out only at the end, where no other value can take its place.
                let count = items.iter().rposition(is_written).map_or(0, |last| last + 1);
                p.print_list(&items[..count], |p, item| self.print_element(item, p, values));
            }
            ParamElement::Struct(items) => {
                p.print_list(items.iter().filter(|item| is_written(item)), |p, item| {
                    write!(p, "{} = ", self.key(item));
                    self.print_element(item, p, values);
                });
            }
            ParamElement::Optional { anchors, inverted, then, otherwise } => {
                let is_taken = self.any_written(anchors, values) != inverted;
                self.print_steps(if is_taken { then } else { otherwise }, p, values);
            }
        }
    }
}
