// RUN: --run=main
func.func @main() -> f32 {
  %a = arith.constant -7 : i8
  %b = arith.constant 50 : i8
  %two = arith.constant 2 : i8
  %sum, %carry = arith.addui_extended %a, %b : i8, i1
  %low, %high = arith.mulsi_extended %a, %b : i8
  %ulow, %uhigh = arith.mului_extended %a, %b : i8
  %abs = math.absi %a : i8
  %leading = math.ctlz %b : i8
  %trailing = math.cttz %b : i8
  %ones = math.ctpop %a : i8
  %floor = arith.floordivsi %a, %two : i8
  %ceil = arith.ceildivsi %a, %two : i8
  %ints = vector.from_elements %sum, %low, %high, %uhigh, %abs, %leading, %trailing, %ones, %floor, %ceil : vector<10xi8>
  vector.print %ints : vector<10xi8>
  vector.print %carry : i1

  %i = index.casts %a : i8 to index
  %u = index.castu %a : i8 to index
  %bits = index.sizeof
  %rest = index.remu %u, %bits
  %is_less = index.cmp slt(%i, %u)
  vector.print %i : index
  vector.print %rest : index
  vector.print %is_less : i1

  %x = arith.constant dense<[-2.5, -0.0, 0.5, 3.5, 0x7FC00000]> : vector<5xf32>
  %one = arith.constant dense<1.0> : vector<5xf32>
  %round = math.round %x : vector<5xf32>
  %even = math.roundeven %x : vector<5xf32>
  %up = math.ceil %x : vector<5xf32>
  %signed = math.copysign %one, %x : vector<5xf32>
  %maximum = arith.maximumf %x, %one : vector<5xf32>
  %maxnum = arith.maxnumf %x, %one : vector<5xf32>
  %unordered = arith.cmpf ult, %x, %one : vector<5xf32>
  %ordered = arith.cmpf olt, %x, %one : vector<5xf32>
  %chosen = arith.select %ordered, %x, %one : vector<5xi1>, vector<5xf32>
  vector.print %round : vector<5xf32>
  vector.print %even : vector<5xf32>
  vector.print %up : vector<5xf32>
  vector.print %signed : vector<5xf32>
  vector.print %maximum : vector<5xf32>
  vector.print %maxnum : vector<5xf32>
  vector.print %unordered : vector<5xi1>
  vector.print %chosen : vector<5xf32>

  %y = arith.constant 0.75 : f32
  %big = arith.constant 40.0 : f32
  %minus_three = arith.constant -3 : i32
  %0 = math.exp %big : f32
  %1 = math.log %y : f32
  %2 = math.sin %y : f32
  %3 = math.cos %y : f32
  %4 = math.tanh %y : f32
  %5 = math.rsqrt %y : f32
  %6 = math.powf %y, %big : f32
  %7 = math.fpowi %y, %minus_three : f32, i32
  %8 = math.atan2 %y, %big : f32
  %9 = arith.remf %big, %y : f32
  %floats = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : vector<10xf32>
  vector.print %floats : vector<10xf32>
  return %6 : f32
}
