// RUN: --run=main

func.func @show(%z: complex<f32>) {
  %x = complex.re %z : complex<f32>
  %y = complex.im %z : complex<f32>
  %both = vector.from_elements %x, %y : vector<2xf32>
  vector.print %both : vector<2xf32>
  return
}

func.func @functions(%z: complex<f32>, %w: complex<f32>) {
  %conj = complex.conj %z : complex<f32>
  call @show(%conj) : (complex<f32>) -> ()
  %cos = complex.cos %z : complex<f32>
  call @show(%cos) : (complex<f32>) -> ()
  %exp = complex.exp %z : complex<f32>
  call @show(%exp) : (complex<f32>) -> ()
  %expm1 = complex.expm1 %z : complex<f32>
  call @show(%expm1) : (complex<f32>) -> ()
  %log = complex.log %z : complex<f32>
  call @show(%log) : (complex<f32>) -> ()
  %log1p = complex.log1p %z : complex<f32>
  call @show(%log1p) : (complex<f32>) -> ()
  %neg = complex.neg %z : complex<f32>
  call @show(%neg) : (complex<f32>) -> ()
  %rsqrt = complex.rsqrt %z : complex<f32>
  call @show(%rsqrt) : (complex<f32>) -> ()
  %sign = complex.sign %z : complex<f32>
  call @show(%sign) : (complex<f32>) -> ()
  %sin = complex.sin %z : complex<f32>
  call @show(%sin) : (complex<f32>) -> ()
  %sqrt = complex.sqrt %z : complex<f32>
  call @show(%sqrt) : (complex<f32>) -> ()
  %tan = complex.tan %z : complex<f32>
  call @show(%tan) : (complex<f32>) -> ()
  %tanh = complex.tanh %z : complex<f32>
  call @show(%tanh) : (complex<f32>) -> ()
  %add = complex.add %z, %w : complex<f32>
  call @show(%add) : (complex<f32>) -> ()
  %sub = complex.sub %z, %w : complex<f32>
  call @show(%sub) : (complex<f32>) -> ()
  %mul = complex.mul %z, %w : complex<f32>
  call @show(%mul) : (complex<f32>) -> ()
  %div = complex.div %z, %w : complex<f32>
  call @show(%div) : (complex<f32>) -> ()
  %pow = complex.pow %z, %w : complex<f32>
  call @show(%pow) : (complex<f32>) -> ()
  %atan2 = complex.atan2 %z, %w : complex<f32>
  call @show(%atan2) : (complex<f32>) -> ()
  %n = arith.constant -3 : i32
  %powi = complex.powi %z, %n : complex<f32>, i32
  call @show(%powi) : (complex<f32>) -> ()
  %abs = complex.abs %z : complex<f32>
  %angle = complex.angle %z : complex<f32>
  %polar = complex.create %abs, %angle : complex<f32>
  call @show(%polar) : (complex<f32>) -> ()
  %eq = complex.eq %z, %conj : complex<f32>
  %neq = complex.neq %z, %conj : complex<f32>
  vector.print %eq : i1
  vector.print %neq : i1
  return
}

func.func @main() {
  %a = complex.constant [-0.75 : f32, 1.5 : f32] : complex<f32>
  %b = complex.constant [0.25 : f32, -0.125 : f32] : complex<f32>
  call @functions(%a, %b) : (complex<f32>, complex<f32>) -> ()
  call @functions(%b, %a) : (complex<f32>, complex<f32>) -> ()
  return
}
