func.func private @external(index) -> index

func.func @loops(%buffer: memref<?x8xf32>, %n: index, %flag: i1) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1.0 : f32
  %sum = scf.for %i = %c0 to %n step %c3 iter_args(%outer = %c0) -> index {
    %row = scf.for %j = %c0 to %c8 step %c1 iter_args(%inner = %outer) -> index {
      %invariant = arith.muli %n, %c3 : index
      %next = arith.addi %inner, %invariant : index
      memref.store %one, %buffer[%i, %j] : memref<?x8xf32>
      scf.yield %next : index
    }
    scf.yield %row : index
  }
  scf.for %i = %c0 to %c1 step %c1 {
    scf.if %flag {
      %ignored = func.call @external(%i) : (index) -> index
    }
  }
  scf.for %i = %c8 to %c3 step %c1 {
  }
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to %n step 2 {
      affine.store %one, %buffer[%j, %i] : memref<?x8xf32>
    }
  }
  scf.forall (%i, %j) in (%n, 8) {
    memref.store %one, %buffer[%i, %j] : memref<?x8xf32>
  }
  scf.parallel (%i) = (%c0) to (%c8) step (%c3) {
    memref.store %one, %buffer[%c0, %i] : memref<?x8xf32>
  }
  %last = scf.while (%x = %sum) : (index) -> index {
    scf.condition(%flag) %x : index
  } do {
  ^bb0(%y: index):
    scf.yield %y : index
  }
  linalg.fill ins(%one : f32) outs(%buffer : memref<?x8xf32>)
  return %last : index
}

func.func @layer(%a: tensor<?x6xf32>, %b: tensor<6x7xf32>) -> (tensor<?xf32>, tensor<2x2x4x4xf32>, tensor<6x7xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x6xf32>
  %empty = tensor.empty(%rows) : tensor<?x7xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x7xf32>) -> tensor<?x7xf32>
  %product = linalg.matmul ins(%a, %b : tensor<?x6xf32>, tensor<6x7xf32>) outs(%init : tensor<?x7xf32>) -> tensor<?x7xf32>
  %soft = linalg.softmax dimension(1) ins(%product : tensor<?x7xf32>) outs(%empty : tensor<?x7xf32>) -> tensor<?x7xf32>
  %column = tensor.empty(%rows) : tensor<?xf32>
  %sums = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%soft : tensor<?x7xf32>) outs(%column : tensor<?xf32>) {
  ^bb0(%x: f32, %total: f32):
    %next = arith.addf %x, %total : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  %padded = tensor.pad %b low[1, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<6x7xf32> to tensor<8x8xf32>
  %tiles = tensor.empty() : tensor<2x2x4x4xf32>
  %packed = linalg.pack %padded inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %tiles : tensor<8x8xf32> -> tensor<2x2x4x4xf32>
  %unpacked = linalg.unpack %packed inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %b : tensor<2x2x4x4xf32> -> tensor<6x7xf32>
  %copy = scf.forall (%i) in (6) shared_outs(%out = %b) -> tensor<6x7xf32> {
    %row = tensor.extract_slice %unpacked[%i, 0] [1, 7] [1, 1] : tensor<6x7xf32> to tensor<7xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 7] [1, 1] : tensor<7xf32> into tensor<6x7xf32>
    }
  }
  return %sums, %packed, %copy : tensor<?xf32>, tensor<2x2x4x4xf32>, tensor<6x7xf32>
}

func.func @siblings(%image: memref<9xf32>, %filter: memref<2xf32>, %result: memref<8xf32>, %n: index) -> (index, index) {
  linalg.conv_1d {window} ins(%image, %filter : memref<9xf32>, memref<2xf32>) outs(%result : memref<8xf32>)
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c1 to %n step %c1 iter_args(%x = %n) -> index {
    %next = arith.addi %x, %i : index
    scf.yield %next : index
  } {older}
  %product = scf.for %i = %c1 to %n step %c1 iter_args(%x = %n) -> index {
    %next = arith.muli %x, %i : index
    scf.yield %next : index
  } {younger}
  return %sum, %product : index, index
}

