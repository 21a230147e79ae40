// RUN:
func.func @all(%t: tensor<?xf32>, %m: memref<?xf32>, %n: index, %owned: i1) {
  %0 = bufferization.alloc_tensor(%n) size_hint = %n {memory_space = 3} : tensor<?xf32>
  %1 = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
  bufferization.dealloc_tensor %1 : tensor<?xf32>
  %2 = bufferization.clone %m : memref<?xf32> to memref<?xf32>
  %3 = bufferization.dealloc (%2 : memref<?xf32>) if (%owned) retain (%m : memref<?xf32>)
  %4 = bufferization.materialize_in_destination %t in %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?xf32>, memref<?xf32>) -> ()
  %5 = bufferization.to_buffer %t read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %6 = bufferization.to_tensor %m restrict : memref<?xf32> to tensor<?xf32>
  return
}

// An argument's attribute gets no alias of its own.
func.func @attributes(%t: tensor<2xf32> {bufferization.access = "read", bufferization.buffer_layout = affine_map<(i) -> (i + 1)>}) {
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<f32>
  return
}
