// RUN: --scf-forall-to-for --convert-linalg-to-loops --convert-scf-to-cf

func.func @clear_rows(%m: memref<2x4xf32>, %zero: f32) {
  scf.forall (%i) in (2) {
    %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<2x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    linalg.fill ins(%zero : f32) outs(%row : memref<4xf32, strided<[1], offset: ?>>)
  }
  return
}
