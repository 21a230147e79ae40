//! What each op of our payload dialects does, filed by dialect.

mod affine;
mod arith;
mod bufferization;
mod cf;
mod complex;
mod dma;
mod func;
mod index;
mod linalg;
mod loops;
mod math;
mod memref;
mod ml_program;
mod scf;
mod tensor;
mod vector;
mod views;

pub(crate) use linalg::compile_structured;

/// Implements [`Evaluate`](crate::Evaluate) for each op as one expression.
macro_rules! evaluate {
    ($($op:ty => |$this:pat_param, $c:pat_param| $code:expr,)*) => {$(
        #[attach]
        impl Evaluate for $op {
            fn compile(&self, $c: &mut Compiler) -> Fallible<Code> {
                let $this = *self;
                $code
            }
        }
    )*};
}
use evaluate;
