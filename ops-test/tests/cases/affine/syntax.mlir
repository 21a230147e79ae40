// RUN: --mlir-print-local-scope

func.func @accesses(%a: memref<8x8xf32>, %b: memref<8x8xf32, 1>, %tag: memref<1xi32>, %i: index, %n: index) {
  affine.dma_start %a[%i + 1, %n], %b[%i, symbol(%n)], %tag[0], %n, %i, %i : memref<8x8xf32>, memref<8x8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[%i mod 1], %n : memref<1xi32>
  affine.prefetch %a[%i, %i * 2], write, locality<1>, instr {hint} : memref<8x8xf32>
  %row = affine.vector_load %a[%i floordiv 2, 0] : memref<8x8xf32>, vector<8xf32>
  affine.vector_store %row, %a[symbol(%n) - %i, 0] : memref<8x8xf32>, vector<8xf32>
  return
}

func.func @regions(%m: memref<8xi32>, %n: index) -> i32 {
  %sum = affine.parallel (%i, %j) = (max(0, symbol(%n) - 8), 0) to (8, min(%n, 4)) step (1, 2) reduce ("addi") -> i32 {
    %x = affine.load %m[%i] : memref<8xi32>
    affine.yield %x : i32
  }
  %r = affine.for %i = max affine_map<()[s0] -> (s0, -2)>()[%n] to %n step 3 iter_args(%x = %sum) -> i32 {
    %y = affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) -> i32 {
      affine.yield %x : i32
    } else {
      affine.yield %sum : i32
    }
    affine.yield %y : i32
  } {note}
  return %r : i32
}

func.func @generic_disjoint_flag(%i: index) {
  %0 = "affine.linearize_index"(%i, %i) <{disjoint = false, operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 4>}> : (index, index) -> index
  %1 = "affine.linearize_index"(%i, %i) <{disjoint, operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 4>}> : (index, index) -> index
  return
}
