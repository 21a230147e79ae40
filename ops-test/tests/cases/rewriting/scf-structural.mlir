// RUN: --transform-interpreter --erase-schedule
func.func @carried(%t: tensor<2xf32>, %n: index, %c: i1) -> tensor<2xf32> {
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %t) -> tensor<2xf32> {
    %1 = scf.if %c -> tensor<2xf32> {
      %2 = "my.converted"(%x) {replace_with_new_op} : (tensor<2xf32>) -> tensor<2xf32>
      scf.yield %2 : tensor<2xf32>
    } else {
      scf.yield %x : tensor<2xf32>
    }
    scf.yield %1 : tensor<2xf32>
  }
  %3 = scf.while (%x = %0) : (tensor<2xf32>) -> tensor<2xf32> {
    scf.condition(%c) %x : tensor<2xf32>
  } do {
  ^bb0(%x: tensor<2xf32>):
    %4 = "my.kept"(%x) : (tensor<2xf32>) -> tensor<2xf32>
    scf.yield %4 : tensor<2xf32>
  }
  return %3 : tensor<2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.scf.structural_conversions
      transform.apply_conversion_patterns.transform.test_conversion_patterns
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_type_converter
    } {legal_ops = ["test.new_op"], partial_conversion} : !transform.any_op
    transform.yield
  }
}
