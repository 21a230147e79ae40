// RUN:

func.func @loops(%a: i16, %n: index, %t: tensor<4xf32>) {
  %r = scf.for unsigned %i = %a to %a step %a iter_args(%x = %n) -> index : i16 {
    scf.yield %x : index
  } {note}
  scf.forall (%i, %j) = (1, %n) to (%n, 8) step (2, %n) {
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  %s = scf.forall (%i) in (%n) shared_outs(%out = %t) -> tensor<4xf32> {
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
  }
  return
}

func.func @branches(%c: i1, %n: index) -> index {
  scf.index_switch %n {note}
  case -1 {
    scf.yield
  }
  default {
  }
  %r = scf.while (%x = %n) : (index) -> index {
    scf.condition(%c) %x : index
  } do {
  ^bb0(%x: index):
    %y = scf.execute_region -> index no_inline {
      scf.yield %x : index
    }
    scf.yield %y : index
  } attributes {note}
  return %r : index
}

func.func @reduce_with_only_attributes(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    "scf.reduce"() {my.seen} : () -> ()
  }
  return
}
