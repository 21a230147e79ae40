// RUN:

func.func private @declared(i32 {my.hint}) -> (f32 {my.unit = "m"})

func.func @scalars(%i: i32, %f: f32, %v: vector<[4]xf32>, %mask: vector<[4]xi1>, %n: index) {
  %0 = arith.constant -7 : i32
  %1 = arith.constant dense<1.5> : vector<[4]xf32>
  %2 = arith.shli %i, %0 overflow<nuw, nsw> : i32
  %3 = arith.divui %i, %0 exact : i32
  %4:2 = arith.addui_extended %i, %i : i32, i1
  %5 = arith.maximumf %f, %f fastmath<nnan, contract> : f32
  %6 = arith.cmpf "ult", %v, %1 fastmath<fast> : vector<[4]xf32>
  %7 = arith.select %mask, %v, %1 : vector<[4]xi1>, vector<[4]xf32>
  %8 = arith.truncf %f toward_zero : f32 to bf16
  %9 = arith.scaling_extf %8, %8 : bf16, bf16 to f32
  %10 = math.clampf %f to [%5, %9] : f32
  %11:2 = math.sincos %f : f32
  %12 = math.fpowi %f, %i : f32, i32
  %13 = math.isnan %v : vector<[4]xf32>
  %14 = index.constant 12
  %15 = index.cmp uge(%n, %14)
  %16 = index.castu %n : index to ui8
  %17 = ub.poison : tensor<2xi1>
  %18 = call @declared(%i) {no_inline} : (i32) -> f32
  cf.switch %i : i32, [default: ^done, -1: ^next(%f, %i : f32, i32)]
^next(%a: f32, %b: i32):
  cf.cond_br %15 weights([9, 1]), ^next(%a, %2 : f32, i32), ^done
^done:
  return
}
