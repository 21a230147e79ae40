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

// -----

// expected-error @below {{is expected to be a boolean}}
func.func private @f(tensor<2xf32> {bufferization.writable = 1})

// -----

// expected-error @below {{is invalid on external functions}}
func.func private @f(tensor<2xf32> {bufferization.writable = true})

// -----

// expected-error @below {{is expected to be "none"}}
func.func private @f(tensor<2xf32> {bufferization.access = "all"})

// -----

// expected-error @below {{is expected to be a memref layout}}
func.func private @f(tensor<2xf32> {bufferization.buffer_layout = 1})

// -----

// expected-error @below {{is not an argument attribute}}
func.func private @f(tensor<2xf32> {bufferization.writeable = true})

// -----

// expected-error @below {{does not define for ops}}
func.func private @f() attributes {bufferization.writable = true}

// -----

func.func @f() {
  // expected-error @below {{neither allocates nor frees}}
  %0 = arith.constant {bufferization.manual_deallocation} 0 : index
  return
}
