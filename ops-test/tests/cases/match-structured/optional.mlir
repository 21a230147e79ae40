// RUN: --transform-interpreter --verify-diagnostics --erase-schedule

module attributes {transform.with_named_sequence} {
  func.func @copy(%from: tensor<4xf16>) -> tensor<4xf16> {
    // expected-remark @below {{producer of the init}}
    %to = tensor.empty() : tensor<4xf16>
    %0 = linalg.copy ins(%from : tensor<4xf16>) outs(%to : tensor<4xf16>) -> tensor<4xf16>
    // expected-remark @below {{only user}}
    return %0 : tensor<4xf16>
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %copy = transform.structured.match interface{TilingInterface} in %root : (!transform.any_op) -> !transform.any_op
    %found:4 = transform.match.structured failures(suppress) %copy : (!transform.any_op)
        -> (!transform.any_op, !transform.any_op, !transform.param<i64>, !transform.param<i64>) {
    ^bb0(%op: !transform.any_op):
      transform.match.structured.body %op {passthrough} : !transform.any_op
      transform.match.structured.body %op {elementwise} : !transform.any_op
      %producer = transform.match.structured.init %op[0] : (!transform.any_op) -> !transform.any_op
      %user = transform.match.structured.result %op[-1] single : (!transform.any_op) -> !transform.any_op
      %input = transform.match.structured.input %op[0] : (!transform.any_op) -> !transform.any_value
      %bits = transform.match.structured.elemental_bitwidth %input : (!transform.any_value) -> !transform.param<i64>
      // The match stops here, and keeps what it has.
      transform.match.structured.dim %op[0] {reduction} : !transform.any_op
      %inputs = transform.match.structured.num_inputs %op : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %producer, %user, %bits, %inputs
        : !transform.any_op, !transform.any_op, !transform.param<i64>, !transform.param<i64>
    }
    transform.debug.emit_remark_at %found#0, "producer of the init" : !transform.any_op
    transform.debug.emit_remark_at %found#1, "only user" : !transform.any_op
    // expected-remark @below {{bits 16 : i64}}
    transform.debug.emit_param_as_remark %found#2, "bits" : !transform.param<i64>
    %reached = transform.num_associations %found#3 : (!transform.param<i64>) -> !transform.param<i64>
    // expected-remark @below {{reached 0 : i64}}
    transform.debug.emit_param_as_remark %reached, "reached" : !transform.param<i64>
    transform.yield
  }
}
