// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @pad(%t: tensor<5xf32>, %n: index, %x: f32, %m: memref<99xf32>) {
  %c2 = arith.constant 2 : index
  scf.for %i = %c2 to %n step %c2 {
    %high = affine.min affine_map<(i)[n] -> (n - i, 6)>(%i)[%n]
    %p = tensor.pad %t low[%i] high[%high] {
    ^bb0(%j: index):
      tensor.yield %x : f32
    } : tensor<5xf32> to tensor<?xf32>
    %y = tensor.extract %p[%c2] : tensor<?xf32>
    memref.store %y, %m[%i] : memref<99xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %part = transform.tensor.make_loop_independent %target {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @alloca(%x: f32) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  scf.for %i = %c1 to %c9 step %c1 {
    %b = memref.alloca(%i) : memref<2x?xf32>
    linalg.fill ins(%x : f32) outs(%b : memref<2x?xf32>)
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.any_op
    %part = transform.memref.make_loop_independent %target {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @loaded_size(%sizes: memref<9xindex>, %n: index) {
  scf.for %i = %n to %n step %n {
    %size = memref.load %sizes[%i] : memref<9xindex>
    // expected-note @below {{target op}}
    %e = tensor.empty(%size) : tensor<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{could not make target op loop-independent}}
    %part = transform.tensor.make_loop_independent %target {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func private @lane() -> index {
  %last = arith.constant 31 : index
  return %last : index
}

func.func @bounded() -> (index, index) {
  %lane = call @lane() : () -> index
  %always = affine.min affine_map<()[i] -> (2, 64 - 2 * i)>()[%lane]
  %mostly = affine.min affine_map<()[i] -> (2, 63 - 2 * i)>()[%lane]
  return %always, %mostly : index, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["affine.min"]} in %root : (!transform.any_op) -> !transform.any_op
    %lane = transform.structured.match ops{["func.call"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.affine.simplify_bounded_affine_ops %target with [%lane : !transform.any_op] within [0] and [32] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @nested(%n: index, %m: index) -> index {
  %small = affine.min affine_map<()[n] -> (n, 8)>()[%n]
  %r = affine.min affine_map<()[small, m] -> (small, 16, m)>()[%small, %m]
  return %r : index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["affine.min"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.affine.simplify_min_max_affine_ops %target : !transform.any_op
    transform.yield
  }
}

// -----

func.func @undecided(%n: index) -> index {
  %r = affine.max affine_map<()[n] -> (n, 8)>()[%n]
  return %r : index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["affine.max"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to simplify any of the target operations}}
    transform.affine.simplify_min_max_affine_ops %target : !transform.any_op
    transform.yield
  }
}
