//! Moving a `tensor.pad` out of loops, so that each tile is padded once.
//!
//! ```text
//! for i { for j { use(pad(a[i..])) } }
//!   becomes
//! for i { packed[i / step] = pad(a[i..]) }
//! for i { for j { use(packed[i / step]) } }
//! ```
//!
//! The *packing loops* are those whose counters the pad depends on: `i` here. They are repeated above
//! the nest, and each adds a dimension to the packed tensor.
//!
//! The padded tensor has to come from outside the nest, since the copy would not see an update. The
//! exception is an accumulator that one loop carries, which is then carried in its padded form.

use rustc_hash::FxHashSet;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use crate::analysis::bounds;
use crate::bufferization::MaterializeInDestination;
use crate::interfaces::reshape::{invert_permutation, is_permutation, permute};
use crate::interfaces::slice::{Slice, all_equal_to};
use crate::interfaces::{Quantity, SubsetExtraction};
use crate::linalg::{self, Structured};
use crate::tensor::{self, Pad, shape_of};
use crate::tiling::index::{self, d, s};
use crate::transforms::{assemble, indexing};
use crate::{loops, scf};

/// What was built above the loops.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HoistedPad {
    /// The copy of the pad.
    pub pad: Pad,
    /// The packing loops, outermost first.
    pub loops: Vec<scf::For>,
    /// The tensor that holds all the padded tiles.
    pub packed: Value,
}

/// Moves `pad` out of up to `depth` of the `scf.for` loops directly around it. The tiles are stored
/// with their dimensions in `order`, if that is not empty.
///
/// # Errors
/// If the pad depends on what the loops compute, or might be undefined where they would not run it.
pub fn hoist(
    rw: &mut Rewriter,
    pad: Pad,
    depth: usize,
    order: &[i64],
) -> Result<HoistedPad, Refusal> {
    rw.try_or_rollback(|rw| {
        let nest = Nest::prepare(rw, pad, depth, order)?;
        if let Some(number) = nest.carried {
            return carry_padded(rw, &nest, number);
        }
        let hoisted = nest.build(rw)?;
        rw.position_before(*pad);
        let mut tile = hoisted.packed;
        if !nest.packing.is_empty() {
            let numbers = nest.packing.iter().map(|&it| iteration_number(rw, it)).collect();
            let (slice, ty) = nest.place_of_tile(rw, numbers);
            tile = tensor::ExtractSlice::build_as(rw, tile, &slice, ty).part(rw);
        }
        if !order.is_empty() {
            tile = assemble::transpose(rw, tile, &invert_permutation(order));
        }
        tensor::replace_with_cast(rw, *pad, &[tile]);
        Ok(hoisted)
    })
}

/// Builds above `outermost` what [`hoist`] would, and leaves `pad` where it is.
///
/// # Errors
/// As for [`hoist`], and if only `scf.for` loops do not lie between the two.
pub fn build_packing_loops(
    rw: &mut Rewriter,
    pad: Pad,
    outermost: scf::For,
    order: &[i64],
) -> Result<HoistedPad, Refusal> {
    let position = loops_around(rw, pad).position(|around| around == outermost);
    let depth = position.ok_or("the pad is not in a nest of 'scf.for' ops within the loop")? + 1;
    rw.try_or_rollback(|rw| Nest::prepare(rw, pad, depth, order)?.build(rw))
}

/// The loops directly around `pad`, innermost first.
fn loops_around(ir: &Ir, pad: Pad) -> impl Iterator<Item = scf::For> {
    pad.ancestors(ir).map_while(|op| op.cast(ir))
}

/// The loops that a pad leaves.
struct Nest<'a> {
    pad: Pad,
    order: &'a [i64],
    /// Outermost first, as in `packing`.
    loops: Vec<scf::For>,
    packing: Vec<scf::For>,
    /// The number of the outermost loop's `iter_args` that is padded, if one is.
    carried: Option<usize>,
}

/// Lists the ops within a nest that some values are computed by, each after those that it uses.
struct Needs<'a> {
    nest: &'a Nest<'a>,
    seen: FxHashSet<Op>,
    ops: Vec<Op>,
    /// The copies that were made of them.
    copies: Vec<Op>,
    /// The loops whose counters are used.
    counted: FxHashSet<Op>,
}

impl<'a> Needs<'a> {
    fn new(nest: &'a Nest<'a>) -> Self {
        let (seen, ops, copies, counted) = Default::default();
        Self { nest, seen, ops, copies, counted }
    }

