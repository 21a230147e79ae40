//! The patterns that drop unit dimensions from `linalg.generic` and `tensor.pad`.

use transform_ir::prelude::*;

use super::rank::{Via, check_plain, take_slice};
use crate::analysis::bounds;
use crate::interfaces::{Quantity, Slice};
use crate::linalg::{Generic, Structured};
use crate::tensor::{self, Pad, shape_of};
use crate::transforms::generics::{self, Indexed};
use crate::transforms::indexing::{kept, typed_sizes};
use crate::{arith, shapes};

/// Removes loops of one iteration from `linalg.generic`, and dimensions of one element from its
/// operands and from `tensor.pad`.
#[pattern_set]
pub struct FoldUnitDims {
    /// How the operands lose the dimensions, and the results get them back.
    pub via: Via,
}

/// What becomes of one operand.
struct Reduced {
    /// Which of its dimensions go.
    dropped: Vec<bool>,
    /// Its map in the new loops.
    map: AffineMap,
    /// The remaining dimensions that have to be cut, and to what size. A window of one element leaves
    /// a plain subscript, whose dimension may be longer than its loop and then no longer may be.
    cuts: Vec<(usize, Quantity)>,
}

fn reduce_operand(
    ir: &Ir,
    op: &Structured,
    position: usize,
    renaming: AffineMap,
) -> Result<Reduced, Refusal> {
    let operand = op.operand(ir, position);
    let old = op.indexing_maps()[position];
    let new = old.compose(renaming);
    let shape = shape_of(ir, operand);
    let is_unit = |(expr, &size): (&AffineExpr, &i64)| size == 1 && expr.as_constant() == Some(0);
    let dropped: Vec<bool> = new.results().iter().zip(shape).map(is_unit).collect();

    let mut cuts = Vec::new();
    for (remaining, dim) in (0..dropped.len()).filter(|&dim| !dropped[dim]).enumerate() {
        let subscript = new.results()[dim];
        if subscript.as_dim().is_none() || old.results()[dim].as_dim().is_some() {
            continue;
        }
        let old_loop = renaming.results().iter().position(|&it| it == subscript);
        let extent =
            old_loop.and_then(|it| generics::extent(ir, op, it)).ok_or("a loop has no extent")?;
        if !bounds::are_equal(ir, Quantity::Size(operand, dim), extent) {
            require!(position < op.num_inputs(), "an output may be larger than the op writes");
            cuts.push((remaining, extent));
        }
    }
    if dropped.contains(&true) || !cuts.is_empty() {
        check_plain(operand.ty(ir))?;
    }
    Ok(Reduced { map: new.with_results(&kept(new.results(), &dropped)), dropped, cuts })
}

impl Reduced {
    fn apply(&self, rw: &mut Rewriter, operand: Value, via: Via) -> Indexed {
        let reduced = via.reduce(rw, operand, &self.dropped);
        if self.cuts.is_empty() {
            return (reduced, self.map);
        }
        let mut slice = Slice::from_origin(typed_sizes(rw, reduced));
        for &(dim, extent) in &self.cuts {
            slice.sizes[dim] = shapes::reify_quantity(rw, extent);
        }
        (take_slice(rw, reduced, &slice, &vec![false; slice.rank()]), self.map)
    }
}

