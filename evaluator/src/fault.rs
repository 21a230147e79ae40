//! Why a run stopped.

use std::fmt;

use transform_ir::{Diagnostic, Location, OpName};

/// The result of anything that can stop a run.
pub type Fallible<T = ()> = Result<T, Fault>;

/// The kinds of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The program has undefined behaviour, or one of its assertions failed.
    Undefined,
    /// The program returned without freeing a buffer, and leaks are being checked.
    Leak,
    /// The program reached an op, type or external function whose meaning is not known.
    Unsupported,
    /// The run reached its limit of steps.
    StepLimit,
    /// The run reached its limit of memory or of nested calls.
    MemoryLimit,
    /// The caller ended the run.
    Cancelled,
    /// The caller named no function of the program, or gave it arguments that do not fit.
    BadCall,
}

/// Why a run stopped, and where. It converts to a [`Diagnostic`] with the call stack as notes.
#[derive(Clone, Debug)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: FaultKind,
    message: String,
    /// The op at fault.
    name: Option<OpName>,
    location: Option<Location>,
    notes: Vec<(Location, String)>,
    remedies: Vec<Remedy>,
    loops: Vec<usize>,
    calls: usize,
}

/// An op of the program, as a message names it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub name: OpName,
    pub location: Location,
}

/// A change of one number that would have avoided a fault.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Remedy {
    pub found: i64,
    pub wanted: i64,
}

/// A deep recursion shows only its innermost calls.
const MAX_SHOWN_CALLS: usize = 16;

impl Fault {
    /// A fault of the op that is running. Its name goes before `message`.
    #[cold]
    pub fn new(kind: FaultKind, message: impl fmt::Display) -> Self {
        Self::with_text(kind, message.to_string())
    }

    fn with_text(kind: FaultKind, message: String) -> Self {
        let (name, location, notes, remedies, loops) = Default::default();
        Self(Box::new(Details { kind, message, name, location, notes, remedies, loops, calls: 0 }))
    }

    /// Undefined behaviour. The message goes on from the op's name: "divides by zero".
    #[cold]
    pub fn undefined(message: impl fmt::Display) -> Self {
        Self::new(FaultKind::Undefined, message)
    }

    /// Something that the evaluator does not know the meaning of.
    #[cold]
    pub fn unsupported(what: impl fmt::Display) -> Self {
        Self::with_text(FaultKind::Unsupported, format!("cannot be evaluated: {what}"))
    }

    /// Says that the fault would not have happened with `wanted` in place of the size or index
    /// `found`. A comparison uses this to find inputs on which the program is defined.
    #[must_use]
    pub fn wanting(mut self, found: i64, wanted: i64) -> Self {
        self.0.remedies.push(Remedy { found, wanted });
        self
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, location: Location, message: impl fmt::Display) -> Self {
        self.0.notes.push((location, message.to_string()));
        self
    }

    /// The kind of fault.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// Where the op at fault stands.
    pub fn location(&self) -> Location {
        self.0.location.unwrap_or(Location::UNKNOWN)
    }

    /// Blames `site`, unless an op within it has the blame already.
    pub(crate) fn at(mut self, site: Site) -> Self {
        if self.0.location.is_none() {
            self.0.name = Some(site.name);
        }
        self.near(site.location)
    }

    /// Says who is at fault, if no op is.
    pub(crate) fn of_subject(mut self, subject: fmt::Arguments) -> Self {
        if self.0.location.is_none() {
            self.0.message = format!("{subject} {}", self.0.message);
        }
        self
    }

    /// Gives a location to a fault that is no op's.
    pub(crate) fn near(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// Records that the fault left a function through the call at `location`.
    pub(crate) fn called_from(mut self, location: Location, callee: &str) -> Self {
        self.0.calls += 1;
        // A fault with no place yet is that of the call itself.
        if self.0.calls > MAX_SHOWN_CALLS || self.0.location.is_none() {
            return self;
        }
        self.with_note(location, format_args!("in @{callee}, called from here"))
    }

    /// Records that the fault happened in, or just before, the loop whose body is this block.
    pub(crate) fn in_loop(mut self, block: usize) -> Self {
        if !self.0.loops.contains(&block) {
            self.0.loops.push(block);
        }
        self
    }

    pub(crate) fn loops(&self) -> &[usize] {
        &self.0.loops
    }

    pub(crate) fn remedies(&self) -> &[Remedy] {
        &self.0.remedies
    }

    /// Adds this fault's notes to `diagnostic`.
    pub(crate) fn annotate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let notes = self.0.notes.iter();
        notes.fold(diagnostic, |diagnostic, (at, note)| diagnostic.with_note(*at, note))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.0.name {
            write!(f, "'{name}' op ")?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Fault {}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        fault.annotate(Diagnostic::error(fault.location(), &fault))
    }
}

/// Fails unless two sizes that have to agree do.
pub fn expect_size(found: i64, wanted: i64) -> Fallible {
    if found == wanted {
        return Ok(());
    }
    let fault = Fault::undefined(format_args!("finds a size of {found} where it needs {wanted}"));
    Err(fault.wanting(found, wanted).wanting(wanted, found))
}

/// Fails unless two shapes that have to agree do.
pub fn expect_shape(found: &[i64], wanted: &[i64]) -> Fallible {
    if found == wanted {
        return Ok(());
    }
    let fault =
        Fault::undefined(format_args!("finds the shape {found:?} where it needs {wanted:?}"));
    let ranks = (found.len() as i64, wanted.len() as i64);
    let sizes = found.iter().copied().zip(wanted.iter().copied());
    let first = std::iter::once(ranks).chain(sizes).find(|(found, wanted)| found != wanted);
    let (found, wanted) = first.unwrap_or_default();
    Err(fault.wanting(found, wanted).wanting(wanted, found))
}

/// The fault of an access at `index` along dimension `dim`, whose size is `size`.
#[cold]
pub(crate) fn out_of_bounds(dim: usize, index: i64, size: i64) -> Fault {
    let fault = Fault::undefined(format_args!(
        "goes out of bounds: index {index} in dimension {dim}, whose size is {size}"
    ));
    match index {
        ..0 => fault.wanting(index, 0),
        _ => fault.wanting(size, index.saturating_add(1)).wanting(index, (size - 1).max(0)),
    }
}
