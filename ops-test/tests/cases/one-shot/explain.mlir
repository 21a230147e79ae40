// RUN: --one-shot-bufferize="bufferize-function-boundaries explain-copies"

func.func @f(%t: tensor<4xi32>, %x: i32) -> (i32, tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  %filled = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %changed = tensor.insert %x into %filled[%c1] : tensor<4xi32>
  %old = tensor.extract %filled[%c1] : tensor<4xi32>
  return %old, %changed : i32, tensor<4xi32>
}
