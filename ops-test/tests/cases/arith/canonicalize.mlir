// RUN: --canonicalize

func.func @offsets(%x: i32, %y: i32) -> (i32, i32, i32, i32, i32, i32) {
  %c3 = arith.constant 3 : i32
  %c10 = arith.constant 10 : i32
  %minus_one = arith.constant -1 : i32
  %sum = arith.addi %c3, %x overflow<nsw> : i32
  %0 = arith.addi %sum, %c10 overflow<nsw, nuw> : i32
  %1 = arith.subi %c10, %sum : i32
  %less = arith.subi %x, %c3 : i32
  %2 = arith.subi %less, %c10 : i32
  %negated = arith.muli %y, %minus_one : i32
  %3 = arith.addi %x, %negated : i32
  %difference = arith.subi %x, %y : i32
  %4 = arith.subi %difference, %x : i32
  %5 = arith.addi %y, %difference : i32
  return %0, %1, %2, %3, %4, %5 : i32, i32, i32, i32, i32, i32
}

// 100 + 100 wraps, so the merged addition may wrap where the two did not.
func.func @wrapping_constant_drops_flag(%x: i8) -> i8 {
  %c100 = arith.constant 100 : i8
  %0 = arith.addi %x, %c100 overflow<nsw> : i8
  %1 = arith.addi %0, %c100 overflow<nsw> : i8
  return %1 : i8
}

func.func @index_round_trips(%index: index, %word: i32) -> (index, i32) {
  %narrow = arith.index_cast %index : index to i8
  %lossy = arith.index_cast %narrow : i8 to index
  %wide = arith.index_cast %word : i32 to index
  %lossless = arith.index_cast %wide : index to i32
  return %lossy, %lossless : index, i32
}

func.func @extensions(%a: i8, %b: i8) -> (i32, i16, i1, i64) {
  %wide_a = arith.extui %a : i8 to i32
  %wide_b = arith.extui %b : i8 to i32
  %0 = arith.andi %wide_a, %wide_b : i32
  %1 = arith.trunci %wide_a : i32 to i16
  %2 = arith.cmpi eq, %wide_a, %wide_b : i32
  %3 = arith.extsi %wide_a : i32 to i64
  return %0, %1, %2, %3 : i32, i16, i1, i64
}

func.func @selects(%c: i1, %x: i32, %y: i32) -> (i32, i32, i32, i32, i1) {
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %poison = ub.poison : i32
  %not = arith.xori %c, %true : i1
  %0 = arith.select %not, %x, %y : i32
  %1 = arith.select %c, %c1, %c0 : i32
  %2 = arith.select %c, %poison, %y : i32
  %equal = arith.cmpi eq, %x, %y : i32
  %3 = arith.select %equal, %x, %y : i32
  %less = arith.cmpi slt, %c1, %x : i32
  %4 = arith.xori %less, %true : i1
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i1
}

// Adding +0.0 turns -0.0 into +0.0, and multiplying by zero may give NaN.
func.func @floats(%x: f32, %y: f32) -> (f32, f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %negative_zero = arith.constant -0.0 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.addf %x, %negative_zero : f32
  %2 = arith.mulf %x, %zero : f32
  %3 = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  %minus_x = arith.negf %x : f32
  %minus_y = arith.negf %y : f32
  %4 = arith.divf %minus_x, %minus_y : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

func.func @dynamic_shape_has_no_zero(%t: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.subi %t, %t : tensor<?xi32>
  return %0 : tensor<?xi32>
}

func.func @unused_high_half(%x: i32, %y: i32) -> i32 {
  %low, %high = arith.mului_extended %x, %y : i32
  %callee = constant @unused_high_half : (i32, i32) -> i32
  %0 = call_indirect %callee(%low, %y) : (i32, i32) -> i32
  return %0 : i32
}

func.func @index_constants_merge(%i: index) -> (index, index, i1) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = index.add %i, %c2
  %b = index.add %a, %c3
  %c = index.mul %i, %c2
  %d = index.mul %c, %c3
  %s = index.sub %i, %b
  %e = index.cmp eq(%s, %c0)
  return %b, %d, %e : index, index, i1
}
