//! Taking buffers out of the results of functions.
//!
//! ```text
//! func @f(%m) -> memref { ..; return %m }      becomes      func @f(%m) { ..; return }
//! func @g() -> memref { ..; return %new }      becomes      func @g(%out) { ..; copy(%new, %out); return }
//! ```

use indexmap::IndexSet;
use transform_dialects::analysis::alias::{self, Origin, Origins};
use transform_dialects::{func, memref};
use transform_ir::prelude::*;

use super::all_of;
use super::callees::CallsTo;
use super::flow::{self, Descendants};
use crate::blocks::Cycles;
use crate::bufferize::Layout;
use crate::calls::CallGraph;

/// A defined function that only `func.call` ops refer to, with those.
struct Callee {
    function: func::Func,
    calls: Vec<Op>,
}

impl Callee {
    /// The private ones inside `root`, and the others too if `includes_public`.
    fn all(ir: &Ir, root: Op, includes_public: bool) -> Vec<Self> {
        let graph = CallGraph::of(ir, root);
        let callee = |function: func::Func| {
            let calls = graph.callers(*function).to_vec();
            let may_change = graph.contains(*function)
                && (graph.knows_all_callers(*function)
                    || includes_public && !graph.is_named(*function))
                && calls.iter().all(|call| call.is::<func::Call>(ir));
            may_change.then_some(Self { function, calls })
        };
        all_of(ir, root).into_iter().filter_map(callee).collect()
    }

    fn returns(&self, ir: &Ir) -> Vec<Op> {
        self.function.body(ir).ops(ir).filter(|op| op.is::<func::Return>(ir)).collect()
    }

    /// What each return gives as result `number`.
    fn returned(&self, ir: &Ir, number: usize) -> Vec<Value> {
        self.returns(ir).iter().map(|exit| exit.operand(ir, number)).collect()
    }

    /// The position of the argument that `value` is.
    fn position_of(&self, ir: &Ir, value: Value) -> Option<usize> {
        self.function.body(ir).arguments(ir).iter().position(|&argument| argument == value)
    }

    /// Takes the `dropped` results out of the function, whose entry block has its final arguments.
    fn drop_results(&self, rw: &mut Rewriter, dropped: &[usize]) {
        for exit in self.returns(rw) {
            let kept = without(exit.operands(rw), dropped);
            rw.set_operands(exit, &kept);
        }
        let arguments = self.function.body(rw).arguments(rw);
        let inputs: Vec<Type> = arguments.iter().map(|argument| argument.ty(rw)).collect();
        let outputs = without(self.function.signature(rw).1, dropped);
        self.function.set_function_type(rw, Type::function(&inputs, &outputs));
        fit_attributes(rw, *self.function, inputs.len(), dropped);
    }
}

fn without<T: Copy>(items: &[T], dropped: &[usize]) -> Vec<T> {
    let kept = items.iter().enumerate().filter(|(position, _)| !dropped.contains(position));
    kept.map(|(_, &item)| item).collect()
}

fn listed(ir: &Ir, op: Op, name: &str) -> Option<&'static [Attr]> {
    op.attr(ir, name)?.as_array()
}

fn no_attributes() -> Attr {
    Dictionary::default().into()
}

/// Keeps the attributes of the arguments and results of a function, or a call, in step with them.
fn fit_attributes(rw: &mut Rewriter, op: Op, num_arguments: usize, dropped: &[usize]) {
    if let Some(mut arguments) = listed(rw, op, "arg_attrs").map(<[Attr]>::to_vec) {
        arguments.resize(num_arguments, no_attributes());
        rw.set_attr(op, "arg_attrs", Attr::array(&arguments));
    }
    match listed(rw, op, "res_attrs").map(|results| without(results, dropped)) {
        Some(kept) if !kept.is_empty() => rw.set_attr(op, "res_attrs", Attr::array(&kept)),
        _ => rw.remove_attr(op, "res_attrs"),
    }
}

