//! Changing the signature of a function together with its calls, and putting a call in place of other ops.
//!
//! ```
//! use transform_dialects::{calls, func};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func private @f(i32, f32)
//!   func.func @main(%a: i32, %b: f32) {
//!     call @f(%a, %b) : (i32, f32) -> ()
//!     return
//!   }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let function = module.walk(rw).find_map(|op| op.cast::<func::Func>(rw)).unwrap();
//!
//! calls::reorder_signature(rw, function, &[1, 0], &[])?;
//! assert_eq!(function.signature(rw).0, [Type::f32(), Type::i32()]);
//! verify(rw, module)?;
//! # Ok::<(), Diagnostic>(())
//! ```

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use crate::func::{Call, Func, Return};
use crate::interfaces::reshape::is_permutation;

/// The calls of `function`.
///
/// # Errors
/// If the function is named by another kind of op, through which it may be called unseen.
pub fn calls_of(ir: &Ir, function: Func) -> Result<Vec<Call>, Refusal> {
    let root = function.ancestors(ir).last().unwrap_or(*function);
    let names_it =
        |op: &Op| op.attrs(ir).any(|(_, attr)| ir.resolve_symbol(*op, attr) == Some(*function));
    // The running script may name the function too.
    let users = root.walk(ir).filter(|op| !op.is_frozen(ir)).filter(names_it);
    let as_call = |op: Op| {
        op.cast::<Call>(ir).ok_or_else(|| refusal!("'{}' refers to the function", op.name(ir)))
    };
    users.map(as_call).collect()
}

fn pick<T: Copy>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position]).collect()
}

/// Applies `positions` to the list of dictionaries in the attribute `name`, if `op` has it.
fn pick_attrs(rw: &mut Rewriter, op: Op, name: &str, positions: &[usize]) {
    let listed = op.attr(rw, name).and_then(Attr::as_array);
    if let Some(listed) = listed.filter(|all| positions.iter().all(|&at| at < all.len())) {
        rw.set_attr(op, name, Attr::array(&pick(listed, positions)));
    }
}

/// How the old signature becomes the new one.
struct Change<'a> {
    /// For each new argument, the old one that it is.
    arguments: &'a [usize],
    /// For each old argument, the new one that stands for it.
    stand_ins: &'a [usize],
    /// For each new result, the old one that it is.
    results: &'a [usize],
}

impl Change<'_> {
    fn apply_to_function(&self, rw: &mut Rewriter, function: Func) {
        let (arguments, results) = function.signature(rw);
        let arguments = pick(arguments, self.arguments);
        function.set_function_type(rw, Type::function(&arguments, &pick(results, self.results)));
        pick_attrs(rw, *function, "arg_attrs", self.arguments);
        pick_attrs(rw, *function, "res_attrs", self.results);

        let body = function.body(rw);
        let Some(entry) = body.entry(rw) else { return };
        let old = entry.arguments(rw).to_vec();
        let new: Vec<Value> = arguments.iter().map(|&ty| rw.add_argument(entry, ty)).collect();
        for (position, &argument) in old.iter().enumerate().rev() {
            let stand_in = new[self.stand_ins[position]];
            let location = argument.location(rw);
            rw.set_argument_location(stand_in, location);
            rw.replace_all_uses(argument, stand_in);
            rw.erase_argument(entry, position);
        }
        let exits: Vec<Op> = body.ops(rw).filter(|op| op.is::<Return>(rw)).collect();
        for exit in exits {
            let returned = pick(exit.operands(rw), self.results);
            rw.set_operands(exit, &returned);
        }
    }

    fn apply_to_call(&self, rw: &mut Rewriter, call: Op) {
        let operands = pick(call.operands(rw), self.arguments);
        let types = pick(&call.result_types(rw), self.results);
        rw.position_before(call);
        let changed = rw.create_like(call, &operands, &types);
        pick_attrs(rw, changed, "arg_attrs", self.arguments);
        pick_attrs(rw, changed, "res_attrs", self.results);
        let results = pick(&changed.results(rw).to_vec(), &inverse(self.results));
        rw.replace_op_as(call, changed, &results);
    }

    fn apply(&self, rw: &mut Rewriter, function: Func, calls: &[Call]) {
        self.apply_to_function(rw, function);
        calls.iter().for_each(|&call| self.apply_to_call(rw, *call));
    }
}

fn inverse(order: &[usize]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..order.len()).collect();
    positions.sort_by_key(|&position| order[position]);
    positions
}

/// Reorders the arguments and results of `function` and of its calls: argument `i` becomes what
/// argument `arguments[i]` was, and likewise for `results`.
///
/// # Errors
/// If a list is no permutation of the right length, or not all [calls](calls_of) are in sight.
pub fn reorder_signature(
    rw: &mut Rewriter,
    function: Func,
    arguments: &[usize],
    results: &[usize],
) -> Result<(), Refusal> {
    let (argument_types, result_types) = function.signature(rw);
    for (what, order, types) in
        [("arguments", arguments, argument_types), ("results", results, result_types)]
    {
        let signed: Vec<i64> = order.iter().map(|&position| position as i64).collect();
        let fits = order.len() == types.len() && is_permutation(&signed);
        require!(fits, "{order:?} is not a permutation of the function's {} {what}", types.len());
    }
    let calls = calls_of(rw, function)?;
    Change { arguments, stand_ins: &inverse(arguments), results }.apply(rw, function, &calls);
    Ok(())
}

