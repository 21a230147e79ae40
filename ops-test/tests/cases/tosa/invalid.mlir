// RUN: --split-input-file --verify-diagnostics

// expected-error @below {{cannot make a 'tensor<2xf32>' of values of type 'tensor<2xi32>'}}
%0 = "tosa.const"() {values = dense<1> : tensor<2xi32>} : () -> tensor<2xf32>

// -----

// expected-error @below {{a list of 3 elements}}
%0 = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<3>

// -----

// expected-error @below {{expected ranked type}}
tosa.variable @v : tensor<*xf32>

// -----

// expected-error @below {{'v' has not been declared}}
%0 = tosa.variable_read @v : tensor<f32>

// -----

tosa.variable @v : tensor<2xf32>
%x = "my.values"() : () -> (tensor<3xf32>)
// expected-error @below {{which is a 'tensor<2xf32>', as 'tensor<3xf32>'}}
tosa.variable_write @v, %x : tensor<3xf32>

// -----

%c = "my.values"() : () -> (tensor<2xi1>)
// expected-error @below {{a tensor of one i1}}
%0 = tosa.cond_if %c : tensor<2xi1> -> tensor<2xi1> {
  tosa.yield %c : tensor<2xi1>
} else {
  tosa.yield %c : tensor<2xi1>
}

// -----

%c = "my.values"() : () -> (tensor<i1>)
// expected-error @below {{passes 2 values to 1 results}}
%0 = tosa.cond_if %c : tensor<i1> -> tensor<i1> {
  tosa.yield %c : tensor<i1>
} else {
  tosa.yield %c, %c : tensor<i1>, tensor<i1>
}

// -----

%c, %x = "my.values"() : () -> (tensor<i1>, tensor<f32>)
// expected-error @below {{passes a 'tensor<i1>' to one of its carried values}}
%0 = tosa.while_loop (%a = %x) : (tensor<f32>) -> tensor<f32> {
  tosa.yield %c : tensor<i1>
} do {
^bb0(%a: tensor<f32>):
  tosa.yield %c : tensor<i1>
}

// -----

func.func @f(%t0x3xf32: tensor<0x3xf32>) {
  // expected-error @below {{tosa-conformant tensor}}
  %0 = tosa.abs %t0x3xf32 : (tensor<0x3xf32>) -> tensor<0x3xf32>
  return
}

// -----

