// RUN: --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize --check-meaning --split-input-file

// The write stands last in the text, but runs before the read, so it gets a copy.
func.func @text_order(%t: tensor<2xi32>, %x: i32) -> (i32, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  cf.br ^write
^read:
  %old = tensor.extract %t[%c0] : tensor<2xi32>
  return %old, %new : i32, tensor<2xi32>
^write:
  %new = tensor.insert %x into %t[%c0] : tensor<2xi32>
  cf.br ^read
}

// -----

// Each round of the outer cycle has a new %v, but the inner cycle reads one %v twice. Only its write is copied.
func.func @nested(%t: tensor<2xi32>, %x: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %no = arith.constant false
  cf.br ^outer(%t, %yes : tensor<2xi32>, i1)
^outer(%carried: tensor<2xi32>, %outer_again: i1):
  %v = tensor.insert %x into %carried[%c0] : tensor<2xi32>
  cf.br ^inner(%yes : i1)
^inner(%inner_again: i1):
  %read = tensor.extract %v[%c0] : tensor<2xi32>
  %sum = arith.addi %read, %x : i32
  cf.br ^latch
^latch:
  %w = tensor.insert %sum into %v[%c0] : tensor<2xi32>
  cf.cond_br %inner_again, ^inner(%no : i1), ^next
^next:
  cf.cond_br %outer_again, ^outer(%w, %no : tensor<2xi32>, i1), ^exit
^exit:
  return %w : tensor<2xi32>
}

// -----

// A cycle with two entries.
func.func @irregular(%t: tensor<2xi32>, %x: i32, %side: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %no = arith.constant false
  cf.cond_br %side, ^read(%yes, %x : i1, i32), ^write(%yes : i1)
^read(%again: i1, %seen: i32):
  %old = tensor.extract %t[%c0] : tensor<2xi32>
  %sum = arith.addi %old, %seen : i32
  cf.cond_br %again, ^write(%no : i1), ^exit
^write(%passed: i1):
  %new = tensor.insert %x into %t[%c0] : tensor<2xi32>
  %back = tensor.extract %new[%c0] : tensor<2xi32>
  cf.br ^read(%passed, %back : i1, i32)
^exit:
  return %sum : i32
}

// -----

// The buffer is done with before the second write, but not before the third.
func.func @exposed(%t: tensor<2xi32>, %x: i32) -> (i32, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %first = bufferization.to_buffer %t read_only : tensor<2xi32> to memref<2xi32, strided<[?], offset: ?>>
  %a = memref.load %first[%c0] : memref<2xi32, strided<[?], offset: ?>>
  %u = tensor.insert %x into %t[%c0] : tensor<2xi32>
  %second = bufferization.to_buffer %u read_only : tensor<2xi32> to memref<2xi32, strided<[?], offset: ?>>
  cf.br ^write
^read:
  %b = memref.load %second[%c0] : memref<2xi32, strided<[?], offset: ?>>
  return %b, %v : i32, tensor<2xi32>
^write:
  %v = tensor.insert %a into %u[%c0] : tensor<2xi32>
  cf.br ^read
}
