// RUN: --promote-buffers-to-stack=max-alloc-size-in-bytes=16

func.func @only_the_first(%n: index) -> memref<?xi32> {
  %small = memref.alloc() {alignment = 32} : memref<4xi32>
  %large = memref.alloc() : memref<5xi32>
  %unbounded = memref.alloc(%n) : memref<?xi32>
  %freed = memref.alloc() : memref<4xi32>
  memref.dealloc %freed : memref<4xi32>
  %returned = memref.alloc() : memref<4xi32>
  %view = memref.cast %returned : memref<4xi32> to memref<?xi32>
  return %view : memref<?xi32>
}
