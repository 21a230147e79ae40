//! Replacing a `tensor.empty` with the place where its result is bound to go, which saves a buffer and a copy.
//!
//! ```text
//! %f = fill(empty());  insert_slice %f into %t[s]
//!   becomes
//! %f = fill(extract_slice %t[s]);  insert_slice %f into %t[s]
//! ```
//!
//! The contents of an empty tensor are undefined, so any tensor of its shape can stand in for it.

use transform_dialects::analysis::{alias, bounds, dependence};
use transform_dialects::bufferization::{AllocTensor, MaterializeInDestination, ToTensor};
use transform_dialects::interfaces::{Slice, SubsetInsertion};
use transform_dialects::linalg::{self, IteratorType, Structured};
use transform_dialects::tensor::{self, Empty};
use transform_ir::prelude::*;

use super::{Analysis, Options, analyse_each};

/// Replaces `empty` with an allocation of its own.
pub fn empty_to_alloc_tensor(rw: &mut Rewriter, empty: Empty) -> AllocTensor {
    let sizes = empty.dynamic_sizes(rw).to_vec();
    let ty = empty.tensor(rw).ty(rw);
    rw.position_before(empty);
    let allocation = AllocTensor::create(rw, &sizes, None, None, ty);
    rw.replace_op_with(empty, allocation);
    allocation
}

/// An op that copies a tensor to a place in another.
struct Placing {
    source: Use,
    destination: Use,
    /// `None` for all of the destination.
    slice: Option<Slice>,
}

impl Placing {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        if let Some(insertion) = op.interface::<dyn SubsetInsertion>(ir) {
            let slice = Some(insertion.subset(ir));
            return Some(Self {
                source: insertion.inserted(ir),
                destination: insertion.container(ir),
                slice,
            });
        }
        let is_copy = match op.cast::<MaterializeInDestination>(ir) {
            // A tensor can stand for a buffer only if nothing else reaches that.
            Some(op) => op.dest(ir).ty(ir).is_tensor() || op.restrict(ir),
            None => {
                op.is::<linalg::CopyOp>(ir)
                    && op.operands(ir).iter().all(|it| it.ty(ir).is_tensor())
            }
        };
        let [source, destination] =
            is_copy.then(|| [0, 1].map(|position| op.operand_use(ir, position)))?;
        Some(Self { source, destination, slice: None })
    }

    /// The values from which the place is computed.
    fn needed_values(&self, ir: &Ir) -> Vec<Value> {
        let op = self.source.owner(ir);
        let others = (0..op.operands(ir).len())
            .filter(|&position| position != self.source.operand_index(ir));
        others.map(|position| op.operand(ir, position)).collect()
    }

    /// Whether the place can stand for a tensor of type `ty` from `anchor` on. The op may not be reached
    /// from there, and then nothing says that the place exists, or that it may be written.
    fn is_available_at(&self, ir: &Ir, anchor: Op, ty: Type) -> bool {
        /// Keeps one tensor from costing as much as the whole function.
        const MAX_DISTANCE: usize = 256;
        let [anchor, op] = [anchor, self.source.owner(ir)].map(|it| super::copies::anchor(ir, it));
        let anchor = anchor.ancestors(ir).find(|it| it.block(ir) == op.block(ir)).unwrap_or(anchor);
        let onwards = |first: Op| std::iter::successors(Some(first), |it| it.next(ir));
        let between = || onwards(anchor).take_while(|&it| it != op);
        let is_reached = || {
            onwards(anchor).take(MAX_DISTANCE).any(|it| it == op)
                && between().all(|it| it.always_continues(ir))
        };
        let destination = self.destination.value(ir);
        if destination.ty(ir).is_memref() {
            let touches = |other: Op| {
                let accesses = dependence::accesses(ir, other, other);
                let mut buffers = accesses.iter().map(|access| access.buffer);
                buffers.any(|it| it.is_none_or(|it| alias::may_overlap(ir, it, destination)))
            };
            let lives_on = self.source.value(ir).uses(ir).nth(1).is_some();
            let after = onwards(op).skip(1).take_while(|_| lives_on);
            return is_reached() && !between().chain(after).any(touches);
        }
        let exists = || match &self.slice {
            Some(slice) => {
                self.source.value(ir).ty(ir) == ty && bounds::has_slice(ir, destination, slice)
            }
            None => destination.ty(ir) == ty,
        };
        ty.has_static_shape() && exists() || is_reached()
    }

    /// The present contents of the place.
    fn build_place(&self, rw: &mut Rewriter) -> Value {
        let destination = self.destination.value(rw);
        let source_type = self.source.value(rw).ty(rw);
        match (&self.slice, self.source.owner(rw).cast::<MaterializeInDestination>(rw)) {
            (Some(slice), _) => {
                tensor::ExtractSlice::build_as(rw, destination, slice, source_type).part(rw)
            }
            (None, Some(op)) if destination.ty(rw).is_memref() => {
                let buffer_type = destination.ty(rw);
                let ty = source_type.with_shape(buffer_type.shape().unwrap_or(&[]));
                let wrapper = ToTensor::create(rw, destination, ty);
                wrapper.set_restrict(rw, true);
                wrapper.set_writable(rw, true);
                // Only one op may hold the promise.
                op.set_restrict(rw, false);
                wrapper.result(rw)
            }
            (None, _) => destination,
        }
    }
}

