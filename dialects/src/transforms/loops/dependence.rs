//! Finds the memory accesses whose order matters.

use transform_ir::prelude::*;

use super::prover::{Iteration, Prover};
use crate::affine::ValueMap;
use crate::affine::facts::Linear;
use crate::slice::Slice;

/// Two lists of accesses with more pairs than this are taken to conflict, unexamined.
const MAX_PAIRS: usize = 250_000;

/// The allocation that a buffer is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    Local(Value),
    /// An argument of the function. Two arguments are taken not to overlap.
    Argument(Value),
    Global(Attr),
    Unknown,
}

/// One effect of an op on memory.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) op: Op,
    buffer: Option<Value>,
    storage: Storage,
    is_write: bool,
}

fn storage_of(mut buffer: Value, ir: &Ir) -> Storage {
    while let Some(op) = buffer.defining_op(ir) {
        let mut is_new = false;
        op.name(ir).effects(ir, op, &mut |effect, value| {
            is_new |= effect == Effect::Allocate && value == Some(buffer)
        });
        let mut sources = op.operands(ir).iter().filter(|operand| operand.ty(ir).is_memref());
        match (sources.next(), sources.next()) {
            _ if is_new && op.name(ir).as_str() != "memref.realloc" => {
                return Storage::Local(buffer);
            }
            _ if op.name(ir).as_str() == "memref.get_global" => {
                return op.attr(ir, "name").map_or(Storage::Unknown, Storage::Global);
            }
            (Some(&source), None) if op.regions(ir).is_empty() && op.is_memory_effect_free(ir) => {
                buffer = source
            }
            _ => return Storage::Unknown,
        }
    }
    let function =
        buffer.block(ir).filter(|block| block.is_entry(ir)).and_then(|block| block.parent_op(ir));
    match function {
        Some(function) if function.has_trait(ir, Trait::FunctionLike) => Storage::Argument(buffer),
        _ => Storage::Unknown,
    }
}

/// The accesses of `root` and the ops in it, but not those to buffers that are allocated in `scope`.
pub(super) fn accesses(root: Op, scope: Op, ir: &Ir) -> Vec<Access> {
    let mut found = Vec::new();
    for op in root.walk_pruned(ir, |op| op.has_trait(ir, Trait::RecursiveMemoryEffects)) {
        let mut add = |effect, buffer: Option<Value>| {
            let buffer = buffer.filter(|buffer| buffer.ty(ir).is_memref());
            let storage = buffer.map_or(Storage::Unknown, |buffer| storage_of(buffer, ir));
            let is_private =
                matches!(storage, Storage::Local(value) if scope.region(ir, 0).defines(ir, value));
            if effect != Effect::Allocate && !is_private {
                found.push(Access { op, buffer, storage, is_write: effect != Effect::Read });
            }
        };
        if !op.name(ir).effects(ir, op, &mut add) {
            add(Effect::Write, None);
        }
    }
    found
}

/// The first pair of accesses, one of them a write, that may touch the same storage and that `conflicts` accepts.
pub(super) fn find_conflict(
    first: &[Access],
    second: &[Access],
    mut conflicts: impl FnMut(Access, Access) -> bool,
) -> Option<(Op, Op)> {
    let is_too_much = first.len().saturating_mul(second.len()) > MAX_PAIRS;
    if is_too_much && !first.iter().chain(second).any(|access| access.is_write) {
        return None;
    }
    let may_be =
        |a, b| matches!((a, b), (Storage::Unknown, _) | (Storage::Argument(_), Storage::Global(_)));
    let may_share = |a: Storage, b: Storage| a == b || may_be(a, b) || may_be(b, a);
    let mut pairs = first.iter().flat_map(|&a| second.iter().map(move |&b| (a, b)));
    pairs
        .find(|&(a, b)| {
            is_too_much
                || (a.is_write || b.is_write) && may_share(a.storage, b.storage) && conflicts(a, b)
        })
        .map(|(a, b)| (a.op, b.op))
}

