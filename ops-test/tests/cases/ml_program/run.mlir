// RUN: --run=main

ml_program.global private mutable @calls(0 : i32) : i32
ml_program.global private mutable @state(dense<[1.0, 2.0]> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private @gain(dense<3.0> : tensor<2xf32>) : tensor<2xf32>

func.func @step() -> tensor<2xf32> {
  %one = arith.constant 1 : i32
  %calls = ml_program.global_load @calls : i32
  %more = arith.addi %calls, %one : i32
  ml_program.global_store @calls = %more : i32
  %state = ml_program.global_load @state : tensor<2xf32>
  %gain = ml_program.global_load_const @gain : tensor<2xf32>
  %next = arith.mulf %state, %gain : tensor<2xf32>
  ml_program.global_store @state = %next : tensor<2xf32>
  return %state : tensor<2xf32>
}

// What was loaded does not change with the global.
func.func @main() -> (tensor<2xf32>, tensor<2xf32>, i32) {
  %first = call @step() : () -> tensor<2xf32>
  %second = call @step() : () -> tensor<2xf32>
  %calls = ml_program.global_load @calls : i32
  return %first, %second, %calls : tensor<2xf32>, tensor<2xf32>, i32
}
