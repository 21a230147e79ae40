//! What starts with `#` or `!`: aliases, and dialects' own attributes and types.

use crate::builtin::{
    ATTR_DEFS, Attr, AttrKind, DialectDef, Name, Registry, TYPE_DEFS, Type, TypeKind,
};
use crate::text::parser::{KEYWORD_REST, is_in_class};
use crate::text::{ParseResult, Parser, Pos};

enum Extended {
    Alias(Attr),
    Registered(Name, Vec<Attr>),
    Opaque(Name, OpaqueBody),
}

/// The text of an attribute or type with no definition.
///
/// Aliases and distinct ids only mean something within one file, so they are cut out of the text
/// and kept as values.
#[derive(Default)]
struct OpaqueBody {
    text: String,
    embedded: Vec<(usize, Attr)>,
}

impl Parser<'_> {
    pub(super) fn parse_extended_type(&mut self) -> ParseResult<Type> {
        let start = self.position();
        match self.parse_extended(b'!', &TYPE_DEFS)? {
            Extended::Alias(value) => {
                value.as_type().ok_or_else(|| self.error_at(start, "expected a type"))
            }
            Extended::Registered(name, parameters) => {
                Ok(Type::new(TypeKind::Dialect { name, parameters: &parameters }))
            }
            Extended::Opaque(dialect, OpaqueBody { text, embedded }) => {
                Ok(Type::new(TypeKind::Opaque { dialect, text: &text, embedded: &embedded }))
            }
        }
    }

    pub(super) fn parse_extended_attribute(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let start = self.position();
        let attr = match self.parse_extended(b'#', &ATTR_DEFS)? {
            Extended::Alias(value) => value,
            Extended::Registered(name, parameters) => {
                Attr::new(AttrKind::Dialect { name, parameters: &parameters })
            }
            Extended::Opaque(dialect, OpaqueBody { text, embedded }) => {
                let ty = self.type_or_trailing(known)?.filter(|&ty| ty != Type::none());
                Attr::new(AttrKind::Opaque { dialect, text: &text, embedded: &embedded, ty })
            }
        };
        match (known, attr.ty()) {
            (Some(known), Some(found)) if known != found => Err(self.error_at(
                start,
                format_args!("expected an attribute of type '{known}', but got '{found}'"),
            )),
            _ => Ok(attr),
        }
    }

    fn parse_extended(&mut self, sigil: u8, registry: &Registry) -> ParseResult<Extended> {
        let start = self.position();
        if let Some(name) = self.alias_name_at(start.0) {
            self.advance(name.len());
            return self.use_alias(name, start).map(Extended::Alias);
        }
        let name = &self.parse_suffix_id(sigil)?[1..];
        if let Some(definition) = registry.get(name) {
            return self.parse_registered(definition);
        }
        let name_end = start.0 + 1 + name.len();
        let (dialect, mnemonic) = name.split_once('.').unwrap_or((name, ""));
        if dialect.is_empty() || dialect.contains('-') || dialect.as_bytes()[0].is_ascii_digit() {
            return Err(self.error_at(start, format_args!("invalid dialect namespace '{dialect}'")));
        }
        let mut body = OpaqueBody { text: mnemonic.to_owned(), ..OpaqueBody::default() };
        if name == dialect {
            // The long form, `#dialect<mnemonic ..>`.
            self.advance(1);
            if let Some(definition) = self
                .peek_keyword()
                .and_then(|mnemonic| registry.get(&*format!("{dialect}.{mnemonic}")))
            {
                self.parse_keyword()?;
                let parsed = self.parse_registered(definition)?;
                return self.expect(">").map(|()| parsed);
            }
            self.read_opaque_body(name_end, &mut body)?;
        } else if self.byte_at(name_end) == b'<' {
            body.text.push('<');
            self.read_opaque_body(name_end, &mut body)?;
            body.text.push('>');
        }
        if let Some(known) = misspelled(name, registry) {
            let sigil = char::from(sigil);
            return Err(self.error_at(
                start,
                format_args!("unknown '{sigil}{name}'; did you mean '{sigil}{known}'?"),
            ));
        }
        Ok(Extended::Opaque(Name::new(dialect), body))
    }

    fn parse_registered(&mut self, definition: &DialectDef) -> ParseResult<Extended> {
        Ok(Extended::Registered(Name::new(definition.name), (definition.parse)(self)?))
    }

    /// Appends what stands between the `<` at `open` and its partner, and moves past them.
    fn read_opaque_body(&mut self, open: usize, body: &mut OpaqueBody) -> ParseResult {
        let mut closers = vec![b'>'];
        let (mut copied, mut at) = (open + 1, open + 1);
        while let Some(&closer) = closers.last() {
            if let Some((value, end)) = self.parse_embedded(at)? {
                body.text.push_str(&self.text[copied..at]);
                body.embedded.push((body.text.len(), value));
                (copied, at) = (end, end);
                continue;
            }
            match self.byte_at(at) {
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if self.byte_at(at + 1) == b'>' => at += 1,
                // In `d0 >= 0` within parentheses, as an integer set has it, neither is a bracket.
                b'>' if closer == b')' && self.byte_at(at + 1) == b'=' => {}
                b'"' => at = self.string_end(at)? - 1,
                byte if byte == closer => drop(closers.pop()),
                0 | b'>' | b')' | b']' | b'}' => {
                    let message = format!(
                        "unbalanced brackets in a dialect's syntax: expected '{}'",
                        char::from(closer)
                    );
                    return Err(self.error_at(Pos(open), message));
                }
                _ => {}
            }
            at += 1;
        }
        body.text.push_str(&self.text[copied..at - 1]);
        if body.embedded.is_empty() && body.text.contains("\r\n") {
            body.text = body.text.replace("\r\n", "\n");
        }
        self.offset = at;
        self.advance(0);
        Ok(())
    }

    /// The value and end of the defined alias or distinct attribute that starts at `at`.
    fn parse_embedded(&mut self, at: usize) -> ParseResult<Option<(Attr, usize)>> {
        if let Some(name) = self.alias_name_at(at).filter(|name| self.definitions.is_defined(name))
        {
            return Ok(Some((self.use_alias(name, Pos(at))?, at + name.len())));
        }
        let rest = &self.text.as_bytes()[at..];
        if !rest.starts_with(b"distinct[") || is_in_class(self.byte_at(at - 1), KEYWORD_REST) {
            return Ok(None);
        }
        self.offset = at;
        Ok(Some((self.parse_attribute()?, self.offset)))
    }
}

/// A registered name that `name` is too close to for it to be anything but a slip.
fn misspelled(name: &str, registry: &Registry) -> Option<&'static str> {
    let dialect = name.split_inclusive('.').next()?;
    let is_near = |known: &&str| {
        known.starts_with(dialect)
            && known.len() > dialect.len() + 4
            && strsim::osa_distance(known, name) == 1
    };
    registry.keys().copied().filter(is_near).min()
}
