// RUN: --canonicalize

func.func @static_sizes_spread(%a: tensor<4x?xf32>, %b: tensor<6x8xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<4x?xf32>, tensor<6x8xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @transposes_cancel(%t: tensor<2x3xf32>, %u: tensor<3x2xf32>, %v: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.transpose ins(%t : tensor<2x3xf32>) outs(%u : tensor<3x2xf32>) permutation = [1, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x2xf32>) outs(%v : tensor<2x3xf32>) permutation = [1, 0]
  return %1 : tensor<2x3xf32>
}

func.func @transpose_before_broadcast(%t: tensor<2x3xf32>, %u: tensor<2x5x3xf32>, %v: tensor<3x2x5xf32>) -> tensor<3x2x5xf32> {
  %0 = linalg.broadcast ins(%t : tensor<2x3xf32>) outs(%u : tensor<2x5x3xf32>) dimensions = [1]
  %1 = linalg.transpose ins(%0 : tensor<2x5x3xf32>) outs(%v : tensor<3x2x5xf32>) permutation = [2, 0, 1]
  return %1 : tensor<3x2x5xf32>
}

func.func @padded_fill(%t: tensor<4xf32>, %x: f32) -> tensor<6xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %1 = tensor.pad %0 low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  return %1 : tensor<6xf32>
}

func.func @unpack_undoes_pack(%t: tensor<8xf32>, %p: tensor<2x4xf32>, %u: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %0 = linalg.pack %t padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<8xf32> -> tensor<2x4xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %u : tensor<2x4xf32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

func.func @only_idle_ops_go(%m: memref<4xf32>, %n: memref<4xf32>, %none: memref<0xf32>) {
  linalg.copy ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  linalg.exp ins(%none : memref<0xf32>) outs(%none : memref<0xf32>)
  linalg.copy ins(%m : memref<4xf32>) outs(%n : memref<4xf32>)
  return
}

func.func @padding_is_already_there(%t: tensor<2xf32>, %u: tensor<4xf32>, %v: tensor<6xf32>, %x: f32) -> tensor<10xf32> {
  %left = linalg.fill ins(%x : f32) outs(%u : tensor<4xf32>) -> tensor<4xf32>
  %right = linalg.fill ins(%x : f32) outs(%v : tensor<6xf32>) -> tensor<6xf32>
  %both = tensor.concat dim(0) %left, %right : (tensor<4xf32>, tensor<6xf32>) -> tensor<10xf32>
  %padded = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<5xf32>
  %0 = tensor.insert_slice %padded into %both[3] [5] [1] : tensor<5xf32> into tensor<10xf32>
  return %0 : tensor<10xf32>
}

func.func @slice_of_unpack(%t: tensor<16xf32>, %u: tensor<4x4xf32>) -> (tensor<15xf32>) {
  %1 = linalg.unpack %u inner_dims_pos = [0] inner_tiles = [4] into %t : tensor<4x4xf32> -> tensor<16xf32>
  %2 = tensor.extract_slice %1[0] [15] [1] : tensor<16xf32> to tensor<15xf32>
  return %2 : tensor<15xf32>
}

func.func @packed_splats(%tiles: tensor<2x4xf32>, %plain: tensor<7xf32>, %x: f32) -> (tensor<2x4xf32>, tensor<2x4xf32>, tensor<7xf32>) {
  %one = arith.constant 1.0 : f32
  %ones = arith.constant dense<1.0> : tensor<7xf32>
  %0 = linalg.pack %ones padding_value(%one : f32) inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<7xf32> -> tensor<2x4xf32>
  %1 = linalg.pack %ones padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<7xf32> -> tensor<2x4xf32>
  %2 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %plain : tensor<2x4xf32> -> tensor<7xf32>
  return %0, %1, %2 : tensor<2x4xf32>, tensor<2x4xf32>, tensor<7xf32>
}
