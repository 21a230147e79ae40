// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @box(%n: index) {
  scf.forall (%i, %j) = (1, 0) to (%n, 6) step (2, 3) {
    "work.use"(%i, %j) : (index, index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    %outer, %inner = transform.loop.forall_to_for %target : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %inner "inner" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @box(%n: index) {
  scf.forall (%i, %j) = (1, 0) to (%n, 6) step (2, 3) {
    "work.use"(%i, %j) : (index, index) -> ()
  } {target}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.forall_to_parallel %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @once(%a: tensor<4xf32>, %b: tensor<6xf32>, %part: tensor<2xf32>) -> (tensor<4xf32>, tensor<6xf32>) {
  %r:2 = scf.forall (%i) = (2) to (3) step (1) shared_outs(%x = %a, %y = %b) -> (tensor<4xf32>, tensor<6xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %y[%i] [2] [1] : tensor<2xf32> into tensor<6xf32>
      tensor.parallel_insert_slice %part into %y[0] [2] [1] : tensor<2xf32> into tensor<6xf32>
    }
  } {target}
  return %r#0, %r#1 : tensor<4xf32>, tensor<6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{unsupported shared outputs}}
    transform.loop.forall_to_for %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @once(%a: tensor<4xf32>, %b: tensor<6xf32>, %part: tensor<2xf32>) -> (tensor<4xf32>, tensor<6xf32>) {
  %r:2 = scf.forall (%i) = (2) to (3) step (1) shared_outs(%x = %a, %y = %b) -> (tensor<4xf32>, tensor<6xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %y[%i] [2] [1] : tensor<2xf32> into tensor<6xf32>
      tensor.parallel_insert_slice %part into %y[0] [2] [1] : tensor<2xf32> into tensor<6xf32>
    }
  } {target}
  return %r#0, %r#1 : tensor<4xf32>, tensor<6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.promote_if_one_iteration %target : !transform.any_op
    transform.yield
  }
}

// -----

func.func @reduction(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) init (%c0) -> index {
    scf.reduce(%j : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }
  } {target}
  return %sum : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.parallel_for_to_nested_fors %target : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @assumed(%condition: i1, %a: f32) -> f32 {
  %r = scf.if %condition -> f32 {
    scf.yield %a : f32
  } else {
    %b = arith.negf %a : f32
    scf.yield %b : f32
  } {target}
  return %r : f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.scf.take_assumed_branch %target take_else_branch : (!transform.any_op) -> ()
    transform.yield
  }
}
