// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @staged(%from: memref<?xf32>, %n: index, %first: index, %step: index) {
  %stage = memref.alloc(%n) {alignment = 64} : memref<?xf32>
  scf.for %i = %first to %n step %step {
    memref.copy %from, %stage : memref<?xf32> to memref<?xf32>
    %head = memref.subview %stage[1] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1], offset: 1>>
    linalg.exp ins(%head : memref<2xf32, strided<[1], offset: 1>>) outs(%head : memref<2xf32, strided<[1], offset: 1>>)
  }
  memref.dealloc %stage : memref<?xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    %all = transform.memref.multibuffer %target {factor = 3} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func private @use(%m: memref<4xf32>) {
  return
}

func.func @passed_on(%from: memref<4xf32>) {
  // expected-note @below {{target op}}
  %stage = memref.alloc() : memref<4xf32>
  affine.for %i = 0 to 8 {
    memref.copy %from, %stage : memref<4xf32> to memref<4xf32>
    func.call @use(%stage) : (memref<4xf32>) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    // expected-error @below {{op failed to multibuffer: 'func.call' needs a 'memref<4xf32>'}}
    %all = transform.memref.multibuffer %target {factor = 3} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @read_before_copy(%from: memref<4xf32>, %to: memref<4xf32>) {
  // expected-note @below {{target op}}
  %stage = memref.alloc() : memref<4xf32>
  affine.for %i = 0 to 8 {
    memref.copy %stage, %to : memref<4xf32> to memref<4xf32>
    memref.copy %from, %stage : memref<4xf32> to memref<4xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    // expected-error @below {{no op in a loop overwrites the buffer before all its other uses}}
    %all = transform.memref.multibuffer %target {factor = 3} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @round_trip(%v: vector<4xf32>, %i: index, %x: f32, %flag: i1) -> vector<4xf32> {
  %b = memref.alloc() : memref<16xf32>
  vector.transfer_write %v, %b[%i] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
  %r = scf.if %flag -> vector<4xf32> {
    %w = vector.transfer_read %b[%i], %x {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    scf.yield %w : vector<4xf32>
  } else {
    scf.yield %v : vector<4xf32>
  }
  memref.dealloc %b : memref<16xf32>
  return %r : vector<4xf32>
}

// The first write is dead. The read is not forwarded, as the loop changes what it reads.
func.func @changed_in_loop(%m: memref<16xf32>, %u: vector<4xf32>, %v: vector<4xf32>, %i: index, %x: f32) {
  vector.transfer_write %u, %m[%i] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
  vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
  affine.for %j = 0 to 3 {
    %w = vector.transfer_read %m[%i], %x {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %sum = vector.reduction <add>, %w : vector<4xf32> into f32
    memref.store %sum, %m[%j] : memref<16xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.memref.erase_dead_alloc_and_stores %target : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

func.func @only_the_small_one(%x: f64) {
  %small = memref.alloc() {alignment = 32} : memref<3xf64>
  %large = memref.alloc() : memref<4xf64>
  linalg.fill ins(%x : f64) outs(%small : memref<3xf64>)
  linalg.fill ins(%x : f64) outs(%large : memref<4xf64>)
  memref.dealloc %small : memref<3xf64>
  memref.dealloc %large : memref<4xf64>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.memref.alloc_to_alloca size_limit(32)
    } : !transform.any_op
    %target = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloca">
    %get, %global = transform.memref.alloca_to_global %target : (!transform.op<"memref.alloca">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @racing(%m: memref<8xindex>) {
  scf.forall (%i) in (8) {
    // expected-note @below {{target op}}
    %own = memref.alloca() : memref<index>
    memref.store %i, %own[] : memref<index>
    %x = memref.load %own[] : memref<index>
    memref.store %x, %m[%i] : memref<8xindex>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloca">
    // expected-error @below {{the iterations of a parallel loop would share one buffer}}
    %get, %global = transform.memref.alloca_to_global %target : (!transform.op<"memref.alloca">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
