// RUN: --transform-interpreter --split-input-file --verify-diagnostics

// The last op cannot be converted, so all before it is undone.
module attributes {my.payload} {
  func.func @undone(%p: tuple<i32, i32>, %none: tuple<>, %t: tuple<i32, i32, i32>) -> tuple<i32, i32> {
    %0 = test.add_pairs %p, %p : tuple<i32, i32>
    cf.br ^next(%none, %0 : tuple<>, tuple<i32, i32>)
  ^next(%u: tuple<>, %q: tuple<i32, i32>):
    // expected-error @below {{failed to legalize operation 'test.add_pairs'}}
    %1 = test.add_pairs %t, %t : tuple<i32, i32, i32>
    return %q : tuple<i32, i32>
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match attributes {my.payload} in %root : (!transform.any_op) -> !transform.any_op
    transform.sequence %m : !transform.any_op failures(suppress) {
    ^bb0(%t: !transform.any_op):
    transform.apply_conversion_patterns to %t {
      transform.apply_conversion_patterns.func.structural_conversions
      transform.apply_conversion_patterns.cf.structural_conversions
      transform.apply_conversion_patterns.scf.structural_conversions
      transform.apply_conversion_patterns.transform.test_split_pairs
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_flatten_tuples
    } {partial_conversion} : !transform.any_op
    }
    transform.yield
  }
}

// -----

// expected-note @below {{target op}}
module attributes {my.payload} {
  // expected-error @below {{unresolved materialization from ('i32', 'f32') to ('tuple<i32, f32>')}}
  func.func @cannot_pack(%p: tuple<i32, f32>) {
    // expected-note @below {{see existing live user here}}
    "my.use"(%p) : (tuple<i32, f32>) -> ()
    return
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match attributes {my.payload} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dialect conversion failed}}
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

// expected-note @below {{target op}}
module attributes {my.payload} {
  func.func @unknown_branch(%p: tuple<i32, f32>) {
    // expected-error @below {{failed to legalize operation 'cf.br'}}
    cf.br ^next(%p : tuple<i32, f32>)
  ^next(%q: tuple<i32, f32>):
    "my.branch"(%q)[^next] : (tuple<i32, f32>) -> ()
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match attributes {my.payload} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dialect conversion failed}}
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

// expected-note @below {{target op}}
module attributes {my.payload} {
  func.func private @callee(tuple<>)
  func.func @function_types_stay() {
    // expected-error @below {{failed to legalize operation 'func.constant'}}
    %f = func.constant @callee : (tuple<>) -> ()
    "my.use"(%f) : ((tuple<>) -> ()) -> ()
    return
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match attributes {my.payload} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dialect conversion failed}}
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
