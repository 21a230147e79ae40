//! Dropping the operands and results that a `linalg.generic` can do without.
//!
//! ```text
//! generic ins(%a, %a, %b) { ^(%x, %y, %unused): %x * %y }      becomes      generic ins(%a) { ^(%x): %x * %x }
//! ```
//!
//! An operand that the body ignores may still be the only one that says how often a loop runs, and then stays.

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use super::parts::*;
use crate::linalg::{Generic, IteratorType, Structured};

/// Drops the inputs of a `linalg.generic` that are unused, or that repeat another operand.
#[pattern_set]
pub struct EraseUnnecessaryInputs;

/// Drops the inputs and the results of a `linalg.generic` that are unused or repeated.
#[pattern_set]
pub struct EraseUnusedOperands;

/// Makes an elementwise `linalg.generic` read as inputs the inits that it reads, and write to new tensors.
#[pattern_set]
pub struct MoveInitsToInputs;

/// What becomes of one operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Unused,
    /// The operand at this earlier position, which is kept, does its job.
    SameAs(usize),
}

/// Whether nothing but the body's terminator would miss the result that the init at `position` gives.
fn is_dead_result(ir: &Ir, op: &Structured, position: usize) -> bool {
    let number = position - op.num_inputs();
    let element = op.body(ir).argument(ir, position);
    let only_passes = element.has_one_use(ir) && op.yielded(ir)[number] == element;
    op.result(ir, number).is_unused(ir) && (element.is_unused(ir) || only_passes)
}

/// For each loop, how many subscripts of the remaining operands say how often it runs.
struct ExtentSources(Vec<usize>);

impl ExtentSources {
    fn of(op: &Structured) -> Self {
        let mut counts = vec![0; op.num_loops()];
        op.indexing_maps().iter().flat_map(|&map| loops_of(map)).for_each(|dim| counts[dim] += 1);
        Self(counts)
    }

    /// Takes out the operand with this `map`, unless a loop would be left without an extent.
    fn try_remove(&mut self, map: AffineMap) -> bool {
        let mut counts = self.0.clone();
        loops_of(map).for_each(|dim| counts[dim] -= 1);
        let is_spare = !counts.contains(&0);
        if is_spare {
            self.0 = counts;
        }
        is_spare
    }
}

fn decide_fates(ir: &Ir, op: &Structured, drops_results: bool) -> Vec<Fate> {
    let operands = indexed_operands(ir, op);
    let first_init = op.num_inputs();
    let end = if drops_results && op.is_on_tensors(ir) { operands.len() } else { first_init };
    let mut sources = ExtentSources::of(op);
    let mut inits_left = operands.len() - first_init;
    // Inputs are the same if their operands and maps are. Inits also have to be given the same elements.
    let mut first_of_kind: FxHashMap<(Indexed, Option<Value>), usize> = FxHashMap::default();
    let mut fates = vec![Fate::Kept; operands.len()];
    for (position, &operand) in operands.iter().enumerate().take(end) {
        let is_init = position >= first_init;
        let is_read = op.reads_operand(ir, position);
        let is_unused =
            if is_init { inits_left > 1 && is_dead_result(ir, op, position) } else { !is_read };
        if is_unused && sources.try_remove(operand.1) {
            fates[position] = Fate::Unused;
        } else {
            let yielded = is_init.then(|| op.yielded(ir)[position - first_init]);
            let first = *first_of_kind.entry((operand, yielded)).or_insert(position);
            if first != position && !(is_init && is_read) && sources.try_remove(operand.1) {
                fates[position] = Fate::SameAs(first);
            }
        }
        inits_left -= usize::from(is_init && fates[position] != Fate::Kept);
    }
    fates
}

/// Replaces `old` with an op that has only the operands that are kept. A `library_call` is not carried
/// over: that function takes the old operands.
fn rebuild(rw: &mut Rewriter, old: Generic, fates: &[Fate]) -> Generic {
    let op = structured(rw, old);
    let operands = indexed_operands(rw, &op);
    let first_init = op.num_inputs();
    let kept: Vec<usize> = (0..fates.len()).filter(|&it| fates[it] == Fate::Kept).collect();
    let new_position = |position: usize| match fates[position] {
        Fate::SameAs(earlier) => kept.binary_search(&earlier).ok(),
        _ => kept.binary_search(&position).ok(),
    };
    let num_inputs = kept.partition_point(|&position| position < first_init);
    let new_operands: Vec<Indexed> = kept.iter().map(|&position| operands[position]).collect();
    let (inputs, inits) = new_operands.split_at(num_inputs);

    let new = build_generic(rw, inputs, inits, op.iterator_types(), |rw, elements| {
        let old_elements = op.body(rw).arguments(rw).iter().enumerate();
        let stand_in = |(position, &own)| new_position(position).map_or(own, |new| elements[new]);
        let arguments: Vec<Value> = old_elements.map(stand_in).collect();
        let yielded = take_body(rw, &op, &arguments);
        kept[num_inputs..].iter().map(|position| yielded[position - first_init]).collect()
    });
    copy_discardable_attrs(rw, *old, *new);
    let doc = old.doc(rw);
    new.set_doc(rw, doc);

    // On buffers, or on both, all inits stay. A result that is unused needs no stand-in.
    let stand_in = |(number, own): (usize, Value)| match fates[first_init..]
        .iter()
        .all(|&it| it == Fate::Kept)
    {
        true => (*new).result(rw, number),
        false => {
            new_position(first_init + number).map_or(own, |it| (*new).result(rw, it - num_inputs))
        }
    };
    let results: Vec<Value> = op.results(rw).enumerate().map(stand_in).collect();
    if results.iter().all(|result| result.defining_op(rw) == Some(*new)) {
        rw.replace_op_as(old, new, &results);
        return new;
    }
    for (own, result) in op.results(rw).zip(results).filter(|(own, result)| own != result) {
        rw.replace_all_uses(own, result);
    }
    rw.erase_op(old);
    new
}

