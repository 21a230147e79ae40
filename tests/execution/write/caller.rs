//! The kernel's arguments and results, and the function that calls it and prints them.

use super::{Array, Code, Extent, Writer, emit, list};
use crate::family::{Kernel, Schedule};

struct Parameter {
    name: String,
    ty: String,
    attributes: &'static str,
    /// What the calls pass, in turn.
    passed: Vec<String>,
}

enum Returned {
    Array(Array),
    /// A name and a type that `vector.print` takes.
    Printable(String, String),
}

impl Returned {
    fn name(&self) -> &str {
        match self {
            Self::Array(Array { name, .. }) | Self::Printable(name, _) => name,
        }
    }

    fn ty(&self) -> &str {
        match self {
            Self::Array(Array { ty, .. }) | Self::Printable(_, ty) => ty,
        }
    }
}

#[derive(Default)]
pub(super) struct Signature {
    parameters: Vec<Parameter>,
    results: Vec<Returned>,
    /// The caller's buffers, which it prints after the last call.
    buffers: Vec<Array>,
}

impl Writer {
    /// Lets `write` add to the caller, ahead of the calls.
    pub fn in_caller<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.code, &mut self.other);
        let outcome = write(self);
        std::mem::swap(&mut self.code, &mut self.other);
        outcome
    }

    /// Declares the argument `name`. There are as many calls as the longest list of `values` has.
    pub fn scalar_argument(&mut self, name: &str, ty: &str, values: &[i64]) {
        let passed = self.in_caller(|w| values.iter().map(|&it| w.constant(it, ty)).collect());
        let parameter = Parameter { name: name.into(), ty: ty.into(), attributes: "", passed };
        self.signature.parameters.push(parameter);
    }

    /// A new argument, for which the caller passes the constant `literal`.
    pub fn constant_argument(&mut self, literal: &str, ty: &str) -> String {
        let passed = self.in_caller(|w| w.define_first(format!("arith.constant {literal} : {ty}")));
        let name = self.name();
        let parameter =
            Parameter { name: name.clone(), ty: ty.into(), attributes: "", passed: vec![passed] };
        self.signature.parameters.push(parameter);
        name
    }

    /// An array of made-up numbers in the caller. If it is a buffer, it is printed in the end.
    pub fn callers_array(&mut self, shape: &[Extent]) -> Array {
        let array = self.in_caller(|w| w.made_up(shape));
        if array.is_buffer() {
            self.signature.buffers.push(array.clone());
        }
        array
    }

    /// Declares the argument `name`, for which the caller passes its `array`. `is_alone` says that it is
    /// a buffer that no other argument overlaps.
    pub fn pass_as(&mut self, name: &str, array: &Array, is_alone: bool) -> Array {
        self.signature.parameters.push(Parameter {
            name: name.into(),
            ty: array.ty.clone(),
            attributes: if is_alone { " {llvm.noalias}" } else { "" },
            passed: vec![array.name.clone()],
        });
        array.named(name)
    }

    /// A new argument that holds made-up numbers. A buffer is marked `llvm.noalias`.
    pub fn argument(&mut self, shape: &[Extent]) -> Array {
        let array = self.callers_array(shape);
        let name = self.name();
        self.pass_as(&name, &array, array.is_buffer())
    }

    /// Has the kernel return `array`, and the caller print it.
    pub fn returns(&mut self, array: &Array) {
        self.signature.results.push(Returned::Array(array.clone()));
    }

    /// Has the kernel return a scalar or a vector, and the caller print it.
    pub fn returns_value(&mut self, name: &str, ty: &str) {
        self.signature.results.push(Returned::Printable(name.into(), ty.into()));
    }

    /// Ends the kernel. Its `kind` has a line of its own in the tally.
    pub fn finish(mut self, kind: &'static str, schedule: Schedule) -> Kernel {
        let signature = std::mem::take(&mut self.signature);
        let entry = self.entry.clone();
        let declare = |it: &Parameter| format!("{}: {}{}", it.name, it.ty, it.attributes);
        let parameters = list(signature.parameters.iter().map(declare));
        let names = list(signature.results.iter().map(Returned::name));
        let types = list(signature.results.iter().map(Returned::ty));
        let returned = if names.is_empty() { names } else { format!("{names} : {types}") };
        let Code { constants, body } = std::mem::replace(&mut self.code, self.other);
        self.other = Code::default();
        let payload = format!(
            "func.func @{entry}_body({parameters}) -> ({types}) {{\n{constants}{body}return {returned}\n}}\n"
        );

        let calls = signature.parameters.iter().map(|it| it.passed.len()).max();
        for turn in 0..calls.unwrap_or(1) {
            self.call(&signature, turn);
        }
        for buffer in &signature.buffers {
            self.print(buffer);
        }
        let Code { constants, body } = self.code;
        let caller = format!("func.func @{entry}() {{\n{constants}{body}return\n}}\n");
        Kernel { kind, entry, payload, caller, schedule, flags: &[] }
    }

    fn call(&mut self, Signature { parameters, results, .. }: &Signature, turn: usize) {
        let passed = list(parameters.iter().map(|it| &it.passed[turn % it.passed.len()]));
        let inputs = list(parameters.iter().map(|it| &it.ty));
        let outputs = list(results.iter().map(Returned::ty));
        let names = Vec::from_iter(results.iter().map(|_| self.name()));
        let assigned = if names.is_empty() { String::new() } else { list(&names) + " = " };
        emit!(self, "{assigned}call @{}_body({passed}) : ({inputs}) -> ({outputs})", self.entry);
        for (result, name) in results.iter().zip(names) {
            match result {
                Returned::Array(array) => self.print(&array.named(name)),
                Returned::Printable(_, ty) => emit!(self, "vector.print {name} : {ty}"),
            }
        }
    }
}
