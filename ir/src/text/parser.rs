//! The parser's cursor: punctuation, keywords, positions and errors.

use std::cell::Cell;
use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::read::Definitions;
use crate::builtin::{Attr, FileId, Location, Type};
use crate::diagnostic::Diagnostic;
use crate::limits::{MAX_NESTING, with_stack};

/// The result of parsing, which stops at the first error.
pub type ParseResult<T = ()> = Result<T, Diagnostic>;

/// A byte offset in a parser's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pos(pub(super) usize);

impl Pos {
    /// The number of bytes before this position.
    pub fn offset(self) -> usize {
        self.0
    }
}

/// The last position whose line was asked for. The next is nearly always close by.
#[derive(Clone, Copy)]
struct LineCursor {
    offset: usize,
    line: u32,
    line_start: usize,
}

pub(super) const KEYWORD_START: u8 = 1;
pub(super) const KEYWORD_REST: u8 = 2;
const SUFFIX_ID: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => KEYWORD_START | KEYWORD_REST | SUFFIX_ID,
            b'0'..=b'9' | b'$' | b'.' => KEYWORD_REST | SUFFIX_ID,
            b'-' => SUFFIX_ID,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub(super) fn is_in_class(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// Reads MLIR text. There are no tokens: the parser always rests on the first byte of the next one.
///
/// ```
/// use transform_ir::{FileId, Parser, Type};
///
/// let mut p = Parser::new("lanes = 4 : f32 // done", FileId::new("example"));
/// assert!(p.eat_keyword("lanes") && p.eat("="));
/// assert_eq!(p.parse_i64().unwrap(), 4);
/// assert_eq!(p.parse_colon_type().unwrap(), Type::f32());
/// assert!(p.at_end());
/// ```
pub struct Parser<'s> {
    pub(super) text: &'s str,
    pub(super) offset: usize,
    file: FileId,
    lines: Cell<LineCursor>,
    pub(super) depth: usize,
    /// The greatest `depth` since the current alias definition began.
    pub(super) deepest: usize,
    pub(super) definitions: Definitions<'s>,
    pub(super) known_types: FxHashMap<&'s str, Type>,
    pub(super) known_maps: FxHashMap<&'s str, Attr>,
}

impl<'s> Parser<'s> {
    /// Starts at the first token of `text`.
    pub fn new(text: &'s str, file: FileId) -> Self {
        Self::starting_at_line(text, file, 1)
    }

    /// Like [`new`](Self::new), for text that begins on this line of its file.
    pub(crate) fn starting_at_line(text: &'s str, file: FileId, line: u32) -> Self {
        let mut parser = Self {
            text: text.strip_prefix('\u{FEFF}').unwrap_or(text),
            offset: 0,
            file,
            lines: Cell::new(LineCursor { offset: 0, line, line_start: 0 }),
            depth: 0,
            deepest: 0,
            definitions: Definitions::default(),
            known_types: FxHashMap::default(),
            known_maps: FxHashMap::default(),
        };
        parser.advance(0);
        parser
    }

    /// A parser of the same text that knows the same aliases.
    pub(super) fn fork(&self) -> Self {
        Self {
            lines: self.lines.clone(),
            definitions: self.definitions.only_aliases(),
            known_types: FxHashMap::default(),
            known_maps: FxHashMap::default(),
            ..*self
        }
    }

    /// The start of the next token.
    #[inline]
    pub fn position(&self) -> Pos {
        Pos(self.offset)
    }

    /// Goes back to an earlier position.
    #[inline]
    pub fn reset(&mut self, position: Pos) {
        self.offset = position.0;
    }

