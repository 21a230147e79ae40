// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @two_negative_counts_stay_empty(%m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %m step %c1 {
    scf.for %j = %c1 to %n step %c2 {
      "work.use"(%i, %j) : (index, index) -> ()
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.coalesce %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @product_fits_the_counter() {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c9 = arith.constant 9 : i8
  scf.for %i = %c0 to %c9 step %c1 : i8 {
    scf.for %j = %c1 to %c9 step %c1 : i8 {
      "work.use"(%i, %j) : (i8, i8) -> ()
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.coalesce %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @product_needs_a_wider_counter() {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c90 = arith.constant 90 : i8
  scf.for %i = %c0 to %c90 step %c1 : i8 {
    scf.for %j = %c1 to %c90 step %c1 : i8 {
      "work.use"(%i, %j) : (i8, i8) -> ()
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.coalesce %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @affine(%n: index) {
  affine.for %i = 2 to 10 step 4 {
    affine.for %j = 0 to %n {
      "work.use"(%i, %j) : (index, index) -> ()
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.coalesce %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @body_reads_the_outer_value(%seed: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%outer = %seed) -> i32 {
    %s = scf.for %j = %c0 to %c4 step %c1 iter_args(%inner = %outer) -> i32 {
      %next = arith.muli %inner, %outer : i32
      scf.yield %next : i32
    }
    scf.yield %s : i32
  } {target}
  return %r : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.coalesce %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @triangle(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      "work.use"(%i, %j) : (index, index) -> ()
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to coalesce}}
    transform.loop.coalesce %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// A loop from the least integer, which no affine map can spell.
!op = !transform.any_op
func.func @f() {
  %least = arith.constant -9223372036854775808 : index
  %end = arith.constant -9223372036854775800 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %least to %end step %c2 {
    scf.for %j = %least to %end step %c2 {
      "work.use"(%i, %j) : (index, index) -> ()
    }
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match attributes {target} in %root : (!op) -> !op
    %merged = transform.loop.coalesce %loop : (!op) -> !op
    transform.yield
  }
}