/// Replaces `call` with one that also passes `added`, and whose `dropped` results are `stand_ins`.
fn replace_call(
    rw: &mut Rewriter,
    call: Op,
    added: &[Value],
    dropped: &[usize],
    stand_ins: &[Value],
) {
    let mut state = OpState::like(rw, call).operands(added);
    state.result_types = without(&state.result_types, dropped).into();
    let num_arguments = state.operands.len();
    let new = rw.at(InsertPoint::Before(call), |rw| rw.create(state));
    fit_attributes(rw, new, num_arguments, dropped);
    let mut results: Vec<Value> = new.results(rw).collect();
    dropped.iter().zip(stand_ins).for_each(|(&position, &value)| results.insert(position, value));
    rw.replace_op_as(call, new, &results);
}

fn before_casts(ir: &Ir, value: Value) -> Value {
    let source = |value: &Value| value.defined_by::<memref::Cast>(ir).map(|cast| cast.source(ir));
    std::iter::successors(Some(value), source).take(256).last().unwrap_or(value)
}

/// Takes out of each private function inside `root` the buffer results that are always one of its arguments. Its
/// callers use what they passed.
pub fn drop_results_that_are_arguments(rw: &mut Rewriter, root: Op) {
    for callee in Callee::all(rw, root, false) {
        let (inputs, outputs) = callee.function.signature(rw);
        let argument_for = |number: usize| {
            let returned = callee.returned(rw, number);
            let first = before_casts(rw, *returned.first()?);
            let position = callee.position_of(rw, first)?;
            let [from, to] = [inputs[position], outputs[number]];
            let is_always = returned.iter().all(|&it| before_casts(rw, it) == first);
            let can_cast =
                from.is_memref() && (from == to || memref::Cast::are_compatible(from, to));
            (is_always && can_cast).then_some((number, position))
        };
        let (dropped, positions): (Vec<usize>, Vec<usize>) =
            (0..outputs.len()).filter_map(argument_for).unzip();
        if dropped.is_empty() {
            continue;
        }
        callee.drop_results(rw, &dropped);
        for &call in &callee.calls {
            let stand_in = |(&number, &position): (&usize, &usize)| {
                let passed = call.operand(rw, position);
                rw.set_location(call.location(rw));
                rw.at(InsertPoint::After(call), |rw| memref::cast_to(rw, passed, outputs[number]))
            };
            let stand_ins: Vec<Value> = dropped.iter().zip(&positions).map(stand_in).collect();
            replace_call(rw, call, &[], &dropped, &stand_ins);
        }
    }
}

/// The options of [`results_to_out_parameters`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OutParameters {
    /// Marks each new argument `bufferize.result`.
    pub marks_arguments: bool,
    /// Lets the caller's buffer stand for a static allocation that is returned, which saves the copy.
    pub hoists_static: bool,
    /// Likewise for one whose sizes are arguments.
    pub hoists_dynamic: bool,
    /// Changes public functions too.
    pub includes_public: bool,
}

/// One buffer result that becomes an argument.
struct OutParameter {
    number: usize,
    ty: Type,
    /// For each dynamic size, the position of the argument that gives it.
    sizes: Option<Vec<usize>>,
}

impl OutParameter {
    fn of(
        ir: &Ir,
        callee: &Callee,
        number: usize,
        options: OutParameters,
    ) -> Result<Self, Refusal> {
        let ty = callee.function.signature(ir).1[number];
        let is_general = ty == Layout::FullyDynamic.memref(ty, ty.memory_space());
        require!(
            ty.is_ranked_memref() && (is_general || memref::has_identity_layout(ty)),
            "cannot create out param for result with unsupported layout map"
        );
        let sizes_of = |value: &Value| {
            let allocation =
                value.defined_by::<memref::Alloc>(ir).filter(|_| options.hoists_dynamic)?;
            allocation.dynamic_sizes(ir).iter().map(|&size| callee.position_of(ir, size)).collect()
        };
        let all: Vec<Option<Vec<usize>>> =
            callee.returned(ir, number).iter().map(sizes_of).collect();
        let agreed =
            all.first().filter(|first| all.iter().all(|it| it == *first)).cloned().flatten();
        Ok(Self {
            number,
            ty,
            sizes: if ty.has_static_shape() { Some(Vec::new()) } else { agreed },
        })
    }

