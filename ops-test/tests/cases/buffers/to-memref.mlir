// RUN: --convert-bufferization-to-memref --check-meaning --check-leaks

// Only the second mention of the buffer asks for it to be freed.
func.func @listed_twice(%never: i1) {
  %always = arith.constant true
  %m = memref.alloc() : memref<i32>
  bufferization.dealloc (%m, %m : memref<i32>, memref<i32>) if (%never, %always)
  return
}

func.func @clone(%m: memref<?xi32, strided<[?], offset: ?>>) -> memref<?xi32, strided<[?], offset: ?>> {
  %r = bufferization.clone %m : memref<?xi32, strided<[?], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
  return %r : memref<?xi32, strided<[?], offset: ?>>
}
