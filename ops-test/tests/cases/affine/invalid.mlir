// RUN: --split-input-file --verify-diagnostics

func.func @f(%n: index, %m: memref<4xf32>) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{operand cannot be used as a dimension id}}
    %x = affine.load %m[%i] : memref<4xf32>
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<4xf32>) {
  // expected-error @below {{has 2 subscripts for 'memref<4xf32>'}}
  %x = affine.load %m[%n, 0] : memref<4xf32>
  return
}

// -----

func.func @f(%n: index, %m: memref<4xf32>) {
  // expected-error @below {{needs a positive step}}
  affine.for %i = 0 to 4 step 0 {
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<4xf32>) {
  // expected-error @below {{has 0 operands for 1 dimensions and symbols}}
  %x = affine.apply affine_map<()[s0] -> (s0)>()
  return
}

// -----

func.func @f(%n: index, %m: memref<4xf32>) {
  // expected-error @below {{needs a basis element for each of its 3 indices}}
  %x:3 = affine.delinearize_index %n into (4) : index, index, index
  return
}

// -----

func.func @f(%n: index, %m: memref<4xf32>) {
  // expected-error @below {{has operands that do not fit its maps}}
  "affine.dma_wait"(%m) {tag_map = affine_map<(d0) -> (d0)>} : (memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{with at least one dimension}}
  %0 = affine.vector_load %m[0] : memref<4xf32>, vector<f32>
  return
}
