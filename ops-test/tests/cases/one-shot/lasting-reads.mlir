// RUN: --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize --check-meaning --split-input-file

// Each iteration updates another slice of the original.
func.func @f(%t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %z = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%acc = %z) -> i32 {
    %s = tensor.extract_slice %t[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %f = linalg.fill ins(%z : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
    %u = tensor.insert_slice %f into %t[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    %x = tensor.extract %u[%c0] : tensor<4xi32>
    scf.yield %x : i32
  }
  return %r : i32
}

// -----

// The second write takes its values from what the first replaces.
func.func @swap(%t: tensor<4xi32>, %q: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %r:2 = scf.forall (%i) in (4) shared_outs(%a = %t, %b = %q) -> (tensor<4xi32>, tensor<4xi32>) {
    %x = tensor.extract_slice %a[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %y = tensor.extract_slice %b[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %b[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %y into %a[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %r#0, %r#1 : tensor<4xi32>, tensor<4xi32>
}

// -----

func.func @swap1(%t: tensor<4xi32>, %q: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%a = %t, %b = %q) -> (tensor<4xi32>, tensor<4xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %b[0] [4] [1] : tensor<4xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %b into %a[0] [4] [1] : tensor<4xi32> into tensor<4xi32>
    }
  }
  return %r#0, %r#1 : tensor<4xi32>, tensor<4xi32>
}

// -----

// The buffer is read after the tensor has been updated.
func.func @f(%t: tensor<4xi32>, %v: i32) -> (i32, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32, strided<[?], offset: ?>>
  %u = tensor.insert %v into %t[%c0] : tensor<4xi32>
  %x = memref.load %m[%c0] : memref<4xi32, strided<[?], offset: ?>>
  return %x, %u : i32, tensor<4xi32>
}
