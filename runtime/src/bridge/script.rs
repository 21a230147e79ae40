//! Writing script ops as text.
//!
//! `mlir-opt` verifies a transform op in time that is quadratic in its operands and results, so no op
//! here has many of either.

use std::fmt::Display;

use transform_ir::Location;

use super::writer::Writer;

pub(super) const ANY_OP: &str = "!transform.any_op";
pub(super) const NUMBER: &str = "!transform.param<i64>";
/// The outermost module, in each sequence of a request.
pub(super) const ROOT: &str = "%root";
/// The most results of one `split_handle`.
pub(super) const WIDEST_SPLIT: usize = 512;
const WIDEST_MERGE: usize = 32;

pub(super) struct Script<'ir> {
    pub writer: Writer<'ir>,
    names: usize,
}

impl<'ir> Script<'ir> {
    pub fn new(writer: Writer<'ir>) -> Self {
        Self { writer, names: 0 }
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.writer.printer, "{text}");
    }

    pub fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("%t{}", self.names)
    }

    /// Writes an op with one result, and returns the name of that.
    pub fn define(&mut self, op: impl Display) -> String {
        let name = self.fresh_name();
        self.line(format_args!("{name} = {op}"));
        name
    }

    /// Gives the op that was written last a location.
    pub fn locate(&mut self, location: Location) {
        self.writer.write_location(location);
        self.line("");
    }

    /// Begins a `transform.sequence`, which a `}` has to end.
    pub fn open_sequence(&mut self, mode: &str) {
        let argument = self.fresh_name();
        self.line(format_args!("transform.sequence {ROOT} : {ANY_OP} failures({mode}) {{"));
        self.line(format_args!("^body({argument}: {ANY_OP}):"));
    }

    /// A handle to the ops that have one of these names.
    pub fn match_names<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> String {
        let handle = self.fresh_name();
        let printer = &mut self.writer.printer;
        write!(printer, "{handle} = transform.structured.match ops{{[");
        printer.print_list(names, |printer, name| printer.print_string(name));
        writeln!(printer, "]}} in {ROOT} : ({ANY_OP}) -> {ANY_OP}");
        handle
    }

    /// The items of `handles`, of which there is at least one, in a row.
    pub fn merge(&mut self, mut handles: Vec<String>, ty: impl Display) -> String {
        while handles.len() > 1 {
            let merge = |group: &[String]| {
                self.define(format_args!("transform.merge_handles {} : {ty}", group.join(", ")))
            };
            handles = handles.chunks(WIDEST_MERGE).map(merge).collect();
        }
        handles.remove(0)
    }

    /// A handle for each item of `handle`. It must have `count` of them, or fewer if that is at most
    /// [`WIDEST_SPLIT`]: `mlir-opt` 22 aborts if an `overflow_result` gets nothing.
    pub fn split(&mut self, handle: &str, ty: impl Display, count: usize) -> Vec<String> {
        let mut items = Vec::new();
        let mut rest = handle.to_owned();
        while items.len() < count {
            let width = WIDEST_SPLIT.min(count - items.len());
            let (results, option) = if items.len() + width < count {
                (width + 1, format!("overflow_result = {width}"))
            } else {
                (width, "fail_on_payload_too_small = false".to_owned())
            };
            let name = self.fresh_name();
            let types = vec![ty.to_string(); results].join(", ");
            self.line(format_args!(
                "{name}:{results} = transform.split_handle {rest} {{{option}}} : ({ty}) -> ({types})"
            ));
            items.extend((0..width).map(|index| format!("{name}#{index}")));
            rest = format!("{name}#{width}");
        }
        items
    }

    /// All of `handle`, once for each op in `times`.
    pub fn replicate(&mut self, times: &str, handle: &str, ty: &str) -> String {
        self.define(format_args!("transform.replicate num({times}) {handle} : {ANY_OP}, {ty}"))
    }
}
