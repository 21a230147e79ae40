// RUN: --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize --check-meaning --split-input-file

func.func private @set_first(%t: tensor<2xi32>, %x: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %r = tensor.insert %x into %t[%c0] : tensor<2xi32>
  return %r : tensor<2xi32>
}
func.func @callee_writes(%t: tensor<2xi32>, %x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %r = call @set_first(%t, %x) : (tensor<2xi32>, i32) -> tensor<2xi32>
  return %t, %r : tensor<2xi32>, tensor<2xi32>
}

// -----

func.func private @table() -> tensor<2xi32> {
  %constant = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %constant : tensor<2xi32>
}
func.func @callee_returns_a_constant(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %first = call @table() : () -> tensor<2xi32>
  %changed = tensor.insert %x into %first[%c0] : tensor<2xi32>
  %second = call @table() : () -> tensor<2xi32>
  return %changed, %second : tensor<2xi32>, tensor<2xi32>
}

// -----

func.func private @twins(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %t = tensor.from_elements %x, %x : tensor<2xi32>
  return %t, %t : tensor<2xi32>, tensor<2xi32>
}
func.func @callee_returns_one_tensor_twice(%x: i32, %y: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %a, %b = call @twins(%x) : (i32) -> (tensor<2xi32>, tensor<2xi32>)
  %changed = tensor.insert %y into %a[%c0] : tensor<2xi32>
  return %changed, %b : tensor<2xi32>, tensor<2xi32>
}