    fn add(&mut self, ir: &Ir, value: Value) -> Result<(), Refusal> {
        let nest = self.nest;
        let is_carried = nest.carried.is_some() && value == nest.pad.source(ir);
        if nest.is_outside(ir, value) || is_carried {
            return Ok(());
        }
        if let Some(counted) = nest.loops.iter().find(|it| it.induction_variable(ir) == value) {
            self.counted.insert(**counted);
            return Ok(());
        }
        let op = value.defining_op(ir).ok_or("the pad depends on a value that a loop carries")?;
        if !self.seen.insert(op) {
            return Ok(());
        }
        let is_cheap = op.regions(ir).is_empty()
            && (!value.ty(ir).is_shaped()
                || op.has_trait(ir, Trait::CastLike)
                || op.interface::<dyn SubsetExtraction>(ir).is_some());
        require!(
            (is_cheap || op == *nest.pad) && op.walk(ir).all(|it| it.is_memory_effect_free(ir)),
            "the pad depends on '{}' inside the loops",
            op.name(ir)
        );
        for &operand in op.walk(ir).flat_map(|nested| nested.operands(ir)) {
            if !op.regions(ir).any(|region| region.defines(ir, operand)) {
                with_stack(|| self.add(ir, operand))?;
            }
        }
        self.ops.push(op);
        Ok(())
    }

    fn add_bounds(&mut self, ir: &Ir, counted: scf::For) -> Result<(), Refusal> {
        bounds_of(ir, counted).into_iter().try_for_each(|bound| self.add(ir, bound))
    }

    /// Copies the ops that were added since the last call.
    fn clone_new(&mut self, rw: &mut Rewriter, mapping: &mut Mapping) {
        for op in self.ops.drain(..) {
            self.copies.push(rw.clone_op(op, mapping));
        }
    }
}

fn bounds_of(ir: &Ir, op: scf::For) -> [Value; 3] {
    [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)]
}

/// Computes how many iterations of `op` have run before this one.
fn iteration_number(rw: &mut Rewriter, op: scf::For) -> OpFoldResult {
    let [lower, _, step] = bounds_of(rw, op);
    let counter = op.induction_variable(rw);
    index::apply(rw, (d(0) - d(1)).ceil_div(s(0)), &[counter.into(), lower.into()], &[step.into()])
}

impl<'a> Nest<'a> {
    fn prepare(
        rw: &mut Rewriter,
        pad: Pad,
        depth: usize,
        order: &'a [i64],
    ) -> Result<Self, Refusal> {
        let rank = shape_of(rw, pad.padded(rw)).len();
        require!(
            order.is_empty() || order.len() == rank && is_permutation(order),
            "{order:?} is not a permutation of the pad's {rank} dimensions"
        );
        let mut nest = Self::around(rw, pad, depth, order)?;
        let slice = pad.source(rw).defined_by::<tensor::ExtractSlice>(rw);
        if slice.is_some_and(|slice| !nest.is_outside(rw, slice.source(rw))) {
            loops::hoist_invariant_subsets(rw, *nest.loops[0]);
            nest = Self::around(rw, pad, depth, order)?;
        }
        nest.carried = nest.loops[0].iter_args(rw).iter().position(|&it| it == pad.source(rw));

        let mut needs = Needs::new(&nest);
        needs.add(rw, pad.padded(rw))?;
        let mut packing = Vec::new();
        for &around in nest.loops.iter().rev() {
            if needs.counted.contains(&*around) {
                needs.add_bounds(rw, around)?;
                packing.insert(0, around);
            }
        }
        nest.packing = packing;
        require!(
            nest.carried.is_none() || nest.packing.is_empty() && order.is_empty(),
            "the pad depends on a value that a loop carries"
        );
        require!(
            nest.packing.is_empty() || pad.padded(rw).ty(rw).has_static_shape(),
            "the padded tiles have no static shape"
        );
        Ok(nest)
    }

    fn around(ir: &Ir, pad: Pad, depth: usize, order: &'a [i64]) -> Result<Self, Refusal> {
        let mut loops: Vec<scf::For> = loops_around(ir, pad).take(depth).collect();
        require!(!loops.is_empty(), "there is no 'scf.for' to hoist the pad out of");
        loops.reverse();
        Ok(Self { pad, order, loops, packing: Vec::new(), carried: None })
    }

    fn is_outside(&self, ir: &Ir, value: Value) -> bool {
        !self.loops[0].region(ir, 0).defines(ir, value)
    }