    /// Gives `argument` what `exit` returns.
    fn fill(&self, rw: &mut Rewriter, exit: Op, argument: Value, options: OutParameters) {
        let returned = exit.operand(rw, self.number);
        let is_wanted =
            if self.ty.has_static_shape() { options.hoists_static } else { self.sizes.is_some() };
        let runs_once =
            |op: &memref::Alloc| !op.block(rw).is_some_and(|it| Cycles::default().contain(rw, it));
        // At another return, the same allocation may be another result.
        let has_one_exit = || {
            exit.parent_region(rw).is_some_and(|body| {
                body.ops(rw).filter(|it| it.is::<func::Return>(rw)).count() == 1
            })
        };
        match returned.defined_by::<memref::Alloc>(rw).filter(runs_once) {
            _ if returned == argument => {}
            Some(allocation) if is_wanted && has_one_exit() => {
                rw.replace_op(allocation, &[argument])
            }
            _ => {
                rw.position_before(exit);
                memref::CopyOp::create(rw, returned, argument);
            }
        }
    }

    fn allocate_for(&self, rw: &mut Rewriter, call: Op) -> Result<Value, Refusal> {
        let positions = self.sizes.as_ref().ok_or_else(|| {
            refusal!("cannot create out param for dynamically shaped result").at(call.location(rw))
        })?;
        let sizes: Vec<Value> =
            positions.iter().map(|&position| call.operand(rw, position)).collect();
        rw.position_before(call);
        let contiguous = Layout::Identity.memref(self.ty, self.ty.memory_space());
        let buffer = memref::Alloc::create(rw, &sizes, &[], contiguous).memref(rw);
        Ok(memref::cast_to(rw, buffer, self.ty))
    }
}

/// A copy of a buffer that the caller can reach another way is the same only until one of the two is written.
fn check_copy_is_unseen(
    ir: &Ir,
    callee: &Callee,
    number: usize,
    descendants: &Descendants,
    writing_calls: &mut CallsTo,
) -> Result<(), Refusal> {
    let returned = callee.returned(ir, number);
    let origins: Vec<Origin> =
        returned.iter().flat_map(|&it| Origins::of(ir, it).iter().collect::<Vec<_>>()).collect();
    let is_argument = origins.iter().any(|it| matches!(it, Origin::Argument(_)));
    let is_global = origins.iter().any(|it| matches!(it, Origin::Global(_)));
    let is_twin = |other: usize| {
        let mut pairs = callee.returned(ir, other).into_iter().zip(&returned);
        pairs.any(|(a, &b)| a.ty(ir).is_memref() && alias::visibly_overlap(ir, a, b))
    };
    let num_results = callee.function.signature(ir).1.len();
    let twins: Vec<usize> = (0..num_results).filter(|&it| it != number && is_twin(it)).collect();
    if !is_argument && !is_global && twins.is_empty() {
        return Ok(());
    }
    for &call in &callee.calls {
        let mut names: Vec<Value> =
            twins.iter().chain([&number]).map(|&it| call.result(ir, it)).collect();
        if is_argument {
            names.extend(flow::buffers_among(ir, call.operands(ir).iter().copied()));
        }
        // A global can be reached from anywhere in the caller.
        let caller =
            call.ancestors(ir).find(|it| is_global && it.has_trait(ir, Trait::FunctionLike));
        let anywhere: Vec<Op> = caller.into_iter().flat_map(|it| it.walk(ir)).collect();
        let globals = anywhere.iter().filter(|it| it.is::<memref::GetGlobal>(ir));
        names.extend(globals.flat_map(|it| it.results(ir)));

        let aliases: IndexSet<Value> =
            names.into_iter().flat_map(|it| descendants.including(it)).collect();
        let is_earlier = |user: Op| {
            user.block(ir) == call.block(ir) && (user == call || user.is_before(ir, call))
        };
        let writes = |&user: &Op| {
            flow::affected(ir, user, Effect::Write).iter().any(|it| aliases.contains(it))
                || writing_calls.includes(ir, user)
        };
        let users = aliases.iter().flat_map(|alias| alias.users(ir)).chain(anywhere);
        if let Some(writer) = users.filter(|&it| !is_earlier(it)).find(writes) {
            let refusal = refusal!(
                "result #{number} may be a buffer that the caller has, and a copy would miss a later write"
            );
            return Err(refusal.at(call.location(ir)).with_note(writer.location(ir), "the write"));
        }
    }
    Ok(())
}

