// RUN: --buffer-hoisting --buffer-loop-hoisting --promote-buffers-to-stack --check-meaning --split-input-file

// The callee frees the buffer.
func.func private @release(%m: memref<4xf32>) {
  memref.dealloc %m : memref<4xf32>
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %m = memref.alloc() : memref<4xf32>
    func.call @release(%m) : (memref<4xf32>) -> ()
  }
  return
}

// -----

// The size is negative where the allocation is not reached.
func.func @f(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %m = memref.alloc(%k) : memref<?xf32>
    linalg.fill ins(%v : f32) outs(%m : memref<?xf32>)
    memref.dealloc %m : memref<?xf32>
  }
  return
}
func.func @g(%n: index, %a: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c = arith.cmpi sgt, %n, %c0 : index
  %r = scf.if %c -> memref<?xf32> {
    %m = memref.alloc(%n) : memref<?xf32>
    scf.yield %m : memref<?xf32>
  } else {
    scf.yield %a : memref<?xf32>
  }
  %d = memref.dim %r, %c0 : memref<?xf32>
  return %d : index
}
