// RUN: --transform-interpreter --erase-schedule

// A thread's own part stays in a vector.
func.func @own_part(%m: memref<64xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  "gpu.launch"(%c1, %c1, %c1, %c8, %c1, %c1) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%bx: index, %by: index, %bz: index, %t: index, %ty: index, %tz: index, %gx: index, %gy: index, %gz: index, %sx: index, %sy: index, %sz: index):
    %next = affine.apply affine_map<(t) -> (t + 1)>(%t)
    memref.store %pad, %m[%next] : memref<64xf32>
    "gpu.barrier"() : () -> ()
    scf.for %k = %c0 to %c8 step %c1 {
      "gpu.barrier"() : () -> ()
      %v = vector.transfer_read %m[%t], %pad {in_bounds = [true]} : memref<64xf32>, vector<1xf32>
      %w = arith.mulf %v, %v : vector<1xf32>
      vector.transfer_write %w, %m[%t] {in_bounds = [true]} : vector<1xf32>, memref<64xf32>
      "gpu.barrier"() : () -> ()
    }
    "gpu.terminator"() : () -> ()
  }) : (index, index, index, index, index, index) -> ()
  return
}

// Each iteration reads what another thread wrote in the last.
func.func @neighbour(%m: memref<64xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  "gpu.launch"(%c1, %c1, %c1, %c8, %c1, %c1) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%bx: index, %by: index, %bz: index, %t: index, %ty: index, %tz: index, %gx: index, %gy: index, %gz: index, %sx: index, %sy: index, %sz: index):
    %next = affine.apply affine_map<(t) -> (t + 1)>(%t)
    scf.for %k = %c0 to %c8 step %c1 {
      %v = vector.transfer_read %m[%next], %pad : memref<64xf32>, vector<1xf32>
      "gpu.barrier"() : () -> ()
      %w = arith.mulf %v, %v : vector<1xf32>
      vector.transfer_write %w, %m[%t] {in_bounds = [true]} : vector<1xf32>, memref<64xf32>
      "gpu.barrier"() : () -> ()
    }
    "gpu.terminator"() : () -> ()
  }) : (index, index, index, index, index, index) -> ()
  return
}

// The first barrier orders the read after another thread's store.
func.func @written_before(%m: memref<64xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  "gpu.launch"(%c1, %c1, %c1, %c8, %c1, %c1) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%bx: index, %by: index, %bz: index, %t: index, %ty: index, %tz: index, %gx: index, %gy: index, %gz: index, %sx: index, %sy: index, %sz: index):
    %next = affine.apply affine_map<(t) -> (t + 1)>(%t)
    memref.store %pad, %m[%next] : memref<64xf32>
    scf.for %k = %c0 to %c8 step %c1 {
      "gpu.barrier"() : () -> ()
      %v = vector.transfer_read %m[%t], %pad {in_bounds = [true]} : memref<64xf32>, vector<1xf32>
      %w = arith.mulf %v, %v : vector<1xf32>
      vector.transfer_write %w, %m[%t] {in_bounds = [true]} : vector<1xf32>, memref<64xf32>
    }
    "gpu.terminator"() : () -> ()
  }) : (index, index, index, index, index, index) -> ()
  return
}

// The last barrier orders the write before another thread's store.
func.func @written_after(%m: memref<64xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  "gpu.launch"(%c1, %c1, %c1, %c8, %c1, %c1) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%bx: index, %by: index, %bz: index, %t: index, %ty: index, %tz: index, %gx: index, %gy: index, %gz: index, %sx: index, %sy: index, %sz: index):
    %next = affine.apply affine_map<(t) -> (t + 1)>(%t)
    scf.for %k = %c0 to %c8 step %c1 {
      %v = vector.transfer_read %m[%t], %pad {in_bounds = [true]} : memref<64xf32>, vector<1xf32>
      %w = arith.mulf %v, %v : vector<1xf32>
      vector.transfer_write %w, %m[%t] {in_bounds = [true]} : vector<1xf32>, memref<64xf32>
      "gpu.barrier"() : () -> ()
    }
    memref.store %pad, %m[%next] : memref<64xf32>
    "gpu.terminator"() : () -> ()
  }) : (index, index, index, index, index, index) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %kernels = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %0 = transform.structured.hoist_redundant_vector_transfers %kernels : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
