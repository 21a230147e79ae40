// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @remainder_runs_in_a_second_loop() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c17 = arith.constant 17 : index
  scf.for %i = %c1 to %c17 step %c2 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %target {factor = 3} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @carried_values_may_swap(%a: index, %b: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:3 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b, %z = %a) -> (index, index, index) {
    "work.use"(%x, %z) : (index, index) -> ()
    scf.yield %y, %x, %i : index, index, index
  } {target}
  return %r#0, %r#1, %r#2 : index, index, index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %target {factor = 3} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @reversed_range_stays_empty(%lo: index, %hi: index, %step: index) {
  scf.for %i = %lo to %hi step %step {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @a_size_needs_no_clamp(%m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @narrow_counter(%lo: i8, %hi: i8) {
  %c20 = arith.constant 20 : i8
  scf.for %i = %lo to %hi step %c20 : i8 {
    "work.use"(%i) : (i8) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @narrow_step_would_wrap(%lo: i8, %hi: i8) {
  %c50 = arith.constant 50 : i8
  scf.for %i = %lo to %hi step %c50 : i8 {
    "work.use"(%i) : (i8) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to unroll: 3 times the step may not fit in 'i8'}}
    transform.loop.unroll %target {factor = 3} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @factor_above_trip_count() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c0 to %c5 step %c1 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %target {factor = 9223372036854775807} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @too_many_copies(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{that would create more than 2000000 ops}}
    transform.loop.unroll %target {factor = 1000000} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @affine_reversed_range_stays_empty(%lo: index, %hi: index) {
  affine.for %i = %lo to %hi step 3 {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @affine_several_bounds(%n: index) {
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 9)>()[%n] {
    "work.use"(%i) : (index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{the loop has several bounds}}
    transform.loop.unroll %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func private @not_a_loop() attributes {target}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{incorrect type of payload}}
    transform.loop.unroll %target {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{attribute 'factor' failed to satisfy constraint}}
    transform.loop.unroll %target {factor = 0} : !transform.any_op
    transform.yield
  }
}
