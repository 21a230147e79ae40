//! Canonicalization of the ops that copy and release buffers.

use indexmap::{IndexMap, IndexSet};
use transform_ir::prelude::*;

use super::{CloneBuffer, Dealloc};
use crate::interfaces::{ViewLike, Viewed};
use crate::{arith, memref};

impl Fold for CloneBuffer {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        memref::fold_casts(rw, [self.input_use(rw)])
    }
}

/// The buffer that `view` shows a part of, through any number of views.
fn viewed_buffer(ir: &Ir, view: Value) -> Value {
    let source = |&view: &Value| match view
        .defining_op(ir)?
        .interface::<dyn ViewLike>(ir)?
        .viewed(ir, view)
    {
        Viewed::Same(source) | Viewed::Elements(source) | Viewed::Storage(source) => Some(source),
        _ => None,
    };
    // In a graph region, views can form a cycle.
    std::iter::successors(Some(view), source).take(MAX_VIEWS).last().unwrap_or(view)
}

const MAX_VIEWS: usize = 256;

/// The op that does nothing but free `buffer`, if there is one.
fn release_of(ir: &Ir, buffer: Value) -> Result<Option<Op>, Refusal> {
    let frees =
        |user: &Op| user.effects(ir).is_some_and(|all| all.contains(&(Effect::Free, Some(buffer))));
    let releases: Vec<Op> = buffer.users(ir).filter(frees).collect();
    match releases[..] {
        [] => Ok(None),
        [only] if only.results(ir).is_empty() => Ok(Some(only)),
        _ => Err(refusal!("a buffer is released in several places, or reallocated")),
    }
}

/// Lets a buffer stand for its clone, where one of the two is released before anything else is.
///
/// ```text
/// %b = clone %a; dealloc %a; return %b   becomes   return %a
/// ```
///
/// Neither buffer may be written after the clone, so only their lifetimes matter.
#[pattern(canonicalizes)]
fn drop_clone_with_release(clone: CloneBuffer, rw: &mut Rewriter) -> Matched {
    let (source, copy) = (clone.input(rw), clone.output(rw));
    let (from, to) = (source.ty(rw), copy.ty(rw));
    require!(
        from == to || memref::Cast::are_compatible(from, to),
        "no cast gives the clone's type"
    );
    let original = viewed_buffer(rw, source);
    let releases = [release_of(rw, copy)?, release_of(rw, original)?];
    if let [Some(a), Some(b)] = releases {
        require!(a.block(rw) != b.block(rw), "both buffers are released in one block");
    }
    let follows =
        |release: &Op| release.block(rw) == clone.block(rw) && clone.is_before(rw, *release);
    let release = releases.into_iter().flatten().find(follows).ok_or("no release follows it")?;

    // Such an op might free the source, under any name, while the clone is still needed.
    let may_free = |op: Op| {
        let mut frees = false;
        let is_known =
            op.name(rw).effects(rw, op, &mut |effect, _| frees |= effect == Effect::Free);
        frees || op.is::<Dealloc>(rw) || (!is_known && op.operands(rw).contains(&original))
    };
    let between =
        std::iter::successors(clone.next(rw), |op| op.next(rw)).take_while(|&op| op != release);
    require!(
        !between.flat_map(|op| op.walk(rw)).any(may_free),
        "an op in between may free the source"
    );
    rw.erase_op(release);
    memref::replace_with_cast(rw, clone, source)
}

impl Dealloc {
    /// Each buffer to free, with its condition.
    fn pairs(self, ir: &Ir) -> impl Iterator<Item = (Value, Value)> {
        self.memrefs(ir).iter().copied().zip(self.conditions(ir).iter().copied())
    }

    fn set_pairs(self, rw: &mut Rewriter, pairs: impl IntoIterator<Item = (Value, Value)>) {
        let (buffers, conditions): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        self.set_memrefs(rw, &buffers);
        self.set_conditions(rw, &conditions);
    }
}

