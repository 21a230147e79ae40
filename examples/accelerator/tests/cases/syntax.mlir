// RUN: --split-input-file --verify-diagnostics

func.func @both_forms(%t: tensor<4x8xf32>) -> !acme.tile<4 x 8 x f32> {
  %short = acme.load %t via <pinned = true, bank = 1> : <4x8xf32>
  %long = acme.load %t via #acme.placement<bank = 0, pinned = false> : !acme.tile<4x8xf32>
  return %long : !acme.tile<4x8xf32>
}

// -----

// expected-error @below {{parameter 'rows' must be}}
func.func private @too_tall(!acme.tile<32x8xf32>)

// -----

// expected-error @below {{parameter 'element' must be floating-point, but got 'i32'}}
func.func private @integers(!acme.tile<4x8xi32>)

// -----

func.func @shared(%t: tensor<4x8xf32>) {
  // expected-error @below {{cannot pin bank 0}}
  %0 = acme.load %t via <bank = 0, pinned = true> : <4x8xf32>
  return
}

// -----

func.func @mismatch(%a: !acme.tile<4x8xf32>) {
  // expected-error @below {{needs MxK, KxN and MxN operands}}
  %0 = acme.mma %a, %a, %a : <4x8xf32>, <4x8xf32>, <4x8xf32>
  return
}
