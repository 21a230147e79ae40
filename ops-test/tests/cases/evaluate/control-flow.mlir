// RUN: --run=main
func.func @factorial(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %is_last = arith.cmpi ule, %n, %c1 : index
  cf.cond_br %is_last, ^done(%c1 : index), ^more
^more:
  %m = arith.subi %n, %c1 : index
  %rest = call @factorial(%m) : (index) -> index
  %product = arith.muli %n, %rest : index
  cf.br ^done(%product : index)
^done(%result: index):
  return %result : index
}

func.func @classify(%flag: i8) -> i8 {
  %ten = arith.constant 10 : i8
  %twenty = arith.constant 20 : i8
  cf.switch %flag : i8, [default: ^done(%flag : i8), -1: ^done(%ten : i8), 3: ^done(%twenty : i8)]
^done(%result: i8):
  return %result : i8
}

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %function = constant @factorial : (index) -> index
  %factorial = call_indirect %function(%c5) : (index) -> index
  vector.print %factorial : index

  %first = arith.constant -1 : i8
  %last = arith.constant 4 : i8
  %stride = arith.constant 2 : i8
  scf.for %flag = %first to %last step %stride : i8 {
    %class = func.call @classify(%flag) : (i8) -> i8
    vector.print %class : i8
  }
  // As unsigned numbers, the bounds are 255 and 4.
  scf.for unsigned %flag = %first to %last step %stride : i8 {
    vector.print %flag : i8
  }

  // The carried values change places.
  %fibonacci:2 = scf.while (%a = %c0, %b = %c1) : (index, index) -> (index, index) {
    %goes_on = arith.cmpi ult, %b, %factorial : index
    scf.condition(%goes_on) %a, %b : index, index
  } do {
  ^bb0(%a: index, %b: index):
    %next = arith.addi %a, %b : index
    scf.yield %b, %next : index, index
  }
  vector.print %fibonacci#0 : index

  %total = scf.parallel (%i, %j) = (%c0, %c1) to (%c5, %c5) step (%c2, %c1) init (%c1) -> index {
    %case = scf.index_switch %i -> index
    case 2 { scf.yield %factorial : index }
    default { scf.yield %j : index }
    scf.reduce(%case : index) {
    ^bb0(%lhs: index, %rhs: index):
      %sum = arith.addi %lhs, %rhs : index
      scf.reduce.return %sum : index
    }
  }
  vector.print %total : index

  affine.for %i = max affine_map<()[s] -> (-7, s - 9)>()[%c1] to min affine_map<()[s] -> (s, 9)>()[%c2] step 4 {
    %floor = affine.apply affine_map<(i) -> (i floordiv 2 * 100 + i ceildiv 2 * 10 + i mod 3)>(%i)
    %picked = affine.if affine_set<(i) : (i + 3 == 0)>(%i) -> index {
      affine.yield %c0 : index
    } else {
      affine.yield %floor : index
    }
    %signed = arith.index_cast %picked : index to i32
    vector.print %signed : i32
  }
  %digits:3 = affine.delinearize_index %total into (7, %c5) : index, index, index
  %back = affine.linearize_index [%digits#2, %digits#1, %digits#0] by (10, 100) : index
  vector.print %back : index

  %sum_of_all = affine.parallel (%i, %j) = (0, 1) to (min(3, 7), 6) step (1, 2) reduce ("addi") -> i64 {
    %k = affine.apply affine_map<(i, j) -> (i - j * 10)>(%i, %j)
    %wide = arith.index_cast %k : index to i64
    affine.yield %wide : i64
  }
  return %sum_of_all : i64
}