    /// Checks that the `copies` are safe where they stand, or that the nest would have run them all.
    fn check_speculation(&self, ir: &Ir, copies: &[Op]) -> Result<(), Refusal> {
        let Some(risky) = copies.iter().find(|op| !op.is_pure(ir)) else { return Ok(()) };
        let runs = |around: &scf::For| {
            self.packing.contains(around)
                || around.interface::<dyn LoopLike>(ir).is_some_and(|it| it.always_runs(ir))
        };
        let mut inside = self.loops[0].region(ir, 0).walk(ir);
        let continues = |op: Op| {
            op.has_trait(ir, Trait::Terminator) || op.is::<scf::For>(ir) || op.always_continues(ir)
        };
        require!(
            self.loops.iter().all(runs) && inside.all(continues),
            "'{}' may be undefined in iterations that the loops do not reach",
            risky.name(ir)
        );
        Ok(())
    }

    /// Computes, above the nest, a bound on the trip count of a packing loop.
    fn most_iterations(&self, rw: &mut Rewriter, op: scf::For) -> Result<OpFoldResult, Refusal> {
        let is_plain = op.induction_variable(rw).ty(rw).is_index() && !op.is_unsigned(rw);
        require!(is_plain, "a packing loop does not count with a signed 'index'");
        let invariant = |value: Value| match value.constant_int(rw) {
            Some(constant) => Some(OpFoldResult::index(constant)),
            None => self.is_outside(rw, value).then_some(value.into()),
        };
        let [lower, upper, step] = bounds_of(rw, op);
        let at_most = || {
            let bound = bounds::upper_bound(rw, upper).filter(|&it| it < i64::from(i32::MAX));
            bound.map(OpFoldResult::index)
        };
        let (Some(lower), Some(upper), Some(step)) =
            (invariant(lower), invariant(upper).or_else(at_most), invariant(step))
        else {
            return Err("the trip count of a packing loop has no bound outside the loops".into());
        };
        let step = index::at_least(rw, step, 1);
        let count = index::apply(rw, (d(1) - d(0)).ceil_div(s(0)), &[lower, upper], &[step]);
        Ok(index::at_least(rw, count, 0))
    }

    /// Where the tile of the iterations with these `numbers` lies in the packed tensor, and its type.
    fn place_of_tile(&self, ir: &Ir, mut numbers: Vec<OpFoldResult>) -> (Slice, Type) {
        let padded = self.pad.padded(ir);
        let shape = permute(shape_of(ir, padded), self.order);
        let mut sizes = vec![OpFoldResult::index(1); numbers.len()];
        sizes.extend(assemble::constants(&shape));
        numbers.resize(sizes.len(), OpFoldResult::index(0));
        (Slice::contiguous(numbers, sizes), padded.ty(ir).with_shape(&shape))
    }

    /// Creates the packing loops and the pad in them, above the nest.
    fn build(&self, rw: &mut Rewriter) -> Result<HoistedPad, Refusal> {
        let outermost = self.loops[0];
        rw.set_insertion_point(InsertPoint::Before(*outermost));
        rw.set_location(self.pad.location(rw));
        let padded = self.pad.padded(rw);
        let mut mapping = Mapping::new();
        let mut needs = Needs::new(self);
        if let Some(number) = self.carried {
            mapping.map(self.pad.source(rw), outermost.inits(rw)[number]);
        }
        let copy_pad = |rw: &mut Rewriter, needs: &mut Needs, mapping: &mut Mapping| {
            needs.add(rw, padded)?;
            needs.clone_new(rw, mapping);
            self.check_speculation(rw, &needs.copies)?;
            Ok::<_, Refusal>(mapping.get(padded).defined_by::<Pad>(rw).expect("the pad was copied"))
        };
        if self.packing.is_empty() {
            let pad = copy_pad(rw, &mut needs, &mut mapping)?;
            let mut packed = pad.padded(rw);
            if !self.order.is_empty() {
                packed = assemble::transpose(rw, packed, self.order);
            }
            return Ok(HoistedPad { pad, loops: Vec::new(), packed });
        }

        let counts = self.packing.iter().map(|&op| self.most_iterations(rw, op));
        let mut sizes = counts.collect::<Result<Vec<_>, _>>()?;
        sizes.extend(assemble::constants(&permute(shape_of(rw, padded), self.order)));
        let mut packed = assemble::empty(rw, &sizes, padded.ty(rw).element_type());
        let mut loops = Vec::new();
        let mut numbers = Vec::new();
        for &original in &self.packing {
            needs.add_bounds(rw, original)?;
            needs.clone_new(rw, &mut mapping);
            let [lower, upper, step] = bounds_of(rw, original).map(|bound| mapping.get(bound));
            let copy = scf::For::build(rw, lower, upper, step, &[packed]);
            mapping.map(original.induction_variable(rw), copy.induction_variable(rw));
            rw.set_insertion_point(InsertPoint::Before(copy.terminator(rw)));
            numbers.push(iteration_number(rw, copy));
            packed = copy.iter_args(rw)[0];
            loops.push(copy);
        }
        let pad = copy_pad(rw, &mut needs, &mut mapping)?;
        let (slice, ty) = self.place_of_tile(rw, numbers);
        let mut tile = pad.padded(rw);
        if !self.order.is_empty() {
            let place = tensor::ExtractSlice::build_as(rw, packed, &slice, ty).part(rw);
            tile = linalg::Transpose::build(rw, tile, place, self.order).result(rw, 0);
        }
        packed = tensor::InsertSlice::build(rw, tile, packed, &slice).updated(rw);
        for copy in loops.iter().rev() {
            copy.set_yielded(rw, &[packed]);
            packed = copy.result(rw, 0);
        }
        Ok(HoistedPad { pad, loops, packed })
    }
}

