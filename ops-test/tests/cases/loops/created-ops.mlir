// RUN: --split-input-file --transform-interpreter --verify-diagnostics --max-created-ops=3

// Peeling the last iteration copies the loop.
!op = !transform.any_op
func.func @f(%lo: index, %hi: index, %step: index) {
  scf.for %i = %lo to %hi step %step {
    "work.use"(%i) : (index) -> ()
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !transform.op<"scf.for">
    // expected-error @below {{more than 3 ops in one step}}
    %parts:2 = transform.loop.peel %loop {peel_front = false} : (!transform.op<"scf.for">) -> (!op, !op)
    transform.yield
  }
}

// -----

// Peeling the first iteration copies the loop.
!op = !transform.any_op
func.func @f(%lo: index, %hi: index, %step: index) {
  scf.for %i = %lo to %hi step %step {
    "work.use"(%i) : (index) -> ()
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !transform.op<"scf.for">
    // expected-error @below {{more than 3 ops in one step}}
    %parts:2 = transform.loop.peel %loop {peel_front = true} : (!transform.op<"scf.for">) -> (!op, !op)
    transform.yield
  }
}

// -----

// Splitting.
!op = !transform.any_op
func.func @f(%a: tensor<900xf32>) -> tensor<900xf32> {
  // expected-note @below {{target op}}
  %r = linalg.exp ins(%a : tensor<900xf32>) outs(%a : tensor<900xf32>) -> tensor<900xf32>
  return %r : tensor<900xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-error @below {{more than 3 ops in one step}}
    %parts = transform.structured.split %op after 4 {dimension = 0} : !op
    transform.yield
  }
}

// -----

// Tiling.
!op = !transform.any_op
func.func @f(%a: tensor<900xf32>) -> tensor<900xf32> {
  // expected-note @below {{target op}}
  %r = linalg.exp ins(%a : tensor<900xf32>) outs(%a : tensor<900xf32>) -> tensor<900xf32>
  return %r : tensor<900xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-error @below {{more than 3 ops in one step}}
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}
