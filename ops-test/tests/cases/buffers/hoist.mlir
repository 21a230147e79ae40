// RUN: --buffer-hoisting --buffer-loop-hoisting --check-meaning

// The release moves with the allocation. The inner size stops the second buffer at the outer loop.
func.func @freed(%out: memref<3xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c1 to %c3 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %fixed = memref.alloc() : memref<index>
      %varying = memref.alloc(%i) : memref<?xindex>
      memref.store %j, %fixed[] : memref<index>
      memref.store %i, %varying[%c0] : memref<?xindex>
      %x = memref.load %fixed[] : memref<index>
      memref.store %x, %out[%j] : memref<3xindex>
      memref.dealloc %fixed : memref<index>
    }
  }
  return
}

func.func @carried_or_parallel(%m: memref<index>) -> memref<index> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.forall (%i) in (3) {
    %own = memref.alloc() : memref<index>
    memref.store %i, %own[] : memref<index>
  }
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %m) -> memref<index> {
    %new = memref.alloc() : memref<index>
    memref.store %i, %new[] : memref<index>
    memref.copy %old, %new : memref<index> to memref<index>
    scf.yield %new : memref<index>
  }
  return %r : memref<index>
}

func.func @branch(%c: i1, %m: memref<i32>) -> i32 {
  %chosen = scf.if %c -> memref<i32> {
    %new = memref.alloc() : memref<i32>
    memref.copy %m, %new : memref<i32> to memref<i32>
    scf.yield %new : memref<i32>
  } else {
    scf.yield %m : memref<i32>
  }
  %r = memref.load %chosen[] : memref<i32>
  return %r : i32
}
