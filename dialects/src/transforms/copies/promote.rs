//! Giving the subviews that a structured op works on small buffers of their own.
//!
//! ```text
//! matmul(a[i.., k..], b[k.., j..], c[i.., j..])
//!   becomes
//! copy the three subviews into new buffers;  matmul on those;  copy the third back
//! ```
//!
//! A buffer is as large as a constant bound on its subview, so that all tiles have one size. The op
//! works on the part that the subview fills or, as a *full tile*, on all of it, with the rest padded.

use transform_ir::prelude::*;

use crate::analysis::{alias, bounds, dependence};
use crate::arith;
use crate::interfaces::Quantity;
use crate::interfaces::slice::Slice;
use crate::linalg::{self, Generic, IteratorType, Structured};
use crate::memref::{self, SubView};
use crate::padding::filling;
use crate::transforms::assemble;

/// A bound above this only tells the range of an integer type, and is no size to allocate.
const MAX_BOUND: i64 = 1 << 30;

/// How to [`promote`] the operands of an op.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Promotion {
    /// The positions of the operands; all if it is empty. Those that are no subviews stay.
    pub operands: Vec<usize>,
    /// For each operand, whether the op should work on its whole buffer. It does only where the added
    /// iterations are known to change nothing.
    pub full_tiles: Vec<bool>,
    /// Makes each buffer as large as its subview, and not as a bound on that.
    pub exact_sizes: bool,
    /// Allocates with `memref.alloca`, and frees nothing.
    pub on_stack: bool,
    /// The memory space of the buffers.
    pub memory_space: Option<Attr>,
    /// The alignment of the buffers in bytes.
    pub alignment: Option<i64>,
}

/// One operand that gets a buffer.
struct Promoted {
    position: usize,
    subview: Value,
    /// The size of an element in bytes.
    width: i64,
    /// The constant size of the buffer along each dimension, if it has one.
    bounds: Vec<Option<i64>>,
    is_full: bool,
}

/// Makes `op` work on copies of its subviews. Returns it, or the `linalg.generic` that takes its place.
///
/// # Errors
/// If no chosen operand is a subview, or the op could tell a copy from the original because its
/// operands overlap.
pub fn promote(rw: &mut Rewriter, op: &Structured, promotion: &Promotion) -> Result<Op, Refusal> {
    require!(op.results(rw).is_empty(), "expected an op on buffers");
    let is_aligned = promotion.alignment.is_none_or(|it| it > 0 && it.count_ones() == 1);
    require!(is_aligned, "the alignment is not a power of two");
    let mut promoted = choose_operands(rw, op, promotion)?;
    promoted.iter().try_for_each(|it| check_overlap(rw, op, it.position))?;
    let padding = settle_full_tiles(rw, op, &mut promoted);

    let op = &with_any_shapes(rw, op);
    rw.position_before(op.op());
    let mut allocations = Vec::new();
    let mut copies = Vec::new();
    for operand in &promoted {
        let (allocation, full, part) = allocate(rw, operand, promotion);
        if operand.is_full {
            let element =
                assemble::element(rw, padding[operand.position], full.ty(rw).element_type());
            assemble::fill(rw, element, full);
        }
        rw.set_operand(op.op(), operand.position, if operand.is_full { full } else { part });
        allocations.push(allocation);
        copies.push(part);
    }
    for (operand, &copy) in promoted.iter().zip(&copies) {
        if needs_contents(rw, op, operand.position) {
            assemble::copy(rw, operand.subview, copy);
        }
    }
    rw.set_insertion_point(InsertPoint::After(op.op()));
    for (operand, &copy) in promoted.iter().zip(&copies) {
        if operand.position >= op.num_inputs() {
            assemble::copy(rw, copy, operand.subview);
        }
    }
    for allocation in allocations.into_iter().filter(|_| !promotion.on_stack) {
        memref::Dealloc::create(rw, allocation);
    }
    Ok(op.op())
}

/// `op`, generalized if it compares the static shapes of its operands: a buffer has none.
fn with_any_shapes(rw: &mut Rewriter, op: &Structured) -> Structured {
    let compares_shapes = op.is::<linalg::Transpose>(rw)
        || op.is::<linalg::Broadcast>(rw)
        || op.is::<linalg::Map>(rw)
        || op.is::<linalg::Reduce>(rw);
    if !compares_shapes {
        return op.clone();
    }
    let generic = linalg::generalize(rw, op);
    assemble::view(rw, *generic)
}

