//! Running a function from outside.

use transform_ir::evaluation::EvaluationOptions;
use transform_ir::{Diagnostic, Location, Type};

use crate::element::expect_type;
use crate::machine::{Lifetime, Output};
use crate::program::Function;
use crate::{Datum, Fallible, Fault, FaultKind, Int, Machine, Program, runner};

/// The factor of scalable sizes in a run that does not choose one. With 1, an op that forgot the
/// factor would go unnoticed.
const DEFAULT_VSCALE: u32 = 2;

/// What a call gave back. In place of a memref stands an array of its elements.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Returned {
    /// The function's results.
    pub results: Vec<Datum>,
    /// For each argument, what its buffer holds now; `None` if it is no memref, or was freed.
    pub buffers: Vec<Option<Datum>>,
    /// What the program printed.
    pub printed: String,
    /// The steps that it took.
    pub steps: u64,
}

impl Program {
    /// Calls a function. A memref argument is given as an [`Array`](crate::Array), which is copied
    /// to a buffer of its own. Globals start anew in each call.
    pub fn call(
        &self,
        function: &str,
        arguments: Vec<Datum>,
        options: &EvaluationOptions,
    ) -> Fallible<Returned> {
        let number = self.find(function).map_err(|error| {
            Fault::new(FaultKind::BadCall, error.message()).near(error.location())
        })?;
        let function = &self.functions[number];
        let mut printed = String::new();
        let mut print = |text: &str| printed.push_str(text);
        let m = &mut self.machine(options, &mut print);
        let arguments = m.bind(function, arguments)?;
        let buffers: Vec<Datum> = arguments.iter().map(keep_memref).collect();
        let results = m.enter(number, arguments, options.check_leaks)?;
        let results = results.iter().map(|result| m.export(result)).collect::<Fallible<_>>();
        let results = results.map_err(|fault| function.blame_return(fault))?;
        let contents = |buffer: &Datum| buffer.memref().and_then(|_| m.export(buffer)).ok();
        let (buffers, steps) = (buffers.iter().map(contents).collect(), m.steps());
        Ok(Returned { results, buffers, printed, steps })
    }

    /// Runs a function that has no arguments. What it prints goes to `print` at once, and then its
    /// results do, as `mlir-runner` writes them.
    pub fn run(
        &self,
        function: &str,
        options: &EvaluationOptions,
        print: &mut dyn FnMut(&str),
    ) -> Result<(), Diagnostic> {
        let number = self.find(function)?;
        let function = &self.functions[number];
        let m = &mut self.machine(options, print);
        let arguments = m.bind(function, Vec::new())?;
        let results = m.enter(number, arguments, options.check_leaks)?;
        for (result, &ty) in results.iter().zip(function.results) {
            let contents = m.export(result).map_err(|fault| function.blame_return(fault))?;
            let mut scalars = contents.lanes().iter().flat_map(Datum::lanes);
            if let Some(undefined) = scalars.find(|scalar| !scalar.is_defined()) {
                let fault =
                    undefined.misused("a result").of_subject(format_args!("@{}", function.name));
                return Err(fault.near(function.returns_at).into());
            }
            runner::print_result(m, result, ty).map_err(|fault| function.blame_return(fault))?;
        }
        Ok(())
    }

    fn machine<'a>(
        &'a self,
        options: &'a EvaluationOptions,
        print: &'a mut dyn FnMut(&str),
    ) -> Machine<'a> {
        let vscale = options.vscale.unwrap_or(DEFAULT_VSCALE);
        Machine::new(self, options, vscale, options.max_steps, Output::Stream(print))
    }
}

/// Holding on to a tensor would keep the function from updating it in place.
fn keep_memref(argument: &Datum) -> Datum {
    if matches!(argument, Datum::MemRef(_)) { argument.clone() } else { Datum::ZERO }
}

