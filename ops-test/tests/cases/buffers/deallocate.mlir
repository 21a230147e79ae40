// RUN: --buffer-deallocation-pipeline --check-meaning --split-input-file

func.func @temporary(%x: i32) -> i32 {
  %m = memref.alloc() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}

// -----

// Each iteration frees the buffer of the one before, but never the argument.
func.func @carried(%first: memref<i32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %first) -> memref<i32> {
    %new = memref.alloc() : memref<i32>
    %x = memref.load %old[] : memref<i32>
    %twice = arith.addi %x, %x : i32
    memref.store %twice, %new[] : memref<i32>
    scf.yield %new : memref<i32>
  }
  %r = memref.load %last[] : memref<i32>
  return %r : i32
}

// -----

// The same with branches, which mlir-opt refuses.
func.func @cycle(%first: memref<i32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  cf.br ^head(%c0, %first : index, memref<i32>)
^head(%i: index, %old: memref<i32>):
  %x = memref.load %old[] : memref<i32>
  %more = arith.cmpi slt, %i, %c3 : index
  cf.cond_br %more, ^body, ^end
^body:
  %new = memref.alloc() : memref<i32>
  %twice = arith.addi %x, %x : i32
  memref.store %twice, %new[] : memref<i32>
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next, %new : index, memref<i32>)
^end:
  return %x : i32
}

// -----

// The caller owns a result, so an argument is cloned.
func.func @returns_its_argument(%m: memref<2xi32>) -> memref<2xi32> {
  return %m : memref<2xi32>
}
