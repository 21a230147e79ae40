//! Enums and sets of flags that are stored as attributes.

use super::AttrValue;
use super::params::ParamSyntax;
use crate::{Attr, ParseResult, Parser, Printer, Type};

/// An enum or a set of flags with a keyword for each case. Only its derive macro and `attr_flags!`
/// may implement it.
pub trait AttrEnum: Copy {
    /// The keywords, and how a value is stored.
    #[doc(hidden)]
    const DEF: &'static EnumDef;

    /// The number that stands for this value.
    fn bits(&self) -> u64;

    /// The value that `bits` stands for.
    fn from_bits(bits: u64) -> Option<Self>;

    /// The value as it is written: one keyword, or several for flags.
    fn keyword(self) -> String {
        Self::DEF.spell(self.bits())
    }

    /// The case that `keyword` names.
    fn from_keyword(keyword: &str) -> Option<Self> {
        Self::from_bits(Self::DEF.case(keyword)?)
    }
}

/// The attribute that holds an enum's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnumStorage {
    /// An integer of this width. A format writes the bare keyword.
    Integer(u32),
    /// The dialect attribute of this name, with the keyword in angle brackets.
    Dialect(&'static str),
    /// The dialect attribute of this name, with a space and the keyword.
    BareDialect(&'static str),
}

/// The table behind an [`AttrEnum`].
#[derive(Debug)]
pub struct EnumDef {
    /// Each keyword with its number.
    pub cases: &'static [(&'static str, u64)],
    /// The attribute that holds a value.
    pub storage: EnumStorage,
    /// For flags, what is printed between two of them.
    pub separator: Option<&'static str>,
}

#[doc(hidden)]
impl EnumDef {
    fn case(&self, keyword: &str) -> Option<u64> {
        self.cases.iter().find(|case| case.0 == keyword).map(|case| case.1)
    }

