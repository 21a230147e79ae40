//! Locations that say where each part of a request came from.
//!
//! Every op and block argument is sent with a line of its own in a file that does not exist.
//! Transforms hand locations on to what they create and never look at them, so the lines identify
//! ops in the answer and in diagnostics without changing what the steps do.

use transform_ir::limits::with_stack;
use transform_ir::{FileId, Location, LocationKind, Op, Value};

pub(super) const FILE: &str = "<fallback>";

/// What a marker stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Op(Op),
    Argument(Value),
    /// One of the steps, or an op in it.
    Step(Op),
    /// The code that reports the handle of this index.
    Report(usize),
}

pub(super) struct Markers {
    file: FileId,
    /// By line, from 1: the origin and its real location.
    lines: Vec<(Origin, Location)>,
}

impl Markers {
    pub fn new() -> Self {
        Self { file: FileId::new(FILE), lines: Vec::new() }
    }

    /// Returns the line of the new marker.
    pub fn add(&mut self, origin: Origin, location: Location) -> usize {
        self.lines.push((origin, location));
        self.lines.len()
    }

    pub fn at_line(&self, line: u32) -> Option<(Origin, Location)> {
        self.lines.get(line.checked_sub(1)? as usize).copied()
    }

    /// What `location` stands for, if it is one marker and nothing else.
    pub fn origin(&self, location: Location) -> Option<Origin> {
        self.entry(location).map(|(origin, _)| origin)
    }

    fn entry(&self, location: Location) -> Option<(Origin, Location)> {
        match location.kind() {
            LocationKind::File { file, line, .. } if file == self.file => self.at_line(line),
            _ => None,
        }
    }

    /// `location` with the real locations in place of the markers in it.
    pub fn restore(&self, location: Location) -> Location {
        let inner = |location| with_stack(|| self.restore(location));
        match location.kind() {
            LocationKind::Named { name, child } => {
                Location::new(LocationKind::Named { name, child: inner(child) })
            }
            LocationKind::CallSite { callee, caller } => Location::new(LocationKind::CallSite {
                callee: inner(callee),
                caller: inner(caller),
            }),
            LocationKind::Fused { locations, metadata } => {
                Location::fused(&locations.iter().copied().map(inner).collect::<Vec<_>>(), metadata)
            }
            _ => self.entry(location).map_or(location, |(_, real)| real),
        }
    }
}
