//! The constant matrices of Winograd's algorithm, which come from interpolating at a few small points.
//!
//! How their rows are scaled is part of the meaning of the three ops, since a transformed filter may
//! have been stored by another tool.

use transform_ir::prelude::*;

use crate::arith;
use crate::linalg::WinogradSize;

/// A matrix of whole numbers, each to be divided by `denominator`.
pub(super) struct Matrix {
    rows: &'static [&'static [i8]],
    denominator: i8,
}

/// The matrices that multiply from the left. Their transposes multiply from the right.
pub(super) struct Matrices {
    /// `G`.
    pub(super) filter: Matrix,
    /// `Bt`.
    pub(super) input: Matrix,
    /// `At`.
    pub(super) output: Matrix,
    /// What the output has to be multiplied by, for each side that is transformed.
    pub(super) scale: f64,
}

#[rustfmt::skip]
const F_2_3: Matrices = Matrices {
    filter: Matrix { denominator: 2, rows: &[
        &[-2,  0, 0],
        &[ 1, -1, 1],
        &[ 1,  1, 1],
        &[ 0,  0, 2],
    ] },
    input: Matrix { denominator: 1, rows: &[
        &[-1,  0, 1, 0],
        &[ 0, -1, 1, 0],
        &[ 0,  1, 1, 0],
        &[ 0, -1, 0, 1],
    ] },
    output: Matrix { denominator: 1, rows: &[
        &[1,  1, 1, 0],
        &[0, -1, 1, 1],
    ] },
    scale: 1.0,
};

#[rustfmt::skip]
const F_4_3: Matrices = Matrices {
    filter: Matrix { denominator: 12, rows: &[
        &[12,  0,  0],
        &[-4,  4, -4],
        &[-4, -4, -4],
        &[ 1, -2,  4],
        &[ 1,  2,  4],
        &[ 0,  0, 12],
    ] },
    input: Matrix { denominator: 16, rows: &[
        &[4,  0, -5,  0, 1, 0],
        &[0,  4, -4, -1, 1, 0],
        &[0, -4, -4,  1, 1, 0],
        &[0,  4, -2, -4, 2, 0],
        &[0, -4, -2,  4, 2, 0],
        &[0,  4,  0, -5, 0, 1],
    ] },
    output: Matrix { denominator: 8, rows: &[
        &[1,  2, 2,  1, 1, 0],
        &[0, -2, 2, -2, 2, 0],
        &[0,  2, 2,  4, 4, 0],
        &[0, -2, 2, -8, 8, 4],
    ] },
    scale: 32.0,
};

#[rustfmt::skip]
const F_2_5: Matrices = Matrices {
    filter: Matrix { denominator: 60, rows: &[
        &[ 60,   0,   0,   0,   0],
        &[ 10, -10,  10, -10,  10],
        &[-10, -10, -10, -10, -10],
        &[-16,   8,  -4,   2,  -1],
        &[  1,   2,   4,   8,  16],
        &[  0,   0,   0,   0,  60],
    ] },
    input: Matrix { denominator: 16, rows: &[
        &[2,  3, -4, -3,  2, 0],
        &[0,  2,  1, -5,  2, 0],
        &[0, -2, -5, -1,  2, 0],
        &[0,  4, -2, -4,  2, 0],
        &[0, -2, -4,  2,  4, 0],
        &[0,  2,  3, -4, -3, 2],
    ] },
    output: Matrix { denominator: 2, rows: &[
        &[1,  2, 2,  4, 2, 0],
        &[0, -2, 2, -2, 4, 1],
    ] },
    scale: 16.0,
};

impl Matrices {
    pub(super) fn of(size: WinogradSize) -> &'static Self {
        match size {
            WinogradSize::F2x3 => &F_2_3,
            WinogradSize::F4x3 => &F_4_3,
            WinogradSize::F2x5 => &F_2_5,
        }
    }
}

impl Matrix {
    pub(super) fn num_rows(&self) -> i64 {
        self.rows.len() as i64
    }

    fn entry(&self, row: usize, column: usize) -> f64 {
        f64::from(self.rows[row][column]) / f64::from(self.denominator)
    }

    /// Creates the matrix, or its transpose, as a constant tensor of floats.
    pub(super) fn create(&self, rw: &mut Rewriter, element: Type, transposed: bool) -> Value {
        let mut shape = [self.rows.len(), self.rows[0].len()];
        if transposed {
            shape.reverse();
        }
        let entry = |position: usize| {
            let (row, column) = (position / shape[1], position % shape[1]);
            let entry = if transposed { self.entry(column, row) } else { self.entry(row, column) };
            Attr::float(element, entry)
        };
        let entries: Vec<Attr> = (0..shape[0] * shape[1]).map(entry).collect();
        let ty = Type::tensor(&shape.map(|size| size as i64), element);
        arith::constant(rw, Attr::dense(ty, &entries))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Output `i` has to get the product of tap `k` and input `j` just if `j` is `i + k`.
    #[test]
    fn the_matrices_convolve() {
        for Matrices { filter, input, output, scale } in [F_2_3, F_4_3, F_2_5] {
            let points = 0..input.rows.len();
            for i in 0..output.rows.len() {
                for k in 0..filter.rows[0].len() {
                    for j in points.clone() {
                        let term = |p| output.entry(i, p) * filter.entry(p, k) * input.entry(p, j);
                        let weight = scale * points.clone().map(term).sum::<f64>();
                        assert!((weight - f64::from(j == i + k)).abs() < 1e-12, "{i} {k} {j}");
                    }
                }
            }
        }
    }
}
