pdl.pattern @drop_single_use : benefit(1) {
  %x = operand
  apply_native_constraint "test.has_one_use"(%x : !pdl.value)
  %op = operation "my.marker"(%x : !pdl.value)
  rewrite %op { erase %op }
}
