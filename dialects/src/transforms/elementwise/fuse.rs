//! Computing the elements of an input where they are used.
//!
//! ```text
//! t[i, j] = exp(a[i, j]);  r[i] += t[j, i]      becomes      r[i] += exp(a[j, i])
//! ```
//!
//! The consumer's map for the input says which element it needs, and the inverse of the producer's map
//! for the result says which iteration makes that. Both together give the producer's loop counters in
//! terms of the consumer's, and so the new map of each of the producer's operands.

use transform_ir::prelude::*;

use super::{FuseElementwise, is_only_use};
use crate::interfaces::position_of;
use crate::linalg::{Generic, IteratorType, Structured};
use crate::transforms::generics::{self, Indexed};
use crate::{affine, arith};

/// What a fused op takes from the producer.
struct Taken {
    /// The producer's loop counters, in terms of the consumer's.
    counters: AffineMap,
    /// The producer's operands, with their maps in the consumer's loops.
    operands: Vec<Indexed>,
    /// The positions of those that become inputs.
    inputs: Vec<usize>,
    /// The positions of those that become inits.
    inits: Vec<usize>,
}

fn plan(
    ir: &Ir,
    producer: &Structured,
    consumer: &Structured,
    position: usize,
) -> Result<Taken, Refusal> {
    let reduces = |op: &Structured| op.iterator_types().contains(&IteratorType::Reduction);
    require!(producer.is_on_tensors(ir), "the producer works on buffers");
    require!(!reduces(producer), "the producer reduces");
    require!(producer.is_memory_effect_free(ir), "the producer has effects, which would move");
    let first_init = producer.num_inputs();
    let result_map =
        producer.indexing_maps()[first_init + position_of(ir, consumer.operand(ir, position))];
    let inverse = result_map.inverse_permutation().filter(|_| result_map.is_permutation());
    let inverse = inverse.ok_or("the producer's iterations and elements do not pair off")?;
    let counters = inverse.compose(consumer.indexing_maps()[position]);

    let mut operands = generics::indexed_operands(ir, producer);
    for (_, map) in &mut operands {
        let composed = map.compose(counters);
        // A dimension with a plain subscript has to be exactly as long as its loop.
        let becomes_plain = |(old, new): (&AffineExpr, &AffineExpr)| {
            old.as_dim().is_none() && new.as_dim().is_some()
        };
        require!(
            !map.results().iter().zip(composed.results()).any(becomes_plain),
            "a window would become a loop"
        );
        *map = composed;
    }

    // An init that is read stays one only if no two iterations of the consumer would update one element.
    let read = (first_init..operands.len()).filter(|&init| producer.reads_operand(ir, init));
    let (mut inits, repeated): (Vec<usize>, Vec<usize>) =
        read.partition(|&it| operands[it].1.is_permutation());
    let inputs: Vec<usize> = (0..first_init).chain(repeated).collect();
    let gives_all_extents = |inits: &[usize]| {
        let own =
            consumer.indexing_maps().iter().enumerate().filter(|&(other, _)| other != position);
        let taken = inputs.iter().chain(inits).map(|&it| operands[it].1);
        generics::gives_all_extents(own.map(|(_, &map)| map).chain(taken), consumer.num_loops())
    };
    if !gives_all_extents(&inits) && !reduces(consumer) {
        inits = (first_init..operands.len()).filter(|init| !inputs.contains(init)).collect();
    }
    require!(gives_all_extents(&inits), "no operand would say how often a loop runs");
    Ok(Taken { counters, operands, inputs, inits })
}

/// Moves the body of `producer` to the insertion point, given an element for each of the operands
/// that are taken as inputs, and then as inits.
fn take_producer(
    rw: &mut Rewriter,
    producer: &Structured,
    taken: &Taken,
    elements: &[Value],
) -> Vec<Value> {
    let mut arguments = producer.body(rw).arguments(rw).to_vec();
    for (&position, &element) in taken.inputs.iter().chain(&taken.inits).zip(elements) {
        arguments[position] = element;
    }
    let loops = if producer.index_ops(rw).is_empty() { 0 } else { taken.counters.num_dims() };
    let outer: Vec<OpFoldResult> =
        (0..loops).map(|dim| generics::loop_counter(rw, dim).into()).collect();
    generics::take_body_with_counters(rw, producer, &arguments, |rw, dim| {
        let map = taken.counters.with_results(&taken.counters.results()[dim..=dim]);
        let counter = affine::apply_folded(rw, map, &outer);
        arith::index_value(rw, counter)
    })
}

/// Replaces `consumer`, and the generic op that makes its input at `position`, with one op.
///
/// # Errors
/// If the producer has another use, reduces, has effects or works on buffers, or if the fused op would
/// have a loop whose extent no operand gives.
pub fn fuse_producer(
    rw: &mut Rewriter,
    consumer: Generic,
    position: usize,
) -> Result<Generic, Refusal> {
    let &fused = consumer.inputs(rw).get(position).ok_or("the op has no such input")?;
    let producer = fused.defined_by::<Generic>(rw).ok_or("no generic op makes the input")?;
    require!(is_only_use(rw, fused), "the producer has other uses");
    let [producer, consumer] = [producer, consumer].map(|op| generics::structured(rw, op));
    let taken = plan(rw, &producer, &consumer, position)?;

    let own = generics::indexed_operands(rw, &consumer);
    let (own_inputs, own_inits) = own.split_at(consumer.num_inputs());
    let pick = |positions: &[usize]| Vec::from_iter(positions.iter().map(|&it| taken.operands[it]));
    let inputs =
        [&own_inputs[..position], &pick(&taken.inputs), &own_inputs[position + 1..]].concat();
    let inits = [&pick(&taken.inits), own_inits].concat();

    rw.position_before(consumer.op());
    let new =
        generics::build_generic(rw, &inputs, &inits, consumer.iterator_types(), |rw, elements| {
            let (of_inputs, of_inits) = elements.split_at(inputs.len());
            let (before, rest) = of_inputs.split_at(position);
            let (taken_inputs, after) = rest.split_at(taken.inputs.len());
            let (taken_inits, own_inits) = of_inits.split_at(taken.inits.len());

            let made = take_producer(rw, &producer, &taken, &[taken_inputs, taken_inits].concat());
            let arguments = [before, &[made[position_of(rw, fused)]], after, own_inits].concat();
            let kept = taken.inits.iter().map(|init| made[init - producer.num_inputs()]);
            kept.chain(generics::take_body(rw, &consumer, &arguments)).collect()
        });
    let results: Vec<Value> = (*new).results(rw).skip(taken.inits.len()).collect();
    rw.replace_op_as(consumer.op(), new, &results);
    rw.erase_op(producer.op());
    Ok(new)
}

/// An elementwise op with one use can be computed inside its user.
#[pattern(set = FuseElementwise)]
fn fuse_input(consumer: Generic, rw: &mut Rewriter) -> Matched {
    let mut outcome = Err("the op has no input".into());
    for position in 0..consumer.inputs(rw).len() {
        outcome = fuse_producer(rw, consumer, position).map(drop);
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}
