// RUN:

func.func @elementwise(%t2xdxf32: tensor<2x?xf32>, %t2x3xi32: tensor<2x3xi32>, %t2x3xi1: tensor<2x3xi1>, %t1x3xf32: tensor<1x3xf32>, %t2x1xi32: tensor<2x1xi32>, %t4xi8: tensor<4xi8>) {
  %0 = tosa.abs %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %1 = tosa.ceil %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %2 = tosa.cos %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %3 = tosa.erf %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %4 = tosa.exp %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %5 = tosa.floor %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %6 = tosa.log %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %7 = tosa.reciprocal %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %8 = tosa.rsqrt %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %9 = tosa.sigmoid %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %10 = tosa.sin %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %11 = tosa.tanh %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %12 = tosa.identity %t2xdxf32 : (tensor<2x?xf32>) -> tensor<2x3xf32>
  %13 = tosa.bitwise_not %t2x3xi32 : (tensor<2x3xi32>) -> tensor<*xi32>
  %14 = tosa.clz %t2x3xi32 : (tensor<2x3xi32>) -> tensor<*xi32>
  %15 = tosa.logical_not %t2x3xi1 : (tensor<2x3xi1>) -> tensor<2x3xi1>
  %16 = tosa.add %t2xdxf32, %t1x3xf32 : (tensor<2x?xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %17 = tosa.sub %t2xdxf32, %t1x3xf32 : (tensor<2x?xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %18 = tosa.pow %t2xdxf32, %t1x3xf32 : (tensor<2x?xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %19 = tosa.intdiv %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %20 = tosa.bitwise_and %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %21 = tosa.bitwise_or %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %22 = tosa.bitwise_xor %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %23 = tosa.logical_left_shift %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %24 = tosa.logical_right_shift %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %25 = tosa.logical_and %t2x3xi1, %t2x3xi1 : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
  %26 = tosa.logical_or %t2x3xi1, %t2x3xi1 : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
  %27 = tosa.logical_xor %t2x3xi1, %t2x3xi1 : (tensor<2x3xi1>, tensor<2x3xi1>) -> tensor<2x3xi1>
  %28 = tosa.equal %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi1>
  %29 = tosa.greater %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi1>
  %30 = tosa.greater_equal %t2x3xi32, %t2x1xi32 : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi1>
  %31 = tosa.arithmetic_right_shift %t2x3xi32, %t2x1xi32 {round = true} : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %32 = tosa.maximum %t2xdxf32, %t1x3xf32 {nan_mode = IGNORE, my.note = "kept"} : (tensor<2x?xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %33 = tosa.minimum %t2xdxf32, %t1x3xf32 {nan_mode = #tosa.nan_mode<PROPAGATE> : i32} : (tensor<2x?xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %34 = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %35 = tosa.mul %t4xi8, %t4xi8, %34 : (tensor<4xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi32>
  %36 = "tosa.const"() {values = dense<-5> : tensor<1xi8>} : () -> tensor<1xi8>
  %37 = "tosa.const"() {values = dense<7> : tensor<1xi8>} : () -> tensor<1xi8>
  %38 = tosa.negate %t4xi8, %36, %37 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %39 = tosa.select %t2x3xi1, %t1x3xf32, %t2xdxf32 : (tensor<2x3xi1>, tensor<1x3xf32>, tensor<2x?xf32>) -> tensor<2x3xf32>
  %40 = tosa.clamp %t4xi8 {min_val = -3 : i8, max_val = 6 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  %41 = tosa.clamp %t1x3xf32 {min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = IGNORE} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  return
}

func.func @reductions(%t2x3xi1: tensor<2x3xi1>, %t2x3xf32: tensor<2x3xf32>) {
  %0 = tosa.reduce_all %t2x3xi1 {axis = 0 : i32} : (tensor<2x3xi1>) -> tensor<1x3xi1>
  %1 = tosa.reduce_any %t2x3xi1 {axis = 0 : i32} : (tensor<2x3xi1>) -> tensor<1x3xi1>
  %2 = tosa.reduce_sum %t2x3xf32 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %3 = tosa.reduce_product %t2x3xf32 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %4 = tosa.reduce_min %t2x3xf32 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %5 = tosa.reduce_max %t2x3xf32 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %6 = tosa.argmax %t2x3xf32 {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<3xi32>
  return
}

func.func @layout(%t2x3xf32: tensor<2x3xf32>, %t1xf32: tensor<1xf32>, %t5xdxf32: tensor<5x?xf32>, %t2x9x4xf32: tensor<2x9x4xf32>, %t2x5xi32: tensor<2x5xi32>, %t2x5x4xf32: tensor<2x5x4xf32>, %t4xi8: tensor<4xi8>, %t256xi8: tensor<256xi8>) {
  %0 = tosa.const_shape {values = dense<[1, 0, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.pad %t2x3xf32, %0, %t1xf32 : (tensor<2x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<3x7xf32>
  %2 = tosa.reverse %t2x3xf32 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %5 = tosa.slice %t2x3xf32, %3, %4 : (tensor<2x3xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
  %6 = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %7 = tosa.tile %t2x3xf32, %6 : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<4x3xf32>
  %8 = tosa.transpose %t2x3xf32 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %9 = tosa.const_shape {values = dense<[-1, 1, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %10 = tosa.reshape %t2x3xf32, %9 : (tensor<2x3xf32>, !tosa.shape<3>) -> tensor<3x1x2xf32>
  %11 = tosa.concat %t2x3xf32, %t5xdxf32 {axis = 0 : i32} : (tensor<2x3xf32>, tensor<5x?xf32>) -> tensor<7x3xf32>
  %12 = tosa.gather %t2x9x4xf32, %t2x5xi32 : (tensor<2x9x4xf32>, tensor<2x5xi32>) -> tensor<2x5x4xf32>
  %13 = tosa.scatter %t2x9x4xf32, %t2x5xi32, %t2x5x4xf32 : (tensor<2x9x4xf32>, tensor<2x5xi32>, tensor<2x5x4xf32>) -> tensor<2x9x4xf32>
  %14 = tosa.table %t4xi8, %t256xi8 : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  %15:2 = tosa.custom %t2x3xf32 {operator_name = "margins", domain_name = "acme", implementation_attrs = ""} : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}

func.func @windows(%t1x9x8x3xf32: tensor<1x9x8x3xf32>, %t6x3x3x3xf32: tensor<6x3x3x3xf32>, %t6xf32: tensor<6xf32>, %t1xf32: tensor<1xf32>, %t3x3x3x2xf32: tensor<3x3x3x2xf32>, %t1x4x4x4x2xi8: tensor<1x4x4x4x2xi8>, %t5x2x2x1x2xi8: tensor<5x2x2x1x2xi8>, %t5xi32: tensor<5xi32>) {
  %0 = tosa.conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f32, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>, local_bound = true} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x4x6xf32>
  %1 = tosa.depthwise_conv2d %t1x9x8x3xf32, %t3x3x3x2xf32, %t1xf32, %t1xf32, %t1xf32 {acc_type = f32, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>} : (tensor<1x9x8x3xf32>, tensor<3x3x3x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x4x6xf32>
  %2 = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %4 = tosa.conv3d %t1x4x4x4x2xi8, %t5x2x2x1x2xi8, %t5xi32, %2, %3 {acc_type = i32, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>} : (tensor<1x4x4x4x2xi8>, tensor<5x2x2x1x2xi8>, tensor<5xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x3x4x5xi32>
  %5 = tosa.transpose_conv2d %t1x9x8x3xf32, %t6x3x3x3xf32, %t6xf32, %t1xf32, %t1xf32 {acc_type = f32, out_pad = array<i64: 0, -1, 1, 0>, stride = array<i64: 2, 1>} : (tensor<1x9x8x3xf32>, tensor<6x3x3x3xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x18x11x6xf32>
  %6 = tosa.avg_pool2d %t1x9x8x3xf32, %t1xf32, %t1xf32 {acc_type = f32, kernel = array<i64: 3, 2>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 0, 0>} : (tensor<1x9x8x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x4x3xf32>
  %7 = tosa.max_pool2d %t1x9x8x3xf32 {kernel = array<i64: 3, 2>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 0, 0>} : (tensor<1x9x8x3xf32>) -> tensor<1x5x4x3xf32>
  %8 = tosa.const_shape {values = dense<[2, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %9 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %10 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %11 = tosa.resize %t1x9x8x3xf32, %8, %9, %10 {mode = BILINEAR} : (tensor<1x9x8x3xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x18x8x3xf32>
  return
}

func.func @products(%t2x4x8xf32: tensor<2x4x8xf32>, %t2x8x5xf32: tensor<2x8x5xf32>, %t1xf32: tensor<1xf32>, %t2x4x64xf4E2M1FN: tensor<2x4x64xf4E2M1FN>, %t2x4x2xf8E8M0FNU: tensor<2x4x2xf8E8M0FNU>, %t1x5x64xf4E2M1FN: tensor<1x5x64xf4E2M1FN>, %t1x5x2xf8E8M0FNU: tensor<1x5x2xf8E8M0FNU>) {
  %0 = tosa.matmul %t2x4x8xf32, %t2x8x5xf32, %t1xf32, %t1xf32 : (tensor<2x4x8xf32>, tensor<2x8x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x4x5xf32>
  %1:2 = tosa.fft2d %t2x4x8xf32, %t2x4x8xf32 {inverse = true} : (tensor<2x4x8xf32>, tensor<2x4x8xf32>) -> (tensor<2x4x8xf32>, tensor<2x4x8xf32>)
  %2:2 = tosa.rfft2d %t2x4x8xf32 : (tensor<2x4x8xf32>) -> (tensor<2x4x5xf32>, tensor<2x4x5xf32>)
  %3 = tosa.matmul_t_block_scaled %t2x4x64xf4E2M1FN, %t2x4x2xf8E8M0FNU, %t1x5x64xf4E2M1FN, %t1x5x2xf8E8M0FNU {block_size = BLOCK_SIZE_32} : (tensor<2x4x64xf4E2M1FN>, tensor<2x4x2xf8E8M0FNU>, tensor<1x5x64xf4E2M1FN>, tensor<1x5x2xf8E8M0FNU>) -> tensor<2x4x5xf32>
  return
}

func.func @conversions(%t2x3xi32: tensor<2x3xi32>, %t3xi32: tensor<3xi32>, %t3xi8: tensor<3xi8>, %t2x3xi16: tensor<2x3xi16>, %t1xi16: tensor<1xi16>, %t1xi8: tensor<1xi8>, %t3x64xf32: tensor<3x64xf32>, %t3x64xtosa_mxint8: tensor<3x64x!tosa.mxint8>, %t3x2xf8E8M0FNU: tensor<3x2xf8E8M0FNU>) {
  %0 = tosa.cast %t2x3xi32 : (tensor<2x3xi32>) -> tensor<2x3xf16>
  %1 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<-1> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = tosa.rescale %t2x3xi32, %t3xi32, %t3xi8, %1, %2 {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (tensor<2x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  %4 = "tosa.const"() {values = dense<32768> : tensor<1xi16>} : () -> tensor<1xi16>
  %5 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %6 = tosa.rescale %t2x3xi16, %t1xi16, %t1xi8, %4, %5 {scale32 = false, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<2x3xi16>, tensor<1xi16>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<2x3xi16>
  %7:2 = tosa.cast_to_block_scaled %t3x64xf32 {block_size = BLOCK_SIZE_32} : (tensor<3x64xf32>) -> (tensor<3x64x!tosa.mxint8>, tensor<3x2xf8E8M0FNU>)
  %8 = tosa.cast_from_block_scaled %t3x64xtosa_mxint8, %t3x2xf8E8M0FNU {block_size = BLOCK_SIZE_32} : (tensor<3x64x!tosa.mxint8>, tensor<3x2xf8E8M0FNU>) -> tensor<3x64xf32>
  return
}

func.func @shapes(%t2xdxf32: tensor<2x?xf32>) {
  %0 = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.exp2_shape %0 : (!tosa.shape<1>) -> !tosa.shape<1>
  %2 = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %3 = tosa.log2_ceil_shape %2 : (!tosa.shape<1>) -> !tosa.shape<1>
  %4 = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %5 = tosa.log2_floor_shape %4 : (!tosa.shape<1>) -> !tosa.shape<1>
  %6 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %7 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %8 = tosa.add_shape %6, %7 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %9 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %10 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %11 = tosa.sub_shape %9, %10 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %12 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %13 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %14 = tosa.mul_shape %12, %13 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %15 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %16 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %17 = tosa.div_ceil_shape %15, %16 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %18 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %19 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %20 = tosa.div_floor_shape %18, %19 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %21 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %22 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %23 = tosa.mod_shape %21, %22 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %24 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %25 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %26 = tosa.max_shape %24, %25 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %27 = tosa.const_shape {values = dense<[6, 7]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %28 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %29 = tosa.min_shape %27, %28 : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %30 = tosa.dim %t2xdxf32 {axis = 1 : i32} : (tensor<2x?xf32>) -> !tosa.shape<1>
  %31 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %32 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %33 = tosa.concat_shape %31, %32 : (!tosa.shape<1>, !tosa.shape<2>) -> !tosa.shape<3>
  %34 = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %35 = "tosa.const"() {values = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %36 = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %37 = tosa.slice_shape %34, %35, %36 : (!tosa.shape<3>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<2>
  return
}

!quantized = !quant.uniform<i8:f32, 5.000000e-01:3>

func.func @quantized(%value: i32, %shift: i8) -> i32 {
  %0 = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi8>} : () -> tensor<2x!quantized>
  %1 = tosa.clamp %0 {min_val = 0 : i8, max_val = 1 : i8} : (tensor<2x!quantized>) -> tensor<2x!quantized>
  %2 = tosa.apply_scale %value, %value, %shift {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
  return %2 : i32
}

tosa.variable @total = dense<0.0> : tensor<f32>
tosa.variable @history {my.note} : tensor<?x4xf32>

func.func @control(%flag: tensor<i1>, %limit: tensor<f32>) -> tensor<f32> {
  %start = tosa.variable_read @total : tensor<f32>
  %chosen = tosa.cond_if %flag (%x = %start) : tensor<i1> (tensor<f32>) -> tensor<f32> {
  ^bb0(%x: tensor<f32>):
    tosa.yield %x : tensor<f32>
  } else {
  ^bb0(%x: tensor<f32>):
    tosa.yield %limit : tensor<f32>
  } {my.note}
  tosa.cond_if %flag : tensor<i1> -> () {
    tosa.variable_write @total, %chosen : tensor<f32>
    "tosa.yield"() : () -> ()
  } else {
    "tosa.yield"() : () -> ()
  }
  %grown = tosa.while_loop (%x = %chosen) : (tensor<f32>) -> tensor<f32> {
    %goes_on = tosa.greater %limit, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
    tosa.yield %goes_on : tensor<i1>
  } do {
  ^bb0(%x: tensor<f32>):
    %twice = tosa.add %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tosa.yield %twice : tensor<f32>
  } attributes {my.note}
  return %grown : tensor<f32>
}

module attributes {
  tosa.target_env = #tosa.target_env<specification_version = "1.1.draft", level = "8k", profiles = [pro_int, pro_fp], extensions = [int16, controlflow]>,
  my.older = [#tosa.conv_quant<input_zp = -1, weight_zp = 0>, #tosa.pad_quant<input_zp = 3>]
} {}
