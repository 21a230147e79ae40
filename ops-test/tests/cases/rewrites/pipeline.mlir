// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @f(%a: memref<16xf32> {llvm.noalias}, %b: memref<16xf32>, %x: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %r = scf.for %i = %c1 to %c12 step %c2 iter_args(%sum = %x) -> f32 {
    %y = memref.load %a[%i] : memref<16xf32>
    %next = arith.addf %sum, %y : f32
    memref.store %next, %b[%i] : memref<16xf32>
    scf.yield %next : f32
  }
  return %r : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    %kernel = transform.loop.pipeline %target : (!transform.op<"scf.for">) -> !transform.any_op
    transform.yield
  }
}

// -----

// Each iteration writes only the element that it has read.
func.func @f(%a: memref<16xf32>, %b: memref<16xf32>, %x: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %r = scf.for %i = %c1 to %c12 step %c2 iter_args(%sum = %x) -> f32 {
    %y = memref.load %a[%i] : memref<16xf32>
    %next = arith.addf %sum, %y : f32
    memref.store %next, %a[%i] : memref<16xf32>
    scf.yield %next : f32
  }
  return %r : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    %kernel = transform.loop.pipeline %target : (!transform.op<"scf.for">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: memref<16xf32>, %b: memref<16xf32>, %x: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %r = scf.for %i = %c1 to %c12 step %c2 iter_args(%sum = %x) -> f32 {
    %y = memref.load %a[%i] : memref<16xf32>
    %next = arith.addf %sum, %y : f32
    memref.store %next, %b[%i] : memref<16xf32>
    scf.yield %next : f32
  }
  return %r : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    // expected-error @below {{argument #1 of @f and argument #0 of @f may overlap}}
    %kernel = transform.loop.pipeline %target : (!transform.op<"scf.for">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: memref<16xf32>, %b: memref<16xf32>, %x: f32, %n: index) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %r = scf.for %i = %c1 to %n step %c2 iter_args(%sum = %x) -> f32 {
    %y = memref.load %a[%i] : memref<16xf32>
    %next = arith.addf %sum, %y : f32
    memref.store %next, %a[%i] : memref<16xf32>
    scf.yield %next : f32
  }
  return %r : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    // expected-error @below {{the bounds and the step are not constants}}
    %kernel = transform.loop.pipeline %target : (!transform.op<"scf.for">) -> !transform.any_op
    transform.yield
  }
}
