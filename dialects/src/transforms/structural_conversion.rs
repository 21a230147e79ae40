//! Carrying a type conversion through functions, calls, returns and branches, which only pass values
//! along. A type may become any number of types.
//!
//! ```text
//! func @f(%p: pair) -> pair { br ^next(%p)  ^next(%q: pair): return %q }
//!   becomes
//! func @f(%a: i32, %b: i32) -> (i32, i32) { br ^next(%a, %b)  ^next(%c: i32, %d: i32): return %c, %d }
//! ```
//!
//! [`scf_conversion`](crate::scf_conversion) has the same for loops.

use std::rc::Rc;

use transform_ir::conversion::{ConversionRewriter, ConversionTarget, TypeConverter};
use transform_ir::prelude::*;

use crate::func;

/// Converts the types of `func.func` and of the ops that call, name and leave a function, and makes
/// those ops legal once their types are. The conversion has to cover a function and its callers alike.
///
/// An argument or result keeps its attributes only if it stays one value: they describe the whole.
#[pattern_set(converts, target = function_rules)]
pub struct ConvertFunctions;

fn function_rules(target: &mut ConversionTarget, converter: &Rc<TypeConverter>) {
    let types = converter.clone();
    target.require(move |ir, function: func::Func| {
        let (arguments, results) = function.signature(ir);
        let keeps_block = |block| types.keeps_signature_of(ir, block);
        types.keeps(arguments) && types.keeps(results) && starts(ir, function).all(keeps_block)
    });
    let types = converter.clone();
    target.require(move |ir, constant: func::Constant| {
        let signature = constant.result(ir).ty(ir).as_function();
        signature.is_none_or(|(arguments, results)| types.keeps(arguments) && types.keeps(results))
    });
    require_kept_types::<func::Call>(target, converter);
    require_kept_types::<func::CallIndirect>(target, converter);
    require_kept_types::<func::Return>(target, converter);
}

fn require_kept_types<T: OpClass>(target: &mut ConversionTarget, converter: &Rc<TypeConverter>) {
    let types = converter.clone();
    target.require(move |ir, op: T| types.keeps_types_of(ir, op.unclassified()));
}

/// The blocks that nothing branches to: the entry, and some that are never reached. A branch converts
/// the others.
fn starts(ir: &Ir, function: func::Func) -> impl Iterator<Item = Block> {
    function.body(ir).blocks(ir).filter(|block| block.predecessors(ir).next().is_none())
}

/// Converts a function's signature in place, so that handles and notes stay with it.
#[pattern(converts, set = ConvertFunctions)]
fn convert_function(function: func::Func, rw: &mut ConversionRewriter) -> Matched {
    let (arguments, results) = function.signature(rw);
    let ty = Type::function(&rw.converted_types(arguments)?, &rw.converted_types(results)?);
    function.set_function_type(rw, ty);
    let argument_attrs = converted_attributes(rw, function.arg_attrs(rw), arguments)?;
    function.set_arg_attrs(rw, argument_attrs);
    let result_attrs = converted_attributes(rw, function.res_attrs(rw), results)?;
    function.set_res_attrs(rw, result_attrs);
    let blocks: Vec<Block> = starts(rw, function).collect();
    blocks.into_iter().try_for_each(|block| rw.convert_block_signature(block))
}

/// `attributes`, which has an entry for each of `types`, with one for each type that those become.
fn converted_attributes(
    rw: &ConversionRewriter,
    attributes: Option<Vec<Dictionary>>,
    types: &[Type],
) -> Result<Option<Vec<Dictionary>>, Refusal> {
    let mut converted = Vec::new();
    for (attributes, &ty) in attributes.into_iter().flatten().zip(types) {
        match rw.converted_types(&[ty])?.len() {
            1 => converted.push(attributes),
            count => converted.extend(std::iter::repeat_n(Dictionary::empty(), count)),
        }
    }
    Ok(Some(converted).filter(|all| all.iter().any(|each| !each.is_empty())))
}

