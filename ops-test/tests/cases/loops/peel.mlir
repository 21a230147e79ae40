// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @whole_tiles_get_a_constant_size(%t: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %size = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%n]
    "work.use"(%size) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.loop.peel %target {peel_front = false} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @last_of_a_reversed_range(%lo: index, %hi: index) {
  %c4 = arith.constant 4 : index
  scf.for %i = %lo to %hi step %c4 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.loop.peel %target {peel_front = false} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @first_of_an_empty_range(%lo: index, %hi: index) {
  %c4 = arith.constant 4 : index
  scf.for %i = %lo to %hi step %c4 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.loop.peel %target {peel_front = true} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @narrow_counter(%lo: i8, %hi: i8) {
  %c100 = arith.constant 100 : i8
  scf.for %i = %lo to %hi step %c100 : i8 {
    "work.use"(%i) : (i8) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.loop.peel %target {peel_front = true} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @already_divides() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  scf.for %i = %c2 to %c14 step %c4 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    // expected-error @below {{the step already divides the range}}
    transform.loop.peel %target {peel_front = false} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @runs_once() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c2 to %c4 step %c4 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    // expected-error @below {{the loop runs at most once}}
    transform.loop.peel %target {peel_front = true} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
