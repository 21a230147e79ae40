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

func.func @signed_product_with_one(%x: i16, %bit: i1) -> (i16, i16, i1, i1) {
  %one = arith.constant 1 : i16
  %true = arith.constant true
  %low, %high = arith.mulsi_extended %x, %one : i16
  %bit_low, %bit_high = arith.mulsi_extended %bit, %true : i1
  return %low, %high, %bit_low, %bit_high : i16, i16, i1, i1
}

// An i64 may round on its way to f64, so its two conversions stay.
func.func @integer_converted_once(%short: i32, %long: i64) -> (f16, f32) {
  %0 = arith.uitofp %short : i32 to f64
  %1 = arith.truncf %0 : f64 to f16
  %2 = arith.sitofp %long : i64 to f64
  %3 = arith.truncf %2 : f64 to f32
  return %1, %3 : f16, f32
}

// Near 2^25 several integers round to one f32, so the last comparison stays.
func.func @converted_integer_compared(%x: i32) -> (i1, i1, i1, i1, i1) {
  %float = arith.sitofp %x : i32 to f32
  %fraction = arith.constant -6.5 : f32
  %huge = arith.constant 1.0e12 : f32
  %coarse = arith.constant 33554432.0 : f32
  %0 = arith.cmpf ogt, %float, %fraction : f32
  %1 = arith.cmpf ult, %float, %fraction : f32
  %2 = arith.cmpf oeq, %float, %fraction : f32
  %3 = arith.cmpf ole, %float, %huge : f32
  %4 = arith.cmpf oeq, %float, %coarse : f32
  return %0, %1, %2, %3, %4 : i1, i1, i1, i1, i1
}

// A difference may wrap, so only its equality with zero tells about its terms.
func.func @index_comparisons(%a: index, %b: index) -> (i1, i1, i1, i1, index) {
  %zero = index.constant 0
  %five = index.constant 5
  %difference = index.sub %a, %b
  %0 = index.cmp ne(%zero, %difference)
  %1 = index.cmp slt(%difference, %zero)
  %clamped = index.maxs %a, %five
  %2 = index.cmp sge(%clamped, %five)
  %3 = index.cmp sgt(%clamped, %five)
  %4 = index.mul %a, %zero
  return %0, %1, %2, %3, %4 : i1, i1, i1, i1, index
}

func.func @math_constants() -> (f32, f64, f32, f16) {
  %half = arith.constant 0.5 : f32
  %two = arith.constant 2.0 : f64
  %small = arith.constant 0.5 : f16
  %0 = math.tanh %half : f32
  %1 = math.powf %two, %two : f64
  %2 = math.erf %half : f32
  %3 = math.sin %small : f16
  return %0, %1, %2, %3 : f32, f64, f32, f16
}