/// Converts a call by name.
#[pattern(converts, set = ConvertFunctions)]
fn convert_call(call: func::Call, rw: &mut ConversionRewriter) -> Matched {
    let argument_attrs = converted_attributes(rw, call.arg_attrs(rw), &call.operand_types(rw))?;
    call.set_arg_attrs(rw, argument_attrs);
    let result_attrs = converted_attributes(rw, call.res_attrs(rw), &call.result_types(rw))?;
    call.set_res_attrs(rw, result_attrs);
    rw.convert_op(call).map(drop)
}

/// Converts a call of a function value.
#[pattern(converts, set = ConvertFunctions)]
fn convert_indirect_call(call: func::CallIndirect, rw: &mut ConversionRewriter) -> Matched {
    let (arguments, results) = converted_function_value(rw, call.callee(rw))?;
    let argument_attrs = converted_attributes(rw, call.arg_attrs(rw), arguments)?;
    call.set_arg_attrs(rw, argument_attrs);
    let result_attrs = converted_attributes(rw, call.res_attrs(rw), results)?;
    call.set_res_attrs(rw, result_attrs);
    rw.convert_op(call).map(drop)
}

/// Gives a function value the converted signature.
#[pattern(converts, set = ConvertFunctions)]
fn convert_function_value(constant: func::Constant, rw: &mut ConversionRewriter) -> Matched {
    converted_function_value(rw, constant.result(rw))?;
    rw.convert_op(constant).map(drop)
}

/// The old signature of `function`, if the converter changes its type as it changes a signature.
fn converted_function_value(
    rw: &ConversionRewriter,
    function: Value,
) -> Result<(&'static [Type], &'static [Type]), Refusal> {
    let ty = function.ty(rw);
    let (arguments, results) = ty.as_function().ok_or("it is not a function")?;
    let wanted = Type::function(&rw.converted_types(arguments)?, &rw.converted_types(results)?);
    require!(
        rw.converted_types(&[ty])? == [wanted],
        "the type converter does not turn '{ty}' into '{wanted}'; call `convert_function_types` on it"
    );
    Ok((arguments, results))
}

/// Returns the converted values.
#[pattern(converts, set = ConvertFunctions)]
fn convert_return(op: func::Return, rw: &mut ConversionRewriter) -> Matched {
    rw.convert_operands(op)
}

/// Converts the values that any `BranchLike` op passes and the blocks that receive them, and makes those
/// ops legal once their types are.
#[pattern_set(converts, target = branch_rules)]
pub struct ConvertBranches;

fn branch_rules(target: &mut ConversionTarget, converter: &Rc<TypeConverter>) {
    let types = converter.clone();
    target.require(move |ir, branch: Implementing<dyn BranchLike>| {
        types.keeps(&branch.op().operand_types(ir))
    });
}

/// Passes the converted values. The first branch to a block converts the block's arguments.
#[pattern(converts, set = ConvertBranches)]
fn convert_branch(branch: Implementing<dyn BranchLike>, rw: &mut ConversionRewriter) -> Matched {
    let op = branch.op();
    for target in op.successors(rw).to_vec() {
        let types = target.argument_types(rw);
        if rw.converted_types(&types)? == types {
            continue;
        }
        for other in target.predecessors(rw).filter_map(|block| block.last_op(rw)) {
            // It would go on passing the old types.
            let name = other.name(rw);
            require!(name.implements::<dyn BranchLike>(), "a '{name}' branches to the same block");
        }
        rw.convert_block_signature(target)?;
    }
    let operands = op.operands(rw).to_vec();
    let ranges = branch.successor_operands(rw);
    let mut is_passed = vec![false; operands.len()];
    let mut passed = Vec::new();
    for range in ranges {
        is_passed[range.clone()].fill(true);
        passed.push(rw.converted_values(&operands[range])?);
    }
    for (index, &operand) in operands.iter().enumerate().filter(|&(index, _)| !is_passed[index]) {
        let converted: Value = rw.converted(operand)?;
        // The cases of a switch have the type of its flag.
        require!(
            converted.ty(rw) == operand.ty(rw),
            "operand #{index} decides the branch, and changes its type"
        );
    }
    branch.set_successor_operands(rw, &passed);
    Ok(())
}
