// RUN:

// The scalar ops that differ from those of the other cases only by name.
func.func @f(%i: i32, %f: f32, %n: index, %scale: f8E8M0FNU) {
  arith.ceildivui %i, %i : i32
  arith.divsi %i, %i : i32
  arith.floordivsi %i, %i : i32
  arith.maxsi %i, %i : i32
  arith.maxui %i, %i : i32
  arith.minui %i, %i : i32
  arith.ori %i, %i : i32
  arith.remsi %i, %i : i32
  arith.remui %i, %i : i32
  arith.shrsi %i, %i : i32
  arith.shrui %i, %i : i32
  arith.mulsi_extended %i, %i : i32
  arith.maxnumf %f, %f : f32
  arith.minimumf %f, %f : f32
  arith.minnumf %f, %f : f32
  arith.remf %f, %f : f32
  arith.bitcast %f : f32 to i32
  arith.fptosi %f : f32 to i32
  arith.fptoui %f : f32 to i32
  arith.extf %f : f32 to f64
  arith.index_castui %i : i32 to index
  arith.scaling_truncf %f, %scale : f32, f8E8M0FNU to f4E2M1FN
  builtin.unrealized_conversion_cast %i : i32 to f32
  index.and %n, %n
  index.ceildivs %n, %n
  index.ceildivu %n, %n
  index.divs %n, %n
  index.divu %n, %n
  index.floordivs %n, %n
  index.maxs %n, %n
  index.maxu %n, %n
  index.mins %n, %n
  index.minu %n, %n
  index.or %n, %n
  index.rems %n, %n
  index.remu %n, %n
  index.shl %n, %n
  index.shrs %n, %n
  index.shru %n, %n
  index.xor %n, %n
  index.bool.constant true
  index.sizeof
  index.casts %n : index to i32
  math.absi %i : i32
  math.ctlz %i : i32
  math.ctpop %i : i32
  math.cttz %i : i32
  math.ipowi %i, %i : i32
  math.acos %f : f32
  math.acosh %f : f32
  math.asin %f : f32
  math.asinh %f : f32
  math.atan %f : f32
  math.atanh %f : f32
  math.cbrt %f : f32
  math.ceil %f : f32
  math.cos %f : f32
  math.cosh %f : f32
  math.erf %f : f32
  math.erfc %f : f32
  math.exp2 %f : f32
  math.expm1 %f : f32
  math.floor %f : f32
  math.isfinite %f : f32
  math.isinf %f : f32
  math.isnormal %f : f32
  math.log %f : f32
  math.log10 %f : f32
  math.log1p %f : f32
  math.log2 %f : f32
  math.round %f : f32
  math.roundeven %f : f32
  math.rsqrt %f : f32
  math.sin %f : f32
  math.sinh %f : f32
  math.sqrt %f : f32
  math.tan %f : f32
  math.tanh %f : f32
  math.trunc %f : f32
  math.atan2 %f, %f : f32
  math.copysign %f, %f : f32
  math.powf %f, %f : f32
  math.fma %f, %f, %f : f32
  return
}
