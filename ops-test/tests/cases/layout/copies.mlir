// RUN: --split-input-file --transform-interpreter --erase-schedule --canonicalize --cse --mlir-print-local-scope --check-meaning

// A full tile of a maximum is filled with the least number.
!op = !transform.any_op
func.func @f(%a: memref<2x6xi32> {llvm.noalias}, %out: memref<2xi32> {llvm.noalias}) {
  linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<2x6xi32>) outs(%out : memref<2xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %v = arith.maxsi %acc, %x : i32
    linalg.yield %v : i32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [0, 4] : (!op) -> (!op, !op)
    %new = transform.structured.promote %tiled#0 {use_full_tiles_by_default, alignment = 16} : (!op) -> !op
    transform.yield
  }
}

// -----

// Nothing is neutral here, so the op keeps to the part that is copied.
!op = !transform.any_op
func.func @f(%a: memref<2x6xi32> {llvm.noalias}, %out: memref<2xi32> {llvm.noalias}) {
  linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<2x6xi32>) outs(%out : memref<2xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %d = arith.addi %acc, %acc : i32
    %v = arith.addi %d, %x : i32
    linalg.yield %v : i32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [0, 4] : (!op) -> (!op, !op)
    %new = transform.structured.promote %tiled#0 {operands_to_promote = [0], use_full_tiles_by_default, use_alloca, memory_space = 1} : (!op) -> !op
    transform.yield
  }
}

// -----

// Three ops get a destination.
!op = !transform.any_op
func.func @f(%x: index, %n: index, %a: tensor<2xindex>) -> (tensor<1x2xindex>, tensor<?xindex>, tensor<3xindex>) {
  %pair = tensor.from_elements %x, %n : tensor<1x2xindex>
  %all = tensor.generate %n {
  ^bb0(%i: index):
    %sum = arith.addi %i, %x : index
    tensor.yield %sum : index
  } : tensor<?xindex>
  %padded = tensor.pad %a low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<3xindex>
  return %pair, %all, %padded : tensor<1x2xindex>, tensor<?xindex>, tensor<3xindex>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.from_elements", "tensor.generate", "tensor.pad"]} in %root : (!op) -> !op
    %new = transform.structured.rewrite_in_destination_passing_style %op : (!op) -> !op
    transform.yield
  }
}

// -----

// An insertion that drops a dimension.
!op = !transform.any_op
func.func @f(%row: tensor<4xf32>, %all: tensor<3x4xf32>, %i: index) -> tensor<3x4xf32> {
  %r = tensor.insert_slice %row into %all[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    %new = transform.structured.insert_slice_to_copy %op : (!op) -> !op
    transform.yield
  }
}

// -----

// A copy between buffers.
!op = !transform.any_op
func.func @f(%a: memref<4xf32>, %out: memref<4xf32>) {
  linalg.copy ins(%a : memref<4xf32>) outs(%out : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    %new = transform.structured.linalg_copy_to_memref %op : (!op) -> !op
    transform.yield
  }
}
