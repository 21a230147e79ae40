// RUN: --cse --loop-invariant-code-motion

tosa.variable @state : tensor<4xi32>

func.func @merged(%x: tensor<4xi32>, %y: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %unused = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
  %kept = tosa.custom %x {operator_name = "log", domain_name = "acme", implementation_attrs = ""} : (tensor<4xi32>) -> tensor<4xi32>
  %sum = tosa.add %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %same = tosa.add %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %before = tosa.variable_read @state : tensor<4xi32>
  tosa.variable_write @state, %sum : tensor<4xi32>
  %after = tosa.variable_read @state : tensor<4xi32>
  return %same, %before, %after : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// The loop may not run, and %y may hold a zero.
func.func @not_speculated(%x: tensor<4xi32>, %y: tensor<4xi32>, %from: index, %to: index, %by: index) {
  scf.for %i = %from to %to step %by {
    %one = "tosa.const"() {values = dense<1> : tensor<4xi32>} : () -> tensor<4xi32>
    %quotient = tosa.intdiv %one, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    tosa.variable_write @state, %quotient : tensor<4xi32>
  }
  return
}
