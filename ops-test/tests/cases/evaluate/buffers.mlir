// RUN: --run=main --check-leaks
func.func private @printMemrefI32(memref<*xi32>)

memref.global "private" @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @show(%m: memref<?x?xi32, strided<[?, ?], offset: ?>>) {
  %any = memref.cast %m : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %hundred = arith.constant 100 : i32
  %table = memref.get_global @table : memref<3x4xi32>

  %part = memref.subview %table[%c1, %c1] [%c2, %c2] [%c1, %c2] : memref<3x4xi32> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  %old = memref.atomic_rmw addi %hundred, %part[%c0, %c1] : (i32, memref<?x?xi32, strided<[?, ?], offset: ?>>) -> i32
  %older = memref.generic_atomic_rmw %table[%c2, %c1] : memref<3x4xi32> {
  ^bb0(%x: i32):
    %y = arith.subi %x, %old : i32
    memref.atomic_yield %y : i32
  }
  vector.print %older : i32
  %turned = memref.transpose %part (i, j) -> (j, i) : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  call @show(%turned) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> ()

  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %turned
      : memref<?x?xi32, strided<[?, ?], offset: ?>> -> memref<i32>, index, index, index, index, index
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#0, %c1], strides: [%strides#1, %c1]
      : memref<i32> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  call @show(%again) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> ()

  %flat = memref.collapse_shape %table [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %odd = memref.subview %flat[1] [6] [2] : memref<12xi32> to memref<6xi32, strided<[2], offset: 1>>
  %rows = memref.expand_shape %odd [[0, 1]] output_shape [2, 3] : memref<6xi32, strided<[2], offset: 1>> into memref<2x3xi32, strided<[6, 2], offset: 1>>
  %shown = memref.cast %rows : memref<2x3xi32, strided<[6, 2], offset: 1>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  call @show(%shown) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> ()

  // Bytes, read as words and back.
  %bytes = memref.alloc() : memref<28xi8>
  %words = memref.view %bytes[%c4][] : memref<28xi8> to memref<2x3xi32>
  memref.copy %rows, %words : memref<2x3xi32, strided<[6, 2], offset: 1>> to memref<2x3xi32>
  %negative = arith.constant -300 : i32
  affine.store %negative, %words[0, 0] : memref<2x3xi32>
  %some = vector.load %bytes[%c4] : memref<28xi8>, vector<6xi8>
  vector.print %some : vector<6xi8>
  %first = affine.vector_load %words[1, 1] : memref<2x3xi32>, vector<2xi32>
  vector.print %first : vector<2xi32>

  %grown = memref.realloc %bytes : memref<28xi8> to memref<40xi8>
  %kept = memref.load %grown[%c4] : memref<40xi8>
  vector.print %kept : i8
  memref.dealloc %grown : memref<40xi8>
  return
}
