// RUN: --split-input-file --verify-diagnostics

func.func @f(%n: index, %c: i1, %t: tensor<1xf32>) {
  // expected-error @below {{has type 'i1' at position 0 of its yielded values, but 'index'}}
  %r = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %t: tensor<1xf32>) {
  // expected-error @below {{must have an else block}}
  %r = scf.if %c -> index {
    scf.yield %n : index
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %t: tensor<1xf32>) {
  // expected-error @below {{expected 2 values, one per induction variable}}
  scf.forall (%i, %j) in (4) {
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %t: tensor<1xf32>) {
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<1xf32> {
    scf.forall.in_parallel {
      // expected-error @below {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %out into %t[0] [1] [1] : tensor<1xf32> into tensor<1xf32>
    }
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %t: tensor<1xf32>) {
  // expected-error @below {{has 1 results but 0 reductions}}
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %t: tensor<1xf32>) {
  // expected-error @below {{has 1 forwarded values but 0}}
  scf.while : () -> () {
    scf.condition(%c) %n : index
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %t: tensor<1xf32>) {
  // expected-error @below {{has duplicate case value: 3}}
  scf.index_switch %n case 3 {} case 3 {} default {}
  return
}

// -----

func.func @foreign_terminator(%i: index) {
  // expected-error @below {{needs region #0 to end with 'scf.yield'}}
  "scf.index_switch"(%i) <{cases = array<i64>}> ({
    // expected-note @below {{it ends here}}
    func.return
  }) : (index) -> ()
  return
}
