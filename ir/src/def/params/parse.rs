//! Parses a type or attribute by its format.

use super::{ParamElement, ParamStep, ParamsDef, Sort, absent};
use crate::{Attr, FileId, ParseResult, Parser, Pos, Type};

/// A parser of text that is in no file.
fn parser_of(text: &str) -> Parser<'_> {
    Parser::new(text, FileId::new("<string>"))
}

impl ParamsDef {
    /// Reads what follows the mnemonic. The values are unchecked until [`complete`](Self::complete).
    pub(crate) fn parse_body(&self, p: &mut Parser) -> ParseResult<Vec<Attr>> {
        let mut values: Vec<Attr> = self.params.iter().map(|param| param.initial()).collect();
        self.parse_steps(self.format, p, &mut values)?;
        Ok(values)
    }

    /// The values of a mnemonic that stands alone. What follows it belongs to something else.
    pub(crate) fn parse_empty_body(&self, p: &Parser) -> ParseResult<Vec<Attr>> {
        if self.format.is_empty() {
            return Ok(self.params.iter().map(|param| param.initial()).collect());
        }
        self.parse_body(&mut parser_of("")).map_err(|error| p.wrong_token(error.message()))
    }

    /// Reads the attribute's own type unless it is `known`, and checks what started at `start`.
    pub(crate) fn complete(
        &self,
        p: &mut Parser,
        start: Pos,
        values: &mut [Attr],
        known: Option<Type>,
    ) -> ParseResult {
        if let Some(index) = self.self_type
            && let Some(written) = p.type_or_trailing(known)?
        {
            let (earlier, written) = (values[index], Attr::of_type(written));
            if earlier != self.params[index].initial() && earlier != written {
                let reason = format_args!("has the type '{earlier}', not '{written}'");
                return Err(p.error_at(start, self.error(reason)));
            }
            values[index] = written;
        }
        self.check(values).map_err(|reason| p.error_at(start, reason))
    }

    /// Whether a value starts here, in full or stripped of its dialect and name.
    pub fn is_next(&self, p: &mut Parser) -> bool {
        p.at(self.sort.sigil()) || (self.self_type.is_none() && self.opens(self.format, p))
    }

    /// Reads a value, in full or stripped of its dialect and name. A type is held as an attribute.
    pub fn parse_stripped(&self, p: &mut Parser) -> ParseResult<Attr> {
        let is_full = p.at(self.sort.sigil()) || !self.opens(self.format, p);
        match self.sort {
            Sort::Type if is_full && p.at_type() => p.parse_type().map(Attr::of_type),
            Sort::Attr if is_full && p.at_attribute() => p.parse_attribute(),
            _ if self.format.is_empty() => {
                Err(p.error(format_args!("expected '{}{}'", self.sort.sigil(), self.name)))
            }
            _ => p.nested(|p| {
                let start = p.position();
                let mut values = self.parse_body(p)?;
                self.complete(p, start, &mut values, None)?;
                Ok(self.intern(&values))
            }),
        }
    }

    /// Whether the text of `steps` starts here.
    fn opens(&self, steps: &[ParamStep], p: &mut Parser) -> bool {
        for ParamStep(_, element) in steps {
            if self.is_at(element, p) {
                return true;
            }
            if !self.may_be_empty(element) {
                return false;
            }
        }
        false
    }

    fn may_be_empty(&self, element: &ParamElement) -> bool {
        match *element {
            ParamElement::Blank(_) => true,
            ParamElement::Optional { otherwise, .. } => otherwise.is_empty(),
            ParamElement::List(items) | ParamElement::Struct(items) => {
                items.iter().all(|item| self.is_optional(item))
            }
            ParamElement::Param(_) | ParamElement::Qualified(_) => self.is_optional(element),
            _ => false,
        }
    }

    pub(super) fn is_optional(&self, item: &ParamElement) -> bool {
        item.bound().iter().all(|&index| self.params[index].field.optional)
    }

    fn is_at(&self, element: &ParamElement, p: &mut Parser) -> bool {
        match *element {
            ParamElement::Keyword(text) => p.at_keyword(text),
            ParamElement::Prefix(text) | ParamElement::Punctuation(text) => p.at(text),
            ParamElement::Blank(_) => false,
            ParamElement::Param(index) => (self.params[index].field.codec.is_next)(p),
            ParamElement::Qualified(_) => p.at_attribute(),
            ParamElement::Custom(ref custom) => (custom.is_next)(p),
            ParamElement::List(items) => items.first().is_some_and(|first| self.is_at(first, p)),
            ParamElement::Struct(items) => p.at_key() && self.keyed(items, p).is_some(),
            ParamElement::Optional { then, otherwise, .. } => {
                self.opens_group(then, p) || self.opens(otherwise, p)
            }
        }
    }

    /// Like `opens`, but looks past a comma, with which several groups in a row may start.
    fn opens_group(&self, steps: &[ParamStep], p: &mut Parser) -> bool {
        let [ParamStep(_, ParamElement::Punctuation(",")), rest @ ..] = steps else {
            return self.opens(steps, p);
        };
        let start = p.position();
        let is_there = p.eat(",") && (rest.is_empty() || self.opens(rest, p));
        p.reset(start);
        is_there
    }