/// A buffer that is listed twice is freed if either condition holds.
#[pattern(canonicalizes)]
fn merge_repeated_buffers(dealloc: Dealloc, rw: &mut Rewriter) -> Matched {
    let pairs: Vec<_> = dealloc.pairs(rw).collect();
    let mut merged = IndexMap::new();
    for &(buffer, condition) in &pairs {
        let earlier = merged.entry(buffer).or_insert(condition);
        if *earlier != condition {
            *earlier = arith::OrI::create(rw, *earlier, condition).result(rw);
        }
    }
    require!(merged.len() < pairs.len(), "no buffer is listed twice");
    dealloc.set_pairs(rw, merged);
    Ok(())
}

/// A buffer that is retained twice has one result.
#[pattern(canonicalizes)]
fn merge_repeated_retained(dealloc: Dealloc, rw: &mut Rewriter) -> Matched {
    let mut distinct = IndexSet::new();
    let positions: Vec<usize> =
        dealloc.retained(rw).iter().map(|&it| distinct.insert_full(it).0).collect();
    require!(distinct.len() < positions.len(), "no buffer is retained twice");
    let (buffers, conditions): (Vec<_>, Vec<_>) = dealloc.pairs(rw).unzip();
    let merged = Dealloc::create(rw, &buffers, &conditions, &Vec::from_iter(distinct));
    let results: Vec<Value> = positions.into_iter().map(|it| merged.result(rw, it)).collect();
    rw.replace_op_as(dealloc, merged, &results);
    Ok(())
}

/// With nothing to free, no retained buffer would have been freed.
#[pattern(canonicalizes)]
fn erase_empty_dealloc(dealloc: Dealloc, rw: &mut Rewriter) -> Matched {
    require!(dealloc.memrefs(rw).is_empty(), "it has buffers to free");
    let results: Vec<Value> =
        dealloc.results(rw).map(|_| arith::constant(rw, Attr::bool(false))).collect();
    rw.replace_op(dealloc, &results);
    Ok(())
}

/// Drops the buffers whose condition is `false`.
#[pattern(canonicalizes)]
fn drop_never_freed(dealloc: Dealloc, rw: &mut Rewriter) -> Matched {
    let may_hold =
        |(_, condition): &(Value, Value)| condition.constant(rw) != Some(Attr::bool(false));
    let kept: Vec<_> = dealloc.pairs(rw).filter(may_hold).collect();
    require!(kept.len() < dealloc.memrefs(rw).len(), "every condition may hold");
    dealloc.set_pairs(rw, kept);
    Ok(())
}

/// The op that defines `buffer`, if allocating it is all that the op does.
fn allocation_of(ir: &Ir, buffer: Value) -> Option<Op> {
    let op = buffer.defining_op(ir).filter(|op| op.results(ir).len() == 1)?;
    (op.effects(ir)? == [(Effect::Allocate, Some(buffer))]).then_some(op)
}

/// An allocation is its own base buffer.
#[pattern(canonicalizes)]
fn free_allocation_itself(dealloc: Dealloc, rw: &mut Rewriter) -> Matched {
    let allocated = |&base: &Value| {
        let metadata = base.defined_by::<memref::ExtractStridedMetadata>(rw);
        let source = metadata.map(|it| it.source(rw));
        source.filter(|&source| allocation_of(rw, source).is_some()).unwrap_or(base)
    };
    let buffers: Vec<Value> = dealloc.memrefs(rw).iter().map(allocated).collect();
    require!(buffers != dealloc.memrefs(rw), "no buffer is the base of an allocation");
    dealloc.set_memrefs(rw, &buffers);
    Ok(())
}

/// A buffer that is allocated only to be freed need not exist.
#[pattern(canonicalizes)]
fn drop_unused_allocations(dealloc: Dealloc, rw: &mut Rewriter) -> Matched {
    let unused = |buffer: Value| allocation_of(rw, buffer).filter(|_| buffer.has_one_use(rw));
    let allocations: Vec<Op> =
        dealloc.memrefs(rw).iter().filter_map(|&buffer| unused(buffer)).collect();
    require!(!allocations.is_empty(), "every buffer has another use");
    let kept: Vec<_> = dealloc.pairs(rw).filter(|&(buffer, _)| unused(buffer).is_none()).collect();
    dealloc.set_pairs(rw, kept);
    for allocation in allocations {
        rw.erase_op(allocation);
    }
    Ok(())
}
