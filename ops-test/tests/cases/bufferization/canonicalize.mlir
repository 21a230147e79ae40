// RUN: --canonicalize
func.func @adjacent(%t: tensor<4xf32>, %m: memref<4xf32>) -> (tensor<4xf32>, memref<4xf32>) {
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  %1 = bufferization.to_tensor %0 : memref<4xf32> to tensor<4xf32>
  %2 = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %3 = bufferization.to_buffer %2 : tensor<4xf32> to memref<4xf32>
  return %1, %3 : tensor<4xf32>, memref<4xf32>
}

func.func @written_between(%t: tensor<4xf32>, %s: f32, %i: index) -> tensor<4xf32> {
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  memref.store %s, %0[%i] : memref<4xf32>
  %1 = bufferization.to_tensor %0 : memref<4xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @round_trip_to_another_layout(%m: memref<4xf32>) -> (memref<4xf32, strided<[?], offset: ?>>) {
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %b = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
  return %b : memref<4xf32, strided<[?], offset: ?>>
}

func.func @buffer_of_a_cast(%t: tensor<4xf32>) -> (memref<?xf32>) {
  %d = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %b = bufferization.to_buffer %d read_only : tensor<?xf32> to memref<?xf32>
  return %b : memref<?xf32>
}

func.func @sizes(%t: tensor<?xf32>, %m: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %b = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  %x = memref.dim %b, %c0 : memref<?xf32>
  %u = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
  %y = tensor.dim %u, %c0 : tensor<?xf32>
  return %x, %y : index, index
}

func.func @constant_size(%n: index) -> (tensor<?x?xf32>, index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %t = bufferization.alloc_tensor(%c4, %n) : tensor<?x?xf32>
  %d = tensor.dim %t, %c1 : tensor<?x?xf32>
  return %t, %d : tensor<?x?xf32>, index
}

func.func @never_freed(%a: memref<f32>, %b: memref<f32>, %maybe: i1) -> i1 {
  %false = arith.constant false
  bufferization.dealloc (%a, %b : memref<f32>, memref<f32>) if (%false, %maybe)
  %0 = bufferization.dealloc (%a : memref<f32>) if (%false) retain (%b : memref<f32>)
  return %0 : i1
}
