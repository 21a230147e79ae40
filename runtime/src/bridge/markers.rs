//! Locations that tell apart the few parts of a request that have to be found again.
//!
//! The payload is sent with its real locations, since passes make debug info and run-time messages
//! of them. But a location need not be unique. So the steps, and the ops and block arguments that
//! no handle of the tool follows, get a line each in a file that does not exist. Transforms hand
//! locations on, so the lines identify them in the answer and in diagnostics.
//!
//! Should a marker show anywhere but in a location, the steps run again without any.

use transform_ir::limits::with_stack;
use transform_ir::{FileId, Location, LocationKind, Op};

const FILE: &str = "<fallback>";

/// What a marker stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// An op or block argument of the payload.
    Payload,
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

    /// Returns a new marker for what is really at `location`.
    pub fn add(&mut self, origin: Origin, location: Location) -> Location {
        self.lines.push((origin, location));
        Location::file_line_col(self.file, self.lines.len() as u32, 1)
    }

    /// What `location` stands for, if it is one marker and nothing else.
    pub fn origin(&self, location: Location) -> Option<Origin> {
        self.entry(location).map(|(origin, _)| origin)
    }

    fn entry(&self, location: Location) -> Option<(Origin, Location)> {
        match location.kind() {
            LocationKind::File { file, line, .. } if file == self.file => {
                self.lines.get(line.checked_sub(1)? as usize).copied()
            }
            _ => None,
        }
    }

    /// `location` with the real locations in place of the markers in it.
    pub fn restore(&self, location: Location) -> Location {
        let inner = |location| with_stack(|| self.restore(location));
        let restored = match location.kind() {
            LocationKind::Named { name, child } => {
                LocationKind::Named { name, child: inner(child) }
            }
            LocationKind::CallSite { callee, caller } => {
                LocationKind::CallSite { callee: inner(callee), caller: inner(caller) }
            }
            LocationKind::Fused { locations, metadata } => {
                let parts: Vec<Location> = locations.iter().copied().map(inner).collect();
                return if parts == locations {
                    location
                } else {
                    Location::fused(&parts, metadata)
                };
            }
            _ => return self.entry(location).map_or(location, |(_, real)| real),
        };
        Location::new(restored)
    }
}

/// Whether `text`, which is for the user's eyes, names the markers' file.
pub(super) fn is_mentioned_in(text: &str) -> bool {
    text.contains(FILE)
}

/// Whether the printed IR `text` names the markers' file other than in an op's or argument's location.
pub(super) fn has_leaked_into(text: &str) -> bool {
    text.match_indices(FILE).any(|(at, _)| {
        let is_location = text[at + FILE.len()..].starts_with("\":");
        !is_location
    })
}
