// RUN: --test-legalize-patterns --split-input-file --verify-diagnostics
func.func @patterns_that_succeed(%a: i32, %b: i32) {
  "test.post_order_legalization"() ({
    "test.invalid"(%a) : (i32) -> ()
  }) : () -> ()
  "test.value_replace"(%a, %b) : (i32, i32) -> ()
  "test.return"(%a) : (i32) -> ()
}

// -----

// expected-remark @below {{applyPartialConversion failed}}
module {
  func.func @one_failure_undoes_earlier_successes(%a: i32) {
    "test.invalid"(%a) : (i32) -> ()
    // expected-error @below {{'test.illegal_op_g' that was explicitly marked illegal}}
    %0 = "test.illegal_op_g"() : () -> i32
    "test.return"(%0) : (i32) -> ()
  }
}
