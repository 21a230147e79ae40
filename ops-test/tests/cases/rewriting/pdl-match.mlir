// RUN: --transform-interpreter --verify-diagnostics --erase-schedule
func.func @f(%a: i32, %b: i32, %x: f32) {
  // expected-remark @below {{square}}
  %0 = "my.mul"(%a, %a) : (i32, i32) -> i32
  %1 = "my.mul"(%a, %b) : (i32, i32) -> i32
  %2 = "my.mul"(%x, %x) : (f32, f32) -> f32
  // expected-remark @below {{chained}}
  "my.sink"(%a, %b, %1) {level = 3 : i8} : (i32, i32, i32) -> ()
  "my.sink"(%1, %a) {level = 3 : i8} : (i32, i32) -> ()
  "my.sink"(%0) {level = 3 : i16} : (i32) -> ()
  // expected-remark @below {{has a sibling}}
  "my.left"(%b) : (i32) -> ()
  "my.left"(%a) : (i32) -> ()
  "my.right"(%b) {kind = "wanted"} : (i32) -> ()
  "my.right"(%a) {kind = "other"} : (i32) -> ()
  return
}
transform.with_pdl_patterns {
^bb0(%root: !transform.any_op):
  pdl.pattern @square : benefit(1) {
    %i32 = type : i32
    %x = operand : %i32
    %op = operation "my.mul"(%x, %x : !pdl.value, !pdl.value) -> (%i32 : !pdl.type)
    rewrite %op with "transform.dialect"
  }
  pdl.pattern @chained : benefit(1) {
    %factors = operands
    %types = types
    %mul = operation "my.mul"(%factors : !pdl.range<value>) -> (%types : !pdl.range<type>)
    %product = result 0 of %mul
    %i8 = type : i8
    %level = attribute : %i8
    %others = operands
    %op = operation(%others, %product : !pdl.range<value>, !pdl.value) {"level" = %level}
    rewrite %op with "transform.dialect"
  }
  pdl.pattern @siblings : benefit(1) {
    %shared = operand
    %kind = attribute = "wanted"
    %left = operation "my.left"(%shared : !pdl.value)
    %right = operation "my.right"(%shared : !pdl.value) {"kind" = %kind}
    rewrite %left with "transform.dialect"(%right : !pdl.operation)
  }
  sequence %root : !transform.any_op failures(propagate) {
  ^bb0(%scope: !transform.any_op):
    %0 = pdl_match @square in %scope : (!transform.any_op) -> !pdl.operation
    transform.debug.emit_remark_at %0, "square" : !pdl.operation
    %1 = pdl_match @chained in %scope : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %1, "chained" : !transform.any_op
    %2 = pdl_match @siblings in %scope : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %2, "has a sibling" : !transform.any_op
  }
}
