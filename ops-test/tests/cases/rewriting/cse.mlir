// RUN: --cse
func.func @swapped_operands(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.muli %a, %b : i32
  %1 = arith.muli %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}
func.func @loads_around_a_store(%m: memref<f32>, %c: i1) -> (f32, f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  scf.if %c {
    %inner = memref.load %m[] : memref<f32>
    %twice = arith.addf %inner, %inner : f32
    memref.store %twice, %m[] : memref<f32>
  }
  %2 = memref.load %m[] : memref<f32>
  %3 = memref.load %m[] : memref<f32>
  return %0, %1, %2, %3 : f32, f32, f32, f32
}
func.func @siblings_do_not_share(%a: i32, %c: i1) -> (i32, i32) {
  %top = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  %0 = arith.addi %a, %a : i32
  %1 = arith.muli %a, %a : i32
  return %0, %1 : i32, i32
^right:
  %2 = arith.muli %a, %a : i32
  return %top, %2 : i32, i32
}
func.func @bodies(%a: i32, %b: i32, %c: i1) -> (i32, i32, i32) {
  %0 = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  %1 = scf.if %c -> i32 { scf.yield %b : i32 } else { scf.yield %a : i32 }
  %2 = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  return %0, %1, %2 : i32, i32, i32
}
