//! Reads a whole file.

use super::{Located, OpParser};
use crate::text::{ParseResult, Parser};
use crate::{Diagnostic, FileId, Location, Module, Op, OpState, OpView, Rewriter};

/// How [`parse_source`] reads.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Whether to verify what was read. On by default.
    pub verify: bool,
    /// The number of the text's first line, for a text that is part of a file.
    pub first_line: u32,
    /// Whether the text is an excerpt, such as an example. The values that it uses but does not
    /// define become arguments of the module's block, which no verifier accepts.
    pub excerpt: bool,
    /// Whether a module is put around a text that is not one. Otherwise the text has to be a single op.
    pub implicit_module: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        ParseOptions { verify: true, first_line: 1, excerpt: false, implicit_module: true }
    }
}

/// Reads MLIR text, verifies it and returns its module. Unless the text is one module, one is put around it.
///
/// ```
/// use transform_ir::{ParseOptions, Rewriter, parse_source};
///
/// let mut rewriter = Rewriter::new();
/// let error = parse_source(&mut rewriter, r#""my.op"(%x) : (i32) -> ()"#, "input.mlir", ParseOptions::default());
/// assert_eq!(error.unwrap_err().to_string(), "input.mlir:1:9: error: use of undeclared SSA value name '%x'");
/// ```
pub fn parse_source(
    rewriter: &mut Rewriter,
    text: &str,
    file_name: &str,
    options: ParseOptions,
) -> Result<Op, Diagnostic> {
    crate::OpName::check_registry().map_err(|clash| Diagnostic::error(Location::UNKNOWN, clash))?;
    let file = FileId::new(file_name);
    // Room that is never written to costs no memory, so a smaller file gets enough for unrolling too.
    rewriter.ir.reserve_for_text(text.len().max(text.len().saturating_mul(6).min(24 << 20)));
    let parser = Parser::starting_at_line(text, file, options.first_line);
    let module =
        OpParser::new(parser, rewriter).parse_file(Location::file_line_col(file, 0, 0), options)?;
    if options.verify {
        crate::verifier::verify_if_changed(&mut rewriter.ir, module)?;
    }
    Ok(module)
}

impl OpParser<'_> {
    fn parse_file(&mut self, location: Location, options: ParseOptions) -> ParseResult<Op> {
        let region = self.rewriter.create_region();
        let block = self.rewriter.append_block(region, &[]);
        let scope = self.open_scope();
        if self.rewriter.is_unwatched() {
            self.guesses_left = super::ahead::GUESSES;
        }
        while !self.at_end() {
            if !self.parse_alias_or_resources()? {
                self.parse_operations(block)?;
            }
        }
        self.close_scope(scope)?;
        if options.excerpt {
            self.define_missing_values(block);
        }
        self.check_all_values_defined()?;
        self.resolve_locations()?;
        let resources = self.take_resources();
        self.rewriter.ir.resources.extend(resources);
        let only_op = block.first_op(self.ir()).filter(|&op| Some(op) == block.last_op(self.ir()));
        if let Some(top) =
            only_op.filter(|op| !options.implicit_module || op.is::<Module>(self.ir()))
        {
            self.rewriter.ir.unlink_op(top);
            return Ok(top);
        }
        if !options.implicit_module {
            let count = block.ops(self.ir()).count();
            let message =
                format_args!("source must contain a single top-level operation, found: {count}");
            return Err(Diagnostic::error(location, message));
        }
        Ok(self.rewriter.create_detached(OpState::new(Module::op_name(), location).region(region)))
    }

    pub(super) fn resolve_locations(&mut self) -> ParseResult {
        for (located, pending) in std::mem::take(&mut self.locations) {
            let location = self.resolve_location(pending)?;
            match located {
                Located::Op(op) => self.rewriter.ir.store_op_location(op, location),
                Located::Argument(value) => {
                    self.rewriter.ir.store_argument_location(value, location)
                }
            }
        }
        Ok(())
    }
}
