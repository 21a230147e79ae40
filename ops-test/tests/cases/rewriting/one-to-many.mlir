// RUN: --transform-interpreter --split-input-file --erase-schedule

// A pair becomes two values and an empty tuple none, through calls, loops and branches.
!pair = tuple<i32, i32>
module attributes {my.payload} {
  func.func private @external(!pair {my.whole}, tuple<>, f32 {my.kept}) -> (tuple<>, !pair)
  func.func @loops(%p: !pair, %none: tuple<>, %n: index, %c: i1, %x: f32) -> (!pair, tuple<>) {
    %one = arith.constant 1 : index
    %0:2 = scf.for %i = %one to %n step %one iter_args(%sum = %p, %unit = %none) -> (!pair, tuple<>) {
      %next = test.add_pairs %sum, %p : !pair
      scf.yield %next, %unit : !pair, tuple<>
    }
    %1 = scf.if %c -> !pair {
      %r:2 = func.call @external(%0#0, %0#1, %x) : (!pair, tuple<>, f32) -> (tuple<>, !pair)
      scf.yield %r#1 : !pair
    } else {
      scf.yield %p : !pair
    }
    %2:2 = scf.while (%a = %1) : (!pair) -> (tuple<>, !pair) {
      scf.condition(%c) %none, %a : tuple<>, !pair
    } do {
    ^bb0(%u: tuple<>, %b: !pair):
      "test.observe"(%x, %u, %b) <{operandSegmentSizes = array<i32: 1, 2>}> : (f32, tuple<>, !pair) -> ()
      scf.yield %b : !pair
    }
    return %2#1, %2#0 : !pair, tuple<>
  }
  // The block that uses %late stands before the branch that converts it.
  func.func @branches(%p: !pair, %none: tuple<>, %c: i1, %k: i32) -> !pair {
    cf.cond_br %c, ^choose(%none, %p : tuple<>, !pair), ^leave(%p : !pair)
  ^use(%late: !pair):
    %twice = test.add_pairs %late, %late : !pair
    cf.br ^leave(%twice : !pair)
  ^choose(%u: tuple<>, %q: !pair):
    cf.switch %k : i32, [default: ^leave(%q : !pair), 1: ^use(%p : !pair), 2: ^choose(%u, %q : tuple<>, !pair)]
  ^unreached(%lost: !pair):
    cf.br ^leave(%lost : !pair)
  ^leave(%result: !pair):
    return %result : !pair
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match attributes {my.payload} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %m {
      transform.apply_conversion_patterns.func.structural_conversions
      transform.apply_conversion_patterns.cf.structural_conversions
      transform.apply_conversion_patterns.scf.structural_conversions
      transform.apply_conversion_patterns.transform.test_split_pairs
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_flatten_tuples
    } {partial_conversion} : !transform.any_op
    transform.yield
  }
}

// -----

// Ops that stay unconverted get their values packed and unpacked.
module attributes {my.payload} {
  func.func @edges(%p: tuple<i32, tuple<f32, i1>>, %none: tuple<>) -> (tuple<i32, i32>, tuple<>) {
    %0:2 = "my.opaque"(%p, %none) : (tuple<i32, tuple<f32, i1>>, tuple<>) -> (tuple<i32, i32>, tuple<>)
    %1 = test.add_pairs %0#0, %0#0 : tuple<i32, i32>
    "my.use"(%1) : (tuple<i32, i32>) -> ()
    return %1, %0#1 : tuple<i32, i32>, tuple<>
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match attributes {my.payload} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %m {
      transform.apply_conversion_patterns.func.structural_conversions
      transform.apply_conversion_patterns.cf.structural_conversions
      transform.apply_conversion_patterns.scf.structural_conversions
      transform.apply_conversion_patterns.transform.test_split_pairs
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_flatten_tuples {packs}
    } {partial_conversion} : !transform.any_op
    transform.yield
  }
}

// -----

// Function values.
!pair = tuple<i32, i32>
module attributes {my.payload} {
  func.func private @callee(!pair) -> !pair
  func.func @indirect(%p: !pair, %given: (!pair) -> !pair) -> !pair {
    %named = func.constant @callee : (!pair) -> !pair
    %0 = func.call_indirect %named(%p) : (!pair) -> !pair
    %1 = func.call_indirect %given(%0) : (!pair) -> !pair
    return %1 : !pair
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match attributes {my.payload} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %m {
      transform.apply_conversion_patterns.func.structural_conversions
      transform.apply_conversion_patterns.cf.structural_conversions
      transform.apply_conversion_patterns.scf.structural_conversions
      transform.apply_conversion_patterns.transform.test_split_pairs
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_flatten_tuples {functions}
    } {partial_conversion} : !transform.any_op
    transform.yield
  }
}
