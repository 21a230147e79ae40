// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --split-input-file --mlir-print-local-scope

func.func private @library(tensor<?xf32>) -> tensor<?xf32>

func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = math.exp %t : tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %in = transform.get_operand %target[0] : (!transform.any_op) -> !transform.any_value
    %out = transform.get_result %target[0] : (!transform.any_op) -> !transform.any_value
    %call = transform.func.cast_and_call @library(%in) -> %out after %target {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!transform.any_op, !transform.any_value, !transform.any_value) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func private @library(tensor<?xf32>) -> tensor<?xf32>

func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = math.exp %t : tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %in = transform.get_operand %target[0] : (!transform.any_op) -> !transform.any_value
    %out = transform.get_result %target[0] : (!transform.any_op) -> !transform.any_value
    // expected-error @below {{Failed to materialize conversion}}
    %call = transform.func.cast_and_call @library(%in) -> %out before %target : (!transform.any_op, !transform.any_value, !transform.any_value) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func private @g(%a: i32 {my.first}, %b: f32, %c: i32) -> (i32, f32) {
  %sum = arith.subi %a, %c : i32
  return %sum, %b : i32, f32
}

func.func @caller(%a: i32, %b: f32) -> (i32, f32) {
  %r:2 = call @g(%a, %b, %a) : (i32, f32, i32) -> (i32, f32)
  return %r#0, %r#1 : i32, f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m, %f = transform.func.replace_func_signature @g args_interchange = [1, 2, 0] results_interchange = [1, 0] at %root {adjust_func_calls} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func private @g(%a: i32 {my.first}, %b: f32, %c: i32) -> (i32, f32) {
  %sum = arith.subi %a, %c : i32
  return %sum, %b : i32, f32
}

func.func @caller(%a: i32, %b: f32) -> (i32, f32) {
  %r:2 = call @g(%a, %b, %a) : (i32, f32, i32) -> (i32, f32)
  return %r#0, %r#1 : i32, f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{would no longer fit it}}
    %m, %f = transform.func.replace_func_signature @g args_interchange = [1, 2, 0] results_interchange = [1, 0] at %root : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func private @g(%a: i32 {my.first}, %b: f32, %c: i32) -> (i32, f32) {
  %sum = arith.subi %a, %c : i32
  return %sum, %b : i32, f32
}

func.func @caller(%a: i32, %b: f32) -> (i32, f32) {
  %r:2 = call @g(%a, %b, %a) : (i32, f32, i32) -> (i32, f32)
  return %r#0, %r#1 : i32, f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m, %f = transform.func.deduplicate_func_args @g at %root : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
