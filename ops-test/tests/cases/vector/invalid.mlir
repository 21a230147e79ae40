// RUN: --split-input-file --verify-diagnostics
func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{dimension mismatch (4 vs. [4])}}
  %0 = vector.broadcast %v : vector<4xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error @below {{position 2 is outside a dimension of size 2}}
  %0 = vector.extract %v[2] : vector<4xf32> from vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>, %s: f32) {
  // expected-error @below {{insert a value of type 'vector<4xf32>'}}
  %0 = vector.insert %s, %v[0] : f32 into vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{size 2 at offset 3 does not fit}}
  %0 = vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error @below {{is not a permutation}}
  %0 = vector.transpose %v, [1, 1] : vector<2x4xf32> to vector<4x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{mask index #2 out of range}}
  %0 = vector.shuffle %v, %v [7, 8] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{unsupported reduction type 'f32' for kind 'or'}}
  %0 = vector.reduction <or>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has no dimension 1 to reduce}}
  %0 = vector.multi_reduction <add>, %v, %v [1] : vector<4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<5xf32>, %s: f32) {
  // expected-error @below {{dimension 0 has size 4 in lhs but 5 in rhs}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %w, %s : vector<4xf32>, vector<5xf32> into f32
  return
}

// -----

func.func @f() {
  // expected-error @below {{mask size 5 is outside}}
  %0 = vector.constant_mask [5] : vector<4xi1>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %on: vector<4xi1>) {
  // expected-error @below {{cannot mask 'arith.negf'}}
  %0 = vector.mask %on { arith.negf %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>, %i: index) {
  // expected-error @below {{positive power of two}}
  %0 = vector.load %m[%i, %i] {alignment = 6} : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error @below {{must have unit stride}}
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>, %i: index, %s: f32) {
  // expected-error @below {{results are 0 or different dimensions}}
  %0 = vector.transfer_read %m[%i, %i], %s {permutation_map = affine_map<(i, j) -> (i + j)>} : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @below {{should not have broadcast dimensions}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (0)>} : vector<4xf32>, memref<8x8xf32>
  return
}

// -----

func.func @f(%v: vector<4000000000xi8>) {
  // expected-error @below {{at most 1048576 elements}}
  vector.to_elements %v : vector<4000000000xi8>
  return
}
