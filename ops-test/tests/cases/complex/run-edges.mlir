// RUN: --run=main

func.func @main() -> (i64, complex<f32>, complex<f64>, complex<f64>, complex<f64>, complex<f64>, i1) {
  // The real part has the low bits.
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %bits = complex.bitcast %one : complex<f32> to i64
  %back = complex.bitcast %bits : i64 to complex<f32>
  // The sign of a zero picks the side of the cut.
  %below = complex.constant [-4.0, -0.0] : complex<f64>
  %root = complex.sqrt %below : complex<f64>
  // Neither may overflow on the way.
  %huge = complex.constant [1.0e300, 1.0e300] : complex<f64>
  %ratio = complex.div %huge, %huge : complex<f64>
  %far = complex.constant [1000.0, 0.0] : complex<f64>
  %tanh = complex.tanh %far : complex<f64>
  %tiny = complex.constant [1.0e-30, 0.0] : complex<f64>
  %log = complex.log1p %tiny : complex<f64>
  %nan = complex.constant [0x7FC00000 : f32, 0.0 : f32] : complex<f32>
  %differs = complex.neq %nan, %nan : complex<f32>
  return %bits, %back, %root, %ratio, %tanh, %log, %differs
    : i64, complex<f32>, complex<f64>, complex<f64>, complex<f64>, complex<f64>, i1
}
