// RUN: --canonicalize

// Both ways pass a value that dies with the argument.
func.func @f(%n: index, %m: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  cf.br ^test(%c0 : index)
^test(%i: index):
  %c = arith.cmpi slt, %i, %n : index
  %a = memref.alloc() : memref<4xi64>
  %b = memref.alloc() : memref<4xi64>
  cf.cond_br %c, ^other, ^end(%a : memref<4xi64>)
^other:
  cf.br ^end(%b : memref<4xi64>)
^end(%unused: memref<4xi64>):
  return %x : i32
}
