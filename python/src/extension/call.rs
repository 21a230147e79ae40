//! A call of an op: adds the step to the script, runs it, and returns its results.
//!
//! An op cannot be made before the types of its results are known, and those may depend on what its regions
//! yield. So the regions are filled in a *draft*, which has no results, and then move to the step itself.

use std::cell::RefCell;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PySequence, PyString, PyTuple};
use transform_runtime::ir::def::{Arity, ValueDef};
use transform_runtime::prelude::*;

use super::arguments::{Body, Call, PendingOp, expect_same_module, expected, items};
use super::attribute;
use super::errors::{Fallible, invalid};
use super::handle::Handle;
use super::module::Module;
use super::results::{self, Guess, Wanted};
use super::state::{Ending, State};
use super::work::Work;
use crate::signature::SIGNATURES;

thread_local! {
    /// The modules whose regions this thread is filling, innermost last.
    static FILLING: RefCell<Vec<Py<Module>>> = const { RefCell::new(Vec::new()) };
}

/// What each generated function calls, with its op's index.
#[pyfunction]
#[pyo3(signature = (op, arguments, num_results = None, result_types = None, module = None))]
pub(super) fn call<'py>(
    op: usize,
    arguments: &Bound<'py, PyTuple>,
    num_results: Option<usize>,
    result_types: Option<&Bound<'py, PyAny>>,
    module: Option<&Bound<'py, Module>>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = arguments.py();
    let signature = SIGNATURES.get(op).ok_or_else(|| PyIndexError::new_err("no such op"))?;
    let mut call = Call::read(signature, arguments)?;
    if !signature.is_step() {
        return PendingOp(call.into()).into_bound_py_any(py);
    }
    if let Some(module) = module {
        call.join(module)?;
    }
    let module = module_of(py, &call)?;
    let wanted = Wanted { count: num_results, types: result_types.map(read_types).transpose()? };
    let results = add(&module, &call, &wanted)?;

    let field = |(values, field): (Vec<Value>, &ValueDef)| {
        let mut handles = values.into_iter().map(|value| handle(&module, value));
        match field.arity {
            Arity::Variadic => handles.collect::<Vec<_>>().into_bound_py_any(py),
            _ => handles.next().into_bound_py_any(py),
        }
    };
    let fields = results.into_iter().zip(signature.def.results).map(field);
    super::pack(py, fields.collect::<PyResult<_>>()?)
}

fn handle(module: &Bound<'_, Module>, value: Value) -> Handle {
    Handle { module: module.clone().unbind(), value }
}

fn module_of<'py>(py: Python<'py>, call: &Call) -> PyResult<Bound<'py, Module>> {
    let own = call.module.as_ref().map(|module| module.bind(py).clone());
    let filling = || FILLING.with_borrow(|modules| Some(modules.last()?.bind(py).clone()));
    own.or_else(filling).ok_or_else(|| {
        PyTypeError::new_err(format!("{} needs a handle or `module=`", call.signature.def.name))
    })
}

fn read_types(given: &Bound<'_, PyAny>) -> PyResult<Vec<Type>> {
    let read = |item: &Bound<'_, PyAny>| match item.cast::<PyString>() {
        Ok(text) => Ok(attribute::Type::new(item.py(), text.to_str()?)?.0),
        Err(_) => Ok(item.cast::<attribute::Type>()?.get().0),
    };
    items(given)?.iter().map(read).collect()
}

/// Adds the op to the script, runs it unless it is in a region, and gives the values of each result field.
fn add(module: &Bound<'_, Module>, call: &Call, wanted: &Wanted) -> PyResult<Vec<Vec<Value>>> {
    let (py, access) = (module.py(), &module.get().access);
    call.module.iter().try_for_each(|own| expect_same_module(own, module))?;
    access.with(py, |state| state.quote_python(py, call.location))?;
    if call.bodies.is_empty() {
        return access.change(py, |work| work.add_step(call, wanted, None));
    }
    let ticket = access.with(py, State::open)?;
    let outcome = access.with(py, |state| state.add_draft(call)).and_then(|draft| {
        for (index, body) in call.bodies.iter().enumerate() {
            fill(module, draft, index, body)?;
        }
        access.change(py, |work| work.add_step(call, wanted, Some(draft)))
    });
    let ending = if outcome.is_ok() { Ending::Keep } else { Ending::Undo };
    access.with(py, |state| state.close(ticket, ending))?;
    outcome
}

