// RUN: --promote-buffers-to-stack

// Once the loop is branches, each iteration would take more of the stack.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100000 : index
  %v = arith.constant 1.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %m = memref.alloc() : memref<256xf32>
    memref.store %v, %m[%c0] : memref<256xf32>
  }
  return
}