impl Function {
    /// Places a fault of making the arguments or reading the results, which is no op's.
    pub(crate) fn blame_return(&self, fault: Fault) -> Fault {
        fault.of_subject(format_args!("the caller of @{}", self.name)).near(self.returns_at)
    }
}

impl Machine<'_> {
    /// Calls a function from outside the program.
    pub(crate) fn enter(
        &mut self,
        function: usize,
        arguments: Vec<Datum>,
        checks_leaks: bool,
    ) -> Fallible<Vec<Datum>> {
        let mut roots: Vec<Datum> = arguments.iter().map(keep_memref).collect();
        let Function { name, location, .. } = &self.program.functions[function];
        let results = self.call(function, arguments);
        let results =
            results.map_err(|fault| fault.of_subject(format_args!("@{name}")).near(*location))?;
        if !checks_leaks {
            return Ok(results);
        }
        roots.extend_from_slice(&results);
        roots.extend(self.globals.iter().flatten().cloned().map(Datum::MemRef));
        let leaks = self.heap.leaks(roots);
        let Some(&first) = leaks.first() else { return Ok(results) };
        let others = match leaks.len() - 1 {
            0 => String::new(),
            count => format!(", and {count} more"),
        };
        let message = format_args!("@{name} leaks the buffer that is allocated here{others}");
        Err(Fault::new(FaultKind::Leak, message).near(first))
    }

    /// The value as a caller outside the run can hold it.
    pub(crate) fn export(&self, value: &Datum) -> Fallible<Datum> {
        match value {
            Datum::MemRef(memref) if memref.element.scalar.is_memref() => {
                Err(Fault::unsupported("a buffer of memrefs cannot leave the program"))
            }
            Datum::MemRef(memref) => Ok(self.read_all(memref)?.into()),
            _ => Ok(value.clone()),
        }
    }

    /// Checks a caller's arguments, and gives those for memrefs their buffers.
    fn bind(&mut self, function: &Function, arguments: Vec<Datum>) -> Fallible<Vec<Datum>> {
        let (wanted, given) = (function.inputs.len(), arguments.len());
        if wanted != given {
            return Err(
                function.bad_call(format_args!("takes {wanted} arguments, but is given {given}"))
            );
        }
        let bind = |(index, (argument, &ty)): (usize, (Datum, &Type))| {
            if !self.has_type(&argument, ty) {
                return Err(function.bad_call(format_args!("takes a '{ty}' as argument {index}")));
            }
            if !ty.is_memref() {
                return Ok(argument);
            }
            let memref =
                self.allocate_copy(argument.array()?, ty, Lifetime::Borrowed, Location::UNKNOWN);
            Ok(memref.map_err(|fault| function.blame_return(fault))?.into())
        };
        arguments.into_iter().zip(function.inputs).enumerate().map(bind).collect()
    }

    /// Whether `datum` can be a value of type `ty`, or the contents of one.
    fn has_type(&self, datum: &Datum, ty: Type) -> bool {
        let element = self.element(ty);
        match datum {
            Datum::Array(array) if ty.is_tensor() || ty.is_memref() => {
                expect_type(array.shape(), ty).is_ok()
                    && array.elements().iter().all(|each| self.has_type(each, ty.element_type()))
            }
            Datum::Array(array) => {
                element.lanes.as_deref() == Some(array.shape())
                    && array.elements().iter().all(|each| self.has_type(each, element.scalar))
            }
            Datum::Number { bits, .. } => {
                ty.is_scalar_number()
                    && ty.storage_width() <= 64
                    && bits & !Int::new(ty.storage_width()).mask() == 0
            }
            Datum::Wide(_) => ty.is_scalar_number() && ty.storage_width() > 64,
            Datum::Undefined(_) | Datum::Poison(_) => ty.is_scalar_number(),
            Datum::Opaque(_) => ty.is_from_dialect(),
            Datum::MemRef(_) => false,
        }
    }
}
