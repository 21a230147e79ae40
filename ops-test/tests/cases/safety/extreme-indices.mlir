// RUN: --lower-affine --expand-strided-metadata --check-meaning -o /dev/null

// The least index has no negation.
func.func @least(%n: index) -> index {
  %least = arith.constant -9223372036854775808 : index
  %c1 = arith.constant 1 : index
  %offset = arith.andi %n, %c1 : index
  %dividend = arith.addi %least, %offset : index
  %r = affine.apply affine_map<(d0) -> (d0 ceildiv 3)>(%dividend)
  return %r : index
}

// The stride of a view of one element may be one that no index holds.
func.func @stride(%m: memref<4x8xf32>, %step: index) -> index {
  %view = memref.subview %m[0, 0] [1, 1] [%step, 1] : memref<4x8xf32> to memref<1x1xf32, strided<[?, 1]>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %view
      : memref<1x1xf32, strided<[?, 1]>> -> memref<f32>, index, index, index, index, index
  return %strides#0 : index
}
