func.func @relu(%t: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %r = linalg.map ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) (%x: f32, %o: f32) {
    %y = arith.maximumf %x, %zero : f32
    linalg.yield %y : f32
  }
  return %r : tensor<?xf32>
}

func.func @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

func.func private @elsewhere()

func.func @calls_out() {
  call @elsewhere() : () -> ()
  return
}

func.func @dropped() {
  return
}