/// Merges the arguments of `function` to which its only call passes the same value.
///
/// # Errors
/// If there is not exactly one call, or that passes no value twice.
pub fn merge_arguments(rw: &mut Rewriter, function: Func) -> Result<(), Refusal> {
    require!(!function.is_declaration(rw), "the function is defined elsewhere");
    let calls = calls_of(rw, function)?;
    let &[call] = &calls[..] else {
        return Err(refusal!("it has {} calls, and not one", calls.len()));
    };
    let mut distinct = IndexSet::new();
    let mut arguments = Vec::new();
    let mut stand_ins = Vec::new();
    for (position, &passed) in call.operands(rw).iter().enumerate() {
        let (stand_in, is_first) = distinct.insert_full(passed);
        stand_ins.push(stand_in);
        arguments.extend(is_first.then_some(position));
    }
    require!(arguments.len() < stand_ins.len(), "its call passes no value twice");
    let results: Vec<usize> = (0..function.signature(rw).1.len()).collect();
    Change { arguments: &arguments, stand_ins: &stand_ins, results: &results }
        .apply(rw, function, &calls);
    Ok(())
}

/// Which side of a call a value is converted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crossing {
    /// An input becomes an argument.
    Argument,
    /// A result stands in for an output.
    Result,
}

/// Inserts at `point` a call of `function` on `inputs`, and gives its results to the users of
/// `outputs`. Where a type differs, `convert` is asked for a value of the right one.
///
/// That the call computes the outputs is the caller's word.
///
/// # Errors
/// If the numbers of values do not fit the function, a conversion fails, or a value would be used
/// before it is defined.
pub fn cast_and_call(
    rw: &mut Rewriter,
    function: Func,
    point: InsertPoint,
    [inputs, outputs]: [&[Value]; 2],
    convert: impl Fn(&mut Rewriter, Crossing, Value, Type) -> Option<Value>,
) -> Result<Call, Refusal> {
    let (argument_types, result_types) = function.signature(rw);
    let is_unique = outputs.iter().collect::<FxHashSet<_>>().len() == outputs.len();
    require!(is_unique, "cast and call output values must be unique");
    require!(
        argument_types.len() == inputs.len(),
        "mismatch between number of function arguments {} and number of inputs {}",
        argument_types.len(),
        inputs.len()
    );
    require!(
        result_types.len() == outputs.len(),
        "mismatch between number of function results {} and number of outputs {}",
        result_types.len(),
        outputs.len()
    );
    let slots: Vec<Vec<Use>> = outputs.iter().map(|output| output.uses(rw).collect()).collect();
    let cross = |rw: &mut Rewriter, crossing, value: Value, ty: Type| {
        let from = value.ty(rw);
        let converted = if from == ty { Some(value) } else { convert(rw, crossing, value, ty) };
        converted.ok_or_else(|| {
            refusal!("Failed to materialize conversion of a '{from}' to type '{ty}'")
        })
    };

    rw.try_or_rollback(|rw| {
        rw.at(point, |rw| {
            let arguments = inputs.iter().zip(argument_types);
            let arguments = arguments.map(|(&input, &ty)| cross(rw, Crossing::Argument, input, ty));
            let arguments: Vec<Value> = arguments.collect::<Result<_, _>>()?;
            let call = Call::build(rw, function, &arguments);
            check_placement(rw, *call, function, inputs, slots.iter().flatten())?;
            for ((result, output), slots) in call.results(rw).zip(outputs).zip(&slots) {
                let ty = output.ty(rw);
                let replacement = cross(rw, Crossing::Result, result, ty)?;
                slots.iter().for_each(|&slot| rw.set_use(slot, replacement));
            }
            Ok(call)
        })
    })
}

/// Checks that `call` can see the `function` and the `inputs`, and that the `slots` can see `call`.
fn check_placement<'a>(
    ir: &Ir,
    call: Op,
    function: Func,
    inputs: &[Value],
    slots: impl Iterator<Item = &'a Use>,
) -> Result<(), Refusal> {
    let callee = ir.resolve_symbol(call, Attr::symbol(&function.sym_name(ir)));
    require!(callee == Some(*function), "the function is in another symbol table than the call");
    let follows_end = call.prev(ir).is_some_and(|before| before.has_trait(ir, Trait::Terminator));
    require!(!follows_end, "the call would come after a terminator");
    let scope_of = |op: Op| op.ancestors(ir).find(|it| it.has_trait(ir, Trait::IsolatedFromAbove));
    let dominance = Dominance::new();
    for (number, &input) in inputs.iter().enumerate() {
        let is_in_scope =
            scope_of(call).is_none_or(|scope| scope.regions(ir).any(|it| it.defines(ir, input)));
        let is_visible = is_in_scope && dominance.value_dominates(ir, input, call);
        require!(is_visible, "input #{number} does not dominate insertion point");
    }
    for user in slots.map(|slot| slot.owner(ir)) {
        let is_visible =
            scope_of(user) == scope_of(call) && dominance.properly_dominates(ir, call, user);
        require!(is_visible, "user '{}' is not dominated by insertion point", user.name(ir));
    }
    Ok(())
}
