// RUN: --split-input-file --verify-diagnostics
func.func @f() {
  // expected-error @below {{expected 1 dynamic sizes}}
  %0 = bufferization.alloc_tensor() : tensor<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{same number of conditions}}
  bufferization.dealloc (%m : memref<4xf32>) if ()
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %m: memref<4xf32>) {
  // expected-error @below {{'writable' must be specified}}
  bufferization.materialize_in_destination %t in %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{same shape and element type}}
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<?xf32>
  return
}