/// Copies the attributes of the results that became the last arguments of `function` to those.
fn mark_arguments(
    rw: &mut Rewriter,
    function: Op,
    num_old: usize,
    dropped: &[usize],
    is_marked: bool,
) {
    let results = listed(rw, function, "res_attrs");
    if results.is_none() && !is_marked {
        return;
    }
    let mut arguments = listed(rw, function, "arg_attrs").unwrap_or(&[]).to_vec();
    arguments.resize(num_old, no_attributes());
    for &number in dropped {
        let own = results.and_then(|all| all.get(number)?.as_dictionary()).unwrap_or_default();
        let mark = is_marked.then(|| (Name::new("bufferize.result"), Attr::unit()));
        arguments.push(Dictionary::new(own.entries().iter().copied().chain(mark)).into());
    }
    rw.set_attr(function, "arg_attrs", Attr::array(&arguments));
}

/// Turns the buffer results of each private function inside `root` into arguments, which its callers allocate.
///
/// # Errors
/// If a caller cannot allocate such a buffer, or could tell that it is a copy. Nothing has changed then.
pub fn results_to_out_parameters(
    rw: &mut Rewriter,
    root: Op,
    options: OutParameters,
) -> Result<(), Refusal> {
    let descendants = Descendants::of(rw, root);
    let mut writing_calls = CallsTo::write();
    let mut plans = Vec::new();
    for callee in Callee::all(rw, root, options.includes_public) {
        let outputs = callee.function.signature(rw).1;
        let mut parameters = Vec::new();
        for number in (0..outputs.len()).filter(|&number| outputs[number].is_memref()) {
            check_copy_is_unseen(rw, &callee, number, &descendants, &mut writing_calls)?;
            let parameter = OutParameter::of(rw, &callee, number, options);
            parameters.push(parameter.map_err(|it| it.or_at(callee.function.location(rw)))?);
        }
        plans.extend((!parameters.is_empty()).then_some((callee, parameters)));
    }
    rw.try_or_rollback(|rw| {
        for (callee, parameters) in &plans {
            let dropped: Vec<usize> = parameters.iter().map(|parameter| parameter.number).collect();
            let entry = callee.function.body(rw).entry(rw).ok_or("the function has no body")?;
            let num_old = entry.arguments(rw).len();
            for parameter in parameters {
                let argument = rw.add_argument(entry, parameter.ty);
                callee
                    .returns(rw)
                    .into_iter()
                    .for_each(|exit| parameter.fill(rw, exit, argument, options));
            }
            mark_arguments(rw, *callee.function, num_old, &dropped, options.marks_arguments);
            callee.drop_results(rw, &dropped);
            for &call in &callee.calls {
                let buffers = parameters.iter().map(|parameter| parameter.allocate_for(rw, call));
                let buffers: Vec<Value> = buffers.collect::<Result<_, _>>()?;
                replace_call(rw, call, &buffers, &dropped, &buffers);
            }
        }
        Ok(())
    })
}

/// Takes out of private functions the buffer results that are one of their arguments.
#[pass(name = "drop-equivalent-buffer-results")]
struct DropEquivalentBufferResults;

impl Pass for DropEquivalentBufferResults {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        drop_results_that_are_arguments(rw, root);
        Ok(())
    }
}

/// Turns the buffer results of functions into arguments, which their callers allocate.
#[pass(name = "buffer-results-to-out-params")]
struct BufferResultsToOutParams {
    /// Marks each new argument bufferize.result.
    add_result_attr: bool,
    /// Lets the caller's buffer stand for a static allocation that is returned.
    hoist_static_allocs: bool,
    /// Likewise for one whose sizes are arguments.
    hoist_dynamic_allocs: bool,
    /// Changes public functions too.
    modify_public_functions: bool,
}

impl Pass for BufferResultsToOutParams {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let options = OutParameters {
            marks_arguments: self.add_result_attr,
            hoists_static: self.hoist_static_allocs,
            hoists_dynamic: self.hoist_dynamic_allocs,
            includes_public: self.modify_public_functions,
        };
        Ok(results_to_out_parameters(rw, root, options)?)
    }
}
