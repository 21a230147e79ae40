// RUN: --run=main --vscale=3
// Ops that the usual lowering leaves alone, or that need another processor.
func.func @main() -> (i100, f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index

  %steps = vector.step : vector<[2]xindex>
  %vscale = vector.vscale
  %pair = vector.broadcast %vscale : index to vector<2xindex>
  %patched = vector.scalable.insert %pair, %steps[4] : vector<2xindex> into vector<[2]xindex>
  %middle = vector.scalable.extract %patched[3] : vector<3xindex> from vector<[2]xindex>
  vector.print %patched : vector<[2]xindex>
  vector.print %middle : vector<3xindex>
  %some = vector.create_mask %c4 : vector<[2]xi1>
  %all = vector.constant_mask [2] : vector<[2]xi1>
  %rest = arith.xori %some, %all : vector<[2]xi1>
  vector.print %rest : vector<[2]xi1>

  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %start = arith.constant dense<[10, 20]> : vector<2xi32>
  %inclusive:2 = vector.scan <mul>, %v, %start {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  %exclusive:2 = vector.scan <add>, %v, %start {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %inclusive#0 : vector<2x3xi32>
  vector.print %exclusive#0 : vector<2x3xi32>
  vector.print %exclusive#1 : vector<2xi32>

  // The factors are sign-extended first.
  %bytes = arith.constant dense<[-100, 3]> : vector<2xi8>
  %seven = arith.constant 7 : i32
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
                          iterator_types = ["reduction"]} %bytes, %bytes, %seven : vector<2xi8>, vector<2xi8> into i32
  vector.print %dot : i32

  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %others = arith.constant dense<[[0], [1]]> : tensor<2x1xindex>
  %gathered = tensor.gather %t[%columns] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %scattered = tensor.scatter %gathered into %t[%others] scatter_dims([1]) unique
      : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>

  // Every other element goes to the faster memory.
  %slow = bufferization.to_buffer %scattered : tensor<2x3xi32> to memref<2x3xi32>
  %fast = memref.alloca() : memref<3xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  memref.dma_start %slow[%c0, %c0], %fast[%c0], %c3, %tag[%c0], %c2, %c1 : memref<2x3xi32>, memref<3xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c3 : memref<1xi32>
  %copied = vector.load %fast[%c0] : memref<3xi32, 1>, vector<3xi32>
  vector.print %copied : vector<3xi32>
  %as_vector = vector.type_cast %slow : memref<2x3xi32> to memref<vector<2x3xi32>>
  %whole = memref.load %as_vector[] : memref<vector<2x3xi32>>
  %hidden = builtin.unrealized_conversion_cast %whole : vector<2x3xi32> to !unheard_of.tile
  %back = builtin.unrealized_conversion_cast %hidden : !unheard_of.tile to vector<2x3xi32>
  vector.print %back : vector<2x3xi32>

  %logits = arith.constant dense<[[0.0, 1.0986123], [5.0, 5.0]]> : tensor<2x2xf32>
  %softmax = linalg.softmax dimension(1) ins(%logits : tensor<2x2xf32>) outs(%logits : tensor<2x2xf32>) -> tensor<2x2xf32>
  %zero = arith.constant 0.0 : f32
  %shares = vector.transfer_read %softmax[%c0, %c0], %zero : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %shares : vector<2x2xf32>

  %edges = arith.constant dense<[0.0, 1.0e-6, 1.0e-4, 0x7C00]> : vector<4xf16>
  %are_normal = math.isnormal %edges : vector<4xf16>
  vector.print %are_normal : vector<4xi1>

  %tiny = arith.constant 1.5 : f4E2M1FN
  %scale = arith.constant 8.0 : f8E8M0FNU
  %scaled = arith.scaling_extf %tiny, %scale : f4E2M1FN, f8E8M0FNU to f64
  %three = arith.constant 3 : i100
  %sixty = arith.constant 60 : i100
  %power = math.ipowi %three, %sixty : i100
  return %power, %scaled : i100, f64
}
