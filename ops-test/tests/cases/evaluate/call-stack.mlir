// RUN: not --run=main
func.func @read(%buffer: memref<i32>) -> i32 {
  %x = memref.load %buffer[] : memref<i32>
  return %x : i32
}

func.func @main() -> i32 {
  %buffer = memref.alloc() : memref<i32>
  vector.print str "printed before the fault\n"
  memref.dealloc %buffer : memref<i32>
  %x = call @read(%buffer) : (memref<i32>) -> i32
  return %x : i32
}
