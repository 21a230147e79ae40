// RUN: --convert-linalg-to-parallel-loops

func.func @product(%a: memref<?x4xf32>, %b: memref<4x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x4xf32>, memref<4x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

// Each row needs the one before it, whatever the op calls its loops.
func.func @shift_rows(%m: memref<5x4xf32>) {
  %upper = memref.subview %m[0, 0] [4, 4] [1, 1] : memref<5x4xf32> to memref<4x4xf32, strided<[4, 1]>>
  %lower = memref.subview %m[1, 0] [4, 4] [1, 1] : memref<5x4xf32> to memref<4x4xf32, strided<[4, 1], offset: 4>>
  linalg.copy ins(%upper : memref<4x4xf32, strided<[4, 1]>>) outs(%lower : memref<4x4xf32, strided<[4, 1], offset: 4>>)
  return
}

func.func @no_loops(%x: f32, %m: memref<f32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<f32>)
  return
}

func.func @tensors_stay(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