/// The subscripts that `op` gives `buffer`, for the ops that access one element or one box.
fn subscripts(prover: &mut Prover, op: Op, buffer: Value, ir: &Ir) -> Option<Vec<Linear>> {
    let (operands, rank) = (op.operands(ir), buffer.ty(ir).rank()?);
    let after = &operands[operands.iter().position(|&operand| operand == buffer)? + 1..];
    let mut subscripts = match op.name(ir).as_str() {
        "affine.load" | "affine.store" | "affine.vector_load" | "affine.vector_store" => {
            prover.results(&ValueMap::new(op.attr(ir, "map")?.as_affine_map()?, after))?
        }
        "vector.transfer_read" | "vector.transfer_write"
            if !op.attr(ir, "permutation_map")?.as_affine_map()?.is_minor_identity() =>
        {
            return None;
        }
        "memref.load"
        | "memref.store"
        | "vector.load"
        | "vector.store"
        | "vector.transfer_read"
        | "vector.transfer_write" => {
            after.get(..rank)?.iter().map(|&index| prover.value(index)).collect()
        }
        _ => return None,
    };
    let moved = op.results(ir).next().unwrap_or(operands[0]).ty(ir);
    if moved != buffer.ty(ir).element_type() {
        if moved.scalable_dims().contains(&true) {
            return None;
        }
        for (subscript, &extent) in subscripts.iter_mut().rev().zip(moved.shape()?.iter().rev()) {
            *subscript =
                prover.between(std::slice::from_ref(subscript), &[subscript.offset(extent - 1)?]);
        }
    }
    Some(subscripts)
}

/// The element that an access touches, as a buffer and subscripts, with subviews and casts looked through.
fn element(prover: &mut Prover, access: Access, ir: &Ir) -> Option<(Value, Vec<Linear>)> {
    let mut buffer = access.buffer?;
    let mut point = subscripts(prover, access.op, buffer, ir);
    while let Some(view) = buffer.defining_op(ir) {
        let source = match view.name(ir).as_str() {
            "memref.cast" | "memref.subview" => view.operand(ir, 0),
            _ => break,
        };
        if view.name(ir).as_str() == "memref.subview" {
            let slice = Slice::of(ir, view);
            // Where dimensions were dropped, the access is taken to be anywhere in the view.
            let inner = point.take().filter(|point| point.len() == slice.rank());
            let outer = |dim: usize| {
                let index = match &inner {
                    Some(point) => point[dim].clone(),
                    None => {
                        let last = prover.index(slice.sizes[dim]).offset(-1)?;
                        prover.between(&[Linear::constant(0)], &[last])
                    }
                };
                prover.index(slice.offsets[dim]).plus(slice.strides[dim].constant_int(ir)?, &index)
            };
            point = Some((0..slice.rank()).map(outer).collect::<Option<_>>()?);
        }
        buffer = source;
    }
    Some((buffer, point?))
}

/// Whether two accesses, each in an iteration of a loop, may touch the same element while the first
/// and the second counter of each pair in `counters` relate as given.
pub(super) fn may_collide(
    sides: [(Access, Op); 2],
    counters: impl IntoIterator<Item = ([Value; 2], Lead)>,
    ir: &Ir,
) -> bool {
    let mut prover = Prover::new(ir);
    let iteration = |side: usize| Some(Iteration { of: sides[side].1, number: side as u8 });
    let elements = [0, 1].map(|side| {
        prover.iteration = iteration(side);
        element(&mut prover, sides[side].0, ir)
    });
    // A buffer that is chosen anew in each iteration may be any part of its storage.
    if let [Some((buffer, first)), Some((other, second))] = elements
        && buffer == other
        && !sides[0].1.region(ir, 0).defines(ir, buffer)
    {
        for (first, second) in first.iter().zip(&second) {
            prover.facts.assume_at_most(first, second);
            prover.facts.assume_at_most(second, first);
        }
    }
    for (pair, lead) in counters {
        let [first, second] = [0, 1].map(|side| {
            prover.iteration = iteration(side);
            prover.value(pair[side])
        });
        let Some(difference) = second.minus(&first) else { continue };
        let is_signed = |counter: Value| {
            let owner = counter.block(ir).and_then(|block| block.parent_op(ir));
            owner.and_then(|op| op.cast::<crate::scf::For>(ir)).is_none_or(|op| !op.is_unsigned(ir))
        };
        if is_signed(pair[0]) {
            lead.least.inspect(|&least| {
                prover.facts.assume_at_most(&Linear::constant(least), &difference)
            });
            lead.most
                .inspect(|&most| prover.facts.assume_at_most(&difference, &Linear::constant(most)));
        }
    }
    !prover.facts.is_contradictory()
}

/// By how much the second access's counter exceeds that of the first.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub(super) least: Option<i64>,
    pub(super) most: Option<i64>,
}

impl Lead {
    pub(super) const BEHIND: Self = Self { least: None, most: Some(-1) };
    pub(super) const LEVEL: Self = Self { least: Some(0), most: Some(0) };
    pub(super) const AHEAD: Self = Self { least: Some(1), most: None };
}

/// Says which two ops would change places.
pub(super) fn describe((first, second): (Op, Op), ir: &Ir) -> String {
    format!("that may reorder '{}' and '{}' on the same memory", first.name(ir), second.name(ir))
}
