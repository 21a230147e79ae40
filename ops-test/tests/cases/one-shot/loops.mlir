// RUN: --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --cse --canonicalize --check-meaning --split-input-file

func.func @tiles(%t: tensor<8xi32>) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %r = scf.for %i = %c0 to %c8 step %c4 iter_args(%all = %t) -> tensor<8xi32> {
    %tile = tensor.extract_slice %all[%i] [4] [1] : tensor<8xi32> to tensor<4xi32>
    %sum = linalg.add ins(%tile, %tile : tensor<4xi32>, tensor<4xi32>) outs(%tile : tensor<4xi32>) -> tensor<4xi32>
    %next = tensor.insert_slice %sum into %all[%i] [4] [1] : tensor<4xi32> into tensor<8xi32>
    scf.yield %next : tensor<8xi32>
  }
  return %r : tensor<8xi32>
}

// -----

// The next iteration reads %t again.
func.func @captured(%t: tensor<2xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> i32 {
    %old = tensor.extract %t[%c0] : tensor<2xi32>
    %changed = tensor.insert %sum into %t[%c0] : tensor<2xi32>
    %new = tensor.extract %changed[%c1] : tensor<2xi32>
    %both = arith.addi %old, %new : i32
    scf.yield %both : i32
  }
  return %r : i32
}

// -----

// The constant must not become the buffer that the next iteration writes.
func.func @yields_a_constant(%t: tensor<2xi32>, %x: i32) -> (tensor<2xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %constant = arith.constant dense<[5, 7]> : tensor<2xi32>
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %t, %sum = %x) -> (tensor<2xi32>, i32) {
    %old = tensor.extract %a[%c0] : tensor<2xi32>
    %changed = tensor.insert %sum into %a[%c0] : tensor<2xi32>
    %new = tensor.extract %changed[%c1] : tensor<2xi32>
    %both = arith.addi %old, %new : i32
    scf.yield %constant, %both : tensor<2xi32>, i32
  }
  return %r#0, %r#1 : tensor<2xi32>, i32
}

// -----

// Each thread needs scratch space of its own.
func.func @scratch(%t: tensor<4xi32>, %scratch: tensor<1xi32>) -> tensor<4xi32> {
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xi32> {
    %x = arith.index_cast %i : index to i32
    %filled = linalg.fill ins(%x : i32) outs(%scratch : tensor<1xi32>) -> tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %filled into %out[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %r : tensor<4xi32>
}

// -----

// Each thread sees the output as it was before the loop.
func.func @reverses(%t: tensor<4xi32>) -> tensor<4xi32> {
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xi32> {
    %opposite = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %part = tensor.extract_slice %out[%opposite] [1] [1] : tensor<4xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %r : tensor<4xi32>
}

// -----

// A thread that reads its own part as a vector works in place.
func.func @reads_own_vector(%t: tensor<8xi32>) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %r = scf.forall (%i) = (0) to (8) step (2) shared_outs(%out = %t) -> tensor<8xi32> {
    %own = tensor.extract_slice %out[%i] [2] [1] : tensor<8xi32> to tensor<2xi32>
    %old = vector.transfer_read %out[%i], %zero {in_bounds = [true]} : tensor<8xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    %part = vector.transfer_write %new, %own[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [2] [1] : tensor<2xi32> into tensor<8xi32>
    }
  }
  return %r : tensor<8xi32>
}

// -----

// One that reads another's does not.
func.func @reads_first_vector(%t: tensor<8xi32>) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %r = scf.forall (%i) = (0) to (8) step (2) shared_outs(%out = %t) -> tensor<8xi32> {
    %own = tensor.extract_slice %out[%i] [2] [1] : tensor<8xi32> to tensor<2xi32>
    %old = vector.transfer_read %out[%c0], %zero {in_bounds = [true]} : tensor<8xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    %part = vector.transfer_write %new, %own[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [2] [1] : tensor<2xi32> into tensor<8xi32>
    }
  }
  return %r : tensor<8xi32>
}
