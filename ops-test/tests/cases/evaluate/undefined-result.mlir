// RUN: not --run=main
func.func @main() -> i32 {
  %buffer = memref.alloca() : memref<i32>
  %x = memref.load %buffer[] : memref<i32>
  return %x : i32
}
