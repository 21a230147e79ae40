//! What starts with `#` or `!`: aliases, and dialects' own attributes and types.

use crate::builtin::{ATTR_DEFS, Attr, DialectDef, Name, Registry, TYPE_DEFS, Type, spelling};
use crate::text::parser::{KEYWORD_REST, is_in_class};
use crate::text::{ParseResult, Parser, Pos};
use crate::unknown_op::is_closed_dialect;

/// How many edits away a name may be, and still be suggested.
const MAX_SLIPS: usize = 3;

enum Extended {
    Alias(Attr),
    Registered(&'static DialectDef, Vec<Attr>),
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

impl OpaqueBody {
    fn push(&mut self, text: &str) {
        self.text.push_str(&text.replace("\r\n", "\n"));
    }
}

impl Parser<'_> {
    pub(super) fn parse_extended_type(&mut self) -> ParseResult<Type> {
        let start = self.position();
        match self.parse_extended(b'!', &TYPE_DEFS)? {
            Extended::Alias(value) => {
                value.as_type().ok_or_else(|| self.error_at(start, "expected a type"))
            }
            Extended::Registered(definition, mut parameters) => {
                if let Some(table) = definition.params() {
                    table.complete(self, start, &mut parameters, None)?;
                }
                Ok(Type::dialect(definition.name(), &parameters))
            }
            Extended::Opaque(dialect, OpaqueBody { text, embedded }) => {
                Ok(spelling::opaque_type(dialect, (&text, &embedded)))
            }
        }
    }

    pub(super) fn parse_extended_attribute(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let start = self.position();
        let attr = match self.parse_extended(b'#', &ATTR_DEFS)? {
            Extended::Alias(value) => value,
            Extended::Registered(definition, mut parameters) => {
                if let Some(table) = definition.params() {
                    table.complete(self, start, &mut parameters, known)?;
                }
                Attr::dialect(definition.name(), &parameters)
            }
            Extended::Opaque(dialect, OpaqueBody { text, embedded }) => {
                let ty = self.type_or_trailing(known)?.filter(|&ty| ty != Type::none());
                spelling::opaque_attr(dialect, (&text, &embedded), ty)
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
            let parameters = match definition.params() {
                Some(table) if !self.at("<") => table.parse_empty_body(self)?,
                _ => definition.parse(self)?,
            };
            return Ok(Extended::Registered(definition, parameters));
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
                let parameters = definition.parse(self)?;
                return self.expect(">").map(|()| Extended::Registered(definition, parameters));
            }
            self.read_opaque_body(name_end, &mut body)?;
        } else if self.byte_at(name_end) == b'<' {
            body.text.push('<');
            self.read_opaque_body(name_end, &mut body)?;
            body.text.push('>');
        }
        if is_closed_dialect(dialect) {
            let mnemonic = body.text.split(['<', ' ']).next().unwrap_or_default();
            return Err(self.error_at(start, explain_unknown(sigil, dialect, mnemonic, registry)));
        }
        Ok(Extended::Opaque(Name::new(dialect), body))
    }

    /// Appends what stands between the `<` at `open` and its partner, and moves past them.
    fn read_opaque_body(&mut self, open: usize, body: &mut OpaqueBody) -> ParseResult {
        let mut closers = vec![b'>'];
        let (mut copied, mut at) = (open + 1, open + 1);
        while let Some(&closer) = closers.last() {
            if let Some((value, end)) = self.parse_embedded(at)? {
                body.push(&self.text[copied..at]);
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
        body.push(&self.text[copied..at - 1]);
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

fn explain_unknown(sigil: u8, dialect: &str, mnemonic: &str, registry: &Registry) -> String {
    let what = if sigil == b'!' { "type" } else { "attribute" };
    let name = format!("{dialect}.{mnemonic}");
    let similar = registry.keys().filter(|known| known.len().abs_diff(name.len()) <= MAX_SLIPS);
    let nearest = similar.map(|known| (strsim::osa_distance(known, &name), known)).min();
    let hint = match nearest {
        Some((..=MAX_SLIPS, known)) => format!("; did you mean '{}{known}'?", char::from(sigil)),
        _ => String::new(),
    };
    format!("unknown {what} `{mnemonic}` in dialect `{dialect}`{hint}")
}
