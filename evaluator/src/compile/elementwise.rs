//! Ops that compute each element of their result from the same element of each operand.

use smallvec::SmallVec;
use transform_ir::prelude::*;

use super::{Code, Compiler};
use crate::{Array, Datum, Fallible, Fault, Float, Machine, Slack, expect_shape};

type Kernel = dyn Fn(&Machine, &[&Datum]) -> Fallible<Datum> + Send + Sync;

/// How many levels of tensors and vectors lie around the scalars of `ty`.
fn nesting(ty: Type) -> usize {
    if ty.is_shaped() { 1 + nesting(ty.element_type()) } else { 0 }
}

impl Compiler<'_> {
    /// The code of an op whose result is `kernel` of its `N` operands, or of each of their elements
    /// if they are vectors or tensors. The kernel also gets scalars that are undefined or poison.
    pub fn elementwise<const N: usize>(
        &self,
        kernel: impl Fn(&Machine, [&Datum; N]) -> Fallible<Datum> + Send + Sync + 'static,
    ) -> Fallible<Code> {
        self.elementwise_result(0, kernel)
    }

    /// Like [`elementwise`](Self::elementwise), for the result at `position`.
    pub fn elementwise_result<const N: usize>(
        &self,
        position: usize,
        kernel: impl Fn(&Machine, [&Datum; N]) -> Fallible<Datum> + Send + Sync + 'static,
    ) -> Fallible<Code> {
        let result = self.op.result(self, position);
        if result.ty(self).is_shaped() {
            return self.lift(
                result,
                Box::new(move |m, scalars| kernel(m, std::array::from_fn(|index| scalars[index]))),
            );
        }
        let result = self.slot(result);
        let operands: [_; N] = std::array::from_fn(|index| self.slot(self.op.operand(self, index)));
        Code::new(move |m| {
            let mut scalars = [m.get(operands[0]); N];
            for index in 1..N {
                scalars[index] = m.get(operands[index]);
            }
            let value = kernel(m, scalars)?;
            m.set(result, value);
            Ok(())
        })
    }

    /// Like [`elementwise`](Self::elementwise), for a sum or product of `f32`. Kernels spend their
    /// time on those, and this code writes the result straight to its slot.
    pub(crate) fn f32_arithmetic(
        &self,
        narrow: impl Fn(&Datum, &Datum) -> Option<(u64, Slack)> + Send + Sync + 'static,
        general: fn(Float, &Datum, &Datum) -> Datum,
    ) -> Fallible<Code> {
        let [lhs, rhs] = [0, 1].map(|index| self.slot(self.op.operand(self, index)));
        let result = self.results()[0];
        Code::new(move |m| {
            match narrow(m.get(lhs), m.get(rhs)) {
                Some((bits, slack)) => m.set(result, Datum::Number { bits, slack }),
                None => m.set(result, general(Float::F32, m.get(lhs), m.get(rhs))),
            }
            Ok(())
        })
    }

    fn lift(&self, result: Value, kernel: Box<Kernel>) -> Fallible<Code> {
        if result.ty(self).is_memref() {
            return Err(Fault::unsupported("it has no meaning on a memref"));
        }
        let operands = self.slots(self.op.operands(self));
        let depths: Vec<usize> = self.op.operand_types(self).into_iter().map(nesting).collect();
        let result = self.slot(result);
        Code::new(move |m| {
            let values: SmallVec<[&Datum; 3]> = operands.iter().map(|&slot| m.get(slot)).collect();
            let value = map(m, &*kernel, &values, &depths, 0)?;
            drop(values);
            m.set(result, value);
            Ok(())
        })
    }
}

/// Applies `kernel` within the `operands` that nest deeper than `level`. The others are repeated.
fn map(
    m: &Machine,
    kernel: &Kernel,
    operands: &[&Datum],
    depths: &[usize],
    level: usize,
) -> Fallible<Datum> {
    let mut arrays = SmallVec::<[(usize, &Array); 3]>::new();
    for (index, operand) in operands.iter().enumerate().filter(|&(index, _)| depths[index] > level)
    {
        arrays.push((index, operand.array()?));
    }
    let Some(&(_, first)) = arrays.first() else { return kernel(m, operands) };
    for (_, other) in &arrays[1..] {
        expect_shape(other.shape(), first.shape())?;
    }
    let is_innermost = depths.iter().all(|&depth| depth <= level + 1);
    let count = m.reserve(first.shape())?;
    let mut elements = Vec::with_capacity(count);
    let mut inner = SmallVec::<[&Datum; 3]>::from_slice(operands);
    for position in 0..count {
        for &(index, array) in &arrays {
            inner[index] = &array.elements()[position];
        }
        let element = if is_innermost {
            kernel(m, &inner)
        } else {
            map(m, kernel, &inner, depths, level + 1)
        };
        elements.push(element?);
    }
    Ok(Array::new(first.shape(), elements).into())
}
