// RUN: --inline --split-input-file

func.func private @twice(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}
func.func private @four_times(%x: i32) -> i32 {
  %two = call @twice(%x) : (i32) -> i32
  %f = func.constant @twice : (i32) -> i32
  %four = call_indirect %f(%two) : (i32) -> i32
  return %four : i32
}
func.func @main() -> i32 {
  %c3 = arith.constant 3 : i32
  %r = call @four_times(%c3) : (i32) -> i32
  return %r : i32
}

// -----

// Several blocks fit a function's body, but not a loop's.
func.func private @check(%m: memref<i32>, %c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^write, ^skip
^write:
  memref.store %x, %m[] : memref<i32>
  return %x : i32
^skip:
  %old = memref.load %m[] : memref<i32>
  return %old : i32
}
func.func @blocks(%m: memref<i32>, %c: i1, %x: i32) -> i32 {
  %r = call @check(%m, %c, %x) : (memref<i32>, i1, i32) -> i32
  affine.for %i = 0 to 4 {
    func.call @check(%m, %c, %r) : (memref<i32>, i1, i32) -> i32
  }
  return %r : i32
}

// -----

func.func private @forever() {
  call @forever() : () -> ()
  return
}
func.func private @kept() attributes {no_inline} {
  return
}
func.func private @up_to(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %m[%i] : memref<?xindex>
  }
  return
}
func.func @all_stay(%m: memref<?xindex>) {
  call @forever() : () -> ()
  call @kept() : () -> ()
  affine.for %i = 0 to 4 {
    // Here the bound would be no symbol.
    %n = affine.load %m[%i] : memref<?xindex>
    func.call @up_to(%m, %n) : (memref<?xindex>, index) -> ()
  }
  return
}
