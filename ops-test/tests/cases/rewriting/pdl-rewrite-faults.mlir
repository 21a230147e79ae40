// RUN: --apply-pdl-patterns --split-input-file --verify-diagnostics

pdl.pattern : benefit(1) {
  %op = operation "my.op"
  // expected-error @below {{names the rewrite 'nobody', which is not registered}}
  rewrite %op with "nobody"
}

// -----

pdl.pattern : benefit(1) {
  %op = operation "my.op"
  // expected-error @below {{calls the constraint 'test.has_one_use' as '(!pdl.operation) -> ()', but it is '(!pdl.value) -> ()'}}
  apply_native_constraint "test.has_one_use"(%op : !pdl.operation)
  rewrite %op { erase %op }
}

// -----

pdl.pattern : benefit(1) {
  %op = operation "my.op"
  rewrite %op {
    erase %op
    // expected-error @below {{uses an op or a value that has been erased}}
    erase %op
  }
}
// expected-note @below {{while rewriting this op}}
"my.op"() : () -> ()

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %op = operation "my.op"(%x : !pdl.value)
  rewrite %op {
    // expected-error @below {{replaces the 0 results of 'my.op' by 1 values}}
    replace %op with (%x : !pdl.value)
  }
}
%0 = "my.source"() : () -> i32
"my.op"(%0) : (i32) -> ()
// A fault is reported once.
// expected-note @below {{while rewriting this op}}
"my.op"(%0) : (i32) -> ()

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %type = type
  %op = operation "my.op"(%x : !pdl.value) -> (%type : !pdl.type)
  rewrite %op {
    // expected-error @below {{creates an invalid op: 'arith.addi' op}}
    %sum = operation "arith.addi"(%x : !pdl.value) -> (%type : !pdl.type)
    replace %op with %sum
  }
}
%0 = "my.source"() : () -> i32
// expected-note @below {{while rewriting this op}}
%1 = "my.op"(%0) : (i32) -> i32

// -----

// An op is erased only where nothing uses it.
pdl.pattern : benefit(1) {
  %type = type
  %op = operation "my.op" -> (%type : !pdl.type)
  rewrite %op { erase %op }
}
%0 = "my.op"() {unused} : () -> i32
%1 = "my.op"() {used} : () -> i32
"my.use"(%1) : (i32) -> ()

// -----

// A producer is replaced only where the new op, which stands at the root, comes before all its users.
pdl.pattern : benefit(1) {
  %type = type
  %producer = operation "my.old" -> (%type : !pdl.type)
  %value = result 0 of %producer
  %op = operation "my.root"(%value : !pdl.value)
  rewrite %op {
    %new = operation "my.new" -> (%type : !pdl.type)
    replace %producer with %new
  }
}
func.func @f() {
  %0 = "my.old"() : () -> i32
  "my.early"(%0) : (i32) -> ()
  "my.root"(%0) : (i32) -> ()
  %1 = "my.old"() : () -> i32
  "my.root"(%1) : (i32) -> ()
  return
}

// -----

// expected-error @below {{there is no pdl.pattern to apply}}
module {}

// -----

// The rewrite is undone, since a block has to end in a terminator.
pdl.pattern : benefit(1) {
  %op = operation "func.return"
  rewrite %op { erase %op }
}
func.func @keeps_its_return() {
  return
}