    fn keyword(&self, bits: u64) -> Option<&'static str> {
        self.cases.iter().find(|case| case.1 == bits).map(|case| case.0)
    }

    fn spell(&self, bits: u64) -> String {
        if let Some(keyword) = self.keyword(bits) {
            return keyword.to_owned();
        }
        let groups = self.cases.iter().rev().filter(|case| case.1.count_ones() > 1);
        let singles = self.cases.iter().filter(|case| case.1.count_ones() == 1);
        let (mut rest, mut keywords) = (bits, Vec::new());
        for &(keyword, case) in groups.chain(singles) {
            if rest & case == case {
                rest &= !case;
                keywords.push(keyword);
            }
        }
        keywords.join(self.separator.unwrap_or_default())
    }

    pub fn describe(&self) -> String {
        let keywords: Vec<_> = self.cases.iter().map(|case| case.0).collect();
        format!(
            "{} of {}",
            if self.separator.is_some() { "any" } else { "one" },
            keywords.join(", ")
        )
    }

    pub fn encode(&self, bits: u64) -> Attr {
        match self.storage {
            EnumStorage::Integer(width) => Attr::integer(Type::integer(width), bits as i64),
            EnumStorage::Dialect(name) | EnumStorage::BareDialect(name) => {
                Attr::dialect(name, &[Attr::i64(bits as i64)])
            }
        }
    }

    pub fn decode(&self, attr: Attr) -> Option<u64> {
        let number = match (self.storage, attr.as_dialect()) {
            (EnumStorage::Integer(width), _) if attr.ty() == Some(Type::integer(width)) => attr,
            (
                EnumStorage::Dialect(name) | EnumStorage::BareDialect(name),
                Some((found, &[number])),
            ) if found == name => number,
            _ => return None,
        };
        Some(number.as_i64()? as u64)
    }

    pub fn is_next(&self, p: &mut Parser) -> bool {
        match self.storage {
            EnumStorage::Dialect(_) => p.at("<") || p.at("#"),
            _ => p.at("\"") || self.at_case(p),
        }
    }

    fn at_case(&self, p: &Parser) -> bool {
        p.peek_keyword().is_some_and(|keyword| self.case(keyword).is_some())
    }

    /// As a parameter of a type or attribute, any enum is its bare keywords.
    pub const fn param_syntax<E: AttrEnum + AttrValue>() -> Option<ParamSyntax> {
        Some(ParamSyntax {
            first_byte: 0,
            is_list: false,
            describe: <E as AttrValue>::describe,
            accepts: <E as AttrValue>::accepts,
            is_next: |p| p.at("\"") || E::DEF.at_case(p),
            parse: |p| E::DEF.parse_param(p),
            print: |p, attr| E::DEF.print_keywords(p, E::DEF.decode(attr).unwrap_or_default()),
        })
    }

    fn parse_param(&self, p: &mut Parser) -> ParseResult<Attr> {
        if p.at("#") { p.parse_attribute() } else { Ok(self.encode(self.parse_keywords(p)?)) }
    }

    fn parse_keywords(&self, p: &mut Parser) -> ParseResult<u64> {
        let separator = self.separator.map(str::trim);
        let start = p.position();
        let mut bits = Some(0);
        let mut add =
            |keyword: &str| bits = bits.and_then(|bits| Some(bits | self.case(keyword.trim())?));
        if p.at("\"") {
            let text = p.parse_string()?;
            match separator {
                Some(_) if text.is_empty() => {}
                Some(separator) => text.split(separator).for_each(add),
                None => add(&text),
            }
        } else {
            add(p.parse_keyword()?);
            // A bare integer's flags are quoted, since the format may go on with the same punctuation.
            let separator = separator.filter(|_| !matches!(self.storage, EnumStorage::Integer(_)));
            let mut end = p.position();
            // A comma may also lead to the next parameter of what holds the flags.
            while separator
                .is_some_and(|text| p.eat(text) && p.peek_keyword().is_some() && !p.at_key())
            {
                add(p.parse_keyword()?);
                end = p.position();
            }
            p.reset(end);
        }
        bits.ok_or_else(|| p.error_at(start, format!("expected {}", self.describe())))
    }

    /// Reads what follows the name of a dialect attribute.
    pub fn parse_parameters(&self, p: &mut Parser) -> ParseResult<Vec<Attr>> {
        Ok(vec![Attr::i64(self.parse_bits(p)? as i64)])
    }

    fn parse_bits(&self, p: &mut Parser) -> ParseResult<u64> {
        if !matches!(self.storage, EnumStorage::Dialect(_)) {
            return self.parse_keywords(p);
        }
        p.expect("<")?;
        let bits = self.parse_keywords(p)?;
        p.expect(">")?;
        Ok(bits)
    }

    pub fn parse(&self, p: &mut Parser) -> ParseResult<Attr> {
        if p.at("#") { p.parse_attribute() } else { Ok(self.encode(self.parse_bits(p)?)) }
    }

    /// Prints what follows the name of a dialect attribute.
    pub fn print_parameters(&self, p: &mut Printer, parameters: &[Attr]) {
        self.print_bits(
            p,
            parameters.first().and_then(|number| number.as_i64()).unwrap_or_default() as u64,
        );
    }

    fn print_bits(&self, p: &mut Printer, bits: u64) {
        let (open, close) = match self.storage {
            EnumStorage::Integer(_) => ("", ""),
            EnumStorage::Dialect(_) => ("<", ">"),
            EnumStorage::BareDialect(_) => (" ", ""),
        };
        p.write(open);
        self.print_keywords(p, bits);
        p.write(close);
    }

    fn print_keywords(&self, p: &mut Printer, bits: u64) {
        let text =
            self.keyword(bits).map_or_else(|| self.spell(bits).into(), std::borrow::Cow::Borrowed);
        let is_keyword = !text.starts_with(|first: char| first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte));
        match self.storage {
            EnumStorage::Integer(_) if !is_keyword => p.print_string(&text),
            _ if text.is_empty() => p.print_string(""),
            _ => p.write(&text),
        }
    }

    pub fn print(&self, p: &mut Printer, attr: Attr) {
        match self.decode(attr) {
            Some(bits) => self.print_bits(p, bits),
            None => p.print_attribute(attr),
        }
    }
}
