// RUN: --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @below {{'missing' does not reference a valid function}}
  call @missing() : () -> ()
  return
}

// -----

// expected-note @below {{declared here}}
func.func @f(%x: i32) {
  // expected-error @below {{has 0 operands, but @f needs 1}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{branch has 1 operands for successor #0, but target block has 0}}
  cf.br ^next(%x : i32)
^next:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{one case value and one group of operands}}
  "cf.switch"(%x)[^next, ^next] <{case_operand_segments = array<i32: -1>, case_values = dense<1> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}
