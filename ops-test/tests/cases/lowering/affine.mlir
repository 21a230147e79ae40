// RUN: --lower-affine --split-input-file --verify-diagnostics

func.func @divisions(%i: index, %n: index) -> (index, index, index) {
  %rest = affine.apply affine_map<(i)[n] -> (i mod n)>(%i)[%n]
  %down = affine.min affine_map<(i)[n] -> (i floordiv 4, n)>(%i)[%n]
  %up = affine.max affine_map<(i)[n] -> (i ceildiv n, i * 3)>(%i)[%n]
  return %rest, %down, %up : index, index, index
}

func.func @digits(%i: index, %n: index) -> index {
  %d:3 = affine.delinearize_index %i into (4, %n, 5) : index, index, index
  %back = affine.linearize_index disjoint [%d#2, %d#1, %d#0] by (%n, 4) : index
  return %back : index
}

func.func @control(%m: memref<?xf32>, %n: index, %zero: f32) -> (f32, f32) {
  %sum = affine.for %i = 1 to min affine_map<()[n] -> (n, 9)>()[%n] step 2 iter_args(%so_far = %zero) -> f32 {
    %next = affine.if affine_set<(i)[n] : (n - i - 2 >= 0, i mod 3 == 0)>(%i)[%n] -> f32 {
      %x = affine.load %m[%i + 1] : memref<?xf32>
      affine.store %so_far, %m[%i] : memref<?xf32>
      affine.yield %x : f32
    } else {
      affine.yield %so_far : f32
    }
    affine.yield %next : f32
  }
  %most = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("maximumf") -> f32 {
    %x = affine.load %m[%i] : memref<?xf32>
    affine.yield %x : f32
  }
  return %sum, %most : f32, f32
}

func.func @transfers(%from: memref<8xf32>, %to: memref<8xf32, 1>, %tag: memref<1xi32>, %i: index) {
  affine.prefetch %from[%i + 4], read, locality<3>, data : memref<8xf32>
  %v = affine.vector_load %from[%i] : memref<8xf32>, vector<2xf32>
  affine.vector_store %v, %from[%i + 2] : memref<8xf32>, vector<2xf32>
  affine.dma_start %from[%i], %to[0], %tag[0], %i : memref<8xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %i : memref<1xi32>
  return
}

// -----

func.func @negative_modulus(%i: index) -> index {
  // expected-error @below {{failed to legalize operation 'affine.apply'}}
  // expected-note @below {{a divisor is not positive}}
  %r = affine.apply affine_map<(i) -> (i mod -2)>(%i)
  return %r : index
}
