// RUN: --canonicalize

func.func @parts(%x: f32, %y: f32, %z: complex<f32>) -> (f32, f32, f32, complex<f32>, complex<f32>) {
  %made = complex.create %x, %y : complex<f32>
  %im = complex.im %made : complex<f32>
  %negated = complex.neg %made : complex<f32>
  %minus_x = complex.re %negated : complex<f32>
  %known = complex.constant [2.0 : f32, 3.0 : f32] : complex<f32>
  %three = complex.im %known : complex<f32>
  %a = complex.re %z : complex<f32>
  %b = complex.im %z : complex<f32>
  %same = complex.create %a, %b : complex<f32>
  %swapped = complex.create %b, %a : complex<f32>
  return %im, %minus_x, %three, %same, %swapped : f32, f32, f32, complex<f32>, complex<f32>
}

func.func @undone(%z: complex<f32>) -> (complex<f32>, complex<f32>) {
  %0 = complex.neg %z : complex<f32>
  %1 = complex.neg %0 : complex<f32>
  %2 = complex.conj %1 : complex<f32>
  %3 = complex.conj %2 : complex<f32>
  %4 = complex.bitcast %3 : complex<f32> to i64
  %5 = complex.bitcast %4 : i64 to complex<f32>
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %minus_zero = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
  %6 = complex.sub %z, %zero : complex<f32>
  %7 = complex.add %6, %minus_zero : complex<f32>
  return %5, %7 : complex<f32>, complex<f32>
}

// Each of these differs from %z for some %z.
func.func @inexact(%z: complex<f32>, %w: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>, complex<f32>) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %0 = complex.add %z, %zero : complex<f32>
  %1 = complex.mul %z, %one : complex<f32>
  %2 = complex.exp %z : complex<f32>
  %3 = complex.log %2 : complex<f32>
  %4 = complex.sub %z, %w : complex<f32>
  %5 = complex.add %4, %w : complex<f32>
  return %0, %1, %3, %5 : complex<f32>, complex<f32>, complex<f32>, complex<f32>
}

func.func @elements() -> (complex<f32>, tensor<2xcomplex<f32>>) {
  %c1 = arith.constant 1 : index
  %all = arith.constant dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>
  %read = tensor.extract %all[%c1] : tensor<2xcomplex<f32>>
  %other = complex.constant [5.0 : f32, 6.0 : f32] : complex<f32>
  %pair = tensor.from_elements %other, %read : tensor<2xcomplex<f32>>
  return %read, %pair : complex<f32>, tensor<2xcomplex<f32>>
}
