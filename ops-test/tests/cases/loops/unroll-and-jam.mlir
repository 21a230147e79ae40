// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @dependence_keeps_its_direction(%m: memref<9x9xf32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c1 to %c5 step %c1 {
    scf.for %j = %c1 to %c5 step %c1 {
      %up = arith.subi %i, %c1 : index
      %right = arith.addi %j, %c1 : index
      %x = memref.load %m[%up, %j] : memref<9x9xf32>
      memref.store %x, %m[%i, %j] : memref<9x9xf32>
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll_and_jam %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @dependence_would_turn_around(%m: memref<9x9xf32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c1 to %c5 step %c1 {
    scf.for %j = %c1 to %c5 step %c1 {
      %up = arith.subi %i, %c1 : index
      %right = arith.addi %j, %c1 : index
      %x = memref.load %m[%up, %right] : memref<9x9xf32>
      memref.store %x, %m[%i, %j] : memref<9x9xf32>
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{that may reorder 'memref.store' and 'memref.load' on the same memory}}
    transform.loop.unroll_and_jam %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @unknown_effects(%m: memref<9x9xf32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c1 to %c5 step %c1 {
    scf.for %j = %c1 to %c5 step %c1 {
      %up = arith.subi %i, %c1 : index
      %right = arith.addi %j, %c1 : index
      %x = memref.load %m[%i, %j] : memref<9x9xf32>
      memref.store %x, %m[%i, %j] : memref<9x9xf32>
      "work.anything"() : () -> ()
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{that may reorder}}
    transform.loop.unroll_and_jam %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @factor_does_not_divide(%m: memref<9x9xf32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c1 to %c5 step %c1 {
    scf.for %j = %c1 to %c5 step %c1 {
      %up = arith.subi %i, %c1 : index
      %right = arith.addi %j, %c1 : index
      %x = memref.load %m[%i, %j] : memref<9x9xf32>
      memref.store %x, %m[%i, %j] : memref<9x9xf32>
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{3 does not divide the trip count, 4}}
    transform.loop.unroll_and_jam %target {factor = 3} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @sums_stay_in_order(%m: memref<5x4xf32>, %zero: f32) -> f32 {
  %total = affine.for %i = 0 to 5 iter_args(%sum = %zero) -> f32 {
    %row = affine.for %j = 0 to 4 iter_args(%part = %zero) -> f32 {
      %x = affine.load %m[%i, %j] : memref<5x4xf32>
      %next = arith.addf %part, %x : f32
      affine.yield %next : f32
    }
    %next = arith.addf %sum, %row : f32
    affine.yield %next : f32
  } {target}
  return %total : f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll_and_jam %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @triangle() {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{an inner loop's bounds vary}}
    transform.loop.unroll_and_jam %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

// The argument may be the global.
!op = !transform.any_op
memref.global "private" @grid : memref<5x5xf32>
func.func @f(%m: memref<5x5xf32>) {
  %grid = memref.get_global @grid : memref<5x5xf32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %x = affine.load %m[%i, %j + 1] : memref<5x5xf32>
      affine.store %x, %grid[%i + 1, %j] : memref<5x5xf32>
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match attributes {target} in %root : (!op) -> !op
    // expected-error @below {{on the same memory}}
    transform.loop.unroll_and_jam %loop {factor = 2} : !op
    transform.yield
  }
}