/// The earliest op, from `empty` on, before which the place exists and that comes before `user`.
fn place_before(ir: &Ir, empty: Empty, user: Op, placing: &Placing) -> Option<Op> {
    let needed = placing.needed_values(ir);
    let dominance = Dominance::new();
    let after = |value: &Value| match value.owner(ir) {
        ValueOwner::Result(op, _) => op.next(ir),
        ValueOwner::Argument(block, _) => block.first_op(ir),
    };
    let suits = |&candidate: &Op| {
        needed.iter().all(|&value| dominance.value_dominates(ir, value, candidate))
            && (candidate == user || dominance.properly_dominates(ir, candidate, user))
            && placing.is_available_at(ir, candidate, empty.tensor(ir).ty(ir))
    };
    std::iter::once(*empty).chain(needed.iter().filter_map(after)).find(suits)
}

/// Moves the ops that compute the `needed` values in front of `user`, if that changes nothing else.
fn compute_before(rw: &mut Rewriter, user: Op, needed: &[Value]) -> Option<()> {
    /// Keeps one tensor from costing as much as the whole function.
    const MAX_MOVED: usize = 64;
    let dominance = Dominance::new();
    let mut late = Vec::new();
    let mut pending = needed.to_vec();
    while let Some(value) = pending.pop() {
        if dominance.value_dominates(rw, value, user) {
            continue;
        }
        let may_move = |op: &Op| {
            *op != user
                && op.block(rw) == user.block(rw)
                && op.regions(rw).next().is_none()
                && op.is_pure_if_reached(rw)
        };
        let op = value.defining_op(rw).filter(may_move).filter(|_| late.len() < MAX_MOVED)?;
        if !late.contains(&op) {
            late.push(op);
            pending.extend(op.operands(rw));
        }
    }
    late.sort_by(|&a, &b| b.is_before(rw, a).cmp(&a.is_before(rw, b)));
    // An op that may be undefined must not overtake one that may keep it from being reached.
    if let Some(&last) = late.iter().rfind(|op| !op.is_speculatable(rw)) {
        let onwards = std::iter::successors(Some(user), |op| op.next(rw));
        onwards.take_while(|&op| op != last).all(|op| op.always_continues(rw)).then_some(())?;
    }
    late.into_iter().for_each(|op| rw.move_op(op, InsertPoint::Before(user)));
    Some(())
}

/// The uses of a `tensor.empty` that `start` is computed into, through ops that keep its type.
fn empty_origins(analysis: &Analysis, start: Use) -> Vec<Use> {
    let ir: &Ir = analysis;
    let keeps_type = |source: Use| {
        let ty = source.value(ir).ty(ir);
        source.owner(ir).has_trait(ir, Trait::CastLike)
            || analysis.usage(source).aliases.iter().all(|alias| alias.value.ty(ir) == ty)
    };
    analysis.find_earlier(start, keeps_type, |value| value.defined_by::<Empty>(ir).is_some())
}

fn analysis_options(ir: &Ir, root: Op) -> Options {
    Options {
        function_boundaries: root.has_trait(ir, Trait::SymbolTable),
        allow_return_allocs_from_loops: true,
        ..Options::default()
    }
}

