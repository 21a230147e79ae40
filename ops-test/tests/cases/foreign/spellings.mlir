// RUN: --split-input-file --verify-roundtrip

// Blanks do not make another type, except between words and in strings.
func.func @blanks(%a: !odd.pair<(i32,i8),"a b">) -> !odd.pair<(i32, i8), "a b"> {
  return %a : !odd.pair< (i32,i8),"a b">
}

// -----

// An alias is kept, and gives way if its name is needed.
#packed = #odd.layout<rows = 4, order = affine_map<(d0) -> (d0)>>
#map = #odd.space<global>
#unused = #odd.space<local>
#outer = #odd.wrap<#packed>
func.func private @aliases(tensor<4xf32, #packed>, memref<4xf32, affine_map<(d0) -> (2 * d0)>, #map>)
  attributes {odd.a = #outer, odd.b = #odd.space< global >}

// -----

"odd.literals"() {
  a = dense<[1, 2]> : !odd.grid<2xi32>,
  b = sparse<[[0]], [5]> : !odd.grid<2xi32>,
  c = dense_resource<blob> : !odd.grid<2xi32>
} : () -> ()
