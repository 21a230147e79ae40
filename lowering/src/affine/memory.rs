//! Accesses with affine subscripts as accesses with computed ones.

use transform_dialects::affine::{self, ValueMap};
use transform_dialects::{memref, vector};
use transform_ir::prelude::*;

use super::arithmetic::{check_divisors, expand_map};

/// Lowers the loads, stores, prefetches and DMA ops of the `affine` dialect.
#[pattern_set]
pub struct LowerAccesses;

fn subscripts(rw: &mut Rewriter, map: ValueMap) -> Result<Vec<Value>, Refusal> {
    check_divisors(map.map)?;
    Ok(expand_map(rw, &map))
}

/// An `affine.load` is a `memref.load`.
#[pattern(set = LowerAccesses)]
fn lower_load(op: affine::Load, rw: &mut Rewriter) -> Matched {
    let indices = subscripts(rw, ValueMap::new(op.map(rw), op.inputs(rw)))?;
    let buffer = op.memref(rw);
    let load = memref::Load::create(rw, buffer, &indices);
    rw.replace_op_with(op, load);
    Ok(())
}

/// An `affine.store` is a `memref.store`.
#[pattern(set = LowerAccesses)]
fn lower_store(op: affine::Store, rw: &mut Rewriter) -> Matched {
    let indices = subscripts(rw, ValueMap::new(op.map(rw), op.inputs(rw)))?;
    let [value, buffer] = [op.value(rw), op.memref(rw)];
    let store = memref::Store::create(rw, value, buffer, &indices);
    rw.replace_op_with(op, store);
    Ok(())
}

/// An `affine.vector_load` is a `vector.load`.
#[pattern(set = LowerAccesses)]
fn lower_vector_load(op: affine::VectorLoad, rw: &mut Rewriter) -> Matched {
    let indices = subscripts(rw, ValueMap::new(op.map(rw), op.inputs(rw)))?;
    let buffer = op.memref(rw);
    let ty = op.value(rw).ty(rw);
    let load = vector::Load::create(rw, buffer, &indices, ty);
    rw.replace_op_with(op, load);
    Ok(())
}

/// An `affine.vector_store` is a `vector.store`.
#[pattern(set = LowerAccesses)]
fn lower_vector_store(op: affine::VectorStore, rw: &mut Rewriter) -> Matched {
    let indices = subscripts(rw, ValueMap::new(op.map(rw), op.inputs(rw)))?;
    let [value, buffer] = [op.value(rw), op.memref(rw)];
    let store = vector::Store::create(rw, value, buffer, &indices);
    rw.replace_op_with(op, store);
    Ok(())
}

/// An `affine.prefetch` is a `memref.prefetch`.
#[pattern(set = LowerAccesses)]
fn lower_prefetch(op: affine::Prefetch, rw: &mut Rewriter) -> Matched {
    let indices = subscripts(rw, ValueMap::new(op.map(rw), op.inputs(rw)))?;
    let buffer = op.memref(rw);
    let [is_write, is_data] = [op.is_write(rw), op.is_data_cache(rw)];
    let locality = op.locality_hint(rw);
    let prefetch = memref::Prefetch::create(rw, buffer, &indices, is_write, locality, is_data);
    rw.replace_op_with(op, prefetch);
    Ok(())
}

/// Each buffer, followed by its computed subscripts.
fn expand_accesses(
    rw: &mut Rewriter,
    accesses: Vec<(Value, ValueMap)>,
) -> Result<Vec<Vec<Value>>, Refusal> {
    accesses.iter().try_for_each(|(_, map)| check_divisors(map.map))?;
    Ok(accesses.iter().map(|(buffer, map)| [vec![*buffer], expand_map(rw, map)].concat()).collect())
}

/// An `affine.dma_start` is a `memref.dma_start`, which has its count before its tag.
#[pattern(set = LowerAccesses)]
fn lower_dma_start(op: affine::DmaStart, rw: &mut Rewriter) -> Matched {
    let (accesses, counts) = op.accesses_and_counts(rw);
    let accesses = expand_accesses(rw, accesses)?;
    let (count, stride) = counts.split_at(1);
    let operands = [&accesses[0], &accesses[1], count, &accesses[2], stride].concat();
    let start = memref::DmaStart::create(rw, &operands);
    rw.replace_op_with(op, start);
    Ok(())
}

/// An `affine.dma_wait` is a `memref.dma_wait`.
#[pattern(set = LowerAccesses)]
fn lower_dma_wait(op: affine::DmaWait, rw: &mut Rewriter) -> Matched {
    let (accesses, counts) = op.accesses_and_counts(rw);
    let tag = &expand_accesses(rw, accesses)?[0];
    let wait = memref::DmaWait::create(rw, tag[0], &tag[1..], counts[0]);
    rw.replace_op_with(op, wait);
    Ok(())
}
