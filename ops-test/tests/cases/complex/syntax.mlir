// RUN:

func.func @parts(%x: f32, %y: f32, %bits: i64) -> (f32, f32, f32, f32, f64) {
  %unit = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %gaussian = complex.constant [3 : i8, -4 : i8] {note} : complex<i8>
  %z = complex.create %x, %y : complex<f32>
  %re = complex.re %z : complex<f32>
  %im = complex.im %unit fastmath<nnan> : complex<f32>
  %abs = complex.abs %z fastmath<fast> {note} : complex<f32>
  %angle = complex.angle %z : complex<f32>
  %read = complex.bitcast %bits : i64 to complex<f32>
  %wide = complex.bitcast %read : complex<f32> to f64
  return %re, %im, %abs, %angle, %wide : f32, f32, f32, f32, f64
}

func.func @functions(%z: complex<f16>) -> complex<f16> {
  %0 = complex.conj %z : complex<f16>
  %1 = complex.cos %0 : complex<f16>
  %2 = complex.exp %1 fastmath<afn,ninf> : complex<f16>
  %3 = complex.expm1 %2 : complex<f16>
  %4 = complex.log %3 : complex<f16>
  %5 = complex.log1p %4 : complex<f16>
  %6 = complex.neg %5 : complex<f16>
  %7 = complex.rsqrt %6 : complex<f16>
  %8 = complex.sign %7 : complex<f16>
  %9 = complex.sin %8 : complex<f16>
  %10 = complex.sqrt %9 : complex<f16>
  %11 = complex.tan %10 : complex<f16>
  %12 = complex.tanh %11 : complex<f16>
  return %12 : complex<f16>
}

func.func @binary(%a: complex<f64>, %b: complex<f64>, %n: i16) -> (i1, i1) {
  %0 = complex.add %a, %b : complex<f64>
  %1 = complex.sub %0, %b fastmath<reassoc> : complex<f64>
  %2 = complex.mul %1, %b : complex<f64>
  %3 = complex.div %2, %b : complex<f64>
  %4 = complex.pow %3, %b : complex<f64>
  %5 = complex.atan2 %4, %b : complex<f64>
  %6 = complex.powi %5, %n : complex<f64>, i16
  %7 = complex.powi %6, %n fastmath<none> : complex<f64>, i16
  %8 = complex.eq %7, %a : complex<f64>
  %9 = complex.neq %7, %a : complex<f64>
  return %8, %9 : i1, i1
}
