// RUN:

memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16}
memref.global @scratch : memref<4xf32> = uninitialized
memref.global "nested" @external : memref<f32>

func.func @buffers(%m: memref<?x8xf32>, %far: memref<64xf32, 1>, %tag: memref<1xi32>, %bytes: memref<256xi8>, %i: index, %x: f32) {
  %0 = memref.get_global @table : memref<2xi32>
  %1 = memref.alloca(%i)[%i] : memref<?xf32, strided<[1], offset: ?>>
  %2 = memref.realloc %bytes(%i) : memref<256xi8> to memref<?xi8>
  %3 = memref.view %2[%i][%i] : memref<?xi8> to memref<?x2xf32>
  %4 = memref.reshape %m(%0) : (memref<?x8xf32>, memref<2xi32>) -> memref<?x?xf32>
  %5 = memref.memory_space_cast %far : memref<64xf32, 1> to memref<64xf32>
  %6:2 = memref.distinct_objects %m, %5 : memref<?x8xf32>, memref<64xf32>
  %7 = memref.assume_alignment %5, 32 : memref<64xf32>
  %8 = memref.extract_aligned_pointer_as_index %7 : memref<64xf32> -> index
  %9 = memref.load %m[%i, %8] {nontemporal = true} : memref<?x8xf32>
  %10 = memref.atomic_rmw maxnumf %x, %5[%i] : (f32, memref<64xf32>) -> f32
  %11 = memref.generic_atomic_rmw %5[%i] : memref<64xf32> {
  ^bb0(%old: f32):
    %new = arith.mulf %old, %x : f32
    memref.atomic_yield %new : f32
  }
  memref.prefetch %m[%i, %i], write, locality<2>, data : memref<?x8xf32>
  memref.dma_start %m[%i, %i], %far[%i], %i, %tag[%i], %8, %i : memref<?x8xf32>, memref<64xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  memref.alloca_scope {
    %12 = memref.alloca() : memref<f32>
  }
  return
}

func.func @rank(%any: memref<*xf32>) -> index {
  %rank = memref.rank %any : memref<*xf32>
  return %rank : index
}
