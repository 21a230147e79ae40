// RUN:
func.func @values(%s: f32, %i: index, %row: vector<4xf32>, %tile: vector<2x4xf32>, %wide: vector<[8]xf32>) {
  %0 = vector.broadcast %row : vector<4xf32> to vector<[3]x4xf32>
  %1 = vector.from_elements %s, %s : vector<1x2xf32>
  %2:4 = vector.to_elements %row : vector<4xf32>
  %3 = vector.step : vector<[2]xindex>
  %4 = vector.vscale
  %5 = vector.fma %row, %row, %row : vector<4xf32>
  %6 = vector.extract %tile[%i, 3] : f32 from vector<2x4xf32>
  %7 = vector.insert %row, %tile[1] : vector<4xf32> into vector<2x4xf32>
  %8 = vector.extract_strided_slice %tile {offsets = [1], sizes = [1], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
  %9 = vector.insert_strided_slice %row, %tile {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  %10 = vector.scalable.extract %wide[4] : vector<4xf32> from vector<[8]xf32>
  %11 = vector.scalable.insert %row, %wide[8] : vector<4xf32> into vector<[8]xf32>
  %12 = vector.shape_cast %tile : vector<2x4xf32> to vector<8xf32>
  %13 = vector.bitcast %tile : vector<2x4xf32> to vector<2x2xi64>
  %14 = vector.transpose %tile, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %15 = vector.shuffle %tile, %8 [2, -1, 0] : vector<2x4xf32>, vector<1x4xf32>
  %16 = vector.interleave %wide, %wide : vector<[8]xf32> -> vector<[16]xf32>
  %17:2 = vector.deinterleave %tile : vector<2x4xf32> -> vector<2x2xf32>
  vector.print %s : f32 punctuation <comma>
  vector.print str "done"
  return
}

func.func @reductions(%s: f32, %pair: vector<2xf32>, %row: vector<4xf32>, %tile: vector<2x4xf32>, %n: index) {
  %rows = vector.constant_mask [3] : vector<4xi1>
  %tiles = vector.create_mask %n, %n : vector<2x4xi1>
  %0 = vector.mask %rows { vector.reduction <maximumf>, %row, %s fastmath<nnan> : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %1 = vector.multi_reduction <mul>, %tile, %pair [1] : vector<2x4xf32> to vector<2xf32>
  %2:2 = vector.scan <add>, %tile, %row {inclusive = false, reduction_dim = 0} : vector<2x4xf32>, vector<4xf32>
  %3 = vector.outerproduct %pair, %row, %tile {kind = #vector.kind<mul>} : vector<2xf32>, vector<4xf32>
  %4 = vector.outerproduct %pair, %s : vector<2xf32>, f32
  %5 = vector.mask %tiles {
    vector.contract {
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]
    } %tile, %row, %pair : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  } : vector<2x4xi1> -> vector<2xf32>
  return
}

func.func @memory(%m: memref<8x8xf32>, %t: tensor<8x8xf32>, %i: index, %s: f32, %at: vector<4xi32>, %on: vector<4xi1>, %box: vector<4x2xi1>) {
  %0 = vector.load %m[%i, %i] {alignment = 16} : memref<8x8xf32>, vector<4xf32>
  vector.store %0, %m[%i, %i] {nontemporal = true} : memref<8x8xf32>, vector<4xf32>
  %1 = vector.maskedload %m[%i, %i], %on, %0 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %on, %0 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  %2 = vector.expandload %m[%i, %i], %on, %0 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %on, %0 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  %3 = vector.gather %t[%i, %i] [%at], %on, %0 : tensor<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %4 = vector.scatter %t[%i, %i] [%at], %on, %0 : tensor<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8x8xf32>
  %5 = vector.type_cast %m : memref<8x8xf32> to memref<8xvector<8xf32>>
  %6 = vector.transfer_read %m[%i, %i], %s, %box {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : memref<8x8xf32>, vector<2x3x4xf32>
  %7 = vector.mask %on, %0 { vector.transfer_read %t[%i, %i], %s {in_bounds = [false]} : tensor<8x8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %8 = vector.transfer_write %0, %t[%i, %i], %on {in_bounds = [true]} : vector<4xf32>, tensor<8x8xf32>
  return
}
