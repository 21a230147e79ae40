//! `scf.for` and `affine.for` loops with a given range.

use super::{Writer, emit, list};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Scf,
    Affine,
}

/// The part of a loop's header after its counter, and the counter's type.
#[derive(Clone)]
pub struct Header {
    pub dialect: Dialect,
    pub range: String,
    pub ty: &'static str,
    pub is_unsigned: bool,
}

impl Header {
    /// An `scf.for` over values of type `index`.
    pub fn scf(lower: &str, upper: &str, step: &str) -> Self {
        let range = format!("{lower} to {upper} step {step}");
        Self { dialect: Dialect::Scf, range, ty: "index", is_unsigned: false }
    }

    /// An `affine.for`, whose bounds are numbers, symbols or maps.
    pub fn affine(lower: &str, upper: &str, step: i64) -> Self {
        Self { dialect: Dialect::Affine, ..Self::scf(lower, upper, &step.to_string()) }
    }
}

impl Writer {
    /// Opens a loop, and returns its counter, its arguments and its results.
    pub fn open(
        &mut self,
        header: &Header,
        inits: &[String],
        ty: &str,
    ) -> (String, Vec<String>, Vec<String>) {
        let counter = self.name();
        let arguments = Vec::from_iter(inits.iter().map(|_| self.name()));
        let results = Vec::from_iter(inits.iter().map(|_| self.name()));
        let mut assigned = String::new();
        let mut carried = String::new();
        if !inits.is_empty() {
            let pairs = arguments.iter().zip(inits).map(|(name, init)| format!("{name} = {init}"));
            assigned = format!("{} = ", list(&results));
            carried = format!("iter_args({}) -> ({})", list(pairs), list(vec![ty; inits.len()]));
        }
        let Header { range, ty, .. } = header;
        let sign = if header.is_unsigned { "unsigned" } else { "" };
        match header.dialect {
            Dialect::Scf => {
                emit!(self, "{assigned}scf.for {sign} {counter} = {range} {carried} : {ty} {{")
            }
            Dialect::Affine => emit!(self, "{assigned}affine.for {counter} = {range} {carried} {{"),
        }
        (counter, arguments, results)
    }

    pub fn close(&mut self, header: &Header, yielded: &[String], ty: &str) {
        if !yielded.is_empty() {
            let dialect = if header.dialect == Dialect::Scf { "scf" } else { "affine" };
            emit!(self, "{dialect}.yield {} : {}", list(yielded), list(vec![ty; yielded.len()]));
        }
        self.line("}");
    }

    /// A loop that carries nothing. `body` gets the counter.
    pub fn repeat(&mut self, header: &Header, body: impl FnOnce(&mut Self, &str)) {
        let (counter, ..) = self.open(header, &[], "");
        body(self, &counter);
        self.close(header, &[], "");
    }

    /// A loop that carries one value of type `ty`, and its result. `body` gets the counter and that
    /// value, and returns the next.
    pub fn carry(
        &mut self,
        header: &Header,
        init: &str,
        ty: &str,
        body: impl FnOnce(&mut Self, &str, &str) -> String,
    ) -> String {
        let (counter, arguments, mut results) = self.open(header, &[init.into()], ty);
        let next = body(self, &counter, &arguments[0]);
        self.close(header, &[next], ty);
        results.remove(0)
    }
}
