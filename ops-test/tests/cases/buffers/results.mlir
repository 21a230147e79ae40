// RUN: --drop-equivalent-buffer-results --buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs add-result-attr" --split-input-file --verify-diagnostics

func.func private @three(%m: memref<2xi32>, %n: index, %x: i32) -> (memref<2xi32>, memref<2xi32>, i32, memref<?xi32>) {
  %fixed = memref.alloc() : memref<2xi32>
  %sized = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%x : i32) outs(%fixed : memref<2xi32>)
  linalg.fill ins(%x : i32) outs(%sized : memref<?xi32>)
  return %m, %fixed, %x, %sized : memref<2xi32>, memref<2xi32>, i32, memref<?xi32>
}
func.func @main(%m: memref<2xi32>, %n: index, %x: i32) -> (memref<2xi32>, memref<2xi32>, i32, memref<?xi32>) {
  %r:4 = call @three(%m, %n, %x) : (memref<2xi32>, index, i32) -> (memref<2xi32>, memref<2xi32>, i32, memref<?xi32>)
  return %r#0, %r#1, %r#2, %r#3 : memref<2xi32>, memref<2xi32>, i32, memref<?xi32>
}

// -----

func.func private @either(%c: i1, %a: memref<i32>, %b: memref<i32>) -> memref<i32> {
  %r = arith.select %c, %a, %b : memref<i32>
  return %r : memref<i32>
}
func.func @writes_through_the_result(%c: i1, %a: memref<i32>, %b: memref<i32>, %x: i32) {
  // expected-error @below {{a copy would miss a later write}}
  %r = call @either(%c, %a, %b) : (i1, memref<i32>, memref<i32>) -> memref<i32>
  // expected-note @below {{the write}}
  memref.store %x, %r[] : memref<i32>
  return
}
