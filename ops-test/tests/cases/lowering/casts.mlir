// RUN: --reconcile-unrealized-casts

func.func @f(%x: i64) -> (i64, i16) {
  %halves:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %narrow = builtin.unrealized_conversion_cast %halves#0, %halves#1 : i32, i32 to i8
  %back = builtin.unrealized_conversion_cast %narrow : i8 to i64
  %needed = builtin.unrealized_conversion_cast %halves#1 : i32 to i16
  return %back, %needed : i64, i16
}
