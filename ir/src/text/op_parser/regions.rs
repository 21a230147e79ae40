//! Reads regions, blocks and their arguments.

use rustc_hash::FxHashMap;

use super::{Located, OpParser, Operand};
use crate::limits::MAX_NESTING;
use crate::text::{ParseResult, PendingLocation, Pos};
use crate::{Block, Dictionary, OpName, OpState, Region, Trait, Type};

/// An argument of a region's first block that the op's syntax names ahead of the region.
#[derive(Clone)]
#[non_exhaustive]
pub struct Argument {
    /// Its name.
    pub name: Operand,
    /// Its type.
    pub ty: Type,
    /// The attributes that were written after the type.
    pub attrs: Dictionary,
    /// The location that was written last.
    pub location: Option<PendingLocation>,
}

impl Argument {
    /// An argument whose name and type were written apart.
    pub fn new(name: Operand, ty: Type) -> Self {
        Argument { name, ty, attrs: Dictionary::empty(), location: None }
    }
}

/// The block labels of one region, each with where it was first used if it is not yet defined.
pub(super) type BlockScope<'s> = FxHashMap<&'s str, (Block, Option<Pos>)>;

impl<'s> OpParser<'s> {
    /// `%name: type`, then attributes and a location if they follow.
    pub fn parse_argument(&mut self) -> ParseResult<Argument> {
        let mut argument = Argument::new(self.parse_value_name()?, self.parse_colon_type()?);
        argument.attrs = self.parse_optional_dictionary()?;
        argument.location = self.parse_optional_location()?;
        Ok(argument)
    }

    /// A dictionary, which is empty if none follows.
    pub fn parse_optional_dictionary(&mut self) -> ParseResult<Dictionary> {
        if !self.at("{") {
            return Ok(Dictionary::empty());
        }
        let mut entries = Vec::new();
        self.parse_dictionary_entries(&mut entries)?;
        Ok(Dictionary::new(entries))
    }

    /// A region in braces, whose first block has `arguments` or else declares its own.
    pub fn parse_region(&mut self, arguments: &[Argument]) -> ParseResult<Region> {
        if self.block_scopes.len() > MAX_NESTING {
            return Err(self.error(format_args!("regions are nested more than {MAX_NESTING} deep")));
        }
        if !self.eat("{") {
            return Err(self.wrong_token("expected '{' to begin a region"));
        }
        let region = self.rewriter.create_region();
        if !arguments.is_empty() || !self.at("}") {
            crate::limits::with_stack(|| self.parse_blocks(region, arguments))?;
        }
        self.expect("}")?;
        Ok(region)
    }

    /// A region if one follows, or else an empty one.
    pub fn parse_optional_region(&mut self, arguments: &[Argument]) -> ParseResult<Region> {
        if self.at("{") { self.parse_region(arguments) } else { Ok(self.rewriter.create_region()) }
    }

    fn parse_blocks(&mut self, region: Region, arguments: &[Argument]) -> ParseResult {
        let scope = self.open_scope();
        if self.peek_byte() != b'^' {
            let entry = self.rewriter.append_block(region, &[]);
            for argument in arguments {
                self.define_argument(entry, argument.clone())?;
            }
            self.parse_block_body(entry)?;
        } else if !arguments.is_empty() {
            return Err(self.error("invalid block name in region with named arguments"));
        }
        while !self.at("}") {
            let block = self.parse_block_header(region)?;
            self.parse_block_body(block)?;
        }
        self.close_scope(scope)
    }

    fn parse_block_body(&mut self, block: Block) -> ParseResult {
        while !matches!(self.peek_byte(), b'^' | b'}') {
            self.parse_operations(block)?;
        }
        Ok(())
    }

    fn parse_block_header(&mut self, region: Region) -> ParseResult<Block> {
        let position = self.position();
        let (label, block) = self.parse_label()?;
        let entry = self.block_scopes.last_mut().and_then(|scope| scope.get_mut(label));
        if entry.and_then(|(_, undefined)| undefined.take()).is_none() {
            return Err(self.error_at(position, format_args!("redefinition of block '{label}'")));
        }
        self.rewriter.ir.link_block(block, region, None);
        if self.at("(") {
            self.parse_list("(", ")", |parser| {
                let mut argument =
                    Argument::new(parser.parse_value_name()?, parser.parse_colon_type()?);
                argument.location = parser.parse_optional_location()?;
                parser.define_argument(block, argument)
            })?;
        }
        if self.eat(":") {
            Ok(block)
        } else {
            Err(self.wrong_token("expected ':' after block name"))
        }
    }

    fn define_argument(&mut self, block: Block, argument: Argument) -> ParseResult {
        if argument.name.number != 0 {
            return Err(
                self.error_at(argument.name.position, "result number not allowed in argument list")
            );
        }
        let (index, location) =
            (block.arguments(self.ir()).len(), self.location_at(argument.name.position));
        let value = self.rewriter.allocate_argument(block, index, argument.ty, location);
        self.locations
            .extend(argument.location.map(|location| (Located::Argument(value), location)));
        self.define(argument.name, value, 1)
    }

    /// A block's label, as the target of a branch.
    pub fn parse_successor(&mut self) -> ParseResult<Block> {
        Ok(self.parse_label()?.1)
    }

    fn parse_label(&mut self) -> ParseResult<(&'s str, Block)> {
        let position = self.position();
        if self.peek_byte() != b'^' {
            return Err(self.wrong_token("expected block name"));
        }
        let label = self.parser.parse_suffix_id(b'^')?;
        let scope = self.block_scopes.last_mut().expect("the file itself is a scope");
        let (block, _) = *scope
            .entry(label)
            .or_insert_with(|| (self.rewriter.ir.allocate_block(), Some(position)));
        Ok((label, block))
    }

    pub(super) fn open_scope(&mut self) -> usize {
        self.block_scopes.push(BlockScope::default());
        self.values.scope_start()
    }

    pub(super) fn close_scope(&mut self, start: usize) -> ParseResult {
        self.values.forget_from(start);
        let labels = self.block_scopes.pop().unwrap_or_default();
        match labels.values().filter_map(|&(_, undefined)| undefined).min() {
            Some(position) => Err(self.error_at(position, "reference to an undefined block")),
            None => Ok(()),
        }
    }

    /// Gives `region` a block if it has none, and that block an operand-less `terminator` if it has none.
    pub fn ensure_terminator(&mut self, region: Region, terminator: impl Into<OpName>) {
        let block =
            region.last_block(self.ir()).unwrap_or_else(|| self.rewriter.append_block(region, &[]));
        if !block.last_op(self.ir()).is_some_and(|op| op.has_trait(self.ir(), Trait::Terminator)) {
            let state = OpState::new(terminator, self.current.location);
            let op = self.rewriter.allocate(&state);
            self.rewriter.ir.link_op(op, block, None);
        }
    }
}
