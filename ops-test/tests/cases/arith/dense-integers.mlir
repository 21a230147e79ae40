// RUN: --canonicalize --check-meaning

// Each result wraps to its own width.
func.func @wrapping() -> (tensor<2xi4>, tensor<2xi1>, tensor<2xi64>, tensor<2xi65>) {
  %nibbles = arith.constant dense<[7, -8]> : tensor<2xi4>
  %squares = arith.muli %nibbles, %nibbles : tensor<2xi4>
  %bits = arith.constant dense<[true, false]> : tensor<2xi1>
  %ones = arith.constant dense<true> : tensor<2xi1>
  %flipped = arith.addi %bits, %ones : tensor<2xi1>
  %words = arith.constant dense<[9223372036854775807, -1]> : tensor<2xi64>
  %doubled = arith.addi %words, %words : tensor<2xi64>
  %wide = arith.constant dense<[9223372036854775807, -1]> : tensor<2xi65>
  %carried = arith.addi %wide, %wide : tensor<2xi65>
  return %squares, %flipped, %doubled, %carried : tensor<2xi4>, tensor<2xi1>, tensor<2xi64>, tensor<2xi65>
}

func.func @casts() -> (tensor<2xi64>, tensor<2xi64>, tensor<2xi65>, tensor<2xi3>, tensor<2xf16>) {
  %halves = arith.constant dense<[-2, 15364]> : tensor<2xi16>
  %signed = arith.extsi %halves : tensor<2xi16> to tensor<2xi64>
  %unsigned = arith.extui %halves : tensor<2xi16> to tensor<2xi64>
  %wide = arith.extui %signed : tensor<2xi64> to tensor<2xi65>
  %low = arith.trunci %halves : tensor<2xi16> to tensor<2xi3>
  %floats = arith.bitcast %halves : tensor<2xi16> to tensor<2xf16>
  return %signed, %unsigned, %wide, %low, %floats : tensor<2xi64>, tensor<2xi64>, tensor<2xi65>, tensor<2xi3>, tensor<2xf16>
}
