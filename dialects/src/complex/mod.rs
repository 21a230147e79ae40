//! The `complex` dialect: making complex numbers, taking them apart, and computing with them.
//!
//! Its ops take single numbers, never vectors or tensors of them.
//!
//! ```
//! use transform_dialects::complex;
//! use transform_ir::prelude::*;
//!
//! let rw = &mut Rewriter::new();
//! let region = rw.create_region();
//! let block = rw.append_block(region, &[Type::f32(), Type::f32()]);
//! rw.set_insertion_point(InsertPoint::End(block));
//!
//! let (x, y) = (block.argument(rw, 0), block.argument(rw, 1));
//! let number = complex::Create::build(rw, x, y).result(rw);
//! let imaginary = complex::Im::create(rw, number);
//! assert_eq!(rw.fold_new(imaginary)[0], y);
//! ```

mod arithmetic;
mod parts;

pub use arithmetic::*;
pub use parts::*;

use transform_ir::prelude::*;

type_constraint!(pub AnyComplex, "complex-type", |ty| ty.is_complex());
type_constraint!(pub FloatComplex, "complex type with floating-point elements", |ty| {
    ty.complex_element().is_some_and(Type::is_float)
});

register_constant_materializer! { "complex", materialize }