func.func private @tick() attributes {described, dlti.map = #dlti.map<"cache" = #dlti.map<f32 = 16>>}

func.func private @twice(%a: index, %b: index) -> index {
  %sum = arith.addi %a, %b : index
  return %sum : index
}

func.func @staged(%from: memref<4xf32>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %cell = memref.alloca() : memref<f32>
  %stage = memref.alloc() : memref<4xf32>
  scf.for %i = %c1 to %c6 step %c1 {
    memref.copy %from, %stage : memref<4xf32> to memref<4xf32>
    %size = affine.min affine_map<(i) -> (i, 8)>(%i)
    %scratch = memref.alloca(%size) : memref<?xf32>
    %blank = tensor.empty(%size) {varying} : tensor<?xf32>
  }
  memref.dealloc %stage : memref<4xf32>
  %sum = call @twice(%n, %n) : (index, index) -> index
  return %sum : index
}

func.func @layouts(%image: tensor<1x6x6x2xf32>, %filter: tensor<2x3x3x2xf32>, %row: tensor<1x3x2x2xf32>, %out: tensor<1x4x4x2xf32>, %line: tensor<1x1x4x2xf32>, %square: tensor<4x4xf32>, %a: memref<8x8xf32> {llvm.noalias}, %b: memref<4x4xf32> {llvm.noalias}) -> (tensor<1x4x4x2xf32>, tensor<1x1x4x2xf32>, tensor<6x6x2x2xf32>, tensor<4x4xf32>) {
  %conv = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x6x6x2xf32>, tensor<2x3x3x2xf32>) outs(%out : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %flat = linalg.conv_2d_nhwc_hwcf ins(%image, %row : tensor<1x6x6x2xf32>, tensor<1x3x2x2xf32>) outs(%line : tensor<1x1x4x2xf32>) -> tensor<1x1x4x2xf32>
  %empty = tensor.empty() : tensor<6x6x2x2xf32>
  %spread = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<2x3x3x2xf32>) outs(%empty : tensor<6x6x2x2xf32>) -> tensor<6x6x2x2xf32>
  %view = memref.subview %a[1, 2] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 1], offset: 10>>
  linalg.copy ins(%view : memref<4x4xf32, strided<[8, 1], offset: 10>>) outs(%b : memref<4x4xf32>)
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %sizes = linalg.abs ins(%square : tensor<4x4xf32>) outs(%square : tensor<4x4xf32>) -> tensor<4x4xf32>
  %rows = scf.for %i = %c0 to %c4 step %c2 iter_args(%all = %square) -> tensor<4x4xf32> {
    %part = tensor.extract_slice %sizes[%i, 0] [2, 3] [1, 1] : tensor<4x4xf32> to tensor<2x3xf32>
    %wide = tensor.pad %part low[0, 0] high[0, 1] {
    ^bb0(%r: index, %c: index):
      tensor.yield %zero : f32
    } {in_loop} : tensor<2x3xf32> to tensor<2x4xf32>
    %next = tensor.insert_slice %wide into %all[%i, 0] [2, 4] [1, 1] : tensor<2x4xf32> into tensor<4x4xf32>
    scf.yield %next : tensor<4x4xf32>
  } {around_pad}
  %tiles = tensor.empty() : tensor<2x2x2x2xf32>
  %packed = linalg.pack %rows inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %tiles {operand} : tensor<4x4xf32> -> tensor<2x2x2x2xf32>
  %powers = linalg.exp ins(%packed : tensor<2x2x2x2xf32>) outs(%tiles : tensor<2x2x2x2xf32>) -> tensor<2x2x2x2xf32>
  %plain = linalg.unpack %powers inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %square : tensor<2x2x2x2xf32> -> tensor<4x4xf32>
  return %conv, %flat, %spread, %plain : tensor<1x4x4x2xf32>, tensor<1x1x4x2xf32>, tensor<6x6x2x2xf32>, tensor<4x4xf32>
}

func.func @vectors(%m: memref<?x3xf32>, %i: index, %pad: f32, %packed: vector<4xi4>) -> (vector<4xi8>, vector<2xf32>) {
  %mask = vector.create_mask %i, %i : vector<2x3xi1>
  %a = vector.transfer_read %m[%i, %i], %pad : memref<?x3xf32>, vector<2x3xf32>
  %b = vector.mask %mask { vector.transfer_read %m[%i, %i], %pad : memref<?x3xf32>, vector<2x3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  %t = vector.transpose %b, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %zero = vector.broadcast %pad : f32 to vector<2x2xf32>
  %c = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %t, %zero : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  %wide = vector.shape_cast %c : vector<2x2xf32> to vector<1x4xf32>
  vector.transfer_write %wide, %m[%i, %i] : vector<1x4xf32>, memref<?x3xf32>
  %row = vector.extract %c[0] : vector<2xf32> from vector<2x2xf32>
  %sums = vector.multi_reduction <add>, %a, %row [1] : vector<2x3xf32> to vector<2xf32>
  %bytes = arith.extsi %packed : vector<4xi4> to vector<4xi8>
  return %bytes, %sums : vector<4xi8>, vector<2xf32>
}
