// RUN: --transform-interpreter --erase-schedule --split-input-file

func.func @f(%t: tensor<?xf32>, %given: index) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %size = arith.subi %given, %c2 {size} : index
  %r = linalg.exp ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.structured.match attributes {size} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_for %op tile_sizes [%size] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// This size is proved positive.
func.func @f(%t: tensor<?xf32>, %given: index) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %size = arith.maxsi %given, %c2 {size} : index
  %r = linalg.exp ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.structured.match attributes {size} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_for %op tile_sizes [%size] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%t: tensor<?xf32>, %given: index) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %size = arith.subi %given, %c2 {size} : index
  %r = linalg.exp ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.structured.match attributes {size} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_forall %op num_threads [%size] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%t: tensor<?xf32>, %given: index) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %size = arith.subi %given, %c2 {size} : index
  %r = linalg.exp ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.structured.match attributes {size} in %root : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.split %op after %size {dimension = 0} : !transform.any_op, !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%lower: index, %upper: index, %step: index) {
  scf.for %i = %lower to %upper step %step {
    "my.use"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.cast %op : !transform.any_op to !transform.op<"scf.for">
    %new:2 = transform.loop.peel %loop {peel_front = true} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%lower: index, %upper: index, %step: index) {
  scf.for %i = %lower to %upper step %step {
    "my.use"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.cast %op : !transform.any_op to !transform.op<"scf.for">
    %new:2 = transform.loop.peel %loop : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%lower: index, %upper: index, %step: index) {
  scf.for %i = %lower to %upper step %step {
    "my.use"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.cast %op : !transform.any_op to !transform.op<"scf.for">
    transform.loop.unroll %loop {factor = 2} : !transform.op<"scf.for">
    transform.yield
  }
}

// -----

func.func @f(%t: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%whole = %t) -> tensor<?xf32> {
    %part = tensor.extract_slice %whole[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %new = arith.addf %part, %part : tensor<4xf32>
    %next = tensor.insert_slice %new into %whole[0] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %op : !transform.any_op
    transform.yield
  }
}

// -----

// The range may be longer than 2^63, so its length is taken as an unsigned number.
func.func @f(%lower: index, %upper: index) {
  affine.for %i = %lower to %upper step 2305843009213693952 {
    "my.use"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

// These bounds vary, so the upper one cannot be raised. It ends the main loop if the split point wraps.
func.func @f(%lower: index, %upper: index, %end: index) {
  affine.for %i = %lower to %upper {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to %end {
      "my.use"(%j) : (index) -> ()
    } {inner}
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match attributes {inner} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    transform.yield
  }
}
