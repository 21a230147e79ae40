// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @part(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%power = %x) -> f32 {
    %next = arith.mulf %power, %x : f32
    scf.yield %next : f32
  } {target}
  affine.for %i = 0 to %n {
    "work.use"(%r) : (f32) -> ()
  } {target}
  return %r : f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.outline %target {func_name = "part"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// expected-note @below {{target op}}
func.func @whole() attributes {target} {
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to outline: a terminator or a symbol has to stay where it is}}
    transform.loop.outline %target {func_name = "part"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Nested targets, the inner one first.
!op = !transform.any_op
func.func @f(%lo: index, %hi: index, %step: index) {
  scf.for %i = %lo to %hi step %step {
    scf.for %j = %lo to %hi step %step {
      "work.use"(%i, %j) : (index, index) -> ()
    }
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %functions, %calls = transform.loop.outline %loops {func_name = "part"} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Nested targets, the outer one first.
!op = !transform.any_op
func.func @f(%lo: index, %hi: index, %step: index) {
  scf.for %i = %lo to %hi step %step {
    scf.for %j = %lo to %hi step %step {
      "work.use"(%i, %j) : (index, index) -> ()
    }
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %inner, %outer = transform.split_handle %loops : (!op) -> (!op, !op)
    %both = transform.merge_handles %outer, %inner : !op
    %functions, %calls = transform.loop.outline %both {func_name = "part"} : (!op) -> (!op, !op)
    transform.yield
  }
}