fn choose_operands(
    ir: &Ir,
    op: &Structured,
    promotion: &Promotion,
) -> Result<Vec<Promoted>, Refusal> {
    let mut promoted = Vec::new();
    for (position, &subview) in op.operands(ir).iter().enumerate() {
        let is_chosen = promotion.operands.is_empty() || promotion.operands.contains(&position);
        if !is_chosen || subview.defined_by::<SubView>(ir).is_none() {
            continue;
        }
        let element = subview.ty(ir).element_type();
        let width =
            bytes_of(element).ok_or_else(|| refusal!("the size of '{element}' is not known"))?;
        let bound = |dim| {
            let size = Quantity::Size(subview, dim);
            let bound = || bounds::upper_bound(ir, size).filter(|it| (0..=MAX_BOUND).contains(it));
            size.constant_int(ir).or_else(|| bound().filter(|_| !promotion.exact_sizes))
        };
        let bounds: Vec<_> = (0..subview.ty(ir).rank().unwrap_or(0)).map(bound).collect();
        let bytes = bounds.iter().flatten().try_fold(width, |bytes, &size| bytes.checked_mul(size));
        require!(bytes.is_some(), "a buffer for operand #{position} would be too large");
        let is_full = promotion.full_tiles.get(position) == Some(&true);
        promoted.push(Promoted { position, subview, width, bounds, is_full });
    }
    require!(!promoted.is_empty(), "no operand to promote is a 'memref.subview'");
    Ok(promoted)
}

/// The distance between two elements of this type in memory.
fn bytes_of(element: Type) -> Option<i64> {
    let bytes = match element.kind() {
        TypeKind::Complex(part) => 2 * bytes_of(*part)?,
        _ if element.is_scalable() => return None,
        _ if element.is_vector() => {
            let rounded =
                element.shape()?.iter().map(|&size| (size as u64).next_power_of_two() as i64);
            rounded
                .fold(bytes_of(element.element_type()), |bytes, size| bytes?.checked_mul(size))?
        }
        _ if element.is_index() => 8,
        _ => element.bit_width()?.div_ceil(8).next_power_of_two().into(),
    };
    Some(bytes)
}

/// Checks that nothing that the op writes is read through the operand at `position`, or the reverse.
fn check_overlap(ir: &Ir, op: &Structured, position: usize) -> Result<(), Refusal> {
    let operand = op.operand(ir, position);
    let is_written = |position: usize| position >= op.num_inputs();
    let refuse =
        |other| refusal!("a copy would miss an update: {}", alias::explain(ir, operand, other));
    require!(
        !is_written(position) || !alias::visibly_repeats_elements(ir, operand),
        "operand #{position} shows an element more than once"
    );
    for (at, &other) in op.operands(ir).iter().enumerate() {
        let (written, read) = if is_written(position) { (position, at) } else { (at, position) };
        if at != position
            && other.ty(ir).is_memref()
            && is_written(written)
            && may_interfere(ir, op, written, read)
        {
            return Err(refuse(other));
        }
    }
    let in_body = op.body(ir).ops(ir).filter(|_| op.family() == linalg::Family::Other);
    for access in in_body.flat_map(|step| dependence::accesses(ir, step, op.op())) {
        if access.is_write || is_written(position) {
            let other = access.buffer.ok_or("the body may touch any memory")?;
            if alias::may_overlap(ir, operand, other) {
                return Err(refuse(other));
            }
        }
    }
    Ok(())
}

/// Whether what the op stores through operand `written` may be seen through operand `other`.
fn may_interfere(ir: &Ir, op: &Structured, written: usize, other: usize) -> bool {
    let (a, b) = (op.operand(ir, written), op.operand(ir, other));
    let maps = op.indexing_maps();
    if other >= op.num_inputs() {
        return alias::may_overlap(ir, a, b);
    }
    // An iteration reads its own element before it writes it.
    if !op.reads_operand(ir, other)
        || a == b && maps[written] == maps[other] && maps[other].is_permutation()
    {
        return false;
    }
    // The parallel loops promise that none of their iterations writes what another reads. That says
    // nothing of an element that only one of them reads, again and again.
    let extents = op.static_extents(ir);
    let is_parallel = |dim: usize| op.iterator_types()[dim] == IteratorType::Parallel;
    let is_shared =
        |dim: usize| is_parallel(dim) && extents[dim] != 1 && !maps[other].uses_dim(dim);
    let is_promised = (0..op.num_loops()).all(is_parallel) || (0..op.num_loops()).any(is_shared);
    if is_promised { alias::visibly_overlap(ir, a, b) } else { alias::may_overlap(ir, a, b) }
}

