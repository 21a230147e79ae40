//! A shortcut for the body that kernels spend their time in: `out += lhs * rhs` on floats.
//!
//! It computes what the body's two ops would, without going through their slots.

use transform_dialects::arith;
use transform_dialects::linalg::Structured;
use transform_ir::prelude::*;

use super::structured::Cursor;
use crate::ops::arith::FloatPromise;
use crate::prelude::*;

/// The type of the floats, if the body of `op` adds the product of its two inputs to its output.
pub(super) fn multiplies_and_adds(c: &Compiler, op: &Structured) -> Option<Float> {
    let (&[lhs, rhs, out], &[yielded]) = (op.body(c).arguments(c), op.yielded(c)) else {
        return None;
    };
    let sum = yielded.defined_by::<arith::AddF>(c)?;
    let term = if sum.lhs(c) == out { sum.rhs(c) } else { sum.lhs(c) };
    let product = term.defined_by::<arith::MulF>(c)?;
    let is_match = op.body(c).ops(c).count() == 3
        && sum.operands(c).contains(&out)
        && (product.operands(c) == [lhs, rhs] || product.operands(c) == [rhs, lhs])
        && FloatPromise::new(c, sum.fastmath(c) | product.fastmath(c)).is_empty();
    out.ty(c).float_kind().map(Float::new).filter(|_| is_match)
}

/// Runs up to `length` iterations of the innermost loop, and says how many. It stops at one that
/// needs more than arithmetic on defined numbers.
pub(super) fn run_row(m: &mut Machine, float: Float, cursors: &mut [Cursor], length: i64) -> i64 {
    let [lhs, rhs, out] = cursors else { return 0 };
    let mut step = || {
        let (x, y) = (m.cell(&lhs.storage, lhs.position)?, m.cell(&rhs.storage, rhs.position)?);
        let (bits, slack) = float.narrow_product(x, y)?;
        let total = m.cell_mut(&mut out.storage, out.position)?;
        let (bits, slack) = float.narrow_sum(total, &Datum::Number { bits, slack })?;
        total.assign(Datum::Number { bits, slack });
        lhs.step();
        rhs.step();
        out.step();
        Some(())
    };
    let mut done = 0;
    while done < length && step().is_some() {
        done += 1;
    }
    done
}
