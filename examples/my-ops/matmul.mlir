// Multiplies A[i, k] = i + k by B[k, j] = k - j, and returns the sum of the squares of the product.
func.func @main() -> i64 {
  %a = tensor.generate {
  ^bb0(%i: index, %k: index):
    %sum = arith.addi %i, %k : index
    %element = arith.index_cast %sum : index to i64
    tensor.yield %element : i64
  } : tensor<12x10xi64>
  %b = tensor.generate {
  ^bb0(%k: index, %j: index):
    %difference = arith.subi %k, %j : index
    %element = arith.index_cast %difference : index to i64
    tensor.yield %element : i64
  } : tensor<10x16xi64>

  %zero = arith.constant 0 : i64
  %empty = tensor.empty() : tensor<12x16xi64>
  %zeros = linalg.fill ins(%zero : i64) outs(%empty : tensor<12x16xi64>) -> tensor<12x16xi64>
  %product = linalg.matmul ins(%a, %b : tensor<12x10xi64>, tensor<10x16xi64>)
    outs(%zeros : tensor<12x16xi64>) -> tensor<12x16xi64>

  %start = tensor.from_elements %zero : tensor<i64>
  %squares = linalg.reduce ins(%product : tensor<12x16xi64>) outs(%start : tensor<i64>) dimensions = [0, 1]
    (%element: i64, %total: i64) {
      %square = arith.muli %element, %element : i64
      %next = arith.addi %total, %square : i64
      linalg.yield %next : i64
    }
  %result = tensor.extract %squares[] : tensor<i64>
  return %result : i64
}
