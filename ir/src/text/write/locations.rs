//! Locations.

use super::aliases::Filling;
use crate::builtin::{Location, LocationKind};
use crate::text::Printer;

impl Printer {
    /// Prints an op's `loc(..)`, through an alias that is defined at the end of the file.
    pub fn print_location(&mut self, location: Location) {
        self.write("loc(");
        self.print_nested_location(location);
        self.write(")");
    }

    /// Prints `loc(..)` with no alias for the location as a whole, as block arguments have it.
    pub(crate) fn print_inline_location(&mut self, location: Location) {
        let attr = location.to_attr();
        self.request_alias(attr, false);
        self.print_alias_definition(attr);
    }

    /// Numbers the alias of an op's location, which MLIR does before it looks at the rest of the op.
    pub(crate) fn number_location(&mut self, location: Location) {
        self.request_alias(location.to_attr(), true);
    }

    fn print_nested_location(&mut self, location: Location) {
        let attr = location.to_attr();
        self.request_alias(attr, true);
        self.leave_hole(Filling::NestedLocation(attr));
    }

    pub(super) fn print_location_kind(&mut self, kind: LocationKind) {
        match kind {
            LocationKind::Unknown => self.write("unknown"),
            LocationKind::File { file, line, column, end } => {
                self.print_string(file.name());
                write!(self, ":{line}:{column}");
                match end {
                    Some((end_line, end_column)) if end_line == line => {
                        write!(self, " to :{end_column}")
                    }
                    Some((end_line, end_column)) => write!(self, " to {end_line}:{end_column}"),
                    None => {}
                }
            }
            LocationKind::Named { name, child } => {
                self.print_string(&name);
                if child != Location::UNKNOWN {
                    self.write("(");
                    self.print_nested_location(child);
                    self.write(")");
                }
            }
            LocationKind::CallSite { callee, caller } => {
                self.write("callsite(");
                self.print_nested_location(callee);
                self.write(" at ");
                self.print_nested_location(caller);
                self.write(")");
            }
            LocationKind::Fused { locations, metadata } => {
                match metadata {
                    Some(metadata) => {
                        self.print_in_angles("fused", |p| p.print_attribute(metadata))
                    }
                    None => self.write("fused"),
                }
                self.write("[");
                self.print_list(locations.iter().copied(), Self::print_nested_location);
                self.write("]");
            }
        }
    }
}
