// RUN: --run=main
memref.global "private" @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %table = memref.get_global @table : memref<3x4xi32>

  // The mask has the order of the memref's dimensions.
  %holes = arith.constant dense<[[true, false], [true, true], [true, true]]> : vector<3x2xi1>
  %v = vector.transfer_read %table[%c1, %c2], %pad, %holes {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<3x4xi32>, vector<2x3xi32>
  vector.print %v : vector<2x3xi32>
  %repeated = vector.transfer_read %table[%c0, %c1], %pad {permutation_map = affine_map<(i, j) -> (i, 0)>, in_bounds = [true, true]}
      : memref<3x4xi32>, vector<3x2xi32>
  vector.print %repeated : vector<3x2xi32>

  %mask = vector.create_mask %c2, %c2 : vector<2x3xi1>
  %acc = arith.constant dense<[1000, 2000]> : vector<2xi32>
  %sums = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [1] : vector<2x3xi32> to vector<2xi32> }
      : vector<2x3xi1> -> vector<2xi32>
  vector.print %sums : vector<2xi32>
  %row = vector.extract %v[%c0] : vector<3xi32> from vector<2x3xi32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %least = vector.mask %two { vector.reduction <minsi>, %row : vector<3xi32> into i32 } : vector<3xi1> -> i32
  vector.print %least : i32

  %weights = arith.constant dense<[-2, 3, 100]> : vector<3xi32>
  %product = vector.contract {
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} %v, %weights, %acc : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  vector.print %product : vector<2xi32>
  %outer = vector.outerproduct %acc, %row, %v {kind = #vector.kind<maxsi>} : vector<2xi32>, vector<3xi32>
  vector.print %outer : vector<2x3xi32>

  %other = vector.extract %v[1] : vector<3xi32> from vector<2x3xi32>
  %zipped = vector.interleave %row, %other : vector<3xi32> -> vector<6xi32>
  %flat = vector.shape_cast %v : vector<2x3xi32> to vector<6xi32>
  %even, %odd = vector.deinterleave %flat : vector<6xi32> -> vector<3xi32>
  %mixed = vector.shuffle %zipped, %odd [8, 1, 6, 2] : vector<6xi32>, vector<3xi32>
  vector.print %mixed : vector<4xi32>
  %halves = vector.bitcast %even : vector<3xi32> to vector<6xi16>
  vector.print %halves : vector<6xi16>
  %turned = vector.transpose %repeated, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %piece = vector.extract_strided_slice %other {offsets = [1], sizes = [2], strides = [1]} : vector<3xi32> to vector<2xi32>
  %patched = vector.insert_strided_slice %piece, %turned {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
  vector.print %patched : vector<2x3xi32>

  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %distances = arith.constant dense<[3, 99, 0]> : vector<3xi32>
  %gathered = vector.gather %table[%c2, %c0] [%distances], %ends, %row : memref<3x4xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  %expanded = vector.expandload %table[%c1, %c2], %ends, %row : memref<3x4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %expanded : vector<3xi32>
  vector.scatter %table[%c0, %c0] [%distances], %ends, %gathered : memref<3x4xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  vector.compressstore %table[%c1, %c0], %ends, %other : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  vector.maskedstore %table[%c2, %c0], %ends, %expanded : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  vector.transfer_write %outer, %table[%c2, %c2], %mask : vector<2x3xi32>, memref<3x4xi32>
  %all = vector.transfer_read %table[%c0, %c0], %pad : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}
