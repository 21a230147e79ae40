//! Rules that several of the declarations share.

use transform_dialects::reshape::is_permutation;
use transform_runtime::prelude::*;

type_constraint!(pub(crate) AnyOpHandle, "'!transform.any_op'", = types::any_op());
type_constraint!(pub(crate) AnyValueHandle, "'!transform.any_value'", = types::any_value());

/// Declares constraints that allow only `!transform.op<"name">`.
macro_rules! handle_types {
    ($($constraint:ident = $name:literal;)*) => {$(
        type_constraint!(
            pub(crate) $constraint,
            concat!("Transform IR handle to ", $name, " operations"),
            = types::op($name)
        );
    )*};
}

handle_types! {
    LinalgPackHandle = "linalg.pack";
    LinalgTransposeHandle = "linalg.transpose";
    LinalgUnpackHandle = "linalg.unpack";
    MemrefAllocHandle = "memref.alloc";
    MemrefAllocaHandle = "memref.alloca";
    ScfForHandle = "scf.for";
    TensorCollapseShapeHandle = "tensor.collapse_shape";
    TensorEmptyHandle = "tensor.empty";
    TensorExpandShapeHandle = "tensor.expand_shape";
    TensorExtractSliceHandle = "tensor.extract_slice";
    TensorPadHandle = "tensor.pad";
}

/// Checks that `values` are the numbers below their count, in any order.
pub(crate) fn check_permutation(ir: &Ir, op: Op, name: &str, values: &[i64]) -> VerifyResult {
    ensure!(
        is_permutation(values),
        op,
        ir,
        "expects {name} to be a permutation, found {}",
        values.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
    );
    Ok(())
}

/// Checks that no value is negative.
pub(crate) fn check_non_negative(ir: &Ir, op: Op, name: &str, values: &[i64]) -> VerifyResult {
    let holds = values.iter().all(|&value| value >= 0);
    ensure!(holds, op, ir, "expects {name} to contain positive integers, found {values:?}");
    Ok(())
}

/// Checks that `value`, which names the kind of op to create for some purpose, is one of `choices`.
pub(crate) fn check_choice(
    ir: &Ir,
    op: Op,
    purpose: &str,
    value: Name,
    choices: &[&str],
) -> VerifyResult {
    let listed = choices.join(", ");
    ensure!(
        choices.contains(&value.as_str()),
        op,
        ir,
        "unsupported {purpose} op '{value}'; use one of {listed}"
    );
    Ok(())
}
