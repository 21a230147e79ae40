// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @chain(%m: memref<6x8xf32>, %i: index, %j: index) -> f32 {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<6x8xf32> into memref<48xf32>
  %odd = memref.subview %flat[1] [24] [2] : memref<48xf32> to memref<24xf32, strided<[2], offset: 1>>
  %grid = memref.expand_shape %odd [[0, 1]] output_shape [4, 6] : memref<24xf32, strided<[2], offset: 1>> into memref<4x6xf32, strided<[12, 2], offset: 1>>
  %x = memref.load %grid[%i, %j] : memref<4x6xf32, strided<[12, 2], offset: 1>>
  return %x : f32
}

// Only the first load is known to stay in one row of the source.
func.func @rows(%m: memref<6x8xf32>, %i: index) -> (vector<4xf32>, vector<4xf32>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<6x8xf32> into memref<48xf32>
  %aligned = affine.apply affine_map<()[i] -> (4 * i)>()[%i]
  %a = vector.load %flat[%aligned] : memref<48xf32>, vector<4xf32>
  %b = vector.load %flat[%i] : memref<48xf32>, vector<4xf32>
  return %a, %b : vector<4xf32>, vector<4xf32>
}

// The rows of the vector are every other row of the source.
func.func @skipped_rows(%m: memref<6x8xf32>, %i: index) -> vector<2x4xf32> {
  %even = memref.subview %m[0, 0] [3, 8] [2, 1] : memref<6x8xf32> to memref<3x8xf32, strided<[16, 1]>>
  %v = vector.load %even[%i, %i] : memref<3x8xf32, strided<[16, 1]>>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.memref.fold_memref_alias_ops
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @two_dynamic_factors(%m: memref<?xf32, strided<[?]>>, %a: index, %b: index) -> memref<?x?xf32, strided<[?, ?]>> {
  %r = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xf32, strided<[?]>> into memref<?x?xf32, strided<[?, ?]>>
  return %r : memref<?x?xf32, strided<[?, ?]>>
}

// With one column, the elements are 8 apart.
func.func @inner_size_may_be_one(%m: memref<4x?xf32, strided<[8, 1]>>) -> memref<?xf32, strided<[?]>> {
  %r = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32, strided<[8, 1]>> into memref<?xf32, strided<[?]>>
  return %r : memref<?xf32, strided<[?]>>
}

func.func @view_of_allocation(%n: index, %i: index) -> memref<3xf32, strided<[?], offset: ?>> {
  %m = memref.alloc(%n) : memref<5x?xf32>
  %r = memref.subview %m[1, %i] [3, 1] [1, 1] : memref<5x?xf32> to memref<3xf32, strided<[?], offset: ?>>
  return %r : memref<3xf32, strided<[?], offset: ?>>
}

// No affine map can multiply the two counters.
func.func @stride_is_a_counter(%m: memref<99xf32>, %x: f32) {
  affine.for %i = 1 to 4 {
    affine.for %j = 1 to 4 {
      %a = memref.subview %m[0] [9] [%i] : memref<99xf32> to memref<9xf32, strided<[?]>>
      %b = memref.subview %a[0] [2] [%j] : memref<9xf32, strided<[?]>> to memref<2xf32, strided<[?]>>
      linalg.fill ins(%x : f32) outs(%b : memref<2xf32, strided<[?]>>)
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.memref.expand_strided_metadata
    } : !transform.any_op
    transform.yield
  }
}

// -----

// The second read may start past the end, where its subview may not.
func.func @addresses(%m: memref<9xf32>, %i: index, %x: f32) -> (vector<4xf32>, vector<4xf32>) {
  memref.store %x, %m[%i] : memref<9xf32>
  %a = vector.transfer_read %m[%i], %x {in_bounds = [true]} : memref<9xf32>, vector<4xf32>
  %b = vector.transfer_read %m[%i], %x : memref<9xf32>, vector<4xf32>
  return %a, %b : vector<4xf32>, vector<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.memref.extract_address_computations
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @reshape(%m: memref<?xf32>, %shape: memref<3xi32>) -> memref<?x?x5xf32> {
  %r = memref.reshape %m(%shape) : (memref<?xf32>, memref<3xi32>) -> memref<?x?x5xf32>
  return %r : memref<?x?x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.memref.expand_ops
    } : !transform.any_op
    transform.yield
  }
}
