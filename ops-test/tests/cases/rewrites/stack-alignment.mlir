// RUN: --transform-interpreter --erase-schedule --check-meaning

// Only the second buffer's alignment is relied on.
func.func @two_buffers(%x: f32) -> (f32, f32) {
  %plain = memref.alloc() {alignment = 64} : memref<f32>
  %assumed = memref.alloc() {alignment = 64} : memref<f32>
  %view = memref.assume_alignment %assumed, 64 : memref<f32>
  memref.store %x, %plain[] : memref<f32>
  memref.store %x, %view[] : memref<f32>
  %a = memref.load %plain[] : memref<f32>
  %b = memref.load %view[] : memref<f32>
  memref.dealloc %plain : memref<f32>
  memref.dealloc %assumed : memref<f32>
  return %a, %b : f32, f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.memref.alloc_to_alloca
    } : !transform.any_op
    transform.yield
  }
}