    fn parse_steps(&self, steps: &[ParamStep], p: &mut Parser, values: &mut [Attr]) -> ParseResult {
        for (position, ParamStep(_, element)) in steps.iter().enumerate() {
            let is_variable =
                matches!(element, ParamElement::Param(_) | ParamElement::Qualified(_));
            let precedes_x =
                matches!(steps.get(position + 1), Some(ParamStep(_, ParamElement::Prefix("x"))));
            if is_variable && precedes_x && p.at("0x") {
                // As in a shape, `0x4` is two sizes and not a hexadecimal number.
                let zero = self.parse_element(element, &mut parser_of("0"), values);
                zero.map_err(|error| p.error(error.message()))?;
                p.expect("0")?;
            } else if !is_variable || !self.is_optional(element) || self.is_at(element, p) {
                self.parse_element(element, p, values)?;
            }
        }
        Ok(())
    }

    fn parse_element(
        &self,
        element: &ParamElement,
        p: &mut Parser,
        values: &mut [Attr],
    ) -> ParseResult {
        match *element {
            ParamElement::Keyword(text) => p.expect_keyword(text)?,
            ParamElement::Prefix(text) | ParamElement::Punctuation(text) => p.expect(text)?,
            ParamElement::Blank(_) => {}
            ParamElement::Param(index) | ParamElement::Qualified(index) => {
                let (param, start) = (&self.params[index], p.position());
                values[index] = match element {
                    ParamElement::Qualified(_) if !param.field.codec.is_list => {
                        p.parse_attribute()?
                    }
                    _ => (param.field.codec.parse)(p)?,
                };
                // Checked at once, so that the error points at it and a directive may rely on it.
                param
                    .check(values[index])
                    .map_err(|reason| p.error_at(start, self.error(reason)))?;
            }
            ParamElement::Custom(ref custom) => (custom.parse)(p, values)?,
            ParamElement::List(items) => self.parse_positional(items, p, values)?,
            ParamElement::Struct(items) => self.parse_struct(items, p, values)?,
            ParamElement::Optional { anchors, inverted, then, otherwise } => {
                let takes_then = self.opens_group(then, p);
                // A group that is there for a list alone says that it is given, even with no items.
                if let [only] = *anchors
                    && takes_then != inverted
                    && self.params[only].field.codec.is_list
                {
                    values[only] = Attr::array(&[]);
                }
                self.parse_steps(if takes_then { then } else { otherwise }, p, values)?;
            }
        }
        Ok(())
    }

    fn parse_positional(
        &self,
        items: &[ParamElement],
        p: &mut Parser,
        values: &mut [Attr],
    ) -> ParseResult {
        for (position, item) in items.iter().enumerate() {
            let start = p.position();
            let may_end = items[position..].iter().all(|item| self.is_optional(item));
            let is_list = item.bound().iter().any(|&it| self.params[it].field.codec.is_list);
            let is_given = |p: &mut Parser| self.is_at(item, p) || (is_list && p.at(","));
            if may_end && !((position == 0 || p.eat(",")) && is_given(p)) {
                p.reset(start);
                break;
            }
            if !may_end && position > 0 {
                p.expect(",")?;
            }
            self.parse_element(item, p, values)?;
        }
        Ok(())
    }

    pub(super) fn key(&self, item: &ParamElement) -> &'static str {
        self.params[item.bound()[0]].field.name
    }

    /// The position among `items` of the one whose name comes next.
    fn keyed(&self, items: &[ParamElement], p: &Parser) -> Option<usize> {
        items.iter().position(|item| p.at_keyword(self.key(item)))
    }

    fn parse_struct(
        &self,
        items: &[ParamElement],
        p: &mut Parser,
        values: &mut [Attr],
    ) -> ParseResult {
        let mut seen = vec![false; items.len()];
        let mut end = p.position();
        while (!seen.contains(&true) || p.eat(",")) && p.at_key() {
            let found = self.keyed(items, p);
            if found.is_none() && !seen.contains(&false) {
                break;
            }
            let Some(position) = found.filter(|&position| !seen[position]) else {
                let names: Vec<_> = items.iter().map(|item| self.key(item)).collect();
                return Err(p.error(format_args!(
                    "duplicate or unknown struct parameter name: {}; the names are {}",
                    p.peek_keyword().unwrap_or_default(),
                    names.join(", ")
                )));
            };
            seen[position] = true;
            p.parse_keyword()?;
            p.expect("=")?;
            self.parse_element(&items[position], p, values)?;
            end = p.position();
        }
        p.reset(end);
        let is_missing =
            |item: &&ParamElement| !self.is_optional(item) && values[item.bound()[0]] == absent();
        match items.iter().find(is_missing) {
            Some(item) => {
                let name = self.key(item);
                Err(p.error(format_args!("struct is missing required parameter: {name}")))
            }
            None => Ok(()),
        }
    }
}
