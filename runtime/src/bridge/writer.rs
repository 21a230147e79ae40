//! Writes ops in generic form with markers for locations, and leaves the script out.

use transform_ir::limits::with_stack;
use transform_ir::{Block, Ir, Location, Op, Printer, Region, Value};

use super::markers::{self, Markers, Origin};

/// Whether `op` belongs to a script, running or not. Such ops never go with the payload.
pub(super) fn is_script(ir: &Ir, op: Op) -> bool {
    op.name(ir).dialect() == "transform"
}

/// Whether `op` is written along with `top`.
pub(super) fn is_sent(ir: &Ir, top: Op, op: Op) -> bool {
    top.is_ancestor_of(ir, op)
        && !std::iter::once(op).chain(op.ancestors(ir)).any(|op| is_script(ir, op))
}

/// The name of a value in a request.
pub(super) fn name_of(value: Value) -> String {
    format!("%v{}", value.index())
}

pub(super) struct Writer<'ir> {
    ir: &'ir Ir,
    pub printer: Printer,
    pub markers: Markers,
    /// The payload ops that were written, in the order in which `mlir-opt` walks them.
    pub payload_ops: Vec<Op>,
}

impl<'ir> Writer<'ir> {
    pub fn new(ir: &'ir Ir) -> Self {
        let printer = Printer::new(Default::default());
        Self { ir, printer, markers: Markers::new(), payload_ops: Vec::new() }
    }

    pub fn write_payload(&mut self, op: Op) {
        self.write_op(op, false);
    }

    pub fn write_step(&mut self, op: Op) {
        self.write_op(op, true);
    }

    /// The text of a new marker.
    pub fn marker(&mut self, origin: Origin, location: Location) -> String {
        format!(" loc(\"{}\":{}:1)", markers::FILE, self.markers.add(origin, location))
    }

    fn write_op(&mut self, op: Op, in_step: bool) {
        let ir = self.ir;
        let write_name = |printer: &mut Printer, value| printer.write(&name_of(value));
        if !op.results(ir).is_empty() {
            self.printer.print_list(op.results(ir), write_name);
            self.printer.write(" = ");
        }
        self.printer.print_string(op.name(ir).as_str());
        self.printer.write("(");
        self.printer.print_list(op.operands(ir).iter().copied(), write_name);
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
            with_stack(|| self.write_region(region, in_step));
        }
        self.printer.write(if op.regions(ir).is_empty() { " " } else { ") " });
        if !op.discardable_attrs(ir).is_empty() {
            self.printer.print_attribute(op.discardable_attrs(ir).into());
        }
        self.printer.write(" : ");
        self.printer.print_function_type(&op.operand_types(ir), &op.result_types(ir));
        let marker =
            self.marker(if in_step { Origin::Step(op) } else { Origin::Op(op) }, op.location(ir));
        writeln!(self.printer, "{marker}");
        if !in_step {
            self.payload_ops.push(op);
        }
    }

    fn write_region(&mut self, region: Region, in_step: bool) {
        let ir = self.ir;
        self.printer.write("{\n");
        for block in region.blocks(ir) {
            self.write_label(block);
            for op in block.ops(ir).filter(|&op| in_step || !is_script(ir, op)) {
                self.write_op(op, in_step);
            }
        }
        self.printer.write("}");
    }

    fn write_label(&mut self, block: Block) {
        let ir = self.ir;
        write!(self.printer, "^b{}(", block.index());
        for (number, &argument) in block.arguments(ir).iter().enumerate() {
            write!(self.printer, "{}{}: ", if number > 0 { ", " } else { "" }, name_of(argument));
            self.printer.print_type(argument.ty(ir));
            let marker = self.marker(Origin::Argument(argument), argument.location(ir));
            self.printer.write(&marker);
        }
        self.printer.write("):\n");
    }
}
