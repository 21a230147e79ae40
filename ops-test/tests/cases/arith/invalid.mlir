// RUN: --split-input-file --verify-diagnostics

func.func @f(%x: i16) {
  // expected-error @below {{the result must be wider}}
  %0 = arith.extsi %x : i16 to i8
  return
}

// -----

func.func @f(%x: vector<[2]xi8>) {
  // expected-error @below {{shape}}
  %0 = arith.extui %x : vector<[2]xi8> to vector<2xi16>
  return
}

// -----

func.func @f(%x: index) {
  // expected-error @below {{exactly one must have 'index' elements}}
  %0 = arith.index_cast %x : index to index
  return
}

// -----

func.func @f() {
  // expected-error @below {{must be signless}}
  %0 = arith.constant 1 : ui8
  return
}
