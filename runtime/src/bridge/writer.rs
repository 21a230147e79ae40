//! Writes ops in generic form, with their locations.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::limits::with_stack;
use transform_ir::{Block, Ir, Location, Op, PrintOptions, Printer, Region, Value};

use super::markers::{Markers, Origin};
use super::origins::Sent;
use super::selection::Selection;
use crate::Item;

/// The name of a value in a request. No one writes names like it.
pub(super) fn name_of(value: Value) -> String {
    format!("%$.{}", value.index())
}

/// What is being written.
#[derive(Clone, Copy)]
enum Part<'a> {
    /// The selected ops of the payload, of which those in the set get markers.
    Payload(&'a Selection, &'a FxHashSet<Item>),
    /// An op and all in it, with or without markers.
    Whole { is_marked: bool },
}

pub(super) struct Writer<'ir> {
    ir: &'ir Ir,
    pub printer: Printer,
    pub markers: Markers,
    /// The payload that was written.
    pub sent: Sent,
    /// Values that are to be called something other than [`name_of`] says.
    pub names: FxHashMap<Value, String>,
}

impl<'ir> Writer<'ir> {
    pub fn new(ir: &'ir Ir) -> Self {
        Self {
            ir,
            printer: Printer::new(PrintOptions::default()),
            markers: Markers::new(),
            sent: Sent::default(),
            names: FxHashMap::default(),
        }
    }

    pub fn write_payload(&mut self, selection: &Selection, marked: &FxHashSet<Item>) {
        self.write_op(selection.top, Part::Payload(selection, marked));
    }

    pub fn write_step(&mut self, op: Op, is_marked: bool) {
        self.write_op(op, Part::Whole { is_marked });
    }

    /// Writes `op` from its name on.
    pub fn write_without_results(&mut self, op: Op) {
        self.write_from_name(op, Part::Whole { is_marked: false });
    }

    pub fn write_location(&mut self, location: Location) {
        // A plain position is shorter than an alias and its definition. Other kinds share parts.
        match location.kind() {
            transform_ir::LocationKind::File { file, line, column, end: None } => {
                self.printer.write(" loc(");
                self.printer.print_string(file.name());
                write!(self.printer, ":{line}:{column})");
            }
            _ => {
                self.printer.write(" ");
                self.printer.print_location(location);
            }
        }
    }

    fn write_values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.printer.print_list(values, |printer, value| match self.names.get(&value) {
            Some(name) => printer.write(name),
            None => printer.write(&name_of(value)),
        });
    }

    fn write_op(&mut self, op: Op, part: Part) {
        if !op.results(self.ir).is_empty() {
            self.write_values(op.results(self.ir));
            self.printer.write(" = ");
        }
        self.write_from_name(op, part);
    }

    fn write_from_name(&mut self, op: Op, part: Part) {
        let ir = self.ir;
        self.printer.print_string(op.name(ir).as_str());
        self.printer.write("(");
        self.write_values(op.operands(ir).iter().copied());
        self.printer.write(")");
        if !op.successors(ir).is_empty() {
            self.printer.write("[");
            self.printer.print_list(op.successors(ir), |p, block| write!(p, "^b{}", block.index()));
            self.printer.write("]");
        }
        if !op.properties(ir).is_empty() {
            self.printer.write(" <");
            self.printer.print_attribute(op.properties(ir).into());
            self.printer.write(">");
        }
        for (number, region) in op.regions(ir).enumerate() {
            self.printer.write(if number == 0 { " (" } else { ", " });
            with_stack(|| self.write_region(region, part));
        }
        self.printer.write(if op.regions(ir).is_empty() { " " } else { ") " });
        if !op.discardable_attrs(ir).is_empty() {
            self.printer.print_attribute(op.discardable_attrs(ir).into());
        }
        self.printer.write(" : ");
        self.printer.print_function_type(&op.operand_types(ir), &op.result_types(ir));
        self.locate(Item::Op(op), op.location(ir), part);
        self.printer.write("\n");
    }

    fn write_region(&mut self, region: Region, part: Part) {
        let ir = self.ir;
        self.printer.write("{\n");
        for block in region.blocks(ir) {
            self.write_label(block, part);
            for op in block.ops(ir) {
                if !matches!(part, Part::Payload(selection, _) if selection.leaves_out(ir, op)) {
                    self.write_op(op, part);
                }
            }
        }
        self.printer.write("}");
    }

    fn write_label(&mut self, block: Block, part: Part) {
        let ir = self.ir;
        write!(self.printer, "^b{}(", block.index());
        for (number, &argument) in block.arguments(ir).iter().enumerate() {
            write!(self.printer, "{}{}: ", if number > 0 { ", " } else { "" }, name_of(argument));
            self.printer.print_type(argument.ty(ir));
            self.locate(Item::Value(argument), argument.location(ir), part);
        }
        self.printer.write("):\n");
    }

    /// Writes the location of an op or block argument, or a marker in its place.
    fn locate(&mut self, item: Item, real: Location, part: Part) {
        let location = match (part, item) {
            (Part::Payload(_, marked), _) if marked.contains(&item) => {
                self.markers.add(Origin::Payload, real)
            }
            (Part::Whole { is_marked: true }, Item::Op(op)) => {
                self.markers.add(Origin::Step(op), real)
            }
            _ => real,
        };
        if let Part::Payload(..) = part {
            self.sent.items.push((item, location));
        }
        self.write_location(location);
    }
}
