//! The `bufferization.*` attributes of other dialects' ops and of function arguments.

use transform_ir::prelude::*;
use transform_ir::{AttributeVerifier, register_attribute_verifier};

register_attribute_verifier! { AttributeVerifier::new("bufferization", verify_op_attribute).with_arguments(verify_argument_attribute) }

fn verify_op_attribute(ir: &Ir, op: Op, name: Name, _: Attr) -> VerifyResult {
    let is_known = name == "bufferization.manual_deallocation";
    ensure!(
        is_known,
        op,
        ir,
        "has '{name}', which the bufferization dialect does not define for ops"
    );
    let manages_memory = op.effects(ir).is_none_or(|effects| {
        effects.iter().any(|(effect, _)| matches!(effect, Effect::Allocate | Effect::Free))
    });
    ensure!(manages_memory, op, ir, "has '{name}', but neither allocates nor frees");
    Ok(())
}

fn verify_argument_attribute(ir: &Ir, function: Op, name: Name, value: Attr) -> VerifyResult {
    let problem = match name.strip_prefix("bufferization.") {
        Some("writable") if value.as_bool().is_none() => "is expected to be a boolean attribute",
        Some("writable") if function.region(ir, 0).is_empty(ir) => {
            "is invalid on external functions"
        }
        Some("access")
            if !matches!(value.as_str(), Some("none" | "read" | "write" | "read-write")) =>
        {
            r#"is expected to be "none", "read", "write" or "read-write""#
        }
        Some("buffer_layout") if !is_layout(value) => "is expected to be a memref layout attribute",
        None | Some("writable" | "access" | "buffer_layout") => return Ok(()),
        Some(_) => "is not an argument attribute of the bufferization dialect",
    };
    Err(function.error(ir, format_args!("'{name}' {problem}")))
}

fn is_layout(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::AffineMap(_) | AttrKind::Strided { .. })
        || attr.is_from_dialect()
}
