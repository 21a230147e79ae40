// RUN: --canonicalize
func.func @folds(%row: vector<4xf32>) -> (vector<2xf32>, vector<4xf32>, vector<4xf32>) {
  %half = arith.constant 0.5 : f32
  %splat = vector.broadcast %half : f32 to vector<2xf32>
  %square = vector.shape_cast %row : vector<4xf32> to vector<2x2xf32>
  %flat = vector.shape_cast %square : vector<2x2xf32> to vector<4xf32>
  %bits = vector.bitcast %row : vector<4xf32> to vector<2xi64>
  %floats = vector.bitcast %bits : vector<2xi64> to vector<4xf32>
  return %splat, %flat, %floats : vector<2xf32>, vector<4xf32>, vector<4xf32>
}

// Only the write to the memref has an effect.
func.func @effects(%row: vector<4xf32>, %m: memref<4xf32>, %t: tensor<4xf32>, %i: index, %s: f32) {
  %0 = vector.transfer_read %m[%i], %s : memref<4xf32>, vector<4xf32>
  %1 = vector.transfer_write %row, %t[%i] : vector<4xf32>, tensor<4xf32>
  vector.transfer_write %row, %m[%i] : vector<4xf32>, memref<4xf32>
  return
}

func.func @full_mask(%m: memref<?xf32>, %i: index) -> (vector<4xf32>) {
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %k = vector.create_mask %c4 : vector<4xi1>
  %r = vector.mask %k { vector.transfer_read %m[%i], %zero : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

func.func @full_scalable_mask(%v: vector<[4]xf32>) -> (f32) {
  %c4 = arith.constant 4 : index
  %s = vector.vscale
  %n = arith.muli %s, %c4 : index
  %k = vector.create_mask %n : vector<[4]xi1>
  %r = vector.mask %k { vector.reduction <add>, %v : vector<[4]xf32> into f32 } : vector<[4]xi1> -> f32
  return %r : f32
}

func.func @scalable_mask_of_unknown_extent(%v: vector<[4]xf32>) -> (f32) {
  %c4 = arith.constant 4 : index
  %k = vector.create_mask %c4 : vector<[4]xi1>
  %r = vector.mask %k { vector.reduction <add>, %v : vector<[4]xf32> into f32 } : vector<[4]xi1> -> f32
  return %r : f32
}

func.func @empty_mask_region(%v: vector<4xf32>, %p: vector<4xf32>, %k: vector<4xi1>) -> (vector<4xf32>) {
  %r = vector.mask %k, %p { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

func.func @uniformly_masked_accesses(%m: memref<?xf32>, %i: index, %p: vector<4xf32>) -> (vector<4xf32>) {
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %a = vector.maskedload %m[%i], %all, %p : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %b = vector.expandload %m[%i], %none, %p : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %none, %a : memref<?xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %m[%i], %all, %b : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return %a : vector<4xf32>
}

func.func @consecutive_gather_and_scatter(%m: memref<?xf32>, %i: index, %p: vector<4xf32>, %k: vector<4xi1>) {
  %c0 = arith.constant 0 : index
  %s = vector.step : vector<4xindex>
  %a = vector.gather %m[%i] [%s], %k, %p : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%c0] [%s], %k, %a : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32>
  return
}

func.func @casts_of_the_base(%m: memref<8xf32>, %i: index) {
  %c0 = arith.constant 0 : index
  %d = memref.cast %m : memref<8xf32> to memref<?xf32>
  %a = vector.load %d[%i] : memref<?xf32>, vector<4xf32>
  vector.store %a, %d[%c0] : memref<?xf32>, vector<4xf32>
  return
}

func.func @reduction_of_unit_dimension(%v: vector<4x1xf32>, %a: vector<4xf32>) -> (vector<4xf32>) {
  %r = vector.multi_reduction <mul>, %v, %a [1] : vector<4x1xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

func.func @reduction_of_one_element(%v: vector<1x1xf32>, %a: f32) -> (f32) {
  %r = vector.multi_reduction <maximumf>, %v, %a [0, 1] : vector<1x1xf32> to f32
  return %r : f32
}

func.func @reduction_of_no_dimension(%v: vector<4xf32>, %a: vector<4xf32>) -> (vector<4xf32>) {
  %r = vector.multi_reduction <add>, %v, %a [] : vector<4xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

func.func @masked_reduction_of_no_dimension(%v: vector<[4]xi8>, %a: vector<[4]xi8>, %k: vector<[4]xi1>) -> (vector<[4]xi8>) {
  %r = vector.mask %k { vector.multi_reduction <mul>, %v, %a [] : vector<[4]xi8> to vector<[4]xi8> } : vector<[4]xi1> -> vector<[4]xi8>
  return %r : vector<[4]xi8>
}

func.func @comma_without_accumulator(%v: vector<4xf32>) -> (f32) {
  %r = vector.reduction <add>, %v, fastmath<reassoc> : vector<4xf32> into f32
  return %r : f32
}

func.func @masked_unit_dimension_keeps_accumulator(%v: vector<4x1xf32>, %a: vector<4xf32>, %k: vector<4x1xi1>) -> (vector<4xf32>) {
  %r = vector.mask %k { vector.multi_reduction <add>, %v, %a [1] : vector<4x1xf32> to vector<4xf32> } : vector<4x1xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

func.func @masked_reduction_of_one_element(%v: vector<1xf32>, %a: f32, %k: vector<1xi1>) -> (f32) {
  %r = vector.mask %k { vector.reduction <add>, %v, %a fastmath<nnan> : vector<1xf32> into f32 } : vector<1xi1> -> f32
  return %r : f32
}

func.func @contraction_then_addition(%v: vector<4xf32>, %a: f32) -> (f32) {
  %zero = arith.constant 0.0 : f32
  %s = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %zero : vector<4xf32>, vector<4xf32> into f32
  %r = arith.addf %a, %s : f32
  return %r : f32
}

func.func @read_past_a_disjoint_write(%t: tensor<8xf32>, %v: vector<4xf32>, %w: vector<4xf32>) -> (vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %a = vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<8xf32>
  %b = vector.transfer_write %w, %a[%c4] : vector<4xf32>, tensor<8xf32>
  %r = vector.transfer_read %b[%c0], %zero : tensor<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

func.func @read_under_an_overlapping_write(%t: tensor<8xf32>, %v: vector<4xf32>, %w: vector<4xf32>) -> (vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %a = vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<8xf32>
  %b = vector.transfer_write %w, %a[%c3] : vector<4xf32>, tensor<8xf32>
  %r = vector.transfer_read %b[%c0], %zero : tensor<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

func.func @write_over_an_earlier_write(%t: tensor<8xf32>, %v: vector<4xf32>, %w: vector<4xf32>) -> (tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<8xf32>
  %b = vector.transfer_write %w, %a[%c4] : vector<4xf32>, tensor<8xf32>
  %r = vector.transfer_write %w, %b[%c0] : vector<4xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @read_back_rearranged(%t: tensor<4x2xf32>, %v: vector<4x2xf32>) -> (vector<2x6x4xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %a = vector.transfer_write %v, %t[%c0, %c0] : vector<4x2xf32>, tensor<4x2xf32>
  %r = vector.transfer_read %a[%c0, %c0], %zero {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : tensor<4x2xf32>, vector<2x6x4xf32>
  return %r : vector<2x6x4xf32>
}

func.func @write_to_the_final_place(%t: tensor<8xf32>, %u: tensor<30xf32>, %v: vector<8xf32>, %i: index, %n: index) -> (tensor<30xf32>) {
  %c0 = arith.constant 0 : index
  %a = vector.transfer_write %v, %t[%c0] : vector<8xf32>, tensor<8xf32>
  %s = tensor.extract_slice %a[0] [%n] [1] : tensor<8xf32> to tensor<?xf32>
  %r = tensor.insert_slice %s into %u[%i] [%n] [1] : tensor<?xf32> into tensor<30xf32>
  return %r : tensor<30xf32>
}

func.func @positions(%v: vector<4x2xf32>, %x: f32) -> (vector<2xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %a = vector.extract %v[-1] : vector<2xf32> from vector<4x2xf32>
  %b = vector.insert %x, %v[%c1, %c0] : f32 into vector<4x2xf32>
  %d = vector.extract %b[%c1, %c7] : f32 from vector<4x2xf32>
  return %a, %d : vector<2xf32>, f32
}

func.func @insertions_of_all_elements(%x: f32, %y: f32) -> (vector<2xf32>) {
  %p = ub.poison : vector<2xf32>
  %a = vector.insert %x, %p[0] : f32 into vector<2xf32>
  %b = vector.insert %y, %a[1] : f32 into vector<2xf32>
  return %b : vector<2xf32>
}
