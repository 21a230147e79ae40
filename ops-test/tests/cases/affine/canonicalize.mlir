// RUN: --canonicalize --mlir-print-local-scope

func.func @chains(%a: index, %b: index) -> (index, index, index, index) {
  %c3 = arith.constant 3 : index
  %scaled = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%a)[%c3]
  %sum = affine.apply affine_map<(d0, d1) -> (d0 + d1 + 1)>(%scaled, %a)
  %zero = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) mod s1)>()[%a, %b]
  %inner = affine.min affine_map<(d0) -> (d0, 16)>(%sum)
  %outer = affine.min affine_map<(d0, d1) -> (d0, d1, 16)>(%inner, %b)
  %single = affine.max affine_map<(d0, d1) -> (d0 + 1, d1 + 1)>(%b, %b)
  return %sum, %zero, %outer, %single : index, index, index, index
}

func.func @loops(%m: memref<8xf32>, %x: f32) -> f32 {
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 12)>()[%c8] {
    %k = affine.apply affine_map<(d0) -> (d0 mod 8 + d0 floordiv 8)>(%i)
    affine.if affine_set<()[s0] : (s0 - 8 == 0)>()[%c8] {
      affine.store %x, %m[%k] : memref<8xf32>
    }
  }
  %r = affine.for %i = 4 to 2 iter_args(%y = %x) -> f32 {
    %z = arith.negf %y : f32
    affine.yield %z : f32
  }
  return %r : f32
}

func.func @digits(%a: index, %b: index, %n: index) -> (index, index, index, index, index, index) {
  %c-7 = arith.constant -7 : index
  %constant:2 = affine.delinearize_index %c-7 into (3) : index, index
  %unit:3 = affine.delinearize_index %a into (4, 1, %n) : index, index, index
  %flat = affine.linearize_index disjoint [%a, %b] by (4, %n) : index
  %back:2 = affine.delinearize_index %flat into (%n) : index, index
  %whole = affine.linearize_index [%unit#0, %unit#2] by (%n) : index
  return %constant#0, %constant#1, %unit#1, %unit#2, %back#1, %whole : index, index, index, index, index, index
}

func.func @last_digit_cancels(%i: index, %j: index, %k: index) -> (index, index) {
  %l = affine.linearize_index disjoint [%i, %j, %k] by (2, 4, 8) : index
  %d:2 = affine.delinearize_index %l into (8, 8) : index, index
  return %d#0, %d#1 : index, index
}

func.func @last_digit_is_split(%i: index, %j: index) -> (index, index, index) {
  %l = affine.linearize_index disjoint [%i, %j] by (2, 32) : index
  %d:3 = affine.delinearize_index %l into (2, 4, 8) : index, index, index
  return %d#0, %d#1, %d#2 : index, index, index
}

func.func @digits_are_rejoined(%i: index, %j: index) -> (index) {
  %d:3 = affine.delinearize_index %i into (2, 4, 8) : index, index, index
  %l = affine.linearize_index [%j, %d#1, %d#2] by (3, 4, 8) : index
  return %l : index
}
