// RUN: --loop-invariant-code-motion
func.func @nest(%m: memref<?xindex>, %n: index, %d: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %square = arith.muli %n, %n : index
      %row = arith.addi %square, %i : index
      %may_trap = arith.divui %n, %d : index
      %may_change = memref.load %m[%square] : memref<?xindex>
      %sum = arith.addi %may_trap, %may_change : index
      memref.store %sum, %m[%row] : memref<?xindex>
    }
  }
  return
}