/// Whether the buffer has to start with the contents of the subview.
fn needs_contents(ir: &Ir, op: &Structured, position: usize) -> bool {
    let is_overwritten =
        position < op.num_inputs() || op.indexing_maps()[position].is_permutation();
    !op.is::<Generic>(ir) || op.reads_operand(ir, position) || !is_overwritten
}

/// Gives up the full tiles that are larger than their subviews, unless the operands agree on the
/// longer loops and a padding makes the added iterations harmless. Returns the padding values.
fn settle_full_tiles(rw: &mut Rewriter, op: &Structured, promoted: &mut [Promoted]) -> Vec<Attr> {
    let longer_size = |ir: &Ir, operand: &Promoted, dim: usize| {
        let size = Quantity::Size(operand.subview, dim);
        operand.bounds[dim].filter(|&bound| operand.is_full && !bounds::is_at_most(ir, bound, size))
    };
    // For each loop, what each operand that it indexes makes of its trip count.
    let mut extents = vec![Vec::new(); op.num_loops()];
    let mut is_consistent = true;
    for (position, map) in op.indexing_maps().iter().enumerate() {
        let operand = promoted.iter().find(|it| it.position == position);
        for (dim, subscript) in map.results().iter().enumerate() {
            match subscript.as_dim() {
                Some(loop_dim) => {
                    extents[loop_dim].push(operand.and_then(|it| longer_size(rw, it, dim)))
                }
                None => (0..op.num_loops())
                    .filter(|&it| subscript.uses_dim(it))
                    .for_each(|it| extents[it].push(None)),
            }
        }
    }
    let mut grown = Vec::new();
    for (dim, sizes) in
        extents.iter().enumerate().filter(|(_, sizes)| sizes.iter().any(Option::is_some))
    {
        is_consistent &= sizes.iter().all(|size| *size == sizes[0]);
        grown.push(dim);
    }
    let filling = filling::choose(rw, op, if is_consistent { &grown } else { &[] }, &[]);
    if !is_consistent || !filling.guarded.is_empty() {
        for operand in promoted {
            operand.is_full &=
                (0..operand.bounds.len()).all(|dim| longer_size(rw, operand, dim).is_none());
        }
    }
    filling.values
}

/// Creates the buffer of bytes, its view as a full tile, and the part of that which the subview fills.
fn allocate(rw: &mut Rewriter, operand: &Promoted, promotion: &Promotion) -> (Value, Value, Value) {
    let mut full_sizes = Vec::new();
    let mut sizes = Vec::new();
    for (dim, bound) in operand.bounds.iter().enumerate() {
        let size = memref::dim(rw, operand.subview, dim);
        let size = arith::index_value(rw, size);
        full_sizes.push(bound.map_or(size, |bound| arith::constant_index(rw, bound)));
        sizes.push(OpFoldResult::Value(size));
    }
    let multiply = |rw: &mut Rewriter, lhs: Value, rhs: Value| {
        let product = arith::MulI::create(rw, lhs, rhs);
        rw.fold_new(*product)[0]
    };
    let one = arith::constant_index(rw, 1);
    let count = full_sizes.iter().fold(one, |count, &size| multiply(rw, count, size));
    let width = arith::constant_index(rw, operand.width);
    let bytes = multiply(rw, width, count);
    let (length, dynamic) = match bytes.constant_int(rw).filter(|&length| length >= 0) {
        Some(length) => (length, None),
        None => (DYNAMIC, Some(bytes)),
    };
    let space = promotion.memory_space;
    let ty = Type::memref_with(&[length], Type::integer(8), None, space);
    let allocation = if promotion.on_stack {
        let alloca = memref::Alloca::create(rw, dynamic.as_slice(), &[], ty);
        alloca.set_alignment(rw, promotion.alignment);
        alloca.memref(rw)
    } else {
        let alloc = memref::Alloc::create(rw, dynamic.as_slice(), &[], ty);
        alloc.set_alignment(rw, promotion.alignment);
        alloc.memref(rw)
    };
    let element = operand.subview.ty(rw).element_type();
    let ty = Type::memref_with(&vec![DYNAMIC; sizes.len()], element, None, space);
    let start = arith::constant_index(rw, 0);
    let full = memref::View::create(rw, allocation, start, &full_sizes, ty).result(rw);
    let part = SubView::build(rw, full, &Slice::from_origin(sizes)).result(rw);
    (allocation, full, part)
}
