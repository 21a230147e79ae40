// RUN: --transform-interpreter --split-input-file --verify-diagnostics --erase-schedule

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{could not match reduction}}
      transform.match.structured.body %op {reduction_position = 0} : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{could not match reduction}}
      transform.match.structured.body %op {reduction_position = -1} : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{not elementwise}}
      transform.match.structured.body %op {elementwise} : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    // expected-note @below {{while considering dimensions}}
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{position underflow}}
      transform.match.structured.dim %op[-9223372036854775808] : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{init #0 is not a permutation}}
      transform.match.structured.init %op[0] {permutation} : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{input #0 is not produced by an operation}}
      transform.match.structured.input %op[0] : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{no users of the result #0}}
      transform.match.structured.result %op[0] any : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @feedback(%in: tensor<4xf32>, %out: tensor<f32>) {
    %0 = linalg.reduce ins(%in : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0] (%x: f32, %sum: f32) {
      %scaled = arith.mulf %x, %sum : f32
      %next = arith.addf %sum, %scaled : f32
      linalg.yield %next : f32
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %reduce : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{to be unique}}
      transform.match.structured.dim %op[0, 1, 0] : !transform.any_op
    }
    transform.yield
  }
}
