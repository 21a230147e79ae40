// RUN: --canonicalize
func.func @folds(%row: vector<4xf32>) -> (vector<2xf32>, vector<4xf32>, vector<4xf32>) {
  %half = arith.constant 0.5 : f32
  %splat = vector.broadcast %half : f32 to vector<2xf32>
  %square = vector.shape_cast %row : vector<4xf32> to vector<2x2xf32>
  %flat = vector.shape_cast %square : vector<2x2xf32> to vector<4xf32>
  %bits = vector.bitcast %row : vector<4xf32> to vector<2xi64>
  %floats = vector.bitcast %bits : vector<2xi64> to vector<4xf32>
  return %splat, %flat, %floats : vector<2xf32>, vector<4xf32>, vector<4xf32>
}

// Only the write to the memref has an effect.
func.func @effects(%row: vector<4xf32>, %m: memref<4xf32>, %t: tensor<4xf32>, %i: index, %s: f32) {
  %0 = vector.transfer_read %m[%i], %s : memref<4xf32>, vector<4xf32>
  %1 = vector.transfer_write %row, %t[%i] : vector<4xf32>, tensor<4xf32>
  vector.transfer_write %row, %m[%i] : vector<4xf32>, memref<4xf32>
  return
}
