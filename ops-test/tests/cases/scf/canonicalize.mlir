// RUN: --canonicalize

func.func @for_never_and_once(%a: index) -> (index, index) {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %never = scf.for %i = %c5 to %c2 step %c2 iter_args(%x = %a) -> index {
    %y = "work.use"(%x) : (index) -> index
    scf.yield %y : index
  }
  %end = arith.addi %a, %c2 overflow<nsw> : index
  %once = scf.for %i = %a to %end step %c5 iter_args(%x = %c5) -> index {
    %y = "work.use"(%x, %i) : (index, index) -> index
    scf.yield %y : index
  }
  return %never, %once : index, index
}

func.func @for_carried(%n: index, %a: f32) -> (f32, f32, f32) {
  %r:4 = scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %a, %r = %a, %s = %a) -> (f32, f32, f32, f32) {
    scf.yield %p, %q, %r, %s : f32, f32, f32, f32
  }
  %c1 = arith.constant 1 : index
  %s:4 = scf.for %i = %c1 to %n step %c1 iter_args(%fixed = %r#0, %twin = %a, %same = %a, %dead = %a) -> (f32, f32, f32, f32) {
    %y:2 = "work.use"(%fixed, %twin, %same) : (f32, f32, f32) -> (f32, f32)
    scf.yield %fixed, %y#0, %y#0, %y#1 : f32, f32, f32, f32
  }
  return %s#0, %s#1, %s#2 : f32, f32, f32
}

func.func @for_cast(%t: tensor<4xf32>, %n: index, %x: f32) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %vague = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%whole = %vague) -> tensor<?xf32> {
    %next = linalg.fill ins(%x : f32) outs(%whole : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %precise = tensor.cast %r : tensor<?xf32> to tensor<4xf32>
  return %precise : tensor<4xf32>
}

func.func @forall(%t: tensor<8xf32>, %part: tensor<1xf32>) -> (tensor<?xf32>, tensor<8xf32>) {
  %c8 = arith.constant 8 : index
  %vague = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r:2 = scf.forall (%i, %j) in (1, %c8) shared_outs(%written = %vague, %untouched = %t) -> (tensor<?xf32>, tensor<8xf32>) {
    %k = arith.addi %i, %j : index
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %written[%k] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return %r#0, %r#1 : tensor<?xf32>, tensor<8xf32>
}

func.func @parallel(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c1) step (%c1, %c1) {
    scf.parallel (%k) = (%c1) to (%n) step (%c1) {
      "work.use"(%i, %j, %k) : (index, index, index) -> ()
    }
  }
  return
}

func.func @if_results(%c: i1, %a: f32, %b: f32) -> (f32, f32, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %r:4 = scf.if %c -> (f32, f32, i1, f32) {
    %x = "work.use"(%c) : (i1) -> f32
    scf.yield %a, %a, %false, %x : f32, f32, i1, f32
  } else {
    scf.yield %b, %a, %true, %b : f32, f32, i1, f32
  }
  return %r#0, %r#1, %r#2 : f32, f32, i1
}

func.func @if_neighbours(%c: i1, %d: i1, %a: f32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %c -> f32 {
    %x = "work.first"() : () -> f32
    scf.yield %x : f32
  } else {
    scf.yield %a : f32
  }
  scf.if %not {
    "work.second"(%r) : (f32) -> ()
  }
  scf.if %d {
    scf.if %c {
      "work.third"() : () -> ()
    }
  }
  return
}

func.func @while(%a: i32, %b: i32) -> (i32, i32) {
  %r:3 = scf.while (%fixed = %a, %x = %b) : (i32, i32) -> (i32, i32, i1) {
    %c = "work.test"(%fixed, %x) : (i32, i32) -> i1
    scf.condition(%c) %fixed, %x, %c : i32, i32, i1
  } do {
  ^bb0(%fixed: i32, %x: i32, %c: i1):
    %y = "work.next"(%x, %c) : (i32, i1) -> i32
    scf.yield %fixed, %y : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @regions(%c: i1, %a: f32) -> f32 {
  %c7 = arith.constant 7 : index
  %chosen = scf.index_switch %c7 -> f32
  case 7 {
    %x = arith.negf %a : f32
    scf.yield %x : f32
  }
  default {
    scf.yield %a : f32
  }
  scf.execute_region no_inline {
    "work.kept"() : () -> ()
    scf.yield
  }
  %r = scf.execute_region -> f32 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    "work.use"() : () -> ()
    scf.yield %chosen : f32
  ^no:
    scf.yield %a : f32
  }
  return %r : f32
}
