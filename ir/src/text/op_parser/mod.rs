//! Reads ops, blocks and regions.

mod ahead;
mod file;
mod occurrences;
mod operations;
mod regions;
mod values;

pub use file::{ParseOptions, parse_source};
pub use occurrences::{Occurrence, parse_occurrences};
pub use regions::Argument;
pub use values::Operand;

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::{ParseResult, Parser, PendingLocation, Pos};
use crate::{Diagnostic, Location, Op, OpName, OpState, Rewriter, Value};

/// What an op's custom syntax is read with: a [`Parser`] that also knows values, blocks and regions.
pub struct OpParser<'s> {
    parser: Parser<'s>,
    rewriter: &'s mut Rewriter,
    values: values::ValueNames<'s>,
    /// One entry per region being read.
    block_scopes: Vec<regions::BlockScope<'s>>,
    /// The op whose syntax is being read.
    current: CurrentOp,
    /// The names of the results of the ops being read, outermost first.
    result_names: Vec<operations::ResultName>,
    /// Op names as written, with the default dialect that they were written under if they have none.
    op_names: FxHashMap<(Option<&'static str>, &'s str), OpName>,
    /// Trailing locations, whose aliases may be defined at the end of the file.
    locations: Vec<(Located, PendingLocation)>,
    /// How many more times to look for functions that other threads could read.
    guesses_left: u8,
}

#[derive(Clone, Copy)]
struct CurrentOp {
    name: Option<OpName>,
    position: Pos,
    location: Location,
    result_count: usize,
    default_dialect: Option<&'static str>,
}

enum Located {
    Op(Op),
    Argument(Value),
}

impl<'s> std::ops::Deref for OpParser<'s> {
    type Target = Parser<'s>;

    #[inline]
    fn deref(&self) -> &Parser<'s> {
        &self.parser
    }
}

impl<'s> std::ops::DerefMut for OpParser<'s> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Parser<'s> {
        &mut self.parser
    }
}

impl<'s> OpParser<'s> {
    fn new(parser: Parser<'s>, rewriter: &'s mut Rewriter) -> Self {
        let current = CurrentOp {
            name: None,
            position: parser.position(),
            location: Location::UNKNOWN,
            result_count: 0,
            default_dialect: Some("builtin"),
        };
        OpParser {
            parser,
            rewriter,
            values: values::ValueNames::default(),
            block_scopes: Vec::new(),
            current,
            result_names: Vec::new(),
            op_names: FxHashMap::default(),
            locations: Vec::new(),
            guesses_left: 0,
        }
    }

    /// The IR read so far.
    #[inline]
    pub fn ir(&self) -> &crate::Ir {
        self.rewriter
    }

    /// For syntax that implies ops, such as the body of a named `linalg` op.
    pub fn rewriter(&mut self) -> &mut Rewriter {
        self.rewriter
    }

    /// How many results were named before the `=`.
    pub fn result_count(&self) -> usize {
        self.current.result_count
    }

    /// An error at the name of the op.
    pub fn op_error(&self, message: impl Display) -> Diagnostic {
        let name = self.current.name.map_or("", |name| name.as_str());
        self.error_at(self.current.position, format_args!("custom op '{name}' {message}"))
    }

    /// One or more items with commas between them.
    pub fn parse_comma_separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items with commas between them, inside `open` and `close`.
    pub fn parse_list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.parse_comma_separated(item)?;
        self.expect(close)?;
        Ok(items)
    }

    /// An attribute dictionary, if one follows.
    #[inline]
    pub fn parse_attr_dict(&mut self, state: &mut OpState) -> ParseResult {
        if self.at("{") { self.parse_required_attr_dict(state) } else { Ok(()) }
    }

    /// `attributes` and a dictionary, if they follow.
    pub fn parse_attr_dict_with_keyword(&mut self, state: &mut OpState) -> ParseResult {
        if self.eat_keyword("attributes") { self.parse_required_attr_dict(state) } else { Ok(()) }
    }

    fn parse_required_attr_dict(&mut self, state: &mut OpState) -> ParseResult {
        let mut entries = Vec::new();
        self.parse_dictionary_entries(&mut entries)?;
        if let Some((name, _)) = entries.iter().find(|(name, _)| state.get_attr(name).is_some()) {
            return Err(self.op_error(format_args!(
                "attribute '{name}' occurs more than once in the attribute list"
            )));
        }
        state.attributes.append(&mut entries);
        Ok(())
    }
}