func.func @f(%t3xi32: tensor<3xi32>) {
  // expected-error @below {{takes tensors of floats}}
  %0 = tosa.sin %t3xi32 : (tensor<3xi32>) -> tensor<3xi32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>, %t3xf32: tensor<3xf32>) {
  // expected-error @below {{matching ranks}}
  %0 = tosa.add %t2x3xf32, %t3xf32 : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>, %t2x2xf32: tensor<2x2xf32>) {
  // expected-error @below {{broadcast-compatible}}
  %0 = tosa.add %t2x3xf32, %t2x2xf32 : (tensor<2x3xf32>, tensor<2x2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t2x1xf32: tensor<2x1xf32>, %t1x3xf32: tensor<1x3xf32>) {
  // expected-error @below {{the shape [2, 3]}}
  %0 = tosa.greater %t2x1xf32, %t1x3xf32 : (tensor<2x1xf32>, tensor<1x3xf32>) -> tensor<2x1xi1>
  return
}

// -----

func.func @f(%t3xi32: tensor<3xi32>, %t1xi8: tensor<1xi8>) {
  // expected-error @below {{cannot hold a product of 'i32' in 'i16'}}
  %0 = tosa.mul %t3xi32, %t3xi32, %t1xi8 : (tensor<3xi32>, tensor<3xi32>, tensor<1xi8>) -> tensor<3xi16>
  return
}

// -----

func.func @f(%t3xf32: tensor<3xf32>) {
  %0 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-error @below {{shift to be 0 for float}}
  %1 = tosa.mul %t3xf32, %t3xf32, %0 : (tensor<3xf32>, tensor<3xf32>, tensor<1xi8>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t3xi16: tensor<3xi16>) {
  %0 = "tosa.const"() {values = dense<1> : tensor<1xi16>} : () -> tensor<1xi16>
  %1 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  // expected-error @below {{zero point must be zero}}
  %2 = tosa.negate %t3xi16, %0, %1 : (tensor<3xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<3xi16>
  return
}

// -----

func.func @f(%t3xi1: tensor<3xi1>, %t3xf32: tensor<3xf32>, %t3xf16: tensor<3xf16>) {
  // expected-error @below {{same element type, got 'f32' and 'f16'}}
  %0 = tosa.select %t3xi1, %t3xf32, %t3xf16 : (tensor<3xi1>, tensor<3xf32>, tensor<3xf16>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t3xf32: tensor<3xf32>) {
  // expected-error @below {{numbers of type 'f32'}}
  %0 = tosa.clamp %t3xf32 {min_val = 0 : i32, max_val = 1 : i32} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t3xui8: tensor<3xui8>) {
  // expected-error @below {{min_val <= max_val}}
  %0 = tosa.clamp %t3xui8 {min_val = 200 : ui8, max_val = 100 : ui8} : (tensor<3xui8>) -> tensor<3xui8>
  return
}

// -----

func.func @f(%t3xf32: tensor<3xf32>) {
  // expected-error @below {{invalid nan_mode value: SKIP}}
  %0 = tosa.maximum %t3xf32, %t3xf32 {nan_mode = SKIP} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>) {
  // expected-error @below {{axis 2 is no dimension}}
  %0 = tosa.reduce_sum %t2x3xf32 {axis = 2 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>) {
  // expected-error @below {{the shape [1, 3]}}
  %0 = tosa.reduce_max %t2x3xf32 {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>) {
  // expected-error @below {{the shape [2]}}
  %0 = tosa.argmax %t2x3xf32 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<3xi32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>, %t1xf32: tensor<1xf32>) {
  %0 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{a shape of 4 entries, got 2}}
  %1 = tosa.pad %t2x3xf32, %0, %t1xf32 : (tensor<2x3xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @f(%t2xf32: tensor<2xf32>, %t1xf32: tensor<1xf32>) {
  %0 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{the shape [4]}}
  %1 = tosa.pad %t2xf32, %0, %t1xf32 : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%t2xf32: tensor<2xf32>) {
  %0 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{-1 or at least 1}}
  %1 = tosa.tile %t2xf32, %0 : (tensor<2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%t6xf32: tensor<6xf32>, %tosa_shape_2: !tosa.shape<2>) {
  // expected-error @below {{not compile time resolvable}}
  %0 = tosa.reshape %t6xf32, %tosa_shape_2 : (tensor<6xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t6xf32: tensor<6xf32>) {
  %0 = tosa.const_shape {values = dense<[2, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{cannot reshape 6 elements into 8}}
  %1 = tosa.reshape %t6xf32, %0 : (tensor<6xf32>, !tosa.shape<2>) -> tensor<2x4xf32>
  return
}

// -----

func.func @f(%t6xf32: tensor<6xf32>) {
  %0 = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{at most one target dimension}}
  %1 = tosa.reshape %t6xf32, %0 : (tensor<6xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>) {
  // expected-error @below {{valid permutation}}
  %0 = tosa.transpose %t2x3xf32 {perms = array<i32: 1, 1>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return
}

// -----

func.func @f(%t2x3xf32: tensor<2x3xf32>, %t5x3xf32: tensor<5x3xf32>) {
  // expected-error @below {{the shape [7, 3]}}
  %0 = tosa.concat %t2x3xf32, %t5x3xf32 {axis = 0 : i32} : (tensor<2x3xf32>, tensor<5x3xf32>) -> tensor<8x3xf32>
  return
}

// -----

func.func @f(%t2x9x4xf32: tensor<2x9x4xf32>, %t2x5xi32: tensor<2x5xi32>) {
  // expected-error @below {{dimension 1 of 'tensor<2x6x4xf32>' to be 5}}
  %0 = tosa.gather %t2x9x4xf32, %t2x5xi32 : (tensor<2x9x4xf32>, tensor<2x5xi32>) -> tensor<2x6x4xf32>
  return
}

// -----

func.func @f(%t2x3x4xf32: tensor<2x3x4xf32>, %t2x5xi32: tensor<2x5xi32>, %t2x5x4xf32: tensor<2x5x4xf32>) {
  // expected-error @below {{cannot put 5 rows in 3 places}}
  %0 = tosa.scatter %t2x3x4xf32, %t2x5xi32, %t2x5x4xf32 : (tensor<2x3x4xf32>, tensor<2x5xi32>, tensor<2x5x4xf32>) -> tensor<2x3x4xf32>
  return
}

// -----

func.func @f(%t4x8xf32: tensor<4x8xf32>, %t8x5xf32: tensor<8x5xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{to have rank 3}}
  %0 = tosa.matmul %t4x8xf32, %t8x5xf32, %t1xf32, %t1xf32 : (tensor<4x8xf32>, tensor<8x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @f(%t1x6x8xf32: tensor<1x6x8xf32>) {
  // expected-error @below {{a side of 6 to be a power of two}}
  %0:2 = tosa.rfft2d %t1x6x8xf32 : (tensor<1x6x8xf32>) -> (tensor<1x6x5xf32>, tensor<1x6x5xf32>)
  return
}

// -----

func.func @f(%t40xf32: tensor<40xf32>) {
  // expected-error @below {{cannot cut 40 elements into blocks of 32}}
  %0:2 = tosa.cast_to_block_scaled %t40xf32 {block_size = BLOCK_SIZE_32} : (tensor<40xf32>) -> (tensor<40xf4E2M1FN>, tensor<1xf8E8M0FNU>)
  return
}

// -----

func.func @f(%t3xi32: tensor<3xi32>, %t3xi8: tensor<3xi8>, %t1xi32: tensor<1xi32>, %t1xi8: tensor<1xi8>) {
  // expected-error @below {{elements of type 'i16'}}
  %0 = tosa.rescale %t3xi32, %t3xi32, %t3xi8, %t1xi32, %t1xi8 {scale32 = false, rounding_mode = DOUBLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (tensor<3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<3xi8>
  return
}

// -----

func.func @f(%t3xi32: tensor<3xi32>, %t3xi8: tensor<3xi8>, %t1xi32: tensor<1xi32>, %t1xi8: tensor<1xi8>) {
  // expected-error @below {{the shape [1]}}
  %0 = tosa.rescale %t3xi32, %t3xi32, %t3xi8, %t1xi32, %t1xi8 {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<3xi8>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t6xf32: tensor<6xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{the shape [?, 5, 4, ?]}}
  %0 = tosa.conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f32, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x5x6xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t6xf32: tensor<6xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{which stride 3 does not divide}}
  %0 = tosa.conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f32, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 3, 1>, dilation = array<i64: 1, 2>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x?x6xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t6xf32: tensor<6xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{'stride' to be 2 numbers of at least 1}}
  %0 = tosa.conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f32, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 0, 1>, dilation = array<i64: 1, 2>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x4x6xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t6xf32: tensor<6xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{the shape [?, 5, -18446744073709551606, ?]}}
  %0 = tosa.conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f32, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 9223372036854775807>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x4x6xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t4xf32: tensor<4xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{a bias of 1 or 6 elements}}
  %0 = tosa.conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t4xf32, %t1xf32, %t1xf32 {acc_type = f32, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x4x6xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t6xf32: tensor<6xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{cannot sum elements of type 'f32' in 'f16'}}
  %0 = tosa.conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f16, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x4x6xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t6xf32: tensor<6xf32>, %t1xf32: tensor<1xf32>) {
  // expected-error @below {{to cut less than a window of 3}}
  %0 = tosa.transpose_conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f32, out_pad = array<i64: -3, 0, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x?x6xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>) {
  // expected-error @below {{padding to be less than its window}}
  %0 = tosa.max_pool2d %t1x9x8x3xf32 {kernel = array<i64: 3, 2>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 2, 0>} : (tensor<1x9x8x3xf32>) -> tensor<1x?x?x3xf32>
  return
}

// -----

func.func @f(%t1x9x8x3xf32: tensor<1x9x8x3xf32>) {
  %0 = tosa.const_shape {values = dense<[2, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{the shape [?, 17, 8, ?]}}
  %3 = tosa.resize %t1x9x8x3xf32, %0, %1, %2 {mode = BILINEAR} : (tensor<1x9x8x3xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x18x8x3xf32>
  return
}

// -----

func.func @f() {
  %0 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{a shape of 3 entries, not 2}}
  %2 = tosa.concat_shape %0, %1 : (!tosa.shape<1>, !tosa.shape<2>) -> !tosa.shape<2>
  return
}

// -----

func.func @f() {
  %0 = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %1 = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  // expected-error @below {{past the end of a shape of 3}}
  %3 = tosa.slice_shape %0, %1, %2 : (!tosa.shape<3>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<2>
  return
}