    /// The file, line and column of a position.
    pub fn location_at(&self, position: Pos) -> Location {
        let bytes = self.text.as_bytes();
        let target = position.0.min(bytes.len());
        let mut cursor = self.lines.get();
        if target >= cursor.offset {
            let passed = &bytes[cursor.offset..target];
            if let Some(last) = memchr::memrchr(b'\n', passed) {
                let earlier = memchr::memchr_iter(b'\n', &passed[..last]).count();
                cursor.line = cursor.line.wrapping_add(earlier as u32 + 1);
                cursor.line_start = cursor.offset + last + 1;
            }
        } else if target < cursor.line_start {
            let crossed = memchr::memchr_iter(b'\n', &bytes[target..cursor.line_start]).count();
            cursor.line = cursor.line.wrapping_sub(crossed as u32);
            cursor.line_start = memchr::memrchr(b'\n', &bytes[..target]).map_or(0, |at| at + 1);
        }
        cursor.offset = target;
        self.lines.set(cursor);
        Location::file_line_col(self.file, cursor.line, (target - cursor.line_start + 1) as u32)
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.stray_character().unwrap_or_else(|| self.error_at(self.position(), message))
    }

    /// An error that names the next character, if no token starts with it. It may well be invisible.
    fn stray_character(&self) -> Option<Diagnostic> {
        let next = self.text.get(self.offset..)?.chars().next()?;
        let message = format_args!("unexpected character U+{:04X}", u32::from(next));
        (!next.is_ascii_graphic() && !next.is_ascii_whitespace())
            .then(|| self.error_at(self.position(), message))
    }

    /// An error at a position. The end of the text counts as part of its last line.
    #[cold]
    pub fn error_at(&self, position: Pos, message: impl Display) -> Diagnostic {
        let last = self.text.floor_char_boundary(self.text.len().saturating_sub(1));
        Diagnostic::error(self.location_at(position.min(Pos(last))), message)
    }

    /// An error about something missing, which points just past the previous token.
    #[cold]
    pub(crate) fn wrong_token(&self, message: impl Display) -> Diagnostic {
        let mut before = self.text[..self.offset].trim_end_matches([' ', '\t']);
        while let Some(rest) = before.strip_suffix(['\n', '\r']) {
            let line_start = rest.rfind('\n').map_or(0, |at| at + 1);
            let code_end = rest[line_start..].find("//").map_or(rest.len(), |at| line_start + at);
            before = rest[..code_end].trim_end_matches([' ', '\t']);
        }
        let offset = if before.is_empty() { self.offset } else { before.len() };
        self.stray_character().unwrap_or_else(|| self.error_at(Pos(offset), message))
    }

    /// Whether all the text has been read.
    #[inline]
    pub fn at_end(&self) -> bool {
        self.offset >= self.text.len()
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub fn peek_byte(&self) -> u8 {
        self.byte_at(self.offset)
    }

    #[inline]
    pub(super) fn byte_at(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The first offset from `start` on whose byte fails `accept`.
    #[inline]
    pub(super) fn scan(&self, start: usize, accept: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        let mut end = start;
        while end < bytes.len() && accept(bytes[end]) {
            end += 1;
        }
        end
    }

    /// Moves past `length` bytes, and the whitespace and comments after them.
    #[inline]
    pub(super) fn advance(&mut self, length: usize) {
        self.offset = self.scan(self.offset + length, is_whitespace);
        if self.peek_byte() == b'/' {
            self.skip_comments();
        }
    }

    fn skip_comments(&mut self) {
        while let rest @ [b'/', b'/', ..] = &self.text.as_bytes()[self.offset..] {
            let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            self.offset = self.scan(self.offset + length, is_whitespace);
        }
    }

    /// Moves to `end`, returning the text passed over.
    #[inline]
    pub(super) fn take_until(&mut self, end: usize) -> &'s str {
        let token = &self.text[self.offset..end];
        self.advance(token.len());
        token
    }

    /// Whether this punctuation comes next. `-` does not match `->`, nor `{` match `{-#`.
    #[inline]
    pub fn at(&self, punctuation: &str) -> bool {
        let rest = &self.text.as_bytes()[self.offset..];
        match *punctuation.as_bytes() {
            [b'-'] => rest.starts_with(b"-") && !rest.starts_with(b"->"),
            [b'{'] => rest.starts_with(b"{") && !rest.starts_with(b"{-#"),
            [byte] => rest.first() == Some(&byte),
            _ => rest.starts_with(punctuation.as_bytes()),
        }
    }

    /// Reads this punctuation if it comes next.
    #[inline]
    pub fn eat(&mut self, punctuation: &str) -> bool {
        let found = self.at(punctuation);
        if found {
            self.advance(punctuation.len());
        }
        found
    }

    /// Reads this punctuation.
    #[inline]
    pub fn expect(&mut self, punctuation: &str) -> ParseResult {
        if self.eat(punctuation) {
            return Ok(());
        }
        Err(self.wrong_token(format_args!("expected '{punctuation}'")))
    }

    /// The bare identifier that comes next.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'s str> {
        is_in_class(self.peek_byte(), KEYWORD_START).then(|| {
            let end = self.scan(self.offset + 1, |byte| is_in_class(byte, KEYWORD_REST));
            &self.text[self.offset..end]
        })
    }

