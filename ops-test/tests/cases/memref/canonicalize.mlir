// RUN: --canonicalize

func.func @constant_sizes(%n: index, %x: f32) -> (memref<?x?xf32>, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %kept = memref.alloc(%c4, %n) {alignment = 64} : memref<?x?xf32>
  %rows = memref.dim %kept, %c0 : memref<?x?xf32>
  %columns = memref.dim %kept, %c1 : memref<?x?xf32>
  %never_read = memref.alloc(%n) : memref<?xf32>
  memref.store %x, %never_read[%c0] : memref<?xf32>
  memref.dealloc %never_read : memref<?xf32>
  return %kept, %rows, %columns : memref<?x?xf32>, index, index
}

func.func @rank_reducing_view(%m: memref<8x16x4xf32>, %n: index) -> (memref<?x?xf32, strided<[?, ?], offset: ?>>, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %erased = memref.cast %m : memref<8x16x4xf32> to memref<?x?x?xf32>
  %view = memref.subview %erased[%c2, %c1, 0] [%c2, 1, %n] [1, 1, %c1]
    : memref<?x?x?xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  %size = memref.dim %view, %c1 : memref<?x?xf32, strided<[?, ?], offset: ?>>
  return %view, %size : memref<?x?xf32, strided<[?, ?], offset: ?>>, index
}

// A static view like this one would not verify.
func.func @out_of_bounds_stays_dynamic(%m: memref<4xf32>) -> memref<?xf32, strided<[1]>> {
  %c9 = arith.constant 9 : index
  %view = memref.subview %m[0] [%c9] [1] : memref<4xf32> to memref<?xf32, strided<[1]>>
  return %view : memref<?xf32, strided<[1]>>
}

func.func @casts_and_copies(%a: memref<4xf32>, %b: memref<?xf32>, %empty: memref<0xf32>, %i: index) -> f32 {
  %erased = memref.cast %a : memref<4xf32> to memref<?xf32>
  memref.copy %erased, %b : memref<?xf32> to memref<?xf32>
  memref.copy %b, %b : memref<?xf32> to memref<?xf32>
  memref.copy %empty, %b : memref<0xf32> to memref<?xf32>
  %0 = memref.load %erased[%i] : memref<?xf32>
  return %0 : f32
}

func.func @reshapes(%m: memref<2x3x4xf32>) -> (memref<24xf32>, memref<2x3x4xf32>, memref<2x3x2x2xf32>) {
  %matrix = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %flat = memref.collapse_shape %matrix [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %back = memref.expand_shape %matrix [[0, 1], [2]] output_shape [2, 3, 4] : memref<6x4xf32> into memref<2x3x4xf32>
  %finer = memref.expand_shape %matrix [[0, 1], [2, 3]] output_shape [2, 3, 2, 2] : memref<6x4xf32> into memref<2x3x2x2xf32>
  return %flat, %back, %finer : memref<24xf32>, memref<2x3x4xf32>, memref<2x3x2x2xf32>
}

// The sizes of the result need not be those of the source.
func.func @another_split_stays(%m: memref<?x?xf32>, %rows: index, %columns: index) -> memref<?x?xf32> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %split = memref.expand_shape %flat [[0, 1]] output_shape [%rows, %columns] : memref<?xf32> into memref<?x?xf32>
  return %split : memref<?x?xf32>
}

func.func @transposes(%m: memref<2x3x4xf32>) -> memref<4x3x2xf32, strided<[1, 4, 12]>> {
  %0 = memref.transpose %m (i, j, k) -> (j, k, i) : memref<2x3x4xf32> to memref<3x4x2xf32, strided<[4, 1, 12]>>
  %1 = memref.transpose %0 (i, j, k) -> (j, i, k) : memref<3x4x2xf32, strided<[4, 1, 12]>> to memref<4x3x2xf32, strided<[1, 4, 12]>>
  return %1 : memref<4x3x2xf32, strided<[1, 4, 12]>>
}

func.func @metadata_round_trip(%m: memref<?x8xf32>) -> (memref<?x8xf32>, index) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
    : memref<?x8xf32> -> memref<f32>, index, index, index, index, index
  %same = memref.reinterpret_cast %base to offset: [0], sizes: [%sizes#0, 8], strides: [8, 1]
    : memref<f32> to memref<?x8xf32>
  return %same, %strides#0 : memref<?x8xf32>, index
}

func.func @scope_without_allocations(%m: memref<f32>) -> f32 {
  %0 = memref.alloca_scope -> f32 {
    %1 = memref.load %m[] : memref<f32>
    memref.alloca_scope.return %1 : f32
  }
  %2 = arith.negf %0 : f32
  return %2 : f32
}

func.func @dynamic_dimension_of_known_size(%m: memref<?xf32>, %n: index) -> memref<?x2x2xf32> {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%n, 4] : memref<?xf32> into memref<?x4xf32>
  %1 = memref.expand_shape %0 [[0], [1, 2]] output_shape [5, 2, 2] : memref<?x4xf32> into memref<?x2x2xf32>
  return %1 : memref<?x2x2xf32>
}
