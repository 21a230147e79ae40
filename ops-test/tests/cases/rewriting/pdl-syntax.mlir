// RUN:
pdl.pattern @every_op : benefit(3) {
  %ty = type
  %tys = types : [i8, f32]
  %one = operand : %ty
  %many = operands : %tys
  %attr = attribute : %ty
  %inner = operation "my.inner"(%one, %many : !pdl.value, !pdl.range<value>) {"a" = %attr} -> (%tys : !pdl.range<type>)
  %all = results of %inner
  %group = results 1 of %inner -> !pdl.value
  %outer = operation(%all : !pdl.range<value>)
  %made = apply_native_constraint "check"(%group : !pdl.value) : !pdl.attribute {isNegated = true}
  rewrite %outer {
    %none = range : !pdl.range<type>
    %joined = range %one, %many : !pdl.value, !pdl.range<value>
    %fixed = attribute = 1 : i8
    %new = operation "my.new"(%joined : !pdl.range<value>) {"a" = %made, "b" = %fixed} -> (%none : !pdl.range<type>)
    %first = result 0 of %new
    %other = apply_native_rewrite "make" : !pdl.value
    replace %inner with (%first, %other : !pdl.value, !pdl.value)
    replace %outer with %new
    erase %new
  }
}
