// RUN: not --compare-with=%p/inputs/before.mlir
// This loop leaves out a last, partial tile.
func.func @relu(%t: memref<?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %n = memref.dim %t, %c0 : memref<?xf32>
  affine.for %i = 0 to affine_map<()[n] -> (n - 1)>()[%n] step 2 {
    %x = vector.load %t[%i] : memref<?xf32>, vector<2xf32>
    %y = arith.maximumf %x, %zeros : vector<2xf32>
    vector.store %y, %t[%i] : memref<?xf32>, vector<2xf32>
  }
  return %t : memref<?xf32>
}

func.func @double(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %y = arith.shli %x, %one : i32
  return %y : i32
}

func.func private @elsewhere()

func.func @calls_out() {
  call @elsewhere() : () -> ()
  return
}
