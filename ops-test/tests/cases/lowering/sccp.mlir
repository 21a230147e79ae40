// RUN: --sccp

func.func @around_a_loop(%n: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%same = %c1, %grows = %c1) -> (index, index) {
    %square = arith.muli %same, %same : index
    %sum = arith.addi %grows, %same : index
    scf.yield %square, %sum : index, index
  }
  return %r#0, %r#1 : index, index
}

func.func @dead_edge(%x: i32) -> i32 {
  %true = arith.constant true
  %c7 = arith.constant 7 : i32
  cf.cond_br %true, ^end(%c7 : i32), ^end(%x : i32)
^end(%r: i32):
  %picked = scf.if %true -> i32 {
    scf.yield %r : i32
  } else {
    scf.yield %x : i32
  }
  return %picked : i32
}

func.func private @only_called_with_two(%x: i32) -> i32 {
  %r = arith.muli %x, %x : i32
  return %r : i32
}
func.func private @escapes(%x: i32) -> i32 {
  return %x : i32
}
func.func @calls() -> (i32, i32, (i32) -> i32) {
  %c2 = arith.constant 2 : i32
  %four = call @only_called_with_two(%c2) : (i32) -> i32
  %unknown = call @escapes(%c2) : (i32) -> i32
  %f = func.constant @escapes : (i32) -> i32
  return %four, %unknown, %f : i32, i32, (i32) -> i32
}
