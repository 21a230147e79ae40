//! Reads the ops of one name out of a text whose other ops may be unreadable.

use std::ops::Range;

use super::OpParser;
use crate::text::{ParseResult, Parser};
use crate::{FileId, Op, OpName, Rewriter, Value};

/// An op in custom syntax, read by itself.
pub struct Occurrence {
    /// The op, in a block of its own making.
    pub op: Op,
    /// Its text, from its name up to the next token.
    pub range: Range<usize>,
    /// Stand-ins for the values that it uses and does not define, each with its spelling.
    pub outer_values: Vec<(Value, String)>,
}

/// Reads the outermost ops in `text` that are called `name` and written in custom syntax.
pub fn parse_occurrences(
    rewriter: &mut Rewriter,
    text: &str,
    file: FileId,
    name: OpName,
) -> ParseResult<Vec<Occurrence>> {
    let region = rewriter.create_region();
    let block = rewriter.append_block(region, &[]);
    let mut p = OpParser::new(Parser::new(text, file), rewriter);
    let _scope = p.open_scope();
    let mut occurrences = Vec::new();
    while !p.at_end() {
        let start = p.position();
        if !p.at_op_named(name) {
            p.pass_token();
            continue;
        }
        p.parse_operation(block)?;
        let range = start.offset()..p.position().offset();
        let outer_values = p.values.take_undefined();
        occurrences.extend(block.last_op(p.ir()).map(|op| Occurrence { op, range, outer_values }));
    }
    p.resolve_locations()?;
    Ok(occurrences)
}

impl OpParser<'_> {
    /// Whether `name` follows, other than as the key of an attribute.
    fn at_op_named(&mut self, name: OpName) -> bool {
        let start = self.position();
        let is_there = self.eat_keyword(name.as_str()) && !self.at("=") && !self.at(",");
        self.reset(start);
        is_there
    }

    /// Moves on by a token, or by the whole definition of an alias, which an op may need.
    fn pass_token(&mut self) {
        let start = self.position();
        let is_passed = match self.peek_byte() {
            sigil @ (b'#' | b'!') => {
                let is_definition = self.parse_suffix_id(sigil).is_ok() && self.at("=");
                self.reset(start);
                (is_definition && self.parse_alias_or_resources().is_ok()) || {
                    self.reset(start);
                    self.parse_suffix_id(sigil).is_ok()
                }
            }
            sigil @ (b'%' | b'^' | b'@') => self.parse_suffix_id(sigil).is_ok(),
            b'"' => self.parse_bytes().is_ok(),
            _ => self.peek_keyword().is_some() && self.parse_keyword().is_ok(),
        };
        if !is_passed {
            self.reset(start);
            let length = self.text[start.offset()..].chars().next().map_or(0, char::len_utf8);
            self.advance(length);
        }
    }
}