/// Fills the region of `draft` at `index`. The module is not locked while Python code runs.
fn fill(module: &Bound<'_, Module>, draft: Op, index: usize, body: &Body) -> PyResult<()> {
    let (py, access) = (module.py(), &module.get().access);
    let mut yielded = Vec::new();
    match body {
        Body::Absent => return Ok(()),
        Body::Text(text) => {
            return access.with(py, |state| state.fill_from_text(draft, index, text));
        }
        Body::Ops(calls) => {
            access.with(py, |state| state.begin_block(draft, index, 0))?;
            calls.iter().try_for_each(|call| add(module, call, &Wanted::default()).map(drop))?;
        }
        Body::Function(function) => {
            let count = parameter_count(function.bind(py))?;
            let arguments = access.with(py, |state| state.begin_block(draft, index, count))?;
            let arguments = PyTuple::new(py, arguments.into_iter().map(|it| handle(module, it)))?;
            FILLING.with_borrow_mut(|modules| modules.push(module.clone().unbind()));
            let returned = function.bind(py).call1(arguments);
            drop(FILLING.with_borrow_mut(Vec::pop));
            yielded = read_returned(module, &returned?)?;
        }
    }
    access.with(py, |state| state.end_block(draft, &yielded))
}

/// How many arguments `function` has to be given.
fn parameter_count(function: &Bound<'_, PyAny>) -> PyResult<usize> {
    let inspect = function.py().import("inspect")?;
    let parameters = inspect.call_method1("signature", (function,))?.getattr("parameters")?;
    let mut count = 0;
    for parameter in parameters.call_method0("values")?.try_iter()? {
        let parameter = parameter?;
        let is_positional = parameter.getattr("kind")?.lt(parameter.getattr("VAR_POSITIONAL")?)?;
        let is_required = parameter.getattr("default")?.is(parameter.getattr("empty")?);
        count += usize::from(is_positional && is_required);
    }
    Ok(count)
}

/// The handles that a region's function has returned. If it has returned a terminator, that is added.
fn read_returned(module: &Bound<'_, Module>, returned: &Bound<'_, PyAny>) -> PyResult<Vec<Value>> {
    if returned.is_none() {
        return Ok(Vec::new());
    } else if let Ok(pending) = returned.cast::<PendingOp>() {
        return add(module, &pending.get().0, &Wanted::default()).map(|_| Vec::new());
    }
    let value = |item: &Bound<'_, PyAny>| {
        let handle =
            item.cast::<Handle>().map_err(|_| expected("a region to return handles", item))?;
        expect_same_module(&handle.get().module, module).map(|()| handle.get().value)
    };
    let is_list = returned.cast::<PySequence>().is_ok();
    if is_list { items(returned)?.iter().map(value).collect() } else { Ok(vec![value(returned)?]) }
}

impl State {
    /// A named sequence is there to be called, so it stands beside the entry point and does not run.
    fn place_for(&self, call: &Call) -> Fallible<InsertPoint> {
        let place = self.next_place()?;
        let is_definition = call.signature.transform.name().has_trait(Trait::Symbol);
        Ok(if is_definition { InsertPoint::Before(self.entry_point) } else { place })
    }

    fn check_operands(&self, handles: impl IntoIterator<Item = Value>, at: Location) -> Fallible {
        for handle in handles {
            self.check_exists(handle, at)?;
            // Within a region, the verifier checks that a handle of a region is in scope.
            if self.has_run(handle) || self.recording.is_empty() {
                self.check_handle(handle, at)?;
            }
        }
        Ok(())
    }

    fn add_draft(&mut self, call: &Call) -> Fallible<Op> {
        self.check_operands(call.handles(), call.location)?;
        let place = self.place_for(call)?;
        let no_results = vec![Vec::new(); call.signature.def.results.len()];
        Ok(self.live.edit(|rw| create(rw, call, &call.operands, &no_results, place))?)
    }

    /// Starts the block of a region, and returns its arguments. They are like the op's operands.
    fn begin_block(&mut self, draft: Op, index: usize, count: usize) -> Fallible<Vec<Value>> {
        let block = self.live.edit(|rw| {
            let declared =
                draft.attr(rw, "function_type").and_then(|it| it.as_type()?.as_function());
            let operands = draft.operand_types(rw).into_iter();
            let types: Vec<Type> = match declared {
                Some((inputs, _)) => inputs.to_vec(),
                None => operands.chain(std::iter::repeat(types::any_op())).take(count).collect(),
            };
            rw.set_location(draft.location(rw));
            rw.append_block(draft.region(rw, index), &types)
        })?;
        self.recording.push((block, std::thread::current().id()));
        Ok(block.arguments(&self.live).to_vec())
    }

