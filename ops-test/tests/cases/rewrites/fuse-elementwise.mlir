// RUN: --linalg-generalize-named-ops --linalg-fuse-elementwise-ops --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @through_a_reshape(%a: tensor<2x3xf32>, %e: tensor<2x3xf32>, %b: tensor<6xf32>) -> tensor<6xf32> {
  %x = linalg.exp ins(%a : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) -> tensor<2x3xf32>
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %r = linalg.mul ins(%flat, %b : tensor<6xf32>, tensor<6xf32>) outs(%b : tensor<6xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// -----

// Each element of the producer's init is needed three times, so the fused op only reads it.
func.func @broadcast_update(%a: tensor<4xf32>, %e: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %x = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } outs(%a : tensor<4xf32>) {
  ^bb0(%old: f32):
    %new = math.exp %old : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  %r = linalg.broadcast ins(%x : tensor<4xf32>) outs(%e : tensor<4x3xf32>) dimensions = [1]
  return %r : tensor<4x3xf32>
}

// -----

// The producer reads a buffer that changes before the consumer runs.
func.func @reads_memory(%m: memref<f32>, %y: f32, %e: tensor<4xf32>) -> tensor<4xf32> {
  %x = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } outs(%e : tensor<4xf32>) {
  ^bb0(%old: f32):
    %new = memref.load %m[] : memref<f32>
    linalg.yield %new : f32
  } -> tensor<4xf32>
  memref.store %y, %m[] : memref<f32>
  %r = linalg.exp ins(%x : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @transposed_constant(%e: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %r = linalg.transpose ins(%t : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
  return %r : tensor<3x2xi8>
}

// -----

func.func @padding_between_reshapes(%t: tensor<2x3x4xf32>, %x: f32) -> tensor<2x3x5xf32> {
  %flat = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %p = tensor.pad %flat low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<6x4xf32> to tensor<6x5xf32>
  %r = tensor.expand_shape %p [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}
