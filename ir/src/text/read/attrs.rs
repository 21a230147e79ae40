//! Attributes, apart from those made of elements.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::builtin::{Attr, DYNAMIC, Dictionary, Name, Type};
use crate::text::{ParseResult, Parser};

/// Up to this many entries, a dictionary is checked for repeated names by scanning.
const SMALL_DICTIONARY: usize = 16;

type KeywordParser<'s> = fn(&mut Parser<'s>, Option<Type>) -> ParseResult<Attr>;

impl<'s> Parser<'s> {
    /// Whether an attribute comes next.
    pub fn at_attribute(&self) -> bool {
        matches!(self.peek_byte(), b'"' | b'@' | b'#' | b'[')
            || self.at("{")
            || self.at_number()
            || self.peek_keyword().and_then(Self::keyword_parser).is_some()
            || self.at_type()
    }

    /// Reads an attribute.
    pub fn parse_attribute(&mut self) -> ParseResult<Attr> {
        self.parse_attribute_with(None)
    }

    /// Reads an attribute whose type is known, and so is not written after it.
    pub fn parse_attribute_of_type(&mut self, ty: Type) -> ParseResult<Attr> {
        self.parse_attribute_with(Some(ty))
    }

    fn parse_attribute_with(&mut self, ty: Option<Type>) -> ParseResult<Attr> {
        match self.peek_byte() {
            b'"' => {
                let bytes = self.parse_bytes()?;
                Ok(Attr::bytes(&bytes, self.nested(|p| p.type_or_trailing(ty))?))
            }
            b'@' => self.parse_symbol_reference(),
            b'#' => self.nested(|p| p.parse_extended_attribute(ty)),
            b'[' => self.nested(|p| {
                let mut elements = SmallVec::<[Attr; 8]>::new();
                p.parse_delimited("[", "]", |p| {
                    p.parse_attribute().map(|attr| elements.push(attr))
                })?;
                Ok(Attr::array(&elements))
            }),
            b'{' => self.nested(|p| p.parse_dictionary().map(Attr::from)),
            _ if self.at_number() => {
                let number = self.parse_number()?;
                let default = if number.is_float { Type::f64() } else { Type::i64() };
                let ty = self.type_or_trailing(ty)?.unwrap_or(default);
                Ok(self.number_of_type(number, ty)?.into_attr(ty))
            }
            _ => {
                let keyword = self.peek_keyword().unwrap_or_default();
                if let Some(parse) = Self::keyword_parser(keyword) {
                    self.advance(keyword.len());
                    self.nested(|p| parse(p, ty))
                } else if self.at_type() {
                    self.parse_type().map(Attr::of_type)
                } else {
                    Err(self.wrong_token("expected attribute value"))
                }
            }
        }
    }

