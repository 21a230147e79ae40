// RUN: --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize --check-meaning --split-input-file

// Nothing reads the old contents, so no buffer is needed.
func.func @in_place(%t: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %filled = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %doubled = linalg.add ins(%filled, %filled : tensor<4xi32>, tensor<4xi32>) outs(%filled : tensor<4xi32>) -> tensor<4xi32>
  return %doubled : tensor<4xi32>
}

// -----

// A fill needs a buffer and no copy; an insertion needs both.
func.func @read_later(%t: tensor<4xi32>, %x: i32) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  %filled = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %changed = tensor.insert %x into %t[%c1] : tensor<4xi32>
  return %t, %filled, %changed : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// -----

// A transpose reads an element after it has written others.
func.func @not_elementwise(%t: tensor<3x3xi32>) -> tensor<3x3xi32> {
  %r = linalg.transpose ins(%t : tensor<3x3xi32>) outs(%t : tensor<3x3xi32>) permutation = [1, 0]
  return %r : tensor<3x3xi32>
}

// -----

func.func @overlapping_slices(%t: tensor<6xi32>) -> tensor<6xi32> {
  %part = tensor.extract_slice %t[0] [4] [1] : tensor<6xi32> to tensor<4xi32>
  %r = tensor.insert_slice %part into %t[2] [4] [1] : tensor<4xi32> into tensor<6xi32>
  return %r : tensor<6xi32>
}

// -----

func.func @read_only(%t: tensor<2xi32> {bufferization.writable = false}, %x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %constant = arith.constant dense<[1, 2]> : tensor<2xi32>
  %a = tensor.insert %x into %t[%c0] : tensor<2xi32>
  %b = tensor.insert %x into %constant[%c0] : tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}

// -----

// A masked write keeps the elements that are masked off.
func.func @masked(%t: tensor<4xi32>, %v: vector<4xi32>, %m: vector<4xi1>) -> (tensor<4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %r = vector.mask %m { vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<4xi32>, tensor<4xi32> } : vector<4xi1> -> tensor<4xi32>
  return %t, %r : tensor<4xi32>, tensor<4xi32>
}
