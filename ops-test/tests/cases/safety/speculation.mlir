// RUN: --loop-invariant-code-motion

// Nothing here is proved safe, and the loop may not run.
func.func @stay(%n: index, %i: index, %t: tensor<?xf32>, %u: tensor<?xf32>, %m: memref<?xf32>, %x: f32, %k: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %n step %c1 {
    %quotient = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%i, %n]
    %least = affine.min affine_map<()[a, b] -> (a mod b, 4)>()[%i, %n]
    %digits:2 = affine.delinearize_index %i into (4, %n) : index, index
    %element = tensor.extract %t[%i] : tensor<?xf32>
    %updated = tensor.insert %x into %t[%i] : tensor<?xf32>
    %slice = tensor.extract_slice %t[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %written = tensor.insert_slice %u into %t[0] [%i] [1] : tensor<?xf32> into tensor<?xf32>
    %fixed = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
    %empty = tensor.empty(%i) : tensor<?xf32>
    %pairs = tensor.expand_shape %t [[0, 1]] output_shape [%i, 2] : tensor<?xf32> into tensor<?x2xf32>
    %vector = vector.transfer_read %t[%c0], %x {in_bounds = [true]} : tensor<?xf32>, vector<4xf32>
    %before = vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32>
    %view = memref.subview %m[0] [4] [1] : memref<?xf32> to memref<4xf32, strided<[1]>>
    %aligned = memref.assume_alignment %m, 64 : memref<?xf32>
    %power = math.ipowi %k, %k : i32
    %sum = linalg.add ins(%t, %u : tensor<?xf32>, tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  }
  return
}

func.func @proved(%n: index, %i: index, %t: tensor<16xf32>, %u: tensor<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %positive = arith.maxsi %i, %c1 : index
  scf.for %tile = %c0 to %c16 step %c4 {
    scf.for %j = %c0 to %n step %c1 {
      %quotient = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%i, %positive]
      %slice = tensor.extract_slice %t[%tile] [4] [1] : tensor<16xf32> to tensor<4xf32>
      %vague = tensor.cast %t : tensor<16xf32> to tensor<?xf32>
      %padded = vector.transfer_read %u[%tile], %x : tensor<?xf32>, vector<4xf32>
      %twice = linalg.add ins(%u, %u : tensor<?xf32>, tensor<?xf32>) outs(%u : tensor<?xf32>) -> tensor<?xf32>
      %too_long = tensor.extract_slice %t[%tile] [5] [1] : tensor<16xf32> to tensor<5xf32>
    }
  }
  return
}

// The loop runs, so only what the assertion guards stays.
func.func @reached(%i: index, %k: index, %t: tensor<?xf32>, %is_valid: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %j = %c0 to %c4 step %c1 {
    %first = tensor.extract %t[%i] : tensor<?xf32>
    cf.assert %is_valid, "in bounds"
    %guarded = tensor.extract %t[%k] : tensor<?xf32>
  }
  return
}
