// RUN: --transform-interpreter --erase-schedule

func.func private @fetch() -> memref<4xf32>

// A buffer from before the allocation cannot be that one, so the transfers leave the first loop. A later one may.
func.func @f(%zero: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %older = call @fetch() : () -> memref<4xf32>
  %sum = memref.alloc() : memref<4xf32>
  %newer = call @fetch() : () -> memref<4xf32>
  scf.for %i = %c0 to %c4 step %c1 {
    %old = vector.transfer_read %sum[%c0], %zero {in_bounds = [true]} : memref<4xf32>, vector<4xf32>
    %x = memref.load %older[%i] : memref<4xf32>
    %term = vector.broadcast %x : f32 to vector<4xf32>
    %new = arith.addf %old, %term : vector<4xf32>
    vector.transfer_write %new, %sum[%c0] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %old = vector.transfer_read %sum[%c0], %zero {in_bounds = [true]} : memref<4xf32>, vector<4xf32>
    %x = memref.load %newer[%i] : memref<4xf32>
    %term = vector.broadcast %x : f32 to vector<4xf32>
    %new = arith.addf %old, %term : vector<4xf32>
    vector.transfer_write %new, %sum[%c0] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.hoist_redundant_vector_transfers %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
