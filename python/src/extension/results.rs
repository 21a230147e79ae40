//! Guesses the types of a step's results, which a script spells out and a call from Python does not.
//!
//! A declaration may leave both their number and their types open, and then only the op's verifier knows
//! what is right. So this lists guesses, the likeliest first, and the caller takes the first that verifies.

use pyo3::exceptions::PyValueError;
use transform_runtime::ir::def::{Arity, ValueDef};
use transform_runtime::prelude::*;

use super::arguments::Call;
use super::errors::Fallible;

/// The longest list of results that is tried without any hint.
const MOST_GUESSED: usize = 8;

/// The types for each result field.
pub(super) type Guess = Vec<Vec<Type>>;

/// What the caller has said of the results.
#[derive(Default)]
pub(super) struct Wanted {
    /// Of those that the open field has.
    pub count: Option<usize>,
    pub types: Option<Vec<Type>>,
}

/// `yielded` is what the step's first region yields, and `script` is the module that has its callees.
pub(super) fn guesses(
    call: &Call,
    wanted: &Wanted,
    yielded: Option<Vec<Type>>,
    ir: &Ir,
    script: Op,
) -> Fallible<Vec<Guess>> {
    let fields = call.signature.def.results;
    if let Some(types) = &wanted.types {
        return Ok(vec![distribute(fields, types)?]);
    }
    let Some(open) = fields.iter().position(|field| field.arity != Arity::Single) else {
        return Ok(single_types(call, ir));
    };
    if let Some(count) = wanted.count {
        Payload::check_length(ir, count)?;
    }
    let mut lists: Vec<Vec<Type>> = yielded.into_iter().collect();
    lists.extend(callee_results(call, ir, script));
    let mut guesses = Vec::new();
    for singles in single_types(call, ir) {
        let repeated = counts(call, wanted, &fields[open]).map(|n| vec![singles[open][0]; n]);
        let like_operands = call.operands.last().map(|it| it.iter().map(|it| it.ty(ir)).collect());
        let all = lists.iter().cloned().chain(repeated).chain(like_operands);
        for list in all.filter(|list| wanted.count.is_none_or(|count| count == list.len())) {
            let mut guess = singles.clone();
            guess[open] = list;
            guesses.push(guess);
        }
    }
    Ok(guesses)
}

/// Gives each single field one of `types`, and the first open field the rest.
fn distribute(fields: &[ValueDef], types: &[Type]) -> Fallible<Guess> {
    let singles = fields.iter().filter(|field| field.arity == Arity::Single).count();
    let is_closed = singles == fields.len();
    let Some(mut spare) = types.len().checked_sub(singles).filter(|&it| it == 0 || !is_closed)
    else {
        let least = if is_closed { "" } else { "at least " };
        let message = format!("result_types: expected {least}{singles}, got {}", types.len());
        return Err(PyValueError::new_err(message).into());
    };
    let mut types = types.iter().copied();
    let take = |field: &ValueDef| {
        let count = if field.arity == Arity::Single { 1 } else { std::mem::take(&mut spare) };
        types.by_ref().take(count).collect()
    };
    Ok(fields.iter().map(take).collect())
}

/// The lengths to try for the open field.
fn counts(call: &Call, wanted: &Wanted, field: &ValueDef) -> impl Iterator<Item = usize> + use<> {
    // Tiling makes a loop for each size that is not zero.
    let loops = call
        .sizes
        .first()
        .map(|(_, sizes)| sizes.iter().filter(|&&size| size != ScriptSize::Constant(0)).count());
    let (likely, most) = match (wanted.count, field.arity) {
        (Some(count), _) => (count, None),
        (None, Arity::Optional) => (0, Some(1)),
        (None, _) => (loops.unwrap_or(1), Some(MOST_GUESSED)),
    };
    let others = most.into_iter().flat_map(|most| 0..=most);
    std::iter::once(likely).chain(others.filter(move |&count| count != likely))
}

/// The result types of each sequence that an attribute of the call names.
fn callee_results(call: &Call, ir: &Ir, script: Op) -> Vec<Vec<Type>> {
    let results = |attr: Attr| {
        let reference = attr.as_array().map_or(Some(attr), |list| list.first().copied())?;
        let callee = ir.lookup_symbol(script, reference.as_symbol()?)?;
        Some(callee.attr(ir, "function_type")?.as_type()?.as_function()?.1.to_vec())
    };
    call.attributes.iter().rev().filter_map(|&attr| results(attr?)).collect()
}

/// Guesses in which each field has one type. There are several if a field takes any kind of handle.
fn single_types(call: &Call, ir: &Ir) -> Vec<Guess> {
    let fields = call.signature.def.results;
    let integers = types::param(Type::i64());
    let is_integer = |attr: Attr| attr.ty() == Some(Type::i64());
    let is_given_integers = call.attributes.iter().flatten().any(|&attr| is_integer(attr));
    let takes_any_kind =
        |field: &ValueDef| [types::any_op(), integers].into_iter().all(field.constraint.accepts);
    let usual = |field: &ValueDef| {
        // `mlir-opt` wants integer params to say so, and a constant is one if its value is.
        let holds_integers = match field.constraint.summarize().as_str() {
            "param" => is_given_integers,
            summary => summary == "param: integer",
        };
        let param = if holds_integers { integers } else { types::any_param() };
        let candidates = [types::any_op(), types::any_value(), param, integers];
        let accepted = candidates.into_iter().find(|&ty| (field.constraint.accepts)(ty));
        field.constraint.fixed.map(|fixed| fixed()).or(accepted).unwrap_or(types::any_op())
    };
    let guess = |flexible: Type| {
        let ty = |field| if takes_any_kind(field) { flexible } else { usual(field) };
        fields.iter().map(|field| vec![ty(field)]).collect()
    };
    if !fields.iter().any(takes_any_kind) {
        return vec![guess(types::any_op())];
    }
    let like_operand = call.handles().next().map(|handle| handle.ty(ir));
    like_operand
        .into_iter()
        .chain([types::any_op(), types::any_value(), integers])
        .map(guess)
        .collect()
}
