//! The kernels of `vectorization` and `vector_hoisting`, with scalable vectors.

use super::{vector_hoisting, vectorization};
use crate::family::{Family, Kernel, Schedule};
use crate::steps::structured::TILE;
use crate::steps::vector::AFTER_VECTORIZING;
use crate::steps::vectorize::VECTORIZE_SCALABLE;
use crate::write::Writer;

pub const FAMILY: Family = Family { name: "scalable_vectors", write, least_transformed: 45 };

fn write(mut w: Writer) -> Kernel {
    if w.random.percent(25) {
        return vector_hoisting::write_with(w, true);
    }
    let kind = vectorization::write_any_kind(&mut w);
    let tilings = i64::from(w.random.percent(20));
    let schedule = Schedule::of(&[TILE], tilings..=tilings).then(&[VECTORIZE_SCALABLE], 1..=3);
    w.finish(kind, schedule.then(vectorization::AFTERWARDS, 0..=2).then(AFTER_VECTORIZING, 0..=3))
}
