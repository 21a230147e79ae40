//! Choosing the sizes of the vectors, and checking those that the user chose.

use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::Quantity;
use transform_dialects::linalg::{IteratorType, Matmul, Structured};
use transform_dialects::vector::types::Dim;
use transform_ir::prelude::*;

use super::VectorizeOptions;

/// A greater bound on a size more likely comes from the range of an integer type than from a tile.
const MAX_INFERRED: i64 = 1024;

/// Given sizes may ask for this many elements. The count of many more would overflow.
const MAX_LANES: i64 = 1 << 32;

/// The sizes of a tensor, buffer or vector. A scalar has none.
pub(super) fn shape_of(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or_default()
}

pub(super) fn fixed(sizes: &[i64]) -> Vec<Dim> {
    sizes.iter().map(|&size| Dim { size, is_scalable: false }).collect()
}

/// Whether a vector dimension has exactly `size` lanes.
pub(super) fn is_exactly(dim: Dim, size: i64) -> bool {
    dim.size == size && !dim.is_scalable
}

/// The size of `shaped` along each dimension.
pub(super) fn sizes_of(ir: &Ir, shaped: Value) -> Vec<Quantity> {
    (0..shape_of(ir, shaped).len()).map(|dim| Quantity::Size(shaped, dim)).collect()
}

pub(super) fn check_element(ty: Type) -> Result<(), Refusal> {
    require!(ty.is_valid_vector_element(), "a vector cannot hold elements of type '{ty}'");
    Ok(())
}

/// The size that the type of a tensor or buffer states.
fn stated(ir: &Ir, length: Quantity) -> Option<i64> {
    match length {
        Quantity::Size(shaped, dim) => Some(shape_of(ir, shaped)[dim]).filter(|&it| it != DYNAMIC),
        other => other.constant_int(ir),
    }
}

/// The dimensions of a vector that covers a box with sides of the given `lengths`.
pub(super) fn covering(
    ir: &Ir,
    lengths: &[Quantity],
    options: &VectorizeOptions,
) -> Result<Vec<Dim>, Refusal> {
    if options.sizes.is_empty() {
        let own = |(dim, &length): (usize, &Quantity)| own_size(ir, dim, length, options);
        return lengths.iter().enumerate().map(own).collect();
    }
    let (given, needed) = (options.sizes.len(), lengths.len());
    require!(given == needed, "the op needs {needed} vector sizes, but got {given}");
    let lanes = options.sizes.iter().fold(1, |lanes: i64, dim| lanes.saturating_mul(dim.size));
    require!(lanes <= MAX_LANES, "the vector sizes give more than {MAX_LANES} elements");
    for (dim, (&length, size)) in lengths.iter().zip(&options.sizes).enumerate() {
        // How far a scalable vector reaches is known only at run time.
        let proved = || bounds::lower_bound(ir, length).filter(|_| !size.is_scalable);
        let least = stated(ir, length).or_else(proved).unwrap_or(0);
        require!(
            least <= size.size,
            "dimension {dim} has at least {least} elements, but its vector size is {size}"
        );
    }
    Ok(options.sizes.clone())
}

fn own_size(
    ir: &Ir,
    dim: usize,
    length: Quantity,
    options: &VectorizeOptions,
) -> Result<Dim, Refusal> {
    let inferred = || {
        let bound = options.infer_bounds.then(|| bounds::upper_bound(ir, length))?;
        bound.filter(|&bound| bound <= MAX_INFERRED)
    };
    let size = stated(ir, length).or_else(inferred);
    let size =
        size.ok_or_else(|| refusal!("dimension {dim} is dynamic, and needs a vector size"))?;
    require!(size > 0, "dimension {dim} has no elements");
    Ok(Dim { size, is_scalable: false })
}

/// Checks that the scalable dimensions stand where the lowerings of vector ops can handle them: they
/// unroll the outer dimensions, and one of unknown length cannot be unrolled.
pub(super) fn check_scalable(ir: &Ir, op: &Structured, sizes: &[Dim]) -> Result<(), Refusal> {
    let scalable: Vec<usize> = (0..sizes.len()).filter(|&dim| sizes[dim].is_scalable).collect();
    let is_parallel = |dim: usize| op.iterator_types()[dim] == IteratorType::Parallel;
    let last = match scalable[..] {
        [] => return Ok(()),
        [last] => last,
        [first, last] if first + 1 == last && is_parallel(first) && is_parallel(last) => last,
        _ => return Err("only one loop, or two neighbouring parallel ones, may be scalable".into()),
    };
    let mut inner = last + 1..sizes.len();
    if is_parallel(last) {
        require!(
            inner.all(|dim| !is_parallel(dim) || sizes[dim].is_one()),
            "the parallel loops inside a scalable one must have vector size 1"
        );
    } else {
        require!(inner.is_empty(), "a scalable reduction must be the last loop");
        require!(!op.is::<Matmul>(ir), "the reduction of a matmul cannot be scalable");
    }
    Ok(())
}
