// RUN: --transform-interpreter --erase-schedule

func.func @f(%x: i32, %y: i32, %c: i1) -> (i32, i32, i32, i32, i1) {
  %two = arith.constant 2 : i32
  %six = arith.constant 6 : i32
  %eight = arith.constant 8 : i32
  %0 = arith.muli %x, %two : i32
  %1 = arith.muli %y, %eight : i32
  %2 = arith.muli %y, %six : i32
  %3 = "my.zero"() {value = 0 : i32} : () -> i32
  %4 = "my.zero"() {value = 5 : i32} : () -> i32
  %5:2 = "my.pass"(%3, %4) : (i32, i32) -> (i32, i32)
  "my.marker"() : () -> ()
  "my.tagged"(%5#0) : (i32) -> ()
  %6 = "my.less"(%x, %y) : (i32, i32) -> i1
  return %0, %1, %2, %5#1, %6 : i32, i32, i32, i32, i1
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.pdl {
        // A constraint with a result, and a native rewrite with one.
        pdl.pattern @shift : benefit(1) {
          %type = type
          %x = operand
          %number = attribute
          %constant = operation "arith.constant" {"value" = %number} -> (%type : !pdl.type)
          %factor = result 0 of %constant
          %exponent = apply_native_constraint "test.log2"(%number : !pdl.attribute) : !pdl.attribute
          %product = operation "arith.muli"(%x, %factor : !pdl.value, !pdl.value) -> (%type : !pdl.type)
          rewrite %product {
            %amount = apply_native_rewrite "test.constant"(%exponent : !pdl.attribute) : !pdl.value
            %shift = operation "arith.shli"(%x, %amount : !pdl.value, !pdl.value)
            replace %product with %shift
          }
        }
        // The higher benefit wins over the earlier pattern.
        pdl.pattern @double : benefit(2) {
          %type = type
          %x = operand
          %number = attribute = 2 : i32
          %constant = operation "arith.constant" {"value" = %number} -> (%type : !pdl.type)
          %two = result 0 of %constant
          %product = operation "arith.muli"(%x, %two : !pdl.value, !pdl.value) -> (%type : !pdl.type)
          rewrite %product {
            %sum = operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
            %value = result 0 of %sum
            replace %product with (%value : !pdl.value)
          }
        }
        // Where the native rewrite refuses, the op made before it goes again.
        pdl.pattern @undone : benefit(1) {
          %type = type
          %number = attribute
          %op = operation "my.zero" {"value" = %number} -> (%type : !pdl.type)
          rewrite %op {
            %witness = operation "my.witness"
            %value = apply_native_rewrite "test.constant"(%number : !pdl.attribute) : !pdl.value
            replace %op with (%value : !pdl.value)
          }
        }
        // Ranges, and result types that come from the replaced op.
        pdl.pattern @ranges : benefit(1) {
          %types = types
          %values = operands
          %op = operation "my.pass"(%values : !pdl.range<value>) -> (%types : !pdl.range<type>)
          rewrite %op {
            %twice = range %values, %values : !pdl.range<value>, !pdl.range<value>
            %new = operation "my.passed"(%twice : !pdl.range<value>)
            replace %op with %new
          }
        }
        // A result type that the new op infers serves a later one.
        pdl.pattern @inferred : benefit(1) {
          %any = type
          %x = operand
          %y = operand
          %op = operation "my.less"(%x, %y : !pdl.value, !pdl.value) -> (%any : !pdl.type)
          rewrite %op {
            %type = type
            %less = attribute = 2 : i64
            %compare = operation "arith.cmpi"(%x, %y : !pdl.value, !pdl.value) {"predicate" = %less} -> (%type : !pdl.type)
            %flag = results of %compare
            %kept = operation "my.kept"(%flag : !pdl.range<value>) -> (%type : !pdl.type)
            replace %op with %kept
          }
        }
        pdl.pattern @erases : benefit(1) {
          %op = operation "my.marker"
          rewrite %op { erase %op }
        }
        pdl.pattern @external : benefit(1) {
          %x = operand
          %tag = attribute = "seen"
          apply_native_constraint "test.has_one_use"(%x : !pdl.value)
          %op = operation "my.tagged"(%x : !pdl.value)
          rewrite %op with "test.tag"(%tag : !pdl.attribute)
        }
      }
    } : !transform.any_op
    transform.yield
  }
}
