//! Writes ops, blocks and regions.

mod names;
mod outline;
mod structure;
mod value_names;

pub use outline::{OutlineLine, Outliner};
pub use value_names::ValueNames;

use std::borrow::Borrow;
use std::cell::RefCell;

use names::Namer;

use super::printer::with_commas;
use super::{PrintOptions, Printer};
use crate::{Attr, Block, Ir, Module, Name, Op, Trait, Type, Value};

/// The MLIR text of `op`. An op that is in no block is printed as a file, with its aliases and resources.
///
/// Custom syntax takes a valid op for granted; print IR that may be invalid with [`PrintOptions::generic`].
pub fn print_op(ir: &Ir, op: Op, options: PrintOptions) -> String {
    let is_file = op.block(ir).is_none() && !options.local_scope;
    let namer = match op.cast::<Module>(ir).filter(|_| !options.generic) {
        Some(module) => Namer::for_top_region(ir, module.body_region(ir)),
        None => Namer::for_all(ir, naming_scope(ir, op), options.generic),
    };
    let mut printer = OpPrinter {
        printer: Printer::new(options),
        ir,
        namer: &namer,
        indent: 0,
        default_dialect: Some("builtin"),
        outline: None,
    };
    if is_file && op.is::<Module>(ir) {
        printer.reserve_for_whole_ir();
    }
    printer.print_operation(op);
    if is_file {
        printer.write("\n");
        printer.printer.finish(ir.resources())
    } else {
        printer.printer.finish_inline()
    }
}

/// The innermost op in which all values that `op` mentions are defined.
fn naming_scope(ir: &Ir, op: Op) -> Op {
    let is_isolated = |op: &Op| op.has_trait(ir, Trait::IsolatedFromAbove);
    if is_isolated(&op) && op.operands(ir).is_empty() && op.results(ir).is_empty() {
        return op;
    }
    op.ancestors(ir).find(is_isolated).or_else(|| op.ancestors(ir).last()).unwrap_or(op)
}

/// What an op's custom syntax is written with: a [`Printer`] that also knows values, blocks and regions.
pub struct OpPrinter<'ir> {
    printer: Printer,
    ir: &'ir Ir,
    namer: &'ir Namer<'ir>,
    indent: usize,
    /// The dialect whose prefix is left out in the current region.
    default_dialect: Option<&'static str>,
    /// Where the lines go, if the ops in blocks are left out.
    outline: Option<&'ir RefCell<Vec<OutlineLine>>>,
}

impl std::ops::Deref for OpPrinter<'_> {
    type Target = Printer;

    #[inline]
    fn deref(&self) -> &Printer {
        &self.printer
    }
}

impl std::ops::DerefMut for OpPrinter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Printer {
        &mut self.printer
    }
}

impl<'ir> OpPrinter<'ir> {
    /// Spares a large output the copies of growing. Room that is never written to costs no memory.
    fn reserve_for_whole_ir(&mut self) {
        let _ = self.printer.text.try_reserve(64 * self.ir.op_slots());
    }

