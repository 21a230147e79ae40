// RUN: --canonicalize --check-meaning
func.func @sum_of_the_digits_by_their_weights(%i: index) -> index {
  %d:3 = affine.delinearize_index %i into (2, 3, 4) : index, index, index
  %joined = affine.apply affine_map<()[a, b, c] -> (c + a * 12 + b * 4)>()[%d#0, %d#1, %d#2]
  return %joined : index
}

func.func @sum_by_other_weights_stays(%i: index) -> index {
  %d:2 = affine.delinearize_index %i into (3, 4) : index, index
  %joined = affine.apply affine_map<()[a, b] -> (a * 5 + b)>()[%d#0, %d#1]
  return %joined : index
}

func.func @digits_of_extent_one(%i: index, %j: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %d:3 = affine.delinearize_index %i into (3, 1, %c4) : index, index, index
  %joined = affine.linearize_index [%c0, %i, %j] by (2, 3, %c4) : index
  return %d#0, %d#1, %d#2, %joined : index, index, index, index
}