    /// Whether this keyword comes next.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.text.as_bytes()[self.offset..].starts_with(keyword.as_bytes())
            && !is_in_class(self.byte_at(self.offset + keyword.len()), KEYWORD_REST)
    }

    /// Whether `name =` comes next.
    pub(crate) fn at_key(&mut self) -> bool {
        let start = self.position();
        let Some(keyword) = self.peek_keyword() else { return false };
        self.advance(keyword.len());
        let is_key = self.at("=");
        self.reset(start);
        is_key
    }

    /// Reads this keyword if it comes next.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.advance(keyword.len());
        }
        found
    }

    /// Reads this keyword.
    #[inline]
    pub fn expect_keyword(&mut self, keyword: &str) -> ParseResult {
        if self.eat_keyword(keyword) {
            return Ok(());
        }
        Err(self.error(format_args!("expected '{keyword}'")))
    }

    /// Reads any bare identifier.
    #[inline]
    pub fn parse_keyword(&mut self) -> ParseResult<&'s str> {
        let keyword = self.peek_keyword().ok_or_else(|| self.error("expected valid keyword"))?;
        self.advance(keyword.len());
        Ok(keyword)
    }

    /// The end of the name whose sigil is at `start`: all digits, or an identifier.
    #[inline]
    pub(super) fn suffix_id_end(&self, start: usize) -> usize {
        if self.byte_at(start + 1).is_ascii_digit() {
            self.scan(start + 1, |byte| byte.is_ascii_digit())
        } else {
            self.scan(start + 1, |byte| is_in_class(byte, SUFFIX_ID))
        }
    }

    /// Reads a name such as `%x` or `^bb0`, and returns it with its sigil.
    #[inline]
    pub(crate) fn parse_suffix_id(&mut self, sigil: u8) -> ParseResult<&'s str> {
        let what = match sigil {
            b'%' => "SSA operand",
            b'^' => "block name",
            b'!' => "type identifier",
            _ => "attribute name",
        };
        if self.peek_byte() != sigil {
            return Err(self.wrong_token(format_args!("expected {what}")));
        }
        let end = self.suffix_id_end(self.offset);
        if end == self.offset + 1 {
            return Err(self.error(format_args!("invalid {what}")));
        }
        Ok(self.take_until(end))
    }

    /// Reads `open`, any number of comma-separated items, and `close`.
    pub fn parse_delimited(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> ParseResult,
    ) -> ParseResult {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        if self.eat(close) {
            return Ok(());
        }
        Err(self.wrong_token(format_args!("expected ',' or '{close}'")))
    }

    /// Like [`parse_delimited`](Self::parse_delimited), collecting the items.
    pub fn parse_list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        self.parse_delimited(open, close, |p| item(p).map(|parsed| items.push(parsed)))?;
        Ok(items)
    }

    /// Notes that something `levels` deep stands at the current depth.
    pub(super) fn reach(&mut self, levels: usize) -> ParseResult {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING {
            return Err(
                self.error(format_args!("nesting is deeper than the limit of {MAX_NESTING}"))
            );
        }
        Ok(())
    }

    /// Parses one level deeper, within the nesting limit.
    pub(crate) fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.reach(1)?;
        self.depth += 1;
        let result = with_stack(|| parse(self));
        self.depth -= 1;
        result
    }
}

#[inline]
fn is_whitespace(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\r' | 0)
}
