// RUN: --assume-no-alias --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @reads_what_is_already_written(%m: memref<9xf32>, %out: memref<9xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c8 step %c1 {
    memref.store %x, %m[%i] : memref<9xf32>
  } {target}
  scf.for %i = %c1 to %c8 step %c1 {
    %k = arith.subi %i, %c1 : index
    %y = memref.load %m[%k] : memref<9xf32>
    memref.store %y, %out[%i] : memref<9xf32>
  } {source}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    %source = transform.structured.match attributes {source} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.fuse_sibling %target into %source : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @reads_ahead(%m: memref<9xf32>, %out: memref<9xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c8 step %c1 {
    memref.store %x, %m[%i] : memref<9xf32>
  } {target}
  scf.for %i = %c1 to %c8 step %c1 {
    %k = arith.addi %i, %c1 : index
    %y = memref.load %m[%k] : memref<9xf32>
    memref.store %y, %out[%i] : memref<9xf32>
  } {source}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    %source = transform.structured.match attributes {source} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{on the same memory: both touch argument #0}}
    transform.loop.fuse_sibling %target into %source : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @read_in_between(%m: memref<9xf32>, %out: memref<9xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c8 step %c1 {
    memref.store %x, %m[%i] : memref<9xf32>
  } {target}
  %early = memref.load %m[%c1] : memref<9xf32>
  scf.for %i = %c1 to %c8 step %c1 {
    %k = arith.subi %i, %c1 : index
    %y = memref.load %m[%k] : memref<9xf32>
    memref.store %y, %out[%i] : memref<9xf32>
  } {source}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    %source = transform.structured.match attributes {source} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{on the same memory: both touch argument #0}}
    transform.loop.fuse_sibling %target into %source : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @concurrent_iterations_would_race(%m: memref<9xf32>, %out: memref<9xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.forall (%i) = (1) to (8) step (1) {
    memref.store %x, %m[%i] : memref<9xf32>
  } {target}
  scf.forall (%i) = (1) to (8) step (1) {
    %k = arith.subi %i, %c1 : index
    %y = memref.load %m[%k] : memref<9xf32>
    memref.store %y, %out[%i] : memref<9xf32>
  } {source}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    %source = transform.structured.match attributes {source} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{on the same memory: both touch argument #0}}
    transform.loop.fuse_sibling %target into %source : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @views_of_one_buffer(%m: memref<10xf32>, %x: f32) {
  scf.forall (%i) = (0) to (8) step (2) {
    %view = memref.subview %m[%i] [2] [1] : memref<10xf32> to memref<2xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%view : memref<2xf32, strided<[1], offset: ?>>)
  } {target}
  scf.forall (%i) = (0) to (8) step (2) {
    %view = memref.subview %m[%i] [3] [1] : memref<10xf32> to memref<3xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%view : memref<3xf32, strided<[1], offset: ?>>)
  } {source}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    %source = transform.structured.match attributes {source} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{on the same memory: both touch argument #0}}
    transform.loop.fuse_sibling %target into %source : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}
