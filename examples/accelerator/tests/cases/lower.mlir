// RUN: --acme-lower

// A tile becomes two values wherever it goes: into a function, round a loop and out again.
func.func @repeat(%a: !acme.tile<2x1xf32>, %t: tensor<1x4xf32>, %c: !acme.tile<2x4xf32>, %n: index) -> tensor<2x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %b = acme.load %t : <1x4xf32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %c) -> !acme.tile<2x4xf32> {
    %next = acme.mma %a, %b, %acc : <2x1xf32>, <1x4xf32>, <2x4xf32>
    scf.yield %next : !acme.tile<2x4xf32>
  }
  %0 = acme.store %sum : <2x4xf32>
  return %0 : tensor<2x4xf32>
}

func.func @any_size(%a: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = acme.matmul %a, %a into %a : tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
