// RUN: --canonicalize --check-meaning
func.func @branch_on_the_loop_condition(%n: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %last = scf.while (%i = %zero) : (i8) -> i8 {
    %more = arith.cmpi slt, %i, %n : i8
    %next = scf.if %more -> i8 {
      %sum = arith.addi %i, %one : i8
      scf.yield %sum : i8
    } else {
      scf.yield %i : i8
    }
    scf.condition(%more) %next : i8
  } do {
  ^bb0(%j: i8):
    scf.yield %j : i8
  }
  return %last : i8
}

func.func @arguments_forwarded_out_of_order(%n: i8, %start: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r:2 = scf.while (%i = %zero, %sum = %start) : (i8, i8) -> (i8, i8) {
    %more = arith.cmpi slt, %i, %n : i8
    scf.condition(%more) %sum, %i : i8, i8
  } do {
  ^bb0(%s: i8, %j: i8):
    %next = arith.addi %j, %one : i8
    %total = arith.addi %s, %j : i8
    scf.yield %next, %total : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}

// Each carried value feeds only the other, and neither result is used.
func.func @unused_cycle(%n: index, %x: i32, %y: i32, %out: memref<index>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    memref.store %i, %out[] : memref<index>
    scf.yield %b, %a : i32, i32
  }
  return
}

func.func @nested_branches(%c: i1, %d: i1, %x: i32, %out: memref<i32>) {
  scf.if %c {
    scf.if %d {
      memref.store %x, %out[] : memref<i32>
    }
  }
  return
}
