// RUN: --buffer-results-to-out-params --verify-diagnostics --split-input-file

memref.global "private" @g : memref<1xi32> = dense<1>
func.func private @get() -> memref<1xi32> {
  %g = memref.get_global @g : memref<1xi32>
  return %g : memref<1xi32>
}
func.func @global(%v: i32) -> i32 {
  // expected-error @below {{a copy would miss a later write}}
  %r = call @get() : () -> memref<1xi32>
  %g = memref.get_global @g : memref<1xi32>
  // expected-note @below {{the write}}
  affine.store %v, %g[0] : memref<1xi32>
  %x = affine.load %r[0] : memref<1xi32>
  return %x : i32
}

// -----

func.func private @id(%m: memref<1xi32>) -> memref<1xi32> { return %m : memref<1xi32> }
func.func private @set(%m: memref<1xi32>, %v: i32) {
  affine.store %v, %m[0] : memref<1xi32>
  return
}
func.func @by_call(%m: memref<1xi32>, %v: i32) {
  // expected-error @below {{a copy would miss a later write}}
  %r = call @id(%m) : (memref<1xi32>) -> memref<1xi32>
  // expected-note @below {{the write}}
  call @set(%r, %v) : (memref<1xi32>, i32) -> ()
  return
}

// -----

func.func private @two() -> (memref<1xi32>, memref<1xi32>) {
  %m = memref.alloc() : memref<1xi32>
  return %m, %m : memref<1xi32>, memref<1xi32>
}
func.func @twins(%v: i32) -> i32 {
  // expected-error @below {{a copy would miss a later write}}
  %a, %b = call @two() : () -> (memref<1xi32>, memref<1xi32>)
  // expected-note @below {{the write}}
  affine.store %v, %a[0] : memref<1xi32>
  %x = affine.load %b[0] : memref<1xi32>
  return %x : i32
}