    fn end_block(&mut self, draft: Op, yielded: &[Value]) -> Fallible {
        let location = draft.location(&self.live);
        self.check_operands(yielded.iter().copied(), location)?;
        let Some((block, _)) = self.recording.pop() else { return Ok(()) };
        if draft.has_trait(&self.live, Trait::NoTerminator)
            || block.terminator(&self.live).is_some()
        {
            return Ok(());
        }
        let declared = draft.name(&self.live).def().terminator.map(OpName::get);
        let terminator = declared.unwrap_or(self.end.name(&self.live));
        let state = OpState::new(terminator, location).operands(yielded);
        Ok(self.live.edit(|rw| _ = rw.at(InsertPoint::End(block), |rw| rw.create(state)))?)
    }

    fn fill_from_text(&mut self, draft: Op, index: usize, text: &str) -> Fallible {
        let wrapped = format!("\"python.region\"() ({{ {text}\n}}) : () -> ()");
        let mut options = ParseOptions::default();
        (options.verify, options.implicit_module) = (false, false);
        self.live.edit(|rw| {
            let holder = parse_source(rw, &wrapped, "<region>", options).map_err(invalid)?;
            rw.move_blocks(holder.region(rw, 0), draft.region(rw, index));
            Ok(())
        })?
    }
}

fn create(
    rw: &mut Rewriter,
    call: &Call,
    operands: &[Vec<Value>],
    results: &Guess,
    place: InsertPoint,
) -> Op {
    let mut builder = call.builder(operands);
    for (index, types) in results.iter().enumerate() {
        builder.results(index, types);
    }
    rw.set_location(call.location);
    rw.set_insertion_point(place);
    builder.create(rw)
}

impl Work<'_> {
    fn add_step(
        &mut self,
        call: &Call,
        wanted: &Wanted,
        draft: Option<Op>,
    ) -> Fallible<Vec<Vec<Value>>> {
        self.state.check_operands(call.handles(), call.location)?;
        let mut place = self.state.place_for(call)?;
        let ir: &Ir = &self.state.live;
        let yielded = draft.and_then(|draft| {
            let terminator = draft.regions(ir).next()?.entry(ir)?.terminator(ir)?;
            Some(terminator.operand_types(ir))
        });
        let guesses = results::guesses(call, wanted, yielded, ir, self.state.script)?;
        if let Some(draft) = draft {
            place = InsertPoint::Before(draft);
        }
        let operands = self.cast_operands(call, place)?;

        let create_valid = |rw: &mut Rewriter, guess: &Guess| {
            let step = create(rw, call, &operands, guess, place);
            if let Some(draft) = draft {
                draft
                    .regions(rw)
                    .zip(step.regions(rw))
                    .for_each(|(from, to)| rw.move_blocks(from, to));
                rw.erase_op(draft);
            }
            // Any other op is verified with the step that it is part of.
            if call.signature.is_step() { verify(rw, step).map(|()| step) } else { Ok(step) }
        };
        let step = self.state.live.edit(|rw| {
            let mut attempts =
                guesses.iter().map(|it| rw.try_or_rollback(|rw| create_valid(rw, it)));
            let likeliest = attempts.next().expect("there is always a guess");
            likeliest.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
        })?;
        let step = step.map_err(invalid)?;
        self.check_unique(step)?;
        self.run_if_outermost(step)?;
        let ir: &Ir = &self.state.live;
        let field = |index| step.name(ir).result_group(ir, step, index).to_vec();
        Ok((0..call.signature.def.results.len()).map(field).collect())
    }

    /// Casts the op handles whose field takes only one type, such as `!transform.op<"scf.for">`.
    fn cast_operands(&mut self, call: &Call, place: InsertPoint) -> Fallible<Vec<Vec<Value>>> {
        let mut operands = call.operands.clone();
        let holds_ops = |ty| HandleKind::of(ty) == Some(HandleKind::Op);
        for (values, field) in operands.iter_mut().zip(call.signature.def.operands) {
            let Some(wanted) = field.constraint.fixed.map(|fixed| fixed()) else { continue };
            for value in values {
                let given = value.ty(&self.state.live);
                if given == wanted || !holds_ops(given) || !holds_ops(wanted) {
                    continue;
                }
                let state = OpState::new("transform.cast", call.location);
                let state = state.operands([*value]).results([wanted]);
                let cast = self.state.live.edit(|rw| rw.at(place, |rw| rw.create(state)))?;
                self.run_if_outermost(cast)?;
                *value = cast.result(&self.state.live, 0);
            }
        }
        Ok(operands)
    }

    /// Only the verifier of the whole script sees that two sequences have one name.
    fn check_unique(&self, step: Op) -> Fallible {
        let State { live, script, .. } = &*self.state;
        if step.parent_op(live) == Some(*script) && self.state.recording.is_empty() {
            verify(live, *script).map_err(invalid)?;
        }
        Ok(())
    }

    fn run_if_outermost(&mut self, step: Op) -> Fallible {
        if step.parent_op(&self.state.live) == Some(self.state.entry_point) {
            self.run_step(step)?;
        }
        Ok(())
    }
}
