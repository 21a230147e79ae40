// RUN: --cse --loop-invariant-code-motion

func.func @shape_changes(%m: memref<?xf32>, %shape: memref<1xindex>, %n: index) -> (memref<?xf32>, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %a = memref.reshape %m(%shape) : (memref<?xf32>, memref<1xindex>) -> memref<?xf32>
  memref.store %n, %shape[%c0] : memref<1xindex>
  %b = memref.reshape %m(%shape) : (memref<?xf32>, memref<1xindex>) -> memref<?xf32>
  return %a, %b : memref<?xf32>, memref<?xf32>
}

func.func @padding_changes(%t: tensor<1xf32>, %m: memref<f32>) {
  affine.for %i = 0 to 4 {
    %padded = tensor.pad %t low[1] high[0] {
    ^bb0(%at: index):
      %loaded = memref.load %m[] : memref<f32>
      tensor.yield %loaded : f32
    } : tensor<1xf32> to tensor<2xf32>
    "my.use"(%padded, %m) : (tensor<2xf32>, memref<f32>) -> ()
  }
  return
}

#each = affine_map<(i) -> (i)>
func.func @two_counters(%outer: memref<4xindex>, %inner: memref<4xindex>) {
  linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%outer : memref<4xindex>) {
  ^bb0(%a: index):
    %i = linalg.index 0 : index
    linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%inner : memref<4xindex>) {
    ^bb0(%b: index):
      %j = linalg.index 0 : index
      linalg.yield %j : index
    }
    linalg.yield %i : index
  }
  return
}
