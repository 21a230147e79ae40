// RUN: --canonicalize --check-meaning --check-leaks
func.func @clone_of_a_freed_buffer(%x: i32) -> i32 {
  %a = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  %b = bufferization.clone %a : memref<i32> to memref<i32>
  memref.dealloc %a : memref<i32>
  %y = memref.load %b[] : memref<i32>
  memref.dealloc %b : memref<i32>
  return %y : i32
}

func.func @buffer_listed_twice(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %a = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  %y = memref.load %a[] : memref<i32>
  bufferization.dealloc (%a, %a : memref<i32>, memref<i32>) if (%c, %not)
  return %y : i32
}

func.func @buffer_retained_twice(%a: memref<i32>, %kept: memref<i32>, %c: i1) -> (i1, i1) {
  %owned:2 = bufferization.dealloc (%a : memref<i32>) if (%c) retain (%kept, %kept : memref<i32>, memref<i32>)
  return %owned#0, %owned#1 : i1, i1
}

func.func @load_from_a_tensor(%t: tensor<2xi32>, %i: index) -> i32 {
  %buffer = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  %x = memref.load %buffer[%i] : memref<2xi32>
  return %x : i32
}

func.func @load_after_a_store_stays(%t: tensor<2xi32>, %i: index, %j: index, %y: i32) -> i32 {
  %buffer = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  memref.store %y, %buffer[%j] : memref<2xi32>
  %x = memref.load %buffer[%i] : memref<2xi32>
  return %x : i32
}
