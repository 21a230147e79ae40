// RUN: --canonicalize

func.func private @use(i32)
func.func private @test(i1)

func.func @constant_condition(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.cond_br %false, ^done(%x : i32), ^forward(%y : i32)
^forward(%a: i32):
  cf.br ^done(%a : i32)
^done(%b: i32):
  return %b : i32
}

func.func @same_target(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left, ^done(%y : i32)
^left:
  cf.br ^done(%x : i32)
^done(%a: i32):
  return %a : i32
}

func.func @known_outcome(%c: i1, %x: i32) {
  cf.cond_br %c weights([3, 1]), ^then, ^done
^then:
  call @test(%c) : (i1) -> ()
  cf.cond_br %c, ^again, ^done
^again:
  call @use(%x) : (i32) -> ()
  cf.br ^done
^done:
  return
}

func.func @empty_cycle(%c: i1) {
  cf.cond_br %c, ^ping, ^pong
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

func.func @dead_end(%c: i1) {
  cf.cond_br %c, ^never, ^done
^never:
  ub.unreachable
^done:
  return
}

func.func @switches(%flag: i32, %x: i32) {
  cf.switch %flag : i32, [default: ^other, 1: ^one, 2: ^other]
^one:
  call @use(%x) : (i32) -> ()
  cf.switch %flag : i32, [default: ^done, 1: ^report(%flag : i32)]
^other:
  cf.switch %flag : i32, [default: ^done, 1: ^report(%flag : i32), 3: ^report(%x : i32)]
^report(%a: i32):
  call @use(%a) : (i32) -> ()
  cf.br ^done
^done:
  return
}

func.func @constant_flag(%x: i32, %y: i32) -> i32 {
  %flag = arith.constant -1 : i8
  cf.switch %flag : i8, [default: ^done(%x : i32), 255: ^done(%y : i32)]
^done(%a: i32):
  return %a : i32
}

func.func @unused_arguments(%flag: i32, %c: i1, %x: i32, %y: i32) {
  cf.switch %flag : i32, [default: ^test(%x : i32), 1: ^report(%x, %y : i32, i32), 2: ^report(%y, %flag : i32, i32)]
^test(%unused: i32):
  cf.cond_br %c, ^report(%x, %x : i32, i32), ^done(%y : i32)
^report(%ignored: i32, %a: i32):
  call @use(%a) : (i32) -> ()
  return
^done(%dropped: i32):
  return
}

func.func @dead_arguments_of_several_cases(%flag: i32, %a: i8, %b: i8) {
  cf.switch %flag : i32, [default: ^first(%a, %b : i8, i8), 1: ^second(%a, %b : i8, i8), 2: ^first(%b, %a : i8, i8)]
^first(%dead: i8, %x: i8):
  "test.first"(%x) : (i8) -> ()
  return
^second(%y: i8, %unused: i8):
  "test.second"(%y) : (i8) -> ()
  return
}