/// The ops by which a loop updates a carried tensor in padded form.
struct RoundTrip {
    update: Value,
    unpad: tensor::ExtractSlice,
    copy_back: Option<Op>,
}

impl RoundTrip {
    /// Matches `yield op(.., outs(pad(carried)))[0..sizes of carried]`. What the padding holds must not
    /// matter, since it is no longer reset in each iteration.
    fn of(ir: &Ir, pad: Pad, init: Value, yielded: Value) -> Option<Self> {
        let carried = pad.source(ir);
        let copy_back = yielded.defining_op(ir).filter(|op| {
            (op.is::<MaterializeInDestination>(ir) || op.is::<linalg::CopyOp>(ir))
                && op.operand(ir, 1) == carried
        });
        let part = copy_back.map_or(yielded, |copy| copy.operand(ir, 0));
        let unpad = part.defined_by::<tensor::ExtractSlice>(ir)?;
        let update = unpad.source(ir);
        let op = Structured::of(ir, update.defining_op(ir)?)?;
        let slice = unpad.slice(ir);
        let has_old_size = |(dim, &size)| bounds::are_equal(ir, size, Quantity::Size(init, dim));
        let is_round_trip = op.inits(ir) == [pad.padded(ir)]
            && op.indexing_maps()[op.num_inputs()].is_projected_permutation()
            && op.body(ir).ops(ir).all(|step| step.is_pure(ir))
            && [pad.padded(ir), update, part, yielded].iter().all(|value| value.has_one_use(ir))
            && carried.users(ir).all(|user| user == *pad || Some(user) == copy_back)
            && part.ty(ir) == carried.ty(ir)
            && all_equal_to(ir, &pad.low_padding(ir), 0)
            && all_equal_to(ir, &slice.offsets, 0)
            && slice.has_unit_strides(ir)
            && slice.sizes.iter().enumerate().all(has_old_size);
        is_round_trip.then_some(Self { update, unpad, copy_back })
    }
}

/// Pads the accumulator `number` before the loop, and takes the padding off after it.
fn carry_padded(rw: &mut Rewriter, nest: &Nest, number: usize) -> Result<HoistedPad, Refusal> {
    let around = nest.loops[0];
    let init = around.inits(rw)[number];
    let trip = RoundTrip::of(rw, nest.pad, init, around.yielded(rw)[number])
        .ok_or("the pad depends on a value that a loop carries")?;
    let hoisted = nest.build(rw)?;
    let carried = nest.pad.source(rw);
    let result = around.result(rw, number);

    rw.set_operand(around.terminator(rw), number, trip.update);
    for op in trip.copy_back.into_iter().chain([*trip.unpad]) {
        rw.erase_op(op);
    }
    rw.set_operand(*around, around.inits_range(rw).start + number, hoisted.packed);
    let ty = hoisted.packed.ty(rw);
    rw.set_type(carried, ty);
    rw.set_type(result, ty);
    rw.replace_op(*nest.pad, &[carried]);

    rw.set_insertion_point(InsertPoint::After(*around));
    let sizes = indexing::typed_sizes(rw, init);
    let unpad = tensor::ExtractSlice::build_as(rw, result, &Slice::from_origin(sizes), init.ty(rw));
    let part = unpad.part(rw);
    rw.replace_uses_if(result, part, |ir, slot| slot.owner(ir) != *unpad);
    Ok(hoisted)
}