/// Replaces `old` with an op that lacks its loops of one iteration, on operands that lack the
/// dimensions of one element. Returns the new op.
///
/// # Errors
/// If there are none, or if an operand that has some also has a layout or an encoding.
pub fn drop_unit_dims(rw: &mut Rewriter, old: Generic, via: Via) -> Result<Generic, Refusal> {
    let op = generics::structured(rw, old);
    require!(op.num_loops() > 0, "the op has no loops");
    let is_unit: Vec<bool> = op.static_extents(rw).iter().map(|&extent| extent == 1).collect();
    let iterators = kept(op.iterator_types(), &is_unit);
    let new_loop =
        |dim: usize| (!is_unit[dim]).then(|| is_unit[..dim].iter().filter(|it| !**it).count());
    let counter = |dim: usize| new_loop(dim).map_or(AffineExpr::constant(0), AffineExpr::dim);
    let renaming =
        AffineMap::new(iterators.len(), 0, &Vec::from_iter((0..is_unit.len()).map(counter)));

    let operands = op.operands(rw).to_vec();
    let reduced = (0..operands.len()).map(|position| reduce_operand(rw, &op, position, renaming));
    let reduced: Vec<Reduced> = reduced.collect::<Result<_, _>>()?;
    let maps = || reduced.iter().map(|operand| operand.map);
    require!(!maps().eq(op.indexing_maps().iter().copied()), "the op has no unit dimension");
    require!(generics::gives_all_extents(maps(), iterators.len()), "a loop would have no extent");

    rw.position_before(old);
    let new_operands: Vec<Indexed> =
        reduced.iter().zip(&operands).map(|(it, &old)| it.apply(rw, old, via)).collect();
    let (inputs, inits) = new_operands.split_at(op.num_inputs());
    let new = generics::build_generic(rw, inputs, inits, &iterators, |rw, elements| {
        generics::take_body_with_counters(rw, &op, elements, |rw, dim| match new_loop(dim) {
            Some(dim) => generics::loop_counter(rw, dim),
            None => arith::constant_index(rw, 0),
        })
    });

    let is_tensor = |&position: &usize| operands[position].ty(rw).is_tensor();
    let tensor_inits: Vec<usize> = (op.num_inputs()..operands.len()).filter(is_tensor).collect();
    let results = (*new).results(rw).zip(tensor_inits);
    let restore = |(result, at): (Value, usize)| {
        via.restore(rw, result, &reduced[at].dropped, Some(operands[at]))
    };
    let results: Vec<Value> = results.map(restore).collect();
    rw.replace_op_as(old, new, &results);
    Ok(new)
}

/// A loop of one iteration is no loop, and a dimension of one element needs no subscript.
#[pattern(set = FoldUnitDims)]
fn drop_from_generic(op: Generic, rw: &mut Rewriter, options: &FoldUnitDims) -> Matched {
    drop_unit_dims(rw, op, options.via).map(drop)
}

/// A dimension of one element that is not padded can be left out of the padding.
#[pattern(set = FoldUnitDims)]
fn drop_from_pad(pad: Pad, rw: &mut Rewriter, options: &FoldUnitDims) -> Matched {
    let source = pad.source(rw);
    check_plain(source.ty(rw))?;
    let low = pad.low_padding(rw);
    let high = pad.high_padding(rw);
    let is_zero = |amount: OpFoldResult| amount.constant_int(rw) == Some(0);
    let is_unit =
        |(dim, &size): (usize, &i64)| size == 1 && is_zero(low[dim]) && is_zero(high[dim]);
    let dropped: Vec<bool> = shape_of(rw, source).iter().enumerate().map(is_unit).collect();
    require!(dropped.contains(&true), "the source has no unit dimension without padding");
    let shape = shape_of(rw, pad.padded(rw));
    let stays_unit =
        shape.iter().zip(&dropped).all(|(&size, &it)| !it || size == 1 || size == DYNAMIC);
    require!(stays_unit, "the result has another shape");
    require!(pad.is_memory_effect_free(rw), "the body has effects");
    let element = pad.materialize_element(rw).ok_or("the padding is not one value")?;

    let reduced = options.via.reduce(rw, source, &dropped);
    let ty = source.ty(rw).with_shape(&kept(shape, &dropped));
    let smaller =
        Pad::build_as(rw, reduced, &kept(&low, &dropped), &kept(&high, &dropped), element, ty);
    let nofold = pad.nofold(rw);
    smaller.set_nofold(rw, nofold);
    let padded = smaller.padded(rw);
    let restored = options.via.restore(rw, padded, &dropped, None);
    tensor::replace_with_cast(rw, *pad, &[restored]);
    Ok(())
}
