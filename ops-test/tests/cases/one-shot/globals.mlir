// RUN: --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize --check-meaning --split-input-file --verify-diagnostics

ml_program.global private mutable @state(dense<1> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private @table(dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<4xi32>

// What was loaded keeps its value through the store, and the constant is not written.
func.func @step(%x: i32) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  %old = ml_program.global_load @state : tensor<4xi32>
  %table = ml_program.global_load_const @table : tensor<4xi32>
  %changed = tensor.insert %x into %table[%c1] : tensor<4xi32>
  ml_program.global_store @state = %changed : tensor<4xi32>
  %new = ml_program.global_load @state : tensor<4xi32>
  %same = ml_program.global_load @table : tensor<4xi32>
  return %old, %new, %same : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// -----

ml_program.global private mutable @undefined : tensor<2xf32>
ml_program.global public @elsewhere(#ml_program.extern : tensor<2xf32>) : tensor<2xf32>
// These have no buffer.
ml_program.global private mutable @count(0 : i64) : i64
ml_program.global private mutable @growing : tensor<?xf32>

// -----

ml_program.global private mutable @outer(dense<1> : tensor<4xi32>) : tensor<4xi32>

module {
  func.func @nested() -> tensor<4xi32> {
    // expected-error @below {{the global is in another module}}
    %loaded = ml_program.global_load @outer : tensor<4xi32>
    return %loaded : tensor<4xi32>
  }
}
