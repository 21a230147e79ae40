//! The elementary functions of complex numbers, in `f64`.
//!
//! They go through the `libm` crate, so that a result is the same on every host. MLIR leaves open
//! what they give for an infinite or NaN part.

use libm::{atan2, cos, cosh, exp, expm1, hypot, log, log1p, sin, sinh};

/// A real and an imaginary part.
pub(crate) type Pair = [f64; 2];

const ZERO: Pair = [0.0, 0.0];
const ONE: Pair = [1.0, 0.0];

fn product([a, b]: Pair, [c, d]: Pair) -> Pair {
    [a * c - b * d, a * d + b * c]
}

fn times_i([x, y]: Pair) -> Pair {
    [-y, x]
}

fn over_i([x, y]: Pair) -> Pair {
    [y, -x]
}

/// Smith's method, which squares nothing and so does not overflow where the quotient would not.
pub(crate) fn quotient([a, b]: Pair, [c, d]: Pair) -> Pair {
    if [c, d] == ZERO {
        return [a / c, b / c];
    }
    if c.abs() < d.abs() {
        return quotient(over_i([a, b]), over_i([c, d]));
    }
    let ratio = d / c;
    let scale = c + d * ratio;
    [(a + b * ratio) / scale, (b - a * ratio) / scale]
}

pub(crate) fn exponential([x, y]: Pair) -> Pair {
    // An overflow must not meet the zero of a real number.
    [exp(x) * cos(y), if y == 0.0 { y } else { exp(x) * sin(y) }]
}

pub(crate) fn exponential_minus_one([x, y]: Pair) -> Pair {
    let half = sin(y / 2.0);
    [expm1(x) * cos(y) - 2.0 * half * half, exponential([x, y])[1]]
}

pub(crate) fn logarithm([x, y]: Pair) -> Pair {
    [log(hypot(x, y)), atan2(y, x)]
}

pub(crate) fn logarithm_of_one_plus([x, y]: Pair) -> Pair {
    let [real, imaginary] = logarithm([1.0 + x, y]);
    let is_small = hypot(x, y) < 0.5;
    [if is_small { log1p(x * (2.0 + x) + y * y) / 2.0 } else { real }, imaginary]
}

pub(crate) fn square_root([x, y]: Pair) -> Pair {
    if [x, y] == ZERO {
        return [0.0, y];
    }
    // The larger part comes from a sum and the smaller from a quotient, so nothing cancels.
    let larger = (x.abs() / 2.0 + hypot(x, y) / 2.0).sqrt();
    let smaller = y.abs() / (2.0 * larger);
    if x >= 0.0 { [larger, smaller.copysign(y)] } else { [smaller, larger.copysign(y)] }
}

pub(crate) fn inverse_square_root(z: Pair) -> Pair {
    quotient(ONE, square_root(z))
}

pub(crate) fn sign([x, y]: Pair) -> Pair {
    if [x, y] == ZERO { [x, y] } else { [x / hypot(x, y), y / hypot(x, y)] }
}

pub(crate) fn sine([x, y]: Pair) -> Pair {
    [sin(x) * cosh(y), cos(x) * sinh(y)]
}

pub(crate) fn cosine([x, y]: Pair) -> Pair {
    [cos(x) * cosh(y), -sin(x) * sinh(y)]
}

pub(crate) fn hyperbolic_tangent([x, y]: Pair) -> Pair {
    let scale = sinh(x) * sinh(x) + cos(y) * cos(y);
    let real = if scale == f64::INFINITY { x.signum() } else { sinh(x) * cosh(x) / scale };
    [real, sin(y) * cos(y) / scale]
}

pub(crate) fn tangent(z: Pair) -> Pair {
    over_i(hyperbolic_tangent(times_i(z)))
}

pub(crate) fn power(base: Pair, exponent: Pair) -> Pair {
    match exponent {
        ZERO => ONE,
        [real, _] if base == ZERO && real > 0.0 => ZERO,
        _ => exponential(product(exponent, logarithm(base))),
    }
}

/// `-i log((x + iy) / sqrt(x² + y²))`
pub(crate) fn arc_tangent(y: Pair, x: Pair) -> Pair {
    let sum = |[a, b]: Pair, [c, d]: Pair| [a + c, b + d];
    let length = square_root(sum(product(x, x), product(y, y)));
    over_i(logarithm(quotient(sum(x, times_i(y)), length)))
}
