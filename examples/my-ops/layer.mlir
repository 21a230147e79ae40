// A dense layer, relu(x * w + b), for layer-schedule.mlir.

#element = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

func.func @layer(%x: tensor<12x20xf32>, %w: tensor<20x24xf32>, %b: tensor<24xf32>) -> tensor<12x24xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<12x24xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<12x24xf32>) -> tensor<12x24xf32>
  %product = linalg.matmul ins(%x, %w : tensor<12x20xf32>, tensor<20x24xf32>)
    outs(%zeros : tensor<12x24xf32>) -> tensor<12x24xf32>
  %result = linalg.generic {indexing_maps = [#column, #element], iterator_types = ["parallel", "parallel"]}
      ins(%b : tensor<24xf32>) outs(%product : tensor<12x24xf32>) {
  ^bb0(%bias: f32, %sum: f32):
    %biased = arith.addf %sum, %bias : f32
    %positive = arith.maximumf %biased, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<12x24xf32>
  return %result : tensor<12x24xf32>
}

// Prints the start of the last row for x[i, k] = i - k, w[k, j] = k - j and b[j] = 1000.
func.func @main() {
  %x = tensor.generate {
  ^bb0(%i: index, %k: index):
    %element = func.call @difference(%i, %k) : (index, index) -> f32
    tensor.yield %element : f32
  } : tensor<12x20xf32>
  %w = tensor.generate {
  ^bb0(%k: index, %j: index):
    %element = func.call @difference(%k, %j) : (index, index) -> f32
    tensor.yield %element : f32
  } : tensor<20x24xf32>
  %b = arith.constant dense<1000.0> : tensor<24xf32>
  %y = call @layer(%x, %w, %b) : (tensor<12x20xf32>, tensor<20x24xf32>, tensor<24xf32>) -> tensor<12x24xf32>

  %first = arith.constant 0 : index
  %last = arith.constant 11 : index
  %unused = arith.constant 0.0 : f32
  %row = vector.transfer_read %y[%last, %first], %unused : tensor<12x24xf32>, vector<4xf32>
  vector.print %row : vector<4xf32>
  return
}

func.func private @difference(%a: index, %b: index) -> f32 {
  %difference = arith.subi %a, %b : index
  %integer = arith.index_cast %difference : index to i32
  %float = arith.sitofp %integer : i32 to f32
  return %float : f32
}
