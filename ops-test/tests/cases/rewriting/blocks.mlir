// RUN: --canonicalize=region-simplify=aggressive
func.func @counter_that_nothing_reads(%start: i32) {
  cf.br ^loop(%start : i32)
^loop(%count: i32):
  %next = arith.muli %count, %count : i32
  %again = "my.poll"() : () -> i1
  cf.cond_br %again, ^loop(%next : i32), ^exit
^unreachable:
  cf.br ^exit
^exit:
  return
}
func.func @twin_blocks(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  "my.use"(%a) : (i32) -> ()
  return
^right:
  "my.use"(%b) : (i32) -> ()
  return
}
func.func @constants_gather(%c: i1, %a: i32) {
  %two = arith.constant 2 : i32
  scf.if %c {
    %again = arith.constant 2 : i32
    %four = arith.addi %two, %again : i32
    %product = arith.muli %again, %a : i32
    "my.use"(%four, %product) : (i32, i32) -> ()
  }
  return
}
