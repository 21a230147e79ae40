// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @sizes(%t: tensor<?xf32>) attributes {target} {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c18 = arith.constant 18 : index
  scf.for %i = %c0 to %c16 step %c4 {
    %whole = affine.min affine_map<(d0) -> (4, 16 - d0)>(%i)
    "work.use"(%whole) : (index) -> ()
  }
  scf.forall (%i) = (0) to (18) step (4) {
    %ragged = affine.min affine_map<(d0) -> (4, 18 - d0)>(%i)
    %positive = affine.max affine_map<(d0) -> (0, 18 - d0)>(%i)
    "work.use"(%ragged, %positive) : (index, index) -> ()
  }
  %r:2 = scf.for %i = %c0 to %c18 step %c4 iter_args(%same = %t, %any = %t) -> (tensor<?xf32>, tensor<?xf32>) {
    %kept = tensor.dim %same, %c0 : tensor<?xf32>
    %varies = tensor.dim %any, %c0 : tensor<?xf32>
    %x, %other = "work.use"(%kept, %varies) : (index, index) -> (f32, tensor<?xf32>)
    %next = tensor.insert %x into %same[%i] : tensor<?xf32>
    scf.yield %next, %other : tensor<?xf32>, tensor<?xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.scf.for_loop_canonicalization
    } : !transform.any_op
    transform.yield
  }
}
