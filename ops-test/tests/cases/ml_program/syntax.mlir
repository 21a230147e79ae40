// RUN:

ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global public @weights(#ml_program.extern : tensor<4xf32>) : tensor<4xf32> {origin = "file"}
ml_program.global nested @older(#ml_program.extern<i32>) : i32
ml_program.global private mutable @"no value" : tensor<?xf32>

ml_program.func private @elsewhere(i32) -> i32

ml_program.func @step(%next: tensor<i64>) -> (tensor<i64>, tensor<4xf32>) {
  %old = ml_program.global_load @seed : tensor<i64>
  ml_program.global_store @seed = %next : tensor<i64> {note}
  %w = ml_program.global_load_const @weights : tensor<4xf32>
  ml_program.return %old, %w : tensor<i64>, tensor<4xf32>
}

// A token may be used before the op that makes it.
ml_program.subgraph @graph() -> tensor<i64> {
  %stored = ml_program.global_store_graph @seed = %value ordering(%start, %loaded -> !ml_program.token) : tensor<i64>
  %start = ml_program.token
  %value, %loaded = ml_program.global_load_graph @seed ordering(() -> !ml_program.token) : tensor<i64>
  ml_program.output %value : tensor<i64>
}

module @inner {
  ml_program.global public @own(1 : i32) : i32
  %outer = ml_program.global_load @seed : tensor<i64>
}
%nested = ml_program.global_load_const @inner::@own : i32
