//! Scripts written in Rust.

use transform_runtime::DEFAULT_ENTRY_POINT;
use transform_runtime::library::WITH_NAMED_SEQUENCE;
use transform_runtime::prelude::*;

use crate::transform::control::Yield;
use crate::transform::control::named_sequence::NamedSequence;

/// Makes a module with an entry point whose steps `steps` adds, given a handle to the payload root.
///
/// ```
/// use transform_ops_std::{build_script, ops};
/// use transform_runtime::prelude::*;
///
/// let rw = &mut Rewriter::new();
/// let script = build_script(rw, |rw, root| {
///     ops::Annotate::builder(root, "my.seen").create(rw);
/// });
///
/// let payload = parse_source(rw, "module {}", "payload.mlir", Default::default())?;
/// let entry_point = find_entry_point(rw, script, None)?;
/// Interpreter::new().run(rw, entry_point, payload)?;
/// assert!(payload.attr(rw, "my.seen").is_some());
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn build_script(
    rw: &mut Rewriter,
    steps: impl FnOnce(&mut Rewriter, ScriptValue<OpHandle>),
) -> Op {
    let region = rw.create_region();
    let body = rw.append_block(region, &[]);
    let state = OpState::new(Module::op_name(), rw.location()).region(region);
    let module = rw.create_detached(state.attr(WITH_NAMED_SEQUENCE, Attr::unit()));
    let arguments = [types::any_op()];
    let entry_point = NamedSequence::builder(DEFAULT_ENTRY_POINT, Type::function(&arguments, &[]));
    let entry_point = rw.at(InsertPoint::End(body), |rw| entry_point.create_op(rw));
    build_body(rw, entry_point.region(rw, 0), &arguments, |rw, arguments| {
        steps(rw, ScriptValue::new(rw, arguments[0]).expect("the argument is an op handle"));
        Vec::new()
    });
    module
}

/// Fills a region of a script op with a block that takes `arguments`, has the steps that `steps` adds,
/// and yields what it returns.
pub fn build_body(
    rw: &mut Rewriter,
    region: Region,
    arguments: &[Type],
    steps: impl FnOnce(&mut Rewriter, &[Value]) -> Vec<ScriptValue<AnyHandle>>,
) {
    let block = rw.append_block(region, arguments);
    let arguments = block.arguments(rw).to_vec();
    rw.at(InsertPoint::End(block), |rw| {
        let yielded = steps(rw, &arguments);
        Yield::builder().operands(yielded).create(rw);
    });
}
