//! What a file defines beside its ops: aliases and resources.

use rustc_hash::FxHashMap;

use crate::builtin::{Attr, Name, Resources, spelling};
use crate::limits::{MAX_EXPANSION, MAX_FILE_EXPANSION};
use crate::text::{ParseResult, Parser, Pos};

#[derive(Clone, Copy)]
struct Alias {
    /// For a type alias, a type attribute.
    value: Attr,
    depth: usize,
    /// The length of its text with every alias in it written out.
    size: usize,
}

#[derive(Default)]
pub(in crate::text) struct Definitions<'s> {
    /// By name, with its sigil.
    aliases: FxHashMap<&'s str, Alias>,
    pub(super) is_in_alias: bool,
    /// The size of the aliases that the current alias definition has used.
    expansion: usize,
    /// How many bytes the text so far stands for, where that can be far more than its own.
    total_expansion: usize,
    /// For each id, what it refers to and the attribute made for it.
    pub(super) distinct: FxHashMap<i64, (Attr, Attr)>,
    resources: Resources,
}

impl Definitions<'_> {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.aliases.contains_key(name)
    }

    pub(in crate::text) fn only_aliases(&self) -> Self {
        Self { aliases: self.aliases.clone(), ..Self::default() }
    }
}

impl<'s> Parser<'s> {
    /// Reads a `#name = ..`, `!name = ..` or `{-# .. #-}`, if one comes next.
    pub(crate) fn parse_alias_or_resources(&mut self) -> ParseResult<bool> {
        match self.peek_byte() {
            sigil @ (b'#' | b'!') => self.parse_alias_definition(sigil)?,
            b'{' if self.at("{-#") => {
                self.parse_delimited("{-#", "#-}", Self::parse_resource_section)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether a `distinct` id has been read, which holds for the rest of the file.
    pub(in crate::text) fn has_distinct_attributes(&self) -> bool {
        !self.definitions.distinct.is_empty()
    }

    /// The resources read so far.
    pub(crate) fn take_resources(&mut self) -> Resources {
        std::mem::take(&mut self.definitions.resources)
    }

    /// The `#name` or `!name` at `start`, if it has the form of an alias: no dot and no body.
    pub(super) fn alias_name_at(&self, start: usize) -> Option<&'s str> {
        if !matches!(self.byte_at(start), b'#' | b'!') {
            return None;
        }
        let end = self.suffix_id_end(start);
        let name = &self.text[start..end];
        (name.len() > 1 && !name.contains('.') && self.byte_at(end) != b'<').then_some(name)
    }

    /// The value of the alias `name`, which is written at `position`.
    pub(super) fn use_alias(&mut self, name: &str, position: Pos) -> ParseResult<Attr> {
        let Some(&alias) = self.definitions.aliases.get(name) else {
            return Err(
                self.error_at(position, format_args!("undefined symbol alias id '{}'", &name[1..]))
            );
        };
        // The name itself has already been counted as a level.
        self.reach(alias.depth.saturating_sub(1))?;
        self.definitions.expansion = self.definitions.expansion.saturating_add(alias.size);
        // Every op may have a long chain of call sites, which is printed as an alias again.
        if !self.definitions.is_in_alias && alias.value.as_location().is_none() {
            self.expand(position, alias.size)?;
        }
        Ok(alias.value)
    }

    /// Counts `size` bytes that the text at `position` stands for, unless the file has too many then.
    pub(in crate::text) fn expand(&mut self, position: Pos, size: usize) -> ParseResult {
        let limit = self.text.len().saturating_mul(256).saturating_add(MAX_FILE_EXPANSION);
        let total = self.definitions.total_expansion.saturating_add(size);
        if total > limit {
            let message = format_args!("the file expands past the limit of {limit} bytes");
            return Err(self.error_at(position, message));
        }
        self.definitions.total_expansion = total;
        Ok(())
    }

    /// What [`expand`](Self::expand) has counted. It then starts again from nothing.
    pub(in crate::text) fn take_expansion(&mut self) -> usize {
        std::mem::take(&mut self.definitions.total_expansion)
    }

    fn parse_alias_definition(&mut self, sigil: u8) -> ParseResult {
        let start = self.position();
        let name = self.parse_suffix_id(sigil)?;
        if self.definitions.is_defined(name) {
            return Err(self.error_at(start, format_args!("redefinition of alias '{name}'")));
        }
        if name.contains('.') {
            return Err(self.error_at(
                start,
                "an alias name cannot contain '.', which marks a dialect's name",
            ));
        }
        self.expect("=")?;
        (self.deepest, self.definitions.expansion, self.definitions.is_in_alias) = (0, 0, true);
        let value = if sigil == b'#' {
            self.parse_attribute()
        } else {
            self.parse_type().map(Attr::of_type)
        };
        self.definitions.is_in_alias = false;
        let (value, expansion) = (value?, self.definitions.expansion);
        if expansion > MAX_EXPANSION {
            return Err(self.error_at(
                start,
                format_args!("'{name}' expands past the limit of {MAX_EXPANSION} bytes"),
            ));
        }
        // No dialect is there to suggest a name for it.
        if sigil == b'#' && value.as_type().is_none() && spelling::note_alias(value) {
            self.definitions.resources.aliases.entry(value).or_insert(Name::new(name));
        }
        let size = expansion + (self.offset - start.0);
        self.definitions.aliases.insert(name, Alias { value, depth: self.deepest, size });
        Ok(())
    }

    fn parse_resource_section(&mut self) -> ParseResult {
        let is_external = self.eat_keyword("external_resources");
        if !is_external && !self.eat_keyword("dialect_resources") {
            return Err(self.error("expected 'dialect_resources' or 'external_resources'"));
        }
        self.expect(":")?;
        self.parse_delimited("{", "}", |p| {
            let owner = Name::new(p.parse_keyword()?);
            p.expect(":")?;
            p.parse_delimited("{", "}", |p| {
                let key = Name::new(&p.parse_keyword_or_string()?);
                p.expect(":")?;
                let value = p.parse_resource_value(!is_external && owner == "builtin")?;
                let Resources { dialects, external, .. } = &mut p.definitions.resources;
                let section = if is_external { external } else { dialects };
                section.entry(owner).or_default().insert(key, value);
                Ok(())
            })
        })
    }

    /// Reads a string or a boolean, and returns it as it is to be printed.
    fn parse_resource_value(&mut self, is_blob: bool) -> ParseResult<String> {
        let start = self.position();
        if !is_blob && (self.at_keyword("true") || self.at_keyword("false")) {
            return self.parse_keyword().map(str::to_owned);
        }
        if !self.at("\"") {
            return Err(self.error("expected a string as the resource's value"));
        }
        let mut literal = self.take_until(self.string_end(self.offset)?).to_owned();
        if is_blob {
            let blob = &literal.as_bytes()[1..literal.len() - 1];
            let is_hex = blob.starts_with(b"0x") && const_hex::check(blob).is_ok();
            let head = blob.get(.."0x00000000".len()).filter(|_| is_hex);
            let alignment = head.and_then(|head| const_hex::decode_to_array(head).ok());
            let alignment = alignment.map(u32::from_le_bytes);
            if alignment.is_none_or(|alignment| alignment.count_ones() > 1) {
                let message =
                    "expected a hex string whose first 4 bytes are a power-of-two alignment";
                return Err(self.error_at(start, message));
            }
            literal["\"0x".len()..].make_ascii_uppercase();
        }
        Ok(literal)
    }
}
