//! The layout of ops, regions and blocks.

use super::OpPrinter;
use crate::panics::Site;
use crate::{Block, Dictionary, Op, Region, Trait, parallel};

impl OpPrinter<'_> {
    /// A whole op: results, name, syntax and location.
    pub fn print_operation(&mut self, op: Op) {
        let ir = self.ir;
        self.print_result_names(op);
        self.print_name_and_syntax(op);
        if self.options().debug_info {
            self.write(" ");
            self.print_location(op.location(ir));
        }
    }

    /// An op without its results and location, for syntax that shows a nested op in line.
    #[inline]
    pub fn print_name_and_syntax(&mut self, op: Op) {
        let (ir, name) = (self.ir, op.name(self.ir));
        if self.options().debug_info {
            self.number_location(op.location(ir));
        }
        if !self.options().generic && name.can_print(ir, op) {
            let short = self
                .default_dialect
                .and_then(|dialect| name.as_str().strip_prefix(dialect)?.strip_prefix('.'));
            self.write(short.filter(|short| !short.contains('.')).unwrap_or(name.as_str()));
            Site::of("the printer of", ir, op).run(|| name.print(op, self));
        } else {
            self.print_string(name.as_str());
            self.print_generic_form(op);
        }
    }

    #[inline]
    fn print_result_names(&mut self, op: Op) {
        let mut results = op.results(self.ir).peekable();
        while let Some(first) = results.next() {
            self.namer.names.print(first, false, &mut self.printer);
            let count = 1 + std::iter::from_fn(|| {
                results.next_if(|&next| self.namer.names.continues_group(next))
            })
            .count();
            if count > 1 {
                self.write(":");
                self.write_i64(count as i64);
            }
            self.write(if results.peek().is_some() { ", " } else { " = " });
        }
    }

    /// What follows the op's name in generic form.
    pub fn print_generic_form(&mut self, op: Op) {
        let ir = self.ir;
        self.write("(");
        self.print_values(op.operands(ir));
        self.write(")");
        if !op.successors(ir).is_empty() {
            self.write("[");
            self.print_list(op.successors(ir), |printer, &block| printer.print_successor(block));
            self.write("]");
        }
        let (properties, discardable) = (op.properties(ir), op.discardable_attrs(ir));
        if !properties.is_empty() {
            self.write(" <");
            self.print_unnumbered(properties);
            self.write(">");
        }
        if !op.region_slice(ir).is_empty() {
            self.write(" (");
            self.print_list(op.region_slice(ir), |printer, &region| {
                let entry = region.entry(ir);
                let labelled = entry
                    .is_some_and(|block| block.is_empty(ir) || !block.arguments(ir).is_empty());
                printer.print_blocks(region, labelled, true);
            });
            self.write(")");
        }
        if !discardable.is_empty() {
            self.write(" ");
            self.print_unnumbered(discardable);
        }
        self.write(" : ");
        self.print_functional_type(op);
        // MLIR does not look for aliases in the properties of an op that it does not know.
        let inherent = if op.name(ir).is_registered() { properties } else { Dictionary::empty() };
        self.number_aliases(inherent, discardable);
    }

    /// A region in braces. `entry_arguments` and `terminators` say whether the first block shows those.
    pub fn print_region(&mut self, region: Region, entry_arguments: bool, terminators: bool) {
        self.print_blocks(
            region,
            entry_arguments && !region.arguments(self.ir).is_empty(),
            terminators,
        );
    }

    fn print_blocks(&mut self, region: Region, entry_label: bool, entry_terminator: bool) {
        if self.options().skip_regions {
            return self.write("{...}");
        }
        let ir = self.ir;
        let dialect = region.parent_op(ir).and_then(|op| op.name(ir).default_dialect());
        let outer_dialect = std::mem::replace(&mut self.default_dialect, dialect);
        self.write("{");
        for (number, block) in region.blocks(ir).enumerate() {
            if number > 0 || entry_label {
                self.print_block_header(block);
            }
            let is_implied =
                |op: &Op| number == 0 && !entry_terminator && op.has_trait(ir, Trait::Terminator);
            let implied = block.last_op(ir).filter(is_implied);
            self.indent();
            if let Some(lines) = self.outline {
                self.leave_out(block, implied.is_some(), &mut lines.borrow_mut());
            } else if let Some(ops) =
                parallel::ops_to_share(ir, block).filter(|_| implied.is_none())
            {
                self.print_in_parallel(&ops);
            } else {
                crate::limits::with_stack(|| {
                    self.print_lines(block.ops(ir).filter(|&op| Some(op) != implied))
                });
            }
            self.dedent();
        }
        self.newline();
        self.write("}");
        self.default_dialect = outer_dialect;
    }

    fn print_lines(&mut self, ops: impl Iterator<Item = Op>) {
        if self.namer.is_partial {
            let mut namer = self.namer.clone();
            namer.is_partial = false;
            for op in ops {
                namer.name_regions_of(op);
                let empty = self.printer.fork();
                let printer = std::mem::replace(&mut self.printer, empty);
                let mut inner = OpPrinter { printer, namer: &namer, ..*self };
                inner.print_line(op);
                self.printer = inner.printer;
            }
        } else {
            ops.for_each(|op| self.print_line(op));
        }
    }

    #[inline]
    fn print_line(&mut self, op: Op) {
        self.newline();
        self.print_operation(op);
    }

    fn print_in_parallel(&mut self, ops: &[Op]) {
        let &mut Self { ref printer, ir, namer, indent, default_dialect, .. } = self;
        let parts = parallel::map_parts(ops, |part| {
            let printer = printer.fork();
            let mut fork = OpPrinter { printer, ir, namer, indent, default_dialect, outline: None };
            fork.reserve_for_whole_ir();
            fork.print_lines(part.iter().copied());
            fork.printer
        });
        parts.into_iter().for_each(|part| self.printer.append(part));
    }

    fn print_block_header(&mut self, block: Block) {
        let ir = self.ir;
        self.newline();
        self.print_successor(block);
        if !block.arguments(ir).is_empty() {
            self.write("(");
            self.print_list(block.arguments(ir), |printer, &argument| {
                printer.print_argument(argument)
            });
            self.write(")");
        }
        self.write(":");
        let mut predecessors: Vec<Block> = block.predecessors(ir).collect();
        predecessors.sort_by_key(|&block| self.namer.names.block_number(block));
        match predecessors.len() {
            0 if block.is_entry(ir) => {}
            0 => self.write("  // no predecessors"),
            1 => self.write("  // pred: "),
            count => self.write(&format!("  // {count} preds: ")),
        }
        self.print_list(predecessors, Self::print_successor);
    }
}
