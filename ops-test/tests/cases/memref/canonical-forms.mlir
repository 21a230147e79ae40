// RUN: --canonicalize --check-meaning
memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>
memref.global "private" @counters : memref<3xi32> = dense<[2, 3, 5]>

func.func @load_of_a_constant() -> (i32, i32) {
  %primes = memref.get_global @primes : memref<3xi32>
  %known = affine.load %primes[2] : memref<3xi32>
  %counters = memref.get_global @counters : memref<3xi32>
  %stays = affine.load %counters[2] : memref<3xi32>
  return %known, %stays : i32, i32
}

func.func @static_alloca_leaves_its_scope(%c: i1, %x: i32, %out: memref<i32>) {
  scf.if %c {
    memref.alloca_scope {
      %cell = memref.alloca() : memref<i32>
      memref.store %x, %cell[] : memref<i32>
      memref.copy %cell, %out : memref<i32> to memref<i32>
    }
  }
  return
}

// The size may be negative where the branch is not taken.
func.func @dynamic_alloca_stays(%c: i1, %n: index, %out: memref<?xi32>) {
  scf.if %c {
    memref.alloca_scope {
      %cells = memref.alloca(%n) : memref<?xi32>
      memref.copy %out, %cells : memref<?xi32> to memref<?xi32>
      memref.copy %cells, %out : memref<?xi32> to memref<?xi32>
    }
  }
  return
}

func.func @size_of_a_reshape(%m: memref<6xi32>, %shape: memref<2xindex>, %other: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  memref.store %c2, %shape[%c0] : memref<2xindex>
  memref.store %c3, %shape[%c1] : memref<2xindex>
  %view = memref.reshape %m(%shape) : (memref<6xi32>, memref<2xindex>) -> memref<?x?xi32>
  memref.store %other, %shape[%c0] : memref<2xindex>
  %size = memref.dim %view, %c0 : memref<?x?xi32>
  return %size : index
}
