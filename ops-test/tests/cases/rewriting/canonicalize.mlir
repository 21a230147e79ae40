// RUN: --canonicalize
func.func @read_what_was_written(%v: vector<4xf32>, %w: vector<4xf32>, %t: tensor<8xf32>, %i: index, %pad: f32)
    -> (vector<4xf32>, tensor<8xf32>, vector<4xf32>) {
  %c4 = arith.constant 4 : index
  %0 = vector.transfer_write %v, %t[%c4] : vector<4xf32>, tensor<8xf32>
  %1 = vector.transfer_write %w, %0[%c4] : vector<4xf32>, tensor<8xf32>
  %2 = vector.transfer_read %1[%c4], %pad : tensor<8xf32>, vector<4xf32>
  %3 = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<8xf32>
  %may_be_padded = vector.transfer_read %3[%i], %pad : tensor<8xf32>, vector<4xf32>
  return %2, %1, %may_be_padded : vector<4xf32>, tensor<8xf32>, vector<4xf32>
}
func.func @write_what_was_read(%t: tensor<4xf32>, %u: tensor<4xf32>, %m: memref<5xf32>, %pad: f32) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = vector.transfer_read %t[%c0], %pad : tensor<4xf32>, vector<4xf32>
  %1 = vector.transfer_write %0, %u[%c0] : vector<4xf32>, tensor<4xf32>
  vector.transfer_write %0, %m[%c2] : vector<4xf32>, memref<5xf32>
  return %1 : tensor<4xf32>
}
func.func @reshapes(%t: tensor<?x4x8xf32>, %n: index, %u: tensor<8xf32>) -> (tensor<?x32xf32>, tensor<?x4xf32>, tensor<?x?xf32>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %0 = tensor.expand_shape %t [[0], [1], [2, 3]] output_shape [%n, 4, 2, 4] : tensor<?x4x8xf32> into tensor<?x4x2x4xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2, 3]] : tensor<?x4x2x4xf32> into tensor<?x32xf32>
  %cuts_a_group = tensor.collapse_shape %0 [[0, 1, 2], [3]] : tensor<?x4x2x4xf32> into tensor<?x4xf32>
  %2 = tensor.cast %u : tensor<8xf32> to tensor<?xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%c2, %c4] : tensor<?xf32> into tensor<?x?xf32>
  return %1, %cuts_a_group, %3 : tensor<?x32xf32>, tensor<?x4xf32>, tensor<?x?xf32>
}
func.func @known_comparison(%a: i32, %b: i32) -> i32 {
  %0 = scf.while (%x = %a) : (i32) -> i32 {
    %below = arith.cmpi slt, %x, %b : i32
    scf.condition(%below) %x : i32
  } do {
  ^bb0(%y: i32):
    %never = arith.cmpi sge, %y, %b : i32
    %unknown = arith.cmpi ult, %y, %b : i32
    %next = "my.step"(%never, %unknown) : (i1, i1) -> i32
    scf.yield %next : i32
  }
  return %0 : i32
}
func.func @branches_join_in_order(%c: i1) {
  scf.if %c { "my.first"() : () -> () }
  scf.if %c {
    "my.second"() : () -> ()
    "my.third"() : () -> ()
  } else {
    "my.otherwise"() : () -> ()
  }
  scf.if %c { "my.fourth"() : () -> () }
  return
}