/// Replaces `op` with one that lacks the input at `position`, which the body must not read.
pub(crate) fn drop_input(rw: &mut Rewriter, op: Generic, position: usize) -> Generic {
    let mut fates = vec![Fate::Kept; op.operands(rw).len()];
    fates[position] = Fate::Unused;
    rebuild(rw, op, &fates)
}

fn drop_operands(rw: &mut Rewriter, op: Generic, drops_results: bool) -> Matched {
    let fates = decide_fates(rw, &structured(rw, op), drops_results);
    require!(fates.iter().any(|&fate| fate != Fate::Kept), "each operand is needed");
    rebuild(rw, op, &fates);
    Ok(())
}

/// An input that is unused or repeated can go.
#[pattern(set = EraseUnnecessaryInputs)]
fn drop_inputs(op: Generic, rw: &mut Rewriter) -> Matched {
    drop_operands(rw, op, false)
}

/// An input or a result that is unused or repeated can go.
#[pattern(set = EraseUnusedOperands)]
fn drop_inputs_and_results(op: Generic, rw: &mut Rewriter) -> Matched {
    drop_operands(rw, op, true)
}

/// The body can read an input's element from a later operand that is the same.
#[pattern(set = EraseUnnecessaryInputs)]
fn read_last_duplicate(generic: Generic, rw: &mut Rewriter) -> Matched {
    let op = structured(rw, generic);
    let operands = indexed_operands(rw, &op);
    // An element of a tensor init is that of the input only until an iteration has updated it.
    let holds_input = |position: usize| {
        position < op.num_inputs()
            || operands[position].0.ty(rw).is_memref()
            || writes_each_element_once(rw, &op, position)
    };
    let duplicate = |input: usize| {
        let mut later = (input + 1..operands.len()).rev();
        Some((
            input,
            later.find(|&other| operands[other] == operands[input] && holds_input(other))?,
        ))
    };
    let inputs = (0..op.num_inputs()).filter(|&input| op.reads_operand(rw, input));
    let pairs: Vec<(usize, usize)> = inputs.filter_map(duplicate).collect();
    require!(!pairs.is_empty(), "no input that is read repeats a later operand");
    for (input, other) in pairs {
        let [from, to] = [input, other].map(|position| op.body(rw).argument(rw, position));
        rw.replace_all_uses(from, to);
    }
    Ok(())
}

/// An op that only serves to update a result that nobody uses can go.
#[pattern(set = EraseUnusedOperands)]
fn drop_unused_update(generic: Generic, rw: &mut Rewriter) -> Matched {
    let op = structured(rw, generic);
    require!(op.is_on_tensors(rw), "the op works on buffers");
    let unused_update = |(number, result): (usize, Value)| {
        let element = op.body(rw).argument(rw, op.num_inputs() + number);
        let next = op.yielded(rw)[number];
        let update = next.defining_op(rw).filter(|it| it.results(rw).len() == 1)?;
        let is_cycle = next.has_one_use(rw)
            && element.has_one_use(rw)
            && update.operands(rw).contains(&element);
        (result.is_unused(rw) && is_cycle && update.is_removable_if_unused(rw))
            .then_some((update, element))
    };
    let (update, element) =
        op.results(rw).enumerate().find_map(unused_update).ok_or("each update is needed")?;
    rw.replace_op(update, &[element]);
    Ok(())
}

/// An init that an elementwise op reads is an input of it.
#[pattern(set = MoveInitsToInputs)]
fn read_init_as_input(old: Generic, rw: &mut Rewriter) -> Matched {
    let op = structured(rw, old);
    require!(op.is_on_tensors(rw), "the op works on buffers");
    require!(!op.iterator_types().contains(&IteratorType::Reduction), "the op reduces");
    let operands = indexed_operands(rw, &op);
    let first_init = op.num_inputs();
    let can_move = |&it: &usize| op.reads_operand(rw, it) && writes_each_element_once(rw, &op, it);
    let moved: Vec<usize> = (first_init..operands.len()).filter(can_move).collect();
    require!(!moved.is_empty(), "the op reads no init that it overwrites once");

    let mut inputs = operands[..first_init].to_vec();
    let mut inits = operands[first_init..].to_vec();
    for &position in &moved {
        let init = operands[position].0;
        let after_init = match init.owner(rw) {
            ValueOwner::Result(made, _) => made.next(rw),
            ValueOwner::Argument(block, _) => block.first_op(rw),
        };
        let point = InsertPoint::Before(after_init.unwrap_or(*old));
        inputs.push(operands[position]);
        inits[position - first_init].0 = rw.at(point, |rw| empty_like(rw, init));
    }
    let new = build_generic(rw, &inputs, &inits, op.iterator_types(), |rw, elements| {
        let mut arguments = [&elements[..first_init], &elements[inputs.len()..]].concat();
        for (&position, &element) in moved.iter().zip(&elements[first_init..]) {
            arguments[position] = element;
        }
        take_body(rw, &op, &arguments)
    });
    copy_discardable_attrs(rw, *old, *new);
    rw.replace_op_with(old, new);
    Ok(())
}
