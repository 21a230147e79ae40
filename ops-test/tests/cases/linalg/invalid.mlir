// RUN: --split-input-file --verify-diagnostics

func.func @sizes_disagree(%a: memref<6x4xf32>, %b: memref<4x6xf32>, %c: memref<6x6xf32>) {
  // expected-error @below {{operand #1 has shape's dimension #0 to be 4, but found 6}}
  linalg.matmul ins(%a, %c : memref<6x4xf32>, memref<6x6xf32>) outs(%c : memref<6x6xf32>)
  return
}

// -----

func.func @missing_input(%a: memref<6x4xf32>, %b: memref<4x6xf32>, %c: memref<6x6xf32>) {
  // expected-error @+2 {{expects 3 operands in all, got 2}}
  linalg.matmul ins(%a : memref<6x4xf32>) outs(%c : memref<6x6xf32>)
  return
}

// -----

func.func @tensor_and_buffer(%t: tensor<4xf32>, %m: memref<4xf32>) {
  // expected-error @below {{pure tensor or buffer semantics}}
  linalg.copy ins(%t : tensor<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @exponential_of_integers(%m: memref<4xi32>) {
  // expected-error @below {{cannot compute 'exp' on elements of type 'i32'}}
  linalg.exp ins(%m : memref<4xi32>) outs(%m : memref<4xi32>)
  return
}

// -----

func.func @window_leaves_the_image(%i: memref<5xf32>, %k: memref<3xf32>, %o: memref<4xf32>) {
  // expected-error @below {{greater than or equal to 6, but found 5}}
  linalg.conv_1d ins(%i, %k : memref<5xf32>, memref<3xf32>) outs(%o : memref<4xf32>)
  return
}

// -----

func.func @stride_for_each_window(%i: memref<1x5x1xf32>, %k: memref<2xf32>, %o: memref<1x2x1xf32>) {
  // expected-error @below {{attribute 'strides' failed to satisfy constraint}}
  linalg.pooling_nwc_sum {strides = dense<2> : tensor<2xi64>} ins(%i, %k : memref<1x5x1xf32>, memref<2xf32>) outs(%o : memref<1x2x1xf32>)
  return
}

// -----

func.func @loop_without_a_size(%m: memref<4xf32>) {
  // expected-error @below {{no operand dimension gives the size of loop d1}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} outs(%m : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @not_a_permutation(%a: memref<6x4xf32>, %b: memref<4x6xf32>, %c: memref<6x6xf32>) {
  // expected-error @below {{permutation is not valid}}
  linalg.transpose ins(%a : memref<6x4xf32>) outs(%b : memref<4x6xf32>) permutation = [1, 9]
  return
}

// -----

func.func @partial_tile_without_padding(%t: tensor<7xf32>, %p: tensor<2x4xf32>) {
  // expected-error @below {{needs a padding_value}}
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<7xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @tile_of_nothing(%t: tensor<7xf32>, %p: tensor<2x0xf32>) {
  // expected-error @below {{invalid zero or negative tile factor}}
  %0 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [0] into %t : tensor<2x0xf32> -> tensor<7xf32>
  return
}

// -----

func.func @f(%a: memref<1x4x1xf32>, %k: memref<1x1x1xf32>) {
  // expected-error @below {{expects its 'strides' to be at least 1}}
  linalg.conv_1d_nwc_wcf {strides = dense<0> : tensor<1xi64>}
    ins(%a, %k : memref<1x4x1xf32>, memref<1x1x1xf32>) outs(%a : memref<1x4x1xf32>)
  return
}

// -----

func.func @f(%a: memref<1x4x1xf32>, %k: memref<1x1x1xf32>) {
  // expected-error @below {{expects its 'dilations' to be at least 1}}
  linalg.conv_1d_nwc_wcf {dilations = dense<-1> : tensor<1xi64>}
    ins(%a, %k : memref<1x4x1xf32>, memref<1x1x1xf32>) outs(%a : memref<1x4x1xf32>)
  return
}

// -----

func.func @f(%a: memref<1x4x1xf32>, %k: memref<1x1x1xf32>) {
  // expected-error @below {{overflows or divides by zero}}
  linalg.conv_1d_nwc_wcf {strides = dense<9223372036854775807> : tensor<1xi64>}
    ins(%a, %k : memref<1x4x1xf32>, memref<1x1x1xf32>) outs(%a : memref<1x4x1xf32>)
  return
}

// -----

func.func @f(%a: memref<?x?xf32>) {
  // expected-error @below {{to use each loop at most once}}
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %a : memref<?x?xf32>, memref<?x?xf32>) outs(%a : memref<?x?xf32>)
  return
}

// -----

func.func @f(%v: memref<4xf32>, %s: memref<f32>) {
  // expected-error @below {{does not multiply and add}}
  "linalg.dot"(%v, %v, %s) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.addf %x, %y : f32
    linalg.yield %0 : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<f32>) -> ()
  return
}

// -----

func.func @f(%v: memref<4xf32>, %s: memref<f32>) {
  // expected-error @below {{does not multiply and add}}
  "linalg.dot"(%v, %v, %s) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.negf %0 : f32
    linalg.yield %0 : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<f32>) -> ()
  return
}

// -----

// expected-error @below {{which the linalg dialect does not define}}
func.func private @f() attributes {linalg.tag}
