// RUN: --run=main
func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})
func.func private @printMemrefF32(tensor<*xf32>)

func.func @show(%t: tensor<?x?xi32>) {
  %any = tensor.cast %t : tensor<?x?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %minus_one = arith.constant -1 : i32
  %t = tensor.generate %c3, %c5 {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
    %x = arith.index_cast %k : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32>

  %row = tensor.extract_slice %t[2, 0] [1, %c3] [1, 2] : tensor<?x?xi32> to tensor<?xi32>
  %column = tensor.insert_slice %row into %t[0, %c1] [%c3, 1] [1, 1] : tensor<?xi32> into tensor<?x?xi32>
  call @show(%column) : (tensor<?x?xi32>) -> ()

  %padded = tensor.pad %t low[%c1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    %k = arith.subi %i, %j : index
    %x = arith.index_cast %k : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  %flat = tensor.collapse_shape %padded [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %c12 = arith.constant 12 : index
  %wide = tensor.expand_shape %flat [[0, 1]] output_shape [%c2, %c12] : tensor<?xi32> into tensor<?x?xi32>
  call @show(%wide) : (tensor<?x?xi32>) -> ()

  %filler = tensor.splat %minus_one[%c3, %c1] : tensor<?x?xi32>
  %joined = tensor.concat dim(1) %filler, %t : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  call @show(%joined) : (tensor<?x?xi32>) -> ()

  %fixed = tensor.cast %t : tensor<?x?xi32> to tensor<3x5xi32>
  %tiles = tensor.empty() : tensor<2x2x3x2xi32>
  %packed = linalg.pack %fixed padding_value(%minus_one : i32) outer_dims_perm = [1, 0]
      inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %tiles : tensor<3x5xi32> -> tensor<2x2x3x2xi32>
  %any = tensor.cast %packed : tensor<2x2x3x2xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  %plain = tensor.empty() : tensor<3x4xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0]
      inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %plain : tensor<2x2x3x2xi32> -> tensor<3x4xi32>
  %shown = tensor.cast %unpacked : tensor<3x4xi32> to tensor<?x?xi32>
  call @show(%shown) : (tensor<?x?xi32>) -> ()

  // A map that is not linear, a loop counter, a scalar operand and a reduction.
  %init = tensor.splat %minus_one[%c2, %c2] : tensor<?x?xi32>
  %weights = arith.constant dense<[1, 100]> : tensor<2xi32>
  %mixed = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> ((i + k * 2) mod 3, j * 2 + k)>, affine_map<(i, j, k) -> (k)>,
                       affine_map<(i, j, k) -> ()>, affine_map<(i, j, k) -> (j, i)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%t, %weights, %minus_one : tensor<?x?xi32>, tensor<2xi32>, i32) outs(%init : tensor<?x?xi32>) {
  ^bb0(%x: i32, %weight: i32, %sign: i32, %sum: i32):
    %j = linalg.index 1 : index
    %shift = arith.index_cast %j : index to i32
    %0 = arith.muli %x, %weight : i32
    %1 = arith.muli %shift, %sign : i32
    %2 = arith.addi %0, %1 : i32
    %3 = arith.addi %2, %sum : i32
    linalg.yield %3 : i32
  } -> tensor<?x?xi32>
  call @show(%mixed) : (tensor<?x?xi32>) -> ()

  %reversed = scf.forall (%i) in (3) shared_outs(%out = %column) -> tensor<?x?xi32> {
    %j = affine.apply affine_map<(i) -> (2 - i)>(%i)
    %part = tensor.extract_slice %t[%i, 1] [1, 3] [1, 1] : tensor<?x?xi32> to tensor<3xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%j, 2] [1, 3] [1, 1] : tensor<3xi32> into tensor<?x?xi32>
    }
  }
  call @show(%reversed) : (tensor<?x?xi32>) -> ()

  %a = arith.constant dense_resource<weights> : tensor<1x2xf32>
  %b = arith.constant sparse<[[0, 1], [1, 0]], [3.0, 0.25]> : tensor<2x2xf32>
  %product = linalg.matmul ins(%a, %b : tensor<1x2xf32>, tensor<2x2xf32>) outs(%a : tensor<1x2xf32>) -> tensor<1x2xf32>
  %floats = tensor.cast %product : tensor<1x2xf32> to tensor<*xf32>
  call @printMemrefF32(%floats) : (tensor<*xf32>) -> ()
  return
}

{-# dialect_resources: { builtin: { weights: "0x040000000000803F00000040" } } #-}