    /// The IR being printed.
    #[inline]
    pub fn ir(&self) -> &'ir Ir {
        self.ir
    }

    /// Starts a line at the current indentation.
    #[inline]
    pub fn newline(&mut self) {
        const SPACES: &str = "\n                                                                ";
        let mut written = self.indent.min(SPACES.len() - 1);
        self.printer.write(&SPACES[..=written]);
        while written < self.indent {
            let more = (self.indent - written).min(SPACES.len() - 1);
            self.printer.write(&SPACES[1..=more]);
            written += more;
        }
    }

    /// Indents the following lines by one more level.
    pub fn indent(&mut self) {
        self.indent += 2;
    }

    /// Undoes [`indent`](Self::indent).
    pub fn dedent(&mut self) {
        self.indent = self.indent.saturating_sub(2);
    }

    /// The items with commas between them.
    #[inline]
    pub fn print_list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) {
        with_commas(self, |p| &mut p.printer, items, print);
    }

    /// The name of `value`.
    #[inline]
    pub fn print_value(&mut self, value: Value) {
        self.namer.names.print(value, true, &mut self.printer);
    }

    /// An affine expression with values in place of its dimensions and symbols: `%i + symbol(%n)`.
    pub fn print_affine_expr_of_values(
        &mut self,
        expr: crate::AffineExpr,
        dims: &[Value],
        symbols: &[Value],
    ) {
        self.printer.print_affine_expr_with(expr, &mut |printer, position, is_symbol| {
            if is_symbol {
                printer.write("symbol(");
                self.namer.names.print(symbols[position], true, printer);
                printer.write(")");
            } else {
                self.namer.names.print(dims[position], true, printer);
            }
        });
    }

    /// The names of `values` with commas between them.
    pub fn print_values(&mut self, values: impl IntoIterator<Item = impl Borrow<Value>>) {
        self.print_list(values, |printer, value| printer.print_value(*value.borrow()));
    }

    /// The types of `values` with commas between them.
    pub fn print_value_types(&mut self, values: impl IntoIterator<Item = impl Borrow<Value>>) {
        self.print_list(values, |printer, value| {
            printer.printer.print_type(type_even_if_erased(printer.ir, *value.borrow()))
        });
    }

    /// `%name: type`, and the location if locations are printed.
    pub fn print_argument(&mut self, argument: Value) {
        self.print_argument_with_attrs(argument, &[]);
    }

    /// `%name: type {attrs}`, and the location if locations are printed.
    pub fn print_argument_with_attrs(&mut self, argument: Value, attrs: &[(Name, Attr)]) {
        self.print_value(argument);
        self.write(": ");
        self.print_value_types([argument]);
        // MLIR uses the aliases that exist here, but makes none.
        let count = self.printer.alias_uses.len();
        self.print_entries(" ", attrs.iter().copied());
        self.printer.alias_uses.truncate(count);
        self.print_argument_location(argument);
    }

    /// A space and the location of `argument`, if locations are printed.
    pub fn print_argument_location(&mut self, argument: Value) {
        if self.options().debug_info {
            self.write(" ");
            self.printer.print_inline_location(argument.location(self.ir));
        }
    }

    /// The label of `block`.
    pub fn print_successor(&mut self, block: Block) {
        self.write("^bb");
        self.printer.write_i64(self.namer.names.block_number(block).into());
    }

    /// `(operand types) -> result types`.
    pub fn print_functional_type(&mut self, op: impl Into<Op>) {
        let (op, ir) = (op.into(), self.ir);
        let inputs: Vec<Type> =
            op.operands(ir).iter().map(|&value| type_even_if_erased(ir, value)).collect();
        self.print_function_type(&inputs, &op.result_types(ir));
    }

    /// A space and the attributes of `op` other than those in `elided`, if there are any.
    #[inline]
    pub fn print_attr_dict(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.print_attrs_of(op.into(), " ", elided);
    }

    /// Like [`print_attr_dict`](Self::print_attr_dict), after the word `attributes`.
    pub fn print_attr_dict_with_keyword(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.print_attrs_of(op.into(), " attributes ", elided);
    }

    fn print_attrs_of(&mut self, op: Op, prefix: &str, elided: &[&str]) {
        let mut shown =
            op.attrs(self.ir).filter(|(name, _)| !elided.contains(&name.as_str())).peekable();
        if shown.peek().is_some() {
            let mut entries: Vec<(Name, Attr)> = shown.collect();
            entries.sort_by_key(|&(name, _)| name);
            self.print_entries(prefix, entries.into_iter());
        }
    }

    /// `prefix` and a dictionary of `entries`, if there are any.
    pub fn print_entries(&mut self, prefix: &str, entries: impl Iterator<Item = (Name, Attr)>) {
        let mut entries = entries.peekable();
        if entries.peek().is_some() {
            self.write(prefix);
            self.print_dictionary_entries(entries);
        }
    }
}

/// Invalid IR gets printed too, to show what is wrong with it.
#[inline]
fn type_even_if_erased(ir: &Ir, value: Value) -> Type {
    ir.values[value.index()].ty
}
