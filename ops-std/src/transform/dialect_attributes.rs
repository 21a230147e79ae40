//! The `transform.*` attributes that any op may carry.

use rustc_hash::FxHashMap;
use transform_ir::{AttributeVerifier, register_attribute_verifier};
use transform_runtime::library::{CONSUMED, READONLY, WITH_NAMED_SEQUENCE};
use transform_runtime::prelude::*;

use crate::transform::control::Include;
use crate::transform::control::named_sequence::NamedSequence;

register_attribute_verifier! { AttributeVerifier::new("transform", verify_attribute) }

fn verify_attribute(ir: &Ir, op: Op, name: Name, value: Attr) -> VerifyResult {
    let problem = match name.as_str() {
        WITH_NAMED_SEQUENCE if op.has_trait(ir, Trait::SymbolTable) => {
            return verify_no_recursion(ir, op);
        }
        WITH_NAMED_SEQUENCE => "attribute can only be attached to operations with symbol tables",
        "transform.target_tag" if value.as_str().is_some() => return Ok(()),
        "transform.target_tag" => "attribute must be a string",
        CONSUMED | READONLY | "transform.silence_tracking_failures" => {
            match value == Attr::unit() {
                true => return Ok(()),
                false => "must be a unit attribute",
            }
        }
        _ => {
            return Err(Diagnostic::error(
                op.location(ir),
                format_args!("unknown attribute: \"{name}\""),
            ));
        }
    };
    Err(Diagnostic::error(op.location(ir), format_args!("\"{name}\" {problem}")))
}

/// A depth-first search of the `include` ops, with its own stack since call chains can be long.
fn verify_no_recursion(ir: &Ir, table: Op) -> VerifyResult {
    let callees = |sequence: Op| -> Vec<Op> {
        sequence.walk(ir).filter_map(|op| Include::decode(ir, op)?.callee(ir)).collect()
    };
    let sequences = table.regions(ir).flat_map(|region| region.ops(ir));
    let mut is_on_stack = FxHashMap::default();
    for start in sequences.filter(|op| op.name(ir) == NamedSequence::op_name()) {
        let mut stack = vec![(table, vec![start])];
        while let Some((caller, pending)) = stack.last_mut() {
            let caller = *caller;
            let Some(callee) = pending.pop() else {
                is_on_stack.insert(caller, false);
                stack.pop();
                continue;
            };
            match is_on_stack.get(&callee) {
                Some(false) => {}
                Some(true) => {
                    let cycle = stack.iter().map(|frame| frame.0).skip_while(|&op| op != callee);
                    let error = Diagnostic::error(
                        caller.location(ir),
                        "recursion not allowed in named sequences",
                    );
                    return Err(cycle.filter(|&op| op != caller).fold(error, |error, op| {
                        error.with_note(op.location(ir), "operation on recursion stack")
                    }));
                }
                None => {
                    is_on_stack.insert(callee, true);
                    stack.push((callee, callees(callee)));
                }
            }
        }
    }
    Ok(())
}
