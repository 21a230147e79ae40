//! A `tensor.extract` in the body of a structured op, as one of three loads.
//!
//! ```text
//! %t[%a, %b]            the same element in all lanes        a read that repeats it
//! %t[%a, %b + j]        neighbours along the last loop       a plain read
//! %t[f(i), g(j)]        anything else                        a gather
//! ```
//!
//! Only a gather has a mask over all loops. So it is also used where the others would read although a
//! loop turns out to be empty.

use rustc_hash::FxHashSet;
use transform_dialects::analysis::bounds;
use transform_dialects::vector::types::{dims, vector_of};
use transform_dialects::vector::{self, Gather, ShapeCast, TransferRead};
use transform_dialects::{arith, linalg, tensor};
use transform_ir::prelude::*;

use super::body::{Lanes, Widen, broadcast};
use super::sizes::{check_element, shape_of};
use super::whole::{origin, poison, size_value, zero};

enum Load {
    Repeated,
    Contiguous,
    Gather,
}

#[attach]
impl Widen for tensor::Extract {
    fn widen(&self, rw: &mut Rewriter, lanes: &mut Lanes) -> Result<Vec<Value>, Refusal> {
        require!(
            lanes.nd_extract || self.indices(rw).len() == 1,
            "a 'tensor.extract' that does not have one subscript needs 'vectorize_nd_extract'"
        );
        check_element(self.element(rw).ty(rw))?;
        let loaded = match classify(rw, *self, lanes) {
            Load::Repeated => read(rw, *self, lanes, 0),
            Load::Contiguous => read_contiguous(rw, *self, lanes),
            Load::Gather => gather(rw, *self, lanes),
        };
        Ok(vec![loaded.result(rw, 0)])
    }
}

fn classify(ir: &Ir, extract: tensor::Extract, lanes: &Lanes) -> Load {
    let space = &lanes.space;
    let indices = extract.indices(ir);
    let Some((&last, leading)) = indices.split_last() else { return Load::Repeated };
    let long: Vec<usize> = (0..space.dims.len()).filter(|&dim| !space.dims[dim].is_one()).collect();
    let along = match long[..] {
        _ if space.dims.is_empty() => return Load::Repeated,
        [along] => along,
        _ => return Load::Gather,
    };
    let varying = varying_values(ir, lanes);
    let is_uniform = |index: &Value| !varying.contains(index);
    // The only subscript that a dimension of size one allows is zero.
    let shape = shape_of(ir, extract.tensor(ir));
    if !leading.iter().zip(shape).all(|(index, &size)| size == 1 || is_uniform(index)) {
        return Load::Gather;
    }
    let always_runs = |dim: usize| space.extents[dim] != DYNAMIC || space.is_promised(dim);
    if is_uniform(&last) {
        let is_safe = (0..space.dims.len()).all(always_runs)
            || bounds::has_element(ir, extract.tensor(ir), indices);
        return if is_safe { Load::Repeated } else { Load::Gather };
    }
    let unmasked = 0..space.dims.len().saturating_sub(indices.len());
    let is_contiguous = along + 1 == space.dims.len()
        && unmasked.into_iter().all(always_runs)
        && is_shifted_counter(ir, last, along, is_uniform);
    if is_contiguous { Load::Contiguous } else { Load::Gather }
}

/// The values of the body that may differ between two lanes that are iterations.
fn varying_values(ir: &Ir, lanes: &Lanes) -> FxHashSet<Value> {
    let space = &lanes.space;
    let mut varying: FxHashSet<Value> = lanes.body.arguments(ir).iter().copied().collect();
    for op in lanes.body.ops(ir) {
        let varies = match op.cast::<linalg::Index>(ir) {
            Some(index) => {
                let dim = index.dim(ir) as usize;
                space.extents[dim] != 1 && !space.dims[dim].is_one()
            }
            None => {
                op.has_trait(ir, Trait::ReadsEnclosingOp)
                    || !op.regions(ir).is_empty()
                    || op.operands(ir).iter().any(|operand| varying.contains(operand))
            }
        };
        if varies {
            varying.extend(op.results(ir));
        }
    }
    varying
}

