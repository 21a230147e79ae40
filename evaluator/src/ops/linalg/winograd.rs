//! The three transforms of a Winograd convolution `F(m, r)`.
//!
//! With a filter `g` of `r x r` and an image tile `d` of `(m + r - 1)^2`, the `m x m` outputs are
//! `A [(G g G') * (B d B')] A'`, where `*` is by element. Each op applies one of the matrices from
//! both sides. A side of length one is left as it is.
//!
//! Many matrices would do. The ops' results have to be those of MLIR's decomposition, so these are
//! the ones that it uses.

use transform_dialects::linalg::{self, WinogradSize};
use transform_ir::prelude::*;

use crate::for_each_point;
use crate::prelude::*;

/// Whole numbers, all divided by one.
#[derive(Clone, Copy)]
struct Matrix {
    rows: &'static [&'static [i8]],
    divisor: i8,
}

const UNIT: Matrix = Matrix { rows: &[&[1]], divisor: 1 };

/// The matrices `G`, `B` and `A`.
#[rustfmt::skip]
fn matrices(size: WinogradSize) -> Fallible<[Matrix; 3]> {
    Ok(match size {
        WinogradSize::F2x3 => [
            Matrix { divisor: 2, rows: &[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]] },
            Matrix { divisor: 1, rows: &[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]] },
            Matrix { divisor: 1, rows: &[&[1, 1, 1, 0], &[0, -1, 1, 1]] },
        ],
        WinogradSize::F4x3 => [
            Matrix { divisor: 12, rows: &[
                &[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12],
            ] },
            Matrix { divisor: 16, rows: &[
                &[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
                &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1],
            ] },
            Matrix { divisor: 1, rows: &[
                &[4, 8, 8, 4, 4, 0], &[0, -8, 8, -8, 8, 0], &[0, 8, 8, 16, 16, 0], &[0, -8, 8, -32, 32, 16],
            ] },
        ],
        WinogradSize::F2x5 => [
            Matrix { divisor: 60, rows: &[
                &[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
                &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60],
            ] },
            Matrix { divisor: 16, rows: &[
                &[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
                &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2],
            ] },
            Matrix { divisor: 1, rows: &[&[8, 16, 16, 32, 16, 0], &[0, -16, 16, -16, 32, 8]] },
        ],
        _ => return Err(Fault::unsupported("its matrices are not known")),
    })
}

impl Matrix {
    fn height(self) -> i64 {
        self.rows.len() as i64
    }

    fn width(self) -> i64 {
        self.rows[0].len() as i64
    }

    /// This matrix for a side of this length, which may be left as it is.
    fn for_side(self, length: i64) -> Matrix {
        if length == 1 { UNIT } else { self }
    }

    /// One element of the product with the vector whose elements `element` gives.
    fn apply(
        self,
        float: Float,
        row: i64,
        element: &dyn Fn(i64) -> Fallible<Datum>,
    ) -> Fallible<Datum> {
        let mut sum = float.round(0.0);
        for (&entry, column) in self.rows[row as usize].iter().zip(0..) {
            let factor = float.round(f64::from(entry) / f64::from(self.divisor));
            sum = float.add(&sum, &float.mul(&factor, &element(column)?));
        }
        Ok(sum)
    }
}

/// The element at `[row, column]` of `left x right'`, where `x` is the tile that `element` gives.
fn transform(
    m: &Machine,
    float: Float,
    [left, right]: [Matrix; 2],
    [row, column]: [i64; 2],
    element: &dyn Fn(i64, i64) -> Fallible<Datum>,
) -> Fallible<Datum> {
    m.charge(2 * (left.width() * right.width()) as u64)?;
    right.apply(float, column, &|x| left.apply(float, row, &|y| element(y, x)))
}

fn at(array: &Array, indices: &[i64]) -> Fallible<Datum> {
    Ok(array.elements()[array.position(indices)?].clone())
}

/// The slots of the input and the output, and the type of their elements.
fn operands(c: &Compiler) -> Fallible<(Slot, Movable, Float)> {
    let (input, output) = (c.op().operand(c, 0), c.op().operand(c, 1));
    Ok((c.slot(input), c.operand(output), Float::of(input.ty(c))?))
}

#[attach]
impl Evaluate for linalg::WinogradFilterTransform {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let ((filter, output, float), [g, _, _]) = (operands(c)?, matrices(self.fmr(c))?);
        c.compute(move |m| {
            let filter = m.array(filter)?;
            let [filters, height, width, channels] = filter.shape()[..] else {
                unreachable!("it is verified")
            };
            let sides = [g.for_side(height), g.for_side(width)];
            let shape = [sides[0].height(), sides[1].height(), channels, filters];
            expect_shape(m.array(output.slot)?.shape(), &shape)?;
            m.tabulate(&shape, &mut |p| {
                transform(m, float, sides, [p[0], p[1]], &|y, x| at(filter, &[p[3], y, x, p[2]]))
            })
        })
    }
}

#[attach]
impl Evaluate for linalg::WinogradInputTransform {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let ((image, output, float), [_, b, a]) = (operands(c)?, matrices(self.fmr(c))?);
        c.compute(move |m| {
            let (image, shape) = (m.array(image)?, m.array(output.slot)?.shape());
            let sides = [b.for_side(shape[0]), b.for_side(shape[1])];
            let steps = [a.for_side(shape[0]).height(), a.for_side(shape[1]).height()];
            let (batch, channels) = (image.shape()[0], image.shape()[3]);
            expect_shape(
                shape,
                &[sides[0].height(), sides[1].height(), shape[2], shape[3], batch, channels],
            )?;
            m.tabulate(shape, &mut |p| {
                let (top, left) = (p[2] * steps[0], p[3] * steps[1]);
                transform(m, float, sides, [p[0], p[1]], &|y, x| {
                    at(image, &[p[4], top + y, left + x, p[5]])
                })
            })
        })
    }
}

/// The result is added to the output, as that of a convolution is.
#[attach]
impl Evaluate for linalg::WinogradOutputTransform {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let ((tiles, output, float), [_, _, a]) = (operands(c)?, matrices(self.fmr(c))?);
        c.compute(move |m| {
            let mut image = m.own(output)?;
            let tiles = m.array(tiles)?;
            let [height, width, rows, columns, batch, filters] = tiles.shape()[..] else {
                unreachable!("it is verified")
            };
            let sides = [a.for_side(height), a.for_side(width)];
            expect_shape(&[height, width], &sides.map(Matrix::width))?;
            let [high, wide] = sides.map(Matrix::height);
            let shape = [batch, rows.saturating_mul(high), columns.saturating_mul(wide), filters];
            expect_shape(image.shape(), &shape)?;
            for_each_point(&shape, &mut |p| {
                let tile = |y, x| at(tiles, &[y, x, p[1] / high, p[2] / wide, p[0], p[3]]);
                let value = transform(m, float, sides, [p[1] % high, p[2] % wide], &tile)?;
                let position = image.position(p)?;
                image.elements_mut()[position] = float.add(&value, &image.elements()[position]);
                Ok(())
            })?;
            Ok(image)
        })
    }
}
