// RUN: --transform-interpreter --erase-schedule
func.func @every_op(%n: index, %c: i1, %m: memref<?xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %picked = scf.index_switch %n -> index
  case 4294967298 { scf.yield %c1 : index }
  default { scf.yield %n : index }
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%picked) -> index {
    scf.reduce(%i : index) {
    ^bb0(%left: index, %right: index):
      %both = arith.addi %left, %right : index
      scf.reduce.return %both : index
    }
  }
  scf.forall (%t) in (%n) {
    scf.if %c {
      memref.store %t, %m[%t] : memref<?xindex>
    }
  }
  %last = scf.while (%k = %sum) : (index) -> index {
    %below = arith.cmpi slt, %k, %n : index
    scf.condition(%below) %k : index
  } do {
  ^bb0(%k: index):
    %next = scf.execute_region -> index {
      %chosen = scf.if %c -> index { scf.yield %k : index } else { scf.yield %n : index }
      scf.yield %chosen : index
    }
    scf.yield %next : index
  }
  return %last : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %store = transform.structured.match ops{["memref.store"]} in %f : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.scf.scf_to_control_flow
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_type_converter
    } {legal_dialects = ["arith", "cf", "func", "memref"], preserve_handles} : !transform.any_op
    transform.annotate %store "followed" : !transform.any_op
    transform.yield
  }
}
