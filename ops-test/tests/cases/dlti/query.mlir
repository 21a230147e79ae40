// RUN: --transform-interpreter --split-input-file --verify-diagnostics -o /dev/null

module attributes {transform.with_named_sequence,
    dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"lanes" = #dlti.map<f32 = 16>>>} {
  // expected-remark @below {{16 : i64}}
  func.func private @inherits()
  // expected-remark @below {{4 : i64}}
  func.func private @overrides() attributes {my.target = #dlti.map<"CPU" = #dlti.map<"lanes" = #dlti.map<f32 = 4>>>}

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %lanes = transform.dlti.query ["CPU", "lanes", f32] at %functions : (!transform.any_op) -> !transform.param<i64>
    transform.foreach %functions, %lanes : !transform.any_op, !transform.param<i64> {
    ^bb0(%function: !transform.any_op, %count: !transform.param<i64>):
      transform.debug.emit_param_as_remark %count at %function : !transform.param<i64>, !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{target op of failed DLTI query}}
  // expected-note @below {{no DLTI-queryable attrs}}
  func.func private @f()

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to apply}}
    %0 = transform.dlti.query ["a"] at %f : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"a" = 1>} {
  // expected-error @below {{target op of failed DLTI query}}
  // expected-note @below {{no keys provided}}
  func.func private @f()

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to apply}}
    %0 = transform.dlti.query [] at %f : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

// -----

// expected-note @below {{non-DLTI-queryable attribute upon looking up keys ["a"]}}
module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"a" = 1>} {
  // expected-error @below {{target op of failed DLTI query}}
  func.func private @f()

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to apply}}
    %0 = transform.dlti.query ["a", "b"] at %f : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"a" = 1>} {
  // expected-error @below {{target op of failed DLTI query}}
  // expected-note @below {{key "a" has no DLTI-mapping}}
  func.func private @f() attributes {dlti.map = #dlti.map<"b" = 2>}

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to apply}}
    %0 = transform.dlti.query ["a"] at %f : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%op: !transform.any_op):
      %0 = transform.dlti.query ["absent"] at %op : (!transform.any_op) -> !transform.any_param
      // expected-error @below {{keys of wrong type}}
      %1 = transform.dlti.query [1] at %op : (!transform.any_op) -> !transform.any_param
    }
    transform.yield
  }
}
