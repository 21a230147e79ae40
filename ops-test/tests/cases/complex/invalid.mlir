// RUN: --split-input-file --verify-diagnostics

// expected-error @below {{the two parts of a 'complex<f32>'}}
%0 = complex.constant [1.0, 2.0] : complex<f32>

// -----

// expected-error @below {{the two parts of a 'complex<f64>'}}
%0 = complex.constant [1.0] : complex<f64>

// -----

%z = "my.values"() : () -> (complex<i32>)
// expected-error @below {{must be complex type with floating-point elements}}
%0 = complex.neg %z : complex<i32>

// -----

%z = "my.values"() : () -> (tensor<2xcomplex<f32>>)
// expected-error @below {{must be complex type with floating-point elements}}
%0 = complex.add %z, %z : tensor<2xcomplex<f32>>

// -----

%x = "my.values"() : () -> (f32)
// expected-error @below {{real}}
%0 = "complex.create"(%x, %x) : (f32, f32) -> complex<f64>

// -----

%x = "my.values"() : () -> (f32)
// expected-error @below {{either input or output has a complex type}}
%0 = complex.bitcast %x : f32 to i32

// -----

%x = "my.values"() : () -> (f32)
// expected-error @below {{bitwidths do not match}}
%0 = complex.bitcast %x : f32 to complex<f32>

// -----

%x = "my.values"() : () -> (index)
// expected-error @below {{neither an integer nor a float}}
%0 = complex.bitcast %x : index to complex<f32>