    /// The parser for what follows the keyword that starts an attribute.
    fn keyword_parser(keyword: &str) -> Option<KeywordParser<'s>> {
        Some(match keyword {
            "true" => |_, _| Ok(Attr::bool(true)),
            "false" => |_, _| Ok(Attr::bool(false)),
            "unit" => |_, _| Ok(Attr::unit()),
            "affine_map" => |p, _| p.parse_affine_map_attribute(),
            "affine_set" => |p, _| p.in_angles(Self::parse_integer_set).map(Attr::integer_set),
            "array" => |p, _| p.in_angles(Self::parse_dense_array),
            "dense" => Self::parse_dense,
            "dense_resource" => Self::parse_dense_resource,
            "sparse" => Self::parse_sparse,
            "strided" => |p, _| p.in_angles(Self::parse_strided),
            "distinct" => |p, _| p.parse_distinct(),
            "loc" => |p, _| p.parse_location_in_parens().map(|location| location.to_attr()),
            _ => return None,
        })
    }

    pub(super) fn in_angles<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.expect("<")?;
        let parsed = parse(self)?;
        self.expect(">")?;
        Ok(parsed)
    }

    /// The known type, or else the one after a colon, if a colon comes next.
    pub(crate) fn type_or_trailing(&mut self, known: Option<Type>) -> ParseResult<Option<Type>> {
        if known.is_none() && self.eat(":") { self.parse_type().map(Some) } else { Ok(known) }
    }

    fn parse_affine_map_attribute(&mut self) -> ParseResult<Attr> {
        let (start, key) = (self.offset, self.cache_key());
        if let Some((key, &map)) = key.and_then(|key| self.known_maps.get_key_value(key)) {
            self.advance(key.len());
            return Ok(map);
        }
        let map = Attr::affine_map(self.in_angles(Self::parse_affine_map)?);
        if let Some(key) = key.filter(|key| self.has_read(start, key)) {
            self.known_maps.insert(key, map);
        }
        Ok(map)
    }

    /// Reads `@name`, or a nested reference such as `@outer::@inner`.
    pub fn parse_symbol_reference(&mut self) -> ParseResult<Attr> {
        let mut path = SmallVec::<[Name; 2]>::from_slice(&[self.parse_symbol_name()?]);
        loop {
            let start = self.position();
            if !(self.eat(":") && self.eat(":")) {
                self.reset(start);
                return Ok(Attr::symbol_path(&path));
            }
            path.push(self.parse_symbol_name()?);
        }
    }

    /// Reads `{name = value, ..}`.
    pub fn parse_dictionary(&mut self) -> ParseResult<Dictionary> {
        let mut entries = Vec::new();
        self.parse_dictionary_entries(&mut entries)?;
        Ok(Dictionary::from_slice(&entries))
    }

    /// Reads `{name = value, ..}` and appends its entries. A name may not repeat within the braces.
    pub fn parse_dictionary_entries(&mut self, entries: &mut Vec<(Name, Attr)>) -> ParseResult {
        let first = entries.len();
        let mut later_names = FxHashSet::default();
        self.parse_delimited("{", "}", |p| {
            let start = p.position();
            if !p.at("\"") && p.peek_keyword().is_none() {
                return Err(p.wrong_token("expected attribute name"));
            }
            let name = Name::new(&p.parse_keyword_or_string()?);
            if name.is_empty() {
                return Err(p.error_at(start, "an attribute name cannot be empty"));
            }
            let earlier = &entries[first..];
            if earlier.iter().take(SMALL_DICTIONARY).any(|entry| entry.0 == name)
                || (earlier.len() >= SMALL_DICTIONARY && !later_names.insert(name))
            {
                return Err(p.error_at(
                    start,
                    format_args!("duplicate key '{name}' in dictionary attribute"),
                ));
            }
            entries.push((name, if p.eat("=") { p.parse_attribute()? } else { Attr::unit() }));
            Ok(())
        })
    }

    fn parse_strided(&mut self) -> ParseResult<Attr> {
        let strides = self.parse_list("[", "]", Self::parse_stride)?;
        if !self.eat(",") {
            return Ok(Attr::strided(0, &strides));
        }
        self.expect_keyword("offset")?;
        self.expect(":")?;
        Ok(Attr::strided(self.parse_stride()?, &strides))
    }

    fn parse_stride(&mut self) -> ParseResult<i64> {
        let start = self.position();
        match self.parse_optional_i64()? {
            None if self.eat("?") => Ok(DYNAMIC),
            None | Some(DYNAMIC) => {
                Err(self.error_at(start, "expected a 64-bit signed integer or '?'"))
            }
            Some(value) => Ok(value),
        }
    }

    /// Reads the `[id]<referenced>` of a distinct attribute.
    pub(super) fn parse_distinct(&mut self) -> ParseResult<Attr> {
        let start = self.position();
        self.expect("[")?;
        let id = self.parse_digits(false).and_then(|number| self.number_to_i64(number))?;
        self.expect("]")?;
        let referenced =
            self.in_angles(|p| if p.at(">") { Ok(Attr::unit()) } else { p.parse_attribute() })?;
        let (first_referenced, attr) = *self
            .definitions
            .distinct
            .entry(id)
            .or_insert_with(|| (referenced, Attr::distinct(referenced)));
        if first_referenced != referenced {
            return Err(self.error_at(
                start,
                format_args!("distinct[{id}] already refers to {first_referenced}"),
            ));
        }
        Ok(attr)
    }
}