/// Replaces each `tensor.empty` inside `root` whose result ends up in a slice, or is copied to another
/// tensor, with the present contents of that place.
///
/// # Errors
/// If the ops cannot be analysed for bufferization.
pub fn eliminate_empty_tensors(rw: &mut Rewriter, root: Op) -> Result<(), Refusal> {
    let candidates = analyse_each(rw, root, &analysis_options(rw, root), |analysis| {
        let placings =
            analysis.ops().iter().filter_map(|&op| Some((op, Placing::of(analysis, op)?)));
        let in_place = placings.filter(|(_, placing)| analysis.is_in_place(placing.source));
        let origins = |(op, placing): (Op, Placing)| {
            empty_origins(analysis, placing.source).into_iter().map(move |origin| (op, origin))
        };
        Ok(in_place.flat_map(origins).collect::<Vec<_>>())
    })?;
    for (op, origin) in candidates.into_iter().flatten() {
        // An earlier replacement may have taken this use, or the op's promise.
        let (Some(empty), Some(placing)) =
            (origin.value(rw).defined_by::<Empty>(rw), Placing::of(rw, op))
        else {
            continue;
        };
        let ty = empty.tensor(rw).ty(rw);
        let destination = placing.destination.value(rw);
        let is_itself = placing.slice.is_none() && destination == empty.tensor(rw);
        if is_itself || destination.ty(rw).element_type() != ty.element_type() {
            continue;
        }
        let user = origin.owner(rw);
        let needed = placing.needed_values(rw);
        let anchor = place_before(rw, empty, user, &placing).or_else(|| {
            let user = super::copies::anchor(rw, user);
            placing.is_available_at(rw, user, ty).then_some(())?;
            compute_before(rw, user, &needed).map(|()| user)
        });
        let Some(anchor) = anchor else { continue };
        rw.set_insertion_point(InsertPoint::Before(super::copies::anchor(rw, anchor)));
        rw.set_location(op.location(rw));
        let place = placing.build_place(rw);
        let place = tensor::cast_to(rw, place, ty);
        rw.set_use(origin, place);
    }
    Ok(())
}

/// An init of `op` whose contents it ignores, and that it indexes as it does the input at `position`.
fn unused_init_like(ir: &Ir, op: &Structured, position: usize) -> Option<usize> {
    let map = Some(op.indexing_maps()[position]).filter(|map| map.is_permutation())?;
    (op.num_inputs()..op.operands(ir).len()).find(|&init| {
        !op.reads_operand(ir, init)
            && op.indexing_maps()[init] == map
            && op.operand(ir, init).ty(ir) == op.operand(ir, position).ty(ir)
    })
}

/// Where an input of an elementwise structured op inside `root` is computed into a `tensor.empty`, computes
/// it into an init that the op overwrites, and lets the op update that.
///
/// # Errors
/// If the ops cannot be analysed for bufferization.
pub fn eliminate_empty_inputs(rw: &mut Rewriter, root: Op) -> Result<(), Refusal> {
    let candidates = analyse_each(rw, root, &analysis_options(rw, root), |analysis| {
        let structured = analysis.ops().iter().filter_map(|&op| Structured::of(analysis, op));
        let is_parallel = |op: &Structured| !op.iterator_types().contains(&IteratorType::Reduction);
        let mut found = Vec::new();
        // The body of a named op is implied, and cannot be made to read another operand.
        for op in structured.filter(is_parallel).filter(|op| op.is::<linalg::Generic>(analysis)) {
            let inputs = analysis
                .tensor_operands(op.op())
                .filter(|it| it.operand_index(analysis) < op.num_inputs());
            found.extend(inputs.map(|input| (op.clone(), input, empty_origins(analysis, input))));
        }
        Ok(found)
    })?;
    for (op, input, origins) in candidates.into_iter().flatten() {
        let position = input.operand_index(rw);
        let computed = input.value(rw);
        let empties = origins.iter().filter_map(|origin| origin.value(rw).defined_by::<Empty>(rw));
        let empties: Vec<Value> =
            empties.map(|it| it.tensor(rw)).filter(|it| it.ty(rw) == computed.ty(rw)).collect();
        let (Some(&first), Some(init)) = (empties.first(), unused_init_like(rw, &op, position))
        else {
            continue;
        };
        let output = op.operand(rw, init);
        let dominance = Dominance::new();
        let is_ready = |it: &Value| {
            it.defining_op(rw).is_some_and(|at| dominance.value_dominates(rw, output, at))
        };
        if !empties.iter().all(is_ready) {
            continue;
        }
        // Only these uses are known to have the output's sizes.
        let replaced: Vec<Use> =
            origins.into_iter().filter(|it| empties.contains(&it.value(rw))).collect();
        replaced.into_iter().for_each(|origin| rw.set_use(origin, output));
        let computed = input.value(rw);
        rw.set_operand(op.op(), init, computed);
        rw.set_use(input, first);
        let [from, to] = [position, init].map(|it| op.body(rw).argument(rw, it));
        rw.replace_all_uses(from, to);
    }
    Ok(())
}
