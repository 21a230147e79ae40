// RUN: --transform-dialect-check-uses --split-input-file --verify-diagnostics
// Ops that only mlir-opt can run are still verified, and their effects are known.

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-note @below {{allocated here}}
  %op = transform.structured.match in %root : (!transform.any_op) -> !transform.any_op
  transform.structured.bufferize_to_allocation %op {bufferize_destination_only} : !transform.any_op
  // expected-note @below {{freed here}}
  transform.structured.bufferize_to_allocation %op : !transform.any_op
  // expected-warning @below {{may be used after free}}
  transform.print %op : !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  // expected-error @below {{expects transpose to be a permutation, found 1, 1}}
  transform.structured.hoist_pad %op by 1 loops, transpose by [1, 1] : (!transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  // expected-error @below {{unsupported memcpy op 'my.copy'; use one of memref.copy, linalg.copy}}
  transform.bufferization.one_shot_bufferize %op {memcpy_op = "my.copy"} : (!transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  // expected-error @below {{must be Transform IR handle to linalg.pack operations}}
  transform.structured.lower_pack %op : (!transform.any_op)
    -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  // expected-error @below {{expected 0 dynamic values for its list, found 1}}
  "transform.structured.pack"(%op, %op) <{static_packed_sizes = array<i64: 4>}>
    : (!transform.any_op, !transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  // expected-error @below {{expected ']' in dynamic index list}}
  // expected-error @below {{expected SSA value or integer}}
  transform.structured.vectorize %op vector_sizes [%op : !transform.any_op] : !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  // expected-error @below {{whose value is non-negative}}
  transform.structured.interchange %op iterator_interchange = [0, -1] : (!transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%op: !transform.any_op):
  transform.apply_conversion_patterns to %op {
    // expected-error @below {{expected LLVMTypeConverter}}
    transform.apply_conversion_patterns.func.func_to_llvm
  } with type_converter {
    transform.apply_conversion_patterns.transform.test_type_converter
  } : !transform.any_op
}
