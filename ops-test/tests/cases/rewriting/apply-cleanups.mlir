// RUN: --transform-interpreter --erase-schedule
func.func @f(%m: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %dead = arith.subi %n, %c1 : index
  %also_dead = arith.muli %dead, %dead : index
  scf.for %i = %c0 to %n step %c1 {
    %same = arith.addi %n, %c0 : index
    %first = arith.xori %same, %c1 : index
    %second = arith.xori %n, %c1 : index
    memref.store %first, %m[%second] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.structured.match ops{["scf.for"]} in %f : (!transform.any_op) -> !transform.any_op
    %twins = transform.structured.match ops{["arith.xori"]} in %f : (!transform.any_op) -> !transform.any_op
    %first, %second = transform.split_handle %twins : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %f : !transform.any_op
    transform.apply_patterns to %loop {} {apply_cse} : !transform.any_op
    transform.apply_licm to %loop : !transform.any_op
    transform.annotate %second "followed" : !transform.any_op
    transform.yield
  }
}
