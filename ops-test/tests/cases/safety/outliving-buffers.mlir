// RUN: --transform-interpreter --verify-diagnostics=only-expected --split-input-file

func.func @f(%arg0: memref<8xf32> {llvm.noalias}, %arg1: memref<8xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %arg2 = %c0 to %c8 step %c1 {
    %alloca = memref.alloca() : memref<f32>
    %0 = memref.load %arg0[%arg2] : memref<8xf32>
    memref.store %0, %alloca[] : memref<f32>
    %1 = memref.load %alloca[] : memref<f32>
    memref.store %1, %arg1[%arg2] : memref<8xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["scf.for"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.cast %1 : !transform.any_op to !transform.op<"scf.for">
    // expected-error @below {{a buffer on the stack would end with its iteration}}
    %3 = transform.loop.pipeline %2 {read_latency = 2 : i64} : (!transform.op<"scf.for">) -> !transform.any_op
    transform.yield 
  }
}

// -----

func.func @f(%arg0: memref<4x2xf32>, %arg1: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %alloc = memref.alloc() : memref<2xf32>
  %subview = memref.subview %arg0[%c0, 0] [1, 2] [1, 1] : memref<4x2xf32> to memref<2xf32, strided<[1], offset: ?>>
  %0 = scf.for %arg2 = %c0 to %c4 step %c1 iter_args(%arg3 = %subview) -> (memref<2xf32, strided<[1], offset: ?>>) {
    %subview_0 = memref.subview %arg0[%arg2, 0] [1, 2] [1, 1] : memref<4x2xf32> to memref<2xf32, strided<[1], offset: ?>>
    memref.copy %subview_0, %alloc : memref<2xf32, strided<[1], offset: ?>> to memref<2xf32>
    %1 = memref.load %arg3[%c0] : memref<2xf32, strided<[1], offset: ?>>
    memref.store %1, %arg1[%arg2] : memref<4xf32>
    %cast = memref.cast %alloc : memref<2xf32> to memref<2xf32, strided<[1], offset: ?>>
    scf.yield %cast : memref<2xf32, strided<[1], offset: ?>>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["memref.alloc"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.cast %1 : !transform.any_op to !transform.op<"memref.alloc">
    // expected-error @below {{may be handed from one iteration to the next}}
    %3 = transform.memref.multibuffer %2 {factor = 2 : i64} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield 
  }
}
