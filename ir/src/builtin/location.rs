//! Source locations.

use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::intern::leak;
use super::{Attr, AttrKind, Name};

/// Gives interned values 32-bit numbers.
struct Numbering<T>(RwLock<IndexSet<T, FxBuildHasher>>);

impl<T: Copy + Eq + Hash> Numbering<T> {
    const fn new() -> Self {
        Self(RwLock::new(IndexSet::with_hasher(FxBuildHasher)))
    }

    fn number(&self, value: T) -> u32 {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert_full(value).0 as u32
    }

    fn value(&self, number: u32) -> T {
        self.0.read().unwrap_or_else(PoisonError::into_inner)[number as usize]
    }
}

static FILES: Numbering<Name> = Numbering::new();
static COMPOUND_LOCATIONS: Numbering<Attr> = Numbering::new();

/// The name of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

impl FileId {
    /// The id of the file with this name.
    pub fn new(name: &str) -> Self {
        Self(FILES.number(Name::new(name)))
    }

    /// The file's name.
    pub fn name(self) -> &'static str {
        FILES.value(self.0).as_str()
    }
}

/// The parts of a [`Location`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's example shows its fields")]
pub enum LocationKind<'a> {
    /// `unknown`
    Unknown,
    /// `"file":1:2`, or the range `"file":1:2 to 3:4`
    File { file: FileId, line: u32, column: u32, end: Option<(u32, u32)> },
    /// `"name"(child)`
    Named { name: Name, child: Location },
    /// `callsite(callee at caller)`
    CallSite { callee: Location, caller: Location },
    /// `fused<metadata>[locations]`
    Fused { locations: &'a [Location], metadata: Option<Attr> },
}

impl LocationKind<'_> {
    pub(super) fn leak(self) -> LocationKind<'static> {
        use LocationKind::*;
        match self {
            Unknown => Unknown,
            File { file, line, column, end } => File { file, line, column, end },
            Named { name, child } => Named { name, child },
            CallSite { callee, caller } => CallSite { callee, caller },
            Fused { locations, metadata } => Fused { locations: leak(locations), metadata },
        }
    }
}

/// Where an op or a block argument came from.
///
/// ```
/// use transform_ir::{FileId, Location};
///
/// let location = Location::file_line_col(FileId::new("a.mlir"), 3, 7);
/// assert_eq!(location.to_string(), r#"loc("a.mlir":3:7)"#);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    /// A file's number or one of the two tags. Nearly every op has a position of its own, so
    /// positions are not interned.
    file: u32,
    /// With `COMPOUND_TAG`, the number of an attribute.
    line: u32,
    column: u32,
}

const UNKNOWN_TAG: u32 = u32::MAX;
const COMPOUND_TAG: u32 = u32::MAX - 1;

impl Location {
    /// `loc(unknown)`
    pub const UNKNOWN: Self = Self { file: UNKNOWN_TAG, line: 0, column: 0 };

    /// A position in a file. Lines and columns count from 1.
    #[inline]
    pub fn file_line_col(file: FileId, line: u32, column: u32) -> Self {
        Self { file: file.0, line, column }
    }

    /// The location with exactly these parts.
    pub fn new(kind: LocationKind<'_>) -> Self {
        match kind {
            LocationKind::Unknown => Self::UNKNOWN,
            LocationKind::File { file, line, column, end }
                if end.is_none_or(|end| end == (line, column)) =>
            {
                Self::file_line_col(file, line, column)
            }
            _ => {
                let line = COMPOUND_LOCATIONS.number(Attr::new(AttrKind::Location(kind)));
                Self { file: COMPOUND_TAG, line, column: 0 }
            }
        }
    }

    /// Fuses locations, leaving out repeats and unknown ones, and flattening like fusions.
    pub fn fused(locations: &[Location], metadata: Option<Attr>) -> Self {
        let mut parts = IndexSet::<Location, FxBuildHasher>::default();
        for &location in locations {
            match location.kind() {
                LocationKind::Fused { locations, metadata: inner } if inner == metadata => {
                    parts.extend(locations);
                }
                LocationKind::Unknown => {}
                _ => parts.extend([location]),
            }
        }
        let mut parts: Vec<Location> = parts.into_iter().collect();
        if parts.is_empty() {
            parts.push(Self::UNKNOWN);
        }
        match (parts.as_slice(), metadata) {
            (&[only], None) => only,
            (locations, _) => Self::new(LocationKind::Fused { locations, metadata }),
        }
    }

    /// The location in a location attribute. Any other attribute gives [`UNKNOWN`](Self::UNKNOWN).
    pub fn from_attr(attr: Attr) -> Self {
        attr.as_location().unwrap_or(Self::UNKNOWN)
    }

    /// This location as an attribute.
    pub fn to_attr(self) -> Attr {
        match self.file {
            COMPOUND_TAG => COMPOUND_LOCATIONS.value(self.line),
            _ => Attr::new(AttrKind::Location(self.kind())),
        }
    }

    /// The parts of this location.
    pub fn kind(self) -> LocationKind<'static> {
        match self.file {
            UNKNOWN_TAG => LocationKind::Unknown,
            COMPOUND_TAG => match *self.to_attr().kind() {
                AttrKind::Location(kind) => kind,
                _ => unreachable!("only location attributes are numbered"),
            },
            file => LocationKind::File {
                file: FileId(file),
                line: self.line,
                column: self.column,
                end: None,
            },
        }
    }

    /// The first file, line and column found in this location.
    pub fn position(self) -> Option<(FileId, u32, u32)> {
        let mut pending = vec![self];
        let mut seen = FxHashSet::default();
        while let Some(location) = pending.pop() {
            match location.kind() {
                LocationKind::File { file, line, column, .. } => return Some((file, line, column)),
                LocationKind::Unknown => {}
                _ if !seen.insert(location) => {}
                LocationKind::Named { child, .. } => pending.push(child),
                LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationKind::Fused { locations, .. } => pending.extend(locations.iter().rev()),
            }
        }
        None
    }
}

impl Default for Location {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl std::fmt::Debug for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Attr {
    /// The location in a location attribute.
    pub fn as_location(self) -> Option<Location> {
        match *self.kind() {
            AttrKind::Location(kind) => Some(Location::new(kind)),
            _ => None,
        }
    }
}
