// RUN: --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize --check-meaning --split-input-file

// The destination is read in between, or is not always written.
func.func @f(%m: memref<4xf32>, %v: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%v : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %old = memref.load %m[%c0] : memref<4xf32>
  bufferization.materialize_in_destination %f in restrict writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return %old : f32
}
func.func @g(%m: memref<4xf32>, %v: f32, %c: i1) {
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%v : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  scf.if %c {
    bufferization.materialize_in_destination %f in restrict writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  }
  return
}

// -----

// The slice exists only inside the branch.
func.func @f(%t: tensor<8xf32>, %i: index, %v: f32) -> tensor<8xf32> {
  %c4 = arith.constant 4 : index
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%v : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %ok = arith.cmpi ule, %i, %c4 : index
  %r = scf.if %ok -> tensor<8xf32> {
    %u = tensor.insert_slice %f into %t[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    scf.yield %u : tensor<8xf32>
  } else {
    scf.yield %t : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
