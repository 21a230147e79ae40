// RUN: --cse --loop-invariant-code-motion

ml_program.global private mutable @count(0 : i32) : i32
ml_program.global private @step(2 : i32) : i32

func.func @loads() -> (i32, i32, i32) {
  %unused = ml_program.global_load @count : i32
  %first = ml_program.global_load @count : i32
  %again = ml_program.global_load @count : i32
  %sum = arith.addi %first, %again : i32
  ml_program.global_store @count = %sum : i32
  %later = ml_program.global_load @count : i32
  return %first, %again, %later : i32, i32, i32
}

func.func @loop(%from: index, %to: index, %by: index) {
  scf.for %i = %from to %to step %by {
    %step = ml_program.global_load_const @step : i32
    %count = ml_program.global_load @count : i32
    %sum = arith.addi %count, %step : i32
    ml_program.global_store @count = %sum : i32
  }
  return
}