/// Whether `index` is the counter of loop `along` plus something uniform.
fn is_shifted_counter(
    ir: &Ir,
    mut index: Value,
    along: usize,
    is_uniform: impl Fn(&Value) -> bool,
) -> bool {
    while let Some(sum) = index.defined_by::<arith::AddI>(ir) {
        index = match [sum.lhs(ir), sum.rhs(ir)] {
            [shift, rest] | [rest, shift] if is_uniform(&shift) => rest,
            _ => return false,
        };
    }
    index.defined_by::<linalg::Index>(ir).is_some_and(|counter| counter.dim(ir) as usize == along)
}

/// The subscripts of `extract` in the first lane.
fn first_subscripts(rw: &mut Rewriter, extract: tensor::Extract, lanes: &Lanes) -> Vec<Value> {
    let mut subscripts = extract.indices(rw).to_vec();
    for subscript in &mut subscripts {
        *subscript = lanes.get(*subscript);
        if !subscript.ty(rw).is_vector() {
            continue;
        }
        let mut shape = dims(subscript.ty(rw));
        if let Some((&last, leading)) = shape.split_last()
            && leading.iter().all(|dim| dim.is_one())
        {
            shape = vec![last];
            let flat = vector_of(&shape, Type::index());
            *subscript = ShapeCast::create(rw, *subscript, flat).result(rw);
        }
        *subscript = vector::Extract::build(rw, *subscript, &vec![0; shape.len()]).result(rw);
    }
    subscripts
}

/// Reads all lanes, with the last `spanned` dimensions running along those of the tensor.
fn read(rw: &mut Rewriter, extract: tensor::Extract, lanes: &Lanes, spanned: usize) -> Op {
    let source = extract.tensor(rw);
    let element = source.ty(rw).element_type();
    let subscripts = first_subscripts(rw, extract, lanes);
    let rank = lanes.space.dims.len();
    let mut along = vec![AffineExpr::constant(0); rank - spanned];
    along.extend((subscripts.len() - spanned..subscripts.len()).map(AffineExpr::dim));
    let map = AffineMap::new(subscripts.len(), 0, &along);
    let padding = poison(rw, element);
    let in_bounds = vec![Bool(true); rank];
    let ty = lanes.vector_type(element);
    *TransferRead::create(rw, source, &subscripts, map, padding, None, in_bounds, ty)
}

fn read_contiguous(rw: &mut Rewriter, extract: tensor::Extract, lanes: &mut Lanes) -> Op {
    let loops = lanes.space.all_loops();
    let spanned = loops.len().min(extract.indices(rw).len());
    let read = read(rw, extract, lanes, spanned);
    lanes.space.masked(rw, read, &loops[loops.len() - spanned..])
}

fn gather(rw: &mut Rewriter, extract: tensor::Extract, lanes: &mut Lanes) -> Op {
    let source = extract.tensor(rw);
    let ty = lanes.vector_type(source.ty(rw).element_type());
    let all = arith::constant(rw, Attr::splat(lanes.vector_type(Type::i1()), Attr::bool(true)));
    let unused = zero(rw, ty);
    let start = origin(rw, source);

    let indices = extract.indices(rw).to_vec();
    let mut offset = lanes.vector(rw, indices[0]);
    for (dim, &index) in indices.iter().enumerate().skip(1) {
        let size = size_value(rw, source, dim);
        let size = broadcast(rw, size, &lanes.space.dims);
        let row = arith::MulI::create(rw, offset, size).result(rw);
        let index = lanes.vector(rw, index);
        offset = arith::AddI::create(rw, index, row).result(rw);
    }
    let gather = Gather::create(rw, source, &start, offset, all, unused);
    let loops = lanes.space.all_loops();
    lanes.space.masked(rw, *gather, &loops)
}
